//! Who made a call. The gate attaches it to the request.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::server::grpc::access::{Bearer, Role};
use crate::server::values::{Client, Owner};

/// The caller of an admitted call, and the method that it calls.
#[derive(Clone)]
pub struct Identity {
    pub client: Client,
    pub method: &'static str,
    /// The caller's address. The command that runs this server inside itself has none.
    pub address: Option<SocketAddr>,
    /// The holder of the caller's token, if it has shown one.
    pub(super) bearer: Option<Arc<Bearer>>,
}

/// A caller has the role of its token. Without one, it is an admin only if it is the command that
/// runs this server inside itself.
pub(super) fn role_of(bearer: Option<&Bearer>, address: Option<SocketAddr>) -> Role {
    match (bearer, address) {
        (Some(bearer), _) => bearer.role,
        (None, Some(_)) => Role::User,
        (None, None) => Role::Admin,
    }
}

impl Identity {
    pub fn is_admin(&self) -> bool {
        role_of(self.bearer.as_deref(), self.address) == Role::Admin
    }

    /// What logs and lists call the caller: its token's name, or else its IP address.
    pub fn name(&self) -> String {
        match (&self.bearer, self.address) {
            (Some(bearer), _) => bearer.name.clone(),
            (None, Some(address)) => address.ip().to_canonical().to_string(),
            (None, None) => "local".to_owned(),
        }
    }

    /// The caller as the owner of a job. All callers without a token share the empty id.
    pub fn as_owner(&self) -> Owner {
        let id = self.bearer.as_ref().map(|bearer| hex::encode(bearer.id));
        Owner { id: id.unwrap_or_default(), name: self.name() }
    }
}
