//! What `check` prints: each fault as it is found and then the totals, or one JSON object.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde_json::{Map, Value, json};

use super::missing::Missing;
use crate::cli::failure::Failure;
use crate::cli::output::json::add_skipped;
use crate::notation::{Skipped, printable};
use crate::server::store::ListedBoard;

/// Bounds the faults that the JSON object lists, since it is built in memory. Its totals cover all.
const MAX_FAULTS_IN_JSON: usize = 1000;

/// The findings about one file of boards.
pub struct Report {
    out: BufWriter<Stdout>,
    /// The file's name, if it is one of several.
    file: Option<String>,
    /// The faults for the JSON object. It is None for text, where each is printed at once.
    faults: Option<Vec<Value>>,
    boards: u64,
    invalid: u64,
    repeated: u64,
    has_missing: bool,
    /// Whether the boards count from 0 or from 1, if they show it.
    pub base: Option<u8>,
    pub skipped: Skipped,
}

impl Report {
    pub fn new(is_json: bool, file: Option<&str>) -> Self {
        // A terminal shows each fault as soon as it is found.
        let capacity = if io::stdout().is_terminal() { 0 } else { 1 << 16 };
        Self {
            out: BufWriter::with_capacity(capacity, io::stdout()),
            file: file.map(str::to_owned),
            faults: is_json.then(Vec::new),
            boards: 0,
            invalid: 0,
            repeated: 0,
            has_missing: false,
            base: None,
            skipped: Skipped::default(),
        }
    }

    /// Counts a board, and returns its number.
    pub fn next_board(&mut self) -> u64 {
        self.boards += 1;
        self.boards
    }

    fn valid(&self) -> u64 {
        self.boards - self.invalid - self.repeated
    }

    pub fn has_boards(&self) -> bool {
        self.boards > 0
    }

    /// Reports that the file has no board, though it should.
    pub fn no_board(&mut self, reason: &str) -> Result<(), Failure> {
        self.has_missing = true;
        let Some(faults) = &mut self.faults else { return self.print(reason) };
        faults.push(json!({"kind": "no_board", "board": null, "line": null, "reason": reason}));
        Ok(())
    }

    fn has_faults(&self) -> bool {
        self.invalid + self.repeated > 0 || self.has_missing
    }

    /// Reports a board that does not solve its problem.
    pub fn invalid(
        &mut self,
        number: u64,
        line: Option<u64>,
        reason: String,
    ) -> Result<(), Failure> {
        self.invalid += 1;
        self.fault(number, line, "invalid", reason)
    }

    /// Reports a `board` that is the same as an earlier one, `first`.
    pub fn repeat(&mut self, board: &ListedBoard, first: &ListedBoard) -> Result<(), Failure> {
        self.repeated += 1;
        let place = first.line.map(|line| format!(", on line {line}")).unwrap_or_default();
        let reason = format!("it repeats board {}{place}", first.number);
        self.fault(board.number, board.line, "repeated", reason)
    }

    fn fault(
        &mut self,
        board: u64,
        line: Option<u64>,
        kind: &str,
        reason: String,
    ) -> Result<(), Failure> {
        let Some(faults) = &mut self.faults else {
            let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
            return self.print(&format!("{place}board {board}: {reason}"));
        };
        if faults.len() < MAX_FAULTS_IN_JSON {
            faults.push(json!({"kind": kind, "board": board, "line": line, "reason": reason}));
        }
        Ok(())
    }

    /// Prints the totals, and fails if anything is wrong.
    pub fn finish(mut self, missing: Option<Missing>) -> Result<(), Failure> {
        self.has_missing |= missing.as_ref().is_some_and(|missing| missing.count > 0);
        match self.faults.take() {
            Some(faults) => {
                let object = self.object(faults, missing);
                writeln!(self.out, "{object}").map_err(|error| self.failure(error))?;
            }
            None => self.print_totals(missing)?,
        }
        self.out.flush().map_err(|error| self.failure(error))?;
        if self.has_faults() { Err(Failure::REPORTED_WRONG) } else { Ok(()) }
    }

    fn object(&self, faults: Vec<Value>, missing: Option<Missing>) -> Value {
        let mut object = Map::new();
        let mut add = |name: &str, value: Value| object.insert(name.to_owned(), value);
        if let Some(file) = &self.file {
            add("file", file.as_str().into());
        }
        add("boards", self.boards.into());
        add("valid", self.valid().into());
        add("invalid", self.invalid.into());
        add("repeated", self.repeated.into());
        add("prose_lines", self.skipped.count.into());
        add("faults", faults.into());
        if let Some(Missing { count, first }) = missing {
            add("missing", count.to_string().into());
            add("first_missing", first.iter().map(|it| json!({"columns": it})).collect());
        }
        if let Some(base) = self.base {
            add("base", base.into());
        }
        add_skipped(&mut object, &self.skipped);
        object.into()
    }

    fn print_totals(&mut self, missing: Option<Missing>) -> Result<(), Failure> {
        let Self { boards, invalid, repeated, .. } = *self;
        let noun = if boards == 1 { "board" } else { "boards" };
        let totals = format!(
            "{boards} {noun}: {} valid, {invalid} invalid, {repeated} repeated",
            self.valid()
        );
        let Some(Missing { count, first }) = missing else { return self.print(&totals) };
        for columns in &first {
            self.print(&missing_line(columns))?;
        }
        self.print(&format!("{totals}, {count} missing"))
    }

    fn print(&mut self, line: &str) -> Result<(), Failure> {
        let written = match &self.file {
            Some(file) => writeln!(self.out, "{}: {line}", printable(file)),
            None => writeln!(self.out, "{line}"),
        };
        written.map_err(|error| self.failure(error))
    }

    /// The failure for an error of writing. A reader that has had enough, as `head` does, must not
    /// turn a fault into a pass.
    fn failure(&self, error: io::Error) -> Failure {
        match Failure::from(error) {
            Failure::Reported(_) if self.has_faults() => Failure::REPORTED_WRONG,
            failure => failure,
        }
    }
}

/// The board as `solve --format columns` writes it.
fn missing_line(columns: &[u8]) -> String {
    let columns =
        String::from_iter(columns.iter().map(|&column| format!(" {}", u32::from(column) + 1)));
    format!("missing:{columns}")
}
