//! Nothing is dropped in silence: seeded files, each with a line put in at a random place.

mod answers;
mod invented;

use std::io::Cursor;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::boards::{Boards, Entry};
use super::chess::ChessSquare;
use super::{Conventions, ParseError, read_problems};
use crate::board::{Constraints, Diagonal, Problem, Square};

/// Lines that state nothing, with bars between them.
const PROSE: &str = "Puzzle 12|8 Queens|***** N QUEENS *****|Found 92 solutions in 3 ms|\
    Nauck, 1850|25/12/2024 10:30:15|Difficulty: hard|Nodes: 1,234,567|Blocked queens, instance 3|\
    No two queens may stand in the same diagonal|Built for x86, v2.1|Constraints : 84|\
    Time : 0.005s (Solving: 0.00s)|[INFO] Solving...|This puzzle has a unique solution.|==========";

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// `parts` as a text, with `new` among them.
    fn insert(&mut self, parts: &[String], new: &str) -> String {
        let (before, after) = parts.split_at(self.below(parts.len() + 1));
        [before, &[new.to_owned()], after].concat().join("\n")
    }
}

/// How the squares of a row are drawn.
struct Style {
    open: &'static str,
    queen: &'static str,
    gap: &'static str,
}

impl Style {
    /// A row of `n` squares, with a queen in the column `at` if that is on the board.
    fn row(&self, n: usize, at: usize) -> String {
        let squares = (0..n).map(|column| if column == at { self.queen } else { self.open });
        Vec::from_iter(squares).join(self.gap)
    }
}

/// The text that `write` gives for each row and its column, with `gap` between them.
fn each_row(columns: &[usize], gap: &str, write: &dyn Fn(usize, usize) -> String) -> String {
    Vec::from_iter(columns.iter().enumerate().map(|(row, &at)| write(row, at))).join(gap)
}

/// So many of the first `shapes` can show a row without a queen.
const SHAPES_WITH_EMPTY_ROWS: usize = 7;

/// Every way to write the board that has a queen in each of `columns` that is on it. Numbers count
/// from 1.
fn shapes(columns: &[usize]) -> Vec<String> {
    let n = columns.len();
    let each = |gap: &str, write: &dyn Fn(usize, usize) -> String| each_row(columns, gap, write);
    let row = |at, open, queen, gap| Style { open, queen, gap }.row(n, at);
    let number = |_, at: usize| (at + 1).to_string();
    let gap = |squares: usize| if squares > 0 { squares.to_string() } else { String::new() };
    let rank =
        |_, at| if at < n { format!("{}Q{}", gap(at), gap(n - 1 - at)) } else { n.to_string() };
    vec![
        each("\n", &|_, at| row(at, ".", "Q", "")),
        each("\n", &|_, at| row(at, "0", "1", " ")),
        each("\n", &|_, at| row(at, "0", "1", ",")),
        each("\n", &|line, at| format!("{} | {} |", n - line, row(at, " ", "♛", " | "))),
        each("\n", &|_, at| format!("[{}]", row(at, "'.'", "'Q'", ", "))),
        format!("[{}]", each(", ", &|_, at| format!("\"{}\"", row(at, ".", "Q", "")))),
        each("/", &rank),
        // The shapes from here on have a queen in every row.
        each("\n", &|_, at| row(at, "-", "Q", " ")),
        each("\n", &|_, at| row(at, "_", "Q", "")),
        each(" ", &number),
        format!("Solution #7: {}", each(" ", &number)),
        format!("Qs = [{}].", each(", ", &number)),
        format!("The answer is {{{}}}", each(",", &number)),
        format!("{{\"columns\": [{}]}}", each(",", &|_, at| at.to_string())),
        each("", &number),
        each("\n", &|row, at| format!("({}, {})", row + 1, at + 1)),
        each(" ", &|row, at| format!("queen({},{})", row + 1, at + 1)),
        each(" ", &|row, at| format!("{}{}", char::from(b'a' + at as u8), n - row)),
        each(", ", &|row, at| format!("Q_{row}={}", at + 1)),
        format!(
            "[{}]",
            each(", ", &|row, at| format!(r#"{{"row": {}, "col": {}}}"#, row + 1, at + 1))
        ),
    ]
}

fn conventions() -> Conventions {
    Conventions { base: Some(1), ..Conventions::default() }
}

/// What a file asks of one problem.
#[derive(Debug, PartialEq)]
struct Asked {
    problem: Problem,
    unique: bool,
}

fn problems(text: &str) -> Result<Vec<Asked>, ParseError> {
    let drafts = read_problems(Cursor::new(text.to_owned()), &conventions())?;
    let asked =
        drafts.into_iter().map(|draft| Asked { unique: draft.unique, problem: draft.finish() });
    Ok(asked.collect())
}

/// A readable file of one problem, which has at most one queen.
struct ProblemFile {
    lines: Vec<String>,
    n: usize,
}

fn problem_file(random: &mut Random) -> ProblemFile {
    let n = 4 + random.below(6);
    let row = random.below(n);
    let column = random.below(n);
    let name = ChessSquare::of(Square::new(row as u32, column as u32), n as u32);
    let mut files = shapes(&Vec::from_iter((0..n).map(|it| if it == row { column } else { n })));
    files.truncate(SHAPES_WITH_EMPTY_ROWS);
    files.extend([
        format!("{n}"),
        format!("{n}\n{}", files[0]),
        format!("{n}\n{name}"),
        format!("n = {n};\nqueens = [| {}, {} |];", row + 1, column + 1),
        format!("letting n = {n}\nletting init = [[{row}, {column}]]"),
        format!("num(1..{n}).\nqueen({},{}).", row + 1, column + 1),
        format!(r#"{{"n": {n}, "queens": ["{name}"]}}"#),
    ]);
    ProblemFile { lines: random.pick(&files).lines().map(String::from).collect(), n }
}

/// What an inserted line states.
#[derive(Clone, Copy, PartialEq)]
enum Stated {
    Queen,
    Blocked,
    Diagonal,
    Unique,
}

#[test]
fn an_inserted_constraint_is_obeyed_or_refused() {
    let mut random = Random::new(1);
    let mut obeyed = 0;
    for _ in 0..20_000 {
        let ProblemFile { lines: file, n } = problem_file(&mut random);
        let square = Square::new(random.below(n) as u32, random.below(n) as u32);
        let name = ChessSquare::of(square, n as u32);
        let row = square.row + 1;
        let column = square.column + 1;
        let stated =
            random.pick(&[Stated::Queen, Stated::Blocked, Stated::Diagonal, Stated::Unique]);
        let forms = match stated {
            Stated::Queen => vec![
                format!("queens: {name}"),
                format!("queen({row},{column})."),
                format!("Queen at {name}"),
                format!("Q{name}"),
                format!("letting init = [[{}, {}]]", row - 1, column - 1),
                format!("A queen is in row {row}, column {column}"),
                format!("placed queens = [({row}, {column})]"),
                format!("hints: {name}"),
                format!(r#"{{"queen": "{name}"}}"#),
                format!("queen {row} {column}"),
                format!("Q_{row} = {column}"),
            ],
            Stated::Blocked => vec![
                format!("blocked: {name}"),
                format!("block({row},{column})."),
                format!("{name} is blocked"),
                format!("letting blocks = [[{row}, {column}]]"),
                format!(r#"{{"blocked": ["{name}"]}}"#),
                format!("Not on ({row}, {column})"),
                format!("obstacles = [[{row}, {column}]];"),
                format!("- **Blocked:** {name}"),
                format!("Note: blocked = {name}"),
            ],
            Stated::Diagonal => vec![
                format!("excluded_diagonals: sum={row}"),
                format!("diags = [[{row}, 1]]"),
                format!("sum={row}"),
                format!("No queen on the diagonal {row}"),
                format!(r#"{{"constraints": {{"excludedDiagonals": [{{"sum": {row}}}]}}}}"#),
                format!("Excluded diagonals: sum {row}"),
            ],
            Stated::Unique => vec![
                "unique: true".to_owned(),
                "unique = yes;".to_owned(),
                r#"{"unique": true}"#.to_owned(),
                "unique".to_owned(),
                "Count unique solutions only".to_owned(),
                "Mode: unique = true".to_owned(),
            ],
        };
        let line = random.pick(&forms);
        let text = random.insert(&file, &line);
        let Ok(read) = problems(&text) else { continue };
        let clean = problems(&file.join("\n")).unwrap().remove(0).problem;
        let mut constraints = clean.constraints().clone();
        match stated {
            Stated::Queen => constraints.queens.push(square),
            Stated::Blocked => constraints.blocked.push(square),
            Stated::Diagonal => constraints.excluded_diagonals.push(Diagonal::Sum(row.into())),
            Stated::Unique => {}
        }
        let problem = Problem::new(n as i64, constraints).unwrap();
        assert_eq!(read, [Asked { problem, unique: stated == Stated::Unique }], "{text}");
        obeyed += 1;
    }
    assert!(obeyed > 5000, "only {obeyed} were obeyed");
}

#[test]
fn inserted_prose_changes_nothing() {
    let mut random = Random::new(2);
    for _ in 0..10_000 {
        let file = problem_file(&mut random).lines;
        let line = random.pick(&Vec::from_iter(PROSE.split('|')));
        let text = random.insert(&file, line);
        assert_eq!(problems(&text), Ok(problems(&file.join("\n")).unwrap()), "{text}");
    }
}

/// Whether each board solves the empty problem of their size.
fn verdicts(text: &str) -> Result<Vec<bool>, ParseError> {
    let boards = Boards::new(Cursor::new(text.to_owned()), None, &conventions())?;
    let n = boards.n.unwrap_or(0);
    let mut verdicts = Vec::new();
    for entry in boards {
        let Entry::Board(board) = entry? else { continue };
        let placed = board.queens.ok().filter(|it| board.n == n && it.len() == n as usize);
        let placed = placed.map(|queens| {
            Problem::new(n.into(), Constraints { queens, ..Constraints::default() }).unwrap()
        });
        verdicts.push(placed.is_some_and(|it| {
            it.attacking_pair().is_none() && it.constraints().queens.len() == n as usize
        }));
    }
    Ok(verdicts)
}

#[test]
fn right_boards_pass_among_prose_and_a_wrong_one_in_any_shape_never_does() {
    let mut random = Random::new(3);
    for _ in 0..10_000 {
        // A knight's steps solve these sizes, from any start.
        let n = random.pick(&[5, 7]);
        let board = |start| Vec::from_iter((0..n).map(|row| (start + 2 * row) % n));
        let shape = random.below(shapes(&board(0)).len());
        let right = Vec::from_iter((0..3).map(|start| shapes(&board(start)).swap_remove(shape)));
        let line = random.pick(&Vec::from_iter(PROSE.split('|')));
        let text = random.insert(&right, line);
        assert_eq!(verdicts(&text), Ok(vec![true; 3]), "{text}");

        let mut wrong = board(3);
        let row = random.below(n);
        match random.below(5) {
            0 => wrong[row] = wrong[(row + 1) % n],
            1 => wrong[row] = n,
            2 => wrong = vec![random.below(n); n],
            3 => wrong = (0..n).collect(),
            _ => wrong = vec![1, 3, 0, 2, 4, 0][..n - 1].iter().map(|it| it % (n - 1)).collect(),
        }
        let mut wrong = shapes(&wrong);
        // A number of another length is a count, unless the other boards are numbers too.
        wrong.retain(|it| it.parse::<u32>().is_err() || it.len() == n);
        let wrong = random.pick(&wrong);
        let text = random.insert(&right, &wrong);
        assert!(!verdicts(&text).is_ok_and(|all| all.iter().all(|&it| it)), "{text}");
    }
}
