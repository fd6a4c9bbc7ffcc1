//! Models of Artistoo.

use morula::prelude::*;

use super::import;
use crate::support::*;

pub const ARTISTOO: (&str, &str) = (
    "model.js",
    "// Two kinds {\nlet config = {\n  field_size: [60, 50],\n  conf: { torus: [true, false], T: 12, J: [[NaN, 8, 6], [8, 3, 9], [6, 9, 4]],\n    \
     V: [0, 30, 20], LAMBDA_V: [0, 5, 5], MAX_ACT: [0, 10, 0], LAMBDA_ACT: [0, 80, 0], ACT_MEAN: 'arithmetic',\n    LAMBDA_CH: [0, 1, 0] },\n  \
     simsettings: { NRCELLS: [70, 30], RUNTIME: 40, CELLCOLOR: ['AA0000', '00AA00'] },\n}\nnew CPM.Simulation(config).run()\n",
);

#[test]
fn artistoo() {
    let (notes, mut simulation) = import(&[ARTISTOO], "");
    assert!(notes.contains("model.js:6: `LAMBDA_CH`"), "{notes}");
    assert_eq!(
        simulation.select(None, Some("act.max == 10 and adhesion.kind2 == 9 and volume.target == 30")).unwrap().len(),
        70
    );
    simulation.run().unwrap();
    assert_eq!((simulation.cell_ids().len(), simulation.clock().step()), (100, 40));
}

#[test]
fn an_artistoo_configuration_may_hold_arithmetic_and_code_and_lie_in_a_page() {
    let page = r#"<html><p>Don't {worry}</p><script src="a.js"></script><script>
let side = 20, STICKY = 2 * 3; // it's "plain"
class Big extends CPM.Cell {}
let config = { field_size: [2 * side, Math.sqrt(900)], conf: { T: 1, T: 10 / 4, CELLS: ["a,b", Big],
  J: [[0, STICKY], [STICKY, -(1 + 1)]], V: [0, 9], LAMBDA_V: [0, 5], pick: (a, b) => { return [a, b] } },
  simsettings: { NRCELLS: [2, 0], RUNTIME: "Inf" } }
function initializeGrid() { sim.C.add(new CPM.BorderConstraint({})) }
</script></html>"#;
    let (notes, simulation) = import(&[("m.html", page)], "");
    for note in ["3: the class `Big`", "4: `CELLS`", "5: `pick`", "7: the function `initializeGrid`"] {
        assert!(notes.contains(&format!("m.html:{note}")), "{notes}");
    }
    assert!(simulation.lattice().size() == [40, 30, 1] && simulation.scene().text().contains("temperature: 2.5"));
    assert_eq!(simulation.values("10 * adhesion.medium + adhesion.kind1").unwrap(), [58.0; 2]);
    let unknown = Desk::with(&[("m.html", &page.replace("[0, 9]", "[0, size()]"))]);
    assert!(unknown.expect(2, "import m.html").contains("m.html:5:"));
}

/// One cell on a small lattice, with code before and after the configuration.
fn script(before: &str, conf: &str, after: &str) -> (String, Simulation) {
    let text = format!(
        "{before}\nlet config = {{ field_size: [30, 30],\n conf: {{ J: [[0, 5], [5, 5]], V: [0, 20], LAMBDA_V: [0, 5], {conf} }},\n \
         simsettings: {{ NRCELLS: [1], RUNTIME: 5 }} }}\n{after}"
    );
    import(&[("m.js", &text)], "")
}

/// Each value is the one that Artistoo takes its first step with.
#[test]
fn a_value_is_the_one_that_the_script_has_at_its_first_step() {
    let run = "const sim = new CPM.Simulation(config)";
    for (before, after, wanted) in [
        ("let T = 10\n  + 5 // continued", "", 15),
        ("var T = 2 *\n 3, unused = T ** 2; T += 1; T++", "T = 99", 8),
        ("let T = 1\n{ let T = 2 }\nif (T > 1) T = 3; else if (!false) { T = 4 }", "", 4),
        ("const twice = x => 2 * x\nlet T = 0\nfor (const part of [1, 2]) T += twice(part)", "", 6),
        ("let T = 1", "config.conf.T = 50", 50),
        ("let T = 1", "const conf = config['conf']; Object.assign(conf, { T: 7 }); conf.T *= 2", 14),
        ("let T = 1", &format!("{run}\nsim.C.conf.T = 9\nsim.run()\nconfig.conf.T = 3"), 9),
        ("let T = 1", &format!("{run}\nconfig.conf = {{ T: 2 }}"), 1),
        ("let T = 1", "function never() { config.conf.T = 2 }", 1),
    ] {
        let (_, simulation) = script(before, "T", after);
        assert!(simulation.scene().text().contains(&format!("temperature: {wanted},")), "{before} {after}");
    }
}

#[test]
fn what_a_script_does_out_of_sight_is_listed() {
    for (after, note) in [
        ("config.conf.T = slider.value", "5: a new value for `T`"),
        ("if (process.argv[2]) config.conf.T = 2", "5: code that cannot be followed"),
        ("switch (mode) {\n default: config.conf.T = 2 }", "5: code that cannot be followed"),
        ("new CPM.Simulation(config).run()\nconfig.conf.T = 2", "6: what the code does after the first step"),
        ("while (true) {}", "5: all code from here on"),
        ("function again() { again() } again()", "5: all code from here on"),
        ("config.conf.CONNECTED = [false, true]", "5: `CONNECTED`: as in Artistoo, it has no effect"),
        ("new CPM.Simulation(config); config.conf.LAMBDA_P = [0, 2]", "5: `LAMBDA_P`"),
    ] {
        let (notes, simulation) = script("", "T: 10", after);
        let scene = simulation.scene().text().to_string();
        assert!(notes.contains(&format!("m.js:{note}")), "{notes}");
        assert!(scene.contains("temperature: 10,") && !scene.contains("connected:") && !scene.contains("perimeter:"));
    }
}

#[test]
fn only_a_list_closes_artistoos_edges_and_a_lone_cell_starts_in_the_middle() {
    let (notes, simulation) = script("", "T: 10, torus: false", "");
    assert!(simulation.scene().text().contains("periodic: [X, Y]") && notes.contains("m.js:3: as in Artistoo"));
    assert_eq!(centres(&simulation), [[14.5, 14.5, 0.0]]);
    assert!(script("", "T: 10, torus: [false, true]", "").1.scene().text().contains("periodic: [Y]"));
}

#[test]
fn the_cells_and_constraints_that_code_adds_are_imported() {
    let code = "function initializeGrid() {
          this.C.add(new CPM.BorderConstraint({ BARRIER_VOXELS: this.gm.makePlane([], 1, 0) }))
          for (let x = 5; x < this.C.extents[0]; x += 10) this.gm.seedCellAt(1, [x, 20])
          this.gm.seedCellsInCircle(1, 2, [15, 8], 3)
        }
        let sim = new CPM.Simulation(config, { initializeGrid })
        sim.C.add(new CPM.PreferredDirectionConstraint({ LAMBDA_DIR: [0, 10], DIR: [[0, 0], [0, -1]] }))
        sim.C.add(new CPM.LocalConnectivityConstraint({ CONNECTED: [false, true] }))";
    let (notes, simulation) = script("", "T: 10", code);
    assert!(!notes.contains("Not imported") && simulation.scene().text().contains("connected: Corners"), "{notes}");
    assert_eq!(simulation.values("volume * is.border").unwrap(), [30.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let centres = centres(&simulation);
    assert_eq!(centres[1..4], [5.0, 15.0, 25.0].map(|x| [x, 20.0, 0.0]));
    assert!(centres[4..].iter().all(|[x, y, _]| (x - 15.0).hypot(y - 8.0) < 3.0));
    // Over the eight copies, Artistoo's x^2 adds up to 6, and our x^2 / length to 2 + 4 / sqrt(2).
    assert_near(simulation.values("drive.y").unwrap()[1], -10.0 * 6.0 / (2.0 + 8.0_f64.sqrt()), 0.01);
}
