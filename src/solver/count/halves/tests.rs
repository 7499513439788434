//! The listing and the join of every kernel, against plain loops.

use proptest::prelude::*;

use super::join::{Scratch, count_disjoint};
use super::quarter::Placements;
use super::sieve::{Filter, SignatureList};
use crate::board::{Matrix, lines};
use crate::solver::kernel::dispatch;
use crate::solver::plan::work::halves::{Halves, LEFT, Layout, TOP, subsets};
use crate::solver::residue::Residue;
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::random::Random;
use crate::solver::tests::seeded;
use crate::solver::{Kernel, Solver};

/// Lengths around those of vectors, groups, sets and blocks.
fn lengths() -> impl Strategy<Value = usize> {
    let edges = vec![0, 4, 8, 16, 32, 64, 128, 256, 512, 768, 1024, 3072];
    (prop::sample::select(edges), 0..3usize)
        .prop_map(|(edge, past)| (edge + past).saturating_sub(1))
}

/// The bits that signatures may use: few or many, and often the top ones.
fn bit_sets() -> impl Strategy<Value = u64> {
    let spread = (any::<u64>(), any::<u64>()).prop_map(|(a, b)| a & b | 1 << 63 | 1 << 31);
    prop_oneof![
        spread,
        any::<u64>(),
        (0..64u32).prop_map(|shift| u64::MAX << shift),
        (0..64u32).prop_map(|shift| u64::MAX >> shift)
    ]
}

/// Random signatures, which hold each of `bits` with a chance of one in 2^`sparseness`.
fn signatures(len: usize, bits: u64, sparseness: u32, random: &mut Random) -> Vec<u64> {
    (0..len).map(|_| (0..sparseness).fold(bits, |bits, _| bits & random.word())).collect()
}

fn assert_joins(a: &[u64], b: &[u64]) {
    let expected: usize = a.iter().map(|a| b.iter().filter(|&b| a & b == 0).count()).sum();
    for kernel in Kernel::available() {
        let mut a = a.to_vec();
        let mut b = b.to_vec();
        let mut scratch = Scratch::default();
        let pairs = dispatch!(kernel, |vectors| count_disjoint(
            vectors,
            &mut a,
            &mut b,
            &mut scratch,
            &(),
            &Clock::default()
        ));
        assert_eq!(pairs, Ok(expected as u64), "on {kernel}");
    }
}

#[test]
fn lists_longer_than_a_stride_join() {
    let mut random = Random::new(1, 0);
    assert_joins(
        &signatures(300_001, u64::MAX, 2, &mut random),
        &signatures(50, u64::MAX, 2, &mut random),
    );
}

#[test]
fn lists_that_cuts_barely_shorten_join() {
    let one_bit_each: Vec<u64> = (0..2000).map(|at| 1 << (at % 64)).collect();
    assert_joins(&one_bit_each, &one_bit_each);
    assert_joins(&one_bit_each, &[0; 1000]);
    assert_joins(&[u64::MAX; 1000], &one_bit_each);
}

#[test]
fn halves_that_no_diagonal_is_left_to_cut_are_split_by_squares() {
    let matrix = Matrix::full(12);
    let mut halves = Halves::new(matrix.clone(), &matrix.symmetries()).unwrap();
    halves.layout.diagonal_bits = 0;
    let solver = Solver { memory: 4096, ..Solver::new(None, 0).unwrap() };
    let count = |tile| {
        let shards = halves.shards.in_tile(tile);
        super::count(&solver, &halves, &shards, &(), &Clock::default()).unwrap()
    };
    assert_eq!((0..halves.shards.tile_count()).flat_map(count).sum::<u128>(), 14200);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_join_counts_the_disjoint_pairs(
        a_len in lengths(),
        b_len in lengths(),
        bits in bit_sets(),
        sparseness in 1..5u32,
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        let a = signatures(a_len, bits, sparseness, &mut random);
        let b = signatures(b_len, bits, 2, &mut random);
        assert_joins(&a, &b);
    }

    #[test]
    fn a_list_takes_what_passes_its_filter(
        len in lengths(),
        bits in bit_sets(),
        added: u64,
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        let from = signatures(len, bits, 1, &mut random);
        let mask = signatures(1, bits, 4, &mut random)[0];
        let filter = Filter { mask, value: mask & random.word() };
        let passing = from.iter().filter(|&signature| signature & mask == filter.value);
        let expected: Vec<u64> = passing.map(|signature| signature | added).collect();
        for kernel in Kernel::available() {
            let mut list = SignatureList::default();
            for _ in 0..2 {
                dispatch!(kernel, |vectors| list.extend(vectors, &from, filter, added));
            }
            prop_assert_eq!(list.as_slice(), expected.repeat(2));
        }
    }

    #[test]
    fn a_table_has_every_placement_of_its_quarter(n in 2..=14usize, columns: u32, seed: u64) {
        let side = n / 2;
        let mut random = Random::new(seed, 0);
        let mut matrix = Matrix::full(n);
        (0..n).for_each(|row| matrix.restrict(row, random.word() | random.word() | random.word()));
        let layout = Layout::new(Residue::whole(&matrix), side, side).unwrap();
        let columns = columns % (1 << side);
        let on_board = |set: u32| Vec::from_iter(lines(set.into()).map(|line| side - 1 - line));
        for kernel in Kernel::available() {
            let mut table = Placements::default();
            let mut spare = Placements::default();
            let quarter = &layout.quarters[TOP][LEFT];
            let listed = dispatch!(kernel, |vectors| {
                quarter.list(vectors, columns, &mut table, &mut spare, usize::MAX, &())
            });
            prop_assert_eq!(listed, Ok(true));
            for rows in subsets(side, columns.count_ones() as usize) {
                let expected =
                    placements(&matrix, &on_board(rows), &on_board(columns), &mut Vec::new());
                prop_assert_eq!(table.on_rows(rows).len(), expected);
            }
        }
    }
}

/// The ways to add a queen on each of `rows`, within `columns`, that fit `queens`.
fn placements(
    matrix: &Matrix,
    rows: &[usize],
    columns: &[usize],
    queens: &mut Vec<(usize, usize)>,
) -> usize {
    let Some((&row, rows)) = rows.split_first() else { return 1 };
    let mut count = 0;
    for &column in columns.iter().filter(|&column| matrix.rows()[row] >> column & 1 == 1) {
        if queens.iter().all(|&(r, c)| c != column && c.abs_diff(column) != r.abs_diff(row)) {
            queens.push((row, column));
            count += placements(matrix, rows, columns, queens);
            queens.pop();
        }
    }
    count
}
