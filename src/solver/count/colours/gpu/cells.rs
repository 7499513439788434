//! The cells of a unit as a GPU takes them, and the reflections that spare it some listed ones.

use std::collections::HashMap;

use crate::board::{Symmetry, lines};
use crate::solver::count::colours::sliding::Sliding;
use crate::solver::kernel::cuda::{self, Source};
use crate::solver::plan::work::{Cell, Columns, Grid, HEAVY, Lines};

/// A way to reflect a colour that keeps its count, and the parity of each column. It reverses the
/// columns of the searched class.
#[derive(Clone, Copy)]
enum Reflection {
    None,
    /// That of an empty even board, about a column beside the centre.
    Sliding(Sliding),
    /// The mirror of an odd board that has that symmetry.
    Mirror,
}

/// The columns of a board, as those of a listed and of a searched class.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The parity of the listed columns.
    parity: usize,
    listed: &'a Lines,
    searched: &'a Lines,
    reflection: Reflection,
}

impl<'a> Sides<'a> {
    pub fn new(grid: &'a Grid, listed: usize) -> Self {
        let is_mirrored = grid.n() % 2 == 1 && grid.matrix.symmetries().contains(&Symmetry::MIRROR);
        let reflection = match Sliding::of(grid) {
            Some(sliding) => Reflection::Sliding(sliding),
            None if is_mirrored => Reflection::Mirror,
            None => Reflection::None,
        };
        Self {
            parity: listed,
            listed: &grid.columns[listed],
            searched: &grid.columns[1 - listed],
            reflection,
        }
    }

    /// Groups listed `cells` so that no reflection leads out of a group. Their order is otherwise
    /// kept.
    pub fn families(self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let mut families = Vec::<Vec<Cell>>::new();
        let mut numbers = HashMap::new();
        for &cell in cells {
            let name = match self.reflection {
                Reflection::None => cell.heavy,
                Reflection::Sliding(sliding) => sliding.family(cell.heavy),
                Reflection::Mirror => cell.heavy.min(self.listed.reversed(cell.heavy)),
            };
            let number = *numbers.entry(name).or_insert(families.len());
            if number == families.len() {
                families.push(Vec::new());
            }
            families[number].push(cell);
        }
        families
    }

    /// The cells of `block` on which `colour` is counted: one of each pair that a reflection swaps.
    pub fn sources(self, colour: usize, block: &[Cell]) -> Vec<Source> {
        let sets = Vec::from_iter(block.iter().map(|cell| columns_of(colour, self.listed, cell)));
        let places: HashMap<Columns, u32> = sets.iter().copied().zip(0..).collect();
        let mut sources = Vec::new();
        for (&columns, place) in sets.iter().zip(0..) {
            let image_place = self.image(columns).and_then(|image| places.get(&image).copied());
            if image_place.is_none_or(|image_place| image_place >= place) {
                sources.push(Source {
                    columns: halved(self.listed, columns),
                    place,
                    image_place: image_place.filter(|&image_place| image_place != place),
                });
            }
        }
        sources
    }

    fn image(self, listed_columns: Columns) -> Option<Columns> {
        match self.reflection {
            Reflection::None => None,
            Reflection::Sliding(sliding) => sliding.image(self.parity, listed_columns),
            Reflection::Mirror => Some(self.listed.reversed(listed_columns)),
        }
    }

    /// The columns of `colour` in each searched cell, as they are and reversed.
    pub fn searched_columns(self, colour: usize, cells: &[Cell]) -> Vec<[u16; 2]> {
        let of_cell = |cell| {
            let columns = columns_of(colour, self.searched, cell);
            [columns, self.searched.reversed(columns)].map(|it| halved(self.searched, it))
        };
        cells.iter().map(of_cell).collect()
    }

    pub fn last_searched_column(self) -> u32 {
        self.searched.positions.last().map_or(0, |column| column / 2)
    }
}

pub fn for_gpu(cells: &[Cell]) -> Vec<cuda::Cell> {
    cells.iter().map(|cell| cuda::Cell { mirrored: cell.mirrored, rank: cell.rank }).collect()
}

fn columns_of(colour: usize, free: &Lines, cell: &Cell) -> Columns {
    if colour == HEAVY { cell.heavy } else { cell.heavy ^ free.all() }
}

/// A set of the `free` columns, with bit `column / 2` for each.
fn halved(free: &Lines, set: Columns) -> u16 {
    lines(set.into()).map(|at| 1 << (free.positions[at] / 2)).sum()
}
