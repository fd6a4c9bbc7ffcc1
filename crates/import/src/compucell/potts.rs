//! CompuCell3D's Potts block: the lattice, the temperature and the steps.

use super::Converter;
use crate::notes::Note;
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn potts(&mut self) -> Result<(), String> {
        let potts = self.root.required("Potts")?;
        self.lattice(potts)?;
        self.draft.scene.neighbour_order.copy = Some(self.order(potts, &["FlipNeighborMaxDistance"])?.into());
        self.draft.scene.temperature =
            (self.temperature(potts)? * potts.number_in(&["KBoltzman"])?.unwrap_or(1.0)).into();
        let steps = potts.number_in(&["Steps"])?.unwrap_or_else(|| {
            self.draft.note(Note::Chosen, potts.place(), "1000 steps");
            1000.0
        });
        self.draft.scene.steps = steps.into();
        if let Some(seed) = potts.child("RandomSeed") {
            self.draft.set_seed(seed.number()?).map_err(|cause| seed.refusal(cause))?;
        }
        for (tag, usual, why) in [
            ("Anneal", 0.0, "there are no extra steps at the end"),
            ("Offset", 0.0, "acceptance has no offset"),
            ("Flip2DimRatio", 1.0, "a step is always one attempt for each site, so time runs at another pace"),
        ] {
            if let Some(element) = potts.child(tag)
                && ![usual, 0.0].contains(&element.number()?)
            {
                element.leave_out(self.draft, why);
            }
        }
        Ok(())
    }

    fn lattice(&mut self, potts: Element) -> Result<(), String> {
        if let Some(lattice) = potts
            .child("LatticeType")
            .filter(|lattice| !["square", "cartesian"].contains(&lattice.text().to_lowercase().as_str()))
        {
            return Err(lattice.refusal(&format!(
                "a {} lattice has no counterpart, and a square one would change the model",
                lattice.text().to_lowercase()
            )));
        }
        if let Some(form) = potts.child("DimensionType").filter(|form| form.text().starts_with("2.5")) {
            return Err(
                form.refusal("copies that keep to their plane have no counterpart, and others would change the model")
            );
        }
        let size = potts.required("Dimensions")?.vector(1.0)?;
        if let Some(flat) = (0..3).rfind(|&axis| size[axis] == 1.0) {
            self.dimensions = 2;
            self.axes = [[1, 2, 0], [0, 2, 1], [0, 1, 2]][flat];
            if flat != 2 {
                self.draft.note(Note::Differs, potts.place(), "the model's plane becomes the x-y plane");
            }
        }
        self.size = self.axes.map(|axis| size[axis]);
        for axis in 0..3 {
            let tag = ["Boundary_x", "Boundary_y", "Boundary_z"][self.axes[axis]];
            let Some(boundary) = potts.child(tag) else { continue };
            self.periodic[axis] = match boundary.text().to_lowercase().as_str() {
                "periodic" => self.size[axis] > 1.0,
                "noflux" | "" => false,
                _ => return Err(boundary.refusal("expected `Periodic` or `NoFlux`")),
            };
        }
        self.draft.set_lattice(&self.size[..self.dimensions], &self.periodic);
        Ok(())
    }

    fn temperature(&mut self, potts: Element) -> Result<f64, String> {
        let by_type = ["FluctuationAmplitude", "CellMotility"]
            .into_iter()
            .filter_map(|tag| potts.child(tag))
            .find(|e| e.elements().next().is_some());
        let Some(by_type) = by_type else {
            return potts
                .number_in(&["Temperature", "FluctuationAmplitude"])?
                .ok_or_else(|| potts.refusal("<Potts> needs <Temperature>"));
        };
        let each = by_type
            .elements()
            .map(|e| Ok(e.number_of("FluctuationAmplitude")?.or(e.number_of("Motility")?)))
            .collect::<Result<Vec<_>, String>>()?;
        by_type.dismiss();
        let lowest = each.into_iter().flatten().chain(potts.number_in(&["Temperature"])?).fold(f64::INFINITY, f64::min);
        self.draft.note(
            Note::Differs,
            by_type.place(),
            format!("a scene has one temperature: the lowest, {lowest}, is used for every type"),
        );
        Ok(lowest)
    }
}
