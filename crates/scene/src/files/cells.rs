//! Tables of cells: the `Csv` placement, and the `table` of a label image.

use std::collections::BTreeMap;

use morula_base::space::{AXIS_NAMES, Space};

use super::table::{Row, Table, plain};
use crate::model::KindIndex;
use crate::model::names::{Names, unknown};
use crate::model::parameter::Parameter;
use crate::model::placement::ListedCell;

const KIND: &[&str] = &["kind", "type", "cell_type"];
const LABEL: &[&str] = &["label", "id"];
/// What data frames call their row numbers.
const INDEX: &[&str] = &["", "index", "unnamed:_0"];

/// A kind by its name or, if that leaves no doubt, in another letter case.
pub fn kind_named(name: &str, names: &Names) -> Result<KindIndex, String> {
    names.kind(name).or_else(|unknown| {
        let mut alike = names.kinds.iter().filter(|kind| kind.to_lowercase() == name.to_lowercase());
        match (alike.next(), alike.next()) {
            (Some(kind), None) => names.kind(kind),
            _ => Err(unknown),
        }
    })
}

struct Columns {
    kind: Option<usize>,
    label: Option<usize>,
    parameters: Vec<(usize, Parameter)>,
    unnamed: Vec<usize>,
}

impl Columns {
    fn of(table: &Table, others: &[&str], names: &mut Names) -> Result<Columns, String> {
        let header = &table.header;
        let mut columns =
            Columns { kind: header.find(KIND), label: header.find(LABEL), parameters: Vec::new(), unnamed: Vec::new() };
        for (column, name) in header.fields().enumerate() {
            let own = [columns.kind, columns.label].contains(&Some(column));
            if own || others.iter().any(|other| header.find(&[other]) == Some(column)) {
                continue;
            }
            if INDEX.contains(&plain(name).as_str()) {
                columns.unnamed.extend((column > 0 && name.is_empty()).then_some(column));
                continue;
            }
            let refuse = |message: String| table.report(header, column, &message);
            let repeated = || refuse(format!("the column `{name}` repeats another"));
            if [KIND, LABEL, others].concat().contains(&plain(name).as_str()) {
                return Err(repeated());
            }
            let parameter = parameter_named(name, others, names).map_err(refuse)?;
            if columns.parameters.iter().any(|earlier| earlier.1 == parameter) {
                return Err(repeated());
            }
            columns.parameters.push((column, parameter));
        }
        Ok(columns)
    }

    fn cell(&self, table: &Table, row: &Row, usual: Option<KindIndex>, names: &Names) -> Result<ListedCell, String> {
        if let Some(&column) = self.unnamed.iter().find(|&&column| !row.get(column).is_empty()) {
            return Err(table.report(row, column, "this value's column has no name"));
        }
        let kind = match (self.kind.filter(|&column| !row.get(column).is_empty()), usual) {
            (Some(column), _) => {
                kind_named(row.text(column), names).map_err(|cause| table.report(row, column, &cause))?
            }
            (None, Some(usual)) => usual,
            (None, None) => {
                let message = "this cell has no kind: give it in a column `kind`, or as the placement's `kind`";
                return Err(table.report(row, self.kind.unwrap_or(0), message));
            }
        };
        let mut cell = ListedCell { kind, ..ListedCell::default() };
        for &(column, parameter) in &self.parameters {
            if let Some(value) = table.number(row, column)? {
                let value = parameter.check(value, names).map_err(|cause| table.report(row, column, &cause))?;
                cell.values.push((parameter, value));
            }
        }
        let label = self.label.filter(|&column| !row.get(column).is_empty());
        cell.label = label.map(|column| table.whole(row, column)).transpose()?;
        Ok(cell)
    }
}

fn parameter_named(name: &str, others: &[&str], names: &mut Names) -> Result<Parameter, String> {
    let paths = Parameter::all_paths(names);
    let alike =
        paths.iter().find(|path| *path == name).or_else(|| paths.iter().find(|path| plain(path) == plain(name)));
    let path = match (alike, name.split_once('.')) {
        (Some(path), _) => path.clone(),
        (None, Some((group, rest))) => format!("{}.{rest}", group.to_lowercase()),
        (None, None) => name.into(),
    };
    let valid = paths.iter().map(String::as_str).chain(others.iter().copied()).chain(["kind", "label"]);
    let parameter = Parameter::find(&path, names).ok_or_else(|| unknown("column", name, valid))?;
    names.custom.extend(path.strip_prefix("custom.").map(String::from));
    Ok(parameter)
}

/// Cells at `scale * position + offset`.
pub fn positioned(
    (file, text): (&str, &str),
    usual: Option<KindIndex>,
    [scale, offset]: [[f64; 3]; 2],
    space: &Space,
    names: &mut Names,
) -> Result<Vec<ListedCell>, String> {
    let has_positions = |row: &Row| row.find(&["x"]).is_some() && row.find(&["y"]).is_some();
    let table = Table::read(file, text, "a header with the columns `x` and `y`", has_positions)?;
    let columns = Columns::of(&table, &AXIS_NAMES, names)?;
    let axes = AXIS_NAMES.map(|axis| table.header.find(&[axis]));
    if space.axes == 3 && axes[2].is_none() {
        return Err(table.report(&table.header, 0, "a lattice in three dimensions needs a column `z`"));
    }
    table.each(|row| {
        let mut centre = [0.0; 3];
        for (axis, column) in axes.iter().enumerate().filter_map(|(axis, column)| Some((axis, (*column)?))) {
            if axis == space.axes {
                if table.number(row, column)?.is_some_and(|z| z != 0.0) {
                    return Err(table.report(row, column, "`z` must be 0 on a lattice in two dimensions"));
                }
                continue;
            }
            let (at, size) = (table.required(row, column)? * scale[axis] + offset[axis], f64::from(space.size[axis]));
            if !(at.is_finite() && (space.periodic[axis] || (-0.5..=size).contains(&at))) {
                let message = format!(
                    "{} = {at} lies outside the lattice (0 to {size}); see `scale` and `offset`",
                    AXIS_NAMES[axis]
                );
                return Err(table.report(row, column, &message));
            }
            centre[axis] = if space.periodic[axis] { at.rem_euclid(size) } else { at };
        }
        Ok(ListedCell { centre: Some(centre), ..columns.cell(&table, row, usual, names)? })
    })
}

/// What a table says of each label of an image.
pub fn by_label(
    (file, text): (&str, &str),
    usual: Option<KindIndex>,
    in_image: impl Fn(i64) -> bool,
    names: &mut Names,
) -> Result<BTreeMap<i64, ListedCell>, String> {
    let table = Table::read(file, text, "a header with the column `label`", |row| row.find(LABEL).is_some())?;
    let (columns, mut cells) = (Columns::of(&table, &[], names)?, BTreeMap::new());
    let column = columns.label.unwrap_or(0);
    table.each(|row| {
        let label = table.whole(row, column)?;
        if !in_image(label) {
            return Err(table.report(row, column, &format!("the image has no label {label}")));
        }
        match cells.insert(label, columns.cell(&table, row, usual, names)?) {
            Some(_) => Err(table.report(row, column, &format!("the label {label} has two rows"))),
            None => Ok(()),
        }
    })?;
    Ok(cells)
}
