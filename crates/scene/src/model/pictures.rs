//! What pictures show, beyond the colours of the cells and the field behind them.

use morula_base::space::Point;
use serde::{Deserialize, Serialize};

/// A track is kept as at most this many points.
pub const TRACK_POINTS: u32 = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pictures {
    /// The values at the ends of each colour bar. Without them it spans those of the moment.
    pub colour_range: Option<[f64; 2]>,
    pub background_range: Option<[f64; 2]>,
    /// How many steps a track reaches back; 0 for none.
    pub tracks: u32,
    pub focus: Focus,
    /// The size of what is shown around the focus; `None` for the whole lattice.
    pub window: Option<Point>,
    /// `None` leaves it to what the scene holds.
    pub view: Option<View>,
    pub frame_size: Option<usize>,
}

impl Pictures {
    /// The steps from one point of a track to the next.
    pub fn track_interval(&self) -> u32 {
        self.tracks.div_ceil(TRACK_POINTS).max(1)
    }
}

/// The middle of a window, the tip of the wedge, and where the sections cross.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Focus {
    #[default]
    Middle,
    Site(Point),
    /// By its id.
    Cell(u32),
}

/// How a 3D lattice is shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum View {
    Whole,
    Cutaway,
    Sections,
}
