//! Runs of symbols that could be rows of a drawing, whatever those symbols are.

use crate::notation::conventions::is_visible;
use crate::notation::fen::QUEENS;

/// Shorter runs are punctuation, unless they have a queen.
const LEAST_WIDTH: usize = 4;
/// Open squares of two colours, and a queen.
const MOST_SYMBOLS: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Runs {
    /// How many could be rows, and the symbols of those.
    pub rows: usize,
    pub symbols: usize,
}

impl Runs {
    /// A row is one word of symbols, such as `..Q.`, or several words of one symbol each.
    pub fn in_text(text: &str) -> Self {
        let mut runs = Self::default();
        let mut spaced = Vec::new();
        for word in text.split(is_gap).filter(|word| !word.is_empty()) {
            let symbols = word.chars().filter(|&symbol| is_visible(symbol));
            match symbols.clone().next().filter(|_| symbols.clone().nth(1).is_none()) {
                Some(symbol) if !symbol.is_numeric() => spaced.push(symbol),
                _ => {
                    runs.add_spaced(&spaced);
                    spaced.clear();
                    let packed = Run::starting(symbols.clone(), MOST_SYMBOLS);
                    if packed.width() == symbols.count() && packed.could_be_a_row(false) {
                        runs.add_row(packed.width());
                    }
                }
            }
        }
        runs.add_spaced(&spaced);
        runs
    }

    /// Labels and marks of one symbol may stand among the rows.
    fn add_spaced(&mut self, mut symbols: &[char]) {
        while let [first, ..] = symbols {
            let runs = [2, MOST_SYMBOLS].map(|most| Run::starting(symbols.iter().copied(), most));
            let row = runs.iter().find(|run| run.could_be_a_row(true)).map(Run::width);
            row.inspect(|&width| self.add_row(width));
            // A long run that is no row is not tried again from each of its symbols.
            let same = symbols.iter().take_while(|&symbol| symbol == first).count();
            symbols = &symbols[row.unwrap_or(same.max(runs[0].width().saturating_sub(64)))..];
        }
    }

    pub fn add_row(&mut self, width: usize) {
        self.rows += 1;
        self.symbols += width;
    }
}

/// What stands between squares, and is none itself.
fn is_gap(symbol: char) -> bool {
    let is_bracket = matches!(symbol, '«' | '»' | '‹' | '›' | '‘'..='‟' | '⟦'..='⟯' | '⦃'..='⦘' | '〈'..='】' | '〔'..='〛');
    let is_box = ('─'..='╿').contains(&symbol);
    symbol.is_whitespace() || ",;:|()[]{}<>\"'`/\\".contains(symbol) || is_bracket || is_box
}

/// Each symbol, and how often it has come.
#[derive(Default)]
struct Run {
    tally: [(char, usize); MOST_SYMBOLS],
}

impl Run {
    /// As many of `symbols` as have at `most` different ones.
    fn starting(symbols: impl Iterator<Item = char>, most: usize) -> Self {
        let mut run = Self::default();
        for symbol in symbols {
            match run.tally[..most].iter_mut().find(|entry| entry.0 == symbol || entry.1 == 0) {
                Some(entry) => *entry = (symbol, entry.1 + 1),
                None => break,
            }
        }
        run
    }

    fn width(&self) -> usize {
        self.tally.iter().map(|entry| entry.1).sum()
    }

    fn could_be_a_row(&self, is_spaced: bool) -> bool {
        let width = self.width();
        let symbols = || self.tally.iter().filter(|entry| entry.1 > 0).map(|entry| entry.0);
        let count = |is_such: fn(char) -> bool| symbols().filter(|&it| is_such(it)).count();
        if symbols().count() < 2 {
            // A rule, or leading dots. Only open squares are set apart.
            return is_spaced && width >= LEAST_WIDTH && matches!(self.tally[0].0, '.' | '·');
        }
        // A word or a number has several letters or digits, and most of a row is one symbol.
        let is_mostly_one = self.tally.iter().any(|entry| 4 * entry.1 >= 3 * width);
        let is_text = count(char::is_alphanumeric) > 1 && !is_mostly_one
            || count(char::is_numeric) > count(|it| it == '0')
            || count(char::is_alphabetic) == 0 && count(char::is_numeric) > 0;
        let has_piece = count(|it| it.is_alphabetic() || "*#@&".contains(it) || !it.is_ascii()) > 0;
        let has_queen = count(|it| QUEENS.contains(&it)) > 0;
        let stands_out = is_mostly_one && (is_spaced || width > LEAST_WIDTH);
        !is_text && (has_piece || stands_out) && width + usize::from(has_queen) >= LEAST_WIDTH
    }
}
