//! Makes records of statements. It gives each statement to the table that it belongs to, or else to
//! the scanner, whose parts go to the `Collector`.

use super::collector::Collector;
use super::record::Record;
use super::table::Table;
use crate::notation::conventions::Conventions;
use crate::notation::located::Located;
use crate::notation::shapes::{Part, Purpose, Scanner, size};
use crate::notation::tokens::{Kind, Span};

/// Takes statements with `read`, and gives records with `take`.
pub struct Assembler {
    purpose: Purpose,
    scanner: Scanner,
    collector: Collector,
    /// How many columns a header has numbered. Each line under it starts with its own number.
    numbered: Option<usize>,
    /// The latest table whose header names the rows of a board.
    table: Option<Table>,
}

impl Assembler {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        Self {
            purpose,
            scanner: Scanner::new(purpose, &conventions.symbols),
            collector: Collector::new(purpose, conventions),
            numbered: None,
            table: None,
        }
    }

    /// An assembler for free text that may hold a board of `n`.
    pub fn for_answer(n: usize) -> Self {
        let mut assembler = Self::new(Purpose::Answer, &Conventions::default());
        assembler.scanner.size = Some(n).filter(|&n| n > 3);
        assembler
    }

    /// Reads one statement, and returns whether it holds a shape.
    pub fn read(&mut self, span: &Span) -> bool {
        if let Some(table) = Table::of_header(span) {
            self.table = Some(table);
            self.collector.end();
            return true;
        }
        if let Some(list) = self.table.as_ref().and_then(|table| table.row(span)) {
            self.collector.push(span.line(), Part::List(list));
            return true;
        }
        let mut span = span.clone();
        self.drop_row_number(&mut span);
        let mut has_parts = false;
        let is_found = self.scanner.read(&span, &mut |line, part| {
            has_parts |= !matches!(part, Part::Unread(_));
            self.collector.push(line, part);
        });
        if !is_found && self.purpose == Purpose::Check && span.has(Kind::Word) {
            self.collector.names_above = names_in(&span);
            if let Some(size) = size::in_words(&span) {
                self.collector.push_size_in_words(span.line(), size);
            }
        }
        if !has_parts && span.has(Kind::Word) {
            self.collector.pass_prose();
        }
        is_found
    }

    /// Under a header that numbers the columns, takes a row's own number off the front of `span`.
    fn drop_row_number(&mut self, span: &mut Span) {
        let columns = self.collector.numbered_columns().or(self.numbered);
        if columns.is_none() || !span.has(Kind::Number) {
            return;
        }
        let is_numbered = |&columns: &usize| {
            span.first().is_some_and(|it| it.kind() == Kind::Number)
                && span.clone().count() == columns + 1
        };
        self.numbered = columns.filter(is_numbered);
        if self.numbered.is_some() {
            self.collector.drop_numbering();
            span.next();
        }
    }

    /// Lets a lone `#` be a board.
    pub fn expect_one_square(&mut self) {
        self.collector.expect_one_square();
    }

    /// Ends the records so far, since nothing more belongs to them.
    pub fn end(&mut self) {
        self.collector.interrupt();
    }

    /// The next record that is whole.
    pub fn take(&mut self) -> Option<Located<Record>> {
        self.collector.take()
    }
}

/// How many columns `line` could be the header of: one for each word, or one for each name that is
/// set apart, since a name may have several words.
fn names_in(line: &Span) -> Option<[usize; 2]> {
    let items = || line.clone().filter(|it| !it.is_group() && it.kind() != Kind::Decoration);
    let is_apart = |gap: &str| gap.contains([',', ';', '|', '\t']) || gap.contains("  ");
    let is_header = items().all(|it| matches!(it.kind(), Kind::Word | Kind::Cells));
    is_header
        .then(|| [items().count(), 1 + items().skip(1).filter(|it| is_apart(it.gap())).count()])
}
