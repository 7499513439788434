//! One quarter of a board that is cut for a join: its open squares, and their diagonals.

/// The most rows or columns of a quarter.
pub const MAX_SIDE: usize = 16;

/// The sets of `size` out of `len` lines, in increasing order, by Gosper's hack.
pub fn subsets(len: usize, size: usize) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> 2 >> set.trailing_zeros())
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set < 1 << len)
}

/// The squares of a quarter, with its rows and columns numbered from the cuts outwards.
#[derive(Clone)]
pub struct Quarter {
    pub height: usize,
    /// By column, the open rows.
    pub open: [u32; MAX_SIDE],
    /// By column and row, the bits of the square's two diagonals.
    pub signatures: [[u64; MAX_SIDE]; MAX_SIDE],
    /// The signature bits that mean the same in other quarters.
    pub shared: u64,
}

impl Quarter {
    /// A quarter of `height` rows that has no open square yet.
    pub fn closed(height: usize) -> Self {
        Self { height, open: [0; _], signatures: [[0; _]; _], shared: 0 }
    }

    /// Opens a square. `shared` is the part of its `signature` that other quarters know too.
    pub fn open_square(&mut self, row: usize, column: usize, signature: u64, shared: u64) {
        self.open[column] |= 1 << row;
        self.signatures[column][row] = signature;
        self.shared |= shared;
    }

    /// The columns that have an open square.
    pub fn usable_columns(&self) -> u32 {
        (0..MAX_SIDE).filter(|&column| self.open[column] != 0).map(|column| 1 << column).sum()
    }
}
