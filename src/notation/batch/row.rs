//! A row of a batch, on its way in and on its way out.

use crate::board::Problem;
use crate::notation::guard::Skipped;
use crate::notation::vocabulary::MARK_FIELDS;

/// What a row asks, and what is written back of it.
pub struct Row {
    /// The line on which the row starts, from 1.
    pub line: usize,
    pub question: Result<Question, Fault>,
    /// The answer to mark. It is empty unless answers are being marked.
    pub answer: String,
    pub record: Record,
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
    /// The fault is in this row alone.
    #[error("{0}")]
    Broken(String),
    /// The fault is that of a whole column, so in the first rows it stops the batch.
    #[error("{0}")]
    Unsettled(String),
}

/// The user's own fields of a row, to be written back.
pub enum Record {
    Cells(Vec<Vec<u8>>),
    /// The members of a JSON object, each followed by a comma.
    Members(String),
}

/// The name under which each of a row's fields is written back, or None to leave it out.
///
/// With all the `added` fields, or with a verdict and a reason, the row is an earlier command's
/// output, and they are replaced. Otherwise they are the user's own, and are kept under a name such
/// as `input_count`.
pub fn output_names(names: &[&[u8]], added: &[&str]) -> Vec<Option<Vec<u8>>> {
    let is = |name: &[u8], field: &str| name.trim_ascii().eq_ignore_ascii_case(field.as_bytes());
    let has_all =
        |fields: &&[&str]| fields.iter().all(|field| names.iter().any(|name| is(name, field)));
    let earlier = [added, &MARK_FIELDS[..2]].into_iter().find(has_all).unwrap_or_default();
    let output_name = |&name: &&[u8]| match added.iter().any(|field| is(name, field)) {
        true if earlier.iter().any(|field| is(name, field)) => None,
        true => Some([b"input_", name.trim_ascii()].concat()),
        false => Some(name.to_vec()),
    };
    names.iter().map(output_name).collect()
}
