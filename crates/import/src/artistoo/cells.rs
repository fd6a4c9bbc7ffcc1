//! The cells that Artistoo's `NRCELLS` seeds.

use morula_base::limits;
use morula_base::random::{Purpose, Streams};
use morula_base::space::points;
use rand::seq::SliceRandom;

use super::kinds::name;
use super::reader::Reader;
use crate::draft::Draft;
use crate::notes::Note;

/// The share of the lattice above which round cells cannot be scattered.
const DENSE: f64 = 0.3;

/// `counts` begins with the first kind, and `volumes` with the medium.
pub fn place(reader: &Reader, counts: &[f64], volumes: &[f64], draft: &mut Draft) -> Result<(), String> {
    let total: f64 = counts.iter().sum();
    let sites: f64 = draft.size().iter().product();
    if counts.iter().any(|count| count.fract() != 0.0 || *count < 0.0) || total > sites.min(limits::LIVING_CELLS as f64)
    {
        return Err(reader.refusal("NRCELLS", "whole numbers of cells that fit on the lattice"));
    }
    if total == 0.0 {
        draft.note(
            Note::LeftOut,
            reader.place("NRCELLS"),
            "no cells are seeded by `NRCELLS`: add the placements that the model's code makes",
        );
        return Ok(());
    }
    let covered: f64 = counts.iter().zip(volumes.iter().skip(1)).map(|(count, volume)| count * volume).sum();
    draft.note(Note::Differs, reader.place("NRCELLS"), "cells start at about their full size, not as single sites");
    if covered <= DENSE * sites {
        for (kind, &count) in (1..).zip(counts) {
            if count > 0.0 {
                draft.scatter(name(kind), count);
            }
        }
    } else {
        draft.place_pif(shuffled_boxes(counts, covered / total, &draft.size()));
    }
    Ok(())
}

/// A PIF file of boxes of about `volume` sites, at random places of a grid.
fn shuffled_boxes(counts: &[f64], volume: f64, size: &[f64]) -> String {
    let total: f64 = counts.iter().sum();
    let along =
        |pitch: f64| [0, 1, 2].map(|axis| size.get(axis).map_or(1, |length| (length / pitch).floor().max(1.0) as i32));
    let widest = volume.powf(1.0 / size.len() as f64).ceil().min(1e6) as u32;
    let pitch = (1..=widest)
        .rev()
        .map(f64::from)
        .find(|&pitch| along(pitch).iter().map(|&n| f64::from(n)).product::<f64>() >= total)
        .unwrap_or(1.0);
    let mut places: Vec<_> = points([0; 3], along(pitch)).take(4 * limits::LIVING_CELLS).collect();
    places.shuffle(&mut Streams { seed: 0, step: 0 }.open(Purpose::Placement, 0, 0));
    let kinds = (1..).zip(counts).flat_map(|(kind, &count)| std::iter::repeat_n(kind, count as usize));
    let line = |(id, (kind, place)): (usize, (usize, [i32; 3]))| {
        let ends = |axis: usize| {
            let length = size.get(axis).copied().unwrap_or(1.0);
            let low = (f64::from(place[axis]) * length / f64::from(along(pitch)[axis])).floor();
            format!("{low} {}", (low + pitch).min(length) - 1.0)
        };
        format!("{} {} {}\n", id + 1, name(kind), [0, 1, 2].map(ends).join(" "))
    };
    kinds.zip(places).enumerate().map(line).collect()
}
