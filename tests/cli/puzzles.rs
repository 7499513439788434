//! `generate`, and `check --answers`.

use serde_json::{Value, json};

use crate::support::Home;

#[tokio::test]
async fn batch_and_check_take_puzzles_as_they_are() {
    let home = Home::new();
    for clues in ["queens", "blocked"] {
        let generate = async |format| {
            home.run(&format!("generate 8 --size 20 --clues {clues} --format {format}")).await.ok()
        };
        let lines = generate("json").await;
        let csv = generate("csv").await;
        let counted = home.pipe(&lines, "batch").await.json();
        assert!(counted.len() == 20 && counted.iter().all(|row| row["count"] == "1"));
        assert_eq!(home.pipe(&csv, "batch").await.ok().matches(",1,true,\n").count(), 20);
        let titled =
            format!("My puzzles\n{}", csv.replacen("board,solution", "Board, Solution", 1));
        for text in [&lines, &csv, &titled] {
            home.pipe(text, "check").await.says(0, "20 valid, 0 invalid");
        }
        let spoilt = lines.replacen("\"solution\":[", "\"solution\":[0,", 1);
        home.pipe(&spoilt, "check").await.says(3, "19 valid, 1 invalid");
        assert_eq!(
            home.pipe(&generate("board").await, "count").await.ok().matches("\t1\n").count(),
            20
        );
        assert!(generate("svg").await.starts_with("<svg"));
    }
}

#[tokio::test]
async fn a_shortfall_is_a_note_and_a_bad_range_an_error() {
    let home = Home::new();
    let puzzles = home.run("generate 4 --size 9 --format json").await.says(0, "only 1 of the 9");
    assert_eq!(puzzles.lines().count(), 1);
    home.run("generate 8 --difficulty 2..1").await.says(2, "such as 1..2");
    home.run("generate 21 --clues blocked").await.says(2, "20");
}

#[tokio::test]
async fn rows_come_back_in_order_with_their_marks_and_a_bad_one_fails_alone() {
    let home = Home::new();
    let grid = "First \"this\", then:\n\n".repeat(200) + ".Q..\n...Q\nQ...\n..Q.";
    let answers = [&grid, "[2, 0, 3, 1]", "", &"x".repeat(2 << 20), "=1+1", "b4 d3 a2 c1"];
    let expected = ["valid", "invalid", "no_answer", "", "no_answer", "valid"];

    let line = |answer| format!("{}\n", json!({"n": 4, "queens": "b4", "answer": answer}));
    let marked = home.pipe(&String::from_iter(answers.map(line)), "check --answers").await;
    let marked = marked.says(2, "2 valid, 1 invalid, 2 with no answer, 1 errors");
    let rows = Vec::from_iter(marked.lines().map(|it| it.parse::<Value>().unwrap()));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| it["verdict"].as_str().unwrap_or(""))),
        expected
    );
    assert_eq!(rows[1]["reason"], "the given queen on b4 (row 1, column 2) is missing");

    let mut table = csv::Writer::from_path(home.path("answers.csv")).unwrap();
    table.write_record(["n", "reply", "queens"]).unwrap();
    answers.iter().for_each(|answer| table.write_record(["4", answer, "b4"]).unwrap());
    table.flush().unwrap();
    home.run("check --answers answers.csv").await.says(2, "=answer");
    let marked =
        home.run("check --answers answers.csv --column reply=answer").await.says(2, "1 errors");
    let rows =
        Vec::from_iter(csv::Reader::from_reader(marked.as_bytes()).records().map(Result::unwrap));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[3])), expected);
    assert_eq!((&rows[0][1], &rows[4][1]), (&*grid, "'=1+1"));
}

#[tokio::test]
async fn a_seed_keeps_the_puzzles_of_0_3_0_and_its_files_are_still_read() {
    let home = Home::new();
    let earlier = r#"n,board,solution,difficulty,key
9,......Q../Q......../........./........./........./........./........./........./...Q.....,"[6, 0, 7, 4, 1, 8, 2, 5, 3]",1,9/9/Q8/9/9/8Q/9/9/1Q7
9,.......Q./........./........./........./........./........./........./......Q../..Q......,"[7, 4, 0, 5, 8, 1, 3, 6, 2]",1,9/9/Q8/9/9/9/1Q7/8Q/9
"#;
    let now = home.run("generate 9 --size 2 --seed 5 --format csv").await.ok();
    let without_last = |line: &str| format!("{}\n", line.rsplit_once(',').unwrap().0);
    assert_eq!(String::from_iter(now.lines().map(without_last)), earlier);
    home.pipe(earlier, "check").await.says(0, "2 valid");
    let marked =
        home.pipe("n,answer,verdict,reason,fault\n4,2413,,,mine\n", "check --answers").await.ok();
    assert!(marked.starts_with("n,answer,input_fault,verdict,reason,fault,"), "{marked}");
}
