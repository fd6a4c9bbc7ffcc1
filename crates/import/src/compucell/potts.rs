//! CompuCell3D's Potts block: the temperatures and the steps.

use std::collections::HashSet;

use morula_scene::model::parameter::Group;
use morula_scene::syntax::{self, Action, Appointment, NeighbourOrder};

use super::Converter;
use crate::layout::number;
use crate::notes::Note;
use crate::xml::Element;

/// They are about logs and random numbers.
const BYSTANDERS: &[&str] =
    &["DebugOutputFrequency", "EnergyFunctionCalculator", "RandomNumberGenerator", "TestOutputGenerate", "TestRun"];

impl Converter<'_> {
    pub(super) fn potts(&mut self) -> Result<(), String> {
        let potts = self.root.required("Potts")?;
        self.lattice(potts)?;
        let copy = self.order(potts, &["NeighborOrder", "FlipNeighborMaxDistance"])?;
        let [copy, contact, perimeter] = [copy as f64, 1.0, 1.0].map(|order| Some(order.into()));
        self.draft.scene.neighbour_order = NeighbourOrder { copy, contact, perimeter };
        self.temperatures(potts)?;
        self.attempts(potts)?;
        self.steps(potts)?;
        if let Some(seed) = potts.child("RandomSeed") {
            self.draft.set_seed(seed.number()?).map_err(|cause| seed.refusal(cause))?;
        }
        if let Some(offset) = potts.child("Offset")
            && offset.number()? != 0.0
        {
            offset.leave_out(self.draft, "acceptance has no offset");
        }
        if let Some(walker) = potts.child("MetropolisAlgorithm")
            && walker.text().eq_ignore_ascii_case("boundarywalker")
        {
            self.differs(walker, "the usual algorithm is used, so cells may move at another pace");
        }
        BYSTANDERS.iter().flat_map(|tag| potts.all(tag)).for_each(Element::dismiss);
        let mut seen = HashSet::new();
        for repeated in potts.elements().filter(|element| !seen.insert(element.tag())) {
            self.ignore(repeated, "only the first is read");
        }
        Ok(())
    }

    fn temperatures(&mut self, potts: Element) -> Result<(), String> {
        let factor = potts.number_in(&["KBoltzman"])?.unwrap_or(1.0);
        let mut by_type = potts.all_in("FluctuationAmplitude", "FluctuationAmplitudeParameters");
        let mut attribute = "FluctuationAmplitude";
        let amplitude = potts.child("FluctuationAmplitude").filter(|_| by_type.is_empty());
        if amplitude.is_some() {
            self.ignore_all(potts, &["Temperature"], "<FluctuationAmplitude> wins");
        }
        if by_type.is_empty() {
            by_type = potts.all_in("CellMotility", "MotilityParameters");
            attribute = "Motility";
        } else {
            self.ignore_all(potts, &["CellMotility"], "<FluctuationAmplitude> wins");
        }
        match amplitude.or(potts.child("Temperature")) {
            Some(usual) => self.draft.scene.temperature = (factor * usual.number()?).into(),
            None => self.draft.note(Note::Chosen, potts.place(), "a temperature of 0, as in CompuCell3D"),
        }
        for element in &by_type {
            let temperature = factor * element.required_number_of(attribute)?;
            if let Some(kind) = self.kind(*element, "CellType")? {
                kind.set(Group::Temperature, "", temperature);
            }
        }
        if let Some(function) = potts.child("FluctuationAmplitudeFunctionName")
            && !by_type.is_empty()
            && ["Max", "ArithmeticAverage"].contains(&function.text().as_str())
        {
            function.leave_out(self.draft, "a copy between two cells uses the lower of their temperatures");
        }
        Ok(())
    }

    fn attempts(&mut self, potts: Element) -> Result<(), String> {
        let Some(ratio) = potts.child("Flip2DimRatio") else { return Ok(()) };
        self.attempts = ratio.number()?;
        if self.attempts < 0.0 {
            return Err(ratio.refusal("this ratio cannot be negative"));
        } else if self.attempts == 0.0 {
            self.differs(ratio, "no copy is attempted, so every kind is frozen");
            self.draft.scene.kinds.values_mut().for_each(|kind| kind.frozen = true);
        } else if self.attempts != 1.0 {
            let steps = number(self.attempts);
            let how = format!("a step here is one attempt for each site, so one of the model's is {steps} of them");
            self.differs(ratio, how + "; `steps` and the fields' rates are scaled to that");
        }
        Ok(())
    }

    /// How many of our steps one of the model's is.
    pub(super) fn steps_in_one(&self) -> f64 {
        if self.attempts > 0.0 { self.attempts } else { 1.0 }
    }

    fn steps(&mut self, potts: Element) -> Result<(), String> {
        let written = potts.number_in(&["Steps"])?.unwrap_or_else(|| {
            self.draft.note(Note::Chosen, potts.place(), "1000 steps");
            1000.0
        });
        let warm = (written * self.steps_in_one()).round();
        let cold = (potts.number_in(&["Anneal"])?.unwrap_or(0.0) * self.steps_in_one()).round();
        self.draft.scene.steps = (warm + cold).into();
        if let Some(anneal) = potts.child("Anneal").filter(|_| cold > 0.0) {
            let value = syntax::options().from_str("0").expect("a number is RON");
            let actions = vec![Action::Set { path: "temperature".into(), value }];
            let at = Some(warm.into());
            self.draft.scene.timeline.push(Appointment { at, when: None, every: None, until: None, actions });
            let how = format!("{cold} steps at temperature 0 follow step {warm}; CompuCell3D 4 ends without them");
            self.differs(anneal, how);
        }
        Ok(())
    }
}
