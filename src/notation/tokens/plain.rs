//! Takes the markup out of an answer: LaTeX, tags, emphasis, and brackets that never close.

use super::chunks::tag;

/// No more brackets than this are left open at once, which keeps within the lexer's limit.
const MAX_DEPTH: usize = 10;

/// Text whose brackets pair up, in sections that share no board.
pub struct Plain {
    text: String,
    section_starts: Vec<usize>,
}

/// A bracket that is still open.
enum Open {
    /// Where it stands in the plain text.
    Bracket(usize),
    /// A command's braces, which become this.
    Command(&'static str),
}

/// The plain text so far, and what is still open in it.
#[derive(Default)]
struct Stripper {
    bytes: Vec<u8>,
    open: Vec<Open>,
    section_starts: Vec<usize>,
}

impl Plain {
    pub fn of(text: &str) -> Self {
        let mut stripper = Stripper::default();
        let mut rest = text;
        while let Some(at) = rest.bytes().position(is_special) {
            stripper.bytes.extend_from_slice(&rest.as_bytes()[..at]);
            rest = &rest[at..];
            rest = &rest[stripper.read(rest)..];
        }
        stripper.bytes.extend_from_slice(rest.as_bytes());
        stripper.drop_outermost(stripper.open.len());
        let text = String::from_utf8(stripper.bytes).expect("only ASCII was replaced");
        Self { text, section_starts: stripper.section_starts }
    }

    pub fn sections_from_the_end(&self) -> impl Iterator<Item = &str> {
        let starts = self.section_starts.iter().rev().copied().chain([0]);
        starts.scan(self.text.len(), |end, start| {
            Some(&self.text[start..std::mem::replace(end, start)])
        })
    }
}

/// Whether `byte` may start markup or end a line, and so is not simply copied.
fn is_special(byte: u8) -> bool {
    matches!(
        byte,
        b'\\'
            | b'('
            | b'['
            | b'{'
            | b')'
            | b']'
            | b'}'
            | b'\n'
            | b'<'
            | b'`'
            | b'*'
            | b'&'
            | b'$'
            | 0
    )
}

/// Whether `line` starts with a letter and has two words in lower case.
fn is_sentence(line: &str) -> bool {
    let is_word = |word: &&[u8]| word.len() > 1 && word.iter().all(u8::is_ascii_lowercase);
    let words = line.as_bytes().split(|&byte| byte == b' ');
    line.starts_with(char::is_alphabetic) && words.filter(is_word).nth(1).is_some()
}

fn has_squares(line: &str) -> bool {
    ["_", "..", ". .", "Q ", "Q."].iter().any(|squares| line.contains(squares))
}

impl Stripper {
    /// Reads what starts `rest`, and returns its length.
    fn read(&mut self, rest: &str) -> usize {
        let first = &rest[..1];
        let last = self.bytes.last().copied().unwrap_or(b'\n');
        // Stars are emphasis beside these bytes. Rows have stars too, but never beside them.
        let is_text =
            |byte: u8| byte != b'Q' && (byte.is_ascii_alphanumeric() || b"[](){}:".contains(&byte));
        let (plain, length) = match rest.as_bytes() {
            [b'\\', ..] => self.command(rest),
            [b'(' | b'[' | b'{', ..] => {
                self.push(Open::Bracket(self.bytes.len()));
                (first, 1)
            }
            [closer @ (b')' | b']' | b'}'), ..] => (self.close(*closer).unwrap_or(first), 1),
            [b'\n', ..] => return self.end_line(rest),
            // What a tag or a fence holds stands by itself, unless it is one square of a row.
            [b'<', ..] => match tag(rest) {
                Some(length) => (self.replace_tag(&rest[..length]), length),
                None => (" ", 1),
            },
            [b'`', b'`', b'`', ..] => {
                self.start_section();
                ("\n```", 3)
            }
            [b'*', b'*', b'Q', b'*', b'*', next, ..]
                if b" |".contains(next) || b" |".contains(&last) =>
            {
                ("Q", 5)
            }
            [b'*', b'*', after @ ..]
                if is_text(last) || after.first().is_some_and(|&it| is_text(it)) =>
            {
                ("", 2)
            }
            [b'*', ..] => (first, 1),
            _ => (" ", 1),
        };
        self.bytes.extend_from_slice(plain.as_bytes());
        length
    }

    /// What stands for `tag`. The tags of a table's cell and of bold text do not end a line.
    fn replace_tag(&mut self, tag: &str) -> &'static str {
        if ["td", "th", "b"].contains(&tag.trim_matches(['<', '/', '>'])) {
            return " ";
        }
        if tag.contains("answer") {
            self.start_section();
        }
        "\n"
    }

    /// What stands for the command of LaTeX that starts `rest`, and its length. Escapes of JSON
    /// stay.
    fn command(&mut self, rest: &str) -> (&'static str, usize) {
        let end = 1 + rest[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        // Where the argument at `at` ends: the name of an environment, or the layout of its
        // columns.
        let argument = |at: usize| {
            let inside = rest[at..]
                .strip_prefix('{')
                .and_then(|it| it.bytes().take(200).position(|it| it == b'}'));
            at + inside.map_or(0, |length| length + 2)
        };
        match (&rest[1..end], rest.as_bytes().get(end)) {
            ("", Some(b'\\')) => ("\n", 2),
            ("", Some(b',' | b';' | b':' | b'!' | b' ' | b'(' | b')' | b'[' | b']')) => (" ", 2),
            ("", Some(b'"')) => ("\\", 1),
            ("", _) => ("", 1),
            ("begin", _)
                if ["{array}", "{tabular}"].iter().any(|it| rest[end..].starts_with(it)) =>
            {
                ("\n", argument(argument(end)))
            }
            ("begin" | "end", _) => ("\n", argument(end)),
            ("cdot" | "square" | "Box", _) => (".", end),
            ("left" | "right" | "hline" | "quad" | "qquad", _) => (" ", end),
            (name, Some(b'{')) if name.len() > 1 => {
                let brace = if ["boxed", "fbox"].contains(&name) { "\n" } else { "" };
                if !brace.is_empty() {
                    self.start_section();
                }
                self.push(Open::Command(brace));
                (brace, end + 1)
            }
            _ => ("\\", 1),
        }
    }

    /// What stands for `closer`, unless it stays. Brackets that do not pair up, as in `[0, 8)`, go.
    fn close(&mut self, closer: u8) -> Option<&'static str> {
        match self.open.last() {
            Some(&Open::Command(brace)) if closer == b'}' => self.open.pop().map(|_| brace),
            Some(&Open::Bracket(at)) => {
                self.open.pop();
                let is_pair = [*b"()", *b"[]", *b"{}"].contains(&[self.bytes[at], closer]);
                if is_pair {
                    return None;
                }
                self.bytes[at] = b' ';
                Some(" ")
            }
            // Nothing is open, as in `1)`.
            _ => None,
        }
    }

    /// Copies the line end and the spaces that start `rest`, and returns their length. A section
    /// starts with a sentence that cannot be the next line of a board, and with a drawing under a
    /// sentence that cannot be its first.
    fn end_line(&mut self, rest: &str) -> usize {
        let next = rest.trim_start();
        let gap = &rest[..rest.len() - next.len()];
        let follows_blank = gap[1..].contains('\n');
        let line = next.split('\n').next().unwrap_or_default();
        let is_boardless = || !line.contains(|it: char| it.is_ascii_digit() || it == 'Q');
        let follows_sentence = || {
            let start = memchr::memrchr(b'\n', &self.bytes).map_or(0, |at| at + 1);
            str::from_utf8(&self.bytes[start..])
                .is_ok_and(|above| is_sentence(above) && !has_squares(above))
        };
        let is_drawn = || line.len() > 3 && line.bytes().all(|it| b"._Q |".contains(&it));
        let starts_section = match is_sentence(line) {
            true => follows_blank || self.open.is_empty() && is_boardless(),
            false => self.open.is_empty() && is_drawn() && follows_sentence(),
        };
        self.bytes.extend_from_slice(gap.as_bytes());
        if starts_section {
            self.start_section();
        }
        gap.len()
    }

    /// Marks a place that no board spans, so what stands before it is read only if no board comes
    /// after.
    fn start_section(&mut self) {
        self.drop_outermost(self.open.len());
        self.section_starts.push(self.bytes.len());
    }

    fn push(&mut self, open: Open) {
        self.drop_outermost(usize::from(self.open.len() == MAX_DEPTH));
        self.open.push(open);
    }

    /// Gives up so many of the outermost `brackets`, which become spaces.
    fn drop_outermost(&mut self, brackets: usize) {
        for open in self.open.drain(..brackets) {
            if let Open::Bracket(at) = open {
                self.bytes[at] = b' ';
            }
        }
    }
}
