//! What stands between the network and the services.
//!
//! ```text
//! Connections ──▶ Gate ──────────▶ Inbound ───────▶ service ──▶ Outbound
//! TLS, number,    credentials,     size of each                 holds the call's places
//! idle time       number of calls  message, silence             until it ends
//! ```

mod connections;
mod gate;
mod inbound;
mod methods;
mod outbound;
mod peer;
mod tls;
mod tokens;

pub use connections::{Connections, accept};
pub use gate::Gate;
pub use tls::{Tls, TlsFiles};
pub use tokens::Tokens;
