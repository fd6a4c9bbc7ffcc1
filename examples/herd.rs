//! A small game: hold the mouse button to lay down an attractant, and the cells follow it.
//!
//! Each cell's entity gets a sprite. Run it with `cargo run --release --features viewer --example herd`.

use bevy::prelude::*;
use morula::{Cell, Fields, Lattice, MorulaPlugin, Options, Pace, Stepping};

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

fn main() -> Result<(), morula::Error> {
    let tissue = MorulaPlugin::new(&morula::Scene::from_text(SCENE))?
        .with_options(Options::default().pixel_entities(false))
        .with_pace(Pace::StepsPerSecond(300.0));
    App::new()
        .add_plugins((DefaultPlugins, tissue))
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
        .add_systems(Update, (lay_scent.before(Stepping), (dress_cells, follow_cells).chain().after(Stepping)))
        .run();
    Ok(())
}

fn lay_scent(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    time: Res<Time>,
    mut fields: ResMut<Fields>,
) {
    let Some(pointer) = window.cursor_position().filter(|_| buttons.pressed(MouseButton::Left)) else { return };
    let site = ((pointer - window.size() / 2.0) / PIXELS_A_SITE).as_ivec2() + SIDE / 2;
    if let Some(scent) = fields.get_mut("scent").filter(|_| site.min_element() >= 0 && site.max_element() < SIDE) {
        scent[(site.y * SIDE + site.x) as usize] += 30_000.0 * time.delta_secs_f64();
    }
}

fn dress_cells(mut commands: Commands, bare: Query<(Entity, &Cell), Without<Sprite>>) {
    for (entity, cell) in &bare {
        let colour = Color::hsl((cell.id() * 47 % 360) as f32, 0.6, 0.6);
        commands.entity(entity).insert(Sprite::from_color(colour, Vec2::ONE));
    }
}

fn follow_cells(lattice: Res<Lattice>, mut cells: Query<(&Cell, &mut Transform)>) {
    for (cell, mut transform) in &mut cells {
        let [x, y, _] = cell.centre(&lattice).map(|at| (at as f32 - SIDE as f32 / 2.0) * PIXELS_A_SITE);
        let side = (cell.volume(&lattice) as f32).sqrt() * PIXELS_A_SITE;
        *transform = Transform::from_xyz(x, -y, 0.0).with_scale(Vec3::new(side, side, 1.0));
    }
}
