//! The order in which slabs take their turns.
//!
//! Even and odd slabs alternate round a ring. A slab may take its next turn once both its neighbours have had theirs,
//! so neighbours never run together, there is no barrier, and every valid order gives the same result. A worker keeps
//! to its own stretch of the ring, whose sites are in its cache, and helps elsewhere when that would leave it idle.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use morula_base::threads::Threads;

use super::pool::pause;

/// Pauses before a worker takes a turn from one that is present.
const PATIENCE: u32 = 400;

/// Twice the turns that a slab has had, plus one while it runs. Alone in its cache line.
#[derive(Default)]
#[repr(align(128))]
struct Progress(AtomicU32);

struct Ring {
    progress: Vec<Progress>,
    turns: u32,
    present: Vec<AtomicBool>,
    abandoned: AtomicBool,
}

/// Calls `turn(slab)` `turns` times for each of an even number of slabs, never at once for one slab or two neighbours.
pub fn take_turns(threads: &dyn Threads, slabs: usize, turns: u32, turn: impl Fn(usize) + Sync) {
    assert!(slabs >= 2 && slabs.is_multiple_of(2), "even and odd slabs alternate round the ring");
    let workers = threads.count().min(slabs / 2).max(1);
    let ring = Ring {
        progress: (0..slabs).map(|_| Progress::default()).collect(),
        turns,
        present: (0..workers).map(|_| AtomicBool::new(false)).collect(),
        abandoned: AtomicBool::new(false),
    };
    threads.run(workers, &|worker| ring.work(worker, &turn));
}

/// The same order, for a term that has to stop all slabs between turns: one turn of each even slab, or of each odd one.
pub fn take_round(threads: &dyn Threads, slabs: usize, round: u32, turn: impl Fn(usize) + Sync) {
    assert!(slabs.is_multiple_of(2), "even and odd slabs alternate round the ring");
    threads.for_each((round as usize % 2..slabs).step_by(2), turn);
}

/// Frees the other workers if a turn panics.
struct Watch<'a>(&'a AtomicBool);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Ordering::Relaxed);
    }
}

impl Ring {
    fn state(&self, slab: usize) -> u32 {
        self.progress[slab].0.load(Ordering::Acquire)
    }

    fn stretch(&self, worker: usize) -> Range<usize> {
        let slabs = self.progress.len();
        let workers = self.present.len();
        worker * slabs / workers..(worker + 1) * slabs / workers
    }

    /// The slab's state, if it can take a turn now.
    fn ready(&self, slab: usize) -> Option<u32> {
        let state = self.state(slab);
        let is_running = state % 2 == 1;
        if is_running || state == 2 * self.turns {
            return None;
        }
        let count = self.progress.len();
        let needed = state + 2 * (slab as u32 % 2);
        let neighbours_are_done = [slab + count - 1, slab + 1].iter().all(|other| self.state(other % count) >= needed);
        neighbours_are_done.then_some(state)
    }

    /// The slab to run next, and its state.
    fn choose(&self, slabs: Range<usize>) -> Option<(usize, u32)> {
        let mut ready = slabs.clone().filter_map(|slab| Some((slab, self.ready(slab)?)));
        // A long stretch does not fit the cache: going deep at one end keeps a few slabs there for several turns.
        if slabs.len() > 16 {
            ready.next()
        } else {
            ready.min_by_key(|&(slab, state)| (state + slab as u32 % 2, !self.is_outer(slab, &slabs)))
        }
    }

    /// Another worker may be waiting for such a slab.
    fn is_outer(&self, slab: usize, stretch: &Range<usize>) -> bool {
        slab == stretch.start || slab + 1 == stretch.end
    }

    fn work(&self, worker: usize, turn: &impl Fn(usize)) {
        let _watch = Watch(&self.abandoned);
        self.present[worker].store(true, Ordering::Relaxed);
        let mut idle = 0;
        loop {
            let open = |&other: &usize| idle > PATIENCE || !self.present[other].load(Ordering::Relaxed);
            let elsewhere = || (0..self.present.len()).filter(open).find_map(|other| self.choose(self.stretch(other)));
            if let Some((slab, state)) = self.choose(self.stretch(worker)).or_else(elsewhere) {
                let Progress(progress) = &self.progress[slab];
                if progress.compare_exchange(state, state + 1, Ordering::Acquire, Ordering::Relaxed).is_ok() {
                    turn(slab);
                    progress.store(state + 2, Ordering::Release);
                    idle = 0;
                }
                continue;
            }
            let mut from_own =
                (0..self.progress.len()).map(|slab| (slab + self.stretch(worker).start) % self.progress.len());
            // A turn that is under way is finished by whoever claimed it.
            if self.abandoned.load(Ordering::Relaxed) || from_own.all(|slab| self.state(slab) + 1 >= 2 * self.turns) {
                return;
            }
            pause(&mut idle);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_turn_comes_between_those_of_its_neighbours() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        for (workers, slabs) in [(1, 4), (2, 4), (5, 10), (2, 40), (64, 6)] {
            let done: Vec<AtomicU32> = (0..slabs).map(|_| AtomicU32::new(0)).collect();
            let turn = |slab: usize| {
                let wanted = done[slab].load(Ordering::SeqCst) + slab as u32 % 2;
                std::thread::yield_now();
                assert!(
                    [slab + slabs - 1, slab + 1]
                        .iter()
                        .all(|other| done[other % slabs].load(Ordering::SeqCst) == wanted)
                );
                done[slab].fetch_add(1, Ordering::SeqCst);
            };
            pool.install(|| take_turns(&crate::pool::ThreadPool::exactly(workers), slabs, 50, turn));
            assert!(done.iter().all(|turns| turns.load(Ordering::SeqCst) == 50));
        }
    }

    #[test]
    #[should_panic(expected = "a host's term")]
    fn a_panic_in_a_turn_is_passed_on_and_hangs_nobody() {
        take_turns(&crate::pool::ThreadPool::exactly(2), 8, 50, |slab| assert!(slab != 5, "a host's term"));
    }
}
