//! Each page is followed from top to bottom, in a folder of its own, as a reader would follow it.
//!
//! | Block | What is done with it |
//! |---|---|
//! | `ron` | it is saved as `scene.ron`, and takes a few steps |
//! | one with a name, such as `csv links.csv` | it is saved under that name, for the blocks below it |
//! | `sh` | Morula's commands are run, cut short. Scripts and examples must exist |
//! | `output` | the last command must have printed these lines |
//! | `rust` | it must be a doctest, or part of an example |
//! | `python` | `python/tests/test_manual.py` runs it |

use morula::prelude::*;

use super::page::{Block, Page};
use crate::imports::{ARTISTOO, COMPUCELL, PHYSICELL};
use crate::support::*;

/// Commands that install or serve, which a test leaves alone.
const SETTING_UP: [&str; 3] = ["cargo install --path .", "pip install .", "python3 -m http.server"];

const MORPHEUS: (&str, &str) = (
    "model.xml",
    r#"<MorpheusModel version="4">
    <Space><Lattice class="square"><Size symbol="size" value="20, 20, 0"/></Lattice></Space>
    <Time><StartTime value="0"/><StopTime value="10"/></Time>
    <Global><Field symbol="u" value="1"><Diffusion rate="0.1"/></Field></Global>
    </MorpheusModel>"#,
);

struct Reader<'a> {
    page: &'a Page,
    desk: Desk,
    last_printed: String,
}

impl Reader<'_> {
    fn follow(&mut self, block: &Block) {
        let page = self.page.name();
        if let Some(name) = block.name {
            self.desk.write(name, block.code);
        }
        match block.language {
            "ron" => self.run_scene(block.name.unwrap_or("scene.ron"), block.code),
            "sh" => block.code.replace("\\\n", "").lines().for_each(|line| self.enter(line)),
            "output" => {
                let is_printed = block.code.lines().all(|line| self.last_printed.contains(line));
                assert!(is_printed, "{page} shows\n{}but the command printed\n{}", block.code, self.last_printed);
            }
            "rust" => assert!(
                is_doctested(self.page) || is_in_an_example(block.code),
                "{page}: no test compiles its Rust; include the page in src/lib.rs"
            ),
            "" => panic!("{page}: a block names no language:\n{}", block.code),
            _ => {}
        }
    }

    fn run_scene(&self, name: &str, scene: &str) {
        self.desk.write(name, scene);
        let outcome = Simulation::load(self.desk.path(name)).and_then(|mut simulation| simulation.advance(5));
        outcome.unwrap_or_else(|error| panic!("{}: {error}", self.page.name()));
    }

    fn enter(&mut self, line: &str) {
        let page = self.page.name();
        let words = shlex::split(line).unwrap_or_else(|| panic!("{page}: `{line}` lacks a quote"));
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            [] => {}
            ["morula", ref arguments @ ..] => self.run_morula(arguments),
            ["cargo", "run", .., "--example", name] => {
                assert!(in_project(&format!("examples/{name}.rs")).exists(), "{page}: `{line}`");
            }
            ["cargo", "run", ..] if let Some(dashes) = words.iter().position(|&word| word == "--") => {
                self.run_morula(&words[dashes + 1..]);
            }
            [script, ..] if script.starts_with("scripts/") => assert!(in_project(script).exists(), "{page}: `{line}`"),
            _ => assert!(SETTING_UP.iter().any(|start| line.starts_with(start)), "{page}: no test runs `{line}`"),
        }
    }

    fn run_morula(&mut self, words: &[&str]) {
        let (arguments, redirected_to) = match words {
            [arguments @ .., ">", file] => (arguments, Some(file)),
            arguments => (arguments, None),
        };
        let cut_short = match arguments {
            // A test has no window.
            ["view", scene, ..] => vec!["check", scene],
            ["run" | "sweep", ..] if !arguments.contains(&"--steps") => [arguments, &["--steps", "1"]].concat(),
            _ => arguments.to_vec(),
        };
        let output = self.desk.command("").args(&cut_short).output().unwrap();
        if let Some(file) = redirected_to {
            self.desk.write(file, &output.stdout);
        }
        self.last_printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        assert!(output.status.success(), "{}: morula {}\n{}", self.page.name(), words.join(" "), self.last_printed);
    }
}

fn is_doctested(page: &Page) -> bool {
    std::fs::read_to_string(in_project("src/lib.rs")).unwrap().contains(&format!("/{}\")]", page.name()))
}

fn is_in_an_example(code: &str) -> bool {
    let mut examples = std::fs::read_dir(in_project("examples")).unwrap();
    examples.any(|entry| std::fs::read_to_string(entry.unwrap().path()).is_ok_and(|text| text.contains(code)))
}

#[test]
fn every_snippet_works() {
    let models_to_import = [&[ARTISTOO, MORPHEUS][..], &COMPUCELL, &PHYSICELL].concat();
    let mut followed = 0;
    for page in Page::all() {
        let mut reader = Reader { page: &page, desk: Desk::with(&models_to_import), last_printed: String::new() };
        for block in page.blocks() {
            reader.follow(&block);
            followed += 1;
        }
    }
    assert!(followed > 30);
}
