//! Who made a call. The gate attaches it to the request.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::server::grpc::access::{Bearer, Role};
use crate::server::values::{Client, Owner};

#[derive(Clone)]
pub struct Identity {
    pub client: Client,
    pub method: &'static str,
    /// None for the command that runs this server inside itself.
    pub address: Option<SocketAddr>,
    /// None for a caller without a token.
    pub(super) bearer: Option<Arc<Bearer>>,
}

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

    pub fn name(&self) -> String {
        match (&self.bearer, self.address) {
            (Some(bearer), _) => bearer.name.clone(),
            (None, Some(address)) => address.ip().to_canonical().to_string(),
            (None, None) => "local".to_owned(),
        }
    }

    pub fn as_owner(&self) -> Owner {
        let id = self.bearer.as_ref().map(|bearer| hex::encode(bearer.id));
        Owner { id: id.unwrap_or_default(), name: self.name() }
    }
}
