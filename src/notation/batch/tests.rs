//! Batches in each format: what their rows ask, and how they are written back.

use std::io::Cursor;

use super::row::Question;
use super::{Columns, Reader};
use crate::board::{Diagonal, Square};
use crate::notation::{Conventions, ParseError};

/// Reads as if with `flags`: `base=0`, a value of --column, or else one of --keep.
fn open(flags: &str, bytes: impl AsRef<[u8]>) -> Result<Reader, ParseError> {
    let mut columns = Columns::default();
    let mut conventions = Conventions::default();
    for flag in flags.split_terminator(',') {
        match flag.parse() {
            _ if flag == "base=0" => conventions.base = Some(0),
            Ok(renamed) => columns.renamed.push(renamed),
            Err(_) => columns.kept.push(flag.to_owned()),
        }
    }
    Reader::new(Cursor::new(bytes.as_ref().to_vec()), false, columns, conventions)
}

fn reader(bytes: impl AsRef<[u8]>) -> Reader {
    open("", bytes).unwrap()
}

fn questions_with(flags: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Question, String>> {
    open(flags, bytes)
        .unwrap()
        .map(|row| row.unwrap().question.map_err(|it| it.to_string()))
        .collect()
}

fn questions(bytes: impl AsRef<[u8]>) -> Vec<Result<Question, String>> {
    questions_with("", bytes)
}

/// The output, with each good row's n standing in for its count.
fn written_back(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let reader = reader(bytes);
    let mut out = Vec::new();
    let mut writer = reader.writer(&mut out).unwrap();
    for row in reader.map(Result::unwrap) {
        let added = match row.question {
            Ok(question) => [question.problem.n().to_string().into(), false.into(), ().into()],
            Err(_) => [().into(), ().into(), "bad".into()],
        };
        writer.write(&row.record, &added).unwrap();
    }
    writer.flush().unwrap();
    drop(writer);
    out
}

#[track_caller]
fn assert_written_back(input: &str, output: &str) {
    assert_eq!(String::from_utf8(written_back(input)).unwrap(), output);
}

const CLEAN: &str = "id,n,queens,blocked,unique,excluded_diagonals\n\
                     a,8,c5 a1,h8,true,sum=3 difference=-2\nb,6,,,,\n";

#[test]
fn each_column_becomes_its_constraint() {
    let Question { problem, unique, .. } = questions(CLEAN).remove(0).unwrap();
    let constraints = problem.constraints();
    assert_eq!(constraints.queens, [Square::new(3, 2), Square::new(7, 0)]);
    assert_eq!(constraints.blocked, [Square::new(0, 7)]);
    assert_eq!(constraints.excluded_diagonals, [Diagonal::Sum(3), Diagonal::Difference(-2)]);
    assert!(unique);
}

#[test]
fn every_way_to_save_a_batch_asks_the_same() {
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    let json = r#"// made by a script
        {"N": 8.0, "unique": true, "queens": "c5 a1", "constraints": {"blocked": [{"row": 0, "column": 7}], "excludedDiagonals": [{"sum": 3}, {"difference": -2}]}}

        {"n": "6", "constraints": null, "unique": null, "notes": [[{"n": 1}]]}"#;
    let variants: [Vec<u8>; 13] = [
        CLEAN.replace(',', ";").replace(";8;", ";8,0;").into(),
        CLEAN.replace(',', " , ").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', ",\r\n,,,\r\n \r\n").into(),
        CLEAN.replace(",8,", ",8.0,").replace(",6,,,,", ",6E+00").into(),
        CLEAN.replace("c5 a1", " \"c5,\n a1\" ").into(),
        CLEAN.to_uppercase().replace('_', " ").into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}sep=,\nBoards; \"draft\n,,\n{CLEAN}").into(),
        format!("```csv\n{CLEAN}```\n").into(),
        [b"Caf\xe9\n", CLEAN.as_bytes()].concat(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        json.into(),
    ];
    for variant in variants {
        assert_eq!(questions(&variant), questions(CLEAN), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn tables_and_json_share_their_names_and_values() {
    let ask = |text: String| {
        questions_with("base=0", text).remove(0).unwrap().problem.constraints().clone()
    };
    let squares = [Square::new(0, 1), Square::new(1, 3)];
    let lists = [
        r#""b4 d3""#,
        r#""0,1 1,3""#,
        r#""0 1; 1 3""#,
        r#""[(0, 1), (1, 3)]""#,
        r#""{(0, 1), (1, 3)}""#,
        r#""['b4', 'd3']""#,
        r#""[(np.int64(0), np.int64(1)), array([1, 3])]""#,
        r#""[[0 1] [1 3]]""#,
        r#"[[0, 1], {"row": 1, "column": 3}]"#,
        r#"[{"row": 0, "col": 1}, {"col": 3, "row": 1}]"#,
    ];
    let boards = [
        r#""1Q2/3Q/4/4 w""#,
        r#"".Q../...Q/..../....""#,
        r#"".Q.. ...Q .... ....""#,
        r#""0100/0001/0000/0000""#,
        r#"[".Q..", "...Q", "....", "...."]"#,
    ];
    let object = [r#"{"queens": ["b4", "d3"]}"#];
    for (names, values, are_queens) in [
        (&["queens", "Queen", "placed_queens"][..], &lists[..], true),
        (&["blocked", "block", "blocks", "blocked_squares"], &lists, false),
        (&["board", "fen", "grid", "position"], &boards, true),
        (&["constraints", "constraint"], &object, true),
    ] {
        for (name, value) in names.iter().flat_map(|name| values.iter().map(move |it| (name, it))) {
            let cell = value.trim_matches('"').replace('"', "\"\"");
            let asked = ask(format!("{{\"n\": 4, \"{name}\": {value}}}"));
            assert_eq!(if are_queens { &asked.queens } else { &asked.blocked }, &squares);
            assert_eq!(ask(format!("n,{name}\n4,\"{cell}\"")), asked, "{name}: {value}");
        }
    }
}

#[test]
fn a_column_that_looks_like_a_constraint_stops_the_batch_until_it_is_settled() {
    for (name, value, ours, like) in [
        ("obstacles", "a1", "blocked", "blocked"),
        ("quens", "a1", "queens", "queens"),
        ("hints", "", "queens", "queens"),
        ("mine", "[(0, 1)]", "queens", "queens"),
        ("mine", "sum=1", "diagonals", "diagonals"),
        ("puzzle", ".Q../..../..../....", "board", "board"),
        ("start", "2 0 3 1", "board", "board"),
    ] {
        let csv = |name| format!("n,{name}\n4,\"{value}\"");
        let json = |name| format!(r#"{{"n":4,"{name}":"{value}"}}"#);
        for write in [&csv as &dyn Fn(_) -> _, &json] {
            let text = write(name);
            let refusal = open("base=0", &text).err().expect(&text).cause;
            assert!(refusal.contains(&format!("--column '{name}=")), "{refusal}");
            assert_eq!(questions_with(name, &text), questions("n\n4"));
            assert_eq!(
                questions_with(&format!("base=0,{name}={ours}"), &text),
                questions_with("base=0", write(like))
            );
        }
    }
    let halves = "n,row,col\n4,0,1";
    let flags = "base=0,row=queen_row,col=queen_column";
    assert!(open("", halves).err().unwrap().cause.contains("--column 'row=queen_row'"));
    assert_eq!(questions_with(flags, halves), questions("n,queens\n4,b4"));
    for counts in ["N,Unique\n4,1\n5,2", "N,Total,Unique\n4,2,1"] {
        assert!(open("", counts).err().unwrap().cause.contains("--keep 'Unique'"));
        assert_eq!(questions_with("unique", counts)[0], questions("n\n4")[0]);
    }
}

#[test]
fn ids_times_notes_and_answers_need_no_flag() {
    let text = "id,row,puzzle,n,run_id,time (ms),note,solution,answer,run,score\n\
                a1,1,17,4,3,0.5,not b4,2 4 1 3,b4,t1,\"1,234\"";
    assert_eq!(questions(text), questions("n\n4"));
}

#[test]
fn a_later_row_that_shows_squares_fails_alone() {
    let rows = questions(format!("n,mine\n{}4,b4\n4,x\n", "4,\n".repeat(100)));
    assert!(rows[100].as_ref().unwrap_err().contains("--keep 'mine'"));
    assert_eq!(rows.iter().flatten().count(), 101);
}

#[test]
fn a_markdown_table_comes_back_as_one() {
    assert_written_back(
        "Counts\n\n| **N** | a \\| b |\n|--:|---|\n| 4 | \"2 |\n|x||\n\nThe end.\n",
        "| **N** | a \\| b | count | cached | error |\n| --: | --- | --- | --- | --- |\n\
         | 4 | \"2 | 4 | false |  |\n| x |  |  |  | bad |\n",
    );
}

#[test]
fn a_name_in_the_header_may_span_lines() {
    for (header, row) in [("n,\"my\nnote\"", "8,x"), ("\"my\nnote\";n", "x;8")] {
        let added = ",count,cached,error\n|,8,false,\n".replace(',', &row[1..2]);
        let (names, values) = added.split_once('|').unwrap();
        assert_written_back(
            &format!("{header}\n{row}\n"),
            &format!("{header}{names}{row}{values}"),
        );
    }
}

#[test]
fn a_bad_row_spoils_only_itself() {
    let long = format!("8,,{}", "x".repeat(2 << 20));
    let csv = [
        ("eight,,", "n is 'eight', which is not a whole number"),
        ("8.5,,", "not a whole number"),
        (",b4,", "n is missing"),
        ("-1,,", "must be from 0"),
        ("8,z9,", "z9 is off the 8 × 8 board"),
        ("8,\"[(4, 1)]\",", "give --base 0 or --base 1"),
        ("8,1 3 0 2,", "or a pair such as 4,1"),
        ("8,b4,d5,note", "has 4 cells, but the header has 3"),
        ("8,,\"never closed", "quotes in this row do not pair up"),
        (&long, "at most 1 MiB"),
    ]
    .map(|(row, cause)| (format!("n,queens,note\n{row}\n4,,\n5,,\"fine\"\n"), cause));
    let json = [
        (r#"{"n": 8"#, "not one JSON object"),
        ("[8]", "not one JSON object"),
        (r#"{"n": 8, "n": 9}"#, "n is given twice"),
        (r#"{"n": 8, "constraints": {"qeens": ["a1"]}}"#, "'qeens' is unknown"),
        (r#"{"n": 8, "unique": "maybe"}"#, "must be true or false"),
    ]
    .map(|(row, cause)| (format!("\n{row}\n{{\"n\": 4}}\n{{\"n\": 5}}\n"), cause));
    for (text, cause) in csv.into_iter().chain(json) {
        let rows: Vec<_> = reader(text).map(Result::unwrap).collect();
        assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [2, 3, 4], "{cause}");
        let error = rows[0].question.as_ref().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert!(rows[1..].iter().all(|row| row.question.is_ok()), "{cause}");
    }
}

#[test]
fn a_file_that_is_no_batch_is_refused() {
    for (text, cause) in [
        ("\n \n", "empty"),
        ("id,size\na,8\n", "--column 'size=n'"),
        ("blocked: a1\nn\n8\n", "stands above the header"),
        ("n,queens,N\n", "'n' and 'N' mean the same"),
        ("[\n{\"n\": 8}\n]", "one JSON list"),
    ] {
        let error = open("", text).err().expect(text);
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_first_line_without_an_end_is_refused() {
    let error =
        Reader::new(std::io::repeat(b'n'), true, Columns::default(), Conventions::default())
            .err()
            .unwrap();
    assert_eq!(error.to_string(), "line 1: a line may be at most 1 MiB");
}

#[test]
fn the_users_fields_come_back_unchanged() {
    assert_written_back(
        "\u{feff}Note;N\n\"a;\"\"b\"\"\nc\";8.0\n007;x\nshifted;1;2\n",
        "\u{feff}Note;N;count;cached;error\n\"a;\"\"b\"\"\nc\";8.0;8;false;\n007;x;;;bad\n\
         shifted;1;;;bad;2\n",
    );
    assert_eq!(written_back(b"n,id\n4,\xe9\n"), b"n,id,count,cached,error\n4,\xe9,4,false,\n");
    assert_written_back(
        "{\"id\": 123456789012345678901234567890, \"n\": 4, \"x\": 1.10}\noops\n",
        "{\"id\":123456789012345678901234567890,\"n\":4,\"x\":1.10,\
         \"count\":\"4\",\"cached\":false,\"error\":null}\n\
         {\"input\":\"oops\",\"count\":null,\"cached\":null,\"error\":\"bad\"}\n",
    );
}

#[test]
fn earlier_answers_are_replaced_and_a_users_own_count_is_kept() {
    assert_written_back("n,count,cached,error\n4,,,bad\n", "n,count,cached,error\n4,4,false,\n");
    assert_written_back("n,Count\n4,2\n", "n,input_Count,count,cached,error\n4,2,4,false,\n");
}

#[test]
fn no_cell_can_run_as_a_formula() {
    assert_written_back(
        "n,=a\n4,=9+9\n4, @b\n4,\t-7+8\n4,+c\n4,-1.5\n",
        "n,'=a,count,cached,error\n4,'=9+9,4,false,\n4,' @b,4,false,\n4,'\t-7+8,4,false,\n\
         4,'+c,4,false,\n4,-1.5,4,false,\n",
    );
}
