//! A small game: hold the mouse button to lay down an attractant, and the cells follow it.
//!
//! Each cell's entity gets its shape from `CellMeshPlugin`, and a colour and a nucleus from here.
//! Run it with `cargo run --release --features viewer --example herd`.

use bevy::image::ToExtents;
use bevy::prelude::*;
use morula::{Cell, CellMeshPlugin, Fields, Meshing, MorulaPlugin, Options, Pace, Stepping};

const SIDE: i32 = 200;
const PIXELS_A_SITE: f32 = 3.5;
const SCENE: &str = r#"(
    lattice: (size: [200, 200]), temperature: 20, steps: 2000000000,
    fields: {"scent": (diffusion: 3, decay: 0.002)},
    kinds: {"cell": (
        adhesion: {"medium": 20, "cell": 60}, volume: (target: 100, strength: 20), connected: Faces,
        chemotaxis: {"scent": (strength: 2000, saturation: 0.2)},
    )},
    cells: [Scatter(kind: "cell", count: 40)],
)"#;

/// The ground under the cells, with a pixel for each site.
#[derive(Resource)]
struct Meadow(Handle<Image>);

fn main() -> Result<(), morula::Error> {
    let tissue = MorulaPlugin::new(&morula::Scene::from_text(SCENE))?
        .with_options(Options::default().pixel_entities(false))
        .with_pace(Pace::StepsPerSecond(300.0));
    App::new()
        .add_plugins((DefaultPlugins, tissue, CellMeshPlugin::in_2d().with_placement(placement())))
        .add_systems(Startup, set_up)
        .add_systems(Update, (lay_scent.before(Stepping), (dress_cells, show_scent).after(Meshing)))
        .run();
    Ok(())
}

/// Puts the middle of the lattice in that of the window.
fn placement() -> Transform {
    let corner = -(SIDE - 1) as f32 / 2.0 * PIXELS_A_SITE;
    Transform::from_xyz(corner, corner, 0.0).with_scale(Vec3::splat(PIXELS_A_SITE))
}

fn set_up(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let mut image = Image::default();
    image.resize(UVec2::splat(SIDE as u32).to_extents());
    let image = images.add(image);
    let size = Vec2::splat(SIDE as f32 * PIXELS_A_SITE);
    let ground = Sprite { image: image.clone(), custom_size: Some(size), flip_y: true, ..default() };
    commands.spawn((ground, Transform::from_xyz(0.0, 0.0, -1.0)));
    commands.spawn(Camera2d);
    commands.insert_resource(Meadow(image));
}

fn lay_scent(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    time: Res<Time>,
    mut fields: ResMut<Fields>,
) {
    let Some(pointer) = window.cursor_position().filter(|_| buttons.pressed(MouseButton::Left)) else { return };
    let from_middle = (pointer - window.size() / 2.0) * Vec2::new(1.0, -1.0);
    let site = (from_middle / PIXELS_A_SITE).floor().as_ivec2() + SIDE / 2;
    if let Some(scent) = fields.get_mut("scent").filter(|_| site.min_element() >= 0 && site.max_element() < SIDE) {
        scent[(site.y * SIDE + site.x) as usize] += 30_000.0 * time.delta_secs_f64();
    }
}

fn show_scent(fields: Res<Fields>, meadow: Res<Meadow>, mut images: ResMut<Assets<Image>>) {
    let Some((scent, mut image)) = fields.get("scent").zip(images.get_mut(&meadow.0)) else { return };
    let colour = |&scent: &f64| {
        let glow = scent / (scent + 5.0);
        [18.0 + 170.0 * glow, 30.0 + 120.0 * glow, 28.0 + 30.0 * glow, 255.0].map(|part| part as u8)
    };
    image.data = Some(scent.iter().flat_map(colour).collect());
}

/// A cell's `Transform` is at its centroid, so a child stays in its middle.
fn dress_cells(
    mut commands: Commands,
    bare: Query<(Entity, &Cell), Added<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for (entity, cell) in &bare {
        let colour = Color::hsl((cell.id() * 47 % 360) as f32, 0.6, 0.6);
        let nucleus = (
            Mesh2d(meshes.add(Circle::new(1.8))),
            MeshMaterial2d(materials.add(colour.darker(0.25))),
            Transform::from_xyz(0.0, 0.0, 1.0),
        );
        commands.entity(entity).insert(MeshMaterial2d(materials.add(colour))).with_child(nucleus);
    }
}
