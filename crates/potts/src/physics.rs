//! The numbers of the model and of each cell, as the lattice takes them in.

use morula_base::limits;

use crate::lattice::PackedLattice;
use crate::lattice::label::Slot;
use crate::metropolis::Metropolis;
use crate::terms::adhesion::Adhesions;
use crate::terms::connected::Connected;
use crate::terms::temperature::Temperatures;

/// What holds for all cells.
#[derive(Clone, Debug)]
pub struct Physics {
    pub temperature: f64,
    /// Whether the Act term takes the geometric mean, and not the arithmetic one.
    pub geometric_mean: bool,
    /// Each kind's J against the medium and every kind.
    pub adhesion: Vec<Vec<f64>>,
}

/// One cell's effective values.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellParameters<'a> {
    pub volume_target: f64,
    pub volume_strength: f64,
    pub perimeter_target: f64,
    pub perimeter_strength: f64,
    pub act_max: u32,
    pub act_strength: f64,
    pub connected: Connected,
    /// `None` for that of the [`Physics`].
    pub temperature: Option<f64>,
    /// J against the medium and every kind. Those past its end are 0.
    pub adhesion: &'a [f64],
}

/// [`Physics`], in the form that the sweep reads.
pub(crate) struct Tables {
    pub metropolis: Metropolis,
    pub temperatures: Temperatures,
    pub adhesions: Adhesions,
    pub geometric_mean: bool,
    /// Whether any cell has had a perimeter or Act term. Without, the sweep leaves both out.
    pub shaped: bool,
}

impl Tables {
    pub fn new(physics: &Physics, contact_neighbours: usize) -> Tables {
        Tables {
            metropolis: Metropolis::new(physics.temperature),
            temperatures: Temperatures::default(),
            adhesions: Adhesions::of_kinds(&physics.adhesion, contact_neighbours),
            geometric_mean: physics.geometric_mean,
            shaped: false,
        }
    }
}

impl PackedLattice {
    /// Replaces the physics, for the same number of kinds. Set every cell's parameters again after it.
    pub fn set_physics(&mut self, physics: &Physics) {
        assert_eq!(physics.adhesion.len(), self.kinds(), "the number of kinds is fixed");
        self.tables = Tables::new(physics, self.grid.contact.steps.len());
    }

    pub fn set_temperature(&mut self, temperature: f64) {
        if self.tables.metropolis.temperature() != temperature {
            self.tables.metropolis = Metropolis::new(temperature);
        }
    }

    pub fn set_parameters(&mut self, slot: Slot, parameters: &CellParameters) {
        self.assert_cell(slot);
        let act_max = parameters.act_max;
        assert!(f64::from(act_max) <= limits::ACTIVITY, "an activity of {act_max} is too high");

        let record = &mut self.records[slot];
        record.volume_target = parameters.volume_target;
        record.volume_strength = parameters.volume_strength;
        record.perimeter_target = parameters.perimeter_target;
        record.perimeter_strength = parameters.perimeter_strength;
        record.act_max = act_max;
        record.act_scale = if act_max == 0 { 0.0 } else { parameters.act_strength / f64::from(act_max) };
        record.connected = parameters.connected;

        self.tables.shaped |= record.perimeter_strength > 0.0 || record.act_scale > 0.0;
        self.highest_activity = self.highest_activity.max(act_max);
        self.tables.temperatures.set_cell(slot, parameters.temperature);
        self.tables.adhesions.set_cell(slot, &self.occupants, parameters.adhesion);
    }
}
