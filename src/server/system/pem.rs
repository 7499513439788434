//! Reads certificates and keys, with errors that name the file.

use std::fmt::Display;
use std::path::Path;

use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::ParsedCertificate;

/// The certificates in a file, which must have at least one.
pub fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let parsed = match CertificateDer::pem_slice_iter(&read(path)?).collect::<Result<Vec<_>, _>>() {
        Ok(all) if all.is_empty() => Err(pem::Error::NoItemsFound),
        parsed => parsed,
    };
    parsed.map_err(explain).map_err(unusable("certificate", path))
}

/// A certificate to show to others, and then any that link it to its authority.
pub fn own_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let chain = certificates(path)?;
    ParsedCertificate::try_from(&chain[0])
        .map_err(with_remedy)
        .map_err(unusable("certificate", path))?;
    Ok(chain)
}

/// The text of a TLS error. The one for a certificate of X.509 version 1 is replaced by advice. It
/// is found by its name, since rustls has no type for it.
pub fn with_remedy(error: impl Display) -> String {
    match error.to_string() {
        text if text.contains("UnsupportedCertVersion") => {
            "the certificate is of X.509 version 1, as OpenSSL makes one that has no extension. \
             Issue it again with one, such as subjectAltName, by -addext or -extfile"
                .to_owned()
        }
        text => text,
    }
}

pub fn key(path: &Path) -> Result<PrivateKeyDer<'static>, String> {
    PrivateKeyDer::from_pem_slice(&read(path)?).map_err(explain).map_err(unusable("key", path))
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// A function for `map_err`, which says that `path` cannot serve as a `what` file.
pub fn unusable<E: Display>(what: &str, path: &Path) -> impl FnOnce(E) -> String {
    move |error| format!("cannot use {} as a {what} file: {error}", path.display())
}

/// Says what is wrong with a PEM file. The library's own messages quote the file, which may be a
/// key.
fn explain(error: pem::Error) -> &'static str {
    match error {
        pem::Error::NoItemsFound => "it holds none in unencrypted PEM",
        _ => "its PEM is damaged",
    }
}
