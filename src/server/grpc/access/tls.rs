//! The server's side of TLS.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use tokio_rustls::server::TlsStream;

use crate::server::system::pem;

/// The files that a server's TLS is made from, all in PEM.
pub struct TlsFiles<'a> {
    /// The server's own certificate, and then any that link it to its authority.
    pub certificate: &'a Path,
    pub key: &'a Path,
    /// The authorities whose certificates let a caller in, if callers need one.
    pub client_ca: Option<&'a Path>,
}

/// A server's TLS configuration, ready for handshakes.
#[derive(Clone)]
pub struct Tls {
    acceptor: TlsAcceptor,
    /// Whether calls that need credentials also need a client certificate.
    pub wants_certificate: bool,
}

impl Tls {
    /// Reads the files. The error names one that cannot be used.
    pub fn load(TlsFiles { certificate, key, client_ca }: TlsFiles) -> Result<Self, String> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let provider = Arc::new(ring::default_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for root in pem::certificates(path)? {
                    roots.add(root).map_err(pem::unusable("certificate", path))?;
                }
                // Health needs no certificate, so it is the gate that insists on one.
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .allow_unauthenticated()
                    .build()
                    .map_err(pem::unusable("certificate", path))?
            }
        };
        let mismatch = |error| {
            format!("{} is not a usable key for {}: {error}", key.display(), certificate.display())
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring has the default versions")
            .with_client_cert_verifier(verifier)
            .with_single_cert(pem::own_chain(certificate)?, pem::key(key)?)
            .map_err(mismatch)?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self { acceptor: Arc::new(config).into(), wants_certificate: client_ca.is_some() })
    }

    /// Does the server's part of the handshake.
    pub async fn accept(&self, socket: TcpStream) -> io::Result<TlsConnection> {
        let stream = self.acceptor.accept(socket).await?;
        let (_, session) = stream.get_ref();
        let is_certified = session.peer_certificates().is_some();
        Ok(TlsConnection { stream, is_certified })
    }
}

/// A connection whose handshake has succeeded.
pub struct TlsConnection {
    pub stream: TlsStream<TcpStream>,
    /// Whether the client has shown a trusted certificate.
    pub is_certified: bool,
}
