//! Sharing work between threads, in ways whose result does not depend on their number.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The threads that one simulation may use.
pub trait Threads: Sync {
    fn count(&self) -> usize;

    /// Calls `job(0)` here, and `job(1)` to `job(workers - 1)` on the helpers that come before it returns.
    fn run(&self, workers: usize, job: &(dyn Fn(usize) + Sync));
}

/// The calling thread alone.
pub struct OneThread;

impl Threads for OneThread {
    fn count(&self) -> usize {
        1
    }

    fn run(&self, _: usize, job: &(dyn Fn(usize) + Sync)) {
        job(0);
    }
}

impl dyn Threads + '_ {
    /// Does `work` on each item, in any order. An item should be worth some tens of microseconds.
    pub fn for_each<T>(&self, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let count = items.size_hint().1.unwrap_or(usize::MAX);
        if count <= 1 || self.count() == 1 {
            return items.for_each(work);
        }
        let items = Mutex::new(items);
        let next = || lock(&items).next();
        self.run(self.count().min(count), &|_| std::iter::from_fn(next).for_each(&work));
    }

    /// The results of `work`, in the order of the items.
    pub fn map<T, R: Send>(
        &self,
        items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<Option<R>> = (0..items.len()).map(|_| None).collect();
        self.for_each(items.zip(&mut results), |(item, result)| *result = Some(work(item)));
        results.into_iter().flatten().collect()
    }
}

/// A panic is passed on by [`Threads::run`], so poisoning adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
