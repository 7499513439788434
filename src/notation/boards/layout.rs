//! Recognises how a text lays out its boards, and their size, by what most of its start does. So one
//! broken board is reported as such, even if it is the first.

use std::collections::BTreeMap;

use super::numbers::{columns_in, digits_in};
use super::table::{Table, has_spreadsheet_error};
use crate::notation::conventions::{Base, Content};
use crate::notation::draft::Mark;
use crate::notation::drawing::{Part, Style};
use crate::notation::error::OnLine;
use crate::notation::pieces::{Origin, Piece};
use crate::notation::{Conventions, ParseError, comments, fen};

const SAMPLE_PIECES: usize = 1 << 14;
const SAMPLE_BYTES: usize = 1 << 20;

pub struct Layout {
    pub format: Format,
    /// None if there is no board to tell it by.
    pub n: Option<u32>,
    /// Whether breaks stand between boards, and not between all rows.
    pub breaks_end_boards: bool,
}

pub enum Format {
    Grid(Style),
    Fen,
    /// A list of columns for each board.
    Columns(Base),
    /// The same, under a header.
    Table(Table),
    /// The same, in the API's JSON.
    Api,
    /// The same, without spaces.
    Digits(Base),
    /// A row and a column for each queen.
    Pairs {
        base: Base,
        is_by_row: bool,
    },
    Unknown,
}

/// Reads the first of `pieces`, and returns them with their layout. `n` is the size, if it is known.
pub fn recognise(
    pieces: &mut impl Iterator<Item = Result<Piece, ParseError>>,
    n: Option<u32>,
    conventions: &Conventions,
) -> Result<(Vec<Piece>, Layout), ParseError> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_PIECES
        && bytes < SAMPLE_BYTES
        && let Some(piece) = pieces.next().transpose()?
    {
        bytes += piece.text.len();
        sample.push(without_comment(piece, conventions));
    }
    let header = (0..).zip(&sample).find_map(|(at, it)| Some((at, Table::of_header(&it.text)?)));
    let found = if let Some((at, table)) = header {
        sample.remove(at);
        let n = Some(table.n());
        Layout::new(Format::Table(table), n)
    } else if sample.iter().any(|piece| piece.origin == Origin::Columns) {
        let lists = sample.iter().filter(|piece| piece.origin == Origin::Columns);
        Layout::new(Format::Api, commonest(lists.map(|it| it.text.split_whitespace().count())))
    } else if let Some(layout) = positions(&sample) {
        layout
    } else if let Some(style) = Style::of(&sample, &conventions.symbols) {
        grids(&sample, style)?
    } else {
        numbers(&sample, n, conventions)?
    };
    Ok((sample, Layout { n: n.or(found.n), ..found }))
}

pub fn without_comment(mut piece: Piece, conventions: &Conventions) -> Piece {
    if piece.text.bytes().any(|byte| matches!(byte, b'#' | b'%' | b'$' | b' ' | b'\t'))
        && piece.text.contains(['#', '%', '$', '/'])
        && !has_spreadsheet_error(&piece.text)
        && let Ok(text) = comments::remove(&piece.text, &conventions.symbols)
    {
        piece.text = text.trim().to_owned();
    }
    piece
}

impl Layout {
    fn new(format: Format, n: Option<usize>) -> Self {
        Self { format, n: n.map(|n| n as u32), breaks_end_boards: true }
    }
}

/// The largest of the values that come most often.
fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

fn positions(sample: &[Piece]) -> Option<Layout> {
    let texts = sample.iter().map(|piece| piece.text.as_str());
    let positions =
        texts.filter(|text| fen::is_position(text) && text.contains(['Q', 'q', '♛', '♕']));
    let n = commonest(positions.map(|text| fen::ranks(text).count()))?;
    Some(Layout::new(Format::Fen, Some(n)))
}

fn grids(sample: &[Piece], style: Style) -> Result<Layout, ParseError> {
    let mut squares = String::new();
    let (mut widths, mut refusals) = (Vec::new(), Vec::new());
    let (mut breaks, mut follows_break, mut has_queen, mut star) = (0, false, false, None);
    for piece in sample {
        let part = style.read(&piece.text, &mut squares);
        follows_break |= piece.follows_break || part == Part::Border;
        if part != Part::Row {
            continue;
        }
        breaks += usize::from(std::mem::take(&mut follows_break) && !widths.is_empty());
        widths.push(squares.chars().count());
        refusals.extend(style.refusal(&squares).map(|cause| ParseError::at(piece.line, cause)));
        let find =
            |mark| squares.chars().find(|&it| style.meaning(it) == Some(Content::Marked(mark)));
        has_queen |= find(Mark::Queen).is_some();
        star = star.or(find(Mark::Blocked).map(|symbol| (piece.line, symbol)));
    }
    // Symbols that are unclear all through the file are no fault of one board.
    if 2 * refusals.len() > widths.len() {
        return Err(refusals.swap_remove(0));
    }
    if let (false, Some((line, star))) = (has_queen, star) {
        let cause = format!(
            "these boards have no queens; if '{star}' is one, give --symbols 'queen={star}'"
        );
        return Err(ParseError::at(line, cause));
    }
    let breaks_end_boards = 2 * breaks < widths.len();
    Ok(Layout {
        breaks_end_boards,
        ..Layout::new(Format::Grid(style), commonest(widths.into_iter()))
    })
}

fn numbers(
    sample: &[Piece],
    n: Option<u32>,
    conventions: &Conventions,
) -> Result<Layout, ParseError> {
    let all =
        Vec::from_iter(sample.iter().filter_map(|it| Some((it, columns_in(&it.text)?.ok()?))));
    let mut lists = Vec::from_iter(all.iter().filter(|(_, numbers)| numbers.len() > 1).cloned());
    let is_unspaced =
        lists.is_empty() && all.iter().any(|(piece, _)| digits_in(&piece.text).is_some());
    if is_unspaced {
        lists.extend(all.iter().filter_map(|(piece, _)| Some((*piece, digits_in(&piece.text)?))));
    } else if lists.is_empty() && (n == Some(1) || n.is_none() && all.iter().any(|it| it.1 == [1]))
    {
        lists = all;
    }
    let Some(width) = commonest(lists.iter().map(|(_, numbers)| numbers.len())) else {
        return Ok(Layout::new(Format::Unknown, None));
    };
    lists.retain(|(_, numbers)| numbers.len() == width);
    let first = lists[0].0;
    // Only the two layouts that `solve` writes have a custom.
    let base = match (width, first.origin) {
        (2, Origin::Tuple) => Ok(conventions.base_or(1)),
        (1 | 3.., Origin::Line | Origin::Fragment) if !first.text.contains(',') => {
            Ok(conventions.base_or(1))
        }
        _ => conventions.given_base("these numbers"),
    };
    let base = base.on_line(first.line)?;
    let layout = match width {
        2 => pairs(&lists, n, base, sample.len() < SAMPLE_PIECES).on_line(first.line)?,
        _ if is_unspaced => Layout::new(Format::Digits(base), Some(width)),
        _ => Layout::new(Format::Columns(base), Some(width)),
    };
    let boards =
        if width == 2 { lists.len() / layout.n.unwrap_or(1).max(1) as usize } else { lists.len() };
    let with_zero = Vec::from_iter(lists.iter().filter(|(_, numbers)| numbers.contains(&0)));
    if base == Base::Custom(1) && width > 1 && 2 * with_zero.len() > boards {
        let cause = "there is a 0 here, but rows and columns count from 1 without --base 0";
        return Err(ParseError::at(with_zero[0].0.line, cause));
    }
    Ok(layout)
}

/// `is_all` says whether `lists` are all the pairs of the file.
fn pairs(
    lists: &[(&Piece, Vec<i64>)],
    n: Option<u32>,
    base: Base,
    is_all: bool,
) -> Result<Layout, String> {
    let steps =
        lists.windows(2).filter(|two| two[0].1[0].checked_add(1) == Some(two[1].1[0])).count();
    let breaks = lists.iter().skip(1).filter(|(piece, _)| piece.follows_break).count();
    let is_by_row =
        2 * (steps + 1) > lists.len() || lists.iter().all(|it| it.1[0] == lists[0].1[0]);
    // The rows' numbers tell more surely than an empty line does.
    let breaks_end_boards = !is_by_row && 2 * breaks < lists.len();
    let is_same_board = |(_, last): &(&Piece, Vec<i64>), (piece, next): &(&Piece, Vec<i64>)| {
        !(breaks_end_boards && piece.follows_break) && (!is_by_row || next[0] > last[0])
    };
    let boards = Vec::from_iter(lists.chunk_by(is_same_board));
    if n.is_none() && boards.len() == 1 && !is_all && is_by_row {
        return Err("the size of these boards is unclear; give it with --problem".to_owned());
    }
    // A queen may be missing, so the highest number tells more than the number of pairs does.
    let size = |board: &[(&Piece, Vec<i64>)]| {
        let highest = board
            .iter()
            .flat_map(|(_, pair)| pair)
            .max()
            .map_or(0, |it| it.saturating_sub(base.first()));
        highest.saturating_add(1).clamp(1, board.len() as i64 + 1) as usize
    };
    let layout =
        Layout::new(Format::Pairs { base, is_by_row }, commonest(boards.into_iter().map(size)));
    Ok(Layout { breaks_end_boards, ..layout })
}
