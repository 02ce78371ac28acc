//! Lines formatted on all threads and written in order.

use std::{
    io::{self, Write},
    ops::Range,
};

use super::number::push_integer;
use crate::runtime::{Polled, Workers, memory};

/// No number is longer, with its index and its separator.
pub(super) const MAX_NUMBER_BYTES: usize = 40;
/// The room that one task reserves, unless a single line needs more.
const BYTES_PER_TASK: usize = MAX_NUMBER_BYTES << 14;
/// The text of this many tasks for each thread is held at once.
const TASKS_PER_THREAD: usize = 4;

/// Writes `lines` lines. `format_line` omits the line end, and writes no more than `max_bytes` gives for that line.
pub(super) fn write_lines(
    out: &mut dyn Write,
    workers: Workers,
    lines: usize,
    max_bytes: impl Fn(usize) -> usize + Sync,
    format_line: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let room_for = |lines: Range<usize>| lines.map(|line| max_bytes(line) + 1).sum::<usize>();
    let lines_per_task = BYTES_PER_TASK.div_ceil(room_for(0..lines) / lines.max(1) + 1);
    let tasks_per_batch = TASKS_PER_THREAD * workers.count();
    let mut buffers = vec![Vec::new(); tasks_per_batch.min(lines.div_ceil(lines_per_task))];

    for batch_start in (0..lines).step_by(lines_per_task * tasks_per_batch) {
        let format_task = |task: usize, slot: &mut Vec<u8>| {
            let task_start = batch_start + task * lines_per_task;
            let task_lines = task_start..lines.min(task_start + lines_per_task);
            // Neighbouring slots share a cache line, so the buffer is filled elsewhere.
            let mut buffer = std::mem::take(slot);
            buffer.clear();
            memory::reserve(&mut buffer, room_for(task_lines.clone()))?;
            for line in task_lines {
                format_line(line, &mut buffer);
                buffer.push(b'\n');
            }
            *slot = buffer;
            Ok(())
        };
        Polled::never(workers).try_for_each_item(&mut buffers, format_task).map_err(|_| io::ErrorKind::OutOfMemory)?;
        for buffer in &buffers {
            out.write_all(buffer)?;
        }
    }
    Ok(())
}

/// Appends `INDEX:`.
pub(super) fn push_index(out: &mut Vec<u8>, index: u32) {
    push_integer(out, u64::from(index));
    out.push(b':');
}
