//! The values that a field starts from.

use bevy_ecs::prelude::*;
use morula_base::space::{Space, points};
use morula_base::vector;
use morula_scene::model::FieldSpec;
use morula_scene::model::field::order_of_first_values;
use morula_scene::model::formula::{Formula, Program};
use morula_solve::diffusion;

use super::Fields;
use super::sites::{OwnerReadings, Sites};
use crate::cells::signals::Surroundings;
use crate::error::Result;
use crate::schedule::{failure, setup};

/// How far below 0, as a share of the highest value, a formula's rounding may leave a site.
const ROUNDING: f64 = 1e-12;

/// All but what a formula adds.
pub fn plain(spec: &FieldSpec, space: &Space) -> Vec<f64> {
    let lowest = if spec.is_signed || spec.initial_formula.is_some() { f64::MIN } else { 0.0 };
    let linear = |at: [i32; 3]| (spec.initial + vector::dot(spec.gradient, space.position(at))).max(lowest);
    let mut values: Vec<f64> = points([0; 3], space.size).map(linear).collect();
    set_listed(spec, &mut values);
    values
}

fn set_listed(spec: &FieldSpec, values: &mut [f64]) {
    for &(site, value) in spec.listed.iter() {
        values[site] = value;
    }
}

/// For a run that starts, once its first cells are placed.
pub fn add_formulas(world: &mut World) -> Result<()> {
    let model = setup::model(world);
    for field in order_of_first_values(&model.fields).unwrap_or_default() {
        let spec = &model.fields[field];
        let Some(formula) = &spec.initial_formula else { continue };
        let mut values = world.resource::<Fields>().arrays[field].clone();
        add_formula(Surroundings::of(world), world.resource(), formula, &mut values);
        set_listed(spec, &mut values);
        check(&mut values, spec, &model.space).map_err(|fault| {
            let name = &model.names.fields[field];
            failure(world, format!("the first values of the field `{name}`, `{}`, {fault}", formula.text))
        })?;
        world.resource_mut::<Fields>().arrays[field] = values;
    }
    Ok(())
}

/// Adds a site's formula to each site's value.
pub fn add_formula(around: Surroundings, fields: &Fields, formula: &Formula, values: &mut [f64]) {
    let program = Program::new([formula], &[]);
    let owners = OwnerReadings::of(around, &program);
    let sites = Sites { owners: &owners, lattice: &around.lattice.packed, fields: &fields.arrays };
    let width = around.model.space.size[0] as usize;
    let mut frame = program.frame(width);
    for (row, values) in values.chunks_mut(width).enumerate() {
        frame.hold(width, &|variable, column| sites.read(variable, row * width, column));
        for (value, added) in values.iter_mut().zip(frame.output(0)) {
            *value += added;
        }
    }
}

pub fn check(values: &mut [f64], spec: &FieldSpec, space: &Space) -> Result<(), String> {
    let highest = values.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
    for (value, at) in values.iter_mut().zip(points([0; 3], space.size)) {
        let advice = match *value {
            _ if !value.is_finite() => "they must be finite",
            _ if spec.is_signed || *value >= 0.0 => continue,
            _ if *value >= -ROUNDING * highest => {
                *value = 0.0;
                continue;
            }
            _ => "write `max(0, ...)`, or make the field `signed`",
        };
        return Err(format!("come to {value} at {:?}: {advice}", &at[..space.axes]));
    }
    if diffusion::sum_of_sizes(values) > FieldSpec::HIGHEST_TOTAL {
        return Err("are so high that their total would overflow".into());
    }
    Ok(())
}
