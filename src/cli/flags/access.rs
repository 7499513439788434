//! The options of `serve` that say who may call it, and how much they may hold.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use tokio::sync::watch;

use super::options::{at_least_one, duration, shown, size};
use super::trust::Trust;
use crate::cli::connection::credentials::read_secrets;
use crate::cli::failure::Failure;
use crate::server::grpc::{Origin, Secrets, Settings, Tls, TlsFiles, Tokens};
use crate::server::options::Options;

#[derive(clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// Serve TLS with this PEM certificate, followed by its chain
    #[arg(long, env = "NQUEENS_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of --tls-cert
    #[arg(long, env = "NQUEENS_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Require of callers a certificate from an authority in this PEM file
    #[arg(long, env = "NQUEENS_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Require of callers a token from this file, whose lines are `user TOKEN NAME` or
    /// `admin TOKEN NAME`
    #[arg(long, env = "NQUEENS_TOKENS", value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// Let web pages of this origin call, such as http://localhost:8000
    #[arg(long, env = "NQUEENS_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<Origin>,
    /// Listen beyond loopback even if anyone there may call
    #[arg(long, env = "NQUEENS_ALLOW_UNAUTHENTICATED")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    allow_unauthenticated: bool,
    /// Serve metrics beyond loopback, where anyone may read them
    #[arg(long, env = "NQUEENS_ALLOW_PUBLIC_METRICS")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    allow_public_metrics: bool,
    #[command(flatten)]
    pub trust: Trust,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bounds, of which one client gets at most half")]
pub struct Bounds {
    /// Connections that have made a call; as many again may be new or only check health
    #[arg(long, env = "NQUEENS_MAX_CONNECTIONS", value_name = "N", value_parser = at_least_one)]
    #[arg(default_value_t = Settings::default().max_connections)]
    max_connections: usize,
    /// Open streams: of boards, batches, imports, exports and news of jobs
    #[arg(long, env = "NQUEENS_MAX_STREAMS", value_name = "N", value_parser = at_least_one)]
    #[arg(default_value_t = Settings::default().max_streams)]
    max_streams: usize,
    /// Other calls that compute or wait to; cache hits are not counted
    #[arg(long, env = "NQUEENS_MAX_QUEUED", value_name = "N", value_parser = at_least_one)]
    #[arg(default_value_t = Options::DEFAULT_MAX_QUEUED)]
    pub max_queued: usize,
    /// Jobs that are queued or running
    #[arg(long, env = "NQUEENS_MAX_JOBS", value_name = "N", value_parser = at_least_one)]
    #[arg(default_value_t = Options::DEFAULT_MAX_JOBS)]
    pub max_jobs: usize,
    /// The largest request message
    #[arg(long, env = "NQUEENS_MAX_MESSAGE_SIZE", value_name = "SIZE", value_parser = size)]
    #[arg(default_value = ByteSize(Settings::default().max_message_size as u64).to_string())]
    #[arg(help_heading = OTHER)]
    max_message_size: u64,
    /// How long to wait for a client to call, send or read
    #[arg(long, env = "NQUEENS_IDLE_TIMEOUT", value_name = "TIME", value_parser = duration)]
    #[arg(default_value = shown(Settings::default().idle_timeout), help_heading = OTHER)]
    idle_timeout: Duration,
    /// How long calls get to finish at shutdown, while health says NOT_SERVING
    #[arg(long, env = "NQUEENS_DRAIN_TIME", value_name = "TIME", value_parser = duration)]
    #[arg(default_value = shown(Settings::default().drain_time), help_heading = OTHER)]
    drain_time: Duration,
}

const OTHER: &str = "Other bounds";

fn is_local(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

impl Access {
    /// Refuses to let strangers call unless the user has said so.
    pub fn check_address(&self, address: SocketAddr) -> Result<(), Failure> {
        let is_guarded = self.tokens.is_some() || self.tls_client_ca.is_some();
        if is_local(address) {
            return Ok(());
        }
        if !is_guarded && !self.allow_unauthenticated {
            return Err(Failure::BadInput(format!(
                "{address} is not loopback, so anyone who reaches it could call. \
                 Give --tokens or --tls-client-ca, or else --allow-unauthenticated"
            )));
        }
        if self.tokens.is_some() && self.tls_cert.is_none() {
            let danger = format!(
                "{address} is not loopback, so tokens would cross the network in the clear"
            );
            self.trust.allow(&danger, "Use --tls-cert").map_err(Failure::BadInput)?;
        }
        Ok(())
    }

    pub fn check_metrics_address(&self, address: SocketAddr) -> Result<(), Failure> {
        if is_local(address) || self.allow_public_metrics || self.allow_unauthenticated {
            return Ok(());
        }
        Err(Failure::BadInput(format!(
            "{address} is not loopback, and metrics have no authentication. \
             Give --allow-public-metrics if anyone who reaches it may read them"
        )))
    }

    pub fn has_tokens(&self) -> bool {
        self.tokens.is_some()
    }

    /// Reads the files that the options name. Without a file of tokens, `owners` is the only one.
    pub fn secrets(&self, owners: &str) -> Result<Secrets, String> {
        let client_ca = self.tls_client_ca.as_deref();
        let tls = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let tls = tls.map(|(certificate, key)| Tls::load(TlsFiles { certificate, key, client_ca }));
        let tokens =
            self.tokens.as_deref().map_or_else(|| Ok(Tokens::of_owner(owners)), read_tokens);
        Ok(Secrets { tls: tls.transpose()?, tokens: tokens? })
    }
}

impl Bounds {
    pub fn settings(
        &self,
        secrets: watch::Receiver<Secrets>,
        allowed_origins: Vec<Origin>,
    ) -> Settings {
        let Self { max_connections, max_streams, idle_timeout, drain_time, .. } = *self;
        let max_message_size = self.max_message_size.try_into().unwrap_or(usize::MAX);
        Settings {
            secrets,
            allowed_origins,
            max_connections,
            max_streams,
            max_message_size,
            idle_timeout,
            drain_time,
        }
    }
}

fn read_tokens(path: &Path) -> Result<Tokens, String> {
    read_secrets(path)?.parse().map_err(|fault| format!("{}: {fault}", path.display()))
}
