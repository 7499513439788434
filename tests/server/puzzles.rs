//! Generate and Check. Puzzles and answers themselves are tested beside the solver and the reader.

use std::collections::HashSet;

use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::check_item::Answer;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Server, poll_until, serve};

fn of_size(n: i32, size: u64) -> GenerateRequest {
    GenerateRequest { n: Some(n), size, seed: 1, ..Default::default() }
}

/// All that a Generate call sent.
struct Generated {
    puzzles: Vec<Puzzle>,
    /// Why there are fewer puzzles than were asked for. It is empty if there are not.
    shortfall: String,
}

async fn generate(server: &Server, request: GenerateRequest) -> Generated {
    let mut puzzles = Vec::new();
    let mut shortfall = String::new();
    for batch in all(server.queens().generate(request).await).await.unwrap() {
        assert_eq!(batch.first_index, puzzles.len() as u64);
        puzzles.extend(batch.puzzles);
        shortfall = batch.shortfall;
    }
    Generated { puzzles, shortfall }
}

/// The least of a board's eight rotations and reflections.
fn least_image(board: &[String]) -> Vec<Vec<u8>> {
    let mut rows = Vec::from_iter(board.iter().map(|it| it.clone().into_bytes()));
    let mut images = vec![];
    for _ in 0..4 {
        rows = Vec::from_iter((0..rows.len()).map(|at| rows.iter().map(|row| row[at]).collect()));
        images.push(rows.clone());
        rows.reverse();
        images.push(rows.clone());
    }
    images.into_iter().min().unwrap()
}

#[tokio::test]
async fn a_seed_gives_the_same_distinct_puzzles_on_any_number_of_threads() {
    let one = serve("--threads 1").await;
    let three = serve("--threads 3 --kernel portable").await;
    for (n, clues) in [(9, Clues::Unspecified), (12, Clues::Unspecified), (7, Clues::Blocked)] {
        let request = |size| GenerateRequest { clues: clues.into(), ..of_size(n, size) };
        let Generated { puzzles, shortfall } = generate(&three, request(340)).await;
        assert_eq!((puzzles.len(), &*shortfall), (340, ""));
        assert_eq!(generate(&one, request(150)).await.puzzles, puzzles[..150]);
        assert_ne!(
            generate(&one, GenerateRequest { seed: 2, ..request(5) }).await.puzzles,
            puzzles[..5]
        );
        let images = HashSet::<_>::from_iter(puzzles.iter().map(|it| least_image(&it.board)));
        let keys = HashSet::<_>::from_iter(puzzles.iter().map(|it| &it.key));
        assert_eq!((images.len(), keys.len()), (340, 340));
    }
}

#[tokio::test]
async fn where_few_puzzles_exist_every_seed_gives_them_all_and_says_so() {
    let server = serve("").await;
    let mut keys = Vec::new();
    for seed in [1, 2] {
        let Generated { puzzles, shortfall } =
            generate(&server, GenerateRequest { seed, ..of_size(7, 1000) }).await;
        assert_eq!(shortfall, format!("only {} of the 1000 puzzles exist", puzzles.len()));
        keys.push(HashSet::<_>::from_iter(puzzles.into_iter().map(|it| it.key)));
    }
    assert!(keys[0] == keys[1] && keys[0].len() > 10);
    let Generated { puzzles: none, shortfall } =
        generate(&server, GenerateRequest { min_difficulty: 9, ..of_size(13, 1) }).await;
    assert!(none.is_empty() && shortfall.contains("rare or do not exist"));
}

#[tokio::test]
async fn a_difficulty_chooses_among_the_same_puzzles() {
    let server = serve("").await;
    let mut any = generate(&server, of_size(10, 200)).await.puzzles;
    any.retain(|it| it.difficulty == 1);
    let chosen = GenerateRequest { min_difficulty: 1, max_difficulty: Some(1), ..of_size(10, 20) };
    assert_eq!(generate(&server, chosen).await.puzzles, any[..20]);
    for wrong in [
        GenerateRequest { min_difficulty: 2, ..chosen },
        GenerateRequest { clues: Clues::Blocked.into(), ..of_size(21, 1) },
        of_size(3, 1),
        of_size(65, 1),
        of_size(8, 1_000_001),
    ] {
        let refusal = failure(all(server.queens().generate(wrong).await).await);
        assert_eq!(refusal, Failure::new(Code::InvalidArgument, "INVALID_FIELD"));
    }
}

#[tokio::test]
async fn each_answer_gets_its_own_mark() {
    let server = serve("").await;
    let item = |answer| CheckItem { n: Some(4), constraints: blocked(&[(0, 2)]), answer };
    let text = |text: &str| item(Some(Answer::Text(text.into())));
    let board = |columns: &[i32]| {
        item(Some(Answer::Board(Board { columns: columns.into(), rows: vec![] })))
    };
    let cases = [
        (board(&[1, 3, 0, 2]), Verdict::Valid, ""),
        (board(&[2, 4, 1, 3]), Verdict::Invalid, "off"),
        (board(&[2, 0, 3, 1]), Verdict::Invalid, "c4"),
        (text("Not [2, 0, 3, 1], but \\boxed{b4 d3 a2 c1}."), Verdict::Valid, ""),
        (text("..*.\n....\n....\n....\nis too hard."), Verdict::NoAnswer, "no board"),
        (item(None), Verdict::NoAnswer, "no board"),
        (text(&"[".repeat(1 << 20)), Verdict::NoAnswer, "no board"),
        (text(&"[".repeat((1 << 20) + 1)), Verdict::Unspecified, "MESSAGE_TOO_LARGE"),
        (CheckItem { n: None, ..text("") }, Verdict::Unspecified, "MISSING_FIELD"),
    ];
    let items = cases.iter().map(|case| case.0.clone()).collect();
    let marks = server.queens().check(CheckRequest { items }).await.unwrap().into_inner().marks;
    assert_eq!(marks.len(), cases.len());
    for (mark, (_, verdict, word)) in marks.iter().zip(cases) {
        let reason = mark.error.as_ref().map_or(&mark.reason, |error| &error.reason);
        assert!(mark.verdict() == verdict && reason.contains(word), "{mark:?}");
    }
    let too_many = server.queens().check(CheckRequest { items: vec![item(None); 10_001] }).await;
    assert_eq!(failure(too_many), Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE"));
}

#[tokio::test]
async fn both_calls_are_bounded_and_a_stream_ends_when_its_reader_leaves() {
    let server = serve(&format!("--max-streams 1 --max-queued 1 {ALLOW_LONG}")).await;
    let overloaded = Failure::new(Code::ResourceExhausted, "OVERLOADED");
    let mut endless = server.queens().generate(of_size(64, 1_000_000)).await.unwrap().into_inner();
    endless.message().await.unwrap().unwrap();
    let _long = server.count_in_progress(empty(LONG_N)).await;
    let mut other = server.queens_on_new_connection();
    assert_eq!(failure(other.generate(of_size(8, 1)).await), overloaded);
    assert_eq!(failure(other.check(CheckRequest::default()).await), overloaded);
    drop(endless);
    let cancelled = r#"calls_total{method="Generate",code="CANCELLED"}"#;
    poll_until("it is cancelled", async || server.metric(cancelled).await == Some(1.0)).await;
    poll_until("there is room", async || other.generate(of_size(8, 1)).await.is_ok()).await;
}

#[tokio::test]
async fn a_range_of_sizes_is_shared_out_and_a_small_board_leaves_its_share_to_the_rest() {
    let server = serve("").await;
    let range = |size| GenerateRequest { max_n: Some(8), ..of_size(4, size) };
    let sizes = |puzzles: &[Puzzle]| Vec::from_iter(puzzles.iter().map(|it| it.n));
    assert_eq!(sizes(&generate(&server, range(0)).await.puzzles), [4, 5, 6, 7, 8]);
    let Generated { puzzles, shortfall } = generate(&server, range(40)).await;
    assert_eq!((puzzles.len(), &*shortfall, puzzles[1].n), (40, "", 5));
    let of_eight = &puzzles[puzzles.partition_point(|it| it.n < 8)..];
    assert_eq!(of_eight, generate(&server, of_size(8, of_eight.len() as u64)).await.puzzles);
    let backwards = GenerateRequest { max_n: Some(7), ..of_size(8, 1) };
    assert_eq!(
        failure(all(server.queens().generate(backwards).await).await).code,
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn a_solution_key_names_a_class_of_solutions_and_constraints_are_the_clues() {
    let server = serve("").await;
    for clues in [Clues::Unspecified, Clues::Blocked] {
        let Generated { puzzles, .. } =
            generate(&server, GenerateRequest { clues: clues.into(), ..of_size(8, 60) }).await;
        let class = |puzzle: &Puzzle| {
            let row =
                |&at: &i32| String::from_iter((0..8).map(|it| if it == at { 'Q' } else { '.' }));
            least_image(&Vec::from_iter(puzzle.solution.iter().map(row)))
        };
        for (a, b) in puzzles.iter().flat_map(|a| puzzles.iter().map(move |b| (a, b))) {
            assert_eq!(a.solution_key == b.solution_key, class(a) == class(b));
        }
        let Puzzle { n, constraints, solution, .. } = &puzzles[0];
        let item = |it: &Puzzle| CheckItem {
            n: Some(*n),
            constraints: constraints.clone(),
            answer: Some(Answer::Board(Board { columns: it.solution.clone(), rows: vec![] })),
        };
        let items = puzzles.iter().map(item).collect();
        let marks = server.queens().check(CheckRequest { items }).await.unwrap().into_inner().marks;
        for (mark, puzzle) in marks.iter().zip(&puzzles) {
            assert_eq!(mark.verdict() == Verdict::Valid, puzzle.solution == *solution);
        }
    }
}

#[tokio::test]
async fn a_long_stream_reports_its_progress() {
    let server = serve("").await;
    let mut batches = server.queens().generate(of_size(64, 1_000_000)).await.unwrap().into_inner();
    let mut sent = 0;
    let report = loop {
        let batch = batches.message().await.unwrap().expect("a report comes before the millionth");
        sent += batch.puzzles.len();
        if !batch.progress.is_empty() {
            break batch.progress;
        }
    };
    assert!(report.starts_with(&format!("{sent} of 1000000 puzzles found")), "{report}");
}
