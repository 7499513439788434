//! `nqueens serve`.

use tokio::net::TcpListener;

use super::connection::DEFAULT_ADDRESS;
use super::failure::{Failure, root_cause};
use super::options::ServerOptions;
use super::{output, signals};
use crate::engine::Options;
use crate::grpc::Server;

#[derive(clap::Args)]
#[command(after_help = "\
It prints \"listening on ADDRESS\" once it accepts calls, and stops cleanly on Ctrl-C or SIGTERM.
NQUEENS_LOG sets the level of the logs, such as debug or warn.

Example:
  grpcurl -plaintext -d '{\"n\":12}' 127.0.0.1:50051 nqueens.v1.NQueensService/Count")]
pub struct Serve {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, env = "NQUEENS_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    options: ServerOptions,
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
        let server = Server::open(&Options { run_jobs: true, ..self.options.resolve()? })?;
        if output::print(format_args!("listening on {address}")).is_err() {
            tracing::warn!(%address, "listening, though standard output is closed");
        }
        server.run(listener, stop).await.map_err(|error| Failure::Fatal(root_cause(&error)))
    }
}
