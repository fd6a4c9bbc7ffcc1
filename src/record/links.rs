//! Links as lines: in a picture, and as VTK poly data.

use std::io::{self, Write};

use morula_base::vector::plus;
use morula_picture::lines::{Line, Pen};

use crate::cells::signals::Surroundings;
use crate::links::LinkEnd;
use crate::links::list::{self, Measured};

/// The image of a place that lies in the lattice.
fn inside(around: Surroundings, place: [f64; 3]) -> [f64; 3] {
    let middle = around.model.space.middle_of([0; 3], around.model.space.size);
    plus(middle, around.lattice.separation(middle, place))
}

/// A section shows those that pass within a cell's radius of it.
pub fn lines(around: Surroundings) -> impl Iterator<Item = Line> {
    list::measured(around).map(|link| Line {
        ends: [link.start, plus(link.start, link.span)],
        reach: libm::cbrt(link.volume) / 2.0,
        pen: Pen::LINK,
    })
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
