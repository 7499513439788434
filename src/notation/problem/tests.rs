//! Problem files in each format, and the refusals of broken ones.

use std::io::{self, Cursor, Read};

use super::read_problems;
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::notation::{Amendments, Conventions, Draft, Mark, ParseError};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Draft>, ParseError> {
    read_problems(Cursor::new(bytes.as_ref().to_vec()), &Conventions::default())
}

/// Reads as if with `flags`, such as `base=0 pairs=queens` or the value of --symbols.
fn read_with(flags: &str, text: &str) -> Result<Vec<Draft>, ParseError> {
    let mut conventions = Conventions::default();
    for flag in flags.split_whitespace() {
        match flag {
            "base=0" | "base=1" => conventions.base = Some((flag == "base=1").into()),
            "pairs=queens" => conventions.pairs = Some(Mark::Queen),
            "pairs=blocked" => conventions.pairs = Some(Mark::Blocked),
            symbols => conventions.symbols = symbols.parse().unwrap(),
        }
    }
    read_problems(Cursor::new(text.to_owned()), &conventions)
}

#[track_caller]
fn problems(flags: &str, text: &str) -> Vec<Problem> {
    let drafts = read_with(flags, text).unwrap_or_else(|error| panic!("{error}, in:\n{text}"));
    drafts.into_iter().map(Draft::finish).collect()
}

#[track_caller]
fn problem(bytes: impl AsRef<[u8]>) -> Problem {
    let text = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let mut drafts = read(bytes).unwrap_or_else(|error| panic!("{error}, in:\n{text}"));
    assert_eq!(drafts.len(), 1, "{text}");
    drafts.remove(0).finish()
}

fn expected(n: i64, queens: &[(u32, u32)], blocked: &[(u32, u32)]) -> Problem {
    let squares = |list: &[(u32, u32)]| list.iter().map(|&(r, c)| Square::new(r, c)).collect();
    let queens = squares(queens);
    let blocked = squares(blocked);
    Problem::new(n, Constraints { queens, blocked, ..Constraints::default() }).unwrap()
}

/// Ways to write the board of 4 with a queen on b4.
const QUEEN: &[&str] = &[
    ".Q..\n....\n....\n....\n",
    "_ ♛\u{fe0f} _ _\n_ _ _ _\n_ _ _ _\n_ _ _ _\n",
    "[\".q..\",\n \"....\", [\".\", \".\", \".\", \".\"], \"....\"]\n",
    "1Q2/4/4/4 w - - 0 1\n",
    "language ESSENCE' 1.0\nletting n be 4\nletting init = [[0, 1]]\n",
    "4\nb4\n",
    "num(1..4).\nqueen(1,2).\n",
    "{\"n\": 4,\n \"constraints\": {\"queens\": [{\"row\": 0, \"column\": 1}]}}\n",
    "0100\n0000\n0000\n0000\n",
    "4\n0 1 0 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n",
    "0,1,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n",
    ",0,1,2,3\n0,0,1,0,0\n1,0,0,0,0\n2,0,0,0,0\n3,0,0,0,0\n",
    "   1  2  3  4\n1  0  1  0  0\n2  0  0  0  0\n3  0  0  0  0\n4  0  0  0  0\n",
    "4 . Q . . 4\n3 . . . . 3\n2 . . . . 2\n1 . . . . 1\n",
    ",Q,,\n,,,\n,,,\n,,,\n",
    "0.0e+00 1.0e+00 0.0e+00 0.0e+00\n0 0 0 0\n0 0 0 0\n0 0 0 0\n",
    "[[0. 1. 0. 0.]\n [0. 0. 0. 0.]\n [0. 0. 0. 0.]\n [0. 0. 0. 0.]]\n",
    "array([[0, 1, 0, 0],\n [0, 0, 0, 0],\n [0, 0, 0, 0],\n [0, 0, 0, 0]], dtype=uint8)\n",
    "[False, True, False, False]\n[0, 0, 0, 0]\n[0, 0, 0, 0]\n[0, 0, 0, 0]\n",
    "['.Q..', '....', '....', '....']\n",
    "board = ['.Q..',\n'....', '....', '....']\n",
    "Output: [[\".Q..\",\"....\",\"....\",\"....\"]]\n",
    "grid = np.array([[0, 1, 0, 0],\n[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])\n",
    "[' ', 'Q', ' ', ' ']\n['', '', '', '']\n['.', '.', '.', '.']\n['.', '.', '.', '.']\n",
    "[.Q.., ...., ...., ....]\n",
    "[\".\\u265b..\", \"....\", \"....\", \"....\"]\n",
    ".Q..\n....\n....\n....\nFound in 3 ms\n",
    "4 . Q . .\n3 . . . .\n2 . . . .\n1 . . . .\n  a b c d\n",
    "+-+-+-+-+\n| |Q| | |\n+-+-+-+-+\n| | | | |\n| | | | |\n| | | | |\n+-+-+-+-+\n",
    " _ _ _ _\n|_|Q|_|_|\n|_|_|_|_|\n|_|_|_|_|\n|_|_|_|_|\n",
    "┌────────┐\n4 │ . ♛ . . │\n3 │ . . . . │\n2 │ . . . . │\n1 │ . . . . │\n└────────┘\n",
    "| 0 | 1 | 0 | 0 |\n|---|---|---|---|\n|0|0|0|0|\n|0|0|0|0|\n|0|0|0|0|\n",
    "#const n=4.\nnum(1..n).\nqueen(1,2).\n",
    "queen(top,2). #show queen/2. #const top = 1. #const n = 4. #show.\n",
    "letting n be 4\nletting init be [[0, 1; int(1..2)]; int(1..1)]\n",
    "{\"fen\": \"1Q2/4/4/4\"}\n",
    "{\"n\": 4, \"board\": [[0,1,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]]}\n",
    "[{\"n\": 4, \"queen\": \"b4\", \"cache_mode\": 1}]\n",
];

/// Ways to write the board of 4 with a4, c4 and d2 blocked.
const BLOCKED: &[&str] = &[
    "#.#.\n....\n...*\n....\n",
    "# . # .\n. . . .\n. . . #\n. . . .\n",
    "letting n = 4\nletting blocks = [[1,1],\n[1,3],\n[3,4],\n]",
    "{\"blocks\": [[0, 0], [0, 2], [2.0, \"3\"],], \"n\": 4, \"title\": \"50% // #1\"}\n",
    "num(1). num(2). num(4). num(3).\nblock(1,1). block(1,3).\nblock(3, 4).\n",
    "n = 4\nblocked: a4, c4,\nD2\n",
    "{\"n\": 4, \"blocked\": [\"a4 c4\", \"d2\"], \"queens\": null}\n",
    "|#| |#| |\n| | | | |\n| | | |#|\n| | | | |\n",
    "['#.#.', '....', '...#', '....']\n",
    "num(1..4). #show queen/2. block(1,1).\n#program base. block(1,3). block(3,4).\n",
    "n = 4;\nblocks = [| 1, 1\n| 1, 3 | 3, 4 |];\n",
    "n = 4;\nblocked = array2d(1..3, 1..2, [1, 1, 1, 3, 3, 4]);\n",
];

/// Each sample text, with the problem that it states.
fn samples() -> impl Iterator<Item = (&'static str, Problem)> {
    let queen = QUEEN.iter().map(|&text| (text, expected(4, &[(0, 1)], &[])));
    let blocked = BLOCKED.iter().map(|&text| (text, expected(4, &[], &[(0, 0), (0, 2), (2, 3)])));
    let empty = ["8\n", "n = 8;\n", "N=8\n", "{\"n\": 8}\n"].map(|t| (t, expected(8, &[], &[])));
    queen.chain(blocked).chain(empty)
}

#[test]
fn each_format_numbers_squares_its_own_way() {
    for (text, expected) in samples() {
        assert_eq!(problem(text), expected, "{text}");
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for (text, expected) in samples() {
        let marked = format!("\u{feff}{text}");
        let mut variants: Vec<Vec<u8>> = vec![
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            [b"% caf\xe9\n", text.as_bytes()].concat(),
            marked.into(),
            text.trim_end().into(),
            format!("```text\n{text}\n```\n").into(),
            format!("#\n# Queens, \"hard\" ones\n#########\n{text}\n# the end").into(),
            format!("/* a\n * b */\n%* block(1,1).\n*%\n$ c\n// d\n%*** e\n{text}").into(),
        ];
        for line_end in
            ["\r\n", "\r", " \t\n", "\n\n  \n", "\u{a0}\n  ", " % why\n", " # why not\n"]
        {
            variants.push(text.replace('\n', line_end).into());
        }
        for variant in variants {
            assert_eq!(problem(&variant), expected, "{}", String::from_utf8_lossy(&variant));
        }
    }
}

#[test]
fn a_title_or_the_size_may_stand_above_a_board() {
    for heading in ["Puzzle 12", "4", "4 4", "4x4", "n = 4", "Quiz\n====\nSize: 4", "25/12/2024"] {
        for board in [QUEEN[0], QUEEN[3]] {
            assert_eq!(problem(format!("{heading}\n{board}")), expected(4, &[(0, 1)], &[]));
        }
    }
}

#[test]
fn a_row_of_blocked_squares_is_no_comment() {
    assert_eq!(problem("##\n..\n"), expected(2, &[], &[(0, 0), (0, 1)]));
    assert_eq!(problem("# Q\n. .\n"), expected(2, &[(0, 1)], &[(0, 0)]));
    assert_eq!(problem("#\n"), expected(1, &[], &[(0, 0)]));
}

#[test]
fn fen_gaps_may_have_several_digits() {
    let text = format!("10Q1{}", "/12".repeat(11));
    assert_eq!(problem(text), expected(12, &[(0, 10)], &[]));
}

#[test]
fn sizes_and_ranges_give_a_problem_each() {
    let sizes: Vec<u32> = read("0\n4..6\n8.0\n").unwrap().iter().map(Draft::n).collect();
    assert_eq!(sizes, [0, 4, 5, 6, 8]);
}

#[test]
fn numbers_of_zeros_and_ones_can_be_sizes() {
    for (text, sizes) in [("10\n11\n", &[10, 11][..]), ("01\n02\n10\n", &[1, 2, 10]), ("8,0", &[8])]
    {
        assert_eq!(Vec::from_iter(read(text).unwrap().iter().map(Draft::n)), sizes);
    }
    assert_eq!(problem("01\n00\n"), expected(2, &[(0, 1)], &[]));
    assert_eq!(problem("[[0, 1], [0, 0]]"), expected(2, &[(0, 1)], &[]));
}

#[test]
fn a_whole_board_may_be_numbers() {
    let solution = [expected(4, &[(0, 1), (1, 3), (2, 0), (3, 2)], &[])];
    for (flags, text) in [
        ("", "2 4 1 3"),
        ("", "4\nSolution 1: 2 4 1 3\n"),
        ("", "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)\n"),
        ("", "row_0,row_1,row_2,row_3\n1,3,0,2\n"),
        ("base=1", "{\"columns\":[1,3,0,2]}"),
        ("base=0", "1 3 0 2"),
        ("base=0", "[1, 3, 0, 2]"),
        ("base=1", "2,4,1,3"),
        ("base=0", "[(0, 1), (1, 3), (2, 0), (3, 2)]"),
    ] {
        assert_eq!(problems(flags, text), solution, "{text}");
    }
}

#[test]
fn a_file_may_hold_several_problems() {
    let both = [expected(3, &[(0, 1)], &[]), expected(4, &[(0, 0)], &[])];
    for (flags, text) in [
        ("", "3\n.Q.\n...\n...\n4\nQ...\n....\n....\n....\n0\n"),
        ("", "2\n3\n.Q.\n...\n...\n4\nQ...\n....\n....\n....\n"),
        ("", ".Q.\n...\n...\n\nQ...\n....\n....\n....\n"),
        ("", "No. 10\n010\n000\n000\nNo. 11\n1000\n0000\n0000\n0000\n"),
        ("", "3\n010\n000\n000\n4\n1000\n0000\n0000\n0000\n0\n"),
        ("", "[[\".Q.\",\"...\",\"...\"],[\"Q...\",\"....\",\"....\",\"....\"]]"),
        ("", "Easy\n1Q1/3/3\nHard\nQ3/4/4/4\nThe end"),
        ("", "3\nb3\n4\nqueens: a4\n"),
        ("", "{\"n\": 3, \"queens\": \"b3\"}\n{\"n\": 4, \"queens\": \"a4\"}"),
        ("pairs=queens base=0", "3 1\n0 1\n4 1\n0 0\n0 0\n"),
        ("pairs=queens base=0", "3\n0,1\n4\n0,0\n"),
        ("pairs=queens base=1", "3\n(1, 2)\n4\n1\n1,1\n0\n"),
    ] {
        assert_eq!(problems(flags, text), both, "{text}");
    }
}

#[test]
fn a_comma_parts_a_pair_where_pairs_are_asked_for_and_else_a_size_from_its_decimals() {
    assert_eq!(problems("pairs=queens base=0", "3\n2,0\n"), [expected(3, &[(2, 0)], &[])]);
    assert_eq!(problems("", "3\n2,0\n"), [3, 2].map(|n| expected(n, &[], &[])));
}

#[test]
fn flags_settle_what_a_file_leaves_open() {
    for (flags, text, flag) in [
        ("pairs=blocked base=0", "3\n0 1\n", "--pairs"),
        ("pairs=blocked base=1", "3 1\n1 2\n0 0\n", "--base"),
        ("base=1", "3\nblocked: (1, 2)\n", "--base"),
        ("base=0", "{\"n\": 3, \"blocked\": [[0, 1]]}", "--base"),
        ("base=0", "n = 3;\nblocks = [[0, 1]];", "--base"),
        ("base=0", "n = 3;\nblocks = [| 0, 1 |];", "--base"),
        ("blocked=X", ".X.\n...\n...", "--symbols"),
        ("open=o,blocked=%", "o%o\nooo\nooo", "--symbols"),
        ("open=-,blocked=@", "-@-\n---\n---", "--symbols"),
        ("open=*,blocked=.", "3\n*.*\n***\n***", "--symbols 'open=*,blocked=.'"),
        ("open=#,blocked=.", "#.#\n###\n###", "--symbols 'open=#,blocked=.'"),
        ("open=1,blocked=0", "3\n1 0 1\n1 1 1\n1 1 1", "--symbols 'open=1,blocked=0'"),
    ] {
        assert_eq!(problems(flags, text), [expected(3, &[], &[(0, 1)])], "{text}");
        let said = read(text).map_or_else(|error| error.cause, |drafts| drafts[0].notes.concat());
        assert!(said.contains(flag), "{text}: {said}");
    }
    let stars = ".*..\n...*\n*...\n..*.\n";
    assert!(read(stars).unwrap()[0].notes[0].contains("--symbols 'queen=*'"));
    assert_eq!(problems("queen=*", stars), problems("", "2 4 1 3"));
    assert!(read(BLOCKED[0]).unwrap()[0].notes.is_empty());
}

#[test]
fn the_base_of_a_format_stands_whatever_the_flag_says() {
    for (text, expected) in samples().filter(|(text, _)| !text.starts_with("n = 4;")) {
        for flags in ["base=0", "base=1"] {
            assert_eq!(problems(flags, text), std::slice::from_ref(&expected), "{text}");
        }
    }
}

#[test]
fn the_first_diagonals_are_those_first_in_the_file() {
    let text = "n = 5\nnumdiags = 3\ndiags = [[7, 1], [1, 0], [2, 1]]\n";
    let first = |count| {
        let amendments = Amendments { first_diagonals: Some(count), ..Amendments::default() };
        let mut draft = read(text).unwrap().remove(0);
        draft.amend(&amendments, &Conventions::default()).map(|()| draft.finish())
    };
    let diagonals = first(2).unwrap().constraints().excluded_diagonals.clone();
    assert_eq!(diagonals, [Diagonal::Sum(7), Diagonal::Difference(-3)]);
    assert_eq!(first(4).unwrap_err(), "cannot take the first 4 diagonals of 3");
}

#[test]
fn what_is_broken_or_ambiguous_is_refused_with_its_line_and_cause() {
    for (text, line, cause) in [
        ("....\n...\n....\n....", 2, "has 3 squares, but others have 4"),
        ("...\n....\n....\n....", 1, "has 3 squares, but others have 4"),
        ("....\n###\n....\n....", 2, "has 3 squares, but others have 4"),
        ("Title\r\n\r\n....\r\n.X..\r\n....\r\n....", 4, "'X' in column 2 could be a queen or"),
        ("# x . .\n. . . .\n. . . .\n. . . .", 1, "'x' in column 2"),
        (".o..\n....\n....\n....", 1, "'o' in column 2 is not a square"),
        ("....\n....\n....", 3, "3 rows of 4 squares"),
        ("5\n....\n....\n....\n....", 1, "given as 5 × 5, but the board is 4 × 4"),
        ("[\"..\",\n\"...\"]", 2, "has 3 squares"),
        ("[1, 3, 0, 2]", 1, "give --base 0 or --base 1"),
        ("4/4/1K2/4", 1, "'K' is not a queen"),
        ("4/4/1Q3/4", 1, "rank 2, '1Q3', has 5 squares"),
        ("..\n..\n1 2", 3, "need a label"),
        ("..\n..\nQueen at b1", 3, "'Queen at b1' may state a constraint"),
        ("..\n..\nblocked: a1\n..\n..", 3, "the board above or below"),
        ("..\n..\n..\n..", 3, "2 wide, and goes on past row 2"),
        (".-..\n....\n....\n....", 1, "unclear what '-' is"),
        ("8\n1O\n12", 2, "n is '1O'"),
        ("n = 8\nm = 3", 2, "'m' is none of"),
        ("num(1..4).\n:- queen(1,1).", 2, "rules are not read"),
        ("{\"n\": 4}\n{\"queens\": \"a1\"}", 2, "n is missing"),
        ("0100\n0020\n0000\n0000", 2, "'2' in column 3 is not 0 or 1"),
        ("0100\n0000\n0000", 3, "3 rows of 4 squares"),
        ("['..',\n'..'", 1, "never closed"),
        ("AABB\nAABB\nCCDD\nCCDD", 1, "another puzzle"),
        ("4\n1 1 2 2\n1 1 2 2\n3 3 4 4\n3 3 4 4", 2, "another puzzle"),
        ("num(1..4).\n#include \"more.lp\".", 2, "#include"),
        ("num(1..4). #external block(1,1).", 1, "#external is not read"),
        ("num(1..4).\n#const k = 2\nblock(1,1).", 2, "no full stop"),
        ("4-8", 1, "two dots: 4..8"),
        ("b4 d5", 1, "need the board's size"),
        ("8\nb4\ni9", 3, "i9 is off the 8 × 8 board"),
        ("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", 3, "(0, 2) is off the 4 × 4 board"),
        ("letting n = 4\nletting init = [[4,1]]", 2, "counts rows and columns from 0"),
        ("letting n = 4\nletting blocks = [[1,1],\n[1,2]\n", 2, "never closed"),
        ("letting n = 4\nletting blocks = [[1,1,1]]", 2, "or a pair such as 4,1"),
        ("letting n = 4\nletting blocs = []", 2, "'blocs' is none of"),
        ("n = 4;\nblocks = [[1,1]];", 2, "count from 0 or 1"),
        ("n = 4;\nn = 5;", 2, "given twice"),
        ("n = 4\nnumdiags = 2\ndiags = [[1,1]]", 2, "numdiags is 2, but diags lists 1"),
        ("n = 4\ndiags = [[7,0]]", 2, "run from 0 to 6"),
        ("n = 4\ndiags = [[1,2]]", 2, "must be 0 or 1"),
        ("num(1).\nnum(3).", 2, "num(2) is missing"),
        ("num(1..4).\nblock(5,1).", 2, "off the 4 × 4 board"),
        ("num(1..4).\nwall(1,1).", 2, "'wall' is none of"),
        ("{\"n\": 4,\n\"walls\": [[0,0]]}", 2, "the key 'walls' is unknown"),
        ("{\"n\": 4, \"queens\": [[0,0]]}", 1, "give --base 0 or --base 1"),
        ("{\"n\": 4, \"queens\": [{\"row\": 1}]}", 1, "a square must be like"),
        ("{\"n\": 4.5}", 1, "n is '4.5', which is not a whole number"),
        ("{\"n\": 4, \"queens\": [1, 3, 0, 2]}", 1, "or a pair such as 4,1"),
        ("{\"n\": 4, \"fen\": \"3/3/3\"}", 1, "the board is 3 × 3, but n is 4"),
        ("{}", 1, "n is missing"),
        ("-1", 1, "n is -1, but must be from 0"),
        ("1,000", 1, "could mean 1 or 1000"),
        ("1 3 0 2", 1, "count from 1 without --base 0"),
        ("8..4", 1, "write 4..8"),
        ("\n\neight\x1b[0m", 3, "'eight' starts no known format"),
        ("8\n/* and", 2, "no closing */"),
    ] {
        let error = read(text).expect_err(text);
        assert_eq!(error.line, Some(line), "{text}: {error}");
        assert!(error.cause.contains(cause), "{text}: {error}");
    }
}

#[test]
fn what_is_not_a_problem_file_is_named() {
    for (bytes, cause) in [
        (&b" \n% nothing\n"[..], "empty"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"PK\x03\x04", "spreadsheet"),
        (b"\x7fELF\x02\x00", "binary"),
        (b"8\x00\n\x00", "UTF-16 without a byte-order mark"),
    ] {
        assert!(read(bytes).unwrap_err().cause.contains(cause), "{cause}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let endless =
        read_problems(io::repeat(b'.').take(u64::MAX), &Conventions::default()).unwrap_err();
    assert!(endless.cause.contains("at most 64 MiB"), "{endless}");
    assert!(read("[".repeat(100_000)).unwrap_err().cause.contains("at most 16 deep"));
    assert!(read("0..1000000").unwrap_err().cause.contains("at most 10000 sizes"));
    assert!(read("num(1..2000000).").unwrap_err().cause.contains("1000000 for find"));
}
