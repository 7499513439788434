//! `cache`.

use std::fs;

use crate::support::Home;

/// A home whose cache has five counts and is exported to export.jsonl.
async fn exported() -> Home {
    let home = Home::new();
    home.run("count 6..10").await.ok();
    assert_eq!(home.run("cache export --out export.jsonl").await.ok(), "");
    home
}

#[tokio::test]
async fn an_export_makes_everything_a_hit_elsewhere() {
    let home = exported().await;
    let export = home.read("export.jsonl");
    assert_eq!(home.run("cache export").await.ok(), export);
    let elsewhere = Home::new();
    assert_eq!(
        elsewhere.pipe(&export, "cache import").await.ok(),
        "5 imported, 0 already present\n"
    );
    let answers = elsewhere.run("count 6..10 --cached-only --json").await.json();
    assert!(answers.iter().all(|answer| answer["provenance"]["imported"] == true));
    assert_eq!(answers[4]["count"], "724");

    let from_windows = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    let utf16: Vec<_> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    elsewhere.write("utf16.jsonl", utf16);
    assert_eq!(
        elsewhere.run("cache import utf16.jsonl").await.ok(),
        "0 imported, 5 already present\n"
    );
}

#[tokio::test]
async fn a_truncated_or_edited_export_changes_nothing() {
    let export = exported().await.read("export.jsonl");
    let without_end = &export[..export.trim_end().rfind('\n').unwrap() + 1];
    let home = Home::new();
    for damaged in [without_end, &export[..export.len() / 2], &export.replace("\"724\"", "\"725\"")]
    {
        home.write("damaged.jsonl", damaged);
        home.run("cache import damaged.jsonl").await.says(2, "damaged.jsonl: ");
        assert_eq!(home.run("cache stats --json").await.json()[0]["counts"], 0);
    }
}

#[tokio::test]
async fn an_export_never_replaces_a_cache() {
    let home = exported().await;
    home.run("cache export --out cache.db").await.says(2, "is a database");
    assert_eq!(home.run("count 8 --cached-only").await.ok(), "92\n");
}

#[tokio::test]
async fn stats_say_what_is_stored() {
    let home = exported().await;
    let server = home.serve("--max-cache-size 5MiB").await;
    let address = &server.address;
    let stats = home.run(&format!("cache --server {address} stats --json")).await.json().remove(0);
    assert_eq!((&stats["counts"], &stats["max_size_bytes"]), (&5.into(), &(5 << 20).into()));
    let text = home.run("cache stats").await.ok();
    assert!(text.lines().any(|line| line.split_whitespace().eq(["counts", "5"])), "{text}");
}

#[tokio::test]
async fn check_finds_a_changed_digit() {
    let home = Home::new();
    assert_eq!(home.run("count 14").await.ok(), "365596\n");
    assert_eq!(home.run("cache check").await.ok(), "1 rows checked, 0 faults\n");
    let mut bytes = fs::read(home.path("cache.db")).unwrap();
    let count = bytes.windows(6).position(|text| text == b"365596").unwrap();
    bytes[count] = b'4';
    home.write("cache.db", bytes);
    assert!(home.run("cache check").await.says(1, "").ends_with("1 rows checked, 1 faults\n"));
    assert_eq!(home.run("count 14").await.ok(), "365596\n");
}
