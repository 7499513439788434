//! The checksum that guards every stored row, line and token.

use sha2::{Digest, Sha256};

pub type Checksum = [u8; 8];

/// The SHA-256 of `fields`, each preceded by its length as 8 little-endian bytes.
pub fn digest(fields: &[&[u8]]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    hasher.finalize().into()
}

/// The first 8 bytes of `digest`. It catches accidents, but not forgery.
pub fn checksum(fields: &[&[u8]]) -> Checksum {
    *digest(fields).first_chunk().expect("a digest is longer than a checksum")
}
