//! What stands between the network and the services.
//!
//! ```text
//! Connections ──▶ Gate ─────────▶ Inbound ────────▶ service ──▶ Outbound
//! TLS, guests,    credentials,    size of each                  holds the call's pass
//! idle time       bounds          message, silence              until it ends
//! ```

mod connections;
mod gate;
mod guests;
mod inbound;
mod methods;
mod outbound;
mod pass;
mod peer;
mod tls;
mod tokens;

pub use connections::Connections;
pub use gate::Gate;
pub use tls::{Tls, TlsFiles};
pub use tokens::Tokens;
