//! The two ways to write an energy term.

use std::cell::OnceCell;

use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::{Group, Parameter};

use super::attempt::CopyAttempt;
use crate::cells::{Cell, behaviours};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::{Declaration, Parameters};

/// A term of the energy change of a copy attempt, the same for all cells. Add yours with
/// [`Tissue::add_term`](crate::Tissue::add_term). For one with parameters or a state in each cell, see [`CellTerm`].
///
/// ```
/// use morula::{CopyAttempt, EnergyTerm};
///
/// /// Every site of a cell weighs the same.
/// struct Gravity(f64);
///
/// impl EnergyTerm for Gravity {
///     fn change(&self, copy: &CopyAttempt) -> f64 {
///         let gained = f64::from(copy.gainer().is_some()) - f64::from(copy.loser().is_some());
///         -self.0 * gained * f64::from(copy.target()[1])
///     }
/// }
/// ```
pub trait EnergyTerm: Send + Sync {
    /// Called before each sweep, to read what the term needs from the world.
    fn prepare(&mut self, _world: &World) {}

    /// The change in energy if the copy is made. It is called from several threads; for a repeatable run it must
    /// depend only on the attempt and on what `prepare` read. A result that is not a number refuses the copy.
    fn change(&self, copy: &CopyAttempt) -> f64;
}

/// A term of the energy change of a copy attempt that some cells have. A value of this type is the term's state in one
/// of them.
///
/// Declare its parameters with [`Declaration`](crate::Declaration), and add it with
/// [`Scene::add_term`](crate::Scene::add_term). A cell has the term while it has those parameters. The manual's page
/// `docs/terms.md` goes through an example.
///
/// `change` and `copied` are called from several threads, but never at once for one cell. For a repeatable run they
/// must depend on their arguments alone.
pub trait CellTerm: Sized + Send + Sync + 'static {
    /// A cell's state. It is made anew, or renewed, before each sweep, so it follows every division and edit, and no checkpoint has
    /// to hold it.
    fn of_cell(cell: &TermCell) -> Self;

    /// Called in place of `of_cell` for a cell whose sites have changed only by the copies that `copied` was told of.
    /// It may keep what is slow to make, but has to arrive at the state that `of_cell` would.
    fn renew(&mut self, cell: &TermCell) {
        *self = Self::of_cell(cell);
    }

    /// The change in energy if the copy is made. A state is `None` for the medium, and for a cell without the term.
    /// A result that is not a number refuses the copy.
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64;

    /// A number that `change` is never below, for any copy between these two. Most attempts are refused whatever the
    /// term adds, and one that can tell this quickly is not asked about those. No result depends on it.
    fn least_change(_gainer: Option<&Self>, _loser: Option<&Self>) -> f64 {
        f64::NEG_INFINITY
    }

    /// Called once for each copy that is made, while the lattice is still as `change` saw it.
    fn copied(_copy: &CopyAttempt, _gainer: Option<&mut Self>, _loser: Option<&mut Self>) {}
}

/// A cell, as a [`CellTerm`] sees it before a sweep.
pub struct TermCell<'a> {
    pub(super) entity: EntityRef<'a>,
    pub(super) cell: &'a Cell,
    pub(super) lattice: &'a Lattice,
    pub(super) fields: &'a Fields,
    pub(super) model: &'a Model,
    /// The term's behaviour.
    pub(super) group: Group,
    /// The first parameter that could not be given.
    pub(super) mistake: OnceCell<String>,
}

impl<'a> TermCell<'a> {
    /// The effective value of one of the term's parameters, by the name of its member, kind or field. A name that the
    /// term does not have, or a value outside its range, ends the run with an error.
    pub fn parameter(&self, name: &str) -> f64 {
        self.noted(self.checked_parameter(name))
    }

    /// The same for one of a behaviour's members, by its place.
    pub(crate) fn effective<T: Declaration>(&self, parameters: &Parameters<T>, key: u32) -> f64 {
        let value = parameters.at(key as usize).unwrap_or_default().effective;
        self.noted(Parameters::<T>::GROUP.key(key).check(value, &self.model.names))
    }

    fn noted(&self, checked: Result<f64, String>) -> f64 {
        checked.unwrap_or_else(|cause| {
            self.mistake.get_or_init(|| cause);
            f64::NAN
        })
    }

    fn checked_parameter(&self, name: &str) -> Result<f64, String> {
        let members = self.group.fixed_members();
        let parameter = match members.iter().position(|member| member.name() == name) {
            Some(key) => self.group.key(key as u32),
            None if members.is_empty() => {
                Parameter::parse(&format!("{}.{name}", self.group.name()), &self.model.names)?
            }
            None => return Err(unknown("parameter", name, members.iter().map(|member| member.name()))),
        };
        let value = behaviours::read_or_default(self.entity, parameter).effective;
        // A default may be infinite, which no written value can.
        if value == parameter.default() { Ok(value) } else { parameter.check(value, &self.model.names) }
    }

    /// Who the cell is.
    pub fn cell(&self) -> &'a Cell {
        self.cell
    }

    /// Its entity.
    pub fn entity(&self) -> Entity {
        self.entity.id()
    }

    /// One of its components, Morula's or your own.
    pub fn get<C: Component>(&self) -> Option<&'a C> {
        self.entity.get()
    }

    /// The positions of its sites.
    pub fn sites(&self) -> Vec<[i32; 3]> {
        self.cell.sites(self.lattice)
    }

    /// Its centroid, unwrapped: it does not jump at a periodic edge.
    pub fn centre(&self) -> [f64; 3] {
        self.cell.centre(self.lattice)
    }

    /// The lattice that it lies on.
    pub fn lattice(&self) -> &'a Lattice {
        self.lattice
    }

    /// The scene's fields.
    pub fn fields(&self) -> &'a Fields {
        self.fields
    }
}
