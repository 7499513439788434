//! `nqueens serve`.

use std::time::Duration;

use tokio::net::TcpListener;

use super::connection::DEFAULT_ADDRESS;
use super::failure::{Failure, root_cause};
use super::nats::{self, NatsOptions};
use super::options::{ServerOptions, duration, shown};
use super::{output, signals};
use crate::engine::Options;
use crate::grpc::Server;

#[derive(clap::Args)]
#[command(after_help = "\
It prints \"listening on ADDRESS\" once it accepts calls, and stops cleanly on Ctrl-C or SIGTERM.
NQUEENS_LOG sets the level of the logs, such as debug or warn.
With --nats it shares its jobs with `nqueens worker`, and --threads 0 leaves them to the workers.

Example:
  grpcurl -plaintext -d '{\"n\":12}' 127.0.0.1:50051 nqueens.v1.NQueensService/Count")]
pub struct Serve {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, env = "NQUEENS_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    options: ServerOptions,
    #[command(flatten)]
    nats: NatsOptions,
    /// How long a worker may be silent before its tasks go to another
    #[arg(long, env = "NQUEENS_NATS_ACK_WAIT", value_name = "TIME", help_heading = nats::HEADING)]
    #[arg(value_parser = ack_wait, default_value = shown(Options::DEFAULT_ACK_WAIT))]
    nats_ack_wait: Duration,
}

impl Serve {
    pub async fn run(self) -> Result<(), Failure> {
        let stop = signals::stop_request()?;
        let listener = TcpListener::bind(&self.listen).await.map_err(|error| {
            let message = format!("cannot listen on {}: {error}", self.listen);
            match error.kind() {
                std::io::ErrorKind::InvalidInput => {
                    Failure::BadInput(format!("{message}; write it like {DEFAULT_ADDRESS}"))
                }
                _ => Failure::Fatal(message),
            }
        })?;
        let address = listener.local_addr().map_err(Failure::other)?;
        let options = self.options.resolve_with(self.nats.resolve()?)?;
        let ack_wait = self.nats_ack_wait;
        let server = Server::open(&Options { run_jobs: true, ack_wait, ..options })?;
        if output::print(format_args!("listening on {address}")).is_err() {
            tracing::warn!(%address, "listening, though standard output is closed");
        }
        server.run(listener, stop).await.map_err(|error| Failure::Fatal(root_cause(&error)))
    }
}

fn ack_wait(text: &str) -> Result<Duration, String> {
    let is_sane = |time: &Duration| (1..=86_400).contains(&time.as_secs());
    Some(duration(text)?).filter(is_sane).ok_or_else(|| "expected from 1s to 24h".to_owned())
}
