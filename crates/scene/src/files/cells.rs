//! Tables of cells: the `Csv` placement, and the `table` of a label image.

use std::collections::BTreeMap;

use morula_base::space::{AXIS_NAMES, Space};
use wildmatch::WildMatch;

use super::table::{Row, Table, plain};
use crate::model::KindIndex;
use crate::model::names::{Names, unknown};
use crate::model::parameter::Parameter;
use crate::model::placement::ListedCell;
use crate::model::units::brief;
use crate::quoted;

const KIND: &[&str] = &["kind", "type", "cell_type"];
const LABEL: &[&str] = &["label", "id"];
const CLUSTER: &[&str] = &["cluster"];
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

/// A table of cells, with what its placement says of it.
pub struct CellTable<'a> {
    pub file: &'a str,
    pub text: &'a str,
    /// The kind of a cell whose row gives none.
    pub usual_kind: Option<KindIndex>,
    /// Columns to pass over, as patterns with `*`. A lone `*` stands for those that would be refused.
    pub ignore: &'a [String],
}

struct Ignored {
    patterns: Vec<WildMatch>,
    unknown: bool,
}

impl Ignored {
    fn new(patterns: &[String]) -> Ignored {
        let named = patterns.iter().filter(|pattern| *pattern != "*");
        Ignored {
            patterns: named.map(|pattern| WildMatch::new(&plain(pattern))).collect(),
            unknown: patterns.iter().any(|pattern| pattern == "*"),
        }
    }

    fn matches(&self, column: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(&plain(column)))
    }
}

struct Columns {
    axes: [Option<usize>; 3],
    kind: Option<usize>,
    label: Option<usize>,
    cluster: Option<usize>,
    parameters: Vec<(usize, Parameter)>,
    /// They must be empty.
    unnamed: Vec<usize>,
}

impl Columns {
    /// `axes` names the columns of a position, if the table has one. The `needed` columns are never ignored.
    fn of(
        table: &Table,
        axes: &[&str],
        needed: &[Option<usize>],
        ignore: &[String],
        names: &mut Names,
    ) -> Result<Columns, String> {
        let ignored = Ignored::new(ignore);
        let is_read = |&(column, name): &(usize, &str)| needed.contains(&Some(column)) || !ignored.matches(name);
        let header: Vec<_> = table.header.fields().enumerate().filter(is_read).collect();
        let find = |name: &&str| header.iter().find(|entry| plain(entry.1) == *name).map(|entry| entry.0);
        let mut columns = Columns {
            axes: [0, 1, 2].map(|axis| axes.get(axis).and_then(find)),
            kind: KIND.iter().find_map(find),
            label: LABEL.iter().find_map(find),
            cluster: CLUSTER.iter().find_map(find),
            parameters: Vec::new(),
            unnamed: Vec::new(),
        };
        for (column, name) in header {
            if columns.axes.contains(&Some(column))
                || [columns.kind, columns.label, columns.cluster].contains(&Some(column))
            {
                continue;
            }
            if INDEX.contains(&plain(name).as_str()) {
                if column > 0 && name.is_empty() && !ignored.unknown {
                    columns.unnamed.push(column);
                }
                continue;
            }
            let refuse = |cause: String| table.report(&table.header, column, &cause);
            let repeated =
                || refuse(format!("the column `{name}` repeats another: remove one, or list it in `ignore`"));
            if [KIND, LABEL, CLUSTER, axes].concat().contains(&plain(name).as_str()) {
                return Err(repeated());
            }
            match parameter_named(name, names) {
                Some(parameter) if columns.parameters.iter().any(|earlier| earlier.1 == parameter) => {
                    return Err(repeated());
                }
                Some(parameter) => columns.parameters.push((column, parameter)),
                None if ignored.unknown => {}
                None => return Err(refuse(unknown_column(name, axes, names))),
            }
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
        let whole = |column: Option<usize>| {
            column.filter(|&column| !row.get(column).is_empty()).map(|column| table.whole(row, column)).transpose()
        };
        cell.label = whole(self.label)?;
        cell.cluster = whole(self.cluster)?;
        Ok(cell)
    }
}

/// A column `custom.NAME` declares that name.
fn parameter_named(name: &str, names: &mut Names) -> Option<Parameter> {
    let paths = Parameter::all_paths(names);
    let alike =
        paths.iter().find(|path| *path == name).or_else(|| paths.iter().find(|path| plain(path) == plain(name)));
    let path = match (alike, name.split_once('.')) {
        (Some(path), _) => path.clone(),
        (None, Some((group, rest))) => format!("{}.{rest}", group.to_lowercase()),
        (None, None) => name.into(),
    };
    let parameter = Parameter::find(&path, names)?;
    names.custom.extend(path.strip_prefix("custom.").map(String::from));
    Some(parameter)
}

fn unknown_column(name: &str, axes: &[&str], names: &Names) -> String {
    let paths = Parameter::all_paths(names);
    let valid = paths.iter().map(String::as_str).chain(axes.iter().copied()).chain(["kind", "label", "cluster"]);
    format!(
        "{}\nTo pass over it, give the placement `ignore: [{}]`, or `ignore: [\"*\"]` for all unknown columns",
        unknown("column", name, valid),
        quoted(name)
    )
}

impl CellTable<'_> {
    /// Cells at `scale * position + offset`.
    pub fn positioned(
        &self,
        scale: [f64; 3],
        offset: [f64; 3],
        space: &Space,
        names: &mut Names,
    ) -> Result<Vec<ListedCell>, String> {
        let has_positions = |row: &Row| row.find(&["x"]).is_some() && row.find(&["y"]).is_some();
        let table = Table::read(self.file, self.text, "a header with the columns `x` and `y`", has_positions)?;
        let needed = AXIS_NAMES.map(|axis| table.header.find(&[axis]));
        let columns = Columns::of(&table, &AXIS_NAMES, &needed[..space.axes], self.ignore, names)?;
        if space.axes == 3 && columns.axes[2].is_none() {
            return Err(table.report(&table.header, 0, "a lattice in three dimensions needs a column `z`"));
        }
        table.each(|row| {
            let mut centre = [0.0; 3];
            for (axis, column) in columns.axes.into_iter().enumerate() {
                let Some(column) = column else { continue };
                if axis < space.axes {
                    let at = table.required(row, column)? * scale[axis] + offset[axis];
                    centre[axis] = on_lattice(at, axis, space).map_err(|cause| table.report(row, column, &cause))?;
                } else if table.number(row, column)?.is_some_and(|z| z != 0.0) {
                    return Err(table.report(row, column, "`z` must be 0 on a lattice in two dimensions"));
                }
            }
            Ok(ListedCell { centre: Some(centre), ..columns.cell(&table, row, self.usual_kind, names)? })
        })
    }

    /// What the table says of each label of an image.
    pub fn by_label(
        &self,
        in_image: impl Fn(i64) -> bool,
        names: &mut Names,
    ) -> Result<BTreeMap<i64, ListedCell>, String> {
        let has_labels = |row: &Row| row.find(LABEL).is_some();
        let table = Table::read(self.file, self.text, "a header with the column `label`", has_labels)?;
        // With both `label` and `id`, either may be the one to ignore.
        let ignored = Ignored::new(self.ignore);
        let kept = LABEL.iter().filter(|name| !ignored.matches(name)).find_map(|name| table.header.find(&[name]));
        let column = kept.or(table.header.find(LABEL)).expect("the header was found by it");
        let columns = Columns::of(&table, &[], &[Some(column)], self.ignore, names)?;
        let mut cells = BTreeMap::new();
        table.each(|row| {
            let label = table.whole(row, column)?;
            if !in_image(label) {
                return Err(table.report(row, column, &format!("the image has no label {label}")));
            }
            match cells.insert(label, columns.cell(&table, row, self.usual_kind, names)?) {
                Some(_) => Err(table.report(row, column, &format!("the label {label} has two rows"))),
                None => Ok(()),
            }
        })?;
        Ok(cells)
    }
}

fn on_lattice(at: f64, axis: usize, space: &Space) -> Result<f64, String> {
    let size = space.extent()[axis];
    if space.periodic[axis] && at.is_finite() {
        Ok(at.rem_euclid(size))
    } else if (-0.5..=size).contains(&at) {
        Ok(at)
    } else {
        Err(format!(
            "{} = {at} lies outside the lattice (0 to {}); see `scale` and `offset`",
            AXIS_NAMES[axis],
            brief(size)
        ))
    }
}
