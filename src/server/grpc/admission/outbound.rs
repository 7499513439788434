//! A response's body. It lives as long as its call, so it holds what the call holds.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::{Extensions, HeaderMap, Response};
use http_body::{Body, Frame};
use tonic::{Code, Status};

use super::peer::{Busy, Peer};
use super::permit::CallPermit;
use super::record::CallRecord;

/// Wraps a response's body, and notes the call's status as it passes.
pub struct Outbound {
    body: tonic::body::Body,
    record: CallRecord,
    peer: Arc<Peer>,
    /// Held while the body waits for the service. A body is not polled while its client fails to
    /// read, and then the server is not busy.
    busy: Option<Busy>,
    _permit: Option<Arc<CallPermit>>,
    /// What the service wants kept until its response has been sent.
    _extensions: Extensions,
}

impl Outbound {
    /// Ties `record` and `permit` to the body of `response`. A refused call has no permit.
    pub fn wrap(
        mut response: Response<tonic::body::Body>,
        mut record: CallRecord,
        peer: Arc<Peer>,
        permit: Option<Arc<CallPermit>>,
    ) -> Response<tonic::body::Body> {
        // A call that fails at once has its status in its headers.
        note_status(response.headers(), &mut record);
        let extensions = std::mem::take(response.extensions_mut());
        response.map(|body| {
            tonic::body::Body::new(Self {
                body,
                record,
                peer,
                busy: None,
                _permit: permit,
                _extensions: extensions,
            })
        })
    }
}

fn note_status(headers: &HeaderMap, record: &mut CallRecord) {
    if let Some(code) = headers.get(Status::GRPC_STATUS) {
        record.code = Code::from_bytes(code.as_bytes());
    }
}

impl Body for Outbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.get_mut();
        let busy = this.busy.take().unwrap_or_else(|| this.peer.busy());
        let polled = Pin::new(&mut this.body).poll_frame(context);
        if let Poll::Ready(Some(Ok(frame))) = &polled
            && let Some(trailers) = frame.trailers_ref()
        {
            note_status(trailers, &mut this.record);
        }
        this.busy = polled.is_pending().then_some(busy);
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
