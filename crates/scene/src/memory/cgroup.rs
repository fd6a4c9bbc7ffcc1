//! The control groups by which containers and batch systems limit memory.
//!
//! `sysinfo` is not asked: it gives up when the process's own group has no memory files, although a parent may have.

use std::path::{Path, PathBuf};

use super::{entry, read};

/// Where a version of the interface keeps things.
struct Version {
    mount: &'static str,
    limit: &'static str,
    /// The entry of `memory.stat` for what cannot be dropped, as cached files can.
    held: &'static str,
}

const V1: Version = Version { mount: "memory", limit: "memory.limit_in_bytes", held: "total_rss" };
const V2: Version = Version { mount: "", limit: "memory.max", held: "anon" };

pub struct Cgroup {
    pub limit: u64,
    folder: PathBuf,
    held: &'static str,
}

impl Cgroup {
    /// Those with a limit among a process's own groups and their parents. `membership` is its `/proc/PID/cgroup`.
    pub fn limiting(membership: &str, root: &Path) -> Vec<Cgroup> {
        let mut found = Vec::new();
        for line in membership.lines() {
            let [_, controllers, path] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
            let version = match controllers {
                "" => V2,
                _ if controllers.split(',').any(|name| name == "memory") => V1,
                _ => continue,
            };
            for group in Path::new(path.trim_start_matches('/')).ancestors() {
                let folder = root.join(version.mount).join(group);
                if let Ok(limit) = read(folder.join(version.limit)).trim().parse() {
                    found.push(Cgroup { limit, folder, held: version.held });
                }
            }
        }
        found
    }

    /// What all of the group's processes together have left.
    pub fn room(&self) -> u64 {
        let held = entry(&read(self.folder.join("memory.stat")), self.held);
        self.limit.saturating_sub(held.unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit and the room of each group that is found among these files.
    fn found(membership: &str, files: &[(&str, &str)]) -> Vec<[u64; 2]> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Cgroup::limiting(membership, root.path()).iter().map(|cgroup| [cgroup.limit, cgroup.room()]).collect()
    }

    #[test]
    fn a_jobs_limit_binds_its_tasks_in_version_2() {
        let files = [
            ("slurm/job_7/memory.max", "4000\n"),
            ("slurm/job_7/memory.stat", "anon_thp 9\nanon 1500\nfile 2400\n"),
            ("slurm/job_7/step_0/memory.max", "max\n"),
            ("slurm/job_8/memory.max", "10\n"),
        ];
        assert_eq!(found("0::/slurm/job_7/step_0/task_0\n", &files), [[4000, 2500]]);
    }

    #[test]
    fn version_1_is_read_beside_an_unused_version_2() {
        let files = [
            ("memory/job/memory.limit_in_bytes", "4000\n"),
            ("memory/job/memory.stat", "rss 0\ntotal_rss 3900\n"),
            ("memory/job/a:b/memory.limit_in_bytes", "3000\n"),
            ("memory/other/memory.limit_in_bytes", "10\n"),
        ];
        assert_eq!(found("5:cpu:/other\n4:blkio,memory:/job/a:b\n0::/\n", &files), [[3000, 3000], [4000, 100]]);
    }

    #[test]
    fn a_container_finds_its_limit_at_the_root() {
        assert_eq!(found("4:memory:/docker/1f\n", &[("memory/memory.limit_in_bytes", "500")]), [[500, 500]]);
        assert_eq!(found("0::/\n", &[("memory.max", "500")]), [[500, 500]]);
    }
}
