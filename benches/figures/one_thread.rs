//! Runs a command on one thread, with this build of the program or with another, and takes its CPU
//! time.

use std::path::{Path, absolute};

use crate::setup::Setup;
use crate::support::Home;

/// What one command printed, and the CPU time that it took.
pub struct Ran {
    pub printed: String,
    pub cpu_seconds: f64,
}

impl Setup {
    /// Runs this build in `home`.
    pub fn run_ours(&self, home: &Home, arguments: &str) -> Ran {
        self.run(Path::new(env!("CARGO_BIN_EXE_nqueens")), home, arguments)
    }

    /// Runs the build that `--against` names, if it names one.
    pub fn run_theirs(&self, home: &Home, arguments: &str) -> Option<Ran> {
        let program = absolute(self.against.as_ref()?).unwrap();
        Some(self.run(&program, home, arguments))
    }

    /// The shell times the program, to a millisecond.
    fn run(&self, program: &Path, home: &Home, arguments: &str) -> Ran {
        let mut command = home.program("bash", "-c");
        command.args([r#"TIMEFORMAT="%3U %3S"; time "$0" "$@""#.as_ref(), program]);
        command.args(arguments.split_whitespace()).args(["--threads", "1"]);
        command.envs(self.kernel.iter().map(|kernel| ("NQUEENS_KERNEL", kernel)));
        let output = command.as_std_mut().output().expect("the shell starts");
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {errors}");
        let times = errors.lines().last().unwrap().split(' ');
        let cpu_seconds = times.map(|seconds| seconds.parse::<f64>().unwrap()).sum();
        Ran { printed: String::from_utf8(output.stdout).unwrap(), cpu_seconds }
    }
}
