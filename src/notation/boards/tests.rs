//! Files of boards, as programs and people write them.

use std::io::{self, Cursor, Read};

use super::{Board, Boards, Entry};
use crate::board::{Constraints, Problem, Square};
use crate::notation::{BoardFormat, BoardWriter, Conventions, ParseError};

/// The two solutions of n = 4.
const BOTH: [[u32; 4]; 2] = [[1, 3, 0, 2], [2, 0, 3, 1]];

fn read(bytes: impl AsRef<[u8]>, base: Option<u8>) -> Result<Vec<Board>, ParseError> {
    let conventions = Conventions { base, ..Conventions::default() };
    let entries = Boards::new(Cursor::new(bytes.as_ref().to_vec()), None, &conventions)?;
    let board = |entry| match entry {
        Entry::Board(board) => Some(board),
        Entry::Size(_) | Entry::Skipped(_) => None,
    };
    entries.filter_map(|entry| entry.map(board).transpose()).collect()
}

#[track_caller]
fn columns(bytes: impl AsRef<[u8]>, base: Option<u8>) -> Vec<Vec<u32>> {
    let text = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let boards = read(bytes, base).unwrap_or_else(|error| panic!("{error}, in:\n{text}"));
    let columns = |board: Board| {
        let mut queens = board.queens.unwrap_or_else(|cause| panic!("{cause}, in:\n{text}"));
        queens.sort_unstable();
        queens.iter().map(|queen| queen.column).collect()
    };
    boards.into_iter().map(columns).collect()
}

fn written(format: BoardFormat, boards: &[Vec<u32>]) -> Vec<u8> {
    let problem = Problem::new(boards[0].len() as i64, Constraints::default()).unwrap();
    let mut bytes = Vec::new();
    let mut writer = BoardWriter::new(&mut bytes, format, &problem);
    boards.iter().for_each(|board| writer.write(board).unwrap());
    writer.finish().unwrap();
    bytes
}

#[test]
fn boards_are_read_as_judges_and_students_print_them() {
    for (base, text) in [
        (None, r#"[[".Q..","...Q","Q...","..Q."],["..Q.","Q...","...Q",".Q.."]]"#),
        (None, "Output: [['.Q..', '...Q', 'Q...', '..Q.'],\n ['..Q.', 'Q...', '...Q', '.Q..']]"),
        (None, "[[.Q.., ...Q, Q..., ..Q.], [..Q., Q..., ...Q, .Q..]]"),
        (None, ".Q..\n...Q\nQ...\n..Q.\n..Q.\nQ...\n...Q\n.Q..\n2\n"),
        (None, ".Q..\n\n...Q\n\nQ...\n\n..Q.\n\n\n..Q.\n\nQ...\n\n...Q\n\n.Q..\n"),
        (None, "#1\n.Q.. # a\n...Q\nQ...\n..Q.\n-----\n#2 :(\n..Q.\nQ...\n...Q\n.Q..\n"),
        (None, "No. 1\n0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\nNo. 2\n0010\n1000\n0001\n0100\n"),
        (
            None,
            "[[[0 1 0 0]\n[0 0 0 1]\n[1 0 0 0]\n[0 0 1 0]]\n\n[[0 0 1 0]\n[1 0 0 0]\n[0 0 0 1]\n[0 1 0 0]]]",
        ),
        (None, "4\n2 4 1 3\n3 1 4 2\n2\n"),
        (None, "Solution 1: 2 4 1 3\nSolution 2: 3 1 4 2\nFound 2 solutions in 3 ms (25/12/2024)"),
        (None, "SOLN       COLUMN\n #      1 2 3 4\n\n 1      2 4 1 3\n 2      3 1 4 2\n"),
        (None, "1. 2 4 1 3\n2) 3 1 4 2\n"),
        (None, "2. 4. 1. 3.\n3\t1\t4\t2\n"),
        (None, "2413\n3142\n"),
        (None, "(1, 2) (2, 4) (3, 1) (4, 3)\n(1, 3) (2, 1) (3, 4) (4, 2)\n"),
        (None, "{\"boards\": [{\"columns\": [\n1,\n3,\n0,\n2]}, {\"columns\": [2,0,3,1]}]}"),
        (None, "(1, 2)\n(2, 4)\n\n(3, 1)\n(4, 3)\n(1, 3)\n(2, 1)\n(3, 4)\n(4, 2)\n"),
        (None, ",row_0,row_1,row_2,row_3\n0,1,3,0,2\n1,2,0,3,1\n"),
        (None, "ROW_3;ROW_2;ROW_1;ROW_0;note\n2;0;3;1;first\n1;3;0;2;\n"),
        (None, "row_0,row_1,row_2,row_3\n1,3,0,2 # first\nrow_0,row_1,row_2,row_3\n2,0,3,1\n"),
        (None, "| row_0 | row_1 | row_2 | row_3 |\n|--:|--:|--:|--:|\n|1|3|0|2|\n|2|0|3|1|\n"),
        (None, "Solution #1: 2 4 1 3\n**Solution 2:** 3 1 4 2\nQ(4) = 2\n1,234,567 nodes"),
        (
            None,
            "Answer: 1 (Time: 0.004s)\nq(2,4) q(1,2) q(4,3) q(3,1)\nAnswer: 2\nq(1,3) q(3,4) q(2,1) q(4,2)",
        ),
        (None, "a2 b4 c1 d3\nc4, a3, d2, b1"),
        (
            None,
            "<answer>- Q - -\n- - - Q\nQ - - -\n- - Q -</answer>\n____\n0 0 Q 0\nQ 0 0 0\n0 0 0 Q\n0 Q 0 0",
        ),
        (
            None,
            "Size: .\x1b[31mQ\x1b[0m..\n...Q\nQ...\n..Q.\n****\n[ ][ ][Q][ ]\n[Q][ ][ ][ ]\n[ ][ ][ ][Q]\n[ ][Q][ ][ ]",
        ),
        (
            None,
            "  1 2 3 4\n1 . Q . .\n2 . . . Q\n3 Q . . .\n4 . . Q .\n\n\"..Q.\\nQ...\\n...Q\\n.Q..\\n\"",
        ),
        (Some(1), "?- queens([1,2,3,4], Qs).\nQs = [2, 4, 1, 3] ;\nQs = [3, 1, 4, 2].\nfalse."),
        (Some(1), "Solution: Q_0=2, Q_1=4, Q_2=1, Q_3=3, \nq[1] = 3\nq[2] = 1\nq[3] = 4\nq[4] = 2"),
        (Some(1), "q = array1d(1..4, [2, 4, 1, 3]);\n----------\n{3, 1, 4, 2}\n=========="),
        (Some(1), "solution,q1,q2,q3,q4\n1,2,4,1,3\n2,3,1,4,2"),
        (
            Some(1),
            "Queen 1: row 1, column 2\nRow 2, column 4\nQueen at (3, 1)\n(4, 3)\n[1] 3 1 4 2",
        ),
        (Some(0), "queens\t1, 3, 0, \n\t2, \nqueens\t2, 0, 3, \n\t1, \nSummary\n\tsolutions: 2"),
        (Some(0), ",0,1,2,3\n0,1,3,0,2\n1,2,0,3,1"),
        (Some(0), "   0  1  2  3\n0  1  3  0  2\n1  2  0  3  1\n\n[2 rows x 4 columns]"),
        (
            Some(0),
            ",board\n0,\"[1, 3, 0, 2]\"\n1,\"[np.int64(2), np.int64(0), np.int64(3), np.int64(1)]\"",
        ),
        (Some(0), "[{0: 1, 1: 3, 2: 0, 3: 2}, {'Q3': 1, 'Q2': 3, 'Q1': 0, 'Q0': 2}]"),
        (Some(0), "[1 3 0 2; 2 0 3 1]"),
        (Some(1), "[2 4 1 3 ] [3 1 4 2 ] "),
        (Some(0), "(1, 3, 0, 2)\n(2, 0, 3, 1)\n"),
        (Some(0), "[[(2, 0), (0, 1), (3, 2), (1, 3)], [(1, 0), (3, 1), (0, 2), (2, 3)]]"),
    ] {
        let utf16 = format!("\u{feff}{text}");
        assert_eq!(columns(text, base), BOTH, "{text}");
        assert_eq!(columns(text.replace('\n', "\r"), base), BOTH, "{text}");
        assert_eq!(
            columns(format!("```\n{text}\n```").replace('\n', " \r\n"), base),
            BOTH,
            "{text}"
        );
        assert_eq!(
            columns(Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)), base),
            BOTH
        );
    }
}

#[test]
fn wide_boards_read_back_from_every_format() {
    use BoardFormat::{Columns, Csv, Fen, Json, Npy, Pairs};
    let boards = [2, 3].map(|step| Vec::from_iter((0..301).map(|row| row * step % 301)));
    for format in [BoardFormat::Board, Pairs, Columns, Json, Fen, Csv, Npy] {
        assert_eq!(columns(written(format, &boards), None), boards, "{format:?}");
    }
}

#[test]
fn a_numpy_array_may_be_in_column_order() {
    let header = "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 4), }\n";
    let numbers = [1i16, 2, 3, 0, 0, 3, 2, 1].map(i16::to_le_bytes).concat();
    let array =
        [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes(), &numbers].concat();
    assert_eq!(columns(&array, None), BOTH);
    assert!(read(&array[..array.len() - 1], None).unwrap_err().cause.contains("cut short"));
}

#[test]
fn a_broken_board_spoils_only_itself_even_if_it_is_the_first() {
    let grid = ".Q..\n...Q\nQ...\n..Q.\n";
    let pairs = "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)\n";
    for (broken, good, cause) in [
        (".Q..\n...Q\nQ...\n\n", grid, "has 3 rows of 4 squares"),
        (".Q...\n...Q\nQ...\n..Q.\n", grid, "row 1 has 5 squares"),
        (".Q..\n...Q\nQ.o.\n..Q.\n", grid, "'o' in column 3"),
        ("2 4 1 5\n", "2 4 1 3\n", "column 5 is off the 4 × 4 board"),
        ("2 4 0 3\n", "2 4 1 3\n", "column 0 is off"),
        ("2 4 x 3\n", "2 4 1 3\n", "'x', which is not a whole number"),
        ("{\"columns\":[NaN,3,0,2]}\n", "{\"columns\":[1,3,0,2]}\n", "'NaN'"),
        ("(1, 2)\n(2, 9)\n(3, 1)\n(4, 3)\n", pairs, "(2, 9) is off"),
        ("1Q2/3Q/Q3/2Q\n", "1Q2/3Q/Q3/2Q1\n", "has 3 squares"),
    ] {
        let boards = read(format!("{broken}{good}{good}"), None).unwrap();
        let [first, second, third] = &boards[..] else { panic!("{broken}: {boards:?}") };
        assert!(first.queens.as_ref().unwrap_err().contains(cause), "{first:?}");
        assert!(second.queens.is_ok() && second.queens == third.queens, "{broken}");
        assert_eq!([first.line, second.line], [Some(1), Some(1 + broken.lines().count())]);
    }
}

#[test]
fn a_row_of_a_table_is_a_board_whatever_its_cells_hold() {
    for (row, cause) in [
        ("#DIV/0!,3,0,2", "'#DIV/0!'"),
        ("1,#N/A,0,2", "'#N/A'"),
        ("#REF!,#REF!,#REF!,#REF!", "'#REF!'"),
        ("NaN,NaN,NaN,NaN", "'NaN'"),
    ] {
        for (name, cell) in [("", ""), ("id,", "7,")] {
            let text = format!("{name}row_0,row_1,row_2,row_3\n{cell}{row}\n{cell}2,0,3,1\n");
            let boards = read(&text, None).unwrap();
            let [broken, good] = &boards[..] else { panic!("{text}: {boards:?}") };
            assert!(broken.queens.as_ref().unwrap_err().contains(cause), "{broken:?}");
            assert!(good.queens.is_ok(), "{text}");
        }
    }
}

#[test]
fn a_file_shows_its_own_base_symbols_and_labels() {
    for text in [
        "[1, 3, 0, 2]",
        "(0, 1)\n(1, 3)\n(2, 0)\n(3, 2)\n",
        "1 2\n2 4\n3 1\n4 3\n",
        "O X O O\nO O O X\nX O O O\nO O X O\n",
        ".*..\n...*\n*...\n..*.\n",
        "⬜👑⬜⬛\n⬛⬜⬛👑\n👑⬛⬜⬛\n⬛⬜👑⬜\n",
        "row 1 0 1 0 0\nrow 2 0 0 0 1\nrow 3 1 0 0 0\nrow 4 0 0 1 0\n",
        ". Q . . 4\n. . . Q 3\nQ . . . 2\n. . Q . 1\n",
        "| **1** |  | **Q** |  |  |\n| **2** |  |  |  | **Q** |\n| **3** | **Q** |  |  |  |\n| **4** |  |  | **Q** |  |\n",
        "[1, 3, 0, 2]\n.Q..\n...Q\nQ...\n..Q.\n",
    ] {
        let boards = read(text.as_bytes(), None).unwrap();
        let queens = Vec::from_iter(boards.into_iter().map(|board| board.queens));
        let expected =
            Vec::from_iter((0..).zip([1, 3, 0, 2]).map(|(row, at)| Square::new(row, at)));
        assert_eq!(queens, [Ok(expected)], "{text}");
    }
}

#[test]
fn what_is_unclear_in_the_whole_file_is_refused() {
    let array = written(BoardFormat::Npy, &BOTH.map(Vec::from));
    for (bytes, cause) in [
        (&b"[1, 3, 0, 2]\n[2, 4, 1, 3]"[..], "--base 0 or --base 1"),
        (b"(1, 1) (2, 3) (3, 0) (4, 2)", "--base 0 or --base 1"),
        (b".X.X\n...X\nX...\n..X.\n", "--symbols queen=X"),
        (b".*..\n...*\n*...\n....\n", "--symbols 'queen=*'"),
        (b"2 4 1 3\n1->2 2->4 3->1 4->4\n", "--unclear"),
        (b"R1C2 R2C4 R3C1 R4C3", "--unclear"),
        (b"2\n4\n1\n3\n", "--unclear"),
        (b"[2, 4, 1, 3]\nn,total,unique,ms\n4,2,1,0\n", "--unclear"),
        (b"0,1,2,3\n1,3,0,2\n", "--header yes"),
        (b"2 4 1 3\nblocked: a1\n", "with --problem"),
        (b"2 4 1 3\n3 1 4 2\n1 3 5 2 4\n", "Put 'n = 5' above it"),
        (b".Q.. | ..Q.\n...Q | Q...\nQ... | ...Q\n..Q. | .Q..\n", "cannot be read"),
        (
            b". Q . .  . . Q .\n. . . Q  Q . . .\nQ . . .  . . . Q\n. . Q .  . Q . .\n",
            "side by side",
        ),
        (b"[[\".Q..\", \"...Q\"", "never closed"),
        (&array[..array.len() - 1], "cut short"),
        (&array.repeat(2), "goes on after its last board"),
    ] {
        let error = read(bytes, None).expect_err(cause);
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_list_without_an_end_gives_boards_and_a_row_without_one_is_refused() {
    let list = Cursor::new(format!("[{}", r#"[".Q..","...Q","Q...","..Q."],"#.repeat(10_000)));
    let mut entries =
        Boards::new(list.chain(io::repeat(b'.')), None, &Conventions::default()).unwrap();
    let boards = entries.by_ref().filter(|entry| matches!(entry, Ok(Entry::Board(_))));
    assert_eq!(boards.take(5000).count(), 5000);
    assert!(entries.find_map(Result::err).unwrap().cause.contains("at most 16 MiB"));
}
