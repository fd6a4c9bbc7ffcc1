//! Flows and reactions as entities: the scene's, and those that a host spawns.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Process, Rate};
use morula_scene::model::parameter::Range;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::schedule::{ThisStep, setup};

/// A flow or a reaction. Spawn, change, replace or despawn one, and the next step follows.
///
/// ```
/// use morula::Flow;
/// use morula::prelude::*;
///
/// let mut simulation = Simulation::new(&Scene::from_text(morula::example("drug").unwrap()))?;
/// let clearance = simulation.spawn(Flow::reaction(r#"(reactants: {"drug": 1}, rate: 0.01)"#)).id();
/// simulation.advance(5)?;
/// simulation.get_mut::<Flow>(clearance).unwrap().rate = Some(0.5);
/// simulation.advance(5)?;
/// simulation.despawn(clearance);
/// # Ok::<(), morula::Error>(())
/// ```
///
/// The next step checks it against the scene's names, and a mistake halts the run. It is saved in checkpoints.
#[derive(Component, Debug)]
#[component(on_add = enlist, on_remove = delist)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug, from_reflect = false))]
pub struct Flow {
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    source: Source,
    /// Its rate or permeability, which you may change; `None` follows the number or formula that was written.
    pub rate: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    /// By its place among the model's processes.
    Scene {
        index: usize,
        title: Arc<str>,
    },
    Host(Written),
}

/// A host's flow or reaction, as RON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Written {
    Flow(String),
    Reaction(String),
}

impl Flow {
    /// A flow across a membrane, written as in the scene's `chemistry.flows`:
    /// `Passive(across: "cell", species: "drug", permeability: 2)`.
    pub fn new(flow: &str) -> Flow {
        Flow::of_host(Written::Flow(flow.into()), None)
    }

    /// A reaction, written as in the scene's `chemistry.reactions`: `(reactants: {"drug": 1}, rate: 0.01)`.
    pub fn reaction(reaction: &str) -> Flow {
        Flow::of_host(Written::Reaction(reaction.into()), None)
    }

    /// What it is, and where the scene declares it. For a flow of your own, its text.
    pub fn title(&self) -> &str {
        match &self.source {
            Source::Scene { title, .. } => title,
            Source::Host(Written::Flow(text) | Written::Reaction(text)) => text,
        }
    }

    pub(super) fn of_host(written: Written, rate: Option<f64>) -> Flow {
        Flow { source: Source::Host(written), rate }
    }

    fn of_scene(index: usize, process: &Process) -> Flow {
        let rate = if let Rate::Constant(rate) = process.rate { Some(rate) } else { None };
        Flow { source: Source::Scene { index, title: process.title.as_str().into() }, rate }
    }

    /// Its place among the model's processes, if it is the scene's.
    pub(super) fn index(&self) -> Option<usize> {
        if let Source::Scene { index, .. } = self.source { Some(index) } else { None }
    }

    pub(super) fn written(&self) -> Option<&Written> {
        if let Source::Host(written) = &self.source { Some(written) } else { None }
    }

    fn process(&self, model: &Model) -> Result<Process, String> {
        let checked = match &self.source {
            Source::Scene { index, title } => {
                let declared = model.chemistry.processes.get(*index).filter(|process| process.title == **title);
                return declared.cloned().ok_or_else(|| format!("{title} is not, or no longer, one of this scene's"));
            }
            Source::Host(Written::Flow(text)) => morula_scene::check_flow(text, model),
            Source::Host(Written::Reaction(text)) => morula_scene::check_reaction(text, model),
        };
        checked.map_err(|mistake| format!("a `Flow` that was spawned is wrong\n{}", mistake.0))
    }

    fn checked_rate(&self) -> Result<Option<f64>, String> {
        let checked = self.rate.map(|rate| Range::NOT_NEGATIVE.check("rate", rate));
        checked.transpose().map_err(|cause| format!("{}: {cause}", self.title()))
    }
}

#[derive(Resource, Default)]
pub struct Flows {
    /// Every entity with a [`Flow`], in the order of their spawning.
    entities: Vec<Entity>,
    /// The scene's in its order, then the host's, as they were last checked.
    pub(super) running: Vec<Running>,
    /// The model's revision then; `None` once an entity has come or gone.
    checked_at: Option<u64>,
    /// Changes with the list of processes, but not with their rates.
    pub(super) revision: u64,
}

pub struct Running {
    pub entity: Entity,
    source: Source,
    pub process: Process,
    /// `None` where a formula gives it.
    pub rate: Option<f64>,
}

impl Flows {
    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }
}

fn enlist(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut flows) = world.get_resource_mut::<Flows>() {
        flows.entities.push(context.entity);
        flows.checked_at = None;
    }
}

fn delist(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut flows) = world.get_resource_mut::<Flows>() {
        flows.entities.retain(|&entity| entity != context.entity);
        flows.checked_at = None;
    }
}

/// Every flow, in the order of their spawning.
pub fn all(world: &World) -> impl Iterator<Item = (Entity, &Flow)> {
    world.resource::<Flows>().entities.iter().filter_map(|&entity| Some((entity, world.get(entity)?)))
}

/// Checks flows against the model, and puts them in the order in which they run.
pub fn check<'a>(model: &Model, flows: impl Iterator<Item = (Entity, &'a Flow)>) -> Result<Vec<Running>, String> {
    let mut flows: Vec<_> = flows.collect();
    flows.sort_by_key(|(_, flow)| flow.index().unwrap_or(usize::MAX));
    let mut running: Vec<Running> = Vec::new();
    for (entity, flow) in flows {
        if flow.index().is_some() && running.last().is_some_and(|last| last.source == flow.source) {
            return Err(format!("{} is on two entities", flow.title()));
        }
        let process = flow.process(model)?;
        running.push(Running { entity, source: flow.source.clone(), process, rate: flow.checked_rate()? });
    }
    Ok(running)
}

/// Brings [`Flows`] up to date with the entities and the model.
pub fn check_flows(now: ThisStep, components: Query<(&Flow, Has<Disabled>)>, mut flows: ResMut<Flows>) -> Result<()> {
    let is_unchanged =
        |running: &Running| components.get(running.entity).is_ok_and(|(flow, _)| flow.source == running.source);
    if flows.checked_at != Some(now.setup.revision) || !flows.running.iter().all(is_unchanged) {
        let present = flows.entities.iter().filter_map(|&entity| Some((entity, components.get(entity).ok()?.0)));
        let running = check(now.model(), present).map_err(|cause| now.clock.error(cause))?;
        let is_alike = |(new, old): (&Running, &Running)| new.process.differs_at_most_in_rate(&old.process);
        if running.len() != flows.running.len() || !running.iter().zip(&flows.running).all(is_alike) {
            flows.revision = setup::new_revision();
        }
        flows.running = running;
        flows.checked_at = Some(now.setup.revision);
    }
    for running in &mut flows.running {
        let Ok((flow, is_disabled)) = components.get(running.entity) else { continue };
        let given = flow.checked_rate().map_err(|cause| now.clock.error(cause))?;
        running.rate = match running.process.rate {
            _ if is_disabled => Some(0.0),
            Rate::Constant(written) => given.or(Some(written)),
            Rate::Formula(_) => given,
        };
    }
    Ok(())
}

pub fn found(world: &mut World, model: &Model) {
    for (index, process) in model.chemistry.processes.iter().enumerate() {
        world.spawn(Flow::of_scene(index, process));
    }
}

/// Spawns afresh the scene's flows that a change of the model has touched.
pub fn follow_model(world: &mut World, model: &Model, changed: &BTreeSet<usize>) {
    let outdated = all(world).filter(|(_, flow)| flow.index().is_some_and(|index| changed.contains(&index)));
    for entity in outdated.map(|(entity, _)| entity).collect::<Vec<_>>() {
        world.despawn(entity);
    }
    for &index in changed.range(..model.chemistry.processes.len()) {
        world.spawn(Flow::of_scene(index, &model.chemistry.processes[index]));
    }
}
