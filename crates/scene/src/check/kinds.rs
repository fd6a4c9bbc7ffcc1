//! Kinds and their parameters.

use morula_base::vector;

use super::Checker;
use crate::model::behaviour::Keys;
use crate::model::fates::FateMode;
use crate::model::parameter::{Group, Parameter, VOLUME_TARGET};
use crate::model::placement::Placement;
use crate::model::{Action, Appointment, Cut, Kind, KindIndex};
use crate::syntax;

const PALETTE: [u32; 10] =
    [0x3f88c5, 0xf2a541, 0xd1495b, 0x5fad56, 0x9b6bcc, 0x2ec4b6, 0xe883b5, 0xa9825a, 0xb5c334, 0x8d99ae];

impl Checker<'_> {
    pub(super) fn kinds(
        &mut self,
        scene: &syntax::Scene,
        cells: &[Placement],
        timeline: &[Appointment],
        mode: FateMode,
    ) -> Vec<Kind> {
        let mut kinds: Vec<Kind> = scene
            .kinds
            .iter()
            .enumerate()
            .map(|(index, (name, kind))| self.kind(&format!("kinds.{name}"), kind, index))
            .collect();
        self.adhesion(scene, &mut kinds);
        let later = timeline.iter().flat_map(|appointment| &appointment.actions).flat_map(|action| match action {
            Action::Place { cells } => cells.as_slice(),
            _ => &[],
        });
        let mut in_files = std::collections::BTreeSet::new();
        for cell in cells.iter().chain(later).flat_map(Placement::listed) {
            in_files.extend(cell.values.iter().map(|value| (usize::from(cell.kind), value.0)));
        }
        for &(kind, parameter) in &in_files {
            kinds[kind].adopt(parameter);
        }
        for (index, (kind, (name, written))) in kinds.iter_mut().zip(&scene.kinds).enumerate() {
            let path = format!("kinds.{name}");
            self.distributions(&path, &written.distributions, kind);
            self.rules(&path, &written.rules, kind, |parameter| in_files.contains(&(index, parameter)));
            if kind.values_of(Group::Growth).next().is_some() {
                kind.adopt(VOLUME_TARGET);
            }
            let varies = |parameter: Parameter| {
                kind.is_ruled(parameter)
                    || kind.distributions.iter().any(|d| d.parameter == parameter)
                    || in_files.contains(&(index, parameter))
            };
            let settled = kind.values_of(Group::Fates).filter(|&(key, _)| !varies(Group::Fates.key(key)));
            self.ok(&format!("{path}.fates"), mode.chances(index as KindIndex, settled, &self.names));
        }
        kinds
    }

    /// Sets one of the kind's numbers. `name` is its path within the kind.
    fn value(&mut self, kind: &mut Kind, path: &str, name: &str, value: f64) {
        let place = format!("{path}.{name}");
        let Some(parameter) = self.ok(&place, self.parameter_of_kind(name)) else { return };
        let repeated = parameter.group == Group::Fates && kind.values.contains_key(&parameter);
        if repeated {
            self.flag(
                &place,
                format!("`{name}` is the pair `{}` again: the order means nothing", parameter.path(&self.names)),
            );
        }
        kind.adopt(parameter);
        if let Some(value) = self.ok(&place, parameter.range().check(name, value)) {
            kind.values.insert(parameter, value);
        }
    }

    /// Like [`Parameter::parse`], but it blames the kind or the field in a map's key.
    fn parameter_of_kind(&self, name: &str) -> Result<Parameter, String> {
        let (group, key) = name.split_once('.').unwrap_or((name, ""));
        match self.names.behaviours.find(group).map(|group| group.behaviour().keys) {
            Some(Keys::Pairs) => {
                let (a, b) =
                    key.split_once('/').ok_or_else(|| format!("a fate is a pair of kinds, as in `{key}/{key}`"))?;
                self.names.kind(a.trim())?;
                self.names.kind(b.trim())?;
            }
            Some(Keys::Kinds) => _ = self.names.kind(key)?,
            Some(Keys::Fields) => _ = self.names.field(key)?,
            _ => {}
        }
        Parameter::parse(name, &self.names)
    }

    fn kind(&mut self, path: &str, written: &syntax::Kind, index: usize) -> Kind {
        let mut kind = Kind { frozen: written.frozen, connected: written.connected, ..Kind::default() };
        kind.colour = self.colour(path, written, index);
        // Adhesion is one table for all kinds.
        for (&group, numbers) in written.behaviours.iter().filter(|entry| *entry.0 != Group::Adhesion) {
            if !group.fixed_members().is_empty() {
                kind.adopt(group.key(0));
            }
            for (key, &value) in numbers {
                self.value(&mut kind, path, &format!("{}.{key}", group.name()), value);
            }
        }
        if let Some(drive) = &written.drive {
            kind.values
                .extend((0..).map(|key| Group::Drive.key(key)).zip(self.vector(&format!("{path}.drive"), drive)));
        }
        for (field, chemotaxis) in &written.chemotaxis {
            self.chemotaxis(&mut kind, path, field, chemotaxis);
        }
        kind.cut = self.cut(&format!("{path}.division.cut"), &written.cut);
        kind.contents = self.contents(path, &written.contents);
        self.organelles(path, &written.organelles, None, 1, &mut kind.organelles);
        kind
    }

    fn chemotaxis(&mut self, kind: &mut Kind, path: &str, field: &str, written: &syntax::Chemotaxis) {
        let name = format!("chemotaxis.{field}");
        if self.ok(&format!("{path}.{name}"), self.names.field(field)).is_none() {
            return;
        }
        self.value(kind, path, &format!("{name}.strength"), written.strength);
        self.value(kind, path, &format!("{name}.saturation"), written.saturation);
        for (side, weights) in [("gaining", &written.gaining), ("losing", &written.losing)] {
            for other in weights.keys().filter(|other| *other != "*") {
                self.ok(&format!("{path}.{name}.{side}.{other}"), self.names.owner(other));
            }
            for other in self.names.owners().map(String::from).collect::<Vec<_>>() {
                if let Some(&weight) = weights.get(&other).or(weights.get("*")) {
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
                let normal =
                    vector::unit(self.vector(path, normal)).ok_or_else(|| "a cut's normal cannot be zero".into());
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
