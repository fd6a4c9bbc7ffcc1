//! Writes the definitions as kinds.

mod body;
mod contacts;
mod life;
mod motion;
mod responses;

use std::collections::{BTreeMap, BTreeSet};

use morula_scene::model::parameter::Group;
use morula_scene::syntax::{CellAction, Formulas, Kind, Quantity, Trigger};

use super::Model;
use super::behaviours::{Behaviour, Cause, Dictionary};
use super::definitions::Definition;
use super::signals::Signal;
use super::term::Term;
use crate::draft::{Draft, allowed};
use crate::notes::Note;

/// The rate of a trigger that fires in every step.
const ALWAYS: f64 = 1e9;

/// The parameter that holds a behaviour, as `factor * theirs^power + added`.
pub struct Home {
    pub path: String,
    pub factor: f64,
    pub power: f64,
    pub added: f64,
}

impl Home {
    fn unscaled(path: String) -> Home {
        Home { path, factor: 1.0, power: 1.0, added: 0.0 }
    }

    pub fn convert(&self, value: f64) -> f64 {
        self.factor * if self.power == 1.0 { value } else { value.max(0.0).powf(self.power) } + self.added
    }
}

pub type Homes = BTreeMap<Behaviour, Home>;

/// The cells of a definition that have died of one cause, as a kind.
#[derive(Clone, Copy)]
struct Corpse {
    definition: usize,
    cause: Cause,
}

/// What all kinds have to agree on.
struct Plan<'a> {
    model: &'a Model,
    behaviours: &'a Dictionary<Behaviour>,
    /// None unless something senses or eats the dead, or they act themselves.
    corpses: Vec<Corpse>,
    sizes_change: bool,
    /// The name of the custom value for damage, if there is any.
    damage: Option<&'static str>,
}

impl<'a> Plan<'a> {
    fn of(model: &'a Model, behaviours: &'a Dictionary<Behaviour>) -> Plan<'a> {
        use Behaviour::*;
        let dead_matter = model.any_does(|behaviour| matches!(behaviour, EatDead(_)))
            || model.senses(Signal::DeadContact)
            || model.definitions.iter().any(|definition| !life::after_death(definition).variations.is_empty());
        let all =
            (0..model.definitions.len()).flat_map(|definition| Cause::ALL.map(|cause| Corpse { definition, cause }));
        let occurs = |corpse: &Corpse| dead_matter && model.definitions[corpse.definition].does(Death(corpse.cause));
        let has_damage =
            model.senses(Signal::Damage) || model.any_does(|behaviour| matches!(behaviour, Attack(_) | DamageRate));
        Plan {
            model,
            behaviours,
            corpses: all.filter(occurs).collect(),
            sizes_change: dead_matter || model.any_does(|behaviour| matches!(behaviour, Exit(0) | Eat(_) | Fuse(_))),
            damage: has_damage.then_some(if model.custom.contains("damage") { "cell damage" } else { "damage" }),
        }
    }

    fn corpse_name(&self, Corpse { definition, cause }: Corpse) -> String {
        let mut name = format!("{} {}", cause.adjective(), self.model.kind_name(definition));
        while self.model.names.contains(&name) {
            name.push('_');
        }
        name
    }

    fn corpse_names(&self, is_wanted: impl Fn(&Corpse) -> bool) -> Vec<String> {
        self.corpses.iter().copied().filter(is_wanted).map(|corpse| self.corpse_name(corpse)).collect()
    }

    fn custom_name(&self, index: usize) -> String {
        allowed(&self.model.custom[index])
    }
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    index: usize,
    definition: &'a Definition,
    /// In a kind of dead cells.
    cause: Option<Cause>,
    draft: &'a mut Draft,
    kind: Kind,
    homes: Homes,
    /// The varying behaviours that the kind has read.
    used: BTreeSet<Behaviour>,
}

/// Returns where each definition's behaviours have gone.
pub fn write(model: &Model, behaviours: &Dictionary<Behaviour>, draft: &mut Draft) -> Vec<Homes> {
    let plan = &Plan::of(model, behaviours);
    body::choose_mechanics(model, draft);
    let mut homes = Vec::new();
    for (index, definition) in model.definitions.iter().enumerate() {
        let mut writer = Writer::begin(plan, index, definition, None, draft);
        writer.cycle();
        writer.fates();
        writer.motility();
        writer.contacts();
        writer.transformations();
        writer.death();
        writer.note_idle_variations();
        homes.push(writer.finish(model.kind_name(index)));
    }
    for &corpse in &plan.corpses {
        let definition = life::after_death(&model.definitions[corpse.definition]);
        let mut writer = Writer::begin(plan, corpse.definition, &definition, Some(corpse.cause), draft);
        writer.clearance(corpse.cause);
        writer.finish(plan.corpse_name(corpse));
    }
    homes
}

impl<'a> Writer<'a> {
    /// Writes what the living and the dead have in common.
    fn begin(
        plan: &'a Plan,
        index: usize,
        definition: &'a Definition,
        cause: Option<Cause>,
        draft: &'a mut Draft,
    ) -> Self {
        let mut writer = Writer {
            plan,
            index,
            definition,
            cause,
            draft,
            kind: Kind::default(),
            homes: Homes::new(),
            used: BTreeSet::new(),
        };
        writer.kind.on_becoming.keeps = Some(Vec::new());
        writer.custom_data();
        writer.volume();
        writer.adhesion();
        writer.exchange();
        writer.damage();
        writer
    }

    fn finish(mut self, name: String) -> Homes {
        self.house_the_rest();
        let model = self.plan.model;
        let changes_type = |behaviour| matches!(behaviour, Behaviour::Transform(_) | Behaviour::Fate(..));
        if self.cause.is_none() && !model.any_does(changes_type) {
            self.kind.on_becoming.keeps = None;
        }
        self.draft.scene.kinds.insert(name, self.kind);
        self.homes
    }

    fn note_idle_variations(&mut self) {
        for (behaviour, variation) in self.definition.variations.iter().filter(|entry| !self.used.contains(entry.0)) {
            let what = format!("what acts on `{}`: {}", self.plan.behaviours.name(*behaviour), behaviour.why_idle());
            variation.places().for_each(|place| self.draft.note(Note::LeftOut, place.clone(), &what));
        }
    }

    fn note(&mut self, note: Note, message: impl Into<String>) {
        self.draft.note(note, self.definition.place.clone(), message);
    }

    /// Gives the kind a custom value, and returns how a formula reads it.
    fn declare(&mut self, name: &str, value: f64) -> Term {
        self.kind.set(Group::Custom, name, value);
        Term::named(&path_of(name))
    }

    /// Lets a custom value outlast a change into this kind.
    fn keep(&mut self, name: &str) {
        self.kind.on_becoming.keeps.get_or_insert_default().push(path_of(name));
    }

    fn per_time(&self, term: Term) -> Term {
        term / Term::named(self.plan.model.units.time)
    }

    /// `rate` is per unit of the model's time.
    fn at_rate(&self, rate: Term, actions: Vec<CellAction>) -> Trigger {
        Trigger { rate: Some(quantity(self.per_time(rate))), actions, ..Trigger::default() }
    }
}

fn path_of(custom: &str) -> String {
    format!("custom.{custom}")
}

fn quantity(term: Term) -> Quantity {
    term.value().map_or_else(|| Quantity::Formula(term.to_string()), Quantity::Number)
}

fn formulas(entries: impl IntoIterator<Item = (String, Term)>) -> Formulas {
    entries.into_iter().map(|(path, term)| (path, quantity(term))).collect()
}

fn assign(entries: impl IntoIterator<Item = (String, Term)>) -> CellAction {
    CellAction::Assign(formulas(entries))
}

fn in_every_step(actions: Vec<CellAction>) -> Trigger {
    Trigger { rate: Some(ALWAYS.into()), actions, ..Trigger::default() }
}

fn neighbours(kinds: impl IntoIterator<Item = String>) -> Term {
    Term::sum(kinds.into_iter().map(|kind| Term::named(&format!("neighbours.{kind}"))))
}
