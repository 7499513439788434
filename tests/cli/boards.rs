//! `solve`, `find`, `sample` and `heatmap`.

use std::collections::{HashMap, HashSet};

use crate::sandbox::{Process, Sandbox};

fn numbers(line: &str) -> Vec<i64> {
    line.split([' ', ',']).map(|number| number.parse().unwrap()).collect()
}

/// Whether `line` is a solution of size `n` in the columns format.
fn is_solution(line: &str, n: usize) -> bool {
    let columns = numbers(line);
    let is_distinct = |slope: i64| {
        (0..).zip(&columns).map(|(row, at)| at + slope * row).collect::<HashSet<_>>().len() == n
    };
    columns.len() == n
        && columns.iter().all(|column| (1..=n as i64).contains(column))
        && [-1, 0, 1].into_iter().all(is_distinct)
}

#[test]
fn solve_writes_each_format() {
    let sandbox = Sandbox::new();
    let solve = |flags: &str| sandbox.run(&format!("solve 4 {flags}")).ok();
    let pairs = "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)\n(1, 3)\n(2, 1)\n(3, 4)\n(4, 2)\n";
    assert_eq!(solve("--format pairs"), pairs);
    assert_eq!(solve(""), ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n");
    assert_eq!(solve("--format columns"), "2 4 1 3\n3 1 4 2\n");
    assert_eq!(solve("--format json --limit 1"), "{\"columns\":[1,3,0,2]}\n");
    assert_eq!(solve("--format fen --offset 1"), "2Q1/Q3/3Q/1Q2\n");
    assert_eq!(solve("--format svg --unique").matches("href=\"#queen\"").count(), 4);
}

#[test]
fn solve_completes_a_position() {
    let boards = Sandbox::new().run("solve 8 --queen b4,d5 --format columns").ok();
    assert_eq!(boards, "5 1 8 4 2 7 3 6\n5 7 1 4 2 8 6 3\n");
}

#[test]
fn solve_lists_every_board_once_and_in_order() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("solve 12 --format columns").ok();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 14200);
    assert!(lines.iter().all(|line| is_solution(line, 12)));
    assert!(lines.windows(2).all(|pair| numbers(pair[0]) < numbers(pair[1])));
    let page =
        sandbox.run("solve 12 --format columns --offset 9000 --limit 3 --cache other.db").ok();
    assert_eq!(page.lines().collect::<Vec<_>>(), lines[9000..9003]);
}

#[test]
fn no_solution_is_an_answer() {
    let sandbox = Sandbox::new();
    for command in ["solve 3", "sample 2", "solve 4 --offset 2"] {
        assert_eq!(sandbox.run(command).says(0, "no solution"), "");
    }
    assert_eq!(sandbox.run("find 3").ok(), "no solution\n");
    assert_eq!(sandbox.run("solve 0 --format json").ok(), "{\"columns\":[]}\n");
}

#[test]
fn a_limit_or_a_closed_pipe_ends_a_stream_that_would_take_years() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("solve 24 --limit 3 --format columns").ok();
    assert_eq!(text.lines().filter(|line| is_solution(line, 24)).count(), 3);
    let mut solving = Process::start(&mut sandbox.command("solve 24"));
    assert_eq!(solving.line(), format!("Q{}", ".".repeat(23)));
    solving.close_output();
    let ran = solving.finish();
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn ctrl_c_ends_a_stream_that_nobody_reads() {
    let sandbox = Sandbox::new();
    let mut solving = Process::start(&mut sandbox.command("solve 18"));
    solving.line();
    solving.signal("INT");
    assert_eq!(solving.child.wait().unwrap().code(), Some(1));
}

#[test]
fn requests_that_one_output_cannot_hold_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 4..6").says(2, "takes one problem");
    sandbox.run("find 4 5 --format svg").says(2, "takes one problem");
    assert_eq!(sandbox.run("solve 20 --format svg").says(2, "fewer with --limit"), "");
}

#[test]
fn find_gives_the_same_valid_board_for_a_seed() {
    let find = |flags: &str| Sandbox::new().run(&format!("find 5000 --queen a5000 {flags}")).ok();
    let board = find("--seed 7");
    assert!(is_solution(board.trim(), 5000) && board.starts_with("1 "));
    assert_eq!(find("--seed 7 --threads 1"), board);
    assert_ne!(find("--seed 8"), board);
}

#[test]
fn find_carries_a_million_queens() {
    assert!(is_solution(Sandbox::new().run("find 1000000").ok().trim(), 1_000_000));
}

#[test]
fn find_answers_each_problem() {
    let sandbox = Sandbox::new();
    sandbox.write("one", ".Q..\n....\n....\n....\n");
    assert_eq!(sandbox.run("find one 2").ok(), "one\t2 4 1 3\n2\tno solution\n");
    let answers = sandbox.run("find one 2 --json").json();
    assert_eq!(answers[0]["board"]["columns"], serde_json::json!([1, 3, 0, 2]));
    assert_eq!(answers[0]["outcome"], "OUTCOME_FOUND");
    assert_eq!(answers[1]["outcome"], "OUTCOME_IMPOSSIBLE");
    assert_eq!(answers[1]["cached"], true);
}

#[test]
fn samples_are_uniform_and_follow_their_seed() {
    let sample = |flags: &str| {
        Sandbox::new().run(&format!("sample 8 --size 9200 --format columns {flags}")).ok()
    };
    let text = sample("--seed 1");
    let mut draws = HashMap::<_, f64>::new();
    text.lines().for_each(|line| *draws.entry(line).or_default() += 1.0);
    assert_eq!(draws.keys().filter(|line| is_solution(line, 8)).count(), 92);
    // The 99.9th percentile of chi-squared with 91 degrees of freedom is 138.4.
    assert!(draws.values().map(|seen| (seen - 100.0).powi(2) / 100.0).sum::<f64>() < 138.4);
    assert_eq!(sample("--seed 1 --kernel portable --threads 1"), text);
    assert_ne!(sample("--seed 2"), text);
}

#[test]
fn every_line_of_a_heat_map_sums_to_the_count() {
    let sandbox = Sandbox::new();
    let map = |problem: &str| -> Vec<_> {
        sandbox.run(&format!("heatmap {problem} --format csv")).ok().lines().map(numbers).collect()
    };
    assert_eq!(map("8")[0], [4, 8, 16, 18, 18, 16, 8, 4]);
    assert_eq!(map("8 --queen c5")[3], [0, 0, 12, 0, 0, 0, 0, 0]);
    for (rows, count) in [(map("8"), 92), (map("8 --queen c5"), 12)] {
        for line in 0..8 {
            assert_eq!(rows[line].iter().sum::<i64>(), count);
            assert_eq!(rows.iter().map(|row| row[line]).sum::<i64>(), count);
        }
    }
}

#[test]
fn a_heat_map_has_colour_only_when_it_is_wanted() {
    let sandbox = Sandbox::new();
    let map = |flags: &str| sandbox.run(&format!("heatmap 4 --queen b4 {flags}")).ok();
    let plain = " 4   0   1   0   0 \n 3   0   0   0   1 \n 2   1   0   0   0 \n 1   0   0   1   0 \n     \
                 a   b   c   d\nsolutions: 1\n";
    assert_eq!(map(""), plain);
    assert_eq!(map("--color always").matches("\x1b[48;2;").count(), 16);
    assert_eq!(map("--format svg").matches(">0</text>").count(), 12);
    assert!(map("--format json").contains(r#""count":"1","cached":true"#));
}
