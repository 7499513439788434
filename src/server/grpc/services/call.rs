//! Ties work to the life of its call: it stops when the caller leaves, its deadline passes or an
//! admin cancels it.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Request, Response, Status};

use super::call_list::ListedCall;
use super::response::describe_problem;
use super::service::Service;
use crate::server::engine::Engine;
use crate::server::grpc::admission::{CacheUse, Identity};
use crate::server::grpc::proto::Constraints;
use crate::server::values::{Caller, Error, Reason};

/// tonic's client ends a late call as CANCELLED. Ending it this much sooner gives it the right
/// status.
const HEAD_START: Duration = Duration::from_millis(3);

/// What the handler of a call returns.
pub type Reply<T> = Result<Response<T>, Status>;
/// The messages of a call that answers with a stream.
pub type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// A call whose handler has begun. Admins can see it and cancel it until this is dropped.
pub struct ActiveCall {
    listed: ListedCall,
    /// The time that the client allows, if it has set a deadline.
    timeout: Option<Duration>,
    /// A call whose answers all come from the cache stays out of the default log.
    pub cache_use: CacheUse,
}

/// Who made a call, as the gate found.
pub fn identity_of<T>(request: &Request<T>) -> Identity {
    request.extensions().get().cloned().expect("every call comes through the gate")
}

impl Service {
    /// Lists a call, and gives it with its request's message.
    pub(super) fn begin<T>(&self, request: Request<T>) -> (ActiveCall, T) {
        let timeout = request.metadata().get("grpc-timeout");
        let timeout = timeout.and_then(|value| parse_timeout(value.to_str().ok()?));
        let cache_use = request.extensions().get().cloned().unwrap_or_default();
        let listed = self.calls.begin(identity_of(&request));
        (ActiveCall { listed, timeout, cache_use }, request.into_inner())
    }
}

impl ActiveCall {
    pub fn caller(&self) -> Caller {
        self.listed.state.caller.clone()
    }

    /// Says what the call is about, in the list of calls.
    pub fn note_problem(&self, n: Option<i32>, constraints: &Option<Constraints>) {
        self.listed.state.problem.get_or_init(|| describe_problem(n.unwrap_or(0), constraints));
    }

    /// Does `work`, unless the call's deadline passes or an admin cancels it first.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let deadline = async {
            match self.timeout {
                Some(timeout) => tokio::time::sleep(timeout.saturating_sub(HEAD_START)).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = deadline => Err(Reason::OutOfTime.because("the call's deadline has passed")),
            () = self.listed.state.cancel.cancelled() => {
                Err(Reason::CancelledByAdmin.because("an admin has cancelled this call"))
            }
        }
    }

    /// The stream of what `produce` sends, ended by its error if it fails. The producer is a task
    /// of its own, so that it works while messages are encoded, and dropping the stream aborts it.
    pub fn stream<T, Produced>(
        self,
        service: &Service,
        produce: impl FnOnce(Arc<Engine>, mpsc::Sender<T>) -> Produced,
    ) -> Replies<T>
    where
        T: Send + 'static,
        Produced: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let engine = service.engine.clone();
        let (sender, receiver) = mpsc::channel(2);
        let produced = produce(engine.clone(), sender);
        let producer = AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::select! {
                outcome = self.in_time(produced) => outcome,
                () = engine.shutdown.signal.cancelled() => Err(Error::shutting_down()),
            }
        }));
        let failure = producer.map(|joined| {
            // A producer that panics has failed too.
            let outcome = joined.unwrap_or_else(|panic| Err(panic.into()));
            stream::iter(outcome.err().map(|error| Err(error.into())))
        });
        ReceiverStream::new(receiver).map(Ok).chain(failure.flatten_stream()).boxed()
    }
}

/// Reads a `grpc-timeout` header: up to eight digits and a unit.
fn parse_timeout(text: &str) -> Option<Duration> {
    let (amount, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(amount.parse().ok()?)
}
