//! What a package of the program needs.

use std::process::Command;

use crate::sandbox::{Process, Sandbox};

#[test]
fn the_version_is_the_crates() {
    let version = format!("nqueens {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(Sandbox::new().run("--version").ok(), version);
}

#[test]
fn each_shell_gets_a_script_that_knows_the_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}")).ok().contains("double-check"));
    }
    sandbox.run("completions csh").says(2, "possible values");
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(nqueens count --uni); COMP_CWORD=2
                    _nqueens nqueens --uni count; echo "${COMPREPLY[@]}""#;
    let mut bash = Command::new("bash");
    bash.args(["-c", script, env!("CARGO_BIN_EXE_nqueens")]);
    assert_eq!(Process::start(&mut bash).finish().ok(), "--unique\n");
}
