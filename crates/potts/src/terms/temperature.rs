//! Cells with a temperature of their own. A copy between two cells uses the lower one, and one against the medium the cell's.

use std::sync::LazyLock;

use crate::lattice::label::{Label, Slot, slot_of};
use crate::metropolis::Metropolis;

/// By slot; empty while no cell has had its own.
#[derive(Default)]
pub struct Temperatures(Vec<Option<f64>>);

/// How the energy change of one attempt is judged.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub metropolis: &'a Metropolis,
    /// If it is not that of the table, which is then for a temperature of 1.
    temperature: Option<f64>,
}

impl Temperatures {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set_cell(&mut self, slot: Slot, temperature: Option<f64>) {
        if temperature.is_some() && self.0.len() <= slot {
            self.0.resize(slot + 1, None);
            // The medium leaves it to the cell.
            self.0[0] = Some(f64::INFINITY);
        }
        if let Some(own) = self.0.get_mut(slot) {
            *own = temperature;
        }
    }

    #[inline(always)]
    pub fn of_cell(&self, slot: Slot, usual: f64) -> f64 {
        self.0.get(slot).copied().flatten().unwrap_or(usual)
    }

    /// At the usual temperature it is the usual table, so a copy is judged alike whatever other cells there have been.
    #[inline(always)]
    pub fn judge<'a>(&self, usual: &'a Metropolis, new: Label, old: Label) -> Judge<'a> {
        static AT_ONE: LazyLock<Metropolis> = LazyLock::new(|| Metropolis::new(1.0));
        if self.is_empty() {
            return Judge::usual(usual);
        }
        let [of_gainer, of_loser] = [new, old].map(|label| self.of_cell(slot_of(label), usual.temperature()));
        match of_gainer.min(of_loser) {
            temperature if temperature == usual.temperature() => Judge::usual(usual),
            temperature => Judge { metropolis: &AT_ONE, temperature: Some(temperature) },
        }
    }
}

impl<'a> Judge<'a> {
    #[inline(always)]
    pub fn usual(metropolis: &'a Metropolis) -> Self {
        Judge { metropolis, temperature: None }
    }

    /// The change as the table takes it. A larger change never gives a smaller one.
    #[inline(always)]
    pub fn scaled(self, change: f64) -> f64 {
        match self.temperature {
            None => change,
            // At a temperature of 0 a tie is accepted half of the time.
            Some(0.0) if change == 0.0 => std::f64::consts::LN_2,
            Some(temperature) => change / temperature,
        }
    }
}
