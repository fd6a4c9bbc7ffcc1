//! A tissue in a game's scene: it grows over a pedestal, and you prune it.
//!
//! Click a cell to remove it, and walk round with the left and right arrows.
//! Run it with `cargo run --release --features viewer --example garden`.

use std::f32::consts::TAU;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use morula::{Cell, CellMeshPlugin, CellMeshes, Lattice, Meshing, MorulaPlugin, Options, Pace, Stepping};

const SCENE: &str = r#"(
    lattice: (size: [48, 48, 48]), temperature: 12, steps: 2000000000,
    neighbour_order: (copy: 2, contact: 2),
    kinds: {"cell": (
        adhesion: {"medium": 7, "cell": 11}, volume: (target: 343, strength: 2),
        growth: (rate: 1, limit: 520), division: (min_volume: 480),
        distributions: [(parameter: "growth.rate", law: Uniform(min: 0.3, max: 2))],
        rules: [Formula(parameter: "growth.rate", value: "growth.rate * (cells < 70)")],
    )},
    cells: [Blob(kinds: {"cell": 1}, side: 7, radius: 15)],
)"#;
const METRES_A_SITE: f32 = 0.05;
const TISSUE: Vec3 = Vec3::new(0.0, 2.0, 0.0);

fn main() -> Result<(), morula::Error> {
    let tissue = MorulaPlugin::new(&morula::Scene::from_text(SCENE))?
        .with_options(Options::default().pixel_entities(false))
        .with_pace(Pace::StepsPerSecond(30.0));
    let corner = TISSUE - 23.5 * METRES_A_SITE;
    let placement = Transform::from_translation(corner).with_scale(Vec3::splat(METRES_A_SITE));
    App::new()
        .add_plugins((DefaultPlugins, tissue, CellMeshPlugin::in_3d().with_placement(placement)))
        .insert_resource(ClearColor(Color::srgb(0.62, 0.76, 0.88)))
        .insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() })
        .add_systems(Startup, lay_out_garden)
        .add_systems(Update, (walk, prune.before(Stepping), dress_cells.after(Meshing)))
        .run();
    Ok(())
}

fn lay_out_garden(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let grass = materials.add(Color::srgb(0.33, 0.48, 0.28));
    let stone = materials.add(Color::srgb(0.8, 0.77, 0.7));
    let mut put = |mesh: Mesh, material: &Handle<StandardMaterial>, at: Vec3| {
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()), Transform::from_translation(at)));
    };
    put(Cylinder::new(30.0, 0.1).into(), &grass, Vec3::Y * -0.05);
    put(Cylinder::new(1.4, 0.2).into(), &stone, Vec3::Y * 0.1);
    put(Cylinder::new(0.6, 0.8).into(), &stone, Vec3::Y * 0.4);
    for column in 0..12 {
        let at = Quat::from_rotation_y(TAU * column as f32 / 12.0) * Vec3::new(8.0, 2.0, 0.0);
        put(Cylinder::new(0.3, 4.0).into(), &stone, at);
    }

    let sun = DirectionalLight { illuminance: 2600.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-3.0, 6.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let eye = Transform::from_xyz(1.0, 2.8, 5.0).looking_at(TISSUE - 0.4 * Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, eye));
}

fn walk(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut eye: Single<&mut Transform, With<Camera>>) {
    let rightwards = f32::from(keys.pressed(KeyCode::ArrowRight)) - f32::from(keys.pressed(KeyCode::ArrowLeft));
    eye.rotate_around(TISSUE, Quat::from_rotation_y(rightwards * time.delta_secs()));
}

fn dress_cells(
    mut commands: Commands,
    bare: Query<(Entity, &Cell), Added<Mesh3d>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, cell) in &bare {
        let hue = (330 + cell.clone_id() * 29 % 80) % 360;
        commands.entity(entity).insert(MeshMaterial3d(materials.add(Color::hsl(hue as f32, 0.7, 0.62))));
    }
}

/// Follows the line of sight to the first cell. To despawn its entity is to remove it from the tissue.
fn prune(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    lattice: Res<Lattice>,
    meshes: Res<CellMeshes>,
) {
    let Some(pointer) = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left)) else { return };
    let Ok(ray) = camera.0.viewport_to_world(camera.1, pointer) else { return };
    let to_lattice = meshes.placement.compute_affine().inverse();
    let site_at = |centimetres: u16| to_lattice.transform_point3(ray.get_point(f32::from(centimetres) / 100.0)).round();
    if let Some(cell) = (0..1000).find_map(|centimetres| lattice.cell_at(site_at(centimetres).as_ivec3().into())) {
        commands.entity(cell).despawn();
    }
}
