//! A whole board as a problem: its queens are given, and its blocked squares are closed.

use crate::board::Constraints;
use crate::notation::conventions::{Content, Conventions, Mark};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::fen;
use crate::notation::guard::{ProblemGuard, Stopped};
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Grid, Record};
use crate::notation::shapes::{List, Purpose};
use crate::notation::tokens::Span;
use crate::notation::whole_board::is_solution;

/// The position that an argument describes. None if it is not FEN.
pub fn read_position(text: &str) -> Option<Result<Draft, String>> {
    let placement = text.split_whitespace().next().filter(|it| fen::is_fen(it))?;
    Some(of_grid(1, Grid::of_fen(1, placement), &Conventions::default()).map_err(|it| it.cause))
}

/// The position of a grid that starts on `line`.
pub fn of_grid(line: usize, grid: Grid, conventions: &Conventions) -> Result<Draft, ParseError> {
    if let Some(fault) = grid.fault {
        return Err(fault.error);
    }
    let mut draft = Draft::new(grid.n.into()).on_line(line)?;
    for marked in &grid.marks {
        draft.push(marked.mark, marked.square).on_line(line)?;
    }
    if conventions.symbols.are_usual() {
        draft.notes.extend(doubt(&draft, &grid));
    }
    Ok(draft)
}

/// The position with a queen in each column of `list`.
pub fn of_list(list: List, conventions: &Conventions) -> Result<Draft, String> {
    if list.length == 0 && list.numbering != Numbering::Format(0) {
        return Err("this list holds no board".to_owned());
    }
    let mut draft = Draft::new(list.length as i64)?;
    let base = list.base(conventions)?;
    list.queens(base)?.into_iter().try_for_each(|queen| draft.push(Mark::Queen, queen))?;
    Ok(draft)
}

/// Squares with no size above them, such as the pairs that `solve` writes.
pub fn of_squares(places: Vec<Place>, conventions: &Conventions) -> Result<Draft, String> {
    let mut draft = Draft::new(places.len() as i64)?;
    for place in places {
        if matches!(place, Place::Named(_)) {
            return Err("chess squares need the board's size on a line above, such as 8".to_owned());
        }
        draft.put(Mark::Queen, place.in_board(), conventions)?;
    }
    Ok(draft)
}

/// The refusal of a line that the guard has stopped.
pub fn refuse_stopped(stopped: &Stopped) -> ParseError {
    let excerpt = &stopped.excerpt;
    let cause = format!(
        "'{excerpt}' may state a constraint, but cannot be read as one. Write it like 'queens: d8', \
         'blocked: a1' or 'excluded_diagonals: sum=4', or put // before it to make it a comment"
    );
    ParseError::at(stopped.line, cause)
}

/// The one position in a cell or in the value of a field.
pub fn read(value: &Span, conventions: &Conventions) -> Result<Draft, ParseError> {
    let mut assembler = Assembler::new(Purpose::Problem, conventions);
    assembler.expect_one_square();
    assembler.read(value);
    assembler.end();
    let mut drafts = Vec::new();
    let mut others = Vec::new();
    let mut places = Vec::new();
    let mut guard = ProblemGuard::default();
    while let Some(Located { line, value: record }) = assembler.take() {
        match record {
            Record::Grid(grid) => drafts.push(of_grid(line, grid, conventions)?),
            Record::List(list) => drafts.push(of_list(list, conventions).on_line(line)?),
            Record::Squares(squares) => places.extend(squares),
            Record::End => {}
            Record::Unread(unread) => guard.add(line, *unread),
            other => others.push(Located::new(line, other)),
        }
    }
    if !places.is_empty() {
        let cause =
            "a board is a grid, FEN or a list of columns; give squares as queens or blocked";
        return Err(ParseError::at(value.line(), cause));
    }
    let [mut draft] = <[Draft; 1]>::try_from(drafts).map_err(|drafts| {
        let cause = format!("expected one grid or FEN position, but found {}", drafts.len());
        ParseError::at(value.line(), cause)
    })?;
    draft.skipped = guard.verdict(draft.n()).map_err(refuse_stopped)?.clone();
    let n = i64::from(draft.n());
    for Located { line, value: record } in others {
        match record {
            Record::Number(size) if size == n.to_string() => {}
            Record::Size(size) | Record::Pair(size) if size == [n, n] => {}
            _ => {
                let cause = format!("a number beside the board is not its size, {n}");
                return Err(ParseError::at(line, cause));
            }
        }
    }
    Ok(draft)
}

/// A note for the user if the usual symbols make an unlikely problem, since some judges use them
/// otherwise.
fn doubt(draft: &Draft, grid: &Grid) -> Option<String> {
    let n = draft.n() as usize;
    let Constraints { queens, blocked, .. } = draft.constraints();
    if n > 1 && queens.is_empty() && is_solution(blocked, draft.n()) {
        let star = grid.used.first(Content::Marked(Mark::Blocked))?;
        return Some(format!(
            "each '{star}' is read as a blocked square, but they look like queens; \
             if they are, give --symbols 'queen={star}'"
        ));
    }
    let (mark, meaning) = match (2 * blocked.len() > n * n, 2 * queens.len() > n * n) {
        (true, _) => (Mark::Blocked, "blocked"),
        (_, true) if n > 1 => (Mark::Queen, "a queen"),
        _ => return None,
    };
    let most = grid.used.first(Content::Marked(mark))?;
    let open = grid.used.first(Content::Open);
    let swapped = open.map(|open| format!(",blocked={open}")).unwrap_or_default();
    Some(format!(
        "most squares are '{most}', which is read as {meaning}; \
         if they are open, give --symbols 'open={most}{swapped}'"
    ))
}
