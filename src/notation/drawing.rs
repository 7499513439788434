//! The ways to draw a board row by row: with symbols or digits, and bare or in a box.

use super::conventions::{BLANK, Content, Symbols, is_visible};
use super::draft::Mark;
use super::error::quoted;
use super::number::digit;
use super::pieces::{Origin, Piece};

const BARS: [char; 3] = ['|', '│', '║'];

/// How the rows of one file are drawn.
#[derive(Clone, Debug)]
pub struct Style {
    symbols: Symbols,
    /// 0 is open and 1 is a queen, unless they are named.
    is_numeric: bool,
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    /// With or without spaces or commas between the squares.
    Bare,
    /// Between bars. An empty cell is open.
    Boxed,
    /// Between commas, as a spreadsheet saves it. An empty cell is open.
    Cells,
}

/// What a line of a drawing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Row,
    /// A row if it is as wide as the board. Otherwise it is a size, as `10`, or a rule, as `####`.
    RowIfItFits,
    /// A line of a box.
    Border,
    Text,
}

impl Style {
    /// None if `pieces` draw no board.
    pub fn of(pieces: &[Piece], symbols: &Symbols) -> Option<Self> {
        let names_digits = symbols.named().any(|symbol| symbol.is_ascii_digit());
        let styles = [Layout::Boxed, Layout::Cells, Layout::Bare].into_iter().flat_map(|layout| {
            let style = move |is_numeric| Self { symbols: symbols.clone(), is_numeric, layout };
            [names_digits, true].map(style)
        });
        styles.into_iter().find(|style| style.draws(pieces))
    }

    /// The style of rows with nothing but spaces between their squares.
    pub fn bare(symbols: &Symbols, is_numeric: bool) -> Self {
        Self { symbols: symbols.clone(), is_numeric, layout: Layout::Bare }
    }

    fn draws(&self, pieces: &[Piece]) -> bool {
        let mut squares = String::new();
        let Some(first) = pieces.iter().position(|piece| self.is_shown_by(piece, &mut squares))
        else {
            return false;
        };
        // In a list of sizes or of columns, a few lines may have only zeros and ones.
        let width = squares.len();
        let vote = |piece: &Piece| match self.read(&piece.text, &mut squares) {
            _ if squares.len() != width || !squares.bytes().all(|it| it.is_ascii_digit()) => 0,
            _ if squares.chars().all(|symbol| self.meaning(symbol).is_some()) => 1,
            _ => -1,
        };
        !self.is_numeric
            || pieces[first..].iter().map(vote).sum::<i64>() >= 0 && {
                let is_other =
                    |piece: &Piece| piece.text.bytes().any(|it| matches!(it, b'2'..=b'9'));
                // Two digits are more often a size with a leading zero, or a pair.
                width > 2 || !pieces.iter().any(is_other)
            }
    }

    /// Whether `piece` can only be a row in this style.
    fn is_shown_by(&self, piece: &Piece, squares: &mut String) -> bool {
        let part = self.read(&piece.text, squares);
        let is_named = squares.chars().any(|symbol| self.symbols.is_named(symbol));
        let is_clear = match self.layout {
            Layout::Cells => {
                let inner = squares.strip_suffix(BLANK).unwrap_or(squares);
                inner.contains(BLANK) && !inner.chars().all(|symbol| symbol == BLANK)
            }
            Layout::Boxed | Layout::Bare => true,
        };
        match part {
            _ if !is_clear || piece.origin == Origin::Columns => false,
            Part::Border | Part::Text => false,
            _ if !self.is_numeric => part == Part::Row,
            _ if squares.chars().any(|symbol| self.meaning(symbol).is_none()) => false,
            Part::Row => is_named || squares.contains('0'),
            Part::RowIfItFits => is_named && squares.len() > 2,
        }
    }

    /// Says what `text` is, and puts a symbol for each of its squares in `squares`.
    pub fn read(&self, text: &str, squares: &mut String) -> Part {
        squares.clear();
        let is_plain = !self.is_numeric && self.layout == Layout::Bare;
        if is_plain && !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'.' | b'Q')) {
            squares.push_str(text);
            return Part::Row;
        }
        let is_stroke = |c: char| matches!(c, '+' | '-' | '=' | '|' | ':' | '─'..='╿');
        let is_border =
            text.chars().all(|c| (is_stroke(c) || c == ' ') && !self.symbols.is_named(c));
        let cells = match self.layout {
            _ if is_border && text.contains(|c| c != ' ' && !BARS.contains(&c)) => {
                return Part::Border;
            }
            Layout::Boxed => match boxed_cells(text) {
                Some(cells) => self.push_cells(cells.split(BARS), squares),
                None => return Part::Text,
            },
            Layout::Cells if text.contains([',', ';']) => {
                self.push_cells(text.split([',', ';']), squares)
            }
            Layout::Cells => return Part::Text,
            Layout::Bare => self.push_words(self.without_label(text), squares),
        };
        self.classify(squares, cells)
    }

    /// What a line is whose `squares` were in so many separate `cells`.
    fn classify(&self, squares: &str, cells: usize) -> Part {
        let count =
            |is_such: &dyn Fn(char) -> bool| squares.chars().filter(|&c| is_such(c)).count();
        if self.is_numeric {
            let (width, known) = (count(&|_| true), count(&|c| self.meaning(c).is_some()));
            let is_text = |c: char| !c.is_ascii_digit() && self.meaning(c).is_none();
            return match cells {
                _ if squares.contains(is_text) || 2 * known <= width => Part::Text,
                1 if squares.starts_with('0') && width > 1 => Part::Row,
                1 => Part::RowIfItFits,
                _ if cells != width => Part::Text,
                2 => Part::RowIfItFits,
                _ => Part::Row,
            };
        }
        let is_rule = |rule| !self.symbols.is_named(rule) && squares.chars().all(|c| c == rule);
        match self.symbols.are_most_of(squares) {
            false => Part::Text,
            true if is_rule('#') || is_rule('*') => Part::RowIfItFits,
            true => Part::Row,
        }
    }

    /// `row` without the number that may stand before it, and again after it.
    fn without_label<'a>(&self, row: &'a str) -> &'a str {
        let rest = row.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_labelled = !self.is_numeric && rest.starts_with([' ', '\t']);
        // A title such as "1 Q" or "2 x" is no row.
        if !is_labelled || rest.trim().len() <= 1 {
            return row;
        }
        rest.strip_suffix(&row[..row.len() - rest.len()]).unwrap_or(rest)
    }

    fn push_cells<'a>(&self, cells: impl Iterator<Item = &'a str>, squares: &mut String) -> usize {
        let push = |cell| match self.push_words(cell, squares) {
            0 => {
                squares.push(BLANK);
                1
            }
            words => words,
        };
        cells.map(push).sum()
    }

    /// Returns how many words there were.
    fn push_words(&self, text: &str, squares: &mut String) -> usize {
        let is_gap = |c: char| {
            c.is_whitespace() || (matches!(c, ',' | ';' | '"') && !self.symbols.is_named(c))
        };
        let push = |word: &str| match digit(word).filter(|_| self.is_numeric) {
            Some(digit) => squares.push(digit),
            None => squares.extend(word.chars().filter(|&symbol| is_visible(symbol))),
        };
        text.split(is_gap).filter(|word| !word.is_empty()).map(push).count()
    }

    pub fn meaning(&self, symbol: char) -> Option<Content> {
        match symbol {
            _ if !self.is_numeric || self.symbols.is_named(symbol) => self.symbols.meaning(symbol),
            '0' | BLANK => Some(Content::Open),
            '1' => Some(Content::Marked(Mark::Queen)),
            _ if self.symbols.named().next().is_some() => self.symbols.meaning(symbol),
            _ => None,
        }
    }

    /// Why `squares` cannot be read, if one of them has no meaning.
    pub fn refusal(&self, squares: &str) -> Option<String> {
        let (column, symbol) =
            (1..).zip(squares.chars()).find(|it| self.meaning(it.1).is_none())?;
        let place = format!("{} in column {column}", quoted(&symbol.to_string()));
        Some(match symbol {
            'X' | 'x' => format!(
                "{place} could be a queen or a blocked square; write Q or *, \
                 or say which with --symbols queen={symbol} or --symbols blocked={symbol}"
            ),
            _ if self.is_numeric => {
                format!("{place} is not 0 or 1; --symbols can give it a meaning")
            }
            _ => format!(
                "{place} is not a square; write . for open, Q for a queen or * for blocked, \
                 or name your own with --symbols"
            ),
        })
    }
}

/// The cells of a row in a box, without the outer bars and any numbers outside them.
fn boxed_cells(row: &str) -> Option<&str> {
    let is_label = |c: char| c.is_ascii_digit() || c == ' ';
    let framed = row.trim_matches(is_label).strip_prefix(BARS).and_then(|it| it.strip_suffix(BARS));
    // Where the outermost cells are digits, there is no frame.
    let has_labels = row.starts_with(is_label) && row.ends_with(is_label);
    let is_digits = has_labels && row.chars().all(|c| matches!(c, '0' | '1' | ' ' | '|'));
    framed.filter(|_| !is_digits).or((row.matches(BARS).count() > 1).then_some(row))
}
