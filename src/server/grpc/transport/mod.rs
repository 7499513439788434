//! What stands between the network and the services.
//!
//! ```text
//! Connections ──▶ Protocols ──▶ Gate ───────▶ Inbound ────────▶ service ──▶ Outbound
//! TLS, and        origins, and  credentials,  the memory of                 holds the call's permit
//! idle time       the protocol  quotas        each message                  and record until it ends
//! ```

mod connections;
mod gate;
mod headers;
mod identity;
mod inbound;
mod message;
mod methods;
mod new_connections;
mod origins;
mod outbound;
mod peer;
mod permit;
mod protocols;
mod record;
mod survey;
mod tls;
mod tokens;
mod upload;

pub use connections::Connections;
pub use gate::Gate;
pub use headers::{asks_for_gzip, media_type};
pub use identity::Identity;
pub use inbound::Inbound;
pub use message::{COMPRESSED, Dialect, PREFIX_BYTES, Translator, envelope};
pub use origins::Origin;
pub use permit::{CallPermit, SMALL_MESSAGE_BYTES};
pub use protocols::VERSION_HEADER;
pub use record::CacheUse;
pub use tls::{Tls, TlsFiles};
pub use tokens::Tokens;
