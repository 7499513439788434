//! A request that is a list, decoded no further than its limit. Two bytes on the wire can take a hundred
//! in memory, so the limit on a message's size would not be enough.

use bytes::{Buf, BufMut};
use prost::encoding::{DecodeContext, WireType, skip_field};
use prost::{DecodeError, Message};

use super::proto::{CheckRequest, CountManyRequest};
use crate::values::{Error, Reason};

const MAX_ITEMS: usize = 10_000;

pub type ManyCounts = Many<CountManyRequest>;
pub type ManyChecks = Many<CheckRequest>;

#[derive(Default)]
pub struct Many<M> {
    request: M,
    items: usize,
}

impl<M> Many<M> {
    /// `field` is the name of the list.
    pub fn whole(self, field: &str) -> Result<M, Error> {
        if self.items > MAX_ITEMS {
            let message = format!("a call may have {MAX_ITEMS} {field} at most");
            return Err(Reason::MessageTooLarge.because(message).in_field(field));
        }
        Ok(self.request)
    }
}

impl<M: Message> Message for Many<M> {
    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.items += usize::from(tag == 1);
        if self.items > MAX_ITEMS {
            return skip_field(wire_type, tag, buffer, context);
        }
        self.request.merge_field(tag, wire_type, buffer, context)
    }

    fn encode_raw(&self, buffer: &mut impl BufMut) {
        self.request.encode_raw(buffer);
    }

    fn encoded_len(&self) -> usize {
        self.request.encoded_len()
    }

    fn clear(&mut self) {
        self.request.clear();
        self.items = 0;
    }
}
