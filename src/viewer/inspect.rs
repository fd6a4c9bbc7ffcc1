//! What the sidebar says of the chosen cell.

use bevy_ecs::prelude::*;
use morula_scene::model::parameter::Parameter;

use crate::Tissue;
use crate::cells::parameter_set::ParameterSet;
use crate::cells::signals::Surroundings;
use crate::compartments::contents::Contents;
use crate::record::canvas::brief;

/// A cell's measurements, parameters and contents.
pub fn describe(world: &World, id: u32) -> Vec<String> {
    let Ok(entity) = world.cell(id) else { return vec![format!("cell {id} is gone")] };
    let around = Surroundings::of(world);
    let cell = crate::cells::cell(world, entity);
    let names = &around.model.names;
    let lattice = around.lattice;
    let mut lines = vec![
        format!("cell {id}: {}, age {}", cell.kind(), around.step - cell.born()),
        format!("volume {}, perimeter {}", cell.volume(lattice), cell.perimeter(lattice)),
    ];
    let parameters = ParameterSet::of_cell(world.entity(entity), names);
    for (parameter, value) in parameters
        .each()
        .filter(|(parameter, value): &(Parameter, _)| value.effective.is_finite() && parameter.fits(names))
    {
        let ruled =
            if value.base == value.effective { String::new() } else { format!(" (base {})", brief(value.base)) };
        lines.push(format!("{} {}{ruled}", parameter.path(names), brief(value.effective)));
    }
    let contents = Contents::of(world, entity);
    let parts = [("cell", &contents.amounts)]
        .into_iter()
        .chain(contents.organelles.iter().map(|part| (part.name.as_str(), &part.amounts)));
    lines.extend(parts.flat_map(|(place, amounts)| {
        names.species.iter().zip(amounts).map(move |(name, amount)| format!("{name} in {place} {}", brief(*amount)))
    }));
    lines
}
