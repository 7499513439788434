//! A `CountManyRequest`, decoded no further than its limit. Two bytes on the wire can take a hundred in
//! memory, so the limit on a message's size would not be enough.

use bytes::{Buf, BufMut};
use prost::encoding::{DecodeContext, WireType, skip_field};
use prost::{DecodeError, Message};

use super::proto::{CountManyRequest, CountRequest};
use crate::values::{Error, Reason};

const MAX_REQUESTS: usize = 10_000;

#[derive(Default)]
pub struct ManyCounts(CountManyRequest);

impl ManyCounts {
    pub fn requests(self) -> Result<Vec<CountRequest>, Error> {
        if self.is_too_long() {
            let message = format!("a call may have {MAX_REQUESTS} requests at most");
            return Err(Reason::MessageTooLarge.because(message).in_field("requests"));
        }
        Ok(self.0.requests)
    }

    fn is_too_long(&self) -> bool {
        self.0.requests.len() > MAX_REQUESTS
    }
}

impl Message for ManyCounts {
    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        if self.is_too_long() {
            return skip_field(wire_type, tag, buffer, context);
        }
        self.0.merge_field(tag, wire_type, buffer, context)
    }

    fn encode_raw(&self, buffer: &mut impl BufMut) {
        self.0.encode_raw(buffer);
    }

    fn encoded_len(&self) -> usize {
        self.0.encoded_len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}
