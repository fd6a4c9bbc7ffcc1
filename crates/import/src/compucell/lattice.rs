//! CompuCell3D's lattices and neighbourhoods.

use morula_base::space::AXIS_NAMES;
use morula_scene::syntax::LatticeShape;

use super::Converter;
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn lattice(&mut self, potts: Element) -> Result<(), String> {
        if let Some(form) = potts.child("DimensionType").filter(|form| form.text().starts_with("2.5")) {
            return Err(
                form.refusal("copies that keep to their plane have no counterpart, and others would change the model")
            );
        }
        let size = potts.required("Dimensions")?.vector(1.0)?;
        if let Some(flat) = (0..3).rfind(|&axis| size[axis] == 1.0) {
            self.dimensions = 2;
            self.axes = [[1, 2, 0], [0, 2, 1], [0, 1, 2]][flat];
            if flat != 2 {
                self.differs(potts, "the model's plane becomes the x-y plane");
            }
        }
        self.size = self.axes.map(|axis| size[axis]);
        for axis in 0..3 {
            let tag = ["Boundary_x", "Boundary_y", "Boundary_z"][self.axes[axis]];
            let Some(boundary) = potts.child(tag) else { continue };
            self.periodic[axis] = match boundary.text().to_lowercase().as_str() {
                "periodic" => self.size[axis] > 1.0,
                "noflux" | "" => false,
                _ => return Err(boundary.refusal("expected `Periodic` or `NoFlux`")),
            };
        }
        self.draft.set_lattice(&self.size[..self.dimensions], &self.periodic);
        let Some(shape) = potts.child("LatticeType") else { return Ok(()) };
        match shape.text().to_lowercase().as_str() {
            "square" | "cartesian" | "" => {}
            "hexagonal" if size[2] == 1.0 => {
                self.hexagonal = true;
                self.draft.scene.lattice.shape = LatticeShape::Hexagonal;
            }
            "hexagonal" => {
                let cause =
                    "the hexagonal lattice exists only in the x-y plane here, and another would change the model";
                return Err(shape.refusal(cause));
            }
            _ => self.ignore(shape, "any lattice but `Hexagonal` is square"),
        }
        Ok(())
    }

    /// The scene's axis for one of the model's letters.
    pub(super) fn axis_named(&self, letter: &str) -> Option<usize> {
        self.axes.iter().position(|&axis| AXIS_NAMES[axis] == letter)
    }

    /// The neighbourhood in the first of these children that is there. It is an order, or else a distance.
    pub(super) fn order(&mut self, parent: Element, tags: &[&str]) -> Result<usize, String> {
        let mut written = tags.iter().filter_map(|tag| parent.child(tag));
        let Some(element) = written.next() else { return Ok(1) };
        for other in written {
            self.ignore(other, &format!("<{}> wins", element.tag()));
        }
        // The squares of the shells' distances, up to the first that does not exist here.
        let shells: &[f64] = match self.dimensions {
            2 if self.hexagonal => &[1.0, 3.0, 4.0, 7.0, 9.0],
            2 => &[1.0, 2.0, 4.0, 5.0, 8.0, 9.0, 10.0],
            _ => &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
        };
        let mut order = element.number()?;
        if !element.tag().to_lowercase().ends_with("order") {
            order = shells.iter().filter(|&&shell| shell <= order * order + 1e-9).count() as f64;
        }
        let highest = shells.len() - 1;
        if !(1.0..=highest as f64).contains(&order) || order.fract() != 0.0 {
            let cause =
                format!("only neighbour orders from 1 to {highest} exist here, and another would change the model");
            return Err(element.refusal(&cause));
        }
        Ok(order as usize)
    }
}
