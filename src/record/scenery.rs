//! What a picture shows: the colour and the owner of each site of some sections, and the legend.

use std::cell::OnceCell;
use std::collections::HashMap;

use morula_base::space::{AXIS_NAMES, Point, Space};
use morula_base::vectorised;
use morula_potts::lattice::label::{kind_number, slot_of};
use morula_scene::model::Colouring;
use morula_scene::model::units::Units;

use super::honeycomb::Honeycomb;
use super::links::{self, Stroke};
use super::palette::Colour;
use super::tables;
use crate::cells::behaviours::Act;
use crate::cells::signals::Surroundings;

pub const BACKGROUND: Colour = [16, 20, 28];
const VALUE_RAMP: &[Colour] = &[[62, 58, 150], [44, 122, 190], [42, 180, 160], [150, 210, 90], [253, 231, 90]];
const FIELD_RAMP: &[Colour] = &[BACKGROUND, [38, 34, 82], [88, 50, 122], [150, 78, 132], [205, 130, 140]];
const GLOW: Colour = [255, 238, 150];

/// The first shades are the medium's, by the field behind it. Then each colour of cells has one for each level of glow.
pub const MEDIUM_SHADES: usize = 49;
const GLOW_SHADES: usize = 11;

/// A plane of the lattice, with every `every`th site of it.
#[derive(Clone, Copy)]
pub struct Section {
    /// The axes that run rightwards and downwards.
    pub axes: [usize; 2],
    /// Where it lies along the third.
    pub depth: i32,
    pub every: usize,
    /// Its first site along each of the two axes, and how many it shows.
    pub from: [usize; 2],
    pub size: [usize; 2],
}

impl Section {
    pub const PLANES: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];

    pub fn normal(axes: [usize; 2]) -> usize {
        3 - axes[0] - axes[1]
    }

    /// Through the middle, thinned to at most `largest` sites a side.
    pub fn middle(axes: [usize; 2], size: Point, largest: usize) -> Section {
        let every = size.iter().map(|&n| (n as usize).div_ceil(largest)).max().unwrap_or(1);
        Section {
            axes,
            depth: size[Self::normal(axes)] / 2,
            every,
            from: [0; 2],
            size: axes.map(|axis| (size[axis] as usize).div_ceil(every)),
        }
    }

    pub fn point(&self, column: usize, row: usize) -> Point {
        let mut at = [self.depth; 3];
        at[self.axes[0]] = (self.from[0] + column * self.every) as i32;
        at[self.axes[1]] = (self.from[1] + row * self.every) as i32;
        at
    }

    /// How its sites are laid out, unless they are squares.
    pub fn honeycomb(&self, space: &Space) -> Option<Honeycomb> {
        let shift = |row: usize| space.position([0, self.point(0, row)[1], 0])[0] / self.every as f64;
        space.hexagonal.then(|| Honeycomb {
            size: self.size,
            shifts: [0, 1].map(shift),
            row_spacing: space.fine_spacing()[1],
        })
    }

    /// The sites that it shows, row by row.
    fn points(&self) -> impl Iterator<Item = Point> {
        (0..self.size[0] * self.size[1]).map(|n| self.point(n % self.size[0], n / self.size[0]))
    }
}

pub struct Panel {
    pub title: String,
    pub size: [usize; 2],
    /// Row by row: the cell's id or 0, and the place of its colour among the scenery's shades.
    pub ids: Vec<u32>,
    pub shades: Vec<u16>,
    pub links: Vec<Stroke>,
    pub honeycomb: Option<Honeycomb>,
}

impl Panel {
    /// Its width and height, at `scale` pixels to a site.
    pub fn pixels(&self, scale: usize) -> [usize; 2] {
        self.honeycomb.map_or(self.size.map(|sites| sites * scale), |honeycomb| honeycomb.pixels(scale))
    }
}

pub enum Key {
    Swatch(String, Colour),
    Ramp { name: String, ends: [f64; 2], colours: Vec<Colour> },
}

pub struct Scenery {
    pub step: u32,
    /// Those of a panel, which may show only some of the sites.
    pub units: Option<Units>,
    pub panels: Vec<Panel>,
    pub shades: Vec<Colour>,
    pub legend: Vec<Key>,
}

pub fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|k| (f64::from(from[k]) + (f64::from(to[k]) - f64::from(from[k])) * share + 0.5) as u8)
}

pub fn along(ramp: &[Colour], share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * (ramp.len() - 1) as f64;
    let below = (place as usize).min(ramp.len() - 2);
    mix(ramp[below], ramp[below + 1], place - below as f64)
}

/// Few distinct colours keep the palette exact.
fn stepped(share: f64, steps: f64) -> f64 {
    (share * steps).round() / steps
}

fn scrambled(id: u32) -> u32 {
    id.wrapping_mul(0x9e37_79b9) >> 8
}

/// Of those that are finite. Eight of each are kept in the running, so that it vectorises.
fn extremes(values: &[f64]) -> [f64; 2] {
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

impl Scenery {
    /// The lattice, or three sections through its middle.
    pub fn usual(around: Surroundings, colouring: &Colouring) -> Scenery {
        let (planes, largest) = if around.model.space.axes == 2 { (1, 1200) } else { (3, 512) };
        let sections: Vec<_> = Section::PLANES[..planes]
            .iter()
            .map(|&axes| Section::middle(axes, around.lattice.size(), largest))
            .collect();
        Scenery::of(around, colouring, around.model.outputs.background, &sections)
    }

    pub fn of(around: Surroundings, colouring: &Colouring, background: Option<usize>, sections: &[Section]) -> Scenery {
        let model = around.model;
        let (colours, mut legend) = cell_colours(around, colouring);
        let (shades, by_slot) = shades(around, &colours);
        let backdrop = background.zip(around.fields).map(|(field, fields)| {
            let values = fields.values(field);
            let [lowest, highest] = extremes(values);
            let ends = [if model.fields[field].is_signed { lowest } else { 0.0 }, highest];
            legend.push(Key::Ramp { name: model.names.fields[field].clone(), ends, colours: FIELD_RAMP.into() });
            Backdrop { values, ends }
        });
        let glows = around.lattice.packed.highest_activity() > 0 && !matches!(colouring, Colouring::Value(..));
        let painter = Painter { around, by_slot, backdrop, glow: glows.then(|| Glow::of(around, sections)) };
        let every = sections.first().map_or(1, |section| section.every);
        let units = model.names.units.map(|units| Units { site: units.site * every as f64, ..units });
        let panels = sections.iter().map(|section| painter.panel(section)).collect();
        Scenery { step: around.step, units, panels, shades, legend }
    }

    /// Makes a cell paler.
    #[cfg(feature = "viewer")]
    pub fn highlight(&mut self, id: u32) {
        let count = self.shades.len();
        self.shades.extend_from_within(..);
        self.shades[count..].iter_mut().for_each(|colour| *colour = mix(*colour, [255; 3], 0.55));
        for panel in &mut self.panels {
            for (shade, _) in panel.shades.iter_mut().zip(&panel.ids).filter(|site| *site.1 == id) {
                *shade += count as u16;
            }
        }
    }
}

/// The colour of each shade; and each slot's id, and its shade where it does not glow.
fn shades(around: Surroundings, colours: &[Colour]) -> (Vec<Colour>, Vec<(u32, u16)>) {
    let share = |level: usize, levels: usize| level as f64 / (levels - 1) as f64;
    let mut shades = Vec::from_iter((0..MEDIUM_SHADES).map(|level| along(FIELD_RAMP, share(level, MEDIUM_SHADES))));
    let mut by_slot = vec![(0, 0); colours.len()];
    let mut known = HashMap::new();
    // Their order is that of the palette, and slots differ after a resume.
    for slot in around.lattice.packed.occupied_by_id() {
        let plain = *known.entry(colours[slot]).or_insert_with(|| {
            shades.extend((0..GLOW_SHADES).map(|level| mix(colours[slot], GLOW, share(level, GLOW_SHADES))));
            (shades.len() - GLOW_SHADES) as u16
        });
        by_slot[slot] = (around.lattice.packed.id(slot), plain);
    }
    (shades, by_slot)
}

/// A field behind the cells, with the values at the ends of its scale.
#[derive(Clone, Copy)]
struct Backdrop<'a> {
    values: &'a [f64],
    ends: [f64; 2],
}

struct Painter<'a> {
    around: Surroundings<'a>,
    by_slot: Vec<(u32, u16)>,
    backdrop: Option<Backdrop<'a>>,
    glow: Option<Glow<'a>>,
}

impl Painter<'_> {
    fn panel(&self, section: &Section) -> Panel {
        let space = &self.around.model.space;
        let [columns, rows] = section.size;
        let mut ids = vec![0; columns * rows];
        let mut shades = vec![0; columns * rows];
        for row in (0..rows).filter(|_| columns > 0) {
            self.row(section, row, &mut ids[row * columns..][..columns], &mut shades[row * columns..][..columns]);
        }
        let title = match space.axes {
            2 => String::new(),
            _ => format!("{} = {}", AXIS_NAMES[Section::normal(section.axes)], section.depth),
        };
        let links = links::strokes(self.around, section);
        Panel { title, size: section.size, ids, shades, links, honeycomb: section.honeycomb(space) }
    }

    fn row(&self, section: &Section, row: usize, ids: &mut [u32], shades: &mut [u16]) {
        let packed = &self.around.lattice.packed;
        let [first, second] = [0, 1].map(|column| section.point(column, row));
        let start = packed.grid().site(first);
        let stride = packed.grid().site(second) - start;
        let labels = packed.labels();
        for (column, (id, shade)) in ids.iter_mut().zip(&mut *shades).enumerate() {
            (*id, *shade) = self.by_slot[slot_of(labels[start + column * stride])];
        }
        if let Some(glow) = &self.glow {
            for (column, shade) in shades.iter_mut().enumerate() {
                let site = start + column * stride;
                if (packed.activity(site) > 0) & (*shade > 0) {
                    let share = (f64::from(packed.activity(site)) / glow.full(packed.slot_at(site))).min(1.0);
                    *shade += (share * (GLOW_SHADES - 1) as f64 + 0.5) as u16;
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

/// The activity at which each cell glows fully. It is read from the state, as the sweep's own copies are not saved.
struct Glow<'a> {
    around: Surroundings<'a>,
    sections: &'a [Section],
    max_by_slot: Vec<f64>,
    highest: OnceCell<f64>,
}

impl<'a> Glow<'a> {
    fn of(around: Surroundings<'a>, sections: &'a [Section]) -> Glow<'a> {
        let lattice = around.lattice;
        let mut max_by_slot = vec![0.0; lattice.packed.slots()];
        for slot in lattice.packed.occupied() {
            if let Some(act) = around.entities.get::<Act>(lattice.entities[slot]) {
                max_by_slot[slot] = act.max.effective().round();
            }
        }
        Glow { around, sections, max_by_slot, highest: OnceCell::new() }
    }

    /// The cell's `act.max`. What is left in a cell that no longer has one is set against the highest in sight.
    fn full(&self, slot: usize) -> f64 {
        if self.max_by_slot[slot] > 0.0 {
            return self.max_by_slot[slot];
        }
        *self.highest.get_or_init(|| {
            let packed = &self.around.lattice.packed;
            let shown = self.sections.iter().flat_map(Section::points);
            let activities = shown.map(|at| f64::from(packed.activity(packed.grid().site(at))));
            activities.chain(self.max_by_slot.iter().copied()).fold(1.0, f64::max)
        })
    }
}

fn cell_colours(around: Surroundings, colouring: &Colouring) -> (Vec<Colour>, Vec<Key>) {
    const WHEEL: &[Colour] = &[
        [226, 90, 90],
        [232, 170, 70],
        [120, 190, 90],
        [60, 180, 190],
        [90, 120, 220],
        [190, 100, 200],
        [226, 90, 90],
    ];
    const PLAIN: Colour = [70, 84, 110];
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
                    [0; 3],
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
            let ends = extremes(&values);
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
