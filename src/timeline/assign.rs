//! The timeline's `Assign`.

use bevy_ecs::prelude::*;
use morula_scene::model::parameter::Range;
use morula_scene::model::timeline::{Assigned, NewValue};
use morula_solve::diffusion;

use crate::cells::signals::Surroundings;
use crate::cells::variables::Variables;
use crate::error::{Error, Result};
use crate::fields::{Fields, first_values};
use crate::schedule::{failure, setup};

/// All the formulas read the variables and fields as they were before.
pub fn assign(world: &mut World, new_values: &[NewValue]) -> Result<()> {
    let around = Surroundings::of(world);
    let model = setup::model(world);
    let mut variables = around.variables.to_vec();
    let mut arrays = Vec::new();
    for new in new_values {
        let formula = new.formula(&model.names).map_err(Error::Input)?;
        let fail = |cause: String| failure(world, format!("the values of {} {cause}", new.path));
        match new.target {
            Assigned::Variable(index) => {
                let checked = Range::ANY.check(&model.names.variables[index], around.evaluate(&formula));
                variables[index] = checked.map_err(|cause| fail(format!("leave the range: {cause}")))?;
            }
            Assigned::Field(field) => {
                let fields = around.fields.ok_or_else(|| fail("have no field to go into".into()))?;
                let mut values = vec![0.0; model.space.sites()];
                first_values::add_formula(around, fields, &formula, &mut values);
                first_values::check(&mut values, &model.fields[field], &model.space).map_err(fail)?;
                arrays.push((field, values));
            }
        }
    }
    world.resource_mut::<Variables>().0 = variables;
    for (field, values) in arrays {
        let mut fields = world.resource_mut::<Fields>();
        if model.names.species.contains(&model.names.fields[field]) {
            fields.net_sources[field] += diffusion::sum(&values) - fields.total(field);
        }
        fields.arrays[field] = values;
    }
    Ok(())
}
