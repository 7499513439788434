//! What a command shows to a server elsewhere, and whom it trusts to be that server.

use std::path::PathBuf;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Identity};
use tonic::{Request, Status};

use crate::cli::flags::trust::Trust;
use crate::cli::input::secrets::read_secrets;
use crate::server::system::pem;

pub const HEADING: &str = "A server elsewhere, and credentials for it";

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct Credentials {
    /// The bearer token; the variable keeps it out of the list of processes
    #[arg(long, global = true, env = "NQUEENS_TOKEN", value_name = "TOKEN")]
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    token: Option<String>,
    /// A file that holds the token and nothing else; it overrides --token
    #[arg(long, global = true, env = "NQUEENS_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Use TLS, and trust the authorities in this PEM file [default for https: the system's]
    #[arg(long, global = true, env = "NQUEENS_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// A PEM certificate to show to the server
    #[arg(long, global = true, env = "NQUEENS_CLIENT_CERT", value_name = "FILE")]
    #[arg(requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// The PEM key of --client-cert
    #[arg(long, global = true, env = "NQUEENS_CLIENT_KEY", value_name = "FILE")]
    #[arg(requires = "client_cert")]
    client_key: Option<PathBuf>,
    #[command(flatten)]
    pub trust: Trust,
}

/// Puts the token, if there is one, on every call.
#[derive(Clone, Default)]
pub struct Authorization(Option<AsciiMetadataValue>);

impl Credentials {
    /// Whether a flag is given that makes sense only with TLS.
    pub fn need_tls(&self) -> bool {
        self.ca.is_some() || self.client_cert.is_some()
    }

    pub fn tls(&self) -> Result<ClientTlsConfig, String> {
        // tonic passes over what it cannot parse, so the files are checked first.
        let config = match &self.ca {
            Some(ca) => {
                let ca = pem::certificates(ca).and_then(|_| pem::read(ca))?;
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(ca))
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let Some((certificate, key)) = self.client_cert.as_ref().zip(self.client_key.as_ref())
        else {
            return Ok(config);
        };
        let key = pem::key(key).and_then(|_| pem::read(key))?;
        let certificate = pem::own_chain(certificate).and_then(|_| pem::read(certificate))?;
        Ok(config.identity(Identity::from_pem(certificate, key)))
    }

    /// The token that the user gave, if any. An empty `--token` is none.
    pub fn token(&self) -> Result<Option<String>, String> {
        match &self.token_file {
            Some(path) => read_secrets(path).map(Some),
            None => Ok(self.token.clone().filter(|token| !token.is_empty())),
        }
    }
}

impl Authorization {
    /// Shows `token` as a bearer token, without the white space around it.
    pub fn bearing(token: &str) -> Result<Self, String> {
        let token = token.trim();
        if token.is_empty() {
            return Err("the token is empty".to_owned());
        }
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("the token must be one word of ASCII, without its role".to_owned());
        }
        let mut header: AsciiMetadataValue =
            format!("Bearer {token}").parse().expect("it is ASCII");
        header.set_sensitive(true);
        Ok(Self(Some(header)))
    }
}

impl Interceptor for Authorization {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
