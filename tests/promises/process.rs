//! Child processes that a test never waits on for longer than a limit.

use std::ffi::OsStr;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

/// Far more than any test needs, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < TIME_LIMIT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A `Command` with a time limit.
pub struct Limited(pub Command);

impl Limited {
    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Limited {
        self.0.env(name, value);
        self
    }

    pub fn args(&mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> &mut Limited {
        self.0.args(arguments);
        self
    }

    pub fn spawn(&mut self) -> io::Result<Running> {
        self.0.spawn().map(Running)
    }

    pub fn output(&mut self) -> io::Result<Output> {
        // Files, since a pipe that nobody reads would fill up.
        let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
        self.0.stdin(Stdio::null()).stdout(files[0].try_clone()?).stderr(files[1].try_clone()?);
        let status = self.spawn()?.wait()?;
        let mut printed = [Vec::new(), Vec::new()];
        for (file, bytes) in files.iter_mut().zip(&mut printed) {
            file.rewind()?;
            file.read_to_end(bytes)?;
        }
        let [stdout, stderr] = printed;
        Ok(Output { status, stdout, stderr })
    }
}

/// A child that is killed if its test ends first.
pub struct Running(Child);

impl Running {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Sends these signals, such as `TERM`, in turn.
    pub fn signal(&self, names: &[&str]) {
        let script: Vec<String> = names.iter().map(|name| format!("kill -{name} {}", self.id())).collect();
        Limited(Command::new("sh")).args(["-c", &script.join("; ")]).output().unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        wait_until("a child process to end", || self.has_ended());
        self.0.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
