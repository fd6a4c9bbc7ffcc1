//! Which vector instructions this process uses. No result depends on it.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

/// The widest that the processor has, up to what `MORULA_SIMD` allows. `None` is plain code.
static CHOSEN: LazyLock<Option<Level>> = LazyLock::new(|| {
    let allowed = match std::env::var("MORULA_SIMD").unwrap_or_default().to_lowercase().as_str() {
        "off" | "0" | "false" => 0,
        "128" => 128,
        "512" => 512,
        // Where it was measured, more bits gained little or nothing, and on some processors lost.
        _ => 256,
    };
    available().into_iter().find(|&level| bits(level) <= allowed)
});

/// Those that this processor has, the widest first.
pub fn available() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels =
        [best.as_avx512().map(Level::Avx512), best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [(cfg!(any(target_arch = "aarch64", target_arch = "wasm32")) && !best.is_fallback()).then_some(best)];
    levels.into_iter().flatten().collect()
}

fn bits(level: Level) -> u32 {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => 512,
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => 256,
        _ => 128,
    }
}

#[inline]
pub fn chosen() -> Option<Level> {
    *CHOSEN
}

/// The same, or else what every processor of this family has.
#[inline]
pub fn level() -> Level {
    chosen().unwrap_or(Level::baseline())
}

/// As `MORULA_SIMD` and a run's report have it.
pub fn name() -> String {
    chosen().map_or("off".into(), |level| bits(level).to_string())
}

/// Evaluates a block of plain loops, which the compiler turns into the chosen vectors. It fuses and reorders no
/// arithmetic, so the bits are the same. What the block calls must be inlined to share in it.
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::simd::with_wide_vectors(
            #[inline(always)]
            move || $work,
        )
    };
}

#[doc(hidden)]
#[inline(always)]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    match chosen() {
        #[cfg(target_arch = "x86_64")]
        Some(Level::Avx512(simd)) => simd.vectorize(work),
        #[cfg(target_arch = "x86_64")]
        Some(Level::Avx2(simd)) => simd.vectorize(work),
        _ => work(),
    }
}

/// Where a number first is among sixteen, or 64 if it is not. So few are not worth choosing instructions for.
#[inline(always)]
pub fn position(values: [u32; 16], wanted: u32) -> usize {
    dispatch!(Level::baseline(), simd => u32x16::load_array(simd, values).simd_eq(wanted).to_bitmask()).trailing_zeros()
        as usize
}
