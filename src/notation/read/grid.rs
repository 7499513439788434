//! Boards that are drawn row by row, with text above, between and below them.

use super::Margins;
use crate::board::{Constraints, Problem, Square};
use crate::notation::conventions::Content;
use crate::notation::draft::Mark;
use crate::notation::drawing::{Part, Style};
use crate::notation::error::OnLine;
use crate::notation::pieces::{Origin, Piece};
use crate::notation::stated_size::stated_size;
use crate::notation::{Conventions, Draft, ParseError};

/// A piece of the file, as its style reads it.
struct Row<'a> {
    piece: &'a Piece,
    part: Part,
    squares: String,
    width: usize,
    follows_break: bool,
    /// The width of the nearest sure row from here on, if no text comes first.
    sure_width: Option<usize>,
}

impl Row<'_> {
    fn may_be_row(&self) -> bool {
        matches!(self.part, Part::Row | Part::RowIfItFits)
    }

    /// Whether it only looks like a row, beside a board of `width`.
    fn is_misfit(&self, width: usize) -> bool {
        self.part == Part::RowIfItFits && self.width != width
    }
}

/// The style of a file that is one board with no sure row: all blocked, or tiny and numeric.
pub fn doubtful_style(pieces: &[Piece], conventions: &Conventions) -> Option<Style> {
    let mut squares = String::new();
    let mut fits = |style: &Style, piece: &Piece| {
        (style.read(&piece.text, &mut squares) == Part::RowIfItFits).then_some(squares.len())
    };
    let [symbolic, numeric] = [false, true].map(|it| Style::bare(&conventions.symbols, it));
    let is_blocked = fits(&symbolic, pieces.last()?).is_some()
        && pieces.iter().all(|it| fits(&symbolic, it).is_some() || stated_size(&it.text).is_some());
    let is_tiny = pieces.iter().all(|piece| {
        let is_apart = piece.origin == Origin::List || piece.text.contains([' ', ',']);
        is_apart && fits(&numeric, piece) == Some(pieces.len())
    });
    is_blocked.then_some(symbolic).or(is_tiny.then_some(numeric))
}

pub fn read(
    pieces: &[Piece],
    style: &Style,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let rows = rows(pieces, style);
    let has_sure_row = rows.iter().any(|row| row.part == Part::Row);
    let mut margins = Margins::default();
    let mut rest = &rows[..];
    while let [first, others @ ..] = rest {
        let is_like = |row: &&Row| row.may_be_row() && row.width == first.width;
        let is_square = || rest.iter().take(first.width).filter(is_like).count() == first.width;
        let starts_board = match first.part {
            Part::RowIfItFits if has_sure_row => {
                first.sure_width == Some(first.width) || (first.width > 2 && is_square())
            }
            _ => first.may_be_row(),
        };
        if !starts_board {
            if first.piece.origin == Origin::Line {
                margins.text(first.piece.line, &first.piece.text)?;
            }
            rest = others;
            continue;
        }
        let board;
        (board, rest) = split_off_board(rest, style)?;
        let mut draft = draft(&board, style)?;
        if conventions.symbols.named().next().is_none() {
            draft.notes.extend(doubt(&draft, &board, style));
        }
        margins.board(first.piece.line, Ok(draft))?;
    }
    margins.finish()
}

fn rows<'a>(pieces: &'a [Piece], style: &Style) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let mut follows_break = false;
    for piece in pieces {
        let mut squares = String::new();
        let part = style.read(&piece.text, &mut squares);
        follows_break |= piece.follows_break || part == Part::Border;
        if part != Part::Border && (part, piece.origin) != (Part::Text, Origin::Fragment) {
            let (width, follows_break) =
                (squares.chars().count(), std::mem::take(&mut follows_break));
            rows.push(Row { piece, part, squares, width, follows_break, sure_width: None });
        }
    }
    let mut sure_width = None;
    for row in rows.iter_mut().rev() {
        if row.part != Part::RowIfItFits {
            sure_width = (row.part == Part::Row).then_some(row.width);
        }
        row.sure_width = sure_width;
    }
    rows
}

/// The rows of the board that starts `rows`, and all that follows them.
fn split_off_board<'a, 'b>(
    rows: &'a [Row<'b>],
    style: &Style,
) -> Result<(Vec<&'a Row<'b>>, &'a [Row<'b>]), ParseError> {
    let width = rows[0].width;
    let run = rows.iter().enumerate().take_while(|(_, row)| row.may_be_row());
    let board = Vec::from_iter(run.filter(|(_, row)| !row.is_misfit(width)).take(width));
    let rest = &rows[board.last().map_or(0, |(at, _)| at + 1)..];
    let goes_on = |next: &Row| next.may_be_row() && !next.is_misfit(width) && !next.follows_break;
    let is_whole = board.len() == width && board.iter().all(|(_, row)| row.width == width);
    if is_whole && !rest.first().is_some_and(goes_on) {
        return Ok((board.into_iter().map(|(_, row)| row).collect(), rest));
    }
    let is_spaced = rows.get(1).is_some_and(|second| second.follows_break);
    let belongs =
        |row: &&Row| (row.may_be_row() || row.width == width) && (is_spaced || !row.follows_break);
    Err(fault(&rows[..1 + rows[1..].iter().take_while(belongs).count()], style))
}

/// What is wrong with `rows`, which are no board.
fn fault(rows: &[Row], style: &Style) -> ParseError {
    let height = rows.len();
    // Any row as wide as the board is high shows that the others are the ragged ones.
    let width = if rows.iter().any(|row| row.width == height) { height } else { rows[0].width };
    let of_row = |row: &Row| {
        let ragged = || format!("this row has {} squares, but others have {width}", row.width);
        let cause = style.refusal(&row.squares).or((row.width != width).then(ragged))?;
        Some(ParseError::at(row.piece.line, cause))
    };
    rows.iter().find_map(of_row).unwrap_or_else(|| {
        let cause = format!("the grid has {height} rows of {width} squares, but a board is square");
        ParseError::at(rows[height - 1].piece.line, cause)
    })
}

fn draft(rows: &[&Row], style: &Style) -> Result<Draft, ParseError> {
    let mut draft = Draft::new(rows.len() as i64).on_line(rows[0].piece.line)?;
    for (row, Row { piece, squares, .. }) in (0..).zip(rows) {
        if let Some(cause) = style.refusal(squares) {
            return Err(ParseError::at(piece.line, cause));
        }
        for (column, symbol) in (0..).zip(squares.chars()) {
            if let Some(Content::Marked(mark)) = style.meaning(symbol) {
                draft.push(mark, Square::new(row, column)).on_line(piece.line)?;
            }
        }
    }
    Ok(draft)
}

/// Says so if the usual symbols make an unlikely problem, since some judges use them otherwise.
fn doubt(draft: &Draft, rows: &[&Row], style: &Style) -> Option<String> {
    let (n, Constraints { queens, blocked, .. }) = (rows.len(), draft.constraints());
    let symbol = |content| {
        let mut symbols = rows.iter().flat_map(|row| row.squares.chars());
        symbols.find(|&symbol| style.meaning(symbol) == Some(content))
    };
    let is_solution = |queens: &[Square]| {
        let placed = Constraints { queens: queens.to_vec(), ..Constraints::default() };
        Problem::new(n as i64, placed).is_ok_and(|it| it.attacking_pair().is_none())
    };
    if n > 1 && queens.is_empty() && blocked.len() == n && is_solution(blocked) {
        let star = symbol(Content::Marked(Mark::Blocked))?;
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
    let most = symbol(Content::Marked(mark))?;
    let swapped = symbol(Content::Open).map(|open| format!(",blocked={open}")).unwrap_or_default();
    Some(format!(
        "most squares are '{most}', which is read as {meaning}; \
         if they are open, give --symbols 'open={most}{swapped}'"
    ))
}
