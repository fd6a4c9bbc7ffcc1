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
    assert!(notes.contains("model.js:6: `LAMBDA_CH`") && notes.contains("model.js:9: the code"), "{notes}");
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
    for note in [
        "3: the class `Big`",
        "4: `CELLS`",
        "5: `pick`",
        "7: the function `initializeGrid`",
        "7: the code's `BorderConstraint`",
    ] {
        assert!(notes.contains(&format!("m.html:{note}")), "{notes}");
    }
    assert!(simulation.lattice().size() == [40, 30, 1] && simulation.scene().text().contains("temperature: 2.5"));
    assert_eq!(simulation.values("10 * adhesion.medium + adhesion.kind1").unwrap(), [58.0; 2]);
    let unknown = Desk::with(&[("m.html", &page.replace("[0, 9]", "[0, size()]"))]);
    assert!(unknown.expect(2, "import m.html").contains("m.html:5:"));
}
