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
