//! Batches of boards as messages.
//!
//! Building a `Board` for each would cost several times as much as finding it. But all boards of a
//! size have one layout on the wire, so one is encoded, and its copies are filled in.

use bytes::{Buf, BufMut, Bytes};
use prost::encoding::{DecodeContext, WireType};
use prost::{DecodeError, Message};

use super::proto::{Board, Encoding, SampleResponse, StreamSolutionsResponse};
use crate::server::queries::Batch;

/// About the most that a batch takes on the wire.
const BATCH_BYTES: usize = 1 << 20;
/// In a client, a `Board` takes many times its size on the wire, so batches of them are kept
/// smaller.
const MAX_UNPACKED_BOARDS: usize = 16_384;

/// How many boards of size `n` make a batch.
pub fn batch_size(n: usize, encoding: Encoding) -> usize {
    match encoding {
        Encoding::Packed => BATCH_BYTES / n.max(1),
        Encoding::Unspecified => (BATCH_BYTES / (n + 4)).min(MAX_UNPACKED_BOARDS),
        Encoding::Text => (BATCH_BYTES / (n * (n + 3) + 5)).min(MAX_UNPACKED_BOARDS),
    }
}

/// What the server sends as a `StreamSolutionsResponse`. build.rs names it by this path.
pub type StreamMessage = WithBoards<StreamSolutionsResponse>;
/// What the server sends as a `SampleResponse`. build.rs names it by this path.
pub type SampleMessage = WithBoards<SampleResponse>;

/// A message whose first field, `boards`, is already encoded.
pub struct WithBoards<T> {
    boards: Vec<u8>,
    rest: T,
}

impl StreamMessage {
    pub fn new(batch: Batch, n: usize, encoding: Encoding) -> Self {
        let EncodedBatch { boards, packed } = encode(&batch, n, encoding);
        let rest = StreamSolutionsResponse {
            packed,
            board_count: batch.count as u64,
            first_index: batch.first_index,
            resume_token: batch.resume_token,
            cached: batch.cached,
            ..Default::default()
        };
        Self { boards, rest }
    }
}

impl SampleMessage {
    pub fn new(batch: Batch, n: usize, encoding: Encoding) -> Self {
        let EncodedBatch { boards, packed } = encode(&batch, n, encoding);
        let rest = SampleResponse {
            boards: Vec::new(),
            packed,
            board_count: batch.count as u64,
            first_index: batch.first_index,
            cached: batch.cached,
        };
        Self { boards, rest }
    }
}

/// The two fields that can carry a batch's boards. The encoding leaves one of them empty.
struct EncodedBatch {
    /// The `boards` field as it is on the wire, with its tags and lengths.
    boards: Vec<u8>,
    /// The value of the `packed` field.
    packed: Bytes,
}

fn encode(batch: &Batch, n: usize, encoding: Encoding) -> EncodedBatch {
    if encoding == Encoding::Packed {
        return EncodedBatch { boards: Vec::new(), packed: batch.packed.clone() };
    }
    let rows = if encoding == Encoding::Text { n } else { 0 };
    let blank = Board { columns: vec![0; n], rows: vec![".".repeat(n); rows] };
    let template = SampleResponse { boards: vec![blank], ..Default::default() }.encode_to_vec();
    // The template ends with a byte for each column, and then each row as a tag, a length and its
    // text.
    let rows_start = template.len() - rows * (n + 2);
    let mut boards = template.repeat(batch.count);
    for (board, columns) in boards.chunks_mut(template.len()).zip(batch.packed.chunks(n.max(1))) {
        board[rows_start - n..rows_start].copy_from_slice(columns);
        for (row, &column) in board[rows_start..].chunks_mut(n + 2).zip(columns) {
            row[2 + usize::from(column)] = b'Q';
        }
    }
    EncodedBatch { boards, packed: Bytes::new() }
}

impl<T: Message> Message for WithBoards<T> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.boards);
        self.rest.encode_raw(buffer);
    }

    fn encoded_len(&self) -> usize {
        self.boards.len() + self.rest.encoded_len()
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.rest.merge_field(tag, wire_type, buffer, context)
    }

    fn clear(&mut self) {
        self.boards.clear();
        self.rest.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boards_of_every_size_are_encoded_as_prost_would() {
        for (n, encoding) in
            (0..=64u8).flat_map(|n| [(n, Encoding::Unspecified), (n, Encoding::Text)])
        {
            let all = [Vec::from_iter(0..n), Vec::from_iter((0..n).rev())];
            let row = |&queen: &u8| (0..n).map(|at| if at == queen { 'Q' } else { '.' }).collect();
            let board = |columns: &Vec<u8>| Board {
                columns: columns.iter().map(|&column| column.into()).collect(),
                rows: columns.iter().filter(|_| encoding == Encoding::Text).map(row).collect(),
            };
            let boards = all.iter().map(board).collect();
            let expected = StreamSolutionsResponse { boards, board_count: 2, ..Default::default() };
            let packed = all.concat().into();
            let resume_token = String::new();
            let batch = Batch { packed, count: 2, first_index: 0, cached: false, resume_token };
            let message = StreamMessage::new(batch, n.into(), encoding);
            assert_eq!(message.encode_to_vec(), expected.encode_to_vec(), "n = {n}");
        }
    }
}
