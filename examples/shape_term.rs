//! An energy term with parameters and a state in each cell. `docs/terms.md` goes through it.

use morula::prelude::*;
use morula::{Behaviour, CellTerm, Declaration, Member, Neighbourhood, Party, TermCell};

/// The energy `strength * (faces - index * size)^2`, and what it needs to know of one cell.
pub struct ShapeIndex {
    index: f64,
    strength: f64,
    dimensions: f64,
    /// How many faces of the cell's sites border on another owner.
    pub faces: i32,
}

impl Declaration for ShapeIndex {
    const BEHAVIOUR: Behaviour = Behaviour::new(
        "shape_index",
        "Keeps a cell as compact, or as ragged, at any volume.",
        &[
            Member::new("index", "A square has 4, and a cube 6.").default(6.0).at_least(0.0),
            Member::new("strength", "How hard the index is held.").at_least(0.0),
        ],
    );
}

impl CellTerm for ShapeIndex {
    fn of_cell(cell: &TermCell) -> Self {
        let lattice = cell.lattice();
        let beside = cell.sites().into_iter().flat_map(|site| lattice.neighbours(site, Neighbourhood::Faces));
        ShapeIndex {
            index: cell.parameter("index"),
            strength: cell.parameter("strength"),
            dimensions: lattice.dimensions() as f64,
            faces: beside.filter(|&site| lattice.cell_at(site) != Some(cell.entity())).count() as i32,
        }
    }

    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        let mut change = 0.0;
        if let Some((shape, cell)) = gainer.zip(copy.gainer()) {
            change += shape.energy(shape.faces + faces_gained(copy, cell), cell.volume + 1);
            change -= shape.energy(shape.faces, cell.volume);
        }
        if let Some((shape, cell)) = loser.zip(copy.loser()) {
            change += shape.energy(shape.faces - faces_gained(copy, cell), cell.volume - 1);
            change -= shape.energy(shape.faces, cell.volume);
        }
        change
    }

    fn copied(copy: &CopyAttempt, gainer: Option<&mut Self>, loser: Option<&mut Self>) {
        if let Some((shape, cell)) = gainer.zip(copy.gainer()) {
            shape.faces += faces_gained(copy, cell);
        }
        if let Some((shape, cell)) = loser.zip(copy.loser()) {
            shape.faces -= faces_gained(copy, cell);
        }
    }
}

impl ShapeIndex {
    fn energy(&self, faces: i32, volume: u32) -> f64 {
        let size = libm::pow(f64::from(volume), 1.0 - 1.0 / self.dimensions);
        let excess = f64::from(faces) - self.index * size;
        self.strength * excess * excess
    }
}

/// How many more faces a cell has with the target site than without it.
fn faces_gained(copy: &CopyAttempt, cell: Party) -> i32 {
    let is_own = |owner: Option<Party>| owner.is_some_and(|owner| owner.id == cell.id);
    copy.neighbours(Neighbourhood::Faces).map(|neighbour| if is_own(neighbour.owner) { -1 } else { 1 }).sum()
}

fn main() -> Result<(), morula::Error> {
    let mut scene = Scene::new(&[80, 80], 10.0, 300);
    scene.add_term::<ShapeIndex>()?.set("seed", 1)?;
    scene.add_kind("cell", "(volume: (target: 100, strength: 10), shape_index: (strength: 2))")?;
    scene.add_cells(r#"Box(kind: "cell", from: [35, 35], size: [10, 10])"#)?;
    let mut simulation = Simulation::new(&scene)?;
    for index in [5, 7, 9] {
        simulation.set("kinds.cell.shape_index.index", index)?;
        simulation.advance(100)?;
        if let Some(shape) = simulation.term_state::<ShapeIndex>(1) {
            println!("at an index of {index}, a cell of 100 sites has {} faces", shape.faces);
        }
    }
    Ok(())
}
