//! How far one row has come in the step, how long its next substep is, and what error that may have.

use super::{Cause, MOST_SUBSTEPS};

/// The estimated errors of a step's substeps add up to about this share of a value's size.
const TOLERANCE: f64 = 5e-6;
/// A shorter substep may have the error of one of this length, or else a jump in a rate could never be crossed.
const SHORTEST_SHARE: f64 = 2e-3;
/// The numbers of stumbles from which a row's equations count as rough, and as switching back and forth.
const ROUGH: u32 = 200;
const SWITCHING: u32 = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Going,
    Stiff,
    Done,
    Failed { unknown: usize, cause: Cause },
}

#[derive(Clone, Copy)]
pub struct Pace {
    pub state: State,
    pub time: f64,
    pub length: f64,
    attempts: u32,
    was_rejected: bool,
    /// The rejections that followed a rejection, and attempts that get nowhere. Smooth equations have next to none.
    stumbles: u32,
    /// The substeps in a row that were accepted only because they could not be shorter.
    forced: u32,
    was_ever_forced: bool,
    /// The explicit substeps that stability has kept short. `None` with the implicit method.
    held_back: Option<u32>,
}

/// The error that a substep may have.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// As a share of each value's size.
    pub share: f64,
    /// No size counts as less than this share of the row's largest.
    pub of_largest: f64,
    /// Nor as less than this share of what its rate would add in a whole step.
    pub of_rate: f64,
    /// Whether a value that heads for 0 may have a larger error than itself.
    pub is_switching: bool,
}

impl Pace {
    pub fn new() -> Pace {
        Pace {
            state: State::Going,
            time: 0.0,
            length: 1.0,
            attempts: 0,
            was_rejected: false,
            stumbles: 0,
            forced: 0,
            was_ever_forced: false,
            held_back: Some(0),
        }
    }

    pub fn begin_stiff(&mut self) {
        self.state = State::Going;
        self.length = 1.0 - self.time;
        self.held_back = None;
    }

    /// A row that keeps stumbling has a value that is only rounding noise, or a rate that switches back and forth at
    /// a threshold. The errors of those do not add up, so each substep may have more.
    pub fn allowance(&self) -> Allowance {
        // What starts from nothing in mid-step is at first no more exact than the time is.
        let of_rate = if self.was_ever_forced { 0.1 } else { 0.0 };
        let smooth = Allowance {
            share: TOLERANCE * self.length.max(SHORTEST_SHARE),
            of_largest: 1e-20,
            of_rate,
            is_switching: false,
        };
        match self.stumbles {
            ..ROUGH => smooth,
            ROUGH..SWITCHING => Allowance { share: TOLERANCE / 10.0, of_largest: 1e-6, ..smooth },
            _ => Allowance { share: 2e-4, of_largest: 1e-6, of_rate: 1.0, is_switching: true },
        }
    }

    /// Some tens of times what the time can resolve.
    fn shortest(&self) -> f64 {
        (1e-14 * self.time).max(1e-100)
    }

    pub fn is_at_shortest(&self) -> bool {
        self.length <= self.shortest()
    }

    /// A few such substeps cross a jump. Going to infinity takes more.
    pub fn must_accept(&self) -> bool {
        self.is_at_shortest() && self.forced < 4
    }

    /// `excess` is the error over what is allowed. `blame` finds the unknown with the largest.
    pub fn accept(&mut self, excess: f64, order: f64, is_held_back: impl Fn() -> bool, blame: impl Fn() -> usize) {
        if self.length >= 1.0 - self.time {
            self.state = State::Done;
            return;
        }
        self.time += self.length;
        self.forced = if excess > 1.0 { self.forced + 1 } else { 0 };
        self.was_ever_forced |= excess > 1.0;
        if let Some(held_back) = &mut self.held_back {
            *held_back += u32::from(is_held_back());
            let is_long = self.time + 30.0 * self.length < 1.0;
            if is_long && (*held_back >= 3 || self.attempts > 2_000) {
                self.state = State::Stiff;
            }
        }
        let most_growth = if std::mem::take(&mut self.was_rejected) { 1.0 } else { 5.0 };
        self.prepare_next(growth(excess, order).min(most_growth), blame);
    }

    pub fn reject(&mut self, excess: f64, order: f64, blame: impl Fn() -> usize) {
        self.stumbles += u32::from(std::mem::replace(&mut self.was_rejected, true));
        self.prepare_next(growth(excess, order), blame);
    }

    fn prepare_next(&mut self, growth: f64, blame: impl Fn() -> usize) {
        self.length = (self.length * growth).max(self.shortest()).min(1.0 - self.time);
        self.attempts += 1;
        let is_stalled = self.attempts > 10_000 && self.length < 1e-5;
        self.stumbles += u32::from(is_stalled);
        if self.attempts > MOST_SUBSTEPS {
            self.state = State::Failed { unknown: blame(), cause: Cause::TooFast };
        }
    }
}

/// The factor on a substep's length that would bring its error a little below what is allowed.
fn growth(excess: f64, order: f64) -> f64 {
    (0.85 * libm::pow(excess, -1.0 / order)).max(0.1)
}
