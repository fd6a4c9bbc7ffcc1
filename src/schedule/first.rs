//! Orders one system before all the others of a schedule, a host's included.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    FlattenedDependencies, InternedSystemSet, NodeId, ScheduleBuildError, ScheduleBuildPass, ScheduleGraph, SystemKey,
    SystemSetKey,
};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexSet;

/// Holds the set of that system's type. A plain `before` would not do: it cannot name a host's systems, and those
/// that the host puts before the first stage, or nowhere in particular, must not find the clock a step behind.
#[derive(Debug)]
pub struct RunsFirst(pub InternedSystemSet);

impl ScheduleBuildPass for RunsFirst {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        graph: &mut ScheduleGraph,
        mut order: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        let found = graph.systems.iter().find(|(_, system, _)| system.default_system_sets().contains(&self.0));
        if let Some((first, ..)) = found {
            let others: Vec<SystemKey> = order.nodes().filter(|&other| other != first).collect();
            for other in others {
                order.add_edge(first, other);
            }
        }
        Ok(())
    }
}
