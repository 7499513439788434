//! Notations that no reader has heard of, made up from random labels, brackets, separators and
//! orders.

use std::ops::RangeInclusive;

use super::{Asked, ProblemFile, Random, problem_file, problems, shapes, verdicts};
use crate::board::{Problem, Square};

const SCRIPTS: [RangeInclusive<char>; 7] =
    ['a'..='z', 'A'..='Z', 'α'..='ρ', 'а'..='я', 'א'..='ת', 'ぁ'..='ん', '一'..='丿'];
/// The zero of each set of digits.
const ZEROS: [char; 8] = ['0', '0', '0', '0', '0', '０', '٠', '०'];
const BRACKETS: [&str; 16] = [
    "", "", "", "", "()", "[]", "{}", "<>", "«»", "【】", "（）", "「」", "⟨⟩", "||", "\"\"", "``",
];
/// The marks that may stand between numbers. A full stop is left out, since it would make a
/// decimal.
const MARKS: &str = ",;:|/\\-_+=~^&@!?>→·•、，；：–";

/// A way to write squares and columns.
struct Notation {
    label: String,
    is_label_last: bool,
    /// Each number may have a label too.
    names: [String; 2],
    zero: char,
    around_number: &'static str,
    around_all: &'static str,
    /// What stands between the numbers of a square or of a list.
    within: String,
    /// What stands between squares.
    between: String,
    /// Whether the column comes before the row.
    is_swapped: bool,
}

impl Random {
    fn word(&mut self, least: usize) -> String {
        let letters = Vec::from_iter(self.pick(&SCRIPTS));
        let start = self.below(letters.len());
        let step = 1 + self.below(3);
        letters.iter().cycle().skip(start).step_by(step).take(least + self.below(5)).collect()
    }

    fn mark(&mut self) -> String {
        let marks = Vec::from_iter(MARKS.chars());
        let mark = String::from_iter((0..1 + self.below(4) / 3).map(|_| self.pick(&marks)));
        self.pick(&[" ".to_owned(), mark.clone(), format!("{mark} "), format!(" {mark} ")])
    }

    fn label(&mut self) -> String {
        if self.below(3) == 0 { String::new() } else { self.word(1) + &self.mark() }
    }
}

fn around(brackets: &str, text: &str) -> String {
    let (open, close) = brackets.split_at(brackets.len() / 2);
    format!("{open}{text}{close}")
}

impl Notation {
    fn invent(random: &mut Random) -> Self {
        let has_names = random.below(3) == 0;
        Self {
            label: random.label(),
            is_label_last: random.below(4) == 0,
            names: [(); 2].map(|()| if has_names { random.label() } else { String::new() }),
            zero: random.pick(&ZEROS),
            around_number: if random.below(3) == 0 { random.pick(&BRACKETS) } else { "" },
            around_all: random.pick(&BRACKETS),
            within: random.mark(),
            between: if random.below(2) == 0 { "\n".to_owned() } else { random.mark() },
            is_swapped: random.below(2) == 0,
        }
    }

    /// `line` counts from 0, and is written as counting from 1.
    fn number(&self, line: usize) -> String {
        let digit = char::from_u32(self.zero as u32 + line as u32 + 1).unwrap();
        around(self.around_number, &digit.to_string())
    }

    fn labelled(&self, text: &str) -> String {
        let text = around(self.around_all, text);
        if self.is_label_last {
            format!("{text} {}", self.label)
        } else {
            self.label.clone() + &text
        }
    }

    fn square(&self, row: usize, column: usize) -> String {
        let mut parts =
            [0, 1].map(|axis| self.names[axis].clone() + &self.number([row, column][axis]));
        parts.rotate_left(self.is_swapped.into());
        self.labelled(&parts.join(&self.within))
    }

    fn squares(&self, columns: &[usize]) -> String {
        Vec::from_iter(columns.iter().enumerate().map(|(row, &at)| self.square(row, at)))
            .join(&self.between)
    }

    fn columns(&self, columns: &[usize]) -> String {
        self.labelled(&Vec::from_iter(columns.iter().map(|&at| self.number(at))).join(&self.within))
    }
}

/// The board of `columns`, drawn in invented symbols.
fn drawing(random: &mut Random, columns: &[usize]) -> String {
    let symbols = Vec::from_iter("+~=o○□▫░·@&●■★♞☺✓Ж王KM".chars());
    let open = random.pick(&symbols[..9]);
    let queen = random.pick(&symbols[9..]);
    let gap = random.pick(&["", " ", "|", " : "]);
    let label = random.label();
    let brackets = random.pick(&BRACKETS);
    let row = |&at: &usize| {
        let cells = (0..columns.len()).map(|it| if it == at { queen } else { open }.to_string());
        format!("{label} {}", around(brackets, &Vec::from_iter(cells).join(gap)))
    };
    Vec::from_iter(columns.iter().map(row)).join(random.pick(&["\n", "\n", " "]))
}

#[track_caller]
fn assert_none(missed: &[String]) {
    let first = missed[..missed.len().min(25)].join("\n@\n");
    assert!(missed.is_empty(), "{} were missed:\n{first}", missed.len());
}

#[test]
fn a_square_in_an_invented_notation_is_obeyed_or_refused() {
    let mut random = Random::new(4);
    let mut missed = Vec::new();
    for _ in 0..20_000 {
        let ProblemFile { lines: file, n } = problem_file(&mut random);
        // In the last column, both numbers may be n, and so state the size.
        let row = random.below(n);
        let column = random.below(n - 1);
        let line = Notation::invent(&mut random).square(row, column);
        let text = random.insert(&file, &line);
        let Ok(read) = problems(&text) else { continue };
        let clean = problems(&file.join("\n")).unwrap().remove(0).problem;
        let with = |row: usize, column: usize| {
            let mut constraints = clean.constraints().clone();
            constraints.queens.push(Square::new(row as u32, column as u32));
            vec![Asked { problem: Problem::new(n as i64, constraints).unwrap(), unique: false }]
        };
        // A comment is the user's own word, and several problems are answered one by one.
        let is_plain = line.contains("//") || read.len() > 1;
        if !is_plain && read != with(row, column) && read != with(column, row) {
            missed.push(text);
        }
    }
    assert_none(&missed);
}

#[test]
fn a_wrong_board_in_an_invented_notation_is_never_passed() {
    let mut random = Random::new(5);
    let mut missed = Vec::new();
    for _ in 0..20_000 {
        let n = random.pick(&[5, 7]);
        let board = |start| Vec::from_iter((0..n).map(|row| (start + 2 * row) % n));
        let shape = random.below(shapes(&board(0)).len());
        let right = Vec::from_iter((0..3).map(|start| shapes(&board(start)).swap_remove(shape)));
        let mut wrong = board(3);
        let row = random.below(n);
        wrong[row] = wrong[(row + 1) % n];
        let notation = Notation::invent(&mut random);
        let wrong = match random.below(3) {
            0 => notation.squares(&wrong),
            1 => notation.columns(&wrong),
            _ => drawing(&mut random, &wrong),
        };
        let text = random.insert(&right, &wrong);
        if !wrong.contains("//") && verdicts(&text).is_ok_and(|all| all.iter().all(|&it| it)) {
            missed.push(wrong);
        }
    }
    assert_none(&missed);
}

#[test]
fn a_title_with_a_date_a_time_or_a_version_changes_nothing() {
    let mut random = Random::new(6);
    for _ in 0..10_000 {
        let a = 1 + random.below(9);
        let b = 1 + random.below(9);
        let c = 1 + random.below(9);
        let year = 1990 + random.below(50);
        let stamps = [
            format!("{year}-0{a}-0{b}"),
            format!("{a}/{b}/{year}"),
            format!("{a}.{b}.{year}"),
            format!("{a} March {year}"),
            format!("{year}年{a}月{b}日"),
            format!("{year}-0{a}-0{b}T0{c}:0{a}:0{b}Z"),
            format!("{a}:0{b}"),
            format!("{a}:{}{b}:0{c}", a % 6),
            format!("v{a}.{b}"),
            format!("{a}.{b}.{c}"),
        ];
        let title = format!("{} {} {}", random.word(5), random.pick(&stamps), random.word(5));
        let file = problem_file(&mut random).lines;
        let text = random.insert(&file, &title);
        assert_eq!(problems(&text), Ok(problems(&file.join("\n")).unwrap()), "{text}");

        let boards = [random.pick(&shapes(&[0, 2, 4, 1, 3]))];
        let text = random.insert(&boards, &title);
        assert_eq!(verdicts(&text), Ok(vec![true]), "{text}");
    }
}
