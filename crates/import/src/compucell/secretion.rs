//! What CompuCell3D's cells add to a field, and take from it.

use indexmap::IndexMap;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::Sources;

use super::Converter;
use super::expression::{Expr, signal};
use super::fields::Field;
use super::solvers::Method;
use super::types::MEDIUM;
use crate::xml::Element;

/// The rate at which a held concentration is restored, over that at which it diffuses away.
const HOLDING: f64 = 1e4;

impl Converter<'_> {
    pub(super) fn secretion_data(&mut self, element: Element, field: &mut Field) -> Result<(), String> {
        if let Some(managed) = element.child("ManageSecretionInPython") {
            self.leave_to_python(managed, "secretion");
        }
        let all = element.all("SecretionData");
        let Some((&data, others)) = all.split_first() else { return Ok(()) };
        others.iter().for_each(|&other| self.ignore(other, "only a field's first one is read"));
        field.written.sources = match field.method {
            _ if field.pace != 1.0 => Sources::Throughout,
            Method::Substepped if field.scheme.substeps > Some(1.0) => Sources::Throughout,
            Method::Substepped => Sources::After,
            _ => Sources::Before,
        };
        self.sources(data, field.pace, field)
    }

    /// It acts during the copy attempts, and so before any solver.
    pub(super) fn secretion_plugin(&mut self, fields: &mut IndexMap<String, Field>) -> Result<(), String> {
        let Some(&plugin) = self.modules(&["secretion"]).first() else { return Ok(()) };
        plugin.child("DisablePixelTracker");
        plugin.child("DisableBoundaryPixelTracker");
        for element in plugin.all("Field") {
            let Some(field) = self.known_field(element).map(|name| &mut fields[&name]) else { continue };
            if self.attempts == 0.0 {
                self.ignore(element, "it acts between copy attempts, and there are none");
            } else if field.method == Method::Steady {
                self.ignore(element, "the steady state does not depend on what a field held");
            } else {
                if field.secreted.is_empty() && field.held.is_empty() && field.pace == 1.0 {
                    field.written.sources = Sources::Before;
                }
                let calls = 1.0 + element.number_of("ExtraTimesPerMC")?.unwrap_or(0.0);
                self.sources(element, calls / self.steps_in_one(), field)?;
            }
        }
        Ok(())
    }

    /// `pace` is how often they act in one of our steps.
    fn sources(&mut self, data: Element, pace: f64, field: &mut Field) -> Result<(), String> {
        let pace_in = |owner: &str| pace * if owner == MEDIUM { 1.0 } else { self.site_volume(field.method) };
        let paces: IndexMap<String, f64> =
            self.owners().into_iter().map(|owner| (owner.clone(), pace_in(&owner))).collect();
        let uptakes = self.first_by_type(data.all("Uptake"))?;
        for (owner, element) in self.first_by_type(data.all("Secretion"))? {
            if field.method == Method::Steady && uptakes.contains_key(&owner) {
                self.ignore(element, "in this solver, a type's <Uptake> takes its place");
            } else {
                *field.secreted.entry(owner.clone()).or_default() += paces[&owner] * element.number()?;
            }
        }
        for (owner, element) in uptakes {
            self.uptake(element, &owner, paces[&owner], field)?;
        }
        let held = self.options(data, "ConstantConcentration", field.method);
        for (owner, element) in self.first_by_type(held)? {
            field.held.insert(owner, element.number()?);
            self.differs(element, "the concentration is held by fast secretion and uptake");
        }
        self.on_contact(data, pace, field)
    }

    /// The steady solvers spread n sites over a length of n from the first to the last, so each stands for more.
    fn site_volume(&self, method: Method) -> f64 {
        let stretches = self.size.iter().filter(|&&size| size > 1.0).map(|size| size / (size - 1.0));
        if method == Method::Steady { stretches.product() } else { 1.0 }
    }

    fn first_by_type<'e>(&mut self, elements: Vec<Element<'e>>) -> Result<IndexMap<String, Element<'e>>, String> {
        let mut first = IndexMap::new();
        for element in elements {
            let owner = self.owner_in(element, "Type")?;
            if first.contains_key(&owner) {
                self.ignore(element, "an earlier one for this type wins");
            } else {
                first.insert(owner, element);
            }
        }
        Ok(first)
    }

    fn uptake(&mut self, element: Element, owner: &str, pace: f64, field: &mut Field) -> Result<(), String> {
        let most = pace * element.number_of("MaxUptake")?.unwrap_or(0.0);
        let share = pace * element.number_of("RelativeUptakeRate")?.unwrap_or(0.0);
        let half = element.number_of("MichaelisMentenCoef")?.unwrap_or(0.0);
        let value = signal(&field.name);
        let rate = if most == 0.0 {
            self.ignore(element, "it is never more than `MaxUptake`, which is 0 unless given");
            return Ok(());
        } else if share != 0.0 {
            (Expr::from(share) * value).with("min", most)
        } else if field.method == Method::Steady {
            Expr::from(most) * value.clone() / (value + half.max(1e-9))
        } else {
            self.ignore(element, "this solver needs a `RelativeUptakeRate`");
            return Ok(());
        };
        field.add_reaction(-1.0, Expr::is_kind(owner) * rate);
        Ok(())
    }

    /// A site secretes once, however many of its neighbours it is to secrete at.
    fn on_contact(&mut self, data: Element, pace: f64, field: &mut Field) -> Result<(), String> {
        let mut amounts = IndexMap::<String, IndexMap<String, f64>>::new();
        for element in self.options(data, "SecretionOnContact", field.method) {
            let by_other = amounts.entry(self.owner_in(element, "Type")?).or_default();
            let amount = pace * element.number()?;
            field.written.signed |= amount < 0.0;
            for other in self.owners_listed(element, element.named("SecreteOnContactWith")?)? {
                by_other.entry(other).or_insert(amount);
            }
        }
        for (owner, by_other) in amounts {
            let rate = by_other.into_iter().rfold(Expr::Number(0.0), |otherwise, (other, amount)| {
                signal(format!("touches.{other}")).choose(amount, otherwise)
            });
            field.add_reaction(1.0, Expr::is_kind(&owner) * rate);
        }
        Ok(())
    }

    /// What a kind cannot say, being the medium's or negative, joins the reaction.
    pub(super) fn set_sources(&mut self, field: &mut Field) {
        if field.secreted.is_empty() && field.held.is_empty() {
            field.written.sources = Sources::default();
        }
        let is_gradual = field.written.sources == Sources::Throughout;
        for owner in self.owners() {
            let secreted = field.secreted.get(&owner).copied().unwrap_or(0.0);
            let held = field.held.get(&owner).copied();
            let is_negative = secreted < 0.0 || held.is_some_and(|value| value < 0.0);
            field.written.signed |= is_negative;
            let gradually = secreted * field.haste(field.scheme.decay[&owner]);
            let holding = HOLDING * field.conductance(&owner).max(field.pace);
            match (self.draft.scene.kinds.get_mut(&owner).filter(|_| !is_negative), held) {
                (_, None) if secreted == 0.0 => {}
                (Some(kind), None) => {
                    kind.set(Group::Secretion, &field.name, if is_gradual { gradually } else { secreted })
                }
                (Some(kind), Some(value)) => {
                    kind.set(Group::Uptake, &field.name, holding);
                    kind.set(
                        Group::Secretion,
                        &field.name,
                        if is_gradual { holding * value } else { value + secreted },
                    );
                }
                (None, None) => field.add_reaction(gradually, Expr::is_kind(&owner)),
                (None, Some(value)) => {
                    field.add_reaction(holding, Expr::is_kind(&owner) * (Expr::from(value) - signal(&field.name)));
                }
            }
        }
    }
}
