//! How `serve` and `worker` reach the broker.

use std::path::PathBuf;

use super::trust::Trust;
use crate::cli::failure::Failure;
use crate::server::cluster::{ClientCertificate, Namespace, Settings};

pub const HEADING: &str = "Cluster options";

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct NatsOptions {
    /// The NATS server that carries jobs to workers, as nats://HOST:PORT or tls://HOST:PORT
    #[arg(long, env = "NQUEENS_NATS", value_name = "URL", hide_env_values = true)]
    nats: Option<String>,
    /// Keeps clusters on one broker apart; workers serve the servers that have the same
    #[arg(long, env = "NQUEENS_NATS_NAMESPACE", value_name = "NAME", default_value = "nqueens")]
    nats_namespace: Namespace,
    /// The broker's token; the variable keeps it out of the list of processes
    #[arg(long, env = "NQUEENS_NATS_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    nats_token: Option<String>,
    /// A NATS credentials file, with a user's JWT and seed
    #[arg(long, env = "NQUEENS_NATS_CREDS", value_name = "FILE")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust the authorities in this PEM file [default: the system's]
    #[arg(long, env = "NQUEENS_NATS_CA", value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// A PEM certificate to show to the broker
    #[arg(long, env = "NQUEENS_NATS_CERT", value_name = "FILE", requires = "nats_key")]
    nats_cert: Option<PathBuf>,
    /// The PEM key of --nats-cert
    #[arg(long, env = "NQUEENS_NATS_KEY", value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl NatsOptions {
    /// The settings for the broker, or None without `--nats`. It refuses a broker that strangers
    /// could reach, unless the user trusts the network.
    pub fn resolve(self, trust: Trust) -> Result<Option<Settings>, Failure> {
        let Some(url) = self.nats.filter(|url| !url.is_empty()) else { return Ok(None) };
        // The URL may hold a password, which clap would repeat in its message.
        let address = url.parse().map_err(|fault| Failure::BadInput(format!("--nats {fault}")))?;
        let settings = Settings {
            address,
            namespace: self.nats_namespace,
            token: self.nats_token.filter(|token| !token.is_empty()),
            credentials: self.nats_creds,
            ca: self.nats_ca,
            identity: self
                .nats_cert
                .zip(self.nats_key)
                .map(|(certificate, key)| ClientCertificate { certificate, key }),
        };
        if settings.is_exposed() {
            let danger =
                "the broker is beyond loopback, and whoever reaches it could forge results";
            trust
                .allow(danger, "Use --nats-token, --nats-creds or tls://")
                .map_err(Failure::BadInput)?;
        }
        Ok(Some(settings))
    }
}
