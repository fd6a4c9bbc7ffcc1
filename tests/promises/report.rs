//! `morula report` makes one small, honest page of any run or sweep, and its commands repeat the run.

use std::fmt::Write;
use std::process::Command;

use crate::support::*;

const SCENE: &str = r#"(lattice: (size: [30, 30]), temperature: 10, steps: 40, seed: 5,
    units: (site: "2 um", step: "1 min"),
    kinds: {"a": (adhesion: {"*": 4}, volume: (target: 16, strength: 4), growth: (rate: 1, limit: 40), division: (min_volume: 28))},
    cells: [Box(kind: "a", from: [12, 12], size: [4, 4])],
    measures: {"size": "mean(volume)"},
    outputs: (populations: 5, measures: 5, frames: 10, checkpoint: 10, at: [10]))"#;

fn with_a_run() -> Desk {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    desk.expect(0, "run s.ron --out run");
    desk
}

#[track_caller]
fn page(desk: &Desk, folder: &str) -> String {
    desk.expect(0, &format!("report {folder}"));
    let page = desk.read(&format!("{folder}/report.html"));
    assert!(page.len() < 10_000_000, "{} bytes", page.len());
    page
}

#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(page.contains(phrase), "no `{phrase}`");
    }
}

fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    page.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// Gives the page's commands to a shell in the folder.
fn repeat(desk: &Desk, folder: &str) {
    let commands = between(&page(desk, folder), r#"<pre class="command">"#, "</pre>").replace("&quot;", "\"");
    let script = format!("set -e; morula() {{ \"$0\" \"$@\" --quiet; }}\n{commands}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_morula")]).current_dir(desk.path(folder));
    assert!(shell.status().unwrap().success(), "{commands}");
}

fn hash(desk: &Desk, folder: &str) -> String {
    between(&desk.read(&format!("{folder}/run.json")), r#""state_hash": ""#, "\"").into()
}

#[test]
fn a_run_is_shown_whole_and_repeated() {
    let desk = with_a_run();
    let page = page(&desk, "run");
    let divisions = rows(&desk.read("run/events.csv")).len();
    assert_eq!(page.matches("data:image/png").count(), 5);
    assert_says(
        &page,
        &["step 40 · 40 min", "time (min)", "size against", &format!("{divisions} divisions"), "mean(volume)"],
    );
    assert!(!page.contains("Thinned"));
    repeat(&desk, "run");
    assert_eq!(desk.read("run/report.html"), page);
    assert_eq!(hash(&desk, "run/again"), hash(&desk, "run"));
}

#[test]
fn runs_that_were_resumed_with_other_settings_are_repeated() {
    let scene = SCENE.replace(r#"Box(kind: "a", from: [12, 12], size: [4, 4])"#, r#"Pif(path: "my cells.pif")"#);
    let desk = Desk::with(&[("s.ron", &scene), ("my cells.pif", "1 a 12 15 12 15 0 0\n")]);
    desk.expect(0, "run s.ron --steps 10 --out run");
    desk.expect(0, "resume run --steps 20 --set temperature=30");
    desk.expect(0, r#"resume run --steps 30 --set kinds.a.adhesion={"*":9} --out branch"#);
    desk.expect(0, "resume branch --steps 35");
    desk.expect(0, "resume run/checkpoints/000010.bin --steps 20 --out unchanged");
    for folder in ["run", "branch", "unchanged"] {
        repeat(&desk, folder);
        assert_eq!(hash(&desk, &format!("{folder}/again")), hash(&desk, folder), "{folder}");
    }
    assert_ne!(hash(&desk, "run"), hash(&desk, "unchanged"));
}

#[test]
fn a_sweep_from_a_checkpoint_is_repeated_from_there() {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    desk.expect(0, "run s.ron --steps 10 --out grown");
    let folder_of = |flags: &str, out: &str| {
        desk.expect(0, &format!("sweep grown --steps 14 --vary temperature=3 {flags} --out {out}"));
        format!("{out}/{}", rows(&desk.read(&format!("{out}/runs.csv")))[0]["folder"])
    };
    let run = folder_of("--set outputs.colour_by=age", "treated");
    assert_says(&page(&desk, "treated"), &["went on from step 10", "morula resume ../start-"]);
    desk.expect(0, &format!("resume {run} --steps 17 --set temperature=9"));
    repeat(&desk, &run);
    assert_eq!(hash(&desk, &format!("{run}/again")), hash(&desk, &run));
    assert_ne!(hash(&desk, &folder_of("", "once")), hash(&desk, &folder_of("--set seed=5", "twice")));
}

#[test]
fn names_stay_text() {
    let name = "</script><b>&'";
    let desk = Desk::with(&[("s.ron", &format!("// {name}\n{}", SCENE.replace("\"a\"", "\"<b>&'\"")))]);
    desk.expect(0, "run s.ron --out <b>");
    let page = page(&desk, "<b>");
    assert!(!page.contains("<b>") && page.contains("&lt;b&gt;&amp;'"));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn a_page_goes_with_its_results_and_others_files_stay() {
    let desk = with_a_run();
    for command in ["resume run --steps 50", "run s.ron --out run --force"] {
        page(&desk, "run");
        desk.expect(0, command);
        assert!(!desk.path("run/report.html").exists(), "{command}");
    }
    desk.write("run/report.html", "mine");
    assert_says(&desk.expect(2, "report run"), &["in the way"]);
    desk.expect(0, "run s.ron --out run --force");
    assert_eq!(desk.read("run/report.html"), "mine");
    assert_says(&desk.expect(2, "report ."), &["no run and no sweep"]);
    assert_says(&desk.expect(2, "report s.ron"), &["not a folder"]);
    desk.write("other/run.json", "{");
    assert_says(&desk.expect(2, "report other"), &["run.json is not that of a run"]);
}

#[test]
fn what_is_left_of_a_folder_is_shown() {
    let desk = with_a_run();
    let whole = page(&desk, "run");
    for table in ["run/populations.csv", "run/measures.csv", "run/events.csv"] {
        desk.write(
            table,
            format!("\u{feff}{}", desk.read(table).replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
        );
    }
    assert!(page(&desk, "run") == whole);

    std::fs::remove_dir_all(desk.path("run/frames")).unwrap();
    desk.write("run/measures.csv", "step,size\n0,1\n5,many\n");
    desk.write("run/run.json", desk.read("run/run.json").replace("finished", "running"));
    let page = page(&desk, "run");
    assert_eq!(page.matches("data:image/gif").count(), 5);
    assert_says(&page, &["measures.csv:3: `many` is not a number", "still under way", "cells against"]);
}

#[test]
fn a_folder_of_the_first_release_is_shown() {
    let desk = Desk::with(&[]);
    for name in ["run.json", "scene.ron", "cells.csv", "events.csv"] {
        desk.write(&format!("old/{name}"), std::fs::read(in_project("tests/data/folder-1").join(name)).unwrap());
    }
    assert_says(&page(&desk, "old"), &["no pictures", "cells against step", "--seed 1"]);
}

#[test]
fn long_movies_long_tables_and_deep_lineages_are_thinned() {
    let desk = with_a_run();
    let mut events = String::from("step,event,cell,kind,other,other_kind,former_kind,age\n");
    let mut measures = String::from("step,size\n");
    for step in 1..=30_000 {
        writeln!(events, "{step},division,1,a,{},a,a,1", step + 1).unwrap();
        writeln!(measures, "{step},{}", if step == 12_345 { 950 } else { 1 }).unwrap();
    }
    desk.write("run/events.csv", events);
    desk.write("run/measures.csv", measures);
    for step in 41..71 {
        desk.write(&format!("run/frames/{step:06}.png"), vec![0; 400_000]);
    }
    let page = page(&desk, "run");
    assert!(page.len() > 8_000_000);
    assert_says(&page, &["of 35 frames", "step 70 ·", "120 of 30001 cells", "in every 128 steps", ">800</span>"]);
}

#[test]
fn a_sweep_shows_each_setting_and_says_what_it_lacks() {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    let sweep =
        r#"sweep s.ron --steps 10 --vary temperature=5,20 --vary lattice.periodic=[],[X] --replicates 2 --out grid"#;
    desk.expect(0, sweep);
    let whole = page(&desk, "grid");
    assert_eq!(whole.matches("data:image/png").count(), 4);
    assert_says(
        &whole,
        &["size against temperature", "cells against lattice.periodic", "temperature = 20", "8 of 8 runs"],
    );
    let runs = rows(&desk.read("grid/runs.csv"));
    let size = mean(runs[..2].iter().map(|run| run["size"].parse().unwrap()));
    let shown = between(&whole, "<th>size</th><td>", "<");
    assert_near(shown.trim().parse().unwrap(), size, 0.01);
    repeat(&desk, "grid");
    let folder = |run: usize| format!("grid/{}", runs[run]["folder"]);
    assert_eq!(hash(&desk, &format!("grid/again/{}", runs[7]["folder"])), hash(&desk, &folder(7)));

    for run in [0, 1] {
        std::fs::remove_dir_all(desk.path(&folder(run))).unwrap();
    }
    desk.write("grid/runs.csv", desk.read("grid/runs.csv").replace(",ok,", ",missing,"));
    desk.write(&format!("{}/error.txt", folder(0)), "out of <memory>");
    assert_says(&page(&desk, "grid"), &["1 run failed", "out of &lt;memory&gt;", "Missing: 1 run", "0 of 2 runs"]);
    desk.expect(0, sweep);
    assert!(!desk.path("grid/report.html").exists());
    assert!(page(&desk, "grid") == whole);
}
