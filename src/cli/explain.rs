//! `explain`: replays listed copy attempts through the sweep's own energy code.

use std::path::Path;

use morula_base::limits;
use morula_base::space::AXIS_NAMES;
use morula_potts::Explanation;
use morula_scene::files;
use morula_scene::files::table::{Row, Table};
use morula_scene::model::parameter::Digits;

use crate::cells::population;
use crate::error::{Error, Result};
use crate::potts::explain::{self as weighing, ListedCopy};
use crate::potts::terms::{RELEASED, Terms};
use crate::{Lattice, Scene, Simulation, Tissue};

pub fn explain(scene: &Scene, path: &Path) -> Result<String> {
    let mut simulation = Simulation::with_options(scene, super::plain())?;
    let name = path.display().to_string();
    let text = files::read_text(path, limits::DATA_BYTES).map_err(Error::Input)?;
    let wanted = "a header with step, source_x, source_y, source_z, target_x, target_y, target_z and accepted";
    let table = Table::read(&name, &text, wanted, |row| row.find(&["source_x"]).is_some()).map_err(Error::Input)?;
    let copies = read(&table, simulation.lattice()).map_err(Error::Input)?;

    let terms = simulation.resource::<Terms>().names().chain(["links"]);
    let mut lines = vec![line("allowed", ["adhesion", "volume", "perimeter", "act"], terms, "total")];
    for (copy, row) in copies.into_iter().zip(&table.rows) {
        let Some(Explanation { change, by_term }) = weighing::explain(&mut simulation, copy)? else {
            return Err(Error::Input(table.report(row, 0, "the source is not in the target's copy neighbourhood")));
        };
        population::bury_emptied(&mut simulation, None);
        let common = [change.adhesion, change.volume, change.perimeter, change.act].map(Digits);
        lines.push(line(u8::from(change.allowed), common, by_term.into_iter().map(Digits), Digits(change.total())));
    }
    Ok(lines.join("\n"))
}

/// The first release's columns keep their places, so later terms come after the total.
fn line<T: ToString>(allowed: impl ToString, common: [T; 4], terms: impl Iterator<Item = T>, total: T) -> String {
    let mut values: Vec<T> = terms.collect();
    values.insert(RELEASED.len(), total);
    let mut columns = vec![allowed.to_string()];
    columns.extend(common.iter().chain(&values).map(T::to_string));
    columns.join(",")
}

fn read(table: &Table, lattice: &Lattice) -> Result<Vec<ListedCopy>, String> {
    let column = |name: &str| {
        table
            .header
            .find(&[name])
            .ok_or_else(|| table.report(&table.header, 0, &format!("the column `{name}` is missing")))
    };
    let step_column = column("step")?;
    let accepted_column = column("accepted")?;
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
        let [source, target] = sites;
        Ok(ListedCopy { step: step as u32, source, target, accepted })
    })
}
