//! Batches with one JSON object a line. The user's values are written back exactly as they came.

use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::lines::{Line, Lines};
use super::{Answer, Fields, Question, Record, Row, output_names, unread};
use crate::notation::Conventions;
use crate::notation::fields::Stated;
use crate::notation::literal::Scanner;
use crate::notation::vocabulary::{Field, looks_like_constraint};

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

pub fn next_row(lines: &mut Lines, conventions: &Conventions) -> io::Result<Option<Row>> {
    while let Some(line) = lines.next()? {
        let text = line.bytes.trim_ascii();
        if line.is_filler() || text.starts_with(b"//") || text.starts_with(b"#") {
            continue;
        }
        let mut warnings = Vec::new();
        let (question, members) = match members(&line) {
            Ok(members) => (question(&members, conventions, &mut warnings), kept(&members)),
            Err(cause) => {
                (Err(cause), format!("\"input\":{},", json!(String::from_utf8_lossy(text))))
            }
        };
        let record = Record(Fields::Members(members));
        return Ok(Some(Row { line: line.number, question, record, warnings }));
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

fn question(
    Members(members): &Members,
    conventions: &Conventions,
    warnings: &mut Vec<String>,
) -> Result<Question, String> {
    let mut values = Vec::new();
    for (name, raw) in members {
        match Field::named(name) {
            Some(field) => {
                values.push((
                    name,
                    field,
                    Scanner::new(raw.get(), 1).value().map_err(|it| it.cause)?,
                ));
            }
            None if ["null", "[]", "\"\""].contains(&raw.get()) => {}
            None => warnings.extend(looks_like_constraint(name).then(|| unread(name))),
        }
    }
    let stated = values.iter().map(|(name, field, value)| Stated { name, field: *field, value });
    super::question(stated.collect(), conventions, warnings)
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
