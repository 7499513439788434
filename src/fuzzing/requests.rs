//! Calls to a real server, through memory.

use std::io::Read;
use std::sync::LazyLock;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use flate2::Compression;
use flate2::read::GzEncoder;
use futures::{StreamExt, TryStreamExt, stream};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use prost::Message;
use tempfile::TempDir;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::{RUNTIME, options};
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{self, CacheMode, Encoding, StreamSolutionsRequest};
use crate::server::grpc::{Server, Settings};
use crate::server::values::checksum;

const DEADLINE: Duration = Duration::from_millis(10);

static SERVER: LazyLock<(TempDir, Channel)> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let (near, far) = tokio::io::duplex(1 << 20);
    let server = Server::open(&options(&folder), &Settings::default()).unwrap();
    tokio::spawn(server.run_in_process(far, std::future::pending()));
    let mut near = Some(TokioIo::new(near));
    let connector = tower::service_fn(move |_| std::future::ready(near.take().ok_or("it closed")));
    (folder, Endpoint::from_static("http://fuzz").connect_with_connector_lazy(connector))
});

/// In order of name. Imports have their own target, and the others read the whole cache.
static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files = prost_types::FileDescriptorSet::decode(proto::DESCRIPTOR).unwrap().file;
    let services = files.iter().flat_map(|file| &file.service);
    let services = services.filter(|service| service.name() != "CacheService");
    let mut paths = Vec::from_iter(services.flat_map(|service| {
        service.method.iter().map(|it| format!("/nqueens.v1.{}/{}", service.name(), it.name()))
    }));
    paths.sort_unstable();
    paths
});

/// Sends bytes as they are, and ignores what comes back.
struct Raw;

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, out: &mut EncodeBuf) -> Result<(), Status> {
        out.put(message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf) -> Result<Option<()>, Status> {
        message.advance(message.remaining());
        Ok(Some(()))
    }
}

/// The first byte picks the method, and the rest is its message. No call may fail for a reason of
/// the server's own.
pub fn request(bytes: &[u8]) {
    let Some((&method, message)) = bytes.split_first() else { return };
    let mut request = Request::new(stream::iter([Bytes::copy_from_slice(message)]));
    request.set_timeout(DEADLINE);
    let path = PATHS[usize::from(method) % PATHS.len()].parse().unwrap();
    let outcome = RUNTIME.block_on(async {
        let mut client = tonic::client::Grpc::new(SERVER.1.clone());
        client.ready().await.unwrap();
        let answers = client.streaming(request, path, Raw).await?.into_inner();
        answers.take(3).try_collect::<()>().await
    });
    let Err(status) = outcome else { return };
    let is_ours = [Code::Internal, Code::DataLoss, Code::Unknown, Code::Unavailable];
    assert!(!is_ours.contains(&status.code()), "{status:?}");
}

/// The first byte picks the method, the second how the body is declared and wrapped, and the rest is the
/// message. The response must be one that a Connect client can read.
pub fn connect(bytes: &[u8]) {
    let [method, choice, message @ ..] = bytes else { return };
    let is_set = |bit: u8| choice >> bit & 1 == 1;
    let mut body = message.to_vec();
    let content_type = ["json", "proto", "connect+json", "connect+proto"][usize::from(choice % 4)];
    if is_set(2) {
        body.clear();
        GzEncoder::new(message, Compression::fast()).read_to_end(&mut body).unwrap();
    }
    if is_set(3) {
        body = [&[u8::from(is_set(2))][..], &(body.len() as u32).to_be_bytes(), &body].concat();
    }
    let encoding = if is_set(4) { "gzip" } else { "identity" };
    let request = http::Request::post(&PATHS[usize::from(*method) % PATHS.len()])
        .header("content-type", format!("application/{content_type}"))
        .header("content-encoding", encoding)
        .header("connect-content-encoding", encoding)
        .header("connect-timeout-ms", DEADLINE.as_millis() as u64);
    let (head, body) = RUNTIME.block_on(async {
        let request = request.body(tonic::body::Body::new(Full::from(body))).unwrap();
        let (head, body) = SERVER.1.clone().oneshot(request).await.unwrap().into_parts();
        (head, body.collect().await.unwrap().to_bytes())
    });
    let error: serde_json::Value = if !head.status.is_success() {
        serde_json::from_slice(&body).unwrap()
    } else if is_set(1) {
        let mut rest = &body[..];
        while rest[0] != 2 {
            rest = &rest[5 + (&rest[1..]).get_u32() as usize..];
        }
        serde_json::from_slice::<serde_json::Value>(&rest[5..]).unwrap()["error"].take()
    } else {
        return;
    };
    let code = error["code"].as_str().unwrap_or_default();
    let is_ours = ["internal", "data_loss", "unknown", "unavailable"].contains(&code);
    assert!(!is_ours, "{error}");
}

/// The first byte picks the stream. The rest is the token, or what a real token holds after its
/// problem. It is refused, or gives a run of the stream's boards.
pub fn resume_token(bytes: &[u8]) {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let is_set = |bit: u8| choice >> bit & 1 == 1;
    let n = usize::from(1 + choice % 8);
    let unique = is_set(3);
    let encoding = Encoding::Packed.into();
    let whole =
        StreamSolutionsRequest { n: Some(n as i32), unique, encoding, ..Default::default() };
    let list = async |request| {
        let batches = NQueensServiceClient::new(SERVER.1.clone()).stream_solutions(request).await?;
        batches.into_inner().try_collect::<Vec<_>>().await
    };
    RUNTIME.block_on(async {
        let all = list(whole.clone()).await.unwrap();
        let content = [&hex::decode(&all[0].resume_token).unwrap()[..9], rest].concat();
        let resume_token = match is_set(4) {
            true => String::from_utf8_lossy(rest).into_owned(),
            false => hex::encode([&content[..], &checksum(&[&content])].concat()),
        };
        let cache_mode = if is_set(5) { CacheMode::Recompute } else { CacheMode::Only }.into();
        match list(StreamSolutionsRequest { resume_token, cache_mode, ..whole }).await {
            Ok(some) => {
                let [all, some] =
                    [all, some].map(|it| Vec::from_iter(it.into_iter().flat_map(|it| it.packed)));
                assert!(all.ends_with(&some) && some.len() % n == 0);
            }
            Err(status) => {
                assert_eq!(status.get_details_error_info().unwrap().reason, "INVALID_RESUME_TOKEN");
            }
        }
    });
}
