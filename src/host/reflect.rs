//! Tells Bevy's type registry of the components, so that inspectors show them.

use bevy_app::App;
use bevy_ecs::reflect::AppTypeRegistry;

use crate::{
    Activity, Amounts, Cell, Compartment, Contains, Fixed, Flow, Heading, Inside, Length, Link, Organelle, Owner,
    Parameters, PartOf, Parts, Position, Width, cells,
};

pub fn plugin(app: &mut App) {
    app.init_resource::<AppTypeRegistry>();
    app.register_type::<(Cell, Heading, Position, Owner, Activity, Link)>();
    app.register_type::<(Compartment, Inside, Contains, Fixed, Organelle, Amounts, Flow)>();
    app.register_type::<(PartOf, Parts, Parameters<Length>, Parameters<Width>)>();
    cells::behaviours::register_types(app);
}
