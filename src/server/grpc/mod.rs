//! The server's edge, from a connection to a question for the engine.
//!
//! ```text
//! transport ────▶ connect ───────▶ admission ────▶ inbound ───────▶ services
//! TLS, origins,   plain HTTP as    credentials,    the body as      protobuf to values,
//! the protocol    gRPC, and back   bounds          messages         and back
//! ```
//!
//! A call in gRPC skips `connect`. `access` holds the certificates, tokens and origins that
//! `settings` name, `metrics` counts, and `server` puts the parts together.

mod accept;
mod access;
mod admission;
mod boards;
mod connect;
mod inbound;
mod metrics;
pub mod proto;
mod server;
mod services;
mod settings;
mod status;
mod transport;

pub use access::{Origin, Tls, TlsFiles, Tokens};
pub use server::Server;
pub use services::describe_problem;
pub use settings::{Secrets, Settings};
pub use status::code_of;
pub use transport::VERSION_HEADER;
