//! The energy of one copy.

use super::*;

/// From a source's x and y to a target's, in the scene's sites. Two cells of 4 x 4 lie side by side at the left edge.
fn energies<const N: usize>(lattice: &str, plugins: &str, rest: &str, copies: [[u32; 4]; N]) -> Vec<f64> {
    let cells = shapes("2, 1, 1", "4, 0, 0", r#"<Box origin="0, 8, 0" size="4, 4, 0"/>"#);
    let rows_of_copies = copies.map(|[x, y, to_x, to_y]| format!("0,{x},{y},0,{to_x},{to_y},0,0\n")).concat();
    let copies = format!("step,source_x,source_y,source_z,target_x,target_y,target_z,accepted\n{rows_of_copies}");
    let text = model(lattice, 1.0, &(cells_of(plugins, &cells) + rest));
    let desk = Desk::with(&[("m.xml", &text), ("copies.csv", &copies)]);
    assert!(!desk.expect(0, "import m.xml --out s.ron").contains("Not imported"), "{}", desk.read("s.ron"));
    rows(&desk.expect(0, "explain s.ron copies.csv")).iter().map(|row| row["total"].parse().unwrap()).collect()
}

const TORUS: &str = r#"<Lattice class="square"><Size value="20, 20, 0"/><BoundaryConditions>
    <Condition boundary="x" type="periodic"/><Condition boundary="-y" type="periodic"/></BoundaryConditions></Lattice>"#;
const GROWS_RIGHT: [u32; 4] = [7, 9, 8, 9];
const TAKES_FROM_THE_OTHER: [u32; 4] = [3, 9, 4, 9];

#[test]
fn contact_and_surface_are_divided_by_the_neighbourhoods_norm() {
    let contact = r#"<Contact type1="m" type2="a" value="6"/>"#;
    let surface = r#"<SurfaceConstraint mode="surface" target="10" strength="2"/>"#;
    // The cell has 44 pairs of neighbours. The new site brings 5 and covers 3.
    for (scaling, divisor) in [("norm", 3.0), ("size", 8.0), ("none", 1.0)] {
        let cpm = cpm(contact, &MOORE.replace("norm", scaling));
        let stretch = |pairs: f64| 2.0 * (pairs / divisor - 10.0_f64).powi(2);
        let wanted = 6.0 * 2.0 / divisor + stretch(46.0) - stretch(44.0);
        assert_near(energies(TORUS, surface, &cpm, [GROWS_RIGHT])[0], wanted, 1e-3);
    }
}

#[test]
fn beyond_a_closed_edge_there_is_medium() {
    let cpm = cpm(r#"<Contact type1="a" type2="m" value="6"/>"#, MOORE);
    // A corner at the edge goes: its 5 pairs with the medium, 3 of them beyond the edge, for 3 new ones.
    assert_near(energies(SQUARE, "", &cpm, [[1, 8, 1, 9]])[0], 6.0 * (3.0 - 5.0) / 3.0, 1e-3);
}

#[test]
fn adhesion_follows_the_cells_properties() {
    let contact = r#"<Contact type1="a" type2="a" value="cell1.c * cell2.c"><HomophilicAdhesion adhesive="c" strength="-4"/></Contact>"#;
    let got =
        energies(TORUS, r#"<Property symbol="c" value="cell.id + 1"/>"#, &cpm(contact, MOORE), [TAKES_FROM_THE_OTHER]);
    assert_near(got[0], (2.0 * 3.0 - 4.0 * 2.0) * (5.0 - 3.0) / 3.0, 1e-3);
}

#[test]
fn chemotaxis_counts_for_both_cells_unless_contact_inhibits_it() {
    let rest = cpm("", MOORE) + r#"<Global><Field symbol="u" value="space.x^2"/></Global>"#;
    let plugin = r#"<Chemotaxis field="u" strength="2"/>"#;
    let copies = [GROWS_RIGHT, TAKES_FROM_THE_OTHER, [8, 9, 7, 9]];
    assert_eq!(energies(TORUS, plugin, &rest, copies), [-30.0, -28.0, 30.0]);
    assert_eq!(
        energies(TORUS, &plugin.replace("/>", r#" contact-inhibition="true"/>"#), &rest, copies),
        [-30.0, 0.0, 30.0]
    );
}

#[test]
fn directed_motion_is_the_volume_times_the_move_of_the_centre() {
    let plugin = r#"<PropertyVector symbol="d" value="3, 4, 0"/><DirectedMotion direction="d" strength="2"/>"#;
    let moved = (2.5 * 0.6 - 0.5 * 0.8) / 17.0;
    assert_near(energies(TORUS, plugin, &cpm("", MOORE), [GROWS_RIGHT])[0], -2.0 * 16.0 * moved, 1e-3);
}

#[test]
fn a_length_is_that_of_the_ellipse() {
    let plugin = r#"<LengthConstraint mode="length" target="0" strength="1"/>"#;
    // The moments about the centre are 20 along each axis, and the new site adds 16 / 17 of its own.
    let after = 20.0 + 16.0 / 17.0 * (2.5 * 2.5 + 0.5 * 0.5);
    assert_near(energies(TORUS, plugin, &cpm("", MOORE), [GROWS_RIGHT])[0], 16.0 * (after / 17.0 - 20.0 / 16.0), 1e-3);
}
