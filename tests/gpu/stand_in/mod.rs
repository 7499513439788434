//! Runs the program on `driver.cpp`, which says what its settings do.

use std::sync::LazyLock;

use serde_json::Value;
use tokio::process::Command;

use crate::support::{Home, Process, Ran};

/// The solutions of `home_with_board`'s board, as the join of halves counts them.
pub const BOARD_COUNT: &str = "564266";

static FOLDER: LazyLock<&str> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/stand-in");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gpu/stand_in/build");
    assert!(std::process::Command::new(script).arg(folder).status().unwrap().success());
    folder
});

/// A home with the file "board". Each row is open on one colour only, so the planner counts it by
/// colours, and the stand-in can do that in a moment.
pub fn home_with_board() -> Home {
    let is_odd = |row: usize| 0b1001_0110_1100_0101_1010 >> row & 1 == 1;
    let rows = (0..20).map(|row| if is_odd(row) { "#." } else { ".#" }.repeat(10) + "\n");
    let home = Home::new();
    home.write("board", rows.collect::<String>());
    home
}

/// The batches that a GPU runs before it takes any of a count.
pub async fn self_test_batches() -> usize {
    let ran = Home::new().run_on_stand_in("", "count 1 --kernel cuda").await;
    ran.stderr.matches("ran a batch").count()
}

impl Home {
    /// `settings` are such as "GPUS=2 FAULT=breaks".
    pub fn on_stand_in(&self, settings: &str, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env("LD_LIBRARY_PATH", *FOLDER);
        for (name, value) in settings.split_whitespace().map(|it| it.split_once('=').unwrap()) {
            command.env(format!("STAND_IN_{name}"), value);
        }
        command
    }

    pub async fn run_on_stand_in(&self, settings: &str, arguments: &str) -> Ran {
        Process::run(&mut self.on_stand_in(settings, arguments)).await
    }

    pub fn start_on_stand_in(&self, settings: &str, arguments: &str) -> Process {
        Process::start(arguments, &mut self.on_stand_in(settings, arguments))
    }
}

/// The count and the kernel in the output of `count --json`.
#[track_caller]
pub fn count_and_kernel(ran: Ran) -> (String, String) {
    let answer = ran.json().remove(0);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    (text(&answer["count"]), text(&answer["provenance"]["kernel"]))
}
