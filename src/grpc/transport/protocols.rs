//! Tells gRPC from calls over plain HTTP, and takes both to the gate.

use std::sync::Arc;
use std::time::Duration;

use http::header::{CONNECTION, CONTENT_TYPE, EXPECT};
use http::{HeaderValue, Method, Request, Response, StatusCode, Version};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic::{Code, Status};

use super::inbound::Inbound;
use super::origins::{self, Origins};
use super::peer::Peer;
use super::{Gate, headers};
use crate::grpc::Settings;
use crate::grpc::connect::{self, Format, HttpError, Upload};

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
        if headers::is_grpc(&request) {
            return self.answer_grpc(peer, request).await;
        }
        let request = request.map(Upload::new);
        let (upload, version) = (request.body().clone(), request.version());
        let is_withheld = request.headers().contains_key(EXPECT);
        let mut response = self.answer_http(peer, request).await;
        // Reading a body that waits for "100 Continue" would only ask for it.
        let is_withheld = is_withheld && !response.status().is_success();
        if (is_withheld || !upload.discard_rest().await) && version < Version::HTTP_2 {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn answer_grpc(&self, peer: Arc<Peer>, request: Request<Incoming>) -> Response<Body> {
        if let Err(error) = self.origins.check_origin(&request) {
            let status = Status::from(error);
            self.gate.note_call(request.uri().path(), status.code());
            return status.into_http();
        }
        let body = |body, permit| Body::new(Inbound::new(body, permit, self.idle_timeout));
        self.gate.answer(peer, request, body).await
    }

    async fn answer_http(&self, peer: Arc<Peer>, request: Request<Upload>) -> Response<Body> {
        let (origin, uri) = (self.origins.check_origin(&request), request.uri().clone());
        if uri.path() == "/healthz" && matches!(*request.method(), Method::GET | Method::HEAD) {
            return self.health();
        }
        let is_local = peer.address.is_some_and(|it| it.ip().to_canonical().is_loopback());
        let host =
            if is_local && !self.has_tls { self.origins.check_host(&request) } else { Ok(()) };
        let answered = match origin.clone().and(host) {
            Ok(()) if request.method() == Method::OPTIONS => Ok(origins::preflight()),
            Ok(()) => self.answer_call(peer, request).await,
            Err(error) => Err(error.into()),
        };
        let mut response = answered.unwrap_or_else(|refusal| {
            self.gate.note_call(uri.path(), refusal.status.code());
            refusal.into_response()
        });
        if let Ok(Some(origin)) = origin {
            origins::share_with(origin, &mut response);
        }
        response
    }

    /// It fails if the request is in no format that could carry the error.
    async fn answer_call(
        &self,
        peer: Arc<Peer>,
        request: Request<Upload>,
    ) -> Result<Response<Body>, HttpError> {
        let (method, uri) = (connect::method_of(&request)?, request.uri().clone());
        let format = Format::of(request.headers(), &method)?;
        let readable =
            format.is_gzip(request.headers()).and_then(|it| Ok((it, connect::as_grpc(request)?)));
        let answered = match readable {
            Ok((is_gzip, request)) => {
                let body = |upload, permit| {
                    connect::message_body(
                        upload,
                        (format, is_gzip),
                        method.input(),
                        permit,
                        self.idle_timeout,
                    )
                };
                let response = self.gate.answer(peer, request, body).await;
                connect::from_grpc(response, format, method.output()).await
            }
            Err(refusal) => {
                self.gate.note_call(uri.path(), refusal.status.code());
                Err(refusal)
            }
        };
        Ok(answered.unwrap_or_else(|error| format.refuse(error)))
    }

    /// For load balancers and probes of containers, which know only GET.
    fn health(&self) -> Response<Body> {
        self.gate.note_call("/grpc.health.v1.Health/Check", Code::Ok);
        let (status, text) = match self.gate.is_draining() {
            true => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
            false => (StatusCode::OK, "SERVING\n"),
        };
        let response = Response::builder().status(status).header(CONTENT_TYPE, "text/plain");
        response.body(Body::new(text.to_owned())).expect("the header is a constant")
    }
}
