//! A saved summary. Every number is little-endian.
//!
//! | Part | Holds |
//! |---|---|
//! | Start | `KWCLUSTR`, and the version as a `u64` |
//! | Header | Eight `u64`: dim, minimum k, maximum k, seed, summary size, rows, rows at the last grouping, cells |
//! | In version 2 | Two `u64`: the distance (0 Euclidean, 1 cosine), and the half-life in rows or 0 |
//! | Each cell | Weight, scatter (`f64`); representative row, group (`u64`); mean (`f64`); representative (`f32`) |
//! | End | The 64-bit FNV-1a hash of all that |
//!
//! A summary that needs nothing from version 2 is written as version 1, which every release reads.

use crate::{
    Error, Result,
    cluster::{
        cell::{Cell, expect_memory},
        distance::Distance,
        stream::{Options, summary::Summary},
        validation::{MAX_MAGNITUDE, MIN_WEIGHT, is_valid},
    },
    error::{ensure, error},
    runtime::memory,
};

const MAGIC: [u8; 8] = *b"KWCLUSTR";
const FIRST_VERSION: u64 = 1;
const LATEST_VERSION: u64 = 2;
const WORD_BYTES: usize = size_of::<u64>();
const HEADER_WORDS: usize = 8;
/// The words that version 2 adds to the header.
const EXTRA_WORDS: usize = 2;
/// The words of a cell before its coordinates.
const CELL_WORDS: usize = 4;
/// The size of a summary without cells: the magic, the version, the header and the checksum.
const FIXED_BYTES: usize = MAGIC.len() + WORD_BYTES + (HEADER_WORDS + EXTRA_WORDS) * WORD_BYTES + WORD_BYTES;

/// Beyond any real stream, and small enough that merging cannot overflow.
pub(crate) const MAX_ROWS: u64 = 1 << 62;
/// Beyond the weight of [`MAX_ROWS`] of the heaviest rows.
const CELL_WEIGHT_LIMIT: f64 = 1e100;

pub(crate) fn encode(summary: &Summary) -> Result<Vec<u8>> {
    let Summary { options, cells, rows, grouped_at } = summary;
    let header: [u64; HEADER_WORDS] = [
        options.dim as u64,
        options.k_min as u64,
        options.k_max as u64,
        options.seed,
        options.summary_size as u64,
        *rows,
        *grouped_at,
        cells.len() as u64,
    ];
    let extra: [u64; EXTRA_WORDS] = [options.distance as u64, options.half_life];
    let version = if extra == [0; EXTRA_WORDS] { FIRST_VERSION } else { LATEST_VERSION };

    let mut bytes = memory::with_capacity(FIXED_BYTES + cells.len() * cell_bytes(options.dim))?;
    bytes.extend(MAGIC);
    bytes.extend(version.to_le_bytes());
    bytes.extend(header.into_iter().flat_map(u64::to_le_bytes));
    if version > FIRST_VERSION {
        bytes.extend(extra.into_iter().flat_map(u64::to_le_bytes));
    }
    for cell in cells {
        encode_cell(cell, &mut bytes);
    }
    bytes.extend(checksum(&bytes).to_le_bytes());
    Ok(bytes)
}

fn encode_cell(cell: &Cell, bytes: &mut Vec<u8>) {
    let words: [u64; CELL_WORDS] =
        [cell.weight.to_bits(), cell.scatter.to_bits(), cell.representative_row, cell.group.into()];
    bytes.extend(words.into_iter().flat_map(u64::to_le_bytes));
    bytes.extend(cell.mean.iter().flat_map(|value| value.to_le_bytes()));
    bytes.extend(cell.representative.iter().flat_map(|value| value.to_le_bytes()));
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Summary> {
    let Some(mut rest) = bytes.strip_prefix(&MAGIC) else {
        return Err(error!(InvalidData, "this is not a saved clustering summary"));
    };
    let [version] = take_words(&mut rest)?;
    ensure!(
        (FIRST_VERSION..=LATEST_VERSION).contains(&version),
        InvalidData,
        "the summary has format version {version}, and this release reads {FIRST_VERSION} and {LATEST_VERSION}"
    );

    let [dim, k_min, k_max, seed, summary_size, rows, grouped_at, cell_count] = take_words::<HEADER_WORDS>(&mut rest)?;
    let [distance, half_life] = if version > FIRST_VERSION { take_words(&mut rest)? } else { [0; EXTRA_WORDS] };
    let (encoded_cells, stated_checksum) = rest.split_last_chunk::<WORD_BYTES>().ok_or_else(damaged)?;
    if checksum(&bytes[..bytes.len() - WORD_BYTES]) != u64::from_le_bytes(*stated_checksum) {
        return Err(damaged());
    }

    // A size that does not fit fails the checks that follow.
    let size = |word: u64| usize::try_from(word).unwrap_or(usize::MAX);
    let dim = size(dim);
    let cell_count = size(cell_count);
    let options = Options::new(dim, size(k_min))
        .up_to(size(k_max))
        .seed(seed)
        .summary_size(size(summary_size))
        .distance(Distance::from_number(distance).ok_or_else(damaged)?)
        .half_life(half_life);
    options.check().map_err(|cause| error!(InvalidData, "the saved summary is damaged: {cause}"))?;
    if cell_count.checked_mul(cell_bytes(dim)) != Some(encoded_cells.len()) || rows > MAX_ROWS {
        return Err(damaged());
    }

    expect_memory(cell_count, dim)?;
    let cells = encoded_cells.chunks_exact(cell_bytes(dim)).map(|bytes| decode_cell(bytes, dim, rows));
    let mut summary = Summary { options, cells: cells.collect::<Result<_>>()?, rows, grouped_at };
    let has_direction = |cell: &Cell| cell.representative.iter().any(|&value| value != 0.0);
    if options.distance == Distance::Cosine && !summary.cells.iter().all(has_direction) {
        return Err(damaged());
    }
    summary.renumber_groups();
    Ok(summary)
}

fn decode_cell(mut bytes: &[u8], dim: usize, rows: u64) -> Result<Cell> {
    let [weight, scatter, representative_row, group] = take_words::<CELL_WORDS>(&mut bytes)?;
    let (mean, representative) = bytes.split_at(dim * size_of::<f64>());
    let cell = Cell {
        weight: f64::from_bits(weight),
        scatter: f64::from_bits(scatter),
        mean: mean.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(),
        representative_row,
        representative: representative.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        group: group.try_into().map_err(|_| damaged())?,
    };
    if is_possible(&cell, rows) { Ok(cell) } else { Err(damaged()) }
}

/// Whether a stream of `rows` valid rows could have made `cell`.
fn is_possible(cell: &Cell, rows: u64) -> bool {
    // Two coordinates differ by at most twice the largest magnitude. The square of 2 has a margin for rounding.
    let max_squared_distance = 4.1 * cell.mean.len() as f64 * f64::from(MAX_MAGNITUDE).powi(2);

    (MIN_WEIGHT..CELL_WEIGHT_LIMIT).contains(&cell.weight)
        && (0.0..=max_squared_distance * cell.weight).contains(&cell.scatter)
        && cell.representative_row < rows
        && cell.rounded_mean().all(is_valid)
        && cell.representative.iter().copied().all(is_valid)
}

fn cell_bytes(dim: usize) -> usize {
    CELL_WORDS * WORD_BYTES + dim * Cell::BYTES_PER_COORDINATE
}

/// Reads `N` words from the start of `bytes`, and moves past them.
fn take_words<const N: usize>(bytes: &mut &[u8]) -> Result<[u64; N]> {
    let head = bytes.split_off(..N * WORD_BYTES).ok_or_else(damaged)?;
    let words = head.as_chunks::<WORD_BYTES>().0;
    Ok(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
}

/// FNV-1a.
fn checksum(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xCBF2_9CE4_8422_2325;
    const PRIME: u64 = 0x100_0000_01B3;
    bytes.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}

fn damaged() -> Error {
    error!(InvalidData, "the saved summary is damaged or cut short")
}
