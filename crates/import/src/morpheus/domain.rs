//! `Domain`: the part of the lattice that the model lives on.

use morula_base::limits;
use morula_base::space::{Point, Space};
use morula_base::vector;
use morula_scene::files::image;

use super::lattice::Lattice;
use super::symbols::Owner;
use super::{Converter, Outcome, refuse, unsupported};
use crate::xml::Element;

const SIN_60: f64 = 0.866_025_403_784_438_6;

pub struct Domain {
    shape: Shape,
    /// Whether fields are held outside it.
    pub is_constant: bool,
}

/// Each lies in the middle of the lattice.
enum Shape {
    Circle { radius: f64 },
    Hexagon { radius: f64 },
    Image { picture: Picture, is_inverted: bool },
}

pub struct Picture {
    pub size: Point,
    values: Vec<f64>,
}

impl Picture {
    /// `None` beyond its edges.
    pub fn at(&self, pixel: Point) -> Option<f64> {
        let space = Space::square(3, self.size);
        space.wrap(pixel).map(|pixel| self.values[space.raster(pixel)])
    }
}

impl Domain {
    pub fn holds(&self, node: Point, lattice: &Lattice) -> bool {
        let from_middle = || {
            let mut middle = lattice.position_of_node(lattice.size.map(|length| length / 2));
            if lattice.space.hexagonal && !lattice.is_rhombus() {
                middle[0] = f64::from(lattice.size[0] / 2);
            }
            let [x, y, _] = lattice.space.separation(middle, lattice.position_of_node(node));
            [x.abs(), y.abs(), 0.0]
        };
        match &self.shape {
            Shape::Circle { radius } => vector::dot(from_middle(), from_middle()) <= radius * radius,
            Shape::Hexagon { radius } => {
                let [x, y, _] = from_middle();
                y <= SIN_60 * radius && x <= radius - y / SIN_60 / 2.0 + 0.01
            }
            Shape::Image { picture, is_inverted } => {
                let pixel = [0, 1, 2].map(|axis| node[axis] - (lattice.size[axis] - picture.size[axis]) / 2);
                picture.at(pixel).is_some_and(|value| (value > 0.0) != *is_inverted)
            }
        }
    }
}

impl<'a> Converter<'a> {
    /// Returns the size that the lattice grows to if it is smaller.
    pub(super) fn read_domain(&mut self, lattice: Element<'a>) -> Outcome<[f64; 3]> {
        let Some(element) = lattice.child("Domain") else { return Ok([1.0; 3]) };
        let is_constant = element.attribute("boundary-type") == Some("constant");
        let Some((shape, mut size)) = self.attempt(element, |this| this.shape_of_domain(element))? else {
            return Ok([1.0; 3]);
        };
        if self.lattice.space.hexagonal {
            size[1] = (size[1] / SIN_60).ceil();
        }
        self.lattice.domain = Some(Domain { shape, is_constant });
        Ok(size)
    }

    fn shape_of_domain(&mut self, domain: Element<'a>) -> Outcome<(Shape, [f64; 3])> {
        let is_hexagonal = self.lattice.space.hexagonal;
        if let Some(image) = domain.child("Image") {
            let picture = self.picture(image, "path")?;
            let size = picture.size.map(f64::from);
            return Ok((Shape::Image { picture, is_inverted: image.flag("invert", false)? }, size));
        }
        let Some(element) = domain.child("Circle").or_else(|| domain.child("Hexagon")) else {
            return unsupported(domain, "only an <Image>, a <Circle> or a <Hexagon> can be a domain");
        };
        let diameter = self.first_value(element, "diameter", Owner::Global)?;
        let radius = diameter / 2.0;
        Ok(if element.tag() == "Circle" {
            (Shape::Circle { radius }, [diameter * if is_hexagonal { 2.0 * SIN_60 } else { 1.0 }, diameter, 1.0])
        } else {
            (Shape::Hexagon { radius }, [diameter * if is_hexagonal { 1.5 } else { 1.0 }, diameter * SIN_60, 1.0])
        })
    }

    /// The image that an attribute names.
    pub(super) fn picture(&self, element: Element, attribute: &str) -> Outcome<Picture> {
        let name = element.named(attribute)?;
        let bytes = self.source.bytes_beside(name).or_else(|cause| refuse(element, &cause))?;
        let largest = [0, 1, 2].map(|axis| if axis < self.lattice.space.axes { limits::AXIS as i32 } else { 1 });
        let read = image::read_values(&bytes, largest);
        let (size, values) = read.or_else(|cause| refuse(element, &format!("{name}: {cause}")))?;
        Ok(Picture { size, values })
    }
}
