//! The Fields stage: reads what the fields' equations depend on, and has the solver take the step.

use bevy_ecs::prelude::*;
use morula_base::space::points;
use morula_base::threads::Threads;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Slot, slot_of};
use morula_scene::model::Model;
use morula_scene::model::field::{DiffusionMean, EdgeSpec, FieldSpec, Sources, groups};
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::parameter::Range;
use morula_solve::diffusion::{Coefficients, Edge, Equation, Failure, Fault, FieldSolver, Mean, Owners, Shape, Sign};

use super::Fields;
use super::pulses;
use super::reactions::{Bound, Compiled};
use super::sites::{OwnerReadings, Sites};
use super::split::Split;
use crate::cells::Cell;
use crate::cells::behaviours::{Decay, Diffusion, Secretion, Uptake};
use crate::cells::gather::Memo;
use crate::cells::signals::{Readings, Surroundings};
use crate::cells::value::Values;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::ThisStep;
use crate::schedule::setup::Workers;

/// The cells that act on any field.
pub type Actors<'w, 's> =
    Query<'w, 's, (&'static Cell, AnyOf<(&'static Secretion, &'static Uptake, &'static Diffusion, &'static Decay)>)>;

struct SlotsOfSites<'a>(&'a PackedLattice);

impl Owners for SlotsOfSites<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Slot> {
        self.0.labels()[self.0.grid().row(row)].iter().map(|&label| slot_of(label))
    }
}

/// The sets of fields that are solved together, with the model's revision that they follow from.
#[derive(Default)]
pub struct Groups {
    revision: Option<u64>,
    all: Vec<Group>,
}

struct Group {
    members: Vec<usize>,
    reactions: Option<Compiled>,
    every: u32,
}

/// A group that is due, with all that it reads as it was when the stage began.
struct Due<'a> {
    group: &'a Group,
    /// By member.
    edges: Vec<[[Edge; 2]; 3]>,
    owners: Option<OwnerReadings>,
}

pub fn solve_fields(
    mut state: ParamSet<(Readings, ResMut<Fields>)>,
    now: ThisStep,
    lattice: Res<Lattice>,
    cells: Actors,
    workers: Res<Workers>,
    mut groups: Local<Groups>,
    mut solver: Local<FieldSolver>,
) -> Result<()> {
    let model = now.model();
    let step = now.clock.step;
    groups.follow(model, now.setup.revision);
    let readings = state.p0();
    let memo = Memo::default();
    let around = readings.surroundings().remembering(&memo);
    let due = groups.all.iter().filter(|group| step.is_multiple_of(group.every)).map(|group| Due::read(group, around));
    let due: Vec<Due> = due.collect::<Result<_, _>>().map_err(|cause| now.clock.error(cause))?;

    let mut fields = state.p1();
    for due in due {
        let species =
            due.group.members.iter().filter(|&&field| model.names.species.contains(&model.names.fields[field]));
        let totals_before: Vec<(usize, f64)> = species.map(|&field| (field, fields.total(field))).collect();
        let solve = Solve { model, step, lattice: &lattice.packed, cells: &cells, threads: workers.threads() };
        solve.with_pulses(&due, &mut fields, &mut solver).map_err(|fault| now.clock.error(cause(fault, model)))?;
        for (field, total_before) in totals_before {
            fields.net_sources[field] += fields.total(field) - total_before;
        }
    }
    Ok(())
}

impl Groups {
    fn follow(&mut self, model: &Model, revision: u64) {
        if self.revision.replace(revision) == Some(revision) {
            return;
        }
        let group = |members: Vec<usize>| {
            let reactions = Compiled::of(&members, &model.fields);
            Group { every: model.fields[members[0]].every, members, reactions }
        };
        self.all = groups(&model.fields).into_iter().map(group).collect();
    }
}

impl<'a> Due<'a> {
    fn read(group: &'a Group, around: Surroundings) -> Result<Due<'a>, String> {
        let edges = group.members.iter().map(|&field| edges(field, around)).collect::<Result<_, _>>()?;
        let owners = group.reactions.as_ref().map(|reactions| OwnerReadings::of(around, &reactions.rates));
        Ok(Due { group, edges, owners })
    }
}

fn edges(field: usize, around: Surroundings) -> Result<[[Edge; 2]; 3], String> {
    let spec = &around.model.fields[field];
    let value = |formula: &Formula, range: Range| {
        let checked = range.check(&formula.text, around.evaluate(formula));
        checked.map_err(|cause| format!("at an edge of the field `{}`, {cause}", around.model.names.fields[field]))
    };
    let mut edges = [[Edge::Closed; 2]; 3];
    for (edge, written) in edges.as_flattened_mut().iter_mut().zip(spec.edges.as_flattened()) {
        *edge = match written {
            EdgeSpec::Closed => Edge::Closed,
            EdgeSpec::Held(formula) if spec.is_signed => Edge::Held(value(formula, Range::ANY)?),
            EdgeSpec::Held(formula) => Edge::Held(value(formula, Range::NOT_NEGATIVE)?),
            EdgeSpec::Flux(formula) => Edge::Flux(value(formula, Range::ANY)?),
        };
    }
    Ok(edges)
}

struct Solve<'a, 'w, 's> {
    model: &'a Model,
    step: u32,
    lattice: &'a PackedLattice,
    cells: &'a Actors<'w, 's>,
    threads: &'a dyn Threads,
}

impl Solve<'_, '_, '_> {
    fn with_pulses(&self, due: &Due, fields: &mut Fields, solver: &mut FieldSolver) -> Result<(), Fault> {
        let pulse = |fields: &mut Fields, moment: Sources| {
            let mut members = due.group.members.iter().filter(|&&field| self.model.fields[field].sources == moment);
            members.try_for_each(|&field| pulses::give(fields, field, due.group.every, self.cells, self.lattice))
        };
        pulse(fields, Sources::Before)?;
        self.group(due, &mut fields.arrays, solver)?;
        pulse(fields, Sources::After)
    }

    fn group(&self, due: &Due, arrays: &mut [Vec<f64>], solver: &mut FieldSolver) -> Result<(), Fault> {
        let Solve { model, step, lattice, cells, threads } = *self;
        let Group { members, reactions, every } = due.group;
        let by_slot = |&field: &usize| coefficients_by_slot(field, &model.fields[field], cells, lattice.slots());
        let coefficients: Vec<_> = members.iter().map(by_slot).collect();
        let owners = &SlotsOfSites(lattice);
        let equation = |member: usize| {
            let spec = &model.fields[members[member]];
            Equation {
                shape: Shape::of(&spec.space(&model.space)),
                owners,
                coefficients: &coefficients[member],
                edges: due.edges[member],
                sign: if spec.is_signed { Sign::Any } else { Sign::NotNegative },
                mean: match spec.diffusion_mean {
                    DiffusionMean::Harmonic => Mean::Harmonic,
                    DiffusionMean::Arithmetic => Mean::Arithmetic,
                },
            }
        };
        let steps = f64::from(*every);
        let Some((compiled, owners)) = reactions.as_ref().zip(due.owners.as_ref()) else {
            let field = members[0];
            return solver
                .step(&equation(0), steps, &mut arrays[field], threads)
                .map_err(|failure| Fault { field, failure });
        };
        let equations: Vec<_> = (0..members.len()).map(equation).collect();
        let mut values: Vec<_> = members.iter().map(|&field| std::mem::take(&mut arrays[field])).collect();
        let reactions =
            Bound { compiled, sites: Sites { owners, lattice, fields: arrays }, began: f64::from(step) - steps };
        let outcome = match members.iter().filter_map(|&field| model.fields[field].substeps).max() {
            Some(substeps) => {
                Split { reactions: &reactions, substeps, threads }.step(&equations, steps, &mut values, solver)
            }
            None => solver.step_together(&equations, &reactions, steps, &mut values, threads),
        };
        for (&field, values) in members.iter().zip(values) {
            arrays[field] = values;
        }
        outcome.map_err(|fault| Fault { field: members[fault.field], ..fault })
    }
}

fn cause(Fault { field, failure }: Fault, model: &Model) -> String {
    let name = &model.names.fields[field];
    match (failure, &model.fields[field].reaction) {
        (Failure::NotFinite(site), Some(reaction)) => {
            let at = points([0; 3], model.space.size).nth(site).unwrap_or_default();
            let at = &at[..model.space.axes];
            format!("the reaction of the field `{name}`, `{}`, is not a finite number at {at:?}", reaction.text)
        }
        (Failure::RanAway | Failure::NotFinite(_), _) => format!("the field `{name}` has run away to infinity"),
        (Failure::TooFast, Some(reaction)) if reaction.jumps_with(&[Variable::Field(field)]) => format!(
            "the field `{name}` reacts too fast to follow across the threshold in `{}`; a `hill` in its place is smooth",
            reaction.text
        ),
        (Failure::TooFast, _) => format!("the field `{name}` runs away to infinity, or reacts too fast to follow"),
        (Failure::Unsolved, _) => format!("the field `{name}` cannot be solved to 1% with these coefficients"),
    }
}

pub fn coefficients_by_slot(field: usize, spec: &FieldSpec, cells: &Actors, slots: usize) -> Vec<Coefficients> {
    let medium = Coefficients { diffusion: spec.diffusion, loss: spec.decay, secretion: 0.0 };
    let effective = |values: &Values| values.get(field as u32).map(|value| value.effective);
    let mut by_slot = vec![medium; slots];
    for (cell, (secretion, uptake, diffusion, decay)) in cells {
        let (secretion, uptake) = if spec.sources == Sources::Throughout { (secretion, uptake) } else { (None, None) };
        let decay = decay.and_then(|decay| effective(&decay.0)).unwrap_or(spec.decay);
        let uptake = uptake.and_then(|uptake| effective(&uptake.0)).unwrap_or(0.0);
        by_slot[cell.slot()] = Coefficients {
            diffusion: diffusion.and_then(|diffusion| effective(&diffusion.0)).unwrap_or(spec.diffusion),
            loss: decay + uptake,
            secretion: secretion.and_then(|secretion| effective(&secretion.0)).unwrap_or(0.0),
        };
    }
    by_slot
}
