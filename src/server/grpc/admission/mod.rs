//! Decides which calls reach the services, and accounts for what they hold.
//!
//! The `Gate` checks a call's credentials and the server's bounds. An admitted call has a
//! `CallPermit`, and every call has a `CallRecord`. The response's body keeps both until it ends.

mod gate;
pub mod headers;
mod identity;
mod methods;
mod new_connections;
mod outbound;
mod peer;
mod permit;
mod record;
mod survey;

pub use gate::Gate;
pub use identity::Identity;
pub use new_connections::{NewConnection, NewConnections};
pub use peer::Peer;
pub use permit::{CallPermit, SMALL_MESSAGE_BYTES};
pub use record::{CacheUse, CallRecord, REQUEST_ID, request_id};
