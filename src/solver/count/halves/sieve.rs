//! The passes over lists of signatures that listing and cutting are made of.

use crate::solver::kernel::{SLACK, Vectors, Word};

/// Selects the signatures whose bits in `mask` are exactly `value`.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub mask: u64,
    pub value: u64,
}

impl Filter {
    /// Selects the signatures that hold none of `bits`.
    pub fn lacking(bits: u64) -> Self {
        Self { mask: bits, value: 0 }
    }

    /// Selects the signatures that hold all of `bits`.
    pub fn holding(bits: u64) -> Self {
        Self { mask: bits, value: bits }
    }

    pub fn and(self, other: Self) -> Self {
        Self { mask: self.mask | other.mask, value: self.value | other.value }
    }
}

/// How many vectors are loaded before the first of them is stored. Each store's address waits on
/// the one before, and would hold up the loads behind it.
const GROUP: usize = 8;

#[inline(always)]
fn load_group<K: Vectors, T: Word>(kernel: K, group: &[T]) -> [K::Vector; GROUP] {
    let mut vectors = [kernel.splat(T::default()); GROUP];
    for (at, vector) in vectors.iter_mut().enumerate() {
        *vector = kernel.load(&group[at * K::lanes::<T>()..]);
    }
    vectors
}

/// Writes the signatures of `from` that pass `filter`, with `added` set, to `to[filled..]`, which
/// has room for all of them and `SLACK`. Returns how far `to` is filled then.
#[inline(always)]
pub fn copy_matching<K: Vectors, T: Word>(
    kernel: K,
    from: &[T],
    filter: Filter,
    added: T,
    to: &mut [T],
    mut filled: usize,
) -> usize {
    let mask = kernel.splat(T::truncate(filter.mask));
    let value = kernel.splat(T::truncate(filter.value));
    let added = kernel.splat(added);
    let groups = from.chunks_exact(GROUP * K::lanes::<T>());
    let vectors = groups.remainder().chunks_exact(K::lanes::<T>());
    let rest = vectors.remainder();
    for group in groups {
        let to = &mut to[filled..][..group.len()];
        let mut more = 0;
        for signatures in load_group(kernel, group) {
            let passing = kernel.equal::<T>(kernel.and(signatures, mask), value);
            kernel.store_packed(kernel.or(signatures, added), passing, to, more);
            more += passing.count_ones() as usize;
        }
        filled += more;
    }
    for vector in vectors {
        let signatures = kernel.load(vector);
        let passing = kernel.equal::<T>(kernel.and(signatures, mask), value);
        kernel.store_packed(kernel.or(signatures, added), passing, to, filled);
        filled += passing.count_ones() as usize;
    }
    if K::lanes::<T>() > 1 {
        let signatures = kernel.load_part(rest);
        let passing =
            kernel.equal::<T>(kernel.and(signatures, mask), value) & K::first_lanes(rest.len());
        kernel.store_packed(kernel.or(signatures, added), passing, to, filled);
        filled += passing.count_ones() as usize;
    }
    filled
}

/// Moves the signatures that hold `bit` to `holding`, which has room for all and `SLACK`, and packs
/// the others at the front of `list`. Returns how many hold it.
#[inline(always)]
pub fn extract<K: Vectors, T: Word>(
    kernel: K,
    list: &mut [T],
    bit: u64,
    holding: &mut [T],
) -> usize {
    let bit = kernel.splat(T::truncate(bit));
    let lanes = K::lanes::<T>();
    let whole = list.len() / lanes * lanes;
    let mut at = 0;
    let mut held = 0;
    while at + GROUP * lanes <= whole {
        let group = load_group(kernel, &list[at..][..GROUP * lanes]);
        let lacking = &mut list[at - held..][..GROUP * lanes];
        let holding = &mut holding[held..][..GROUP * lanes];
        let mut more = 0;
        let mut less = 0;
        for signatures in group {
            let holds = kernel.equal::<T>(kernel.and(signatures, bit), bit);
            let lacks = holds ^ K::first_lanes(lanes);
            kernel.store_packed(signatures, holds, holding, more);
            kernel.store_packed(signatures, lacks, lacking, less);
            more += holds.count_ones() as usize;
            less += lacks.count_ones() as usize;
        }
        held += more;
        at += GROUP * lanes;
    }
    while at < whole {
        let signatures = kernel.load(&list[at..]);
        let holds = kernel.equal::<T>(kernel.and(signatures, bit), bit);
        kernel.store_packed(signatures, holds, holding, held);
        kernel.store_packed(signatures, holds ^ K::first_lanes(lanes), list, at - held);
        held += holds.count_ones() as usize;
        at += lanes;
    }
    if lanes > 1 {
        let signatures = kernel.load_part(&list[whole..]);
        let holds = kernel.equal::<T>(kernel.and(signatures, bit), bit);
        kernel.store_packed(signatures, holds, holding, held);
        let lacking = kernel.pack::<T>(signatures, holds ^ K::first_lanes(lanes));
        match list[whole - held..].get_mut(..lanes) {
            Some(room) => kernel.store(lacking, room),
            None => kernel.store_part(lacking, &mut list[whole - held..]),
        }
        held += holds.count_ones() as usize;
    }
    held
}

/// The bits that any of `list` holds.
#[inline(always)]
pub fn union<T: Word>(list: &[T]) -> u64 {
    list.iter().fold(T::default(), |all, &signature| all | signature).into()
}

/// A list of signatures that keeps its room when it is cleared.
#[derive(Default)]
pub struct SignatureList {
    room: Vec<u64>,
    len: usize,
}

impl SignatureList {
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many signatures it has memory for.
    pub fn room(&self) -> usize {
        self.room.len()
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn as_slice(&self) -> &[u64] {
        &self.room[..self.len]
    }

    pub fn as_mut_slice(&mut self) -> &mut [u64] {
        &mut self.room[..self.len]
    }

    /// Appends the signatures of `from` that pass `filter`, with `added` set.
    #[inline(always)]
    pub fn extend<K: Vectors>(&mut self, kernel: K, from: &[u64], filter: Filter, added: u64) {
        let needed = self.len + from.len() + SLACK;
        if self.room.len() < needed {
            self.grow(needed);
        }
        self.len = copy_matching(kernel, from, filter, added, &mut self.room, self.len);
    }

    /// Makes room for `needed` signatures. It touches little more memory than that, since what it
    /// touches counts against the budget.
    #[cold]
    fn grow(&mut self, needed: usize) {
        self.room.resize(needed + needed.min(4096), 0);
    }
}
