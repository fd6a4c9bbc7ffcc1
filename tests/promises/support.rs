//! What the tests share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use morula::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub use crate::process::{Limited, wait_until};

/// A scene that uses nearly everything, on a lattice of this size.
pub fn busy(size: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X]), temperature: 15, steps: 60, seed: 3,
    fields: {{"food": (diffusion: 30, initial: 1, edge: 1)}},
    kinds: {{
        "stem": (adhesion: {{"*": 3}}, volume: (target: 20, strength: 8), act: (max: 6, strength: 20), persistence: (strength: 5, memory: 4),
            growth: (rate: 1, limit: 44), division: (min_volume: 36, rate: 0.5), fates: {{"stem/mature": 0.6}}, uptake: {{"food": 0.1}},
            chemotaxis: {{"food": (strength: 20)}}, organelles: [(name: "core", share: 0.2)],
            distributions: [(parameter: "adhesion.mature", law: Uniform(min: 1, max: 5), redraw: true)],
            rules: [Hill(parameter: "division.rate", signal: "free_surface", effect: Increases, saturation: 1, half_max: 0.3, power: 2)]),
        "mature": (adhesion: {{"*": 3}}, volume: (target: 16, strength: 8), death: (rate: 0.03), transitions: {{"stem": 0.04}}),
    }},
    cells: [Scatter(kind: "stem", count: 5)],
    chemistry: (species: ["food", "fuel"],
        tree: (name: "body", volume: 1e4, children: [(name: "organ", volume: 2e3, lattice: true)]),
        flows: [Passive(across: "stem", species: "food", permeability: "age / 10"), Passive(across: "core", species: "food", permeability: 40)],
        reactions: [(inside: ["core"], reactants: {{"food": 2}}, products: {{"fuel": 1}}, rate: 0.5)]),
    timeline: [(at: 10, every: 25, actions: [Set(path: "kinds.mature.death.rate", value: 0.05), Place(cells: [Scatter(kind: "mature", count: 1)]),
        Dose(into: "body", species: "fuel", amount: 3)])],
    outputs: (cells: 4, populations: 7, contacts: 20, touching: 20, compartments: 20, lattice: 25, fields: 30, vtk: 40, frames: 20,
        checkpoint: 1000, lineage: true, columns: ["age", "track", "parent_track", "species.fuel.core"]))"#
    )
}

pub fn start(text: &str) -> Simulation {
    Simulation::with_options(&Scene::from_text(text), Options::default().pixel_entities(false))
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn finished(text: &str) -> Simulation {
    let mut simulation = start(text);
    simulation.run().unwrap();
    simulation
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, tolerance: f64) {
    assert!((got - wanted).abs() <= tolerance, "{got}, wanted {wanted} +- {tolerance}");
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn centres(simulation: &Simulation) -> Vec<[f64; 3]> {
    let centre = |id| simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap().centre(simulation.lattice());
    simulation.cell_ids().into_iter().map(centre).collect()
}

pub type Rows = Vec<BTreeMap<String, String>>;

pub fn rows(text: &str) -> Rows {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn printed(mut command: Limited, status: i32) -> String {
    let Output { status: got, stdout, stderr } = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[stdout, stderr].concat()).to_string();
    assert_eq!(got.code(), Some(status), "{:?}\n{printed}", command.0);
    printed
}

/// A folder in which the command is run.
pub struct Desk(pub tempfile::TempDir);

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Limited {
        let mut command = Command::new(env!("CARGO_BIN_EXE_morula"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        Limited(command)
    }

    /// Returns all that the command printed.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> String {
        printed(self.command(arguments), status)
    }

    /// The same, under a limit that is given as to `ulimit`.
    #[track_caller]
    pub fn expect_within(&self, limit: &str, status: i32, arguments: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"ulimit {limit} && exec "$0" "$@""#), env!("CARGO_BIN_EXE_morula")]);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        printed(Limited(command), status)
    }

    /// Every file of a folder, with the timings taken out of the reports.
    pub fn contents(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut open, mut files) = (vec![self.path(folder)], BTreeMap::new());
        while let Some(path) = open.pop() {
            let Ok(mut bytes) = std::fs::read(&path) else {
                open.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
                continue;
            };
            if path.ends_with("run.json") {
                let mut report: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
                report["seconds"].take();
                report["simd"].take();
                bytes = report.to_string().into();
            }
            files.insert(path.strip_prefix(self.path(folder)).unwrap().into(), bytes);
        }
        files
    }

    #[track_caller]
    pub fn assert_same(&self, a: &str, b: &str) {
        let (a, b) = (self.contents(a), self.contents(b));
        let different: Vec<_> = a.keys().chain(b.keys()).filter(|name| a.get(*name) != b.get(*name)).collect();
        assert!(different.is_empty(), "{different:?}");
    }
}
