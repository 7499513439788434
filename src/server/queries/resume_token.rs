//! Resume tokens. A token holds all that a stream needs to go on, so it outlives the server.
//!
//! In hex: the version (1 byte), a digest of the problem (8), the index of the next board (8), the
//! board before it if that is known (n), and a checksum of all that (8).

use crate::server::values::{Checksum, Error, Key, Reason, checksum};

const VERSION: u8 = 1;

/// A place in a stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StreamPosition {
    /// How many boards come before it.
    pub index: u64,
    /// The last of those boards. If it is unknown this is empty, and the place is found by
    /// counting.
    pub previous: Vec<u8>,
}

/// Ties a token to its problem and to the kind of its stream.
fn problem_digest(key: &Key) -> Checksum {
    checksum(&[key.kind.name().as_bytes(), &key.problem])
}

impl StreamPosition {
    pub fn to_token(&self, key: &Key) -> String {
        let problem = problem_digest(key);
        let index = self.index.to_le_bytes();
        let content = [&[VERSION][..], &problem, &index, &self.previous].concat();
        hex::encode([&content[..], &checksum(&[&content])].concat())
    }

    /// Reads a token, and refuses it unless it is whole and was made for the stream of `key`.
    pub fn from_token(token: &str, key: &Key, n: usize) -> Result<Self, Error> {
        let refuse = |fault| {
            let message = format!("resume_token {fault}");
            Reason::InvalidResumeToken.because(message).in_field("resume_token")
        };
        let damaged = || refuse("is damaged");
        let bytes = hex::decode(token).map_err(|_| damaged())?;
        let (content, sum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        if checksum(&[content]) != *sum {
            return Err(damaged());
        }
        let Some(content) = content.strip_prefix(&[VERSION]) else {
            return Err(refuse("was made by a newer version of nqueens"));
        };
        let (problem, content) = content.split_first_chunk().ok_or_else(damaged)?;
        let (&index, previous) = content.split_first_chunk().ok_or_else(damaged)?;
        if *problem != problem_digest(key) {
            return Err(refuse("belongs to another problem, or to another value of unique"));
        }
        let is_board = previous.len() == n && previous.iter().all(|&it| usize::from(it) < n);
        if !(previous.is_empty() || is_board) {
            return Err(damaged());
        }
        Ok(Self { index: u64::from_le_bytes(index), previous: previous.to_vec() })
    }
}
