//! What makes a cell move: chemotaxis, haptotaxis, directed and persistent motion, and protrusion.

use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Chemotaxis, DriveOn, Numbers};

use super::symbols::{Owner, Target, View};
use super::{Converter, Outcome, unsupported};
use crate::expression::{Expr, Place};
use crate::xml::Element;

/// The most that a heading gives way to the last move in a step. All of it would take an infinite rate.
const QUICKEST_TURN: f64 = 0.99;
/// `act` charges a cell for retracting as much as it pays for protruding, where `Protrusion` only pays.
const ACT_SHARE: f64 = 0.5;

/// The force on a cell's centre, for each of its sites.
type Pull = [Expr; 3];

impl<'a> Converter<'a> {
    pub(super) fn motion(&mut self, kind: usize) -> Outcome {
        let owner = Owner::Type(kind);
        self.each(owner, "Chemotaxis", |this, element| this.chemotaxis(element, kind))?;
        self.each(owner, "Protrusion", |this, element| this.protrusion(element, kind))?;
        let mut pulls = Vec::new();
        let laws: [(&str, fn(&mut Self, Element<'a>, usize) -> Outcome<Pull>); 3] = [
            ("DirectedMotion", Self::directed),
            ("PersistentMotion", Self::persistent),
            ("Haptotaxis", Self::haptotaxis),
        ];
        for (tag, law) in laws {
            self.each(owner, tag, |this, element| {
                pulls.push(law(this, element, kind)?);

                Ok(())
            })?;
        }
        if pulls.is_empty() {
            return Ok(());
        }
        self.draft.scene.drive_on = DriveOn::Centroid;
        let mut drive = Vec::new();
        for axis in 0..self.lattice.space.axes {
            let pull = Expr::sum(pulls.iter().map(|pull| pull[axis].clone()));
            drive.push(self.parameter(kind, format!("drive.{}", AXIS_NAMES[axis]), &(pull * Expr::of_cell("volume"))));
        }
        self.kind(kind).drive = Some(drive);
        Ok(())
    }

    /// `retracts` is the default of `retraction`.
    fn strength(&mut self, element: Element<'a>, kind: usize, retracts: bool) -> Outcome<Expr> {
        let ways = f64::from(element.flag("protrusion", true)?) + f64::from(element.flag("retraction", retracts)?);
        if ways == 1.0 {
            self.differs(
                element,
                "the force acts on gained and on lost sites at half its strength, and not on one of these at all of it",
            );
        }
        Ok(self.scalar(element, "strength", &View::of_cell(kind))? * (ways / 2.0))
    }

    fn directed(&mut self, element: Element<'a>, kind: usize) -> Outcome<Pull> {
        let strength = self.strength(element, kind, true)?;
        let direction = self.vector(element, "direction", &View::of_cell(kind))?;
        let length = Expr::length(&direction);
        let length = if matches!(length, Expr::Apply(..)) { length.named("length_of_direction") } else { length };
        Ok(direction.map(|part| length.clone().with(">", 0.0).choose(strength.clone() * part / length.clone(), 0.0)))
    }

    /// The heading is a running mean of the directions of the cell's moves, and so it is short in one that wanders.
    fn persistent(&mut self, element: Element<'a>, kind: usize) -> Outcome<Pull> {
        let strength = self.strength(element, kind, false)?;
        let memory = self.scalar(element, "decay-time", &View::of_cell(kind))?;
        let share = (Expr::from(self.clock.step) / memory).with("min", QUICKEST_TURN);
        let rate = -(Expr::from(1.0) - share).inside("ln");
        let speed = Expr::of_cell("speed");
        let mut pull = [0.0; 3].map(Expr::from);
        for (axis, name) in AXIS_NAMES.iter().enumerate().take(self.lattice.dimensions) {
            let heading = Target::Custom { kind, name: self.hidden_value(kind, &format!("heading_{name}")) };
            let along =
                speed.clone().with(">", 0.0).choose(Expr::of_cell(format!("velocity.{name}")) / speed.clone(), 0.0);
            pull[axis] = strength.clone() * heading.value();
            self.rates.insert(heading.clone(), rate.clone() * (along - heading.value()));
        }
        Ok(pull)
    }

    fn haptotaxis(&mut self, element: Element<'a>, kind: usize) -> Outcome<Pull> {
        let strength = self.scalar(element, "strength", &View::of_cell(kind))?;
        let attractant = self.scalar(element, "attractant", &View::new(Owner::Global, Place::Site))?;
        let field = self.field_of(&attractant);
        self.differs(element, "only the attractant's mean gradient acts, so its level does not make a cell spread");
        Ok(AXIS_NAMES.map(|axis| strength.clone() * Expr::of_cell(format!("gradient.{field}.{axis}"))))
    }

    fn chemotaxis(&mut self, element: Element<'a>, kind: usize) -> Outcome {
        let signal = self.scalar(element, "field", &View::new(Owner::Global, Place::Site))?;
        let strength = self.scalar(element, "strength", &View::of_cell(kind))?;
        let saturation = self.scalar_or(element, "saturation", 0.0, &View::of_cell(kind))?.not_negative();
        let field = self.field_of(&signal);
        if self.kind(kind).chemotaxis.contains_key(&field) {
            return unsupported(element, "a kind follows a field in only one way");
        }
        if !element.flag("retraction", true)? {
            self.differs(element, "Morpheus 2.2 pays no heed to `retraction`, so the pull acts on lost sites too");
        }
        let weight = |owner: &str, weight: f64| (owner.to_string(), weight.into());
        let (gaining, losing) = if element.flag("contact-inhibition", false)? {
            ([weight("medium", 1.0), weight("*", 0.0)].into(), [weight("medium", 1.0)].into())
        } else {
            (Numbers::new(), [weight("*", 1.0)].into())
        };
        let strength = self.parameter(kind, format!("chemotaxis.{field}.strength"), &strength);
        let saturation = self.parameter(kind, format!("chemotaxis.{field}.saturation"), &saturation);
        self.kind(kind).chemotaxis.insert(field, Chemotaxis { strength, saturation, gaining, losing });
        Ok(())
    }

    fn protrusion(&mut self, element: Element<'a>, kind: usize) -> Outcome {
        let maximum = self.scalar(element, "maximum", &View::of_cell(kind))?.not_negative();
        let strength = self.scalar(element, "strength", &View::of_cell(kind))?.not_negative();
        if self.kind(kind).behaviours.contains_key(&Group::Act) {
            return unsupported(element, "a kind has only one `act`");
        }
        self.set(kind, Group::Act, "max", &maximum);
        self.set(kind, Group::Act, "strength", &(strength * ACT_SHARE));
        let how = "`Protrusion` is not the Act law: `act` also resists retraction, so it has half the strength; compare the speeds";
        self.differs(element, how);
        Ok(())
    }
}
