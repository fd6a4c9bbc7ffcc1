//! `System`s: differential equations, with their noise, and rules.

use std::rc::Rc;

use super::clock::is_adaptive;
use super::declarations::locals_of;
use super::symbols::{Owner, Symbol, Target, View};
use super::updates::Timing;
use super::{Converter, Outcome, refuse, unsupported};
use crate::expression::{Expr, Place};
use crate::layout::rounded;
use crate::xml::Element;

impl<'a> Converter<'a> {
    pub(super) fn systems(&mut self, owner: Owner) -> Outcome {
        self.each(owner, "System", |this, system| this.system(system, owner))?;
        self.each(owner, "DiscreteSystem", |this, system| this.system(system, owner))?;
        self.each(owner, "Event", |this, event| this.event(event, owner))
    }

    /// From within a `System`, an `Event` or `Triggers`.
    pub(super) fn view_in(&self, container: Element<'a>, owner: Owner) -> Outcome<View<'a>> {
        let place = if owner == Owner::Global { Place::Scene } else { Place::Cell };
        Ok(View { locals: Rc::new(locals_of(container)?), ..View::new(owner, place) })
    }

    fn system(&mut self, system: Element<'a>, owner: Owner) -> Outcome {
        // Here each kind of value has its own solver.
        system.attribute("solver");
        system.attribute("solver-eps");
        let scaling = self.first_or(system, "time-scaling", 1.0, owner)?;
        let mut view = self.view_in(system, owner)?;
        if let Some((name, _)) = self.globals.iter().find(|(_, symbol)| matches!(symbol, Symbol::Time)) {
            view = view.knowing(name, self.clock.time() * scaling);
        }
        let duration = self.clock.step * scaling;
        let own_step = self.duration_of(system, owner)?.filter(|_| !is_adaptive(system)).unwrap_or(0.0);
        let own_step = rounded(own_step / self.clock.step);
        for equation in system.all("DiffEqn") {
            if let Some(Target::Field(_)) = self.attempt(equation, |this| this.equation(equation, &view, duration))? {
                self.clock.reaction_step =
                    Some(self.clock.reaction_step.map_or(own_step, |so_far| so_far.min(own_step)));
            }
        }
        let timing = Timing { every: self.interval(system, owner)?, ..Timing::EVERY_STEP };
        let assignments = self.rules(system, &view)?;
        self.assign(system, owner, timing, assignments)
    }

    pub(super) fn target(&self, element: Element, symbol: &str, owner: Owner) -> Outcome<Target> {
        if let Some(target) = self.stored(symbol, owner) {
            return Ok(target);
        }
        let is_declared = self.root.descendants().any(|other| other.peek("symbol") == element.peek("symbol-ref"));
        if is_declared {
            return unsupported(element, format!("`{symbol}` is no variable, property or field that can be set here"));
        }
        refuse(element, &format!("nothing declares the symbol `{symbol}`"))
    }

    /// `duration` is that of a step, in the system's own time.
    fn equation(&mut self, equation: Element<'a>, view: &View<'a>, duration: f64) -> Outcome<Target> {
        let target = self.target(equation, equation.named("symbol-ref")?, view.owner)?;
        let rate = self.scalar(equation, "Expression", &view.at(target.place()))?;
        let Some(spreads) = spreads(&rate) else {
            return unsupported(equation, "the only chance that a rate can hold is a `rand_norm` that is added to it");
        };
        if let Some(noise) = spreads.into_iter().reduce(|a, b| Expr::length(&[a, b, 0.0.into()])) {
            self.add_noise(equation, &target, view.owner, Expr::from(duration.sqrt()) * noise)?;
        }
        let rate = self.on_sites_of(view.owner, &target, Expr::from(duration) * without_draws(&rate), 0.0.into());
        let so_far = self.rates.entry(target.clone()).or_insert(0.0.into());
        *so_far = so_far.clone() + rate;
        Ok(target)
    }

    fn add_noise(&mut self, equation: Element, target: &Target, owner: Owner, noise: Expr) -> Outcome {
        if target.place() == Place::Site {
            let shaken = target.value() + noise * Expr::apply("normal", [0.0.into(), 1.0.into()]);
            return self.assign(equation, owner, Timing::EVERY_STEP, vec![(target.clone(), shaken)]);
        }
        let noise = self.quantity(&noise);
        match *target {
            Target::Custom { kind, .. } => self.kind(kind).noise.insert(target.path(), noise),
            _ => self.draft.scene.noise.insert(target.path(), noise),
        };
        Ok(())
    }

    /// A cell type changes a field only on its own sites.
    pub(super) fn on_sites_of(&self, owner: Owner, target: &Target, there: Expr, elsewhere: Expr) -> Expr {
        match (owner, target) {
            (Owner::Type(index), Target::Field(_)) => Expr::is_kind(self.kind_name(index)).choose(there, elsewhere),
            _ => there,
        }
    }

    /// All but those of the fields.
    pub(super) fn write_rates(&mut self) {
        for (target, rate) in self.rates.clone().into_iter().filter(|(target, _)| target.place() != Place::Site) {
            let rate = self.quantity(&rate);
            match target {
                Target::Custom { kind, .. } => self.kind(kind).equations.insert(target.path(), rate),
                _ => self.draft.scene.equations.insert(target.path(), rate),
            };
        }
    }
}

/// The standard deviation that each draw gives a rate; `None` unless the rate is linear in normal draws.
fn spreads(rate: &Expr) -> Option<Vec<Expr>> {
    let is_steady = |part: &Expr| !part.any(&Expr::is_draw);
    let scaled = |part: &Expr, operator: &str, by: &Expr| {
        Some(spreads(part)?.into_iter().map(|spread| spread.with(operator, by.clone())).collect())
    };
    let (name, operands) = match rate.bare() {
        steady if is_steady(steady) => return Some(Vec::new()),
        Expr::Apply(name, operands) => (name.as_str(), operands.as_slice()),
        _ => return None,
    };
    match (name, operands) {
        ("normal", [mean, spread]) if is_steady(mean) && is_steady(spread) => Some(vec![spread.clone()]),
        ("+" | "-", _) => Some(operands.iter().map(spreads).collect::<Option<Vec<_>>>()?.concat()),
        ("*" | "/", [part, by]) if is_steady(by) => scaled(part, name, by),
        ("*", [by, part]) if is_steady(by) => scaled(part, name, by),
        _ => None,
    }
}

fn without_draws(rate: &Expr) -> Expr {
    rate.replaced(&mut |part| part.is_draw().then(|| part.parts()[0].clone()))
}
