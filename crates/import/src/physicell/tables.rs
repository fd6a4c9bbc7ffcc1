//! PhysiCell's CSV files: the rules, and the cells' positions.

use indexmap::IndexSet;
use morula_base::space::AXIS_NAMES;
use morula_scene::files::table::{Row, Table, as_text};
use morula_scene::syntax::{Effect, Placement, Rule};

use super::Converter;
use crate::layout::number;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::Element;

const RULE: &str =
    "rows of kind, signal, increases or decreases, behaviour, saturation, half maximum, power and applies to dead";

/// A file of cells that is being read.
struct CellFile<'a> {
    source: &'a Source,
    table: &'a Table<'a>,
    header: Option<&'a Row>,
    /// The parameters that its columns have set so far.
    paths: IndexSet<String>,
}

impl Converter<'_> {
    fn file(&self, element: Element) -> Result<Source, String> {
        let folder = element.child("folder").map_or(".".into(), Element::text);
        let name = element.required("filename")?.text();
        if element
            .attribute("format")
            .or(element.attribute("type"))
            .is_some_and(|format| !format.eq_ignore_ascii_case("csv"))
        {
            return Err(element.refusal("only CSV files can be imported here"));
        }
        element.dismiss();
        self.xml.source.beside(&format!("{folder}/{name}")).map_err(|cause| element.refusal(&cause))
    }

    pub(super) fn rules(&mut self, root: Element) -> Result<(), String> {
        for ruleset in root.all_in("cell_rules/rulesets", "ruleset") {
            if ruleset.if_enabled(false)?.is_none() {
                continue;
            }
            let source = self.file(ruleset)?;
            if source.text.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with("//")) {
                continue;
            }
            let is_rule = |row: &Row| {
                row.width() >= 5
                    && !row.is_comment()
                    && row.fields().any(|field| field.starts_with(|c: char| c.is_ascii_digit()))
            };
            let table = Table::read_headless(&source.name, &source.text, RULE, is_rule)?;
            table.rows.iter().try_for_each(|row| self.rule(&table, row, source.place(row.start)))?;
        }
        Ok(())
    }

    fn rule(&mut self, table: &Table, row: &Row, place: String) -> Result<(), String> {
        if row.width() != 8 {
            return Err(table.report(row, 0, &format!("this row has {} values; expected {RULE}", row.width())));
        }
        let effect = match row.get(2).to_lowercase().as_str() {
            "increases" => Effect::Increases,
            "decreases" => Effect::Decreases,
            _ => return Err(table.report(row, 2, "expected `increases` or `decreases`")),
        };
        let saturation = table.required(row, 4)?;
        let half_max = table.required(row, 5)?;
        let power = table.required(row, 6)?;
        let (Some(index), Some(signal)) = (self.definitions.get_index_of(row.get(0)), self.signal(row.get(1))) else {
            let cause = if self.definitions.contains_key(row.get(0)) {
                format!("the signal `{}` has no counterpart", row.get(1))
            } else {
                format!("no definition is named `{}`", row.get(0))
            };
            self.draft.note(Note::LeftOut, place, format!("a rule on `{}`: {cause}", row.get(3)));
            return Ok(());
        };
        let Some(target) = self.behaviour(index, row.get(3), false, &place) else { return Ok(()) };
        if table.number(row, 7).is_ok_and(|flag| flag == Some(1.0)) {
            self.draft.note(Note::Differs, place, "the rule applies to living cells only, since dead ones are gone");
        }
        self.draft.scene.kinds[index].rules.push(Rule::Hill {
            effect,
            saturation: target.convert(saturation).into(),
            half_max: signal.convert(half_max).into(),
            power: (power / signal.power).into(),
            parameter: target.path,
            signal: signal.path,
        });
        Ok(())
    }

    /// Converts the cells into a CSV of our own, in sites and with our parameters.
    pub(super) fn positions(&mut self, element: Element) -> Result<(), String> {
        let source = self.file(element)?;
        let wanted = "a header that starts with x,y,z,type, or rows of x, y, z and a definition's ID";
        let is_numeric = |row: &Row| row.get(0).replace(',', ".").parse::<f64>().is_ok();
        let is_first = |row: &Row| row.width() >= 4 && (row.get(0).eq_ignore_ascii_case("x") || is_numeric(row));
        let table = Table::read_headless(&source.name, &source.text, wanted, is_first)?;
        let header = Some(&table.header).filter(|header| !is_numeric(header));
        let mut file = CellFile { source: &source, table: &table, header, paths: IndexSet::new() };
        let mut rows = Vec::new();
        for row in table.rows.iter().skip(usize::from(header.is_some())) {
            rows.extend(self.cell(&mut file, row)?);
        }

        let own_columns = AXIS_NAMES[..self.units.dimensions].iter().chain(&["kind"]);
        rows.insert(0, own_columns.map(|name| name.to_string()).chain(file.paths).collect());
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for row in rows {
            writer.write_record(row).expect("a vector takes any length");
        }
        let path = self.draft.attach("cells", "csv", writer.into_inner().expect("a vector takes any length"));
        let placement = Placement::Csv { path, kind: None, scale: None, offset: None, links: None, ignore: Vec::new() };
        self.draft.scene.cells.insert(0, placement);
        Ok(())
    }

    /// A row as our fields; `None` if it is left out.
    fn cell(&mut self, file: &mut CellFile, row: &Row) -> Result<Option<Vec<String>>, String> {
        let id = file.table.number(row, 3).ok().flatten();
        let by_id = || self.definitions.values().position(|definition| id.is_some() && definition.id == id);
        let Some(index) = file.header.and_then(|_| self.definitions.get_index_of(row.get(3))).or_else(by_id) else {
            file.table.required(row, 0)?;
            let what = format!("a cell of `{}`, which no definition is", row.get(3));
            self.draft.note(Note::LeftOut, file.source.place(row.start), what);
            return Ok(None);
        };
        let mut position = Vec::new();
        for axis in 0..self.units.dimensions {
            position.push((file.table.required(row, axis)? - self.units.origin[axis]) / self.units.site - 0.5);
        }
        if position.iter().zip(self.units.size).any(|(at, size)| !(-0.5..=size - 0.5).contains(at)) {
            self.draft.note(Note::LeftOut, file.source.place(row.start), "a cell outside the domain");
            return Ok(None);
        }
        let mut fields: Vec<String> = position.into_iter().map(number).collect();
        fields.push(as_text(&self.draft.scene.kinds.keys()[index]).into());
        let values = self.cell_values(file, row, index)?;
        fields.extend(values.into_iter().map(|value| value.map_or(String::new(), number)));
        Ok(Some(fields))
    }

    /// What a row gives for each of the file's `paths`.
    fn cell_values(&mut self, file: &mut CellFile, row: &Row, index: usize) -> Result<Vec<Option<f64>>, String> {
        let mut values: Vec<Option<f64>> = Vec::new();
        for column in 4..row.width() {
            let is_skipped = row.get(column).is_empty() || row.get(column).starts_with(['s', 'S']);
            if is_skipped {
                continue;
            }
            let Some(name) = file.header.map(|header| header.get(column)).filter(|name| !name.is_empty()) else {
                self.draft.note(Note::LeftOut, file.source.place(row.start), "a value in a column without a name");
                continue;
            };
            let Some(target) = self.behaviour(index, name, true, &file.source.place(file.table.header.start)) else {
                continue;
            };
            let value = target.convert(file.table.required(row, column)?);
            let (slot, _) = file.paths.insert_full(target.path);
            values.resize(values.len().max(slot + 1), None);
            // Apoptosis and necrosis share a parameter, and each has brought the other's usual rate along.
            let usual_rates = self.definitions[index].death.iter().sum::<f64>() * self.units.step;
            values[slot] = Some(values[slot].map_or(value, |other| (other + value - usual_rates).max(0.0)));
        }
        Ok(values)
    }
}
