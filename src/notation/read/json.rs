//! Problems as JSON objects, alone, one after another or in a list: XCSP3 data, requests of the
//! API, and boards.

use super::check_room;
use crate::notation::error::{OnLine, quoted};
use crate::notation::fields::{self, Stated};
use crate::notation::literal::{Kind, Scanner, Value};
use crate::notation::vocabulary::{Field, plain};
use crate::notation::{Conventions, Draft, ParseError};

/// Keys that surely hold no constraint. In a problem file, all others are refused.
const LABEL_KEYS: [&str; 6] = ["id", "name", "title", "description", "comment", "source"];

/// The fields of the API's requests that say how to answer, which is for flags to say here.
const OPTION_KEYS: [&str; 10] = [
    "cachemode",
    "distinct",
    "doublecheck",
    "encoding",
    "explain",
    "limit",
    "offset",
    "planversion",
    "seed",
    "timebudget",
];

pub fn starts(text: &str) -> bool {
    let mut scanner = Scanner::new(text, 1);
    scanner.accept("[");
    scanner.accept("{")
}

pub fn read(text: &str, conventions: &Conventions) -> Result<Vec<Draft>, ParseError> {
    let mut drafts = Vec::new();
    for value in Scanner::new(text, 1).values()? {
        for object in value.list("").unwrap_or(std::slice::from_ref(&value)) {
            check_room(&drafts).on_line(object.line)?;
            drafts.push(problem(object, conventions)?);
        }
    }
    Ok(drafts)
}

fn problem(object: &Value, conventions: &Conventions) -> Result<Draft, ParseError> {
    let Kind::Object(members) = &object.kind else {
        return Err(object.error(r#"expected a problem such as {"n": 8}"#));
    };
    let (mut stated, mut options) = (Vec::new(), Vec::new());
    for (name, value) in members {
        match (Field::named(name), plain(name).as_str()) {
            (Some(field), _) => stated.push(Stated { name, field, value }),
            (None, key) if LABEL_KEYS.contains(&key) || value.is_empty() => {}
            (None, key) if OPTION_KEYS.contains(&key) => options.push(quoted(name)),
            (None, _) => return Err(fields::unknown_key(name, value)),
        }
    }
    let mut draft = fields::problem(&stated, object.line, conventions)?;
    if !options.is_empty() {
        draft.note(format!("only flags can set {}, not the file", options.join(" and ")));
    }
    Ok(draft)
}
