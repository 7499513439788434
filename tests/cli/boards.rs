//! `solve`, `find`, `sample` and `heatmap`.

use std::collections::HashMap;

use crate::support::{Home, problems};

fn numbers(line: &str) -> Vec<i64> {
    line.split([' ', ',']).map(|number| number.parse().unwrap()).collect()
}

/// Whether `line` is a solution of size `n` in the columns format.
fn is_solution(line: &str, n: i32) -> bool {
    let columns = Vec::from_iter(numbers(line).iter().map(|&column| column as i32 - 1));
    problems::is_solution(n, &None, &columns)
}

#[tokio::test]
async fn solve_writes_each_format() {
    let home = Home::new();
    let solve = async |flags: &str| home.run(&format!("solve 4 {flags}")).await.ok();
    let pairs = "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)\n(1, 3)\n(2, 1)\n(3, 4)\n(4, 2)\n";
    assert_eq!(solve("--format pairs").await, pairs);
    assert_eq!(solve("").await, ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n");
    assert_eq!(solve("--format columns").await, "2 4 1 3\n3 1 4 2\n");
    assert_eq!(solve("--format json --limit 1").await, "{\"columns\":[1,3,0,2]}\n");
    assert_eq!(solve("--format csv").await, "row_0,row_1,row_2,row_3\n1,3,0,2\n2,0,3,1\n");
    assert_eq!(solve("--format fen --offset 1").await, "2Q1/Q3/3Q/1Q2\n");
    assert_eq!(solve("--format svg --unique").await.matches("href=\"#queen\"").count(), 4);
}

#[tokio::test]
async fn solve_completes_a_position() {
    let boards = Home::new().run("solve 8 --queen b4,d5 --format columns").await.ok();
    assert_eq!(boards, "5 1 8 4 2 7 3 6\n5 7 1 4 2 8 6 3\n");
}

#[tokio::test]
async fn solve_lists_every_board_once_and_in_order() {
    let home = Home::new();
    let text = home.run("solve 12 --format columns").await.ok();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 14200);
    assert!(lines.iter().all(|line| is_solution(line, 12)));
    assert!(lines.windows(2).all(|pair| numbers(pair[0]) < numbers(pair[1])));
    let page =
        home.run("solve 12 --format columns --offset 9000 --limit 3 --cache other.db").await.ok();
    assert_eq!(page.lines().collect::<Vec<_>>(), lines[9000..9003]);
}

#[tokio::test]
async fn no_solution_is_an_answer() {
    let home = Home::new();
    for command in ["solve 3", "sample 2", "solve 4 --offset 2"] {
        assert_eq!(home.run(command).await.says(0, "no solution"), "");
    }
    assert_eq!(home.run("find 3").await.ok(), "no solution\n");
    assert_eq!(home.run("solve 0 --format json").await.ok(), "{\"columns\":[]}\n");
}

#[tokio::test]
async fn a_limit_or_a_closed_pipe_ends_a_stream_that_would_take_years() {
    let home = Home::new();
    let text = home.run("solve 24 --limit 3 --format columns").await.ok();
    assert_eq!(text.lines().filter(|line| is_solution(line, 24)).count(), 3);
    let mut solving = home.start("solve 24");
    assert_eq!(solving.line().await, format!("Q{}", ".".repeat(23)));
    solving.close_output();
    let ran = solving.finish().await;
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
}

#[tokio::test]
async fn ctrl_c_ends_a_stream_that_nobody_reads() {
    let home = Home::new();
    let mut solving = home.start("solve 18");
    solving.line().await;
    solving.signal("INT").await;
    assert_eq!(solving.exit().await.code(), Some(1));
}

#[tokio::test]
async fn requests_that_one_output_cannot_hold_are_refused() {
    let home = Home::new();
    home.run("solve 4..6").await.says(2, "takes one problem");
    home.run("find 4 5 --format svg").await.says(2, "takes one problem");
    home.run("find 4 5 --format csv").await.says(2, "takes one problem");
    assert_eq!(home.run("solve 20 --format svg").await.says(2, "fewer with --limit"), "");
}

#[tokio::test]
async fn find_gives_the_same_valid_board_for_a_seed() {
    let find =
        async |flags: &str| Home::new().run(&format!("find 5000 --queen a5000 {flags}")).await.ok();
    let board = find("--seed 7").await;
    assert!(is_solution(board.trim(), 5000) && board.starts_with("1 "));
    assert_eq!(find("--seed 7 --threads 1").await, board);
    assert_ne!(find("--seed 8").await, board);
}

#[tokio::test]
async fn find_carries_a_million_queens() {
    assert!(is_solution(Home::new().run("find 1000000").await.ok().trim(), 1_000_000));
}

#[tokio::test]
async fn find_answers_each_problem() {
    let home = Home::new();
    home.write("one", ".Q..\n....\n....\n....\n");
    assert_eq!(home.run("find one 2").await.ok(), "one\t2 4 1 3\n2\tno solution\n");
    let answers = home.run("find one 2 --json").await.json();
    assert_eq!(answers[0]["board"]["columns"], serde_json::json!([1, 3, 0, 2]));
    assert_eq!(answers[0]["outcome"], "OUTCOME_FOUND");
    assert_eq!(answers[1]["outcome"], "OUTCOME_IMPOSSIBLE");
    assert_eq!(answers[1]["cached"], true);
}

#[tokio::test]
async fn find_explains_with_the_queens_at_fault() {
    let home = Home::new();
    let text = home.run("find 8 --queen a1,c2,h8 --explain").await.ok();
    assert!(text.starts_with("no solution: ") && text.contains("attack each other"), "{text}");
    let answer = home.run("find 6 --queen a6 --explain --json").await.json().remove(0);
    assert_eq!(answer["conflict"]["queens"], serde_json::json!([{"row": 0, "column": 0}]));
    assert_eq!(answer["conflict"]["minimal"], true);
}

#[tokio::test]
async fn rows_that_share_too_few_columns_have_no_solution() {
    let home = Home::new();
    let row = |row| if row % 2 == 0 { ".".repeat(19) + &"*".repeat(21) } else { ".".repeat(40) };
    home.write("crowded", String::from_iter((0..40).map(|number| row(number) + "\n")));
    assert_eq!(home.run("count crowded").await.ok(), "0\n");
    for command in ["solve", "sample"] {
        assert_eq!(home.run(&format!("{command} crowded")).await.says(0, "no solution"), "");
    }
    assert!(home.run("heatmap crowded").await.ok().ends_with("solutions: 0\n"));
    assert!(home.run("find crowded --explain").await.ok().contains("19 columns"));
}

#[tokio::test]
async fn a_distinct_sample_has_no_board_twice() {
    let home = Home::new();
    let lines = async |command| {
        let mut lines = Vec::from_iter(home.run(command).await.ok().lines().map(str::to_owned));
        lines.sort();
        lines
    };
    assert_eq!(
        lines("sample 8 --size 92 --distinct --format csv").await,
        lines("solve 8 --format csv").await
    );
    home.run("sample 8 --size 93 --distinct").await.says(2, "only 92 distinct");
}

#[tokio::test]
async fn samples_are_uniform_and_follow_their_seed() {
    let sample = async |flags: &str| {
        Home::new().run(&format!("sample 8 --size 9200 --format columns {flags}")).await.ok()
    };
    let text = sample("--seed 1").await;
    let mut draws = HashMap::<_, f64>::new();
    text.lines().for_each(|line| *draws.entry(line).or_default() += 1.0);
    assert_eq!(draws.keys().filter(|line| is_solution(line, 8)).count(), 92);
    // The 99.9th percentile of chi-squared with 91 degrees of freedom is 138.4.
    assert!(draws.values().map(|seen| (seen - 100.0).powi(2) / 100.0).sum::<f64>() < 138.4);
    assert_eq!(sample("--seed 1 --kernel portable --threads 1").await, text);
    assert_ne!(sample("--seed 2").await, text);
}

#[tokio::test]
async fn every_line_of_a_heat_map_sums_to_the_count() {
    let home = Home::new();
    let map = async |problem: &str| {
        Vec::from_iter(
            home.run(&format!("heatmap {problem} --format csv")).await.ok().lines().map(numbers),
        )
    };
    assert_eq!(map("8").await[0], [4, 8, 16, 18, 18, 16, 8, 4]);
    assert_eq!(map("8 --queen c5").await[3], [0, 0, 12, 0, 0, 0, 0, 0]);
    for (rows, count) in [(map("8").await, 92), (map("8 --queen c5").await, 12)] {
        for line in 0..8 {
            assert_eq!(rows[line].iter().sum::<i64>(), count);
            assert_eq!(rows.iter().map(|row| row[line]).sum::<i64>(), count);
        }
    }
}

#[tokio::test]
async fn a_heat_map_has_colour_only_when_it_is_wanted() {
    let home = Home::new();
    let map = async |flags: &str| home.run(&format!("heatmap 4 --queen b4 {flags}")).await.ok();
    let plain = " 4   0   1   0   0 \n 3   0   0   0   1 \n 2   1   0   0   0 \n 1   0   0   1   0 \n     \
                 a   b   c   d\nsolutions: 1\n";
    assert_eq!(map("").await, plain);
    assert_eq!(map("--color always").await.matches("\x1b[48;2;").count(), 16);
    assert_eq!(map("--format svg").await.matches(">0</text>").count(), 12);
    assert!(map("--format json").await.contains(r#""count":"1","cached":true"#));
}
