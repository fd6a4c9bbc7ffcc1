//! PhysiCell's files of rules.

use morula_scene::files::table::{Row, Table};
use morula_scene::syntax::Effect;

use super::behaviours::{Behaviour, Dictionary};
use super::definitions::Definition;
use super::signals::{self, Signal};
use super::{Model, file_named};
use crate::draft::Draft;
use crate::notes::Note;
use crate::xml::Xml;

const RULE: &str =
    "rows of kind, signal, increases or decreases, behaviour, saturation, half maximum, power and applies to dead";

/// One row, but for its definition and behaviour.
#[derive(Clone)]
pub struct Response {
    pub signal: Signal,
    pub effect: Effect,
    pub saturation: f64,
    pub half_max: f64,
    pub power: f64,
    pub applies_to_dead: bool,
    pub place: String,
}

struct Reader<'a> {
    behaviours: &'a Dictionary<Behaviour>,
    signals: Dictionary<Signal>,
    model: &'a mut Model,
    draft: &'a mut Draft,
}

pub fn read(xml: &Xml, behaviours: &Dictionary<Behaviour>, model: &mut Model, draft: &mut Draft) -> Result<(), String> {
    let mut reader = Reader { behaviours, signals: signals::dictionary(model), model, draft };
    for ruleset in xml.root().all_in("cell_rules/rulesets", "ruleset") {
        if ruleset.if_enabled(false)?.is_none() {
            continue;
        }
        let source = file_named(xml, ruleset)?;
        let is_blank = |line: &str| line.trim_matches([' ', '\t', ',', ';']).is_empty();
        if source.text.lines().all(|line| is_blank(line) || line.trim_start().starts_with("//")) {
            let why = "this file of rules is enabled, but empty: it has no rules";
            reader.draft.note(Note::LeftOut, source.place(0), why);
            continue;
        }
        let has_number = |row: &Row| row.fields().any(|field| field.starts_with(|c: char| c.is_ascii_digit()));
        let is_rule = |row: &Row| row.width() >= 5 && !row.is_comment() && has_number(row);
        let table = Table::read_headless(&source.name, &source.text, RULE, is_rule)?;
        table.rows.iter().try_for_each(|row| reader.rule(&table, row, source.place(row.start)))?;
    }
    model.definitions.iter_mut().for_each(share_saturations);
    Ok(())
}

impl Reader<'_> {
    fn rule(&mut self, table: &Table, row: &Row, place: String) -> Result<(), String> {
        if row.width() != 8 {
            return Err(table.report(row, 0, &format!("this row has {} values; expected {RULE}", row.width())));
        }
        let effect = self.effect(table, row, &place)?;
        let saturation = table.required(row, 4)?;
        let half_max = above_zero(table, row, 5)?;
        let power = above_zero(table, row, 6)?;
        // PhysiCell reads a word, even `true`, as 0.
        let applies_to_dead = table.number(row, 7).is_ok_and(|flag| flag.is_some_and(|flag| flag != 0.0));
        let signal = self.signals.meaning(row.get(1), &place, self.draft);
        let mut leave_out = |cause: String| {
            self.draft.note(Note::LeftOut, place.clone(), format!("a rule on `{}`: {cause}", row.get(3)))
        };
        let Some(definition) = self.model.names.get_index_of(row.get(0)) else {
            leave_out(format!("no definition is named `{}`", row.get(0)));
            return Ok(());
        };
        let Some(signal) = signal else {
            leave_out(format!("the signal `{}` has no counterpart", row.get(1)));
            return Ok(());
        };
        if signal == Signal::Silent {
            leave_out(format!("as in PhysiCell 1.14.2, the signal `{}` is always 0", row.get(1)));
        }
        let Some(behaviour) = self.behaviours.find(row.get(3), definition, &place, self.draft) else { return Ok(()) };
        let saturation = behaviour.admit(saturation, || place.clone(), self.draft);
        let response = Response { signal, effect, saturation, half_max, power, applies_to_dead, place };
        self.model.definitions[definition].variations.entry(behaviour).or_default().responses.push(response);
        Ok(())
    }

    fn effect(&mut self, table: &Table, row: &Row, place: &str) -> Result<Effect, String> {
        let written = row.get(2);
        match written.to_lowercase().as_str() {
            "decreases" => Ok(Effect::Decreases),
            "increases" => {
                if written != "increases" {
                    let why = format!("`{written}` increases here, but PhysiCell takes it for `decreases`");
                    self.draft.note(Note::Differs, place.into(), why);
                }
                Ok(Effect::Increases)
            }
            _ => Err(table.report(row, 2, "expected `increases` or `decreases`")),
        }
    }
}

fn above_zero(table: &Table, row: &Row, column: usize) -> Result<f64, String> {
    let value = table.required(row, column)?;
    if value > 0.0 { Ok(value) } else { Err(table.report(row, column, "this must be above 0")) }
}

/// A behaviour has one highest and one lowest value. Each is at least as far out as the base if a rule goes the other way.
fn share_saturations(definition: &mut Definition) {
    for (behaviour, variation) in &mut definition.variations {
        let base = definition.values.get(behaviour).copied().unwrap_or(behaviour.usual());
        let towards = |effect: Effect| {
            variation.responses.iter().map(move |one| if one.effect == effect { one.saturation } else { base })
        };
        let highest = towards(Effect::Increases).fold(f64::MIN, f64::max);
        let lowest = towards(Effect::Decreases).fold(f64::MAX, f64::min);
        for response in &mut variation.responses {
            response.saturation = if response.effect == Effect::Increases { highest } else { lowest };
        }
    }
}
