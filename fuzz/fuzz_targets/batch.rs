//! Any bytes are either refused, or read as rows in order and written back as well-formed output.

#![no_main]

#[path = "../../src/board/mod.rs"]
mod board;
#[path = "../../src/notation/mod.rs"]
mod notation;

use std::io::Cursor;

use notation::batch::{Answer, Reader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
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
});
