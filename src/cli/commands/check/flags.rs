//! The arguments of `check`, and how each becomes an input: a file, or a board in quotes.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};

use crate::cli::connection::Target;
use crate::cli::failure::Failure;
use crate::cli::input::problems::ProblemFlag;
use crate::cli::input::reading::ColumnFlags;
use crate::cli::input::{Input, is_missing};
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
    pub(super) files: Vec<PathBuf>,
    /// Demand every solution, and show the first few that are missing
    #[arg(long)]
    pub(super) all: bool,
    /// Print a JSON object for each file
    #[arg(long)]
    pub(super) json: bool,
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
    pub(super) answers: bool,
    #[command(flatten)]
    pub(super) columns: ColumnFlags,
    #[command(flatten)]
    pub(super) problem: ProblemFlag,
    #[command(flatten)]
    pub(super) target: Target,
}

fn unclear(name: String) -> Unclear {
    if name == "skip" { Unclear::Skip } else { Unclear::Invalid }
}

impl Check {
    /// Refuses several arguments that cannot be meant as several files of boards.
    pub(super) fn refuse_slips(&self) -> Result<(), String> {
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

    pub(super) fn conventions(&self) -> Conventions {
        Conventions { has_header: self.header, unclear: self.unclear, ..self.problem.conventions() }
    }

    /// Opens an argument. One that names no file may be a board itself.
    pub(super) fn input(&self, path: &Path) -> Result<Input, Failure> {
        let input = match is_missing(path) && !self.answers {
            true => self.board(&path.to_string_lossy()),
            false => Input::open(path),
        };
        input.map_err(Failure::BadInput)
    }

    /// Makes an input of `text`, if it is a board.
    fn board(&self, text: &str) -> Result<Input, String> {
        let bytes = || Cursor::new(text.to_owned());
        let refusal = format!("'{}' is no file that exists", printable(text));
        let first = Boards::new(bytes(), None, &self.conventions())
            .and_then(|mut boards| boards.find(|it| !matches!(it, Ok(Entry::Size(_)))).transpose());
        match first {
            // A mistyped file's name, such as a1, could pass for a board of fewer than 4 rows.
            Ok(Some(Entry::Board(board))) if board.n >= 4 => {
                Ok(Input { name: "the board".into(), bytes: Box::new(bytes()), is_pipe: false })
            }
            Ok(_) => Err(format!("{refusal}, and no board such as '2 4 1 3'")),
            Err(cause) => Err(format!("{refusal}, and as a board, {cause}")),
        }
    }
}
