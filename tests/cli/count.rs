//! `count`, and what all commands share. The counts are from OEIS A000170, A002562 and A059963.

use crate::sandbox::{Process, Sandbox};

#[test]
fn one_problem_prints_the_bare_count() {
    let sandbox = Sandbox::new();
    for ran in [sandbox.pipe("8\n", "count"), sandbox.run("count 8"), sandbox.pipe("8", "count -")]
    {
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.ok(), "92\n");
    }
}

#[test]
fn a_range_prints_a_line_for_each_size() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("count 0..4 12").ok(), "0\t1\n1\t1\n2\t0\n3\t0\n4\t2\n12\t14200\n");
    assert_eq!(sandbox.run("count 1 6 8 --unique").ok(), "1\t1\n6\t1\n8\t12\n");
}

#[test]
fn a_bad_size_gets_a_clear_error() {
    let sandbox = Sandbox::new();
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
        assert_eq!(sandbox.run(&format!("count {size}")).says(2, message), "");
    }
}

#[test]
fn a_count_past_the_direct_limit_points_to_jobs() {
    let sandbox = Sandbox::new();
    sandbox.run("count 30").says(1, "nqueens job start 30");
    let mut limited = sandbox.command("count 7 6");
    let ran = Process::start(limited.env("NQUEENS_MAX_DIRECT_N", "6")).finish();
    assert_eq!(ran.says(1, "--max-direct-n"), "6\t4\n");
}

#[test]
fn the_cache_serves_a_second_run_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    let count = |flags: &str| sandbox.run(&format!("count 9 --json {flags}")).json().remove(0);
    sandbox.run("count 9 --cached-only").says(1, "not in the cache");
    let first = count("--kernel portable --threads 1");
    assert_eq!((&first["n"], &first["count"]), (&9.into(), &"352".into()));
    assert_eq!(first["cached"], false);
    assert_eq!(count("--cached-only")["provenance"]["kernel"], "portable");
    assert_eq!(count("--recompute")["cached"], false);
    assert_eq!(count("")["provenance"]["confirmations"], 1);
    assert_eq!(count("--double-check")["provenance"]["double_checked"], true);
}

#[test]
fn a_plan_version_is_passed_on_and_an_unknown_one_is_bad_input() {
    let sandbox = Sandbox::new();
    let method = |flags: &str| {
        let answer = sandbox.run(&format!("count 17 --json {flags}")).json().remove(0);
        assert_eq!((&answer["count"], &answer["cached"]), (&"95815104".into(), &false.into()));
        answer["provenance"]["method"].clone()
    };
    assert_eq!([method(""), method("--plan-version 1")], ["colours", "join"]);
    let (_server, address) = sandbox.serve("");
    sandbox.write("in.csv", "n\n8\n");
    let job = format!("job start 8 --server {address}");
    for command in ["count 8", "estimate 8", "batch in.csv", "part 8 --index 0 --of 1 -o p", &job] {
        let run = |version| sandbox.run(&format!("{command} --plan-version {version}"));
        run(1).ok();
        run(99).says(2, "plan_version is 99, but must be from 1 to 2");
        run(0).says(2, "expected a whole number from 1");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_cache_is_in_the_users_cache_folder() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("count 6");
    command.env_remove("NQUEENS_CACHE").env("HOME", sandbox.path("home"));
    assert_eq!(Process::start(&mut command).finish().ok(), "4\n");
    assert_eq!(
        sandbox.run("count 6 --cached-only --cache home/.cache/nqueens/cache.db").ok(),
        "4\n"
    );
}

#[test]
fn a_queen_in_the_first_row_gives_the_published_counts() {
    let sandbox = Sandbox::new();
    let count = |file| sandbox.run(&format!("count 8 --queen {file}8")).ok().trim().to_owned();
    assert_eq!(('a'..='h').map(count).collect::<Vec<_>>().join(" "), "4 8 16 18 18 16 8 4");
    assert_eq!(sandbox.run("count 8 --block a1,a8 --block h1 --block h8").ok(), "76\n");
    sandbox.run("count 8 --queen i1").says(2, "i1 is off the 8 × 8 board");
    sandbox.run("count 8 --queen 4b").says(2, "not a chess square");
}

#[test]
fn queens_that_attack_each_other_give_zero_and_are_named() {
    let ran = Sandbox::new().run("count 8 --queen a1 --queen c3 --queen d8");
    assert_eq!(
        ran.says(0, "c3 (row 6, column 3) and a1 (row 8, column 1) attack each other"),
        "0\n"
    );
}

#[test]
fn a_server_answers_in_place_of_the_local_cache() {
    let (here, there) = (Sandbox::new(), Sandbox::new());
    let (server, address) = there.serve("");
    assert_eq!(here.run(&format!("count 10 --server http://{address}")).ok(), "724\n");
    let mut command = here.command("count 10 --cached-only --threads 1");
    let ran = Process::start(command.env("NQUEENS_SERVER", &address)).finish();
    assert_eq!(ran.says(0, "--threads has no effect"), "724\n");
    assert!(!here.path("cache.db").exists());
    here.run(&format!("serve --listen {address}")).says(1, "cannot listen on");
    here.run(&format!("count 8 --server ftp://{address}")).says(2, "must be like http://");
    server.signal("TERM");
    server.finish().ok();
    here.run(&format!("count 8 --server {address}")).says(1, "no server answers");
}

#[test]
fn ctrl_c_ends_a_long_count() {
    let sandbox = Sandbox::new();
    let mut counting = Process::start(
        &mut sandbox.command("count 4 26 --max-direct-n 26 --max-call-time 1000days"),
    );
    assert_eq!(counting.line(), "4\t2");
    counting.signal("INT");
    assert_eq!(counting.finish().says(1, "interrupted"), "");
}

#[test]
fn every_command_has_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").ok();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    assert!(names.contains(&"count") && names.contains(&"merge"), "{help}");
    for name in names {
        let help = sandbox.run(&format!("{name} --help")).ok();
        assert!(help.contains(&format!("Usage: nqueens {name}")), "{help}");
    }
}
