//! Species, the compartment tree, organelles, flows and reactions.

use indexmap::IndexMap;
use morula_base::limits;
use morula_base::space::Space;

use super::Checker;
use crate::model::behaviour::Dimension;
use crate::model::chemistry::{Chemistry, FixedSpec, Kinetics, OrganelleSpec, Participant, Process, Rate};
use crate::model::formula::Measure;
use crate::model::parameter::Range;
use crate::syntax::{self, Flow, Numbers, Quantity};

/// Volumes, concentrations and doses stay far from overflow when multiplied.
const VOLUME: Range = Range(1e-100, 1e100);
pub(super) const AMOUNT: Range = Range(0.0, 1e100);
const SHARE: Range = Range(1e-9, f64::INFINITY);
const COUNT: Range = Range(-1e6, 1e6);

pub(super) struct Declared<'a> {
    path: String,
    parent: Option<usize>,
    depth: usize,
    pub written: &'a syntax::Compartment,
}

pub(super) fn breadth_first(root: Option<&syntax::Compartment>) -> Vec<Declared<'_>> {
    let mut all =
        Vec::from_iter(root.map(|written| Declared { path: "chemistry.tree".into(), parent: None, depth: 1, written }));
    let mut next = 0;
    while let Some(&Declared { depth, written, .. }) = all.get(next) {
        for (index, written) in written.children.iter().enumerate() {
            let path = format!("{}.children.{index}", all[next].path);
            all.push(Declared { path, parent: Some(next), depth: depth + 1, written });
        }
        next += 1;
    }
    all
}

fn written_tree(scene: &syntax::Scene) -> Option<&syntax::Compartment> {
    scene.chemistry.as_ref()?.tree.as_ref()
}

fn too_deep() -> String {
    format!("the tree is too deep here: the limit of its depth is {}", limits::TREE_DEPTH)
}

impl Checker<'_> {
    pub(super) fn declare_chemistry(&mut self, scene: &syntax::Scene) {
        let species = scene.chemistry.as_ref().map_or(&[][..], |chemistry| &chemistry.species);
        self.at_most("chemistry.species", species.len(), limits::SPECIES);
        for (index, name) in species.iter().enumerate().take(limits::SPECIES) {
            let path = format!("chemistry.species.{index}");
            self.name(&path, name);
            if ["step", "compartment", "parent", "name", "cell", "volume"].contains(&name.as_str()) {
                self.flag(&path, format!("`{name}` is a column of compartments.csv, so it cannot name a species"));
            }
            if !self.names.species.insert(name.clone()) {
                self.flag(&path, format!("the species `{name}` is listed twice"));
            }
        }
        for Declared { path, written, .. } in breadth_first(written_tree(scene)) {
            self.fresh_name(&path, &written.name);
            self.names.fixed.insert(written.name.clone());
        }
        if self.names.fixed.is_empty() {
            self.names.fixed.insert("world".into());
        }
        for (name, kind) in &scene.kinds {
            self.declare_organelles(&format!("kinds.{name}"), &kind.organelles);
        }
    }

    fn fresh_name(&mut self, path: &str, name: &str) {
        let path = format!("{path}.name");
        self.name(&path, name);
        if self.names.kinds.contains(name) || self.names.fixed.contains(name) {
            self.flag(
                &path,
                format!("`{name}` is taken: kinds, organelles and fixed compartments may not share a name"),
            );
        }
    }

    fn declare_organelles(&mut self, path: &str, organelles: &[syntax::Organelle]) {
        for (index, organelle) in organelles.iter().enumerate() {
            let path = format!("{path}.organelles.{index}");
            self.fresh_name(&path, &organelle.name);
            self.names.organelles.insert(organelle.name.clone());
            self.declare_organelles(&path, &organelle.organelles);
        }
    }

    /// Numbers by species, with 0 for those not named.
    fn by_species(&mut self, path: &str, written: &Numbers, dimension: Dimension, range: Range) -> Vec<f64> {
        let mut values = vec![0.0; self.names.species.len()];
        for (name, value) in written {
            let path = format!("{path}.{name}");
            if let Some(species) = self.look_up(&path, |names| names.one_species(name)) {
                values[species] = self.quantity(&path, value, dimension, range);
            }
        }
        values
    }

    fn contents(&mut self, path: &str, written: &Numbers) -> Vec<f64> {
        self.by_species(&format!("{path}.contents"), written, Dimension::ANY, AMOUNT)
    }

    pub(super) fn organelles(
        &mut self,
        path: &str,
        written: &[syntax::Organelle],
        parent: Option<usize>,
        depth: usize,
        all: &mut IndexMap<String, OrganelleSpec>,
    ) {
        let mut shares = 0.0;
        for (index, organelle) in written.iter().enumerate() {
            let path = format!("{path}.organelles.{index}");
            let name = organelle.name.clone();
            if depth > limits::TREE_DEPTH {
                return self.flag(&path, too_deep());
            }
            if all.contains_key(&name) {
                self.flag(&path, format!("this kind has two organelles named `{name}`"));
            }
            let before = self.problems.in_scene.len();
            let share = self.quantity(&format!("{path}.share"), &organelle.share, Dimension::NONE, SHARE);
            shares += if self.problems.in_scene.len() == before { share } else { 0.0 };
            let contents = self.contents(&path, &organelle.contents);
            all.insert(name.clone(), OrganelleSpec { name, parent, share, contents });
            self.organelles(&path, &organelle.organelles, Some(all.len() - 1), depth + 1, all);
        }
        if shares >= 1.0 - 1e-12 {
            self.flag(
                &format!("{path}.organelles"),
                format!("the organelles' shares add up to {shares}; they must stay below 1"),
            );
        }
    }

    pub(super) fn chemistry(&mut self, scene: &syntax::Scene, space: &Space) -> Chemistry {
        let mut chemistry = self.tree(written_tree(scene), space);
        if let Some(written) = &scene.chemistry {
            chemistry.processes = self.processes(&written.flows, &written.reactions, chemistry.lattice);
        }
        chemistry
    }

    /// The chemistry without its processes.
    pub(super) fn tree(&mut self, root: Option<&syntax::Compartment>, space: &Space) -> Chemistry {
        let mut chemistry = Chemistry::default();
        let mut holder = None;
        for Declared { path, parent, depth, written } in breadth_first(root) {
            if depth == limits::TREE_DEPTH + 1 {
                self.flag(&path, too_deep());
            }
            if written.lattice && holder.replace(chemistry.fixed.len()).is_some() {
                self.flag(&format!("{path}.lattice"), "only one compartment can have `lattice: true`");
            }
            let contents = self.contents(&path, &written.contents);
            let in_field =
                |(name, value): &(&String, &f64)| written.lattice && **value > 0.0 && self.names.fields.contains(*name);
            if let Some((name, _)) = self.names.species.iter().zip(&contents).find(in_field) {
                self.flag(
                    &format!("{path}.contents.{name}"),
                    format!("here `{name}` is the field: set `fields.{name}.initial`"),
                );
            }
            let volume = self.quantity(&format!("{path}.volume"), &written.volume, Dimension::VOLUME, VOLUME);
            chemistry.fixed.push(FixedSpec { parent, volume, contents });
        }
        if chemistry.fixed.is_empty() {
            chemistry.fixed.push(FixedSpec {
                parent: None,
                volume: space.sites() as f64,
                contents: vec![0.0; self.names.species.len()],
            });
        } else if holder.is_none() {
            self.flag("chemistry.tree", "one compartment must hold the cells: mark it with `lattice: true`");
        }
        chemistry.lattice = holder.unwrap_or(0);
        chemistry
    }

    pub(super) fn processes(&mut self, flows: &[Flow], reactions: &[syntax::Reaction], lattice: usize) -> Vec<Process> {
        let mut processes = Vec::new();
        for (index, flow) in flows.iter().enumerate() {
            processes.push(self.flow(&format!("chemistry.flows.{index}"), flow, lattice));
        }
        for (index, reaction) in reactions.iter().enumerate() {
            processes.push(self.reaction(&format!("chemistry.reactions.{index}"), reaction));
        }
        processes
    }

    fn rate(&mut self, path: &str, written: &Quantity, dimension: Dimension, in_fixed: bool) -> Rate {
        match written {
            Quantity::Number(number) => Rate::Constant(self.number(path, *number, Range::NOT_NEGATIVE)),
            Quantity::Formula(text) => {
                let formula = if in_fixed {
                    self.scene_formula(path, text, "a rate that applies in a fixed compartment")
                } else {
                    self.formula(path, text)
                };
                let wanted = Measure::of_place(dimension, self.names.axes);
                match formula.filter(|formula| self.fit(path, formula, wanted).is_some()) {
                    // A quantity runs, and is saved, as the number that it stands for.
                    Some(formula) if formula.quantity().is_some() => {
                        let number = syntax::Number::Formula(formula.text);
                        Rate::Constant(self.quantity(path, &number, dimension, Range::NOT_NEGATIVE))
                    }
                    Some(formula) => Rate::Formula(formula.counted_for(dimension, &self.names)),
                    None => Rate::Constant(0.0),
                }
            }
        }
    }

    pub(super) fn flow(&mut self, path: &str, written: &Flow, lattice: usize) -> Process {
        let (Flow::Passive { across, per_area, at, .. } | Flow::Transport { across, per_area, at, .. }) = written;
        self.look_up(&format!("{path}.across"), |names| names.compartment(across));
        let fixed = self.names.fixed.get_index_of(across);
        if fixed == Some(0) {
            self.flag(
                &format!("{path}.across"),
                format!("`{across}` is the root, so nothing lies across its membrane"),
            );
        }
        if *per_area && (fixed.is_some() || self.names.organelles.contains(across)) {
            self.flag(
                &format!("{path}.per_area"),
                "`per_area` is for a flow across a kind: only cells have a perimeter",
            );
        }
        let mut participants = Vec::new();
        let mut takes_part = |species: usize, outside: bool, change: f64| {
            if change != 0.0 {
                participants.push(Participant { species, outside, change, order: (-change).max(0.0) });
            }
        };
        let (kinetics, rate) = match written {
            Flow::Passive { species, permeability, .. } => {
                if let Some(species) = self.ok(&format!("{path}.species"), self.names.one_species(species)) {
                    takes_part(species, true, -1.0);
                    takes_part(species, false, 1.0);
                }
                let dimension = Dimension::VOLUME.per(Dimension::TIME);
                (
                    Kinetics::Passive,
                    self.rate(&format!("{path}.permeability"), permeability, dimension, fixed.is_some()),
                )
            }
            Flow::Transport { moves, converts, rate, half_max, .. } => {
                let moves = self.by_species(&format!("{path}.moves"), moves, Dimension::NONE, COUNT);
                let converts = self.by_species(&format!("{path}.converts"), converts, Dimension::NONE, COUNT);
                for (species, (moved, converted)) in moves.into_iter().zip(converts).enumerate() {
                    takes_part(species, true, -moved);
                    takes_part(species, false, moved + converted);
                }
                let half_max = half_max
                    .as_ref()
                    .map(|half| self.quantity(&format!("{path}.half_max"), half, Dimension::ANY, Range::NOT_NEGATIVE));
                let kinetics = Kinetics::Transport { half_max: half_max.filter(|&half| half > 0.0) };
                (kinetics, self.rate(&format!("{path}.rate"), rate, Dimension::ANY, fixed.is_some()))
            }
        };
        let at = at.as_ref().and_then(|owner| self.ok(&format!("{path}.at"), self.names.owner(owner)));
        let reaches_field = participants.iter().any(|p| !p.outside && self.names.field_of_species(p.species).is_some());
        if at.is_some() && !(fixed == Some(lattice) && reaches_field) {
            self.flag(
                &format!("{path}.at"),
                "`at` is for a flow of a field's species across the lattice's compartment",
            );
        }
        let title = format!("the flow across `{across}` ({path})");
        Process { title, places: Some(vec![across.clone()]), kinetics, participants, rate, per_area: *per_area, at }
    }

    pub(super) fn reaction(&mut self, path: &str, written: &syntax::Reaction) -> Process {
        for (index, place) in written.inside.iter().flatten().enumerate() {
            self.look_up(&format!("{path}.inside.{index}"), |names| names.compartment(place));
        }
        if written.inside.as_ref().is_some_and(Vec::is_empty) {
            self.flag(&format!("{path}.inside"), "`inside` names no compartment; leave it out to mean all of them");
        }
        if written.reactants.is_empty() && written.products.is_empty() {
            self.flag(path, "a reaction needs `reactants` or `products`");
        }
        let reactants =
            self.by_species(&format!("{path}.reactants"), &written.reactants, Dimension::NONE, Range(0.0, 100.0));
        let products =
            self.by_species(&format!("{path}.products"), &written.products, Dimension::NONE, Range(0.0, COUNT.1));
        // At any other order the rate has a concentration in it.
        let dimension = if reactants.iter().sum::<f64>() == 1.0 { Dimension::RATE } else { Dimension::ANY };
        let involved = reactants.into_iter().zip(products).enumerate().filter(|(_, counts)| *counts != (0.0, 0.0));
        let participants = involved.map(|(species, (used, made))| Participant {
            species,
            outside: false,
            change: made - used,
            order: used,
        });
        let side = |counts: &Numbers| {
            counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(" + ")
        };
        let equation = format!("{} -> {}", side(&written.reactants), side(&written.products));
        let in_fixed =
            written.inside.as_ref().is_none_or(|places| places.iter().any(|place| self.names.fixed.contains(place)));
        Process {
            title: format!("the reaction `{}` ({path})", written.name.as_deref().unwrap_or(equation.trim())),
            places: written.inside.clone(),
            kinetics: Kinetics::MassAction,
            participants: participants.collect(),
            rate: self.rate(&format!("{path}.rate"), &written.rate, dimension, in_fixed),
            per_area: false,
            at: None,
        }
    }
}
