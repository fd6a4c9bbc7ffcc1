//! The manual's pages, as prose and blocks of code.

use std::path::PathBuf;

use crate::support::in_project;

pub struct Page {
    pub path: PathBuf,
    text: String,
}

/// What stands between two fences. The opening one has the language, and perhaps a name: `csv links.csv`.
pub struct Block<'a> {
    pub language: &'a str,
    pub name: Option<&'a str>,
    pub code: &'a str,
}

impl Page {
    /// The README, and all of `docs`.
    pub fn all() -> Vec<Page> {
        let docs = std::fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
        docs.filter(|path| path.is_file()).chain([in_project("README.md")]).map(Page::read).collect()
    }

    pub fn read(path: PathBuf) -> Page {
        Page { text: std::fs::read_to_string(&path).unwrap(), path }
    }

    pub fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    pub fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.text.split("```").skip(1).step_by(2).map(|block| {
            let (fence, code) = block.split_once('\n').unwrap();
            let mut words = fence.split_whitespace();
            Block { language: words.next().unwrap_or_default(), name: words.next(), code }
        })
    }
}

/// What follows the `#` in a link to this heading.
pub fn anchor(heading: &str) -> String {
    let words = heading.trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
}
