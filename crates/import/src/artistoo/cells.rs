//! The cells that an Artistoo model starts with: those that its code seeds, or else those of `NRCELLS`.

use morula_base::limits;
use morula_base::random::{Purpose, Streams};
use morula_base::space::points;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Kind, Number, Placement};
use rand::seq::SliceRandom;

use super::kinds::name;
use super::reader::Setting;
use super::seeding::{Seeds, Site};
use crate::draft::Draft;
use crate::notes::Note;

/// The share of the lattice above which round cells cannot be scattered.
const DENSE: f64 = 0.3;
const BORDER: &str = "border";

fn pif_line(id: usize, kind: &str, [x, y, z]: Site) -> String {
    format!("{id} {kind} {x} {x} {y} {y} {z} {z}\n")
}

/// As in Artistoo, most are single sites, and grow in the first steps.
pub fn place_seeds(seeds: &Seeds, draft: &mut Draft) {
    let mut sites = Vec::from_iter(seeds.owners.iter().map(|(&site, &id)| (id, site)));
    sites.retain(|&(id, _)| seeds.kinds[id - 1] > 0);
    sites.sort_unstable();
    draft.place_pif(sites.into_iter().map(|(id, site)| pif_line(id, &name(seeds.kinds[id - 1]), site)).collect());
}

/// A frozen kind that stands in for the medium. It is placed first, so that scattered cells avoid it.
pub fn place_border(seeds: &Seeds, draft: &mut Draft) {
    let mut border = Kind { frozen: true, ..Kind::default() };
    for (name, kind) in &draft.scene.kinds {
        let against_medium = kind.behaviours.get(&Group::Adhesion).and_then(|energies| energies["medium"].literal());
        against_medium.into_iter().for_each(|energy| border.set(Group::Adhesion, name, energy));
    }
    draft.scene.kinds.insert(BORDER.into(), border);
    draft.place_pif(seeds.border.iter().map(|&site| pif_line(1, BORDER, site)).collect());
}

/// `counts` are the numbers of the `setting`, from the first kind on.
pub fn place_counted(setting: Setting, counts: &[f64], draft: &mut Draft) -> Result<(), String> {
    let total: f64 = counts.iter().sum();
    let size = draft.size();
    let sites: f64 = size.iter().product();
    if counts.iter().any(|count| count.fract() != 0.0 || *count < 0.0) || total > sites.min(limits::LIVING_CELLS as f64)
    {
        return Err(setting.refusal("whole numbers of cells that fit on the lattice"));
    }
    let volume = |kind: &Kind| kind.behaviours.get(&Group::Volume).and_then(|volume| volume["target"].literal());
    let volumes = draft.scene.kinds.values().map(|kind| volume(kind).unwrap_or(0.0));
    let covered: f64 = counts.iter().zip(volumes).map(|(count, volume)| count * volume).sum();
    draft.note(Note::Differs, setting.place(), "cells start at about their full size, not as single sites");
    if total == 1.0 {
        draft.scene.cells.push(in_the_middle(name(counts.len()), covered, &size));
    } else if covered <= DENSE * sites {
        for (kind, &count) in (1..).zip(counts).filter(|(_, count)| **count > 0.0) {
            draft.scatter(name(kind), count);
        }
    } else {
        draft.place_pif(shuffled_boxes(counts, covered / total, &size));
    }
    Ok(())
}

fn in_the_middle(kind: String, volume: f64, lattice: &[f64]) -> Placement {
    let side = volume.powf(1.0 / lattice.len() as f64).round();
    // It leaves a site at each end, for a border.
    let size = Vec::from_iter(lattice.iter().map(|length| side.min(length - 2.0).max(1.0)));
    let from = lattice.iter().zip(&size).map(|(length, side)| (length / 2.0).floor() - (side / 2.0).floor());
    Placement::Box { kind, from: from.map(Number::from).collect(), size: Number::list(&size) }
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
