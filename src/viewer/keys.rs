//! What the keys do.

use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use morula_base::space::Space;

use super::source::Source;
use super::view::View;
use crate::{Lattice, Pace, Playback};

/// The keys and gestures that are of use in this view, and what they do.
pub fn help(view: &View, space: &Space) -> Vec<[&'static str; 2]> {
    let mut help = vec![["space", "pause"], [".", "step"], ["+ -", "speed"], ["R", "restart"]];
    if view.is_solid(space) {
        help.extend([
            ["drag", "turn"],
            ["right drag", "pan"],
            ["K", "cut"],
            ["up down", "depth"],
            ["X Y Z", "section"],
        ]);
    } else {
        help.extend([["drag", "pan"], ["B", "field"]]);
        if space.axes == 3 {
            help.extend([["X Y Z", "plane"], ["up down", "depth"], ["V", "solid"]]);
        }
    }
    help.extend([
        ["wheel", "zoom"],
        ["F", "fit"],
        ["C", "colour"],
        ["L", "links"],
        ["click", "inspect"],
        ["Q", "quit"],
    ]);
    help
}

pub fn follow(
    mut presses: MessageReader<KeyboardInput>,
    lattice: Res<Lattice>,
    mut view: ResMut<View>,
    mut playback: ResMut<Playback>,
    mut source: ResMut<Source>,
    mut exit: MessageWriter<AppExit>,
) {
    let repeats = |key| matches!(key, KeyCode::ArrowUp | KeyCode::ArrowDown | KeyCode::Period);
    for press in presses.read().filter(|press| press.state.is_pressed() && (!press.repeat || repeats(press.key_code))) {
        match (press.key_code, playback.pace) {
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
            (KeyCode::KeyR, _) => source.wants_restart = true,
            (KeyCode::KeyQ | KeyCode::Escape, _) => _ = exit.write(AppExit::Success),
            (key, _) => change_view(&mut view, lattice.packed.space(), key),
        }
        // The sidebar tells the pace, too.
        view.set_changed();
    }
}

fn change_view(view: &mut View, space: &Space, key: KeyCode) {
    let is_solid = view.is_solid(space);
    match key {
        KeyCode::KeyC => view.colouring += 1,
        KeyCode::KeyL => view.hides_links ^= true,
        // Only a section shows a field.
        KeyCode::KeyB if is_solid => view.prefers_section = true,
        KeyCode::KeyB => view.background += 1,
        KeyCode::KeyF => {
            view.section.fit();
            view.orbit.fit();
        }
        _ if space.axes == 2 => {}
        KeyCode::KeyV => view.prefers_section ^= true,
        KeyCode::KeyK => {
            view.prefers_section = false;
            view.opening.next_shape(view.orbit.towards_eye());
        }
        KeyCode::ArrowUp | KeyCode::ArrowDown => {
            let by = if key == KeyCode::ArrowUp { 1 } else { -1 };
            if is_solid {
                view.opening.deepen(space, view.orbit.towards_eye(), by);
            } else {
                view.section.shift(space, by);
            }
        }
        _ => {
            if let Some(plane) = [KeyCode::KeyZ, KeyCode::KeyY, KeyCode::KeyX].iter().position(|&normal| normal == key)
            {
                view.prefers_section = true;
                view.section.plane = plane;
                view.section.depth = 0;
            }
        }
    }
}
