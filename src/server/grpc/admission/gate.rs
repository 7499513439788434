//! Lets a call through to its service, or refuses it at once.

use std::sync::{Arc, Mutex};

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue, Request, Response};
use tokio::sync::watch;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::ServiceExt;

use super::headers;
use super::identity::{Identity, role_of};
use super::outbound::Outbound;
use super::peer::Peer;
use super::permit::{CallPermit, MessageLimits};
use super::record::CallRecord;
use crate::server::grpc::access::{Bearer, Role};
use crate::server::grpc::metrics::Metrics;
use crate::server::grpc::settings::{Secrets, Settings};
use crate::server::values::{Error, Quota, Reason};

/// The most calls at once, of every kind and on all connections. It bounds memory, since each call
/// may hold a small message without being charged for it.
const MAX_CALLS: usize = 16_384;

/// The one way to the services, for calls in every protocol.
pub struct Gate {
    routes: Routes,
    metrics: Arc<Metrics>,
    secrets: watch::Receiver<Secrets>,
    connections: Quota,
    calls: Quota,
    /// Calls that need no credentials are bounded apart, so they cannot crowd out the others.
    open_calls: Quota,
    streams: Quota,
    messages: MessageLimits,
    /// Tracks the calls that need credentials. It is closed once the server drains.
    in_progress: TaskTracker,
}

/// What the gate gives to a call that it lets in.
struct Admitted {
    permit: Arc<CallPermit>,
    identity: Identity,
}

impl Gate {
    pub fn new(routes: Routes, metrics: Arc<Metrics>, settings: &Settings) -> Self {
        Self {
            routes,
            metrics,
            secrets: settings.secrets.clone(),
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

    /// Refuses new calls from now on, except those to health and reflection. The future ends when
    /// the calls in progress have.
    pub fn drain(&self) -> impl Future<Output = ()> {
        self.in_progress.close();
        self.in_progress.wait()
    }

    pub fn is_draining(&self) -> bool {
        self.in_progress.is_closed()
    }

    /// Begins the record of a call to `path`, whether or not the call will come to `answer`.
    pub fn begin_record(&self, path: &str, id: HeaderValue, peer: &Peer) -> CallRecord {
        CallRecord::begin(self.metrics.clone(), path, id, peer.address)
    }

    /// Gives the response of the call's service, or a refusal. `read` makes gRPC messages of the
    /// request's body, within the bounds of its permit.
    pub async fn answer<B>(
        &self,
        peer: Arc<Peer>,
        mut record: CallRecord,
        mut request: Request<B>,
        read: impl FnOnce(B, Arc<CallPermit>) -> Body,
    ) -> Response<Body> {
        let _busy = peer.busy();
        let Admitted { permit, identity } = match self.admit(&mut record, &peer, request.headers())
        {
            Ok(admitted) => admitted,
            Err(error) => {
                return Outbound::wrap(Status::from(error).into_http(), record, peer, None);
            }
        };
        request.headers_mut().remove(AUTHORIZATION);
        headers::withhold_gzip_unless_asked(request.headers_mut());
        request.extensions_mut().insert(identity);
        request.extensions_mut().insert(record.cache_use.clone());
        let request = request.map(|body| read(body, permit.clone()));
        let Ok(response) = self.routes.clone().oneshot(request).await;
        Outbound::wrap(response, record, peer, Some(permit))
    }

    /// Checks the credentials of a call, and takes its place in each quota that applies.
    fn admit(
        &self,
        record: &mut CallRecord,
        peer: &Peer,
        headers: &HeaderMap,
    ) -> Result<Admitted, Error> {
        let method = record.method;
        headers::check_size(headers)?;
        let mut bearer = None;
        let mut in_progress = None;
        if let Some(role) = method.role {
            bearer = self.authorise(role, peer, headers).inspect_err(|error| {
                let peer = peer.address.map(tracing::field::display);
                tracing::info!(peer, method = method.name, "refused a call: {error}");
            })?;
            record.user = bearer.as_ref().map(|bearer| bearer.name.clone());
            peer.settle(&self.connections, peer.client(bearer.as_deref()))?;
            // The token is taken before the check, so a drain either waits for this call or
            // refuses it.
            in_progress = Some(self.in_progress.token());
            if self.in_progress.is_closed() {
                return Err(Error::shutting_down());
            }
        }
        if method.role == Some(Role::Admin)
            && let Some(Bearer { line, name, .. }) = bearer.as_deref()
        {
            tracing::info!(
                token_on_line = line,
                client = name,
                method = method.name,
                "an admin calls"
            );
        }
        let client = peer.client(bearer.as_deref());
        let calls = if method.role.is_some() { &self.calls } else { &self.open_calls };
        let stream = method.is_stream.then(|| self.streams.take(client)).transpose()?;
        let permit = CallPermit {
            limits: self.messages.clone(),
            method,
            client,
            largest_message: Mutex::default(),
            _call: calls.take(client)?,
            _stream: stream,
            _in_progress: in_progress,
        };
        let identity = Identity { client, method: &method.name, address: peer.address, bearer };
        Ok(Admitted { permit: Arc::new(permit), identity })
    }

    /// Refuses a caller who lacks the `needed` role. Otherwise it gives the bearer of the caller's
    /// token, or None for a caller who needs no token and has none.
    fn authorise(
        &self,
        needed: Role,
        peer: &Peer,
        headers: &HeaderMap,
    ) -> Result<Option<Arc<Bearer>>, Error> {
        let Secrets { tls, tokens } = &*self.secrets.borrow();
        let refusal = |cause| Reason::BadCredentials.because(cause);
        if tls.as_ref().is_some_and(|tls| tls.wants_certificate) && !peer.is_certified {
            return Err(refusal("this server needs a client certificate"));
        }
        let token = bearer_token(headers);
        let bearer = token.and_then(|token| tokens.bearer_of(token.as_bytes()));
        if bearer.is_none() && tokens.are_required {
            return Err(refusal(match token {
                Some(_) => "the token is not one of this server's",
                None => "this server needs a token, as `authorization: Bearer TOKEN`",
            }));
        }
        if role_of(bearer.as_deref(), peer.address) < needed {
            let hint =
                if tokens.are_required { "" } else { "; the server's log says where its own is" };
            return Err(
                Reason::AdminOnly.because(format!("this call needs an admin's token{hint}"))
            );
        }
        Ok(bearer)
    }
}

/// The token of a header `authorization: Bearer TOKEN`.
fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let header = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = header.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
