//! A reader can reach every page, and no link leads nowhere.

use std::path::Path;

use super::page::{Page, anchor};
use crate::support::in_project;

/// Where the page's links and pictures point, but for other sites.
fn targets(page: &Page) -> Vec<String> {
    let outside_code: String = page.prose().split('`').step_by(2).collect();
    let targets = outside_code.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    targets.filter(|target| !target.contains("://")).map(String::from).collect()
}

fn has_heading(path: &Path, wanted: &str) -> bool {
    let prose = Page::read(path.into()).prose();
    prose.lines().filter(|line| line.starts_with('#')).any(|line| anchor(line.trim_start_matches('#')) == wanted)
}

fn resolves(page: &Page, target: &str) -> bool {
    match target.split_once('#') {
        None => page.path.with_file_name(target).exists(),
        Some(("", heading)) => has_heading(&page.path, heading),
        Some((file, heading)) => resolves(page, file) && has_heading(&page.path.with_file_name(file), heading),
    }
}

#[test]
fn every_link_and_picture_resolves() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let lost = targets(&page).into_iter().filter(|target| !resolves(&page, target));
        broken.extend(lost.map(|target| format!("{}: {target}", page.name())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let listed = targets(&Page::read(in_project("README.md")));
    let pages = Page::all();
    let in_docs = pages.iter().map(Page::name).filter(|&name| name != "README.md");
    let missing: Vec<_> = in_docs.filter(|name| !listed.contains(&format!("docs/{name}"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
