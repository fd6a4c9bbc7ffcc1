//! Changing a scene by path: before a run, by the timeline, and by a host.

use morula::Flow;
use morula::prelude::*;

use crate::support::*;

fn scene(more: &str) -> String {
    format!(
        r#"(lattice: (size: [30, 30]), temperature: 10, steps: 40, seed: 1, constants: {{"old": 1000}},
            kinds: {{"n=2": (adhesion: {{"*": 5}}, volume: (target: 25, strength: 5), contents: {{"s": 1}},
                             organelles: [(name: "core", share: 0.1)],
                             rules: [Formula(parameter: "custom.limit", value: "old")])}},
            cells: [Grid(kinds: {{"n=2": 1}}, side: 5, count: 3)],
            chemistry: (species: ["s"], reactions: [(reactants: {{"s": 1}}, rate: 0.01)]),
            {more})"#
    )
}

/// A resumed run derives everything afresh from the text, so it shows whatever a setting left out of date.
#[test]
fn a_changed_run_goes_on_as_its_checkpoint_does() {
    let mut simulation = start(&scene(""));
    for (path, value) in [
        ("temperature", "30"),
        ("kinds.n=2.adhesion.medium", "12"),
        ("kinds.n=2.volume.target", "30"),
        ("kinds.n=2.act", "(max: 9, strength: 90)"),
        ("act_mean", "Arithmetic"),
        ("kinds.n=2.connected", "true"),
        ("constants.old", "3"),
        ("chemistry.reactions.0.rate", "0.1"),
        ("chemistry.reactions.0.reactants.s", "2"),
        ("chemistry.reactions.0.rate", "\"old / 100\""),
        ("constants.old", "7"),
        ("kinds.n=2.organelles.0.share", "0.4"),
        ("timeline", "[(at: 1, every: 2, actions: [Place(cells: [Scatter(kind: \"n=2\", count: 1)])])]"),
        ("kinds.n=2.rules", "[]"),
        ("chemistry.reactions", "[]"),
        ("kinds.n=2.frozen", "true"),
    ] {
        simulation.advance(1).unwrap();
        simulation.set(path, value).unwrap();
        let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
        simulation.advance(2).unwrap();
        resumed.advance(2).unwrap();
        assert_eq!(resumed.state_hash(), simulation.state_hash(), "{path}");
    }
    assert_eq!(simulation.query::<&Flow>().iter(&simulation).count(), 0);
}

#[test]
fn a_long_timeline_leaves_its_last_values_and_its_conditions_follow_the_constants() {
    let set = |n: u32| format!(r#"(at: {}, actions: [Set(path: "kinds.n=2.custom.n", value: {n})]),"#, n / 100);
    let entries: String = (0..2000).map(set).collect();
    let remove = r#"(at: 21, actions: [Set(path: "constants.old", value: 20), Remove(when: "age > old")])"#;
    let mut simulation = start(&scene(&format!("timeline: [{entries} {remove}]")));
    simulation.advance(20).unwrap();
    assert_eq!(simulation.values("custom.n").unwrap(), [1999.0; 9]);
    assert!(simulation.scene().text().contains(r#"custom: {"n": 1999}"#));
    simulation.advance(1).unwrap();
    assert!(simulation.cell_ids().is_empty());
}

#[test]
fn a_refused_setting_is_shown_as_it_was_said_and_changes_nothing() {
    let desk = Desk::with(&[("s.ron", &scene(""))]);
    let mut simulation = start(&scene(""));
    simulation.record(desk.path("out"), false).unwrap();
    let before = simulation.checkpoint().unwrap();
    let mistake = simulation.set("kinds.n=2.drive.x", "true").unwrap_err().to_string();
    assert!(mistake.contains(r#"set("kinds.n=2.drive.x", true)"#) && !mistake.contains("--set"), "{mistake}");
    for path in ["outputs", " outputs", "outputs .at", " cells"] {
        assert!(simulation.set(path, "[]").unwrap_err().to_string().contains("cannot change"), "{path}");
    }
    assert!(
        simulation.place("Box(kind: \"n=3\",\nfrom: [0, 0], size: [1, 1])").unwrap_err().to_string().contains(":1:6")
    );
    assert_eq!(simulation.checkpoint().unwrap(), before);

    assert!(desk.expect(2, "check s.ron --set kinds.n=2.volume.target=-1").contains("--set:1:1"));
    desk.write("t.csv", "temperature\n1\n");
    let spaced = desk.command("sweep s.ron --table t.csv").args(["--vary", "\u{a0}seed =1,2"]).output().unwrap();
    assert!(String::from_utf8_lossy(&spaced.stderr).contains("sets `seed`"));
}

#[test]
fn the_command_line_addresses_a_name_that_holds_an_equals_sign() {
    let desk = Desk::with(&[("s.ron", &scene("outputs: ()"))]);
    desk.expect(0, "sweep s.ron --steps 1 --set kinds.n=2.act.max=4 --vary kinds.n=2.volume.target=20,30 --out scan");
    let runs = rows(&desk.read("scan/runs.csv"));
    assert_eq!(runs[1]["kinds.n=2.volume.target"], "30");
    assert!(desk.read(&format!("scan/{}/scene.ron", runs[1]["folder"])).contains("act: (max: 4)"));
}

#[test]
fn xml_outputs_are_valid_whatever_the_names_hold() {
    let text = r#"(lattice: (size: [9, 9]), temperature: 1, steps: 1, kinds: {"k\u{fffe}": (custom: {"\u{ffff}": 1})},
        fields: {"a\u{ffff}b": (), "a\u{fffe}b": ()},
        outputs: (vtk: 1, populations: 1, columns: ["custom.\u{ffff}", "age +1", "age\u{b}+1", "age\t+1"]))"#;
    let desk = Desk::with(&[("s.ron", text)]);
    desk.expect(0, "run s.ron --out out");
    roxmltree::Document::parse(&desk.read("out/populations.svg")).unwrap();
    let image = String::from_utf8_lossy(&std::fs::read(desk.path("out/vtk/000000.vti")).unwrap()).into_owned();
    let head = format!("{}</VTKFile>", image.split("<AppendedData").next().unwrap());
    let head = roxmltree::Document::parse(&head).unwrap();
    let names: std::collections::HashSet<_> = head.descendants().filter_map(|node| node.attribute("Name")).collect();
    assert_eq!(names.len(), 3 + 2 + 4);
}
