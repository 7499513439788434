//! A problem as the user posed it, with the names under which its answer and its errors appear.

use prost::Message;
use serde_json::{Map, Value};

use crate::board::Problem;
use crate::cli::failure::Failure;
use crate::cli::output::{self, json, note};
use crate::notation::{Skipped, describe_cause};
use crate::server::grpc::proto;

/// A problem, and where it came from.
pub struct Posed {
    pub problem: Problem,
    /// The argument that named it, unless that was a size.
    pub source: Option<String>,
    /// What stands before its answer, if there are several problems.
    pub label: Option<String>,
    /// Whether its file asks for solutions up to symmetry.
    pub unique: bool,
    /// The lines of its file that state nothing.
    pub skipped: Skipped,
    /// What messages call it: its file, or else its place among several.
    pub(super) name: Option<String>,
    /// Where the way that it was read is in doubt.
    pub(super) notes: Vec<String>,
}

impl Posed {
    /// The size, as a field of a request.
    pub fn n(&self) -> Option<i32> {
        Some(self.problem.n() as i32)
    }

    /// The constraints, as a field of a request.
    pub fn constraints(&self) -> Option<proto::Constraints> {
        Some(self.problem.constraints().into())
    }

    /// `text`, after the label and a tab if there is one.
    pub fn labelled(&self, text: &str) -> String {
        self.label.as_ref().map_or_else(|| text.to_owned(), |label| format!("{label}\t{text}"))
    }

    /// Prints the `answer` as a line of JSON, after the problem's `source` and `n`. `type_name` is
    /// its type in the proto files.
    pub fn print_json(&self, type_name: &str, answer: &impl Message) -> Result<(), Failure> {
        let mut line = Map::new();
        if let Some(source) = &self.source {
            line.insert("source".to_owned(), source.as_str().into());
        }
        line.insert("n".to_owned(), self.problem.n().into());
        line.extend(json::fields(type_name, answer)?);
        json::add_skipped(&mut line, &self.skipped);
        output::print(Value::Object(line))
    }

    /// Warns if its file asks for solutions up to symmetry. Commands without `--unique` call this.
    pub fn warn_of_unique(&self) {
        if self.unique {
            note(format!("warning: {}", self.about("unique has no effect on this command".into())));
        }
    }

    /// `message`, after the problem's name if it has one.
    pub(super) fn about(&self, message: String) -> String {
        self.name.as_ref().map(|name| format!("{name}: {message}")).unwrap_or(message)
    }

    /// Says how it was read where that is in doubt, and explains a 0 that is probably a slip.
    pub(super) fn print_notes(&self) {
        let contradiction =
            self.problem.broken_rule().map(|it| describe_cause(&it, self.problem.n()));
        for text in self.notes.iter().cloned().chain(contradiction) {
            note(format_args!("note: {}", self.about(text)));
        }
    }
}
