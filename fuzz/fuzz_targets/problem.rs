//! Any bytes are either problems or an error that is safe to print and names a line that exists.

#![no_main]

#[path = "../../src/board/mod.rs"]
mod board;
#[path = "../../src/notation/mod.rs"]
mod notation;

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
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
});
