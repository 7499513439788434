//! What a command did.

use serde_json::Value;

/// The outcome of a command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// The exit status, or `None` if a signal ended the command.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.stdout
    }

    /// The output of a command that must have succeeded, as a JSON value for each line.
    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The output of a command that must have ended with `status` and said `message`.
    #[track_caller]
    pub fn says(self, status: i32, message: &str) -> String {
        assert!(self.status == Some(status) && self.stderr.contains(message), "{self:?}");
        self.stdout
    }
}
