//! The flags of `serve` that say who may call it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use super::trust::Trust;
use crate::cli::failure::Failure;
use crate::cli::input::secrets::read_secrets;
use crate::server::grpc::{Origin, Secrets, Tls, TlsFiles, Tokens};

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

fn is_local(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

impl Access {
    /// Refuses to let strangers call unless the user has said so.
    pub fn check_address(&self, address: SocketAddr) -> Result<(), Failure> {
        if is_local(address) {
            return Ok(());
        }
        let is_guarded = self.tokens.is_some() || self.tls_client_ca.is_some();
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

    /// Refuses to let strangers read the metrics unless the user has said so.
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

    /// Reads the files that the flags name. Without a file of tokens, `owners_token` is the only
    /// token.
    pub fn secrets(&self, owners_token: &str) -> Result<Secrets, String> {
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(certificate), Some(key)) => {
                let client_ca = self.tls_client_ca.as_deref();
                Some(Tls::load(TlsFiles { certificate, key, client_ca })?)
            }
            _ => None,
        };
        let tokens = match &self.tokens {
            Some(path) => read_tokens(path)?,
            None => Tokens::of_owner(owners_token),
        };
        Ok(Secrets { tls, tokens })
    }
}

fn read_tokens(path: &Path) -> Result<Tokens, String> {
    read_secrets(path)?.parse().map_err(|fault| format!("{}: {fault}", path.display()))
}
