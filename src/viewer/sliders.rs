//! The sliders' values, and what moving one does to the run.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use bevy::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::units::tidied;

use super::view::View;
use crate::Tissue;
use crate::host::adjustable::{self, Adjustable, Slider};
use crate::schedule::setup::Setup;

#[derive(Resource)]
pub struct Sliders {
    /// As the scene began, so that a slider's range does not follow its knob.
    pub all: Vec<Adjustable>,
    /// By path. The scene's timeline moves them too.
    values: HashMap<String, f64>,
    /// Those that the user has set, by path, as a scene writes them.
    pub moved: BTreeMap<String, String>,
}

impl Sliders {
    pub fn of(model: &Model) -> Sliders {
        Sliders { all: adjustable::all(model), values: HashMap::new(), moved: BTreeMap::new() }
    }

    pub fn value(&self, number: &Adjustable) -> f64 {
        self.values.get(&number.path).copied().unwrap_or(number.value)
    }
}

impl Slider {
    /// How far along it a value lies.
    pub(super) fn share_of(self, value: f64) -> f64 {
        if self.max > self.min { ((value - self.min) / (self.max - self.min)).clamp(0.0, 1.0) } else { 0.0 }
    }

    fn value_at(self, share: f64) -> f64 {
        let stepped = ((self.min + share * (self.max - self.min)) / self.step).round() * self.step;
        // Adding 0 turns -0 into it.
        tidied(stepped).min(self.max).max(self.min) + 0.0
    }
}

pub fn follow_model(setup: Res<Setup>, mut sliders: ResMut<Sliders>) {
    sliders.values = adjustable::all(&setup.model).into_iter().map(|number| (number.path, number.value)).collect();
}

/// Puts a knob at a share of its track, or back where the scene has it. A value that the scene refuses is shown.
pub fn slide(world: &mut World, index: usize, share: Option<f64>) {
    let Some(number) = world.resource::<Sliders>().all.get(index) else { return };
    let path = number.path.clone();
    let value = share.map_or(number.value, |share| number.slider.value_at(share));
    let value = number.unit.as_ref().map_or(value.to_string(), |unit| format!("\"{value} {unit}\""));
    let set = world.set(&path, &value);
    if set.is_ok() {
        let moved = &mut world.resource_mut::<Sliders>().into_inner().moved;
        match share {
            Some(_) => moved.insert(path, value),
            None => moved.remove(&path),
        };
    }
    world.resource_mut::<View>().mistake = set.err().map(|error| error.to_string());
}

/// Prints the flags with which a run starts from the sliders' values.
pub fn print_flags(world: &mut World) {
    let flag = |(path, value)| Some(format!("--set {}", shlex::try_quote(&format!("{path}={value}")).ok()?));
    let flags = Vec::from_iter(world.resource::<Sliders>().moved.iter().filter_map(flag));
    if !flags.is_empty() {
        let _ = writeln!(std::io::stdout(), "{}", flags.join(" "));
    }
}
