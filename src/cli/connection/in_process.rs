//! A server inside the command's own process, which lives for as long as the command calls it.

use std::io;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio_util::sync::CancellationToken;
use tonic::transport::Endpoint;

use super::channel::{Channel, with_windows};
use super::credentials::Authorization;
use crate::cli::failure::Failure;
use crate::cli::output;
use crate::cli::process::signals;
use crate::server::grpc::{Server, Settings};
use crate::server::options::Options;

/// The limit on a request. It holds the most constraints that a file may have.
const LARGEST_PROBLEM_BYTES: usize = 64 << 20;

/// Starts a server, runs `work` with a channel to it, and shuts it down. They talk through memory,
/// so that no other user of the machine can reach the server.
pub async fn call(
    options: &Options,
    work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let settings = Settings {
        // Its one client may wait for a pager or a pipe for as long as it likes.
        idle_timeout: Duration::MAX,
        max_message_size: LARGEST_PROBLEM_BYTES,
        ..Settings::default()
    };
    let server = Server::open(options, &settings)?;
    let (client_end, server_end) = tokio::io::duplex(1 << 20);
    let stop = CancellationToken::new();
    let stopped = CancellationToken::new();
    let serving = tokio::spawn({
        let stop = stop.clone();
        let stopped = stopped.clone();
        async move {
            let _stopped = stopped.drop_guard();
            server.run_in_process(server_end, stop.cancelled_owned()).await;
        }
    });
    tokio::spawn(stop_on(signals::stop_request()?, stop.clone(), stopped));

    // There is one connection, so the channel cannot connect again.
    let mut client_end = Some(TokioIo::new(client_end));
    let connector = tower::service_fn(move |_| {
        std::future::ready(client_end.take().ok_or(io::Error::other("the server has stopped")))
    });
    let connect_and_work = async {
        let endpoint = with_windows(Endpoint::from_static("http://in-process"));
        let channel = endpoint.connect_with_connector(connector).await.map_err(Failure::other)?;
        work(Channel::new(channel, Authorization::default())).await
    };
    let outcome = tokio::select! {
        biased;
        () = stop.cancelled() => Err(Failure::Interrupted),
        outcome = connect_and_work => outcome,
    };
    stop.cancel();
    serving.await.map_err(Failure::other)?;
    outcome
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
    std::process::exit(output::report(Failure::Interrupted).into());
}
