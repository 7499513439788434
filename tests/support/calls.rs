//! Short ways to make the calls that many tests make.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::{TryStreamExt, stream};
use http_body::Frame;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::transport::Channel;
use tonic::{Code, Response, Status, Streaming};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::proto::*;
use super::{Server, poll_until};

pub fn empty(n: i32) -> CountRequest {
    constrained(n, None)
}

pub fn constrained(n: i32, constraints: Option<Constraints>) -> CountRequest {
    CountRequest { n: Some(n), constraints, ..Default::default() }
}

pub fn in_mode(mode: CacheMode, request: CountRequest) -> CountRequest {
    CountRequest { cache_mode: mode.into(), ..request }
}

pub fn packed(n: i32) -> StreamSolutionsRequest {
    StreamSolutionsRequest { n: Some(n), encoding: Encoding::Packed.into(), ..Default::default() }
}

pub async fn all<T>(call: Result<Response<Streaming<T>>, Status>) -> Result<Vec<T>, Status> {
    call?.into_inner().try_collect().await
}

/// The code and the reason of a call that must have failed.
#[track_caller]
pub fn failure<T: std::fmt::Debug>(outcome: Result<T, Status>) -> (Code, String) {
    let status = outcome.unwrap_err();
    (status.code(), status.get_details_error_info().map(|it| it.reason).unwrap_or_default())
}

/// Begins a message of `length` bytes to a unary method, and never sends them.
pub async fn announce(channel: Channel, path: &str, length: u32) -> Result<(), Status> {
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
    /// The value of a metric, named without its prefix and with its labels.
    pub async fn metric(&self, name: &str) -> Option<f64> {
        let mut socket = TcpStream::connect(&self.metrics_address).await.unwrap();
        let mut page = String::new();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
        socket.read_to_string(&mut page).await.unwrap();
        let start = format!("nqueens_{name} ");
        page.lines().find_map(|line| line.strip_prefix(&start)).map(|it| it.parse().unwrap())
    }

    /// How many units it has taken from checkpoints.
    pub async fn units_resumed(&self) -> u64 {
        self.metric("units_resumed_total").await.unwrap() as u64
    }

    /// The same, once there are some.
    pub async fn resumes(&self) -> u64 {
        poll_until("it resumes a checkpoint", async || self.units_resumed().await > 0).await;
        self.units_resumed().await
    }

    /// Whether a checkpoint has a finished unit. Its page then begins with a list of witnesses.
    pub fn has_saved_a_unit(&self) -> bool {
        let sql = self.home.sql();
        let mut pages =
            sql.prepare("SELECT 1 FROM checkpoints WHERE substr(records, 1, 1) = x'0a'").unwrap();
        pages.exists([]).unwrap()
    }

    pub async fn has_a_checkpoint(&self) {
        poll_until("a checkpoint", async || self.has_saved_a_unit()).await;
    }

    pub async fn try_count(&self, request: CountRequest) -> Result<CountResponse, Status> {
        self.queens().count(request).await.map(Response::into_inner)
    }

    pub async fn count(&self, request: CountRequest) -> CountResponse {
        self.try_count(request).await.unwrap()
    }

    pub async fn is_cached(&self, request: CountRequest) -> bool {
        match self.try_count(in_mode(CacheMode::Only, request)).await {
            Ok(response) => response.cached,
            missing => {
                assert_eq!(failure(missing), (Code::NotFound, "NOT_CACHED".into()));
                false
            }
        }
    }

    /// A count that has begun, and has not ended.
    pub async fn count_in_progress(&self, request: CountRequest) -> Streaming<WatchCountResponse> {
        self.count_until(request, |progress| progress.units_total > 0).await
    }

    /// A count that has not ended, and whose progress has passed `test`.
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

    /// The cache's count and its confirmations, or the reason why it has none.
    pub async fn stored(&self, n: i32) -> Result<(String, u32), String> {
        match self.try_count(in_mode(CacheMode::Only, empty(n))).await {
            Ok(response) => Ok((response.count, response.provenance.unwrap().confirmations)),
            refused => Err(failure(refused).1),
        }
    }

    pub async fn stats(&self) -> GetCacheStatsResponse {
        self.cache().get_cache_stats(GetCacheStatsRequest {}).await.unwrap().into_inner()
    }

    pub async fn check(&self) -> CheckCacheResponse {
        self.cache().check_cache(CheckCacheRequest {}).await.unwrap().into_inner()
    }

    pub async fn export(&self) -> String {
        let pieces = all(self.cache().export_cache(ExportCacheRequest {}).await).await.unwrap();
        String::from_utf8(pieces.into_iter().flat_map(|piece| piece.data).collect()).unwrap()
    }

    pub async fn import(&self, export: &str) -> Result<ImportCacheResponse, Status> {
        let piece = |data: &[u8]| ImportCacheRequest { data: data.to_vec().into() };
        let pieces = Vec::from_iter(export.as_bytes().chunks(1000).map(piece));
        self.cache().import_cache(stream::iter(pieces)).await.map(Response::into_inner)
    }

    /// Makes the cache believe, with a valid checksum, that the empty board `n` has this `count`.
    pub async fn plant(&self, n: usize, count: u128, cpu_seconds: u64) {
        self.import(&super::seals::export_of(n, count, cpu_seconds)).await.unwrap();
    }
}
