//! The portable kernel's sieve on 64-bit Arm. NEON cannot pack a vector, so a table says which
//! bytes go where.

use std::arch::aarch64::*;

/// For each set of four words, the positions of its members' bytes.
static ORDERS: [[u8; 32]; 16] = {
    let mut orders = [[0; 32]; 16];
    let mut set = 0;
    while set < 16 {
        let mut from = 0;
        let mut to = 0;
        while from < 32 {
            orders[set][to] = from;
            to += set >> (from / 8) & 1;
            from += 1;
        }
        set += 1;
    }
    orders
};

/// What each of four words adds to a sum if it is kept. The low 16 bits of that sum are then the
/// set's offset in `ORDERS`, and the high 16 are the number of bytes kept.
const SHARES: [u32; 4] = [8 << 16 | 32, 8 << 16 | 64, 8 << 16 | 128, 8 << 16 | 256];

/// Does what `Vectors::keep_disjoint` says, for four words at a time.
#[inline(always)]
pub fn keep_disjoint(words: &[u64; 64], bits: u64, to: &mut [u64; 64]) -> usize {
    let to = to.as_mut_ptr().cast::<u8>();
    let mut bytes = 0;
    for four in words.as_chunks::<4>().0 {
        // SAFETY: every aarch64 target with a standard library has NEON. The offset is that of one
        // of the 16 orders. No more has been kept than was read before these four, so `to` has room
        // for them.
        unsafe {
            let four = vld1q_u8_x2(four.as_ptr().cast());
            let [low, high] = [four.0, four.1].map(|two| {
                vreinterpretq_u32_u64(vtstq_u64(vreinterpretq_u64_u8(two), vdupq_n_u64(bits)))
            });
            let sum = vaddvq_u32(vbicq_u32(vld1q_u32(SHARES.as_ptr()), vuzp1q_u32(low, high)));
            let order = vld1q_u8_x2(ORDERS.as_ptr().cast::<u8>().add(sum as u16 as usize));
            vst1q_u8(to.add(bytes), vqtbl2q_u8(four, order.0));
            vst1q_u8(to.add(bytes + 16), vqtbl2q_u8(four, order.1));
            bytes += sum as usize >> 16;
        }
    }
    bytes / 8
}
