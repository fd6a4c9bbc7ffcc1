//! The scene's own state.

use bevy_ecs::prelude::*;

/// The values of the scene's `variables`, in their order.
#[derive(Resource, Clone)]
pub struct Variables(pub Vec<f64>);
