//! Reading and editing through `Tissue` and `TissueCommands`.

use std::sync::Arc;

use morula::prelude::*;
use morula::{CompartmentTree, Datum, Error, Value};

use super::simulation;
use crate::support::{Desk, rows};

#[test]
fn cells_are_found_and_read() -> Result<(), Error> {
    let simulation = simulation();
    assert_eq!(simulation.cell_ids(), [1, 2]);
    assert!(simulation.cell(3).is_err());
    assert_eq!(simulation.select(Some("b"), None)?, [2]);
    assert_eq!(simulation.select(None, Some("centre.x < 10"))?, [1]);
    assert_eq!(simulation.values("2 * volume")?, [32.0, 32.0]);
    assert_eq!(simulation.parameter(1, "act.max")?, Some(Value::new(3.0)));
    assert_eq!(simulation.parameter(2, "act.max")?, None);
    assert!(simulation.scene().text().contains("seed: 5"));
    Ok(())
}

#[test]
fn tables_and_pictures_hold_the_present_state() -> Result<(), Error> {
    let simulation = simulation();
    let table = simulation.table("cells")?;
    let columns: &Vec<String> = &table.columns;
    assert_eq!(columns.join(","), "step,cell,kind,parent,x,y,z,volume,perimeter,age");
    let row: &Vec<Datum> = &table.rows[0];
    assert_eq!(row[1..5], [Datum::Whole(1_i64), Datum::Text(Arc::from("a")), Datum::Empty, Datum::Number(3.5_f64)]);
    assert_eq!(row[4].to_string(), "3.5");
    for (name, rows) in [("populations", 2), ("touching", 0), ("compartments", 5), ("events", 0)] {
        assert_eq!(simulation.table(name)?.rows.len(), rows, "{name}");
    }
    assert_eq!(simulation.table("contacts")?.columns, ["step", "kind_a", "kind_b", "pairs"]);

    let picture = simulation.picture(None)?;
    let pixels: &Vec<[u8; 3]> = &picture.pixels;
    assert_eq!(pixels.len(), picture.width * picture.height);
    assert!(picture.to_png().starts_with(b"\x89PNG"));
    assert_ne!(*pixels, simulation.picture(Some("volume"))?.pixels);
    Ok(())
}

#[test]
fn parameters_are_set_by_kind_and_by_cell() -> Result<(), Error> {
    let mut simulation = simulation();
    simulation.set("kinds.b.volume.target", 20)?;
    simulation.set_parameter("volume.target", [(1, 12.0)])?;
    assert_eq!(simulation.values("volume.target")?, [12.0, 20.0]);
    Ok(())
}

#[test]
fn edits_of_cells_are_events() -> Result<(), Error> {
    let mut simulation = simulation();
    simulation.step()?;
    assert_eq!(simulation.spawn_cell("b", [[20, 9, 0], [21, 9, 0]])?, 3);
    assert_eq!(simulation.place(r#"Box(kind: "b", from: [8, 9], size: [2, 2])"#)?, [4]);
    simulation.paint(Some(4), [[20, 9, 0]])?;
    assert_eq!(simulation.values("volume")?[2..], [1.0, 5.0]);
    simulation.paint(None, [[21, 9, 0]])?;
    simulation.remove_cell(4)?;
    assert_eq!(simulation.divide(1)?, 5);
    simulation.change_kind(2, "a")?;
    assert_eq!(simulation.relabel(Some("a"), Some("centre.x > 10"), &[("b", 1.0)])?, 1);

    use EventKind::{Death, Division, Lost, Placed, Removed, Transition};
    let events: Vec<_> = simulation.events().iter().map(|event| (event.event, event.cell)).collect();
    let wanted = [(Placed, 3), (Placed, 4), (Lost, 3), (Removed, 4), (Division, 1), (Transition, 2), (Transition, 2)];
    assert_eq!(events, wanted);
    let names = [Division, Death, Lost, Transition, Removed, Placed].map(EventKind::name);
    assert_eq!(names, ["division", "death", "lost", "transition", "removed", "placed"]);

    let division: &CellEvent = &simulation.events()[4];
    assert_eq!([division.step, division.age], [1_u32, 1]);
    assert_eq!(division.entity, simulation.cell(1)?);
    assert_eq!(division.other, Some(5_u32));
    assert_eq!(division.former_kind, Some(Arc::from("a")));
    let mut kinds: [Arc<str>; 2] = [division.kind.clone(), division.other_kind.clone().unwrap()];
    kinds.sort();
    assert_eq!(kinds, [Arc::from("a"), Arc::from("b")]);
    let [x, y, z]: [f64; 3] = division.position;
    assert!((x - 3.5).abs() < 1.0 && (y - 3.5).abs() < 1.0 && z == 0.0);
    Ok(())
}

#[derive(Resource, Default)]
struct Heard(Vec<EventKind>);

#[test]
fn a_system_edits_by_commands_and_hears_of_it() {
    let edit = |mut commands: Commands| {
        commands.remove_cell(1);
        commands.spawn_cell("b", vec![[20, 9, 0]]);
        commands.paint(Some(3), vec![[21, 9, 0]]);
    };
    let listen = |mut events: MessageReader<CellEvent>, mut heard: ResMut<Heard>| {
        heard.0.extend(events.read().map(|event| event.event));
    };
    let mut simulation = simulation();
    simulation.init_resource::<Heard>();
    simulation.add_systems((edit.after(Stage::Timeline).before(Stage::Sample), listen.after(Stage::Record)));
    simulation.step().unwrap();
    assert_eq!(simulation.cell_ids(), [2, 3]);
    assert_eq!(simulation.values("volume").unwrap()[1], 2.0);
    assert_eq!(simulation.resource::<Heard>().0, [EventKind::Removed, EventKind::Placed]);
}

#[test]
fn compartments_are_added_dosed_moved_and_removed() -> Result<(), Error> {
    let mut simulation = simulation();
    let body = simulation.compartment("body")?;
    let dish = simulation.compartment("dish")?;
    assert_eq!(simulation.compartments()[..2], [body, dish]);
    let vial = simulation.add_compartment(body, "vial", 10.0)?;
    simulation.dose("vial", "salt", 3.0)?;
    simulation.move_compartment(vial, dish)?;
    assert_eq!(simulation.tree().ancestors(2), [1, 0]);
    assert_eq!(simulation.tree().name(2), Some("vial"));
    simulation.remove_compartment(vial)?;
    assert_eq!(simulation.get::<Amounts>(dish).unwrap()[simulation.species("salt")?], 3.0);
    Ok(())
}

#[test]
fn a_tree_is_built_and_walked() -> Result<(), Error> {
    let mut tree = CompartmentTree::new();
    let root = tree.add_root("body")?;
    let organ = tree.add_child(root, "organ")?;
    let cell = tree.add_child(organ, String::from("cell"))?;
    let names = ["body", "organ", "cell"].map(String::from).to_vec();
    assert_eq!(tree, CompartmentTree::from_lists(vec![None, Some(0), Some(1)], names)?);
    assert_eq!([tree.root(), tree.parent(cell)], [Some(root), Some(organ)]);
    assert!(tree.is_root(root) && !tree.is_root(cell));
    assert_eq!([tree.num_compartments(), tree.depth(cell)], [3, 2]);
    assert_eq!(tree.children(root), [organ]);
    assert_eq!(tree.descendants(root), [organ, cell]);
    assert_eq!(tree.to_string(), "body (0)\n└── organ (1)\n    └── cell (2)");
    let json = r#"{"parents":[null,0,1],"names":["body","organ","cell"]}"#;
    assert_eq!(serde_json::to_string(&tree).unwrap(), json);
    assert_eq!(serde_json::from_str::<CompartmentTree>(json).unwrap(), tree);
    Ok(())
}

#[test]
fn a_recording_begins_and_ends_when_asked() -> Result<(), Error> {
    let desk = Desk::with(&[]);
    let mut simulation = simulation();
    for force in [false, true] {
        simulation.record(desk.path("out"), force)?;
        simulation.step()?;
        simulation.finish_recording()?;
    }
    let steps: Vec<_> = rows(&desk.read("out/cells.csv")).iter().map(|row| row["step"].clone()).collect();
    assert_eq!(steps, ["1", "1", "2", "2"]);
    assert!(simulation.record(desk.path("out"), false).is_err());
    Ok(())
}
