//! Products of 16-bit integer vectors, of which a core makes up to twice as many as of `f32` ones.

use crate::runtime::simd::Simd;

/// The rows whose products are made together.
pub(super) const GROUP_ROWS: usize = 12;
/// Centres in a panel.
pub(super) const PANEL_CENTRES: usize = 32;
/// Maximum number of centres whose products are made together.
pub(super) const STRIP_CENTRES: usize = 256;

/// Two neighbouring coordinates.
pub(super) type Pair = [i16; 2];
/// A pair of each centre of a panel.
pub(super) type PanelLine = [Pair; PANEL_CENTRES];
/// For each row of a group, its product with each centre of a strip.
pub(super) type Products = [[i32; STRIP_CENTRES]; GROUP_ROWS];

/// Rows and centres of `pairs` pairs. No product overflows.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    /// [`GROUP_ROWS`] rows, `row_stride` apart.
    pub rows: &'a [Pair],
    pub row_stride: usize,
    /// `pairs` lines for each panel.
    pub panels: &'a [PanelLine],
    pub centres: usize,
    pub pairs: usize,
}

pub(super) fn multiply(operands: Operands<'_>, products: &mut Products) {
    let Operands { rows, row_stride, panels, centres, pairs } = operands;
    assert!(pairs <= row_stride && rows.len() >= GROUP_ROWS * row_stride);
    assert!(centres <= STRIP_CENTRES && panels.len() >= centres.div_ceil(PANEL_CENTRES) * pairs);

    match Simd::best() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the processor has these instructions, and the sizes have been checked.
        Simd::Avx512 if is_x86_feature_detected!("avx512vnni") => unsafe { x86::with_vnni(operands, products) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        Simd::Avx512 => unsafe { x86::with_avx512(operands, products) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        Simd::Avx2 => unsafe { x86::with_avx2(operands, products) },
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        Simd::Neon => unsafe { multiply_tiles::<arm::Neon, 6, 4>(operands, products) },
        // SAFETY: as above.
        Simd::Portable => unsafe { multiply_tiles::<[i32; 4], 2, 4>(operands, products) },
    }
}

/// A vector of sums, one for each of `LANES` centres. Its functions need its instruction set, and valid pointers.
trait Sums: Copy {
    const LANES: usize;
    /// A pair of each of the centres.
    type Pairs: Copy;

    unsafe fn zero() -> Self;
    unsafe fn load(pairs: *const Pair) -> Self::Pairs;
    unsafe fn add_products(self, row: Pair, centres: Self::Pairs) -> Self;
    unsafe fn store(self, target: *mut i32);
}

/// # Safety
/// The processor has the instructions of `S`, and `multiply` has checked the sizes.
#[inline(always)]
unsafe fn multiply_tiles<S: Sums, const ROWS: usize, const VECTORS: usize>(
    operands: Operands<'_>,
    products: &mut Products,
) {
    const { assert!(GROUP_ROWS.is_multiple_of(ROWS) && PANEL_CENTRES.is_multiple_of(VECTORS * S::LANES)) };
    for first_centre in (0..operands.centres).step_by(VECTORS * S::LANES) {
        for first_row in (0..GROUP_ROWS).step_by(ROWS) {
            // SAFETY: the tile lies within the group and within one panel.
            unsafe {
                if operands.centres - first_centre <= S::LANES {
                    multiply_tile::<S, ROWS, 1>(operands, first_row, first_centre, products);
                } else {
                    multiply_tile::<S, ROWS, VECTORS>(operands, first_row, first_centre, products);
                }
            }
        }
    }
}

/// A tile's sums stay in registers.
#[inline(always)]
unsafe fn multiply_tile<S: Sums, const ROWS: usize, const VECTORS: usize>(
    operands: Operands<'_>,
    first_row: usize,
    first_centre: usize,
    products: &mut Products,
) {
    let rows = operands.rows[first_row * operands.row_stride..].as_ptr();
    let panel = &operands.panels[first_centre / PANEL_CENTRES * operands.pairs..][..operands.pairs];
    // SAFETY: the caller's promise covers the instructions and every offset.
    unsafe {
        let mut sums = [[S::zero(); VECTORS]; ROWS];
        for (pair, line) in panel.iter().enumerate() {
            let line = line.as_ptr().add(first_centre % PANEL_CENTRES);
            let mut centres = [S::load(line); VECTORS];
            for (vector, centres) in centres.iter_mut().enumerate() {
                *centres = S::load(line.add(vector * S::LANES));
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let row_pair = *rows.add(row * operands.row_stride + pair);
                for vector in 0..VECTORS {
                    sums[vector] = sums[vector].add_products(row_pair, centres[vector]);
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            for (vector, sums) in sums.iter().enumerate() {
                sums.store(products[first_row + row].as_mut_ptr().add(first_centre + vector * S::LANES));
            }
        }
    }
}

impl Sums for [i32; 4] {
    const LANES: usize = 4;
    type Pairs = [Pair; 4];

    #[inline(always)]
    unsafe fn zero() -> Self {
        [0; 4]
    }

    #[inline(always)]
    unsafe fn load(pairs: *const Pair) -> Self::Pairs {
        // SAFETY: the trait's condition.
        unsafe { pairs.cast::<Self::Pairs>().read() }
    }

    #[inline(always)]
    unsafe fn add_products(mut self, row: Pair, centres: Self::Pairs) -> Self {
        for (sum, centre) in self.iter_mut().zip(centres) {
            *sum += i32::from(row[0]) * i32::from(centre[0]) + i32::from(row[1]) * i32::from(centre[1]);
        }
        self
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut i32) {
        // SAFETY: the trait's condition.
        unsafe { target.cast::<Self>().write(self) }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Operands, Pair, Products, Sums, multiply_tiles};

    /// Declares a vector of sums, and the function that multiplies with it.
    macro_rules! sums {
        ($name:ident($vector:ty), $function:ident, $features:literal, $rows:literal rows,
         |$sums:ident, $row:ident, $centres:ident| $add_products:expr) => {
            #[derive(Clone, Copy)]
            struct $name($vector);

            impl Sums for $name {
                const LANES: usize = size_of::<$vector>() / size_of::<i32>();
                type Pairs = $vector;

                #[inline(always)]
                unsafe fn zero() -> Self {
                    // SAFETY: zero bits are a vector of zeros.
                    Self(unsafe { std::mem::zeroed() })
                }

                #[inline(always)]
                unsafe fn load(pairs: *const Pair) -> $vector {
                    // SAFETY: the trait's condition.
                    unsafe { pairs.cast::<$vector>().read_unaligned() }
                }

                #[inline(always)]
                unsafe fn add_products(self, row: Pair, $centres: $vector) -> Self {
                    let $sums = self.0;
                    let $row: i32 = bytemuck::cast(row);
                    // SAFETY: the trait's condition.
                    Self(unsafe { $add_products })
                }

                #[inline(always)]
                unsafe fn store(self, target: *mut i32) {
                    // SAFETY: the trait's condition.
                    unsafe { target.cast::<$vector>().write_unaligned(self.0) }
                }
            }

            #[target_feature(enable = $features)]
            pub(super) unsafe fn $function(operands: Operands<'_>, products: &mut Products) {
                // SAFETY: the caller's promise.
                unsafe { multiply_tiles::<$name, $rows, 2>(operands, products) }
            }
        };
    }

    sums!(Avx2(__m256i), with_avx2, "avx2", 6 rows, |sums, row, centres| {
        _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_set1_epi32(row), centres))
    });
    sums!(Avx512(__m512i), with_avx512, "avx512f,avx512bw", 12 rows, |sums, row, centres| {
        _mm512_add_epi32(sums, _mm512_madd_epi16(_mm512_set1_epi32(row), centres))
    });
    sums!(Vnni(__m512i), with_vnni, "avx512f,avx512bw,avx512vnni", 12 rows, |sums, row, centres| {
        _mm512_dpwssd_epi32(sums, centres, _mm512_set1_epi32(row))
    });
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use super::{Pair, Sums};

    #[derive(Clone, Copy)]
    pub(super) struct Neon(int32x4_t);

    impl Sums for Neon {
        const LANES: usize = 4;
        /// The first and the second coordinates apart.
        type Pairs = int16x4x2_t;

        #[inline(always)]
        unsafe fn zero() -> Self {
            // SAFETY: the trait's condition.
            Self(unsafe { vdupq_n_s32(0) })
        }

        #[inline(always)]
        unsafe fn load(pairs: *const Pair) -> Self::Pairs {
            // SAFETY: the trait's condition.
            unsafe { vld2_s16(pairs.cast()) }
        }

        #[inline(always)]
        unsafe fn add_products(self, row: Pair, centres: Self::Pairs) -> Self {
            // SAFETY: the trait's condition.
            Self(unsafe { vmlal_n_s16(vmlal_n_s16(self.0, centres.0, row[0]), centres.1, row[1]) })
        }

        #[inline(always)]
        unsafe fn store(self, target: *mut i32) {
            // SAFETY: the trait's condition.
            unsafe { vst1q_s32(target, self.0) }
        }
    }
}
