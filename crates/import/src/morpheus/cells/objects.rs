//! `InitCellObjects`: cells in the shapes of spheres, boxes, ellipsoids and cylinders.

use std::collections::BTreeMap;

use morula_base::space::{Point, points};
use morula_base::{limits, vector};

use super::canvas::Canvas;
use crate::morpheus::lattice::Lattice;
use crate::morpheus::symbols::Owner;
use crate::morpheus::{Converter, Outcome, refuse, unsupported};
use crate::xml::Element;

type Vector = [f64; 3];

#[derive(Clone, Copy)]
enum Shape {
    Point,
    Sphere { radius: f64 },
    Ellipsoid { radii: Vector },
    Box { size: Vector },
    Cylinder { axis: Vector, radius: f64 },
}

struct Object {
    shape: Shape,
    centre: Vector,
}

/// The object that has a site so far.
#[derive(Clone, Copy)]
struct Claim {
    object: usize,
    depth: f64,
}

fn length(vector: Vector) -> f64 {
    vector::dot(vector, vector).sqrt()
}

impl Shape {
    /// How deep within it an offset from its centre lies; not above 0 outside.
    fn depth(self, offset: Vector, dimensions: usize) -> f64 {
        let axes = 0..dimensions;
        match self {
            Shape::Point => f64::from(length(offset) <= 0.5),
            Shape::Sphere { radius } => 1.0 - length(offset) / radius.max(0.0),
            Shape::Ellipsoid { radii } => {
                1.0 - axes
                    .filter(|&axis| radii[axis] > 0.0)
                    .map(|axis| (offset[axis] / radii[axis]).powi(2))
                    .sum::<f64>()
            }
            Shape::Box { size } => {
                axes.map(|axis| (1.0 - 2.0 * offset[axis].abs() / size[axis].max(0.0)).max(0.0)).product()
            }
            Shape::Cylinder { axis, radius } => {
                let along = vector::dot(offset, axis) / vector::dot(axis, axis);
                let across = length(vector::minus(offset, axis.map(|part| part * along)));
                if along.abs() <= 0.5 { 1.0 - across / radius.max(0.0) } else { 0.0 }
            }
        }
    }

    /// How far it reaches from its centre along each axis, at most.
    fn reach(self) -> Vector {
        match self {
            Shape::Point => [0.5; 3],
            Shape::Sphere { radius } => [radius; 3],
            Shape::Ellipsoid { radii } => radii,
            Shape::Box { size } => size.map(|side| side / 2.0),
            Shape::Cylinder { axis, radius } => axis.map(|part| part.abs() / 2.0 + radius),
        }
    }
}

impl Object {
    /// The corner and the size of a box of sites that holds it.
    fn bounds(&self, lattice: &Lattice) -> (Point, Point) {
        let space = &lattice.space;
        let low = lattice.site_near(vector::minus(self.centre, self.shape.reach()));
        let high = lattice.site_near(vector::plus(self.centre, self.shape.reach()));
        let from = [0, 1, 2].map(|axis| if space.periodic[axis] { low[axis] - 1 } else { (low[axis] - 1).max(0) });
        (from, [0, 1, 2].map(|axis| (high[axis] + 2 - from[axis]).clamp(0, space.size[axis])))
    }
}

impl<'a> Converter<'a> {
    pub(super) fn objects(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let is_by_order = element.attribute("mode") == Some("order");
        let mut objects = Vec::new();
        for arrangement in element.all("Arrangement") {
            self.arrange(arrangement, owner, canvas, &mut objects)?;
        }
        let lattice = &self.lattice;
        let work: f64 =
            objects.iter().map(|object| object.bounds(lattice).1.map(f64::from).iter().product::<f64>()).sum();
        if work > limits::SITES as f64 {
            return refuse(
                element,
                &format!("these objects cover more than {} sites, overlaps included", limits::SITES),
            );
        }
        let mut claims = BTreeMap::<Point, Claim>::new();
        for (index, object) in objects.iter().enumerate() {
            let (from, size) = object.bounds(lattice);
            for site in points(from, size).filter_map(|site| lattice.open(site)) {
                let mut offset = lattice.space.separation(object.centre, lattice.position(site));
                offset[lattice.dimensions..].fill(0.0);
                let depth = object.shape.depth(offset, lattice.dimensions);
                if depth > 0.0 && claims.get(&site).is_none_or(|earlier| !is_by_order && depth > earlier.depth) {
                    claims.insert(site, Claim { object: index, depth });
                }
            }
        }
        let mut sites = vec![Vec::new(); objects.len()];
        for (site, claim) in claims {
            sites[claim.object].push(site);
        }
        for sites in sites {
            canvas.add(sites, lattice);
        }
        Ok(())
    }

    fn arrange(
        &mut self,
        element: Element<'a>,
        owner: Owner,
        canvas: &mut Canvas,
        objects: &mut Vec<Object>,
    ) -> Outcome {
        let repetitions = self.first_vector(element, "repetitions", owner)?.map(|count| count.trunc().max(1.0));
        let pitch = self.first_vector(element, "displacements", owner)?;
        let jitter = self.first_or(element, "random_displacement", 0.0, owner)?;
        // Older files wrap each shape in an `Object`.
        let wrapped = element.all("Object").into_iter().flat_map(Element::elements);
        for written in element.elements().filter(|child| !child.is_read()).chain(wrapped).collect::<Vec<_>>() {
            if objects.len() as f64 + repetitions.iter().product::<f64>() > limits::LIVING_CELLS as f64 {
                return refuse(element, &format!("this makes more cells than the limit of {}", limits::LIVING_CELLS));
            }
            let [across, down, deep] = repetitions.map(|count| count as i32);
            // Morpheus counts along z first.
            for [z, y, x] in points([0; 3], [deep, down, across]) {
                // A random size is drawn for each.
                let Object { shape, centre } = self.object(written.read(), owner)?;
                let steps = [x, y, z].map(f64::from);
                let mut shake = || if jitter > 0.0 { -0.5 * jitter * canvas.draw() } else { 0.0 };
                objects.push(Object {
                    shape,
                    centre: [0, 1, 2].map(|axis| centre[axis] + steps[axis] * pitch[axis] + shake()),
                });
            }
        }
        Ok(())
    }

    fn object(&mut self, element: Element<'a>, owner: Owner) -> Outcome<Object> {
        let shape = match element.tag() {
            "Point" => Shape::Point,
            "Sphere" => Shape::Sphere { radius: self.first_value(element, "radius", owner)? },
            "Ellipsoid" => Shape::Ellipsoid { radii: self.first_vector(element, "axes", owner)? },
            "Box" => Shape::Box { size: self.first_vector(element, "size", owner)? },
            "Cylinder" => Shape::Cylinder {
                axis: self.first_vector(element, "length", owner)?,
                radius: self.first_value(element, "radius", owner)?,
            },
            other => return unsupported(element, format!("the shape <{other}> is not known")),
        };
        let centre = match shape {
            Shape::Box { size } => {
                vector::plus(self.first_vector(element, "origin", owner)?, size.map(|side| (side - 1.0) / 2.0))
            }
            Shape::Cylinder { axis, .. } => {
                vector::plus(self.first_vector(element, "origin", owner)?, axis.map(|part| part / 2.0))
            }
            _ => self.first_vector(element, "center", owner)?,
        };
        Ok(Object { shape, centre })
    }
}
