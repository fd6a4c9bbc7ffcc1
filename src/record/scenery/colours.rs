//! The colour of each cell, and the legend that explains it.

use std::collections::HashMap;

use morula_base::vectorised;
use morula_picture::colour::{BACKGROUND, BLACK, Colour, FIELD_RAMP, GLOW, VALUE_RAMP, WHEEL, along, mix};
use morula_picture::scenery::{GLOW_SHADES, Key, MEDIUM_SHADES};
use morula_picture::solid::Look;
use morula_potts::lattice::label::kind_number;
use morula_scene::model::Colouring;

use crate::cells::signals::Surroundings;
use crate::record::tables;

/// A cell that the colouring says nothing about.
const PLAIN: Colour = [70, 84, 110];

/// By slot.
pub fn cell_colours(around: Surroundings, colouring: &Colouring) -> (Vec<Colour>, Vec<Key>) {
    let lattice = around.lattice;
    let model = around.model;
    let each = |colour: &dyn Fn(usize) -> Colour| {
        (0..lattice.packed.slots())
            .map(|slot| if lattice.packed.id(slot) == 0 { BACKGROUND } else { colour(slot) })
            .collect()
    };
    let own_colour = |id: u32, hues: f64| along(WHEEL, stepped(f64::from(scrambled(id)) / f64::from(1 << 24), hues));
    match colouring {
        Colouring::Kind => {
            let shaded = |slot: usize| {
                let occupant = lattice.packed.occupant(slot);
                mix(
                    model.kinds[kind_number(occupant.label) - 1].colour,
                    BLACK,
                    f64::from(scrambled(occupant.id) % 3) * 0.06,
                )
            };
            let kinds = model.names.kinds.iter().zip(&model.kinds);
            (each(&shaded), kinds.map(|(name, kind)| Key::Swatch(name.clone(), kind.colour)).collect())
        }
        Colouring::Cell => (each(&|slot| own_colour(lattice.packed.id(slot), 24.0)), Vec::new()),
        Colouring::Clone => {
            (each(&|slot| own_colour(around.cell(lattice.entities[slot]).clone_id(), 96.0)), Vec::new())
        }
        Colouring::Cluster => (each(&|slot| own_colour(lattice.packed.occupant(slot).cluster, 96.0)), Vec::new()),
        Colouring::Activity => (
            each(&|_| PLAIN),
            vec![Key::Ramp { name: "activity / max".into(), ends: [0.0, 1.0], colours: vec![PLAIN, GLOW] }],
        ),
        Colouring::Value(name, column) => {
            let values = tables::column_by_slot(around, column, f64::NAN);
            let fixed = model.outputs.pictures.colour_range.filter(|_| *colouring == model.outputs.colour_by);
            let ends = fixed.unwrap_or_else(|| extremes(&values));
            let colour = |slot: usize| {
                if values[slot].is_finite() {
                    along(VALUE_RAMP, stepped(share_of(ends, values[slot]), 48.0))
                } else {
                    PLAIN
                }
            };
            (each(&colour), vec![Key::Ramp { name: name.clone(), ends, colours: VALUE_RAMP.into() }])
        }
    }
}

/// The colour of each shade; and each slot's look.
pub fn shades(around: Surroundings, colours: &[Colour]) -> (Vec<Colour>, Vec<Look>) {
    let share = |level: usize, levels: usize| level as f64 / (levels - 1) as f64;
    let mut shades = Vec::from_iter((0..MEDIUM_SHADES).map(|level| along(FIELD_RAMP, share(level, MEDIUM_SHADES))));
    let mut by_slot = vec![Look::default(); colours.len()];
    let mut known = HashMap::new();
    // Their order is that of the palette, and slots differ after a resume.
    for slot in around.lattice.packed.occupied_by_id() {
        let plain = *known.entry(colours[slot]).or_insert_with(|| {
            shades.extend((0..GLOW_SHADES).map(|level| mix(colours[slot], GLOW, share(level, GLOW_SHADES))));
            (shades.len() - GLOW_SHADES) as u16
        });
        by_slot[slot] = Look { id: around.lattice.packed.id(slot), shade: plain };
    }
    (shades, by_slot)
}

/// Few distinct colours keep the palette exact.
fn stepped(share: f64, steps: f64) -> f64 {
    (share * steps).round() / steps
}

fn scrambled(id: u32) -> u32 {
    id.wrapping_mul(0x9e37_79b9) >> 8
}

/// Of those that are finite. Eight of each are kept in the running, so that it vectorises.
pub fn extremes(values: &[f64]) -> [f64; 2] {
    let [low, high] = vectorised!({
        let mut lows = [f64::MAX; 8];
        let mut highs = [f64::MIN; 8];
        let (eights, rest) = values.as_chunks::<8>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN));
        for eight in eights.iter().chain([&last]) {
            for (lane, &value) in eight.iter().enumerate() {
                lows[lane] = if (value < lows[lane]) & (value >= f64::MIN) { value } else { lows[lane] };
                highs[lane] = if (value > highs[lane]) & (value <= f64::MAX) { value } else { highs[lane] };
            }
        }
        [lows.into_iter().fold(f64::MAX, f64::min), highs.into_iter().fold(f64::MIN, f64::max)]
    });
    if low > high { [0.0; 2] } else { [low, high] }
}

fn share_of([low, high]: [f64; 2], value: f64) -> f64 {
    if high > low { (value - low) / (high - low) } else { 0.5 }
}
