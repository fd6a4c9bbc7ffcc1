//! The order in which slabs take their turns.
//!
//! The slabs form a ring, and belong to its *phases* in rotation; with two, those are the even slabs and the odd. A
//! slab's neighbours are those on both sides up to the next of its own phase. It may take its next turn once they have
//! had theirs, so neighbours never run together, there is no barrier, and every valid order gives the same result. A
//! worker keeps to its own stretch of the ring, whose sites are in its cache, and helps elsewhere when that would leave
//! it idle.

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
    phases: usize,
    turns: u32,
    present: Vec<AtomicBool>,
    abandoned: AtomicBool,
}

/// Calls `turn(slab)` `turns` times for each slab, never at once for one slab or two neighbours.
pub fn take_turns(threads: &dyn Threads, slabs: usize, phases: usize, turns: u32, turn: impl Fn(usize) + Sync) {
    assert!(slabs >= phases && slabs.is_multiple_of(phases), "the phases go round the ring in rotation");
    let workers = threads.count().min(slabs / phases).max(1);
    let ring = Ring {
        progress: (0..slabs).map(|_| Progress::default()).collect(),
        phases,
        turns,
        present: (0..workers).map(|_| AtomicBool::new(false)).collect(),
        abandoned: AtomicBool::new(false),
    };
    threads.run(workers, &|worker| ring.work(worker, &turn));
}

/// The same order, for a term that has to stop all slabs between turns: one turn of each slab of a phase.
pub fn take_round(threads: &dyn Threads, slabs: usize, phases: usize, round: usize, turn: impl Fn(usize) + Sync) {
    assert!(slabs.is_multiple_of(phases), "the phases go round the ring in rotation");
    threads.for_each((round % phases..slabs).step_by(phases), turn);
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
        let phase = slab % self.phases;
        // Those of an earlier phase go first.
        let is_done = |other: usize, is_earlier: bool| self.state(other % count) >= state + 2 * u32::from(is_earlier);
        let are_done = |apart: usize| {
            is_done(slab + count - apart, apart <= phase) && is_done(slab + apart, phase + apart >= self.phases)
        };
        (1..self.phases).all(are_done).then_some(state)
    }

    /// The slab to run next, and its state.
    fn choose(&self, slabs: Range<usize>) -> Option<(usize, u32)> {
        let mut ready = slabs.clone().filter_map(|slab| Some((slab, self.ready(slab)?)));
        // A long stretch does not fit the cache: going deep at one end keeps a few slabs there for several turns.
        if slabs.len() > 16 {
            ready.next()
        } else {
            ready.min_by_key(|&(slab, state)| (state, slab % self.phases, !self.is_outer(slab, &slabs)))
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
        for (workers, slabs, phases) in
            [(1, 4, 2), (2, 4, 2), (5, 10, 2), (2, 40, 2), (64, 6, 2), (2, 6, 3), (5, 16, 8)]
        {
            let done: Vec<AtomicU32> = (0..slabs).map(|_| AtomicU32::new(0)).collect();
            let turn = |slab: usize| {
                let own = done[slab].load(Ordering::SeqCst);
                std::thread::yield_now();
                for other in (1..phases).flat_map(|apart| [slab + slabs - apart, slab + apart]) {
                    let wanted = own + u32::from(other % phases < slab % phases);
                    assert_eq!(done[other % slabs].load(Ordering::SeqCst), wanted);
                }
                done[slab].fetch_add(1, Ordering::SeqCst);
            };
            pool.install(|| take_turns(&crate::pool::ThreadPool::exactly(workers), slabs, phases, 50, turn));
            assert!(done.iter().all(|turns| turns.load(Ordering::SeqCst) == 50));
        }
    }

    #[test]
    #[should_panic(expected = "a host's term")]
    fn a_panic_in_a_turn_is_passed_on_and_hangs_nobody() {
        take_turns(&crate::pool::ThreadPool::exactly(2), 8, 2, 50, |slab| assert!(slab != 5, "a host's term"));
    }
}
