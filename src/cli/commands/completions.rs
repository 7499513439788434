//! `nqueens completions`: prints a shell's completion script.

use clap_complete::Shell;

use crate::cli::failure::Failure;
use crate::cli::output;

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    /// `program` describes all the commands and their flags.
    pub fn run(self, mut program: clap::Command) -> Result<(), Failure> {
        // The generator panics if it writes to a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "nqueens", &mut script);
        output::print(String::from_utf8_lossy(&script).trim_end())
    }
}
