//! Errors as gRPC statuses.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::proto;
use crate::engine::{Error, Reason};

const DOMAIN: &str = "nqueens";

fn code(reason: Reason) -> Code {
    use Reason::*;
    match reason {
        MissingField | InvalidField | InvalidResumeToken | InvalidExport | InvalidPart
        | InvalidOption => Code::InvalidArgument,
        NotCached | JobNotFound => Code::NotFound,
        TooLong | ImportConflict => Code::FailedPrecondition,
        OutOfTime => Code::DeadlineExceeded,
        CacheConflict | CheckFailed => Code::DataLoss,
        ShuttingDown => Code::Unavailable,
        StorageFailed | Internal => Code::Internal,
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut details =
            ErrorDetails::with_error_info(error.reason.name(), DOMAIN, HashMap::new());
        if let Some(field) = error.field {
            details.add_bad_request_violation(field, &error.message);
        }
        Self::with_error_details(code(error.reason), error.message, details)
    }
}

impl From<Error> for proto::Error {
    fn from(error: Error) -> Self {
        Self {
            code: code(error.reason).into(),
            reason: error.reason.name(),
            message: error.message,
        }
    }
}
