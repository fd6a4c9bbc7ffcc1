//! The one way to index without a bounds check. The `checked` profile puts the check back.

use std::marker::PhantomData;

/// A borrowed slice that can be written through a shared reference.
pub struct Unchecked<'a, T> {
    start: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Clone for Unchecked<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Unchecked<'_, T> {}

impl<'a, T> Unchecked<'a, T> {
    #[inline(always)]
    pub fn new(slice: &'a mut [T]) -> Self {
        Unchecked { start: slice.as_mut_ptr(), length: slice.len(), borrow: PhantomData }
    }

    /// For a slice that is only read.
    #[inline(always)]
    pub fn reading(slice: &'a [T]) -> Self {
        Unchecked { start: slice.as_ptr().cast_mut(), length: slice.len(), borrow: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    /// A pointer to one item, through which `before` items before it and `after` after it may be reached too.
    ///
    /// # Safety
    /// All those items must exist.
    #[inline(always)]
    pub unsafe fn around(&self, index: usize, before: usize, after: usize) -> *mut T {
        debug_assert!(before <= index && index.saturating_add(after) < self.length, "an index is out of bounds");
        // SAFETY: the item exists, by this function's contract, so it lies in the borrowed slice.
        unsafe { self.start.add(index) }
    }

    /// # Safety
    /// The item must exist.
    #[inline(always)]
    pub unsafe fn at(&self, index: usize) -> *mut T {
        // SAFETY: the contract is that of `around`, for one item.
        unsafe { self.around(index, 0, 0) }
    }

    /// An address to prefetch. It need not be that of an item.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        self.start.wrapping_add(index)
    }
}

/// Asks for the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: every x86-64 processor has this instruction, and it never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// The same for all the lines of some values.
#[inline(always)]
pub fn prefetch_all<T>(first: *const T, count: usize) {
    let bytes = count * size_of::<T>();
    for offset in (0..bytes).step_by(64).chain(bytes.checked_sub(1)) {
        prefetch(first.wrapping_byte_add(offset));
    }
}
