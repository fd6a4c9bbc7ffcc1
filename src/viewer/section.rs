//! The flat view: a lattice in two dimensions, or a section of one in three.

use morula_base::space::{Point, Space};

use crate::record::scenery::Section;

#[derive(Default)]
pub struct SectionView {
    /// Pixels to a site; `None` fits the lattice to the stage.
    zoom: Option<f64>,
    /// How far the stage's middle is from the lattice's, in sites' widths.
    pan: [f64; 2],
    /// Of [`Section::PLANES`].
    pub plane: usize,
    /// From the middle.
    pub depth: i32,
}

/// Where a section lies on the stage.
pub struct Placement {
    pub section: Section,
    pub corner: [usize; 2],
    pub scale: usize,
}

/// The same along one of its axes.
struct Span {
    first_site: usize,
    sites: usize,
    first_pixel: usize,
}

impl SectionView {
    pub fn fit(&mut self) {
        self.zoom = None;
        self.pan = [0.0; 2];
    }

    pub fn zoom(&mut self, space: &Space, stage: [usize; 2], closer: bool) {
        let scale = self.scale(space, stage);
        let next_whole = if scale >= 1.0 { scale + 1.0 } else { 2.0 * scale };
        self.zoom = Some(if closer { (scale * 1.3).max(next_whole) } else { scale / 1.3 });
    }

    pub fn pan(&mut self, space: &Space, stage: [usize; 2], pixels: [f32; 2]) {
        let scale = self.scale(space, stage);
        self.pan = [0, 1].map(|k| self.pan[k] - f64::from(pixels[k]) / scale);
    }

    pub fn shift(&mut self, space: &Space, by: i32) {
        let layers = space.size[2 - self.plane];
        self.depth = (self.depth + by).clamp(-layers / 2, (layers - 1) / 2);
    }

    /// Pixels to a site: a whole number, or one over a whole number.
    fn scale(&self, space: &Space, stage: [usize; 2]) -> f64 {
        let axes = Section::PLANES[self.plane];
        let extent = space.extent();
        let fitted = (stage[0] as f64 / extent[axes[0]]).min(stage[1] as f64 / extent[axes[1]]);
        let wanted = self.zoom.unwrap_or(fitted).clamp(fitted.min(1.0) / 2.0, 64.0);
        if wanted >= 1.0 { wanted.floor() } else { 1.0 / (1.0 / wanted).ceil() }
    }

    pub fn placement(&self, space: &Space, stage: [usize; 2]) -> Placement {
        let axes = Section::PLANES[self.plane];
        let scale = self.scale(space, stage);
        let every = (1.0 / scale).round().max(1.0);
        let pixels = scale.max(1.0);
        let spans = [0, 1].map(|k| {
            let length = f64::from(space.size[axes[k]]);
            let room = stage[k] as f64;
            // Hexagonal rows lie closer together than their sites, and jut out by half a site.
            let spacing = space.extent()[axes[k]] / length;
            let jut = if space.hexagonal && k == 0 { pixels / 2.0 } else { 0.0 };
            let at_edge = (length / 2.0 + (self.pan[k] - room / 2.0 / scale) / spacing).round();
            let first_site = at_edge.clamp(0.0, length - 1.0);
            let first_pixel = (-at_edge * scale * spacing).clamp(0.0, room);
            let sites = ((length - first_site) / every).ceil().min((room - first_pixel - jut) / (pixels * spacing));
            Span { first_site: first_site as usize, sites: sites as usize, first_pixel: first_pixel as usize }
        });
        let spans = spans.each_ref();
        let layers = space.size[Section::normal(axes)];
        let section = Section {
            axes,
            depth: (layers / 2 + self.depth).clamp(0, layers - 1),
            every: every as usize,
            from: spans.map(|span| span.first_site),
            size: spans.map(|span| span.sites),
        };
        Placement { section, corner: spans.map(|span| span.first_pixel), scale: pixels as usize }
    }

    /// The site under a pixel.
    pub fn site_at(&self, space: &Space, stage: [usize; 2], pixel: [usize; 2]) -> Option<Point> {
        let Placement { section, corner, scale } = self.placement(space, stage);
        if let Some(honeycomb) = section.honeycomb(space) {
            let within = [pixel[0].checked_sub(corner[0])?, pixel[1].checked_sub(corner[1])?];
            return honeycomb.site_under(within, scale).map(|[column, row]| section.point(column, row));
        }
        let along = |k: usize| Some(pixel[k].checked_sub(corner[k])? / scale).filter(|&n| n < section.size[k]);
        Some(section.point(along(0)?, along(1)?))
    }
}
