//! Large arrays of zeros that take no memory until they are written, and then in huge pages where the system has them.

use std::ops::{Deref, DerefMut, Range};

const HUGE_PAGE: usize = 2 << 20;

pub struct Array<T> {
    store: Vec<T>,
    /// The part of the store that starts at a huge page's boundary.
    used: Range<usize>,
}

impl<T: Clone + Default> Array<T> {
    pub fn zeroed(length: usize) -> Array<T> {
        let bytes = length * size_of::<T>();
        if bytes < HUGE_PAGE / 8 || cfg!(not(target_os = "linux")) {
            return Array { store: vec![T::default(); length], used: 0..length };
        }
        let whole_pages = bytes.next_multiple_of(HUGE_PAGE);
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let mut store = vec![T::default(); (whole_pages + HUGE_PAGE) / size_of::<T>()];
        let start = (store.as_ptr().addr().next_multiple_of(HUGE_PAGE) - store.as_ptr().addr()) / size_of::<T>();
        #[cfg(target_os = "linux")]
        crate::kernel::ask_for_huge_pages(&mut store[start..][..whole_pages / size_of::<T>()]);
        Array { store, used: start..start + length }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.store[self.used.clone()]
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.store[self.used.clone()]
    }
}
