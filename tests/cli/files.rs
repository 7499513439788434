//! Problems from files. Each format's details are tested in src/notation.

use crate::support::Home;

#[tokio::test]
async fn a_problem_in_any_notation_or_orientation_is_one_cache_entry() {
    let home = Home::new();
    let mirrored = "Nauck, 1850\r\n........\r\n........\r\n........\r\n....♛...\r\n\
                    ......q.\r\n........\r\n........\r\n........\r\n";
    let utf16 = format!("\u{feff}{mirrored}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(_, Vec<u8>); 4] = [
        ("8x8.txt", utf16),
        ("a.param", "letting n = 8\nletting init = [[3, 3], [4, 1], [3, 3]]".into()),
        ("b.lp", "num(1..8). queen(2,5). queen(4,4).".into()),
        ("no-extension", r#"{"n": 8, "queens": ["b4", "d5"]}"#.into()),
    ];
    assert_eq!(home.run("count 8/8/8/3Q4/1Q6/8/8/8").await.ok(), "2\n");
    for (name, content) in files {
        home.write(name, content);
        let answer = home.run(&format!("count {name} --json --cached-only")).await.json().remove(0);
        assert_eq!((&answer["source"], &answer["count"]), (&name.into(), &"2".into()));
    }
}

#[tokio::test]
async fn a_bad_file_does_not_lose_the_answers_of_the_others() {
    let home = Home::new();
    home.write("first", "n = 6;");
    home.write("ragged", "....\n....\n...\n....\n");
    home.write("huge", "n = 40;");
    home.write("last", ".*..\n....\n....\n....\n");
    let ran = home.run("count first ragged absent huge last").await;
    assert!(ran.stderr.contains("'absent'") && ran.stderr.contains("huge: n is 40"), "{ran:?}");
    assert_eq!(ran.says(2, "ragged: line 3: row 3 has 3 squares"), "first\t4\nlast\t1\n");
}

#[tokio::test]
async fn only_the_first_diagonals_are_excluded() {
    // Each solution of n = 4 has a queen where row + column is 1, and none on the other two.
    let file = "n = 4\nnumdiags = 3\ndiags = [[3, 0], [0, 1], [1, 1]]\n";
    let home = Home::new();
    let count = async |flags: &str| home.pipe(file, &format!("count {flags}")).await;
    assert_eq!(count("--first-diagonals 2").await.ok(), "2\n");
    assert_eq!(count("").await.ok(), "0\n");
    assert_eq!(count("--first-diagonals 2 --exclude-diagonal sum=1").await.ok(), "0\n");
    count("--exclude-diagonal sum=7").await.says(2, "sum is 7");
    count("--first-diagonals 4").await.says(2, "first 4 diagonals of 3");
}

#[tokio::test]
async fn flags_settle_what_a_file_leaves_open() {
    let home = Home::new();
    let count = async |file: &str, flags: &str| home.pipe(file, &format!("count {flags}")).await;
    let pairs = "5\n1 1\n2 3\n";
    count(pairs, "").await.says(2, "--pairs");
    count(pairs, "--pairs queens").await.says(2, "--base");
    assert_eq!(count(pairs, "--pairs queens --base 1").await.ok(), "1\n");
    assert_eq!(count(pairs, "--pairs blocked --base 1").await.ok(), "7\n");
    let crosses = ".X..\n....\n....\n....\n";
    count(crosses, "").await.says(2, "--symbols");
    assert_eq!(count(crosses, "--symbols queen=X").await.ok(), "1\n");
    assert_eq!(count("8", "--queen (4,1),(3,3) --base 0").await.ok(), "2\n");
}

#[tokio::test]
async fn each_problem_of_a_file_is_answered_under_its_number() {
    let home = Home::new();
    home.write("two", "....\n....\n....\n....\n\n.Q..\n....\n....\n....\n");
    assert_eq!(home.run("count two").await.ok(), "two#1\t2\ntwo#2\t1\n");
}

#[tokio::test]
#[cfg(unix)]
async fn endless_input_is_refused() {
    Home::new().run("count /dev/zero").await.says(2, "at most 64 MiB");
}
