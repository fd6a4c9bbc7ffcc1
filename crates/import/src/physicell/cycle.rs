//! PhysiCell's cell cycles and asymmetric divisions.

use morula_scene::model::names::unknown;

use super::Model;
use super::behaviours::Behaviour;
use super::definitions::Definition;
use crate::xml::Element;

#[derive(Clone, Copy)]
pub struct Phase {
    /// That of leaving it.
    pub rate: f64,
    pub is_timer: bool,
}

impl Phase {
    pub const fn timer(duration: f64) -> Phase {
        Phase { rate: 1.0 / duration, is_timer: true }
    }

    const fn random(rate: f64) -> Phase {
        Phase { rate, is_timer: false }
    }
}

/// The phases follow each other in a ring. From the second to the one that ends in division, the cell grows to twice its size.
pub struct Cycle {
    codes: &'static [&'static str],
    phases: &'static [Phase],
    pub divides_after: usize,
}

const fn cycle(codes: &'static [&'static str], phases: &'static [Phase], divides_after: usize) -> Cycle {
    Cycle { codes, phases, divides_after }
}

/// With their built-in rates, per minute. The first, advanced Ki67, is that of a definition which names none.
pub static CYCLES: [Cycle; 5] = [
    cycle(&["0"], &[Phase::random(1.0 / 217.2), Phase::timer(780.0), Phase::timer(150.0)], 1),
    cycle(&["1", "7"], &[Phase::random(1.0 / 275.4), Phase::timer(930.0)], 1),
    cycle(&["2"], &[Phase::random(0.00324), Phase::random(0.00208), Phase::random(0.00333)], 2),
    cycle(&["5", "3", "4"], &[Phase::random(0.00072)], 0),
    cycle(&["6"], &[Phase::random(0.00335), Phase::random(0.00208), Phase::random(0.00417), Phase::random(0.0167)], 3),
];

impl Definition {
    /// The same cycle as the parent's keeps the parent's rates, but which phases are timers is built in again.
    pub fn choose_cycle(&mut self, cycle: &'static Cycle) {
        if self.timers.is_empty() || self.cycle.codes != cycle.codes {
            self.values.retain(|behaviour, _| !matches!(behaviour, Behaviour::Exit(_)));
            let rates = cycle.phases.iter().enumerate().map(|(index, phase)| (Behaviour::Exit(index), phase.rate));
            self.values.extend(rates);
        }
        self.cycle = cycle;
        self.timers = cycle.phases.iter().map(|phase| phase.is_timer).collect();
    }
}

pub fn read(element: Element, definition: &mut Definition, model: &Model) -> Result<(), String> {
    // PhysiCell goes by the code alone.
    element.attribute("name");
    if let Some(code) = element.attribute("code").filter(|code| !code.is_empty()) {
        let cycle = CYCLES.iter().find(|cycle| cycle.codes.contains(&code));
        definition.choose_cycle(cycle.ok_or_else(|| element.refusal("a cycle's `code` is one of 0 to 7"))?);
    }
    for (index, phase) in phases(element, definition.timers.len())? {
        definition.values.insert(Behaviour::Exit(index), phase.rate);
        definition.timers[index] = phase.is_timer;
    }
    fates(element, definition, model)
}

/// The phases that a cycle or a death gives of its `count`, by index. Of two for one index the later counts.
pub fn phases(parent: Element, count: usize) -> Result<Vec<(usize, Phase)>, String> {
    let rates = parent.child("phase_transition_rates").or_else(|| parent.child("transition_rates"));
    let rates = rates.map_or(Vec::new(), |rates| rates.all("rate"));
    let phase = |element: Element| {
        element.attribute("end_index");
        let index = element.number_of("start_index")?.or(element.number_of("index")?).unwrap_or(0.0);
        if index.fract() != 0.0 || !(0.0..count as f64).contains(&index) {
            return Err(element.refusal(&format!("the phases here have the indices 0 to {}", count - 1)));
        }
        let value = element.number()?;
        if value < 0.0 {
            return Err(element.refusal("a phase's rate or duration cannot be negative"));
        }
        let rate = if element.tag().eq_ignore_ascii_case("rate") { value } else { 1.0 / (value + 1e-16) };
        Ok((index as usize, Phase { rate, is_timer: element.flag("fixed_duration", false)? }))
    };
    rates.into_iter().chain(parent.all_in("phase_durations", "duration")).map(phase).collect()
}

/// A block that is not enabled leaves what the parent had.
fn fates(cycle: Element, definition: &mut Definition, model: &Model) -> Result<(), String> {
    let standard = cycle.enabled_child("standard_asymmetric_division", false)?;
    let extended = cycle.enabled_child("extended_asymmetric_division", false)?;
    definition.is_asymmetric |= standard.is_some() || extended.is_some();
    let daughter = |entry: Element, attribute: &str| {
        let name = entry.named(attribute)?;
        match model.names.get_index_of(name) {
            None if entry.number()? != 0.0 => Err(entry.refusal(&unknown("cell definition", name, &model.names))),
            found => Ok(found),
        }
    };
    for entry in standard.into_iter().flat_map(|block| block.all("asymmetric_division_probability")) {
        if let Some(other) = daughter(entry, "name")? {
            definition.values.insert(Behaviour::Asymmetric(other), entry.number()?);
        }
    }
    for entry in extended.into_iter().flat_map(|block| block.all("extended_asymmetric_division_probability")) {
        if let (Some(a), Some(b)) = (daughter(entry, "name1")?, daughter(entry, "name2")?) {
            definition.values.insert(Behaviour::fate(a, b), entry.number()?);
        }
    }
    Ok(())
}
