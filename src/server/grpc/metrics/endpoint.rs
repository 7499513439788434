//! Answers `GET /metrics` over plain HTTP.

use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use crate::server::grpc::accept::accept;

const FORMAT: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const MAX_CONNECTIONS: usize = 16;
/// A connection is closed after this, so that silent ones cannot keep scrapers out for long.
const CONNECTION_TIME: Duration = Duration::from_secs(10);

/// Answers each scrape with the text that `scrape` gives, for ever.
pub async fn serve<Text: Future<Output = String>>(
    listener: TcpListener,
    scrape: impl Fn() -> Text,
) -> Infallible {
    let answer = |request: Request<Incoming>| {
        let metrics = (request.uri().path() == "/metrics").then(&scrape);
        respond(metrics)
    };
    let sockets = stream::repeat(()).then(|()| accept(&listener));
    let serving = sockets.for_each_concurrent(MAX_CONNECTIONS, |(socket, _)| async {
        let io = TokioIo::new(socket);
        let service = service_fn(answer);
        let connection = http1::Builder::new().keep_alive(false).serve_connection(io, service);
        // A scraper that fails knows of it, and nothing is lost.
        let _ = tokio::time::timeout(CONNECTION_TIME, connection).await;
    });
    serving.await;
    unreachable!("the sockets never end")
}

/// `metrics` is None if the request was for another path.
async fn respond(metrics: Option<impl Future<Output = String>>) -> http::Result<Response<String>> {
    match metrics {
        Some(text) => Response::builder().header(CONTENT_TYPE, FORMAT).body(text.await),
        None => Response::builder().status(StatusCode::NOT_FOUND).body("try /metrics\n".into()),
    }
}
