//! A field's first values, as a table of sites or as an image.

use std::collections::HashSet;

use morula_base::space::{AXIS_NAMES, Space, points};

use super::image;
use super::table::Table;
use crate::model::FieldSpec;

pub const TOO_HIGH: &str = "this takes the field's total above 1e307, where sums overflow; use a larger unit";

const NEGATIVE: &str = "a concentration cannot be negative, unless the field is `signed`";
const VALUE: &[&str] = &["value", "concentration"];

/// Each listed site's index in an array indexed `[z, y, x]`, with its value.
pub fn read(file: &str, text: &str, space: &Space, is_signed: bool) -> Result<Vec<(usize, f64)>, String> {
    let wanted = format!("a header with the columns {} and value", AXIS_NAMES[..space.axes].join(", "));
    let names = || AXIS_NAMES[..space.axes].iter().map(std::slice::from_ref).chain([VALUE]);
    let table = Table::read(file, text, &wanted, |row| names().all(|names| row.find(names).is_some()))?;
    let axes = AXIS_NAMES.map(|axis| table.header.find(&[axis]));
    let value = table.header.find(VALUE).unwrap_or(0);
    let mut seen = HashSet::new();
    let mut total = 0.0;
    table.each(|row| {
        let mut at = [0; 3];
        for (axis, column) in axes.into_iter().enumerate().filter_map(|(axis, column)| Some((axis, column?))) {
            let last = space.size[axis] - 1;
            at[axis] = i32::try_from(table.whole(row, column)?)
                .ok()
                .filter(|at| (0..=last).contains(at))
                .ok_or_else(|| table.report(row, column, &format!("{} must be from 0 to {last}", AXIS_NAMES[axis])))?;
        }
        match table.required(row, value)? {
            ..0.0 if !is_signed => Err(table.report(row, value, NEGATIVE)),
            more if total + more.abs() > FieldSpec::HIGHEST_TOTAL => Err(table.report(row, value, TOO_HIGH)),
            _ if !seen.insert(at) => Err(table.report(row, 0, "this site is listed twice")),
            value => {
                total += value.abs();
                Ok((space.raster(at), value))
            }
        }
    })
}

/// The same for every site, from an image of the lattice's size.
pub fn of_image(bytes: &[u8], space: &Space, is_signed: bool) -> Result<Vec<(usize, f64)>, String> {
    let (size, values) = image::read_values(bytes, space.size)?;
    if size != space.size {
        let size = Space { size, ..*space }.describe();
        return Err(format!("the image's size is {size}, and must be the lattice's, {}", space.describe()));
    }
    for (at, &value) in points([0; 3], size).zip(&values) {
        let fault = match value {
            _ if !value.is_finite() => "a concentration must be a finite number",
            ..0.0 if !is_signed => NEGATIVE,
            _ => continue,
        };
        return Err(format!("the value at {:?} is {value:?}: {fault}", &at[..space.axes]));
    }
    if values.iter().map(|value| value.abs()).sum::<f64>() > FieldSpec::HIGHEST_TOTAL {
        return Err(TOO_HIGH.into());
    }
    Ok(values.into_iter().enumerate().collect())
}
