//! Reads one PROBLEM argument, which is a size, a range, a position, a file or standard input, and
//! amends its problems with the flags that add constraints.

use std::path::Path;

use super::posed::Posed;
use super::reading::Reading;
use super::{Input, is_missing};
use crate::board::Diagonal;
use crate::cli::arguments::slips::stray_squares;
use crate::cli::failure::Failure;
use crate::cli::output::note;
use crate::notation::{self, Amendments, Conventions, Draft, Place, printable};

#[derive(clap::Args)]
pub struct ConstraintFlags {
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

// Each list is the value of one flag. Under these names, clap does not take it for several values.
type Squares = Vec<Place>;
type Diagonals = Vec<Diagonal>;

/// What one argument holds, before the flags amend it.
struct Contents {
    /// The argument itself, if it is a file or a position.
    source: Option<String>,
    drafts: Vec<Draft>,
}

impl ConstraintFlags {
    pub fn conventions(&self) -> Conventions {
        self.reading.conventions()
    }

    /// What to say if `argument` is a square that has strayed from its flag.
    pub fn slip(&self, argument: &Path) -> Option<String> {
        let text = argument.to_str().filter(|_| is_missing(argument))?;
        let has_squares = !self.queen.is_empty() || !self.block.is_empty();
        // Other arguments are file names such as "day1", or sizes such as "8,0".
        let starts_with_one_letter = text.find(|c: char| !c.is_alphabetic()) == Some(1);
        stray_squares(text).filter(|_| has_squares || starts_with_one_letter)
    }

    /// The one problem that `argument` must name. Its notes are printed.
    pub fn read_one(&self, argument: &Path) -> Result<Posed, Failure> {
        if let Some(slip) = self.slip(argument) {
            return Err(Failure::BadInput(slip));
        }
        let mut problems = self.read(argument);
        if problems.len() > 1 {
            let given = problems.len();
            return Err(Failure::BadInput(format!("this command takes one problem, not {given}")));
        }
        let posed = problems.remove(0).map_err(Failure::BadInput)?;
        posed.print_notes();
        Ok(posed)
    }

    /// The problems that `argument` names. There is at least one, or an error in its place.
    pub fn read(&self, argument: &Path) -> Vec<Result<Posed, String>> {
        let conventions = self.conventions();
        let Contents { source, drafts } = match read_contents(argument, &conventions) {
            Ok(contents) => contents,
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
        let mut problems = Vec::with_capacity(drafts.len());
        for (index, draft) in drafts.into_iter().enumerate() {
            let number = are_several.then_some(index + 1);
            problems.push(pose(draft, source.clone(), number, &amendments, &conventions));
        }
        problems
    }
}

/// Amends `draft` and names it. `number` is its place from 1, if its argument holds several.
fn pose(
    mut draft: Draft,
    source: Option<String>,
    number: Option<usize>,
    amendments: &Amendments,
    conventions: &Conventions,
) -> Result<Posed, String> {
    let mut label = None;
    let mut name = source.clone();
    match number {
        None => {}
        Some(_) if draft.is_size => label = Some(draft.n().to_string()),
        Some(number) => {
            let numbered = format!("{}#{number}", source.as_deref().unwrap_or_default());
            label = Some(printable(&numbered));
            name = Some(numbered);
        }
    }
    draft.amend(amendments, conventions).map_err(|cause| match &name {
        Some(name) => format!("{name}: {cause}"),
        None => cause,
    })?;
    let unique = draft.unique;
    let notes = std::mem::take(&mut draft.notes);
    let skipped = std::mem::take(&mut draft.skipped);
    Ok(Posed { problem: draft.finish(), source, label, unique, skipped, name, notes })
}

/// Reads `argument` as sizes if it can be, else as a file if one exists, and else as a position.
fn read_contents(argument: &Path, conventions: &Conventions) -> Result<Contents, String> {
    let text = argument.to_string_lossy().into_owned();
    let is_missing = is_missing(argument);
    let may_be_name_or_position = text.contains(|c: char| c.is_alphabetic() || c == '/');
    match notation::read_sizes(&text) {
        Some(Ok(drafts)) => return Ok(Contents { source: None, drafts }),
        Some(Err(cause)) if is_missing && !may_be_name_or_position => return Err(cause),
        _ => {}
    }
    if is_missing {
        return match notation::read_position(&text) {
            Some(Ok(draft)) => Ok(Contents { source: Some(text), drafts: vec![draft] }),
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
    // All the problems of a file carry the same skipped lines, so the first speaks for them.
    if let Some(skipped) = drafts.first().and_then(|draft| draft.skipped.note()) {
        note(format!("note: {name}: {skipped}"));
    }
    Ok(Contents { source: (text != "-").then_some(text), drafts })
}
