//! Numbers all the work of a count, without listing it.
//!
//! A *task* is a root with the rows filled in that its cut takes out. A *piece* is every so-manyth unit of a task.
//! Shards take pieces in turn. Checkpoints and shards name work by these numbers, so a change to them, or to the roots
//! and cuts, needs a new checkpoint version and keeps this one for the old files and for shards.

use super::{
    board::{Board, ones},
    halves::Cut,
    symmetry::{Group, Root, roots},
};
use crate::Result;

/// With fewer pieces, shards would differ too much in their work.
const PIECES_IN_A_SHARD: u128 = 1 << 14;
/// About how much smaller a symmetric root gets when it is split.
const SPLIT_FACTOR: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

struct Planned {
    root: Root,
    cut: Cut,
    filled_rows: Vec<usize>,
    first_task: u64,
}

/// The tasks of some roots, of which a shard takes its part.
struct Tasks {
    roots: Vec<Planned>,
    count: u64,
    /// Takes tasks in a scattered order, so that time passes evenly.
    scatter: u64,
    slices: u64,
    shard: Shard,
}

pub(super) struct Plan {
    shared: Tasks,
    /// A symmetric root's distinct solutions are a whole number only all together, so one shard takes all of it.
    own: Tasks,
}

/// Units of one task: `first`, `first + stride` and so on.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub board: Board,
    pub cut: &'a Cut,
    pub group: Group,
    pub first: u32,
    pub stride: u32,
    pub count: u32,
}

/// Counts the solutions of pieces on one device.
pub(super) trait Counter: Send {
    /// The work to take at a time, in units of the largest boards.
    fn appetite(&self) -> f64;

    /// The solutions of each of `pieces`. `meanwhile` is called once, while the device works if it works by itself.
    fn count(&mut self, pieces: &[Piece], meanwhile: &mut dyn FnMut()) -> Result<Vec<u64>>;
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Plan {
    pub fn new(board: Board, distinct: bool, shard: Shard) -> Self {
        let whole = distinct && shard.count > 1;
        let roots = match board == Board::empty(board.size) {
            true => roots(board.size, if whole { shard.count.saturating_mul(16).ilog(SPLIT_FACTOR).min(3) } else { 0 }),
            // No symmetry is used, so each solution stands for itself alone.
            false => vec![Root { board, group: Group::FULL }],
        };
        let (symmetric, shared): (Vec<_>, _) =
            roots.into_iter().partition(|root| whole && root.group != Group::TRIVIAL);
        let own = (0..).zip(symmetric).filter(|(at, _)| at % shard.count == shard.index).map(|(_, root)| root);
        Self { shared: Tasks::new(shared, shard), own: Tasks::new(own.collect(), Shard::WHOLE) }
    }

    pub fn pieces(&self) -> u64 {
        self.shared.pieces() + self.own.pieces()
    }

    /// One of this shard's pieces, unless it has no work.
    pub fn piece(&self, number: u64) -> Option<Piece<'_>> {
        number.checked_sub(self.shared.pieces()).map_or_else(|| self.shared.piece(number), |own| self.own.piece(own))
    }
}

impl Tasks {
    fn new(roots: Vec<Root>, shard: Shard) -> Self {
        let mut tasks = 0;
        let plan = |root: Root| {
            let ((cut, filled_rows), first_task) = (Cut::of(&root.board), tasks);
            tasks += filled_rows.iter().map(|&row| u64::from(root.board.allowed[row].count_ones())).product::<u64>();
            Planned { root, cut, filled_rows, first_task }
        };
        let roots = roots.into_iter().filter(|root| !root.board.is_dead()).map(plan).collect();
        // Steps of the golden ratio's share are the most even.
        let golden = ((u128::from(tasks) * 0x9E37_79B9) >> 32) as u64;
        let scatter = (golden..).find(|&step| gcd(step, tasks) == 1).unwrap_or(1);
        let slices =
            (PIECES_IN_A_SHARD * u128::from(shard.count)).div_ceil(tasks.max(1).into()).min(shard.count.into());
        Self { roots, count: tasks, scatter, slices: slices as u64, shard }
    }

    fn pieces(&self) -> u64 {
        let all = u128::from(self.count) * u128::from(self.slices);
        all.saturating_sub(self.shard.index.into()).div_ceil(self.shard.count.into()) as u64
    }

    fn piece(&self, number: u64) -> Option<Piece<'_>> {
        let (Shard { index, count }, slices) = (self.shard, u128::from(self.slices));
        let overall = u128::from(number) * u128::from(count) + u128::from(index);
        let task = (overall / slices * u128::from(self.scatter) % u128::from(self.count)) as u64;
        let at = self.roots.partition_point(|root| root.first_task <= task) - 1;
        let Planned { root: Root { board, group }, cut, filled_rows, first_task } = &self.roots[at];
        let slice = (overall + u128::from(task.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 16)) % slices;
        if slice >= cut.units().into() {
            return None;
        }
        let stride = self.slices.min(cut.units().into()) as u32;
        let (first, board) = (slice as u32, fill(board, filled_rows, task - first_task)?);
        Some(Piece { board, cut, group: *group, first, stride, count: (cut.units() - first).div_ceil(stride) })
    }
}

/// The board with the `choice`th way to fill `rows`, if that leaves any hope.
fn fill(board: &Board, rows: &[usize], mut choice: u64) -> Option<Board> {
    let squares = rows.iter().map(|&row| {
        let options = u64::from(board.allowed[row].count_ones());
        let column = ones(board.allowed[row]).nth((choice % options) as usize).unwrap_or(0);
        choice /= options;
        (row, column)
    });
    board.with_all(squares).filter(|board| !board.is_dead())
}
