//! The neighbourhoods of copies and of surfaces, and the norm that the latter are scaled by.

use morula_scene::syntax::NeighbourOrder;

use super::lattice::Lattice;
use super::symbols::Owner;
use super::{Converter, Outcome, refuse, unsupported};
use crate::notes::Note;
use crate::xml::Element;

/// Of each order of neighbours.
struct Shells {
    squared_radii: &'static [f64],
    /// The pairs of neighbours across a unit of border, after Magno, Grieneisen and Marée (2015).
    norms: &'static [f64],
    /// The order that Morpheus recommends for round cells.
    roundest: usize,
}

const LINEAR: Shells = Shells { squared_radii: &[1.0, 4.0, 9.0], norms: &[1.0, 2.0, 3.0], roundest: 1 };
const SQUARE: Shells =
    Shells { squared_radii: &[1.0, 2.0, 4.0, 5.0, 8.0, 9.0], norms: &[1.0, 3.0, 5.0, 11.0, 15.0, 18.0], roundest: 6 };
const HEXAGONAL: Shells =
    Shells { squared_radii: &[1.0, 3.0, 4.0, 7.0, 9.0], norms: &[2.2, 6.0, 10.4, 22.1], roundest: 3 };
const CUBIC: Shells = Shells {
    squared_radii: &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
    norms: &[1.0, 5.0, 9.0, 11.0, 23.0, 39.0],
    roundest: 7,
};
/// The square lattice's orders that reach as far as the linear one's.
const ALONG_A_LINE: [usize; 3] = [1, 3, 6];

impl Lattice {
    fn shells(&self) -> Shells {
        match self.dimensions {
            1 => LINEAR,
            2 if self.space.hexagonal => HEXAGONAL,
            2 => SQUARE,
            _ => CUBIC,
        }
    }
}

impl<'a> Converter<'a> {
    pub(super) fn neighbourhoods(&mut self, lattice: Element<'a>) -> Outcome {
        let first_of =
            |paths: &[&str]| paths.iter().find_map(|path| self.root.child(&format!("CPM/{path}/Neighborhood")));
        let copy = first_of(&["MonteCarloSampler", "MetropolisKinetics"]);
        let surface = first_of(&["ShapeSurface", "ShapeBoundary", "Interaction"]);
        let usual = lattice.child("Neighborhood");
        // With the others given, it serves only to tell which sites are at a cell's surface.
        usual.into_iter().for_each(Element::dismiss);
        let touching = if self.lattice.dimensions == 1 { 1 } else { self.lattice.space.moore_order() };
        let copy = self.order(copy.or(usual), touching)?;
        let surface =
            self.order(surface.or(usual), if surface.is_some() { self.lattice.shells().roundest } else { touching })?;
        let scaled = self.root.child("CPM/ShapeSurface").or_else(|| self.root.child("CPM/ShapeBoundary"));
        let scaling = scaled.and_then(|surface| surface.attribute("scaling")).unwrap_or("norm");
        if let Some(element) = scaled.filter(|_| !["norm", "magno", "size", "none"].contains(&scaling)) {
            self.differs(element, &format!("the scaling `{scaling}` is not known, and is taken as `norm`"));
        }
        let is_linear = self.lattice.dimensions == 1;
        let here = |order: usize| if is_linear { ALONG_A_LINE[order - 1] } else { order };
        let lattice = &mut self.lattice;
        lattice.space.copy_order = here(copy);
        lattice.space.contact_order = here(surface);
        lattice.space.perimeter_order = here(surface);
        lattice.norm = match scaling {
            "none" => 1.0,
            "size" if is_linear => 2.0 * surface as f64,
            "size" => lattice.space.neighbourhood(surface).len() as f64,
            _ => lattice.shells().norms[surface - 1],
        };
        let written = |order: usize| Some((here(order) as f64).into());
        self.draft.scene.neighbour_order =
            NeighbourOrder { copy: written(copy), contact: written(surface), perimeter: written(surface) };
        Ok(())
    }

    fn order(&mut self, neighbourhood: Option<Element<'a>>, optimal: usize) -> Outcome<usize> {
        let Some(element) = neighbourhood else { return Ok(1) };
        let Shells { squared_radii, norms, .. } = self.lattice.shells();
        let order = if element.child("Order").is_some_and(|order| order.text() == "optimal") {
            if !self.kinds().is_empty() {
                self.draft.note(Note::Chosen, element.place(), format!("the `optimal` order is taken to be {optimal}"));
            }
            optimal
        } else if element.child("Distance").is_some() {
            let distance = self.first_value(element, "Distance", Owner::Global)? + 1e-5;
            squared_radii.iter().filter(|&&radius| radius.sqrt() < distance).count()
        } else if element.child("Order").is_some() {
            self.first_value(element, "Order", Owner::Global)? as usize
        } else {
            return unsupported(element, "a neighbourhood needs an <Order> or a <Distance>");
        };
        if order == 0 {
            return refuse(element, "this neighbourhood holds no site");
        }
        if order > norms.len() {
            self.differs(element, &format!("the neighbourhood is of order {}, the highest here", norms.len()));
        }
        Ok(order.min(norms.len()))
    }
}
