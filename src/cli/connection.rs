//! A channel to the server that answers: one elsewhere, or one started inside this process.

use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio_util::sync::CancellationToken;
use tonic::transport::{Channel, Endpoint};

use super::failure::{Failure, root_cause};
use super::options::ServerOptions;
use super::signals;
use crate::grpc::Server;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

/// Room for several batches of boards, so that the server computes while this process prints.
const WINDOW_BYTES: u32 = 4 << 20;
/// Notices a server whose machine has vanished in the middle of a long call.
const KEEP_ALIVE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Target {
    /// Call the server at this address, rather than compute here
    #[arg(long, global = true, env = "NQUEENS_SERVER", value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    options: ServerOptions,
}

impl Target {
    /// Runs `work` with a channel to the server, and shuts down a server that it had to start.
    pub async fn call(
        &self,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self.server.as_deref() {
            None | Some("") => call_in_process(Server::open(&self.options.resolve()?)?, work).await,
            Some(url) => work(connect(url).await?).await,
        }
    }
}

fn tuned(endpoint: Endpoint) -> Endpoint {
    endpoint.initial_stream_window_size(WINDOW_BYTES).initial_connection_window_size(WINDOW_BYTES)
}

/// Connects to `host:port` or `http://host:port`.
pub async fn connect(url: &str) -> Result<Channel, Failure> {
    let address = url.strip_prefix("http://").unwrap_or(url);
    let endpoint = Endpoint::from_shared(format!("http://{address}")).ok();
    let endpoint = endpoint.filter(|_| !address.contains("://")).ok_or_else(|| {
        Failure::BadInput(format!("--server is '{url}', but must be like http://{DEFAULT_ADDRESS}"))
    })?;
    let endpoint = tuned(endpoint)
        .connect_timeout(Duration::from_secs(10))
        .http2_keep_alive_interval(KEEP_ALIVE)
        .keep_alive_timeout(KEEP_ALIVE);
    endpoint.connect().await.map_err(|error| {
        let cause = root_cause(&error);
        Failure::Fatal(format!("no server answers at {url}: {cause}; `nqueens serve` starts one"))
    })
}

/// Talks to `server` through memory, so that no other user of the machine can reach it.
async fn call_in_process(
    server: Server,
    work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (near, far) = tokio::io::duplex(1 << 20);
    let (stop, stopped) = (CancellationToken::new(), CancellationToken::new());
    let serving = tokio::spawn({
        let (stop, stopped) = (stop.clone(), stopped.clone());
        async move {
            let _stopped = stopped.drop_guard();
            server.run_in_process(far, stop.cancelled_owned()).await
        }
    });
    tokio::spawn(stop_on(signals::stop_request()?, stop.clone(), stopped));
    let mut near = Some(TokioIo::new(near));
    let connector = tower::service_fn(move |_| {
        std::future::ready(near.take().ok_or(std::io::Error::other("the server has stopped")))
    });
    let connect_and_work = async {
        let endpoint = tuned(Endpoint::from_static("http://in-process"));
        work(endpoint.connect_with_connector(connector).await.map_err(Failure::other)?).await
    };
    let outcome = tokio::select! {
        biased;
        () = stop.cancelled() => Err(interrupted()),
        outcome = connect_and_work => outcome,
    };
    stop.cancel();
    let served = serving.await.map_err(Failure::other)?;
    outcome.and(served.map_err(|error| Failure::Fatal(root_cause(&error))))
}

/// Turns `signal` into a clean stop, which saves the checkpoints of long counts.
async fn stop_on(
    signal: impl Future<Output = ()>,
    stop: CancellationToken,
    stopped: CancellationToken,
) {
    signal.await;
    stop.cancel();
    stopped.cancelled().await;
    // The process is gone by now, unless the command is stuck writing to a stalled pipe.
    tokio::time::sleep(Duration::from_millis(500)).await;
    std::process::exit(interrupted().report().into());
}

fn interrupted() -> Failure {
    Failure::other("interrupted; a long count goes on from its checkpoint when it is asked again")
}
