//! A run that does not fit in memory is refused, or ends with a checkpoint. One that fits runs.
#![cfg(target_os = "linux")]

use crate::support::*;

/// In KiB of address space, of which the program itself takes a part.
const LIMIT: &str = "-v 120000";

fn desk(size: u32, rest: &str) -> Desk {
    Desk::with(&[("s.ron", &format!("(lattice: (size: [{size}, {size}]), temperature: 0, seed: 1, {rest})"))])
}

/// Cells that double in each step. They hold many species, so that a few thousand fill the memory.
fn doubling() -> Desk {
    let species: Vec<String> = (0..250).map(|number| format!("s{number}")).collect();
    let cells = r#"kinds: {"a": (division: ())}, cells: [Grid(kinds: {"a": 1}, side: 32)]"#;
    desk(256, &format!("steps: 10, {cells}, chemistry: (species: {species:?}), outputs: ()"))
}

#[test]
fn growth_ends_with_the_cause_and_a_checkpoint_that_goes_on() {
    let desk = doubling();
    let message = desk.expect_within(LIMIT, 1, "run s.ron --out out");
    assert!(message.contains("memory is running out") && message.contains("morula resume"), "{message}");
    let report: serde_json::Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
    let step = report["steps"].as_u64().unwrap();
    assert!(step > 0 && report["status"] == "failed");
    desk.expect(0, &format!("resume out --steps {}", step + 1));
    desk.expect(0, &format!("run s.ron --out whole --steps {}", step + 1));
    assert!(desk.read("out/events.csv") == desk.read("whole/events.csv") && !desk.path("out/superseded").exists());
}

#[test]
fn the_runs_of_a_scan_share_the_memory() {
    let desk = doubling();
    let message = desk.expect_within("-v 300000", 1, "sweep s.ron --replicates 2 --threads 2 --out out");
    assert_eq!(message.matches("memory is running out").count(), 2, "{message}");
}

#[test]
fn placements_of_the_timeline_and_pixel_entities_count() {
    let place = r#"timeline: [(at: 5, actions: [Place(cells: [Grid(kinds: {"a": 1}, side: 2)])])]"#;
    let desk = desk(1200, &format!(r#"steps: 5, kinds: {{"a": ()}}, outputs: (), {place}"#));
    assert!(desk.expect_within(LIMIT, 2, "run s.ron --out out").contains("memory"));
    assert!(desk.expect_within(LIMIT, 2, "run s.ron --out out --steps 4 --pixel-entities").contains("pixel entities"));
    assert!(!desk.path("out").exists());
    desk.expect_within(LIMIT, 0, "run s.ron --out out --steps 4");
}

#[test]
fn outputs_count_and_columns_cost_no_array() {
    let rest = r#"steps: 0, kinds: {"a": ()}, cells: [Box(kind: "a", from: [5, 5], size: [5, 5])],
        outputs: (vtk: 1, columns: ["age", "length", "width", "generation"])"#;
    desk(1600, rest).expect_within(LIMIT, 0, "run s.ron");
    let desk = desk(2500, rest);
    assert!(desk.expect_within(LIMIT, 2, "run s.ron").contains("outputs") && !desk.path("runs").exists());
    desk.expect_within(LIMIT, 0, "run s.ron --set outputs.vtk=0");
}
