//! What stands between the network and the services.
//!
//! ```text
//! Connections ──▶ Gate ─────────▶ Inbound ────────▶ service ──▶ Outbound
//! TLS, and        credentials,    size of each                  holds the call's permit
//! idle time       quotas          message, silence              until it ends
//! ```

mod connections;
mod gate;
mod headers;
mod identity;
mod inbound;
mod methods;
mod new_connections;
mod outbound;
mod peer;
mod permit;
mod tls;
mod tokens;

pub use connections::Connections;
pub use gate::Gate;
pub use identity::Identity;
pub use permit::SMALL_MESSAGE_BYTES;
pub use tls::{Tls, TlsFiles};
pub use tokens::Tokens;
