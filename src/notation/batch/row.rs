//! A row of a batch, on its way in and on its way out.

use super::columns::{Fault, Question};
use crate::notation::vocabulary::MARK_FIELDS;

pub struct Row {
    /// The line on which the row starts, from 1.
    pub line: usize,
    pub question: Result<Question, Fault>,
    /// Empty unless answers are being marked.
    pub answer: String,
    pub record: Record,
}

/// The user's own fields of a row, to be written back.
pub enum Record {
    Cells(Vec<Vec<u8>>),
    /// The members of a JSON object, each followed by a comma.
    Members(String),
}

/// The name under which each of a row's fields is written back, or None to leave it out.
///
/// With all the `added` fields, or with a verdict and a reason, the row is an earlier run's output, and they
/// are replaced. Otherwise they are the user's own, and are kept under a name such as `input_count`.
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
