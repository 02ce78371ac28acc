//! Takes rows through a GPU a part at a time, uploading each while the one before is worked on.

use super::rows::DeviceRows;
use crate::{
    Result,
    cluster::{overlap::overlap, rows::Rows},
    runtime::{Gpu, Polled},
};

/// Larger parts would only delay the first.
const MAX_PART_BYTES: usize = 384 << 20;
const MIN_PART_ROWS: usize = 128;

#[derive(Default)]
pub(super) struct Parts {
    /// The stream of the uploads, once there have been any beside other work.
    uploads: Option<Gpu>,
    current: DeviceRows,
    next: DeviceRows,
}

/// How rows are cut into parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub part_rows: usize,
    /// The number of nearest centres that will be looked for.
    pub wanted: usize,
}

impl Parts {
    /// Parts of which two fit in `free_bytes`, if working on a row takes `working_bytes` beside the row itself.
    pub fn cut(&self, free_bytes: usize, working_bytes: usize, dim: usize, wanted: usize) -> Cut {
        let row_bytes = 2 * DeviceRows::bytes_per_row(dim);
        let fitting_rows = free_bytes.min(2 * MAX_PART_BYTES) / (row_bytes + working_bytes);
        // What earlier parts took is not free, but serves again. With one centre wanted, so does their working memory.
        let held_rows = self.current.capacity(dim).min(self.next.capacity(dim));
        let held_rows = if wanted == 1 { held_rows } else { held_rows.min(free_bytes / working_bytes) };
        Cut { part_rows: fitting_rows.max(held_rows).max(MIN_PART_ROWS), wanted }
    }

    /// The part that was last worked on.
    pub fn latest(&self) -> &DeviceRows {
        &self.current
    }

    /// Calls `work` with each part of one or more `rows`, and the index of its first row.
    pub fn for_each(
        &mut self,
        gpu: &Gpu,
        rows: Rows<'_>,
        cut: Cut,
        workers: Polled,
        mut work: impl FnMut(&DeviceRows, usize) -> Result<()>,
    ) -> Result<()> {
        self.current.upload(gpu, rows.slice(0, cut.part_rows), workers)?;
        for first in (0..rows.len()).step_by(cut.part_rows) {
            self.current.pack_for(gpu, cut.wanted)?;
            let next_first = first + cut.part_rows;
            if next_first >= rows.len() {
                return work(&self.current, first);
            }

            let uploads = match &self.uploads {
                Some(uploads) => uploads,
                None => self.uploads.insert(gpu.side_stream()?),
            };
            let upload = || self.next.upload(uploads, rows.slice(next_first, cut.part_rows), uploads.copying_workers());
            let (uploaded, worked) = overlap(upload, || work(&self.current, first));
            worked?;
            uploaded?;
            // The next upload overwrites this part.
            gpu.synchronize()?;
            std::mem::swap(&mut self.current, &mut self.next);
        }
        Ok(())
    }
}
