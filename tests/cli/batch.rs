//! `batch`. The ways that a file may be saved are tested in src/notation.

use crate::sandbox::{Process, Sandbox};

/// CSV with a header and `rows` different sets of blocked squares.
fn distinct_problems(rows: usize) -> String {
    let squares = ["b8", "c8", "d8", "c7", "d7", "e7", "f7", "d6", "e6", "b5", "g4", "c3", "f2"];
    let row = |index: usize| {
        let blocked = (0..).zip(squares).filter(|(bit, _)| index >> bit & 1 == 1).map(|s| s.1);
        format!("{index},8,a8 {}\n", blocked.collect::<Vec<_>>().join(" "))
    };
    std::iter::once("id,n,blocked\n".to_owned()).chain((0..rows).map(row)).collect()
}

#[test]
fn csv_comes_back_with_its_answers_and_is_all_hits_next_time() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "name;N;Queens;note\r\nempty;8.0;;=1+1\r\n;;;\r\ntwo;8;b4 d5;x\r\n");
    let expected = "name;N;Queens;note;count;cached;error\n\
                    empty;8.0;;'=1+1;92;false;\ntwo;8;b4 d5;x;2;false;\n";
    let output = sandbox.run("batch in.csv").says(0, "0 hits, 2 misses, 0 errors");
    assert_eq!(output, expected);
    let again = sandbox.pipe(&output, "batch").says(0, "2 hits, 0 misses, 0 errors");
    assert_eq!(again, expected.replace("false", "true"));
}

#[test]
fn json_lines_come_back_with_their_answers() {
    let input = r#"{"id": 7, "n": 8, "unique": true}
                   {"n": 8, "constraints": {"queens": [{"row": 0, "column": 0}]}, "tags": ["a"]}"#;
    let rows = Sandbox::new().pipe(input, "batch -").json();
    let first = r#"{"id":7,"n":8,"unique":true,"count":"12","cached":false,"error":null}"#;
    assert_eq!(rows[0].to_string(), first);
    assert_eq!((&rows[1]["count"], &rows[1]["tags"][0]), (&"4".into(), &"a".into()));
}

#[test]
fn bad_rows_get_errors_and_the_rest_go_on() {
    let ran = Sandbox::new().pipe("n\n4\nfour\n40\n30\n5\n", "batch");
    assert!(ran.stderr.contains("standard input: line 3: n is 'four'"), "{ran:?}");
    let output = ran.says(2, "0 hits, 2 misses, 3 errors");
    let rows: Vec<_> = output.lines().collect();
    assert_eq!((rows.len(), rows[1], rows[5]), (6, "4,2,false,", "5,10,false,"));
    assert!(rows[3].starts_with("40,,,\"n is 40") && rows[4].contains("job"), "{output}");
}

#[test]
fn a_file_that_is_no_batch_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("sizes.csv", "size\n8\n");
    assert_eq!(sandbox.run("batch sizes.csv").says(2, "sizes.csv: line 1: a batch is CSV"), "");
    sandbox.run("batch absent.csv").says(2, "absent.csv");
}

#[test]
fn rows_keep_their_order_behind_a_slow_one() {
    // More rows than any queue on the way holds.
    let quick = (1..40_000).map(|id| format!("{id},{}\n", 4 + id % 3));
    let input: String = std::iter::once("id,n\n0,18\n".to_owned()).chain(quick).collect();
    let output = Sandbox::new().pipe(&input, "batch").says(0, "40000 rows");
    assert_eq!(output.lines().count(), 40_001);
    for (id, row) in output.lines().skip(1).enumerate() {
        let answer = if id == 0 { "18,666090624" } else { ["4,2", "5,10", "6,4"][id % 3] };
        assert!(row.starts_with(&format!("{id},{answer},")), "{row}");
    }
}

#[test]
fn a_row_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let mut batch = Process::start(&mut sandbox.command("batch"));
    batch.send("n\r\n8\r\n");
    assert_eq!([batch.line(), batch.line()], ["n,count,cached,error", "8,92,false,"]);
    batch.send("8\r\n");
    assert_eq!(batch.line(), "8,92,true,");
    batch.finish().says(0, "1 hits, 1 misses");
}

#[test]
fn a_closed_pipe_ends_a_batch_quietly() {
    let sandbox = Sandbox::new();
    let mut batch = Process::start(&mut sandbox.command("batch"));
    batch.close_output();
    batch.send("n\n4\n5\n");
    let ran = batch.finish();
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn every_answer_printed_before_the_server_was_killed_is_a_hit_afterwards() {
    let sandbox = Sandbox::new();
    let (server, address) = sandbox.serve("--max-direct-n 26 --max-call-time 1000days");
    // The last row cannot finish, so the batch is still open when the server dies.
    sandbox.write("in.csv", distinct_problems(5000) + "last,26,\n");
    let mut batch =
        Process::start(&mut sandbox.command(&format!("batch in.csv --server {address}")));
    let mut printed: String = (0..500).map(|_| batch.line() + "\n").collect();
    drop(server);
    printed += &batch.finish().says(1, "the output stops before line");
    let again = sandbox.pipe(&printed, "batch --cached-only").says(0, "0 misses, 0 errors");
    assert_eq!(again, printed.replace("false", "true"));
}
