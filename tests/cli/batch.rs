//! `batch`. The ways that a file may be saved are tested in src/notation.

use crate::support::Home;

/// CSV with a header and `rows` different sets of blocked squares.
fn distinct_problems(rows: usize) -> String {
    let squares = ["b8", "c8", "d8", "c7", "d7", "e7", "f7", "d6", "e6", "b5", "g4", "c3", "f2"];
    let row = |index: usize| {
        let blocked = (0..).zip(squares).filter(|(bit, _)| index >> bit & 1 == 1).map(|s| s.1);
        format!("{index},8,a8 {}\n", blocked.collect::<Vec<_>>().join(" "))
    };
    std::iter::once("id,n,blocked\n".to_owned()).chain((0..rows).map(row)).collect()
}

#[tokio::test]
async fn csv_comes_back_with_its_answers_and_is_all_hits_next_time() {
    let home = Home::new();
    home.write("in.csv", "name;N;Queens;note\r\nempty;8.0;;=1+1\r\n;;;\r\ntwo;8;b4 d5;x\r\n");
    let expected = "name;N;Queens;note;count;cached;error\n\
                    empty;8.0;;'=1+1;92;false;\ntwo;8;b4 d5;x;2;false;\n";
    let output = home.run("batch in.csv").await.says(0, "0 hits, 2 misses, 0 errors");
    assert_eq!(output, expected);
    let again = home.pipe(&output, "batch").await.says(0, "2 hits, 0 misses, 0 errors");
    assert_eq!(again, expected.replace("false", "true"));
}

#[tokio::test]
async fn json_lines_come_back_with_their_answers() {
    let input = r#"{"id": 7, "n": 8, "unique": true}
                   {"n": 8, "constraints": {"queens": [{"row": 0, "column": 0}]}, "tags": ["a"]}"#;
    let rows = Home::new().pipe(input, "batch -").await.json();
    let first = r#"{"id":7,"n":8,"unique":true,"count":"12","cached":false,"error":null}"#;
    assert_eq!(rows[0].to_string(), first);
    assert_eq!((&rows[1]["count"], &rows[1]["tags"][0]), (&"4".into(), &"a".into()));
}

#[tokio::test]
async fn a_constraint_is_read_or_stops_the_batch() {
    let input = r#"{"n": 8, "queen": ["b4"]}
                   {"n": 8, "queens": [[4, 1]]}
                   {"n": 8, "obstacles": ["b4"]}"#;
    let home = Home::new();
    home.write("in", input);
    assert_eq!(home.run("batch in --base 0").await.says(2, "line 3: the column 'obstacles'"), "");
    for (flag, last) in [("--column obstacles=blocked", "84"), ("--keep obstacles", "92")] {
        let rows = home.run(&format!("batch in --base 0 {flag}")).await.json();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["count"])), ["8", "8", last]);
    }
    let sizes = home.pipe("Size,Solutions\n8,92\n", "batch --column size=n").await.ok();
    assert_eq!(sizes, "Size,Solutions,count,cached,error\n8,92,92,true,\n");
}

#[tokio::test]
async fn bad_rows_get_errors_and_the_rest_go_on() {
    let ran = Home::new().pipe("n\n4\nfour\n40\n30\n5\n", "batch").await;
    assert!(ran.stderr.contains("standard input: line 3: n is 'four'"), "{ran:?}");
    let output = ran.says(2, "0 hits, 2 misses, 3 errors");
    let rows: Vec<_> = output.lines().collect();
    assert_eq!((rows.len(), rows[1], rows[5]), (6, "4,2,false,", "5,10,false,"));
    assert!(rows[3].starts_with("40,,,\"n is 40") && rows[4].contains("job"), "{output}");
}

#[tokio::test]
async fn a_file_that_is_no_batch_is_named() {
    let home = Home::new();
    home.write("sizes.csv", "size\n8\n");
    assert_eq!(home.run("batch sizes.csv").await.says(2, "sizes.csv: line 1: a batch is CSV"), "");
    home.run("batch absent.csv").await.says(2, "absent.csv");
}

#[tokio::test]
async fn rows_keep_their_order_behind_a_slow_one() {
    // More rows than any queue on the way holds.
    let quick = (1..40_000).map(|id| format!("{id},{}\n", 4 + id % 3));
    let input: String = std::iter::once("id,n\n0,18\n".to_owned()).chain(quick).collect();
    let output = Home::new().pipe(&input, "batch").await.says(0, "40000 rows");
    assert_eq!(output.lines().count(), 40_001);
    for (id, row) in output.lines().skip(1).enumerate() {
        let answer = if id == 0 { "18,666090624" } else { ["4,2", "5,10", "6,4"][id % 3] };
        assert!(row.starts_with(&format!("{id},{answer},")), "{row}");
    }
}

#[tokio::test]
async fn a_row_is_answered_before_the_next_is_sent() {
    let home = Home::new();
    let mut batch = home.start("batch");
    batch.send("n\r\n8\r\n").await;
    assert_eq!([batch.line().await, batch.line().await], ["n,count,cached,error", "8,92,false,"]);
    batch.send("8\r\n").await;
    assert_eq!(batch.line().await, "8,92,true,");
    batch.finish().await.says(0, "1 hits, 1 misses");
}

#[tokio::test]
async fn a_closed_pipe_ends_a_batch_quietly() {
    let home = Home::new();
    let mut batch = home.start("batch");
    batch.close_output();
    batch.send("n\n4\n5\n").await;
    let ran = batch.finish().await;
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
}

#[tokio::test]
async fn every_answer_printed_before_the_server_was_killed_is_a_hit_afterwards() {
    let home = Home::new();
    let server = home.serve("--max-direct-n 26 --max-call-time 1000days").await;
    let address = server.address.clone();
    // The last row cannot finish, so the batch is still open when the server dies.
    home.write("in.csv", distinct_problems(5000) + "last,26,\n");
    let mut batch = home.start(&format!("batch in.csv --server {address}"));
    let mut printed = String::new();
    for _ in 0..500 {
        printed += &(batch.line().await + "\n");
    }
    drop(server);
    printed += &batch.finish().await.says(1, "the output stops before line");
    let again = home.pipe(&printed, "batch --cached-only").await.says(0, "0 misses, 0 errors");
    assert_eq!(again, printed.replace("false", "true"));
}
