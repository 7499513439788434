//! `nqueens check`.

mod answers;
mod file;
mod missing;
mod report;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use serde_json::json;

use self::report::Report;
use crate::board::Problem;
use crate::cli::connection::Target;
use crate::cli::failure::Failure;
use crate::cli::flags::counting::ColumnFlags;
use crate::cli::input::problems::ProblemFlag;
use crate::cli::input::{Input, is_missing};
use crate::cli::output;
use crate::notation::batch::{self, Columns, SIGNS_OF_PUZZLES};
use crate::notation::boards::{Boards, Entry};
use crate::notation::{Conventions, Unclear, printable};

#[derive(clap::Args)]
#[command(after_help = "\
It reads grids, matrices, columns, squares, FEN and .npy, as `solve` and other programs write them.
It names each wrong board and each repeat, and then exits with 3. So it does if there is no board,
unless the problem has no solution. The order of boards does not matter. Each file is checked by
itself, and has its own totals.

With --answers, the file is a batch with a column `answer`, which may hold any text. Its rows come
back with `verdict`, `reason` and more added, and a wrong answer is no failure.

Examples:
  nqueens check '2 4 1 3'
  ./my-solver 8 | nqueens check --problem 8 --all
  nqueens check --problem 8 --all students/*.txt
  nqueens check --answers attempts.jsonl > marked.jsonl
  nqueens check answer.txt --problem puzzle.txt")]
pub struct Check {
    /// Files of boards, a board in quotes, or - for standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Demand every solution, and show the first few that are missing
    #[arg(long)]
    all: bool,
    /// Print a JSON object for each file
    #[arg(long)]
    json: bool,
    /// Whether a first line such as 0,1,2,3 is a header, and not a board
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// What to do with a line that may be a wrong board, and may be none [default: refuse the file]
    #[arg(long, value_name = "skip|invalid", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["skip", "invalid"]).map(unclear))]
    unclear: Option<Unclear>,
    /// Mark a batch of problems and answers, in CSV or JSON Lines
    #[arg(long, conflicts_with_all = ["all", "json", "header", "problem", "queen", "block"])]
    #[arg(conflicts_with_all = ["exclude_diagonal", "first_diagonals", "symbols", "unclear"])]
    answers: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    problem: ProblemFlag,
    #[command(flatten)]
    target: Target,
}

fn unclear(name: String) -> Unclear {
    if name == "skip" { Unclear::Skip } else { Unclear::Invalid }
}

impl Check {
    pub async fn run(self) -> Result<(), Failure> {
        let given = self.problem.read(&self.files)?;
        let [path] = &self.files[..] else { return self.check_several(given).await };
        let mut input = self.input(path)?;
        if self.answers || given.is_none() && !self.all && !self.json && is_of_puzzles(&mut input) {
            return self.mark_answers(input).await;
        }
        let report = Report::new(self.json, None);
        file::check(Arc::new(self), input, given, report).await
    }

    /// A file that cannot be read does not stop the rest.
    async fn check_several(self, given: Option<Problem>) -> Result<(), Failure> {
        self.refuse_slips().map_err(Failure::BadInput)?;
        let flags = Arc::new(self);
        let mut status = 0;
        for path in &flags.files {
            let name = path.to_string_lossy();
            let report = Report::new(flags.json, Some(&name));
            let outcome = async {
                file::check(flags.clone(), flags.input(path)?, given.clone(), report).await
            };
            let Err(failure) = outcome.await else { continue };
            match &failure {
                Failure::BadInput(cause) if flags.json => {
                    output::print(json!({"file": name, "error": cause}))?
                }
                Failure::BadInput(_) => {
                    output::print(format!("{}: not checked", printable(&name)))?
                }
                Failure::Reported(_) => {}
                _ => return Err(failure),
            }
            status = output::report(failure).max(status);
        }
        if status == 0 { Ok(()) } else { Err(Failure::Reported(status)) }
    }

    /// For several files.
    fn refuse_slips(&self) -> Result<(), String> {
        let words = Vec::from_iter(self.files.iter().map(|path| path.to_string_lossy()));
        let whole = words.join(" ");
        if self.answers {
            Err("--answers takes one file, since its rows come back as one".to_owned())
        } else if self.files.iter().all(|path| is_missing(path) && self.input(path).is_err())
            && self.board(&whole).is_ok()
        {
            Err(format!("put the board in quotes, as in nqueens check '{}'", printable(&whole)))
        } else {
            Ok(())
        }
    }

    fn conventions(&self) -> Conventions {
        Conventions { has_header: self.header, unclear: self.unclear, ..self.problem.conventions() }
    }

    /// An argument that names no file may be a board itself.
    fn input(&self, path: &Path) -> Result<Input, Failure> {
        let input = match is_missing(path) && !self.answers {
            true => self.board(&path.to_string_lossy()),
            false => Input::open(path),
        };
        input.map_err(Failure::BadInput)
    }

    fn board(&self, text: &str) -> Result<Input, String> {
        let bytes = || Cursor::new(text.to_owned());
        let refusal = format!("'{}' is no file that exists", printable(text));
        let first = Boards::new(bytes(), None, &self.conventions())
            .and_then(|mut boards| boards.find(|it| !matches!(it, Ok(Entry::Size(_)))).transpose());
        match first {
            // A file's name, such as a1, may pass for a smaller one.
            Ok(Some(Entry::Board(board))) if board.n >= 4 => {
                Ok(Input { name: "the board".into(), bytes: Box::new(bytes()), is_pipe: false })
            }
            Ok(_) => Err(format!("{refusal}, and no board such as '2 4 1 3'")),
            Err(cause) => Err(format!("{refusal}, and as a board, {cause}")),
        }
    }

    async fn mark_answers(&self, Input { name, bytes, is_pipe }: Input) -> Result<(), Failure> {
        let columns = Columns { has_answers: true, ..self.columns.columns() };
        let reader = batch::Reader::new(bytes, is_pipe, columns, self.problem.conventions())
            .map_err(|error| Failure::BadInput(format!("{name}: {error}")))?;
        let mark = async |channel| match answers::mark(channel, reader, &name, is_pipe).await? {
            false if !self.answers => Err(Failure::REPORTED_WRONG),
            _ => Ok(()),
        };
        self.target.call_to_read(mark).await
    }
}

/// Whether `generate` wrote it, so that each board has a problem of its own.
fn is_of_puzzles(input: &mut Input) -> bool {
    let mut start = Vec::new();
    let mut rest = BufReader::new(std::mem::replace(&mut input.bytes, Box::new(io::empty())));
    // The reader that comes next meets the same error.
    let _ = rest.by_ref().take(1 << 16).read_until(b'\n', &mut start);
    // A title may stand above the header, but a pipe must not be waited for.
    let text =
        String::from_utf8_lossy(&[&start, rest.buffer()].concat()).replace('\0', "").to_lowercase();
    input.bytes = Box::new(Cursor::new(start).chain(rest));
    let has = |line: &str, field| {
        line.split(|it: char| !it.is_ascii_alphabetic()).any(|word| word == field)
    };
    text.lines().any(|line| SIGNS_OF_PUZZLES.iter().all(|&field| has(line, field)))
}
