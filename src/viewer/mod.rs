//! `morula view`: a window with a live picture of a scene.

mod inspect;
mod keys;
mod panes;
mod pointer;
mod section;
mod sidebar;
mod sliders;
mod solid;
mod source;
mod view;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::window::WindowResolution;

use self::sliders::Sliders;
use self::source::Source;
use self::view::View;
use crate::cells::signals::Surroundings;
use crate::error::{Error, Result};
use crate::schedule::setup::Setup;
use crate::{Clock, MorulaPlugin, Options, Pace, Scene, Stepping};

/// The systems that follow the user, before the frame's steps.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Controls;

/// Shows the scene that `load` gives, and starts it again whenever that changes.
pub fn view(title: &str, load: impl Fn() -> Result<Scene> + Send + Sync + 'static) -> Result<()> {
    let scene = load()?;
    let simulation = MorulaPlugin::new(&scene)?
        .with_options(Options::default().pixel_entities(false))
        .with_pace(Pace::StepsPerSecond(120.0));
    let no_window =
        |cause: &str| Error::Output { path: "to a window".into(), cause: format!("{cause}; `morula run` needs none") };
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(no_window("there is no display (DISPLAY is not set)"));
    }
    let window =
        Window { title: format!("Morula: {title}"), resolution: WindowResolution::new(1180, 820), ..default() };
    let source = Source::new(load, &scene);
    // Bevy panics if the display cannot be reached or nothing can draw on it.
    std::panic::set_hook(Box::new(|_| {}));
    let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(ImagePlugin::default_nearest());
        App::new()
            .add_plugins((plugins.set(LogPlugin { level: Level::ERROR, ..default() }), simulation))
            .insert_resource(source)
            .add_plugins((plugin, solid::plugin))
            .run()
    }));
    drop(std::panic::take_hook());
    ran.map(drop).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.map(|cause| if cause.contains("event loop") { "it cannot be opened" } else { cause });
        no_window(&format!("the display cannot be used ({})", cause.unwrap_or("no cause was given")))
    })
}

fn plugin(app: &mut App) {
    let controls = (view::follow_window, keys::follow, pointer::follow, source::reload);
    let showing = (sliders::follow_model.run_if(resource_changed::<Setup>), panes::paint.run_if(is_outdated));
    let sliders = Sliders::of(&app.world().resource::<Setup>().model);
    let view = View::as_in_frames(Surroundings::of(app.world()));
    app.insert_resource(sliders)
        .insert_resource(view)
        .init_resource::<sidebar::Tracks>()
        .add_systems(Startup, panes::hang)
        .add_systems(Update, controls.chain().in_set(Controls).before(Stepping))
        .add_systems(Update, showing.chain().after(Stepping));
}

fn is_outdated(view: Res<View>, clock: Res<Clock>) -> bool {
    view.is_changed() || clock.is_changed()
}
