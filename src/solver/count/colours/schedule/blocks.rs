//! Deals the cells of one parity into blocks.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::solver::count::colours::sliding::Sliding;
use crate::solver::plan::work::{Cell, HEAVY, LIGHT};

/// Whole families of cells, so that sliding never leads out of it.
#[derive(Default)]
pub struct Block {
    /// Greatest moment first.
    pub cells: Vec<Cell>,
    /// By colour, those that are counted.
    pub kept: [Vec<Cell>; 2],
}

/// Blocks in which no colour counts more than `most` cells, unless one family has more.
pub fn blocks(sliding: Option<Sliding>, parity: usize, cells: &[Cell], most: usize) -> Vec<Block> {
    let Some(sliding) = sliding else {
        let block = |cells: &[Cell]| Block {
            cells: cells.to_vec(),
            kept: [cells.to_vec(), cells.to_vec()],
        };
        return cells.chunks(most).map(block).collect();
    };
    let mut families = Vec::<Vec<Cell>>::new();
    let mut numbers = HashMap::new();
    for cell in cells {
        let number = *numbers.entry(sliding.family(cell.heavy)).or_insert(families.len());
        families.resize_with(families.len().max(number + 1), Vec::new);
        families[number].push(*cell);
    }
    let mut blocks = Vec::<Block>::new();
    for family in families {
        let kept = [HEAVY, LIGHT].map(|colour| {
            Vec::from_iter(
                family.iter().copied().filter(|cell| sliding.keeps(colour, parity, cell)),
            )
        });
        let has_room = |block: &Block| {
            block.kept.iter().zip(&kept).all(|(it, more)| it.len() + more.len() <= most)
        };
        let at = blocks.iter().position(has_room).unwrap_or(blocks.len());
        blocks.resize_with(blocks.len().max(at + 1), Block::default);
        blocks[at].cells.extend(family);
        blocks[at].kept.iter_mut().zip(kept).for_each(|(cells, more)| cells.extend(more));
    }
    // Cells of like moment are of like length, which fills fixed lanes better.
    for Block { cells, kept: [heavy, light] } in &mut blocks {
        [cells, heavy, light]
            .into_iter()
            .for_each(|cells| cells.sort_by_key(|cell| Reverse(cell.moment)));
    }
    blocks
}
