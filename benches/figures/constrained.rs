//! The cost of constraints, offsets and finds.

use std::path::PathBuf;

use crate::program::{output, square};
use crate::report::{Timed, cost, figure, medians, speed, timed};
use crate::setup::Setup;
use crate::support::proto::{Constraints, FindRequest, Outcome, Square, StreamSolutionsRequest};
use crate::support::{Home, Server};

pub async fn counts_and_offsets(setup: &Setup) {
    let [empty, blocked, offset] = medians(setup.rounds, async || {
        let server = setup.serve("--threads 1").await;
        let request = StreamSolutionsRequest {
            n: Some(18),
            offset: 600_000_000,
            limit: Some(1),
            ..Default::default()
        };
        let first = async {
            server.queens().stream_solutions(request).await.unwrap().into_inner().message().await
        };
        let Timed { seconds: offset, value: batch } = timed(first).await;
        assert_eq!(batch.unwrap().unwrap().boards.len(), 1);
        let blocked = Constraints { blocked: vec![square(5, 8)], ..Default::default() };
        [
            server.recount(18, None).await.seconds,
            server.recount(18, Some(blocked)).await.seconds,
            offset,
        ]
    })
    .await;
    cost("n = 18 with one blocked square", blocked, "the empty board", empty);
    cost("board 600,000,000 of n = 18", offset, "a count", empty);
}

/// Finds a board with these `queens`, which the cache must not have.
async fn find(server: &Server, n: i32, queens: Vec<Square>) -> Timed<Vec<i32>> {
    let request = FindRequest {
        n: Some(n),
        constraints: Some(Constraints { queens, ..Default::default() }),
        ..Default::default()
    };
    let Timed { seconds, value: response } = timed(server.queens().find(request)).await;
    let response = response.unwrap().into_inner();
    assert_eq!((response.outcome(), response.cached), (Outcome::Found, false));
    Timed { seconds, value: response.board.unwrap().columns }
}

/// Random queens that do not attack each other, chosen with no solution in mind.
fn random_queens(n: i32, count: usize) -> Vec<Square> {
    let mut random = crate::pipelines::random_below(1);
    let mut queens: Vec<(i32, i32)> = Vec::new();
    while queens.len() < count {
        let row = random(n);
        let column = random(n);
        let is_safe =
            |&(r, c): &(i32, i32)| r != row && c != column && r.abs_diff(row) != c.abs_diff(column);
        if queens.iter().all(is_safe) {
            queens.push((row, column));
        }
    }
    queens.into_iter().map(|(row, column)| square(row, column)).collect()
}

pub async fn large_finds(setup: &Setup) {
    let [small, large, half, nearly] = medians(3 * setup.rounds, async || {
        let server = setup.serve("--threads 1").await;
        let solution = (0..).zip(find(&server, 2500, Vec::new()).await.value);
        let given =
            solution.filter(|(row, _)| row % 167 != 0).map(|(row, column)| square(row, column));
        [
            find(&server, 100_000, Vec::new()).await.seconds,
            find(&server, 1_000_000, Vec::new()).await.seconds,
            find(&server, 1000, random_queens(1000, 500)).await.seconds,
            find(&server, 2500, given.collect()).await.seconds,
        ]
    })
    .await;
    cost("n = 1,000,000", large, "n = 100,000", small);
    figure("n = 1,000 with 500 random queens", format!("{half:.4} s"));
    figure("n = 2,500 with 15 free rows", format!("{nearly:.4} s"));
}

pub async fn against_fewest(setup: &Setup) {
    let Some(folder) = &setup.blocked else { return figure("not run", "give --blocked") };
    let entries = folder.canonicalize().unwrap().read_dir().unwrap();
    let files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    let find = async |threads: usize| {
        let home = Home::new();
        let mut command = setup.nqueens(&home, &format!("find --json --threads {threads}"));
        timed(async { output(command.args(&files)) }).await
    };
    let [one, two, theirs] = medians(setup.rounds, async || {
        let Timed { seconds: one, value: answers } = find(1).await;
        let two = find(2).await.seconds;
        let Some(mut fewest) = setup.yardstick("fewest") else { return [one, two, f64::NAN] };
        let Timed { seconds: theirs, value: verdicts } =
            timed(async { output(fewest.args(&files)) }).await;
        let found_by_us = answers.lines().map(|line| line.contains("FOUND"));
        let found_by_them = verdicts.lines().map(|line| line.ends_with("true"));
        assert!(found_by_us.eq(found_by_them));
        [one, two, theirs]
    })
    .await;
    speed(format!("{} files on one thread", files.len()), one, "fewest", theirs);
    speed("one file at a time on two threads", two, "one thread", one);
}
