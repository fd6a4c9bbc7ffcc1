//! What lies beyond a closed edge or outside the domain.
//!
//! In Morpheus that is a medium, with its contact energy and its share of a cell's surface. In a scene there is
//! nothing beyond an edge, so a frozen cell stands for it.

use std::fmt::Write;

use morula_base::space::Point;
use morula_scene::syntax::{Kind, Placement};

use super::lattice::Outside;
use super::symbols::Owner;
use super::{Converter, Outcome};
use crate::notes::Note;
use crate::xml::Element;

const COLOUR: &str = "#808080";

pub struct Wall<'a> {
    pub kind: String,
    pub parts: Vec<Outside>,
    /// The id of the cell type that it stands for.
    pub cell_type: usize,
    /// Whether fields are held in it. If not, they do not enter it.
    pub is_constant: bool,
    /// Each field's `BoundaryValue` there, if it has one.
    values: Vec<Option<&'a str>>,
}

/// Sites of one wall, both ends included.
#[derive(Clone, PartialEq)]
struct Block {
    wall: usize,
    low: Point,
    high: Point,
}

/// The `BoundaryValue` of a field or of the `CellPopulations` for one boundary.
pub fn boundary_value(parent: Element, outside: Outside) -> Option<Element> {
    let mut values = parent.elements().filter(|child| child.tag() == "BoundaryValue");
    values.rfind(|value| value.attribute("boundary").is_some_and(|name| name.eq_ignore_ascii_case(&outside.name())))
}

impl<'a> Converter<'a> {
    pub(super) fn find_walls(&mut self) -> Outcome {
        let mut parts = Vec::from_iter(self.lattice.domain.is_some().then_some(Outside::Domain));
        if self.lattice.is_rhombus() || self.cells_feel_the_edges() {
            let space = self.lattice.space;
            let reach = space.reach(space.contact_order);
            for axis in (0..self.lattice.dimensions).filter(|&axis| !space.periodic[axis]) {
                // Hexagonal rows keep their turns only if an even number is added.
                self.lattice.margin[axis] = if space.hexagonal { reach + reach % 2 } else { reach };
                parts.extend([0, 1].map(|side| Outside::Edge { axis, side }));
            }
        }
        self.write_lattice();
        for part in parts {
            self.add_to_a_wall(part)?;
        }
        // The others are of periodic edges, or of a medium that no cell tells from nothing.
        self.root.all_in("CellPopulations", "BoundaryValue").into_iter().for_each(Element::dismiss);
        if !self.walls.is_empty() {
            let margin = &self.lattice.margin[..self.lattice.space.axes];
            let how = format!(
                "the medium that Morpheus has beyond a closed edge or outside its domain is a frozen cell of the kind \
                 `{}`; the model's first node is the site {margin:?}",
                self.walls[0].kind
            );
            self.draft.note(Note::Differs, self.root.required("Space/Lattice")?.place(), how);
        }
        Ok(())
    }

    fn cells_feel_the_edges(&self) -> bool {
        let is_medium =
            |name| self.types.iter().any(|cell_type| Some(cell_type.name) == name && cell_type.kind.is_none());
        let is_felt = |value: Option<&str>| value.is_some_and(|value| value.parse() != Ok(0.0));
        let is_at_stake = |element: Element<'a>| match element.tag() {
            "SurfaceConstraint" => true,
            "Interaction" => is_felt(element.peek("default")),
            "Contact" => {
                is_felt(element.peek("value")) && ["type1", "type2"].iter().any(|end| is_medium(element.peek(end)))
            }
            "BoundaryValue" => {
                self.types.iter().any(|known| Some(known.name) == element.peek("value") && known.kind.is_some())
            }
            _ => false,
        };
        // A sum over neighbours hardly ever gets anything from the medium, but a mean counts it.
        let outputs =
            self.kinds().into_iter().flat_map(|kind| self.children(Owner::Type(kind), "NeighborhoodReporter"));
        let takes_a_mean = outputs.flat_map(Element::elements).any(|output| output.peek("mapping") == Some("average"));
        takes_a_mean || self.cells_move() && self.root.descendants().any(is_at_stake)
    }

    fn add_to_a_wall(&mut self, part: Outside) -> Outcome {
        let written = self.root.child("CellPopulations").and_then(|populations| boundary_value(populations, part));
        let cell_type = written.map_or(Ok(self.medium()), |written| self.cell_type(written, "value"))?;
        let fields = self.children(Owner::Global, "Field");
        let is_constant = !fields.is_empty() && self.is_held(part);
        let value_in =
            |field| boundary_value(field, part).and_then(|value| value.peek("value")).filter(|_| is_constant);
        let values: Vec<_> = fields.into_iter().map(value_in).collect();
        let is_alike =
            |wall: &&mut Wall| wall.cell_type == cell_type && wall.is_constant == is_constant && wall.values == values;
        if let Some(wall) = self.walls.iter_mut().find(is_alike) {
            wall.parts.push(part);
            return Ok(());
        }
        let kinds = &mut self.draft.scene.kinds;
        let names = ["edge".to_string()].into_iter().chain((2..).map(|number| format!("edge_{number}")));
        let kind = names.into_iter().find(|name| !kinds.contains_key(name)).expect("the names never end");
        kinds.insert(kind.clone(), Kind { frozen: true, colour: Some(COLOUR.into()), ..Kind::default() });
        self.walls.push(Wall { kind, parts: vec![part], cell_type, is_constant, values });
        Ok(())
    }

    pub(super) fn is_held(&self, part: Outside) -> bool {
        match part {
            Outside::Edge { axis, side } => self.lattice.is_constant[axis][side],
            Outside::Domain => self.lattice.domain.as_ref().is_some_and(|domain| domain.is_constant),
        }
    }

    /// After all other cells, which so keep Morpheus's ids.
    pub(super) fn place_walls(&mut self) {
        if self.walls.is_empty() {
            return;
        }
        let [_, height, depth] = self.lattice.space.size;
        let plane = |z| stacked((0..height).map(|y| self.runs(y, z)), 1);
        let mut text = String::new();
        for Block { wall, low, high } in stacked((0..depth).map(plane), 2) {
            let bounds = [0, 1, 2].map(|axis| format!("{} {}", low[axis], high[axis])).join(" ");
            _ = writeln!(text, "{wall} {} {bounds}", self.walls[wall].kind);
        }
        if !text.is_empty() {
            let path = self.draft.attach("edges", "pif", text);
            self.draft.scene.cells.push(Placement::Pif { path, clusters: false });
        }
    }

    /// The walls' stretches in one row, as if that were the first.
    fn runs(&self, y: i32, z: i32) -> Vec<Block> {
        let mut runs: Vec<Block> = Vec::new();
        for x in 0..self.lattice.space.size[0] {
            let Err(part) = self.lattice.node([x, y, z]) else { continue };
            let Some(wall) = self.walls.iter().position(|wall| wall.parts.contains(&part)) else { continue };
            match runs.last_mut() {
                Some(run) if run.wall == wall && run.high[0] == x - 1 => run.high[0] = x,
                _ => runs.push(Block { wall, low: [x, 0, 0], high: [x, 0, 0] }),
            }
        }
        runs
    }
}

/// Lays the layers one after another along an axis. A stretch of equal ones gives one set of blocks.
fn stacked(layers: impl Iterator<Item = Vec<Block>>, axis: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut previous = Vec::new();
    for (at, layer) in (0..).zip(layers) {
        if layer != previous {
            blocks.extend_from_slice(&layer);
            blocks.iter_mut().rev().take(layer.len()).for_each(|block| block.low[axis] = at);
        }
        blocks.iter_mut().rev().take(layer.len()).for_each(|block| block.high[axis] = at);
        previous = layer;
    }
    blocks
}
