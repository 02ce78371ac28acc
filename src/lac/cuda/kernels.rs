//! Generated from `kernels/lac` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{CudaKernel, DevicePointer, Module, kernel_arguments, module};

pub(crate) const NONE: u32 = 4294967295;
pub(crate) const MAX_PREFIX_ITEMS: u32 = 5;
pub(crate) const FIXED_POINT_ONE: f64 = 34359738368.0;
pub(crate) const WORD_BITS: u32 = 32;
pub(crate) const SHARED_BYTES_PER_ENTRY: u32 = 12;

/// See `vote.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Database {
    pub groups: DevicePointer<[u32; 4]>,
    pub starts: DevicePointer<u32>,
    pub tid_sets: DevicePointer<u32>,
    pub transactions: u32,
    pub words_per_set: u32,
}

const _: () = assert!(size_of::<Database>() == 32 && align_of::<Database>() == 8);

/// See `vote.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Mining {
    pub min_confidence: f64,
    pub classes: u32,
    pub class_bits: u32,
    pub entry_count: u32,
    pub window: u32,
}

const _: () = assert!(size_of::<Mining>() == 24 && align_of::<Mining>() == 8);

/// See `vote.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Prefix {
    pub items: [u32; 5],
}

const _: () = assert!(size_of::<Prefix>() == 20 && align_of::<Prefix>() == 4);

/// See `vote.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Vote {
    pub points: u64,
    pub rules: u64,
}

const _: () = assert!(size_of::<Vote>() == 16 && align_of::<Vote>() == 8);

kernel_arguments!(BuildTidSetsArguments { database: Database, class_bits: u32 });

kernel_arguments!(VoteArguments {
    mining: Mining,
    training: Database,
    tests: Database,
    prefixes: DevicePointer<Prefix>,
    min_supports: DevicePointer<u32>,
    votes: DevicePointer<Vote>,
});

/// The kernels of `vote.cu`.
pub(crate) mod vote {
    use super::*;

    static MODULE: Module = module!("lac_vote", "75");

    pub(crate) static BUILD_TID_SETS: CudaKernel<BuildTidSetsArguments> = CudaKernel::new(&MODULE, c"build_tid_sets");
    pub(crate) static VOTE: CudaKernel<VoteArguments> = CudaKernel::new(&MODULE, c"vote");
}

#[test]
fn every_kernel_has_the_parameters_of_its_ptx() {
    vote::BUILD_TID_SETS.assert_matches_ptx();
    vote::VOTE.assert_matches_ptx();
}
