//! Who may call: TLS certificates, bearer tokens, and the origins of web pages. These say
//! what is valid, and `admission` refuses each call that is not.

pub mod origins;
mod tls;
mod tokens;

pub use origins::Origin;
pub use tls::{Tls, TlsConnection, TlsFiles};
pub use tokens::{Bearer, Role, Tokens};
