//! Which columns of a batch state the problem. One that only looks as if it did must be settled by
//! the user, since a constraint that is not read gives a wrong count.

use std::collections::{HashMap, HashSet};

use super::columns::{ANSWER, Columns, likely_size};
use super::free_text;
use super::row::{Fault, Question};
use crate::notation::conventions::Conventions;
use crate::notation::error::quoted;
use crate::notation::problem::{NamedValue, of_fields};
use crate::notation::vocabulary::{self, Axis, Coordinate, Field, plain};

/// What is done with a column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It is read as this field.
    Field(Field),
    /// It is the user's own, and is never read.
    Own,
    /// Its name is like that of this field.
    Suspect(&'static str),
    /// It is taken for the user's own, as long as the guard lets its values pass.
    Unknown,
}

/// The names of a batch's columns, and the role of each.
#[derive(Default)]
pub struct Layout {
    pub names: Vec<String>,
    roles: Vec<Role>,
    /// Where the answer to mark is.
    pub answer: Option<usize>,
    /// Whether `unique` stands beside `total`, and so may hold counts even if all are 0 or 1.
    may_count_classes: bool,
}

impl Layout {
    pub fn new(names: Vec<String>, columns: &Columns) -> Self {
        // Both lists may be long, so the user's names are looked up, and not searched.
        let kept = columns.kept.iter().map(|name| (plain(name), None));
        let renamed = columns.renamed.iter().rev().map(|it| (plain(&it.theirs), it.field));
        let settled = HashMap::<_, _>::from_iter(kept.chain(renamed));
        let known_role = |name: &String| match settled.get(&plain(name)) {
            Some(field) => Some(field.map_or(Role::Own, Role::Field)),
            None => Field::named(name).map(Role::Field),
        };
        let free = names.iter().filter(|name| known_role(name).is_none());
        let coordinates =
            HashSet::<_>::from_iter(free.filter_map(|name| vocabulary::coordinate(name)));
        let has_partner = |pair| {
            [Axis::Row, Axis::Column]
                .iter()
                .all(|&axis| coordinates.contains(&Coordinate { pair, axis }))
        };
        let other_role = |name: &String| match vocabulary::coordinate(name) {
            Some(Coordinate { pair, axis: Axis::Row }) if has_partner(pair) => {
                Role::Suspect("queen_row")
            }
            Some(Coordinate { pair, axis: Axis::Column }) if has_partner(pair) => {
                Role::Suspect("queen_column")
            }
            _ if vocabulary::is_own_name(name) => Role::Own,
            _ => vocabulary::likely_field(name).map_or(Role::Unknown, Role::Suspect),
        };
        let roles =
            names.iter().map(|name| known_role(name).unwrap_or_else(|| other_role(name))).collect();
        let may_count_classes = names.iter().any(|name| name.trim().eq_ignore_ascii_case("total"));
        Self { answer: columns.answer_among(&names), names, roles, may_count_classes }
    }

    fn names_with(&self, wanted: Role) -> impl Iterator<Item = &String> {
        let all = self.names.iter().zip(&self.roles);
        all.filter(move |(_, role)| **role == wanted).map(|(name, _)| name)
    }

    /// The names of the columns whose values are never looked at.
    pub fn own_names(&self) -> impl Iterator<Item = &String> {
        self.names_with(Role::Own)
    }

    /// The names that are neither read nor known to be the user's own.
    pub fn unread_names(&self) -> impl Iterator<Item = &String> {
        self.names_with(Role::Unknown).filter(|name| !name.trim().is_empty())
    }

    /// Whether only the rows can show that a column is unsettled.
    pub fn needs_rows(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, Role::Unknown | Role::Field(Field::Unique)))
    }

    /// What is wrong with these names, as the header of a table.
    pub fn check(&self, columns: &Columns) -> Result<(), String> {
        let names = HashSet::<_>::from_iter(self.names.iter().map(|name| plain(name)));
        let named = columns.renamed.iter().map(|it| &it.theirs).chain(&columns.kept);
        if let Some(name) = named.into_iter().find(|name| !names.contains(&plain(name))) {
            return Err(format!("there is no column {}", quoted(name)));
        }
        let with = |field| self.names_with(Role::Field(field));
        for single in [Field::Size, Field::Unique] {
            if let [first, second] = Vec::from_iter(with(single).take(2))[..] {
                return Err(format!(
                    "the columns {} and {} mean the same",
                    quoted(first),
                    quoted(second)
                ));
            }
        }
        self.check_answer(columns)
            .and_then(|()| self.check_names(columns, |_| true))
            .map_err(|fault| fault.to_string())?;
        match with(Field::Size).chain(with(Field::Board)).next() {
            Some(_) => Ok(()),
            None => Err(format!(
                "no column is named n; name the size like {}",
                columns.to_read(likely_size(&self.names), "n")
            )),
        }
    }

    /// Refuses names with no answer among them, if answers are to be marked.
    pub fn check_answer(&self, columns: &Columns) -> Result<(), Fault> {
        if columns.has_answers && self.answer.is_none() {
            let name = columns.to_read(self.names.last().map_or("", String::as_str), ANSWER);
            return Err(Fault::Unsettled(format!(
                "no column is named answer; name it like {name}"
            )));
        }
        Ok(())
    }

    /// Refuses the first suspect name that `matters`.
    pub fn check_names(
        &self,
        columns: &Columns,
        matters: impl Fn(usize) -> bool,
    ) -> Result<(), Fault> {
        for (at, role) in self.roles.iter().enumerate() {
            if let Role::Suspect(ours) = role
                && matters(at)
            {
                return Err(columns.unsettled(&self.names[at], "is named like a constraint", ours));
            }
        }
        Ok(())
    }

    /// What a row asks. `cell` gives the text of each column, which is JSON if `is_json`.
    pub fn question<'a>(
        &self,
        cell: impl Fn(usize) -> &'a str,
        is_json: bool,
        columns: &Columns,
        conventions: &Conventions,
    ) -> Result<Question, Fault> {
        let is_filled = |at| !["", "null", "[]", "{}", "\"\""].contains(&cell(at).trim());
        self.check_names(columns, is_filled)?;
        let mut values = Vec::new();
        for (at, (name, &role)) in self.names.iter().zip(&self.roles).enumerate() {
            let Role::Field(field) = role else { continue };
            if field == Field::Unique && self.may_be_count(name, cell(at), columns) {
                let looks = "may hold counts, and not true or false";
                return Err(columns.unsettled(name, looks, "unique"));
            }
            values.push(NamedValue { name, field, text: cell(at) });
        }
        let draft = of_fields(&values, is_json, conventions);
        let n = draft.as_ref().map_or(0, |draft| draft.n());
        for (at, name) in self.names.iter().enumerate() {
            if self.roles[at] != Role::Unknown {
                continue;
            }
            let text = if is_json { unescaped(cell(at)) } else { cell(at).into() };
            if let Some(ours) = field_it_may_hold(&text, n, conventions) {
                return Err(columns.unsettled(
                    name,
                    "holds what could be squares or a board",
                    ours,
                ));
            }
        }
        let mut draft = draft.map_err(|error| {
            let cause = error.cause;
            Fault::Broken(match error.name {
                Some(name) => format!(
                    "{cause}; if the column is no constraint, give {}",
                    columns.to_keep(name)
                ),
                None => cause,
            })
        })?;
        Ok(Question {
            unique: draft.unique,
            notes: std::mem::take(&mut draft.notes),
            skipped: std::mem::take(&mut draft.skipped),
            problem: draft.finish(),
        })
    }

    /// Whether `text`, in the column `name` that is read as `unique`, may be a count of unique
    /// solutions.
    fn may_be_count(&self, name: &str, text: &str, columns: &Columns) -> bool {
        let number = text.trim().trim_matches('"').replace(',', "").parse::<f64>();
        number
            .is_ok_and(|it| it > 1.0 || self.may_count_classes && columns.renaming(name).is_none())
    }
}

/// The field to suggest for the `text` of an unknown column, if it could state a constraint on a
/// board of `n`.
fn field_it_may_hold(text: &str, n: u32, conventions: &Conventions) -> Option<&'static str> {
    let unread = free_text::unread(text, conventions)?;
    if unread.least_n()? > n {
        return None;
    }
    let is_board = unread.traces.has_row() || unread.traces.most_queens(n) == n as usize;
    Some(if is_board { "board" } else { "queens" })
}

/// A value of JSON, with the characters that its escapes stand for, and a string without its
/// quotes.
fn unescaped(json: &str) -> String {
    match serde_json::from_str(json) {
        Ok(serde_json::Value::String(text)) => text,
        Ok(value) if json.contains('\\') => value.to_string().replace("\\n", " "),
        _ => json.to_owned(),
    }
}
