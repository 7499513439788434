//! The flags that choose a server. A `Target` starts its own unless `--server` names one, and a
//! `Remote` always calls one elsewhere.

use super::channel::Channel;
use super::credentials::{self, Credentials};
use super::in_process;
use super::network::{DEFAULT_ADDRESS, connect};
use crate::cli::failure::Failure;
use crate::cli::flags::options::ServerOptions;
use crate::server::options::Options;

#[derive(clap::Args)]
pub struct Target {
    /// Call the server at this address, rather than compute here
    #[arg(long, global = true, env = "NQUEENS_SERVER", value_name = "URL")]
    #[arg(help_heading = credentials::HEADING)]
    server: Option<String>,
    #[command(flatten)]
    options: ServerOptions,
    #[command(flatten)]
    credentials: Credentials,
}

impl Target {
    /// Runs `work` with a channel to the server, and shuts down a server that it had to start.
    pub async fn call(
        &self,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.call_with(ServerOptions::resolve, work).await
    }

    /// Runs `work` as `call` does, but a server that it starts leaves the cache as it is.
    pub async fn call_to_read(
        &self,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.call_with(ServerOptions::resolve_to_read, work).await
    }

    /// The options of a command that must do its work itself. It refuses `--server` with `reason`.
    pub fn local_options(&self, reason: &str) -> Result<Options, Failure> {
        match self.server.as_deref() {
            None | Some("") => self.options.resolve(),
            Some(_) => {
                Err(Failure::BadInput(format!("{reason}, so run it there without --server")))
            }
        }
    }

    async fn call_with(
        &self,
        resolve: fn(&ServerOptions) -> Result<Options, Failure>,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self.server.as_deref() {
            None | Some("") => in_process::call(&resolve(&self.options)?, work).await,
            Some(url) => work(connect(url, &self.credentials).await?).await,
        }
    }
}

/// For commands that need a server which outlives them.
#[derive(clap::Args)]
pub struct Remote {
    /// The server to call
    #[arg(long, global = true, env = "NQUEENS_SERVER", value_name = "URL")]
    #[arg(help_heading = credentials::HEADING)]
    #[arg(default_value = DEFAULT_ADDRESS)]
    server: String,
    #[command(flatten)]
    credentials: Credentials,
}

impl Remote {
    pub async fn connect(&self) -> Result<Channel, Failure> {
        let url = if self.server.is_empty() { DEFAULT_ADDRESS } else { &self.server };
        connect(url, &self.credentials).await
    }
}
