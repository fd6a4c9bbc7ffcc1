//! All the parameters of a cell, apart from it: a kind's template, what a daughter inherits, what a checkpoint holds.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use morula_scene::model::Kind;
use morula_scene::model::names::Names;
use morula_scene::model::parameter::{Group, Parameter, custom_key};
use morula_scene::model::trigger::Becoming;
use serde::{Deserialize, Serialize};

use super::behaviours::{Custom, accessor};
use super::sample::Pending;
use super::value::{Value, Values};
use crate::schedule::setup;

#[derive(Clone, Debug, Default)]
pub struct ParameterSet(Vec<(Group, Values)>);

impl ParameterSet {
    pub fn of_kind(kind: &Kind) -> ParameterSet {
        let mut groups: Vec<Group> = kind.values.keys().map(|parameter| parameter.group).collect();
        groups.dedup();
        let values = |group: Group| Vec::from_iter(kind.values_of(group).map(|(key, value)| (key, Value::new(value))));
        ParameterSet(groups.into_iter().map(|group| (group, values(group).into())).collect())
    }

    /// Brings a kind's template up to date, after these of its parameters have changed, come or gone.
    pub fn follow(&mut self, kind: &Kind, changed: &BTreeSet<Parameter>) {
        for parameter in changed {
            let values = self.0.iter_mut().find(|entry| entry.0 == parameter.group);
            let (Some((_, values)), Some(&value)) = (values, kind.values.get(parameter)) else {
                *self = ParameterSet::of_kind(kind);
                return;
            };
            values.put(parameter.key, Value::new(value));
        }
    }

    pub fn of_cell(cell: EntityRef, names: &Names) -> ParameterSet {
        let held = |group: Group| Some((group, (accessor(group).values)(cell)?));
        ParameterSet(names.behaviours.all().filter_map(held).collect())
    }

    fn group(&self, group: Group) -> Option<&Values> {
        self.0.iter().find(|entry| entry.0 == group).map(|entry| &entry.1)
    }

    /// Makes these the cell's only parameters.
    pub fn give_to(&self, cell: &mut EntityWorldMut, names: &Names) {
        for group in names.behaviours.all() {
            (accessor(group).replace)(cell, self.group(group));
        }
    }

    pub fn keep_custom_of(&mut self, cell: EntityRef, becoming: &Becoming) {
        let Some(kept) = cell.get::<Custom>() else { return };
        let Some((_, own)) = self.0.iter_mut().find(|entry| entry.0 == Group::Custom) else { return };
        for &(key, value) in kept.0.entries() {
            if own.get(key).is_some() && becoming.keeps(Group::Custom.key(key)) {
                own.put(key, Value::new(value.base));
            }
        }
    }

    /// Uses the template's lists where they are equal, which saves memory.
    fn share_with(&mut self, template: &ParameterSet) {
        for (group, values) in &mut self.0 {
            if let Some(shared) = template.group(*group).filter(|shared| *shared == values) {
                *values = shared.clone();
            }
        }
    }

    pub fn each(&self) -> impl Iterator<Item = (Parameter, Value)> + '_ {
        self.0.iter().flat_map(|(group, values)| values.entries().iter().map(|&(key, value)| (group.key(key), value)))
    }

    /// First contents that are the kind's are left out, so that a state has the hash that it had before they were parameters.
    pub fn save(mut self, template: &ParameterSet) -> SavedParameters {
        self.0.retain(|(group, values)| *group != Group::FirstContents || template.group(*group) != Some(values));
        let saved = |(group, values): (Group, Values)| {
            if !is_saved_by_name(group) {
                return (SavedGroup::of(group), values);
            }
            let members = group.fixed_members().iter().map(|member| custom_key(member.name()));
            (SavedGroup::of(group), Vec::from_iter(members.zip(values.entries().iter().map(|entry| entry.1))).into())
        };
        SavedParameters(self.0.into_iter().map(saved).collect())
    }
}

/// Cells' parameters from before an edit. Only by trying does one learn that it makes a rule leave its range.
pub struct FormerParameters(Vec<(Entity, ParameterSet)>);

impl FormerParameters {
    pub fn of(world: &World, cells: impl Iterator<Item = Entity>) -> FormerParameters {
        let model = setup::model(world);
        FormerParameters(cells.map(|cell| (cell, ParameterSet::of_cell(world.entity(cell), &model.names))).collect())
    }

    pub fn put_back(self, world: &mut World) {
        let model = setup::model(world);
        for (cell, parameters) in self.0 {
            parameters.give_to(&mut world.entity_mut(cell), &model.names);
            let id = super::cell(world, cell).id();
            world.resource_mut::<Pending>().0.remove(&id);
        }
    }
}

/// A [`ParameterSet`] in a checkpoint. A released behaviour and its members are known by their positions. Any other is
/// known by names, so that the order of declarations does not matter.
#[derive(Serialize, Deserialize)]
pub struct SavedParameters(Vec<(SavedGroup, Values)>);

fn is_saved_by_name(group: Group) -> bool {
    matches!(group, Group::Added(_)) && !group.fixed_members().is_empty()
}

impl SavedParameters {
    /// `None` if the scene has no such parameters. A member that was declared after the save has its default.
    pub fn restore(self, names: &Names, template: &ParameterSet) -> Option<ParameterSet> {
        let mut set = ParameterSet::default();
        for (group, mut values) in self.0 {
            let group = group.find(names)?;
            if is_saved_by_name(group) {
                let members = group.fixed_members();
                let mut placed: Vec<_> =
                    (0..members.len() as u32).map(|key| (key, Value::new(group.key(key).default()))).collect();
                for &(key, value) in values.entries() {
                    placed[members.iter().position(|member| custom_key(member.name()) == key)?].1 = value;
                }
                values = placed.into();
            }
            set.0.push((group, values));
        }
        if set.group(Group::FirstContents).is_none() {
            set.0.extend(template.group(Group::FirstContents).map(|values| (Group::FirstContents, values.clone())));
        }
        set.share_with(template);
        let fits = set.each().all(|(parameter, _)| parameter.fits(names));
        fits.then_some(set)
    }
}

macro_rules! saved_groups {
    ($($form:ident { $(#[$help:meta] $group:ident $name:literal $keys:ident $(as $ron:literal)? { $($members:tt)* })* })*) => {
        #[derive(Serialize, Deserialize)]
        enum SavedGroup {
            $($($group,)*)*
            Added(String),
        }

        impl SavedGroup {
            fn of(group: Group) -> SavedGroup {
                match group {
                    $($(Group::$group => SavedGroup::$group,)*)*
                    Group::Added(_) => SavedGroup::Added(group.name().into()),
                }
            }

            fn find(self, names: &Names) -> Option<Group> {
                match self {
                    $($(SavedGroup::$group => Some(Group::$group),)*)*
                    SavedGroup::Added(name) => names.behaviours.find(&name),
                }
            }
        }
    };
}

morula_scene::released_behaviours!(saved_groups);
