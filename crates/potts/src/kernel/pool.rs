//! Shares work between the calling thread and rayon's, without ever waiting for a thread to arrive.
//!
//! A scope waits until each of its jobs has run, which stalls in a pool that is busy with other work. Here the
//! caller always works, helpers join if they get there in time, and only those that joined are waited for.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use morula_base::threads::{Threads, lock};

type Job<'a> = &'a (dyn Fn(usize) + Sync);

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

#[derive(Default)]
struct Offer {
    job: Option<Job<'static>>,
    joined: usize,
    wanted: usize,
    /// Helpers that were called and have not come yet.
    on_their_way: usize,
    panic: Option<Box<dyn std::any::Any + Send>>,
}

#[derive(Default)]
struct Shared {
    offer: Mutex<Offer>,
    working: AtomicUsize,
}

/// The threads that one simulation may use. It runs one job at a time.
#[derive(Clone)]
pub struct ThreadPool {
    limit: usize,
    shared: Arc<Shared>,
}

/// Waits a little: by spinning at first, then by giving the core to whoever is being waited for.
pub(super) fn pause(rounds: &mut u32) {
    *rounds = rounds.saturating_add(1);
    if *rounds < 200 { std::hint::spin_loop() } else { std::thread::yield_now() }
}

impl ThreadPool {
    /// At most `threads`, and at most one a core; 0 asks for every core.
    pub fn new(threads: usize) -> Self {
        Self::exactly(if threads == 0 { *CORES } else { threads.min(*CORES) })
    }

    pub fn exactly(limit: usize) -> Self {
        Self { limit, shared: Arc::default() }
    }
}

impl Threads for ThreadPool {
    fn count(&self) -> usize {
        if self.limit == 1 { 1 } else { self.limit.min(rayon::current_num_threads()) }
    }

    fn run(&self, workers: usize, job: Job<'_>) {
        if workers <= 1 {
            return job(0);
        }
        // SAFETY: only the lifetime changes, and no helper uses the job after this function ends. `help` takes it and
        // counts itself in `working` under one lock. Below, with any panic caught, the offer is withdrawn under that
        // lock, and then `working` is waited down to 0.
        let lent = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let missing = {
            let mut offer = lock(&self.shared.offer);
            assert!(offer.job.is_none(), "a pool runs one job at a time");
            offer.job = Some(lent);
            offer.joined = 0;
            offer.wanted = workers - 1;
            let missing = offer.wanted.saturating_sub(offer.on_their_way);
            offer.on_their_way += missing;
            missing
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for _ in 0..missing {
                let shared = Arc::clone(&self.shared);
                rayon::spawn(move || help(&shared));
            }
            job(0);
        }));
        lock(&self.shared.offer).job = None;
        let mut rounds = 0;
        while self.shared.working.load(Ordering::Acquire) > 0 {
            pause(&mut rounds);
        }
        let helpers_panic = lock(&self.shared.offer).panic.take();
        if let Some(panic) = outcome.err().or(helpers_panic) {
            resume_unwind(panic);
        }
    }
}

fn help(shared: &Shared) {
    let mut offer = lock(&shared.offer);
    offer.on_their_way -= 1;
    let Some(job) = offer.job else { return };
    if offer.joined == offer.wanted {
        return;
    }
    offer.joined += 1;
    let worker = offer.joined;
    shared.working.fetch_add(1, Ordering::Relaxed);
    drop(offer);

    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(worker))) {
        lock(&shared.offer).panic = Some(panic);
    }
    shared.working.fetch_sub(1, Ordering::Release);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order() {
        assert_eq!(
            (&ThreadPool::exactly(4) as &dyn Threads).map(0..1000_u32, |n| n * 2),
            (0..1000).map(|n| n * 2).collect::<Vec<_>>()
        );
    }

    #[test]
    fn work_ends_in_a_pool_whose_other_threads_never_come() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (release, blocked) = std::sync::mpsc::channel::<()>();
        let (started, running) = std::sync::mpsc::channel();
        pool.spawn(move || {
            started.send(()).unwrap();
            let _ = blocked.recv();
        });
        running.recv().unwrap();
        assert_eq!(pool.install(|| (&ThreadPool::exactly(2) as &dyn Threads).map(0..100_u32, |n| n).len()), 100);
        drop(release);
    }
}
