//! Generated from `kernels/nqueens` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{CudaKernel, DevicePointer, Module, kernel_arguments, module};

pub(crate) const WARP: u32 = 32;
pub(crate) const MAX_LIST_SIZE: u32 = 57600;
pub(crate) const LISTS_PER_BLOCK: u32 = 3;
pub(crate) const KEY_ALIGNMENT: u32 = 8;
pub(crate) const ENTRY_BYTES: u32 = 128;
pub(crate) const CHUNK_BITS: u32 = 6;
pub(crate) const MIN_CHUNKS: u32 = 4;
pub(crate) const GROUP_ENTRIES: u32 = 8;
pub(crate) const MAX_COUNT_THREADS: u32 = 512;
pub(crate) const RESIDENT_COUNT_THREADS: u32 = 1024;

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Squares {
    pub keys: [[u64; 20]; 20],
    pub allowed: [u32; 20],
    pub board_row: [u8; 20],
    pub board_column: [u8; 20],
}

const _: () = assert!(size_of::<Squares>() == 3320 && align_of::<Squares>() == 8);

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Dimensions {
    pub columns: u32,
    pub quarter_rows: [u32; 4],
}

const _: () = assert!(size_of::<Dimensions>() == 20 && align_of::<Dimensions>() == 4);

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct QuarterTables {
    pub keys: DevicePointer<u64>,
    pub lengths: [DevicePointer<u8>; 4],
    pub first_key: [u32; 4],
    pub stride: [u32; 4],
}

const _: () = assert!(size_of::<QuarterTables>() == 72 && align_of::<QuarterTables>() == 8);

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Halves {
    pub columns: u32,
    pub shared_bits: u32,
    pub quarter_rows: [u32; 4],
    pub open_columns: [u32; 2],
    pub diagonal_columns: [[u32; 40]; 2],
}

const _: () = assert!(size_of::<Halves>() == 352 && align_of::<Halves>() == 4);

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Counters {
    pub units_taken: u64,
    pub solutions: u64,
}

const _: () = assert!(size_of::<Counters>() == 16 && align_of::<Counters>() == 8);

/// See `arguments.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Work {
    pub lists: DevicePointer<u64>,
    pub counters: DevicePointer<Counters>,
    pub list_capacity: u32,
    pub first_unit: u32,
    pub unit_stride: u32,
    pub unit_count: u32,
}

const _: () = assert!(size_of::<Work>() == 32 && align_of::<Work>() == 8);

kernel_arguments!(FillTablesArguments { squares: Squares, dimensions: Dimensions, tables: QuarterTables });

kernel_arguments!(CountUnitsArguments { halves: Halves, tables: QuarterTables, work: Work });

/// The kernels of `count.cu`.
pub(crate) mod count {
    use super::*;

    static MODULE: Module = module!("nqueens_count", "75");

    pub(crate) static FILL_TABLES: CudaKernel<FillTablesArguments> = CudaKernel::new(&MODULE, c"fill_tables");
    pub(crate) static COUNT_UNITS: CudaKernel<CountUnitsArguments> = CudaKernel::new(&MODULE, c"count_units");
}

#[test]
fn every_kernel_has_the_parameters_of_its_ptx() {
    count::FILL_TABLES.assert_matches_ptx();
    count::COUNT_UNITS.assert_matches_ptx();
}
