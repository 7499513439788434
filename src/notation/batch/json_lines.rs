//! Batches with one JSON object a line. The user's values are written back exactly as they came.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::columns::{Columns, Fault, Layout, MAX_COLUMNS, Question};
use super::lines::Lines;
use super::row::{Record, Row, output_names};
use crate::notation::conventions::Conventions;
use crate::notation::guard::Skipped;

const MAX_UNREAD_NAMES: usize = 100;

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
            if self.0.len() > MAX_COLUMNS {
                return Err(serde::de::Error::custom(format_args!(
                    "it has over {MAX_COLUMNS} keys"
                )));
            }
        }
        Ok(self)
    }
}

/// Reads problems from JSON objects.
pub struct Objects {
    columns: Columns,
    conventions: Conventions,
    /// That of the latest object, which the next one probably shares.
    layout: Layout,
    /// The name of the first object's answer. A later object without it has none.
    answer: Option<String>,
    /// The first few keys that were neither read nor known to be the user's own.
    pub unread_names: BTreeSet<String>,
}

impl Objects {
    pub fn new(columns: Columns, conventions: Conventions) -> Self {
        Self {
            columns,
            conventions,
            layout: Layout::default(),
            answer: None,
            unread_names: BTreeSet::new(),
        }
    }

    /// Refuses `names` as a table's header would be refused.
    pub fn check_header(&self, names: Vec<String>) -> Result<(), String> {
        Layout::new(names, &self.columns).check(&self.columns)
    }

    /// Those of `names` whose values are never looked at.
    pub fn own_names(&self, names: Vec<String>) -> Vec<String> {
        Layout::new(names, &self.columns).own_names().cloned().collect()
    }

    /// What the object in `text` asks. In one of the first rows, a suspect key counts even if it is empty.
    pub fn question(&mut self, text: &str, is_first: bool) -> Result<Question, Fault> {
        self.ask(&members(text.as_bytes()).map_err(Fault::Broken)?, is_first)
    }

    fn ask(&mut self, Members(members): &Members, is_first: bool) -> Result<Question, Fault> {
        let names = members.iter().map(|member| &member.0);
        if !names.clone().eq(&self.layout.names) {
            self.layout = Layout::new(names.cloned().collect(), &self.columns);
            let room = MAX_UNREAD_NAMES.saturating_sub(self.unread_names.len());
            self.unread_names.extend(self.layout.unread_names().take(room).cloned());
        }
        let answer = self.layout.answer.map(|at| &self.layout.names[at]);
        match &self.answer {
            None => {
                self.layout.check_answer(&self.columns).map(|()| self.answer = answer.cloned())?
            }
            Some(first) if first == "solution" && answer.is_some_and(|it| it != first) => {
                return Err(Fault::Unsettled(
                    "the first row has no answer; give it an empty one".to_owned(),
                ));
            }
            Some(_) => {}
        }
        self.layout.check_names(&self.columns, |_| is_first)?;
        self.layout.question(|at| members[at].1.get(), true, &self.columns, &self.conventions)
    }

    /// A value that is no string is read as it is written.
    fn answer_in(&self, Members(members): &Members) -> String {
        let Some(name) = &self.answer else { return String::new() };
        let value = members
            .iter()
            .find(|member| member.0.eq_ignore_ascii_case(name))
            .map_or("", |it| it.1.get());
        serde_json::from_str(value).unwrap_or_else(|_| value.to_owned())
    }

    pub(super) fn next_row(
        &mut self,
        lines: &mut Lines,
        is_first: bool,
        skipped: &mut Skipped,
    ) -> io::Result<Option<Row>> {
        while let Some(line) = lines.next_filled()? {
            let text = line.bytes.trim_ascii();
            if text.starts_with(b"//") || text.starts_with(b"#") {
                line.skip(skipped);
                continue;
            }
            let (question, answer, members) =
                match line.check_length().and_then(|()| members(&line.bytes)) {
                    Ok(members) => (
                        self.ask(&members, is_first),
                        self.answer_in(&members),
                        kept(&members, self.columns.added()),
                    ),
                    Err(cause) => (
                        Err(Fault::Broken(cause)),
                        String::new(),
                        format!("\"input\":{},", json!(String::from_utf8_lossy(text))),
                    ),
                };
            return Ok(Some(Row {
                line: line.number,
                question,
                answer,
                record: Record::Members(members),
            }));
        }
        Ok(None)
    }
}

fn members(bytes: &[u8]) -> Result<Members<'_>, String> {
    // Files that were joined with `cat` have a byte-order mark wherever one of them starts.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        format!("not one JSON object: {cause}")
    })
}

fn kept(Members(members): &Members, added: &[&str]) -> String {
    let names =
        output_names(&members.iter().map(|(key, _)| key.as_bytes()).collect::<Vec<_>>(), added);
    let member = |(name, (_, value)): (Option<Vec<u8>>, &(_, &RawValue))| {
        Some(format!("{}:{value},", Value::from(String::from_utf8_lossy(&name?))))
    };
    names.into_iter().zip(members).filter_map(member).collect()
}

pub fn write(
    out: &mut impl Write,
    members: &str,
    names: &[&str],
    values: &[Value],
) -> io::Result<()> {
    write!(out, "{{{members}")?;
    for (left, (name, value)) in (0..names.len()).rev().zip(names.iter().zip(values)) {
        write!(out, "\"{name}\":{value}{}", if left > 0 { "," } else { "}\n" })?;
    }
    Ok(())
}
