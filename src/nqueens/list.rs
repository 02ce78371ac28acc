//! Lists solutions in order, by backtracking.

use std::ops::ControlFlow;

use super::board::{Board, MAX_SIZE};
use crate::{Result, Run};

/// Queens placed between two reports of progress.
const STEPS_PER_REPORT: u32 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Frame {
    /// The squares of this row that are still to be tried.
    left: u32,
    columns: u32,
    rising: u32,
    falling: u32,
}

/// Returns how many solutions `visit` was given.
pub(super) fn list(board: &Board, run: &Run, visit: &mut dyn FnMut(&[u32]) -> ControlFlow<()>) -> Result<u64> {
    let (mut frames, mut queens) = ([Frame::default(); MAX_SIZE], [0; MAX_SIZE]);
    let (mut row, mut found, mut steps) = (0, 0, 0u32);
    frames[0].left = board.allowed[0];
    loop {
        let Frame { left, columns, rising, falling } = frames[row];
        if left == 0 && row == 0 {
            return Ok(found);
        } else if left == 0 {
            row -= 1;
            continue;
        }
        let bit = left & left.wrapping_neg();
        (frames[row].left, queens[row]) = (left ^ bit, bit.trailing_zeros());
        steps = steps.wrapping_add(1);
        if steps % STEPS_PER_REPORT == 0 {
            run.report(
                queens[..=row].iter().rev().fold(0.0, |share, &column| (share + f64::from(column)) / board.size as f64),
            )?;
        }
        if row + 1 < board.size {
            row += 1;
            let (columns, rising, falling) = (columns | bit, (rising | bit) >> 1, (falling | bit) << 1);
            frames[row] = Frame { left: board.allowed[row] & !(columns | rising | falling), columns, rising, falling };
        } else {
            found += 1;
            if visit(&queens[..board.size]).is_break() {
                return Ok(found);
            }
        }
    }
}
