//! The `links` table beside a `Csv` or an `Image`.

use std::collections::{HashMap, HashSet};

use morula_base::space::AXIS_NAMES;

use super::table::{Row, Table, plain};
use crate::model::links::{COORDINATE, Entries, LENGTH, ListedEnd, ListedLink, OwnValues, STRENGTH};
use crate::model::names::unknown;
use crate::model::parameter::Range;
use crate::model::placement::ListedCell;

const COLUMNS: [&str; 8] = ["a", "b", "x", "y", "z", "strength", "length", "breaks_at"];
/// What data frames call their row numbers.
const INDEX: [&str; 3] = ["", "index", "unnamed:_0"];

/// What a table of links refers to.
pub struct LinkTable<'a> {
    pub cells: &'a [ListedCell],
    /// `None` if a link that they leave without values is no mistake.
    pub entries: Option<&'a Entries>,
    pub axes: usize,
    /// An anchor lies at `scale * position + offset`, as the cells do.
    pub scale: [f64; 3],
    pub offset: [f64; 3],
}

struct Reader<'a> {
    about: &'a LinkTable<'a>,
    table: &'a Table<'a>,
    columns: HashMap<&'static str, usize>,
    /// `None` for a label that several cells have.
    cell_of_label: HashMap<i64, Option<usize>>,
}

impl LinkTable<'_> {
    pub fn read(&self, file: &str, text: &str) -> Result<Vec<ListedLink>, String> {
        let is_header = |row: &Row| row.find(&["a"]).is_some() && row.find(&["b", "x"]).is_some();
        let table = Table::read(file, text, "a header with the columns `a` and `b`, or `a`, `x` and `y`", is_header)?;
        let mut cell_of_label = HashMap::new();
        for (index, label) in self.cells.iter().enumerate().filter_map(|(index, cell)| Some((index, cell.label?))) {
            cell_of_label.entry(label).and_modify(|cell| *cell = None).or_insert(Some(index));
        }
        let reader = Reader { about: self, table: &table, columns: columns(&table)?, cell_of_label };
        let mut seen = HashSet::new();
        table.each(|row| {
            let link = reader.link(row)?;
            let ends = match link.to {
                ListedEnd::Cell(other) => (link.cell.min(other), Ok(link.cell.max(other))),
                ListedEnd::Anchor(position) => (link.cell, Err(position.map(f64::to_bits))),
            };
            if seen.insert(ends) { Ok(link) } else { Err(reader.report(row, "a", "an earlier row has this link too")) }
        })
    }
}

fn columns(table: &Table) -> Result<HashMap<&'static str, usize>, String> {
    let mut columns = HashMap::new();
    for (column, name) in table.header.fields().enumerate() {
        let refuse = |cause: String| Err(table.report(&table.header, column, &cause));
        match COLUMNS.into_iter().find(|known| *known == plain(name)) {
            Some(known) if columns.insert(known, column).is_some() => {
                return refuse(format!("the column `{name}` repeats another"));
            }
            None if column > 0 || !INDEX.contains(&plain(name).as_str()) => {
                return refuse(unknown("column", name, COLUMNS));
            }
            _ => {}
        }
    }
    Ok(columns)
}

impl Reader<'_> {
    fn report(&self, row: &Row, column: &str, cause: &str) -> String {
        self.table.report(row, self.columns.get(column).copied().unwrap_or(0), cause)
    }

    fn number(&self, row: &Row, name: &str, range: Range) -> Result<Option<f64>, String> {
        let Some(&column) = self.columns.get(name) else { return Ok(None) };
        let checked = self.table.number(row, column)?.map(|value| range.check(name, value));
        checked.transpose().map_err(|cause| self.report(row, name, &cause))
    }

    fn cell(&self, row: &Row, name: &str) -> Result<usize, String> {
        let label = self.table.whole(row, self.columns[name])?;
        let cause = match self.cell_of_label.get(&label) {
            Some(&Some(cell)) => return Ok(cell),
            Some(None) => format!("several cells have the label {label}"),
            None if self.cell_of_label.is_empty() => {
                format!("no cell has the label {label}: the table of cells needs a column `label`")
            }
            None => format!("no cell has the label {label}"),
        };
        Err(self.report(row, name, &cause))
    }

    fn end(&self, row: &Row) -> Result<ListedEnd, String> {
        let LinkTable { axes, scale, offset, .. } = *self.about;
        let [x, y, z] = AXIS_NAMES.map(|name| self.number(row, name, COORDINATE));
        let written = [x?, y?, z?];
        if self.columns.get("b").is_some_and(|&column| !row.get(column).is_empty()) {
            if written.iter().any(Option::is_some) {
                return Err(self.report(row, "b", "a link goes to the cell `b` or to the point `x`, `y`, not to both"));
            }
            return self.cell(row, "b").map(ListedEnd::Cell);
        }
        let mut position = [0.0; 3];
        for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
            let placed = match written[axis] {
                Some(along) if axis < axes => COORDINATE.check(name, along * scale[axis] + offset[axis]),
                None if axis < axes => {
                    Err(format!("a link needs a cell `b`, or else a point, and `{name}` is missing"))
                }
                Some(along) if along != 0.0 => Err("`z` must be 0 on a lattice in two dimensions".into()),
                _ => Ok(0.0),
            };
            position[axis] = placed.map_err(|cause| self.report(row, name, &cause))?;
        }
        Ok(ListedEnd::Anchor(position))
    }

    fn link(&self, row: &Row) -> Result<ListedLink, String> {
        let cell = self.cell(row, "a")?;
        let to = self.end(row)?;
        let values = OwnValues {
            strength: self.number(row, "strength", STRENGTH)?,
            length: self.number(row, "length", LENGTH)?,
            breaks_at: self.number(row, "breaks_at", LENGTH)?,
        };
        let spring = match (to, self.about.entries) {
            (ListedEnd::Cell(other), _) if other == cell => Err("a cell cannot be linked to itself"),
            (ListedEnd::Cell(_), None) => Ok(()),
            (ListedEnd::Cell(other), Some(entries)) => {
                let kinds = [cell, other].map(|index| self.about.cells[index].kind.into());
                values.spring(entries.find(kinds, false).or(entries.find(kinds, true))).map(drop)
            }
            (ListedEnd::Anchor(_), _) => values.spring_of_anchor().map(drop),
        };
        spring.map(|()| ListedLink { cell, to, values }).map_err(|cause| self.report(row, "a", cause))
    }
}
