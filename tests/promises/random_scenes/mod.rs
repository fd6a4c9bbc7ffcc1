//! What holds for every scene, on seeded random ones that mix all features. `features.rs` says how to add one.

mod chemistry;
mod draft;
mod equations;
mod features;
mod links;
mod mechanics;
mod triggers;

use std::collections::{BTreeMap, BTreeSet};

use morula::prelude::*;
use morula::{CompartmentTree, Neighbourhood};
use serde_json::Value;

use self::draft::{Choices, Draft};
use self::features::random_scene;
use crate::support::*;

/// What the runs must have gone through between them, beside the features that their scenes hold.
const HAPPENINGS: [&str; 8] =
    ["division", "death", "lost", "transition", "removed", "placed", "slabs in 2D", "slabs in 3D"];

/// The scene of one of these runs only if it holds a feature that chance has left out so far.
const SPARE_SEEDS: u64 = 200;

#[test]
fn random_scenes_keep_every_promise() {
    try_scenes(0..50);
}

#[test]
#[ignore = "takes minutes"]
fn many_more_random_scenes_keep_every_promise() {
    try_scenes(50..1500);
}

fn try_scenes(seeds: std::ops::Range<u64>) {
    let mut choices = Choices { offered: HAPPENINGS.map(String::from).into(), taken: BTreeSet::new() };
    let mut unfinished = Vec::new();
    let mut broken = Vec::new();
    for seed in seeds.start..seeds.end + SPARE_SEEDS {
        let draft = random_scene(seed);
        if !seeds.contains(&seed) && draft.choices.taken.is_subset(&choices.taken) {
            continue;
        }
        match std::panic::catch_unwind(|| try_scene(&draft)) {
            Ok(Ok(happenings)) => choices.taken.extend(draft.choices.taken.into_iter().chain(happenings)),
            Ok(Err(cause)) => unfinished.push(format!("seed {seed}: {cause}")),
            Err(_) => {
                println!("That was in the scene of seed {seed}: {}", draft.text().replace('\n', " "));
                broken.push(seed);
            }
        }
        choices.offered.extend(draft.choices.offered);
    }
    assert!(broken.is_empty(), "the scenes of these seeds broke a promise: {broken:?}");
    assert!(unfinished.len() * 10 <= seeds.count(), "too few scenes ran to their end: {unfinished:#?}");
    let missing: Vec<_> = choices.offered.difference(&choices.taken).collect();
    assert!(missing.is_empty(), "no finished run had {missing:#?}");
}

/// Returns what happened in the run, or why it ended early. Only a lack of room for new cells may end one.
fn try_scene(draft: &Draft) -> Result<BTreeSet<String>, String> {
    let text = draft.text();
    let desk = Desk::with(&[("s.ron", &text)]);
    let mut happenings = BTreeSet::new();
    let mut run = || {
        let options = Options::default().pixel_entities(false).threads(1);
        let mut simulation = Simulation::with_options(&Scene::load(desk.path("s.ron"))?, options)?;
        simulation.record(desk.path("whole"), false)?;
        simulation.run_while(|simulation| {
            assert_nothing_is_negative(simulation);
            if simulation.lattice().seams().len() > 1 {
                happenings.insert(format!("slabs in {}D", draft.size.len()));
            }
            true
        })?;
        simulation.finish_recording().map(|()| simulation)
    };
    let simulation = run().map_err(|error| error.to_string()).inspect_err(|cause| {
        assert!(cause.contains("fit"), "{cause}");
    })?;
    assert_nothing_is_negative(&simulation);
    assert_counters_equal_a_recount(&simulation);
    assert_the_tree_is_valid(&simulation);
    links::assert_links_are_sound(&simulation);
    assert_amounts_are_conserved(&simulation, &serde_json::from_str(&desk.read("whole/run.json")).unwrap());
    assert_tables_are_finite(&desk);

    desk.expect(0, &format!("run s.ron --out parts --threads 3 --pixel-entities --steps {}", draft.steps / 2));
    desk.expect(0, &format!("resume parts/checkpoint.bin --threads 2 --steps {}", draft.steps));
    assert_same_files(&desk);

    happenings.extend(rows(&desk.read("whole/events.csv")).iter().map(|row| row["event"].clone()));
    Ok(happenings)
}

fn assert_same_files(desk: &Desk) {
    let [whole, parts] = ["whole", "parts"].map(|folder| {
        let mut files = desk.contents(folder);
        // A kept checkpoint holds the scene as it then was, with another last step.
        for (_, bytes) in files.iter_mut().filter(|(path, _)| path.starts_with("checkpoints")) {
            *bytes = Simulation::from_checkpoint(bytes, Options::default()).unwrap().state_hash().into();
        }
        files
    });
    let different: Vec<_> =
        whole.keys().chain(parts.keys()).filter(|&path| whole.get(path) != parts.get(path)).collect();
    assert!(different.is_empty(), "{different:?}");
}

fn amounts(simulation: &Simulation) -> impl Iterator<Item = &Amounts> {
    simulation.compartments().into_iter().filter_map(|entity| simulation.get::<Amounts>(entity))
}

fn assert_nothing_is_negative(simulation: &Simulation) {
    let fields = simulation.fields();
    let in_fields = fields.names().iter().flat_map(|name| fields.get(name).unwrap());
    for value in amounts(simulation).flat_map(|amounts| amounts.iter()).chain(in_fields) {
        assert!(*value >= 0.0 && value.is_finite(), "{value} at step {}", simulation.clock().step());
    }
}

fn assert_tables_are_finite(desk: &Desk) {
    for (path, bytes) in desk.contents("whole") {
        if path.extension().is_some_and(|extension| extension == "csv") {
            let text = String::from_utf8(bytes).unwrap();
            let mut numbers = text.split([',', '\n']).filter_map(|entry| entry.parse::<f64>().ok());
            assert!(numbers.all(f64::is_finite), "{path:?}");
        }
    }
}

fn assert_counters_equal_a_recount(simulation: &Simulation) {
    let lattice = simulation.lattice();
    let [width, height, _] = lattice.size();
    let mut sites_by_id = BTreeMap::<u32, Vec<[i32; 3]>>::new();
    for (site, id) in (0..).zip(lattice.ids()).filter(|&(_, id)| id != 0) {
        sites_by_id.entry(id).or_default().push([site % width, site / width % height, site / width / height]);
    }
    assert_eq!(Vec::from_iter(sites_by_id.keys().copied()), simulation.cell_ids());
    let mut cells_by_kind = BTreeMap::<&str, f64>::new();
    for (id, sites) in sites_by_id {
        let entity = simulation.cell(id).unwrap();
        let cell = simulation.get::<Cell>(entity).unwrap();
        let around = sites.iter().flat_map(|&site| lattice.neighbours(site, Neighbourhood::Perimeter));
        let perimeter = around.filter(|&site| lattice.cell_at(site) != Some(entity)).count();
        assert_eq!(
            [cell.volume(lattice), cell.perimeter(lattice)],
            [sites.len() as u32, perimeter as u32],
            "cell {id}"
        );
        *cells_by_kind.entry(cell.kind()).or_default() += 1.0;
    }
    for (kind, cells) in cells_by_kind {
        assert_eq!(simulation.values(&format!("cells.{kind}")).unwrap()[0], cells, "{kind}");
    }
}

fn assert_the_tree_is_valid(simulation: &Simulation) {
    let tree = simulation.tree();
    // Reading a tree checks it.
    assert_eq!(serde_json::from_value::<CompartmentTree>(serde_json::json!(tree)).unwrap(), tree);
    let compartments = simulation.compartments();
    assert_eq!(compartments.len(), tree.num_compartments());
    for (index, &entity) in compartments.iter().enumerate() {
        let parent = simulation.get::<morula::Inside>(entity).map(morula::Inside::parent);
        assert_eq!(parent, tree.parent(index).map(|parent| compartments[parent]));
    }
    assert!(simulation.cell_ids().into_iter().all(|id| compartments.contains(&simulation.cell(id).unwrap())));
}

fn assert_amounts_are_conserved(simulation: &Simulation, report: &Value) {
    let accounts = report["mass_balance"].as_object().unwrap();
    if accounts.is_empty() {
        return;
    }
    let entry = |species: &str, name: &str| accounts[species][name].as_f64().unwrap();
    for species in accounts.keys() {
        let entries = ["initial", "dosed", "placed", "reactions", "field"].map(|name| entry(species, name).abs());
        assert_near(entry(species, "error"), 0.0, 1e-10 * (1.0 + entries.iter().sum::<f64>()));
    }
    // This does not rely on the account of reactions.
    let mut put_in = 0.0;
    let mut held = 0.0;
    for (species, weight) in chemistry::WEIGHTS {
        let index = simulation.species(species).unwrap();
        put_in += weight * (entry(species, "initial") + entry(species, "dosed") + entry(species, "placed"));
        held += weight * amounts(simulation).map(|amounts| amounts[index]).sum::<f64>();
    }
    assert_near(held, put_in, 1e-11 * put_in);
}
