//! What a cell is: its size, its adhesion, its custom data, and what it exchanges with the substrates.

use morula_scene::model::parameter::Group;
use morula_scene::syntax::Rule;

use super::{Home, Writer, life, path_of, quantity};
use crate::draft::{Draft, constrain};
use crate::layout::number;
use crate::notes::Note;
use crate::physicell::Model;
use crate::physicell::behaviours::Behaviour::{self, *};
use crate::physicell::term::Term;

/// The custom value for a cell's volume over that of its definition.
pub const SIZE: &str = "relative volume";
const TEMPERATURE: f64 = 10.0;
/// The share of a dead cell that is left when its fluid has gone, and the rates at which that goes, by cause.
const SOLID: f64 = 0.25;
const DRAINING: [f64; 2] = [0.05, 0.05 / 60.0];
/// A cell of fewer sites soon vanishes.
const FEWEST_SITES: f64 = 8.0;

/// The energies that stand in for PhysiCell's forces.
struct Mechanics {
    volume_strength: f64,
    against_medium: f64,
    /// How much less two cells cost when they touch, at PhysiCell's usual adhesion.
    bond: f64,
}

impl Mechanics {
    fn of(model: &Model) -> Mechanics {
        match model.units.dimensions {
            2 => Mechanics { volume_strength: 4.0, against_medium: 6.0, bond: 4.0 },
            _ => Mechanics { volume_strength: 10.0, against_medium: 2.0, bond: 1.0 },
        }
    }

    /// `stickiness` is 1 at the usual adhesion. The bond never makes a contact free, or cells would interlock.
    fn between_cells(&self, stickiness: f64) -> f64 {
        2.0 * self.against_medium - self.bond * stickiness.sqrt().min(2.0)
    }
}

pub fn choose_mechanics(model: &Model, draft: &mut Draft) {
    draft.scene.temperature = TEMPERATURE.into();
    let Mechanics { volume_strength, against_medium, .. } = Mechanics::of(model);
    let chosen = format!(
        "the lattice's mechanics: temperature {TEMPERATURE}, volume strength {volume_strength}, adhesion {against_medium} against the medium"
    );
    draft.note(Note::Chosen, String::new(), chosen);
}

/// The adhesion of two definitions over their repulsion, as a multiple of the usual ratio.
fn stickiness(model: &Model, a: usize, b: usize) -> f64 {
    let towards = |own: usize, other: usize| {
        let value = |behaviour: Behaviour| model.definitions[own].value(behaviour) / behaviour.usual();
        (value(Adhesion) * value(Affinity(other)) / value(Repulsion).max(1e-9)).sqrt()
    };
    towards(a, b) * towards(b, a)
}

impl Writer<'_> {
    pub(super) fn custom_data(&mut self) {
        for index in 0..self.plan.model.custom.len() {
            if !self.definition.values.contains_key(&Custom(index)) && !self.definition.varies(Custom(index)) {
                continue;
            }
            self.house(Custom(index));
            let name = self.plan.custom_name(index);
            let is_conserved = self.definition.conserved.contains(&index);
            if is_conserved || self.cause.is_some() {
                self.keep(&name);
            }
            if is_conserved {
                self.halve_at_division(&name);
            }
        }
    }

    fn halve_at_division(&mut self, custom: &str) {
        if self.can_divide() {
            let path = path_of(custom);
            self.kind.at_division.insert(path.clone(), quantity(Term::named(&path) / 2.0));
        }
    }

    /// The base of `volume.target` is the cell's full size, and a rule scales it by [`SIZE`].
    pub(super) fn volume(&mut self) {
        let units = &self.plan.model.units;
        let sites = units.sites(self.definition.value(Volume));
        // The dead shrink to a few sites, which must not be lost.
        let firmness = if self.cause.is_some() { 4.0 } else { 1.0 };
        constrain(&mut self.kind, Group::Volume, sites, firmness * Mechanics::of(self.plan.model).volume_strength);
        self.used.insert(Volume);
        let home =
            Home { path: "volume.target".into(), factor: units.sites(1.0), power: units.size_power(), added: 0.0 };
        self.homes.insert(Volume, home);
        if sites < FEWEST_SITES && self.cause.is_none() {
            let sites = number(sites.round());
            self.note(Note::Differs, format!("cells of {sites} sites may vanish: choose a smaller `--site-size`"));
        }
        if self.plan.sizes_change {
            self.changing_size();
        }
    }

    fn changing_size(&mut self) {
        let size = self.declare(SIZE, 1.0);
        self.keep(SIZE);
        self.halve_at_division(SIZE);
        self.kind
            .rules
            .push(Rule::Formula { parameter: "volume.target".into(), value: quantity(self.present_target()) });
        let change = match self.cause {
            Some(cause) => Term::from(DRAINING[cause as usize]) * (Term::from(SOLID) - size),
            None => Term::from(self.definition.regrowth.rate()) * (self.goal() - size),
        };
        self.kind.equations.insert(path_of(SIZE), quantity(self.per_time(change)));
    }

    fn goal(&self) -> Term {
        let last = self.definition.cycle.divides_after;
        if !self.can_divide() || last == 0 {
            return 1.0.into();
        }
        let phase = Term::named(&path_of(life::PHASE));
        Term::whole(format!("if({phase} >= 1 and {phase} <= {last}, 2, 1)"))
    }

    /// The effective `volume.target`, from base values.
    pub(super) fn present_target(&self) -> Term {
        let size = if self.plan.sizes_change { Term::named(&path_of(SIZE)) } else { 1.0.into() };
        Term::named("volume.target") * size.power(self.plan.model.units.size_power())
    }

    /// Each pair is written under the later kind, if it is not as usual. The dead stick as usual.
    pub(super) fn adhesion(&mut self) {
        let model = self.plan.model;
        let mechanics = Mechanics::of(model);
        let usual = mechanics.between_cells(1.0);
        self.kind.set(Group::Adhesion, "medium", mechanics.against_medium);
        self.kind.set(Group::Adhesion, "*", usual);
        for other in (0..=self.index).filter(|_| self.cause.is_none()) {
            let energy = (100.0 * mechanics.between_cells(stickiness(model, self.index, other))).round() / 100.0;
            if energy != usual {
                self.kind.set(Group::Adhesion, &model.kind_name(other), energy);
            }
        }
    }

    /// `secretion * (target - c) - uptake * c` is a source and a loss, in the cell's own volume.
    pub(super) fn exchange(&mut self) {
        let model = self.plan.model;
        let volume = self.definition.value(Volume);
        let sites = model.units.sites(volume);
        let filling = volume / (sites * model.units.site_volume());
        // Export is an amount for the whole cell, whatever its size.
        let is_of_one_size = !self.plan.sizes_change && !self.definition.varies(Volume);
        let sites = if is_of_one_size { sites.into() } else { Term::named("volume") };
        for substrate in 0..model.substrates.len() {
            let mut secretion = self.spelt_out(Secretion(substrate));
            if self.definition.responses(Secretion(substrate)).is_empty() {
                // A cell's own value stands in two parameters, so neither can be its home.
                secretion = secretion.opaque();
            }
            let towards_target = secretion.clone() * self.spelt_out(SecretionTarget(substrate)) * filling;
            let per_site = Term::from(1.0 / model.units.site_volume()) / sites.clone();
            let source = towards_target + self.spelt_out(Export(substrate)) * per_site;
            let loss = (secretion + self.spelt_out(Uptake(substrate))) * filling;
            self.set_rate(Group::Secretion, &model.field_name(substrate), source);
            self.set_rate(Group::Uptake, &model.field_name(substrate), loss);
        }
    }
}
