//! The text files of `kernwerk cluster` and `kernwerk cluster-assign`.

use std::fmt::{Display, Write};

use crate::{Result, io::AtomicFile};

const VALUES_PER_WRITE: usize = 1 << 16;

/// Appends CSV with `columns` of `values` on each line.
pub fn write_rows<T: Display>(file: &mut AtomicFile, values: &[T], columns: usize) -> Result<()> {
    let mut text = String::new();
    for rows in values.chunks(VALUES_PER_WRITE.next_multiple_of(columns)) {
        text.clear();
        for (index, value) in rows.iter().enumerate() {
            let end = if (index + 1).is_multiple_of(columns) { '\n' } else { ',' };
            // Writing to a string cannot fail.
            let _ = write!(text, "{value}{end}");
        }
        file.put(text.as_bytes())?;
    }
    Ok(())
}
