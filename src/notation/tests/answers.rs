//! Answers in free text: seeded boards in every shape, among prose and earlier attempts.

use super::{Random, SHAPES_WITH_EMPTY_ROWS, Style, each_row, shapes};
use crate::board::{Constraints, Matrix, Problem, Square};
use crate::notation::boards::{FaultKind, board_in};
use crate::notation::square_name;
use crate::solver::{Tally, oracle};

const PROSE: [&str; 16] = [
    "Let's think step by step. We can't put a queen on (0, 0), so it's either b2 or c3.",
    "### Step 2: check the diagonals",
    "Rows 1, 2, 3 and 4 each need one queen (that's 100% certain, isn't it?",
    "Every column is in [0, n), and /* this */ or // that is no comment.",
    "Blocked squares and excluded diagonals must be avoided: no queen in a corner.",
    "I hope that this helps! :)",
    "Row 2: _ Q _ _ is one try, but it's attacked.",
    "The sums are [3, 19, 25, 14, 40, 22, 17, 31] and the differences are -1, -2, 2, 1, -3, 3, -4, 4.",
    "Columns used: {0, 1, 2, 3, 4, 5, 6, 7}, so all are \"distinct.",
    "We need $|r_i - r_j| \\neq |c_i - c_j|$ for all \\(i < j\\), e.g. \\frac{1}{2}.",
    "**Verification:** no two queens attack each other ✓",
    "def solve(n): return [c for c in range(n)",
    "---",
    "Wait, that is wrong. Let me try again.",
    "[[[[[[[[[[[[[[[[[[[[ \0 ]",
    "It took 0.25 s and 1,234 nodes on 25/12/2024.",
];

/// Texts in which a board takes the place of `B`. The first few need it to be on one line.
const WRAPS: [&str; 9] = [
    "I think that the answer is B, as no two queens attack.",
    "### Final answer: B",
    "The board that avoids the blocked squares is `B`.",
    "Thus $B$ works.",
    "B",
    "Here it is:\nB",
    "```\nB\n```",
    "So: ```text\nB\n``` is it.",
    "**Final answer:**\n\nB",
];
const WRAPS_FOR_ONE_LINE: usize = 4;
const TAGS: [&str; 5] = [
    "<answer>B</answer>",
    "Done. <answer>\nB\n</answer> Bye.",
    "<ANSWER format=\"any\">B</ANSWER>",
    "The answer is $\\boxed{B}$.",
    "\\[ \\boxed{\\text{B}} \\]",
];

/// Every way to write a board that a file of boards has, and some more that only answers have.
fn shapes_of_answer(columns: &[usize]) -> Vec<String> {
    let each = |gap: &str, write: &dyn Fn(usize, usize) -> String| each_row(columns, gap, write);
    let row = |at, open, queen, gap| Style { open, queen, gap }.row(columns.len(), at);
    let mut all = shapes(columns);
    all.extend([
        each("\n", &|_, at| row(at, "_", "Q", " ")),
        each("\n", &|_, at| row(at, "X", "**Q**", " | ")),
        each("\n", &|line, at| format!("Row {line}: {}  (so far)", row(at, ".", "Q", " "))),
        each("\\n", &|_, at| row(at, "_", "Q", " ")),
        each("/", &|_, at| row(at, ".", "Q", "")),
        each(" ", &|_, at| row(at, ".", "Q", "")),
        format!(
            "\\begin{{array}}{{cc}} {} \\end{{array}}",
            each(" \\\\\n", &|_, at| row(at, "\\_", "\\text{Q}", " & "))
        ),
        format!("[{}]", each(", ", &|_, at| at.to_string())),
        format!("**[{}]**", each(", ", &|row, at| format!("({row}, {at})"))),
        each(", ", &|row, at| format!("({row},{at})")),
        each("\n", &|row, at| format!("- Queen {}: ({row}, {at})", row + 1)),
        each("\n", &|row, at| format!("{}. Row {row}, column {at}", row + 1)),
        format!("{{\"answer\": \"{}\"}}", each("\\n", &|_, at| row(at, ".", "Q", ""))),
    ]);
    all
}

fn mark(text: &str, problem: &Problem) -> Option<Result<Vec<u32>, String>> {
    board_in(text, problem, &|| true).map(|board| board.columns_if_solving(problem))
}

fn problem(n: usize, queens: &[Square], blocked: &[Square]) -> Problem {
    let queens = queens.to_vec();
    let blocked = blocked.to_vec();
    Problem::new(n as i64, Constraints { queens, blocked, ..Constraints::default() }).unwrap()
}

impl Random {
    /// The board of `columns` in a random shape, within a random text.
    fn wrapped(&mut self, columns: &[usize]) -> String {
        let shape = self.pick(&shapes_of_answer(columns));
        // A bare number in a sentence is no board.
        let fits_a_sentence = !shape.contains(['\n', '\\']) && shape.parse::<u64>().is_err();
        let wraps = &WRAPS[if fits_a_sentence { 0 } else { WRAPS_FOR_ONE_LINE }..];
        let (before, after) = self.pick(wraps).split_once("B").unwrap();
        [before, &shape, after].concat()
    }

    /// Up to three lines that hold no board.
    fn prose(&mut self) -> String {
        let lines = (0..self.below(4))
            .map(|_| format!("{}{}", self.pick(&PROSE), self.pick(&["\n", "\n\n"])));
        String::from_iter(Vec::from_iter(lines))
    }
}

#[test]
fn the_last_whole_board_decides_whatever_stands_around_it() {
    let random = &mut Random::new(1);
    let all = [5, 6, 8, 9].map(|n| oracle::solutions(&Matrix::full(n), Tally::All));
    let mut faults = Vec::new();
    for _ in 0..6_000 {
        let solutions = &all[random.below(all.len())];
        let right = Vec::from_iter(random.pick(solutions).into_iter().map(usize::from));
        let n = right.len();
        let given = Square::new(1, right[1] as u32);
        let puzzle = Vec::from_iter((0..n).map(|row| if row == 1 { right[1] } else { n }));
        let restated = random.pick(&shapes(&puzzle)[..SHAPES_WITH_EMPTY_ROWS]);
        let problem = problem(n, &[given], &[]);
        let mut text = String::new();
        let mut expected = None;
        for _ in 0..random.below(4) {
            let mut attempt = right.clone();
            attempt.swap(random.below(n), random.below(n));
            if random.below(3) == 0 {
                attempt.clone_from(&right);
            }
            if !attempt.is_sorted() && !attempt.iter().rev().is_sorted() {
                text += &format!("{}{}\n\n", random.prose(), random.wrapped(&attempt));
                expected = Some(Vec::from_iter(attempt.into_iter().map(|it| it as u32)));
            }
        }
        if random.below(3) == 0 {
            text += &format!("The puzzle was:\n{restated}\n\n");
        }
        text += &random.prose();
        let marked = mark(&text, &problem);
        let is_right = match (&expected, &marked) {
            (Some(board), Some(Ok(columns))) => board == columns,
            (Some(board), Some(Err(reason))) => {
                !problem.is_solved_by(board)
                    && (board[1] == given.column || reason.contains(&square_name(given, n as u32)))
            }
            (expected, marked) => expected.is_none() && marked.is_none(),
        };
        if !is_right {
            faults.push(format!("{expected:?} was marked {marked:?}:\n{text}"));
        }
    }
    faults.sort_by_key(String::len);

    assert!(
        faults.is_empty(),
        "{} faults, such as {}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n=====\n")
    );
}

#[test]
fn a_board_that_is_nearly_whole_is_invalid_and_says_why() {
    let problem = problem(4, &[Square::new(0, 1)], &[Square::new(1, 0)]);
    for (text, reason) in [
        ("....\n...Q\nQ...\n..Q.", "the given queen on b4"),
        (".Q..\n...Q\n....\n....", "row 3 from the top has no queen"),
        ("_ Q _ _\n_ _ _ _\n_ _ _ _\n_ _ Q _", "row 2 from the top has no queen"),
        ("<answer>____\n____\n____\n____</answer>", "the given queen on b4"),
        ("<answer>(1, 3)</answer>", "row 3 from the top has no queen"),
        ("(1, 2), (2, 0), (3, 3)", "attack each other"),
        (".Q..\nQ...\n...Q\n..Q.", "the queen on a3 (row 2, column 1) stands on a blocked square"),
        (".Q..\n...Q\nQ...", "3 rows"),
        (".Q..\n...Q\nQ...\n..Q.\n....", "goes on past row 4"),
        ("b4 d3 a2 c1 d1", "attack each other"),
        ("[1, 3, 0]", "3 rows"),
        ("[1, 3, 0, 9]", "column 9 is off"),
        ("I say [0, 1, 2, 3].", "the given queen"),
        ("Not [1, 3, 0, 2], but <answer>[0, 1, 2, 3]</answer>", "the given queen"),
    ] {
        let marked = mark(text, &problem);
        assert!(
            marked.as_ref().is_some_and(|it| it.as_ref().is_err_and(|it| it.contains(reason))),
            "{text}: {marked:?}"
        );
    }
    let list = "As (0, 0) cannot hold a queen, we get these\n(0, 1)\n(1, 3)\n(2, 0)\n(3, 2)\nNote that (1, 0) is blocked.";
    assert_eq!(mark(list, &problem), Some(Ok(vec![1, 3, 0, 2])));
}

#[test]
fn text_outside_the_deciding_part_never_changes_a_verdict() {
    let random = &mut Random::new(2);
    let solutions = oracle::solutions(&Matrix::full(6), Tally::All);
    let problem = problem(6, &[], &[]);
    for _ in 0..4_000 {
        let mut board = || {
            let mut columns = Vec::from_iter(random.pick(&solutions).into_iter().map(usize::from));
            columns.swap(0, random.below(2));
            columns
        };
        let answer = board();
        let decoy = board();
        let tagged = |random: &mut Random, text: &str| random.pick(&TAGS).replacen('B', text, 1);
        let shape = random.pick(&shapes_of_answer(&answer));
        let gives_up = random.below(5) == 0;
        let plain = format!("{}{}\n", random.prose(), random.wrapped(&decoy));
        let any = format!("{plain}{}", tagged(random, &shapes_of_answer(&decoy)[0]));
        let mut deciding = if gives_up { "I give up.".to_owned() } else { shape };
        if random.below(2) == 0 {
            let earlier = random.pick(&["", &plain, &any]).to_owned();
            deciding =
                format!("{earlier}{}\n{}", tagged(random, &deciding), random.pick(&["", &plain]));
        }
        let before = random.pick(&[
            String::new(),
            format!("<think>{any}</think>"),
            format!("{any}</think>\n"),
        ]);
        let after = random.pick(&[String::new(), format!("<think>{any}")]);
        let text = format!("{before}{deciding}{after}");
        let columns = Vec::from_iter(answer.iter().map(|&it| it as u32));
        let expected = (!gives_up).then(|| problem.is_solved_by(&columns).then_some(columns));
        assert_eq!(mark(&text, &problem).map(Result::ok), expected, "{text}");
    }
    let cut_short = mark("<answer>[0, 1, 2, 3, 4, 5]</answer> No: <answer>2 4 6 1 3 5", &problem);
    assert!(matches!(cut_short, Some(Ok(_))));
    let mentioned = mark("<answer>2 4 6 1 3 5</answer> It is in <answer> tags.", &problem);
    assert!(matches!(mentioned, Some(Ok(_))));
}

#[test]
fn an_answer_may_name_only_the_new_queens() {
    let random = &mut Random::new(3);
    let solutions = oracle::solutions(&Matrix::full(8), Tally::All);
    for _ in 0..4_000 {
        let columns = Vec::from_iter(random.pick(&solutions).into_iter().map(u32::from));
        let mut new = Vec::from_iter((0..).zip(&columns).map(|(row, &at)| Square::new(row, at)));
        let given = Vec::from_iter(
            (0..1 + random.below(7)).map(|_| new.swap_remove(random.below(new.len()))),
        );
        let problem = problem(8, &given, &[]);
        let base = random.below(2) as u32;
        let form = random.below(5);
        let gap = if form < 3 { random.pick(&[", ", "\n", " and "]) } else { "\n" };
        let wrap =
            random.pick(&["B", "<answer>B</answer>", "The new queens are:\nB\n\nThat is all."]);
        let written = |squares: &[Square]| {
            let square = |it: &Square| {
                let row = it.row + base;
                let column = it.column + base;
                match form {
                    0 => format!("({row}, {column})"),
                    1 => format!("{}{}", char::from(b'a' + it.column as u8), 8 - it.row),
                    2 => format!("queen({row},{column})"),
                    3 => format!("- Row {row}, column {column}"),
                    _ => format!("{row} {column}"),
                }
            };
            wrap.replacen('B', &Vec::from_iter(squares.iter().map(square)).join(gap), 1)
        };
        assert_eq!(
            mark(&written(&new), &problem),
            Some(Ok(columns)),
            "{given:?}: {}",
            written(&new)
        );
        assert_eq!(mark(&written(&given), &problem), None, "{given:?}: {}", written(&given));
        new[0].column = (new[0].column + 1 + random.below(7) as u32) % 8;
        assert!(
            !matches!(mark(&written(&new), &problem), Some(Ok(_))),
            "{given:?}: {}",
            written(&new)
        );
    }
}

#[test]
fn a_judgement_agrees_with_a_look_at_every_pair() {
    let random = &mut Random::new(4);
    let square = |random: &mut Random| Square::new(random.below(5) as u32, random.below(5) as u32);
    let mut kinds = Vec::new();
    for _ in 0..4_000 {
        let given = square(random);
        let blocked = square(random);
        let mut queens = Vec::from_iter((0..random.below(9)).map(|_| square(random)));
        queens.extend((random.below(4) > 0).then_some(given));
        queens.sort_unstable();
        queens.dedup();
        let symbol =
            |row, column| if queens.contains(&Square::new(row, column)) { 'Q' } else { '.' };
        let rows = (0..5).map(|row| String::from_iter((0..5).map(|column| symbol(row, column))));
        let problem = problem(5, &[given], &[blocked]);
        let Some(board) = board_in(&Vec::from_iter(rows).join("\n"), &problem, &|| true) else {
            assert!(queens == [given] || queens == [blocked], "{queens:?}");
            continue;
        };
        let attackers = |a: &Square| {
            let distances =
                queens.iter().map(|b| (a.row.abs_diff(b.row), a.column.abs_diff(b.column)));
            distances.filter(|&(down, across)| down == 0 || across == 0 || down == across).count()
                - 1
        };
        let attacked = Vec::from_iter(queens.iter().copied().filter(|it| attackers(it) > 0));
        let expected = if queens.contains(&blocked) {
            Some((FaultKind::Forbidden, vec![blocked]))
        } else if !queens.contains(&given) {
            Some((FaultKind::GivenMissing, vec![given]))
        } else if !attacked.is_empty() {
            Some((FaultKind::Attack, attacked))
        } else if queens.len() < 5 {
            Some((FaultKind::TooFew, Vec::new()))
        } else {
            None
        };
        if let Some((kind, _)) = &expected
            && !kinds.contains(kind)
        {
            kinds.push(*kind);
        }
        let judgement = board.judge(&problem);
        assert_eq!(
            2 * judgement.attacking_pairs as usize,
            queens.iter().map(attackers).sum::<usize>()
        );
        assert_eq!(judgement.fault.map(|it| (it.kind, it.squares)), expected);
        assert_eq!(judgement.queens, queens);
    }
    assert_eq!(kinds.len(), 4);
}
