//! `count`, and what all commands share. The counts are from OEIS A000170, A002562 and A059963.

use crate::support::{Home, Process};

#[tokio::test]
async fn one_problem_prints_the_bare_count() {
    let home = Home::new();
    for ran in [
        home.pipe("8\n", "count").await,
        home.run("count 8").await,
        home.pipe("8", "count -").await,
    ] {
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.ok(), "92\n");
    }
}

#[tokio::test]
async fn a_range_prints_a_line_for_each_size() {
    let home = Home::new();
    assert_eq!(home.run("count 0..4 12").await.ok(), "0\t1\n1\t1\n2\t0\n3\t0\n4\t2\n12\t14200\n");
    assert_eq!(home.run("count 1 6 8 --unique").await.ok(), "1\t1\n6\t1\n8\t12\n");
}

#[tokio::test]
async fn a_bad_size_gets_a_clear_error() {
    let home = Home::new();
    for (size, message) in [
        ("", "the input is empty"),
        ("-1", "n is -1, but must be from 0 to 32"),
        ("33", "n is 33, but must be from 0 to 32"),
        ("2147483647", "n is 2147483647, but must be from 0 to 32"),
        ("99999999999999999999", "too large"),
        ("eight", "'eight' is not a size"),
        ("8.5", "not a whole number"),
        ("9..4", "write 4..9"),
    ] {
        assert_eq!(home.run(&format!("count {size}")).await.says(2, message), "");
    }
}

#[tokio::test]
async fn a_count_past_the_direct_limit_points_to_jobs() {
    let home = Home::new();
    home.run("count 30").await.says(1, "nqueens job start 30");
    let mut limited = home.command("count 7 6");
    let ran = Process::run(limited.env("NQUEENS_MAX_DIRECT_N", "6")).await;
    assert_eq!(ran.says(1, "--max-direct-n"), "6\t4\n");
}

#[tokio::test]
async fn the_cache_serves_a_second_run_unless_told_otherwise() {
    let home = Home::new();
    let count =
        async |flags: &str| home.run(&format!("count 9 --json {flags}")).await.json().remove(0);
    home.run("count 9 --cached-only").await.says(1, "not in the cache");
    let first = count("--kernel portable --threads 1").await;
    assert_eq!((&first["n"], &first["count"]), (&9.into(), &"352".into()));
    assert_eq!(first["cached"], false);
    assert_eq!(count("--cached-only").await["provenance"]["kernel"], "portable");
    assert_eq!(count("--recompute").await["cached"], false);
    assert_eq!(count("").await["provenance"]["confirmations"], 1);
    assert_eq!(count("--double-check").await["provenance"]["double_checked"], true);
}

#[tokio::test]
async fn a_plan_version_is_passed_on_and_an_unknown_one_is_bad_input() {
    let home = Home::new();
    let method = async |flags: &str| {
        let answer = home.run(&format!("count 17 --json {flags}")).await.json().remove(0);
        assert_eq!((&answer["count"], &answer["cached"]), (&"95815104".into(), &false.into()));
        answer["provenance"]["method"].clone()
    };
    assert_eq!([method("").await, method("--plan-version 1").await], ["colours", "join"]);
    let server = home.serve("").await;
    let address = &server.address;
    home.write("in.csv", "n\n8\n");
    let job = format!("job start 8 --server {address}");
    for command in ["count 8", "estimate 8", "batch in.csv", "part 8 --index 0 --of 1 -o p", &job] {
        let run = async |version| home.run(&format!("{command} --plan-version {version}")).await;
        run(1).await.ok();
        run(99).await.says(2, "plan_version is 99, but must be from 1 to 2");
        run(0).await.says(2, "expected a whole number from 1");
    }
}

#[tokio::test]
async fn a_queen_in_the_first_row_gives_the_published_counts() {
    let home = Home::new();
    for (file, count) in ('a'..='h').zip([4, 8, 16, 18, 18, 16, 8, 4]) {
        assert_eq!(home.run(&format!("count 8 --queen {file}8")).await.ok(), format!("{count}\n"));
    }
    assert_eq!(home.run("count 8 --block a1,a8 --block h1 --block h8").await.ok(), "76\n");
    home.run("count 8 --queen i1").await.says(2, "i1 is off the 8 × 8 board");
    home.run("count 8 --queen 4b").await.says(2, "not a chess square");
}

#[tokio::test]
async fn queens_that_attack_each_other_give_zero_and_are_named() {
    let ran = Home::new().run("count 8 --queen a1 --queen c3 --queen d8").await;
    assert_eq!(
        ran.says(0, "c3 (row 6, column 3) and a1 (row 8, column 1) attack each other"),
        "0\n"
    );
}

#[tokio::test]
async fn a_server_answers_in_place_of_the_local_cache() {
    let here = Home::new();
    let there = Home::new();
    let server = there.serve("").await;
    let address = server.address.clone();
    assert_eq!(here.run(&format!("count 10 --server http://{address}")).await.ok(), "724\n");
    let mut command = here.command("count 10 --cached-only --threads 1");
    let ran = Process::run(command.env("NQUEENS_SERVER", &address)).await;
    assert_eq!(ran.says(0, "--threads has no effect"), "724\n");
    assert!(!here.path("cache.db").exists());
    here.run(&format!("serve --listen {address}")).await.says(1, "cannot listen on");
    here.run(&format!("count 8 --server ftp://{address}")).await.says(2, "must be like http://");
    server.stop().await;
    here.run(&format!("count 8 --server {address}")).await.says(1, "no server answers");
}

#[tokio::test]
async fn ctrl_c_ends_a_long_count() {
    let home = Home::new();
    let mut counting = home.start("count 4 26 --max-direct-n 26 --max-call-time 1000days");
    assert_eq!(counting.line().await, "4\t2");
    counting.signal("INT").await;
    assert_eq!(counting.finish().await.says(1, "interrupted"), "");
}

#[tokio::test]
async fn every_command_has_help() {
    let home = Home::new();
    let help = home.run("--help").await.ok();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    assert!(names.contains(&"count") && names.contains(&"merge"), "{help}");
    for name in names {
        let help = home.run(&format!("{name} --help")).await.ok();
        assert!(help.contains(&format!("Usage: nqueens {name}")), "{help}");
    }
}

#[tokio::test]
async fn what_is_skipped_is_reported() {
    let home = Home::new();
    let line = home.pipe("Nauck\n8\nEasy\n", "count --json").await.says(0, "2 lines are skipped");
    let skipped = serde_json::json!({"count": 2, "first_line": 1, "first_text": "Nauck"});
    assert_eq!(line.parse::<serde_json::Value>().unwrap()["skipped"], skipped);
    home.pipe("Sizes\nn,score\n4,17\n", "batch").await.says(0, "line 1, 'Sizes', is skipped");
    home.pipe("n,score\n4,17\n", "batch").await.says(0, "'score' is passed through unread");
}
