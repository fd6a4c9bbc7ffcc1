//! The substrates' first values from a CSV file, which has a row for each voxel.

use morula_base::space::{AXIS_NAMES, Point, points};
use morula_scene::files::table::{Row, Table};

use super::units::Units;
use super::{Model, file_named};
use crate::draft::Draft;
use crate::layout::number;
use crate::notes::Note;
use crate::xml::Xml;

const WANTED: &str = "a header with x, y, z and the names of substrates";

pub fn convert(xml: &Xml, model: &Model, draft: &mut Draft) -> Result<(), String> {
    let Some(element) = xml.root().enabled_child("microenvironment_setup/options/initial_condition", false)? else {
        return Ok(());
    };
    if element.attribute("type").is_some_and(|format| !format.eq_ignore_ascii_case("csv")) {
        element.leave_out(draft, "save the values as CSV, and import again");
        return Ok(());
    }
    let source = file_named(xml, element)?;
    let axes = &AXIS_NAMES[..model.units.dimensions];
    let table =
        Table::read(&source.name, &source.text, WANTED, |row| axes.iter().all(|axis| row.find(&[axis]).is_some()))?;
    let header = Vec::from_iter(table.header.fields());
    let is_axis = |name: &str| AXIS_NAMES.iter().any(|axis| axis.eq_ignore_ascii_case(name));
    if let Some(column) = header.iter().position(|name| !is_axis(name) && !model.substrates.contains(*name)) {
        return Err(table.report(&table.header, column, "no substrate has this name"));
    }
    let voxels = table.each(|row| Voxel::of(row, &table, &model.units))?;
    for (index, name) in model.substrates.iter().enumerate() {
        draft.scene.fields[index].initial = 0.0.into();
        let Some(column) = header.iter().position(|column| column == name) else {
            let why =
                format!("`initial_condition` of `{name}`: as in PhysiCell, it starts at 0, since this file lacks it");
            draft.note(Note::LeftOut, source.place(table.header.start), why);
            continue;
        };
        let mut text = format!("{},value\n", axes.join(","));
        for (row, voxel) in table.rows.iter().zip(&voxels) {
            let value = number(table.required(row, column)?);
            for site in points(voxel.corner, voxel.size) {
                text.extend(site[..axes.len()].iter().map(|at| format!("{at},")));
                text.extend([&value, "\n"]);
            }
        }
        draft.scene.fields[index].initial_file = Some(draft.attach("field", "csv", text));
    }
    Ok(())
}

/// The sites whose centres lie in a voxel.
struct Voxel {
    corner: Point,
    size: Point,
}

impl Voxel {
    /// The one that holds a row's position.
    fn of(row: &Row, table: &Table, units: &Units) -> Result<Voxel, String> {
        let mut voxel = Voxel { corner: [0; 3], size: [1; 3] };
        for (axis, name) in AXIS_NAMES.into_iter().enumerate().take(units.dimensions) {
            let column = table.header.find(&[name]).expect("the header was found by its axes");
            let index = ((table.required(row, column)? - units.origin[axis]) / units.voxel[axis]).floor();
            let first_site =
                |index: f64| (index * units.voxel[axis] / units.site - 0.5).ceil().clamp(0.0, units.size[axis]);
            voxel.corner[axis] = first_site(index) as i32;
            voxel.size[axis] = (first_site(index + 1.0) - first_site(index)) as i32;
        }
        Ok(voxel)
    }
}
