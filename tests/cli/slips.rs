//! Arguments that people type by mistake, and the help that they then read.

use crate::support::Home;

#[tokio::test]
async fn a_slip_gets_a_pointer_and_no_answer() {
    let home = Home::new();
    for (arguments, pointer) in [
        ("count 8 --queen b4 d5", "--queen b4,d5"),
        ("solve 8 --queen b4 d5", "--queen b4,d5"),
        ("count 4-8", "4..8"),
        ("solve 8 --json", "--format json"),
        ("count 8 --queen 4,1", "--base"),
    ] {
        assert_eq!(home.run(arguments).await.says(2, pointer), "", "{arguments}");
    }
}

#[tokio::test]
async fn help_has_a_commands_own_options_first() {
    let home = Home::new();
    for (command, own) in [("count", "--unique"), ("find", "--explain"), ("check", "--all")] {
        let help = home.run(&format!("{command} -h")).await.ok();
        let options = help.split("\n\n").find(|part| part.starts_with("Options:")).unwrap();
        let rest = help.split_once(options).unwrap().1;
        assert!(options.contains(own), "{help}");
        for other in ["--threads", "--token"] {
            assert!(!options.contains(other) && rest.contains(other), "{help}");
        }
    }
}
