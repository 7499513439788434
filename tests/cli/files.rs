//! Problems from files. Each format's details are tested in src/notation.

use crate::sandbox::Sandbox;

#[test]
fn a_problem_in_any_notation_or_orientation_is_one_cache_entry() {
    let sandbox = Sandbox::new();
    let mirrored = "Nauck, 1850\r\n........\r\n........\r\n........\r\n....♛...\r\n\
                    ......q.\r\n........\r\n........\r\n........\r\n";
    let utf16 = format!("\u{feff}{mirrored}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(_, Vec<u8>); 4] = [
        ("8x8.txt", utf16),
        ("a.param", "letting n = 8\nletting init = [[3, 3], [4, 1], [3, 3]]".into()),
        ("b.lp", "num(1..8). queen(2,5). queen(4,4).".into()),
        ("no-extension", r#"{"n": 8, "queens": ["b4", "d5"]}"#.into()),
    ];
    assert_eq!(sandbox.run("count 8/8/8/3Q4/1Q6/8/8/8").ok(), "2\n");
    for (name, content) in files {
        sandbox.write(name, content);
        let answer = sandbox.run(&format!("count {name} --json --cached-only")).json().remove(0);
        assert_eq!((&answer["source"], &answer["count"]), (&name.into(), &"2".into()));
    }
}

#[test]
fn a_bad_file_does_not_lose_the_answers_of_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("first", "n = 6;");
    sandbox.write("ragged", "....\n....\n...\n....\n");
    sandbox.write("huge", "n = 40;");
    sandbox.write("last", ".*..\n....\n....\n....\n");
    let ran = sandbox.run("count first ragged absent huge last");
    assert!(ran.stderr.contains("'absent'") && ran.stderr.contains("huge: n is 40"), "{ran:?}");
    assert_eq!(ran.says(2, "ragged: line 3: this row has 3 squares"), "first\t4\nlast\t1\n");
}

#[test]
fn only_the_first_diagonals_are_excluded() {
    // Each solution of n = 4 has a queen where row + column is 1, and none on the other two.
    let file = "n = 4\nnumdiags = 3\ndiags = [[3, 0], [0, 1], [1, 1]]\n";
    let sandbox = Sandbox::new();
    let count = |flags: &str| sandbox.pipe(file, &format!("count {flags}"));
    assert_eq!(count("--first-diagonals 2").ok(), "2\n");
    assert_eq!(count("").ok(), "0\n");
    count("--first-diagonals 4").says(2, "first 4 diagonals of 3");
}

#[test]
#[cfg(unix)]
fn endless_input_is_refused() {
    Sandbox::new().run("count /dev/zero").says(2, "at most 64 MiB");
}
