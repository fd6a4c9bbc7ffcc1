//! PIF files: as part of a CompuCell3D model, or alone.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use morula_base::limits;
use morula_base::space::Space;
use morula_scene::files::pif;
use morula_scene::model::names::Names;
use morula_scene::model::parameter::Group;
use morula_scene::model::placement::Listing;
use morula_scene::syntax::Placement;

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

/// The pairs of kinds, in both orders, that two parts of one cluster have.
pub type Clustered = HashSet<[String; 2]>;

/// Adds the file as a placement, line for line, with its types renamed and its axes in the order `axes`.
pub fn attach(
    source: &Source,
    axes: [usize; 3],
    rename: impl Fn(&str) -> String,
    size: [f64; 3],
    draft: &mut Draft,
) -> Result<Clustered, String> {
    let clusters = has_clusters(&source.text);
    let mut cluster_of_cell = HashMap::new();
    let mut text = String::new();
    for line in source.text.lines() {
        let Some(BoxLine { ids, kind, bounds }) = BoxLine::of(line, clusters) else {
            text += &format!("{line}\n");
            continue;
        };
        if let [cluster, cell] = ids[..] {
            // A cell's first line counts, and a cluster of 0 or less is a new one.
            let is_alone = cluster.parse().is_ok_and(|cluster: f64| cluster <= 0.0);
            let own = if is_alone { format!("-{}", cluster_of_cell.len() + 1) } else { cluster.into() };
            text += cluster_of_cell.entry(cell).or_insert(own);
            text += " ";
        }
        let bounds = axes.map(|axis| bounds[2 * axis..][..2].join(" ")).join(" ");
        text += &format!("{} {} {bounds}\n", ids[ids.len() - 1], rename(&kind));
    }
    // Read here too, so that a mistake is shown under the original's name.
    let space = Space::square(3, size.map(|n| n as i32));
    let names = Names { kinds: draft.scene.kinds.keys().cloned().collect(), ..Names::default() };
    let listing = pif::read(&source.name, &text, clusters, &space, &names)?;
    let clustered = kinds_that_cluster(&listing, &names);
    let path = draft.attach("cells", "pif", text);
    draft.scene.cells.push(Placement::Pif { path, clusters: !clustered.is_empty() });
    Ok(clustered)
}

fn kinds_that_cluster(listing: &Listing, names: &Names) -> Clustered {
    let mut pairs = HashSet::new();
    for parts in listing.clusters() {
        let mut earlier = HashSet::new();
        for kind in parts.into_iter().map(|part| usize::from(listing.cells[part].kind)) {
            pairs.extend(earlier.iter().flat_map(|&other| [[kind, other], [other, kind]]));
            earlier.insert(kind);
        }
    }
    pairs.into_iter().map(|pair| pair.map(|kind| names.kinds[kind].clone())).collect()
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
    let rename = |kind: &str| if kind.eq_ignore_ascii_case("medium") { kind.into() } else { allowed(kind) };
    attach(source, [0, 1, 2], rename, size, draft).map(drop)
}
