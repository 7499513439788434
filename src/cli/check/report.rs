//! What `check` prints: each fault as it is found and then the totals, or one JSON object.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde_json::{Value, json};

use super::missing::Missing;
use crate::cli::failure::Failure;
use crate::store::Listed;

/// The JSON object is built in memory. Its totals cover all faults.
const MAX_FAULTS_IN_JSON: usize = 1000;

pub struct Report {
    out: BufWriter<Stdout>,
    /// None for text.
    faults: Option<Vec<Value>>,
    boards: u64,
    invalid: u64,
    repeated: u64,
    prose: u64,
    has_missing: bool,
}

impl Report {
    pub fn new(is_json: bool) -> Self {
        let capacity = if io::stdout().is_terminal() { 0 } else { 1 << 16 };
        let out = BufWriter::with_capacity(capacity, io::stdout());
        let faults = is_json.then(Vec::new);
        Self { out, faults, boards: 0, invalid: 0, repeated: 0, prose: 0, has_missing: false }
    }

    /// Counts a board, and returns its number.
    pub fn next_board(&mut self) -> u64 {
        self.boards += 1;
        self.boards
    }

    pub fn valid(&self) -> u64 {
        self.boards - self.invalid - self.repeated
    }

    pub fn has_boards(&self) -> bool {
        self.boards > 0
    }

    pub fn add_prose(&mut self, lines: u64) {
        self.prose += lines;
    }

    pub fn no_board(&mut self, reason: &str) -> Result<(), Failure> {
        self.has_missing = true;
        let Some(faults) = &mut self.faults else { return self.print(reason) };
        faults.push(json!({"kind": "no_board", "board": null, "line": null, "reason": reason}));
        Ok(())
    }

    fn has_faults(&self) -> bool {
        self.invalid + self.repeated > 0 || self.has_missing
    }

    pub fn invalid(
        &mut self,
        number: u64,
        line: Option<u64>,
        reason: String,
    ) -> Result<(), Failure> {
        self.invalid += 1;
        self.fault(number, line, "invalid", reason)
    }

    pub fn repeat(&mut self, board: &Listed, first: &Listed) -> Result<(), Failure> {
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
        let (Self { boards, invalid, repeated, prose, .. }, valid) = (&self, self.valid());
        let text = match &self.faults {
            Some(faults) => {
                let mut object = json!({
                    "boards": boards, "valid": valid, "invalid": invalid, "repeated": repeated,
                    "prose_lines": prose, "faults": faults,
                });
                if let Some(Missing { count, first }) = missing {
                    object["missing"] = count.to_string().into();
                    object["first_missing"] =
                        first.iter().map(|it| json!({"columns": it})).collect();
                }
                object.to_string()
            }
            None => {
                let noun = if *boards == 1 { "board" } else { "boards" };
                let totals = format!(
                    "{boards} {noun}: {valid} valid, {invalid} invalid, {repeated} repeated"
                );
                let skipped = match prose {
                    0 => String::new(),
                    1 => "1 line is prose, and was skipped\n".to_owned(),
                    _ => format!("{prose} lines are prose, and were skipped\n"),
                };
                match missing {
                    Some(Missing { count, first }) => {
                        let shown = String::from_iter(first.iter().map(|it| missing_line(it)));
                        format!("{shown}{skipped}{totals}, {count} missing")
                    }
                    None => skipped + &totals,
                }
            }
        };
        self.print(&text)?;
        self.out.flush().map_err(|error| self.failure(error))?;
        if self.has_faults() { Err(Failure::REPORTED_WRONG) } else { Ok(()) }
    }

    fn print(&mut self, line: &str) -> Result<(), Failure> {
        writeln!(self.out, "{line}").map_err(|error| self.failure(error))
    }

    /// A reader that has had enough, as `head` does, must not turn a fault into a pass.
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
    format!("missing:{columns}\n")
}
