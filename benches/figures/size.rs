//! Time and memory as the lattice grows. Each size is a process of its own, so that its peak memory can be read.

use morula::{Simulation, Tissue};

pub fn all() {
    let sizes = [
        ("sorting", "[1616,1616] [5120,5120]"),
        ("act-sparse", "[3150,3150] [4096,4096] [8192,8192]"),
        ("sorting3d", "[136,136,136] [296,296,296] [512,512,512]"),
    ];
    for (workload, size) in
        sizes.into_iter().flat_map(|(workload, sizes)| sizes.split(' ').map(move |size| (workload, size)))
    {
        assert!(
            std::process::Command::new(std::env::current_exe().unwrap())
                .args(["one-size", workload, size])
                .status()
                .unwrap()
                .success()
        );
    }
}

pub fn measure(workload: &str, size: &str) {
    let mut simulation =
        Simulation::with_options(&super::workload(workload, &[("lattice.size", size)]), super::plain()).unwrap();
    simulation.step().unwrap();
    let sites: f64 = simulation.lattice().size().map(f64::from).iter().product();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok())
        .unwrap_or(f64::NAN);
    // The usual size takes turns with it, once the memory has been read.
    let mut usual = Simulation::with_options(&super::workload(workload, &[]), super::plain()).unwrap();
    usual.step().unwrap();
    let turn = |_| {
        super::seconds_an_attempt(&mut simulation, if sites > 2e7 { 1 } else { 4 })
            / super::seconds_an_attempt(&mut usual, 8)
    };
    let ratio = super::median((0..5).map(turn));
    println!(
        "{workload} {size}: {ratio:.2} of the usual time an attempt, {:.0} MiB, {:.1} bytes a site",
        peak / 1024.0,
        peak * 1024.0 / sites
    );
}
