//! The constraints on a cell's shape.

use std::f64::consts::PI;

use morula_scene::model::parameter::Group;
use morula_scene::syntax::Connected;

use super::symbols::{Owner, View};
use super::{Converter, Outcome, unsupported};
use crate::draft::LENGTH;
use crate::expression::Expr;
use crate::xml::Element;

impl<'a> Converter<'a> {
    pub(super) fn shape(&mut self, kind: usize) -> Outcome {
        let owner = Owner::Type(kind);
        self.each(owner, "FreezeMotion", |this, freeze| {
            let Some(condition) = this.scalar(freeze, "Condition", &View::of_cell(kind))?.fixed() else {
                return unsupported(freeze, "a kind is frozen always or never");
            };
            this.kind(kind).frozen |= condition >= 1.0;
            Ok(())
        })?;
        self.each(owner, "VolumeConstraint", |this, element| {
            this.constrain(element, kind, Group::Volume, 1.0.into(), 1.0)
        })?;
        self.each(owner, "SurfaceConstraint", |this, element| this.surface(element, kind))?;
        self.each(owner, "LengthConstraint", |this, element| this.length(element, kind))?;
        if !self.children(owner, "ConnectivityConstraint").is_empty() {
            self.kind(kind).connected = Connected::Faces;
        }
        let ours = self.kind(kind);
        let can_vanish =
            !ours.frozen && ours.connected == Connected::No && !ours.behaviours.contains_key(&Group::Volume);
        if let Some(element) = self.types[kind].element.filter(|_| can_vanish) {
            self.differs(element, "a cell can lose its last site here, and with no `VolumeConstraint` it may");
        }
        Ok(())
    }

    /// `unit` is what a target of 1 comes to here, and `scale` what a measure of 1 does.
    fn constrain(&mut self, element: Element<'a>, kind: usize, group: Group, unit: Expr, scale: f64) -> Outcome {
        if self.kind(kind).behaviours.contains_key(&group) {
            return unsupported(element, "a kind has only one such constraint");
        }
        let target = self.scalar(element, "target", &View::of_cell(kind))?.not_negative();
        let strength = self.scalar(element, "strength", &View::of_cell(kind))?.not_negative();
        self.set(kind, group, "target", &(target * scale * unit));
        self.set(kind, group, "strength", &(strength / (scale * scale)));
        Ok(())
    }

    fn surface(&mut self, element: Element<'a>, kind: usize) -> Outcome {
        if self.first_or(element, "exponent", 2.0, Owner::Type(kind))? != 2.0 {
            self.differs(element, "the `exponent` is 2");
        }
        if element.attribute("mode") == Some("surface") {
            return self.constrain(element, kind, Group::Perimeter, 1.0.into(), self.lattice.norm);
        }
        self.differs(element, "the target follows the cell's volume from step to step, and not within a copy");
        let volume = Expr::of_cell("volume");
        let of_a_ball = match self.lattice.dimensions {
            3 => (Expr::from(36.0 * PI) * volume.with("^", 2.0)).with("^", 1.0 / 3.0),
            _ => (Expr::from(4.0 * PI) * volume).inside("sqrt"),
        };
        self.constrain(element, kind, Group::Perimeter, of_a_ball.named("round_surface"), self.lattice.norm)
    }

    fn length(&mut self, element: Element<'a>, kind: usize) -> Outcome {
        if element.attribute("mode") == Some("eccentricity") {
            return unsupported(element, "a cell can keep to a length, but not to an eccentricity");
        }

        // In three dimensions Morpheus takes an ellipsoid's diameter, which is sqrt(20) deviations, and not 4.
        let scale = if self.lattice.dimensions == 3 { 4.0 / 20.0_f64.sqrt() } else { 1.0 };
        self.constrain(element, kind, LENGTH, 1.0.into(), scale)
    }

    /// That of a round cell of the same volume.
    pub(super) fn radius(&self) -> Expr {
        let volume = Expr::of_cell("volume") * self.lattice.space.site_volume();
        let radius = match self.lattice.dimensions {
            1 => volume / 2.0,
            2 => (volume / PI).inside("sqrt"),
            _ => (volume * (0.75 / PI)).with("^", 1.0 / 3.0),
        };
        radius.named("radius")
    }
}
