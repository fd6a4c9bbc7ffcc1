//! The solid view: the cells of a lattice in three dimensions, as lit meshes.

pub mod opening;
pub mod orbit;
mod rods;

use std::collections::HashMap;

use bevy::camera::Viewport;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use morula_base::space::Point;
use morula_picture::colour::{BACKGROUND, Colour, WHITE, mix};
use morula_potts::PackedLattice;

use self::orbit::{Ball, FIELD_OF_VIEW};
use self::rods::Rods;
use super::view::View;
use super::{Controls, is_outdated};
use crate::cells::signals::Surroundings;
use crate::record::scenery::cell_colours;
use crate::{CellMeshPlugin, CellMeshes, Lattice, Meshing, Shapes};

/// A material for each colour that a cell has had. Colourings come in steps, so these are few.
#[derive(Resource, Default)]
struct Paints(HashMap<Colour, Handle<StandardMaterial>>);

pub fn plugin(app: &mut App) {
    let drawing = (paint_cells, rods::draw).after(Meshing).run_if(is_solid).run_if(is_outdated);
    app.add_plugins(CellMeshPlugin::in_3d().with_shapes(Shapes::Visible))
        .init_resource::<Paints>()
        .insert_resource(GlobalAmbientLight { brightness: 260.0, ..default() })
        .configure_sets(Update, Meshing.run_if(is_solid))
        .add_systems(Startup, set_up)
        .add_systems(Update, (follow_view.after(Controls).before(Meshing), drawing));
}

fn is_solid(view: Res<View>, lattice: Res<Lattice>) -> bool {
    view.is_solid(lattice.packed.space())
}

fn colour_of([red, green, blue]: Colour) -> Color {
    Color::srgb_u8(red, green, blue)
}

fn set_up(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>, meshes: Res<Assets<Mesh>>) {
    let camera = Camera { clear_color: colour_of(BACKGROUND).into(), is_active: false, ..default() };
    let light = DirectionalLight { illuminance: 2500.0, ..default() };
    let over_left_shoulder = Transform::from_xyz(-0.5, 0.7, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), camera, Tonemapping::None)).with_child((light, over_left_shoulder));
    for rods in [Rods::Edges, Rods::Links] {
        let material = StandardMaterial { base_color: colour_of(rods.colour()), unlit: true, ..default() };
        let mesh = Mesh3d(meshes.reserve_handle());
        commands.spawn((rods, mesh, MeshMaterial3d(materials.add(material)), Visibility::Hidden));
    }
}

fn follow_view(
    view: Res<View>,
    lattice: Res<Lattice>,
    window: Single<&Window>,
    camera: Single<(&mut Camera, &mut Transform, &mut Projection), With<Camera3d>>,
    mut meshes: ResMut<CellMeshes>,
) {
    let space = lattice.packed.space();
    let (mut camera, mut transform, mut projection) = camera.into_inner();
    let stage = Vec2::from(view.stage.map(|pixels| pixels as f32));
    camera.is_active = view.is_solid(space);
    camera.viewport = Some(Viewport { physical_size: (stage * window.scale_factor()).ceil().as_uvec2(), ..default() });
    *transform = view.orbit.camera(space, view.stage);
    if let Projection::Perspective(lens) = &mut *projection {
        let ball = Ball::around(space);
        lens.fov = FIELD_OF_VIEW;
        lens.far = transform.translation.distance(ball.middle) + ball.radius;
    }
    meshes.cut = view.opening.cut(space);
}

fn paint_cells(world: &mut World) {
    let around = Surroundings::of(world);
    let view = world.resource::<View>();
    let lattice = around.lattice;
    let (colours, _) = cell_colours(around, &view.colouring(around.model));
    let cells = Vec::from_iter(lattice.packed.occupied().map(|slot| {
        let is_selected = view.selected == Some(lattice.packed.id(slot));
        (lattice.entities[slot], mix(colours[slot], WHITE, if is_selected { 0.55 } else { 0.0 }))
    }));
    world.resource_scope(|world, mut paints: Mut<Paints>| {
        for (cell, colour) in cells {
            let paint = paints.0.entry(colour).or_insert_with(|| {
                let base_color = colour_of(colour);
                world.add_asset(StandardMaterial {
                    base_color,
                    perceptual_roughness: 0.6,
                    reflectance: 0.25,
                    ..default()
                })
            });
            if world.get::<MeshMaterial3d<StandardMaterial>>(cell).is_none_or(|worn| worn.0 != *paint) {
                world.entity_mut(cell).insert(MeshMaterial3d(paint.clone()));
            }
        }
    });
}

/// The first site of a cell that is seen through a pixel of the stage.
pub fn site_at(view: &View, lattice: &PackedLattice, pixel: Vec2) -> Option<Point> {
    const STRIDE: f32 = 0.1;
    let space = lattice.space();
    let ball = Ball::around(space);
    let ray = view.orbit.ray(space, view.stage, pixel);
    let nearest = (ray.origin.distance(ball.middle) - ball.radius).max(0.0);
    let strides = 0..(2.0 * ball.radius / STRIDE) as usize;
    let mut sites = strides.map(|stride| ray.get_point(nearest + stride as f32 * STRIDE).round().as_ivec3().to_array());
    sites.find(|&site| {
        let is_shown = space.wrap(site) == Some(site) && !view.opening.holds(space, site);
        is_shown && lattice.slot_at(lattice.grid().site(site)) != 0
    })
}
