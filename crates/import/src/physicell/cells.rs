//! The cells that a PhysiCell model starts with.

use indexmap::IndexSet;
use morula_base::space::AXIS_NAMES;
use morula_scene::files::table::{Row, Table, as_text};
use morula_scene::syntax::Placement;

use super::behaviours::{Behaviour, Dictionary};
use super::kinds::Homes;
use super::{Model, file_named};
use crate::draft::Draft;
use crate::layout::number;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::{Element, Xml};

const TYPE: &[&str] = &["type", "cell type", "celltype", "kind"];
const WANTED: &str = "a header with the columns x, y, z and type, or rows of x, y, z and a definition's ID";

pub struct ListedCell {
    definition: usize,
    /// In sites.
    position: Vec<f64>,
    values: Vec<(Behaviour, f64)>,
}

struct Reader<'a> {
    source: &'a Source,
    table: &'a Table<'a>,
    header: Option<&'a Row>,
    axes: [Option<usize>; 3],
    kind: usize,
    behaviours: &'a Dictionary<Behaviour>,
    model: &'a mut Model,
    draft: &'a mut Draft,
}

pub fn read(
    xml: &Xml,
    behaviours: &Dictionary<Behaviour>,
    model: &mut Model,
    draft: &mut Draft,
) -> Result<Vec<ListedCell>, String> {
    let Some(element) = xml.root().enabled_child("initial_conditions/cell_positions", false)? else {
        return Ok(Vec::new());
    };
    let source = &file_named(xml, element)?;
    if source.text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let is_header = |row: &Row| row.width() >= 3 && row.find(&["x"]).is_some() && row.find(&["y"]).is_some();
    let is_cell = |row: &Row| row.width() >= 4 && row.get(0).replace(',', ".").parse::<f64>().is_ok();
    let table = &Table::read_headless(&source.name, &source.text, WANTED, |row| is_header(row) || is_cell(row))?;
    let header = Some(&table.header).filter(|row| is_header(row));
    let axes = header.map_or([0, 1, 2].map(Some), |header| AXIS_NAMES.map(|axis| header.find(&[axis])));
    let is_as_usual = axes == [0, 1, 2].map(Some);
    let kind = header.and_then(|header| header.find(TYPE)).or(is_as_usual.then_some(3));
    let Some(kind) = kind.filter(|_| !axes[..model.units.dimensions].contains(&None)) else {
        return Err(table.report(&table.header, 0, &format!("expected {WANTED}")));
    };
    if !is_as_usual || kind != 3 {
        let why = "the columns go by their names here; PhysiCell takes the first four as x, y, z and type";
        draft.note(Note::Differs, source.place(table.header.start), why);
    }
    let mut reader = Reader { source, table, header, axes, kind, behaviours, model, draft };
    let rows = table.rows.iter().filter(|row| header.is_none_or(|header| !row.fields().eq(header.fields())));
    rows.filter_map(|row| reader.cell(row).transpose()).collect()
}

impl Reader<'_> {
    fn leave_out(&mut self, row: &Row, what: impl Into<String>) {
        self.draft.note(Note::LeftOut, self.source.place(row.start), what);
    }

    /// `None` if it is left out.
    fn cell(&mut self, row: &Row) -> Result<Option<ListedCell>, String> {
        let units = &self.model.units;
        let mut position = Vec::new();
        for (&column, origin) in self.axes[..units.dimensions].iter().flatten().zip(units.origin) {
            position.push((self.table.required(row, column)? - origin) / units.site - 0.5);
        }
        if position.iter().zip(units.size).any(|(at, size)| !(-0.5..=size - 0.5).contains(at)) {
            self.leave_out(row, "a cell outside the domain");
            return Ok(None);
        }
        let Some(definition) = self.definition(row) else {
            self.leave_out(row, format!("a cell of `{}`, which no definition is", row.get(self.kind)));
            return Ok(None);
        };
        Ok(Some(ListedCell { definition, position, values: self.values(row, definition)? }))
    }

    fn definition(&self, row: &Row) -> Option<usize> {
        let by_id = || {
            let id = self.table.number(row, self.kind).ok()??;
            self.model.definitions.iter().position(|definition| definition.id == id)
        };
        self.header.and_then(|_| self.model.names.get_index_of(row.get(self.kind))).or_else(by_id)
    }

    fn values(&mut self, row: &Row, definition: usize) -> Result<Vec<(Behaviour, f64)>, String> {
        let mut values = Vec::new();
        for (column, field) in row.fields().enumerate() {
            let is_skipped = field.is_empty() || field.starts_with(['s', 'S']);
            if is_skipped || column == self.kind || self.axes.contains(&Some(column)) {
                continue;
            }
            let Some(name) = self.header.map(|header| header.get(column)).filter(|name| !name.is_empty()) else {
                // A first column without a name numbers the rows.
                if column > 0 {
                    self.leave_out(row, "a value in a column without a name");
                }
                continue;
            };
            let place = self.source.place(self.table.header.start);
            let Some(behaviour) = self.behaviours.find_initial(name, definition, &place, self.draft) else { continue };
            let value = self.table.required(row, column)?;
            values.push((behaviour, behaviour.admit(value, || self.source.place(row.start), self.draft)));
            self.model.definitions[definition].variations.entry(behaviour).or_default().column = Some(place);
        }
        Ok(values)
    }
}

pub fn write(
    root: Element,
    listed: Vec<ListedCell>,
    model: &Model,
    homes: &[Homes],
    draft: &mut Draft,
) -> Result<(), String> {
    if !listed.is_empty() {
        let path = draft.attach("cells", "csv", table(listed, model, homes));
        let placement = Placement::Csv { path, kind: None, scale: None, offset: None, links: None, ignore: Vec::new() };
        draft.scene.cells.push(placement);
    }
    if let Some(element) = root.child("user_parameters/number_of_cells") {
        element.dismiss();
        let count = element.number()?;
        if count > 0.0 {
            draft.note(Note::Chosen, element.place(), "this many cells of each kind are scattered, as in the template");
        }
        for definition in (0..model.definitions.len()).filter(|_| count > 0.0) {
            draft.scatter(model.kind_name(definition), count);
        }
    }
    if draft.scene.cells.is_empty() {
        let why = "the settings place no cells: add the placements that the model's C++ makes";
        draft.note(Note::LeftOut, root.place(), why);
    }
    Ok(())
}

/// A CSV file of our own, in sites and with our parameters.
fn table(listed: Vec<ListedCell>, model: &Model, homes: &[Homes]) -> Vec<u8> {
    let own_columns = AXIS_NAMES[..model.units.dimensions].iter().chain(&["kind"]);
    let mut columns: IndexSet<String> = own_columns.map(|name| name.to_string()).collect();
    let mut rows = Vec::new();
    for ListedCell { definition, position, values } in listed {
        let mut row: Vec<String> = position.into_iter().map(number).collect();
        row.push(as_text(&model.kind_name(definition)).into());
        for (behaviour, value) in values {
            let is_wanted = model.definitions[definition].responses(behaviour).is_empty();
            let Some(home) = homes[definition].get(&behaviour).filter(|_| is_wanted) else { continue };
            let (column, _) = columns.insert_full(home.path.clone());
            row.resize(row.len().max(column + 1), String::new());
            row[column] = number(home.convert(value));
        }
        rows.push(row);
    }
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in [Vec::from_iter(columns)].into_iter().chain(rows) {
        writer.write_record(row).expect("a vector takes any length");
    }
    writer.into_inner().expect("a vector takes any length")
}
