//! A step's arithmetic in AVX2, with the processor flushing subnormal numbers, which would be many times slower.
//!
//! Compiled Rust must never run in that mode, so each loop is one block of assembly that sets and restores it. The
//! results have the bits of those in `portable`.

use std::arch::{asm, x86_64::_mm256_set1_ps};

use super::step::{LANES, Rule};

/// Flush results and operands, round to nearest, and mask all exceptions.
const FLUSHING_MXCSR: u32 = 0x9FC0;

/// Runs the `$body` in flushing mode for each vector of `$count` values, which are not none. In it, `{at}` counts the
/// bytes up to 0, so its pointers are to the ends of their arrays.
macro_rules! flushing_loop {
    ($count:expr, [$($body:literal),+ $(,)?], $($operands:tt)+) => {
        asm!(
            "push {mode}",
            "stmxcsr [rsp + 4]",
            "ldmxcsr [rsp]",
            "2:",
            $($body,)+
            "add {at}, 32",
            "jnz 2b",
            "ldmxcsr [rsp + 4]",
            "add rsp, 8",
            mode = const FLUSHING_MXCSR,
            at = inout(reg) ($count * size_of::<f32>()).wrapping_neg() => _,
            $($operands)+
        )
    };
}

/// Writes what each of `values` offers to one neighbour.
#[target_feature(enable = "avx2,fma")]
pub(super) fn shares(rule: &Rule, values: &[f32], shares: &mut [f32]) {
    let (groups, rest) = values.as_chunks::<LANES>();
    let (group_shares, rest_shares) = shares[..values.len()].as_chunks_mut::<LANES>();
    shares_of_groups(rule, groups, group_shares);
    if !rest.is_empty() {
        let mut last = [[0.0; LANES]];
        shares_of_groups(rule, &[padded(rest)], &mut last);
        rest_shares.copy_from_slice(&last[0][..rest.len()]);
    }
}

/// Gives `cells` their next values, and meanwhile fetches as many from `ahead` into the cache.
///
/// `around` has the neighbours' shares in the order of the angles, and reaches on to a whole number of vectors.
#[target_feature(enable = "avx2,fma")]
pub(super) fn advance(rule: &Rule, cells: &mut [f32], around: [&[f32]; 8], ahead: *const f32) {
    let (groups, rest) = cells.as_chunks_mut::<LANES>();
    advance_groups(rule, groups, around, ahead);
    if !rest.is_empty() {
        let mut last = [padded(rest)];
        advance_groups(rule, &mut last, around.map(|shares| &shares[groups.len() * LANES..]), ahead);
        rest.copy_from_slice(&last[0][..rest.len()]);
    }
}

fn padded(values: &[f32]) -> [f32; LANES] {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))
}

#[target_feature(enable = "avx2,fma")]
fn shares_of_groups(rule: &Rule, values: &[[f32; LANES]], shares: &mut [[f32; LANES]]) {
    if values.is_empty() {
        return;
    }
    // SAFETY: both arrays hold the vectors that the loop goes through, and it leaves the mode and the stack as they were.
    unsafe {
        flushing_loop!(
            values.len() * LANES,
            [
                "vmovups {value}, [{values} + {at}]",
                "vmulps {offered}, {value}, {diffusion}",
                "vmulps {offered}, {offered}, {share}",
                // A wall offers nothing.
                "vcmpeqps {value}, {value}, {wall}",
                "vandnps {offered}, {value}, {offered}",
                "vmovups [{shares} + {at}], {offered}",
            ],
            values = in(reg) values.as_ptr_range().end,
            shares = in(reg) shares[..values.len()].as_mut_ptr_range().end,
            diffusion = in(ymm_reg) _mm256_set1_ps(rule.rates.diffusion),
            share = in(ymm_reg) _mm256_set1_ps(rule.grid.share),
            wall = in(ymm_reg) _mm256_set1_ps(rule.grid.wall),
            value = out(ymm_reg) _,
            offered = out(ymm_reg) _,
        );
    }
}

#[target_feature(enable = "avx2,fma")]
fn advance_groups(rule: &Rule, cells: &mut [[f32; LANES]], around: [&[f32]; 8], ahead: *const f32) {
    if cells.is_empty() {
        return;
    }
    let count = cells.len() * LANES;
    let [e, ne, n, nw, w, sw, s, se] = around.map(|shares| shares[..count].as_ptr_range().end);
    // SAFETY: all arrays hold the vectors that the loop goes through, a prefetch may name any address, and the loop
    // leaves the mode and the stack as they were.
    unsafe {
        flushing_loop!(
            count,
            [
                "prefetcht1 [{ahead} + {at}]",
                // What the cell receives.
                "vmovups {total}, [{e} + {at}]",
                "vfmadd231ps {total}, {corners}, [{ne} + {at}]",
                "vaddps {total}, {total}, [{n} + {at}]",
                "vfmadd231ps {total}, {corners}, [{nw} + {at}]",
                "vaddps {total}, {total}, [{w} + {at}]",
                "vfmadd231ps {total}, {corners}, [{sw} + {at}]",
                "vaddps {total}, {total}, [{s} + {at}]",
                "vfmadd231ps {total}, {corners}, [{se} + {at}]",
                // What it keeps.
                "vmovups {value}, [{cells} + {at}]",
                "vmulps {kept}, {value}, {diffusion}",
                "vsubps {kept}, {value}, {kept}",
                "vaddps {total}, {kept}, {total}",
                "vfnmadd231ps {total}, {total}, {evaporation}",
                // A wall stays one.
                "vcmpeqps {value}, {value}, {wall}",
                "vblendvps {total}, {total}, {wall}, {value}",
                "vmovups [{cells} + {at}], {total}",
            ],
            cells = in(reg) cells.as_mut_ptr_range().end,
            ahead = in(reg) ahead.wrapping_add(count),
            e = in(reg) e,
            ne = in(reg) ne,
            n = in(reg) n,
            nw = in(reg) nw,
            w = in(reg) w,
            sw = in(reg) sw,
            s = in(reg) s,
            se = in(reg) se,
            corners = in(ymm_reg) _mm256_set1_ps(rule.grid.corners),
            diffusion = in(ymm_reg) _mm256_set1_ps(rule.rates.diffusion),
            evaporation = in(ymm_reg) _mm256_set1_ps(rule.rates.evaporation),
            wall = in(ymm_reg) _mm256_set1_ps(rule.grid.wall),
            total = out(ymm_reg) _,
            value = out(ymm_reg) _,
            kept = out(ymm_reg) _,
        );
    }
}
