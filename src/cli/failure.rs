//! How a command fails: what it says, and its exit status.

use std::error::Error;
use std::fmt::Display;
use std::io;

use tonic::{Code, Status};

use crate::server::{grpc, values};

// The exit statuses, other than 0 for success.
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const FOUND_WRONG: u8 = 3;

/// Why a command, or its work on one problem or file, ends without success.
#[derive(Debug)]
pub enum Failure {
    /// The user's input is at fault.
    BadInput(String),
    /// One question has no answer, though others may.
    Unanswered(String),
    /// Nothing more can be done.
    Fatal(String),
    /// A total has failed its tests.
    Wrong(String),
    /// A signal stopped the command.
    Interrupted,
    /// The command has said all that it has to, and only this exit status remains. It may be 0.
    Reported(u8),
}

impl Failure {
    pub const REPORTED_BAD_INPUT: Self = Self::Reported(BAD_INPUT);
    pub const REPORTED_FAILURE: Self = Self::Reported(FAILED);
    /// A board, a unit or a total has been found wrong, and the command has said so.
    pub const REPORTED_WRONG: Self = Self::Reported(FOUND_WRONG);

    /// A fatal failure with `cause` as its message.
    pub fn other(cause: impl Display) -> Self {
        Self::Fatal(cause.to_string())
    }

    /// Rewrites the message.
    pub fn map(self, rewrite: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::BadInput(message) => Self::BadInput(rewrite(message)),
            Self::Unanswered(message) => Self::Unanswered(rewrite(message)),
            Self::Fatal(message) => Self::Fatal(rewrite(message)),
            Self::Wrong(message) => Self::Wrong(rewrite(message)),
            Self::Interrupted | Self::Reported(_) => self,
        }
    }

    /// Adds to an interruption that the count is not lost. The commands that count use it.
    pub fn with_checkpoint_advice(self) -> Self {
        let Self::Interrupted = self else { return self };
        Self::other("interrupted; a long count goes on from its checkpoint when it is asked again")
    }

    /// Gives the message to `say`, and returns the exit status.
    pub fn report_to(self, say: impl FnOnce(&str)) -> u8 {
        let (message, status) = match self {
            Self::BadInput(message) => (message, BAD_INPUT),
            Self::Unanswered(message) | Self::Fatal(message) => (message, FAILED),
            Self::Wrong(message) => (message, FOUND_WRONG),
            Self::Interrupted => ("interrupted".to_owned(), FAILED),
            Self::Reported(status) => return status,
        };
        say(&message);
        status
    }
}

/// The innermost cause of `error`, which says more than the layers around it do.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Whether a status with this `code` blames the user's input.
pub fn is_bad_input(code: Code) -> bool {
    matches!(code, Code::InvalidArgument | Code::OutOfRange)
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let message = status.message().to_owned();
        // A status that the server sent has no source, so one with a source is from the transport.
        if let Some(cause) = status.source() {
            return Self::Fatal(format!(
                "lost the connection to the server: {}",
                root_cause(cause)
            ));
        }
        match status.code() {
            code if is_bad_input(code) => Self::BadInput(message),
            Code::Unimplemented => Self::other(
                "the server does not know this call; is it nqueens, and as new as this?",
            ),
            _ if message.is_empty() => Self::other(status.code().description()),
            Code::Unauthenticated => {
                Self::Fatal(format!("{message}; see --token and --client-cert"))
            }
            Code::Unavailable | Code::PermissionDenied | Code::Cancelled => Self::Fatal(message),
            _ => Self::Unanswered(message),
        }
    }
}

impl From<values::Error> for Failure {
    fn from(error: values::Error) -> Self {
        if is_bad_input(grpc::code_of(error.reason)) {
            Self::BadInput(error.to_string())
        } else {
            Self::other(error)
        }
    }
}

/// Takes the error for one of standard output. A reader that has had enough, as `head` does, is no
/// failure.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::Reported(0),
            _ => Self::Fatal(format!("cannot write the output: {error}")),
        }
    }
}

/// The failure for a reply that lacks what the API promises.
pub fn malformed(what: &str) -> Failure {
    Failure::Fatal(format!("the server's reply is malformed: {what}"))
}
