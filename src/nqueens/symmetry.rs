//! Splits a board into smaller ones that hold one image of each solution.
//!
//! The symmetries are broken at the centre, where a queen rules out the most squares.

use super::board::{Board, Square, ones};

/// One of the square's eight symmetries: bit 2 transposes, then bit 0 mirrors the rows and bit 1 the columns.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Symmetry(usize);

const IDENTITY: Symmetry = Symmetry(0);
const UPSIDE_DOWN: Symmetry = Symmetry(1);

impl Symmetry {
    fn apply(self, size: usize, (row, column): Square) -> Square {
        let (row, column) = if self.0 & 4 == 0 { (row, column) } else { (column, row) };
        let mirror = |bit: usize, line: usize| if self.0 & bit == 0 { line } else { size - 1 - line };
        (mirror(1, row), mirror(2, column))
    }

    fn is_mirror(self) -> bool {
        self.0.count_ones() % 2 == 1
    }
}

/// A bit for each symmetry that leaves a board alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Group(u8);

impl Group {
    pub const TRIVIAL: Self = Self(1);
    pub const FULL: Self = Self(u8::MAX);

    fn members(self) -> impl Iterator<Item = Symmetry> + Clone {
        ones(self.0.into()).map(Symmetry)
    }

    fn keeping(self, keeps: impl Fn(Symmetry) -> bool) -> Self {
        Self(self.members().filter(|&member| keeps(member)).map(|member| 1 << member.0).sum())
    }

    /// How many images a board with this group has among the symmetries of the whole.
    pub fn images(self) -> u64 {
        (8 / self.0.count_ones()).into()
    }

    /// For each symmetry but the identity, the solutions of `board` that it leaves alone; all added up.
    pub fn fixed_solutions(self, board: &Board) -> u64 {
        let fixed = |symmetry: Symmetry| {
            let queens = (0..board.size)
                .filter(|row| board.free_rows >> row & 1 == 0)
                .map(|row| (row, board.allowed[row].ilog2() as usize));
            let mut closed = Some(*board);
            queens.for_each(|queen| closed = closed.and_then(|board| with_images(board, queen, symmetry)));
            closed.map_or(0, |board| count_fixed(&board, symmetry))
        };
        self.members().filter(|&member| member != IDENTITY).map(fixed).sum()
    }
}

/// With those of a queen's images that the board lacks.
fn with_images(mut board: Board, queen: Square, symmetry: Symmetry) -> Option<Board> {
    let mut image = symmetry.apply(board.size, queen);
    while image != queen {
        board = board.with(image)?;
        image = symmetry.apply(board.size, image);
    }
    Some(board)
}

fn count_fixed(board: &Board, symmetry: Symmetry) -> u64 {
    let Some(row) = ones(board.free_rows).min_by_key(|&row| board.allowed[row].count_ones()) else { return 1 };
    let children =
        ones(board.allowed[row]).filter_map(|column| with_images(board.with((row, column))?, (row, column), symmetry));
    children.map(|child| count_fixed(&child, symmetry)).sum()
}

/// A board whose solutions each stand for [`Group::images`] solutions of the whole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    pub board: Board,
    pub group: Group,
}

/// The roots of the empty board. Those that a rotation leaves alone are a small share, and are split `further` times.
pub(super) fn roots(size: usize, further: u32) -> Vec<Root> {
    let mut roots = Vec::new();
    split(Root { board: Board::empty(size), group: Group::FULL }, further, &mut roots);
    roots
}

fn split(Root { mut board, group }: Root, further: u32, roots: &mut Vec<Root>) {
    let (size, has_mirror) = (board.size, group.members().any(Symmetry::is_mirror));
    let off_centre = |line: usize| (2 * line).abs_diff(size - 1);
    if board.is_dead() {
        return;
    }
    let row = ones(board.free_rows).min_by_key(|&row| off_centre(row));
    let Some(row) = row.filter(|_| has_mirror || (further > 0 && group != Group::TRIVIAL)) else {
        return roots.push(Root { board, group });
    };
    let middle = size / 2;
    if group.members().eq([IDENTITY, UPSIDE_DOWN]) && board.free_columns >> middle & 1 == 1 {
        // The middle row has its queen, so the middle column's is above it in just one of the two images.
        (middle..size).for_each(|row| board.forbid((row, middle)));
        return split(Root { board, group: Group::TRIVIAL }, 0, roots);
    }
    // A solution meets the orbits of this row's squares. It goes with the first that it meets, and how it meets it.
    while let Some(column) = ones(board.allowed[row]).max_by_key(|&column| off_centre(column)) {
        let mut orbit: Vec<_> = group.members().map(|member| member.apply(size, (row, column))).collect();
        orbit.sort_unstable();
        orbit.dedup();
        let squares = |subset: u32| ones(subset).map(|at| orbit[at]);
        let image = |subset: u32, member: Symmetry| -> u32 {
            squares(subset)
                .filter_map(|square| orbit.binary_search(&member.apply(size, square)).ok())
                .map(|at| 1 << at)
                .sum()
        };
        let in_row: u32 = (0..orbit.len()).filter(|&at| orbit[at] == (row, column)).map(|at| 1 << at).sum();
        for subset in (1..1 << orbit.len()).filter(|subset| subset & in_row != 0) {
            let Some(mut child) = board.with_all(squares(subset)) else { continue };
            if group.members().map(|member| image(subset, member)).all(|other| other & in_row == 0 || other >= subset) {
                orbit.iter().for_each(|&square| child.forbid(square));
                let group = group.keeping(|member| image(subset, member) == subset);
                split(Root { board: child, group }, further - u32::from(!has_mirror), roots);
            }
        }
        orbit.iter().for_each(|&square| board.forbid(square));
    }
}
