//! Deals the cells of one parity into blocks, which are counted one at a time.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::solver::count::colours::sliding::Sliding;
use crate::solver::plan::work::{Cell, HEAVY, LIGHT};

/// Some cells of one parity. They are whole families, so that sliding never leads out of a block.
#[derive(Default)]
pub struct Block {
    /// All of its cells, greatest moment first.
    pub cells: Vec<Cell>,
    /// The cells that each colour is counted on. Unless columns slide, that is all of them.
    pub kept: [Vec<Cell>; 2],
}

impl Block {
    /// The block of one family of cells.
    fn of_family(sliding: Sliding, parity: usize, cells: Vec<Cell>) -> Self {
        let kept_by = |colour: usize| {
            cells.iter().copied().filter(|cell| sliding.keeps(colour, parity, cell)).collect()
        };
        let kept = [kept_by(HEAVY), kept_by(LIGHT)];
        Self { cells, kept }
    }

    /// Whether each colour would keep at most `most` cells of the two blocks together.
    fn has_room_for(&self, other: &Self, most: usize) -> bool {
        let kept_by = |colour: usize| self.kept[colour].len() + other.kept[colour].len();
        kept_by(HEAVY) <= most && kept_by(LIGHT) <= most
    }

    fn append(&mut self, other: &Self) {
        self.cells.extend(&other.cells);
        self.kept[HEAVY].extend(&other.kept[HEAVY]);
        self.kept[LIGHT].extend(&other.kept[LIGHT]);
    }

    /// Sorts by moment. Cells of like moment have about as many placements, which fills fixed lanes
    /// better.
    fn sort(&mut self) {
        let [heavy, light] = &mut self.kept;
        for cells in [&mut self.cells, heavy, light] {
            cells.sort_by_key(|cell| Reverse(cell.moment));
        }
    }
}

/// Blocks in which no colour keeps more than `most` cells, unless one family has more.
pub fn deal_into_blocks(
    sliding: Option<Sliding>,
    parity: usize,
    cells: &[Cell],
    most: usize,
) -> Vec<Block> {
    let Some(sliding) = sliding else {
        let block = |cells: &[Cell]| Block {
            cells: cells.to_vec(),
            kept: [cells.to_vec(), cells.to_vec()],
        };
        return cells.chunks(most).map(block).collect();
    };
    let mut blocks = Vec::<Block>::new();
    for family in families(sliding, cells) {
        let family = Block::of_family(sliding, parity, family);
        match blocks.iter_mut().find(|block| block.has_room_for(&family, most)) {
            Some(block) => block.append(&family),
            None => blocks.push(family),
        }
    }
    for block in &mut blocks {
        block.sort();
    }
    blocks
}

/// Groups `cells` into families, in the order of their first cells.
fn families(sliding: Sliding, cells: &[Cell]) -> Vec<Vec<Cell>> {
    let mut families = Vec::<Vec<Cell>>::new();
    let mut numbers = HashMap::new();
    for &cell in cells {
        let number = *numbers.entry(sliding.family(cell.heavy)).or_insert(families.len());
        if number == families.len() {
            families.push(Vec::new());
        }
        families[number].push(cell);
    }
    families
}
