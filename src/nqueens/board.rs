//! A board with some queens on it, and some squares ruled out.

/// From the next size on, the count is expected to pass 64 bits.
pub(super) const MAX_SIZE: usize = 28;

/// A row and a column, each from 0.
pub(super) type Square = (usize, usize);

/// The positions of the set bits, ascending.
pub(super) fn ones(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    (0..mask.count_ones()).map(move |_| {
        let lowest = mask.trailing_zeros();
        mask &= mask - 1;
        lowest as usize
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Board {
    pub size: usize,
    pub free_rows: u32,
    pub free_columns: u32,
    /// For each free row, the columns that may take its queen. For any other row, its queen's column.
    pub allowed: [u32; MAX_SIZE],
}

impl Board {
    pub fn empty(size: usize) -> Self {
        let all = (1 << size) - 1;
        Self { size, free_rows: all, free_columns: all, allowed: [all; MAX_SIZE] }
    }

    pub fn is_open(&self, (row, column): Square) -> bool {
        (self.free_rows >> row) & (self.allowed[row] >> column) & 1 == 1
    }

    fn has_queen(&self, (row, column): Square) -> bool {
        self.free_rows >> row & 1 == 0 && self.allowed[row] == 1 << column
    }

    /// With a queen on this square, unless it is ruled out.
    pub fn with(mut self, (row, column): Square) -> Option<Self> {
        if self.has_queen((row, column)) {
            return Some(self);
        }
        self.is_open((row, column)).then(|| {
            let bit = 1 << column;
            self.free_rows ^= 1 << row;
            self.free_columns ^= bit;
            self.allowed[row] = bit;
            for other in ones(self.free_rows) {
                self.allowed[other] &= !(bit | bit << row.abs_diff(other) | bit >> row.abs_diff(other));
            }
            self
        })
    }

    pub fn with_all(self, squares: impl IntoIterator<Item = Square>) -> Option<Self> {
        squares.into_iter().try_fold(self, Self::with)
    }

    pub fn forbid(&mut self, (row, column): Square) {
        self.allowed[row] &= !((self.free_rows >> row & 1) << column);
    }

    /// Whether a free row or column has no open square left.
    pub fn is_dead(&self) -> bool {
        let rows = ones(self.free_rows).map(|row| self.allowed[row]);
        rows.clone().any(|columns| columns == 0) || rows.fold(0, |all, columns| all | columns) != self.free_columns
    }

    /// For each direction, the diagonals that have an open square in `rows`.
    pub fn diagonals(&self, rows: &[usize]) -> [u64; 2] {
        rows.iter().fold([0, 0], |[rising, falling], &row| {
            let columns = u64::from(self.allowed[row]);
            [rising | columns << row, falling | columns << (self.size - 1 - row)]
        })
    }

    /// The numbers of a square's two diagonals, as [`diagonals`](Self::diagonals) has them.
    pub fn diagonals_at(&self, (row, column): Square) -> [usize; 2] {
        [column + row, column + self.size - 1 - row]
    }
}
