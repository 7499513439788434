//! `cache`.

use std::fs;

use crate::sandbox::Sandbox;

/// A sandbox whose cache has five counts and is exported to export.jsonl.
fn exported() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("count 6..10").ok();
    assert_eq!(sandbox.run("cache export --out export.jsonl").ok(), "");
    sandbox
}

#[test]
fn an_export_makes_everything_a_hit_elsewhere() {
    let sandbox = exported();
    let export = sandbox.read("export.jsonl");
    assert_eq!(sandbox.run("cache export").ok(), export);
    let elsewhere = Sandbox::new();
    assert_eq!(elsewhere.pipe(&export, "cache import").ok(), "5 imported, 0 already present\n");
    let answers = elsewhere.run("count 6..10 --cached-only --json").json();
    assert!(answers.iter().all(|answer| answer["provenance"]["imported"] == true));
    assert_eq!(answers[4]["count"], "724");

    let from_windows = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    let utf16: Vec<_> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    elsewhere.write("utf16.jsonl", utf16);
    assert_eq!(elsewhere.run("cache import utf16.jsonl").ok(), "0 imported, 5 already present\n");
}

#[test]
fn a_truncated_or_edited_export_changes_nothing() {
    let export = exported().read("export.jsonl");
    let without_end = &export[..export.trim_end().rfind('\n').unwrap() + 1];
    let sandbox = Sandbox::new();
    for damaged in [without_end, &export[..export.len() / 2], &export.replace("\"724\"", "\"725\"")]
    {
        sandbox.write("damaged.jsonl", damaged);
        sandbox.run("cache import damaged.jsonl").says(2, "damaged.jsonl: ");
        assert_eq!(sandbox.run("cache stats --json").json()[0]["counts"], 0);
    }
}

#[test]
fn an_export_never_replaces_a_cache() {
    let sandbox = exported();
    sandbox.run("cache export --out cache.db").says(2, "is a database");
    assert_eq!(sandbox.run("count 8 --cached-only").ok(), "92\n");
}

#[test]
fn stats_say_what_is_stored() {
    let sandbox = exported();
    let (_server, address) = sandbox.serve("--max-cache-size 5MiB");
    let stats = sandbox.run(&format!("cache --server {address} stats --json")).json().remove(0);
    assert_eq!((&stats["counts"], &stats["max_size_bytes"]), (&5.into(), &(5 << 20).into()));
    let text = sandbox.run("cache stats").ok();
    assert!(text.lines().any(|line| line.split_whitespace().eq(["counts", "5"])), "{text}");
}

#[test]
fn check_finds_a_changed_digit() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("count 14").ok(), "365596\n");
    assert_eq!(sandbox.run("cache check").ok(), "1 rows checked, 0 faults\n");
    let mut bytes = fs::read(sandbox.path("cache.db")).unwrap();
    let count = bytes.windows(6).position(|text| text == b"365596").unwrap();
    bytes[count] = b'4';
    sandbox.write("cache.db", bytes);
    assert!(sandbox.run("cache check").says(1, "").ends_with("1 rows checked, 1 faults\n"));
    assert_eq!(sandbox.run("count 14").ok(), "365596\n");
}
