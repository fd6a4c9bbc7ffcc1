//! Whatever safe code does to the world has its obvious meaning or is a clear error, and a refused edit changes nothing.

use morula::bevy_ecs::entity_disabling::Disabled;
use morula::bevy_ecs::relationship::Relationship;
use morula::bevy_ecs::world::EntityWorldMut;
use morula::prelude::*;
use morula::{Adhesion, Compartment, Contains, Fixed, Inside, Organelle, Pixels, SweepCounts};
use proptest::prelude::*;

use crate::support::*;

const NESTED: &str = r#"(lattice: (size: [30, 30]), temperature: 10, steps: 50, seed: 1,
    kinds: {"a": (volume: (target: 30, strength: 9), contents: {"x": 1},
        organelles: [(name: "outer", share: 0.5, contents: {"x": 2}, organelles: [(name: "inner", share: 0.5, contents: {"x": 4})])])},
    cells: [Grid(kinds: {"a": 1}, side: 6, pitch: 15)],
    chemistry: (species: ["x"],
        tree: (name: "body", volume: 100, children: [(name: "organ", volume: 50, lattice: true), (name: "fat", volume: 10, contents: {"x": 3})]),
        flows: [Passive(across: "inner", species: "x", permeability: 0.1), Passive(across: "a", species: "x", permeability: 0.1)]))"#;

fn total(simulation: &Simulation) -> f64 {
    simulation.compartments().into_iter().map(|entity| simulation.get::<Amounts>(entity).unwrap()[0]).sum()
}

fn first_named(simulation: &Simulation, name: &str) -> Entity {
    let is_named = |&entity: &Entity| simulation.get::<Compartment>(entity).unwrap().name() == name;
    simulation.compartments().into_iter().find(is_named).unwrap()
}

/// The run goes on, and so does its checkpoint, to the same state.
#[track_caller]
fn assert_sound(simulation: &mut Simulation) {
    let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    simulation.advance(3).unwrap();
    resumed.advance(3).unwrap();
    assert_eq!(resumed.state_hash(), simulation.state_hash());
}

#[track_caller]
fn assert_halts(simulation: &mut Simulation, cause: &str) {
    for error in [simulation.checkpoint().unwrap_err(), simulation.step().unwrap_err()] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn removing_cell_removes_the_cell_and_leaves_the_entity() {
    let mut simulation = start(NESTED);
    let before = total(&simulation);
    let entity = simulation.cell(2).unwrap();
    let taken = simulation.entity_mut(entity).take::<Cell>().unwrap();
    assert_eq!(simulation.cell_ids(), [1, 3, 4]);
    assert_eq!(simulation.events()[0].event, EventKind::Removed);
    assert_eq!(taken.volume(simulation.lattice()), 0);
    assert!(simulation.get::<Volume>(entity).is_some() && simulation.get::<Compartment>(entity).is_none());
    assert_near(total(&simulation), before, 1e-9);
    assert_sound(&mut simulation);

    simulation.entity_mut(entity).insert(taken);
    assert_halts(&mut simulation, "`spawn_cell`");
}

#[test]
fn removing_amounts_empties_the_compartment() {
    for name in ["a", "inner", "fat"] {
        let mut simulation = start(NESTED);
        let entity = first_named(&simulation, name);
        assert!(simulation.entity_mut(entity).take::<Amounts>().unwrap()[0] > 0.0);
        assert_eq!(simulation.get::<Amounts>(entity).unwrap()[..], [0.0]);
        assert_sound(&mut simulation);
    }
}

#[test]
fn a_despawned_compartment_hands_everything_to_its_parent() {
    for (name, parent, gone) in [("inner", "outer", 1), ("outer", "a", 2), ("fat", "body", 1)] {
        let mut simulation = start(NESTED);
        let compartments = simulation.tree().num_compartments();
        let before = total(&simulation);
        let parent = first_named(&simulation, parent);
        let held = simulation.get::<Amounts>(parent).unwrap()[0];
        let entity = first_named(&simulation, name);
        simulation.despawn(entity);
        assert_eq!(simulation.tree().num_compartments(), compartments - gone);
        assert!(simulation.get::<Amounts>(parent).unwrap()[0] > held);
        assert_sound(&mut simulation);
        assert_near(total(&simulation), before, 1e-9);
    }
}

#[test]
fn a_tree_that_a_host_has_broken_halts_the_run_until_it_is_restarted() {
    let mut simulation = start(NESTED);
    let fresh = simulation.state_hash();
    let breaks: [(&str, fn(&mut EntityWorldMut, Entity), &str); 5] = [
        ("organ", |entity, _| _ = entity.remove::<Fixed>(), "`organ` was removed"),
        ("a", |entity, _| _ = entity.remove::<Compartment>(), "cannot do without"),
        ("inner", |entity, _| _ = entity.remove::<Inside>(), "is nowhere"),
        ("body", |entity, fat| _ = entity.insert(<Inside as Relationship>::from(fat)), "cannot hold it"),
        ("outer", |entity, fat| _ = entity.insert(<Inside as Relationship>::from(fat)), "cannot hold it"),
    ];
    for (name, break_it, cause) in breaks {
        let [entity, fat] = [name, "fat"].map(|name| first_named(&simulation, name));
        break_it(&mut simulation.entity_mut(entity), fat);
        assert_halts(&mut simulation, cause);
        simulation.restart(&Scene::from_text(NESTED)).unwrap();
        assert_eq!(simulation.state_hash(), fresh);
    }
}

#[test]
fn another_worlds_resources_are_refused() {
    fn swap<R: Resource<Mutability = morula::bevy_ecs::component::Mutable>>(cause: &str) {
        let mut small = Simulation::new(&Scene::from_text(&busy("[40, 36]"))).unwrap();
        let mut large = Simulation::new(&Scene::from_text(&busy("[30, 30, 30]"))).unwrap();
        small.step().and(large.step()).unwrap();
        std::mem::swap(&mut *small.resource_mut::<R>(), &mut *large.resource_mut::<R>());
        for simulation in [&mut small, &mut large] {
            assert!(simulation.step().unwrap_err().to_string().contains(cause));
            use_everything(simulation);
        }
    }
    swap::<Lattice>("`Lattice` resource belongs to another run");
    swap::<Fields>("`Fields` resource belongs to another run");
    swap::<Clock>("`Clock` resource belongs to another run");
    swap::<Pixels>("`Pixels` resource belongs to another run");
}

#[test]
fn cells_can_be_read_while_the_fields_are_taken_out() {
    let mut simulation = start(&busy("[40, 36]"));
    let volumes = simulation.resource_scope::<Fields, _>(|world, _| world.values("volume").unwrap());
    assert_eq!(volumes, [20.0; 5]);
    assert_sound(&mut simulation);
}

#[test]
fn a_value_that_no_checkpoint_can_hold_is_named() {
    let mut simulation = start(NESTED);
    let cell = simulation.cell(3).unwrap();
    simulation.get_mut::<Amounts>(cell).unwrap()[0] = -1.0;
    assert!(simulation.checkpoint().unwrap_err().to_string().contains("has been set to -1e0"));
    simulation.get_mut::<Amounts>(cell).unwrap()[0] = 1.0;
    simulation.get_mut::<Volume>(cell).unwrap().target.set(f64::NAN);
    assert_halts(&mut simulation, "cell 3: `volume.target` must be a finite number");
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut simulation = Simulation::new(&Scene::from_text(&busy("[40, 36]"))).unwrap();
    simulation
        .set("kinds.mature.rules", r#"[Formula(parameter: "death.rate", value: "1 - volume.strength / 10")]"#)
        .unwrap();
    simulation.advance(12).unwrap();
    let mature = simulation.cell_ids()[0];
    simulation.change_kind(mature, "mature").unwrap();
    let before = (simulation.checkpoint().unwrap(), simulation.events().len());
    let crowded = Scene::from_text(&busy("[8, 8]"));
    let edits: [&dyn Fn(&mut Simulation) -> bool; 7] = [
        &|run| {
            run.place(r#"[Box(kind: "mature", from: [0, 0], size: [40, 36]), Scatter(kind: "stem", count: 1)]"#)
                .is_err()
        },
        &|run| run.place(r#"Scatter(kind: "stem", count: 70)"#).is_err(),
        &|run| run.paint(None, [[5, 5, 0], [5, -1, 0]]).is_err(),
        &|run| run.set_parameter("volume.strength", [(mature, 20.0)]).is_err(),
        &|run| run.set("kinds.mature.volume.strength", 20).is_err(),
        &|run| run.set("stop", r#""0 / 0""#).is_err(),
        &|run| run.restart(&crowded).is_err(),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        assert!(edit(&mut simulation), "edit {number} was not refused");
        assert!((simulation.checkpoint().unwrap(), simulation.events().len()) == before, "edit {number} left a trace");
    }
    assert_sound(&mut simulation);
}

/// Calls every method, for one that panics. A checkpoint that is given must open.
fn use_everything(simulation: &mut Simulation) {
    let folder = tempfile::tempdir().unwrap();
    let _ = simulation.record(folder.path(), false);
    let _ = (simulation.tree(), simulation.compartments(), simulation.state_hash(), simulation.lattice().ids());
    let _ = (simulation.picture(None), simulation.values("species.food.core + field.food + neighbours"));
    for table in ["cells", "compartments", "touching"] {
        let _ = simulation.table(table);
    }
    if let Ok(checkpoint) = simulation.checkpoint() {
        Simulation::from_checkpoint(&checkpoint, Options::default().pixel_entities(false)).unwrap();
    }
    if let Some(&id) = simulation.cell_ids().first() {
        let _ = (simulation.divide(id), simulation.change_kind(id, "mature"), simulation.remove_cell(id));
    }
    let _ = (simulation.dose("core", "fuel", 1.0), simulation.spawn_cell("stem", [[3, 3, 0], [4, 3, 0]]));
    let _ = (simulation.set("temperature", 9), simulation.advance(2), simulation.finish_recording());
}

fn swap<C: Component<Mutability = morula::bevy_ecs::component::Mutable>>(world: &mut World, pair: [Entity; 2]) {
    if let Ok([mut a, mut b]) = world.query::<&mut C>().get_many_mut(world, pair) {
        std::mem::swap(&mut *a, &mut *b);
    }
}

fn meddle(world: &mut World, what: u8, entity: Entity, other: Entity) {
    if world.get_entity(entity).is_err() {
        return;
    }
    match what {
        0 | 1 => _ = world.despawn(entity),
        2 => _ = world.entity_mut(entity).remove::<Cell>(),
        3 => _ = world.entity_mut(entity).remove::<Amounts>(),
        4 => _ = world.entity_mut(entity).remove::<Compartment>(),
        5 => _ = world.entity_mut(entity).remove::<(Organelle, Fixed)>(),
        6 => _ = world.entity_mut(entity).remove::<Inside>(),
        7 => _ = world.entity_mut(entity).remove::<Contains>(),
        8 => _ = world.entity_mut(entity).remove::<(Volume, Adhesion)>(),
        9 => _ = world.entity_mut(entity).clear(),
        10 => _ = world.entity_mut(entity).insert(Disabled),
        11 => _ = world.entity_mut(entity).insert(<Inside as Relationship>::from(other)),
        12 => swap::<Cell>(world, [entity, other]),
        13 => swap::<Amounts>(world, [entity, other]),
        14 => swap::<Compartment>(world, [entity, other]),
        15 => _ = world.remove_resource::<Lattice>(),
        16 => _ = world.remove_resource::<Fields>(),
        17 => _ = world.remove_resource::<Clock>(),
        18 => _ = world.remove_resource::<Pixels>(),
        _ => _ = world.remove_resource::<SweepCounts>(),
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_meddling_panics_or_breaks_a_checkpoint(
        deeds in prop::collection::vec((0..20_u8, any::<[prop::sample::Index; 2]>()), 1..4),
        stage in prop::option::of(prop::sample::select(&[Stage::Rules, Stage::Sweep, Stage::Chemistry, Stage::Division, Stage::Publish][..])),
    ) {
        let mut simulation = Simulation::new(&Scene::from_text(&busy("[24, 24]"))).unwrap();
        let folder = tempfile::tempdir().unwrap();
        simulation.set("outputs", "(cells: 1, compartments: 1, checkpoint: 1)").unwrap();
        simulation.record(folder.path(), false).unwrap();
        simulation.step().unwrap();
        let entities = simulation.compartments();
        let meddle_all = move |world: &mut World| {
            for (what, [entity, other]) in &deeds {
                meddle(world, *what, *entity.get(&entities), *other.get(&entities));
            }
        };
        match stage {
            Some(stage) => {
                let once = morula::bevy_ecs::schedule::common_conditions::run_once;
                let _ = simulation.add_systems(meddle_all.after(stage).before(Stage::Record).run_if(once)).step();
            }
            None => meddle_all(&mut simulation),
        }
        use_everything(&mut simulation);
        Simulation::resume(folder.path().join("checkpoint.bin"), Options::default().pixel_entities(false)).unwrap();
    }
}
