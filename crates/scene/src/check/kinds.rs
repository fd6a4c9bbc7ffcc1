//! Kinds and their parameters.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use morula_base::vector;

use super::Checker;
use crate::model::behaviour::{Dimension, Keys};
use crate::model::fates::FateMode;
use crate::model::mechanics::ordinary_value;
use crate::model::names::Names;
use crate::model::parameter::{Group, Parameter, VOLUME_TARGET};
use crate::model::placement::Placement;
use crate::model::{Cut, Kind, KindIndex};
use crate::syntax::{self, Number};

/// The first seven are Okabe and Ito's, which stay apart in every common form of colour blindness.
const PALETTE: [u32; 10] =
    [0x0072b2, 0xe69f00, 0xcc79a7, 0x009e73, 0x56b4e9, 0xd55e00, 0xf0e442, 0xdddddd, 0x882255, 0x8c6d31];

/// For each kind, the parameters that files give to its cells.
pub(super) type InFiles = BTreeMap<usize, BTreeSet<Parameter>>;

pub(super) fn in_files<'a>(placements: impl Iterator<Item = &'a Placement>) -> InFiles {
    let mut in_files = InFiles::new();
    for cell in placements.flat_map(Placement::listed) {
        in_files.entry(cell.kind.into()).or_default().extend(cell.values.iter().map(|value| value.0));
    }
    in_files
}

/// Adds the parameter, and the rest of its behaviour, unless they are there.
fn adopt(values: &mut BTreeMap<Parameter, f64>, parameter: Parameter) {
    let siblings = (0..parameter.group.fixed_members().len() as u32).map(|key| parameter.group.key(key));
    for parameter in siblings.chain([parameter]) {
        values.entry(parameter).or_insert(parameter.default());
    }
}

/// The parameters whose base value differs from cell to cell.
fn drawn(kind: &Kind) -> BTreeSet<Parameter> {
    kind.distributions.iter().map(|drawn| drawn.parameter).chain(kind.written.in_files.iter().copied()).collect()
}

/// The same, with those that rules and equations change.
fn varying(kind: &Kind) -> BTreeSet<Parameter> {
    let mut varying = drawn(kind);
    varying.extend(kind.rules.iter().map(|rule| rule.parameter));
    varying.extend(kind.equations.parameters().map(|(parameter, _)| parameter));
    varying
}

/// Like [`Parameter::parse`], but it blames the kind or the field in a map's key.
fn parameter_of_kind(name: &str, names: &Names) -> Result<Parameter, String> {
    let (group, key) = name.split_once('.').unwrap_or((name, ""));
    match names.behaviours.find(group).map(|group| group.behaviour().keys) {
        Some(Keys::Pairs) => {
            let (a, b) =
                key.split_once('/').ok_or_else(|| format!("a fate is a pair of kinds, as in `{key}/{key}`"))?;
            names.kind(a.trim())?;
            names.kind(b.trim())?;
        }
        Some(Keys::Kinds) => _ = names.kind(key)?,
        Some(Keys::Fields) => _ = names.field(key)?,
        Some(Keys::Species) => _ = names.one_species(key)?,
        _ => {}
    }
    Parameter::parse(name, names)
}

impl Checker<'_> {
    pub(super) fn kinds(
        &mut self,
        scene: &syntax::Scene,
        mut in_files: InFiles,
        mode: FateMode,
        temperature: f64,
    ) -> Vec<Kind> {
        let mut kinds = Vec::new();
        for (index, (name, written)) in scene.kinds.iter().enumerate() {
            kinds.push(self.kind(&format!("kinds.{name}"), written, index));
        }
        self.adhesion(&mut kinds);
        self.internal_adhesion(&mut kinds);
        self.nesting_of_parts(&mut kinds);
        for (index, (kind, (name, written))) in kinds.iter_mut().zip(&scene.kinds).enumerate() {
            let path = format!("kinds.{name}");
            kind.written.in_files = in_files.remove(&index).unwrap_or_default();
            kind.distributions = self.distributions(&path, &written.distributions);
            kind.rules = self.rules(&path, &written.rules);
            self.settle(index, kind, mode, temperature);
        }
        kinds
    }

    /// Gives the kind its values: those that it writes, and those that its files, distributions, rules and equations name.
    pub(super) fn settle(&mut self, index: usize, kind: &mut Kind, mode: FateMode, temperature: f64) {
        let drawn = drawn(kind);
        kind.values = kind.written.values.clone();
        for (&symbol, &value) in kind.equations.sbml.iter().flat_map(|symbols| &symbols.values) {
            kind.values.entry(symbol).or_insert(value);
        }
        for parameter in varying(kind) {
            let adhesion = |against| kind.values.get(&against).copied().unwrap_or(0.0);
            if let Some(value) = ordinary_value(parameter, temperature, adhesion) {
                kind.values.entry(parameter).or_insert(value);
            }
            adopt(&mut kind.values, parameter);
        }
        if kind.values_of(Group::Growth).next().is_some() {
            adopt(&mut kind.values, VOLUME_TARGET);
        }
        for rule in &kind.rules {
            if kind.values[&rule.parameter].is_infinite() && !drawn.contains(&rule.parameter) {
                self.rule_without_base(index, rule);
            }
        }
        self.equations_without_base(kind, &drawn);
        self.rehearse_sbml(index, kind, &drawn);
        self.fates(index, kind, mode);
    }

    pub(super) fn fates(&mut self, index: usize, kind: &Kind, mode: FateMode) {
        if kind.values_of(Group::Fates).next().is_none() {
            return;
        }
        let varying = varying(kind);
        let settled = kind.values_of(Group::Fates).filter(|&(key, _)| !varying.contains(&Group::Fates.key(key)));
        if let Err(cause) = mode.chances(index as KindIndex, settled, &self.names) {
            self.flag(&format!("kinds.{}.fates", self.names.kinds[index]), cause);
        }
    }

    /// Sets one of the kind's numbers. `name` is its path within the kind.
    fn value(&mut self, kind: &mut Kind, path: &str, name: &str, written: &Number) {
        let place = format!("{path}.{name}");
        let Some(parameter) = self.look_up(&place, |names| parameter_of_kind(name, names)) else { return };
        let repeated = parameter.group == Group::Fates && kind.written.values.contains_key(&parameter);
        if repeated {
            self.flag(
                &place,
                format!("`{name}` is the pair `{}` again: the order means nothing", parameter.path(&self.names)),
            );
        }
        adopt(&mut kind.written.values, parameter);
        if let Some(value) = self.evaluate(&place, written, parameter.dimension())
            && let Some(value) = self.ok(&place, parameter.range().check(name, value))
        {
            kind.written.values.insert(parameter, value);
        }
    }

    /// What the kind writes, but for its distributions and rules. It has no `values` until it is settled.
    pub(super) fn kind(&mut self, path: &str, written: &syntax::Kind, index: usize) -> Kind {
        let mut kind = Kind { frozen: written.frozen, connected: written.connected, ..Kind::default() };
        kind.colour = self.colour(path, written, index);
        // Adhesion is one table for all kinds.
        kind.written.adhesion = written.adhesion().map(|energies| self.energies(path, energies));
        for (&group, numbers) in written.behaviours.iter().filter(|entry| *entry.0 != Group::Adhesion) {
            if !group.fixed_members().is_empty() {
                adopt(&mut kind.written.values, group.key(0));
            }
            for (key, value) in numbers {
                let is_single = group.behaviour().keys == Keys::Single;
                let name = if is_single { group.name().into() } else { format!("{}.{key}", group.name()) };
                self.value(&mut kind, path, &name, value);
            }
        }
        if let Some(drive) = &written.drive {
            let drive = self.vector(&format!("{path}.drive"), drive, Dimension::NONE);
            kind.written.values.extend((0..).map(|key| Group::Drive.key(key)).zip(drive));
        }
        for (field, chemotaxis) in &written.chemotaxis {
            self.chemotaxis(&mut kind, path, field, chemotaxis);
        }
        kind.cut = self.cut(&format!("{path}.division.cut"), &written.cut);
        kind.parts = self.parts(path, &written.parts);
        let mut organelles = IndexMap::new();
        self.organelles(path, &written.organelles, None, 1, &mut organelles);
        kind.organelles = organelles.into_values().collect();
        kind.equations = self.equations_of_kind(path, written);
        kind.triggers = self.triggers(path, &written.triggers);
        kind.at_division = self.at_division(path, &written.at_division);
        kind.on_becoming = self.on_becoming(path, &written.on_becoming);
        kind
    }

    fn chemotaxis(&mut self, kind: &mut Kind, path: &str, field: &str, written: &syntax::Chemotaxis) {
        let name = format!("chemotaxis.{field}");
        if self.ok(&format!("{path}.{name}"), self.names.field(field)).is_none() {
            return;
        }
        self.value(kind, path, &format!("{name}.strength"), &written.strength);
        self.value(kind, path, &format!("{name}.saturation"), &written.saturation);
        for (side, weights) in [("gaining", &written.gaining), ("losing", &written.losing)] {
            for other in weights.keys().filter(|other| *other != "*") {
                self.ok(&format!("{path}.{name}.{side}.{other}"), self.names.owner(other));
            }
            for other in self.names.owners().map(String::from).collect::<Vec<_>>() {
                if let Some(weight) = weights.get(&other).or(weights.get("*")) {
                    self.value(kind, path, &format!("{name}.{side}.{other}"), weight);
                }
            }
        }
    }

    fn cut(&mut self, path: &str, written: &syntax::Cut) -> Cut {
        match written {
            syntax::Cut::AcrossLongAxis => Cut::AcrossLongAxis,
            syntax::Cut::AlongLongAxis => Cut::AlongLongAxis,
            syntax::Cut::Random => Cut::Random,
            syntax::Cut::Normal(normal) => {
                let normal = vector::unit(self.vector(path, normal, Dimension::ANY))
                    .ok_or_else(|| "a cut's normal cannot be zero".into());
                self.ok(path, normal).map_or(Cut::Random, Cut::Normal)
            }
        }
    }

    fn colour(&mut self, path: &str, written: &syntax::Kind, index: usize) -> [u8; 3] {
        // Past the palette's end its colours come again, a little changed.
        let usual =
            if written.frozen { 0x6b7280 } else { PALETTE[index % 10] ^ ((0x150b1d * (index / 10) as u32) & 0x3f3f3f) };
        let parsed = written.colour.as_ref().and_then(|text| {
            let digits = text
                .strip_prefix('#')
                .filter(|d| [3, 6].contains(&d.len()) && d.chars().all(|c| c.is_ascii_hexdigit()));
            let long = digits.map(|d| d.chars().flat_map(|c| std::iter::repeat_n(c, 6 / d.len())).collect::<String>());
            let colour = long.and_then(|long| u32::from_str_radix(&long, 16).ok());
            self.ok(
                &format!("{path}.colour"),
                colour.ok_or_else(|| format!("a colour is written as \"#d1495b\", not {text:?}")),
            )
        });
        let [_, red, green, blue] = parsed.unwrap_or(usual).to_be_bytes();
        [red, green, blue]
    }
}
