//! A run of a scan depends on its own setting and replicate alone, and a failed one stops no other.

use crate::support::*;

#[test]
fn a_grid_can_be_widened_and_failures_are_recorded() {
    let scene = busy("[30, 30]")
        .replace("rules: [", r#"custom: {"k": 99}, rules: [Formula(parameter: "act.max", value: "custom.k - time"), "#);
    let desk = Desk::with(&[("s.ron", &scene), ("t.csv", "Settings\nTemperature;kinds.stem.custom.k\n7,5;99\n")]);
    let message = desk.expect(0, "sweep s.ron --steps 9 --table t.csv --replicates 2 --out narrow");
    assert!(message.starts_with("finished 2 of 2 runs; see"), "{message}");
    let wide = "sweep s.ron --steps 9 --vary kinds.stem.custom.k=3,99 --vary temperature=9,7.50 --replicates 2 --out";
    desk.expect(1, &format!("{wide} wide"));
    let runs = rows(&desk.read("wide/runs.csv"));
    assert_eq!(runs.iter().map(|run| run["status"].as_str()).collect::<Vec<_>>(), [["failed"; 4], ["ok"; 4]].concat());
    assert!(desk.expect(1, &format!("{wide} narrow")).contains("finished 4 of 8 runs (2 done earlier), 4 failed;"));
    assert_eq!(desk.read("narrow/runs.csv"), desk.read("wide/runs.csv"));
    assert_eq!(
        desk.read(&format!("narrow/{}/cells.csv", runs[7]["folder"])),
        desk.read(&format!("wide/{}/cells.csv", runs[7]["folder"]))
    );
    assert!(desk.expect(2, &format!("{wide} wide --set act_mean=Arithmetic")).contains("another scene"));
}

#[test]
fn runs_from_a_checkpoint_are_those_of_a_resume_with_their_seed() {
    let desk = Desk::with(&[("s.ron", &busy("[30, 30]"))]);
    desk.expect(0, "run s.ron --steps 6 --set outputs.checkpoint=6 --out grown");
    assert!(desk.expect(2, "sweep grown --out late").contains("give later `steps`"));
    assert!(desk.expect(2, "sweep grown --steps 9 --vary lattice.size.0=40 --out wider").contains("lattice"));
    let sweep = "sweep grown --steps 12 --sample temperature=5..15 --samples 2 --replicates 2 --out treated";
    desk.expect(0, sweep);
    assert!(desk.expect(0, sweep).contains("4 done earlier"));

    let runs = rows(&desk.read("treated/runs.csv"));
    let cells = Vec::from_iter(runs.iter().map(|run| desk.read(&format!("treated/{}/cells.csv", run["folder"]))));
    assert_ne!(cells[0], cells[1]);
    let settings = format!("--set temperature={} --set seed={}", runs[3]["temperature"], runs[3]["seed"]);
    desk.expect(0, &format!("resume grown --steps 12 {settings} --out alone"));
    assert_eq!(desk.read("alone/cells.csv"), cells[3]);

    desk.expect(0, "resume grown --steps 7");
    assert!(desk.expect(2, sweep).contains("another scene"));
}
