//! The commands that repeat a run.

use std::path::Path;

use maud::{Markup, html};

use super::facts::Facts;
use super::page::{self, note};
use crate::record::layout::{FIRST_SCENE, SCENE};
use crate::record::report::{Report, Status};

pub fn instructions(folder: &Path, facts: &Facts, last_step: u32) -> Markup {
    let run = &facts.run;
    let first = if run.changes.is_empty() { SCENE } else { FIRST_SCENE };
    let inputs = run.files.iter().map(String::as_str).filter(|name| name.starts_with("inputs/"));
    let needed: Vec<&str> = [first].into_iter().chain(inputs).collect();
    let commands = commands(run, last_step);
    html! {
        @if let Some((start, step)) = start_of(run) {
            p { "It went on from step " (step) " of " code { (start) } ", in its sweep’s folder. In the run’s folder:" }
        } @else {
            p { "In the run’s folder, or in a new one with these files saved under these names:" }
            (page::attachments(folder, &needed))
        }
        pre.command { (commands.join("\n")) }
        @if commands.len() > 1 { (note("The run was resumed with other settings, so it is repeated in stages.")) }
        @if let Some(hash) = &run.state_hash {
            p.note {
                "With Morula " (facts.version) ", again/run.json then has the state_hash " code { (hash) } ". "
                "If not, the run was changed on its way, as by a script, in a manner that its folder does not record."
            }
        }
    }
}

/// The checkpoint from which a sweep's run went on, and its step.
pub fn start_of(run: &Report) -> Option<(&str, u32)> {
    let first = run.changes.first()?;
    Some((first.start.as_deref()?, first.step))
}

/// One for each stretch of steps with the same settings.
pub fn commands(run: &Report, last_step: u32) -> Vec<String> {
    let Some(first) = run.changes.first() else {
        let steps = if run.status == Status::Interrupted { format!(" --steps {}", run.steps) } else { String::new() };
        return vec![format!("morula run {SCENE} --seed {}{steps} --out again", run.seed)];
    };
    // The step that fails may be the one after the last that is counted.
    let end = last_step.saturating_add((run.status == Status::Failed).into());
    let mut commands = Vec::new();
    if first.start.is_none() {
        let step = first.step;
        commands.push(format!(
            "morula run {FIRST_SCENE} --steps {step} --set outputs.checkpoint={} --out again",
            step.max(1)
        ));
    }
    for (index, change) in run.changes.iter().enumerate() {
        let next = run.changes.get(index + 1);
        let until = next.map_or(end, |next| next.step);
        let flags: String = change.set.iter().map(|setting| format!(" --set {}", quoted(setting))).collect();
        commands.push(match &change.start {
            Some(start) => {
                let keeping = next.map_or(String::new(), |_| format!(" --set outputs.checkpoint={}", until.max(1)));
                format!("morula resume {} --steps {until}{flags}{keeping} --out again", quoted(&format!("../{start}")))
            }
            None => format!("morula resume again --steps {until}{flags}"),
        });
    }
    commands
}

fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a nul is ever refused").into_owned()
}
