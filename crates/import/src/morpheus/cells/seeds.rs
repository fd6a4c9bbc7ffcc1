//! The initialisers whose cells start as single sites.

use std::f64::consts::TAU;

use morula_base::space::{Point, points};
use morula_base::{limits, vector};

use super::canvas::Canvas;
use super::coordinate;
use crate::expression::Place;
use crate::morpheus::symbols::{Owner, View};
use crate::morpheus::{Converter, Outcome, refuse, unsupported};
use crate::xml::Element;

/// How many places are tried for each cell that goes to a random one.
const TRIES: usize = 1000;
/// The sites of one of `InitHexLattice`'s cells.
const HEXAGON: i32 = 91;

impl<'a> Converter<'a> {
    fn number_of_cells(&mut self, element: Element<'a>, owner: Owner) -> Outcome<usize> {
        let count = self.first_value(element, "number-of-cells", owner)?;
        let most = self.lattice.nodes().min(limits::LIVING_CELLS as f64);
        if !(0.0..=most).contains(&count) {
            return refuse(
                element,
                &format!("`number-of-cells` must be from 0 to {most} on this lattice, not {count}"),
            );
        }
        Ok(count as usize)
    }

    /// Draws sites until enough of them were free.
    fn at_random(&self, count: usize, canvas: &mut Canvas, mut draw: impl FnMut(&mut Canvas) -> Option<Point>) {
        for _ in 0..count {
            if !(0..TRIES).any(|_| draw(canvas).is_some_and(|site| canvas.seed(site, &self.lattice))) {
                return;
            }
        }
    }

    pub(super) fn rectangle(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let count = self.number_of_cells(element, owner)?;
        let offset = self.first_or(element, "random-offset", 0.0, owner)?;
        let dimensions = element.required("Dimensions")?;
        let origin = self.first_vector(dimensions, "origin", owner)?.map(f64::trunc);
        let size = self.first_vector(dimensions, "size", owner)?;
        let lattice = &self.lattice;
        let size = [0, 1, 2].map(|axis| size[axis].trunc().clamp(1.0, lattice.size[axis].into()));
        let mut places = match element.named("mode")? {
            "random" => {
                self.at_random(count, canvas, |canvas| {
                    let node = [0, 1, 2].map(|axis| (origin[axis] + (size[axis] * canvas.draw()).floor()) as i32);
                    Some(lattice.site_near(lattice.position_of_node(node)))
                });
                return Ok(());
            }
            "regular" if lattice.dimensions == 2 => in_lines(count, size),
            "regular" | "grid" => in_a_grid(count, size, lattice.dimensions),
            other => {
                return refuse(element, &format!("expected the mode `regular`, `grid` or `random`, not `{other}`"));
            }
        };
        for place in &mut places {
            place[1] *= lattice.space.site_volume();
            let shift = [0; 3].map(|_| if offset == 0.0 { 0.0 } else { offset * (canvas.draw() - 0.5) });
            canvas.seed(lattice.site_near(vector::plus(vector::plus(origin, *place), shift)), lattice);
        }
        Ok(())
    }

    pub(super) fn circle(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let count = self.number_of_cells(element, owner)?;
        let dimensions = element.required("Dimensions")?;
        let centre = self.first_vector(dimensions, "center", owner)?;
        let radius = self.first_value(dimensions, "radius", owner)?.clamp(0.0, limits::AXIS as f64);
        let lattice = &self.lattice;
        match element.named("mode")? {
            "random" => self.at_random(count, canvas, |canvas| {
                let offset = [0, 1, 2]
                    .map(|axis| if axis < lattice.dimensions { radius * (2.0 * canvas.draw() - 1.0) } else { 0.0 });
                (vector::dot(offset, offset) <= radius * radius)
                    .then(|| lattice.site_near(vector::plus(centre, offset)))
            }),
            "regular" => {
                for offset in in_rings(count, radius) {
                    canvas.seed(lattice.site_near(vector::plus(centre, offset)), lattice);
                }
            }
            other => return refuse(element, &format!("expected the mode `regular` or `random`, not `{other}`")),
        }
        Ok(())
    }

    /// The sites at which an expression starts above 0, with its value there.
    pub(in crate::morpheus) fn weights(
        &mut self,
        element: Element<'a>,
        key: &str,
        owner: Owner,
        chance: &mut dyn FnMut() -> f64,
    ) -> Outcome<Vec<(Point, f64)>> {
        let weight = self.scalar(element, key, &View::new(owner, Place::Cell).at_start())?;
        let weigh = |site: Point| {
            let position = self.lattice.space.position(site);
            (site, weight.evaluate(&|name| coordinate(name, position).unwrap_or(f64::NAN), chance))
        };
        let weights: Vec<_> =
            self.sites().map(weigh).filter(|&(_, weight)| weight > 0.0 && weight.is_finite()).collect();
        if weights.is_empty() {
            return unsupported(element, format!("the `{key}` is nowhere above 0, or is not known before the run"));
        }
        Ok(weights)
    }

    pub(super) fn distribution(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let count = self.number_of_cells(element, owner)?;
        let mut running = self.weights(element, "probability", owner, &mut || canvas.draw())?;
        let mut total = 0.0;
        for (_, weight) in &mut running {
            total += *weight;
            *weight = total;
        }
        let site_at =
            |share: f64| running.get(running.partition_point(|&(_, sum)| sum <= share * total)).map(|found| found.0);
        if element.attribute("mode") == Some("random") {
            self.at_random(count, canvas, |canvas| site_at(canvas.draw()));
        } else {
            let sites = (0..count).filter_map(|index| site_at((index as f64 + 0.5) / count as f64));
            sites.for_each(|site| _ = canvas.seed(site, &self.lattice));
        }
        Ok(())
    }

    /// Random places that keep apart: one near the middle of each box of a grid.
    pub(super) fn poisson_disc(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let count = self.number_of_cells(element, owner)?;
        self.differs(element, "the cells keep apart by lying on a grid, each shifted at random");
        let lattice = &self.lattice;
        let pitch = libm::pow(lattice.nodes() / count.max(1) as f64, 1.0 / lattice.dimensions as f64);
        for place in in_a_grid(count, lattice.size.map(f64::from), lattice.dimensions) {
            let node = place.map(|at| (at + 0.5 * pitch * (canvas.draw() - 0.5)) as i32);
            canvas.seed(lattice.site_near(lattice.position_of_node(node)), lattice);
        }
        Ok(())
    }

    pub(super) fn honeycomb(&mut self, element: Element<'a>, _: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        // The nodes at which `slope * x + y` is a multiple of 91 are the centres of such a tiling.
        let slope = if element.attribute("mode") == Some("left") { 17 } else { 75 };
        let is_centre = |[x, y, _]: Point| (slope * (x - 6) + y - 6) % HEXAGON == 0;
        for site in self.sites().filter(|&site| self.lattice.node(site).is_ok_and(is_centre)) {
            canvas.seed(site, &self.lattice);
        }
        canvas.spread(&self.lattice);
        Ok(())
    }
}

/// At even distances along lines that are laid end to end.
fn in_lines(count: usize, [width, height, _]: [f64; 3]) -> Vec<[f64; 3]> {
    let lines = (height * count as f64 / width).floor().sqrt().round().max(1.0);
    let place = |index: usize| {
        let along = (index as f64 * (lines * width / count as f64)).floor();
        [along % width + 0.25, (along / width).floor() * height / lines, 0.0]
    };
    (0..count).map(place).collect()
}

/// In the middles of the fewest nearly square boxes that are enough.
fn in_a_grid(count: usize, size: [f64; 3], dimensions: usize) -> Vec<[f64; 3]> {
    let pitch = libm::pow(size.iter().product::<f64>() / count.max(1) as f64, 1.0 / dimensions as f64);
    let fewest = [0, 1, 2].map(|axis| if axis < dimensions { (size[axis] / pitch).floor().max(1.0) as i32 } else { 1 });
    let boxes = |shape: &Point| shape.iter().map(|&length| length as usize).product::<usize>();
    let shapes = points(fewest, [0, 1, 2].map(|axis| if axis < dimensions { 2 } else { 1 }));
    let shape = shapes.filter(|shape| boxes(shape) >= count).min_by_key(boxes).unwrap_or(fewest);
    let middle =
        |index: Point| [0, 1, 2].map(|axis| (f64::from(index[axis]) + 0.5) * size[axis] / f64::from(shape[axis]));
    points([0; 3], shape).take(count).map(middle).collect()
}

/// One in the middle, and the others on rings that are about as far apart as the cells on each.
fn in_rings(count: usize, radius: f64) -> Vec<[f64; 3]> {
    let spacing = |rings: usize| TAU * radius * (rings + 1) as f64 / 2.0 / count as f64;
    let misfit = |rings: &usize| (radius / *rings as f64 - spacing(*rings)).abs();
    let rings = (1..radius.ceil() as usize).min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(1);
    let mut places = vec![[0.0; 3]; count.min(1)];
    for ring in 1..=rings {
        let own = radius * ring as f64 / rings as f64;
        let left = count - places.len();
        let on_ring = if ring == rings { left } else { left.min((TAU * own / spacing(rings)).round() as usize) };
        let angles = (0..on_ring).map(|index| TAU * (index as f64 + 0.5 * (ring % 2) as f64) / on_ring as f64);
        places.extend(angles.map(|angle| [own * libm::cos(angle), own * libm::sin(angle), 0.0]));
    }
    places
}
