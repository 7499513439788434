//! Short ways to make the calls that many tests make.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::TryStreamExt;
use http_body::Frame;
use tonic::transport::Channel;
use tonic::{Code, Response, Status, Streaming};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::proto::*;
use super::server::Server;

/// A request to count the empty board.
pub fn empty(n: i32) -> CountRequest {
    constrained(n, None)
}

pub fn constrained(n: i32, constraints: Option<Constraints>) -> CountRequest {
    CountRequest { n: Some(n), constraints, ..Default::default() }
}

pub fn in_mode(mode: CacheMode, request: CountRequest) -> CountRequest {
    CountRequest { cache_mode: mode.into(), ..request }
}

/// A request for all solutions of the empty board, with a byte for each row.
pub fn packed(n: i32) -> StreamSolutionsRequest {
    StreamSolutionsRequest { n: Some(n), encoding: Encoding::Packed.into(), ..Default::default() }
}

/// All the messages of a stream, or its error.
pub async fn all<T>(call: Result<Response<Streaming<T>>, Status>) -> Result<Vec<T>, Status> {
    call?.into_inner().try_collect().await
}

/// How a call failed.
#[derive(Debug, PartialEq)]
pub struct Failure {
    pub code: Code,
    /// The reason in the error's details. It is empty if there is none.
    pub reason: String,
}

impl Failure {
    pub fn new(code: Code, reason: &str) -> Self {
        Self { code, reason: reason.to_owned() }
    }
}

/// The failure of a call that must have failed.
#[track_caller]
pub fn failure<T: std::fmt::Debug>(outcome: Result<T, Status>) -> Failure {
    let status = outcome.unwrap_err();
    let reason = status.get_details_error_info().map(|it| it.reason).unwrap_or_default();
    Failure { code: status.code(), reason }
}

/// Begins a message of `length` bytes to a unary method, and never sends them.
pub async fn announce(channel: Channel, path: &str, length: u32) -> Result<(), Status> {
    /// A body that gives one frame, and then stays open for ever.
    struct Prefix(Option<Bytes>);
    impl http_body::Body for Prefix {
        type Data = Bytes;
        type Error = Infallible;

        fn poll_frame(
            mut self: Pin<&mut Self>,
            _: &mut Context<'_>,
        ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
            self.0.take().map_or(Poll::Pending, |it| Poll::Ready(Some(Ok(Frame::data(it)))))
        }
    }
    let prefix = Prefix(Some([&[0][..], &length.to_be_bytes()].concat().into()));
    let request = http::Request::post(path).header("content-type", "application/grpc");
    let response = channel.oneshot(request.body(tonic::body::Body::new(prefix)).unwrap()).await;
    Status::from_header_map(response.unwrap().headers()).map_or(Ok(()), Err)
}

impl Server {
    pub async fn try_count(&self, request: CountRequest) -> Result<CountResponse, Status> {
        self.queens().count(request).await.map(Response::into_inner)
    }

    pub async fn count(&self, request: CountRequest) -> CountResponse {
        self.try_count(request).await.unwrap()
    }

    /// Starts a count, and waits until it has been planned. Dropping the result leaves it.
    pub async fn count_in_progress(&self, request: CountRequest) -> Streaming<WatchCountResponse> {
        self.count_until(request, |progress| progress.units_total > 0).await
    }

    /// Starts a count, and waits until its progress passes `test`. It must not end first.
    pub async fn count_until(
        &self,
        request: CountRequest,
        test: impl Fn(&Progress) -> bool,
    ) -> Streaming<WatchCountResponse> {
        let request = WatchCountRequest { request: Some(request) };
        let mut updates = self.queens().watch_count(request).await.unwrap().into_inner();
        loop {
            match updates.message().await.unwrap().unwrap().update.unwrap() {
                watch_count_response::Update::Progress(it) if test(&it) => return updates,
                watch_count_response::Update::Progress(_) => {}
                watch_count_response::Update::Response(_) => panic!("it ended too soon"),
            }
        }
    }

    pub async fn batches(
        &self,
        request: StreamSolutionsRequest,
    ) -> Result<Vec<StreamSolutionsResponse>, Status> {
        all(self.queens().stream_solutions(request).await).await
    }

    /// The boards of a packed stream with n > 0.
    pub async fn boards(&self, request: StreamSolutionsRequest) -> Vec<Vec<u8>> {
        let n = request.n() as usize;
        let batches = self.batches(request).await.unwrap();
        batches.iter().flat_map(|batch| batch.packed.chunks(n)).map(<[u8]>::to_vec).collect()
    }

    pub async fn find(&self, n: i32, constraints: Option<Constraints>, seed: u64) -> FindResponse {
        let request = FindRequest { n: Some(n), constraints, seed, ..Default::default() };
        self.queens().find(request).await.unwrap().into_inner()
    }
}
