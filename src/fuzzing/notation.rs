//! Problem files, files of boards and batches.

use std::io::Cursor;

use crate::board::{Constraints, Problem, Square};
use crate::notation::batch::{Columns, Reader};
use crate::notation::boards::{Board, Boards, Entry, board_in};
use crate::notation::{self, Conventions, Mark, ParseError, Unclear};

/// The flags of a run, which the length of its input chooses.
fn conventions(bytes: &[u8]) -> Conventions {
    let symbols = ["", "", "", "open=*,blocked=.", "open=1,blocked=0", "queen=X%,open=-#"];
    Conventions {
        base: [None, Some(0), Some(1), None, Some(0)][bytes.len() % 5],
        pairs: bytes.len().is_multiple_of(7).then_some(Mark::Queen),
        symbols: symbols[bytes.len() % 6].parse().unwrap_or_default(),
        has_header: [None, Some(true), Some(false)][bytes.len() / 5 % 3],
        unclear: [None, Some(Unclear::Skip), Some(Unclear::Invalid)][bytes.len() / 3 % 3],
        shown_base: None,
    }
}

/// An error must be safe to print, and name a line that exists.
fn check_error(error: &ParseError, bytes: &[u8]) {
    let line_ends = bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    assert!(error.line.is_none_or(|line| (1..=line_ends + 1).contains(&line)), "{error}");
    assert!(!error.cause.contains(char::is_control), "{error:?}");
}

/// Any bytes are either valid problems or an error.
pub fn problem(bytes: &[u8]) {
    match notation::read_problems(Cursor::new(bytes.to_vec()), &conventions(bytes)) {
        Ok(drafts) => {
            assert!(!drafts.is_empty());
            drafts.into_iter().for_each(|draft| drop(draft.finish()));
        }
        Err(error) => check_error(&error, bytes),
    }
}

/// Any bytes are boards, each with its queens on it or a fault that is safe to print, or an error.
pub fn boards(bytes: &[u8]) {
    let n = [None, None, Some(4), Some(1)][bytes.len() / 2 % 4];
    let check = |entry| {
        match entry? {
            Entry::Board(Board { n, queens: Ok(queens), .. }) => {
                assert!(queens.iter().all(|queen| queen.row < n && queen.column < n));
            }
            Entry::Board(Board { line, queens: Err(cause), .. }) => {
                check_error(&ParseError { line, cause }, bytes);
            }
            Entry::Size(_) | Entry::Skipped(_) => {}
        }
        Ok(())
    };
    let boards = Boards::new(Cursor::new(bytes.to_vec()), n, &conventions(bytes));
    if let Err(error) = boards.and_then(|mut boards| boards.try_for_each(check)) {
        check_error(&error, bytes);
    }
}

/// Any text has a verdict, whose reason is safe to print.
pub fn answer(bytes: &[u8]) {
    let queens = Vec::from_iter((bytes.len() % 7 > 3).then_some(Square::new(0, 1)));
    let problem = Problem::new(
        [4, 4, 8, 2, 5][bytes.len() % 5],
        Constraints { queens, ..Constraints::default() },
    )
    .unwrap();
    let board = board_in(&String::from_utf8_lossy(bytes), &problem, &|| true);
    if let Some(Err(cause)) = board.map(|board| board.columns_if_solving(&problem)) {
        check_error(&ParseError { line: None, cause }, bytes);
    }
}

/// Any bytes are either refused, or read as rows in order and written back as well-formed output.
pub fn batch(bytes: &[u8]) {
    let input = Cursor::new(bytes.to_vec());
    let has_answers = bytes.len() % 4 == 3;
    let columns = Columns { has_answers, ..Columns::default() };
    let Ok(reader) = Reader::new(input, false, columns, conventions(bytes)) else {
        return;
    };
    let mut out = Vec::new();
    let mut writer = reader.writer(&mut out).unwrap();
    let mut rows = 0;
    let mut last_line = 0;
    for row in reader.map(Result::unwrap) {
        assert!(row.line > last_line);
        rows += 1;
        last_line = row.line;
        let fault = row.question.err().map(|fault| fault.to_string());
        let mut added = vec!["92".into(), false.into(), fault.into()];
        added.resize(if has_answers { 7 } else { 3 }, 0.into());
        writer.write(&row.record, &added).unwrap();
    }
    writer.flush().unwrap();
    drop(writer);
    // No line that starts with a brace is taken for a header, so this output is JSON Lines.
    if out.starts_with(b"{") {
        let text = String::from_utf8(out).unwrap();
        assert_eq!(text.lines().count(), rows);
        for line in text.lines() {
            serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
        }
    }
}
