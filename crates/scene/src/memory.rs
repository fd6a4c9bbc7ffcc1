//! How much memory there is.

/// The memory that this process may use, in bytes.
pub fn available() -> u64 {
    static BYTES: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let known = [of_system(), address_space().unwrap_or(0)];
        known.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
    });
    *BYTES
}

#[cfg(feature = "system-memory")]
fn of_system() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
}

#[cfg(not(feature = "system-memory"))]
fn of_system() -> u64 {
    u64::MAX
}

/// The limit of `ulimit -v`, which batch systems set.
fn address_space() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    limits.lines().find_map(|line| line.strip_prefix("Max address space"))?.split_whitespace().next()?.parse().ok()
}
