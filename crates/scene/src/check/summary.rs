//! What a checked scene holds, and the memory that it needs.

use super::Remarks;
use crate::memory::{Estimate, in_units};
use crate::model::mechanics::Connected;
use crate::model::parameter::{Group, pair_of};
use crate::model::placement::Placement;
use crate::model::units::{Units, duration, length};
use crate::model::{KindIndex, Model};

/// A long timeline would bury the rest.
const MOST_QUANTITIES: usize = 200;

pub fn summary(model: &Model, remarks: &Remarks) -> String {
    let space = &model.space;
    let names = &model.names;
    let periodic: Vec<_> = (0..3).filter(|&axis| space.periodic[axis]).map(|axis| ["X", "Y", "Z"][axis]).collect();
    let edges = if periodic.is_empty() { "closed".into() } else { format!("periodic in {}", periodic.join(", ")) };
    let shape = if space.hexagonal { "hexagonal, " } else { "" };
    let cells: usize = model.cells.iter().map(Placement::count).sum();
    let mut lines = vec![
        format!("lattice: {} ({} sites), {shape}{edges}", space.describe(), space.sites()),
        format!("run: {} steps at temperature {}", model.steps, model.temperature),
        format!("placed: {cells} cells"),
    ];
    for (index, (name, kind)) in names.kinds.iter().zip(&model.kinds).enumerate() {
        let has = |group: &Group| kind.values_of(*group).next().is_some();
        let flags = [
            ("frozen", kind.frozen),
            ("connected", kind.connected != Connected::No),
            ("parts", !kind.parts.is_empty()),
            ("equations", !kind.equations.is_empty()),
            ("triggers", !kind.triggers.is_empty()),
        ];
        let flags = flags.into_iter().filter(|flag| flag.1);
        let behaviours: Vec<_> =
            names.behaviours.all().filter(has).map(Group::name).chain(flags.map(|flag| flag.0)).collect();
        lines.push(format!(
            "kind {name}: {}",
            if behaviours.is_empty() { "no behaviours".into() } else { behaviours.join(", ") }
        ));
        if has(&Group::Division) || has(&Group::Fates) {
            lines.push(format!("  fates: {}", fates(model, index as KindIndex)));
        }
    }
    for entry in model.links.all() {
        let [a, b] = entry.kinds.map(|kind| names.kind_name(kind));
        let place = if entry.internal { " within a cluster" } else { "" };
        lines.push(format!("links between {a} and {b}{place}: a cell forms at most {}", entry.most));
    }
    for (what, list) in [("variables", &names.variables), ("fields", &names.fields), ("species", &names.species)]
        .into_iter()
        .filter(|list| !list.1.is_empty())
    {
        lines.push(format!("{what}: {}", list.iter().map(String::as_str).collect::<Vec<_>>().join(", ")));
    }
    lines.extend(names.units.map(|units| in_real_units(model, units)));
    let quantities = &remarks.quantities;
    if !quantities.is_empty() {
        lines.push("quantities:".into());
        lines.extend(quantities.iter().take(MOST_QUANTITIES).map(|(path, outcome)| format!("  {path}: {outcome}")));
    }
    if quantities.len() > MOST_QUANTITIES {
        lines.push(format!("  and {} more", quantities.len() - MOST_QUANTITIES));
    }
    lines.push(format!("memory: about {}", in_units(Estimate::of(model).total())));
    lines.join("\n")
}

fn in_real_units(model: &Model, Units { site, step }: Units) -> String {
    let sides = model.space.extent().into_iter().take(model.space.axes).map(|side| length(side * site));
    format!(
        "units: a site is {} and a step {}, so the lattice is {} and the run {}",
        length(site),
        duration(step),
        sides.collect::<Vec<_>>().join(" x "),
        duration(f64::from(model.steps) * step),
    )
}

fn fates(model: &Model, index: KindIndex) -> String {
    let kind = &model.kinds[usize::from(index)];
    let Ok(chances) = model.fate_mode.chances(index, kind.values_of(Group::Fates), &model.names) else {
        return "set by rules or draws; the written numbers alone add up to more than 1".into();
    };
    let pair = |key: u32| pair_of(key).map(|kind| model.names.kind_name(kind)).join("/");
    let listed: Vec<_> =
        chances.iter().map(|&(key, chance)| format!("{} {}", pair(key), (chance * 1e6).round() / 1e6)).collect();
    let mut targets =
        kind.rules.iter().map(|rule| rule.parameter).chain(kind.distributions.iter().map(|d| d.parameter));
    listed.join(", ")
        + if targets.any(|target| target.group == Group::Fates) { " (before rules and draws)" } else { "" }
}
