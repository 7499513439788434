//! Whose time and memory a task spends.

use crate::server::values::Client;

/// The client and the request that a task belongs to.
#[derive(Clone, Copy)]
pub struct Account {
    /// None for background work, which runs only when no client wants the permit.
    pub client: Option<Client>,
    /// The number of the task's share.
    pub request: u64,
}
