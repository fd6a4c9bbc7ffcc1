//! `CellMeshPlugin` keeps each cell's mesh equal to its surface, and touches no other. It needs no window.

use std::collections::BTreeSet;

use bevy::asset::{AssetEvent, AssetId, AssetPlugin, Assets};
use bevy::math::Vec3;
use bevy::math::primitives::Measured2d;
use bevy::mesh::{Mesh, Mesh2d, Mesh3d, MeshPlugin};
use bevy::transform::components::Transform;
use morula::bevy_app::{App, TaskPoolPlugin};
use morula::bevy_ecs::message::Messages;
use morula::prelude::*;
use morula::{CellMeshPlugin, CellMeshes, Cut, Shapes, Surface};

const LATTICES: [&str; 5] = [
    "size: [30, 26]",
    "size: [30, 26], periodic: [X, Y]",
    "size: [30, 26], periodic: [X, Y], shape: Hexagonal",
    "size: [13, 12, 11]",
    "size: [13, 12, 11], periodic: [X, Y, Z]",
];

fn scene(lattice: &str, cells: &str) -> Scene {
    Scene::from_text(&format!(
        r#"(lattice: ({lattice}), temperature: 12, steps: 1000, seed: 1, cells: [{cells}],
            kinds: {{"a": (adhesion: {{"medium": 2, "a": 1}}, volume: (target: 40, strength: 10))}})"#
    ))
}

fn paused(scene: &Scene, meshes: CellMeshPlugin) -> App {
    let mut app = App::new();
    let tissue = MorulaPlugin::new(scene).unwrap().with_options(Options::default().pixel_entities(false));
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), MeshPlugin, tissue, meshes));
    assert!(app.world().clock().failure().is_none());
    app.world_mut().resource_mut::<Playback>().paused = true;
    frame(&mut app);
    app
}

fn mesh_of(world: &World, cell: u32) -> Option<AssetId<Mesh>> {
    world.get::<Mesh3d>(world.cell(cell).unwrap()).map(|mesh| mesh.id())
}

fn area_of(world: &World, cell: u32) -> f32 {
    let mesh = mesh_of(world, cell).map(|id| world.resource::<Assets<Mesh>>().get(id).unwrap());
    mesh.map_or(0.0, |mesh| mesh.triangles().unwrap().map(|triangle| triangle.area()).sum())
}

/// Runs a frame, and returns the cells whose meshes it made or replaced.
fn frame(app: &mut App) -> BTreeSet<u32> {
    app.update();
    let events = Vec::from_iter(app.world_mut().resource_mut::<Messages<AssetEvent<Mesh>>>().drain());
    let is_touched = |mesh| events.iter().any(|event| event.is_added(mesh) || event.is_modified(mesh));
    app.world().cell_ids().into_iter().filter(|&id| mesh_of(app.world(), id).is_some_and(is_touched)).collect()
}

#[track_caller]
fn assert_shown(world: &World, surfaces: &[Surface]) {
    let meshed = Vec::from_iter(world.cell_ids().into_iter().filter(|&id| area_of(world, id) > 0.0));
    assert_eq!(meshed, Vec::from_iter(surfaces.iter().map(|surface| surface.cell)));
    assert!(surfaces.len() > 1);
    let placement = world.resource::<CellMeshes>().placement;
    for surface in surfaces {
        let mesh = world.resource::<Assets<Mesh>>().get(mesh_of(world, surface.cell).unwrap()).unwrap();
        let transform = world.get::<Transform>(world.cell(surface.cell).unwrap()).unwrap();
        let [positions, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
            .map(|attribute| mesh.attribute(attribute).unwrap().as_float3().unwrap());
        assert!(mesh.indices().unwrap().iter().eq(surface.triangles.as_flattened().iter().map(|&at| at as usize)));
        assert_eq!(normals, surface.normals);
        for (&shown, &wanted) in positions.iter().zip(&surface.positions) {
            assert!((*transform * Vec3::from(shown)).abs_diff_eq(placement * Vec3::from(wanted), 1e-4));
        }
    }
}

fn whole(world: &World) -> Vec<Surface> {
    world.cell_ids().into_iter().map(|id| world.surface(id).unwrap()).collect()
}

#[test]
fn meshes_follow_steps_and_edits_on_every_lattice() {
    let placement = Transform::from_xyz(3.0, -2.0, 1.0).with_scale(Vec3::splat(0.5)).looking_to(Vec3::ONE, Vec3::Y);
    for lattice in LATTICES {
        let scene = scene(lattice, r#"Scatter(kind: "a", count: 7)"#);
        let mut app = paused(&scene, CellMeshPlugin::in_3d().with_placement(placement));
        for turn in 0..8 {
            let world = app.world_mut();
            match turn {
                4 => _ = world.divide(1).unwrap(),
                5 => _ = world.despawn(world.cell(2).unwrap()),
                6 => _ = world.spawn_cell("a", [[0, 0, 0], [1, 0, 0], [1, 1, 0]]).unwrap(),
                _ => (0..5).for_each(|_| world.resource_mut::<Playback>().step_once()),
            }
            frame(&mut app);
            assert_shown(app.world(), &whole(app.world()));
        }
    }
}

#[test]
fn an_edit_replaces_exactly_the_meshes_whose_surfaces_it_changed() {
    for lattice in LATTICES {
        let mut app =
            paused(&scene(lattice, r#"Scatter(kind: "a", count: 12, or_fewer: true)"#), CellMeshPlugin::in_3d());
        (0..15).for_each(|_| app.world_mut().resource_mut::<Playback>().step_once());
        frame(&mut app);
        assert!(frame(&mut app).is_empty());
        let mut neighbours_changed = 0;
        for edit in 0..12 {
            let before = whole(app.world());
            let id = before[edit % before.len()].cell;
            let cell = app.world().get::<Cell>(app.world().cell(id).unwrap()).unwrap();
            let site = cell.sites(app.world().lattice())[0];
            app.world_mut().paint(None, [site]).unwrap();
            let touched = frame(&mut app);
            let after = whole(app.world());
            let changed = after.iter().filter(|surface| !before.contains(surface)).map(|surface| surface.cell);
            assert_eq!(touched, changed.collect(), "{lattice}");
            assert!(touched.contains(&id) && touched.len() < after.len());
            neighbours_changed += touched.len() - 1;
        }
        assert!(neighbours_changed > 0, "{lattice}");
    }
}

#[test]
fn a_cell_on_a_periodic_edge_is_one_piece_around_its_transform() {
    let scene = scene(LATTICES[4], r#"Box(kind: "a", from: [12, 9, 2], size: [4, 4, 4])"#);
    let app = paused(&scene, CellMeshPlugin::in_3d());
    let world = app.world();
    assert_eq!(world.get::<Transform>(world.cell(1).unwrap()).unwrap().translation, Vec3::new(0.5, 10.5, 3.5));
    let mesh = world.resource::<Assets<Mesh>>().get(mesh_of(world, 1).unwrap()).unwrap();
    assert!(mesh.triangles().unwrap().flat_map(|triangle| triangle.vertices).all(|at| at.abs().max_element() < 2.5));
}

#[test]
fn a_cut_bares_a_buried_cell_and_takes_others_away() {
    let cells = r#"Box(kind: "a", from: [0, 0, 0], size: [13, 12, 11])"#;
    let mut app = paused(&scene(LATTICES[3], cells), CellMeshPlugin::in_3d().with_shapes(Shapes::Visible));
    let buried = app.world_mut().spawn_cell("a", [[5, 5, 5], [6, 5, 5]]).unwrap();
    let far = app.world_mut().spawn_cell("a", [[12, 5, 5]]).unwrap();
    let half = Cut::between([6, 0, 0], [99; 3]);
    for (cut, hidden) in [(None, buried), (Some(half), far), (None, buried)] {
        app.world_mut().resource_mut::<CellMeshes>().cut = cut;
        frame(&mut app);
        assert_shown(app.world(), &app.world().visible_surfaces(cut));
        assert_eq!(area_of(app.world(), hidden), 0.0);
    }
    app.world_mut().resource_mut::<CellMeshes>().shapes = Shapes::Whole;
    frame(&mut app);
    assert_shown(app.world(), &whole(app.world()));
}

#[test]
fn a_restart_leaves_no_mesh_behind_and_meshes_change_no_result() {
    let [first, second] = [0, 4].map(|lattice| scene(LATTICES[lattice], r#"Scatter(kind: "a", count: 5)"#));
    let mut app = paused(&first, CellMeshPlugin::in_3d());
    app.world_mut().restart(&second).unwrap();
    for _ in 0..3 {
        app.world_mut().resource_mut::<Playback>().step_once();
        frame(&mut app);
    }
    assert_shown(app.world(), &whole(app.world()));
    assert_eq!(app.world().resource::<Assets<Mesh>>().len(), 5);
    let mut plain = Simulation::new(&second).unwrap();
    plain.advance(3).unwrap();
    assert_eq!(app.world().state_hash(), plain.state_hash());
}

#[test]
fn a_flat_mesh_goes_with_its_cell_and_a_missing_lattice_is_no_panic() {
    let mut app = paused(&scene(LATTICES[0], r#"Scatter(kind: "a", count: 2)"#), CellMeshPlugin::in_2d());
    let cells = [1, 2].map(|id| app.world().cell(id).unwrap());
    app.world_mut().entity_mut(cells[0]).remove::<Cell>();
    app.update();
    assert_eq!(cells.map(|cell| app.world().get::<Mesh2d>(cell).is_some()), [false, true]);
    app.world_mut().remove_resource::<Lattice>();
    app.update();
}
