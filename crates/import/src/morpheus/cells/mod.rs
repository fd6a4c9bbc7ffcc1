//! `CellPopulations`. The initialisers are run at import, and the scene gets the cells that they make.

mod canvas;
mod files;
mod first_values;
mod objects;
mod seeds;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, points};
use morula_scene::syntax::Number;

use self::canvas::Canvas;

use super::symbols::Owner;
use super::{Converter, Outcome, refuse, unsupported};
use crate::notes::Note;
use crate::xml::Element;

/// Tells the draws of the placements from others.
const PLACING: u64 = 0;

/// The value of a signal such as `centre.x`.
fn coordinate(signal: &str, centre: [f64; 3]) -> Option<f64> {
    AXIS_NAMES.iter().position(|axis| signal.strip_prefix("centre.") == Some(axis)).map(|axis| centre[axis])
}

/// The corner and the size of the least box that holds the sites.
pub fn bounds(sites: impl Iterator<Item = Point> + Clone) -> (Point, Point) {
    let along = |axis: usize| sites.clone().map(move |site| site[axis]);
    let from = [0, 1, 2].map(|axis| along(axis).min().unwrap_or(0));
    (from, [0, 1, 2].map(|axis| along(axis).max().unwrap_or(0) + 1 - from[axis]))
}

impl<'a> Converter<'a> {
    pub(super) fn coordinates(&self, point: Point) -> Vec<Number> {
        Number::list(&point.map(f64::from)[..self.lattice.space.axes])
    }

    fn all_populations(&self) -> Vec<Element<'a>> {
        self.root.all_in("CellPopulations", "Population")
    }

    /// Without a `CPM`, a population may have cells that are nowhere. Here each needs a site.
    pub(super) fn cells_without_a_place(&self) -> Outcome<f64> {
        let sizes = self.all_populations().into_iter().map(|population| population.number_of("size"));
        let sum: f64 = sizes.map(|size| Ok(size?.unwrap_or(1.0))).sum::<Outcome<f64>>()?;
        Ok(if self.cells_move() { 0.0 } else { sum })
    }

    /// Returns how many cells there are.
    pub(super) fn populations(&mut self) -> Outcome<usize> {
        let mut canvas = Canvas::new(self.stream(PLACING));
        let mut populations = Vec::new();
        for population in self.all_populations() {
            populations.push((self.cell_type(population, "type")?, population));
        }
        // Morpheus takes them type by type.
        populations.sort_by_key(|(kind, _)| *kind);
        if self.is_automaton() {
            self.fill(&mut canvas);
        }
        for (kind, population) in populations {
            self.attempt(population, |this| this.population(population, kind, &mut canvas))?;
        }
        let columns = self.first_values(&mut canvas)?;
        if canvas.has_drawn {
            let how =
                "the first cells' random places and values were drawn at import, so they are the same in every run";
            self.draft.note(Note::Differs, String::new(), how);
        }
        self.place(&canvas, &columns);
        Ok(canvas.cells.len())
    }

    fn population(&mut self, population: Element<'a>, kind: usize, canvas: &mut Canvas<'a>) -> Outcome {
        if self.types[kind].kind.is_none() {
            return if population.elements().next().is_none() {
                Ok(())
            } else {
                unsupported(population, "there is only one medium")
            };
        }
        canvas.kind = kind;
        canvas.population = Some(population);
        for listed in population.all("Cell") {
            self.listed_cell(listed, canvas)?;
        }
        let owner = Owner::Type(kind);
        for element in population.elements() {
            let initialiser: fn(&mut Self, Element<'a>, Owner, &mut Canvas<'a>) -> Outcome = match element.tag() {
                "InitCellObjects" => Self::objects,
                "InitRectangle" => Self::rectangle,
                "InitCircle" => Self::circle,
                "InitDistribute" => Self::distribution,
                "InitPoissonDisc" => Self::poisson_disc,
                "InitHexLattice" => Self::honeycomb,
                "CSVReader" => Self::table_of_cells,
                "TIFFReader" => Self::label_image,
                "InitCellLattice" => |this, _, _, canvas| {
                    this.fill(canvas);
                    Ok(())
                },
                "InitVoronoi" => |this, _, _, canvas| {
                    canvas.spread(&this.lattice);
                    Ok(())
                },
                _ => continue,
            };
            let before = canvas.cells.len();
            self.attempt(element.read(), |this| initialiser(this, element, owner, canvas))?;
            let placed = canvas.cells.len() - before;
            let wanted = element.peek("number-of-cells").and_then(|count| count.parse::<usize>().ok());
            if let Some(wanted) = wanted.filter(|&wanted| placed < wanted) {
                self.differs(element, &format!("only {placed} of its {wanted} cells found a place"));
            }
        }
        if !self.cells_move() {
            let placed = canvas.cells.iter().filter(|cell| cell.kind == kind).count();
            let missing = (population.number_of("size")?.unwrap_or(1.0) as usize).saturating_sub(placed);
            let free: Vec<Point> = self.sites().filter(|&site| canvas.is_free(site)).take(missing).collect();
            free.into_iter().for_each(|site| _ = canvas.seed(site, &self.lattice));
        }
        Ok(())
    }

    /// Those that a cell can have.
    fn sites(&self) -> impl Iterator<Item = Point> {
        points([0; 3], self.lattice.space.size).filter(|&site| self.lattice.node(site).is_ok())
    }

    fn fill(&self, canvas: &mut Canvas) {
        // One more than the limit is enough to have the scene refused.
        self.sites().take(limits::LIVING_CELLS + 1).for_each(|site| _ = canvas.seed(site, &self.lattice));
    }

    fn listed_cell(&mut self, listed: Element<'a>, canvas: &mut Canvas<'a>) -> Outcome {
        listed.child("Center").into_iter().for_each(Element::dismiss);
        let Some(nodes) = listed.child("Nodes") else { return Ok(()) };
        let text = nodes.text();
        let numbers = text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|word| !word.is_empty());
        let numbers: Option<Vec<i32>> = numbers.map(|word| word.parse().ok()).collect();
        let Some(numbers) = numbers.filter(|numbers| numbers.len().is_multiple_of(3)) else {
            return refuse(nodes, "each node needs three whole numbers, as in `1,2,0;1,3,0`");
        };
        let sites =
            numbers.as_chunks().0.iter().map(|&node| self.lattice.site_near(self.lattice.position_of_node(node)));
        if let Some(cell) = canvas.add(sites, &self.lattice) {
            cell.listed = Some(listed);
        }
        Ok(())
    }
}
