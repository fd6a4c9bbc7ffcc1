//! Tells Bevy's type registry of the components, so that inspectors show them.

use bevy_app::App;
use bevy_ecs::reflect::AppTypeRegistry;

use crate::{
    Activity, Amounts, Cell, Compartment, Contains, Fixed, Flow, Heading, Inside, Organelle, Owner, Position, cells,
};

pub fn plugin(app: &mut App) {
    app.init_resource::<AppTypeRegistry>();
    app.register_type::<(Cell, Heading, Position, Owner, Activity)>();
    app.register_type::<(Compartment, Inside, Contains, Fixed, Organelle, Amounts, Flow)>();
    cells::behaviours::register_types(app);
}
