//! `nqueens check`: judges files of boards, or marks a batch of answers.

mod answers;
mod file;
mod flags;
mod missing;
mod report;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

pub use self::flags::Check;
use self::report::Report;
use crate::board::Problem;
use crate::cli::failure::Failure;
use crate::cli::input::Input;
use crate::cli::keep_going::{self, Setback};
use crate::cli::{output, pipeline};
use crate::notation::batch::{Columns, SIGNS_OF_PUZZLES};
use crate::notation::printable;

impl Check {
    pub async fn run(self) -> Result<(), Failure> {
        let given = self.problem.read(&self.files)?;
        let [path] = &self.files[..] else { return self.check_several(given).await };
        let mut input = self.input(path)?;
        let may_be_puzzles = given.is_none() && !self.all && !self.json;
        if self.answers || (may_be_puzzles && holds_puzzles(&mut input)) {
            return self.mark_answers(input).await;
        }
        let report = Report::new(self.json, None);
        file::check(Arc::new(self), input, given, report).await
    }

    /// Checks each file by itself. One that is wrong or cannot be read does not stop the rest.
    async fn check_several(self, given: Option<Problem>) -> Result<(), Failure> {
        self.refuse_slips().map_err(Failure::BadInput)?;
        let flags = Arc::new(self);
        let attempt = async |path: &PathBuf| {
            let name = path.to_string_lossy();
            let report = Report::new(flags.json, Some(&name));
            let outcome = match flags.input(path) {
                Ok(input) => file::check(flags.clone(), input, given.clone(), report).await,
                Err(failure) => Err(failure),
            };
            let Err(failure) = outcome else { return Ok(()) };
            match &failure {
                Failure::BadInput(cause) => {
                    flags.print_unchecked(&name, cause).map_err(Setback::Stop)?;
                    Err(Setback::GoOn(failure))
                }
                Failure::Reported(_) => Err(Setback::GoOn(failure)),
                _ => Err(Setback::Stop(failure)),
            }
        };
        keep_going::for_each(&flags.files, attempt).await
    }

    /// Prints a line in place of a file's totals, so that the output has one for every file.
    fn print_unchecked(&self, name: &str, cause: &str) -> Result<(), Failure> {
        if self.json {
            output::print(json!({"file": name, "error": cause}))
        } else {
            output::print(format!("{}: not checked", printable(name)))
        }
    }

    /// Marks a batch. A wrong answer is a failure only in a file of puzzles, without `--answers`.
    async fn mark_answers(&self, input: Input) -> Result<(), Failure> {
        let name = input.name.clone();
        let is_pipe = input.is_pipe;
        let columns = Columns { has_answers: true, ..self.columns.columns() };
        let reader = pipeline::open(input, columns, self.problem.conventions())?;
        let mark = async |channel| {
            let are_all_valid = answers::mark(channel, reader, &name, is_pipe).await?;
            if are_all_valid || self.answers { Ok(()) } else { Err(Failure::REPORTED_WRONG) }
        };
        self.target.call_to_read(mark).await
    }
}

/// Whether `generate` wrote the input, so that each board has a problem of its own. It looks at the
/// start of the input, and puts that back.
fn holds_puzzles(input: &mut Input) -> bool {
    let mut rest = BufReader::new(std::mem::replace(&mut input.bytes, Box::new(io::empty())));
    let mut first_line = Vec::new();
    // If this read fails, the reader that comes next meets the same error.
    let _ = rest.by_ref().take(1 << 16).read_until(b'\n', &mut first_line);
    // A title may stand above the header, so look at all that has arrived, but wait for no more.
    let arrived = [&first_line, rest.buffer()].concat();
    input.bytes = Box::new(Cursor::new(first_line).chain(rest));

    // Without its zero bytes, ASCII in UTF-16 reads as plain ASCII.
    let text = String::from_utf8_lossy(&arrived).replace('\0', "").to_lowercase();
    text.lines().any(|line| SIGNS_OF_PUZZLES.iter().all(|field| has_word(line, field)))
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|c: char| !c.is_ascii_alphabetic()).any(|it| it == word)
}
