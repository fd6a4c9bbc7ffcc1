//! PIF files: as part of a CompuCell3D model, or alone.

use indexmap::IndexMap;
use morula_base::space::Space;
use morula_scene::files::pif;
use morula_scene::model::names::Names;
use morula_scene::quoted;

use super::Source;
use super::draft::{Draft, Note, allowed};

/// A line of a box, as the words before its type, the type, and the six bounds.
fn parts(line: &str, clusters: bool) -> Option<(Vec<&str>, String, Vec<&str>)> {
    let (words, lead) = (pif::words(line), 1 + usize::from(clusters));
    let bounds = words
        .len()
        .checked_sub(6)
        .filter(|&bounds| bounds > lead && words[bounds..].iter().all(|word| word.parse::<f64>().is_ok()))?;
    Some((words[..lead].to_vec(), words[lead..bounds].join(" "), words[bounds..].to_vec()))
}

fn has_clusters(text: &str) -> bool {
    text.lines().take(50).any(|line| pif::announces_clusters(&pif::words(line)))
}

pub fn looks_like_pif(text: &str) -> bool {
    text.lines().take(3).any(|line| !line.contains(',') && parts(line, false).is_some())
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
    let rewrite = |line: &str| match parts(line, clusters) {
        Some((lead, kind, bounds)) => format!(
            "{} {} {}\n",
            lead.join(" "),
            rename(&kind),
            axes.map(|axis| bounds[2 * axis..][..2].join(" ")).join(" ")
        ),
        None => format!("{line}\n"),
    };
    let text: String = source.text.lines().map(rewrite).collect();
    // Read here too, so that a mistake is shown under the original's name.
    let space = Space {
        axes: 3,
        size: size.map(|n| n as i32),
        periodic: [false; 3],
        copy_order: 1,
        contact_order: 1,
        perimeter_order: 1,
    };
    pif::read(
        &source.name,
        &text,
        &space,
        &Names { kinds: draft.kinds.keys().cloned().collect(), ..Names::default() },
    )?;
    let name = draft.attach("cells", "pif", text);
    draft.cells.push(format!("Pif(path: {name})"));
    Ok(())
}

/// A scene that holds the file's cells and keeps them at about their size.
pub fn convert_alone(source: &Source, draft: &mut Draft) -> Result<(), String> {
    let (clusters, mut size, mut kinds) =
        (has_clusters(&source.text), [1.0_f64; 3], IndexMap::<String, (IndexMap<&str, ()>, f64)>::new());
    for (lead, kind, bounds) in source.text.lines().filter_map(|line| parts(line, clusters)) {
        let ends = [0, 1, 2].map(|axis| [0, 1].map(|end| bounds[2 * axis + end].parse::<f64>().unwrap_or(0.0)));
        size = [0, 1, 2].map(|axis| size[axis].max(ends[axis][1] + 1.0));
        if !kind.eq_ignore_ascii_case("medium") {
            let (ids, sites) = kinds.entry(allowed(&kind)).or_default();
            ids.insert(lead[lead.len() - 1], ());
            *sites += ends.iter().map(|[low, high]| high - low + 1.0).product::<f64>();
        }
    }
    if kinds.len() > morula_base::limits::KINDS {
        return Err(
            source.refusal(0, &format!("there are {} types; the limit is {}", kinds.len(), morula_base::limits::KINDS))
        );
    }
    draft.set_lattice(&size[..if size[2] > 1.0 { 3 } else { 2 }], &[]);
    draft.settings.extend([("temperature", "10".into()), ("steps", "100".into())]);
    for (name, (ids, sites)) in kinds {
        let kind = draft.kinds.entry(name).or_default();
        kind.constraint("volume", (sites / ids.len() as f64).round(), 2.0);
        kind.set("adhesion", format!("{{{}: 4}}", quoted("*")));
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
