//! `run.json`.

use bevy_ecs::prelude::*;
use serde_json::{Map, Value, json};

use crate::cells::signals::Surroundings;
use crate::compartments::{self, Ledger};
use crate::fields::Fields;
use crate::schedule::{Clock, Stage};

/// The report of a run that is `running`, or of how one ended.
pub fn report(world: &World, status: &str, files: &[String]) -> String {
    let (Surroundings { model, roster, step, .. }, clock) = (Surroundings::of(world), world.resource::<Clock>());
    let (space, axes) = (&model.space, 0..model.space.axes);
    let kinds = model.names.kinds.iter().zip(&model.kinds).zip(&roster.by_kind).map(|((name, kind), cells)| {
        let [red, green, blue] = kind.colour;
        json!({"name": name, "colour": format!("#{red:02x}{green:02x}{blue:02x}"), "cells": cells})
    });
    let periodic: Vec<_> =
        axes.clone().filter(|&axis| space.periodic[axis]).map(|axis| ["X", "Y", "Z"][axis]).collect();
    let seconds = Stage::ALL.iter().map(|&stage| (format!("{stage:?}"), json!(clock.seconds(stage))));
    let report = json!({
        "program": "morula",
        "version": env!("CARGO_PKG_VERSION"),
        "status": status,
        "error": clock.failure().map(ToString::to_string),
        "seed": model.seed,
        "steps": step,
        "cells": roster.living.len(),
        "lattice": {"size": space.size[axes], "periodic": periodic},
        "kinds": kinds.collect::<Vec<_>>(),
        "state_hash": (status != "running").then(|| super::checkpoint::state_hash(world)),
        "mass_balance": mass_balance(world),
        "seconds": Map::from_iter(seconds),
        "files": files,
    });
    format!("{report:#}\n")
}

fn mass_balance(world: &World) -> Map<String, Value> {
    let (names, accounts) = (&Surroundings::of(world).model.names, &world.resource::<Ledger>().0);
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
