#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| nqueens::fuzzing::answer(bytes));
