//! The PROBLEM arguments, in the three forms that commands take them.

use std::path::{Path, PathBuf};

use super::constraints::ConstraintFlags;
use super::posed::Posed;
use crate::board::Problem;
use crate::cli::failure::Failure;
use crate::cli::keep_going::{self, Setback};
use crate::notation::{Conventions, printable};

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
        self.constraints.conventions()
    }
}

impl ManyProblems {
    /// Reads every argument. If there are several problems, each gets a name and a label.
    pub fn read(&self) -> Problems {
        let standard_input = [PathBuf::from("-")];
        let arguments = if self.problems.is_empty() { &standard_input[..] } else { &self.problems };
        // With a square astray, any answer would be to another problem than the user means.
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

    /// Calls `answer` for each problem in turn. A failure that concerns one problem is reported,
    /// and does not stop the rest.
    pub async fn answer_each(
        self,
        mut answer: impl AsyncFnMut(&Posed) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let attempt = async |problem: Result<Posed, String>| {
            let posed = problem.map_err(|message| Setback::GoOn(Failure::BadInput(message)))?;
            posed.print_notes();
            let Err(failure) = answer(&posed).await else { return Ok(()) };
            match failure.map(|message| posed.about(message)) {
                failure @ (Failure::Fatal(_) | Failure::Reported(_)) => Err(Setback::Stop(failure)),
                failure => Err(Setback::GoOn(failure)),
            }
        };
        keep_going::for_each(self.0, attempt).await
    }
}
