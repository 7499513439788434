//! Tells gRPC from JSON over HTTP, and takes both to the gate.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response};
use hyper::body::Incoming;
use tonic::Status;
use tonic::body::Body;

use super::inbound::Inbound;
use super::origins::{self, Origins};
use super::peer::Peer;
use super::{Gate, headers};
use crate::grpc::Settings;
use crate::grpc::json::{self, JsonError};

pub struct Protocols {
    gate: Arc<Gate>,
    origins: Origins,
    has_tls: bool,
    idle_timeout: Duration,
}

impl Protocols {
    pub fn new(gate: Arc<Gate>, settings: &Settings) -> Self {
        let origins = Origins(settings.allowed_origins.clone());
        let has_tls = settings.secrets.borrow().tls.is_some();
        Self { gate, origins, has_tls, idle_timeout: settings.idle_timeout }
    }

    pub async fn answer(
        self: Arc<Self>,
        peer: Arc<Peer>,
        request: Request<Incoming>,
    ) -> Response<Body> {
        let (origin, uri) = (self.origins.check_origin(&request), request.uri().clone());
        if headers::is_grpc(&request) {
            if let Err(error) = origin {
                let status = Status::from(error);
                self.gate.note_refusal(uri.path(), status.code());
                return status.into_http();
            }
            let body = |body, permit| Body::new(Inbound::new(body, permit, self.idle_timeout));
            return self.gate.answer(peer, request, body).await;
        }
        let is_local = peer.address.is_some_and(|it| it.ip().to_canonical().is_loopback());
        let host =
            if is_local && !self.has_tls { self.origins.check_host(&request) } else { Ok(()) };
        let answered = match origin.clone().and(host) {
            Ok(()) if request.method() == Method::OPTIONS => Ok(origins::preflight()),
            Ok(()) => self.answer_json(peer, request).await,
            Err(error) => Err(error.into()),
        };
        let mut response = answered.unwrap_or_else(|refusal| {
            self.gate.note_refusal(uri.path(), refusal.status.code());
            refusal.into_response()
        });
        if let Ok(Some(origin)) = origin {
            origins::share_with(origin, &mut response);
        }
        response
    }

    /// It fails if the request does not get as far as the gate.
    async fn answer_json(
        &self,
        peer: Arc<Peer>,
        request: Request<Incoming>,
    ) -> Result<Response<Body>, JsonError> {
        let method = json::method_of(&request)?;
        let body =
            |body, permit| json::message_body(body, method.input(), permit, self.idle_timeout);
        let response = self.gate.answer(peer, json::as_grpc(request)?, body).await;
        Ok(json::from_grpc(response, method).await.unwrap_or_else(JsonError::into_response))
    }
}
