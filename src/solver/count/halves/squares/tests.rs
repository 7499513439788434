//! The pairs that a pass visits on every kernel, against plain loops.

use proptest::prelude::*;

use super::half::SIGNATURE_BITS;
use super::leaf::{Leaf, TESTED_BITS};
use super::pairs::{PairFinder, room_wanted};
use crate::solver::Kernel;
use crate::solver::kernel::dispatch;
use crate::solver::runtime::pace::Ticker;
use crate::solver::runtime::random::Random;
use crate::solver::tests::seeded;

/// Words that hold each bit of a signature with a chance of one in 2^`sparseness`. Each has its
/// position in its other bits.
fn words(len: usize, sparseness: u32, random: &mut Random) -> Vec<u64> {
    let word = |at| (0..sparseness).fold(SIGNATURE_BITS, |bits, _| bits & random.word()) | at;
    (0..len as u64).map(word).collect()
}

/// Checks the pairs that are visited when the cuts have so many words of `room`.
fn assert_visits(first: &[u64], second: &[u64], room: usize) {
    let mut expected = Vec::new();
    for &a in first {
        expected.extend(second.iter().filter(|&b| a & b & SIGNATURE_BITS == 0).map(|&b| [a, b]));
    }
    expected.sort_unstable();
    for kernel in Kernel::available() {
        let mut visited = Vec::new();
        dispatch!(kernel, |kernel| {
            let leaf = &mut Leaf::default();
            let visit = |a, b| visited.push([a, b]);
            PairFinder { kernel, leaf, ticker: &Ticker::new(&()), visit }
                .visit_pairs([first, second], &mut vec![0; room])
                .unwrap();
        });
        assert!(visited.iter().all(|[a, b]| a & b & TESTED_BITS == 0), "on {kernel}");
        visited.retain(|[a, b]| a & b & SIGNATURE_BITS == 0);
        visited.sort_unstable();
        assert!(visited == expected, "on {kernel}");
    }
}

#[test]
fn long_lists_are_cut_as_far_as_there_is_room() {
    let mut random = Random::new(1, 0);
    for [first, second] in [[5000, 7000], [140_000, 100]] {
        let first = words(first, 1, &mut random);
        let second = words(second, 1, &mut random);
        let wanted = room_wanted([&first, &second]);
        assert!(wanted > 0);
        for room in [0, wanted / 3, wanted] {
            assert_visits(&first, &second, room);
        }
    }
}

/// Lengths around those of a set's words, of a batch and of a set.
fn lengths() -> impl Strategy<Value = usize> {
    let edges = vec![0, 8, 64, 128, 256, 512, 1024];
    (prop::sample::select(edges), 0..3usize)
        .prop_map(|(edge, past)| (edge + past).saturating_sub(1))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_leaf_visits_each_disjoint_pair_once(
        first in lengths(),
        second in lengths(),
        sparseness in 1..4u32,
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        assert_visits(&words(first, sparseness, &mut random), &words(second, 1, &mut random), 0);
    }
}
