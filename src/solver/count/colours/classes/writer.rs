//! Writes the placements of a class as a program.
//!
//! A search visits each prefix. For each, a `Writer` lists the placements of the two bands with
//! their masks, pairs those into endings, and sorts the endings into groups by their cells.

use super::class::{Placement, Row};
use super::portion::TakePortion;
use super::program::{MAX_GROUP, Prefix, Program, column_on};
use crate::solver::kernel::{SLACK, Slot, Vectors};
use crate::solver::plan::work::Columns;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The most columns that a prefix may leave to an ending of five rows. With more, a band of three
/// rows could have too many masks.
pub const MAX_COLUMNS_FOR_FIVE_ROWS: usize = 12;
/// The entry of `Source::cell_of` for a set of columns that is not wanted.
pub const NO_CELL: u16 = u16::MAX;

/// What a program is to cover.
pub struct Source<'a> {
    pub rows: Vec<Row>,
    /// How many of the rows are the prefix.
    pub depth: usize,
    /// The number of the cell of each set of columns, after an exclusive or with `flip`.
    pub cell_of: &'a [u16],
    pub flip: Columns,
    /// How many cells are wanted.
    pub cells: usize,
}

/// Writes programs whose prefixes are alike, step by step together. It hands them over in portions
/// of about `limit` bytes in all.
pub fn write_programs<V: Vectors>(
    vectors: V,
    sources: Vec<Source>,
    limit: usize,
    ticker: &Ticker,
    take: TakePortion<Vec<Program>>,
) -> Result<(), Stopped> {
    let empty = |source: &Source| Program {
        prefix_rows: source.rows[..source.depth].to_vec(),
        ..Program::default()
    };
    let mut programs = Vec::from_iter(sources.iter().map(empty));
    let mut is_whole = true;
    let mut writers = Vec::from_iter(sources.iter().map(Writer::new));
    let mut stack = vec![PartialPrefix::default()];
    while let Some(PartialPrefix { depth, path, placement }) = stack.pop() {
        if depth < sources[0].depth {
            let row = &sources[0].rows[depth];
            let child = |column| PartialPrefix {
                depth: depth + 1,
                path: path | (column as u64) << (4 * depth),
                placement: row.place(column, placement),
            };
            stack.extend(row.fits(placement).map(child));
            continue;
        }
        for (writer, program) in writers.iter_mut().zip(&mut programs) {
            vectors.vectorize(
                #[inline(always)]
                || writer.add(vectors, path, program),
            );
            ticker.add_cycles(1000 + 30 * writer.endings)?;
        }
        if programs.iter().map(Program::bytes).sum::<usize>() >= limit {
            take(std::mem::replace(&mut programs, sources.iter().map(empty).collect()), false)?;
            is_whole = false;
        }
    }
    take(programs, is_whole)
}

/// The first queens of a prefix, as the search for prefixes holds them.
#[derive(Default)]
struct PartialPrefix {
    /// How many queens it has.
    depth: usize,
    path: u64,
    placement: Placement,
}

/// A placement on the first rows of a band, and its mask.
#[derive(Clone, Copy, Default)]
struct Masked {
    signature: u64,
    columns: Columns,
    slot: Slot,
}

impl Masked {
    #[inline(always)]
    fn tag(&self, slots: [Slot; 2]) -> u64 {
        u64::from(self.columns) << 32 | u64::from(Slot::pack(slots))
    }
}

/// Where the endings of one cell go. As many as can make full groups, and the rest a smaller one.
#[derive(Clone, Copy, Default)]
struct Places {
    endings: u32,
    in_full_groups: u32,
    /// Where its first ending would go, if it were in a full group and if it were not.
    starts: [u32; 2],
}

/// Writes the steps of one program. Its vectors are working memory, kept from step to step.
struct Writer<'a> {
    source: &'a Source<'a>,
    /// The open squares of each ending row.
    squares: [Vec<Masked>; 5],
    /// The placements of each band.
    bands: [Vec<Masked>; 2],
    /// The placements of a band before its latest row was added.
    spare: Vec<Masked>,
    /// The signatures of the second band, padded to whole vectors.
    second_signatures: Vec<u64>,
    /// A *tag* for each of those: its columns from bit 32, and its packed slot below that.
    second_tags: Vec<u64>,
    /// The joined tags of the pairs that fit. The first `endings` of them are those whose cells are
    /// wanted, and have their cell in place of their columns.
    pairs: Vec<u64>,
    endings: usize,
    /// The distinct cells of the endings.
    cells: Vec<u16>,
    /// An entry for each cell of the source.
    places: Vec<Places>,
}

impl<'a> Writer<'a> {
    fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            squares: Default::default(),
            bands: Default::default(),
            spare: Vec::new(),
            second_signatures: Vec::new(),
            second_tags: Vec::new(),
            pairs: Vec::new(),
            endings: 0,
            cells: Vec::new(),
            places: vec![Places::default(); source.cells],
        }
    }

    /// Adds the prefix on the columns of `path` to `program`.
    #[inline(always)]
    fn add<V: Vectors>(&mut self, vectors: V, path: u64, program: &mut Program) {
        let mut prefix = Placement::default();
        for (depth, row) in program.prefix_rows.iter().enumerate() {
            prefix = row.place(column_on(path, depth), prefix);
        }
        let squares_before = program.squares.len();
        let ands_before = program.ands.len();
        self.write_masks(prefix, program);
        self.pair_bands(vectors, prefix.columns);
        if self.endings == 0 {
            program.squares.truncate(squares_before);
            program.ands.truncate(ands_before);
        }
        let groups = self.write_groups(program);
        program.prefixes.push(Prefix {
            path,
            squares: (program.squares.len() - squares_before) as u16,
            ands: (program.ands.len() - ands_before) as u16,
            endings: self.endings as u32,
            groups,
        });
    }

    /// Lists the placements of both bands, and writes how to build the mask of each.
    #[inline(always)]
    fn write_masks(&mut self, prefix: Placement, program: &mut Program) {
        let rows = &self.source.rows[self.source.depth..];
        let mut slot = 0;
        for (row, squares) in rows.iter().zip(&mut self.squares) {
            squares.clear();
            for column in row.fits(prefix) {
                let signature = row.signatures[column];
                slot += 1;
                squares.push(Masked { signature, columns: 1 << column, slot: Slot::new(slot) });
                program.squares.push([signature.trailing_zeros() as u8, signature.ilog2() as u8]);
            }
        }
        let (first, second) = self.squares[..rows.len()].split_at(rows.len() / 2);
        for (band, rows) in self.bands.iter_mut().zip([first, second]) {
            band.clear();
            band.extend_from_slice(rows.first().map_or(&[Masked::default()], |row| row));
            for row in rows.iter().skip(1) {
                std::mem::swap(band, &mut self.spare);
                band.clear();
                for earlier in &self.spare {
                    for square in Self::fitting(earlier, row) {
                        slot += 1;
                        program.ands.push([earlier.slot, square.slot]);
                        let signature = earlier.signature | square.signature;
                        band.push(Masked {
                            signature,
                            columns: earlier.columns | square.columns,
                            slot: Slot::new(slot),
                        });
                    }
                }
            }
        }
    }

    /// The placements among `others` that fit with `one`. There may be at most 64 others.
    #[inline(always)]
    fn fitting<'b>(
        one: &Masked,
        others: &'b [Masked],
    ) -> impl Iterator<Item = &'b Masked> + use<'b> {
        let fit = others.iter().rev().fold(0, |fit, other| {
            let clash = one.signature & other.signature | u64::from(one.columns & other.columns);
            fit << 1 | u64::from(clash == 0)
        });
        crate::board::lines(fit).map(|at| &others[at])
    }

    /// Lists the endings whose cells are wanted.
    #[inline(always)]
    fn pair_bands<V: Vectors>(&mut self, vectors: V, prefix: Columns) {
        let &Source { cell_of, flip, .. } = self.source;
        let [firsts, seconds] = &self.bands;
        let lanes = V::lanes::<u64>();
        let signatures = &mut self.second_signatures;
        let tags = &mut self.second_tags;
        signatures.clear();
        tags.clear();
        for second in seconds {
            signatures.push(second.signature);
            tags.push(second.tag([Slot::default(), second.slot]));
        }
        let padded = seconds.len().next_multiple_of(lanes);
        signatures.resize(padded, 0);
        tags.resize(padded, u64::MAX);
        self.pairs.resize(self.pairs.len().max(firsts.len() * padded + SLACK), 0);

        let pairs = &mut self.pairs[..];
        let signatures = &signatures[..];
        let tags = &tags[..];
        let mut len = 0;
        for first in firsts {
            // The top bit clashes with the padding.
            let tag = 1 << 63 | first.tag([first.slot, Slot::default()]);
            let signature = vectors.splat(first.signature);
            let tag = vectors.splat(tag);
            for (signatures, tags) in signatures.chunks_exact(lanes).zip(tags.chunks_exact(lanes)) {
                let tags = vectors.load(tags);
                let clash = vectors
                    .or(vectors.and(vectors.load(signatures), signature), vectors.and(tags, tag));
                let fit = vectors.equal::<u64>(clash, vectors.splat(0u64));
                vectors.store_packed(vectors.or(tags, tag), fit, pairs, len);
                len += fit.count_ones() as usize;
            }
        }
        // Many pairs are of other cells, so those go before anything else is looked up.
        let mut wanted = 0;
        for at in 0..len {
            let pair = pairs[at];
            let cell = cell_of[usize::from((prefix ^ flip) ^ (pair >> 32) as Columns)];
            pairs[wanted] = u64::from(cell) << 32 | u64::from(pair as u32);
            wanted += usize::from(cell != NO_CELL);
        }
        self.endings = wanted;
    }

    /// Sorts the endings into groups, and the groups by size, so that the loops over them are easy
    /// to predict. It gives the number of groups of each size.
    #[inline(always)]
    fn write_groups(&mut self, program: &mut Program) -> [u16; MAX_GROUP] {
        const FULL: usize = MAX_GROUP;
        let pairs = &self.pairs[..self.endings];
        let cell_of = |pair: u64| (pair >> 32) as u16;
        let places = &mut self.places[..];
        self.cells.resize(pairs.len(), 0);
        let cells = &mut self.cells[..];
        let mut distinct = 0;
        for &pair in pairs {
            let places = &mut places[usize::from(cell_of(pair))];
            cells[distinct] = cell_of(pair);
            distinct += usize::from(places.endings == 0);
            places.endings += 1;
        }
        self.cells.truncate(distinct);

        // These three are indexed by the size of a group. No group of size 0 is ever written.
        let mut groups = [0; FULL + 1];
        let mut next_group = [0; FULL + 1];
        let mut next_ending = [0; FULL + 1];
        for &cell in &self.cells {
            let endings = places[usize::from(cell)].endings as usize;
            groups[FULL] += endings / FULL;
            groups[endings % FULL] += 1;
        }
        let mut all_groups = 0;
        let mut all_endings = 0;
        for size in 1..=FULL {
            next_group[size] = all_groups;
            next_ending[size] = all_endings;
            all_groups += groups[size];
            all_endings += size * groups[size];
        }
        let cells = grow(&mut program.cells, all_groups);
        for &cell in &self.cells {
            let places = &mut places[usize::from(cell)];
            let full = places.endings as usize / FULL;
            let rest = places.endings as usize % FULL;
            places.in_full_groups = (full * FULL) as u32;
            places.starts = [
                next_ending[FULL] as u32,
                (next_ending[rest] as u32).wrapping_sub(places.in_full_groups),
            ];
            for _ in 0..full {
                cells[next_group[FULL]] = cell;
                next_group[FULL] += 1;
            }
            next_ending[FULL] += full * FULL;
            if rest > 0 {
                cells[next_group[rest]] = cell;
                next_group[rest] += 1;
                next_ending[rest] += rest;
            }
        }
        let endings = grow(&mut program.endings, all_endings);
        for &pair in pairs {
            // The count runs down to 0, ready for the next prefix.
            let places = &mut places[usize::from(cell_of(pair))];
            places.endings -= 1;
            let start = places.starts[usize::from(places.endings >= places.in_full_groups)];
            endings[start.wrapping_add(places.endings) as usize] = Slot::unpack(pair as u32);
        }
        std::array::from_fn(|size| groups[size + 1] as u16)
    }
}

/// Makes `items` longer, and gives the new part.
#[inline(always)]
fn grow<T: Clone + Default>(items: &mut Vec<T>, more: usize) -> &mut [T] {
    let before = items.len();
    items.resize(before + more, T::default());
    &mut items[before..]
}
