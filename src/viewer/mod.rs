//! `morula view`: a window with a live picture of a scene.

mod view;

use std::time::{Duration, Instant};

use bevy::asset::RenderAssetUsages;
use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::window::WindowResolution;

use self::view::View;
use crate::error::{Error, Result};
use crate::{Lattice, MorulaPlugin, Options, Pace, Playback, Scene, Stepping, Tissue};

const LOOK_FOR_CHANGES_EVERY: Duration = Duration::from_millis(300);
/// A press that moves no further than this, in pixels, is a click.
const CLICK: f32 = 4.0;

#[derive(Resource)]
struct Source {
    load: Box<dyn Fn() -> Result<Scene> + Send + Sync>,
    /// The text, or the error, that was last seen.
    seen: String,
    looked: Instant,
    wants_restart: bool,
}

#[derive(Resource)]
struct Canvas(Handle<Image>);

fn options() -> Options {
    Options::default().pixel_entities(false)
}

/// Shows the scene that `load` gives, and starts it again whenever that changes.
pub fn view(title: &str, load: impl Fn() -> Result<Scene> + Send + Sync + 'static) -> Result<()> {
    let scene = load()?;
    let simulation = MorulaPlugin::new(&scene)?.with_options(options()).with_pace(Pace::StepsPerSecond(120.0));
    let no_window =
        |cause: &str| Error::Output { path: "to a window".into(), cause: format!("{cause}; `morula run` needs none") };
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(no_window("there is no display (DISPLAY is not set)"));
    }
    let window =
        Window { title: format!("Morula: {title}"), resolution: WindowResolution::new(1140, 820), ..default() };
    let source =
        Source { load: Box::new(load), seen: scene.text().into(), looked: Instant::now(), wants_restart: false };
    // Bevy panics if the display cannot be reached or nothing can draw on it.
    std::panic::set_hook(Box::new(|_| {}));
    let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(ImagePlugin::default_nearest());
        App::new()
            .add_plugins((plugins.set(LogPlugin { level: Level::ERROR, ..default() }), simulation))
            .insert_resource(source)
            .init_resource::<View>()
            .add_systems(Startup, hang_canvas)
            .add_systems(
                Update,
                ((follow_keys, follow_pointer, reload).chain().before(Stepping), paint.after(Stepping)),
            )
            .run()
    }));
    drop(std::panic::take_hook());
    ran.map(drop).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.map(|cause| if cause.contains("event loop") { "it cannot be opened" } else { cause });
        no_window(&format!("the display cannot be used ({})", cause.unwrap_or("no cause was given")))
    })
}

fn hang_canvas(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let image = images.add(Image::default());
    commands.spawn(Camera2d);
    commands.spawn(Sprite::from_image(image.clone()));
    commands.insert_resource(Canvas(image));
}

fn size_of(window: &Window) -> [usize; 2] {
    [window.width(), window.height()].map(|length| length as usize)
}

fn follow_keys(
    keys: Res<ButtonInput<KeyCode>>,
    lattice: Res<Lattice>,
    mut view: ResMut<View>,
    mut playback: ResMut<Playback>,
    mut source: ResMut<Source>,
    mut exit: MessageWriter<AppExit>,
) {
    let layers = lattice.size()[2 - view.plane];
    for key in keys.get_just_pressed() {
        match (key, playback.pace) {
            (KeyCode::Space, _) => playback.paused ^= true,
            (KeyCode::Period, _) => {
                playback.paused = true;
                playback.step_once();
            }
            (KeyCode::Equal | KeyCode::NumpadAdd, Pace::StepsPerSecond(rate)) => {
                playback.pace = Pace::StepsPerSecond((rate * 2.0).min(1e6))
            }
            (KeyCode::Minus | KeyCode::NumpadSubtract, Pace::StepsPerSecond(rate)) => {
                playback.pace = Pace::StepsPerSecond((rate / 2.0).max(0.1))
            }
            (KeyCode::KeyC, _) => view.colouring += 1,
            (KeyCode::KeyB, _) => view.background += 1,
            (KeyCode::KeyF, _) => (view.zoom, view.pan) = (None, [0.0; 2]),
            (KeyCode::KeyR, _) => source.wants_restart = true,
            (KeyCode::KeyQ | KeyCode::Escape, _) => _ = exit.write(AppExit::Success),
            (KeyCode::ArrowUp, _) => view.depth = (view.depth + 1).min((layers - 1) / 2),
            (KeyCode::ArrowDown, _) => view.depth = (view.depth - 1).max(-layers / 2),
            _ => {
                let plane = [KeyCode::KeyZ, KeyCode::KeyY, KeyCode::KeyX].iter().position(|normal| normal == key);
                plane
                    .filter(|_| lattice.dimensions() == 3)
                    .into_iter()
                    .for_each(|plane| (view.plane, view.depth) = (plane, 0));
            }
        }
    }
}

/// `drag` is where the pointer last was during a press, and how far it has come.
fn follow_pointer(
    buttons: Res<ButtonInput<MouseButton>>,
    wheel: Res<AccumulatedMouseScroll>,
    window: Single<&Window>,
    lattice: Res<Lattice>,
    mut view: ResMut<View>,
    mut drag: Local<(Vec2, f32)>,
) {
    let Some(pointer) = window.cursor_position() else { return };
    let lattice = &lattice.packed;
    let (size, scale) = (size_of(&window), view.scale(lattice.space(), size_of(&window)));
    if wheel.delta.y != 0.0 {
        view.zoom = Some(if wheel.delta.y > 0.0 {
            (scale * 1.3).max(if scale >= 1.0 { scale + 1.0 } else { 2.0 * scale })
        } else {
            scale / 1.3
        });
    }
    if buttons.just_pressed(MouseButton::Left) {
        *drag = (pointer, 0.0);
    }
    if buttons.pressed(MouseButton::Left) || buttons.just_released(MouseButton::Left) {
        let moved = pointer - drag.0;
        view.pan = [view.pan[0] - f64::from(moved.x) / scale, view.pan[1] - f64::from(moved.y) / scale];
        *drag = (pointer, drag.1 + moved.length());
    }
    if buttons.just_released(MouseButton::Left) && drag.1 <= CLICK {
        let site = view
            .site_at(lattice.space(), size, [pointer.x as usize, pointer.y as usize])
            .and_then(|at| lattice.site_at(at));
        view.selected = site.map(|site| lattice.occupant_of(lattice.labels()[site]).id).filter(|&id| id != 0);
    }
}

/// Starts again from the scene file if it has changed. A mistake in it is shown, and the old run goes on.
fn reload(world: &mut World) {
    let mut source = world.resource_mut::<Source>();
    if source.looked.elapsed() < LOOK_FOR_CHANGES_EVERY && !source.wants_restart {
        return;
    }
    let scene = (source.load)();
    let now_seen = scene.as_ref().map_or_else(ToString::to_string, |scene| scene.text().into());
    source.looked = Instant::now();
    if !std::mem::take(&mut source.wants_restart) && source.seen == now_seen {
        return;
    }
    source.seen = now_seen;
    let restarted = scene.and_then(|scene| world.restart(&scene));
    let is_flat = world.lattice().dimensions() == 2;
    let mut view = world.resource_mut::<View>();
    (view.mistake, view.plane) = (restarted.err().map(|error| error.to_string()), if is_flat { 0 } else { view.plane });
}

fn paint(world: &mut World, windows: &mut QueryState<&Window>) {
    let Some(size) = windows.iter(world).next().map(size_of) else { return };
    let picture = world.resource::<View>().draw(world, size);
    let extent = Extent3d { width: picture.width as u32, height: picture.height as u32, depth_or_array_layers: 1 };
    let bytes =
        picture.pixels.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect::<Vec<_>>().into_flattened();
    let image =
        Image::new(extent, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    let canvas = world.resource::<Canvas>().0.id();
    let _ = world.resource_mut::<Assets<Image>>().insert(canvas, image);
}
