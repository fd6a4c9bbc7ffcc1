//! Links as lines: over a picture's panel, and as VTK poly data.

use std::io::{self, Write};

use morula_base::vector::{minus, plus};

use super::canvas::Canvas;
use super::palette::Colour;
use super::scenery::Section;
use crate::cells::signals::Surroundings;
use crate::links::LinkEnd;
use crate::links::list::{self, Measured};

const THREAD: Colour = [240, 240, 244];
/// Shorter lines, in pixels, would only hide their cells.
const SHORTEST_SHOWN: f64 = 5.0;

/// The image of a place that lies in the lattice.
fn inside(around: Surroundings, place: [f64; 3]) -> [f64; 3] {
    let middle = around.model.space.middle_of([0; 3], around.model.space.size);
    plus(middle, around.lattice.separation(middle, place))
}

/// A line from one place to another, each counted from the middle of a panel's first site, in the width of a site.
pub type Stroke = [[f64; 2]; 2];

/// The links that pass within a cell's radius of a section. One over a periodic edge is drawn from both of its ends.
pub fn strokes(around: Surroundings, section: &Section) -> Vec<Stroke> {
    let origin = around.model.space.position(section.point(0, 0));
    let normal = Section::normal(section.axes);
    let mut strokes = Vec::new();
    for link in list::measured(around) {
        let start = inside(around, link.start);
        let end = inside(around, plus(start, link.span));
        let other_start = minus(end, link.span);
        let crosses_edge = minus(other_start, start).iter().any(|apart| apart.abs() > 0.5);
        let radius = libm::cbrt(link.volume) / 2.0;
        for start in [start].into_iter().chain(crosses_edge.then_some(other_start)) {
            let ends = [start, plus(start, link.span)].map(|end| minus(end, origin));
            let [a, b] = ends.map(|end| end[normal]);
            if a.min(b) <= radius && a.max(b) >= -radius {
                strokes.push(ends.map(|end| section.axes.map(|axis| end[axis] / section.every as f64)));
            }
        }
    }
    strokes
}

impl Canvas {
    /// Draws what lies in an area of a line between two pixels, which are counted from the area's corner.
    pub(super) fn line(&mut self, corner: [usize; 2], area: [usize; 2], [from, to]: Stroke) {
        let span = [0, 1].map(|axis| to[axis] - from[axis]);
        let long = usize::from(span[1].abs() > span[0].abs());
        if libm::hypot(span[0], span[1]) < SHORTEST_SHOWN {
            return;
        }
        let first = from[long].min(to[long]).max(0.0) as usize;
        let last = from[long].max(to[long]).ceil().clamp(0.0, area[long] as f64) as usize;
        let thread = self.palette.index(THREAD);
        for along in first..last {
            let across = from[1 - long] + (along as f64 + 0.5 - from[long]) / span[long] * span[1 - long];
            if (0.0..area[1 - long] as f64).contains(&across) {
                let mut pixel = corner;
                pixel[long] += along;
                pixel[1 - long] += across as usize;
                self.dot(pixel, thread);
            }
        }
    }
}

/// One step's links, each from its cell's centroid within the lattice.
pub struct Lines(Vec<Measured>);

impl Lines {
    pub fn of(around: Surroundings) -> Lines {
        Lines(list::measured(around).map(|link| Measured { start: inside(around, link.start), ..link }).collect())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = self.0.len();
        let points = self.0.iter().flat_map(|link| [link.start, plus(link.start, link.span)]).flatten();
        let other = |link: &Measured| match link.to {
            LinkEnd::Cell(other) => other,
            LinkEnd::Anchor(_) => 0,
        };
        writeln!(out, r#"<?xml version="1.0"?>"#)?;
        writeln!(out, r#"<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian">"#)?;
        writeln!(out, r#"<PolyData><Piece NumberOfPoints="{}" NumberOfLines="{count}"><Points>"#, 2 * count)?;
        array(out, r#"type="Float64" NumberOfComponents="3""#, points)?;
        writeln!(out, "</Points><Lines>")?;
        array(out, r#"type="Int64" Name="connectivity""#, 0..2 * count)?;
        array(out, r#"type="Int64" Name="offsets""#, (1..=count).map(|line| 2 * line))?;
        writeln!(out, r#"</Lines><CellData Scalars="tension">"#)?;
        array(out, r#"type="UInt32" Name="cell_a""#, self.0.iter().map(|link| link.cell))?;
        array(out, r#"type="UInt32" Name="cell_b""#, self.0.iter().map(other))?;
        array(out, r#"type="Float64" Name="length""#, self.0.iter().map(Measured::length))?;
        array(out, r#"type="Float64" Name="tension""#, self.0.iter().map(Measured::tension))?;
        writeln!(out, "</CellData></Piece></PolyData>\n</VTKFile>")
    }
}

fn array(out: &mut dyn Write, attributes: &str, values: impl Iterator<Item: std::fmt::Display>) -> io::Result<()> {
    writeln!(out, r#"<DataArray {attributes} format="ascii">"#)?;
    for value in values {
        write!(out, "{value} ")?;
    }
    writeln!(out, "\n</DataArray>")
}
