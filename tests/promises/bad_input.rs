//! Bad input gets an error with its place and cause, and never a panic.

use morula::prelude::*;
use proptest::prelude::*;

use crate::imports::{ARTISTOO, COMPUCELL, PHYSICELL};
use crate::support::*;

#[test]
fn a_mistake_is_shown_at_its_line_with_the_nearest_name() {
    for (right, wrong, wanted) in [
        ("strength: 8), act", "strenght: 8), act", ["scene:4:", "did you mean `strength`"]),
        (r#""free_surface""#, r#""free_surfce""#, ["scene:8:", "`free_surface`"]),
        (r#"across: "core""#, r#"across: "body""#, ["scene:14:", "root"]),
        ("share: 0.2", "share: 1", ["scene:6:", "below 1"]),
        ("[30, 30]", "[30, 30, 4000000]", ["scene:1:", "size"]),
        ("[30, 30]", "[2, 30]", ["scene:1:", "at least 3"]),
        ("count: 5", "count: 500", ["scene:11:", "do not fit"]),
        ("value: 0.05", "value: -1", ["scene:16:", "death.rate"]),
        ("temperature: 15", "temperature: \"hot\"", ["scene:1:", "number"]),
        ("temperature: 15,", "", ["scene:1:", "`temperature` is missing"]),
        ("Increases", "Increses", ["scene:8:", "`Increases`"]),
        ("{\"stem\": 0.04}", "{\"stem\": 0.04, \"stem\": 1}", ["scene:9:", "twice"]),
    ] {
        let message =
            Simulation::new(&Scene::from_text(&busy("[30, 30]").replacen(right, wrong, 1))).unwrap_err().to_string();
        assert!(wanted.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn all_mistakes_are_shown_at_once_and_nothing_is_written() {
    let desk = Desk::with(&[(
        "s.ron",
        &busy("[30, 30]").replace("memory", "memry").replace("growth", "grwth").replace("share: 0.2", "share: -1"),
    )]);
    let message = desk.expect(2, "run s.ron --set kinds.stem.act.max=-3");
    assert!(
        message.matches("error:").count() == 4 && message.contains("--set:1") && !desk.path("runs").exists(),
        "{message}"
    );
}

fn damage(original: &[u8], edits: &[(prop::sample::Index, u8, u8)]) -> Vec<u8> {
    const PIECES: [&[u8]; 12] =
        [b"-", b"0", b"e999", b"\"", b"(", b"]", b",", b"\n", b"\xff", "\u{e9}".as_bytes(), b"<", b"NaN"];
    let mut bytes = original.to_vec();
    for &(place, length, piece) in edits {
        let at = place.index(bytes.len() + 1);
        bytes.splice(
            at..bytes.len().min(at + usize::from(length % 4).pow(3)),
            PIECES.get(usize::from(piece % 16)).copied().unwrap_or(b"").iter().copied(),
        );
    }
    bytes
}

fn edits() -> impl Strategy<Value = Vec<(prop::sample::Index, u8, u8)>> {
    prop::collection::vec(any::<(prop::sample::Index, u8, u8)>(), 1..3)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_damaged_scene_or_data_file_runs_or_is_refused(edits in edits(), which in 0..4_usize) {
        let scene = busy("[30, 30]").replacen("cells: [", r#"cells: [Pif(path: "p.pif"), Csv(path: "c.csv"),"#, 1);
        let files = [("s.ron", scene.as_str()), ("p.pif", "1 stem 0 3 0 3 0 0\n2 mature 5 9 1 2 0 0\n"), ("c.csv", "x;y;kind;act.max\n20,5;3;stem;4\n9;9;mature;\n")];
        let (desk, (name, text)) = (Desk::with(&files), files[which % 3]);
        desk.write(name, damage(text.as_bytes(), &edits));
        if let Err(error) = Simulation::load(desk.path("s.ron")).and_then(|mut simulation| simulation.advance(2)) {
            prop_assert!(error.to_string().contains("-->") || matches!(error, morula::Error::Run { .. }), "{error}");
        }
    }

    #[test]
    fn a_damaged_model_is_imported_or_refused(edits in edits(), which in 0..4_usize) {
        let files = [&[ARTISTOO][..], &COMPUCELL, &PHYSICELL].concat();
        let (desk, (model, (name, text))) = (Desk::with(&files), [(0, 0), (1, 1), (3, 3), (3, 4)].map(|(model, file)| (files[model].0, files[file]))[which]);
        desk.write(name, damage(text.as_bytes(), &edits));
        let output = desk.command(&format!("import {model}")).output().unwrap();
        prop_assert!(matches!(output.status.code(), Some(0 | 2)), "{}", String::from_utf8_lossy(&output.stderr));
    }

    #[test]
    fn a_damaged_checkpoint_is_refused(edits in edits()) {
        let whole = include_bytes!("../data/checkpoint-1.bin");
        let damaged = damage(whole, &edits);
        prop_assert_eq!(Simulation::from_checkpoint(&damaged, Options::default()).is_ok(), damaged == whole);
    }
}
