//! Cells that divide, die, change their type or are added.

use indexmap::IndexMap;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Action, Appointment, CellAction, Cut, Number, Placement};

use super::cells::bounds;
use super::symbols::{Owner, Target, View};
use super::updates::{Assignments, Timing};
use super::{Converter, Outcome, refuse};
use crate::expression::{Expr, Place};
use crate::notes::Note;
use crate::xml::Element;

impl<'a> Converter<'a> {
    pub(super) fn lifecycle(&mut self, kind: usize) -> Outcome {
        let owner = Owner::Type(kind);
        self.divisions(kind)?;
        self.each(owner, "CellDeath", |this, element| this.death(element, kind))?;
        self.each(owner, "AddCell", |this, element| this.addition(element, kind))?;
        // Last, since a cell that has changed its kind no longer follows the triggers of this one.
        self.each(owner, "ChangeCellType", |this, element| this.change(element, kind))
    }

    fn condition(&mut self, element: Element<'a>, kind: usize) -> Outcome<Expr> {
        self.scalar(element, "Condition", &View::of_cell(kind))
    }

    fn divisions(&mut self, kind: usize) -> Outcome {
        let owner = Owner::Type(kind);
        // A kind has one `at_division`, so with several ways to divide, a cell first notes which it takes.
        let way = (self.children(owner, "CellDivision").len() > 1).then(|| self.hidden_value(kind, "way_of_dividing"));
        let way = way.map(|name| Target::Custom { kind, name });
        let mut in_daughters = IndexMap::<Target, Expr>::new();
        let mut number = 0.0;
        self.each(owner, "CellDivision", |this, division| {
            let condition = this.condition(division, kind)?.reaches_one();
            let assignments = this.in_daughters(division, kind)?;
            this.cut(division, kind)?;
            number += 1.0;
            let (own, shared): (Assignments, _) =
                assignments.into_iter().partition(|(target, _)| target.place() == Place::Cell);
            for (target, value) in own {
                let otherwise = in_daughters.get(&target).cloned().unwrap_or(target.value());
                let is_taken = way.as_ref().map_or(1.0.into(), |way| way.value().with("==", number));
                in_daughters.insert(target, is_taken.choose(value, otherwise));
            }
            let mut actions = Vec::from_iter(way.clone().map(|way| this.assignment(vec![(way, number.into())])));
            // Morpheus runs the rules once in each daughter.
            for half in [0.0, 1.0].into_iter().filter(|_| !shared.is_empty()) {
                let in_half =
                    |value: &Expr| value.replaced(&mut |part| (*part == Expr::of_cell("half")).then_some(half.into()));
                actions.push(
                    this.assignment(shared.iter().map(|(target, value)| (target.clone(), in_half(value))).collect()),
                );
            }
            actions.push(CellAction::Divide);
            this.trigger(kind, Timing::as_long_as(condition), actions);
            Ok(())
        })?;
        self.kind(kind).at_division = self.formulas(in_daughters.into_iter().collect());
        Ok(())
    }

    fn in_daughters(&mut self, division: Element<'a>, kind: usize) -> Outcome<Assignments> {
        let daughter = division.attribute("daughterID").unwrap_or("__daughterID");
        let Some(triggers) = division.child("Triggers") else { return Ok(Assignments::new()) };
        // `at_division` reads the whole mother.
        let view = self.view_in(triggers, Owner::Type(kind))?.knowing("cell.volume", Expr::of_cell("volume") / 2.0);
        let mut assignments = self.rules(triggers, &view.knowing(daughter, Expr::of_cell("half") + 1.0))?;
        self.without_fields(triggers, &mut assignments);
        Ok(assignments)
    }

    fn without_fields(&mut self, triggers: Element, assignments: &mut Assignments) {
        for (field, _) in assignments.extract_if(.., |(target, _)| target.place() == Place::Site) {
            self.draft.note(
                Note::LeftOut,
                triggers.place(),
                format!("the rule that sets the field `{}`", field.name()),
            );
        }
    }

    fn cut(&mut self, division: Element<'a>, kind: usize) -> Outcome {
        // Every division is in `events.csv`.
        division.attribute("write-log");
        let cut = match division.attribute("division-plane").unwrap_or("random") {
            "minor" => Cut::AcrossLongAxis,
            "major" => Cut::AlongLongAxis,
            "random" => Cut::Random,
            "oriented" => {
                let normal = self.vector(division, "orientation", &View::of_cell(kind))?;
                match normal[..self.lattice.space.axes].iter().map(Expr::fixed).collect::<Option<Vec<f64>>>() {
                    Some(normal) if normal.iter().any(|&part| part != 0.0) => Cut::Normal(Number::list(&normal)),
                    Some(_) => Cut::Random,
                    None => {
                        self.differs(division, "a cut cannot follow an `orientation` that varies, so it is random");
                        Cut::Random
                    }
                }
            }
            other => {
                return refuse(division, &format!("expected `minor`, `major`, `random` or `oriented`, not `{other}`"));
            }
        };
        let ours = self.kind(kind);
        if !ours.behaviours.contains_key(&Group::Division) {
            ours.set(Group::Division, "rate", 0.0);
            ours.cut = cut;
        } else if ours.cut != cut {
            self.differs(division, "a kind has one cut, which is that of its first `CellDivision`");
        }
        Ok(())
    }

    fn death(&mut self, death: Element<'a>, kind: usize) -> Outcome {
        let mut condition = self.condition(death, kind)?.reaches_one();
        if let Some(shrinkage) = death.child("Shrinkage") {
            let volume = self.target(shrinkage, shrinkage.named("target-volume")?, Owner::Type(kind))?;
            let least = self.scalar_or(shrinkage, "remove-volume", 3.0, &View::of_cell(kind))?;
            if shrinkage.attribute("replace-with").is_some_and(|heir| heir != "medium") {
                self.differs(shrinkage, "a dead cell's last sites become medium");
            }
            let is_dying = Target::Custom { kind, name: self.hidden_value(kind, "is_dying") };
            let action = self.assignment(vec![(volume, 0.0.into()), (is_dying.clone(), 1.0.into())]);
            self.trigger(kind, Timing::as_long_as(condition), vec![action]);
            condition = is_dying.value().with("and", Expr::of_cell("volume").with("<=", least));
        }
        self.trigger(kind, Timing::as_long_as(condition), vec![CellAction::Die { cause: None }]);
        Ok(())
    }

    fn change(&mut self, change: Element<'a>, kind: usize) -> Outcome {
        let timing = Timing {
            every: self.interval(change, Owner::Type(kind))?,
            ..Timing::as_long_as(self.condition(change, kind)?)
        };
        let new = self.cell_type(change, "newCellType")?;
        let Some(name) = self.types[new].kind.clone() else {
            self.trigger(kind, timing, vec![CellAction::Die { cause: None }]);
            return Ok(());
        };
        let mut actions = vec![CellAction::Become(name)];
        if let Some(triggers) = change.child("Triggers") {
            let mut assignments = self.rules(triggers, &self.view_in(triggers, Owner::Type(new))?)?;
            self.without_fields(triggers, &mut assignments);
            if !assignments.is_empty() {
                actions.push(self.assignment(assignments));
            }
        }
        if new != kind {
            self.trigger(kind, timing, actions);
        }
        Ok(())
    }

    fn addition(&mut self, addition: Element<'a>, kind: usize) -> Outcome {
        let owner = Owner::Type(kind);
        let key = if addition.child("Count").is_some() { "Count" } else { "Condition" };
        let count = self.scalar(addition, key, &View::new(owner, Place::Scene))?.not_negative();
        // What is left over is the chance of one more.
        let count = self.quantity(&(count + Expr::apply("uniform", [0.0.into(), 1.0.into()])).inside("floor"));
        let mut region = None;
        if let Some(distribution) = addition.child("Distribution") {
            region = self.attempt(distribution, |this| this.region_of(addition, owner))?.flatten();
        }
        addition.attribute("overwrite");
        self.differs(addition, "a cell is added at its target volume, and only where there is room");
        let (from, size) = region.map(|[from, size]| (from, size)).unzip();
        let cells = vec![Placement::Scatter { kind: self.kind_name(kind).into(), count, from, size, or_fewer: true }];
        let every = Some(Number::from(1.0));
        let actions = vec![Action::Place { cells }];
        self.draft.scene.timeline.push(Appointment { at: every.clone(), when: None, every, until: None, actions });

        let Some(triggers) = addition.child("Triggers") else { return Ok(()) };
        let mut assignments = self.rules(triggers, &self.view_in(triggers, owner)?)?;
        self.without_fields(triggers, &mut assignments);
        self.differs(triggers, "these rules act a step after the cell is added");
        let is_new = Expr::of_cell("age").with("==", 1.0).with("and", Expr::of_cell("generation").with("==", 0.0));
        self.assign(triggers, owner, Timing::as_long_as(is_new.with("and", Expr::step().with(">", 1.0))), assignments)
    }

    /// The corner and the size of the box around the sites where cells are added, unless that is everywhere.
    fn region_of(&mut self, addition: Element<'a>, owner: Owner) -> Outcome<Option<[Vec<Number>; 2]>> {
        if self.scalar(addition, "Distribution", &View::new(owner, Place::Site))?.fixed().is_some() {
            return Ok(None);
        }
        self.differs(
            addition,
            "cells are added evenly, in the box around where the `Distribution` is above 0 at the start",
        );
        let weights = self.weights(addition, "Distribution", owner, &mut || 0.5)?;
        let (from, size) = bounds(weights.iter().map(|&(site, _)| site));
        Ok(Some([from, size].map(|point| self.coordinates(point))))
    }
}
