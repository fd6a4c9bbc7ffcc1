//! Setting parameters and variables to the values of formulas, for `Assign` and `at_division`.

use bevy_ecs::prelude::*;
use morula_scene::model::formula::Variable;
use morula_scene::model::parameter::Range;
use morula_scene::model::trigger::{Assignment, Target};

use super::sample::{self, Draws, Pending};
use super::signals::Surroundings;
use super::value::Value;
use super::variables::Variables;
use super::{behaviours, columns};
use crate::error::Result;
use crate::schedule::{failure, setup};

/// The value of each assignment in one cell. `given` stands in for those variables that it knows.
pub fn evaluate(
    world: &World,
    cell: Entity,
    assignments: &[Assignment],
    given: impl Fn(&Variable) -> Option<f64>,
) -> Result<Vec<f64>> {
    let around = Surroundings::of(world);
    let senses = [around.senses(cell)];
    let read = |variable: &Variable| {
        given(variable).unwrap_or_else(|| {
            let mut column = [0.0];
            columns::reader(&senses)(variable, &mut column);
            column[0]
        })
    };
    let value_of = |assignment: &Assignment| {
        let value = assignment.value.evaluate(read);
        let names = &around.model.names;
        let checked = match assignment.target {
            Target::Parameter(parameter) => parameter.check(value, names),
            Target::Variable(index) => Range::ANY.check(&names.variables[index], value),
        };
        checked.map_err(|cause| {
            failure(world, format!("cell {}: {} leaves the range: {cause}", senses[0].cell.id(), assignment.path))
        })
    };
    assignments.iter().map(value_of).collect()
}

/// Has a cell that was just divided or recast draw now, and not later over what it is about to be assigned.
pub fn draw_first(world: &mut World, cell: Entity) {
    let id = super::cell(world, cell).id();
    if let Some(draws) = world.resource_mut::<Pending>().0.get_mut(&id) {
        let draws = std::mem::replace(draws, Draws::None);
        sample::draw(world, cell, draws, &[]);
    }
}

/// A ruled parameter gets its effective value when the cell is next sampled.
pub fn set(world: &mut World, cell: Entity, target: Target, base: f64) {
    let parameter = match target {
        Target::Variable(index) => return world.resource_mut::<Variables>().0[index] = base,
        Target::Parameter(parameter) => parameter,
    };
    let identity = super::cell(world, cell).identity;
    let model = setup::model(world);
    let kind = &model.kinds[usize::from(identity.kind)];
    let ruled = behaviours::read(world.entity(cell), parameter).filter(|_| kind.is_ruled(parameter));
    let value = Value { base, effective: ruled.map_or(base, |value| value.effective) };
    behaviours::write(&mut world.entity_mut(cell), parameter, value);
    if !kind.rules.is_empty() || kind.equations.sbml.is_some() {
        world.resource_mut::<Pending>().add(identity.id, Draws::None);
    }
}
