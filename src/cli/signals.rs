//! Ctrl-C, a batch system's request to end, and the limit on a file's size.
//!
//! Where a handler cannot be set the signal just ends the process, and the last checkpoint stays whole.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::SigId;
use signal_hook::consts::{SIGINT, SIGTERM};

/// Holds its handlers until it is dropped, since the command may be one call of a longer process.
pub struct Interruption {
    is_asked: Arc<AtomicBool>,
    handlers: Vec<SigId>,
    #[cfg(unix)]
    _insistence: Option<unix::Insistence>,
}

impl Interruption {
    /// `reserved` is the memory that the command is yet to take.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn catch(reserved: u64) -> Interruption {
        let is_asked = Arc::new(AtomicBool::new(false));
        let catch = |signal| signal_hook::flag::register(signal, Arc::clone(&is_asked)).ok();
        Interruption {
            handlers: [SIGINT, SIGTERM].into_iter().filter_map(catch).collect(),
            is_asked,
            #[cfg(unix)]
            _insistence: unix::Insistence::watch(reserved),
        }
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.is_asked
    }

    pub fn is_asked(&self) -> bool {
        self.is_asked.load(Ordering::Relaxed)
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        for handler in self.handlers.drain(..) {
            signal_hook::low_level::unregister(handler);
        }
    }
}

/// Makes a write past `ulimit -f` fail with an error. Otherwise its signal ends the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
    }
}

#[cfg(unix)]
mod unix {
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::{Handle, Signals};

    /// Signals within this time are one request: `timeout` sends one to the process and one to its group.
    const ONE_REQUEST: Duration = Duration::from_secs(1);

    /// With room for this many threads, one more is not missed.
    const AMPLE_THREADS: usize = 8;

    /// Ends the process at a second request, even in the middle of a long step.
    pub struct Insistence(Handle);

    impl Insistence {
        pub fn watch(reserved: u64) -> Option<Insistence> {
            // Under a tight `ulimit -v` the run has more need of a thread's address space.
            if morula_scene::memory::spare_threads(reserved) < AMPLE_THREADS {
                return None;
            }
            let mut signals = Signals::new([SIGINT, SIGTERM]).ok()?;
            let handle = signals.handle();
            let listen = move || {
                let mut first = None;
                for _ in signals.forever() {
                    if first.get_or_insert_with(Instant::now).elapsed() > ONE_REQUEST {
                        signal_hook::low_level::exit(crate::cli::INTERRUPTED.into());
                    }
                }
            };
            std::thread::Builder::new().spawn(listen).ok()?;
            Some(Insistence(handle))
        }
    }

    impl Drop for Insistence {
        fn drop(&mut self) {
            self.0.close();
        }
    }
}
