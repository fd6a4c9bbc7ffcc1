//! PIF files: as part of a CompuCell3D model, or alone.

use std::collections::HashSet;

use indexmap::IndexMap;
use morula_base::limits;
use morula_base::space::Space;
use morula_scene::files::pif;
use morula_scene::model::names::Names;
use morula_scene::model::parameter::Group;

use crate::draft::{Draft, allowed, constrain};
use crate::notes::Note;
use crate::source::Source;

/// The words of a line that gives a box.
struct BoxLine<'a> {
    /// The cluster's, if there is one, and the cell's.
    ids: Vec<&'a str>,
    kind: String,
    /// The low and the high end along each axis.
    bounds: Vec<&'a str>,
}

impl BoxLine<'_> {
    fn of(line: &str, clusters: bool) -> Option<BoxLine<'_>> {
        let words = pif::words(line);
        let ids = 1 + usize::from(clusters);
        let (head, bounds) = words.split_at(words.len().checked_sub(6)?);
        if head.len() <= ids || bounds.iter().any(|word| word.parse::<f64>().is_err()) {
            return None;
        }
        Some(BoxLine { ids: head[..ids].to_vec(), kind: head[ids..].join(" "), bounds: bounds.to_vec() })
    }
}

/// All the cells of one type.
#[derive(Default)]
struct Population<'a> {
    ids: HashSet<&'a str>,
    sites: f64,
}

fn has_clusters(text: &str) -> bool {
    text.lines().take(50).any(|line| pif::announces_clusters(&pif::words(line)))
}

pub fn looks_like_pif(text: &str) -> bool {
    text.lines().take(3).any(|line| !line.contains(',') && BoxLine::of(line, false).is_some())
}

/// Adds the file as a placement, line for line, with its types renamed and its axes in the order `axes`.
pub fn attach(
    source: &Source,
    axes: [usize; 3],
    rename: impl Fn(&str) -> String,
    size: [f64; 3],
    draft: &mut Draft,
) -> Result<(), String> {
    let clusters = has_clusters(&source.text);
    if clusters {
        draft.note(
            Note::Differs,
            source.place(0),
            "clusters are not kept: each of their compartments is a cell of its own, with the usual contact energy",
        );
    }
    let rewrite = |line: &str| match BoxLine::of(line, clusters) {
        Some(BoxLine { ids, kind, bounds }) => format!(
            "{} {} {}\n",
            ids.join(" "),
            rename(&kind),
            axes.map(|axis| bounds[2 * axis..][..2].join(" ")).join(" ")
        ),
        None => format!("{line}\n"),
    };
    let text: String = source.text.lines().map(rewrite).collect();
    // Read here too, so that a mistake is shown under the original's name.
    let space = Space::square(3, size.map(|n| n as i32));
    let names = Names { kinds: draft.scene.kinds.keys().cloned().collect(), ..Names::default() };
    pif::read(&source.name, &text, false, &space, &names)?;
    draft.place_pif(text);
    Ok(())
}

/// A scene that holds the file's cells and keeps them at about their size.
pub fn convert_alone(source: &Source, draft: &mut Draft) -> Result<(), String> {
    let clusters = has_clusters(&source.text);
    let mut size = [1.0_f64; 3];
    let mut kinds = IndexMap::<String, Population>::new();
    for BoxLine { ids, kind, bounds } in source.text.lines().filter_map(|line| BoxLine::of(line, clusters)) {
        let ends = [0, 1, 2].map(|axis| [0, 1].map(|end| bounds[2 * axis + end].parse::<f64>().unwrap_or(0.0)));
        size = [0, 1, 2].map(|axis| size[axis].max(ends[axis][1] + 1.0));
        if !kind.eq_ignore_ascii_case("medium") {
            let population = kinds.entry(allowed(&kind)).or_default();
            population.ids.insert(ids[ids.len() - 1]);
            population.sites += ends.iter().map(|[low, high]| high - low + 1.0).product::<f64>();
        }
    }
    if kinds.len() > limits::KINDS {
        return Err(source.refusal(0, &format!("there are {} types; the limit is {}", kinds.len(), limits::KINDS)));
    }
    draft.set_lattice(&size[..if size[2] > 1.0 { 3 } else { 2 }], &[]);
    draft.scene.temperature = 10.0.into();
    draft.scene.steps = 100.0.into();
    for (name, Population { ids, sites }) in kinds {
        let kind = draft.scene.kinds.entry(name).or_default();
        constrain(kind, Group::Volume, (sites / ids.len() as f64).round(), 2.0);
        kind.set(Group::Adhesion, "*", 4.0);
    }
    let chosen = "a PIF file has only boxes, so: the smallest closed lattice that holds them, the temperature, the steps, \
                  the adhesion, and each kind's mean size as its volume target";
    draft.note(Note::Chosen, String::new(), chosen);
    attach(
        source,
        [0, 1, 2],
        |kind| if kind.eq_ignore_ascii_case("medium") { kind.into() } else { allowed(kind) },
        size,
        draft,
    )
}
