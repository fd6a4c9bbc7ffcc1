//! The `links` table that a placement reads, and the files that show links.

use morula::LinkEnd;
use morula::prelude::*;

use crate::support::*;

const SCENE: &str = r#"(lattice: (size: [60, 20]), temperature: 10, steps: 4, seed: 1,
    kinds: {"a": (frozen: true, volume: (target: 9, strength: 1)), "b": (frozen: true, volume: (target: 9, strength: 1))},
    links: [(between: ["a", "a"], strength: 2, length: 7, most: 0)],
    cells: [Csv(path: "cells.csv", links: "links.csv", scale: 2)],
    outputs: (links: 2, vtk: 2, frames: 2, checkpoint: 2))"#;
const CELLS: &str = "label,kind,x,y\n70,a,5,5\n30,a,10,5\n50,b,20,5\n";
const LINKS: &str = "a,b,x,y,strength,length\n30,70,,,,\n30,50,,,1,25\n50,,20,8,0.5,\n";

fn desk(links: &str) -> Desk {
    Desk::with(&[("s.ron", SCENE), ("cells.csv", CELLS), ("links.csv", links)])
}

#[test]
fn a_table_makes_links_and_anchors_by_label() {
    let as_saved = "\u{feff}A;B;X;Y;Strength;Length\r\n30;70;;;;\r\n30;50;;;1;25\r\n50;;20;8;0,5;\r\n";
    for links in [LINKS, as_saved] {
        let desk = desk(links);
        desk.expect(0, "run s.ron --out out --steps 2");
        desk.expect(0, "resume out/checkpoint.bin --steps 4 --set links=[]");
        let first = "0,1,2,10,12\n0,2,3,20,-10\n0,3,,6,6\n";
        let written = desk.read("out/links.csv");
        assert!(written.starts_with(&format!("step,cell_a,cell_b,length,tension\n{first}")), "{written}");
        assert!(written.ends_with("2,3,,6,6\n4,2,3,20,-10\n4,3,,6,6\n"), "{written}");
    }
}

#[test]
fn a_table_goes_with_a_label_image_too() {
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 4), }";
    let image = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &[9, 0, 0, 4]].concat();
    let desk = desk("a,b,x,y,strength\n9,4,,,\n9,,0,2,1\n");
    desk.write("labels.npy", image);
    let placement = r#"Image(path: "labels.npy", kind: "a", from: [5, 5], links: "links.csv")"#;
    desk.write("s.ron", SCENE.replace(r#"Csv(path: "cells.csv", links: "links.csv", scale: 2)"#, placement));
    desk.expect(0, "run s.ron --out out --steps 0");
    assert_eq!(desk.read("out/links.csv"), "step,cell_a,cell_b,length,tension\n0,1,2,3,-16\n0,2,,2,4\n");
}

#[test]
fn mistakes_in_a_table_are_shown_at_their_place() {
    for (links, place, cause) in [
        ("a,b\n30,70\n30,71\n", "links.csv:3:4", "no cell has the label 71"),
        ("a,b\n30,30\n", "links.csv:2:1", "itself"),
        ("a,b\n30,70\n70,30\n", "links.csv:3:1", "an earlier row"),
        ("a,b\n30,50\n", "links.csv:2:1", "no entry of `links` covers"),
        ("a,b,strenght\n30,70,1\n", "links.csv:1:5", "`strength`"),
        ("a,b,length\n30,70,-1\n", "links.csv:2:7", "at least 0"),
        ("a,x,y\n30,1,1\n", "links.csv:2:1", "an anchor needs a `strength`"),
        ("a,x,strength\n30,1,1\n", "links.csv:2:1", "`y` is missing"),
        ("a,b,x,y\n30,70,1,1\n", "links.csv:2:4", "not to both"),
        ("from,to\n30,70\n", "links.csv:1:1", "a header with"),
    ] {
        let said = desk(links).expect(2, "check s.ron");
        assert!(said.contains(place) && said.contains(cause), "{said}");
    }
}

#[test]
fn frames_and_vtk_show_links() {
    let desk = desk(LINKS);
    desk.expect(0, "run s.ron --out out");
    let lines = desk.read("out/vtk-links/000004.vtp");
    assert!(lines.contains(r#"NumberOfLines="3""#) && lines.contains("\n12 -10 6 \n"), "{lines}");
    assert!(lines.contains("\n10 10 0 20 10 0 20 10 0 40 10 0 40 10 0 40 16 0 \n"), "{lines}");
    assert_eq!(desk.read("out/links.pvd").matches("vtk-links/").count(), 3);

    let mut simulation = Simulation::load(desk.path("s.ron")).unwrap();
    let linked = simulation.picture(None).unwrap().pixels;
    simulation.unlink(2, LinkEnd::Cell(3)).unwrap();
    let changed = linked.iter().zip(simulation.picture(None).unwrap().pixels).filter(|(a, b)| *a != b).count();
    // The link is 20 sites long, a site is 12 pixels wide, and the line touches two rows.
    assert!(changed.abs_diff(2 * 240) <= 6, "{changed}");
}
