//! The GPU against the oracle and against the CPU. `scripts/test` runs these on a stand-in for the
//! driver if the machine has no GPU.

use std::cell::RefCell;

use proptest::prelude::*;

use super::{Batches, Span};
use crate::board::{Matrix, Square};
use crate::solver::count::colours::schedule::Schedule;
use crate::solver::count::colours::{self, Limits, Tuning, Unit};
use crate::solver::kernel::cuda::GpuUse;
use crate::solver::kernel::cuda::{Gpu, Gpus, Occasion};
use crate::solver::plan::v2::Tiles;
use crate::solver::plan::work::{EVEN, Grid, ODD, Tiling};
use crate::solver::residue::settle;
use crate::solver::runtime::clock::Clock;
use crate::solver::tests::{matrices, nearly_solved, seeded};
use crate::solver::verify::gpu_self_test::gpu_agrees;
use crate::solver::{Counted, CpuKernel, Kernel, Position, Resume, Tally, oracle};

fn gpus() -> &'static Gpus {
    match GpuUse::always(gpu_agrees) {
        Ok(GpuUse::Always(gpus)) => gpus,
        other => panic!("{other:?}"),
    }
}

/// None if the GPU refused some of it.
fn count(matrix: &Matrix, listed: usize, limits: Limits) -> Option<u128> {
    let Some(tiles) = settle(matrix).map(Grid::new).map(Tiles::new) else { return Some(0) };
    let count_unit = |unit| {
        let work = tiles.work(unit);
        super::count(gpus(), &Batches::new(tiles.grid(), &work, listed, limits), &()).unwrap()
    };
    (0..tiles.units()).map(count_unit).sum()
}

fn oracle_count(matrix: &Matrix) -> Option<u128> {
    Some(oracle::solutions(matrix, Tally::All).len() as u128)
}

fn limits() -> impl Strategy<Value = Limits> {
    let limit = || prop_oneof![0..500usize, Just(1 << 24)];
    (limit(), limit()).prop_map(|(entries, placements)| Limits {
        entries,
        placements,
        ..Limits::USUAL
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    #[ignore = "needs a GPU or its stand-in"]
    fn a_gpu_gives_the_oracles_count(matrix in matrices(10), listed in 0..2usize, limits in limits()) {
        prop_assert_eq!(count(&matrix, listed, limits), oracle_count(&matrix));
    }

    #[test]
    #[ignore = "needs a GPU or its stand-in"]
    fn a_gpu_gives_the_oracles_count_of_the_widest_boards(n in 27..=30usize, seed: u64, listed in 0..2usize) {
        let matrix = nearly_solved(n, 11, seed);
        prop_assert_eq!(count(&matrix, listed, Limits::USUAL), oracle_count(&matrix));
    }
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_uses_every_diagonal_of_the_largest_boards_or_refuses_them() {
    for (n, seed) in [31, 32].into_iter().flat_map(|n| (0..8).map(move |seed| (n, seed))) {
        let matrix = nearly_solved(n, 11, seed);
        // Many cards have too little shared memory for 16 columns of a parity.
        if let Some(count) = count(&matrix, seed as usize % 2, Limits::USUAL) {
            assert_eq!(Some(count), oracle_count(&matrix), "n = {n}, seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_reflects_the_cells_of_empty_boards() {
    for matrix in (1..=11).map(Matrix::full) {
        for (listed, entries) in [(EVEN, 1 << 20), (ODD, 1 << 20), (EVEN, 100), (ODD, 100)] {
            let limits = Limits { entries, ..Limits::USUAL };
            assert_eq!(count(&matrix, listed, limits), oracle_count(&matrix), "{matrix:?}");
        }
    }
}

/// Counts `unit`, with the GPUs from the moment that `is_offered` says so. It gives each position
/// too.
fn run(
    tiles: &Tiles,
    unit: usize,
    tuning: Tuning,
    from: Option<Position>,
    is_offered: &dyn Fn(Occasion) -> bool,
) -> (Counted, Vec<Position>) {
    let unit = Unit {
        grid: tiles.grid(),
        work: &tiles.work(unit),
        weight: -3,
        tuning,
        kernel: CpuKernel::available()[0],
        gpus_at: &|occasion| is_offered(occasion).then(gpus),
    };
    let positions = RefCell::new(Vec::new());
    let reached = &|position| positions.borrow_mut().push(position);
    (unit.value(Resume { from, reached }, &()).unwrap(), positions.into_inner())
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_goes_on_from_the_cpus_positions_and_saves_only_such() {
    // With the least memory, stages split the programs of one bundle.
    for (n, memory) in [(12, 1 << 30), (12, 20_000), (12, 0), (13, 2_000)] {
        let tiles = Tiles::new(Grid::new(Matrix::full(n)));
        let tuning = Tuning { memory, ending_rows: Some(2), span_entries: 1000, ..Tuning::USUAL };
        let (by_cpu, positions) = run(&tiles, 0, tuning, None, &|_| false);
        assert!(by_cpu.value < 0 && positions.len() > 4, "n = {n} in {memory} bytes");

        let starts = positions.iter().step_by(positions.len().div_ceil(5)).copied().map(Some);
        for from in starts.chain([None]).filter(|from| *from != positions.last().copied()) {
            let (by_gpu, saved) = run(&tiles, 0, tuning, from, &|_| true);
            assert_eq!(by_gpu.value, by_cpu.value, "from {from:?}");
            assert!(saved.iter().all(|position| positions.contains(position)), "from {from:?}");
            assert!(from.is_some() || by_gpu.kernel == Kernel::Cuda);
        }
    }
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_takes_over_from_the_cpu_between_pieces() {
    let tiles = Tiles::new(Grid::new(Matrix::full(12)));
    let (by_cpu, positions) = run(&tiles, 0, Tuning::USUAL, None, &|_| false);
    let (mixed, saved) = run(&tiles, 0, Tuning::USUAL, None, &|it| it == Occasion::BetweenPieces);
    assert_eq!(mixed, Counted { value: by_cpu.value, kernel: Kernel::Cuda });
    assert_eq!(saved, [positions[0], *positions.last().unwrap()]);
}

#[test]
fn a_span_is_worth_as_much_as_its_pieces() {
    // These have several blocks, and with less memory several stages, of which some split a bundle.
    let mut amid_split_stages = 0;
    for (n, memory) in [(19, 1 << 30), (20, 1 << 30), (20, 4 << 20), (20, 200_000)] {
        let tiles = Tiles::new(Grid::new(Matrix::full(n)));
        let tuning = Tuning { memory, span_entries: 200_000, ..Tuning::USUAL };
        let work = tiles.work(0);
        let schedule = Schedule::new(tiles.grid(), &work, tuning).unwrap();
        let stages = schedule.stages();
        let mut positions = vec![schedule.start(&stages)];
        positions.extend(run(&tiles, 0, tuning, None, &|_| false).1);

        let last = positions.len() - 1;
        assert!(Span::after(&schedule, &stages, last as u64).is_none());
        for done in (0..last).step_by(last.div_ceil(12)) {
            let Some(span) = Span::after(&schedule, &stages, done as u64) else {
                amid_split_stages += 1;
                continue;
            };
            let kernel = CpuKernel::available()[0];
            let clock = Clock::default();
            let by_segment =
                colours::count(kernel, Tuning::USUAL, tiles.grid(), &span.work, &(), &clock);
            let gain = positions[done + span.pieces as usize].sum - positions[done].sum;
            assert_eq!(
                -3 * by_segment.unwrap().iter().sum::<u128>() as i128,
                gain,
                "n = {n} at {done}"
            );
        }
    }
    assert!(amid_split_stages > 0);
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_leaves_to_the_cpu_what_might_overflow() {
    let mut matrix = Matrix::full(12);
    matrix.block(Square::new(3, 4));
    let tiles = Tiles::new(Grid::new(matrix));
    let tuning = Tuning { batch_limits: Limits { count: 100, ..Limits::USUAL }, ..Tuning::USUAL };
    let (by_cpu, _) = run(&tiles, 0, tuning, None, &|_| false);
    for span_entries in [0, usize::MAX] {
        assert_eq!(run(&tiles, 0, Tuning { span_entries, ..tuning }, None, &|_| true).0, by_cpu);
    }
}

#[test]
#[ignore = "needs a GPU or its stand-in"]
fn a_gpu_makes_room_for_lists_that_are_longer_than_expected() {
    // A stream of its own has no room from earlier batches.
    let stream = &mut Gpu::open(0).unwrap().stream().unwrap();
    let tiles = Tiles::new(Grid::new(Matrix::full(12)));
    let work = tiles.work(0);
    let mut batch = Batches::new(tiles.grid(), &work, EVEN, Limits::USUAL).all().next().unwrap();
    batch.colours.iter_mut().for_each(|colour| colour.list_length = 0);
    let (by_cpu, _) = run(&tiles, 0, Tuning::USUAL, None, &|_| false);
    assert_eq!(-3 * stream.run(&batch).unwrap() as i128, by_cpu.value);
}
