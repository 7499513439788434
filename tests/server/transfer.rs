//! Export and import.

use serde_json::json;
use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::seals;
use crate::support::proto::*;
use crate::support::{Server, serve};

/// Asks a question of every kind, and says which were answered from the cache.
async fn ask_everything(server: &Server) -> Vec<bool> {
    let sample = SampleRequest { n: Some(7), size: 5, seed: u64::MAX, ..Default::default() };
    vec![
        server.count(empty(0)).await.cached,
        server.count(constrained(9, queens(&[(1, 2)]))).await.cached,
        server.count(CountRequest { unique: true, ..empty(10) }).await.cached,
        server.batches(packed(6)).await.unwrap()[0].cached,
        server.batches(StreamSolutionsRequest { unique: true, ..packed(8) }).await.unwrap()[0]
            .cached,
        server.find(3, None, 0).await.cached,
        server.find(12, None, 4).await.cached,
        server.find(100, queens(&[(0, 7)]), 0).await.cached,
        all(server.queens().sample(sample).await).await.unwrap()[0].cached,
    ]
}

async fn full_export() -> String {
    let server = serve("").await;
    assert!(!ask_everything(&server).await.contains(&true));
    server.export().await
}

#[tokio::test]
async fn an_import_into_an_empty_cache_makes_everything_a_hit_and_can_be_repeated() {
    let export = full_export().await;
    let server = serve("").await;
    let results = export.lines().count() as u64 - 2;
    let first = server.import(&export).await.unwrap();
    assert_eq!((first.imported, first.already_present), (results, 0));
    assert!(!ask_everything(&server).await.contains(&false));
    assert!(server.count(empty(6)).await.provenance.unwrap().imported);
    let stats = server.stats().await;
    assert_eq!((stats.imported, stats.finds, stats.board_lists), (results, 3, 3));

    let again = server.import(&export.replace('\n', "\r\n")).await.unwrap();
    assert_eq!((again.imported, again.already_present), (0, results));
}

#[tokio::test]
async fn other_tools_can_read_and_verify_an_export() {
    let export = full_export().await;
    let lines = seals::values(&export);
    assert_eq!(seals::export(&lines), export);
    let unique = lines.iter().find(|it| it["kind"] == "unique_count" && it["n"] == 10).unwrap();
    assert_eq!((&unique["count"], &unique["matrix"][0]), (&json!("92"), &json!("..........")));
}

#[tokio::test]
async fn a_truncated_or_edited_export_changes_nothing_and_says_why() {
    let export = full_export().await;
    let server = serve("").await;
    let lines = Vec::from_iter(export.split_inclusive('\n'));
    let mut impossible = seals::values(&export);
    impossible.iter_mut().find(|line| line["kind"] == "boards").unwrap()["count"] = json!("5");
    for (file, why) in [
        (String::new(), "empty"),
        ("n,count\n8,92\n".to_owned(), "not an nqueens-cache header"),
        (export.replacen("\"version\":1", "\"version\":2", 1), "version 2"),
        (export[..export.len() - 30].to_owned(), "cut short"),
        (lines[..lines.len() - 1].concat(), "truncated"),
        (export.replace("\"count\":\"92\"", "\"count\":\"93\""), "line 4 fails its checksum"),
        ([&lines[..2], &lines[3..]].concat().concat(), "line 3 fails its checksum"),
        (export.repeat(2), "goes on after its end"),
        (seals::export(&impossible), "not a possible result"),
    ] {
        let outcome = server.import(&file).await;
        assert!(outcome.as_ref().unwrap_err().message().contains(why), "{why}: {outcome:?}");
        assert_eq!(failure(outcome), Failure::new(Code::InvalidArgument, "INVALID_EXPORT"));
        assert_eq!(server.check().await.rows_checked, 0);
    }
}

#[tokio::test]
async fn an_import_that_contradicts_the_cache_is_reported_and_changes_nothing() {
    let export = full_export().await;
    let server = serve("").await;
    server.plant(6, 5, 0).await;
    let outcome = server.import(&export).await;
    let message = outcome.as_ref().unwrap_err().message();
    assert!(message.contains("n = 6: the cache has 5 and the export 4"), "{message}");
    assert_eq!(failure(outcome), Failure::new(Code::FailedPrecondition, "IMPORT_CONFLICT"));
    assert_eq!((server.check().await.rows_checked, &*server.count(empty(6)).await.count), (1, "5"));
}

#[tokio::test]
async fn an_export_taken_during_writes_is_whole() {
    let server = serve("").await;
    let other = serve("").await;
    let write = async {
        let mut dice = Dice(4);
        loop {
            server.count(constrained(8, dice.constraints(8))).await;
        }
    };
    let carry = async {
        while other.stats().await.counts < 50 {
            other.import(&server.export().await).await.unwrap();
        }
    };
    tokio::select! { () = write => (), () = carry => () }
    assert_eq!(other.check().await.fault_count, 0);
}
