//! Which neighbour lies in which lane of the vector path's registers.

use morula_base::space::Point;

use crate::lattice::grid::{Grid, Neighbours};

/// How the vector path loads a grid's neighbourhoods.
pub struct Registers {
    /// The contact and perimeter neighbours are loaded as `near` if they can be, or else by `rows`.
    pub near: Option<Near>,
    pub rows: Vec<Row>,
    pub copy_bits: Option<u32>,
    pub copy_offsets: Vec<[i32; 8]>,
    /// The lane of each Moore neighbour.
    pub moore_lanes: Vec<usize>,
}

impl Registers {
    pub fn of(grid: &Grid) -> Registers {
        Registers {
            near: Near::of(grid),
            rows: Row::all(grid),
            copy_bits: bits(&grid.copy, grid),
            copy_offsets: in_eights(&grid.copy.offsets),
            moore_lanes: grid
                .moore
                .steps
                .iter()
                .filter_map(|&step| (0..32).find(|&lane| lane_step(lane) == Some(step)))
                .collect(),
        }
    }
}

/// The Moore neighbours in the order in which they are loaded: a ring of eight in each plane (own, below, above),
/// then the two poles.
fn lane_step(lane: usize) -> Option<Point> {
    const RING: [[i32; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1], [1, 0]];
    match lane / 8 {
        plane @ 0..3 => Some([RING[lane % 8][0], RING[lane % 8][1], [0, -1, 1][plane]]),
        _ => [-1, 1].get(lane % 8).map(|&z| [0, 0, z]),
    }
}

/// From a bit for each lane, the same in a 3 x 3 x 3 block, at `9z + 3y + x`.
#[inline(always)]
pub fn as_block(lanes: u32) -> u32 {
    let plane = |ring: u32| ring & 0xf | (ring & 0x70) << 2 | (ring & 0x80) >> 2;
    let poles = (lanes >> 24 & 1) << 4 | (lanes >> 25 & 1) << 22;
    plane(lanes) << 9 | plane(lanes >> 8) | plane(lanes >> 16) << 18 | poles
}

/// A bit for each lane that belongs to a neighbourhood; `None` if it reaches past Moore's.
fn bits(neighbours: &Neighbours, grid: &Grid) -> Option<u32> {
    let holds = |lane: &usize| lane_step(*lane).is_some_and(|step| neighbours.steps.contains(&step));
    (neighbours.steps.len() <= grid.moore.steps.len()).then(|| (0..32).filter(holds).map(|lane| 1 << lane).sum())
}

fn in_eights(values: &[i32]) -> Vec<[i32; 8]> {
    values.chunks(8).map(|eight| std::array::from_fn(|lane| eight.get(lane).copied().unwrap_or(0))).collect()
}

/// Contact and perimeter neighbourhoods that lie within Moore's.
pub struct Near {
    pub contact: u32,
    /// All ones in the lanes of `contact`.
    pub contact_lanes: [[i32; 8]; 4],
    pub perimeter: u32,
    pub offsets: [i32; 32],
}

impl Near {
    /// Moore's own, without offsets.
    #[inline(always)]
    pub const fn moore(axes: usize, hexagonal: bool) -> &'static Near {
        match axes {
            2 if hexagonal => const { &Near::new(0xeb, 0xeb, [0; 32]) },
            2 => const { &Near::new(0xff, 0xff, [0; 32]) },
            _ => const { &Near::new(0x3ff_ffff, 0x3ff_ffff, [0; 32]) },
        }
    }

    const fn new(contact: u32, perimeter: u32, offsets: [i32; 32]) -> Near {
        let mut contact_lanes = [[0; 8]; 4];
        let mut lane = 0;
        while lane < 32 {
            contact_lanes[lane / 8][lane % 8] = -((contact >> lane & 1) as i32);
            lane += 1;
        }
        Near { contact, contact_lanes, perimeter, offsets }
    }

    fn of(grid: &Grid) -> Option<Near> {
        let offsets = std::array::from_fn(|lane| lane_step(lane).map_or(0, |step| grid.offset(step)));
        Some(Near::new(bits(&grid.contact, grid)?, bits(&grid.perimeter, grid)?, offsets))
    }
}

/// Eight sites along x from an offset, with all ones in the lanes of each neighbourhood.
pub struct Row {
    pub offset: i32,
    pub contact_lanes: [i32; 8],
    pub perimeter_lanes: [i32; 8],
}

impl Row {
    fn all(grid: &Grid) -> Vec<Row> {
        let wider = if grid.contact.steps.len() > grid.perimeter.steps.len() { &grid.contact } else { &grid.perimeter };
        let begins_a_row = |&&[x, y, z]: &&Point| !wider.steps.iter().any(|other| other[0] < x && other[1..] == [y, z]);
        let row = |&[x, y, z]: &Point| {
            let lanes =
                |of: &Neighbours| std::array::from_fn(|lane| -i32::from(of.steps.contains(&[x + lane as i32, y, z])));
            Row {
                offset: grid.offset([x, y, z]),
                contact_lanes: lanes(&grid.contact),
                perimeter_lanes: lanes(&grid.perimeter),
            }
        };
        wider.steps.iter().filter(begins_a_row).map(row).collect()
    }
}
