//! Gives each site that a picture shows its shade, and adds the lines.

use std::ops::Range;

use morula_base::space::{AXIS_NAMES, Point};
use morula_picture::lines::Line;
use morula_picture::scenery::{GLOW_SHADES, MEDIUM_SHADES, Panel};
use morula_picture::solid::{Look, Solid};
use morula_picture::window::{Section, Window};
use morula_potts::lattice::label::slot_of;

use crate::cells::behaviours::Act;
use crate::cells::signals::Surroundings;
use crate::record::{links, tracks};

/// A field behind the cells, with the values at the ends of its scale.
#[derive(Clone, Copy)]
pub struct Backdrop<'a> {
    pub values: &'a [f64],
    pub ends: [f64; 2],
}

pub struct Painter<'a> {
    around: Surroundings<'a>,
    by_slot: Vec<Look>,
    backdrop: Option<Backdrop<'a>>,
    /// By slot: the activity at which a site glows fully.
    full_glow: Option<Vec<f64>>,
    lines: Vec<Line>,
    pub has_landmarks: bool,
}

impl<'a> Painter<'a> {
    pub fn new(around: Surroundings<'a>, by_slot: Vec<Look>, backdrop: Option<Backdrop<'a>>, may_glow: bool) -> Self {
        let full_glow = (may_glow && around.lattice.packed.highest_activity() > 0).then(|| full_glow(around));
        let lines = links::lines(around).chain(tracks::lines(around)).collect();
        Painter { around, by_slot, backdrop, full_glow, lines, has_landmarks: false }
    }

    pub fn solid(self, window: Window, wedge: Option<Point>) -> Solid {
        let packed = &self.around.lattice.packed;
        let mut solid = Solid::of(packed, window, wedge, self.by_slot);
        if let Some(full) = &self.full_glow {
            solid.add_glow(packed, |site| glow(packed.activity(site), full[packed.slot_at(site)]));
        }
        solid.add_lines(packed, &self.lines);
        solid
    }

    pub fn panel(&self, section: &Section) -> Panel {
        let space = &self.around.model.space;
        let Section { size: [columns, rows], every, .. } = *section;
        let mut panel = Panel {
            title: match space.axes {
                2 => String::new(),
                _ => format!("{} = {}", AXIS_NAMES[Section::normal(section.axes)], section.depth),
            },
            size: section.size,
            every,
            ids: vec![0; columns * rows],
            shades: vec![0; columns * rows],
            strokes: self.lines.iter().flat_map(|line| line.strokes(space, *section)).collect(),
            honeycomb: section.honeycomb(space),
        };
        let edge = section.columns_before_edge(space);
        for row in 0..rows {
            for run in [0..edge, edge..columns].into_iter().filter(|run| !run.is_empty()) {
                self.paint(section, row, run, &mut panel);
            }
        }
        if self.has_landmarks {
            panel.add_landmarks(space, section);
        }
        panel
    }

    /// Some columns of a row, between which there is no edge.
    fn paint(&self, section: &Section, row: usize, columns: Range<usize>, panel: &mut Panel) {
        let packed = &self.around.lattice.packed;
        let places = row * panel.size[0] + columns.start..row * panel.size[0] + columns.end;
        let ids = &mut panel.ids[places.clone()];
        let shades = &mut panel.shades[places];
        let first = section.wrapped_point(packed.space(), columns.start, row);
        let mut second = first;
        second[section.axes[0]] += section.every as i32;
        let start = packed.grid().site(first);
        let stride = packed.grid().site(second) - start;
        let labels = packed.labels();
        for (column, (id, shade)) in ids.iter_mut().zip(&mut *shades).enumerate() {
            Look { id: *id, shade: *shade } = self.by_slot[slot_of(labels[start + column * stride])];
        }
        if let Some(full) = &self.full_glow {
            for (column, shade) in shades.iter_mut().enumerate() {
                let site = start + column * stride;
                if (packed.activity(site) > 0) & (*shade > 0) {
                    *shade += glow(packed.activity(site), full[packed.slot_at(site)]);
                }
            }
        }
        if let Some(Backdrop { values, ends: [lowest, highest] }) = self.backdrop {
            let start = packed.space().raster(first);
            let stride = packed.space().raster(second) - start;
            let range = (highest - lowest).max(f64::MIN_POSITIVE);
            let top = (MEDIUM_SHADES - 1) as f64;
            for (column, shade) in shades.iter_mut().enumerate() {
                let level = ((values[start + column * stride] - lowest) / range * top + 0.5).min(top) as u16;
                *shade = std::hint::select_unpredictable(*shade == 0, level, *shade);
            }
        }
    }
}

/// What is added to a cell's shade at a site.
fn glow(activity: u32, full: f64) -> u16 {
    ((f64::from(activity) / full).min(1.0) * (GLOW_SHADES - 1) as f64 + 0.5) as u16
}

/// Each slot's `act.max`. It is read from the state, as the sweep's own copies are not saved.
fn full_glow(around: Surroundings) -> Vec<f64> {
    let lattice = around.lattice;
    let packed = &lattice.packed;
    let mut by_slot = vec![1.0; packed.slots()];
    for slot in packed.occupied() {
        let act = around.entities.get::<Act>(lattice.entities[slot]);
        by_slot[slot] = act.map_or(0.0, |act| act.max.effective().round());
    }
    // What is left in a cell that no longer has one is set against the highest of all.
    let highest = by_slot.iter().copied().fold(1.0, f64::max);
    for (slot, full) in by_slot.iter_mut().enumerate().filter(|entry| *entry.1 <= 0.0) {
        *full = highest;
        packed.for_each_site(slot, |site, _| *full = full.max(packed.activity(site).into()));
    }
    by_slot
}
