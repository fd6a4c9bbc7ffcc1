//! A folder's checkpoint belongs to its files, one run at a time writes there, and no result is lost.

use morula::prelude::*;

use crate::support::*;

const USUAL: &str = "cells: 5, lattice: 10, frames: 20, at: [10, 30], checkpoint: 20";

fn scene(outputs: &str) -> String {
    format!(
        r#"(lattice: (size: [20, 20]), temperature: 10, steps: 40, seed: 1, outputs: ({outputs}),
        kinds: {{"a": (adhesion: {{"*": 8}}, volume: (target: 25, strength: 4))}},
        cells: [Grid(kinds: {{"a": 1}}, side: 5, pitch: 10)])"#
    )
}

fn desk(outputs: &str) -> Desk {
    Desk::with(&[("s.ron", &scene(outputs))])
}

fn copy(desk: &Desk, from: &str, to: &str) {
    desk.write(to, std::fs::read(desk.path(from)).unwrap());
}

/// Its outputs are written before the call that makes them returns.
fn on_one_thread(desk: &Desk) -> Simulation {
    Simulation::with_options(&Scene::from_text(&desk.read("s.ron")), Options::default().threads(1)).unwrap()
}

/// Records up to a step, and leaves the folder unclosed, as a kill does.
fn abandon(desk: &Desk, folder: &str, steps: u32) {
    let mut simulation = start(&desk.read("s.ron"));
    simulation.record(desk.path(folder), false).unwrap();
    simulation.advance(steps).unwrap();
}

#[track_caller]
fn assert_refused(desk: &Desk, arguments: &str, cause: &str) {
    let before = desk.contents("out");
    let message = desk.expect(2, arguments);
    assert!(message.contains(cause), "{message}");
    assert!(desk.contents("out") == before);
}

fn status(desk: &Desk, folder: &str) -> String {
    let report: serde_json::Value = serde_json::from_str(&desk.read(&format!("{folder}/run.json"))).unwrap();
    report["status"].as_str().unwrap().into()
}

#[test]
fn with_checkpoints_off_the_one_of_an_interruption_does_not_go_stale() {
    let desk = desk("cells: 5");
    let mut simulation = start(&desk.read("s.ron"));
    simulation.record(desk.path("out"), false).unwrap();
    simulation.run_while(|simulation| simulation.clock().step() < 12).unwrap();
    copy(&desk, "out/checkpoint.bin", "early.bin");
    desk.expect(0, "resume out --set temperature=30");
    let finished = desk.read("out/cells.csv");
    desk.expect(0, "resume out --steps 60");
    assert!(desk.read("out/cells.csv").starts_with(&finished) && desk.read("out/scene.ron").contains("30"));
    assert!(!desk.path("out/superseded").exists());

    copy(&desk, "early.bin", "out/checkpoint.bin");
    assert_refused(&desk, "resume out --steps 70", "stale");
}

#[cfg(unix)]
#[test]
fn a_setting_given_to_a_resume_outlives_a_kill() {
    let desk = desk("cells: 1");
    desk.expect(0, "run s.ron --out out --steps 5 --set outputs.checkpoint=5");
    let again = "resume out --set outputs.checkpoint=0 --set temperature=30 --steps 2000000000";
    let run = desk.command(again).spawn().unwrap();
    wait_until("more rows", || desk.read("out/cells.csv").len() > 10_000);
    drop(run);
    let resumed = Simulation::resume(desk.path("out/checkpoint.bin"), Options::default()).unwrap();
    assert!(resumed.scene().text().contains("temperature: 30"));
}

#[test]
fn a_checkpoint_of_another_history_is_refused() {
    // With arrays alone, no table tells the runs apart.
    for outputs in [USUAL, "lattice: 10, at: [10, 30], checkpoint: 20"] {
        let desk = desk(outputs);
        desk.expect(0, "run s.ron --out out");
        desk.expect(0, "run s.ron --out other --set temperature=11");
        copy(&desk, "other/checkpoints/000010.bin", "out/foreign.bin");
        assert_refused(&desk, "resume out/foreign.bin --force", "another run");

        copy(&desk, "out/checkpoints/000030.bin", "out/abandoned.bin");
        desk.expect(0, "resume out/checkpoints/000010.bin --set temperature=30");
        assert_refused(&desk, "resume out/abandoned.bin", "checkpoint was written");
        desk.expect(0, "resume out/abandoned.bin --out branch");

        desk.expect(0, "run s.ron --out out --force --seed 2");
        assert_refused(&desk, "resume out/abandoned.bin", "checkpoint was written");
        copy(&desk, "other/checkpoint.bin", "out/checkpoint.bin");
        assert_refused(&desk, "resume out --steps 50", "not of the run");
    }
}

#[test]
fn one_changed_byte_is_noticed_and_a_series_that_was_cleared_away_is_no_harm() {
    let desk = desk(USUAL);
    desk.expect(0, "run s.ron --out out");
    for name in ["out/cells.csv", "out/movie.gif", "out/lattice/000040.npy"] {
        let whole = std::fs::read(desk.path(name)).unwrap();
        let mut changed = whole.clone();
        changed[whole.len() / 2] ^= 1;
        desk.write(name, changed);
        assert_refused(&desk, "resume out --steps 50", &name[4..]);
        desk.write(name, whole);
    }
    std::fs::remove_dir_all(desk.path("out/frames")).unwrap();
    desk.expect(0, "resume out --steps 50");
}

#[test]
fn going_back_moves_the_later_results_aside_unless_forced() {
    let desk = desk(&format!("{USUAL}, populations: 5, vtk: 20"));
    desk.expect(0, "run s.ron --out short --steps 15");
    desk.expect(0, "run s.ron --out forced");
    desk.expect(0, "run s.ron --out out");
    let before = desk.contents("out");
    assert!(desk.expect(0, "resume out/checkpoints/000010.bin --steps 15").contains("superseded"));
    let kept = desk.contents("out");
    let moved = desk.contents("out/superseded/001");
    for (name, bytes) in &before {
        assert!(moved.get(name).or(kept.get(name)) == Some(bytes), "{name:?}");
    }

    // What was moved is a run's folder in its own right.
    desk.expect(0, "resume out/superseded/001 --steps 45");
    std::fs::remove_dir_all(desk.path("out/superseded")).unwrap();
    desk.expect(0, "resume forced/checkpoints/000010.bin --steps 15 --force");
    desk.assert_same("out", "forced");
    assert_eq!(desk.read("out/cells.csv"), desk.read("short/cells.csv"));
    assert!(desk.contents("out").keys().eq(desk.contents("short").keys()));
}

#[test]
fn what_a_killed_run_wrote_after_its_checkpoint_is_kept_unless_it_is_written_again() {
    let desk = desk("cells: 1, lattice: 5, frames: 5, checkpoint: 20");
    desk.expect(0, "run s.ron --out whole");
    abandon(&desk, "same", 33);
    desk.write("same/lattice/000035.npy.part", "cut short");
    assert!(!desk.expect(0, "resume same").contains("superseded"));
    desk.assert_same("whole", "same");

    for (folder, change) in [("shorter", "--steps 25"), ("hotter", "--set temperature=30")] {
        abandon(&desk, folder, 33);
        let before = desk.read(&format!("{folder}/cells.csv"));
        assert!(desk.expect(0, &format!("resume {folder} {change}")).contains("superseded"));
        assert_eq!(desk.read(&format!("{folder}/superseded/001/cells.csv")), before);
        assert!(desk.path(folder).join("superseded/001/lattice/000030.npy").exists());
    }
}

#[test]
fn an_output_that_was_turned_on_after_the_checkpoint_is_a_later_result() {
    let desk = desk(USUAL);
    desk.expect(0, "run s.ron --out out");
    desk.expect(0, "resume out --steps 50 --set outputs.contacts=5");
    let contacts = desk.read("out/contacts.csv");
    desk.expect(0, "resume out/checkpoints/000030.bin --set outputs.contacts=2");
    assert_eq!(desk.read("out/superseded/001/contacts.csv"), contacts);
    assert_eq!(rows(&desk.read("out/contacts.csv"))[0]["step"], "32");
}

#[test]
fn a_branch_that_is_resumed_at_its_first_step_repeats_no_row() {
    let desk = desk(USUAL);
    desk.expect(0, "run s.ron --out out --steps 13");
    desk.expect(0, "resume out --out branch");
    let before = desk.contents("branch");
    desk.expect(0, "resume branch");
    assert!(desk.contents("branch") == before);
}

#[test]
fn a_folder_with_each_version_of_the_inventory_resumes_in_place() {
    for version in ["folder-1", "folder-2"] {
        let desk = Desk::with(&[]);
        let old = desk.contents(in_project("tests/data").join(version).to_str().unwrap());
        for (name, bytes) in &old {
            desk.write(&format!("out/{}", name.display()), bytes);
        }
        let table = desk.read("out/cells.csv");
        desk.write("out/cells.csv", table.replacen('\n', "\n0", 1));
        assert_refused(&desk, "resume out --steps 20", "cells.csv");
        desk.write("out/cells.csv", &table);

        desk.expect(0, "resume out --steps 20");
        let steps: Vec<String> = rows(&desk.read("out/cells.csv")).iter().map(|row| row["step"].clone()).collect();
        assert_eq!(steps, ["0", "5", "10", "15", "20"]);
        assert!(desk.read("out/cells.csv").starts_with(&table[..table.find("\n13,").unwrap()]));
        assert!(!desk.path("out/superseded").exists() && !desk.path("out/lattice/000013.npy").exists());
        let dying = r#"--set kinds.a.triggers=[(rate:9,actions:[Die(cause:"age")])]"#;
        assert_refused(&desk, &format!("resume out --steps 30 {dying}"), "events.csv");
        desk.expect(0, "resume out --steps 30 --set kinds.a.death.rate=9");
        assert!(rows(&desk.read("out/events.csv")).iter().any(|row| row["event"] == "death" && row.len() == 11));
    }
}

#[test]
fn pictures_follow_from_the_saved_state() {
    // Activity is left over in cells whose `act.max` has just changed.
    for max in [0, 5] {
        let timeline =
            format!(r#"timeline: [(at: 20, actions: [Set(path: "kinds.a.act.max", value: {max})])], cells:"#);
        let text = scene("").replace("cells:", &timeline).replace("volume:", "act: (max: 40, strength: 10), volume:");
        let mut simulation = start(&text);
        for _ in 0..30 {
            simulation.step().unwrap();
            let resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
            assert!(resumed.picture(None).unwrap().pixels == simulation.picture(None).unwrap().pixels);
        }
        assert!(simulation.lattice().activities().iter().any(|&activity| activity > 5));
    }
}

#[cfg(unix)]
#[test]
fn a_folder_has_one_writer_until_that_one_ends_in_any_way() {
    let desk = desk(USUAL);
    let mut simulation = on_one_thread(&desk);
    simulation.record(desk.path("out"), false).unwrap();
    for second in ["run s.ron --out out --force", "resume out", "sweep s.ron --out out"] {
        assert!(desk.expect(2, second).contains("in use"));
    }
    assert!(start(&desk.read("s.ron")).record(desk.path("out/."), true).is_err());
    desk.expect(0, "resume out --out branch");
    simulation.finish_recording().unwrap();
    desk.expect(0, "resume out");

    let scan = desk.command("sweep s.ron --out scan --steps 2000000000 --set outputs=()").spawn().unwrap();
    wait_until("the scan's table", || desk.path("scan/runs.csv").exists());
    assert!(desk.expect(2, "sweep s.ron --out scan --force").contains("in use"));
    drop(scan);
    desk.expect(0, "sweep s.ron --out scan");
}

#[cfg(unix)]
#[test]
fn signals_in_quick_succession_are_one_request() {
    let desk = desk("");
    let mut run = desk.command("run s.ron --out out --steps 2000000000 --quiet").spawn().unwrap();
    wait_until("the run to begin", || desk.path("out/scene.ron").exists());
    // Held up, the process gets both before it can do anything about the first.
    run.signal(&["STOP", "TERM", "INT", "CONT"]);
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert!(status(&desk, "out") == "interrupted" && desk.path("out/checkpoint.bin").exists());
}

#[cfg(unix)]
#[test]
fn a_later_signal_ends_a_run_that_is_stuck() {
    let desk = desk("");
    desk.expect(0, "run s.ron --out out --set outputs.checkpoint=10");
    // Opening a pipe that nobody writes to never returns.
    std::fs::remove_file(desk.path("out/scene.ron")).unwrap();
    Limited(std::process::Command::new("mkfifo")).args([desk.path("out/scene.ron")]).output().unwrap();
    desk.write("out/run.json", desk.read("out/run.json").replace(r#""state_hash": ""#, r#""state_hash": "0"#));
    copy(&desk, "out/checkpoint.bin", "out/kept.bin");
    let mut run = desk.command("resume out/kept.bin").spawn().unwrap();
    wait_until("the copying to begin", || desk.path("out/superseded").exists());
    wait_until("the signals to take effect", || {
        run.signal(&["TERM"]);
        std::thread::sleep(std::time::Duration::from_millis(100));
        run.has_ended()
    });
    assert_eq!(run.wait().unwrap().code(), Some(130));
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_is_a_failed_write_that_leaves_whole_rows() {
    let desk = desk("cells: 1, checkpoint: 50");
    desk.expect(0, "run s.ron --out whole --steps 2000");
    for threads in [1, 2] {
        let run = format!("run s.ron --out out --force --steps 2000 --threads {threads}");
        assert!(desk.expect_within("-f 50", 1, &run).contains("cannot write"));
        assert_eq!(status(&desk, "out"), "failed");
        assert!(desk.read("out/cells.csv").ends_with('\n') && rows(&desk.read("out/cells.csv")).len() > 100);
        desk.expect(0, "resume out");
        desk.assert_same("whole", "out");
    }
}

#[test]
fn the_status_is_failed_even_if_no_new_report_can_be_written() {
    let desk = desk("lattice: 5");
    let mut simulation = start(&desk.read("s.ron"));
    simulation.record(desk.path("out"), false).unwrap();
    // A folder in a file's place makes writing fail, whoever runs the test.
    std::fs::create_dir(desk.path("out/run.json.part")).unwrap();
    assert!(simulation.run().is_err());
    assert_eq!(status(&desk, "out"), "failed");

    let mut simulation = on_one_thread(&desk);
    simulation.record(desk.path("unfinished"), false).unwrap();
    std::fs::create_dir(desk.path("unfinished/lattice/000005.npy.part")).unwrap();
    assert!(simulation.advance(5).is_err());
    assert_eq!(status(&desk, "unfinished"), "failed");
}
