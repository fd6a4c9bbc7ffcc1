//! Every bundled scene runs, and so does every scene and command in the manual.

use morula::prelude::*;

use crate::support::*;

#[test]
fn every_scene_is_bundled_opens_with_a_comment_and_runs() {
    let files: Vec<_> = std::fs::read_dir(in_project("scenes"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    assert_eq!(files.len(), morula::examples().count());
    for text in morula::examples().map(|name| morula::example(name).unwrap()) {
        let mut simulation = start(text);
        simulation.advance(10).unwrap();
        assert!(
            text.starts_with("// ")
                && text.to_lowercase().contains("look")
                && simulation.picture(None).unwrap().to_png().len() > 1000
        );
    }
}

#[test]
fn every_published_scene_runs() {
    for entry in std::fs::read_dir(in_project("scenes/published")).unwrap() {
        start(&std::fs::read_to_string(entry.unwrap().path()).unwrap()).advance(3).unwrap();
    }
}

/// A page's whole scenes are saved as `scene.ron` in turn, and its `morula` commands are run, cut short, as they come.
#[test]
fn the_manuals_scenes_and_commands_work() {
    let pages = std::fs::read_dir(in_project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([in_project("README.md")]);
    let mut tried = 0;
    for page in pages.filter_map(|page| std::fs::read_to_string(page).ok()) {
        let desk = Desk::with(
            &[&[crate::imports::ARTISTOO][..], &crate::imports::COMPUCELL, &crate::imports::PHYSICELL].concat(),
        );
        for block in page.split("```").skip(1).step_by(2) {
            if let Some(scene) = block.strip_prefix("ron\n") {
                desk.write("scene.ron", scene);
                start(scene).advance(5).unwrap();
                tried += 1;
            }
            for command in block
                .lines()
                .filter_map(|line| line.strip_prefix("morula "))
                .filter(|command| !command.starts_with("view"))
            {
                let steps =
                    ["run", "sweep"].iter().any(|name| command.starts_with(name)) && !command.contains("--steps");
                desk.expect(
                    0,
                    &format!("{} {}", command.split(['#', '>']).next().unwrap(), if steps { "--steps 3" } else { "" }),
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 10);
}
