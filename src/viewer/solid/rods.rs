//! The lines of the solid view: the lattice's edges, and the links.

use std::f32::consts::TAU;

use bevy::math::DVec3;
use bevy::prelude::*;
use morula_base::space::Space;
use morula_picture::colour::Colour;

use super::opening::Opening;
use crate::cells::signals::Surroundings;
use crate::links::list;
use crate::meshes;
use crate::viewer::view::View;

const SIDES: u32 = 4;

/// One mesh for all the rods of a sort.
#[derive(Component, Clone, Copy)]
pub enum Rods {
    Edges,
    Links,
}

impl Rods {
    pub fn colour(self) -> Colour {
        match self {
            Rods::Edges => [70, 80, 100],
            Rods::Links => [240, 240, 244],
        }
    }
}

pub fn draw(world: &mut World, entities: &mut QueryState<(Entity, &Rods, &Mesh3d)>) {
    for (entity, sort, handle) in Vec::from_iter(entities.iter(world).map(|(at, &sort, mesh)| (at, sort, mesh.id()))) {
        let around = Surroundings::of(world);
        let space = &around.model.space;
        let view = world.resource::<View>();
        let eye = view.orbit.camera(space, view.stage).translation;
        let ends = match sort {
            Rods::Edges => edges(space, eye),
            Rods::Links if view.hides_links => Vec::new(),
            Rods::Links => links(around, &view.opening, eye),
        };
        let mesh = mesh_of(&ends, view.orbit.distance(space, view.stage) * 0.0006);
        world.entity_mut(entity).insert(if ends.is_empty() { Visibility::Hidden } else { Visibility::Visible });
        if !ends.is_empty() {
            let _ = world.resource_mut::<Assets<Mesh>>().insert(handle, mesh);
        }
    }
}

/// Those of the walls that are seen from within, so that none crosses the tissue.
fn edges(space: &Space, eye: Vec3) -> Vec<[Vec3; 2]> {
    let size = IVec3::from(space.size).as_vec3();
    let corner = |bits: usize| Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) * size - 0.5;
    let is_behind = |bits: usize, axis: usize| (eye[axis] < corner(bits)[axis]) == (bits >> axis & 1 == 1);
    let mut edges = Vec::new();
    for along in 0..3 {
        for from in (0..8).filter(|from| from >> along & 1 == 0) {
            if (0..3).any(|axis| axis != along && is_behind(from, axis)) {
                edges.push([from, from | (1 << along)].map(corner));
            }
        }
    }
    edges
}

/// Each end draws its half of a link, so that one over a periodic edge shows on both sides.
///
/// A link lies inside its cells. It is moved along the lines of sight, so that those of the outermost cells show.
fn links(around: Surroundings, opening: &Opening, eye: Vec3) -> Vec<[Vec3; 2]> {
    let space = &around.model.space;
    let middle = space.middle_of([0; 3], space.size);
    let mut halves = Vec::new();
    for link in list::measured(around) {
        let span = DVec3::from(link.span);
        let cell_width = link.volume.cbrt() as f32;
        for (end, half) in [(DVec3::from(link.start), span / 2.0), (DVec3::from(link.start) + span, -span / 2.0)] {
            let end = DVec3::from(middle) + DVec3::from(around.lattice.separation(middle, end.into()));
            if !opening.holds(space, space.site_near(end.into())) {
                halves.push([end, end + half].map(|place| place.as_vec3().move_towards(eye, cell_width)));
            }
        }
    }
    halves
}

fn mesh_of(rods: &[[Vec3; 2]], radius: f32) -> Mesh {
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut indices = Vec::new();
    for &[from, to] in rods {
        let first = positions.len() as u32;
        let along = Quat::from_rotation_arc(Vec3::Z, (to - from).normalize_or(Vec3::Z));
        for side in 0..SIDES {
            let outwards = along * Vec2::from_angle(TAU * side as f32 / SIDES as f32).extend(0.0);
            positions.extend([from, to].map(|end| end + radius * outwards));
            normals.extend([outwards.to_array(); 2]);
            let [this, next] = [side, (side + 1) % SIDES].map(|side| first + 2 * side);
            indices.extend([this, next, next + 1, this, next + 1, this + 1]);
        }
    }
    meshes::triangles(positions, normals, indices)
}
