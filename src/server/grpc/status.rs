//! Errors as gRPC statuses.

use std::collections::HashMap;
use std::time::Duration;

use tonic::metadata::MetadataMap;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::proto;
use crate::server::values::{Error, Reason};

/// Tells a client whose reasons are in an error's details.
const DOMAIN: &str = "nqueens";
/// How long a client is asked to wait when the server is overloaded.
pub const RETRY_DELAY: Duration = Duration::from_secs(1);

/// The gRPC code of an error with this reason.
pub fn code_of(reason: Reason) -> Code {
    use Reason::*;
    match reason {
        MissingField | InvalidField | InvalidResumeToken | InvalidExport | InvalidPart
        | InvalidOption | InvalidJson | InvalidBody => Code::InvalidArgument,
        MessageTooLarge => Code::OutOfRange,
        BadCredentials => Code::Unauthenticated,
        AdminOnly | ForeignOrigin => Code::PermissionDenied,
        Overloaded => Code::ResourceExhausted,
        NotCached | JobNotFound | CallNotFound => Code::NotFound,
        CancelledByAdmin => Code::Cancelled,
        TooLong | ImportConflict => Code::FailedPrecondition,
        OutOfTime | IdleTooLong => Code::DeadlineExceeded,
        CacheConflict | CheckFailed => Code::DataLoss,
        ShuttingDown => Code::Unavailable,
        StorageFailed | Internal => Code::Internal,
    }
}

/// The name of `code`, as the gRPC specification writes it.
pub fn code_name(code: Code) -> &'static str {
    const NAMES: [&str; 17] = [
        "OK",
        "CANCELLED",
        "UNKNOWN",
        "INVALID_ARGUMENT",
        "DEADLINE_EXCEEDED",
        "NOT_FOUND",
        "ALREADY_EXISTS",
        "PERMISSION_DENIED",
        "RESOURCE_EXHAUSTED",
        "FAILED_PRECONDITION",
        "ABORTED",
        "OUT_OF_RANGE",
        "UNIMPLEMENTED",
        "INTERNAL",
        "UNAVAILABLE",
        "DATA_LOSS",
        "UNAUTHENTICATED",
    ];
    NAMES[code as usize]
}

/// The reason in the details of `status`. It has one only if it was made from an `Error`.
pub fn reason_of(status: &Status) -> Option<Reason> {
    Reason::named(&status.get_details_error_info()?.reason)
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut details =
            ErrorDetails::with_error_info(error.reason.name(), DOMAIN, HashMap::new());
        if let Some(field) = error.field {
            details.add_bad_request_violation(field, &error.message);
        }
        let mut metadata = MetadataMap::new();
        if error.reason == Reason::Overloaded {
            details.set_retry_info(Some(RETRY_DELAY));
            // The retry policies that are built into gRPC clients read this instead.
            metadata.insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
        }
        Self::with_error_details_and_metadata(
            code_of(error.reason),
            error.message,
            details,
            metadata,
        )
    }
}

impl From<Error> for proto::Error {
    fn from(error: Error) -> Self {
        Self {
            code: code_of(error.reason).into(),
            reason: error.reason.name(),
            message: error.message,
        }
    }
}
