//! The reactions of the lattice's compartment among fields, which run site by site.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_base::threads::OneThread;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Kinetics, Participant, Process, Rate};
use morula_scene::model::formula::Variable;
use morula_scene::model::signal::Signal;
use morula_solve::reactions::{Integrator, Kinetic};

use super::chemistry::{AllAmounts, too_fast};
use super::flows::{Flows, Running};
use super::following::Compiled;
use super::network::{Network, batch};
use super::placing::Placer;
use super::rates::{Evaluated, FormulaRates};
use super::{FixedTree, Ledger, contents};
use crate::error::Result;
use crate::fields::Fields;
use crate::schedule::ThisStep;
use crate::schedule::setup::Workers;

/// These share their substeps, so the number is part of the result.
const SITES_A_TASK: usize = 512;

#[derive(Default)]
pub struct SiteReactions {
    /// Their places among the processes.
    chosen: Vec<usize>,
    /// The species that each site has a pool of. One that is no field gathers there what is made of it.
    species: Vec<usize>,
    /// By process, its rate's formula if that follows any field.
    compiled: Vec<Option<Arc<Compiled>>>,
}

/// The fields that a rate reads as species of the lattice's compartment.
fn fields_read(process: &Process, model: &Model) -> Vec<usize> {
    let species = process.rate.species_read().into_iter().filter_map(|variable| match variable {
        Variable::Signal(Signal::InFixed(species, fixed)) if fixed == model.chemistry.lattice => Some(species),
        _ => None,
    });
    species.filter(|&species| model.names.field_of_species(species).is_some()).collect()
}

/// The one field that a reaction changes, if all that it does to it is to use it up at a first-order rate.
pub fn cleared_field<'a>(process: &'a Process, model: &Model) -> Option<&'a Participant> {
    let is_field = |part: &Participant| model.names.field_of_species(part.species).is_some();
    let mut parts = process.participants.iter().filter(|part| is_field(part) || part.order > 0.0);
    let part = parts.next().filter(|part| is_field(part) && part.order == 1.0 && part.change < 0.0)?;
    (process.kinetics == Kinetics::MassAction && parts.next().is_none()).then_some(part)
}

impl SiteReactions {
    /// Those that depend on a field's value and on no other amount, and those that share a field with them. A plain
    /// clearance stays with the flows of its species, since it treats all sites alike.
    pub fn choose(&mut self, processes: &[&Process], placer: &Placer) {
        let model = placer.model;
        let is_field = |part: &&Participant| placer.fields[part.species].is_some();
        let has = |process: &Process, species: usize| process.participants.iter().any(|part| part.species == species);
        let is_among_fields = |process: &Process| {
            process.kinetics == Kinetics::MassAction
                && placer.runs_in(process, placer.holder)
                && process.participants.iter().any(|part| is_field(&part))
                && process.participants.iter().all(|part| is_field(&part) || part.order == 0.0)
        };
        let flows = |species: usize| {
            processes.iter().any(|process| process.kinetics != Kinetics::MassAction && has(process, species))
        };
        let differs_by_site = |process: &Process| {
            let stays = cleared_field(process, model).is_some_and(|part| flows(part.species));
            (process.participants.iter().any(|part| part.order > 0.0) && !stays)
                || !fields_read(process, model).is_empty()
        };
        let candidates = (0..processes.len()).filter(|&index| is_among_fields(processes[index]));
        let needed: Vec<usize> = candidates.clone().filter(|&index| differs_by_site(processes[index])).collect();
        let is_needed = |part: &Participant| needed.iter().any(|&index| has(processes[index], part.species));
        self.chosen =
            candidates.filter(|&index| processes[index].participants.iter().filter(is_field).any(is_needed)).collect();

        self.species.clear();
        for process in self.chosen.iter().map(|&index| processes[index]) {
            self.species
                .extend(process.participants.iter().map(|part| part.species).chain(fields_read(process, model)));
        }
        self.species.sort_unstable();
        self.species.dedup();
        self.compiled.resize(processes.len(), None);
    }

    pub fn has(&self, process: usize) -> bool {
        self.chosen.contains(&process)
    }
}

/// One reaction in this step.
struct Reaction<'a> {
    process: &'a Process,
    /// The places of its participants and its inputs among a site's pools.
    pools: Vec<usize>,
    constant: f64,
    formula: Option<(Arc<Compiled>, &'a Evaluated)>,
}

impl SiteReactions {
    fn reaction<'a>(
        &mut self,
        index: usize,
        flow: &'a Running,
        rates: &'a FormulaRates,
        model: &Model,
    ) -> Reaction<'a> {
        let process = &flow.process;
        let evaluated = rates.0.get(&flow.entity);
        let mut species: Vec<usize> = process.participants.iter().map(|part| part.species).collect();
        let mut constant = flow.rate.or(evaluated.map(|evaluated| evaluated.rates[0])).unwrap_or(0.0);
        let mut formula = None;
        let read = fields_read(process, model);
        if let (Rate::Formula(written), None, Some(evaluated)) = (&process.rate, flow.rate, evaluated)
            && !read.is_empty()
        {
            let input = |&species: &usize| Variable::Signal(Signal::InFixed(species, model.chemistry.lattice));
            let inputs: Vec<Variable> = read.iter().map(input).collect();
            formula = Some((Compiled::cached(&mut self.compiled[index], written, &inputs), evaluated));
            constant = 1.0;
            species.extend(read);
        }
        let pools = species.iter().map(|species| self.species.partition_point(|other| other < species)).collect();
        Reaction { process, pools, constant, formula }
    }
}

#[expect(clippy::too_many_arguments, reason = "a system lists what it reads and writes")]
pub fn react_at_sites(
    now: ThisStep,
    flows: Res<Flows>,
    rates: Res<FormulaRates>,
    tree: Res<FixedTree>,
    workers: Res<Workers>,
    mut compartments: AllAmounts,
    mut fields: ResMut<Fields>,
    mut ledger: ResMut<Ledger>,
    mut network: ResMut<Network>,
) -> Result<()> {
    let model = now.model();
    let at_sites = &mut network.at_sites;
    let chosen = at_sites.chosen.clone().into_iter();
    let reactions: Vec<_> =
        chosen.map(|index| at_sites.reaction(index, &flows.running[index], &rates, model)).collect();
    if reactions.iter().all(|reaction| reaction.constant == 0.0) {
        return Ok(());
    }
    fields.check_edits().map_err(|cause| now.clock.error(cause))?;
    let species = &at_sites.species;
    let mut tasks: Vec<Vec<_>> = (0..model.space.sites().div_ceil(SITES_A_TASK)).map(|_| Vec::new()).collect();
    for (name, values) in model.names.fields.iter().zip(&mut fields.arrays) {
        let Some(pool) = species.iter().position(|&species| model.names.species[species] == *name) else { continue };
        tasks.iter_mut().zip(values.chunks_mut(SITES_A_TASK)).for_each(|(task, values)| task.push((pool, values)));
    }
    let all_species = model.names.species.len();
    let mut made = vec![0.0; all_species];
    for outcome in workers.threads().map(tasks.into_iter(), |task| react(&reactions, species, all_species, task)) {
        contents::add(&mut made, &outcome.map_err(|culprit| now.clock.error(too_fast(reactions[culprit].process)))?);
    }

    let mut holder = compartments.get_mut(tree.holder_of_lattice).ok().map(|(_, amounts)| amounts);
    for (species, (account, made)) in ledger.0.iter_mut().zip(made).enumerate() {
        account.reacted += made;
        if model.names.field_of_species(species).is_none()
            && let Some(amount) = holder.as_mut().and_then(|amounts| amounts.get_mut(species))
        {
            *amount += made;
        }
    }
    Ok(())
}

/// Takes a step at some sites, whose `fields` each come with their place among a site's pools. Returns what was made of
/// each species, or the reaction that is to blame.
fn react(
    reactions: &[Reaction],
    species: &[usize],
    all_species: usize,
    mut fields: Vec<(usize, &mut [f64])>,
) -> Result<Vec<f64>, usize> {
    let sites = fields[0].1.len();
    let batches = reactions.iter().map(|reaction| {
        let mut pools = Vec::with_capacity(sites * reaction.pools.len());
        for site in 0..sites {
            pools.extend(reaction.pools.iter().map(|pool| (pool * sites + site) as u32));
        }
        let inputs = reaction.pools.len() - reaction.process.participants.len();
        let mut batch = batch(reaction.process, pools).with_inputs(inputs);
        batch.constants = vec![reaction.constant; sites];
        if let Some((compiled, evaluated)) = &reaction.formula {
            batch.formula = Some(Arc::clone(compiled).bind(&evaluated.variables, &vec![0; sites]));
        }
        batch
    });
    let species_of_pool = species.iter().flat_map(|&species| std::iter::repeat_n(species as u16, sites));
    let mut kinetic = Kinetic::new(batches.collect(), species_of_pool.collect());
    kinetic.dilution.fill(1.0);
    let mut amounts = vec![0.0; sites * species.len()];
    for (pool, values) in &fields {
        amounts[pool * sites..][..sites].copy_from_slice(values);
    }
    let made = Integrator::default().step(&mut kinetic, &mut amounts, all_species, &OneThread)?;
    for (pool, values) in &mut fields {
        values.copy_from_slice(&amounts[*pool * sites..][..sites]);
    }
    Ok(made)
}
