//! The viewer draws a live scene in a real window, and shows a mistake without closing. It needs `Xvfb` and `xdotool`.

#[path = "promises/process.rs"]
#[allow(dead_code)]
mod process;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use process::Limited;

struct Ended(Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Waits until the screen, which Xvfb keeps in a file, has a thousand pixels of a colour.
fn wait_for(screen: &Path, [red, green, blue]: [u8; 3], what: &str) {
    let began = Instant::now();
    loop {
        let bytes = std::fs::read(screen).unwrap();
        let is_near =
            |pixel: &&[u8]| pixel.iter().zip([blue, green, red]).all(|(got, wanted)| got.abs_diff(wanted) < 28);
        if bytes.rchunks_exact(4).filter(is_near).count() > 1000 {
            return;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "the screen never showed {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn view(scene: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_morula"));
    command.arg("view").arg(scene);
    command
}

#[test]
fn a_window_follows_the_scene_file_and_the_pointer() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, screen) = (folder.path().join("scene.ron"), folder.path().join("Xvfb_screen0"));
    let save = |colour: &str| {
        let kind = format!(r#"(colour: "{colour}", adhesion: {{"*": 20}}, volume: (target: 900, strength: 9))"#);
        let text = format!(
            r#"(lattice: (size: [40, 40]), temperature: 9, steps: 99999, kinds: {{"a": {kind}}}, cells: [Box(kind: "a", from: [5, 5], size: [30, 30])])"#
        );
        std::fs::write(&scene, text).unwrap();
    };
    let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1200x900x24", "-fbdir"];
    let mut server = Ended(
        Command::new("Xvfb")
            .args(arguments)
            .arg(folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is installed"),
    );
    let display = format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());
    save("#00c000");
    let mut viewer = Ended(view(&scene).env("DISPLAY", &display).spawn().unwrap());
    wait_for(&screen, [0, 180, 0], "the cell");
    save("green");
    wait_for(&screen, [110, 24, 34], "the mistake");
    save("#0000c0");
    wait_for(&screen, [0, 0, 180], "the new scene");
    Limited(Command::new("xdotool"))
        .args(["mousemove", "410", "410", "sleep", "2", "click", "1"])
        .env("DISPLAY", &display)
        .output()
        .unwrap();
    wait_for(&screen, [140, 140, 222], "the chosen cell");
    assert!(viewer.0.try_wait().unwrap().is_none());
}

#[test]
fn without_a_display_there_is_a_clear_error() {
    let mut command = view("amoeboid".as_ref());
    command.env_remove("DISPLAY");
    let output = Limited(command).output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("no display"));
}
