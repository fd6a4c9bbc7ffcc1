//! The fields of `outputs` that say what pictures show.

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, Space};

use crate::check::Checker;
use crate::model::behaviour::Dimension;
use crate::model::formula::Measure;
use crate::model::parameter::{Digits, Range};
use crate::model::pictures::{Focus, Pictures};
use crate::model::{Colouring, Column, Outputs};
use crate::syntax::{self, Number, PerAxis};

/// The window round a cell that is followed, in 2D and in 3D.
const USUAL_WINDOWS: [Point; 2] = [[100, 100, 1], [60; 3]];
const FRAME_SIZES: [i64; 2] = [100, 4000];

impl Checker<'_> {
    /// `outputs` has all the rest.
    pub(super) fn pictures(&mut self, written: &syntax::Outputs, outputs: &Outputs, space: &Space) -> Pictures {
        let like = match &outputs.colour_by {
            Colouring::Value(_, Column::Formula(formula)) => formula.measure,
            Colouring::Value(_, Column::Effective(parameter)) => Measure::of_place(parameter.dimension(), space.axes),
            _ => Measure::Any,
        };
        let [least, most] = FRAME_SIZES;
        let pictures = Pictures {
            colour_range: self.ends("colour_range", written.colour_range.as_deref(), like),
            background_range: self.ends("background_range", written.background_range.as_deref(), Measure::Any),
            tracks: self.step("outputs.tracks", &written.tracks, 0),
            focus: self.focus(written, space),
            window: match &written.window {
                Some(size) => Some(self.point("outputs.window", size, Dimension::LENGTH, 1, 1)),
                None => written.follow.as_ref().map(|_| USUAL_WINDOWS[space.axes - 2]),
            },
            view: written.view,
            frame_size: (written.frame_size.as_ref())
                .map(|size| self.whole("outputs.frame_size", size, Dimension::NONE, least, most) as usize),
        };
        self.warn_of_idle_fields(&pictures, outputs, space);
        pictures
    }

    fn ends(&mut self, name: &str, written: Option<&[Number]>, like: Measure) -> Option<[f64; 2]> {
        let path = format!("outputs.{name}");
        let [low, high] = written? else {
            self.flag(&path, format!("`{name}` needs two numbers, the lowest and the highest, as in `[0, 1]`"));
            return None;
        };
        let was_sound = self.problems.is_empty();
        let low = self.quantity_like(&format!("{path}.0"), low, like, Range::ANY);
        let high = self.quantity_like(&format!("{path}.1"), high, like, Range::ANY);
        if low >= high && was_sound == self.problems.is_empty() {
            self.flag(&path, format!("`{name}` must rise, but {} is not below {}", Digits(low), Digits(high)));
        }
        Some([low, high])
    }

    fn focus(&mut self, written: &syntax::Outputs, space: &Space) -> Focus {
        if let Some(id) = &written.follow {
            if written.focus.is_some() {
                self.flag("outputs.focus", "`focus` has no meaning beside `follow`, whose cell is the focus");
            }
            return Focus::Cell(self.whole("outputs.follow", id, Dimension::NONE, 1, limits::CELLS_EVER.into()) as u32);
        }
        let Some(site) = &written.focus else { return Focus::Middle };
        let site = self.point("outputs.focus", &PerAxis::Each(site.clone()), Dimension::LENGTH, 0, 0);
        if let Some(axis) = (0..space.axes).find(|&axis| site[axis] >= space.size[axis]) {
            let last = space.size[axis] - 1;
            let cause = format!("`focus` lies outside the lattice, whose last {} is {last}", AXIS_NAMES[axis]);
            self.flag(&format!("outputs.focus.{axis}"), cause);
        }
        Focus::Site(site)
    }

    fn warn_of_idle_fields(&mut self, pictures: &Pictures, outputs: &Outputs, space: &Space) {
        if pictures.colour_range.is_some() && !matches!(outputs.colour_by, Colouring::Value(..)) {
            self.warn("outputs.colour_range", "`colour_range` does nothing unless `colour_by` is a number");
        }
        if pictures.background_range.is_some() && outputs.background.is_none() {
            self.warn("outputs.background_range", "`background_range` does nothing without a field behind the cells");
        }
        if pictures.view.is_some() && space.axes == 2 {
            self.warn("outputs.view", "`view` does nothing on a 2D lattice");
        }
        if matches!(pictures.focus, Focus::Site(_)) && pictures.window.is_none() && space.axes == 2 {
            self.warn("outputs.focus", "on a 2D lattice, `focus` does nothing without a `window`");
        }
        if *pictures != Pictures::default() && outputs.intervals.is_empty() {
            self.warn("outputs", "this says what pictures show, but a run writes none: add, say, `frames: 20`");
        }
    }
}
