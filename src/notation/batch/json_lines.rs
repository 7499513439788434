//! Batches with one JSON object a line. The user's values are written back exactly as they came.

use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::lines::{Line, Lines};
use super::{Answer, Fields, Question, Record, Row, output_names};
use crate::notation::ParseError;
use crate::notation::error::OnLine;
use crate::notation::number::truth;
use crate::notation::read::json::{self, PROBLEM_KEYS, plain_key};
use crate::notation::read::literal::Scanner;

/// The members of an object, in order and with any repeats.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"n": 8}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub fn next_row(lines: &mut Lines) -> io::Result<Option<Row>> {
    while let Some(line) = lines.next()? {
        let text = line.bytes.trim_ascii();
        if line.is_filler() || text.starts_with(b"//") || text.starts_with(b"#") {
            continue;
        }
        let (question, members) = match members(&line) {
            Ok(members) => (question(&members).map_err(|error| error.cause), kept(&members)),
            Err(cause) => {
                (Err(cause), format!("\"input\":{},", json!(String::from_utf8_lossy(text))))
            }
        };
        let record = Record(Fields::Members(members));
        return Ok(Some(Row { line: line.number, question, record }));
    }
    Ok(None)
}

fn members(line: &Line) -> Result<Members<'_>, String> {
    line.check_length()?;
    // Files that were joined with `cat` have a byte-order mark wherever one of them starts.
    let bytes = line.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line.bytes);
    serde_json::from_slice(bytes).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        format!("not one JSON object: {cause}")
    })
}

fn question(Members(members): &Members) -> Result<Question, ParseError> {
    let mut fields = Vec::new();
    let mut unique = false;
    for (key, raw) in members {
        let value = || Scanner::new(raw.get(), 1).value();
        match plain_key(key).as_str() {
            "unique" if raw.get() != "null" => {
                unique = truth("unique", &value()?.text("unique")?).on_line(1)?;
            }
            plain if PROBLEM_KEYS.contains(&plain) => fields.push((key.clone(), value()?)),
            _ => {}
        }
    }
    Ok(Question { problem: json::problem(&fields, 1)?.finish(), unique })
}

fn kept(Members(members): &Members) -> String {
    let names = output_names(&members.iter().map(|(key, _)| key.as_bytes()).collect::<Vec<_>>());
    let member = |(name, (_, value)): (Option<Vec<u8>>, &(_, &RawValue))| {
        Some(format!("{}:{value},", Value::from(String::from_utf8_lossy(&name?))))
    };
    names.into_iter().zip(members).filter_map(member).collect()
}

pub fn write(out: &mut impl Write, members: &str, answer: Result<&Answer, &str>) -> io::Result<()> {
    let [count, cached, error] = match answer {
        Ok(Answer { count, cached }) => [json!(count), json!(cached), Value::Null],
        Err(error) => [Value::Null, Value::Null, json!(error)],
    };
    writeln!(out, r#"{{{members}"count":{count},"cached":{cached},"error":{error}}}"#)
}
