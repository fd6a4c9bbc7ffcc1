//! PhysiCell's CSV files: the rules, and the cells' positions.

use indexmap::IndexSet;
use morula_scene::files::table::as_text;
use morula_scene::files::table::{Row, Table};
use morula_scene::quoted;

use super::Converter;
use crate::Source;
use crate::draft::{Note, allowed, number};
use crate::xml::Element;

const RULE: &str =
    "rows of kind, signal, increases or decreases, behaviour, saturation, half maximum, power and applies to dead";

impl Converter<'_> {
    fn file(&self, element: Element) -> Result<Source, String> {
        let (folder, name) =
            (element.child("folder").map_or(".".into(), Element::text), element.required("filename")?.text());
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
        for ruleset in root.child("cell_rules/rulesets").map_or(Vec::new(), |sets| sets.all("ruleset")) {
            let Some(source) = ruleset.if_enabled(false)?.map(|ruleset| self.file(ruleset)).transpose()? else {
                continue;
            };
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
            "increases" => "Increases",
            "decreases" => "Decreases",
            _ => return Err(table.report(row, 2, "expected `increases` or `decreases`")),
        };
        let (saturation, half_max, power) = (table.required(row, 4)?, table.required(row, 5)?, table.required(row, 6)?);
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
        let [saturation, half_max, power] =
            [target.convert(saturation), signal.convert(half_max), power / signal.power].map(number);
        let (parameter, signal) = (quoted(&target.path), quoted(&signal.path));
        let rule = format!(
            "Hill(parameter: {parameter}, signal: {signal}, effect: {effect}, saturation: {saturation}, half_max: {half_max}, power: {power})"
        );
        self.draft.kinds[index].push("rules", rule);
        Ok(())
    }

    /// Converts the cells into a CSV of our own, in sites and with our parameters.
    pub(super) fn positions(&mut self, element: Element) -> Result<(), String> {
        let (source, wanted) =
            (self.file(element)?, "a header that starts with x,y,z,type, or rows of x, y, z and a definition's ID");
        let is_numeric = |row: &Row| row.get(0).replace(',', ".").parse::<f64>().is_ok();
        let is_first = |row: &Row| row.width() >= 4 && (row.get(0).eq_ignore_ascii_case("x") || is_numeric(row));
        let table = Table::read_headless(&source.name, &source.text, wanted, is_first)?;
        let (header, units) = (Some(&table.header).filter(|header| !is_numeric(header)), self.units);
        let (mut paths, mut cells) = (IndexSet::new(), Vec::new());
        for row in table.rows.iter().skip(usize::from(header.is_some())) {
            let place = || source.place(row.start);
            let id = table.number(row, 3).ok().flatten();
            let by_id = || self.definitions.values().position(|definition| id.is_some() && definition.id == id);
            let Some(index) = header.and_then(|_| self.definitions.get_index_of(row.get(3))).or_else(by_id) else {
                table.required(row, 0)?;
                self.draft.note(Note::LeftOut, place(), format!("a cell of `{}`, which no definition is", row.get(3)));
                continue;
            };
            let position = (0..units.dimensions)
                .map(|axis| Ok((table.required(row, axis)? - units.origin[axis]) / units.site - 0.5));
            let position = position.collect::<Result<Vec<f64>, String>>()?;
            if position.iter().zip(units.size).any(|(at, size)| !(-0.5..=size - 0.5).contains(at)) {
                self.draft.note(Note::LeftOut, place(), "a cell outside the domain");
                continue;
            }
            let mut values = Vec::new();
            for column in (4..row.width())
                .filter(|&column| !row.get(column).is_empty() && !row.get(column).starts_with(['s', 'S']))
            {
                let Some(name) = header.map(|header| header.get(column)).filter(|name| !name.is_empty()) else {
                    self.draft.note(Note::LeftOut, place(), "a value in a column without a name");
                    continue;
                };
                if let Some(target) = self.behaviour(index, name, true, &source.place(table.header.start)) {
                    let value = target.convert(table.required(row, column)?);
                    let slot = paths.insert_full(target.path).0;
                    values.resize(values.len().max(slot + 1), None::<f64>);
                    // Apoptosis and necrosis share a parameter, and each has brought the other's usual rate along.
                    values[slot] = Some(values[slot].map_or(value, |other| {
                        (other + value - self.definitions[index].death.iter().sum::<f64>() * units.step).max(0.0)
                    }));
                }
            }
            cells.push((position, index, values));
        }
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let mut rows = vec![
            ["x", "y", "z"][..units.dimensions]
                .iter()
                .chain(&["kind"])
                .map(|name| name.to_string())
                .chain(paths)
                .collect::<Vec<_>>(),
        ];
        for (position, index, values) in cells {
            let kind =
                self.definitions.get_index(index).map_or(String::new(), |entry| as_text(&allowed(entry.0)).into());
            rows.push(
                position
                    .into_iter()
                    .map(number)
                    .chain([kind])
                    .chain(values.into_iter().map(|value| value.map_or(String::new(), number)))
                    .collect(),
            );
        }
        rows.iter().for_each(|row| writer.write_record(row).expect("a vector takes any length"));
        let name = self.draft.attach(
            "cells",
            "csv",
            String::from_utf8_lossy(&writer.into_inner().expect("a vector takes any length")).into(),
        );
        self.draft.cells.insert(0, format!("Csv(path: {name})"));
        Ok(())
    }
}
