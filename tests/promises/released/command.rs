//! Every command and flag, with its exit status and what it writes.

use serde_json::{Value, json};

use super::{SCENE, last_hash};
use crate::imports::PHYSICELL;
use crate::support::{Desk, rows, wait_until};

fn desk() -> Desk {
    Desk::with(&[("s.ron", SCENE)])
}

fn report(desk: &Desk, folder: &str) -> Value {
    serde_json::from_str(&desk.read(&format!("{folder}/run.json"))).unwrap()
}

fn header(text: &str) -> &str {
    text.lines().next().unwrap()
}

#[test]
fn a_run_writes_its_files_and_columns() {
    let desk = desk();
    assert!(desk.expect(0, "run s.ron").contains("finished at step 4"));
    for (table, columns) in [
        ("cells", "step,cell,kind,parent,x,y,z,volume,perimeter,age"),
        ("events", "step,event,cell,kind,other,other_kind,former_kind,age,x,y,z,cause"),
        ("populations", "step,kind,cells,sites"),
        ("contacts", "step,kind_a,kind_b,pairs"),
        ("touching", "step,cell_a,cell_b,pairs"),
        ("compartments", "step,compartment,parent,name,cell,volume,salt,salt.concentration"),
    ] {
        assert_eq!(header(&desk.read(&format!("runs/001/{table}.csv"))), columns);
    }
    let files = "populations.svg lineage.nwk lattice/000004.npy fields/food/000004.npy vtk/000004.vti run.pvd \
        frames/000004.png movie.gif checkpoint.bin checkpoints/000002.bin scene.ron";
    for file in files.split(' ') {
        assert!(desk.path("runs/001").join(file).metadata().is_ok_and(|file| file.len() > 0), "{file}");
    }

    let report = report(&desk, "runs/001");
    let wanted = json!({"program": "morula", "version": env!("CARGO_PKG_VERSION"), "status": "finished", "error": null,
        "seed": 5, "steps": 4, "cells": 2, "state_hash": last_hash()});
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(report.get(key), Some(value), "{key}");
    }
    assert_eq!(report["lattice"]["size"], json!([24, 12]));
    assert_eq!(report["lattice"]["periodic"], json!(["X"]));
    assert_eq!([&report["kinds"][1]["name"], &report["kinds"][1]["cells"]], [&json!("b"), &json!(1)]);
    assert!(report["kinds"][1]["colour"].as_str().unwrap().starts_with('#'));
    assert!(report["files"].as_array().unwrap().contains(&json!("cells.csv")));
    for entry in "initial dosed placed reactions field final error".split(' ') {
        assert!(report["mass_balance"]["salt"][entry].is_number(), "{entry}");
    }
    for stage in
        "Rules Sweep ActivityDecay Fields Chemistry Lifecycle Division Timeline Sample Publish Record".split(' ')
    {
        assert!(report["seconds"][stage].is_number(), "{stage}");
    }
}

#[test]
fn run_takes_its_flags() {
    let desk = desk();
    let flags = "--out out --seed 9 --steps 3 --threads 1 --pixel-entities --quiet --set kinds.b.death.rate=100";
    assert_eq!(desk.expect(0, &format!("run s.ron {flags}")), "");
    assert_eq!(["seed", "steps", "cells"].map(|key| report(&desk, "out")[key].clone()), [9, 3, 1]);
    desk.expect(2, "run s.ron --out out");
    desk.expect(0, "run amoeboid --out out --steps 1 --force");
    assert_eq!(report(&desk, "out")["steps"], 1);
    desk.expect(2, "run absent.ron");
    desk.expect(2, "run s.ron --threads 0");
    desk.expect(1, r#"run s.ron --set kinds.b.rules=[Formula(parameter:"volume.target",value:"1-time")]"#);
}

#[test]
fn resume_takes_its_flags() {
    let desk = desk();
    desk.expect(0, "run s.ron --out out --steps 2");
    assert_eq!(desk.expect(0, "resume out --steps 4 --threads 1 --pixel-entities --quiet"), "");
    assert_eq!(report(&desk, "out")["state_hash"], last_hash());

    let branch = "resume out/checkpoints/000002.bin --steps 3 --set kinds.b.death.rate=100 --out branch";
    desk.expect(0, branch);
    desk.expect(2, branch);
    desk.expect(0, &format!("{branch} --force"));
    assert_eq!(report(&desk, "branch")["cells"], 1);
    desk.expect(2, "resume s.ron");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_a_checkpoint() {
    let desk = desk();
    let mut run = desk.command("run s.ron --out out --quiet --steps 1000000000 --set outputs=()").spawn().unwrap();
    wait_until("the run to begin", || desk.path("out/run.json").exists() || run.has_ended());
    run.signal(&["TERM"]);
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(report(&desk, "out")["status"], "interrupted");
    assert!(desk.expect(0, "tree out/checkpoint.bin").starts_with("body (0)"));
}

#[test]
fn sweep_takes_its_flags() {
    let desk = desk();
    desk.write("t.csv", "temperature\n2\n");
    let scan = "sweep s.ron --table t.csv --vary kinds.b.death.rate=0,100 --replicates 2 --threads 1 --set outputs=()";
    assert_eq!(desk.expect(0, &format!("{scan} --steps 2 --out scan --quiet")), "");
    let table = desk.read("scan/runs.csv");
    assert_eq!(header(&table), "run,folder,replicate,seed,status,steps,cells,temperature,kinds.b.death.rate");
    // A later release must find the folders, and repeat the seeds, of an earlier one.
    assert_eq!(table.lines().last(), Some("3,3e8f830f7dad-1,1,253796157292371,ok,2,1,2,100"));

    desk.expect(2, &format!("{scan} --steps 1 --out scan"));
    desk.expect(0, &format!("{scan} --steps 1 --out scan --force"));
    assert!(rows(&desk.read("scan/runs.csv")).iter().all(|run| run["steps"] == "1"));

    desk.expect(1, r#"sweep s.ron --vary kinds.b.rules=[Formula(parameter:"volume.target",value:"1-time")]"#);
    let failed = &rows(&desk.read("runs/001/runs.csv"))[0];
    assert_eq!(failed["status"], "failed");
    assert!(desk.read(&format!("runs/001/{}/error.txt", failed["folder"])).contains("volume.target"));
}

#[test]
fn check_tree_and_explain_look_at_a_scene() {
    let desk = desk();
    assert!(desk.expect(0, "check s.ron --set lattice.size=[40,12]").contains("40 x 12"));
    assert!(desk.expect(2, "check s.ron --set temperatur=1").contains("`temperature`"));

    assert!(desk.expect(0, "tree s.ron").starts_with("body (0)\n└── dish (1)\n"));
    let tree: Value = serde_json::from_str(&desk.expect(0, "tree s.ron --json --set cells=[]")).unwrap();
    assert_eq!(tree, json!({"parents": [null, 0], "names": ["body", "dish"]}));

    desk.write("c.csv", "step,source_x,source_y,source_z,target_x,target_y,target_z,accepted\n1,15,3,0,16,3,0,0\n");
    let explained = desk.expect(0, "explain s.ron c.csv --set kinds.b.volume.strength=7");
    // The site has three neighbours in the cell and five in the medium, at 4 each.
    assert_eq!(
        explained,
        "allowed,adhesion,volume,perimeter,act,chemotaxis,persistence,drive,total,shape,links\n1,8,7,0,0,0,0,0,15,0,0\n"
    );
}

#[test]
fn import_takes_its_flags() {
    let desk = Desk::with(&PHYSICELL);
    assert!(desk.expect(0, "import config/settings.xml").contains("wrote settings.ron"));
    assert!(desk.expect(0, "check settings.ron").contains("80 x 80"));
    let coarse = "import config/settings.xml --out settings.ron --site-size 5 --step-time 200";
    desk.expect(2, coarse);
    desk.expect(0, &format!("{coarse} --force"));
    desk.expect(0, "run settings.ron --out out");
    assert_eq!(report(&desk, "out")["lattice"]["size"], json!([40, 40]));
    assert_eq!(report(&desk, "out")["steps"], 3);
}

#[test]
fn the_command_describes_itself() {
    let desk = desk();
    assert_eq!(desk.expect(0, "--version"), format!("morula {}\n", env!("CARGO_PKG_VERSION")));
    assert_eq!(desk.expect(0, "-V"), desk.expect(0, "--version"));
    for help in ["help", "--help", "-h"] {
        assert!(desk.expect(0, help).contains("resume"));
    }
    assert!(desk.expect(0, "help view").contains("--set"));
    desk.expect(2, "view absent.ron");
    assert!(desk.expect(0, "examples").lines().any(|line| line.starts_with("amoeboid ")));
    assert_eq!(desk.expect(0, "examples drug"), morula::example("drug").unwrap());
    desk.expect(2, "examples absent");
    desk.expect(2, "absent");
}

#[test]
fn the_library_holds_the_command() {
    let desk = desk();
    let arguments =
        ["morula".into(), "run".into(), desk.path("s.ron"), "--quiet".into(), "--out".into(), desk.path("out")];
    assert_eq!(morula::cli::main(arguments.map(Into::into)), 0);
    assert_eq!(report(&desk, "out")["state_hash"], last_hash());
}
