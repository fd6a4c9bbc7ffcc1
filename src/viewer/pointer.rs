//! What the pointer does. Its events are taken in order, so that a slow frame loses no click and bends no drag.

use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::window::WindowEvent;
use morula_potts::PackedLattice;

use super::sidebar::{self, Tracks};
use super::view::View;
use super::{sliders, solid};
use crate::Lattice;

/// A press that moves no further than this, in pixels, is a click.
const CLICK: f32 = 4.0;
/// What one notch of the wheel scrolls, in pixels.
const NOTCH: f32 = 60.0;

#[derive(Default)]
pub struct Pointer {
    at: Vec2,
    grip: Option<Grip>,
    /// The part of a notch that a touchpad has turned so far.
    turned: f32,
}

#[derive(Clone, Copy)]
enum Grip {
    Slider(usize),
    Stage { button: MouseButton, travelled: f32 },
}

pub fn follow(
    mut commands: Commands,
    mut events: MessageReader<WindowEvent>,
    lattice: Res<Lattice>,
    tracks: Res<Tracks>,
    mut view: ResMut<View>,
    mut pointer: Local<Pointer>,
) {
    let lattice = &lattice.packed;
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(moved) => {
                pointer.move_to(moved.position, &mut commands, &mut view, lattice);
                if pointer.grip.is_none() {
                    let hovered = tracks.under(pointer.in_sidebar(&view));
                    view.reborrow().map_unchanged(|view| &mut view.hovered).set_if_neq(hovered);
                }
            }
            WindowEvent::CursorLeft(_) => view.hovered = None,
            WindowEvent::MouseButtonInput(input) if input.state.is_pressed() => {
                pointer.press(input.button, &mut commands, &view, &tracks)
            }
            WindowEvent::MouseButtonInput(_) => pointer.release(&mut commands, &mut view, lattice),
            WindowEvent::MouseWheel(wheel) => pointer.turn(wheel, &mut view, lattice),
            _ => {}
        }
    }
}

impl Pointer {
    fn in_sidebar(&self, view: &View) -> Vec2 {
        self.at - Vec2::X * view.stage[0] as f32
    }

    fn press(&mut self, button: MouseButton, commands: &mut Commands, view: &View, tracks: &Tracks) {
        let in_sidebar = self.in_sidebar(view);
        if in_sidebar.x < 0.0 {
            self.grip = Some(Grip::Stage { button, travelled: 0.0 });
        } else if let Some(index) = tracks.under(in_sidebar) {
            let share = (button == MouseButton::Left).then(|| sidebar::share_at(in_sidebar.x));
            self.grip = share.map(|_| Grip::Slider(index));
            commands.queue(move |world: &mut World| sliders::slide(world, index, share));
        }
    }

    fn move_to(&mut self, to: Vec2, commands: &mut Commands, view: &mut ResMut<View>, lattice: &PackedLattice) {
        let moved = to - std::mem::replace(&mut self.at, to);
        match self.grip {
            None => {}
            Some(Grip::Slider(index)) => {
                let share = sidebar::share_at(self.in_sidebar(view).x);
                commands.queue(move |world: &mut World| sliders::slide(world, index, Some(share)));
            }
            Some(Grip::Stage { button, travelled }) => {
                self.grip = Some(Grip::Stage { button, travelled: travelled + moved.length() });
                let stage = view.stage;
                match button {
                    _ if !view.is_solid(lattice.space()) => view.section.pan(lattice.space(), stage, moved.into()),
                    MouseButton::Left => view.orbit.turn(moved),
                    _ => view.orbit.pan(lattice.space(), stage, moved),
                }
            }
        }
    }

    fn release(&mut self, commands: &mut Commands, view: &mut View, lattice: &PackedLattice) {
        match self.grip.take() {
            Some(Grip::Slider(_)) => commands.queue(sliders::print_flags),
            Some(Grip::Stage { button: MouseButton::Left, travelled }) if travelled <= CLICK => {
                let site = if view.is_solid(lattice.space()) {
                    solid::site_at(view, lattice, self.at)
                } else {
                    view.section.site_at(lattice.space(), view.stage, self.at.to_array().map(|at| at as usize))
                };
                let slot = site.and_then(|at| lattice.site_at(at)).map(|site| lattice.slot_at(site));
                view.selected = slot.map(|slot| lattice.id(slot)).filter(|&id| id != 0);
                view.scroll = 0;
            }
            _ => {}
        }
    }

    fn turn(&mut self, wheel: &MouseWheel, view: &mut View, lattice: &PackedLattice) {
        let notches = if wheel.unit == MouseScrollUnit::Line { wheel.y } else { wheel.y / NOTCH };
        if self.in_sidebar(view).x >= 0.0 {
            view.scroll = (view.scroll as f32 - notches * NOTCH) as usize;
        } else if view.is_solid(lattice.space()) {
            view.orbit.zoom(notches);
        } else {
            self.turned += notches;
            for _ in 0..self.turned.abs() as usize {
                view.section.zoom(lattice.space(), view.stage, self.turned > 0.0);
            }
            self.turned = self.turned.fract();
        }
    }
}
