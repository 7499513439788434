//! What the user says about a text that the text itself leaves open.

use std::str::FromStr;

use super::error::quoted;
use super::folding::fold;

/// The user's answers to the questions that a text can leave open. Each is unset by default.
#[derive(Clone, Debug, Default)]
pub struct Conventions {
    /// The number of the first row and column, where the format does not say.
    pub base: Option<u8>,
    /// What the lines of two numbers under a size are.
    pub pairs: Option<Mark>,
    pub symbols: Symbols,
    /// Whether a first line of `0,1,2,3` is a header, and not a board.
    pub has_header: Option<bool>,
    pub unclear: Option<Unclear>,
    /// The base that a file's own boards show. The reader of boards sets it, and `base` overrules
    /// it.
    pub shown_base: Option<u8>,
}

/// What to do with a line that may be a wrong board, and may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclear {
    Skip,
    Invalid,
}

/// What stands on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Queen,
    Blocked,
}

/// The number of the first row and column, and who says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The format fixes it, whatever the user says.
    Format(u8),
    /// The format's custom, which the user can overrule.
    Custom(u8),
    /// The whole boards of the file show it.
    Shown(u8),
    /// The user has given it.
    User(u8),
}

impl Conventions {
    /// The base of numbers that could start at either. `what` names them, in the plural.
    pub(super) fn given_base(&self, what: &str) -> Result<Base, String> {
        self.stated_base().ok_or_else(|| {
            format!("it is unclear whether {what} count from 0 or 1; give --base 0 or --base 1")
        })
    }

    /// The base that the user or the file's boards state, or else the format's `custom`.
    pub(super) fn base_or(&self, custom: u8) -> Base {
        self.stated_base().unwrap_or(Base::Custom(custom))
    }

    fn stated_base(&self) -> Option<Base> {
        self.base.map(Base::User).or(self.shown_base.map(Base::Shown))
    }
}

impl Base {
    /// The number of the first row and column.
    pub fn first(self) -> i64 {
        let (Self::Format(first) | Self::Custom(first) | Self::Shown(first) | Self::User(first)) =
            self;
        first.into()
    }

    /// The row or column, from 0, that `number` names on a board of `n`.
    pub fn line(self, number: i64, n: u32) -> Option<u32> {
        u32::try_from(number.checked_sub(self.first())?).ok().filter(|&line| line < n)
    }

    /// Why a number is off the board.
    pub fn rule(self) -> String {
        match self {
            Self::Format(first) => format!("this format counts rows and columns from {first}"),
            Self::Custom(first) => format!("rows and columns count from {first} without --base"),
            Self::Shown(first) => format!("the boards of this file count from {first}"),
            Self::User(first) => format!("--base counts rows and columns from {first}"),
        }
    }
}

/// What a symbol of a grid stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Open,
    Marked(Mark),
}

/// Stands for a cell with nothing in it, which is open whatever the symbols are.
pub const BLANK: char = '␣';

/// The symbols that the user names. All others keep their usual meaning.
#[derive(Clone, Debug, Default)]
pub struct Symbols(Vec<NamedSymbol>);

#[derive(Clone, Copy, Debug)]
struct NamedSymbol {
    symbol: char,
    content: Content,
}

impl Symbols {
    /// Whether the user has named none.
    pub(super) fn are_usual(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_named(&self, symbol: char) -> bool {
        self.0.iter().any(|named| named.symbol == symbol)
    }

    pub(super) fn meaning(&self, symbol: char) -> Option<Content> {
        let named = self.0.iter().find(|named| named.symbol == symbol);
        named.map(|named| named.content).or(match symbol {
            '.' | '_' | '·' | '-' | '0' | BLANK => Some(Content::Open),
            'Q' | 'q' | '♛' | '♕' | '1' => Some(Content::Marked(Mark::Queen)),
            '*' | '#' => Some(Content::Marked(Mark::Blocked)),
            _ => None,
        })
    }

    /// Whether people draw a square with `symbol`. That includes `X`, which is refused unless
    /// named, but not `1`, which is a square only in a row of digits.
    pub(super) fn is_square(&self, symbol: char) -> bool {
        match symbol {
            '1' => self.is_named(symbol),
            _ => self.meaning(symbol).is_some() || matches!(symbol, 'X' | 'x'),
        }
    }
}

/// Whether `symbol` is neither a space nor one of the selectors that keyboards put after `♛`.
pub fn is_visible(symbol: char) -> bool {
    !symbol.is_whitespace() && !matches!(symbol, '\u{fe0e}' | '\u{fe0f}')
}

impl FromStr for Symbols {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut named = Self::default();
        for part in text.split(',') {
            let (name, symbols) = part.split_once('=').unwrap_or((part, ""));
            let content = match name.trim().to_lowercase().as_str() {
                _ if symbols.trim().is_empty() => None,
                "open" => Some(Content::Open),
                "queen" | "queens" => Some(Content::Marked(Mark::Queen)),
                "blocked" => Some(Content::Marked(Mark::Blocked)),
                _ => None,
            };
            let content = content.ok_or_else(|| {
                format!("{} is not like open=., queen=Q or blocked=*", quoted(part))
            })?;
            for symbol in fold(symbols).chars().filter(|&symbol| is_visible(symbol)) {
                if named.is_named(symbol) {
                    return Err(format!("{} is named twice", quoted(&symbol.to_string())));
                }
                named.0.push(NamedSymbol { symbol, content });
            }
        }
        Ok(named)
    }
}
