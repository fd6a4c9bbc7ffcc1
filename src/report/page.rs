//! What the pages of runs and of sweeps share.

use std::fmt::Display;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use morula_base::limits;
use morula_scene::files;
use morula_scene::report::printable;

use super::thinning::shortened;
use crate::record::layout::{PAGE_OPENING, SCENE};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const SCENE_BYTES_SHOWN: usize = 100_000;
const ATTACHED_BYTES: u64 = 1_000_000;

pub struct Heading<'a> {
    pub folder: &'a Path,
    /// What the folder holds.
    pub subject: &'a str,
    pub scene: Option<&'a str>,
    pub status: &'a str,
    pub facts: Vec<(&'a str, String)>,
}

pub fn document(heading: &Heading, body: Markup) -> Markup {
    let whole = heading.folder.canonicalize().unwrap_or_default();
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    html! {
        (PreEscaped(PAGE_OPENING))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (name) " · Morula" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    p.subject { "Morula " (heading.subject) }
                    h1 { (name) " " span.status.(heading.status) { (heading.status) } }
                    @if let Some(text) = heading.scene.and_then(opening_comment) { p.lead { (shortened(&text, 600)) } }
                    dl { @for (name, value) in &heading.facts { div { dt { (name) } dd { (value) } } } }
                }
                main { (body) }
                script { (PreEscaped(include_str!("player.js"))) }
            }
        }
    }
}

fn opening_comment(scene: &str) -> Option<String> {
    let lines: Vec<&str> = scene.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).collect();
    (!lines.is_empty()).then(|| lines.join(" "))
}

pub fn section(title: &str, body: Markup) -> Markup {
    html! { section aria-label=(title) { h2 { (title) } (body) } }
}

pub fn note(text: impl AsRef<str>) -> Markup {
    html! { p.note { (text.as_ref()) } }
}

pub fn error(text: &str) -> Markup {
    html! { pre.error { (printable(&shortened(text, 2_000))) } }
}

/// As in `1 run` and `2 runs`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// What so many bytes take in a [`data_url`].
pub fn url_bytes(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

pub fn read_scene(folder: &Path) -> Option<String> {
    files::read_text(&folder.join(SCENE), limits::SCENE_BYTES).ok()
}

pub fn scene(text: Option<&str>) -> Markup {
    let Some(text) = text else { return note(format!("{SCENE} is no longer there.")) };
    html! {
        pre.scene tabindex="0" { (printable(&shortened(&text.replace('\r', ""), SCENE_BYTES_SHOWN))) }
        @if text.len() > SCENE_BYTES_SHOWN { (note(format!("Cut short: {SCENE} has {} bytes.", text.len()))) }
    }
}

/// Links that save these files of the folder, as far as they are small.
pub fn attachments(folder: &Path, names: &[&str]) -> Markup {
    let mut room = ATTACHED_BYTES;
    let mut read = |name: &str| {
        let bytes = files::read(&folder.join(name), room).ok()?;
        room = room.saturating_sub(bytes.len() as u64);
        Some(data_url("application/octet-stream", &bytes))
    };
    html! {
        ul.files {
            @for name in names {
                @match read(name) {
                    Some(url) => li { a download=[name.rsplit('/').next()] href=(url) { (name) } },
                    None => li { (name) " " small { "(not in this page: too large, or deleted)" } },
                }
            }
        }
    }
}
