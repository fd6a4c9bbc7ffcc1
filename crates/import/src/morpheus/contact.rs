//! `CPM`: the temperature and the contact energies.

use std::collections::HashMap;

use morula_scene::model::parameter::Group;

use super::resolve::parsed;
use super::symbols::{Owner, View};
use super::{Converter, Outcome, unsupported};
use crate::expression::{Expr, Place};
use crate::xml::Element;

impl<'a> Converter<'a> {
    fn kinetics(&self) -> Option<Element<'a>> {
        self.root
            .child("CPM/MonteCarloSampler/MetropolisKinetics")
            .or_else(|| self.root.child("CPM/MetropolisKinetics"))
    }

    pub(super) fn cells_move(&self) -> bool {
        self.kinetics().is_some()
    }

    pub(super) fn sampler(&mut self) -> Outcome {
        let Some(kinetics) = self.kinetics() else {
            self.draft.scene.kinds.values_mut().for_each(|kind| kind.frozen = true);
            return Ok(());
        };
        // Both steppers have the same kinetics.
        kinetics.attribute("stepper");
        self.root.child("CPM/MonteCarloSampler").and_then(|sampler| sampler.attribute("stepper"));
        if kinetics.attribute("yield").is_some_and(|energy| energy.parse() != Ok(0.0)) {
            self.differs(kinetics, "there is no `yield`, so copies are a little more frequent");
        }
        let temperature = self.scalar(kinetics, "temperature", &View::new(Owner::Global, Place::Scene))?;
        if temperature.fixed().is_some() {
            self.draft.scene.temperature = self.number(&temperature);
            return Ok(());
        }
        self.draft.scene.temperature = self.first_value(kinetics, "temperature", Owner::Global)?.into();
        for kind in self.kinds() {
            self.parameter(kind, "temperature".into(), &temperature);
        }
        Ok(())
    }

    pub(super) fn contacts(&mut self) -> Outcome {
        let Some(interaction) = self.root.child("CPM/Interaction") else { return Ok(()) };
        // It changes how energies are added up, and not their sum.
        interaction.attribute("collapse");
        let sign = if interaction.flag("negative", false)? { -1.0 } else { 1.0 };
        let divisor = sign * self.lattice.norm;
        let usual = Expr::from(self.first_or(interaction, "default", 0.0, Owner::Global)?) / divisor;
        let mut energies = HashMap::new();
        let mut of_pairs = Expr::from(0.0);
        for contact in interaction.all("Contact") {
            let types = [self.cell_type(contact, "type1")?, self.cell_type(contact, "type2")?];
            let Some(terms) = self.attempt(contact, |this| this.contact(contact, types))? else { continue };
            let are_cells = self.are_cells(types);
            let (varying, plain): (Vec<_>, _) = terms.into_iter().partition(|term| are_cells && term.fixed().is_none());
            of_pairs = of_pairs + self.between(types) * Expr::sum(varying) / divisor;
            let energy = Expr::sum(plain) / divisor;
            energies.insert([types[0].min(types[1]), types[0].max(types[1])], energy);
        }
        if of_pairs != Expr::Number(0.0) {
            self.draft.scene.pair_adhesion = Some(self.quantity(&of_pairs));
        }
        let energy = |a: usize, b: usize| energies.get(&[a.min(b), a.max(b)]).unwrap_or(&usual);
        for kind in self.kinds() {
            let kinds = self.kinds().into_iter().filter(|&other| other >= kind);
            let others =
                [self.medium()].into_iter().chain(kinds).map(|other| (self.kind_name(other).to_string(), other));
            let walls = self.walls.iter().map(|wall| (wall.kind.clone(), wall.cell_type));
            for (name, other) in Vec::from_iter(others.chain(walls)) {
                self.set(kind, Group::Adhesion, &name, energy(kind, other));
            }
        }
        Ok(())
    }

    /// Of a pair, what is 1 if its cells are of these types. The mean over both orders is taken, so two types count twice.
    fn between(&self, types: [usize; 2]) -> Expr {
        let [own, other] = types.map(|index| Expr::is_kind(self.kind_name(index)));
        of_pair("own", &own) * of_pair("other", &other) * if types[0] == types[1] { 1.0 } else { 2.0 }
    }

    fn are_cells(&self, types: [usize; 2]) -> bool {
        types.iter().all(|&index| self.types[index].kind.is_some())
    }

    /// The terms of its energy. Between two cells they are about the pair, and against a medium about the cell.
    fn contact(&mut self, contact: Element<'a>, types: [usize; 2]) -> Outcome<Vec<Expr>> {
        let are_cells = self.are_cells(types);
        let whose = |end: usize, value: Expr| if are_cells { of_pair(["own", "other"][end], &value) } else { value };
        let mut view = View::new(Owner::Global, Place::Cell);
        for name in parsed(contact, "value")?.iter().flat_map(Expr::symbols) {
            let (end, symbol) = match name.split_once('.') {
                Some(("cell1", symbol)) => (0, symbol),
                Some(("cell2", symbol)) => (1, symbol),
                _ => (usize::from(self.types[types[0]].kind.is_none()), name),
            };
            let value = self.symbol(symbol, contact, &View::of_cell(types[end]))?;
            view = view.knowing(name, whose(end, value));
        }
        let mut terms = vec![self.scalar(contact, "value", &view)?];
        for adhesion in contact.elements().filter(|child| child.tag().ends_with("Adhesion")) {
            let of_adhesion = self.attempt(adhesion.read(), |this| {
                let mut read =
                    |key: &str, end: usize| Ok(whose(end, this.scalar(adhesion, key, &View::of_cell(types[end]))?));
                bonds_of(adhesion, &mut read)
            })?;
            terms.extend(of_adhesion);
        }
        if are_cells && terms.iter().any(|term| term.any(&Expr::is_over_neighbours)) {
            return unsupported(contact, "the energy between two cells cannot depend on their other neighbours");
        }
        Ok(terms)
    }
}

/// `read` gives an attribute's value in the first or the second cell.
fn bonds_of(adhesion: Element, read: &mut dyn FnMut(&str, usize) -> Outcome<Expr>) -> Outcome<Expr> {
    if adhesion.peek("equilibriumConstant").is_some() {
        return unsupported(adhesion, "bonds with an `equilibriumConstant` are not converted");
    }
    Ok(match adhesion.tag() {
        "HomophilicAdhesion" => read("adhesive", 0)?.with("min", read("adhesive", 1)?) * read("strength", 0)?,
        "HeterophilicAdhesion" => {
            let one_way = read("adhesive1", 0)?.with("min", read("adhesive2", 1)?);
            (one_way + read("adhesive2", 0)?.with("min", read("adhesive1", 1)?)) * read("strength", 0)?
        }
        "AddonAdhesion" => {
            (read("adhesive", 0)? * read("strength", 0)? + read("adhesive", 1)? * read("strength", 1)?) / -2.0
        }
        _ => return unsupported(adhesion, "this law of adhesion has no counterpart"),
    })
}

/// A cell's formula, as one of a pair has it. Named formulas are written out, since they are about one cell.
fn of_pair(whose: &str, value: &Expr) -> Expr {
    value.replaced(&mut |part| match part {
        Expr::Signal(Place::Cell, name) => Some(Expr::of_cell(format!("{whose}.{name}"))),
        Expr::Named(_, inner) if inner.reads(Place::Cell) => Some(of_pair(whose, inner)),
        _ => part.is_over_all_cells().then(|| part.clone()),
    })
}
