//! Whose time and memory a task spends.

use crate::server::values::Client;

#[derive(Clone, Copy)]
pub struct Account {
    /// None for background work, which runs only when no client wants the permit.
    pub client: Option<Client>,
    pub request: u64,
}
