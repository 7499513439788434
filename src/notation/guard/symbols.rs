//! Finds strings of symbols that could be rows of a drawing, whatever those symbols are.

use crate::notation::conventions::is_visible;
use crate::notation::fen::QUEENS;

/// A shorter string is punctuation, unless it has a queen.
const LEAST_WIDTH: usize = 4;
/// A row has at most this many different symbols: open squares of two colours, and a queen.
const MOST_SYMBOLS: usize = 3;

/// The strings of symbols in a text that could be rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct PossibleRows {
    pub rows: usize,
    /// How many symbols they have together.
    pub symbols: usize,
}

impl PossibleRows {
    /// Finds them. A row is one word of symbols, such as `..Q.`, or several words of one symbol
    /// each.
    pub fn in_text(text: &str) -> Self {
        let mut found = Self::default();
        let mut spaced = Vec::new();
        for word in text.split(is_gap).filter(|word| !word.is_empty()) {
            let symbols = word.chars().filter(|&symbol| is_visible(symbol));
            let only_symbol = symbols.clone().next().filter(|_| symbols.clone().nth(1).is_none());
            match only_symbol {
                Some(symbol) if !symbol.is_numeric() => spaced.push(symbol),
                _ => {
                    found.add_spaced(&spaced);
                    spaced.clear();
                    let packed = SymbolCounts::of_prefix(symbols.clone(), MOST_SYMBOLS);
                    if packed.width() == symbols.count() && packed.could_be_a_row(false) {
                        found.add_row(packed.width());
                    }
                }
            }
        }
        found.add_spaced(&spaced);
        found
    }

    /// Adds the rows among `symbols`, which stood apart. Labels and marks of one symbol may stand
    /// between the rows.
    fn add_spaced(&mut self, mut symbols: &[char]) {
        while let [first, ..] = symbols {
            let of_two = SymbolCounts::of_prefix(symbols.iter().copied(), 2);
            let of_most = SymbolCounts::of_prefix(symbols.iter().copied(), MOST_SYMBOLS);
            let row = [&of_two, &of_most].into_iter().find(|prefix| prefix.could_be_a_row(true));
            let taken = match row {
                Some(row) => {
                    self.add_row(row.width());
                    row.width()
                }
                // A long string that is no row is not tried again from each of its symbols.
                None => {
                    let same = symbols.iter().take_while(|&symbol| symbol == first).count();
                    same.max(of_two.width().saturating_sub(64))
                }
            };
            symbols = &symbols[taken..];
        }
    }

    pub fn add_row(&mut self, width: usize) {
        self.rows += 1;
        self.symbols += width;
    }
}

/// Whether `symbol` stands between squares, and is none itself.
fn is_gap(symbol: char) -> bool {
    let is_bracket = matches!(symbol, '«' | '»' | '‹' | '›' | '‘'..='‟' | '⟦'..='⟯' | '⦃'..='⦘' | '〈'..='】' | '〔'..='〛');
    let is_box = ('─'..='╿').contains(&symbol);
    symbol.is_whitespace() || ",;:|()[]{}<>\"'`/\\".contains(symbol) || is_bracket || is_box
}

/// The different symbols of a string, and how often each comes.
#[derive(Default)]
struct SymbolCounts {
    entries: [SymbolCount; MOST_SYMBOLS],
}

#[derive(Clone, Copy, Default)]
struct SymbolCount {
    symbol: char,
    /// This is 0 in an entry that is still free.
    count: usize,
}

impl SymbolCounts {
    /// Counts the longest prefix of `symbols` that has at `most` different ones.
    fn of_prefix(symbols: impl Iterator<Item = char>, most: usize) -> Self {
        let mut counts = Self::default();
        for symbol in symbols {
            let mut entries = counts.entries[..most].iter_mut();
            let Some(entry) = entries.find(|it| it.symbol == symbol || it.count == 0) else {
                break;
            };
            entry.symbol = symbol;
            entry.count += 1;
        }
        counts
    }

    fn width(&self) -> usize {
        self.entries.iter().map(|entry| entry.count).sum()
    }

    fn could_be_a_row(&self, is_spaced: bool) -> bool {
        let width = self.width();
        let symbols = || self.entries.iter().filter(|it| it.count > 0).map(|it| it.symbol);
        let count = |is_such: fn(char) -> bool| symbols().filter(|&it| is_such(it)).count();
        if symbols().count() < 2 {
            // One symbol over and over is a rule or leading dots, unless it is dots set apart.
            return is_spaced
                && width >= LEAST_WIDTH
                && matches!(self.entries[0].symbol, '.' | '·');
        }
        // A word or a number has several letters or digits, and most of a row is one symbol.
        let is_mostly_one = self.entries.iter().any(|entry| 4 * entry.count >= 3 * width);
        let is_text = count(char::is_alphanumeric) > 1 && !is_mostly_one
            || count(char::is_numeric) > count(|it| it == '0')
            || count(char::is_alphabetic) == 0 && count(char::is_numeric) > 0;
        let has_piece = count(|it| it.is_alphabetic() || "*#@&".contains(it) || !it.is_ascii()) > 0;
        let has_queen = count(|it| QUEENS.contains(&it)) > 0;
        let stands_out = is_mostly_one && (is_spaced || width > LEAST_WIDTH);
        !is_text && (has_piece || stands_out) && width + usize::from(has_queen) >= LEAST_WIDTH
    }
}
