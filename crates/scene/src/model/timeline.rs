//! The timeline, and finding what is due in it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::{Arc, Weak};

use super::formula::{Context, Formula, Parameters, Scope};
use super::names::Names;
use super::placement::Placement;
use super::{KindIndex, Selection};
use crate::setting::Setting;

/// The entries, with what a change during the run must know of them without reading them all.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    entries: Arc<[Appointment]>,
    /// For each first step of an entry that places cells, in order, the most that such an entry places up to there.
    most_placed: Arc<[(u32, u64)]>,
    /// Every formula that an entry has, or has had.
    formulas: Arc<BTreeSet<String>>,
    /// The places of the entries that wait for a condition.
    watching: Arc<BTreeSet<usize>>,
}

impl Timeline {
    pub(crate) fn new(entries: Vec<Appointment>) -> Timeline {
        let placed = entries.iter().map(|entry| (entry.at, entry.placed()));
        let mut most_placed: Vec<_> = placed.filter(|&(_, cells)| cells > 0).collect();
        most_placed.sort_unstable();
        let mut most = 0;
        for (_, cells) in &mut most_placed {
            most = most.max(*cells);
            *cells = most;
        }
        let formulas = Arc::new(entries.iter().flat_map(Appointment::formulas).cloned().collect());
        let watching = Arc::new((0..entries.len()).filter(|&index| entries[index].when.is_some()).collect());
        Timeline { entries: entries.into(), most_placed: most_placed.into(), formulas, watching }
    }

    /// Whether its formulas are sure to be valid with these names.
    pub(crate) fn reads_only(&self, names: &Names) -> bool {
        let is_valid =
            |text| [Scope::Cell, Scope::Site].iter().any(|&scope| Formula::compile_in(scope, text, names).is_ok());
        self.formulas.iter().map(String::as_str).all(is_valid)
    }

    /// The condition of each entry that has one, after its place, with the constants as they are now.
    pub fn conditions(&self, names: &Names) -> Result<Vec<(usize, Formula)>, String> {
        let texts = self.watching.iter().filter_map(|&index| Some((index, self[index].when.as_ref()?)));
        texts.map(|(index, text)| Ok((index, of_scene(text, &format!("timeline.{index}.when"), names)?))).collect()
    }

    /// The entries, to keep while the model changes.
    pub fn shared(&self) -> Arc<[Appointment]> {
        Arc::clone(&self.entries)
    }

    /// The most cells that one turn of an entry places in a run of this length.
    pub fn most_placed_within(&self, steps: u32) -> u64 {
        let begun = self.most_placed.partition_point(|&(at, _)| at <= steps);
        self.most_placed[..begun].last().map_or(0, |&(_, cells)| cells)
    }

    /// Neither the old nor the new entry may have placements.
    pub(crate) fn replace(&mut self, index: usize, entry: Appointment) {
        Arc::make_mut(&mut self.formulas).extend(entry.formulas().cloned());
        Arc::make_mut(&mut self.watching).extend(entry.when.is_some().then_some(index));
        Arc::make_mut(&mut self.entries)[index] = entry;
    }
}

/// A formula of the whole scene that has been kept as text.
pub fn of_scene(text: &str, path: &str, names: &Names) -> Result<Formula, String> {
    compiled(Scope::Scene, text, path, names)
}

fn compiled(scope: Scope, text: &str, path: &str, names: &Names) -> Result<Formula, String> {
    let context = Context { parameters: Parameters::EffectiveBut(&[]), ..Context::new(scope, names, path) };
    Formula::compile_at(text, &context).map_err(|mistake| mistake.message)
}

impl PartialEq for Timeline {
    fn eq(&self, other: &Timeline) -> bool {
        self.entries == other.entries && self.most_placed == other.most_placed
    }
}

impl std::ops::Deref for Timeline {
    type Target = [Appointment];

    fn deref(&self) -> &[Appointment] {
        &self.entries
    }
}

/// One entry of the timeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Appointment {
    /// 0 for one that has a `when`.
    pub at: u32,
    /// A condition of the whole scene, whose turning true stands in for `at`.
    pub when: Option<String>,
    pub every: Option<u32>,
    pub until: u32,
    pub actions: Vec<Action>,
}

impl Appointment {
    pub fn is_due(&self, step: u32) -> bool {
        self.next_turn(step) == Some(step)
    }

    /// Whether it is due at `step` if its condition has held from `since` on.
    pub fn is_due_since(&self, since: u32, step: u32) -> bool {
        step <= self.until && self.every.map_or(step == since, |every| (step - since).is_multiple_of(every))
    }

    /// The first step from `step` on at which it is due, if that is known beforehand.
    fn next_turn(&self, step: u32) -> Option<u32> {
        if self.when.is_some() {
            return None;
        }
        if step <= self.at {
            return Some(self.at);
        }
        let waited = (step - self.at).checked_next_multiple_of(self.every?)?;
        self.at.checked_add(waited).filter(|&turn| turn <= self.until)
    }

    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.actions.iter().flat_map(|action| match action {
            Action::Place { cells } => cells.as_slice(),
            _ => &[],
        })
    }

    /// How many cells one turn places.
    pub fn placed(&self) -> u64 {
        self.placements().map(|placement| placement.count() as u64).sum()
    }

    fn formulas(&self) -> impl Iterator<Item = &String> {
        let choices = self.actions.iter().filter_map(|action| match action {
            Action::Relabel { chosen, .. } | Action::Remove { chosen } => chosen.when.as_ref(),
            _ => None,
        });
        let assigned = self.actions.iter().flat_map(|action| match action {
            Action::Assign(values) => values.as_slice(),
            _ => &[],
        });
        choices
            .chain(assigned.map(|value| &value.text))
            .chain(&self.when)
            .chain(self.placements().filter_map(Placement::count_formula))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(Setting),
    Relabel { chosen: Choice, to: Vec<(KindIndex, f64)> },
    Remove { chosen: Choice },
    Place { cells: Vec<Placement> },
    Dose { into: String, species: usize, amount: f64 },
    Assign(Vec<NewValue>),
}

/// What an `Assign` sets a variable or a field to. Its formula stays text, as that of a [`Choice`] does.
#[derive(Clone, Debug, PartialEq)]
pub struct NewValue {
    pub target: Assigned,
    pub text: String,
    /// Its place in the scene.
    pub path: String,
}

/// By its place among its like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assigned {
    Variable(usize),
    Field(usize),
}

impl Assigned {
    pub(crate) fn scope(self) -> Scope {
        match self {
            Assigned::Variable(_) => Scope::Scene,
            Assigned::Field(_) => Scope::Site,
        }
    }
}

impl NewValue {
    /// With the constants as they are now.
    pub fn formula(&self, names: &Names) -> Result<Formula, String> {
        compiled(self.target.scope(), &self.text, &self.path, names)
    }
}

/// The cells that an action applies to. Its formula stays text until it is due, so a new constant costs nothing here.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub(crate) kind: Option<KindIndex>,
    pub(crate) when: Option<String>,
}

impl Choice {
    /// With the constants as they are now.
    pub fn selection(&self, names: &Names) -> Result<Selection, String> {
        let when = self.when.as_deref().map(|when| Formula::compile(when, names)).transpose()?;
        Ok(Selection { kind: self.kind, when })
    }
}

/// When each entry of a timeline is due next. It is no part of the state: it follows any timeline from any step.
#[derive(Default)]
pub struct Agenda {
    entries: Option<Weak<[Appointment]>>,
    next_step: u32,
    /// A step, and an entry's place.
    turns: BinaryHeap<Reverse<(u32, usize)>>,
}

impl Agenda {
    /// The places of the entries that are due, in order. Going from step to step, it looks at no others.
    pub fn due(&mut self, timeline: &Timeline, step: u32) -> Vec<usize> {
        let entries = Arc::downgrade(&timeline.entries);
        let turn = |index: usize, from: u32| Some(Reverse((timeline[index].next_turn(from)?, index)));
        if step < self.next_step || !self.entries.as_ref().is_some_and(|known| known.ptr_eq(&entries)) {
            self.turns = (0..timeline.len()).filter_map(|index| turn(index, step)).collect();
            self.entries = Some(entries);
        }
        self.next_step = step + 1;
        let mut due = Vec::new();
        while let Some(&Reverse((at, index))) = self.turns.peek().filter(|first| first.0.0 <= step) {
            self.turns.pop();
            // A turn lies behind if a host has had steps skip the timeline.
            self.turns.extend(turn(index, if at == step { step + 1 } else { step }));
            if at == step {
                due.push(index);
            }
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_agenda_finds_what_a_look_at_every_entry_would(
            entries in prop::collection::vec((0..30_u32, prop::option::of(1..9_u32), 0..40_u32), 0..12),
            strides in prop::collection::vec(prop_oneof![8 => Just(1), 1 => -9..9_i32], 60),
        ) {
            let entry = |&(at, every, span)| Appointment { at, when: None, every, until: at + span, actions: Vec::new() };
            let timeline = Timeline::new(entries.iter().map(entry).collect());
            let mut agenda = Agenda::default();
            let mut step = 0;
            for stride in strides {
                let is_due = |entry: &Appointment| match entry.every {
                    Some(every) => (entry.at..=entry.until).step_by(every as usize).any(|turn| turn == step),
                    None => entry.at == step,
                };
                let due: Vec<_> = (0..timeline.len()).filter(|&index| is_due(&timeline[index])).collect();
                prop_assert_eq!(agenda.due(&timeline, step), due);
                step = step.saturating_add_signed(stride);
            }
        }
    }
}
