//! The instruction sets, and small operations on eight 32-bit lanes.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u8x32, u32x4, u32x8};

/// An instruction set that the sweep is compiled for.
pub trait Token: Simd {
    /// # Safety
    /// Features.
    unsafe fn assume() -> Self;
}

macro_rules! token {
    ($name:ident) => {
        impl Token for fearless_simd::$name {
            #[inline(always)]
            unsafe fn assume() -> Self {
                // SAFETY: Features, from the caller.
                #[allow(unused_unsafe, reason = "it is safe where the whole program has these features")]
                unsafe {
                    Self::assume_supported()
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
token!(Avx512);
#[cfg(target_arch = "x86_64")]
token!(Avx2);
#[cfg(target_arch = "x86_64")]
token!(Sse4_2);
#[cfg(target_arch = "aarch64")]
token!(Neon);
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
token!(WasmSimd128);

/// # Safety
/// Four numbers must be there to read.
#[inline(always)]
pub unsafe fn read_four<S: Simd>(simd: S, from: *const u32) -> u32x4<S> {
    // SAFETY: from the caller.
    u32x4::load_array(simd, unsafe { from.cast::<[u32; 4]>().read() })
}

/// # Safety
/// Eight numbers must be there to read.
#[inline(always)]
pub unsafe fn read_eight<S: Simd>(simd: S, from: *const u32) -> u32x8<S> {
    // SAFETY: from the caller.
    u32x8::load_array(simd, unsafe { from.cast::<[u32; 8]>().read() })
}

/// All sums wrap round, so the sign is only in how one is read.
#[inline(always)]
pub fn load<S: Simd>(simd: S, eight: &[i32; 8]) -> u32x8<S> {
    fearless_simd::i32x8::load_array_ref(simd, eight).bitcast()
}

#[inline(always)]
pub fn sum<S: Simd>(lanes: u32x8<S>) -> i32 {
    lanes.reduce_sum() as i32
}

#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x8<S>) -> u32 {
    mask.to_bitmask() as u32
}

/// The value in the lanes of the mask, and 0 in the others.
#[inline(always)]
pub fn only<S: Simd>(mask: mask32x8<S>, value: u32x8<S>) -> u32x8<S> {
    mask.to_vector().bitcast::<u32x8<S>>() & value
}

/// For each lane, the entry that its lowest three bits name.
#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: u32x8<S>, places: u32x8<S>) -> u32x8<S> {
    // The portable shuffle is of bytes, which takes several instructions where these processors have one.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::_mm256_permutevar8x32_epi32;
        let [table, places] = [table, places].map(|lanes| u32x8::load_array(avx2, *lanes).into());
        // SAFETY: the token shows that the processor has the instruction.
        let found: u32x8<_> = unsafe { _mm256_permutevar8x32_epi32(table, places) }.simd_into(avx2);
        return u32x8::load_array(simd, *found);
    }
    let lowest_bytes = u8x32::from_fn(simd, |byte| byte as u8 & 12);
    let bytes = ((places & 7) << 2).swizzle_dyn_within_blocks(lowest_bytes) | 0x0302_0100;
    table.swizzle_dyn(bytes.to_bytes())
}
