//! Motility. As in PhysiCell, a cell now and then takes a new heading, which mixes a random direction with that of its
//! chemotaxis. Here the heading is its `drive`, of the strength that gives about the wanted speed.

use morula_base::space::AXIS_NAMES;
use morula_scene::syntax::{CellAction, Number};

use super::responses::length;
use super::{Writer, assign, contacts, path_of};
use crate::layout::number;
use crate::notes::Note;
use crate::physicell::behaviours::Behaviour::*;
use crate::physicell::phenotype::Steering;
use crate::physicell::term::Term;

/// A fit to a lone cell's measured speed, in sites per step: `top * (1 - exp(-drive / scale))`.
struct Mobility {
    top: f64,
    scale: f64,
}

/// In two dimensions and in three, under the chosen mechanics and at the usual site size.
const MOBILITY: [Mobility; 2] = [Mobility { top: 0.17, scale: 24.0 }, Mobility { top: 0.22, scale: 37.0 }];
/// A stronger drive than this speed needs tears cells apart.
const FASTEST: f64 = 0.14;

impl Writer<'_> {
    pub(super) fn is_motile(&self) -> bool {
        self.definition.motility.is_on && self.definition.does(Speed)
    }

    pub(super) fn motility(&mut self) {
        if !self.is_motile() {
            return;
        }
        let units = &self.plan.model.units;
        self.kind.drive = Some(Number::list(&[0.0; 3][..units.dimensions]));
        let mut actions = Vec::new();
        let mut heading = self.random_direction();
        if let Some(slope) = self.steering() {
            // The drive holds each stage of the sum in turn, which keeps the formulas short.
            actions.push(set_drive(slope));
            let bias = self.held(Bias);
            let mix = |(steered, random)| bias.clone() * steered + (Term::from(1.0) - bias.clone()) * random;
            actions.push(set_drive(self.direction_of_drive().into_iter().zip(heading).map(mix)));
            heading = self.direction_of_drive();
        }
        let mut strength = self.strength();
        if !self.definition.is_steered() && self.definition.does(Bias) {
            // Nothing is left of the random direction at a bias of 1.
            let bias = self.held(Bias);
            let is_moving =
                bias.value().map_or(Term::whole(format!("({bias} != 1)")), |bias| f64::from(bias != 1.0).into());
            strength = strength * is_moving;
        }
        actions.push(set_drive(heading.into_iter().map(|part| strength.clone() * part)));
        let rate = Term::from(1.0) / self.held(PersistenceTime).at_least(units.mechanics_step);
        let mut trigger = self.at_rate(rate, actions);
        trigger.when = self.has_lasting_attacks().then(|| format!("{} == 0", Term::named(&path_of(contacts::VICTIM))));
        self.kind.triggers.push(trigger);
    }

    pub(super) fn halt(&self) -> Option<CellAction> {
        self.is_motile().then(|| set_drive(vec![0.0.into(); self.plan.model.units.dimensions]))
    }

    fn strength(&mut self) -> Term {
        let units = &self.plan.model.units;
        let Mobility { top, scale } = MOBILITY[units.dimensions - 2];
        let limit = FASTEST * units.site / units.step;
        let saturations = self.definition.responses(Speed).iter().map(|response| response.saturation);
        let highest = saturations.fold(self.definition.value(Speed), f64::max);
        self.note(Note::Differs, "motility is a drive, which gives a lone cell about its speed");
        if highest > limit {
            let step = number(2.0_f64.powf((units.step * limit / highest).log2().floor()));
            let why = format!(
                "the lattice holds speeds to {} {}/{}: for {}, choose `--step-time {step}`",
                number(limit),
                units.length,
                units.time,
                number(highest)
            );
            self.note(Note::Differs, why);
        }
        let share = self.held(Speed).at_most(limit) * (units.step / units.site / top);
        (Term::from(1.0) / (Term::from(1.0) - share)).ln() * scale
    }

    /// A named formula gives one draw to all that read it.
    fn random_direction(&mut self) -> Vec<Term> {
        let angle = self.formula("random angle", Term::whole("uniform(0, 2 * pi)".into()));
        let flat = ["cos", "sin"].map(|function| Term::whole(format!("{function}({angle})")));
        if self.plan.model.units.dimensions == 2 {
            return flat.into();
        }
        let height = self.formula("random height", Term::whole("uniform(-1, 1)".into()));
        let radius = Term::whole(format!("sqrt(1 - {height}^2)"));
        flat.into_iter().map(|part| radius.clone() * part).chain([height]).collect()
    }

    fn direction_of_drive(&mut self) -> Vec<Term> {
        let axes = &AXIS_NAMES[..self.plan.model.units.dimensions];
        let drive = Vec::from_iter(axes.iter().map(|axis| Term::named(&format!("drive.{axis}"))));
        let length = self.formula("drive length", length(&drive));
        drive.into_iter().map(|part| part / length.clone()).collect()
    }

    /// A vector along which chemotaxis leads.
    fn steering(&mut self) -> Option<Vec<Term>> {
        let motility = self.definition.motility;
        let steering = motility.steering.filter(|_| self.definition.is_steered())?;
        let mut sum = vec![Term::from(0.0); self.plan.model.units.dimensions];
        for substrate in 0..self.plan.model.substrates.len() {
            let gradient = self.gradient(substrate);
            let weight = match steering {
                Steering::Plain if substrate == motility.attractant => motility.direction.into(),
                Steering::Plain => continue,
                Steering::Gradients => self.held(Sensitivity(substrate)),
                Steering::Directions => self.held(Sensitivity(substrate)) / length(&gradient),
            };
            sum = sum.into_iter().zip(gradient).map(|(so_far, part)| so_far + weight.clone() * part).collect();
        }
        Some(sum)
    }
}

fn set_drive(vector: impl IntoIterator<Item = Term>) -> CellAction {
    assign(AXIS_NAMES.map(|axis| format!("drive.{axis}")).into_iter().zip(vector))
}
