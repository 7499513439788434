//! What a package of the program needs.

use tokio::process::Command;

use crate::support::{Home, Process};

#[tokio::test]
async fn the_version_is_the_crates() {
    let version = format!("nqueens {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(Home::new().run("--version").await.ok(), version);
}

#[tokio::test]
async fn each_shell_gets_a_script_that_knows_the_flags() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(home.run(&format!("completions {shell}")).await.ok().contains("double-check"));
    }
    home.run("completions csh").await.says(2, "possible values");
}

#[tokio::test]
#[ignore = "needs bash"]
async fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(nqueens count --uni); COMP_CWORD=2
                    _nqueens nqueens --uni count; echo "${COMPREPLY[@]}""#;
    let mut bash = Command::new("bash");
    bash.args(["-c", script, env!("CARGO_BIN_EXE_nqueens")]);
    assert_eq!(Process::run(&mut bash).await.ok(), "--unique\n");
}
