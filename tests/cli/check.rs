//! `check`. The ways that boards may be written are tested in src/notation.

use serde_json::json;

use crate::support::Home;
use crate::support::problems::{solutions, total};

const FORMATS: [&str; 7] = ["board", "pairs", "columns", "json", "csv", "npy", "fen"];

/// The bytes that a command writes, which need not be text.
async fn written(home: &Home, arguments: &str) -> Vec<u8> {
    let output = home.command(arguments).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

/// The empty squares before or after a queen, as FEN writes them.
fn gap(squares: usize) -> String {
    if squares > 0 { squares.to_string() } else { String::new() }
}

/// One board in a format of text, without the end of its last line.
fn as_text(board: &[u8], format: &str) -> String {
    if format == "json" {
        return json!({"columns": board}).to_string();
    }
    let mut rows = Vec::new();
    for (row, &column) in board.iter().enumerate() {
        let before = usize::from(column);
        let after = board.len() - 1 - before;
        rows.push(match format {
            "board" => format!("{}Q{}\n", ".".repeat(before), ".".repeat(after)),
            "pairs" => format!("({}, {})", row + 1, column + 1),
            "columns" => (column + 1).to_string(),
            "csv" => column.to_string(),
            _ => format!("{}Q{}", gap(before), gap(after)),
        });
    }
    rows.join(match format {
        "board" => "",
        "pairs" => "\n",
        "columns" => " ",
        "csv" => ",",
        _ => "/",
    })
}

fn as_npy(boards: &[Vec<u8>]) -> Vec<u8> {
    let shape = (boards.len(), boards[0].len());
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape:?}}}\n");
    let magic = b"\x93NUMPY\x01\0";
    [&magic[..], &[header.len() as u8, 0], header.as_bytes(), &boards.concat()].concat()
}

/// A file of `boards` in `format`, written without the program's help.
fn as_file(boards: &[Vec<u8>], format: &str) -> Vec<u8> {
    if format == "npy" {
        return as_npy(boards);
    }
    let mut file = String::new();
    if format == "csv" {
        let names = Vec::from_iter((0..boards[0].len()).map(|row| format!("row_{row}")));
        file += &(names.join(",") + "\n");
    }
    for board in boards {
        file += &(as_text(board, format) + "\n");
    }
    file.into()
}

#[tokio::test]
async fn all_that_solve_writes_passes() {
    let home = Home::new();
    for (n, format) in (1..=10).flat_map(|n| FORMATS.map(|format| (n, format))) {
        home.write("boards", written(&home, &format!("solve {n} --format {format}")).await);
        let count = total(n);
        // A file of no boards may not say which size it is of.
        let problem = if count == "0" { format!("--problem {n}") } else { String::new() };
        let report = home.run(&format!("check boards --all {problem}")).await.ok();
        let totals = format!(": {count} valid, 0 invalid, 0 repeated, 0 missing\n");
        assert!(report.starts_with(&count) && report.ends_with(&totals), "{format}: {report}");
    }
}

#[tokio::test]
async fn a_dropped_a_repeated_and_a_spoilt_board_are_reported_exactly() {
    let home = Home::new();
    for n in [5, 6, 7, 8, 9, 10] {
        let mut boards = solutions(n, &None, false);
        let dropped = boards.remove(1);
        boards.reverse();
        boards.insert(2, boards[0].clone());
        boards.insert(1, Vec::from_iter(0..n as u8));
        for format in FORMATS {
            let lines_per_board = as_text(&boards[0], format).matches('\n').count() + 1;
            let line = |board: usize| match format {
                "npy" => None,
                _ => Some((board - 1) * lines_per_board + 1 + usize::from(format == "csv")),
            };
            home.write("boards", as_file(&boards, format));
            let report = home.run("check boards --all --json").await.says(3, "");
            let mut report: serde_json::Value = serde_json::from_str(&report).unwrap();
            let [spoilt, repeat] = [0, 1].map(|fault| {
                report["faults"][fault].as_object_mut().unwrap().remove("reason").unwrap()
            });
            report.as_object_mut().unwrap().remove("base");
            let expected = json!({
                "boards": boards.len(), "valid": boards.len() - 2, "invalid": 1, "repeated": 1,
                "prose_lines": 0,
                "faults": [
                    {"kind": "invalid", "board": 2, "line": line(2)},
                    {"kind": "repeated", "board": 4, "line": line(4)},
                ],
                "missing": "1", "first_missing": [{"columns": dropped}],
            });
            assert_eq!(report, expected, "n = {n} as {format}");
            assert!(
                spoilt
                    .as_str()
                    .unwrap()
                    .contains(&format!("a{n} (row 1, column 1) and b{}", n - 1)),
                "{spoilt}"
            );
            assert!(repeat.as_str().unwrap().starts_with("it repeats board 1"), "{repeat}");
        }
    }
}

#[tokio::test]
async fn each_fault_has_its_reason() {
    let home = Home::new();
    let check = async |boards: &str, flags: &str, reason: &str| {
        let report = home.pipe(boards, &format!("check {flags}")).await.says(3, "");
        assert_eq!(
            report,
            format!("line 1: board 1: {reason}\n1 board: 0 valid, 1 invalid, 0 repeated\n")
        );
    };
    check(".Q..\n...Q\n....\n..Q.\n", "", "row 3 from the top has no queen").await;
    check("2 4 1 3", "--block b4", "the queen on b4 (row 1, column 2) stands on a blocked square")
        .await;
    home.write("puzzle", "..Q.\n....\n....\n....\n");
    check("2 4 1 3", "--problem puzzle", "the given queen on c4 (row 1, column 3) is missing")
        .await;
}

#[tokio::test]
async fn what_is_left_open_is_asked_for() {
    let home = Home::new();
    home.pipe("[1, 3, 0, 2]", "check").await.says(0, "its boards count from 0");
    home.pipe("[1, 3, 0, 2]\n[2, 4, 1, 3]", "check").await.says(2, "--base");
    let unread = "2 4 1 3\n1->2 2->4 3->1 4->4\n";
    home.pipe(unread, "check").await.says(2, "line 2");
    home.pipe(unread, "check --unclear skip").await.says(0, "line 2");
    assert!(home.pipe(unread, "check --unclear invalid").await.says(3, "").contains("1 invalid"));
    let report = home.pipe("[1, 3, 0, 2]", "check --base 0 --all").await.says(3, "");
    assert_eq!(report, "missing: 3 1 4 2\n1 board: 1 valid, 0 invalid, 0 repeated, 1 missing\n");
    home.pipe("0,1,2,3\n1,3,0,2\n", "check --base 0").await.says(2, "--header");
    home.pipe("0,1,2,3\n1,3,0,2\n", "check --base 0 --header yes").await.ok();
    home.pipe("0,1,2,3\n1,3,0,2\n", "check --base 0 --header no").await.says(3, "");
    home.pipe("2 4 1 3", "check --all").await.says(3, "taken to be n = 4");
}

#[tokio::test]
async fn no_board_is_a_fault_unless_there_is_no_solution() {
    let home = Home::new();
    for flags in ["", "--problem 8", "--problem 100"] {
        let report = home.pipe("Segmentation fault\n", &format!("check {flags}")).await.says(3, "");
        assert!(report.starts_with("no board was found"), "{report}");
    }
    let report = home.pipe("Sorry\n[]\n", "check --problem 4 --queen a1").await;
    let report = report.says(0, "2 lines are skipped; the first is line 1, 'Sorry'");
    assert_eq!(report, "0 boards: 0 valid, 0 invalid, 0 repeated\n");
    let report = home.pipe("Sorry\n", "check --problem 4 --json").await.says(3, "");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(
        (&report["prose_lines"], &report["faults"][0]["kind"]),
        (&1.into(), &"no_board".into())
    );
}

#[tokio::test]
async fn each_of_several_files_has_its_own_totals_and_repeats() {
    let home = Home::new();
    home.write("ann", "2 4 1 3\n3 1 4 2\n");
    home.write("bob", "Bob's\n[1, 3, 0, 2]\n[1, 3, 0, 2]\n");
    home.write("cat", "2 4 1 3\nblocked: a1\n");
    home.run("check ann ann").await.ok();
    home.run("check cat ann").await.says(2, "cat: line 2");
    assert_eq!(
        home.run("check ann cat bob").await.says(3, "cat: line 2"),
        "ann: 2 boards: 2 valid, 0 invalid, 0 repeated\n\
         cat: not checked\n\
         bob: line 3: board 2: it repeats board 1, on line 2\n\
         bob: 2 boards: 1 valid, 0 invalid, 1 repeated\n"
    );
    let lines = home.run("check --json --all ann cat bob").await.says(3, "");
    let objects = Vec::from_iter(lines.lines().map(|it| it.parse::<serde_json::Value>().unwrap()));
    let field = |name: &str| json!(Vec::from_iter(objects.iter().map(|it| &it[name])));
    assert_eq!(field("file"), json!(["ann", "cat", "bob"]));
    assert_eq!(field("missing"), json!(["0", null, "1"]));
    assert_eq!(field("base"), json!([1, null, 0]));
    assert_eq!(field("skipped")[2], json!({"count": 1, "first_line": 1, "first_text": "Bob's"}));
    assert!(objects[1]["error"].is_string());
}

#[tokio::test]
async fn all_solutions_are_demanded_of_each_size() {
    let home = Home::new();
    let text = "n = 6\n2 4 6 1 3 5\nn = 3\nNone\nn = 4\n3 1 4 2\n2 4 1 3\nn = 1\n";
    assert_eq!(
        home.pipe(text, "check --all").await.says(3, "n = 1, 3, 4, 6"),
        "missing: 1\nmissing: 3 6 2 5 1 4\nmissing: 4 1 5 2 6 3\nmissing: 5 3 1 6 4 2\n\
         3 boards: 3 valid, 0 invalid, 0 repeated, 4 missing\n"
    );
}
