//! A Bevy mesh on each cell's entity.

mod changes;

use std::collections::HashMap;

use bevy::asset::{Assets, Handle, RenderAssetUsages};
use bevy::math::{DVec3, Vec3};
use bevy::mesh::{Indices, Mesh, Mesh2d, Mesh3d, PrimitiveTopology};
use bevy::transform::components::Transform;
use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;
use morula_base::threads::Threads;
use morula_picture::surface::{self, Cut, Faces, Surface};
use morula_potts::PackedLattice;
use morula_potts::lattice::label::Slot;

use self::changes::{Changes, Revision};
use crate::schedule::setup::Workers;
use crate::{Cell, Lattice, Stepping};

/// Gives each cell's entity its shape as a mesh, and a `Transform` at its centroid. The material is yours to add.
///
/// It goes beside [`MorulaPlugin`](crate::MorulaPlugin), in an app with Bevy's `AssetPlugin` and `MeshPlugin`. A mesh
/// is replaced only when it has changed, and keeps its handle. A cell gets one when any of it is first to be seen, and
/// while it is buried or cut away after that, the mesh has no area.
#[derive(Clone, Debug)]
pub struct CellMeshPlugin(CellMeshes);

/// How [`CellMeshPlugin`] shapes and places the cells. The next frame follows a change.
#[derive(Resource, Clone, Debug)]
pub struct CellMeshes {
    /// Where the lattice lies in the app's scene. It maps the space of centroids, in which a site is 1 wide.
    pub placement: Transform,
    /// Whole cells, or only what can be seen of them.
    pub shapes: Shapes,
    /// The sites that are left out.
    pub cut: Option<Cut>,
    camera: Camera,
}

/// Which faces the cells' meshes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shapes {
    /// As [`Tissue::surface`](crate::Tissue::surface): each cell is closed, and in one piece across periodic edges.
    Whole,
    /// As [`Tissue::visible_surfaces`](crate::Tissue::visible_surfaces), which is far less in a solid tissue. A cell
    /// on a periodic edge has a piece on each side.
    Visible,
}

/// The systems in `Update` that make the meshes and set the transforms. Order your own against it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meshing;

#[derive(Clone, Copy, Debug)]
enum Camera {
    Flat,
    Solid,
}

impl CellMeshPlugin {
    /// For a `Camera2d`: each cell gets a `Mesh2d`.
    pub fn in_2d() -> CellMeshPlugin {
        Self::of(Camera::Flat)
    }

    /// For a `Camera3d`: each cell gets a `Mesh3d`. Those of a lattice in two dimensions are flat, and face up z.
    pub fn in_3d() -> CellMeshPlugin {
        Self::of(Camera::Solid)
    }

    fn of(camera: Camera) -> CellMeshPlugin {
        CellMeshPlugin(CellMeshes { placement: Transform::IDENTITY, shapes: Shapes::Whole, cut: None, camera })
    }

    /// Chooses where the lattice lies at first.
    pub fn with_placement(self, placement: Transform) -> CellMeshPlugin {
        CellMeshPlugin(CellMeshes { placement, ..self.0 })
    }

    /// Chooses the shapes to start with, in place of [`Shapes::Whole`].
    pub fn with_shapes(self, shapes: Shapes) -> CellMeshPlugin {
        CellMeshPlugin(CellMeshes { shapes, ..self.0 })
    }
}

impl Plugin for CellMeshPlugin {
    fn build(&self, app: &mut App) {
        let systems = (note_changes, shape_cells, place_cells, strip_former_cells);
        app.insert_resource(self.0.clone())
            .init_resource::<Changes>()
            .add_systems(Update, systems.chain().in_set(Meshing).after(Stepping));
    }
}

/// What the plugin knows of a cell.
#[derive(Component)]
#[require(Transform)]
struct Shaped {
    mesh: Option<Handle<Mesh>>,
    as_of: Revision,
}

fn note_changes(lattice: If<Res<Lattice>>, settings: If<Res<CellMeshes>>, mut changes: ResMut<Changes>) {
    changes.note_style(settings.shapes, settings.cut);
    if lattice.is_changed() {
        changes.note_sites(&lattice);
    }
}

fn shape_cells(
    mut commands: Commands,
    lattice: If<Res<Lattice>>,
    settings: If<Res<CellMeshes>>,
    workers: If<Res<Workers>>,
    changes: Res<Changes>,
    cells: Query<Option<&Shaped>, With<Cell>>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    let packed = &lattice.packed;
    let is_stale = |&slot: &Slot| {
        let cell = cells.get(lattice.entities[slot]);
        cell.is_ok_and(|shaped| shaped.is_none_or(|shaped| changes.bear_on(packed, slot, shaped.as_of)))
    };
    let stale = Vec::from_iter(packed.occupied().filter(is_stale));
    for (&slot, new) in stale.iter().zip(meshes_of(packed, &stale, &settings, workers.threads())) {
        let mut cell = commands.entity(lattice.entities[slot]);
        let old = cells.get(cell.id()).ok().flatten().and_then(|shaped| shaped.mesh.clone());
        let mesh = match old {
            Some(handle) => {
                let new = new.unwrap_or_else(speck);
                if let Some(mut old) = meshes.get_mut(&handle).filter(|old| **old != new) {
                    *old = new;
                }
                Some(handle)
            }
            None => new.map(|new| {
                let handle = meshes.add(new);
                match settings.camera {
                    Camera::Flat => cell.try_insert(Mesh2d(handle.clone())),
                    Camera::Solid => cell.try_insert(Mesh3d(handle.clone())),
                };
                handle
            }),
        };
        cell.try_insert(Shaped { mesh, as_of: changes.now() });
    }
}

/// `None` for a cell of which nothing is to be seen.
fn meshes_of(
    lattice: &PackedLattice,
    slots: &[Slot],
    settings: &CellMeshes,
    threads: &dyn Threads,
) -> Vec<Option<Mesh>> {
    match settings.shapes {
        _ if slots.is_empty() => Vec::new(),
        Shapes::Whole => threads.map(slots.iter(), |&slot| {
            let surface = (lattice.volume(slot) > 0.0).then(|| surface::of_cell(lattice, slot, settings.cut))?;
            mesh_of(surface, centroid(lattice, slot))
        }),
        Shapes::Visible => {
            let surfaces = surface::of_tissue(lattice, settings.cut, Faces::Exposed);
            let mut by_id: HashMap<_, _> = surfaces.into_iter().map(|surface| (surface.cell, surface)).collect();
            slots.iter().map(|&slot| mesh_of(by_id.remove(&lattice.id(slot))?, centroid(lattice, slot))).collect()
        }
    }
}

fn mesh_of(surface: Surface, origin: Vec3) -> Option<Mesh> {
    if surface.triangles.is_empty() {
        return None;
    }
    let positions = Vec::from_iter(surface.positions.into_iter().map(|position| Vec3::from(position) - origin));
    Some(triangles(positions, surface.normals, surface.triangles.into_flattened()))
}

/// For a cell that has gone out of sight. Bevy's renderer takes no empty mesh, and loses track of an entity whose
/// `Mesh3d` is removed and put back.
fn speck() -> Mesh {
    triangles(vec![Vec3::ZERO], vec![[0.0, 0.0, 1.0]], vec![0; 3])
}

pub(crate) fn triangles(positions: Vec<Vec3>, normals: Vec<[f32; 3]>, indices: Vec<u32>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices))
}

/// Its periodic image inside the lattice, around which a whole cell's surface lies.
fn centroid(lattice: &PackedLattice, slot: Slot) -> Vec3 {
    let space = lattice.space();
    let unwrapped = DVec3::from(lattice.centre(slot));
    DVec3::select(space.periodic.into(), unwrapped.rem_euclid(space.extent().into()), unwrapped).as_vec3()
}

fn place_cells(
    lattice: If<Res<Lattice>>,
    settings: If<Res<CellMeshes>>,
    mut cells: Query<&mut Transform, (With<Cell>, With<Shaped>)>,
) {
    for slot in lattice.packed.occupied().filter(|&slot| lattice.packed.volume(slot) > 0.0) {
        if let Ok(mut transform) = cells.get_mut(lattice.entities[slot]) {
            transform.set_if_neq(settings.placement * Transform::from_translation(centroid(&lattice.packed, slot)));
        }
    }
}

/// An entity whose [`Cell`] a host has removed lives on, and has no shape.
fn strip_former_cells(mut commands: Commands, former: Query<Entity, (With<Shaped>, Without<Cell>)>) {
    for entity in &former {
        commands.entity(entity).try_remove::<(Shaped, Mesh2d, Mesh3d)>();
    }
}
