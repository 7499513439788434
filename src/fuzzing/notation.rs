//! Problem files and batches.

use std::io::Cursor;

use crate::notation;
use crate::notation::batch::{Answer, Reader};

/// Any bytes are either problems or an error that is safe to print and names a line that exists.
pub fn problem(bytes: &[u8]) {
    match notation::read_problems(Cursor::new(bytes.to_vec())) {
        Ok(drafts) => {
            assert!(!drafts.is_empty());
            drafts.into_iter().for_each(|draft| drop(draft.finish()));
        }
        Err(error) => {
            let line_ends = bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
            assert!(error.line.is_none_or(|line| (1..=line_ends + 1).contains(&line)), "{error}");
            assert!(!error.cause.contains(char::is_control), "{error:?}");
        }
    }
}

/// Any bytes are either refused, or read as rows in order and written back as well-formed output.
pub fn batch(bytes: &[u8]) {
    let Ok(reader) = Reader::new(Cursor::new(bytes.to_vec())) else { return };
    let mut out = Vec::new();
    let mut writer = reader.writer(&mut out).unwrap();
    let answer = Answer { count: "92".to_owned(), cached: false };
    let (mut rows, mut last_line) = (0, 0);
    for row in reader.map(Result::unwrap) {
        assert!(row.line > last_line);
        (rows, last_line) = (rows + 1, row.line);
        let answer = row.question.as_ref().map(|_| &answer).map_err(String::as_str);
        writer.write(&row.record, answer).unwrap();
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
