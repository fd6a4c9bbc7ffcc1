//! The output files say what the manual says, and a run spoils nothing that is not its own.

mod pictures;

use crate::support::*;

#[test]
fn tables_lineage_and_balance_agree_with_each_other() {
    let desk = Desk::with(&[("s.ron", &busy("[40, 36]").replace("mature", "=CD8+, <b>"))]);
    desk.expect(0, "run s.ron");
    let table = |name: &str| rows(&desk.read(&format!("runs/001/{name}.csv")));
    let last = |name: &str, column: &str| {
        table(name).iter().filter(|row| row["step"] == "60").map(|row| row[column].parse::<f64>().unwrap()).sum::<f64>()
    };
    assert_eq!(last("cells", "volume"), last("populations", "sites"));
    assert_eq!(last("cells", "perimeter"), last("contacts", "pairs") + last("touching", "pairs"));
    assert_eq!(table("populations")[1]["kind"], "'=CD8+, <b>");
    assert!(
        roxmltree::Document::parse(&desk.read("runs/001/populations.svg"))
            .unwrap()
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("<b>")))
    );
    let births = table("events").iter().filter(|row| ["division", "placed"].contains(&row["event"].as_str())).count();
    assert_eq!(desk.read("runs/001/lineage.nwk").matches(',').count() + 1, 5 + births);
    let report: serde_json::Value = serde_json::from_str(&desk.read("runs/001/run.json")).unwrap();
    ["food", "fuel"]
        .into_iter()
        .for_each(|species| assert_near(report["mass_balance"][species]["error"].as_f64().unwrap(), 0.0, 1e-8));
    let movie =
        gif::DecodeOptions::new().read_info(std::fs::File::open(desk.path("runs/001/movie.gif")).unwrap()).unwrap();
    assert_eq!(movie.into_iter().map(Result::unwrap).count(), 4);
}

#[test]
fn force_removes_only_what_a_run_wrote() {
    let desk = Desk::with(&[("s.ron", &busy("[30, 30]")), ("mine/cells.csv", "precious")]);
    desk.expect(0, "run s.ron --out out --steps 5");
    desk.write("out/frames/notes.txt", "precious");
    assert!(desk.expect(2, "run s.ron --out out").contains("--force"));
    desk.expect(0, "run s.ron --out out --steps 2 --force");
    desk.expect(2, "run s.ron --out mine --force");
    assert!(
        !desk.path("out/frames/000005.png").exists()
            && desk.read("out/frames/notes.txt") == desk.read("mine/cells.csv")
    );
}

#[test]
fn a_failure_leaves_readable_outputs_and_a_whole_checkpoint() {
    let rule = r#"rules: [Formula(parameter: "fates.stem/mature", value: "time / 10"), "#;
    let desk = Desk::with(&[("s.ron", &busy("[30, 30]")), ("bad.ron", &busy("[30, 30]").replace("rules: [", rule))]);
    let message = desk.expect(1, "run bad.ron --out bad");
    assert!(
        ["step", "cell", "fates.stem/mature ="].iter().all(|word| message.contains(word))
            && rows(&desk.read("bad/cells.csv")).len() > 10
    );
    // A folder in a file's place makes writing fail, whoever runs the test.
    desk.expect(0, "run s.ron --out out --steps 5");
    std::fs::create_dir(desk.path("out/checkpoint.bin.part")).unwrap();
    assert!(desk.expect(1, "resume out --steps 9").contains("cannot write"));
    desk.expect(0, "resume out/checkpoint.bin --steps 9 --out branch");
    assert_eq!(rows(&desk.read("branch/cells.csv"))[0]["step"], "5");
}
