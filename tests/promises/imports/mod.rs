//! Other tools' models keep their meaning, and whatever does not carry over is listed with its line.

mod artistoo;
mod compucell;
mod morpheus;
mod physicell;

use morula::prelude::*;

pub use self::artistoo::ARTISTOO;
pub use self::compucell::COMPUCELL;
pub use self::physicell::PHYSICELL;
use crate::support::*;

/// The notes, and the scene at its start.
fn import(files: &[(&str, &str)], arguments: &str) -> (String, Simulation) {
    let desk = Desk::with(files);
    let notes = desk.expect(0, &format!("import {} --out new/s.ron {arguments}", files[0].0));
    assert!(notes.lines().filter(|line| !line.starts_with("wrote")).all(|line| desk.read("new/s.ron").contains(line)));
    (notes, Simulation::load(desk.path("new/s.ron")).unwrap())
}

#[test]
fn a_number_that_no_scene_allows_is_shown_in_the_model() {
    let model = "<CompuCell3D><Potts><Dimensions x=\"9\" y=\"9\" z=\"1\"/><Steps>1</Steps>\n<Temperature>-3</Temperature></Potts></CompuCell3D>";
    let message = Desk::with(&[("m.xml", model)]).expect(2, "import m.xml");
    assert!(message.contains("m.xml:2:14") && message.contains("at least 0"), "{message}");
}
