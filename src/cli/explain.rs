//! `explain`: replays listed copy attempts through the sweep's own energy code.

use std::path::Path;

use morula_base::limits;
use morula_base::space::AXIS_NAMES;
use morula_potts::RARE_TERMS;
use morula_scene::files;
use morula_scene::files::table::{Row, Table};
use morula_scene::model::parameter::Digits;

use crate::cells::population;
use crate::error::{Error, Result};
use crate::potts::Sweeper;
use crate::{Lattice, Scene, Simulation, Tissue};

struct Copy {
    step: u32,
    /// The source and the target.
    sites: [[i32; 3]; 2],
    accepted: bool,
}

pub fn explain(scene: &Scene, path: &Path) -> Result<String> {
    let mut simulation = Simulation::with_options(scene, super::plain())?;
    let (name, text) =
        (path.display().to_string(), files::decode(&files::read(path, limits::DATA_BYTES).map_err(Error::Input)?));
    let wanted = "a header with step, source_x, source_y, source_z, target_x, target_y, target_z and accepted";
    let table = Table::read(&name, &text, wanted, |row| row.find(&["source_x"]).is_some()).map_err(Error::Input)?;
    let copies = read(&table, simulation.lattice()).map_err(Error::Input)?;

    let (mut sweeper, mut lines) =
        (Sweeper::default(), vec![format!("allowed,adhesion,volume,perimeter,act,{},total", RARE_TERMS.join(","))]);
    for (Copy { step, sites: [source, target], accepted }, row) in copies.into_iter().zip(&table.rows) {
        simulation.resource_mut::<Lattice>().packed.set_now(step);
        let Some(terms) = sweeper.explain(&mut simulation, source, target, accepted)? else {
            return Err(Error::Input(table.report(row, 0, "the source is not in the target's copy neighbourhood")));
        };
        population::bury_emptied(&mut simulation, None);
        let values = [terms.adhesion, terms.volume, terms.perimeter, terms.act]
            .into_iter()
            .chain(terms.rare)
            .chain([terms.total()]);
        lines.push(values.fold(u8::from(terms.allowed).to_string(), |line, value| format!("{line},{}", Digits(value))));
    }
    Ok(lines.join("\n"))
}

fn read(table: &Table, lattice: &Lattice) -> Result<Vec<Copy>, String> {
    let column = |name: &str| {
        table
            .header
            .find(&[name])
            .ok_or_else(|| table.report(&table.header, 0, &format!("the column `{name}` is missing")))
    };
    let (step_column, accepted_column) = (column("step")?, column("accepted")?);
    let mut coordinates = Vec::new();
    for (end, name) in ["source", "target"].into_iter().enumerate() {
        for (axis, letter) in AXIS_NAMES.iter().enumerate() {
            match column(&format!("{name}_{letter}")) {
                Ok(column) => coordinates.push((end, axis, column)),
                Err(missing) if axis < lattice.dimensions() => return Err(missing),
                Err(_) => {}
            }
        }
    }
    let within = |row: &Row, column: usize, least: i64, most: i64| match table.whole(row, column)? {
        value if (least..=most).contains(&value) => Ok(value),
        value => Err(table.report(
            row,
            column,
            &format!("`{}` must be from {least} to {most} here, not {value}", table.header.get(column)),
        )),
    };
    let mut step = 0;
    table.each(|row| {
        step = within(row, step_column, step, limits::STEPS.into())?;
        let mut sites = [[0; 3]; 2];
        for &(end, axis, column) in &coordinates {
            sites[end][axis] = within(row, column, 0, i64::from(lattice.size()[axis]) - 1)? as i32;
        }
        let accepted = match row.get(accepted_column).to_lowercase().as_str() {
            word @ ("true" | "false") => word == "true",
            _ => within(row, accepted_column, 0, 1)? == 1,
        };
        Ok(Copy { step: step as u32, sites, accepted })
    })
}
