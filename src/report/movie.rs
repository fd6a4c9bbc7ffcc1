//! A run's pictures, from `frames/` or, if that was deleted, from `movie.gif`.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use maud::{Markup, html};

use super::chart::Axis;
use super::facts::Facts;
use super::page::{data_url, note, url_bytes};
use super::thinning::{evenly, fitting};
use crate::record::disk;
use crate::record::layout::{self, FRAMES, MOVIE, Numbered};

const MOST_FRAMES: usize = 1_000;
/// More than a frame's tag takes without its data.
const TAG_BYTES: usize = 200;

pub struct Movie {
    folder: PathBuf,
    files: Vec<Numbered>,
    /// What each frame takes in a page.
    pub sizes: Vec<usize>,
}

pub struct Frame {
    index: usize,
    pub url: String,
}

impl Movie {
    pub fn of(folder: &Path) -> Movie {
        let mut files = layout::numbered(folder, FRAMES);
        files.retain(|file| file.name.ends_with(".png"));
        let bytes: Vec<usize> = if files.is_empty() {
            stills(folder).map(|still| still.len()).collect()
        } else {
            files.iter().map(|file| disk::length(&folder.join(&file.name)) as usize).collect()
        };
        Movie {
            folder: folder.into(),
            files,
            sizes: bytes.into_iter().map(|bytes| url_bytes(bytes) + TAG_BYTES).collect(),
        }
    }

    pub fn last_step(&self) -> Option<u32> {
        self.files.last().map(|file| file.step)
    }

    pub fn last_frame(&self) -> Option<Frame> {
        self.frames(&[self.sizes.len().checked_sub(1)?]).pop()
    }

    /// The indices rise.
    fn frames(&self, indices: &[usize]) -> Vec<Frame> {
        if self.files.is_empty() {
            let chosen = stills(&self.folder).enumerate().filter(|(index, _)| indices.binary_search(index).is_ok());
            return chosen.map(|(index, still)| Frame { index, url: data_url("image/gif", &still) }).collect();
        }
        let read = |&index: &usize| {
            let bytes = std::fs::read(self.folder.join(&self.files[index].name)).ok()?;
            Some(Frame { index, url: data_url("image/png", &bytes) })
        };
        indices.iter().filter_map(read).collect()
    }

    /// Without scripts, and on paper, it shows the last frame.
    pub fn player(&self, room: usize, time: &Axis, facts: &Facts) -> Markup {
        let all = self.sizes.len();
        let candidates: Vec<usize> = evenly(all, MOST_FRAMES).collect();
        let sizes: Vec<usize> = candidates.iter().map(|&index| self.sizes[index]).collect();
        let frames = self.frames(&Vec::from_iter(fitting(&sizes, room).into_iter().map(|index| candidates[index])));
        let step = |frame: &Frame| self.files.get(frame.index).map(|file| file.step);
        let label = |frame: &Frame| {
            step(frame).map_or(format!("frame {} of {all}", frame.index + 1), |step| facts.moment(step))
        };
        html! {
            @if let Some(last) = frames.last() {
                figure.movie {
                    .screen {
                        @for frame in &frames {
                            img alt=(label(frame)) data-at=[step(frame).map(|step| time.percent(step.into()))]
                                hidden[frame.index != last.index] decoding="sync" src=(frame.url);
                        }
                    }
                    .controls hidden {
                        button type="button" { "Play" }
                        input type="range" aria-label="Frame" max=(frames.len() - 1) value=(frames.len() - 1);
                        span.moment {}
                    }
                }
            }
            @if frames.len() < all {
                (note(format!("Thinned to {} of {all} frames, to keep this page small.", frames.len())))
            }
        }
    }
}

/// Each whole frame of the movie, as a GIF of its own. None is unpacked.
fn stills(folder: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = File::open(folder.join(MOVIE)).ok().and_then(|file| options.read_info(BufReader::new(file)).ok());
    std::iter::from_fn(move || {
        let frame = decoder.as_mut()?.read_next_frame().ok()??;
        let mut encoder = gif::Encoder::new(Vec::new(), frame.width, frame.height, &[]).ok()?;
        encoder.write_lzw_pre_encoded_frame(frame).ok()?;
        encoder.into_inner().ok()
    })
}
