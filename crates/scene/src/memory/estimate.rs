//! What a run needs.

use crate::model::field::groups;
use crate::model::pictures::TRACK_POINTS;
use crate::model::{Appointment, Model, Product};

/// The program itself, and its small tables.
const BASE: u64 = 8_000_000;
/// The most sites that a picture shows, in 2D and in 3D.
const PICTURE_SITES: [u64; 2] = [1200 * 1200, 168 * 168 * 168];

/// The memory of a model's run in bytes, without pixel entities, as a function of its number of cells.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The first cells and the timeline's largest placement. Whether more pile up shows only during the run.
    pub cells: u64,
    /// What each cell takes.
    pub cell: u64,
    /// The lattice, the fields and the solvers' work arrays.
    arrays: u64,
    /// The copy that the largest output is written from.
    largest_output: u64,
    /// A checkpoint is held both plain and compressed.
    saved_arrays: u64,
    saved_cell: u64,
}

impl Estimate {
    pub fn of(model: &Model) -> Estimate {
        let space = &model.space;
        // Past the limit of sites a scene is refused for that, and the products here could overflow.
        let padded: f64 = space.size[..space.axes].iter().map(|&n| f64::from(n + 4)).product();
        let sites = padded.min(1e12) as u64;
        let fields = model.fields.len() as u64;
        let species = model.names.species.len() as u64;
        let processes = model.chemistry.processes.len() as u64;
        let organelles = model.kinds.iter().map(|kind| kind.organelles.len() as u64).max().unwrap_or(0);
        let parameters = model.kinds.iter().map(|kind| kind.values.len() as u64).max().unwrap_or(0);

        let links = links_a_cell(model);
        let track = 16 * u64::from(model.outputs.pictures.tracks.min(TRACK_POINTS));
        let parts = (0..model.kinds.len()).map(|kind| model.with_parts(kind as u8).len() as u64).max().unwrap_or(1);
        let first = model.first_cells.max(sites.min(model.first_cells * parts));
        let later = model.timeline.most_placed_within(model.steps) * parts;
        // The fields' solvers share their work arrays.
        let is_any_fast = model.fields.iter().any(|field| field.diffusion * f64::from(field.every) > 4.0);
        let work_arrays = if is_any_fast { 18 } else { 14 };
        let field_arrays = if fields == 0 { 0 } else { fields + work_arrays + reacting_arrays(model) };
        let listed: u64 = model.fields.iter().map(|field| field.listed.len() as u64).sum();
        let output = |product| match product {
            Product::Lattice => sites * 4,
            Product::Fields => sites * 8,
            Product::Vtk => sites * (8 + 16 * fields),
            Product::Frames => picture_bytes(model, sites),
            _ => 0,
        };
        Estimate {
            cells: first.max(sites.min(first + later)),
            cell: 500 + 2 * track + 500 * links + 300 * organelles + 100 * (1 + organelles) * (species + processes),
            arrays: sites * (12 + 8 * field_arrays) + 16 * listed,
            largest_output: model.outputs.intervals.iter().map(|on| output(on.0)).max().unwrap_or(0),
            saved_arrays: sites * 16 * fields,
            saved_cell: 150
                + 2 * track
                + 50 * links
                + 30 * parameters
                + 150 * organelles
                + 30 * (1 + organelles) * species,
        }
    }

    /// How many cells one turn of an entry of the timeline places.
    pub fn placed_by(appointment: &Appointment) -> u64 {
        appointment.placed()
    }

    /// What a simulation holds all the time.
    pub fn state(&self, cells: u64) -> u64 {
        BASE + self.arrays + cells * self.cell
    }

    /// What recording adds for a moment. Any run may be interrupted, so a checkpoint always counts.
    pub fn outputs(&self, cells: u64) -> u64 {
        self.largest_output.max(self.saved_arrays + cells * self.saved_cell)
    }

    /// What a recorded run needs at its peak.
    pub fn total(&self) -> u64 {
        self.state(self.cells) + self.outputs(self.cells)
    }
}

fn picture_bytes(model: &Model, sites: u64) -> u64 {
    let asked_for = model.outputs.pictures.frame_size.map_or(0, |side| (side * side) as u64);
    sites.min(PICTURE_SITES[model.space.axes - 2].max(asked_for)) * 14 + (8 * asked_for).max(6_000_000)
}

/// The work arrays of the largest set of fields that react with each other: for each, four states and its equation
/// site by site, and one linear system for all.
fn reacting_arrays(model: &Model) -> u64 {
    let reacts = |group: &Vec<usize>| group.iter().any(|&field| model.fields[field].reaction.is_some());
    let largest = groups(&model.fields).into_iter().filter(reacts).map(|group| group.len()).max();
    let equation = model.space.axes + usize::from(model.space.hexagonal) + 3;
    largest.map_or(0, |fields| fields * (4 + equation) + equation) as u64
}

/// How many ends of links a cell can be expected to have. It forms no more than it has neighbours.
fn links_a_cell(model: &Model) -> u64 {
    let neighbours = if model.space.axes == 2 { 6 } else { 14 };
    let formed: u64 = model.links.all().iter().map(|entry| u64::from(entry.most)).sum();
    let listed: usize = model.cells.iter().map(|placement| placement.listed_links().len()).sum();
    formed.min(neighbours) + (2 * listed as u64).div_ceil(model.first_cells.max(1))
}
