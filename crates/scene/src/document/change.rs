//! Changing a scene, and its checked model with it, during a run.

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Document, Mistake, Result, read_and_check};
use crate::check::{self, Problem, Running};
use crate::model::changes::Changes;
use crate::model::placement::Placement;
use crate::model::{Action, Model};
use crate::report::{self, Finding, Severity};
use crate::setting::Setting;
use crate::source::Source;
use crate::syntax::{self, SceneReader};

impl Document {
    /// Makes the settings in the text and in `model`, which is the text's. If any is refused, nothing changes.
    pub fn change(&mut self, model: &mut Arc<Model>, settings: &[Setting]) -> Result<Changes> {
        let edited = match settings {
            [] => Some(Changes::default()),
            [setting] => self.edit(Arc::make_mut(model), setting),
            // They may be right only together.
            _ => None,
        };
        let mut changes = match edited {
            Some(changes) => changes,
            None => self.change_whole(model, settings)?,
        };
        for setting in settings {
            changes.note_named(setting, model);
        }
        Ok(changes)
    }

    /// The quick way, which reads only what the setting touches. It leaves all as it was unless it succeeds.
    pub(super) fn edit(&mut self, model: &mut Model, setting: &Setting) -> Option<Changes> {
        let written = self.source.set(setting, false).ok()?;
        let changes = check::edit(&self.source, &mut self.files, model, setting);
        if changes.is_none() {
            self.source.undo(written);
        }
        changes
    }

    /// Checks the changed text from its beginning.
    pub(super) fn change_whole(&mut self, model: &mut Arc<Model>, settings: &[Setting]) -> Result<Changes> {
        let mut scene = self.with_text(self.text());
        for setting in settings {
            scene.apply(setting)?;
            if let Some(cause) = setting.refusal_in_a_run(setting.path()) {
                return Err(Mistake(setting.report(cause)));
            }
        }
        let new = scene.check_whole(Some(model))?;
        for (constant, path) in model.numbers_changed_by(&new.names) {
            for setting in settings.iter().filter(|setting| setting.section() == "constants") {
                if let Some(cause) = setting.refusal_in_a_run(path) {
                    return Err(Mistake(setting.report(&format!("`{path}` uses `{constant}`, and {cause}"))));
                }
            }
        }
        let changes = Changes::between(model, &new);
        *self = scene;
        *model = Arc::new(new);
        Ok(changes)
    }

    /// Tries the timeline's `Set` actions in the order of their first turns.
    pub(super) fn rehearse_timeline(&self, model: &Model) -> Result<(), Finding> {
        let mut entries: Vec<_> = model.timeline.iter().enumerate().collect();
        entries.sort_by_key(|(_, entry)| entry.at);
        let mut rehearsal = None;
        for (place, entry) in entries {
            for (index, action) in entry.actions.iter().enumerate() {
                let Action::Set(setting) = action else { continue };
                let (scene, model) = rehearsal.get_or_insert_with(|| (self.clone(), Arc::new(model.clone())));
                if let Err(mistake) = scene.change(model, std::slice::from_ref(setting)) {
                    let action = format!("timeline.{place}.actions.{index}");
                    let cause = report::cause(&mistake.0);
                    let whole = || Problem { path: action.clone(), message: cause.into(), within: None };
                    let problem = scene.mistake_in_formula(model, setting, &action).unwrap_or_else(whole);
                    return Err(self.source.report_problem(Severity::Error, self.source.outline()?, &problem).1);
                }
            }
        }
        Ok(())
    }

    /// The first in a formula that a `Set` brings, at its place within that action.
    fn mistake_in_formula(&self, model: &Model, setting: &Setting, action: &str) -> Option<Problem> {
        let mut scene = self.clone();
        scene.apply(setting).ok()?;
        let behaviours = self.behaviours();
        let written = syntax::options().from_str_seed(&format!("{}\n", scene.text()), SceneReader(behaviours)).ok()?;
        let running = Running { model, keeps_timeline: false };
        let problems = check::check(&written, behaviours, &mut scene.files, Some(running)).err()?;
        let problem = problems.in_scene.into_iter().find(|problem| problem.within.is_some())?;
        let path = format!("{action}.value{}", problem.path.strip_prefix(setting.path())?);
        Some(Problem { path, ..problem })
    }

    /// Reads a placement, or a list of them, written as in the scene's `cells`, for use during a run.
    pub fn placements(&self, running: &Model, text: &str) -> Result<Vec<Placement>> {
        let list = if text.trim_start().starts_with('[') { text.into() } else { format!("[{text}\n]") };
        let source = Source::new("placements", &list, self.behaviours().clone());
        let mut placements = read_and_check(&source, "cells.", PhantomData, |written: Vec<syntax::Placement>| {
            check::check_placements(&written, &self.files, running)
        })?;
        for placement in &mut placements {
            placement.path.clear();
        }
        Ok(placements)
    }
}
