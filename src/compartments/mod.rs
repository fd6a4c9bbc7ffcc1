//! Compartments, flows and reactions as entities, and the Chemistry stage.

mod chemistry;
mod components;
pub mod contents;
pub mod edit;
mod fixed;
pub mod flows;
mod following;
mod hooks;
mod ledger;
mod network;
mod nodes;
mod placing;
mod rates;
pub mod saved;
mod sites;
pub mod tree;

use bevy_app::App;
use bevy_ecs::prelude::*;

use self::components::Organelles;
pub use self::components::{Amounts, Compartment, Contains, Fixed, Inside, Organelle, amounts_of, name_of, parent_of};
use self::fixed::tree_changed;
pub use self::fixed::{FixedTree, follow_model, found};
pub use self::flows::Flow;
use self::flows::{Flows, check_flows};
pub use self::ledger::{Ledger, check_amounts, open_accounts, totals};
pub use self::nodes::{Node, nodes, tree};
use crate::cells::rules::ApplyRules;
use crate::schedule::optional::Systems;
use crate::schedule::{Publishing, Stage, Step};

pub fn plugin(app: &mut App) {
    app.init_resource::<Flows>().init_resource::<rates::FormulaRates>().init_resource::<network::Network>();
    app.add_observer(hooks::check_new_parent);

    let rates = (Stage::Rules.runs(check_flows), Stage::Rules.runs(rates::evaluate_formula_rates));
    app.add_systems(Step, rates.chain().before(ApplyRules).run_if(any_flow));
}

pub fn systems() -> Systems {
    // A host may have changed the flows since the Rules stage.
    let chemistry = (
        Stage::Chemistry.runs(check_flows),
        Stage::Chemistry.runs(network::pack_network),
        Stage::Chemistry.runs(sites::react_at_sites),
        Stage::Chemistry.runs(chemistry::react_and_flow),
    );
    let check_amounts = Stage::Publish.runs(ledger::check_changed_amounts).in_set(Publishing::Amounts);
    (chemistry.chain().run_if(any_flow), check_amounts).into_configs()
}

fn any_flow(flows: Res<Flows>) -> bool {
    !flows.is_empty()
}
