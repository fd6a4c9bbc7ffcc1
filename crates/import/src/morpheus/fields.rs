//! Fields: their first values, diffusion, reactions and boundaries.

use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Edges, Field};

use super::lattice::Outside;
use super::symbols::{Owner, Symbol, Target, View, Written};
use super::updates::Timing;
use super::walls::boundary_value;
use super::{Converter, Outcome, Trouble};
use crate::expression::{Expr, Place};
use crate::layout::rounded;
use crate::xml::Element;

/// A wall draws a field to its value at this many times the rate of diffusion, which is as good as holding it a fifth
/// of a site further out.
const GRIP: f64 = 5.0;

impl<'a> Converter<'a> {
    /// The name of a field that has a site's formula as its values. One is added if need be.
    pub(super) fn field_of(&mut self, value: &Expr) -> String {
        if let Expr::Signal(Place::Site, name) = value.bare()
            && self.draft.scene.fields.contains_key(name)
        {
            return name.clone();
        }
        if let Some((_, name)) = self.namer.fields.iter().find(|(formula, _)| formula == value) {
            return name.clone();
        }
        let (wanted, formula) =
            if let Expr::Named(name, inner) = value { (name.as_str(), &**inner) } else { ("signal", value) };
        let name = self.namer.fresh(wanted);
        self.namer.fields.push((value.clone(), name.clone()));
        let initial = self.quantity(formula);
        self.draft.scene.fields.insert(name.clone(), Field { initial, signed: true, ..Field::default() });
        if value.any(&|part| matches!(part, Expr::Signal(_, name) if !AXIS_NAMES.contains(&name.as_str()))) {
            self.schedule(Timing::EVERY_STEP, vec![(Target::Field(name.clone()), formula.clone())]);
        }
        name
    }

    pub(super) fn fields(&mut self) -> Outcome {
        for symbol in self.globals.clone().into_values() {
            if let Symbol::Stored { place: Place::Site, name, first } = symbol {
                self.draft.scene.fields[&name] = self.field(Target::Field(name.clone()), first)?;
            }
        }
        self.split_reactions();
        Ok(())
    }

    fn field(&mut self, target: Target, first: Written<'a>) -> Outcome<Field> {
        let element = first.element;
        let at_start = View::new(Owner::Global, Place::Site).at_start();
        let mut initial = Expr::from(0.0);
        if element.attribute("value").is_some() {
            match self.written(first, &at_start) {
                Ok(value) => initial = value,
                Err(Trouble::Unsupported { why, .. }) => {
                    self.differs(element, &format!("the field starts at 0: {why}"))
                }
                Err(refusal) => return Err(refusal),
            }
        }
        let diffusion = self.diffusion(element)?;
        let mut reaction = self.rates.get(&target).cloned().unwrap_or(0.0.into());
        for index in 0..self.walls.len() {
            let held = self.held_in_wall(element, index)?;
            let grip = diffusion.clone() * GRIP;
            let mut rate = Expr::from(0.0);
            match held.as_ref().map(|held| (held, held.fixed())) {
                _ if diffusion.fixed() == Some(0.0) => {}
                None => self.set_in_wall(index, Group::Diffusion, &target, &0.0.into()),
                Some((held, Some(0.0..))) => {
                    self.set_in_wall(index, Group::Secretion, &target, &(grip.clone() * held.clone()));
                    self.set_in_wall(index, Group::Decay, &target, &grip);
                }
                Some((held, _)) => {
                    rate = grip * (held.clone() - target.value());
                    // That is too fast for a step of a set length.
                    self.clock.reaction_step = Some(0.0);
                }
            }
            let is_in_wall = Expr::is_kind(&self.walls[index].kind);
            initial = is_in_wall.clone().choose(held.unwrap_or(0.0.into()), initial);
            reaction = is_in_wall.choose(rate, reaction);
        }
        let has_reaction = reaction != Expr::Number(0.0);
        Ok(Field {
            diffusion: self.number(&diffusion),
            reaction: has_reaction.then(|| self.quantity(&reaction)),
            // Morpheus stops no value at 0.
            signed: true,
            initial: self.quantity(&initial),
            edges: self.edges(element)?,
            ..Field::default()
        })
    }

    /// `None` if the field does not enter the wall.
    fn held_in_wall(&mut self, field: Element<'a>, wall: usize) -> Outcome<Option<Expr>> {
        let mut held = None;
        if self.walls[wall].is_constant {
            // They all say the same.
            for part in self.walls[wall].parts.clone() {
                held = self.held(field, part, Place::Site)?.or(Some(0.0.into()));
            }
        }
        Ok(held)
    }

    fn set_in_wall(&mut self, wall: usize, group: Group, field: &Target, value: &Expr) {
        let number = self.number(value);
        let kind = &mut self.draft.scene.kinds[&self.walls[wall].kind];
        kind.behaviours.entry(group).or_default().insert(field.name().into(), number);
    }

    /// Like Morpheus, the fields react in steps of their systems' `time-step`, unless a solver adapts it.
    fn split_reactions(&mut self) {
        let Some(steps) = self.clock.reaction_step.filter(|&steps| steps > 0.0) else { return };
        let every = steps.floor().max(1.0);
        for field in self.draft.scene.fields.values_mut().filter(|field| field.reaction.is_some()) {
            field.every = (every > 1.0).then_some(every.into());
            field.substeps = Some(rounded(every / steps).ceil().into());
        }
    }

    /// In sites and steps.
    fn diffusion(&mut self, field: Element<'a>) -> Outcome<Expr> {
        field.attribute("time-step");
        let Some(element) = field.child("Diffusion") else { return Ok(0.0.into()) };
        if element.flag("well-mixed", false)? {
            self.differs(element, "a well-mixed field diffuses across the lattice within a step");
            element.dismiss();
            let longest = self.lattice.size.into_iter().max().map_or(1.0, f64::from);
            return Ok((longest * longest).into());
        }
        let rate = self.scalar(element, "rate", &View::new(Owner::Global, Place::Scene).at_start())?;
        let rate = if rate.fixed().is_some() { rate } else { self.first_value(element, "rate", Owner::Global)?.into() };
        Ok(rate * (self.clock.step / (self.lattice.node_length * self.lattice.node_length)))
    }

    /// Those that are held, and have no wall.
    fn edges(&mut self, field: Element<'a>) -> Outcome<Edges> {
        let mut edges = [const { [None, None] }; 3];
        for (axis, sides) in edges.iter_mut().enumerate().take(self.lattice.dimensions) {
            for (side, edge) in sides.iter_mut().enumerate() {
                let part = Outside::Edge { axis, side };
                if self.lattice.space.periodic[axis] || !self.is_held(part) {
                    // Morpheus reads it only at a constant edge.
                    boundary_value(field, part).into_iter().for_each(Element::dismiss);
                } else if self.lattice.margin[axis] == 0 {
                    let held = self.held(field, part, Place::Scene)?.unwrap_or(0.0.into());
                    *edge = Some(self.quantity(&held));
                }
            }
        }
        let [[x_min, x_max], [y_min, y_max], [z_min, z_max]] = edges;
        Ok(Edges { x_min, x_max, y_min, y_max, z_min, z_max })
    }

    fn held(&mut self, field: Element<'a>, part: Outside, place: Place) -> Outcome<Option<Expr>> {
        let Some(element) = boundary_value(field, part) else { return Ok(None) };
        self.attempt(element.read(), |this| this.scalar(element, "value", &View::new(Owner::Global, place)))
    }
}
