//! The PROBLEM arguments: sizes, ranges, files or standard input, with the flags that amend them.

use std::path::{Path, PathBuf};

use super::{Input, is_missing};
use crate::board::{Diagonal, Problem};
use crate::cli::arguments::slips::stray_squares;
use crate::cli::failure::Failure;
use crate::cli::flags::counting::Reading;
use crate::cli::output::{note, report};
use crate::notation::{
    self, Amendments, Conventions, Draft, Place, Skipped, describe_cause, printable,
};
use crate::server::grpc::proto;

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

/// For `check`, whose argument is the boards.
#[derive(clap::Args)]
pub struct ProblemFlag {
    /// What the boards must solve: a size, a file or a FEN position [default: the boards' size]
    #[arg(long, allow_negative_numbers = true)]
    problem: Option<PathBuf>,
    #[command(flatten)]
    constraints: ConstraintFlags,
}

#[derive(clap::Args)]
struct ConstraintFlags {
    /// Place queens, as in b4,d5: the letter is the column, and rank 1 the bottom row
    ///
    /// With --base, also as ROW,COLUMN.
    #[arg(long, value_name = "SQUARES", value_parser = notation::places_in)]
    queen: Vec<Squares>,
    /// Keep queens off these squares
    #[arg(long, value_name = "SQUARES", value_parser = notation::places_in)]
    block: Vec<Squares>,
    /// Keep queens off diagonals, as in sum=4 or difference=-2: row + column and row - column, from 0
    #[arg(long, value_name = "DIAGONALS", value_parser = notation::diagonals_in)]
    exclude_diagonal: Vec<Diagonals>,
    /// Exclude only the first D of the diagonals that the file lists
    #[arg(long, value_name = "D")]
    first_diagonals: Option<usize>,
    #[command(flatten)]
    reading: Reading,
}

/// The value of one flag. Under this name, clap does not take it for a list of values.
type Squares = Vec<Place>;
type Diagonals = Vec<Diagonal>;

/// A problem, and where it came from.
pub struct Posed {
    pub problem: Problem,
    /// The argument that named it, unless that was a size.
    pub source: Option<String>,
    /// Tells it from the others, if there are others.
    pub label: Option<String>,
    /// Whether its file asks for solutions up to symmetry.
    pub unique: bool,
    /// The lines of its file that state nothing.
    pub skipped: Skipped,
    /// What messages call it: its file, or else its place among several.
    name: Option<String>,
    notes: Vec<String>,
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

    /// For commands that have no --unique.
    pub fn warn_of_unique(&self) {
        if self.unique {
            note(format!("warning: {}", self.about("unique has no effect on this command".into())));
        }
    }

    /// `message`, after the problem's name if it has one.
    fn about(&self, message: String) -> String {
        self.name.as_ref().map(|name| format!("{name}: {message}")).unwrap_or(message)
    }

    /// Says how it was read where that is in doubt, and explains a 0 that is probably a slip.
    fn print_notes(&self) {
        let contradiction =
            self.problem.broken_rule().map(|it| describe_cause(&it, self.problem.n()));
        for text in self.notes.iter().cloned().chain(contradiction) {
            note(format_args!("note: {}", self.about(text)));
        }
    }
}

impl OneProblem {
    pub fn read(&self) -> Result<Posed, Failure> {
        self.constraints.read_one(self.problem.as_deref().unwrap_or(Path::new("-")))
    }
}

impl ProblemFlag {
    /// The problem for the boards in these `files`, if one is named.
    pub fn read(&self, files: &[PathBuf]) -> Result<Option<Problem>, Failure> {
        let Some(argument) = &self.problem else { return Ok(None) };
        if argument == Path::new("-") && files.contains(argument) {
            let cause = "the problem and the boards cannot both come from standard input";
            return Err(Failure::BadInput(cause.to_owned()));
        }
        let posed = self.constraints.read_one(argument)?;
        posed.warn_of_unique();
        Ok(Some(posed.problem))
    }

    /// The problem that the flags alone make of an `n` × `n` board.
    pub fn on_board(&self, n: u32) -> Result<Problem, Failure> {
        Ok(self.constraints.read_one(Path::new(&n.to_string()))?.problem)
    }

    pub fn conventions(&self) -> Conventions {
        self.constraints.reading.conventions()
    }
}

impl ManyProblems {
    pub fn read(&self) -> Problems {
        let standard_input = [PathBuf::from("-")];
        let arguments = if self.problems.is_empty() { &standard_input[..] } else { &self.problems };
        // Any answer would be to another problem than the user means.
        if let Some(slip) = arguments.iter().find_map(|argument| self.constraints.slip(argument)) {
            return Problems(vec![Err(slip)]);
        }
        let mut problems: Vec<_> =
            arguments.iter().flat_map(|argument| self.constraints.read(argument)).collect();
        if problems.len() > 1 {
            for posed in problems.iter_mut().flatten() {
                posed.name.get_or_insert_with(|| format!("n = {}", posed.problem.n()));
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
                    posed.print_notes();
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
    /// What to say if `argument` is a square that has strayed from its flag.
    fn slip(&self, argument: &Path) -> Option<String> {
        let text = argument.to_str().filter(|_| is_missing(argument))?;
        let has_squares = !self.queen.is_empty() || !self.block.is_empty();
        // Other arguments are file names such as "day1", or sizes such as "8,0".
        let is_short = text.find(|c: char| !c.is_alphabetic()) == Some(1);
        stray_squares(text).filter(|_| has_squares || is_short)
    }

    fn read_one(&self, argument: &Path) -> Result<Posed, Failure> {
        let mut problems =
            self.slip(argument).map_or_else(|| self.read(argument), |it| vec![Err(it)]);
        if problems.len() > 1 {
            let given = problems.len();
            return Err(Failure::BadInput(format!("this command takes one problem, not {given}")));
        }
        let posed = problems.remove(0).map_err(Failure::BadInput)?;
        posed.print_notes();
        Ok(posed)
    }

    /// The problems that `argument` names. There is at least one, or an error in its place.
    fn read(&self, argument: &Path) -> Vec<Result<Posed, String>> {
        let conventions = self.reading.conventions();
        let (source, drafts) = match drafts(argument, &conventions) {
            Ok(read) => read,
            Err(message) => return vec![Err(message)],
        };
        let amendments = Amendments {
            queens: self.queen.concat(),
            blocked: self.block.concat(),
            diagonals: self.exclude_diagonal.concat(),
            first_diagonals: self.first_diagonals,
        };
        if let Err(cause) = amendments.check_room(drafts.len()) {
            return vec![Err(cause)];
        }
        let are_several = drafts.len() > 1;
        let pose = |(number, mut draft): (usize, Draft)| {
            let numbered = format!("{}#{number}", source.as_deref().unwrap_or_default());
            let (label, name) = match (are_several, draft.is_size) {
                (false, _) => (None, source.clone()),
                (true, true) => (Some(draft.n().to_string()), source.clone()),
                (true, false) => (Some(printable(&numbered)), Some(numbered)),
            };
            draft.amend(&amendments, &conventions).map_err(|cause| match &name {
                Some(name) => format!("{name}: {cause}"),
                None => cause,
            })?;
            let unique = draft.unique;
            let notes = std::mem::take(&mut draft.notes);
            let skipped = std::mem::take(&mut draft.skipped);
            Ok(Posed {
                skipped,
                problem: draft.finish(),
                source: source.clone(),
                label,
                unique,
                name,
                notes,
            })
        };
        (1..).zip(drafts).map(pose).collect()
    }
}

/// What `argument` holds, and its name if it is a file or a position.
fn drafts(
    argument: &Path,
    conventions: &Conventions,
) -> Result<(Option<String>, Vec<Draft>), String> {
    let text = argument.to_string_lossy().into_owned();
    let is_missing = is_missing(argument);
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
    let Input { name, bytes, .. } = Input::open(argument)?;
    let drafts =
        notation::read_problems(bytes, conventions).map_err(|error| format!("{name}: {error}"))?;
    // Each problem of a file has the same.
    if let Some(skipped) = drafts.first().and_then(|draft| draft.skipped.note()) {
        note(format!("note: {name}: {skipped}"));
    }
    Ok(((text != "-").then_some(text), drafts))
}
