//! The viewer draws a live scene in a real window, and follows its user. It needs `Xvfb` and `xdotool`.

#[path = "promises/process.rs"]
#[allow(dead_code)]
mod process;

use std::io::{BufRead, BufReader, Read};
use std::ops::{Range, RangeBounds};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use process::{Limited, wait_until};

const SCREEN: [usize; 2] = [1200, 900];
/// The columns of the window's two parts.
const STAGE: Range<usize> = 0..820;
const SIDEBAR: Range<usize> = 820..1180;

const FLAT: &str = r#"(
    lattice: (size: [40, 40]), temperature: 9, steps: 99999, seed: 1, constants: {"room": 900},
    kinds: {"a": (colour: "COLOUR", adhesion: {"*": 20}, volume: (target: "room", strength: 9))},
    cells: [Box(kind: "a", from: [5, 5], size: [30, 30])],
)"#;

/// Two linked cells behind a wall.
const SOLID: &str = r##"(
    lattice: (size: [20, 20, 20]), temperature: 9, steps: 20, seed: 1, outputs: (view: Whole),
    kinds: {
        "wall": (colour: "#00c000", adhesion: {"*": 0}, frozen: true),
        "a": (colour: "#c00000", adhesion: {"*": 20}, volume: (target: 64, strength: 20)),
    },
    links: [(between: ["a", "a"], strength: 1, length: 4, activation: -500)],
    cells: [
        Box(kind: "wall", from: [0, 0, 0], size: [20, 10, 20]),
        Box(kind: "a", from: [3, 10, 7], size: [4, 4, 4]),
        Box(kind: "a", from: [7, 10, 7], size: [4, 4, 4]),
    ],
)"##;

struct Ended(Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// An X server that keeps its pixels in a file.
struct Screen {
    _server: Ended,
    display: String,
    file: PathBuf,
}

impl Screen {
    fn start(folder: &Path) -> Screen {
        let size = format!("{}x{}x24", SCREEN[0], SCREEN[1]);
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &size, "-fbdir"]).arg(folder);
        let mut server = Ended(command.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Screen { _server: server, display: format!(":{number}"), file: folder.join("Xvfb_screen0") }
    }

    /// The rows of the pixels in some columns that have a colour, from the top.
    fn find(&self, columns: Range<usize>, is_wanted: impl Fn([u8; 3]) -> bool) -> Vec<usize> {
        let bytes = std::fs::read(&self.file).unwrap();
        let (pixels, _) = bytes[bytes.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks::<4>();
        let mut rows = Vec::new();
        for (y, row) in pixels.chunks(SCREEN[0]).enumerate() {
            let wanted = row[columns.clone()].iter().filter(|&&[blue, green, red, _]| is_wanted([red, green, blue]));
            rows.extend(wanted.map(|_| y));
        }
        rows
    }

    /// Waits until the stage has so many pixels of a colour.
    #[track_caller]
    fn wait_for(&self, what: &str, count: impl RangeBounds<usize>, is_wanted: impl Fn([u8; 3]) -> bool) {
        wait_until(what, || {
            std::thread::sleep(Duration::from_millis(300));
            count.contains(&self.find(STAGE, &is_wanted).len())
        });
    }

    fn act(&self, script: &str) {
        let output = Limited(Command::new("xdotool")).args(script.split(' ')).env("DISPLAY", &self.display).output();
        assert!(output.unwrap().status.success(), "{script}");
    }
}

fn near(colour: [u8; 3]) -> impl Fn([u8; 3]) -> bool {
    move |pixel| (0..3).all(|part| pixel[part].abs_diff(colour[part]) < 28)
}

/// Pure red, green or blue, in any light.
fn mostly(part: usize) -> impl Fn([u8; 3]) -> bool {
    move |pixel| pixel[part] > 60 && pixel[(part + 1) % 3].max(pixel[(part + 2) % 3]) < pixel[part] / 3
}

fn view(scene: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_morula"));
    command.arg("view").arg(scene);
    command
}

/// One window does it all, since opening one takes long.
#[test]
fn a_window_follows_the_scene_file_the_keys_and_the_pointer() {
    let folder = tempfile::tempdir().unwrap();
    let screen = Screen::start(folder.path());
    let scene = folder.path().join("scene.ron");
    let save = |text: &str| std::fs::write(&scene, text).unwrap();
    save(&FLAT.replace("COLOUR", "#00c000"));
    let mut viewer = Ended(view(&scene).env("DISPLAY", &screen.display).stdout(Stdio::piped()).spawn().unwrap());
    screen.wait_for("the cell", 300_000.., near([0, 180, 0]));
    save(&FLAT.replace("COLOUR", "green"));
    screen.wait_for("the mistake", 1000.., near([110, 24, 34]));
    save(&FLAT.replace("COLOUR", "#0000c0"));
    screen.wait_for("the new scene", 300_000.., near([0, 0, 180]));

    let first_slider = screen.find(SIDEBAR, near([86, 180, 233]))[0];
    screen.act(&format!("mousemove 1000 {first_slider} mousedown 1 mousemove 902 {first_slider} mouseup 1"));
    screen.wait_for("the cell to shrink to 400 sites", 130_000..170_000, near([0, 0, 180]));
    screen.act("mousemove 410 410 click 1");
    screen.wait_for("the chosen cell", 1000.., near([140, 140, 222]));

    // There is no window manager to give it the keyboard.
    screen.act("search --name Morula windowfocus --sync");
    screen.act("key space r");
    screen.wait_for("a paused restart", 330_000.., near([140, 140, 222]));
    screen.act("key space");
    screen.wait_for("the slider to hold after it", 130_000..170_000, near([140, 140, 222]));

    save(SOLID);
    use_the_solid_view(&screen);

    screen.act("key q");
    wait_until("the viewer to quit", || viewer.0.try_wait().unwrap().is_some());
    let mut printed = String::new();
    viewer.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert!(viewer.0.wait().unwrap().success());
    assert_eq!(printed.replace('\'', ""), "--set constants.room=400\n");
}

fn use_the_solid_view(screen: &Screen) {
    let pale_red = |[red, green, blue]: [u8; 3]| red > 100 && green > red / 2 && blue.max(green) < red / 5 * 4;
    screen.act("mousemove 5 5 click 1");
    screen.wait_for("the wall", 50_000.., mostly(1));
    screen.wait_for("the wall to hide the cells", ..1, mostly(0));
    screen.act("key k");
    screen.wait_for("the cut to bare the cells", 5000.., mostly(0));
    screen.wait_for("the cut to take the wall away", ..1, mostly(1));
    screen.wait_for("the link", 20.., near([240, 240, 244]));
    screen.act("key l");
    screen.wait_for("the link to go", ..1, near([240, 240, 244]));
    screen.act("mousemove 410 420 click 1");
    screen.wait_for("the chosen cell", 2000.., pale_red);
    screen.act("key k k k");
    screen.wait_for("the wall to hide the cells again", ..100, pale_red);
    screen.act("mousemove 100 400 mousedown 1 mousemove 620 400 mouseup 1");
    screen.wait_for("the cells from behind", 2000.., pale_red);
    screen.act("key y Down");
    screen.wait_for("a section through the wall", 600_000.., near([0, 180, 0]));
}

#[test]
fn without_a_display_there_is_a_clear_error() {
    let mut command = view("amoeboid".as_ref());
    command.env_remove("DISPLAY");
    let output = Limited(command).output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("no display"));
}
