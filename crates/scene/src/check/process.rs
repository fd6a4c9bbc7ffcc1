//! One flow or reaction by itself, as a host writes it during a run.

use serde::de::DeserializeOwned;

use super::Checker;
use crate::files::Files;
use crate::model::Model;
use crate::model::chemistry::Process;
use crate::{Mistake, report, syntax};

/// What messages call it, in place of a path in the scene.
const PLACE: &str = "spawned";

/// A flow, written as in the scene's `chemistry.flows`.
pub fn check_flow(text: &str, model: &Model) -> Result<Process, Mistake> {
    check(text, model, |checker, written| checker.flow(PLACE, written, model.chemistry.lattice))
}

/// A reaction, written as in the scene's `chemistry.reactions`.
pub fn check_reaction(text: &str, model: &Model) -> Result<Process, Mistake> {
    check(text, model, |checker, written| checker.reaction(PLACE, written))
}

fn check<T: DeserializeOwned>(
    text: &str,
    model: &Model,
    convert: impl FnOnce(&mut Checker, &T) -> Process,
) -> Result<Process, Mistake> {
    let show = |message: &str| report::at("Flow", text, 0..text.len(), message);
    let written = syntax::options().from_str(text).map_err(|error| Mistake(show(&error.code.to_string())))?;
    let mut files = Files::default();
    let mut checker = Checker::new(model.names.clone(), &mut files);
    let process = convert(&mut checker, &written);
    let reports: Vec<String> = checker.problems.in_scene.iter().map(|problem| show(&problem.message)).collect();
    if reports.is_empty() { Ok(process) } else { Err(Mistake(report::join(reports))) }
}
