//! Arguments that people type by mistake, and the help that they then read.

use crate::support::{Home, Process};

#[tokio::test]
async fn a_slip_gets_a_pointer_and_no_answer() {
    let home = Home::new();
    for (arguments, pointer) in [
        ("count 8 --queen b4 d5", "--queen b4,d5"),
        ("solve 8 --queen b4 d5", "--queen b4,d5"),
        ("count 4-8", "4..8"),
        ("solve 8 --json", "--format json"),
        ("count 8 --queen 4,1", "--base"),
        ("9", "`nqueens count 9`"),
        ("count -n 9", "`nqueens count 9`"),
        ("list 9", "`nqueens solve 9`"),
        ("solve 9 --first", "`nqueens solve 9 --limit 1`"),
        ("check 2 4 1 3", "in quotes"),
        ("check boards.txt", "no file that exists"),
        ("check a1", "no file that exists"),
    ] {
        assert_eq!(home.run(arguments).await.says(2, pointer), "", "{arguments}");
    }
}

#[tokio::test]
async fn check_takes_a_board_as_its_argument() {
    let home = Home::new();
    for (board, status) in
        [("2 4 1 3", 0), ("b4 d3 a2 c1", 0), ("1Q2/3Q/Q3/2Q1", 0), ("1 2 3 4", 3)]
    {
        let verdict = Process::run(home.command("check").arg(board)).await.says(status, "");
        assert!(verdict.contains(if status == 0 { "1 valid" } else { "1 invalid" }), "{verdict}");
    }
}

#[tokio::test]
async fn short_help_fits_a_screen_and_long_help_has_what_applies() {
    let home = Home::new();
    let help =
        async |words: &str| Process::run(home.command(words).env("COLUMNS", "80")).await.ok();
    let all = help("--help").await;
    let listed = all.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.take_while(|line| !line.is_empty()).filter_map(|line| line[2..].split(' ').next());
    let commands = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)));
    assert!(commands.contains(&"completions"));
    for command in commands.into_iter().chain(["", "job start", "cache export"]) {
        let short = help(&format!("{command} -h")).await;
        assert!(short.lines().count() <= 25 && !short.contains("--server <"), "{short}");
    }
    assert!(help("count --help").await.contains("--max-direct-n"));
    assert!(!help("cache stats --help").await.contains("--max-direct-n"));
}
