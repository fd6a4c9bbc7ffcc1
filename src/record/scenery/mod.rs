//! Copies what a picture shows out of the world. `morula_picture` draws it.

mod colours;
mod painter;

use std::array;

use morula_base::space::Point;
use morula_picture::colour::FIELD_RAMP;
use morula_picture::scenery::Ruler;
pub use morula_picture::scenery::{Key, Scenery};
pub use morula_picture::window::Section;
use morula_picture::window::Window;
use morula_scene::model::Colouring;
use morula_scene::model::pictures::{Focus, View};
use morula_scene::model::units::{duration, length};

pub use self::colours::cell_colours;
use self::painter::{Backdrop, Painter};
use crate::cells::signals::Surroundings;

/// The most sites along a side of a picture's one section, and of each of its three.
const LARGEST_ALONE: usize = 1200;
const LARGEST_OF_THREE: usize = 512;
/// So few cells hardly hide each other, and a wedge might take away all that there is to see.
const FEW_CELLS: usize = 20;

/// The picture that the scene asks for, in this colouring.
pub fn usual(around: Surroundings, colouring: &Colouring) -> Scenery {
    let model = around.model;
    let space = &model.space;
    let pictures = &model.outputs.pictures;
    let focus = focus(around);
    let through = focus.unwrap_or(space.size.map(|sites| sites / 2));
    let window = pictures.window.map_or(Window::whole(space), |size| Window::around(space, through, size));
    let view = view(around);
    let (planes, largest) = match view {
        _ if space.axes == 2 => (1, pictures.frame_size.unwrap_or(LARGEST_ALONE)),
        View::Sections => (3, pictures.frame_size.map_or(LARGEST_OF_THREE, |side| side / 3)),
        // A field shows only in a section.
        _ => (model.outputs.background.iter().len(), pictures.frame_size.map_or(LARGEST_OF_THREE, |side| side * 3 / 4)),
    };
    let section = |&axes: &[usize; 2]| Section::of(window, axes, through, largest);
    let sections = Vec::from_iter(Section::PLANES[..planes].iter().map(section));

    let (mut scenery, mut painter) = begin(around, colouring, model.outputs.background);
    painter.has_landmarks = matches!(pictures.focus, Focus::Cell(_));
    scenery.panels = sections.iter().map(|section| painter.panel(section)).collect();
    if view != View::Sections {
        let tip = array::from_fn(|axis| (through[axis] - window.from[axis]).rem_euclid(space.size[axis]));
        scenery.solid = Some(painter.solid(window, (view == View::Cutaway).then_some(tip)));
    }
    if let (Focus::Cell(id), None) = (pictures.focus, focus) {
        scenery.moment += &format!("  ·  no cell {id}");
    }
    scenery
}

pub fn of_sections(
    around: Surroundings,
    colouring: &Colouring,
    background: Option<usize>,
    sections: &[Section],
) -> Scenery {
    let (scenery, painter) = begin(around, colouring, background);
    Scenery { panels: sections.iter().map(|section| painter.panel(section)).collect(), ..scenery }
}

/// A scenery that has only its colours and its caption, and what paints the rest.
fn begin<'a>(around: Surroundings<'a>, colouring: &Colouring, background: Option<usize>) -> (Scenery, Painter<'a>) {
    let model = around.model;
    let (colours, mut legend) = cell_colours(around, colouring);
    let (shades, by_slot) = colours::shades(around, &colours);
    let backdrop = background.zip(around.fields).map(|(field, fields)| {
        let values = fields.values(field);
        let fixed = model.outputs.pictures.background_range.filter(|_| background == model.outputs.background);
        let ends = fixed.unwrap_or_else(|| {
            let [lowest, highest] = colours::extremes(values);
            [if model.fields[field].is_signed { lowest } else { 0.0 }, highest]
        });
        legend.push(Key::Ramp { name: model.names.fields[field].clone(), ends, colours: FIELD_RAMP.into() });
        Backdrop { values, ends }
    });
    let step = around.step;
    let (moment, ruler) = match model.names.units {
        Some(units) => (
            format!("{}  ·  step {step}", duration(f64::from(step) * units.step)),
            Ruler { site: units.site, label: |micrometres| length(micrometres).replace('u', "\u{b5}") },
        ),
        None => (format!("step {step}"), Ruler { site: 1.0, label: in_sites }),
    };
    let side = model.outputs.pictures.frame_size;
    let scenery = Scenery { step, moment, ruler, solid: None, panels: Vec::new(), shades, legend, side };
    let may_glow = !matches!(colouring, Colouring::Value(..));
    (scenery, Painter::new(around, by_slot, backdrop, may_glow))
}

fn in_sites(length: f64) -> String {
    format!("{} site{}", super::canvas::brief(length), if length == 1.0 { "" } else { "s" })
}

/// `None` for the lattice's middle, which also stands in for a cell that is not there.
fn focus(around: Surroundings) -> Option<Point> {
    let space = &around.model.space;
    match around.model.outputs.pictures.focus {
        Focus::Middle => None,
        Focus::Site(site) => Some(site),
        Focus::Cell(id) => {
            let cell = around.cell(*around.roster.living.get(&id)?);
            let centre = cell.centre(around.lattice);
            (cell.volume(around.lattice) > 0).then(|| space.site_under(space.position(space.site_near(centre))))
        }
    }
}

pub fn view(around: Surroundings) -> View {
    let model = around.model;
    match model.outputs.pictures.view {
        _ if model.space.axes == 2 => View::Sections,
        Some(view) => view,
        // Walls may hide all else.
        None if model.kinds.iter().any(|kind| kind.frozen) => View::Sections,
        None if around.roster.living.len() > FEW_CELLS => View::Cutaway,
        None => View::Whole,
    }
}
