//! Batches with one JSON object a line. The user's values are written back exactly as they came.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::columns::{Columns, MAX_COLUMNS};
use super::layout::Layout;
use super::lines::{Line, Lines};
use super::row::{Fault, Question, Record, Row, output_names};
use crate::notation::conventions::Conventions;
use crate::notation::guard::Skipped;

/// So many unread keys are remembered, for the note about them.
const MAX_UNREAD_NAMES: usize = 100;

/// The members of an object, in order and with any repeats.
struct Members<'a>(Vec<Member<'a>>);

struct Member<'a> {
    key: String,
    value: &'a RawValue,
}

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
        while let Some((key, value)) = map.next_entry()? {
            self.0.push(Member { key, value });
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
    /// The layout of the latest object, which the next one probably shares.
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

    /// What the object in `text` asks. In one of the first rows, a suspect key counts even if it is
    /// empty.
    pub fn question(&mut self, text: &str, is_first: bool) -> Result<Question, Fault> {
        self.ask(&members(text.as_bytes()).map_err(Fault::Broken)?, is_first)
    }

    fn ask(&mut self, Members(members): &Members, is_first: bool) -> Result<Question, Fault> {
        let names = members.iter().map(|member| &member.key);
        if !names.clone().eq(&self.layout.names) {
            self.layout = Layout::new(names.cloned().collect(), &self.columns);
            let room = MAX_UNREAD_NAMES.saturating_sub(self.unread_names.len());
            self.unread_names.extend(self.layout.unread_names().take(room).cloned());
        }
        let answer = self.layout.answer.map(|at| &self.layout.names[at]);
        match &self.answer {
            None => {
                self.layout.check_answer(&self.columns)?;
                self.answer = answer.cloned();
            }
            Some(first) if first == "solution" && answer.is_some_and(|it| it != first) => {
                return Err(Fault::Unsettled(
                    "the first row has no answer; give it an empty one".to_owned(),
                ));
            }
            Some(_) => {}
        }
        self.layout.check_names(&self.columns, |_| is_first)?;
        self.layout.question(|at| members[at].value.get(), true, &self.columns, &self.conventions)
    }

    /// The answer among `members`. A value that is no string is read as it is written.
    fn answer_in(&self, Members(members): &Members) -> String {
        let Some(name) = &self.answer else { return String::new() };
        let value = members
            .iter()
            .find(|member| member.key.eq_ignore_ascii_case(name))
            .map_or("", |member| member.value.get());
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
            return Ok(Some(self.row(&line, is_first)));
        }
        Ok(None)
    }

    /// The row on `line`. If that is no object, its text is written back as the member `input`.
    fn row(&mut self, line: &Line, is_first: bool) -> Row {
        match line.check_length().and_then(|()| members(&line.bytes)) {
            Ok(members) => {
                // This comes first, since it learns the name of the answer.
                let question = self.ask(&members, is_first);
                Row {
                    line: line.number,
                    question,
                    answer: self.answer_in(&members),
                    record: Record::Members(kept(&members, self.columns.added())),
                }
            }
            Err(cause) => {
                let text = String::from_utf8_lossy(line.bytes.trim_ascii());
                Row {
                    line: line.number,
                    question: Err(Fault::Broken(cause)),
                    answer: String::new(),
                    record: Record::Members(format!("\"input\":{},", json!(text))),
                }
            }
        }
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

/// The text of the members that are written back, each followed by a comma.
fn kept(Members(members): &Members, added: &[&str]) -> String {
    let keys = Vec::from_iter(members.iter().map(|member| member.key.as_bytes()));
    let mut text = String::new();
    for (name, member) in output_names(&keys, added).into_iter().zip(members) {
        let Some(name) = name else { continue };
        let key = Value::from(String::from_utf8_lossy(&name));
        text += &format!("{key}:{},", member.value);
    }
    text
}

/// Writes one object: the user's own `members`, and then each of `names` with its value.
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
