//! Cuts text into statements, in bounded memory.

use std::io::BufRead;

use super::chunks::{self, is_separator};
use super::fragments::{MAX_ROW_BYTES, Segments, too_long};
use super::statement::{Bracket, Kind, Statement, Token};
use crate::notation::conventions::Symbols;
use crate::notation::error::ParseError;
use crate::notation::guard::fold;

const MAX_DEPTH: usize = 16;
/// So much of a comment is kept, in case its mark proves to be a separator, as in `2 # 4 # 1 # 3`.
const MAX_COMMENT_CHARS: usize = 1 << 10;
/// A list of boards is suspended once its statement has this many tokens.
const TOKENS_AT_A_TIME: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A problem file, with the line of its last `*%`. Only before that can `%*` open a block comment.
    Problem { last_block_end: usize },
    /// A file of boards, whose lists may have any length.
    Boards,
    /// A cell of a batch or the value of a flag, which has no comments.
    Value,
    /// Free text, which has no comments either.
    Answer,
}

/// A bracket or a quote that is still open.
struct Open {
    /// Its token. NumPy's `np.int64(` has none, since it only names a type.
    at: Option<usize>,
    symbol: char,
    line: usize,
}

pub struct Lexer<R> {
    segments: Segments<R>,
    segment: String,
    /// How much of `segment` has been read, unless all has.
    place: Option<usize>,
    builder: Builder,
}

impl<'a> Lexer<&'a [u8]> {
    /// All of `text` as one statement.
    pub fn value(text: &'a str, symbols: &Symbols) -> Result<Statement, ParseError> {
        let mut lexer = Self::new(text.as_bytes(), Source::Value, symbols);
        lexer.next()?;
        Ok(lexer.builder.statement)
    }
}

impl<R: BufRead> Lexer<R> {
    pub fn new(input: R, source: Source, symbols: &Symbols) -> Self {
        let builder = Builder {
            source,
            symbols: symbols.clone(),
            statement: Statement::default(),
            line: 1,
            values: 0,
            open: Vec::new(),
            skipped: None,
        };
        Self { segments: Segments::new(input), segment: String::new(), place: None, builder }
    }

    /// The next statement that is not blank.
    pub fn next(&mut self) -> Result<Option<&Statement>, ParseError> {
        self.builder.begin();
        loop {
            if self.place.is_none() && !self.segments.read(&mut self.segment)? {
                return self.builder.finish();
            }
            let builder = &mut self.builder;
            builder.line = self.segments.line;
            if builder.is_blank() {
                builder.statement.line = builder.line;
            }
            let mut rest = &self.segment[self.place.take().unwrap_or(0)..];
            while !rest.is_empty() {
                let tokens = builder.statement.tokens.len();
                rest = &rest[builder.read(rest)?..];
                if tokens <= TOKENS_AT_A_TIME {
                    continue;
                }
                // A line without spaces or commas is one segment, however long.
                builder.check_size()?;
                if builder.may_suspend(rest) {
                    self.place = Some(self.segment.len() - rest.len());
                    self.builder.suspend();
                    return Ok(Some(&self.builder.statement));
                }
            }
            builder.check_size()?;
            if self.segments.ends_line && builder.end_line() {
                return Ok(Some(&self.builder.statement));
            }
        }
    }
}

/// What is being passed over.
#[derive(Clone, Copy)]
enum Skipped {
    RestOfLine,
    Until { closer: &'static str, line: usize },
}

struct Builder {
    source: Source,
    symbols: Symbols,
    statement: Statement,
    line: usize,
    values: usize,
    /// Outermost first.
    open: Vec<Open>,
    skipped: Option<Skipped>,
}

impl Builder {
    /// Starts a statement, within any lists that were suspended.
    fn begin(&mut self) {
        self.statement.text.clear();
        self.statement.comment.clear();
        self.statement.tokens.clear();
        (self.statement.line, self.statement.has_comment, self.values) = (self.line, false, 0);
        for depth in 0..self.open.len() {
            if self.open[depth].at.is_some() {
                self.open[depth].at = Some(self.statement.tokens.len());
                self.push(Kind::Group(bracket(self.open[depth].symbol)), "");
            }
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
    fn read(&mut self, rest: &str) -> Result<usize, ParseError> {
        if let Some(skipped) = self.skipped {
            let Skipped::Until { closer, .. } = skipped else { return Ok(rest.len()) };
            let end = rest.find(closer).inspect(|_| self.skipped = None);
            return Ok(end.map_or(rest.len(), |at| at + closer.len()));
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
                let run = &rest[..rest.len() - rest.trim_start_matches(symbol).len()];
                self.push(
                    if run.len() > symbol.len_utf8() { Kind::Decoration } else { Kind::Colon },
                    run,
                );
                return Ok(run.len());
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
                self.skipped = Some(Skipped::Until { closer: ")", line: self.line });
            }
            _ => return Ok(self.read_chunk(rest, quote)),
        }
        Ok(symbol.len_utf8())
    }

    fn is_after_gap(&self) -> bool {
        let Statement { text, tokens, .. } = &self.statement;
        tokens
            .last()
            .is_none_or(|last| last.kind != Kind::Cells || (last.end as usize) < text.len())
    }

    /// The innermost string that is open.
    fn quote(&self) -> Option<char> {
        self.open.iter().map(|open| open.symbol).rfind(|symbol| matches!(symbol, '"' | '\''))
    }

    fn has_comments(&self) -> bool {
        !matches!(self.source, Source::Value | Source::Answer)
    }

    fn open_comment(&mut self, rest: &str) -> bool {
        let block = |closer| Skipped::Until { closer, line: self.line };
        let may_close = matches!(self.source, Source::Problem { last_block_end } if last_block_end >= self.line);
        let follows_word = self.statement.tokens.last().is_some_and(|it| it.kind == Kind::Word);
        let skipped = match rest.as_bytes() {
            _ if !self.has_comments() => return false,
            // As in `Solution # 1 : 2 4 1 3`.
            [b'#', b' ', b'0'..=b'9', ..] if self.source == Source::Boards && follows_word => {
                return false;
            }
            [b'#', ..] if chunks::is_hash_comment(rest, &self.symbols) => Skipped::RestOfLine,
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
            [b'%' | b'$', ..] | [b'/', b'/', ..] => Skipped::RestOfLine,
            _ => return false,
        };
        self.statement.text.push(' ');
        if matches!(skipped, Skipped::RestOfLine) {
            self.statement.comment = rest.chars().take(MAX_COMMENT_CHARS).collect();
        }
        (self.skipped, self.statement.has_comment) = (Some(skipped), true);
        true
    }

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
        // What it folds into is read like any other text, unless that could open or close something.
        let mut bytes = [0; 4];
        match &*fold(symbol.encode_utf8(&mut bytes)) {
            folded if folded.contains(is_separator) => self.statement.text.push(' '),
            folded => self.push_chunk(folded),
        }
        6
    }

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
            && (last.kind, last.end as usize) == (Kind::Cells, text.len())
        {
            text.push_str(chunk);
            last.end = text.len() as u32;
            return;
        }
        text.push_str(&chunk[..part.start]);
        self.push(kind, &chunk[part.clone()]);
        self.statement.text.push_str(&chunk[part.end..]);
    }

    fn open(&mut self, symbol: char, text: Option<&str>) -> Result<(), ParseError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(ParseError::at(
                self.line,
                format!("lists may nest at most {MAX_DEPTH} deep"),
            ));
        }
        let at = text.map(|_| self.statement.tokens.len());
        self.open.push(Open { at, symbol, line: self.line });
        text.inspect(|text| self.push(Kind::Group(bracket(symbol)), text));
        Ok(())
    }

    /// Closes the innermost `opener`. Brackets that do not pair up, as in `1)` and `:(`, are punctuation.
    fn close(&mut self, opener: char, rest: &str) {
        let is_quote = bracket(opener) == Bracket::Quote;
        let is_passed =
            |open: &Open| open.symbol != opener && (is_quote || "('".contains(open.symbol));
        let depth = self.open.iter().rposition(|open| !is_passed(open));
        let Some(depth) = depth.filter(|&depth| self.open[depth].symbol == opener) else {
            return self.statement.text.push_str(&rest[..1]);
        };
        self.give_up(depth + 1);
        let Some(at) = self.open.pop().and_then(|open| open.at) else { return };
        let Statement { text, tokens, .. } = &mut self.statement;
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

    /// Returns whether the statement ends too.
    fn end_line(&mut self) -> bool {
        self.skipped.take_if(|skipped| matches!(skipped, Skipped::RestOfLine));
        let ends_in_value = self
            .statement
            .tokens
            .last()
            .is_some_and(|it| matches!(it.kind, Kind::Number | Kind::Cells));
        if ends_in_value && self.open.is_empty() && self.source != Source::Value {
            return true;
        }
        let first_quote = self.open.iter().position(|it| bracket(it.symbol) == Bracket::Quote);
        self.give_up(first_quote.unwrap_or(self.open.len()));
        let text = self.statement.text.trim_end();
        let goes_on = text.ends_with([',', ']']) || text.ends_with("=(") || text.ends_with("= (");
        if !goes_on && self.open.iter().all(|open| open.symbol == '(') {
            self.give_up(0);
        }
        let text = self.statement.text.trim_end();
        let kind = |back| self.statement.tokens.iter().nth_back(back).map(|it| it.kind);
        let is_mark = |back| matches!(kind(back), Some(Kind::Colon | Kind::Decoration));
        let awaits_value =
            (kind(0) == Some(Kind::Colon) && text.ends_with('=') && !is_mark(1) && !is_mark(2))
                || (text.ends_with(" be") && text.contains("letting "));
        if !self.open.is_empty() || awaits_value {
            self.statement.text.push('\n');
            return false;
        }
        if self.source == Source::Value {
            self.push(Kind::Newline, "\n");
            return false;
        }
        !self.is_blank() || self.statement.has_comment
    }

    fn finish(&mut self) -> Result<Option<&Statement>, ParseError> {
        if let Some(Skipped::Until { closer, line }) = self.skipped {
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

    fn check_size(&self) -> Result<(), ParseError> {
        let is_boards = self.source == Source::Boards;
        let line = self.statement.line;
        let most = if is_boards { 2_000_000 } else { 10_000_000 };
        match self.values {
            _ if is_boards && self.statement.text.len() > MAX_ROW_BYTES => Err(too_long(line)),
            values if values > most => Err(ParseError::at(
                line,
                format!("a line or a list may hold at most {most} values"),
            )),
            _ => Ok(()),
        }
    }

    /// Whether an item of a list of boards has just ended, with `rest` to come.
    fn may_suspend(&self, rest: &str) -> bool {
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

    fn suspend(&mut self) {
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
