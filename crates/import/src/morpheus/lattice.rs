//! `Space`: Morpheus's lattice, and where it lies in the scene's.
//!
//! Morpheus calls a site a node. Its hexagonal lattice is a rhombus, and its nodes are counted along the slanted rows.

use morula_base::space::{AXIS_NAMES, Point, Space};
use morula_base::{limits, vector};
use morula_scene::syntax::LatticeShape;

use super::domain::Domain;
use super::symbols::{Owner, Symbol, components};
use super::{Converter, Outcome, refuse};
use crate::layout::number;
use crate::xml::Element;

pub struct Lattice {
    /// The scene's.
    pub space: Space,
    /// Morpheus's, as is the size.
    pub dimensions: usize,
    pub size: Point,
    /// The thickness of the walls that stand for what lies beyond each axis's closed edges.
    pub margin: Point,
    /// What contact energies and surfaces are divided by.
    pub norm: f64,
    pub node_length: f64,
    /// Whether fields are held at the low and the high edge of each axis.
    pub is_constant: [[bool; 2]; 3],
    pub domain: Option<Domain>,
}

impl Default for Lattice {
    fn default() -> Lattice {
        Lattice {
            space: Space::square(2, [1; 3]),
            dimensions: 2,
            size: [1; 3],
            margin: [0; 3],
            norm: 1.0,
            node_length: 1.0,
            is_constant: [[false; 2]; 3],
            domain: None,
        }
    }
}

/// A part of the scene's lattice that is not Morpheus's.
#[derive(Clone, Copy, PartialEq)]
pub enum Outside {
    Edge { axis: usize, side: usize },
    Domain,
}

impl Outside {
    /// As the attribute `boundary` has it.
    pub fn name(self) -> String {
        match self {
            Outside::Edge { axis, side } => format!("{}{}", ["-", ""][side], AXIS_NAMES[axis]),
            Outside::Domain => "domain".into(),
        }
    }
}

impl Lattice {
    pub fn nodes(&self) -> f64 {
        self.size.iter().map(|&length| f64::from(length)).product()
    }

    /// Whether the rhombus stays one. With a periodic axis it is cut and joined to a rectangle.
    pub fn is_rhombus(&self) -> bool {
        self.space.hexagonal && self.space.periodic == [false; 3]
    }

    /// Where Morpheus's first node lies in the scene.
    pub fn origin(&self) -> [f64; 3] {
        self.space.position(self.margin)
    }

    pub fn position_of_node(&self, node: Point) -> [f64; 3] {
        let [x, y, z] = node.map(f64::from);
        if self.space.hexagonal { [x + y / 2.0, y * self.space.site_volume(), 0.0] } else { [x, y, z] }
    }

    /// In Morpheus's coordinates.
    pub fn position(&self, site: Point) -> [f64; 3] {
        vector::minus(self.space.position(site), self.origin())
    }

    /// The site that is nearest to a position in Morpheus's coordinates. It may lie outside.
    pub fn site_near(&self, position: [f64; 3]) -> Point {
        let far = limits::AXIS as f64 * 4.0;
        let within =
            std::array::from_fn(|axis| if axis < self.dimensions { position[axis].clamp(-far, far) } else { 0.0 });
        self.space.site_near(vector::plus(within, self.origin()))
    }

    /// The same place within the lattice, if a cell can be there.
    pub fn open(&self, site: Point) -> Option<Point> {
        self.space.wrap(site).filter(|&site| self.node(site).is_ok())
    }

    pub fn node(&self, site: Point) -> Result<Point, Outside> {
        let mut node = [0, 1, 2].map(|axis| site[axis] - self.margin[axis]);
        let slant = if self.space.hexagonal { (node[1] + 1) >> 1 } else { 0 };
        if self.is_rhombus() {
            node[0] -= slant;
        }
        if let Some(axis) = (0..3).rfind(|&axis| !(0..self.size[axis]).contains(&node[axis])) {
            return Err(Outside::Edge { axis, side: usize::from(node[axis] > 0) });
        }
        if !self.is_rhombus() {
            node[0] = (node[0] - slant).rem_euclid(self.size[0]);
        }
        if self.domain.as_ref().is_some_and(|domain| !domain.holds(node, self)) {
            Err(Outside::Domain)
        } else {
            Ok(node)
        }
    }
}

impl<'a> Converter<'a> {
    pub(super) fn read_lattice(&mut self) -> Outcome {
        let element = self.root.required("Space/Lattice")?;
        let class = element.named("class")?;
        self.lattice.dimensions = match class {
            "linear" => 1,
            "square" | "hexagonal" => 2,
            "cubic" => 3,
            _ => {
                return refuse(element, &format!("expected `linear`, `square`, `hexagonal` or `cubic`, not `{class}`"));
            }
        };
        self.lattice.space.axes = self.lattice.dimensions.max(2);
        self.lattice.space.hexagonal = class == "hexagonal";
        if self.lattice.space.axes == 2 {
            self.flatten_vectors();
        }
        let space = self.root.child("Space/SpaceSymbol").and_then(|symbol| symbol.attribute("symbol"));
        for (axis, (name, _)) in components(space.unwrap_or("space"), true).into_iter().enumerate() {
            self.globals.insert(name, Symbol::Position(axis));
        }
        if let Some(length) = element.child("NodeLength") {
            self.lattice.node_length = self.first_value(length, "value", Owner::Global)?;
            if self.lattice.node_length <= 0.0 {
                return refuse(length, "the `NodeLength` must be above 0");
            }
            if let Some(name) = length.attribute("symbol") {
                self.globals.insert(name.into(), Symbol::Known(self.lattice.node_length.into()));
            }
        }
        self.boundaries(element)?;
        self.neighbourhoods(element)?;
        self.size(element)
    }

    fn boundaries(&mut self, lattice: Element) -> Outcome {
        for condition in lattice.all_in("BoundaryConditions", "Condition") {
            let name = condition.named("boundary")?.to_lowercase();
            let Some(axis) = AXIS_NAMES.iter().position(|axis| *axis == name.trim_start_matches('-')) else {
                return refuse(
                    condition,
                    &format!("`{name}` is no boundary: expected `x`, `-x`, `y`, `-y`, `z` or `-z`"),
                );
            };
            match condition.named("type")?.to_lowercase().as_str() {
                "periodic" => self.lattice.space.periodic[axis] = axis < self.lattice.dimensions,
                "constant" => self.lattice.is_constant[axis][usize::from(!name.starts_with('-'))] = true,
                "noflux" => {}
                other => self.differs(condition, &format!("an edge of the type `{other}` lets nothing pass")),
            }
        }
        Ok(())
    }

    fn size(&mut self, lattice: Element<'a>) -> Outcome {
        let element = lattice.required("Size")?;
        let written = self.first_vector(element, "value", Owner::Global)?;
        let least = self.read_domain(lattice)?;
        let dimensions = self.lattice.dimensions;
        let mut size =
            [0, 1, 2].map(|axis| if axis < dimensions { written[axis].max(least[axis]).max(1.0).floor() } else { 1.0 });
        for (name, length) in components(element.attribute("symbol").unwrap_or("size"), true).into_iter().zip(size) {
            self.globals.entry(name.0).or_insert(Symbol::Known(length.into()));
        }
        size[0] = size[0].max((self.cells_without_a_place()? / (size[1] * size[2])).ceil());
        if size.iter().any(|&length| length > limits::AXIS as f64)
            || size.iter().product::<f64>() > limits::SITES as f64
        {
            let limit = format!("{} sites, and {} along an axis", limits::SITES, limits::AXIS);
            return refuse(
                element,
                &format!("a lattice of {} is past the limit of {limit}", size.map(number).join(" x ")),
            );
        }
        self.lattice.size = size.map(|length| length as i32);
        let least = 2 * self.lattice.space.widest_reach() + 1;
        for (axis, name) in AXIS_NAMES.iter().enumerate().take(dimensions) {
            if self.lattice.space.periodic[axis] && self.lattice.size[axis] < least {
                self.differs(element, &format!("{name} is too short to be periodic, so it is closed"));
                self.lattice.space.periodic[axis] = false;
            }
        }
        if self.lattice.space.hexagonal && !self.lattice.is_rhombus() {
            self.differs(lattice, "the hexagonal lattice is a rectangle with as many sites as Morpheus's rhombus");
            if self.lattice.space.periodic[1] && self.lattice.size[1] % 2 == 1 {
                self.differs(element, "a row is added, since a periodic hexagonal lattice needs an even number");
                self.lattice.size[1] += 1;
            }
        }
        Ok(())
    }

    /// Once the margins are known.
    pub(super) fn write_lattice(&mut self) {
        let lattice = &mut self.lattice;
        lattice.space.size = [0, 1, 2].map(|axis| lattice.size[axis] + 2 * lattice.margin[axis]);
        if lattice.is_rhombus() {
            lattice.space.size[0] += lattice.size[1] / 2;
        }
        let Space { size, axes, periodic, hexagonal, .. } = lattice.space;
        self.draft.set_lattice(&size.map(f64::from)[..axes], &periodic);
        if hexagonal {
            self.draft.scene.lattice.shape = LatticeShape::Hexagonal;
        }
    }
}
