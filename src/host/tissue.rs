//! Reading and editing a simulation, whichever world it is in.

use std::borrow::BorrowMut;
use std::path::Path;
use std::sync::LazyLock;

use bevy_ecs::prelude::*;
use morula_picture::surface::{self, Cut, Faces, Surface};
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::{Parameter, Range};
use morula_scene::model::{Colouring, Column};
use morula_scene::{Setting, Wording};

use super::edits::{self, edited, input};
use super::start::{self, Origin};
use crate::Scene;
use crate::cells::events::{CellEvent, EventKind, EventLog};
use crate::cells::signals::Surroundings;
use crate::cells::value::Value;
use crate::cells::variables::Variables;
use crate::cells::{self, Roster, behaviours, columns, division, population};
use crate::compartments::tree::CompartmentTree;
use crate::compartments::{self, edit};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::links::{self, Link, LinkEnd};
use crate::pixels::Lattice;
use crate::potts::term::{CellTerm, EnergyTerm};
use crate::potts::terms::Terms;
use crate::record::canvas::Canvas;
use crate::record::checkpoint::{self, Checkpoint, audit};
use crate::record::disk::{self, Durability};
use crate::record::picture::Picture;
use crate::record::scenery;
use crate::record::tables::{SAMPLED, Table};
use crate::record::{memory, recorder};
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};
use crate::schedule::soundness::{check_cells, check_lattice, check_state};
use crate::timeline::{self, settings};

pub(crate) mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_ecs::world::World {}
}

impl Tissue for World {}

/// What can be read from, and done to, a world that holds a simulation: a [`Simulation`](crate::Simulation), or the
/// world of an app with [`MorulaPlugin`](crate::MorulaPlugin).
///
/// Cells are named by their ids, and lists over cells are in the order of the ids. A refused edit changes nothing.
/// Where a host has left the world without meaning, as by removing the [`Lattice`], methods return the cause, or
/// else something empty.
/// In an ordinary system, queue edits as commands: see [`TissueCommands`](crate::TissueCommands).
pub trait Tissue: BorrowMut<World> + sealed::Sealed {
    /// Where the run stands.
    fn clock(&self) -> &Clock {
        static REMOVED: LazyLock<Clock> = LazyLock::new(Clock::of_no_run);
        self.borrow().get_resource().unwrap_or_else(|| &*REMOVED)
    }

    /// The sites and their owners.
    fn lattice(&self) -> &Lattice {
        static REMOVED: LazyLock<Lattice> = LazyLock::new(Lattice::of_no_run);
        self.borrow().get_resource().unwrap_or_else(|| &*REMOVED)
    }

    /// The diffusing fields. To change one, take the [`Fields`] resource mutably.
    fn fields(&self) -> &Fields {
        static REMOVED: LazyLock<Fields> = LazyLock::new(Fields::of_no_run);
        self.borrow().get_resource().unwrap_or_else(|| &*REMOVED)
    }

    /// The scene, with its seed and every change made since the start.
    fn scene(&self) -> &Scene {
        &self.borrow().resource::<Setup>().scene
    }

    /// The ids of the living cells.
    fn cell_ids(&self) -> Vec<u32> {
        self.borrow().resource::<Roster>().living.keys().copied().collect()
    }

    /// A living cell's entity.
    fn cell(&self, id: u32) -> Result<Entity> {
        edits::living_cell(self.borrow(), id)
    }

    /// The ids of the cells of a kind, or of any, for which a formula holds.
    fn select(&self, kind: Option<&str>, when: Option<&str>) -> Result<Vec<u32>> {
        let world = self.borrow();
        let selected = timeline::select(world, &edits::selection(world, kind, when)?)?;
        Ok(selected.into_iter().map(|entity| cells::cell(world, entity).id()).collect())
    }

    /// Each cell's value of a parameter (the effective one), a signal or a formula; NaN where it has none.
    fn values(&self, name: &str) -> Result<Vec<f64>> {
        check_cells(self.borrow())?;
        let around = Surroundings::of(self.borrow());
        let cells: Vec<Entity> = around.roster.living.values().copied().collect();
        Ok(columns::output_all(around, &input(Column::parse(name, &around.model.names))?, &cells))
    }

    /// Each cell's value of a parameter before rules act on it, which is what [`Tissue::set_parameter`] sets; NaN where
    /// it has none.
    fn base_values(&self, path: &str) -> Result<Vec<f64>> {
        let world = self.borrow();
        let model = setup::model(world);
        let names = &model.names;
        let parameter = input(Parameter::parse(path, names))?;
        if let Some(name) = path.strip_prefix("custom.").filter(|name| !names.custom.contains(*name)) {
            return Err(Error::Input(unknown("custom value", name, &names.custom)));
        }
        let base = |&cell: &Entity| {
            let base = behaviours::read_or_ordinary(world.entity(cell), parameter, &model).base;
            if base.is_finite() { base } else { f64::NAN }
        };
        Ok(world.resource::<Roster>().living.values().map(base).collect())
    }

    /// One cell's parameter, by its path; `None` if the cell lacks it.
    fn parameter(&self, cell: u32, path: &str) -> Result<Option<Value>> {
        let parameter = input(Parameter::parse(path, &setup::model(self.borrow()).names))?;
        Ok(behaviours::read(self.borrow().entity(self.cell(cell)?), parameter))
    }

    /// The present value of one of the scene's `variables`. [`Tissue::set`] at `variables.NAME` changes it.
    fn variable(&self, name: &str) -> Result<f64> {
        let names = &setup::model(self.borrow()).names.variables;
        let index = input(names.get_index_of(name).ok_or_else(|| unknown("variable", name, names)))?;
        Ok(self.borrow().resource::<Variables>().0[index])
    }

    /// What has happened since the last step began.
    fn events(&self) -> &[CellEvent] {
        &self.borrow().resource::<EventLog>().recent
    }

    /// The present rows of `cells`, `populations`, `contacts`, `touching`, `links`, `compartments`, `measures` or
    /// `events`.
    fn table(&self, name: &str) -> Result<Table> {
        if name == "events" {
            return Ok(Table::of_events(self.events()));
        }
        check_cells(self.borrow())?;
        let known = || unknown("table", name, SAMPLED.iter().map(|table| table.name).chain(["events"]));
        Ok(input(SAMPLED.iter().find(|table| table.name == name).ok_or_else(known))?.table(self.borrow()))
    }

    /// Every link, with the values that it has now, its own or its entry's. The cell with the lower id comes first.
    fn links(&self) -> Vec<Link> {
        match check_cells(self.borrow()) {
            Ok(()) => links::list::measured(Surroundings::of(self.borrow())).map(|link| link.link()).collect(),
            Err(_) => Vec::new(),
        }
    }

    /// The compartment tree as it is now.
    fn tree(&self) -> CompartmentTree {
        match check_cells(self.borrow()) {
            Ok(()) => compartments::tree(Surroundings::of(self.borrow())),
            Err(_) => CompartmentTree::new(),
        }
    }

    /// The entity of each compartment, by its number in [`Tissue::tree`].
    fn compartments(&self) -> Vec<Entity> {
        match check_cells(self.borrow()) {
            Ok(()) => compartments::nodes(Surroundings::of(self.borrow())).iter().map(|node| node.entity).collect(),
            Err(_) => Vec::new(),
        }
    }

    /// The entity of a fixed compartment.
    fn compartment(&self, name: &str) -> Result<Entity> {
        edit::fixed_named(self.borrow(), name)
    }

    /// A species' place in each compartment's [`Amounts`](crate::Amounts).
    fn species(&self, name: &str) -> Result<usize> {
        input(setup::model(self.borrow()).names.one_species(name))
    }

    /// A picture, coloured by `kind`, `cell`, `activity`, a parameter or a signal; `None` follows the scene.
    fn picture(&self, colour_by: Option<&str>) -> Result<Picture> {
        check_cells(self.borrow())?;
        let around = Surroundings::of(self.borrow());
        let colouring = input(colour_by.map(|name| Colouring::parse(name, &around.model.names)).transpose())?;
        let scenery = scenery::usual(around, colouring.as_ref().unwrap_or(&around.model.outputs.colour_by));
        Ok(Picture::of(&Canvas::of(&scenery)))
    }

    /// A cell's smooth shape: closed, and in one piece across periodic edges. Neighbours fit each other exactly.
    fn surface(&self, cell: u32) -> Result<Surface> {
        check_cells(self.borrow())?;
        let slot = cells::cell(self.borrow(), self.cell(cell)?).slot();
        Ok(surface::of_cell(&self.lattice().packed, slot, None))
    }

    /// What can be seen of each cell, inside the lattice: without faces between cells, and without buried cells.
    fn visible_surfaces(&self, cut: Option<Cut>) -> Vec<Surface> {
        surface::of_tissue(&self.lattice().packed, cut, Faces::Exposed)
    }

    /// A digest of the whole simulated state.
    fn state_hash(&self) -> String {
        check_state(self.borrow()).map_or(String::new(), |()| checkpoint::state_hash(self.borrow()))
    }

    /// The bytes of a checkpoint. Take it between steps; a failed run has none, unless it was memory that ran short.
    /// Your own components, systems and energy terms are not in it.
    fn checkpoint(&self) -> Result<Vec<u8>> {
        match self.clock().failure() {
            Some(failure) if !memory::is_between_steps(self.borrow()) => Err(failure.clone()),
            _ => audit(self.borrow()).map(|()| Checkpoint::of(self.borrow()).to_bytes()),
        }
    }

    /// Writes a checkpoint file. One that is there stays whole if this fails.
    fn save_checkpoint(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.checkpoint()?;
        disk::replace(path.as_ref(), Durability::Synced, |out| out.write_all(&bytes))
    }

    /// Writes the scene's outputs into a folder from now on. `force` replaces an earlier run there.
    fn record(&mut self, folder: impl AsRef<Path>, force: bool) -> Result<()> {
        audit(self.borrow())?;
        self.finish_recording()?;
        recorder::begin(self.borrow_mut(), folder.as_ref(), force)
    }

    /// Writes the last step's outputs and closes the folder. Running to the end does this by itself.
    fn finish_recording(&mut self) -> Result<()> {
        recorder::finish(self.borrow_mut())
    }

    /// Starts a scene in place of the present run, with the same [`Options`](crate::Options), systems and terms.
    /// Any recording is closed. If the scene is refused, the present run goes on.
    fn restart(&mut self, scene: &Scene) -> Result<()> {
        start::restart(self.borrow_mut(), &Origin::of_scene(scene)?)
    }

    /// The same from the bytes of a checkpoint. Its scene is given the behaviours that the present one declares.
    fn restore(&mut self, checkpoint: &[u8]) -> Result<()> {
        let declare = |scene: &mut Scene| scene.declare_like(self.scene());
        let origin = Origin::of_checkpoint_declaring(Checkpoint::from_bytes(checkpoint)?, declare)?;
        start::restart(self.borrow_mut(), &origin)
    }

    /// Adds a term to the energy of every copy attempt.
    fn add_term(&mut self, term: impl EnergyTerm + 'static) {
        self.borrow_mut().resource_mut::<Terms>().of_host.push(Box::new(term));
    }

    /// A cell's state of a [`CellTerm`], as the last sweep left it. `None` unless it had the term in that sweep.
    fn term_state<T: CellTerm>(&self, id: u32) -> Option<&T> {
        let world: &World = self.borrow();
        world.get_resource::<Terms>()?.state(world.get(self.cell(id).ok()?)?)
    }

    /// Changes the scene at a path, to a RON value. A kind's parameter is also set in its living cells.
    fn set(&mut self, path: &str, value: impl std::fmt::Display) -> Result<()> {
        check_lattice(self.borrow())?;
        let setting = Setting::new(path, value, Wording::Call);
        if matches!(setting.section(), "outputs" | "measures")
            && self.borrow().contains_resource::<recorder::Recorder>()
        {
            return Err(Error::Input("the outputs cannot change while they are being recorded".into()));
        }
        edited(self.borrow_mut(), |world| settings::set_and_try(world, setting))
    }

    /// Sets the base value of one parameter in single cells, given as (id, value).
    fn set_parameter(&mut self, path: &str, values: impl IntoIterator<Item = (u32, f64)>) -> Result<()> {
        edits::set_parameter(self.borrow_mut(), path, values)
    }

    /// Gives sites to a cell, or to the medium. A cell that loses all of its sites is lost.
    fn paint(&mut self, cell: Option<u32>, sites: impl IntoIterator<Item = [i32; 3]>) -> Result<()> {
        edits::paint(self.borrow_mut(), cell, sites)
    }

    /// Places a new cell on these sites, over whatever is there. Returns its id.
    fn spawn_cell(&mut self, kind: &str, sites: impl IntoIterator<Item = [i32; 3]>) -> Result<u32> {
        edits::spawn_cell(self.borrow_mut(), kind, sites)
    }

    /// Carries out a placement, or a list of them, written as in the scene's `cells`. Returns the new cells' ids.
    fn place(&mut self, placements: &str) -> Result<Vec<u32>> {
        let placements = self.scene().0.placements(&setup::model(self.borrow()), placements)?;
        edited(self.borrow_mut(), |world| population::place(world, &placements))
    }

    /// Removes a cell. Its contents pass to its parent compartment.
    fn remove_cell(&mut self, cell: u32) -> Result<()> {
        let entity = self.cell(cell)?;
        edited(self.borrow_mut(), |world| {
            population::remove(world, entity, EventKind::Removed);
            Ok(())
        })
    }

    /// Changes a cell's kind.
    fn change_kind(&mut self, cell: u32, kind: &str) -> Result<()> {
        let entity = self.cell(cell)?;
        let kind = edits::kind_named(self.borrow(), kind)?;
        edited(self.borrow_mut(), |world| {
            population::change_kind(world, entity, kind);
            Ok(())
        })
    }

    /// Makes cells parts of clusters, given as (id, id of the leader), in this order. A cell that is given its own id
    /// leaves its cluster. See [`PartOf`](crate::PartOf).
    fn set_cluster(&mut self, leaders: impl IntoIterator<Item = (u32, u32)>) -> Result<()> {
        edits::set_cluster(self.borrow_mut(), leaders)
    }

    /// Changes the cells that [`Tissue::select`] gives into kinds drawn by weight. Returns how many were chosen.
    fn relabel(&mut self, kind: Option<&str>, when: Option<&str>, to: &[(&str, f64)]) -> Result<usize> {
        edits::relabel(self.borrow_mut(), kind, when, to)
    }

    /// Divides a cell now, with its kind's cut and its own fates. Returns the new cell's id.
    fn divide(&mut self, cell: u32) -> Result<u32> {
        let entity = self.cell(cell)?;
        edited(self.borrow_mut(), |world| {
            division::check_can_divide(world, entity).map_err(|cause| Error::Input(format!("cell {cell} {cause}")))?;
            division::divide(world, entity)
        })
    }

    /// Makes a link, whatever `most` says, and returns its entity. If there is one with these ends, that takes the
    /// values which this one gives.
    fn link(&mut self, link: Link) -> Result<Entity> {
        check_lattice(self.borrow())?;
        input(links::edit::make_or_change(self.borrow_mut(), link))
    }

    /// Removes the link between a cell and another, or an anchor.
    fn unlink(&mut self, cell: u32, to: LinkEnd) -> Result<()> {
        check_lattice(self.borrow())?;
        input(links::edit::remove(self.borrow_mut(), cell, to))
    }

    /// Adds an amount to a fixed compartment, or shares it by volume between the cells or organelles of a name.
    fn dose(&mut self, into: &str, species: &str, amount: f64) -> Result<()> {
        check_state(self.borrow())?;
        let species = self.species(species)?;
        let amount = input(Range(0.0, 1e100).check("amount", amount))?;
        if !self.compartments().into_iter().any(|entity| compartments::name_of(self.borrow(), entity) == into) {
            input(setup::model(self.borrow()).names.compartment(into))?;
        }
        edit::dose(self.borrow_mut(), into, species, amount);
        Ok(())
    }

    /// Adds an empty compartment. `size` is a volume inside a fixed compartment, and a share inside a cell or organelle.
    fn add_compartment(&mut self, parent: Entity, name: &str, size: f64) -> Result<Entity> {
        edited(self.borrow_mut(), |world| edit::add(world, parent, name, size))
    }

    /// Puts a fixed compartment, with all that is in it, inside another.
    fn move_compartment(&mut self, compartment: Entity, parent: Entity) -> Result<()> {
        edited(self.borrow_mut(), |world| edit::reparent(world, compartment, parent))
    }

    /// Removes an organelle or fixed compartment that has none inside it. Its amounts pass to its parent.
    fn remove_compartment(&mut self, compartment: Entity) -> Result<()> {
        edited(self.borrow_mut(), |world| edit::remove(world, compartment))
    }
}
