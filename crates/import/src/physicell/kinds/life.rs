//! The cycle, changes of type, and death.

use morula_scene::model::parameter::Group;
use morula_scene::syntax::{CellAction, Cut, Trigger};

use super::{Corpse, Writer, assign, path_of};
use crate::notes::Note;
use crate::physicell::behaviours::Behaviour::*;
use crate::physicell::behaviours::Cause;
use crate::physicell::definitions::Definition;
use crate::physicell::term::Term;

/// The custom values for the index of a cell's phase, and its age when that began.
pub const PHASE: &str = "cycle phase";
const PHASE_START: &str = "phase start";
/// The share of their uptake that the dead go on with.
const UPTAKE_OF_THE_DEAD: f64 = 0.1;
const DEAD_COLOURS: [&str; 2] = ["#8a8f98", "#7a5230"];

enum Wait {
    Fixed(f64),
    /// Fixed, at one over a rate that varies.
    Inverse(Term),
    Random(Term),
}

/// What is left of a definition in its dead cells. A rule that applies to them starts from the value in life.
pub fn after_death(living: &Definition) -> Definition {
    let mut dead = living.clone();
    dead.variations.retain(|behaviour, variation| {
        variation.responses.retain(|response| response.applies_to_dead);
        behaviour.outlasts_death() && variation.is_ruled()
    });
    for (behaviour, value) in dead.values.iter_mut().filter(|entry| !dead.variations.contains_key(entry.0)) {
        match behaviour {
            Uptake(_) => *value *= UPTAKE_OF_THE_DEAD,
            SecretionTarget(_) | Custom(_) | Volume => {}
            _ => *value = 0.0,
        }
    }
    dead
}

impl Writer<'_> {
    pub(super) fn can_divide(&self) -> bool {
        self.cause.is_none() && self.definition.does(Exit(0))
    }

    pub(super) fn cycle(&mut self) {
        if !self.can_divide() {
            return;
        }
        self.note_instant_cycle();
        self.kind.cut = Cut::Random;
        let timers = &self.definition.timers;
        match (timers.as_slice(), self.fixed_wait(0)) {
            ([_], Some(duration)) => {
                let min_age = self.plan.model.units.duration(duration);
                self.kind.behaviours.entry(Group::Division).or_default().insert("min_age".into(), min_age);
            }
            ([false], None) => {
                // Unwritten, the rate would be infinite.
                self.kind.set(Group::Division, "rate", 0.0);
                let rate = self.spelt_out(Exit(0));
                self.set_rate(Group::Division, "rate", rate);
            }
            _ => self.phases(),
        }
    }

    /// No phase is shorter than one of PhysiCell's steps.
    fn fixed_wait(&self, phase: usize) -> Option<f64> {
        let shortest = self.plan.model.units.phenotype_step;
        let duration = 1.0 / self.definition.value(Exit(phase));
        let is_fixed = self.definition.timers[phase] || duration <= shortest;
        (is_fixed && !self.definition.varies(Exit(phase))).then_some(duration.clamp(shortest, 1e99))
    }

    fn note_instant_cycle(&mut self) {
        let phases = 0..self.definition.timers.len();
        let length: f64 = phases.map(|phase| 1.0 / self.definition.value(Exit(phase))).sum();
        if length < self.plan.model.units.phenotype_step {
            let why = "this cycle has a length of 0, or next to it: as in PhysiCell, each phase takes one `dt_phenotype`, \
                       so the cells soon fill the lattice. To stop division, give it a rate of 0";
            self.note(Note::Differs, why);
        }
    }

    /// A trigger ends each phase.
    fn phases(&mut self) {
        self.kind.set(Group::Division, "rate", 0.0);
        let present = self.declare(PHASE, 0.0);
        let elapsed = Term::named("age") - self.declare(PHASE_START, 0.0);
        let count = self.definition.timers.len();
        for phase in (0..count).filter(|&phase| self.definition.does(Exit(phase))) {
            let divides = phase == self.definition.cycle.divides_after;
            let next = Term::from(((phase + 1) % count) as f64);
            let start = if divides { 0.0.into() } else { Term::named("age") };
            let mut actions = vec![assign([(path_of(PHASE), next), (path_of(PHASE_START), start)])];
            actions.extend(divides.then_some(CellAction::Divide));
            let wait = match self.fixed_wait(phase) {
                Some(duration) => Wait::Fixed(duration),
                None if self.definition.timers[phase] => Wait::Inverse(self.held(Exit(phase))),
                None => Wait::Random(self.held(Exit(phase))),
            };
            let mut trigger = self.after(wait, elapsed.clone(), actions);
            let is_in_phase = format!("{present} == {phase}");
            trigger.when =
                Some(trigger.when.map_or(is_in_phase.clone(), |is_due| format!("{is_in_phase} and {is_due}")));
            self.kind.triggers.push(trigger);
        }
    }

    fn after(&self, wait: Wait, elapsed: Term, actions: Vec<CellAction>) -> Trigger {
        let is_due = match wait {
            Wait::Random(rate) => return self.at_rate(rate, actions),
            Wait::Fixed(duration) => format!("{elapsed} >= {}", self.plan.model.units.duration(duration)),
            Wait::Inverse(rate) => format!("{} >= 1", self.per_time(elapsed * rate)),
        };
        Trigger { when: Some(is_due), actions, ..Trigger::default() }
    }

    pub(super) fn fates(&mut self) {
        let model = self.plan.model;
        for behaviour in self.definition.active().into_iter().filter(|_| self.definition.is_asymmetric) {
            if let Fate(a, b) = behaviour {
                let chance = self.spelt_out(behaviour);
                self.set_plain(Group::Fates, &format!("{}/{}", model.kind_name(a), model.kind_name(b)), chance);
            }
        }
    }

    /// PhysiCell passes over one into the cell's own type.
    pub(super) fn transformations(&mut self) {
        let own = self.index;
        for other in (0..self.plan.model.definitions.len()).filter(|&other| other != own) {
            let rate = self.spelt_out(Transform(other));
            self.set_rate(Group::Transitions, &self.plan.model.kind_name(other), rate);
        }
    }

    pub(super) fn death(&mut self) {
        let rates = Cause::ALL.map(|cause| self.spelt_out(Death(cause)));
        if rates.iter().all(Term::is_zero) {
            return;
        }
        if self.plan.corpses.is_empty() {
            self.note(
                Note::Differs,
                "apoptosis and necrosis add up to one death rate, and a dead cell is gone at once",
            );
            return self.set_rate(Group::Death, "rate", Term::sum(rates));
        }
        for (cause, rate) in Cause::ALL.into_iter().zip(rates) {
            self.set_rate(Group::Transitions, &self.plan.corpse_name(Corpse { definition: self.index, cause }), rate);
        }
    }

    pub(super) fn clearance(&mut self, cause: Cause) {
        let why = format!("{} cells are a kind of their own, which shrinks until it is cleared", cause.adjective());
        self.note(Note::Differs, why);
        self.kind.colour = Some(DEAD_COLOURS[cause as usize].into());
        let phase = self.plan.model.clearance[cause as usize];
        if phase.rate > 0.0 {
            let wait = if phase.is_timer { Wait::Fixed(1.0 / phase.rate) } else { Wait::Random(phase.rate.into()) };
            let trigger =
                self.after(wait, Term::named("age"), vec![CellAction::Die { cause: Some(cause.name().into()) }]);
            self.kind.triggers.push(trigger);
        }
    }
}
