//! A sweep's table: a path into the scene in each column's header, and a setting in each row.

use super::table::{Row, Table};
use crate::model::names::unknown;
use crate::model::parameter::Digits;
use crate::setting::Setting;
use crate::syntax::TOP_FIELDS;

/// The field of the scene that a path begins with, in any letter case.
fn root(path: &str) -> Option<&'static str> {
    let first = path.split('.').next()?;
    TOP_FIELDS.iter().copied().find(|root| first.eq_ignore_ascii_case(root))
}

/// Each row's paths, with their values as RON.
pub fn read(file: &str, text: &str) -> Result<Vec<Vec<(String, String)>>, String> {
    let wanted = "a header of paths into the scene, such as `temperature`";
    let table = Table::read(file, text, wanted, |row| row.fields().any(|field| root(field).is_some()))?;
    let entry = |row: &Row, column: usize, path: &str| {
        let root = root(path).ok_or_else(|| table.report(&table.header, column, &unknown("path", path, TOP_FIELDS)))?;
        let is_number = row.get(column).chars().all(|c| c.is_ascii_digit() || "+-.,eE\u{2212}".contains(c));
        let value = match row.get(column) {
            _ if is_number => Digits(table.required(row, column)?).to_string(),
            truth if ["true", "false"].contains(&truth.to_lowercase().as_str()) => truth.to_lowercase(),
            other => Setting::requoted(other),
        };
        Ok((format!("{root}{}", &path[root.len()..]), value))
    };
    table.each(|row| {
        let is_given =
            |&(column, path): &(usize, &str)| !row.get(column).is_empty() && (column > 0 || !path.is_empty());
        table.header.fields().enumerate().filter(is_given).map(|(column, path)| entry(row, column, path)).collect()
    })
}
