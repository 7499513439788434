//! The envelope that gRPC, and Connect's streams, put around each message.

use bytes::Bytes;

/// The flag of an envelope whose message is compressed.
pub const COMPRESSED: u8 = 1;
/// An envelope begins with a byte of flags, and the message's length in four big-endian bytes.
pub const PREFIX_BYTES: usize = 5;

/// A message with its flags.
pub struct Envelope {
    pub flags: u8,
    pub message: Bytes,
}

/// `message` in an envelope with `flags`, as it is on the wire.
pub fn enclose(flags: u8, message: &[u8]) -> Bytes {
    [&[flags][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}
