//! PhysiCell's cell cycles and asymmetric divisions.

use std::collections::BTreeMap;

use morula_scene::model::names::unknown;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::Cut;

use super::Converter;
use super::definitions::Definition;
use super::lineage::Lineage;
use crate::draft::allowed;
use crate::notes::Note;

#[derive(Clone, Copy)]
pub struct Phase {
    /// Per minute.
    pub rate: f64,
    pub is_timer: bool,
}

impl Converter<'_> {
    pub(super) fn cycle(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let mut phases = BTreeMap::new();
        let mut code = None;
        for cycle in lineage.layers("phenotype/cycle", false) {
            cycle.attribute("name");
            if cycle.attribute("code") != code {
                code = cycle.attribute("code");
                phases.clear();
            }
            let timings =
                [("phase_transition_rates", "rate"), ("transition_rates", "rate"), ("phase_durations", "duration")];
            for element in timings.into_iter().flat_map(|(list, tag)| cycle.all_in(list, tag)) {
                element.attribute("end_index");
                let start = element.number_of("start_index")?.or(element.number_of("index")?).unwrap_or(0.0);
                let rate = if element.tag() == "rate" { element.number()? } else { 1.0 / element.number()? };
                if rate < 0.0 {
                    return Err(element.refusal("a phase's rate or duration cannot be negative"));
                }
                phases.insert(
                    start as u8,
                    Phase { rate: rate.min(1e9), is_timer: element.flag("fixed_duration", false)? },
                );
            }
        }
        let definition = &mut self.definitions[index];
        definition.phases = phases.into_values().collect();
        definition.rate_phase = definition.phases.iter().position(|phase| !phase.is_timer || phase.rate == 0.0);
        if let Some(cycle) = lineage.find("phenotype/cycle").filter(|_| definition.phases.is_empty()) {
            self.draft.note(
                Note::LeftOut,
                cycle.place(),
                "this cycle's rates are PhysiCell's built-in ones, not in the file: the kind does not divide",
            );
        }
        Ok(())
    }

    /// Once rules and draws have said which phase they act on.
    pub(super) fn write_cycles(&mut self) {
        for (index, Definition { phases, rate_phase, place, .. }) in self.definitions.values().enumerate() {
            if phases.is_empty() {
                continue;
            }
            let others = || phases.iter().enumerate().filter(|phase| Some(phase.0) != *rate_phase).map(|phase| phase.1);
            let minutes: f64 = others().map(|phase| 1.0 / phase.rate).sum();
            let kind = &mut self.draft.scene.kinds[index];
            kind.cut = Cut::Random;
            if minutes > 0.0 {
                kind.set(Group::Division, "min_age", (minutes / self.units.step).min(4e9));
            }
            if let Some(phase) = *rate_phase {
                kind.set(Group::Division, "rate", phases[phase].rate * self.units.step);
            }
            if others().any(|phase| !phase.is_timer)
                || rate_phase.is_some_and(|phase| phases[phase].is_timer && phases[phase].rate > 0.0)
            {
                self.draft.note(
                    Note::Differs,
                    place.clone(),
                    "the cycle keeps its mean length, as one timer and one random phase",
                );
            }
        }
    }

    pub(super) fn fates(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let own = self.definitions.get_index(index).map_or(String::new(), |entry| entry.0.clone());
        for (form, tag, attributes) in [
            ("standard", "asymmetric_division_probability", None),
            ("extended", "extended_asymmetric_division_probability", Some(["name1", "name2"])),
        ] {
            let Some(block) = lineage.find_declared(&format!("phenotype/cycle/{form}_asymmetric_division")) else {
                continue;
            };
            if block.if_enabled(false)?.is_none() {
                continue;
            }
            for entry in block.all(tag) {
                let names = match attributes {
                    Some([first, second]) => [entry.named(first)?, entry.named(second)?],
                    None => [own.as_str(), entry.named("name")?],
                };
                let value = entry.number()?;
                match names.into_iter().find(|name| !self.definitions.contains_key(*name)) {
                    None => {
                        let pair = self.pair(names[0], names[1]);
                        self.draft.scene.kinds[index].set(Group::Fates, &pair, value);
                    }
                    Some(stranger) if value != 0.0 => {
                        return Err(entry.refusal(&unknown("cell definition", stranger, self.definitions.keys())));
                    }
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    /// A pair of definitions as a key of `fates`, in one order.
    pub(super) fn pair(&self, a: &str, b: &str) -> String {
        let mut pair = [a, b];
        pair.sort_by_key(|name| self.definitions.get_index_of(*name));
        pair.map(allowed).join("/")
    }
}
