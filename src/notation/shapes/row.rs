//! A row of a drawing: `.Q..`, `0 1 0 0`, `4 | . | Q | . | . |`, `,Q,,` or `[ ][Q][ ][ ]`.

use super::part::{Doubt, Form, Row};
use crate::notation::conventions::{BLANK, Content, Symbols, is_visible};
use crate::notation::fen::is_fen;
use crate::notation::located::Located;
use crate::notation::number::digit;
use crate::notation::tokens::{Bracket, Item, Kind, Span};

/// Shorter rows of dots are never taken for a rule.
const LEAST_RULE_OF_DOTS: usize = 20;
/// Wider strings of unknown symbols are never taken for a row.
const MAX_FOREIGN_WIDTH: usize = 64;
/// The label before a row has at most this many items.
const MAX_LABEL_ITEMS: usize = 3;

/// The row that all of `span` is. Its symbols go into `cells`. `is_listed` if it is within
/// brackets.
pub fn read<'a>(
    span: &Span,
    is_listed: bool,
    symbols: &Symbols,
    cells: &'a mut String,
) -> Option<Row<'a>> {
    let span = if is_listed { span.clone() } else { without_numbers(span) };
    cells.clear();
    let form = match span.exactly() {
        // The lexer takes the stars of `**o*` for emphasis.
        Some([word]) if is_row_of_letters(word, &span) => {
            cells.push_str(span.whole_text().trim());
            let width = cells.chars().count();
            let doubt = Some(Doubt::Foreign);
            let row = Row { cells, width, form: Form::Packed, doubt };
            return may_be_drawn(row.cells, width).then_some(row);
        }
        // Among empty cells, `**Q**` is one square.
        Some([only]) if is_packed(only) && span.whole_text().matches('|').count() < 3 => {
            cells.extend(only.text().chars().filter(|&symbol| is_visible(symbol)));
            Form::Packed
        }
        _ => read_cells(&span, is_listed, symbols, cells)?,
    };
    let width = if cells.is_ascii() { cells.len() } else { cells.chars().count() };
    let doubt = match judge(cells, width, form, symbols) {
        Verdict::NoRow => return None,
        Verdict::Row => None,
        Verdict::Doubtful(doubt) => Some(doubt),
    };
    Some(Row { cells, width, form, doubt })
}

/// Whether `word`, which is all of `span`, is long enough to be a row in other symbols.
fn is_row_of_letters(word: Item, span: &Span) -> bool {
    let has_emphasis = || {
        let text = span.whole_text();
        text.contains(['*', '_', '-', '~']) && !text.trim().contains([' ', '|', ','])
    };
    word.kind() == Kind::Word && (word.text().chars().nth(1).is_some() || has_emphasis())
}

/// The row that is all of `span` but for a label, such as `R2` or `row two`. Its symbols go into
/// `cells`.
pub fn after_label<'a>(span: &Span, symbols: &Symbols, cells: &'a mut String) -> Option<Row<'a>> {
    let mut rest = span.clone();
    let mut has_word = false;
    for _ in 0..MAX_LABEL_ITEMS {
        let item = rest.next_if(|it| it.kind() != Kind::Cells && !is_fen(it.text()))?;
        has_word |= item.kind() == Kind::Word || item.is_group();
        let starts_row = rest.first().map_or(rest.last_gap().contains('|'), |next| {
            next.kind() != Kind::Word || next.text().chars().nth(1).is_none()
        });
        let row = (has_word && starts_row).then(|| read(&rest, false, symbols, cells)).flatten();
        // Three dots after a word are an ellipsis.
        let is_row = |row: &Row| row.width > 2 + usize::from(row.form == Form::Packed);
        if let Some(Row { width, form, .. }) = row.filter(is_row) {
            return Some(Row { cells, width, form, doubt: Some(Doubt::Labelled) });
        }
    }
    None
}

/// The row that is all of `span`, if it is as `solve` writes it. This is only a quick way to
/// `read`.
pub fn plain<'a>(span: &Span<'a>, symbols: &Symbols) -> Option<Row<'a>> {
    let cells = span.whole_text();
    let is_plain = span.first()?.kind() == Kind::Cells
        && cells.bytes().fold(symbols.are_usual(), |all, it| all & ((it == b'.') | (it == b'Q')))
        && (cells.len() < LEAST_RULE_OF_DOTS || cells.contains('Q'));
    is_plain.then_some(Row { cells, width: cells.len(), form: Form::Packed, doubt: None })
}

/// Whether `item` could be all the squares of a row.
fn is_packed(item: Item) -> bool {
    let text = item.text();
    match item.kind() {
        Kind::Number => text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_digit()),
        Kind::Cells => {
            text.chars().filter(|&it| is_visible(it)).nth(1).is_some()
                || item.span().whole_text().trim() == text
        }
        _ => false,
    }
}

/// `span` without the number that may stand before a row, and again after it.
fn without_numbers<'a>(span: &Span<'a>) -> Span<'a> {
    let mut rest = span.clone();
    let Some(number) = rest.accept(Kind::Number) else { return span.clone() };
    let is_drawn = |item: Item| item.kind() == Kind::Cells;
    // In `0 Q 0 0` the first number is a square, and `1 Q` is a title.
    let is_square = number.text() == "0"
        && rest.clone().filter(|it| it.text() == "0").count()
            > usize::from(rest.clone().any(|it| it.text() == "."));
    let is_outside_box = rest.whole_text().trim_start().starts_with('|')
        && !number.gap().contains('|')
        && rest.last_gap().trim_end().ends_with('|');
    // In a box, a row may have nothing but its number and a queen, or its number alone.
    let is_in_box = number.gap().contains('|')
        && rest.clone().all(is_drawn)
        && (!rest.is_empty() || number.whole_number().is_some_and(|it| it > 1))
        && rest.whole_text().matches('|').count() > 3;
    let is_label = rest.clone().any(is_drawn) && rest.text().len() > 1;
    if !is_outside_box && !is_in_box && (is_square || !is_label) {
        return span.clone();
    }
    let is_repeat = |rest: &Span| rest.exactly().is_some_and(|[last]| last.text() == number.text());
    let has_repeat = !rest.last_gap().contains('|');
    rest.take_until(|rest| has_repeat && is_repeat(rest))
}

/// Reads squares that stand apart. Between bars, commas or tabs, nothing at all is a square too.
fn read_cells(span: &Span, is_listed: bool, symbols: &Symbols, cells: &mut String) -> Option<Form> {
    let text = span.whole_text();
    let separator = ['|', ',', ';'].into_iter().find(|&it| text.contains(it)).unwrap_or('\t');
    let count =
        |gap: &str| if is_listed || gap == " " { 0 } else { gap.matches(separator).count() };
    // The separators before the first square, once that has come.
    let mut leading = None;
    let mut has_inner_blank = false;
    for item in span.clone() {
        let before = count(item.gap());
        if leading.is_some() {
            cells.extend(std::iter::repeat_n(BLANK, before.saturating_sub(1)));
            has_inner_blank |= before > 1;
        }
        leading.get_or_insert(before);
        let symbol = cell(item, is_listed)?;
        cells.push(symbol);
    }
    let is_boxed = separator == '|';
    let trailing = count(span.last_gap());
    let has_open =
        cells.chars().any(|it| it != BLANK && symbols.meaning(it) == Some(Content::Open));
    // How many blank squares stand before the first item, and after the last.
    let (leading, trailing) = match leading {
        None if is_boxed => (0, trailing.saturating_sub(1)),
        None => (0, trailing + usize::from(trailing > 0)),
        Some(leading) if is_boxed => (leading.saturating_sub(1), trailing.saturating_sub(1)),
        // A list's last comma, an indent, or a spreadsheet's empty columns.
        Some(leading) if has_open || (!has_inner_blank && leading == 0 && trailing < 2) => (0, 0),
        Some(leading) => (leading, trailing),
    };
    cells.insert_str(0, &String::from_iter(std::iter::repeat_n(BLANK, leading)));
    cells.extend(std::iter::repeat_n(BLANK, trailing));
    Some(if is_boxed { Form::Boxed } else { Form::Spaced })
}

/// The symbol of the one square that `item` is.
fn cell(item: Item, is_listed: bool) -> Option<char> {
    match item.kind() {
        Kind::Blank => Some(BLANK),
        Kind::Number | Kind::Word | Kind::Cells | Kind::Decoration => {
            digit(item.text()).or_else(|| {
                let mut symbols =
                    without_emphasis(item.text()).chars().filter(|&symbol| is_visible(symbol));
                symbols.next().filter(|_| symbols.next().is_none())
            })
        }
        Kind::Group(Bracket::Square) if !is_listed && !item.gap().contains(',') => {
            match item.content().exactly() {
                Some([only]) => cell(only, true),
                None => (item.content().is_empty() && item.content().whole_text() != "")
                    .then_some(BLANK),
            }
        }
        _ => None,
    }
}

/// `text` without Markdown's emphasis, since `**Q**` is a queen where it is one square among
/// others.
fn without_emphasis(text: &str) -> &str {
    let within = |mark| text.strip_prefix(mark)?.strip_suffix(mark).filter(|it| !it.is_empty());
    ["***", "**", "__", "*", "_"].into_iter().find_map(within).unwrap_or(text)
}

/// Whether some cells are a row.
enum Verdict {
    NoRow,
    Row,
    Doubtful(Doubt),
}

/// Decides by their symbols alone whether `cells` are a row.
fn judge(cells: &str, width: usize, form: Form, symbols: &Symbols) -> Verdict {
    let Some(first) = cells.chars().next() else { return Verdict::NoRow };
    let count = |is_such: &dyn Fn(char) -> bool| cells.chars().filter(|&it| is_such(it)).count();
    let known = count(&|it| it == '1' || symbols.is_square(it));
    let digits = count(&|it| it.is_ascii_digit() && !symbols.is_named(it));
    if digits > 0 && digits + count(&|it| it == BLANK) == width {
        let is_size = form == Form::Packed && first != '0';
        // `0 1 2` and `1 0 3 2` are columns, and `8,,,` is a size.
        let is_row =
            width > 1 && 2 * known > width && (known == width || (digits == width && known > 2));
        return if !is_row {
            Verdict::NoRow
        } else if is_size || width == 2 {
            Verdict::Doubtful(Doubt::Numbers)
        } else {
            Verdict::Row
        };
    }
    if cells.chars().all(|it| it == first) && !symbols.is_named(first) && symbols.is_square(first) {
        return match first {
            BLANK if form == Form::Boxed && width > 1 => Verdict::Row,
            BLANK if form == Form::Boxed => Verdict::NoRow,
            '.' if width < LEAST_RULE_OF_DOTS => Verdict::Row,
            '.' | '-' | '_' | '*' | '#' | BLANK => Verdict::Doubtful(Doubt::Rule(first)),
            'X' | 'x' if width < 3 => Verdict::NoRow,
            _ => Verdict::Row,
        };
    }
    if 2 * known > width && count(&|it| it.is_ascii_digit() && !symbols.is_square(it)) * 2 < width {
        return Verdict::Row;
    }
    if may_be_drawn(cells, width) { Verdict::Doubtful(Doubt::Foreign) } else { Verdict::NoRow }
}

/// Whether `cells` could be a row in symbols that we do not know.
fn may_be_drawn(cells: &str, width: usize) -> bool {
    (3..=MAX_FOREIGN_WIDTH).contains(&width)
        && !cells.contains(|it: char| it.is_ascii_digit())
        && cells.char_indices().any(|(at, symbol)| cells[..at].contains(symbol))
}

/// The rows that stand together in `span`, as in `.Q.. ...Q Q... ..Q.` or `.Q../...Q/Q.../..Q.`,
/// each with its line. Outside a list they must make a square, or nearly.
pub fn several<'a>(
    span: &Span<'a>,
    is_listed: bool,
    symbols: &Symbols,
) -> Option<Vec<Located<&'a str>>> {
    let first = span.first().filter(|it| it.text().len() > 1)?;
    let rows = if first.kind() == Kind::Word && first.text().contains('/') {
        let text = span.whole_text().trim_matches([' ', ',', '"', '\'', '/']);
        let has_zeros = text.split('/').any(|row| row.starts_with('0'));
        span.exactly::<1>().filter(|_| has_zeros || !is_fen(text))?;
        Vec::from_iter(text.split('/').map(|row| Located::new(first.line(), row)))
    } else {
        let is_row = |it: Item| matches!(it.kind(), Kind::Cells | Kind::Word) || is_packed(it);
        let row = |it: Item<'a>| is_row(it).then(|| Located::new(it.line(), it.text()));
        span.clone().map(row).collect::<Option<_>>()?
    };
    let height = rows.len();
    let width = |row: &str| row.chars().count();
    let count = |is_such: &dyn Fn(&str) -> bool| rows.iter().filter(|it| is_such(it.value)).count();
    let is_drawn =
        |row: &str| 2 * row.matches(|it| it == '1' || symbols.is_square(it)).count() > width(row);
    let is_number = |row: &str| !row.starts_with('0') && row.bytes().all(|it| it.is_ascii_digit());
    let is_square =
        height > 1 && count(&|row| width(row) == height) + usize::from(height > 3) >= height;
    let is_known = 2 * count(&is_drawn) > height && count(&is_number) < height;
    let is_foreign =
        || height > 3 && is_square && count(&|row| may_be_drawn(row, width(row))) == height;
    (is_known && (is_square || (is_listed && height > 1)) || is_foreign()).then_some(rows)
}

/// Takes the squares that start `rest`. They give the rows of a board of `n` if they are all of it,
/// or one row if they are that and `is_first` in their line.
pub fn take_among_words(rest: &mut Span, n: usize, is_first: bool) -> Option<Vec<String>> {
    let is_drawn = |item: &Item| match item.kind() {
        Kind::Word => {
            item.text().contains('/') && item.text().chars().all(|it| "/.Q_*#-".contains(it))
        }
        kind => kind == Kind::Cells || kind == Kind::Decoration && item.text() == "/",
    };
    // One square, as in `Q(1, 2)`, may start another shape.
    rest.first().filter(|it| {
        is_drawn(it) && (it.text().len() > 1 || rest.clone().nth(1).as_ref().is_some_and(is_drawn))
    })?;
    let drawn = rest.take_before(|it| !is_drawn(it));
    let mut cells = Vec::from_iter(
        drawn.whole_text().chars().filter(|&it| is_visible(it) && !"/,;|\"'".contains(it)),
    );
    // One more cell may be a full stop after a board, or the start of a comment after a row.
    let is_whole_board = cells.len() >= n * n;
    let squares = if is_whole_board { n * n } else { n };
    let stop = if is_whole_board { '.' } else { '#' };
    if cells.len() == squares + 1 && cells[squares] == stop {
        cells.pop();
    }
    let are_rows = cells.len() == squares && (squares > n || is_first);
    Some(if are_rows { cells.chunks(n).map(String::from_iter).collect() } else { Vec::new() })
}
