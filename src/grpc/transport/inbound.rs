//! A request's body, which fails at a message that is too large, or if the client falls silent.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Body, Frame};
use hyper::body::Incoming;
use tokio::time::{Sleep, sleep};
use tonic::Status;

use super::permit::CallPermit;
use crate::values::Error;

/// Before each message: a flag, and its length in four big-endian bytes.
const PREFIX_BYTES: usize = 5;

pub struct Inbound {
    body: Incoming,
    permit: Arc<CallPermit>,
    framing: Framing,
    idle_timeout: Duration,
    /// Runs while the client is being waited for.
    silence: Option<Pin<Box<Sleep>>>,
    /// Follows the messages that came before its cause.
    failure: Option<Error>,
}

/// Finds the messages' lengths in bytes that are cut anywhere.
#[derive(Default)]
struct Framing {
    prefix: [u8; PREFIX_BYTES],
    prefix_read: usize,
    /// Of the present message.
    unread: usize,
}

impl Framing {
    /// Shows `check` each length, and whether the message is compressed. With its error comes how
    /// much of `data` is safe to pass on.
    fn read<E>(
        &mut self,
        data: &[u8],
        mut check: impl FnMut(usize, bool) -> Result<(), E>,
    ) -> Result<(), (usize, E)> {
        let mut at = 0;
        loop {
            let skipped = self.unread.min(data.len() - at);
            (self.unread, at) = (self.unread - skipped, at + skipped);
            let Some(&byte) = data.get(at) else { return Ok(()) };
            self.prefix[self.prefix_read] = byte;
            self.prefix_read = (self.prefix_read + 1) % PREFIX_BYTES;
            if self.prefix_read == 0 {
                let [flag, length @ ..] = self.prefix;
                self.unread = u32::from_be_bytes(length) as usize;
                check(self.unread, flag != 0).map_err(|error| (at, error))?;
            }
            at += 1;
        }
    }

    fn is_between_messages(&self) -> bool {
        self.prefix_read == 0 && self.unread == 0
    }
}

impl Inbound {
    pub fn new(body: Incoming, permit: Arc<CallPermit>, idle_timeout: Duration) -> Self {
        Self {
            body,
            permit,
            framing: Framing::default(),
            idle_timeout,
            silence: None,
            failure: None,
        }
    }

    fn inspect(&mut self, mut data: Bytes) -> Bytes {
        let check = |length, is_compressed| self.permit.make_room_for(length, is_compressed);
        if let Err((safe, error)) = self.framing.read(&data, check) {
            data.truncate(safe);
            self.failure = Some(error);
        }
        data
    }
}

impl Body for Inbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.get_mut();
        if let Some(failure) = &this.failure {
            return Poll::Ready(Some(Err(failure.clone().into())));
        }
        if let Poll::Ready(frame) = Pin::new(&mut this.body).poll_frame(context) {
            this.silence = None;
            return Poll::Ready(frame.map(|frame| match frame {
                Ok(frame) => Ok(frame.map_data(|data| this.inspect(data))),
                Err(error) => Err(Status::from_error(error.into())),
            }));
        }
        if this.permit.method.may_pause && this.framing.is_between_messages() {
            return Poll::Pending;
        }
        let limit = this.idle_timeout;
        ready!(this.silence.get_or_insert_with(|| Box::pin(sleep(limit))).as_mut().poll(context));
        Poll::Ready(Some(Err(Error::idle_too_long(limit).into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_found_wherever_the_bytes_are_cut() {
        let message =
            |length: u32| [&[0][..], &length.to_be_bytes(), &vec![9; length as usize]].concat();
        let bytes = [3, 0, 300, 7].map(message).concat();
        for size in 1..=bytes.len() {
            let (mut framing, mut lengths) = (Framing::default(), Vec::new());
            for chunk in bytes.chunks(size) {
                let note = |length, _| {
                    lengths.push(length);
                    Ok::<_, ()>(())
                };
                framing.read(chunk, note).unwrap();
            }
            assert!(lengths == [3, 0, 300, 7] && framing.is_between_messages());
        }
        let refuse_large = |length, _| if length > 100 { Err(length) } else { Ok(()) };
        assert_eq!(Framing::default().read(&bytes, refuse_large), Err((8 + 5 + 4, 300)));
    }
}
