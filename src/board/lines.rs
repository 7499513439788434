//! Sets of rows, columns or diagonals, as the bits of a word.

/// The positions of the bits in `set`, lowest first.
pub fn lines(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let line = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        line
    })
}

/// The set of the lines from 0 to `n` − 1.
pub(super) fn first_lines(n: usize) -> u64 {
    u64::MAX.checked_shr(64 - n as u32).unwrap_or(0)
}
