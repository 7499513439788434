//! Each operation on masks, on each kernel, against the loop over lanes that it stands for.

use std::array::from_fn;

use proptest::prelude::*;

use super::masks::MAX_WEIGHED;
use super::{Counters, Kernel, LANES, Mask, Masks, Vectors, dispatch};
use crate::solver::runtime::random::Random;
use crate::solver::tests::seeded;

fn random_mask(random: &mut Random, bound: usize) -> Mask {
    Mask(from_fn(|_| random.below(bound) as u8))
}

/// The mask whose parts `bytes` gives.
fn whole<M: Masks>(kernel: M, bytes: impl Fn(usize) -> M::Bytes) -> [u8; LANES] {
    let mut mask = Mask::ZERO;
    (0..M::PARTS).for_each(|part| kernel.write(bytes(part), &mut mask, part));
    mask.0
}

fn check_lanewise<M: Masks>(kernel: M, random: &mut Random) {
    let [a, b, c] = from_fn(|_| random_mask(random, 256));
    let read = |mask, part| kernel.read(mask, part);
    assert_eq!(
        whole(kernel, |part| kernel.both(read(&a, part), read(&b, part))),
        from_fn(|lane| a.0[lane] & b.0[lane])
    );
    assert_eq!(
        whole(kernel, |part| kernel.neither(read(&a, part), read(&b, part), read(&c, part))),
        from_fn(|lane| a.0[lane] & !b.0[lane] & !c.0[lane])
    );
    assert_eq!(
        whole(kernel, |part| kernel.ones(read(&a, part))),
        a.0.map(|it| it.count_ones() as u8)
    );
    let [a, b] = from_fn(|_| random_mask(random, 128));
    assert_eq!(
        whole(kernel, |part| kernel.add_lanes(read(&a, part), read(&b, part))),
        from_fn(|lane| a.0[lane] + b.0[lane])
    );
}

fn check_counters<M: Masks>(kernel: M, random: &mut Random) {
    let before = from_fn(|lane| random.below(400) as u16 + if lane % 3 == 0 { 65_100 } else { 0 });
    let counts = random_mask(random, 256);
    let mut counters = Counters(before);
    for part in 0..M::PARTS {
        kernel.add_to_counters(kernel.read(&counts, part), &mut counters, part);
    }
    assert_eq!(counters.0, from_fn(|lane| before[lane].saturating_add(counts.0[lane].into())));
}

/// The total of weighing `V` parts so many `times`. The parts go round the one mask.
fn weighed_in<M: Masks, const V: usize, const SIZE: usize>(
    kernel: M,
    counts: &Mask,
    weights: &[Mask; 2],
    positions: &Mask,
    times: usize,
) -> u64 {
    let mut sums = kernel.no_sums();
    let counts: [_; V] = from_fn(|part| kernel.read(counts, part % M::PARTS));
    let positions: [_; V] = from_fn(|part| kernel.positions(positions, part % M::PARTS));
    for _ in 0..times {
        sums = match positions.iter().all(|positions| kernel.are_narrow(positions)) {
            true => kernel.weigh::<V, SIZE, true>(sums, &counts, weights, &positions),
            false => kernel.weigh::<V, SIZE, false>(sums, &counts, weights, &positions),
        };
    }
    kernel.total(sums)
}

/// The sum for one mask, where as many as the kernel can take are weighed side by side.
fn weighed<M: Masks, const SIZE: usize>(
    kernel: M,
    counts: &Mask,
    weights: &[Mask; 2],
    positions: &Mask,
    times: usize,
) -> u64 {
    let total = match M::SIDE_BY_SIDE * M::PARTS {
        4 => weighed_in::<M, 4, SIZE>(kernel, counts, weights, positions, times),
        3 => weighed_in::<M, 3, SIZE>(kernel, counts, weights, positions, times),
        _ => weighed_in::<M, 1, SIZE>(kernel, counts, weights, positions, times),
    };
    assert_eq!(total % M::SIDE_BY_SIDE as u64, 0);
    total / M::SIDE_BY_SIDE as u64
}

fn check_weighing<M: Masks, const SIZE: usize>(kernel: M, random: &mut Random) {
    let counts = random_mask(random, 8 * SIZE + 1);
    let lanes_per_cell = 2 + random.below(3);
    let weights: [Mask; 2] = from_fn(|_| random_mask(random, 256));
    let mut next = if M::PACKS_LANES { random.below(65) } else { 64 * random.below(2) } as u8;
    let positions = Mask(from_fn(|_| {
        let position = next;
        next += if M::PACKS_LANES { u8::from(random.below(lanes_per_cell) == 0) } else { 1 };
        position
    }));
    let weight = |at: u8| u64::from(weights[usize::from(at) / LANES].0[usize::from(at) % LANES]);
    let expected = (0..LANES).map(|lane| u64::from(counts.0[lane]) * weight(positions.0[lane]));
    assert_eq!(weighed::<M, SIZE>(kernel, &counts, &weights, &positions, 1), expected.sum::<u64>());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn operations_on_masks_do_what_their_loops_do(seed: u64) {
        for kernel in Kernel::available() {
            let random = &mut Random::new(seed, 0);
            dispatch!(kernel, |kernel| {
                check_lanewise(kernel, random);
                check_counters(kernel, random);
                check_weighing::<_, 1>(kernel, random);
                check_weighing::<_, 3>(kernel, random);
                check_weighing::<_, 8>(kernel, random);
            });
        }
    }

    #[test]
    fn a_sieve_keeps_the_disjoint_words_in_order(seed: u64, bits in 0..4u32) {
        let mut random = Random::new(seed, 0);
        let words: [u64; 64] = from_fn(|_| random.word());
        let bits = (0..bits).fold(0, |bits, _| bits | 1 << random.below(64));
        for kernel in Kernel::available() {
            let mut to = [0; 64];
            let kept = dispatch!(kernel, |kernel| kernel.keep_disjoint(&words, bits, &mut to));
            let expected = words.iter().filter(|&word| word & bits == 0);
            prop_assert!(expected.eq(&to[..kept]), "on {}", kernel);
        }
    }

    #[test]
    fn slicing_transposes_each_lanes_signatures(seed: u64, width in 0..=64u32) {
        let mut random = Random::new(seed, 0);
        let signatures: Vec<u64> = (0..100).map(|_| random.word()).collect();
        let starts: [u32; LANES] = from_fn(|_| random.below(93) as u32);
        for kernel in Kernel::available() {
            let mut holders = [Mask::ZERO; 64];
            dispatch!(kernel, |kernel| kernel.slice(&signatures, &starts, width, &mut holders));
            for (bit, holders) in holders[..width as usize].iter().enumerate() {
                let lane = |start: u32| {
                    let bits = (0..8).map(|at| (signatures[start as usize + at] >> bit & 1) << at);
                    bits.sum::<u64>() as u8
                };
                prop_assert_eq!(holders.0, starts.map(lane), "bit {} on {}", bit, kernel);
            }
        }
    }
}

/// Weighs the greatest counts by the greatest weights, as often as `Sums` promises to hold.
fn check_greatest<M: Masks, const SIZE: usize>(kernel: M) {
    let counts = Mask([8 * SIZE as u8; LANES]);
    let weights = [Mask([u8::MAX; LANES]); 2];
    let positions = Mask(from_fn(|lane| lane as u8));
    let times = 1 << 14;
    let total = weighed::<M, SIZE>(kernel, &counts, &weights, &positions, times);
    assert_eq!(total, (times * LANES * 8 * SIZE * 255) as u64, "groups of {SIZE}");
}

#[test]
fn sums_hold_as_many_of_the_greatest_products_as_they_promise() {
    for kernel in Kernel::available() {
        dispatch!(kernel, |kernel| {
            check_greatest::<_, 2>(kernel);
            check_greatest::<_, 3>(kernel);
            check_greatest::<_, 4>(kernel);
            check_greatest::<_, 5>(kernel);
            check_greatest::<_, { MAX_WEIGHED / 8 }>(kernel);
        });
    }
}
