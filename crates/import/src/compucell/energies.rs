//! CompuCell3D's plugins for volume, surface, contact, external potential and connectivity.

use indexmap::IndexMap;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::Number;

use super::Converter;
use crate::draft::constrain;
use crate::notes::Note;
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn constraints(&mut self) -> Result<(), String> {
        for (group, word) in [(Group::Volume, "Volume"), (Group::Perimeter, "Surface")] {
            let names = ["", "flex", "localflex"].map(|ending| word.to_lowercase() + ending);
            for plugin in self.plugins(&names.each_ref().map(String::as_str)) {
                self.constraint(plugin, group, word)?;
            }
        }
        Ok(())
    }

    /// `word` is CompuCell3D's name for the quantity.
    fn constraint(&mut self, plugin: Element, group: Group, word: &str) -> Result<(), String> {
        let target_name = format!("Target{word}");
        let strength_name = format!("Lambda{word}");
        let scale = plugin.number_in(&["ScaleSurface"])?.unwrap_or(1.0);
        if group == Group::Perimeter {
            self.draft.scene.neighbour_order.perimeter = Some(self.order(plugin, &["MaxNeighborDistance"])?.into());
        }
        let by_type = plugin.all(&format!("{word}EnergyParameters"));
        if let Some(target) = plugin.number_in(&[&target_name])? {
            let strength = plugin.required(&strength_name)?.number()?;
            for kind in self.draft.scene.kinds.values_mut() {
                constrain(kind, group, target / scale, strength * scale * scale);
            }
        } else if by_type.is_empty() {
            let why = format!("Python sets its values for each cell: write `{}` in each kind yourself", group.name());
            plugin.leave_out(self.draft, &why);
        }
        for element in by_type {
            let target = element.required_number_of(&target_name)?;
            let strength = element.required_number_of(&strength_name)?;
            if let Some(kind) = self.kind(element, "CellType")? {
                constrain(kind, group, target / scale, strength * scale * scale);
            }
        }
        Ok(())
    }

    pub(super) fn contact(&mut self) -> Result<(), String> {
        let plugins = self.plugins(&["contact", "contactflex", "contactlocalflex"]);
        if plugins.is_empty() {
            return Ok(());
        }
        let mut energies = IndexMap::new();
        for plugin in plugins {
            self.draft.scene.neighbour_order.contact = Some(self.order(plugin, &["Depth"])?.into());
            for energy in plugin.all("Energy") {
                let mut pair =
                    [self.owner(energy, energy.named("Type1")?)?, self.owner(energy, energy.named("Type2")?)?];
                pair.sort_by_key(|owner| self.draft.scene.kinds.get_index_of(owner));
                let value = energy.number()?;
                if energies.insert(pair, value).is_some_and(|earlier| earlier != value) {
                    return Err(energy.refusal("this pair of types has two different energies"));
                }
            }
        }
        let mut owners_so_far = vec![String::from("medium")];
        for (name, kind) in &mut self.draft.scene.kinds {
            owners_so_far.push(name.clone());
            for other in &owners_so_far {
                kind.set(Group::Adhesion, other, energies.get(&[other.clone(), name.clone()]).copied().unwrap_or(0.0));
            }
        }
        Ok(())
    }

    pub(super) fn external_potential(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["externalpotential", "externalpotentiallocalflex"]) {
            let for_all = plugin.child("Lambda");
            let by_type = plugin.all("ExternalPotentialParameters");
            if for_all.is_none() && by_type.is_empty() {
                plugin
                    .leave_out(self.draft, "Python sets its values for each cell: write `drive` in each kind yourself");
                continue;
            }
            if let Some(algorithm) = plugin.child("Algorithm") {
                algorithm.dismiss();
            }
            let why = "the external potential becomes `drive`, with the opposite sign: the direction is the same, the speed is not";
            self.draft.note(Note::Differs, plugin.place(), why);
            if let Some(lambda) = for_all {
                let drive = self.drive(lambda)?;
                for kind in self.draft.scene.kinds.values_mut() {
                    kind.drive = Some(drive.clone());
                }
            }
            for element in by_type {
                let drive = self.drive(element)?;
                if let Some(kind) = self.kind(element, "CellType")? {
                    kind.drive = Some(drive);
                }
            }
        }
        Ok(())
    }

    fn drive(&self, lambda: Element) -> Result<Vec<Number>, String> {
        Ok(self.vector(lambda, 0.0)?[..self.dimensions].iter().map(|part| Number::from(-part)).collect())
    }

    pub(super) fn connectivity(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["connectivity", "connectivityglobal", "connectivityfast"]) {
            let by_type: Vec<_> = plugin.elements().filter(|element| element.attribute("Type").is_some()).collect();
            if plugin.attribute("Name").is_some_and(|name| name.eq_ignore_ascii_case("connectivity")) {
                for kind in self.draft.scene.kinds.values_mut() {
                    kind.connected = morula_scene::syntax::Connected::Corners;
                }
            } else if by_type.is_empty() {
                let why = "Python switches it on for each cell: write `connected: true` in a kind yourself";
                plugin.leave_out(self.draft, why);
                continue;
            }
            for element in by_type.into_iter().filter(|element| element.number() != Ok(0.0)) {
                if let Some(kind) = self.kind(element, "Type")? {
                    kind.connected = morula_scene::syntax::Connected::Corners;
                }
            }
            plugin.dismiss();
            let why = "connectivity is a local rule that forbids the copy, with no penalty, and diagonals join";
            self.draft.note(Note::Differs, plugin.place(), why);
        }
        Ok(())
    }
}
