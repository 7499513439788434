//! A table of masks whose numbers are checked once, when a program is written, and not in its
//! innermost loops.

use super::masks::Mask;

const SLOTS: usize = 2048;

/// The number of a mask in `Slots`. It is stored times eight, because a mask has 64 bytes and an
/// x86 address scales an index by at most eight.
#[derive(Clone, Copy, Default)]
pub struct Slot(u16);

impl Slot {
    #[inline(always)]
    pub fn new(number: usize) -> Self {
        assert!(number < SLOTS, "a prefix has no more masks than there are slots");
        Self(8 * number as u16)
    }

    /// Two slots as one number, with the first in its high half. Two such numbers with a slot of 0
    /// on different sides can be joined by an or.
    #[inline(always)]
    pub fn pack([first, second]: [Self; 2]) -> u32 {
        u32::from(first.0) << 16 | u32::from(second.0)
    }

    /// The opposite of `pack`. Any number gives two valid slots.
    #[inline(always)]
    pub fn unpack(both: u32) -> [Self; 2] {
        const VALID: u32 = 8 * (SLOTS as u32 - 1);
        [Self((both >> 16 & VALID) as u16), Self((both & VALID) as u16)]
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(self.0 / 8)
    }
}

/// A mask for each slot. The extra masks keep neighbouring tables from falling on the same sets of
/// the cache.
pub struct Slots(pub [Mask; SLOTS + 21]);

impl Slots {
    pub const EMPTY: Self = Self([Mask::ZERO; _]);

    #[inline(always)]
    pub fn get(&self, slot: &Slot) -> &Mask {
        // SAFETY: a slot is eight times a number below `SLOTS`, so this is the start of a mask.
        unsafe { &*self.0.as_ptr().byte_add(8 * usize::from(slot.0)) }
    }
}
