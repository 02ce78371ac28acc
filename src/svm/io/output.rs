//! Lines formatted on all threads and written in order.

use std::io::{self, Write};

use super::number::push_integer;
use crate::runtime::{Workers, memory};

/// About how many numbers one task formats.
const NUMBERS_PER_TASK: usize = 16 << 10;
/// The text of this many tasks for each thread is held at once.
const TASKS_PER_THREAD: usize = 4;
/// A number takes up to 32 bytes with its index, and a buffer grows by doubling.
const BUFFER_BYTES_PER_NUMBER: usize = 2 * 32;

/// Writes `lines` lines, which hold about `numbers` numbers in all. `format_line` omits the line end.
pub(super) fn write_lines(
    out: &mut dyn Write,
    workers: Workers,
    lines: usize,
    numbers: usize,
    format_line: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let numbers_per_line = numbers / lines.max(1) + 1;
    let lines_per_task = NUMBERS_PER_TASK.div_ceil(numbers_per_line);
    let tasks_per_batch = TASKS_PER_THREAD * workers.count();
    let mut buffers = vec![Vec::new(); tasks_per_batch.min(lines.div_ceil(lines_per_task))];
    let numbers_per_batch = numbers.min(NUMBERS_PER_TASK * tasks_per_batch);
    memory::expect(BUFFER_BYTES_PER_NUMBER * numbers_per_batch).map_err(|_| io::ErrorKind::OutOfMemory)?;

    for batch_start in (0..lines).step_by(lines_per_task * tasks_per_batch) {
        workers.for_each_item(&mut buffers, |task, slot| {
            // Neighbouring slots share a cache line, so the buffer grows elsewhere.
            let mut buffer = std::mem::take(slot);
            buffer.clear();
            let task_start = batch_start + task * lines_per_task;
            for line in (task_start..lines).take(lines_per_task) {
                format_line(line, &mut buffer);
                buffer.push(b'\n');
            }
            *slot = buffer;
        });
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
