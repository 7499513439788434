//! Which columns of a batch state the problem. One that only looks as if it did must be settled by the
//! user, since a constraint that is not read gives a wrong count.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use crate::board::Problem;
use crate::notation::conventions::Conventions;
use crate::notation::error::{printable, quoted};
use crate::notation::guard::{Skipped, Unread, fold};
use crate::notation::problem::of_fields;
use crate::notation::shapes::{Purpose, rules};
use crate::notation::tokens::Lexer;
use crate::notation::vocabulary::{self, Axis, Field, plain};

const ANSWER: &str = "answer";
/// As many as a spreadsheet has. Short rows are padded, so this bounds what a row can cost.
pub const MAX_COLUMNS: usize = 16_384;
/// Text that belongs to no row is judged on a board of this size, on which `v2` is a name and `b4` a square.
const SIZE_FOR_TITLES: u32 = 20;
/// The columns that `generate` writes.
pub const PUZZLE_FIELDS: [&str; 6] =
    ["n", "board", "solution", "difficulty", "key", "solution_key"];
/// Those that any file of puzzles starts with.
pub const SIGNS_OF_PUZZLES: &[&str] = PUZZLE_FIELDS.split_at(5).0;

/// What the user says of the columns.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub renamed: Vec<Renamed>,
    pub kept: Vec<String>,
    /// Whether advice is for a caller of the API, who has no flags.
    pub is_remote: bool,
    /// Whether each row has an answer to mark.
    pub has_answers: bool,
}

/// A column of the user's, and the field to read it as.
#[derive(Clone, Debug)]
pub struct Renamed {
    theirs: String,
    /// None for the answer, which states nothing of the problem.
    field: Option<Field>,
}

impl Renamed {
    pub fn new(theirs: &str, ours: &str) -> Result<Self, String> {
        let names = "n, queens, blocked, excluded_diagonals, board, unique, queen_row, queen_column, \
                     blocked_row, blocked_column and answer";
        let field = Field::named(ours);
        if field.is_none() && plain(ours) != ANSWER {
            return Err(format!("{} is none of {names}", quoted(ours)));
        }
        Ok(Self { theirs: theirs.to_owned(), field })
    }
}

impl FromStr for Renamed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (theirs, ours) =
            text.rsplit_once('=').ok_or("expected THEIRS=OURS, such as 'Board Size=n'")?;
        Self::new(theirs, ours)
    }
}

impl Columns {
    fn renaming(&self, name: &str) -> Option<Field> {
        self.renamed.iter().find(|it| plain(&it.theirs) == plain(name)).and_then(|it| it.field)
    }

    fn is_kept(&self, name: &str) -> bool {
        self.kept
            .iter()
            .map(String::as_str)
            .chain(self.renamed_answer())
            .any(|it| plain(it) == plain(name))
    }

    fn renamed_answer(&self) -> Option<&str> {
        self.renamed.iter().find(|it| it.field.is_none()).map(|it| it.theirs.as_str())
    }

    /// The fields that each row gains.
    pub(super) fn added(&self) -> &'static [&'static str] {
        if self.has_answers { &vocabulary::MARK_FIELDS } else { &["count", "cached", "error"] }
    }

    /// Which of `names` holds the answer. Puzzles that have nothing else are marked on their own solutions.
    fn answer_among(&self, names: &[String]) -> Option<usize> {
        if !self.has_answers {
            return None;
        }
        let own = HashSet::<_>::from_iter(
            names.iter().map(|name| plain(name)).filter(|it| !it.is_empty()),
        );
        let are_just = |fields: &[&str]| {
            own.len() == fields.len() && fields.iter().all(|it| own.contains(&plain(it)))
        };
        let usual = if are_just(&PUZZLE_FIELDS) || are_just(SIGNS_OF_PUZZLES) {
            "solution"
        } else {
            ANSWER
        };
        let wanted = plain(self.renamed_answer().unwrap_or(usual));
        names.iter().position(|name| plain(name) == wanted)
    }

    pub(super) fn field(&self, name: &str) -> Option<Field> {
        self.renaming(name).or_else(|| Field::named(name).filter(|_| !self.is_kept(name)))
    }

    /// How to have the column `name` read as `ours`.
    pub(super) fn to_read(&self, name: &str, ours: &str) -> String {
        let name = printable(name.trim());
        if self.is_remote {
            format!("columns={{'{name}': '{ours}'}}")
        } else {
            format!("--column '{name}={ours}'")
        }
    }

    fn to_keep(&self, name: &str) -> String {
        let name = printable(name.trim());
        if self.is_remote { format!("keep=['{name}']") } else { format!("--keep '{name}'") }
    }

    /// The refusal of a column that `looks` like a constraint, such as `ours`.
    fn unsettled(&self, name: &str, looks: &str, ours: &str) -> Fault {
        let read = self.to_read(name, ours);
        let keep = self.to_keep(name);
        Fault::Unsettled(format!(
            "the column {} {looks}. To read it, give something like {read}; to pass it through, give {keep}",
            quoted(name.trim())
        ))
    }
}

/// What a row asks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub problem: Problem,
    pub unique: bool,
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
    /// The lines of its cells that state nothing, such as a title above a grid.
    pub skipped: Skipped,
}

/// Why a row asks nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Broken(String),
    /// The fault is that of a whole column, so in the first rows it stops the batch.
    #[error("{0}")]
    Unsettled(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Field(Field),
    /// Never read.
    Own,
    /// Its name is like that of this field.
    Suspect(&'static str),
    /// The user's own, as long as the guard lets its values pass.
    Unknown,
}

/// The role of each of some names.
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
        let has_partner =
            |pair| [Axis::Row, Axis::Column].iter().all(|&it| coordinates.contains(&(pair, it)));
        let other_role = |name: &String| match vocabulary::coordinate(name) {
            Some((pair, Axis::Row)) if has_partner(pair) => Role::Suspect("queen_row"),
            Some((pair, Axis::Column)) if has_partner(pair) => Role::Suspect("queen_column"),
            _ if vocabulary::is_own_name(name) => Role::Own,
            _ => vocabulary::likely_field(name).map_or(Role::Unknown, Role::Suspect),
        };
        let roles =
            names.iter().map(|name| known_role(name).unwrap_or_else(|| other_role(name))).collect();
        let may_count_classes = names.iter().any(|name| name.trim().eq_ignore_ascii_case("total"));
        Self { answer: columns.answer_among(&names), names, roles, may_count_classes }
    }

    pub fn own_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().zip(&self.roles).filter(|it| *it.1 == Role::Own).map(|it| it.0)
    }

    /// The names that are neither read nor known to be the user's own.
    pub fn unread_names(&self) -> impl Iterator<Item = &String> {
        let unknown = self.names.iter().zip(&self.roles).filter(|it| *it.1 == Role::Unknown);
        unknown.map(|it| it.0).filter(|name| !name.trim().is_empty())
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
        let with = |field| {
            self.names.iter().zip(&self.roles).filter(move |it| *it.1 == Role::Field(field))
        };
        for single in [Field::Size, Field::Unique] {
            if let [(first, _), (second, _)] = Vec::from_iter(with(single).take(2))[..] {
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
        self.roles.iter().enumerate().try_for_each(|(at, role)| match role {
            Role::Suspect(ours) if matters(at) => {
                Err(columns.unsettled(&self.names[at], "is named like a constraint", ours))
            }
            _ => Ok(()),
        })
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
            let number = cell(at).trim().trim_matches('"').replace(',', "").parse::<f64>();
            let is_count = number.is_ok_and(|it| {
                it > 1.0 || self.may_count_classes && columns.renaming(name).is_none()
            });
            if field == Field::Unique && is_count {
                return Err(columns.unsettled(
                    name,
                    "may hold counts, and not true or false",
                    "unique",
                ));
            }
            values.push((name.as_str(), field, cell(at)));
        }
        let draft = of_fields(values.into_iter(), is_json, conventions);
        let n = draft.as_ref().map_or(0, |draft| draft.n());
        for (at, name) in
            self.names.iter().enumerate().filter(|it| self.roles[it.0] == Role::Unknown)
        {
            let text = if is_json { unescaped(cell(at)) } else { cell(at).into() };
            if let Some(unread) =
                unread(&text, conventions).filter(|it| it.least_n().is_some_and(|it| it <= n))
            {
                let is_board =
                    unread.traces.has_row() || unread.traces.most_queens(n) == n as usize;
                let ours = if is_board { "board" } else { "queens" };
                return Err(columns.unsettled(
                    name,
                    "holds what could be squares or a board",
                    ours,
                ));
            }
        }
        let mut draft = draft.map_err(|(name, cause)| {
            Fault::Broken(match name {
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
}

/// The name that is most likely to be the size's.
pub fn likely_size(names: &[String]) -> &str {
    let size = names.iter().find(|name| plain(name).contains("size")).or(names.first());
    size.map_or("size", |name| name.as_str())
}

/// Whether the guard lets `text` pass, which belongs to no row.
pub fn may_be_skipped(text: &str, conventions: &Conventions) -> bool {
    unread(text, conventions).and_then(|it| it.least_n()).is_none_or(|n| n > SIZE_FOR_TITLES)
}

/// None if `text` is empty, or one short number, as most cells are.
fn unread(text: &str, conventions: &Conventions) -> Option<Unread> {
    if text.trim().is_empty() || text.len() < 16 && text.trim().parse::<f64>().is_ok() {
        return None;
    }
    let value = Lexer::value(text, &conventions.symbols).ok();
    let rule_from_n = value.and_then(|value| rules::least_n(&value.span(), Purpose::Problem));
    Some(Unread { rule_from_n, ..Unread::line(&fold(text)) })
}

/// A value of JSON, with the characters that its escapes stand for, and a string without its quotes.
fn unescaped(json: &str) -> String {
    match serde_json::from_str(json) {
        Ok(serde_json::Value::String(text)) => text,
        Ok(value) if json.contains('\\') => value.to_string().replace("\\n", " "),
        _ => json.to_owned(),
    }
}
