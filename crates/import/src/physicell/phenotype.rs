//! The `phenotype` of a definition, which is laid over what it has from its parent.

use indexmap::IndexSet;

use super::behaviours::Behaviour::{self, *};
use super::behaviours::Cause;
use super::definitions::Definition;
use super::{Model, cycle, is_on};
use crate::draft::Draft;
use crate::notes::Note;
use crate::xml::Element;

#[derive(Clone, Copy)]
pub struct Regrowth {
    solid_rate: f64,
    fluid_rate: f64,
    fluid_fraction: f64,
}

impl Default for Regrowth {
    fn default() -> Regrowth {
        Regrowth { solid_rate: 0.0045, fluid_rate: 0.05, fluid_fraction: 0.75 }
    }
}

impl Regrowth {
    /// The one rate that has the mean delay of the solids and of the fluid, which follows them.
    pub fn rate(self) -> f64 {
        let fluid_delay = self.fluid_fraction / (self.fluid_rate * (1.0 - self.fluid_fraction));
        (1.0 / (1.0 / self.solid_rate + fluid_delay.max(0.0))).max(0.0)
    }
}

#[derive(Clone, Copy)]
pub struct Motility {
    pub is_on: bool,
    pub steering: Option<Steering>,
    /// The substrate of plain chemotaxis, and 1 to climb it or -1 to flee it.
    pub attractant: usize,
    pub direction: f64,
}

impl Default for Motility {
    fn default() -> Motility {
        Motility { is_on: false, steering: None, attractant: 0, direction: 1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Steering {
    Plain,
    /// By all substrates' gradients, times the sensitivities.
    Gradients,
    /// By their directions only.
    Directions,
}

impl Definition {
    pub fn is_steered(&self) -> bool {
        self.motility.is_on && self.motility.steering.is_some() && self.does(Bias)
    }
}

struct Reader<'a> {
    definition: &'a mut Definition,
    draft: &'a mut Draft,
}

pub fn read(element: Element, definition: &mut Definition, model: &mut Model, draft: &mut Draft) -> Result<(), String> {
    let Some(phenotype) = element.child("phenotype") else { return Ok(()) };
    if let Some(cycle) = phenotype.child("cycle") {
        cycle::read(cycle, definition, model)?;
    }
    let mut reader = Reader { definition, draft };
    for death in phenotype.all_in("death", "model") {
        reader.death(death, model)?;
    }
    if let Some(volume) = phenotype.child("volume") {
        reader.volume(volume)?;
    }
    if let Some(mechanics) = phenotype.child("mechanics") {
        reader.mechanics(mechanics, model)?;
    }
    if let Some(motility) = phenotype.child("motility") {
        reader.motility(motility, model)?;
    }
    for substrate in phenotype.all_in("secretion", "substrate") {
        reader.exchange(substrate, model)?;
    }
    if let Some(interactions) = phenotype.child("cell_interactions") {
        reader.interactions(interactions, model)?;
    }
    let rates = phenotype.all_in("cell_transformations/transformation_rates", "transformation_rate");
    reader.each_named(rates, "name", &model.names, Transform)?;
    reader.take(phenotype, "cell_integrity/damage_rate", DamageRate)?;
    reader.take(phenotype, "cell_integrity/damage_repair_rate", RepairRate)
}

impl Reader<'_> {
    fn set(&mut self, element: Element, behaviour: Behaviour) -> Result<(), String> {
        let value = behaviour.admit(element.number()?, || element.place(), self.draft);
        self.definition.values.insert(behaviour, value);
        Ok(())
    }

    fn take(&mut self, parent: Element, path: &str, behaviour: Behaviour) -> Result<(), String> {
        parent.child(path).map_or(Ok(()), |element| self.set(element, behaviour))
    }

    /// For the numbers that PhysiCell reads as 0 if their block lacks them.
    fn take_or_zero(&mut self, parent: Element, path: &str, behaviour: Behaviour) -> Result<(), String> {
        self.definition.values.insert(behaviour, 0.0);
        self.take(parent, path, behaviour)
    }

    /// Entries whose `attribute` is one of `names`.
    fn each_named(
        &mut self,
        entries: Vec<Element>,
        attribute: &str,
        names: &IndexSet<String>,
        behaviour: fn(usize) -> Behaviour,
    ) -> Result<(), String> {
        for entry in entries {
            match names.get_index_of(entry.named(attribute)?) {
                Some(index) => self.set(entry, behaviour(index))?,
                None if entry.number()? == behaviour(0).usual() => {}
                None => entry.leave_out(self.draft, "nothing has this name"),
            }
        }
        Ok(())
    }

    fn death(&mut self, element: Element, model: &mut Model) -> Result<(), String> {
        let name = element.attribute("name").unwrap_or_default().to_lowercase();
        let cause = match element.attribute("code").filter(|code| !code.is_empty()).unwrap_or(&name) {
            "100" | "apoptosis" => Cause::Apoptosis,
            "101" | "necrosis" => Cause::Necrosis,
            _ => {
                element.leave_out(self.draft, "PhysiCell has only apoptosis (100) and necrosis (101)");
                return Ok(());
            }
        };
        let tag = if element.child("death_rate").is_some() { "death_rate" } else { "rate" };
        self.take_or_zero(element, tag, Death(cause))?;
        // Necrotic cells swell in a first phase, and are cleared after the second.
        let last = cause as usize;
        if let Some((_, phase)) = cycle::phases(element, 2)?.into_iter().rfind(|(index, _)| *index == last) {
            model.clearance[cause as usize] = phase;
        }
        element.dismiss();
        Ok(())
    }

    fn volume(&mut self, element: Element) -> Result<(), String> {
        if let Some(total) = element.child("total") {
            if total.number()? <= 0.0 {
                return Err(total.refusal("the total volume must be above 0"));
            }
            self.set(total, Volume)?;
        }
        let Regrowth { solid_rate, fluid_rate, fluid_fraction } = &mut self.definition.regrowth;
        for (tag, value) in [
            ("cytoplasmic_biomass_change_rate", solid_rate),
            ("fluid_change_rate", fluid_rate),
            ("fluid_fraction", fluid_fraction),
        ] {
            *value = element.number_in(&[tag])?.unwrap_or(*value);
        }
        let why = "a cell has one volume (in 2D, its sphere's cross-section), which approaches its goal at one rate";
        self.draft.note(Note::Differs, element.place(), why);
        element.dismiss();
        Ok(())
    }

    fn mechanics(&mut self, element: Element, model: &Model) -> Result<(), String> {
        self.take(element, "cell_cell_adhesion_strength", Adhesion)?;
        self.take(element, "cell_cell_repulsion_strength", Repulsion)?;
        let affinities = element.all_in("cell_adhesion_affinities", "cell_adhesion_affinity");
        self.each_named(affinities, "name", &model.names, Affinity)?;
        for path in ["options/set_relative_equilibrium_distance", "options/set_absolute_equilibrium_distance"] {
            if let Some(distance) = element.enabled_child(path, false)? {
                distance.leave_out(self.draft, "adhesion follows the written strength");
            }
        }
        if let Some(rate) = element.child("attachment_rate")
            && rate.number()? > 0.0
        {
            rate.leave_out(self.draft, "for springs between cells, write `links`");
        }
        let why = "of the mechanics, only the ratio of adhesion (with its affinities) to repulsion is used";
        self.draft.note(Note::Differs, element.place(), why);
        element.dismiss();
        Ok(())
    }

    fn motility(&mut self, element: Element, model: &Model) -> Result<(), String> {
        self.take(element, "speed", Speed)?;
        self.take(element, "migration_bias", Bias)?;
        self.take(element, "persistence_time", PersistenceTime)?;
        let Some(options) = element.child("options") else { return Ok(()) };
        if let Some(switch) = options.child("enabled") {
            self.definition.motility.is_on = switch.is_true()?;
        }
        if let Some(flat) = options.child("use_2D")
            && flat.is_true()?
            && model.units.dimensions == 3
            && self.definition.motility.is_on
        {
            flat.leave_out(self.draft, "the cells move in all three dimensions");
        }
        if let Some(chemotaxis) = options.child("chemotaxis") {
            self.plain_chemotaxis(chemotaxis, model)?;
        }
        let Some(advanced) = options.child("advanced_chemotaxis") else { return Ok(()) };
        let goes_by_directions = is_on(advanced.child("normalize_each_gradient"))?;
        if is_on(advanced.child("enabled"))? {
            let steering = if goes_by_directions { Steering::Directions } else { Steering::Gradients };
            self.definition.motility.steering = Some(steering);
        }
        let sensitivities = advanced.all_in("chemotactic_sensitivities", "chemotactic_sensitivity");
        self.each_named(sensitivities, "substrate", &model.substrates, Sensitivity)
    }

    /// One that is not enabled does not switch off the parent's, and still says what that follows.
    fn plain_chemotaxis(&mut self, element: Element, model: &Model) -> Result<(), String> {
        let is_enabled = is_on(element.child("enabled"))?;
        let name = element.child("substrate").map(Element::text).unwrap_or_default();
        let motility = &mut self.definition.motility;
        motility.direction = element.number_in(&["direction"])?.unwrap_or(0.0).trunc().clamp(-1.0, 1.0);
        match model.substrates.get_index_of(&name) {
            Some(substrate) => {
                motility.attractant = substrate;
                motility.steering = if is_enabled { Some(Steering::Plain) } else { motility.steering };
            }
            None if is_enabled => element.leave_out(self.draft, &format!("no substrate is named `{name}`")),
            None => {}
        }
        Ok(())
    }

    fn exchange(&mut self, element: Element, model: &Model) -> Result<(), String> {
        let Some(substrate) = model.substrates.get_index_of(element.named("name")?) else {
            element.leave_out(self.draft, "no substrate has this name");
            return Ok(());
        };
        self.take(element, "secretion_rate", Secretion(substrate))?;
        self.take(element, "secretion_target", SecretionTarget(substrate))?;
        self.take(element, "uptake_rate", Uptake(substrate))?;
        self.take(element, "net_export_rate", Export(substrate))
    }

    fn interactions(&mut self, element: Element, model: &Model) -> Result<(), String> {
        for cause in Cause::ALL {
            self.take_or_zero(element, "dead_phagocytosis_rate", EatDead(cause))?;
            self.take(element, &format!("{}_phagocytosis_rate", cause.adjective()), EatDead(cause))?;
        }
        // Only a model's C++ makes cells die of other causes.
        element.child("other_dead_phagocytosis_rate");
        self.each_named(element.all_in("live_phagocytosis_rates", "phagocytosis_rate"), "name", &model.names, Eat)?;
        self.each_named(element.all_in("fusion_rates", "fusion_rate"), "name", &model.names, Fuse)?;
        self.each_named(element.all_in("attack_rates", "attack_rate"), "name", &model.names, Attack)?;
        self.take_or_zero(element, "attack_damage_rate", AttackDamage)?;
        self.take_or_zero(element, "attack_duration", AttackDuration)
    }
}
