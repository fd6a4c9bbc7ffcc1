//! A field's first values, as a table of sites.

use std::collections::HashSet;

use morula_base::space::{AXIS_NAMES, Space};

use super::table::Table;
use crate::model::FieldSpec;

pub const TOO_HIGH: &str = "this takes the field's total above 1e307, where sums overflow; use a larger unit";

const VALUE: &[&str] = &["value", "concentration"];

/// Each listed site's index in an array indexed `[z, y, x]`, with its value.
pub fn read(file: &str, text: &str, space: &Space) -> Result<Vec<(usize, f64)>, String> {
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
            ..0.0 => Err(table.report(row, value, "a concentration cannot be negative")),
            more if total + more > FieldSpec::HIGHEST_TOTAL => Err(table.report(row, value, TOO_HIGH)),
            _ if !seen.insert(at) => Err(table.report(row, 0, "this site is listed twice")),
            value => {
                total += value;
                Ok((space.raster(at), value))
            }
        }
    })
}
