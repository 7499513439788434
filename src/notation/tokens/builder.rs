//! Builds the tokens of one statement from its text. It pairs brackets and quotes, passes over
//! comments, and decides at each line's end whether the statement goes on.

use super::chunks::{self, is_separator};
use super::fragments::{MAX_ROW_BYTES, too_long};
use super::statement::{Bracket, Kind, Statement, Token};
use crate::notation::conventions::Symbols;
use crate::notation::error::ParseError;
use crate::notation::folding::fold;

/// Brackets and quotes may nest this deep.
const MAX_DEPTH: usize = 16;
/// So much of a comment is kept, in case its mark proves to be a separator, as in `2 # 4 # 1 # 3`.
const MAX_COMMENT_CHARS: usize = 1 << 10;
/// A list of boards is suspended once its statement has this many tokens.
pub const TOKENS_AT_A_TIME: usize = 1 << 12;

/// What kind of text is read, which decides what its comments are and where its statements end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A problem file, with the line of its last `*%`. Only before that can `%*` open a block
    /// comment.
    Problem { last_block_end: usize },
    /// A file of boards, whose lists may have any length.
    Boards,
    /// A cell of a batch or the value of a flag, which has no comments.
    Value,
    /// Free text, which has no comments either.
    Answer,
}

/// A bracket or a quote that is still open.
struct OpenBracket {
    /// The index of its token. NumPy's `np.int64(` has none, since it only names a type.
    at: Option<usize>,
    symbol: char,
    line: usize,
}

/// A comment that is being passed over.
#[derive(Clone, Copy)]
enum Comment {
    RestOfLine,
    /// A block that opened on `line`, and ends with `closer`.
    Until {
        closer: &'static str,
        line: usize,
    },
}

/// The statement so far, and what is still open in it.
pub struct Builder {
    source: Source,
    symbols: Symbols,
    pub statement: Statement,
    /// The line that is being read.
    line: usize,
    /// How many values the statement has, which are its tokens other than closing brackets.
    values: usize,
    /// The outermost comes first.
    open: Vec<OpenBracket>,
    comment: Option<Comment>,
}

impl Builder {
    pub fn new(source: Source, symbols: &Symbols) -> Self {
        Self {
            source,
            symbols: symbols.clone(),
            statement: Statement::default(),
            line: 1,
            values: 0,
            open: Vec::new(),
            comment: None,
        }
    }

    /// Starts a statement, within any lists that were suspended.
    pub fn begin(&mut self) {
        self.statement.text.clear();
        self.statement.comment.clear();
        self.statement.tokens.clear();
        self.statement.line = self.line;
        self.statement.has_comment = false;
        self.values = 0;
        for depth in 0..self.open.len() {
            if self.open[depth].at.is_some() {
                self.open[depth].at = Some(self.statement.tokens.len());
                self.push(Kind::Group(bracket(self.open[depth].symbol)), "");
            }
        }
    }

    /// Notes that the text to come is on `line`. A statement that is still blank starts there.
    #[inline]
    pub fn set_line(&mut self, line: usize) {
        self.line = line;
        if self.is_blank() {
            self.statement.line = line;
        }
    }

    fn is_blank(&self) -> bool {
        self.statement.text.is_empty() && self.statement.tokens.is_empty()
    }

    #[inline]
    fn push(&mut self, kind: Kind, text: &str) {
        let Statement { line, text: all, tokens, .. } = &mut self.statement;
        let start = all.len() as u32;
        let line = (self.line - *line) as u32;
        all.push_str(text);
        tokens.push(Token { kind, start, end: all.len() as u32, line, length: 1 });
        self.values += usize::from(kind != Kind::Close);
    }

    /// Reads what starts `rest`, and returns its length.
    pub fn read(&mut self, rest: &str) -> Result<usize, ParseError> {
        if let Some(comment) = self.comment {
            let Comment::Until { closer, .. } = comment else { return Ok(rest.len()) };
            let Some(end) = rest.find(closer) else { return Ok(rest.len()) };
            self.comment = None;
            return Ok(end + closer.len());
        }
        if let Some((kind, length)) =
            chunks::plain(rest, &self.symbols).filter(|_| self.is_after_gap())
        {
            self.push(kind, &rest[..length]);
            let is_spaced = rest.as_bytes().get(length) == Some(&b' ');
            if is_spaced {
                self.statement.text.push(' ');
            }
            return Ok(length + usize::from(is_spaced));
        }
        let symbol = rest.chars().next().expect("the rest is not empty");
        let quote = self.quote();
        match symbol {
            ' ' | ',' => self.statement.text.push(symbol),
            '#' | '%' | '$' | '/' if quote.is_none() && self.open_comment(rest) => {
                return Ok(1 + usize::from(rest.starts_with("/*")));
            }
            _ if self.symbols.is_named(symbol) => return Ok(self.read_chunk(rest, quote)),
            '\0' => return Err(ParseError::binary()),
            '\x1b' => return Ok(chunks::colour_code(rest)),
            // Markdown's fence is dropped, and with it the name of a language that ends the line.
            '`' if rest.starts_with("```") => {
                let language = rest.trim_start_matches('`');
                let after = language.trim_start_matches(|it: char| it.is_ascii_lowercase());
                let is_alone = after.trim().is_empty();
                return Ok(rest.len() - if is_alone { after.len() } else { language.len() });
            }
            '<' => {
                self.statement.text.push(' ');
                return Ok(chunks::tag(rest).unwrap_or(1));
            }
            '\\' if quote.is_some() || self.source == Source::Answer => {
                return Ok(self.read_escape(rest));
            }
            '"' | '\''
                if quote.is_none() && (rest.starts_with("\"\"\"") || rest.starts_with("'''")) =>
            {
                return Ok(3);
            }
            '"' | '\'' if self.open.iter().any(|open| open.symbol == symbol) => {
                self.close(symbol, rest)
            }
            '"' | '\'' | '(' | '[' | '{' => self.open(symbol, Some(&rest[..1]))?,
            ')' => self.close('(', rest),
            ']' => self.close('[', rest),
            '}' => self.close('{', rest),
            '-' | '=' if rest[1..].starts_with('>') => {
                self.push(Kind::Colon, &rest[..2]);
                return Ok(2);
            }
            ':' | '=' | '→' => {
                // One such mark ends a label, but several are a rule.
                let marks = &rest[..rest.len() - rest.trim_start_matches(symbol).len()];
                let is_rule = marks.len() > symbol.len_utf8();
                self.push(if is_rule { Kind::Decoration } else { Kind::Colon }, marks);
                return Ok(marks.len());
            }
            '│' | '┃' | '║' => self.statement.text.push('|'),
            _ if is_separator(symbol) => self.statement.text.push(symbol),
            // NumPy prints the type around a value, and Essence may end a list with its indices.
            'n' | 'a' if numpy_type(rest) > 0 => {
                self.open('(', None)?;
                return Ok(numpy_type(rest));
            }
            'i' if self.source != Source::Answer
                && rest.starts_with("int(")
                && self.statement.text.trim_end().ends_with(';') =>
            {
                self.comment = Some(Comment::Until { closer: ")", line: self.line });
            }
            _ => return Ok(self.read_chunk(rest, quote)),
        }
        Ok(symbol.len_utf8())
    }

    /// Whether a chunk that starts here stands apart from any squares before it.
    fn is_after_gap(&self) -> bool {
        let Statement { text, tokens, .. } = &self.statement;
        tokens
            .last()
            .is_none_or(|last| last.kind != Kind::Cells || (last.end as usize) < text.len())
    }

    /// The quote of the innermost string that is open.
    fn quote(&self) -> Option<char> {
        self.open.iter().map(|open| open.symbol).rfind(|symbol| matches!(symbol, '"' | '\''))
    }

    fn has_comments(&self) -> bool {
        !matches!(self.source, Source::Value | Source::Answer)
    }

    /// Starts a comment if `rest` opens one, and returns whether it does.
    fn open_comment(&mut self, rest: &str) -> bool {
        let block = |closer| Comment::Until { closer, line: self.line };
        let may_close = match self.source {
            Source::Problem { last_block_end } => last_block_end >= self.line,
            _ => false,
        };
        let follows_word = self.statement.tokens.last().is_some_and(|it| it.kind == Kind::Word);
        let comment = match rest.as_bytes() {
            _ if !self.has_comments() => return false,
            // This hash is a number's sign, as in `Solution # 1 : 2 4 1 3`.
            [b'#', b' ', b'0'..=b'9', ..] if self.source == Source::Boards && follows_word => {
                return false;
            }
            [b'#', ..] if chunks::is_hash_comment(rest, &self.symbols) => Comment::RestOfLine,
            [first, ..] if self.symbols.is_named(char::from(*first)) => return false,
            // A language model puts its formulas between dollars.
            [b'$', next, ..] if self.source == Source::Boards && *next != b' ' => return false,
            [b'$', next, others @ ..]
                if *next != b' ' && others.trim_ascii_end().ends_with(b"$") =>
            {
                return false;
            }
            [b'/', b'*', ..] => block("*/"),
            [b'%', b'*', ..] if may_close => block("*%"),
            [b'%' | b'$', ..] | [b'/', b'/', ..] => Comment::RestOfLine,
            _ => return false,
        };
        self.statement.text.push(' ');
        if matches!(comment, Comment::RestOfLine) {
            self.statement.comment = rest.chars().take(MAX_COMMENT_CHARS).collect();
        }
        self.comment = Some(comment);
        self.statement.has_comment = true;
        true
    }

    /// Reads the escape, such as `\n` or `\u265b`, that starts `rest`, and returns its length.
    fn read_escape(&mut self, rest: &str) -> usize {
        if rest[1..].starts_with('n') {
            self.push(Kind::Newline, "\n");
            return 2;
        }
        let code = rest.strip_prefix("\\u").and_then(|digits| digits.get(..4));
        let symbol = code.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        let Some(symbol) = symbol.filter(|it| !it.is_ascii()) else {
            self.statement.text.push(' ');
            return 1 + usize::from(rest[1..].starts_with(['r', 't', '"', '\'', '\\']));
        };
        // What it folds into is read like any other text, unless that could open or close
        // something.
        let mut bytes = [0; 4];
        match &*fold(symbol.encode_utf8(&mut bytes)) {
            folded if folded.contains(is_separator) => self.statement.text.push(' '),
            folded => self.push_chunk(folded),
        }
        6
    }

    /// Reads `rest` up to the next separator, and returns that length. `quote` is that of the
    /// string that it stands in.
    fn read_chunk(&mut self, rest: &str, quote: Option<char>) -> usize {
        let has_comments = quote.is_none() && self.has_comments();
        let is_end = |&(at, symbol): &(usize, char)| match symbol {
            '.' | '0'..='9' | 'A'..='Z' | 'a'..='z' => false,
            _ if self.symbols.is_named(symbol) => false,
            '\'' => quote == Some('\''),
            '/' => has_comments && rest[at + 1..].starts_with(['/', '*']),
            '#' => {
                rest[..at].ends_with(|it: char| it.is_alphanumeric() && !self.symbols.is_square(it))
            }
            '-' => rest[at + 1..].starts_with('>'),
            ':' => !self.open.is_empty() || !is_within_time(rest, at),
            _ => is_separator(symbol),
        };
        let length = rest.char_indices().skip(1).find(is_end).map_or(rest.len(), |(at, _)| at);
        self.push_chunk(&rest[..length]);
        length
    }

    fn push_chunk(&mut self, chunk: &str) {
        let (kind, part) = chunks::classify(chunk, &self.symbols);
        let Statement { text, tokens, .. } = &mut self.statement;
        // Colour codes and escapes cut a row into chunks that touch.
        if let (Kind::Cells, Some(last)) = (kind, tokens.last_mut())
            && last.kind == Kind::Cells
            && last.end as usize == text.len()
        {
            text.push_str(chunk);
            last.end = text.len() as u32;
            return;
        }
        text.push_str(&chunk[..part.start]);
        self.push(kind, &chunk[part.clone()]);
        self.statement.text.push_str(&chunk[part.end..]);
    }

    /// Opens a bracket or a quote. Without `text` it gets no token.
    fn open(&mut self, symbol: char, text: Option<&str>) -> Result<(), ParseError> {
        if self.open.len() >= MAX_DEPTH {
            let cause = format!("lists may nest at most {MAX_DEPTH} deep");
            return Err(ParseError::at(self.line, cause));
        }
        let at = text.map(|_| self.statement.tokens.len());
        self.open.push(OpenBracket { at, symbol, line: self.line });
        if let Some(text) = text {
            self.push(Kind::Group(bracket(symbol)), text);
        }
        Ok(())
    }

    /// Closes the innermost `opener`. Brackets that do not pair up, as in `1)` and `:(`, are
    /// punctuation.
    fn close(&mut self, opener: char, rest: &str) {
        let is_quote = bracket(opener) == Bracket::Quote;
        let is_passed =
            |open: &OpenBracket| open.symbol != opener && (is_quote || "('".contains(open.symbol));
        let depth = self.open.iter().rposition(|open| !is_passed(open));
        let Some(depth) = depth.filter(|&depth| self.open[depth].symbol == opener) else {
            return self.statement.text.push_str(&rest[..1]);
        };
        self.give_up(depth + 1);
        let Some(at) = self.open.pop().and_then(|open| open.at) else { return };
        let Statement { text, tokens, .. } = &mut self.statement;
        // An empty string is a blank, and a string of one token is just that token.
        match tokens[at + 1..] {
            [] if is_quote => tokens[at].kind = Kind::Blank,
            [_] if is_quote => drop(tokens.remove(at)),
            _ => {
                tokens[at].length = (tokens.len() + 1 - at) as u32;
                return self.push(Kind::Close, &rest[..1]);
            }
        }
        text.push_str(&rest[..1]);
        self.values -= 1;
    }

    /// Takes what is open past `depth` for punctuation.
    fn give_up(&mut self, depth: usize) {
        for at in self.open.drain(depth..).filter_map(|open| open.at) {
            self.statement.tokens[at].kind = Kind::Decoration;
        }
    }

    /// Ends a line, and returns whether the statement ends too.
    pub fn end_line(&mut self) -> bool {
        self.comment.take_if(|comment| matches!(comment, Comment::RestOfLine));
        let ends_in_value = self
            .statement
            .tokens
            .last()
            .is_some_and(|it| matches!(it.kind, Kind::Number | Kind::Cells));
        if ends_in_value && self.open.is_empty() && self.source != Source::Value {
            return true;
        }
        // No string goes past its line, and round brackets do only if the line plainly goes on.
        let first_quote = self.open.iter().position(|it| bracket(it.symbol) == Bracket::Quote);
        self.give_up(first_quote.unwrap_or(self.open.len()));
        let text = self.statement.text.trim_end();
        let goes_on = text.ends_with([',', ']']) || text.ends_with("=(") || text.ends_with("= (");
        if !goes_on && self.open.iter().all(|open| open.symbol == '(') {
            self.give_up(0);
        }
        if !self.open.is_empty() || self.awaits_value() {
            self.statement.text.push('\n');
            return false;
        }
        if self.source == Source::Value {
            self.push(Kind::Newline, "\n");
            return false;
        }
        !self.is_blank() || self.statement.has_comment
    }

    /// Whether the text so far ends with `=` or with Essence's `be`, so that its value is on the
    /// next line.
    fn awaits_value(&self) -> bool {
        let text = self.statement.text.trim_end();
        let kind = |back| self.statement.tokens.iter().nth_back(back).map(|it| it.kind);
        let is_mark = |back| matches!(kind(back), Some(Kind::Colon | Kind::Decoration));
        (kind(0) == Some(Kind::Colon) && text.ends_with('=') && !is_mark(1) && !is_mark(2))
            || (text.ends_with(" be") && text.contains("letting "))
    }

    /// Ends the input, and gives its last statement if that has any tokens.
    pub fn finish(&mut self) -> Result<Option<&Statement>, ParseError> {
        if let Some(Comment::Until { closer, line }) = self.comment {
            return Err(ParseError::at(line, format!("this comment has no closing {closer}")));
        }
        if self.source == Source::Answer {
            self.give_up(0);
        }
        if let Some(open) = self.open.first() {
            return Err(ParseError::at(open.line, "this list is never closed"));
        }
        if let Some(end) = self.statement.tokens.pop_if(|token| token.kind == Kind::Newline) {
            self.statement.text.truncate(end.start as usize);
        }
        Ok((!self.statement.tokens.is_empty()).then_some(&self.statement))
    }

    /// Refuses a statement that has grown too large to hold.
    pub fn check_size(&self) -> Result<(), ParseError> {
        let is_boards = self.source == Source::Boards;
        let line = self.statement.line;
        let most = if is_boards { 2_000_000 } else { 10_000_000 };
        if is_boards && self.statement.text.len() > MAX_ROW_BYTES {
            return Err(too_long(line));
        }
        if self.values > most {
            let cause = format!("a line or a list may hold at most {most} values");
            return Err(ParseError::at(line, cause));
        }
        Ok(())
    }

    /// Whether an item of a list of boards has just ended, with `rest` to come.
    pub fn may_suspend(&self, rest: &str) -> bool {
        let Statement { text, tokens, .. } = &self.statement;
        let is_long_string = |last: &Token| {
            tokens.len() > TOKENS_AT_A_TIME << 5
                && last.end - last.start > 7
                && text.ends_with(['"', '\''])
        };
        self.source == Source::Boards
            && tokens.last().is_some_and(|it| it.kind == Kind::Close || is_long_string(it))
            && self.open.last().is_none_or(|open| open.symbol == '[')
            && self.quote().is_none()
            && !rest.trim_start().starts_with([':', '='])
    }

    /// Closes the open lists with empty tokens, so that the statement can be read. `begin` opens
    /// them again.
    pub fn suspend(&mut self) {
        for depth in (0..self.open.len()).rev() {
            let Some(at) = self.open[depth].at else { continue };
            self.push(Kind::Close, "");
            self.statement.tokens[at].length = (self.statement.tokens.len() - at) as u32;
        }
    }
}

fn bracket(opener: char) -> Bracket {
    match opener {
        '(' => Bracket::Round,
        '[' => Bracket::Square,
        '{' => Bracket::Curly,
        _ => Bracket::Quote,
    }
}

/// The length of the `np.int64(` or `array(` that starts `rest`, or else 0.
fn numpy_type(rest: &str) -> usize {
    let name = rest
        .strip_prefix("np.")
        .map(|it| it.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'));
    let value = name.or(rest.strip_prefix("array")).and_then(|it| it.strip_prefix('('));
    value.map_or(0, |value| rest.len() - value.len())
}

/// Whether the colon `at` is that of a time of day.
fn is_within_time(text: &str, at: usize) -> bool {
    text.as_bytes()
        .get(at - 1..at + 3)
        .is_some_and(|it| [0, 2, 3].iter().all(|&at| it[at].is_ascii_digit()))
}
