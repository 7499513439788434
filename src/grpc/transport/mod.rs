//! What stands between the network and the services.
//!
//! ```text
//! Connections ──▶ Protocols ──▶ Gate ───────▶ Inbound ────────▶ service ──▶ Outbound
//! TLS, and        origins, and  credentials,  size of each                  holds the call's permit
//! idle time       the protocol  quotas        message, silence              until it ends
//! ```

mod connections;
mod gate;
mod headers;
mod identity;
mod inbound;
mod methods;
mod new_connections;
mod origins;
mod outbound;
mod peer;
mod permit;
mod protocols;
mod tls;
mod tokens;

pub use connections::Connections;
pub use gate::Gate;
pub use headers::{asks_for_gzip, media_type};
pub use identity::Identity;
pub use origins::Origin;
pub use permit::{CallPermit, SMALL_MESSAGE_BYTES};
pub use tls::{Tls, TlsFiles};
pub use tokens::Tokens;
