//! Why a question got no answer.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::board::ProblemError;
use crate::solver::Stopped;

/// A failure, as a caller is told of it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub reason: Reason,
    /// The cause. Advice on what to run instead is added by the caller, who knows what was asked.
    pub message: String,
    /// The request's field that is at fault.
    pub field: Option<String>,
}

/// The kinds of failure. Their names are part of the API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    MissingField,
    InvalidField,
    InvalidResumeToken,
    InvalidExport,
    InvalidPart,
    InvalidOption,
    MessageTooLarge,
    BadCredentials,
    AdminOnly,
    ForeignOrigin,
    InvalidJson,
    InvalidBody,
    NotCached,
    JobNotFound,
    CallNotFound,
    CancelledByAdmin,
    TooLong,
    ImportConflict,
    Overloaded,
    OutOfTime,
    IdleTooLong,
    CacheConflict,
    CheckFailed,
    StorageFailed,
    ShuttingDown,
    Internal,
}

impl Reason {
    /// An error of this kind, with `message`.
    pub fn because(self, message: impl Display) -> Error {
        Error { reason: self, message: message.to_string(), field: None }
    }

    /// The name in the API, such as "NOT_CACHED".
    pub fn name(self) -> String {
        let name = serde_json::to_value(self).expect("a reason is plain data");
        name.as_str().expect("a reason is written as its name").to_owned()
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

impl Error {
    /// Names the request's field that is at fault.
    pub fn in_field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    /// Adds a sentence to the message.
    pub fn advising(self, advice: impl Display) -> Self {
        Self { message: format!("{}. {advice}", self.message), ..self }
    }

    pub fn panicked() -> Self {
        Reason::Internal.because("the computation panicked; the server's log has the details")
    }

    pub fn shutting_down() -> Self {
        Reason::ShuttingDown.because("the server is shutting down; finished work is kept")
    }

    pub fn overloaded(cause: impl Display) -> Self {
        Reason::Overloaded.because(format!("{cause}; try again shortly"))
    }

    pub fn idle_too_long(limit: Duration) -> Self {
        let limit = humantime::format_duration(limit);
        Reason::IdleTooLong.because(format!("the client sent nothing for {limit} (--idle-timeout)"))
    }

    pub fn not_cached() -> Self {
        Reason::NotCached.because("the answer is not in the cache, and cache_mode is ONLY")
    }
}

impl From<ProblemError> for Error {
    fn from(error: ProblemError) -> Self {
        Reason::InvalidField.because(&error).in_field(error.field)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_cancelled() { Self::shutting_down() } else { Self::panicked() }
    }
}

/// Work is stopped only once nobody waits for it, so no caller should ever see this.
impl From<Stopped> for Error {
    fn from(error: Stopped) -> Self {
        Reason::Internal.because(error)
    }
}

/// A send fails only once the receiver has gone, so no caller sees this error.
impl<T> From<tokio::sync::mpsc::error::SendError<T>> for Error {
    fn from(_: tokio::sync::mpsc::error::SendError<T>) -> Self {
        Stopped.into()
    }
}
