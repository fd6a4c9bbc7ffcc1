//! A scene being put together, with its files and notes.

use morula_scene::Document;
use morula_scene::model::group::Added;
use morula_scene::model::mechanics;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Axis, Edges, Field, Kind, Lattice, Number, Placement, Quantity, Scene, Seed};

use crate::layout::rounded;
use crate::notes::{Note, Notes};

/// No world is made from a draft, so these need no storage.
const ADDED: [&Added; 2] =
    [&Added { behaviour: mechanics::LENGTH, storage: &() }, &Added { behaviour: mechanics::WIDTH, storage: &() }];
pub const LENGTH: Group = Group::Added(ADDED[0]);
pub const WIDTH: Group = Group::Added(ADDED[1]);

#[derive(Default)]
pub struct Draft {
    stem: String,
    pub scene: Scene,
    pub files: Vec<(String, Vec<u8>)>,
    pub notes: Notes,
}

impl Draft {
    pub fn new(stem: &str) -> Draft {
        Draft { stem: stem.into(), ..Draft::default() }
    }

    pub fn note(&mut self, note: Note, place: String, message: impl Into<String>) {
        self.notes.add(note, place, message.into());
    }

    pub fn set_lattice(&mut self, size: &[f64], periodic: &[bool]) {
        let axes = [Axis::X, Axis::Y, Axis::Z].into_iter().zip(periodic).take(size.len());
        // A single layer has nothing to wrap round to.
        let wrapped = axes.zip(size).filter(|&((_, &periodic), &sites)| periodic && sites > 1.0);
        let periodic = wrapped.map(|((axis, _), _)| axis).collect();
        self.scene.lattice = Lattice { size: Number::list(size), periodic, ..Lattice::default() };
    }

    pub fn size(&self) -> Vec<f64> {
        self.scene.lattice.size.iter().filter_map(Number::literal).collect()
    }

    pub fn set_seed(&mut self, seed: f64) -> Result<(), &'static str> {
        let seed = rounded(seed);
        if seed.fract() != 0.0 || !(0.0..u64::MAX as f64).contains(&seed) {
            return Err("a seed must be a whole number from 0 to 1e19");
        }
        self.scene.seed = Some(Seed::Literal(seed as u64));
        Ok(())
    }

    /// Adds a file to go beside the scene, and returns its name.
    pub fn attach(&mut self, what: &str, extension: &str, bytes: impl Into<Vec<u8>>) -> String {
        let number = if self.files.is_empty() { String::new() } else { format!("-{}", self.files.len() + 1) };
        let name = format!("{}-{what}{number}.{extension}", self.stem);
        self.files.push((name.clone(), bytes.into()));
        name
    }

    /// The scene's text with the files beside it, to be checked.
    pub fn document(&self, text: &str) -> Document {
        let mut document = Document::with_files("the converted scene", text, self.files.iter().cloned().collect());
        for added in ADDED {
            document.declare(added).expect("the built-in behaviours have names of their own");
        }
        document
    }

    pub fn place_pif(&mut self, text: String) {
        let path = self.attach("cells", "pif", text);
        self.scene.cells.push(Placement::Pif { path, clusters: false });
    }

    pub fn scatter(&mut self, kind: String, count: f64) {
        self.scene.cells.push(Placement::Scatter {
            kind,
            count: count.into(),
            from: None,
            size: None,
            or_fewer: false,
        });
    }
}

/// Sets `volume`, `perimeter`, `length` or `width`.
pub fn constrain(kind: &mut Kind, group: Group, target: f64, strength: f64) {
    kind.set(group, "target", target);
    kind.set(group, "strength", strength);
}

/// The values at which a field is held at the low and the high edge of one axis.
pub type HeldSides = [Option<f64>; 2];

/// Holds a field's edges. `axes` has `None` for one that is periodic.
pub fn hold_edges(field: &mut Field, axes: &[Option<HeldSides>]) -> Result<(), &'static str> {
    let closed: Vec<Option<f64>> = axes.iter().flatten().flatten().copied().collect();
    if closed.iter().all(Option::is_none) {
        return Ok(());
    }
    let was_held = if closed.iter().all(|&value| value == closed[0]) {
        std::mem::replace(&mut field.edge, closed[0].map(Quantity::from)).is_some()
    } else {
        let [[x_min, x_max], [y_min, y_max], [z_min, z_max]] = [0, 1, 2]
            .map(|axis| axes.get(axis).copied().flatten().unwrap_or_default().map(|held| held.map(Quantity::from)));
        std::mem::replace(&mut field.edges, Edges { x_min, x_max, y_min, y_max, z_min, z_max }) != Edges::default()
    };
    if was_held { Err("this field's edges are given twice") } else { Ok(()) }
}

/// Another tool's name as one that a scene allows.
pub fn allowed(name: &str) -> String {
    match name.trim() {
        "medium" | "*" => format!("{}_", name.trim()),
        name => name.replace(['.', '/', '`'], "_").replace(char::is_control, " "),
    }
}
