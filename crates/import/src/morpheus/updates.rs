//! Values that are set outright: by the rules of a `System` or an `Event`, or after a delay.

use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Action, Appointment, CellAction, Formulas, Trigger};

use super::definitions::Definition;
use super::symbols::{Owner, Symbol, Target, View, Written, components};
use super::{Converter, Outcome, unsupported};
use crate::expression::{Expr, Place};
use crate::layout::number;
use crate::xml::Element;

/// A trigger with this rate fires in every step in which its condition holds.
const CERTAIN: f64 = 1000.0;
/// The most past values that are kept of a delayed symbol.
const MOST_KEPT: f64 = 25.0;

pub type Assignments = Vec<(Target, Expr)>;

pub struct Timing {
    pub condition: Option<Expr>,
    /// Whether it acts only when the condition turns true.
    pub on_change: bool,
    /// In steps.
    pub every: f64,
}

impl Timing {
    pub const EVERY_STEP: Timing = Timing { condition: None, on_change: false, every: 1.0 };

    pub fn as_long_as(condition: Expr) -> Timing {
        Timing { condition: Some(condition), ..Timing::EVERY_STEP }
    }

    /// With the interval in it.
    fn whole_condition(self) -> Option<Expr> {
        let is_due =
            (self.every > 1.0 && !self.on_change).then(|| Expr::step().with("mod", self.every).with("==", 0.0));
        self.condition.into_iter().chain(is_due).reduce(|condition, is_due| condition.with("and", is_due))
    }
}

impl<'a> Converter<'a> {
    pub(super) fn event(&mut self, event: Element<'a>, owner: Owner) -> Outcome {
        if self.first_or(event, "delay", 0.0, owner)? != 0.0 {
            return unsupported(event, "nothing here acts after a delay");
        }
        // These matter only with a delay.
        event.attribute("compute-time");
        event.attribute("persistent");
        if event.required("Condition")?.flag("history", false)? {
            self.differs(event, "a condition that holds at the start counts as having turned true");
        }
        let view = self.view_in(event, owner)?;
        let assignments = self.rules(event, &view)?;
        let is_of_sites = assignments.iter().any(|(target, _)| target.place() == Place::Site);
        let place = if is_of_sites { Place::Site } else { view.place };
        let mut condition = self.scalar(event, "Condition", &View::new(owner, place))?;
        let at_start = condition.replaced(&mut |part| (*part == Expr::step()).then_some(0.0.into()));
        let on_change = event.attribute("trigger").is_none_or(|trigger| trigger.replace('-', " ") != "when true");
        if owner != Owner::Global && at_start.fixed().is_some_and(|value| value != 0.0) && on_change {
            // Morpheus tests it at the start too, and a trigger is first tested after a step.
            condition = condition.with("or", Expr::step().with("==", 1.0));
        }
        let every = self.interval(event, owner)?;
        if on_change && every > 1.0 {
            self.differs(event, "the condition is tested in every step");
        }
        self.assign(event, owner, Timing { condition: Some(condition), on_change, every }, assignments)
    }

    /// Those that stand directly in an element. All of them read the values from before.
    pub(super) fn rules(&mut self, container: Element<'a>, view: &View<'a>) -> Outcome<Assignments> {
        let axes = self.lattice.space.axes;
        let mut assignments = Assignments::new();
        for rule in ["Rule", "Equation", "VectorRule", "VectorEquation"].into_iter().flat_map(|tag| container.all(tag))
        {
            let names = components(rule.named("symbol-ref")?, rule.tag().starts_with("Vector"));
            let of_rule = self.attempt(rule, |this| {
                let assignment = |(symbol, axis): (String, Option<usize>)| {
                    let target = this.target(rule, &symbol, view.owner)?;
                    let place = if target.place() == Place::Site { Place::Site } else { view.place };
                    Ok((target, this.written(Written { element: rule, key: "Expression", axis }, &view.at(place))?))
                };
                names.into_iter().take(axes).map(assignment).collect::<Outcome<Assignments>>()
            })?;
            assignments.extend(of_rule.into_iter().flatten());
        }
        Ok(assignments)
    }

    pub(super) fn assign(&mut self, element: Element, owner: Owner, mut timing: Timing, all: Assignments) -> Outcome {
        if all.iter().any(|(target, _)| target.place() == Place::Site) {
            return self.assign_to_fields(element, owner, timing, all);
        }
        match owner {
            _ if all.is_empty() => {}
            Owner::Global => self.schedule(timing, all),
            _ if self.is_automaton() && all.iter().all(|(target, _)| target.place() == Place::Scene) => {
                self.schedule(timing, all)
            }
            Owner::Type(kind) if self.types[kind].kind.is_none() => {
                return unsupported(element, "a medium does not act");
            }
            Owner::Type(kind) => {
                let mut all = self.with_neighbours_as_before(kind, all);
                // In an automaton most cells stay as they are, and it is much quicker if those do not act.
                if let ([(target, value)], None) = (all.as_mut_slice(), &timing.condition)
                    && target.place() == Place::Cell
                {
                    *value = value.clone().named(&format!("next_{}", target.name()));
                    timing.condition = Some(value.clone().with("!=", target.value()));
                }
                let actions = vec![self.assignment(all)];
                self.trigger(kind, timing, actions);
            }
        }
        Ok(())
    }

    fn assign_to_fields(&mut self, element: Element, owner: Owner, mut timing: Timing, all: Assignments) -> Outcome {
        let at_site =
            timing.condition.take_if(|condition| condition.reads(Place::Site) || condition.reads(Place::Cell));
        if at_site.is_some() && timing.on_change {
            return unsupported(element, "a site does not remember whether a condition held");
        }
        let mut assignments = Assignments::new();
        for (field, mut value) in all {
            if field.place() != Place::Site {
                return unsupported(element, "it sets both fields and other values");
            }
            value = at_site.clone().unwrap_or(1.0.into()).choose(value, field.value());
            value = self.on_sites_of(owner, &field, value, field.value());
            for wall in &self.walls {
                value = Expr::is_kind(&wall.kind).choose(field.value(), value);
            }
            assignments.push((field, value));
        }
        self.schedule(timing, assignments);
        Ok(())
    }

    /// Has the timeline set variables or fields.
    pub(super) fn schedule(&mut self, timing: Timing, assignments: Assignments) {
        let actions = vec![Action::Assign(self.formulas(assignments))];
        let mut entry = Appointment { at: None, when: None, every: None, until: None, actions };
        if timing.condition.is_none() {
            entry.at = Some(timing.every.into());
            entry.every = Some(timing.every.into());
        } else {
            entry.every = (!timing.on_change).then_some(1.0.into());
            entry.when = timing.whole_condition().map(|condition| self.text(&condition));
        }
        self.draft.scene.timeline.push(entry);
    }

    pub(super) fn formulas(&mut self, assignments: Assignments) -> Formulas {
        assignments.into_iter().map(|(target, value)| (target.path(), self.quantity(&value))).collect()
    }

    pub(super) fn assignment(&mut self, assignments: Assignments) -> CellAction {
        CellAction::Assign(self.formulas(assignments))
    }

    /// Cells act one after another, so each reads its neighbours through a rule, from before any of them has acted.
    fn with_neighbours_as_before(&mut self, kind: usize, assignments: Assignments) -> Assignments {
        fn is_a_report(part: &Expr) -> bool {
            part.is_over_neighbours() || !matches!(part, Expr::Named(..)) && part.parts().iter().any(is_a_report)
        }
        let mut as_before = |part: &Expr| {
            let Expr::Named(symbol, report) = part else { return None };
            if !is_a_report(report) {
                return None;
            }
            let name = self.namer.stored(Place::Cell, &format!("{symbol} before"));
            if !self.kind(kind).behaviours.get(&Group::Custom).is_some_and(|custom| custom.contains_key(&name)) {
                self.set(kind, Group::Custom, &name, part);
            }
            Some(Expr::of_cell(name))
        };
        assignments.into_iter().map(|(target, value)| (target, value.replaced(&mut as_before))).collect()
    }

    pub(super) fn trigger(&mut self, kind: usize, timing: Timing, actions: Vec<CellAction>) {
        let rate = (!timing.on_change).then_some(CERTAIN.into());
        let when = timing.whole_condition().map(|condition| self.text(&condition));
        self.kind(kind).triggers.push(Trigger { when, rate, with: None, with_id: None, actions });
    }

    /// Keeps stored symbols up to date with their definitions.
    pub(super) fn updates(&mut self, definitions: Vec<Definition<'a>>) -> Outcome {
        for definition in definitions {
            self.attempt(definition.element, |this| this.update(&definition))?;
        }
        Ok(())
    }

    fn update(&mut self, definition: &Definition<'a>) -> Outcome {
        let &Definition { element, ref symbol, owner, .. } = definition;
        let target = self.target(element, symbol, owner)?;
        let mut value = self.defined_value(definition, target.place())?;
        let delay = match self.table(owner)[symbol] {
            Symbol::Stored { first, .. } => self.first_or(first.element, "delay", 0.0, owner)? / self.clock.step,
            _ => 0.0,
        };
        // The value is handed down a row of places, the last of which is the symbol. Each holds it for `every` steps.
        let every = (delay / MOST_KEPT).ceil().max(1.0);
        let mut assignments = Assignments::new();
        for age in 1..(delay / every + 0.5).round() as usize {
            let earlier = self.earlier(&target, age);
            assignments.push((earlier.clone(), std::mem::replace(&mut value, earlier.value())));
        }
        if !assignments.is_empty() {
            self.differs(
                element,
                &format!("the past of `{symbol}` is kept at intervals of {}", number(every * self.clock.step)),
            );
        }
        assignments.push((target, value));
        self.assign(element, owner, Timing { every, ..Timing::EVERY_STEP }, assignments)
    }

    /// Declares a place for a past value, which starts as the target does.
    fn earlier(&mut self, target: &Target, age: usize) -> Target {
        let wanted = format!("{}_{age}", target.name());
        let name = self.namer.fresh(&wanted);
        if let Target::Custom { kind, name: present } = target {
            let first = self.types[*kind].symbols.values().find_map(|symbol| match symbol {
                Symbol::Stored { name, first, .. } if name == present => Some(*first),
                _ => None,
            });
            let stored =
                first.map(|first| (name.clone(), Symbol::Stored { place: Place::Cell, name: name.clone(), first }));
            self.types[*kind].symbols.extend(stored);
            return Target::Custom { kind: *kind, name };
        }
        let variables = &mut self.draft.scene.variables;
        variables.insert(name.clone(), variables.get(target.name()).cloned().unwrap_or_default());
        Target::Variable(name)
    }
}
