//! A whole picture: cells in 3D and panels side by side, with the caption below.

use crate::canvas::{Canvas, LINE};
use crate::caption::{Caption, MARGIN};
use crate::colour::{BLACK, mix};
use crate::lines::Tracing;
use crate::palette::Choice;
use crate::scenery::{MEDIUM_SHADES, Panel, Scenery};
use crate::solid::Camera;
use crate::squares::Squares;

/// The longer side in pixels of one panel, of a long panel or several, and of cells in 3D.
const USUAL_SIDE: usize = 800;
const WIDE_SIDE: usize = 1200;
const SOLID_SIDE: usize = 720;
const USUAL_LARGEST_SCALE: usize = 12;
const LEAST_WIDTH: usize = 420;
/// The most colours that panels get, alone and beside cells in 3D.
const PANEL_COLOURS: usize = 200;
const SIDE_PANEL_COLOURS: usize = 56;

/// How large the parts above the caption are.
struct Layout {
    camera: Option<Camera>,
    /// Pixels to a site of a panel.
    scale: usize,
    /// Of all side by side, without the titles.
    size: [usize; 2],
}

impl Layout {
    fn of(scenery: &Scenery) -> Layout {
        let panels = &scenery.panels;
        let across: usize = panels.iter().map(|panel| panel.size[0]).sum();
        let down = panels.iter().map(|panel| panel.size[1]).max().unwrap_or(1);
        let fitting = |side: usize| (side / across.max(down)).max(1);
        let mut scale = match scenery.side {
            Some(side) => fitting(side),
            None if panels.len() > 1 || across > 3 * down => fitting(WIDE_SIDE).min(USUAL_LARGEST_SCALE),
            None => fitting(USUAL_SIDE).min(USUAL_LARGEST_SCALE),
        };
        let mut camera = scenery.solid.as_ref().map(|solid| solid.camera(scenery.side.unwrap_or(SOLID_SIDE)));
        // One scale bar has to serve both.
        if let Some((camera, panel)) = camera.as_mut().zip(panels.first()) {
            scale = ((camera.pixels_to_a_site * panel.every as f64).round() as usize).max(1);
            *camera = camera.zoomed(scale as f64 / panel.every as f64);
        }
        let parts = camera.iter().map(|camera| camera.size).chain(panels.iter().map(|panel| panel.pixels(scale)));
        let size = parts.reduce(|all, part| [all[0] + MARGIN + part[0], all[1].max(part[1])]).unwrap_or_default();
        Layout { camera, scale, size }
    }
}

impl Canvas {
    pub fn of(scenery: &Scenery) -> Canvas {
        Canvas::frame(scenery, true)
    }

    pub fn without_caption(scenery: &Scenery) -> Canvas {
        Canvas::frame(scenery, false)
    }

    fn frame(scenery: &Scenery, has_caption: bool) -> Canvas {
        let Layout { camera, scale, size } = Layout::of(scenery);
        let has_titles = scenery.panels.iter().any(|panel| !panel.title.is_empty());
        let top = MARGIN + if has_titles { LINE } else { 0 };
        let width = (size[0] + 2 * MARGIN).max(LEAST_WIDTH);
        let below = top + size[1] + MARGIN;
        let caption = has_caption.then(|| Caption::of(scenery, width));
        let height = below + caption.as_ref().map_or(0, |caption| caption.height);
        let mut canvas = Canvas::blank([width, height], scenery, scale);

        // Colours are handed out in the order of drawing, and the legend must have its own.
        if let Some(caption) = caption {
            let of_panel = scenery.panels.first().map(|panel| scale as f64 / panel.every as f64);
            let of_solid = camera.map(|camera| camera.pixels_to_a_site);
            caption.draw(&mut canvas, below, of_panel.or(of_solid).unwrap_or(1.0));
        }
        let mut left = (width - size[0]) / 2;
        if let Some((solid, camera)) = scenery.solid.as_ref().zip(camera) {
            solid.draw(&mut canvas, [left, top], &camera, &scenery.shades);
            left += camera.size[0] + MARGIN;
        }
        for panel in &scenery.panels {
            let top = top + if camera.is_some() { (size[1] - panel.pixels(scale)[1]) / 2 } else { 0 };
            canvas.text([left, top.saturating_sub(LINE - 2)], &panel.title);
            canvas.panel([left, top], panel, scale);
            left += panel.pixels(scale)[0] + MARGIN;
        }
        canvas
    }

    /// With the colours for this scenery's panels, at `scale` pixels to a site.
    pub fn blank(size: [usize; 2], scenery: &Scenery, scale: usize) -> Canvas {
        // At one pixel a site an outline would hide small cells, so it is fainter.
        let darkness = if scale == 1 { 0.35 } else { 0.6 };
        let pair = |&shade: &usize| {
            let colour = scenery.shades[shade];
            [colour, if shade < MEDIUM_SHADES { colour } else { mix(colour, BLACK, darkness) }]
        };
        let mut is_shown = vec![false; scenery.shades.len()];
        for panel in &scenery.panels {
            panel.shades.iter().for_each(|&shade| is_shown[usize::from(shade)] = true);
        }
        let shown = Vec::from_iter((0..is_shown.len()).filter(|&shade| is_shown[shade]));
        let most = if scenery.solid.is_some() { SIDE_PANEL_COLOURS } else { PANEL_COLOURS };
        let choice = Choice::among(&Vec::from_iter(shown.iter().flat_map(pair)), most);
        let mut canvas = Canvas::new(size);
        let first = canvas.palette.append(choice.kept);
        canvas.inks = vec![[0; 2]; is_shown.len()];
        for (shade, places) in shown.into_iter().zip(choice.places.as_chunks().0) {
            canvas.inks[shade] = places.map(|place| first + place);
        }
        canvas
    }

    pub fn panel(&mut self, corner: [usize; 2], panel: &Panel, scale: usize) {
        let area = &mut self.pixels[corner[1] * self.width + corner[0]..];
        let inks = &self.inks;
        if let Some(honeycomb) = panel.honeycomb {
            let under = honeycomb.sites_under_pixels(scale);
            let ids = &Vec::from_iter(under.iter().map(|&site| panel.ids[site as usize]));
            let shades = &Vec::from_iter(under.iter().map(|&site| panel.shades[site as usize]));
            Squares { ids, shades, inks, columns: panel.pixels(scale)[0], scale: 1 }.draw(area, self.width);
        } else {
            Squares { ids: &panel.ids, shades: &panel.shades, inks, columns: panel.size[0], scale }
                .draw(area, self.width);
        }
        let first_site = panel.honeycomb.map_or([0.5; 2], |honeycomb| honeycomb.middle_of_first_site());
        let mut tracing = Tracing::new(panel.pixels(scale));
        for stroke in &panel.strokes {
            let ends = stroke.ends.map(|end| [0, 1].map(|axis| (end[axis] + first_site[axis]) * scale as f64));
            tracing.line(ends, stroke.pen, |_, _| true);
        }
        tracing.lay_on(self, corner);
    }
}
