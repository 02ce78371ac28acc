//! NumPy's `.npy` files of real numbers, read as `f32` or `f64`.
//!
//! The `npyz` crate parses and writes the headers (`header.rs`). The values are moved in bulk, and converted if they
//! are not the machine's own `f32` (`element.rs`). `rows.rs` reads an array a batch of rows at a time.

mod element;
mod header;
mod rows;

use std::io::{self, Read, Write};

pub use element::Float;
pub use header::{Header, MAGIC};
pub(crate) use rows::ArrayRows;

use super::{raw, unreadable};
use crate::{
    Result,
    error::{ensure, error},
    runtime::memory,
};

/// Number of values that are converted at a time.
const BLOCK_VALUES: usize = 1 << 16;

fn read_exact(source: &mut dyn Read, target: &mut [u8]) -> Result<()> {
    let found = raw::fill(source, target).map_err(|cause| unreadable(&cause))?;
    ensure!(found == target.len(), InvalidData, "the .npy file is cut short");
    Ok(())
}

impl Header {
    /// Replaces `values` by the next `count`. Memory grows with what arrives, not with what the header claims.
    pub fn read_growing<T: Float>(&self, source: &mut dyn Read, values: &mut Vec<T>, count: usize) -> Result<()> {
        values.truncate(count);
        let mut filled = 0;
        while filled < count {
            let next_length = values.len().max(2 * filled + BLOCK_VALUES).min(count);
            memory::resize(values, next_length)?;
            self.read_values(source, &mut values[filled..])?;
            filled = next_length;
        }
        Ok(())
    }

    /// Fills `values` with the next ones in the file.
    pub fn read_values<T: Float>(&self, source: &mut dyn Read, values: &mut [T]) -> Result<()> {
        if self.element.is_native_f32() && size_of::<T>() == size_of::<f32>() {
            return read_exact(source, bytemuck::cast_slice_mut(values));
        }
        let mut buffer = vec![0; BLOCK_VALUES.min(values.len()) * self.value_bytes()];
        for block in values.chunks_mut(BLOCK_VALUES) {
            let bytes = &mut buffer[..block.len() * self.value_bytes()];
            read_exact(source, bytes)?;
            self.element.convert(bytes, block);
        }
        Ok(())
    }
}

/// Reads a whole two-dimensional array, and gives its rows, its columns and its values row after row.
pub fn read_grid(source: &mut dyn Read) -> Result<(usize, usize, Vec<f32>)> {
    let header = Header::read(source)?;
    let [rows, columns] = header.shape[..] else {
        return Err(error!(InvalidData, "its shape is {:?}, but must have two dimensions", header.shape));
    };
    let mut values = Vec::new();
    header.read_growing(source, &mut values, memory::area(rows, columns)?)?;

    if header.column_major {
        let by_column = memory::copied(&values)?;
        for (index, value) in values.iter_mut().enumerate() {
            let (row, column) = (index / columns, index % columns);
            *value = by_column[column * rows + row];
        }
    }
    Ok((rows, columns, values))
}

/// Writes `values`, which are given row after row, as a two-dimensional array of `f32`.
pub fn write_grid(out: &mut dyn Write, rows: usize, columns: usize, values: &[f32]) -> io::Result<()> {
    out.write_all(&header::of_grid(rows, columns)?)?;
    out.write_all(bytemuck::cast_slice(values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn file(dictionary: &str, values: &[u8]) -> Vec<u8> {
        let length = u16::try_from(dictionary.len()).unwrap().to_le_bytes();
        [MAGIC, &[1, 0][..], &length, dictionary.as_bytes(), values].concat()
    }

    fn dictionary(descr: &str, shape: &str) -> String {
        format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n")
    }

    fn read(bytes: &[u8]) -> Result<Vec<f32>> {
        read_grid(&mut &*bytes).map(|(_, _, values)| values)
    }

    #[test]
    fn a_written_grid_has_the_bytes_that_numpy_writes() {
        let values = [1.5, -2.0];
        let mut written = Vec::new();
        write_grid(&mut written, 1, 2, &values).unwrap();
        let padded = format!("{:117}\n", dictionary("'<f4'", "(1, 2)").trim_end());
        assert_eq!(written, file(&padded, bytemuck::cast_slice(&values)));
    }

    #[test]
    fn every_real_type_is_read_in_both_byte_orders() {
        let samples: [(&str, &[u8], f32); 12] = [
            ("b1", &[1], 1.0),
            ("u1", &[200], 200.0),
            ("u2", &40_000_u16.to_le_bytes(), 40_000.0),
            ("u4", &3_000_000_000_u32.to_le_bytes(), 3e9),
            ("u8", &(1_u64 << 63).to_le_bytes(), 2_f32.powi(63)),
            ("i1", &(-3_i8).to_le_bytes(), -3.0),
            ("i2", &(-300_i16).to_le_bytes(), -300.0),
            ("i4", &(-70_000_i32).to_le_bytes(), -70_000.0),
            ("i8", &(-5_000_000_000_i64).to_le_bytes(), -5e9),
            ("f2", &0xCDA0_u16.to_le_bytes(), -22.5),
            ("f4", &0.1_f32.to_le_bytes(), 0.1),
            ("f8", &0.1_f64.to_le_bytes(), 0.1),
        ];
        for (name, little_endian, expected) in samples {
            let big_endian: Vec<u8> = little_endian.iter().rev().copied().collect();
            for (order, bytes) in [('<', little_endian), ('>', &big_endian)] {
                let header = dictionary(&format!("'{order}{name}'"), "(1, 1)");
                assert_eq!(read(&file(&header, bytes)), Ok(vec![expected]), "{header}");
            }
        }
    }

    #[test]
    fn headers_of_python_2_and_of_other_writers_are_read() {
        for header in [
            dictionary("'<f4'", "(1L, 1L)"),
            dictionary("'=f4'", "(1, 1)"),
            dictionary("'f4'", "(1, 1)"),
            "{\"shape\":(1,1),\n\"fortran_order\":False,\"descr\":\"|f4\"}\r\n\0\0".to_owned(),
        ] {
            assert_eq!(read(&file(&header, &2_f32.to_le_bytes())), Ok(vec![2.0]), "{header}");
        }
    }

    #[test]
    fn bad_headers_are_refused_at_once() {
        for (bytes, cause) in [
            ([MAGIC, &[2, 0][..], &u32::MAX.to_le_bytes()].concat(), "header is damaged"),
            ([MAGIC, &[4, 0][..]].concat(), "version is 4"),
            (file(&dictionary("'<f4'", &"(".repeat(60_000)), &[]), "header is damaged"),
            (file(&dictionary("'<f4'", "(-1, 1)"), &[]), "header is damaged"),
            (file(&dictionary("'<f4'", "(4294967296, 4294967296, 2)"), &[]), "two dimensions"),
            (file(&dictionary("'<f4'", "(99999999999, 2)"), &[]), "cut short"),
            (file(&dictionary("[('x', '<f4'), ('y', '<f4')]", "(1,)"), &[]), "holds \"a structure\""),
            (file(&dictionary("'<M8[ns]'", "(1, 1)"), &[]), "holds \"<M8[ns]\""),
            (file(&dictionary("'|O'", "(1, 1)"), &[]), "holds \"|O\""),
        ] {
            let error = read(&bytes).unwrap_err();
            assert!(error.kind() == ErrorKind::InvalidData && error.to_string().contains(cause), "{error}");
        }
    }
}
