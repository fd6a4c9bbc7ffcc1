//! Pictures show what the scene asks for, where it is.

use std::collections::BTreeSet;

use morula::{Picture, Scene, Simulation, Tissue};

use crate::support::*;

const MARGIN: usize = 12;
const SHEET: &str = "size: [40, 40], periodic: [X, Y]";
const HONEYCOMB: &str = "size: [40, 40], periodic: [X, Y], shape: Hexagonal";
const TORUS: &str = "size: [24, 24, 24], periodic: [X, Y, Z]";

/// A red cell that is driven over the edges.
fn driven(lattice: &str, outputs: &str) -> String {
    let (drive, from, size) = match lattice {
        TORUS => ("[-400, 200, 100]", "[1, 17, 17]", "[4, 4, 4]"),
        _ => ("[-400, 150]", "[2, 28]", "[8, 8]"),
    };
    format!(
        r##"(lattice: ({lattice}), temperature: 10, steps: 60, seed: 1,
        kinds: {{"c": (colour: "#ff0000", adhesion: {{"*": 12}}, volume: (target: 64, strength: 5), drive: {drive})}},
        cells: [Box(kind: "c", from: {from}, size: {size})], outputs: (frames: 20, {outputs}))"##
    )
}

/// Above the caption, which has one line of legend.
fn places(picture: &Picture, is_wanted: impl Fn([u8; 3]) -> bool) -> Vec<[f64; 2]> {
    let tissue = &picture.pixels[..picture.width * (picture.height - 52)];
    let wanted = tissue.iter().enumerate().filter(|pixel| is_wanted(*pixel.1));
    wanted.map(|(index, _)| [index % picture.width, index / picture.width].map(|at| at as f64 + 0.5)).collect()
}

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 60 && green < red / 3 && blue < red / 3
}

fn picture(text: &str) -> Picture {
    start(text).picture(None).unwrap()
}

#[test]
fn a_view_keeps_its_cell_whole_and_in_the_middle_across_periodic_edges() {
    for (lattice, view) in [(SHEET, ""), (HONEYCOMB, ""), (TORUS, "view: Whole")] {
        let mut simulation = start(&driven(lattice, &format!("follow: 1, window: 30, frame_size: 600, {view}")));
        while centres(&simulation)[0][0] > -6.0 {
            assert!(simulation.clock().step() < 600, "the cell has not crossed the edge");
            simulation.advance(8).unwrap();
            let picture = simulation.picture(None).unwrap();
            let red = places(&picture, is_red);
            let middle = [picture.width as f64 / 2.0, (picture.height - 48) as f64 / 2.0];
            // A window moves by whole sites, which are 20 pixels wide.
            [0, 1].into_iter().for_each(|axis| assert_near(mean(red.iter().map(|at| at[axis])), middle[axis], 26.0));
            if lattice == SHEET {
                assert_eq!(red.len() as f64, simulation.values("volume").unwrap()[0] * 400.0);
            }
        }
    }
}

#[test]
fn a_track_passes_where_the_cell_has_been_and_nowhere_else() {
    for (lattice, row) in [(SHEET, 1.0), (HONEYCOMB, 0.75_f64.sqrt())] {
        let mut simulation = start(&driven(lattice, "tracks: 150, frame_size: 400"));
        let mut visited = Vec::new();
        while visited.len() < 160 || centres(&simulation)[0][0] > -45.0 {
            assert!(visited.len() < 4000, "the cell has not made a lap");
            simulation.step().unwrap();
            visited.push(centres(&simulation)[0]);
        }
        let recent = &visited[visited.len() - 151..];
        let picture = simulation.picture(None).unwrap();
        // The medium, the frame and the cell have little green.
        let ink = places(&picture, |[_, green, _]| green > 50);
        let ink = ink
            .iter()
            .map(|at| [(at[0] - MARGIN as f64) / 10.0 - 0.5, (at[1] - MARGIN as f64) / 10.0 - row / 2.0, 0.0]);
        let ink = Vec::from_iter(ink);
        let is_near = |at: &[f64; 3], others: &[[f64; 3]]| {
            let apart = |other: &[f64; 3]| simulation.lattice().separation(*at, *other);
            others.iter().map(apart).any(|[x, y, _]| x.hypot(y) < 1.3)
        };
        assert!(ink.iter().all(|at| is_near(at, recent)) && recent.iter().all(|at| is_near(at, &ink)));
    }
}

#[test]
fn tracks_change_no_state_and_a_resumed_run_draws_the_same() {
    for lattice in [SHEET, TORUS] {
        let text = driven(lattice, "tracks: 500, follow: 1, frame_size: 200, checkpoint: 100");
        let desk = Desk::with(&[("s.ron", &text)]);
        desk.expect(0, "run s.ron --out whole");
        desk.expect(0, "run s.ron --out broken --steps 47");
        desk.expect(0, "resume broken --steps 60");
        let pictures = |folder: &str| {
            let frames = ["frames/000040.png", "frames/000060.png", "movie.gif"];
            frames.map(|name| std::fs::read(desk.path(folder).join(name)).unwrap())
        };
        assert!(pictures("whole") == pictures("broken"));

        let [with, without] = [text.clone(), text.replace("tracks: 500", "tracks: 0")].map(|text| finished(&text));
        assert_eq!(with.state_hash(), without.state_hash());
        assert!(with.picture(None).unwrap().pixels != without.picture(None).unwrap().pixels);
    }
}

#[test]
fn a_movie_keeps_its_size_when_its_frames_change_theirs() {
    let desk = Desk::with(&[("s.ron", &driven(SHEET, "frame_size: 400, checkpoint: 20"))]);
    desk.expect(0, "run s.ron --out out --steps 20");
    desk.expect(0, "resume out --steps 40 --set outputs.frame_size=600");
    let movie = gif::DecodeOptions::new().read_info(std::fs::File::open(desk.path("out/movie.gif")).unwrap()).unwrap();
    let size = [movie.width(), movie.height()];
    let frames = Vec::from_iter(movie.into_iter().map(Result::unwrap));
    assert!(frames.len() == 3 && frames.iter().all(|frame| [frame.width, frame.height] == size));
}

#[test]
fn a_fixed_scale_gives_a_value_the_same_colour_whatever_else_there_is() {
    let corners = |other: u32, outputs: &str| {
        let picture = picture(&format!(
            r#"(lattice: (size: [40, 40]), temperature: 1, steps: 0, kinds: {{"c": ()}},
            cells: [Box(kind: "c", from: [0, 0], size: [4, 4]), Box(kind: "c", from: [9, 9], size: [{other}, 4])],
            fields: {{"f": (initial: "1 + {other} * (x > 30)")}}, outputs: (frames: 1, colour_by: "volume", {outputs}))"#
        ));
        // Within the first cell, and in the medium beside it.
        [20, 100].map(|x| picture.pixels[20 * picture.width + x])
    };
    let fixed = "colour_range: [0, 32], background_range: [0, 2]";
    assert_eq!([corners(2, fixed), corners(20, fixed)], [[[42, 180, 160], [70, 52, 106]]; 2]);
    let [few, many] = [2, 20].map(|other| corners(other, ""));
    assert!(few[0] != many[0] && few[1] != many[1]);
}

/// A red cube of side 8 in the middle of a blue one of side 16.
fn nested(side: u32, outputs: &str) -> String {
    let boxes = |kind: &str, size: u32| {
        let from = (side - size * side / 24) / 2;
        let size = size * side / 24;
        format!(r#"Box(kind: "{kind}", from: [{from}, {from}, {from}], size: [{size}, {size}, {size}])"#)
    };
    format!(
        r##"(lattice: (size: [{side}, {side}, {side}]), temperature: 1, steps: 0,
        kinds: {{"out": (colour: "#0000ff"), "in": (colour: "#ff0000")}},
        cells: [{}, {}], outputs: (frames: 1, {outputs}))"##,
        boxes("out", 16),
        boxes("in", 8)
    )
}

#[test]
fn a_wedge_shows_what_is_buried_in_its_true_size() {
    // A cube's shadow along a direction is its face times the sum of that direction's parts.
    let shadow = (12.0 + 9.0 + 8.0) / 17.0;
    let is_blue = |[red, green, blue]: [u8; 3]| is_red([blue, green, red]);
    // The larger lattice is thinned.
    for side in [24, 168] {
        let [whole, cut] = ["Whole", "Cutaway"].map(|view| picture(&nested(side, &format!("view: {view}"))));
        // The lattice is 26.2 / 17 of its side high, and takes 692 pixels.
        let site = 692.0 / (24.0 * 26.2 / 17.0);
        let area = |picture: &Picture, is_wanted| places(picture, is_wanted).len() as f64 / (site * site) / shadow;
        // Smoothing rounds the edges off by a third of a site.
        assert_near(area(&whole, is_blue as fn([u8; 3]) -> bool), 16.0 * 16.0, 16.0);
        assert_near(area(&cut, is_red), 4.0 * 4.0, 1.0);
        assert_near(area(&cut, is_red) + area(&cut, is_blue), area(&whole, is_blue), 1.0);
        assert_eq!(area(&whole, is_red), 0.0);
    }
    let sections = |focus: &str| places(&picture(&nested(24, &format!("view: Sections, {focus}"))), is_red).len();
    assert_eq!([sections(""), sections("focus: [12, 12, 5]")], [3, 2].map(|planes| planes * 64 * 144));
}

#[test]
fn every_view_copes_with_no_cells_and_with_odd_lattices() {
    for size in ["[1, 1, 2]", "[900, 2, 3]", "[3, 3, 900]"] {
        for view in ["Whole", "Cutaway", "Sections"] {
            for cells in ["", r#"Box(kind: "c", from: [0, 0, 0], size: [1, 1, 1])"#] {
                let text = format!(
                    r#"(lattice: (size: {size}), temperature: 1, steps: 0, kinds: {{"c": ()}}, cells: [{cells}],
                    fields: {{"f": ()}}, outputs: (frames: 1, view: {view}, follow: 1, window: 999, frame_size: 100))"#
                );
                let picture = picture(&text);
                assert_eq!(picture.pixels.len(), picture.width * picture.height);
            }
        }
    }
}

#[test]
fn the_usual_colours_of_kinds_stay_apart_in_colour_blindness() {
    // Machado, Oliveira and Fernandes (2009): protanopia, deuteranopia and tritanopia, on linear light.
    let sights = [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];
    let kinds = String::from_iter((0..10).map(|kind| format!(r#""k{kind}": (),"#)));
    let desk =
        Desk::with(&[("s.ron", &format!("(lattice: (size: [9, 9]), temperature: 1, steps: 0, kinds: {{{kinds}}})"))]);
    desk.expect(0, "run s.ron --out out");
    let report = desk.read("out/run.json");
    let colours =
        BTreeSet::from_iter(report.split("\"#").skip(1).map(|rest| u32::from_str_radix(&rest[..6], 16).unwrap()));
    assert_eq!(colours.len(), 10);
    for sight in sights {
        let seen = |colour: u32| {
            let light = [16, 8, 0].map(|shift| (f64::from(colour >> shift & 255) / 255.0).powf(2.2));
            sight.map(|row: [f64; 3]| {
                (0..3).map(|k| row[k] * light[k]).sum::<f64>().clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0
            })
        };
        for (&one, &other) in colours.iter().flat_map(|one| colours.range(..*one).map(move |other| (one, other))) {
            let apart = (0..3).map(|k| (seen(one)[k] - seen(other)[k]).powi(2)).sum::<f64>().sqrt();
            assert!(apart > 30.0, "{one:06x} and {other:06x} are {apart:.0} apart");
        }
    }
}

#[test]
fn settings_that_cannot_be_meant_are_named() {
    for (outputs, cause) in [
        ("colour_range: [1]", "needs two numbers"),
        ("background_range: [2, 2]", "must rise"),
        ("follow: 0", "whole number from 1"),
        ("follow: 1, focus: [3, 3]", "beside `follow`"),
        ("focus: [3, 40]", "whose last y is 39"),
        ("window: [3, 3, 3]", "needs 2 numbers"),
        ("frame_size: 1e9", "100 to 4000"),
        ("tracks: -1", "whole number from 0"),
    ] {
        let refusal = Simulation::new(&Scene::from_text(&driven(SHEET, outputs))).err();
        assert!(refusal.is_some_and(|refusal| refusal.to_string().contains(cause)), "{outputs}");
    }
    let desk = Desk::with(&[("s.ron", &driven(SHEET, "colour_range: [0, 1], background_range: [0, 1], view: Whole"))]);
    assert_eq!(desk.expect(0, "run s.ron --steps 0").matches("does nothing").count(), 3);
}
