//! Behaviours that vary, and the signals that their rules read.
//!
//! A parameter that is linear in one behaviour takes over its rules and draws. What a trigger or an equation reads is a
//! custom value with those rules. Rules do not chain, so a parameter of several behaviours has them spelt out in a formula.

use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Effect, Number, Rule};

use super::{Home, Writer, assign, contacts, in_every_step, neighbours, path_of, quantity};
use crate::draft::allowed;
use crate::layout::number;
use crate::notes::Note;
use crate::physicell::behaviours::Behaviour;
use crate::physicell::rules::Response;
use crate::physicell::signals::Signal;
use crate::physicell::term::{Shape, Term};

/// The distance of two cells at rest, over the sum of their radii.
const SPACING: f64 = 1.0 / 1.05;
/// Twelve neighbours at that distance make a pressure of 1.
const PRESSURE_UNIT: f64 = 0.0272888;

/// A rule's row, with its signal as this kind reads it.
struct Sensed<'a> {
    signal: Term,
    response: &'a Response,
}

impl<'a> Writer<'a> {
    /// A behaviour as a trigger or an equation reads it.
    pub(super) fn held(&mut self, behaviour: Behaviour) -> Term {
        if self.definition.varies(behaviour) { self.house(behaviour) } else { self.definition.value(behaviour).into() }
    }

    /// Makes it a custom value, with its rules.
    pub(super) fn house(&mut self, behaviour: Behaviour) -> Term {
        let name = self.custom_for(behaviour);
        let term = self.declare(&name, self.definition.value(behaviour));
        if !self.homes.contains_key(&behaviour) {
            self.used.insert(behaviour);
            self.homes.insert(behaviour, Home::unscaled(path_of(&name)));
            self.hills(behaviour, &path_of(&name), Number::from);
        }
        term
    }

    /// Those that differ between cells, and that formulas have read.
    pub(super) fn house_the_rest(&mut self) {
        for behaviour in self.used.clone() {
            if !self.homes.contains_key(&behaviour) && self.definition.responses(behaviour).is_empty() {
                self.house(behaviour);
            }
        }
    }

    /// A name with a space cannot be that of PhysiCell's own custom data.
    fn custom_for(&self, behaviour: Behaviour) -> String {
        match behaviour {
            Behaviour::Custom(index) => self.plan.custom_name(index),
            Behaviour::Death(cause) => format!("{} rate", cause.name()),
            _ => allowed(self.plan.behaviours.name(behaviour)),
        }
    }

    /// A behaviour as a part of a parameter.
    pub(super) fn spelt_out(&mut self, behaviour: Behaviour) -> Term {
        let base = Term::from(self.definition.value(behaviour));
        let Some(variation) = self.definition.variations.get(&behaviour) else { return base };
        self.used.insert(behaviour);
        if !variation.is_ruled() {
            return Term::named(&path_of(&self.custom_for(behaviour))).standing_for(behaviour);
        }
        let sensed = self.sensed(behaviour);
        let mut term = base;
        for effect in [Effect::Increases, Effect::Decreases] {
            let acting: Vec<&Sensed> = sensed.iter().filter(|one| one.response.effect == effect).collect();
            if let Some(first) = acting.first() {
                let share = share_of(&acting);
                term = term * (Term::from(1.0) - share.clone()) + Term::from(first.response.saturation) * share;
            }
        }
        if term.value().is_some() { term } else { term.standing_for(behaviour) }
    }

    /// Sets a rate, which is per unit of the model's time.
    pub(super) fn set_rate(&mut self, group: Group, key: &str, rate: Term) {
        let units = &self.plan.model.units;
        let formula = self.per_time(rate.clone());
        self.set(
            group,
            key,
            Setting { shape: rate.shape, formula, scale: units.step, write: &|rate| units.rate(rate) },
        );
    }

    pub(super) fn set_plain(&mut self, group: Group, key: &str, value: Term) {
        self.set(group, key, Setting { shape: value.shape, formula: value, scale: 1.0, write: &Number::from });
    }

    fn set(&mut self, group: Group, key: &str, Setting { shape, formula, scale, write }: Setting) {
        let path = format!("{}.{key}", group.name());
        let base = match shape {
            Shape::Number(0.0) => return,
            Shape::Number(value) => value,
            Shape::Linear { behaviour, factor, added } => {
                self.hills(behaviour, &path, |saturation| write(factor * saturation + added));
                self.homes.insert(behaviour, Home { path, factor: factor * scale, power: 1.0, added: added * scale });
                factor * self.definition.value(behaviour) + added
            }
            Shape::Other => return self.kind.rules.push(Rule::Formula { parameter: path, value: quantity(formula) }),
        };
        self.kind.behaviours.entry(group).or_default().insert(key.into(), write(base));
    }

    fn hills(&mut self, behaviour: Behaviour, path: &str, write: impl Fn(f64) -> Number) {
        for Sensed { signal, response } in self.sensed(behaviour) {
            self.kind.rules.push(Rule::Hill {
                parameter: path.into(),
                signal: signal.to_string(),
                effect: response.effect,
                saturation: write(response.saturation),
                half_max: response.half_max.into(),
                power: response.power.into(),
            });
        }
    }

    /// Without those whose signal is always 0 in this kind.
    fn sensed(&mut self, behaviour: Behaviour) -> Vec<Sensed<'a>> {
        let responses = self.definition.responses(behaviour).iter();
        let sensed = responses.map(|response| Sensed { signal: self.signal(response), response });
        sensed.filter(|one| !one.signal.is_zero()).collect()
    }

    /// In PhysiCell's units.
    fn signal(&mut self, response: &Response) -> Term {
        let plan = self.plan;
        let units = &plan.model.units;
        let dead = || neighbours(plan.corpse_names(|_| true));
        match response.signal {
            Signal::Time => self.per_time(Term::named("time")),
            Signal::Volume => {
                self.formula("total volume", (Term::named("volume") / units.sites(1.0)).power(1.0 / units.size_power()))
            }
            Signal::Pressure => self.pressure(&response.place),
            Signal::Substrate(substrate) => Term::named(&format!("field.{}", plan.model.field_name(substrate))),
            Signal::Gradient(substrate) => length(&self.gradient(substrate)) / units.site,
            Signal::Contact(other) => {
                let living = plan.model.kind_name(other);
                neighbours([living].into_iter().chain(plan.corpse_names(|corpse| corpse.definition == other)))
            }
            Signal::LiveContact => Term::named("neighbours") - dead(),
            Signal::DeadContact => dead(),
            Signal::Dead => f64::from(self.cause.is_some()).into(),
            Signal::DeadOf(cause) => f64::from(self.cause == Some(cause)).into(),
            Signal::Damage => plan.damage.map_or(0.0.into(), |name| Term::named(&path_of(name))),
            Signal::DamageDelivered => self.declare(contacts::DELIVERED, 0.0),
            Signal::AttackTime => self.declare(contacts::ATTACK_TIME, 0.0),
            Signal::Attacking => Term::whole(format!("({} > 0)", self.declare(contacts::VICTIM, 0.0))),
            Signal::Custom(index) => self.custom_signal(index),
            Signal::Silent => 0.0.into(),
        }
    }

    /// Gives a term that all kinds share a name in the scene.
    pub(super) fn formula(&mut self, name: &str, term: Term) -> Term {
        self.draft.scene.formulas.insert(name.into(), quantity(term));
        Term::named(name)
    }

    /// Per site.
    pub(super) fn gradient(&self, substrate: usize) -> Vec<Term> {
        let model = self.plan.model;
        let along = |axis: &&str| Term::named(&format!("gradient.{}.{axis}", model.field_name(substrate)));
        AXIS_NAMES[..model.units.dimensions].iter().map(along).collect()
    }

    /// That of spheres which are as much closer than at rest as the cell is smaller than its target.
    fn pressure(&mut self, place: &str) -> Term {
        let why = "pressure is worked out from the cell's neighbours and how far it is squeezed, which is approximate";
        self.draft.note(Note::Differs, place.into(), why);
        let squeezed = Term::named("volume") / self.present_target();
        let distance = Term::from(SPACING) * squeezed.power(1.0 / self.plan.model.units.dimensions as f64);
        let overlap = (Term::from(1.0) - distance).at_least(0.0);
        self.formula("simple pressure", Term::named("neighbours") * overlap.power(2.0) / PRESSURE_UNIT)
    }

    /// A rule cannot read what another has set, so it reads a copy from the step before.
    fn custom_signal(&mut self, index: usize) -> Term {
        let behaviour = Behaviour::Custom(index);
        let name = self.plan.custom_name(index);
        let value = self.definition.value(behaviour);
        let present = self.declare(&name, value);
        if self.definition.responses(behaviour).is_empty() {
            return present;
        }
        let copy = format!("last {name}");
        let copying = in_every_step(vec![assign([(path_of(&copy), present)])]);
        if !self.kind.triggers.contains(&copying) {
            self.kind.triggers.push(copying);
        }
        self.declare(&copy, value)
    }
}

/// A parameter's value.
struct Setting<'a> {
    /// In PhysiCell's units.
    shape: Shape,
    /// With those units.
    formula: Term,
    /// What one of them is in sites and steps.
    scale: f64,
    /// Gives a number those units.
    write: &'a dyn Fn(f64) -> Number,
}

/// How far some rules of one direction have moved their behaviour, from 0 to 1.
fn share_of(acting: &[&Sensed]) -> Term {
    if let [Sensed { signal, response }] = acting {
        return Term::whole(format!("hill({signal}, {}, {})", number(response.half_max), number(response.power)));
    }
    let drive = |one: &&Sensed| (one.signal.clone().at_least(0.0) / one.response.half_max).power(one.response.power);
    Term::whole(format!("hill({}, 1, 1)", Term::sum(acting.iter().map(drive))))
}

/// It is never quite 0, so that dividing by it leaves a vector of zeros as it is.
pub fn length(vector: &[Term]) -> Term {
    Term::whole(format!("sqrt({} + 1e-32)", Term::sum(vector.iter().map(|part| part.clone().power(2.0)))))
}
