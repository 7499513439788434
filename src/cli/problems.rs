//! The PROBLEM arguments: sizes, ranges, files or standard input, with the flags that amend them.

use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::input::Input;
use super::output::{note, report};
use crate::board::Problem;
use crate::grpc::proto;
use crate::notation::{self, Amendments, ChessSquare, Draft, describe_cause, printable};

/// For commands that take one problem.
#[derive(clap::Args)]
pub struct OneProblem {
    /// A size (8), a file or a FEN position [default: standard input]
    #[arg(allow_negative_numbers = true)]
    problem: Option<PathBuf>,
    #[command(flatten)]
    constraints: ConstraintFlags,
}

/// For commands that take any number.
#[derive(clap::Args)]
pub struct ManyProblems {
    /// Sizes (8), inclusive ranges (4..16), files or FEN positions [default: standard input]
    #[arg(value_name = "PROBLEM", allow_negative_numbers = true)]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    constraints: ConstraintFlags,
}

#[derive(clap::Args)]
struct ConstraintFlags {
    /// Place queens, as in b4 or b4,d5: the letter is the column, and rank 1 the bottom row
    #[arg(long, value_name = "SQUARES", value_parser = squares)]
    queen: Vec<Squares>,
    /// Keep queens off these squares
    #[arg(long, value_name = "SQUARES", value_parser = squares)]
    block: Vec<Squares>,
    /// Exclude only the first D of the diagonals that the file lists
    #[arg(long, value_name = "D")]
    first_diagonals: Option<usize>,
}

/// The value of one flag. Under this name, clap does not take it for a list of values.
type Squares = Vec<ChessSquare>;

fn squares(text: &str) -> Result<Squares, String> {
    ChessSquare::list(text).collect()
}

/// A problem, and where it came from.
pub struct Posed {
    pub problem: Problem,
    /// The argument that named it, unless that was a size.
    pub source: Option<String>,
    /// Tells it from the others, if there are others.
    pub label: Option<String>,
}

impl Posed {
    pub fn n(&self) -> Option<i32> {
        Some(self.problem.n() as i32)
    }

    pub fn constraints(&self) -> Option<proto::Constraints> {
        Some(self.problem.constraints().into())
    }

    /// `text`, after the label and a tab if there is one.
    pub fn labelled(&self, text: &str) -> String {
        self.label.as_ref().map_or_else(|| text.to_owned(), |label| format!("{label}\t{text}"))
    }

    /// `message`, after the name of the problem's file, or its size if there are several.
    fn about(&self, message: String) -> String {
        match (&self.source, &self.label) {
            (Some(source), _) => format!("{source}: {message}"),
            (None, Some(size)) => format!("n = {size}: {message}"),
            (None, None) => message,
        }
    }

    /// Explains a count of 0 that is probably a slip.
    fn note_contradiction(&self) {
        if let Some(cause) = self.problem.broken_rule() {
            note(format_args!("note: {}", self.about(describe_cause(&cause, self.problem.n()))));
        }
    }
}

impl OneProblem {
    pub fn read(&self) -> Result<Posed, Failure> {
        let mut problems = self.constraints.read(self.problem.as_deref().unwrap_or(Path::new("-")));
        if problems.len() > 1 {
            let given = problems.len();
            return Err(Failure::BadInput(format!("this command takes one problem, not {given}")));
        }
        let posed = problems.remove(0).map_err(Failure::BadInput)?;
        posed.note_contradiction();
        Ok(posed)
    }
}

impl ManyProblems {
    pub fn read(&self) -> Problems {
        let standard_input = [PathBuf::from("-")];
        let arguments = if self.problems.is_empty() { &standard_input[..] } else { &self.problems };
        let mut problems: Vec<_> =
            arguments.iter().flat_map(|argument| self.constraints.read(argument)).collect();
        if problems.len() > 1 {
            for posed in problems.iter_mut().flatten() {
                posed.label.get_or_insert_with(|| match &posed.source {
                    Some(source) => printable(source),
                    None => posed.problem.n().to_string(),
                });
            }
        }
        Problems(problems)
    }
}

/// Each problem that was given, or why it could not be read.
pub struct Problems(Vec<Result<Posed, String>>);

impl Problems {
    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// Calls `answer` for each in turn. A failure is reported, and does not stop the rest.
    pub async fn answer_each(
        self,
        mut answer: impl AsyncFnMut(&Posed) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut status = 0;
        for posed in self.0 {
            let outcome = match posed {
                Ok(posed) => {
                    posed.note_contradiction();
                    answer(&posed).await.map_err(|failure| failure.map(|why| posed.about(why)))
                }
                Err(message) => Err(Failure::BadInput(message)),
            };
            match outcome {
                Ok(()) => {}
                Err(failure @ (Failure::Fatal(_) | Failure::Reported(_))) => return Err(failure),
                Err(failure) => status = report(failure).max(status),
            }
        }
        if status == 0 { Ok(()) } else { Err(Failure::Reported(status)) }
    }
}

impl ConstraintFlags {
    /// The problems that `argument` names. There is at least one, or an error in its place.
    fn read(&self, argument: &Path) -> Vec<Result<Posed, String>> {
        let (source, drafts) = match drafts(argument) {
            Ok(read) => read,
            Err(message) => return vec![Err(message)],
        };
        let amendments = Amendments {
            queens: self.queen.concat(),
            blocked: self.block.concat(),
            first_diagonals: self.first_diagonals,
        };
        let lists_sizes = drafts.len() > 1;
        let pose = |draft: Draft| {
            let label = lists_sizes.then(|| draft.n().to_string());
            let problem = draft.amend(&amendments).map_err(|cause| match &source {
                Some(source) => format!("{source}: {cause}"),
                None => cause,
            })?;
            Ok(Posed { problem, source: source.clone(), label })
        };
        drafts.into_iter().map(pose).collect()
    }
}

/// What `argument` holds, and its name if it is a file or a position.
fn drafts(argument: &Path) -> Result<(Option<String>, Vec<Draft>), String> {
    let text = argument.to_string_lossy().into_owned();
    let is_missing = text != "-" && matches!(argument.try_exists(), Ok(false));
    match notation::read_sizes(&text) {
        Some(Ok(drafts)) => return Ok((None, drafts)),
        Some(Err(cause))
            if is_missing && !text.contains(|c: char| c.is_alphabetic() || c == '/') =>
        {
            return Err(cause);
        }
        _ => {}
    }
    if is_missing {
        return match notation::read_position(&text) {
            Some(Ok(draft)) => Ok((Some(text), vec![draft])),
            Some(Err(cause)) => {
                Err(format!("'{text}' is no file that exists, and as FEN, {cause}"))
            }
            None => {
                Err(format!("'{text}' is not a size (8), a range (4..16) or a file that exists"))
            }
        };
    }
    let Input { name, bytes } = Input::open(argument)?;
    let drafts = notation::read_problems(bytes).map_err(|error| format!("{name}: {error}"))?;
    Ok(((text != "-").then_some(text), drafts))
}
