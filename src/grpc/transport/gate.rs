//! Lets a call through to its service, or refuses it at once.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderMap, Request, Response};
use hyper::body::Incoming;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic::service::Routes;
use tower::ServiceExt;

use super::Tokens;
use super::inbound::Inbound;
use super::methods::Method;
use super::outbound::Outbound;
use super::peer::Peer;
use super::permit::{CallPermit, MessageLimits};
use super::tokens::{Bearer, Role};
use crate::grpc::Settings;
use crate::grpc::metrics::Metrics;
use crate::values::{Error, Quota, Reason};

/// Of every kind and on all connections. Each may hold a small message.
const MAX_CALLS: usize = 16_384;

pub struct Gate {
    routes: Routes,
    metrics: Arc<Metrics>,
    tokens: Option<Tokens>,
    wants_certificate: bool,
    idle_timeout: Duration,
    connections: Quota,
    calls: Quota,
    /// Calls that need no credentials are bounded apart, so they cannot crowd out the others.
    open_calls: Quota,
    streams: Quota,
    messages: MessageLimits,
    /// Closed once the server drains.
    in_progress: TaskTracker,
}

impl Gate {
    pub fn new(routes: Routes, metrics: Arc<Metrics>, settings: &Settings) -> Self {
        Self {
            routes,
            metrics,
            tokens: settings.tokens.clone(),
            wants_certificate: settings.tls.as_ref().is_some_and(|tls| tls.wants_certificate),
            idle_timeout: settings.idle_timeout,
            connections: Quota::new(settings.max_connections, "connections (--max-connections)"),
            calls: Quota::new(MAX_CALLS, "calls at once"),
            open_calls: Quota::new(MAX_CALLS, "calls to health and reflection"),
            streams: Quota::new(settings.max_streams, "open streams (--max-streams)"),
            messages: MessageLimits::new(settings.max_message_size),
            in_progress: TaskTracker::new(),
        }
    }

    pub fn open_streams(&self) -> usize {
        self.streams.in_use()
    }

    /// Refuses new calls from now on, but for health. The future ends with the last of the others.
    pub fn drain(&self) -> impl Future<Output = ()> {
        self.in_progress.close();
        self.in_progress.wait()
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        peer: Arc<Peer>,
        mut request: Request<Incoming>,
    ) -> Response<Outbound> {
        let method = Method::at(request.uri().path());
        let (record, _busy) = (self.metrics.begin_call(&method.name), peer.busy());
        let permit = match self.admit(method, &peer, request.headers()) {
            Ok(permit) => Arc::new(permit),
            Err(error) => {
                return Outbound::wrap(Status::from(error).into_http(), record, peer, None);
            }
        };
        request.headers_mut().remove(AUTHORIZATION);
        request.extensions_mut().insert(permit.client);
        let request = request.map(|body| Inbound::new(body, permit.clone(), self.idle_timeout));
        let Ok(response) = self.routes.clone().oneshot(request).await;
        Outbound::wrap(response, record, peer, Some(permit))
    }

    fn admit(
        &self,
        method: &'static Method,
        peer: &Peer,
        headers: &HeaderMap,
    ) -> Result<CallPermit, Error> {
        let (mut bearer, mut in_progress) = (None, None);
        if let Some(role) = method.role {
            bearer = self.authorise(role, peer, headers).inspect_err(|error| {
                let peer = peer.address.map(tracing::field::display);
                tracing::info!(peer, method = method.name, "refused a call: {error}");
            })?;
            peer.settle(&self.connections, peer.client(bearer))?;
            in_progress = Some(self.in_progress.token());
            if self.in_progress.is_closed() {
                return Err(Error::shutting_down());
            }
        }
        if let Some(Bearer { line, .. }) = bearer.filter(|_| method.role == Some(Role::Admin)) {
            tracing::info!(token_on_line = line, method = method.name, "an admin calls");
        }
        let client = peer.client(bearer);
        let calls = if method.role.is_some() { &self.calls } else { &self.open_calls };
        let stream = method.is_stream.then(|| self.streams.take(client)).transpose()?;
        Ok(CallPermit {
            limits: self.messages.clone(),
            method,
            client,
            largest_message: Mutex::default(),
            _permits: (calls.take(client)?, stream),
            _in_progress: in_progress,
        })
    }

    /// None if the server has no tokens.
    fn authorise(
        &self,
        needed: Role,
        peer: &Peer,
        headers: &HeaderMap,
    ) -> Result<Option<Bearer>, Error> {
        let refusal = |cause| Reason::BadCredentials.because(cause);
        if self.wants_certificate && !peer.is_certified {
            return Err(refusal("this server needs a client certificate"));
        }
        let Some(tokens) = &self.tokens else { return Ok(None) };
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let (_, token) = header
            .and_then(|header| header.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| {
                refusal("this server needs a token, as `authorization: Bearer TOKEN`")
            })?;
        match tokens.bearer_of(token.trim().as_bytes()) {
            None => Err(refusal("the token is not one of this server's")),
            Some(bearer) if bearer.role >= needed => Ok(Some(bearer)),
            Some(_) => Err(Reason::AdminOnly.because("this call needs an admin's token")),
        }
    }
}
