//! What the user has chosen to see.

use bevy::prelude::*;
use morula_base::space::Space;
use morula_scene::model::{Colouring, Model, pictures};

use super::section::SectionView;
use super::sidebar;
use super::solid::opening::Opening;
use super::solid::orbit::Orbit;
use crate::cells::signals::Surroundings;
use crate::record::scenery;

#[derive(Resource, Default)]
pub struct View {
    /// The size of the window's part that shows the tissue. The sidebar is to the right of it.
    pub stage: [usize; 2],
    pub section: SectionView,
    pub orbit: Orbit,
    pub opening: Opening,
    pub prefers_section: bool,
    pub hides_links: bool,
    /// How often the next colouring, and the next field, have been asked for.
    pub colouring: usize,
    pub background: usize,
    pub selected: Option<u32>,
    /// How far the sidebar is scrolled down, in pixels.
    pub scroll: usize,
    /// The slider under the pointer.
    pub hovered: Option<usize>,
    /// Why the scene file, or a slider's value, was refused.
    pub mistake: Option<String>,
}

impl View {
    /// Whole, cut open or in a section, as the scene's frames are.
    pub fn as_in_frames(around: Surroundings) -> View {
        let mut view = View::default();
        match scenery::view(around) {
            _ if around.model.space.axes == 2 => {}
            pictures::View::Whole => {}
            pictures::View::Cutaway => view.opening = Opening::wedge(view.orbit.towards_eye()),
            pictures::View::Sections => view.prefers_section = true,
        }
        view
    }

    pub fn is_solid(&self, space: &Space) -> bool {
        space.axes == 3 && !self.prefers_section
    }

    pub fn colouring(&self, model: &Model) -> Colouring {
        let mut all = vec![model.outputs.colour_by.clone(), Colouring::Cell];
        // A mesh has one colour, and activity differs from site to site.
        if !self.is_solid(&model.space) {
            all.push(Colouring::Activity);
        }
        if !matches!(model.outputs.colour_by, Colouring::Kind) {
            all.push(Colouring::Kind);
        }
        let by_field = |field| Colouring::parse(&format!("field.{field}"), &model.names).ok();
        all.extend(model.names.fields.iter().filter_map(by_field));
        all.swap_remove(self.colouring % all.len())
    }

    /// The field behind the cells of a section.
    pub fn background(&self, model: &Model) -> Option<usize> {
        Some(self.background % (model.fields.len() + 1)).filter(|&field| field < model.fields.len())
    }
}

pub fn follow_window(window: Single<&Window>, mut view: ResMut<View>) {
    let stage = [(window.width() as usize).saturating_sub(sidebar::WIDTH), window.height() as usize];
    view.reborrow().map_unchanged(|view| &mut view.stage).set_if_neq(stage.map(|pixels| pixels.max(1)));
}
