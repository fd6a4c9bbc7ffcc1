//! The hidden module `sweep`, which the Python package is built on.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use morula::sweep::{self, Sweep};
use morula::{Error, Scene};

use super::{SCENE, last_hash};
use crate::support::Desk;

#[test]
fn a_scan_does_its_missing_runs() -> Result<(), Error> {
    let desk = Desk::with(&[("settings.csv", "temperature\n2\n")]);
    let rows = sweep::read_table(&desk.path("settings.csv"))?;
    let settings = sweep::grid(rows, &[("steps".into(), vec!["1".into(), "2".into()])])?;
    assert_eq!(settings[1], [("temperature".into(), "2".into()), ("steps".into(), "2".into())]);
    let mut scan = Sweep::new(&Scene::from_text(SCENE), settings, 2, "".as_ref())?;
    scan.out = desk.path("scan");

    let missing = scan.missing(false)?;
    assert!(scan.scene_of(missing[3])?.text().contains("steps: 2"));
    let ended = AtomicUsize::new(0);
    scan.run_here(&missing, 1, &AtomicBool::new(false), || _ = ended.fetch_add(1, Ordering::Relaxed))?;
    assert_eq!(ended.into_inner(), 4);
    assert_eq!(scan.write_table()?, []);
    assert!(scan.missing(false)?.is_empty());

    let folder: &String = &missing[0].folder;
    let cells = scan.out.join(folder).join("cells.csv");
    assert!(cells.exists());
    sweep::clear(&scan.out.join(folder))?;
    assert!(!cells.exists());
    assert!(["kinds", "adhesion", "to"].iter().all(|field| sweep::MAP_FIELDS.contains(field)));
    Ok(())
}

#[test]
fn one_run_fills_its_folder() {
    let desk = Desk::with(&[]);
    sweep::run_one(&Scene::from_text(SCENE), &desk.path("one"), &AtomicBool::new(false)).unwrap();
    assert!(desk.read("one/run.json").contains(&last_hash()));
}
