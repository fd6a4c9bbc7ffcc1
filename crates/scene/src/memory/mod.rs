//! How much memory there is, and how much a scene needs.

mod cgroup;
mod estimate;

use std::path::Path;
use std::sync::LazyLock;

use self::cgroup::Cgroup;
pub use self::estimate::Estimate;

/// The address space of one thread: its stack, and the arena that glibc sets aside for it.
const THREAD_BYTES: u64 = 66 << 20;

/// WebAssembly addresses 4 GiB and allocates under 2 at once. A run gets half, which leaves room for copies of it.
const OF_WEBASSEMBLY: Option<u64> = if cfg!(target_arch = "wasm32") { Some(2 << 30) } else { None };

/// What bounds this process's memory, in bytes.
struct Limits {
    machine: Option<u64>,
    /// `ulimit -v`.
    address_space: Option<u64>,
    /// `ulimit -d`.
    data: Option<u64>,
    cgroups: Vec<Cgroup>,
}

static LIMITS: LazyLock<Limits> = LazyLock::new(|| {
    let [address_space, data] = resource_limits();
    let machine = OF_WEBASSEMBLY.or_else(of_machine);
    let mut cgroups = Cgroup::limiting(&read("/proc/self/cgroup"), Path::new("/sys/fs/cgroup"));
    // Version 1 writes "no limit" as a huge number.
    cgroups.retain(|cgroup| machine.is_none_or(|machine| cgroup.limit < machine));
    Limits { machine, address_space, data, cgroups }
});

/// The memory that this process may use, in bytes.
pub fn available() -> u64 {
    let own = [LIMITS.machine, LIMITS.address_space, LIMITS.data];
    own.into_iter().flatten().chain(LIMITS.cgroups.iter().map(|cgroup| cgroup.limit)).min().unwrap_or(u64::MAX)
}

/// The bytes that this process can still take before it meets a limit. Only Linux says; it costs a few small reads.
pub fn room() -> Option<u64> {
    let machine = read("/proc/meminfo");
    let free = kibibytes(&machine, "MemAvailable:")? + kibibytes(&machine, "SwapFree:").unwrap_or(0);
    Some(LIMITS.cgroups.iter().map(Cgroup::room).chain(room_to_map()).fold(free, u64::min))
}

/// How many more threads take no more than half of the address space that is left beside `reserved` bytes.
pub fn spare_threads(reserved: u64) -> usize {
    room_to_map().map_or(usize::MAX, |room| (room.saturating_sub(reserved) / 2 / THREAD_BYTES) as usize)
}

/// What is left under `ulimit -v` and `-d`, which also count memory that is never touched.
fn room_to_map() -> Option<u64> {
    let left = |limit: Option<u64>, key| Some(limit?.saturating_sub(kibibytes(&read("/proc/self/status"), key)?));
    [left(LIMITS.address_space, "VmSize:"), left(LIMITS.data, "VmData:")].into_iter().flatten().min()
}

/// A number of bytes, for a message.
pub fn in_units(bytes: u64) -> String {
    if bytes < 1 << 30 {
        format!("{} MiB", bytes >> 20)
    } else {
        format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
    }
}

/// A file of the kernel's; empty on a system that has none such.
fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

/// The number after `key` in one of the kernel's tables.
fn entry(table: &str, key: &str) -> Option<u64> {
    let mut words = table.split_whitespace().skip_while(|word| *word != key);
    words.nth(1)?.parse().ok()
}

/// The same in bytes, for a table that counts in KiB.
fn kibibytes(table: &str, key: &str) -> Option<u64> {
    entry(table, key).map(|number| number << 10)
}

#[cfg(feature = "system-memory")]
fn of_machine() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

#[cfg(not(feature = "system-memory"))]
fn of_machine() -> Option<u64> {
    kibibytes(&read("/proc/meminfo"), "MemTotal:")
}

#[cfg(target_os = "linux")]
fn resource_limits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

#[cfg(not(target_os = "linux"))]
fn resource_limits() -> [Option<u64>; 2] {
    [None; 2]
}
