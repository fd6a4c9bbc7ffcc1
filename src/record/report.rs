//! `run.json`.

use std::io::{Seek, SeekFrom, Write};
use std::path::{Component, Path};

use bevy_ecs::prelude::*;
use indexmap::IndexMap;
use morula_scene::model::units::{Quantity, Units, duration, length};
use morula_scene::model::{Column, Model};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::changes::{Change, Changes};
use super::layout::REPORT;
use super::tables;
use crate::Tissue;
use crate::cells::Roster;
use crate::cells::signals::Surroundings;
use crate::compartments::{self, Ledger};
use crate::error::Error;
use crate::fields::Fields;
use crate::schedule::soundness::check_state;
use crate::schedule::{Stage, setup};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Or killed.
    #[default]
    Running,
    Finished,
    Interrupted,
    Failed,
}

impl Status {
    /// Whether the run closed its folder at the end of a step.
    pub fn is_orderly(self) -> bool {
        matches!(self, Status::Finished | Status::Interrupted)
    }
}

/// What is read back from a report.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Report {
    program: String,
    pub status: Status,
    pub seed: u64,
    pub steps: u32,
    pub cells: u64,
    pub state_hash: Option<String>,
    pub files: Vec<String>,
    pub measures: IndexMap<String, Option<f64>>,
    pub changes: Vec<Change>,
}

impl Report {
    /// That of the run in a folder, if it holds one.
    pub fn read(folder: &Path) -> Option<Report> {
        let mut report: Report = serde_json::from_slice(&std::fs::read(folder.join(REPORT)).ok()?).ok()?;
        // Files get deleted by this list, so none may lie outside the folder.
        report.files.retain(|name| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
        Some(report).filter(|report| report.program == "morula")
    }
}

/// Turns `running` into `failed` within the file, which works also on a full disk.
pub fn mark_failed(folder: &Path) {
    let path = folder.join(REPORT);
    let text = std::fs::read_to_string(&path).unwrap_or_default();
    if let Some(at) = text.find(r#""status": "running","#)
        && let Ok(mut file) = std::fs::File::options().write(true).open(&path)
    {
        let _ = file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.write_all(br#""status": "failed", "#));
    }
}

/// The report of a run that is running, or of how one ended.
pub fn text(world: &World, status: Status, error: Option<&Error>, files: &[String]) -> String {
    let model = setup::model(world);
    let roster = world.resource::<Roster>();
    let clock = world.clock();
    let space = &model.space;
    let kinds = model.names.kinds.iter().zip(&model.kinds).zip(&roster.by_kind).map(|((name, kind), cells)| {
        let [red, green, blue] = kind.colour;
        json!({"name": name, "colour": format!("#{red:02x}{green:02x}{blue:02x}"), "cells": cells})
    });
    let periodic = (0..space.axes).filter(|&axis| space.periodic[axis]).map(|axis| ["X", "Y", "Z"][axis]);
    let seconds = Stage::ALL.iter().map(|&stage| (format!("{stage:?}"), json!(clock.seconds(stage))));
    let mut report = json!({
        "program": "morula",
        "version": env!("CARGO_PKG_VERSION"),
        "status": status,
        "error": error.map(ToString::to_string),
        "seed": model.seed,
        "steps": clock.step,
        "cells": roster.living.len(),
        "lattice": {"size": space.size[..space.axes], "periodic": periodic.collect::<Vec<_>>()},
        "kinds": kinds.collect::<Vec<_>>(),
        "state_hash": (status != Status::Running).then(|| world.state_hash()),
        "mass_balance": check_state(world).ok().map(|()| mass_balance(world)),
        "seconds": Map::from_iter(seconds),
        "files": files,
        "simd": morula_base::simd::name(),
    });
    if space.hexagonal {
        report["lattice"]["shape"] = json!("Hexagonal");
    }
    if !model.measures.is_empty() && status.is_orderly() && check_state(world).is_ok() {
        let values = model.measures.iter().zip(tables::measured(Surroundings::of(world)));
        report["measures"] = values.map(|((name, _), value)| (name.clone(), json!(value))).collect();
    }
    if let Some(Units { site, step }) = model.names.units {
        report["units"] = json!({"site": length(site), "step": duration(step), "site_um": site, "step_s": step});
        report["units"]["columns"] = Value::Object(quantities(&model));
    }
    if let Some(changes) = world.get_resource::<Changes>() {
        report["changes"] = json!(changes.list);
    }
    format!("{report:#}\n")
}

/// For the scene's own columns and measures that have a length or a time in them: the powers of those, and the factor
/// that a site's shape adds.
fn quantities(model: &Model) -> Map<String, Value> {
    let of_column = |column: &Column| match column {
        Column::Effective(parameter) => Quantity::of(parameter.dimension(), model.space.axes),
        Column::Formula(formula) => formula.sort(),
        _ => None,
    };
    let entry = |name: &String, quantity: Option<Quantity>| {
        let Quantity { length, time, volumes } = quantity.filter(|known| known.length != 0.0 || known.time != 0.0)?;
        let factor = libm::pow(model.space.site_volume(), volumes);
        Some((name.clone(), json!({"length": length, "time": time, "factor": factor})))
    };
    let cells = model.outputs.columns.iter().filter_map(|(name, column)| entry(name, of_column(column)));
    let measures = model.measures.iter().filter_map(|(name, formula)| entry(name, formula.sort()));
    Map::from_iter([("cells".into(), cells.collect()), ("measures".into(), measures.collect())])
}

fn mass_balance(world: &World) -> Map<String, Value> {
    let names = &Surroundings::of(world).model.names;
    let accounts = &world.resource::<Ledger>().0;
    let each = names.species.iter().zip(accounts).zip(compartments::totals(world)).enumerate();
    let balance = each.map(|(species, ((name, account), total))| {
        let in_field =
            names.field_of_species(species).map_or(0.0, |field| world.resource::<Fields>().net_sources[field]);
        let expected = account.initial + account.dosed + account.placed + account.reacted + in_field;
        let entry = json!({
            "initial": account.initial, "dosed": account.dosed, "placed": account.placed, "reactions": account.reacted,
            "field": in_field, "final": total, "error": total - expected,
        });
        (name.clone(), entry)
    });
    balance.collect()
}
