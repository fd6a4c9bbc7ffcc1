//! The manual is true: its scenes and snippets run, its links lead somewhere, and its tables are the program's own.

mod links;
mod page;
mod reference;
mod snippets;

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
