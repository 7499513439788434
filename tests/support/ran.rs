//! What a command did.

use serde_json::Value;

#[derive(Debug)]
pub struct Ran {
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

    /// The same, as a value for each line.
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
