//! What a GPU is asked to count, as plain data.
//!
//! A colour's *table* has its number of placements for each listed cell and each searched cell. A batch
//! is some tables of both colours, and its value is a sum of *terms*, each the product of two tables.

use std::sync::Arc;

/// Every set of columns here has bit `column / 2` for each column, since a class's columns have one parity.
pub type Columns = u16;

pub struct Batch {
    /// The heavy colour, and then the light one.
    pub colours: [Colour; 2],
    /// One for each line of a table.
    pub listed_cells: Vec<Cell>,
    /// One for each entry of a line.
    pub searched_cells: Vec<Cell>,
    pub terms: Arc<[Term]>,
    /// The batch fails if an entry may have passed this.
    pub most_count: u32,
}

pub struct Colour {
    pub listed_classes: Arc<[Class]>,
    pub tables: Arc<[Table]>,
    /// Between them, they fill each line of a table.
    pub sources: Vec<Source>,
    /// For each searched cell: this colour's columns, and those columns reversed.
    pub searched_columns: Vec<[Columns; 2]>,
    /// The bit of the last column that the searched class may use.
    pub last_column: u32,
    /// Roughly how many placements a listed class has on one source.
    pub list_length: usize,
}

/// The rows of a class, in the order in which they get their queens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class(pub Vec<Row>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// Counted from any row of the board, so long as both classes of a table count from the same.
    pub row: i32,
    /// The parity of the class's columns.
    pub parity: i32,
    pub open: Columns,
}

pub struct Table {
    /// Its place among the colour's listed classes.
    pub listed_class: u32,
    pub searched: Class,
}

/// A listed cell that is really counted. Its image under a reflection copies the result.
pub struct Source {
    pub columns: Columns,
    /// Its line in each table.
    pub place: u32,
    /// The line of its image, which has the same counts, each for the reversed columns of the
    /// searched class.
    pub image_place: Option<u32>,
}

/// What decides how many boards a pair of cells stands for.
#[derive(Clone, Copy)]
pub struct Cell {
    /// 2 if it stands for its mirror image too, and else 1.
    pub mirrored: u8,
    pub rank: u16,
}

pub struct Term {
    /// A table of each colour.
    pub tables: [u32; 2],
    /// The rank of its rows. It counts twice on cells of a higher rank, and not at all on those of a lower.
    pub rank: u16,
    pub weight: u32,
}

impl Batch {
    /// Whether every number that the GPU uses as an index is in its range.
    pub(super) fn is_consistent(&self) -> bool {
        let height = self.listed_cells.len() as u32;
        let colours_fit = self.colours.iter().all(|colour| {
            let mut places =
                colour.sources.iter().flat_map(|it| it.image_place.into_iter().chain([it.place]));
            colour.searched_columns.len() == self.searched_cells.len()
                && places.all(|place| place < height)
                && colour
                    .tables
                    .iter()
                    .all(|it| (it.listed_class as usize) < colour.listed_classes.len())
        });
        let has_tables = |term: &Term| {
            let mut tables = term.tables.iter().zip(&self.colours);
            tables.all(|(&table, colour)| (table as usize) < colour.tables.len())
        };
        colours_fit && self.terms.iter().all(has_tables)
    }
}
