//! Users' tables and images are read rightly, or refused with the cause. The formats' own tests are in `crates/scene`.

use morula::prelude::*;

use crate::support::*;

/// A folder with `s.ron`, and `i.png`, whose labels are 1 and 2.
fn desk(placement: &str, table: &str) -> Desk {
    let scene = format!(
        r#"(lattice: (size: [3, 1]), temperature: 1, steps: 0, kinds: {{"a": (), "b": ()}}, cells: [{placement}])"#
    );
    let desk = Desk::with(&[("s.ron", &scene), ("t.csv", table)]);
    let encoder = png::Encoder::new(std::fs::File::create(desk.path("i.png")).unwrap(), 3, 1);
    encoder.write_header().unwrap().write_image_data(&[1, 0, 2]).unwrap();
    desk
}

fn marks(placement: &str, table: &str) -> Result<Vec<f64>, String> {
    let simulation = Simulation::load(desk(placement, table).path("s.ron"));
    simulation.and_then(|simulation| simulation.values("custom.mark")).map_err(|error| error.to_string())
}

#[test]
fn columns_that_are_no_parameters_can_be_ignored() {
    let regions = "label,Area,centroid-0,centroid-1,custom.mark\n2,1,0,n/a,20\n1,1,0,0,10\n";
    let with = |ignore: &str| marks(&format!(r#"Image(path: "i.png", kind: "a", table: "t.csv", {ignore})"#), regions);
    assert_eq!(with(r#"ignore: ["area", "centroid-*"]"#), Ok(vec![10.0, 20.0]));
    assert_eq!(with(r#"ignore: ["*"]"#), Ok(vec![10.0, 20.0]));
    assert_eq!(with(r#"ignore: ["*a", "l*", "ce*"]"#), Ok(vec![10.0, 20.0]));
    assert!(with("").unwrap_err().contains(r#"`ignore: ["Area"]`"#));
    assert!(with(r#"ignore: ["area"]"#).unwrap_err().contains("unknown column `centroid-0`"));
}

#[test]
fn a_column_with_a_known_name_is_ignored_only_by_that_name() {
    // In Fiji's results, `Label` is the image's name.
    let results = " ,Label,Mean,X,Y,Z,custom.mark\n1,cells.tif,80,2,0,5,10\n";
    let with = |ignore: &str| marks(&format!(r#"Csv(path: "t.csv", kind: "a", ignore: {ignore})"#), results);
    assert_eq!(with(r#"["*", "Label", "z"]"#), Ok(vec![10.0]));
    assert!(with(r#"["*", "z"]"#).unwrap_err().contains("`cells.tif`"));
}

#[test]
fn a_binary_file_is_named_and_not_shown() {
    let desk = desk(r#"Csv(path: "book.xlsx"), Pif(path: "i.png")"#, "");
    desk.write("book.xlsx", b"PK\x03\x04\x14\0\x06\0\x1b[2Jsecret");
    desk.write("old.bin", std::fs::read(in_project("tests/data/checkpoint-1.bin")).unwrap());
    for (command, causes) in [
        ("check s.ron", &["s.ron:1:", "book.xlsx is not text", "as CSV", "with `Image`"][..]),
        ("check i.png", &["i.png is not text"]),
        ("import book.xlsx", &["book.xlsx is not text"]),
        ("explain amoeboid book.xlsx", &["as CSV"]),
        ("sweep amoeboid --table old.bin", &["a checkpoint"]),
    ] {
        let message = desk.expect(2, command);
        assert!(causes.iter().all(|cause| message.contains(cause)) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let desk = desk(r#"Csv(path: "t.csv"), Pif(path: "\u{1b}[2J.pif")"#, "x,y,kind\n1,0,\x1b]0;\u{9b}\x07\n");
    let message = desk.expect(2, "check s.ron");
    assert!(message.contains("t.csv:2:5") && !message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
}

#[test]
fn a_checkpoint_opens_although_its_image_would_now_be_refused() {
    let simulation = Simulation::resume(in_project("tests/data/checkpoint-channels.bin"), Options::default()).unwrap();
    assert_eq!(simulation.values("volume").unwrap(), [18.0, 24.0]);
    assert_eq!(simulation.values("custom.mark").unwrap()[0], 7.0);
    assert!(Simulation::new(simulation.scene()).unwrap_err().to_string().contains("3 channels"));
}
