//! Edits of one kind: of one number where that is enough, or else of one field, or else of the whole kind.

use super::Editor;
use crate::check::Checker;
use crate::check::rules::target;
use crate::model::Kind;
use crate::model::parameter::{Group, Parameter};
use crate::model::rule::Response;
use crate::syntax::{self, KindReader};

impl Checker<'_> {
    fn unsettled_kind(&mut self, path: &str, written: &syntax::Kind, index: usize) -> Kind {
        self.declare_customs(&self.names.kinds[index].clone(), written);
        let kind = self.kind(path, written, index);
        let distributions = self.distributions(path, &written.distributions);
        Kind { distributions, rules: self.rules(path, &written.rules), ..kind }
    }
}

impl Editor<'_> {
    /// `keys` begin with the kind's path.
    pub(super) fn kind(&mut self, index: usize, keys: &[&str]) -> Option<()> {
        // What these give to other kinds, and to other values, is left to the check of the whole scene.
        let is_shared = matches!(keys.get(2), None | Some(&"adhesion" | &"frozen"));
        if keys.get(2) == Some(&"internal_adhesion")
            || (is_shared && self.model.kinds.iter().any(Kind::borrows_a_value))
        {
            return None;
        }
        if self.number(index, keys).is_some() || self.rule(index, keys).is_some() {
            return Some(());
        }
        let mut kind = if keys.len() > 2 { self.with_field(index, keys)? } else { self.whole_kind(index, keys)? };
        let old = &self.model.kinds[index];
        let internal = |kind: &Kind| kind.values_written_of(Group::InternalAdhesion).count();
        if !kind.has_organelles_of(old)
            || kind.parts != old.parts
            || (keys.len() == 2 && internal(&kind) + internal(old) > 0)
        {
            return None;
        }
        let has_new_contacts = kind.written.adhesion != old.written.adhesion || kind.frozen != old.frozen;
        let contacts = if has_new_contacts { self.contact_energies(index, &kind)? } else { Vec::new() };
        self.checked(|checker, model| checker.settle(index, &mut kind, model.fate_mode, model.temperature))?;
        if is_shared && kind.borrows_a_value() {
            return None;
        }
        self.changes.compare_kind(index, &self.model.kinds[index], &kind);
        self.model.kinds[index] = kind;
        for (owner, energy) in contacts.into_iter().enumerate() {
            self.write_contact(index, owner, energy);
        }
        Some(())
    }

    fn write(&mut self, index: usize, parameter: Parameter, value: f64) {
        let kind = &mut self.model.kinds[index];
        kind.written.values.insert(parameter, value);
        if kind.values.insert(parameter, value) != Some(value) {
            self.changes.note_value(index, parameter, true);
        }
    }

    fn write_contact(&mut self, index: usize, owner: usize, energy: f64) {
        self.write(index, Group::Adhesion.key(owner as u32), energy);
        if owner > 0 {
            self.write(owner - 1, Group::Adhesion.key(index as u32 + 1), energy);
        }
    }

    /// A number on which nothing else depends.
    fn number(&mut self, index: usize, keys: &[&str]) -> Option<()> {
        let parameter = Parameter::find(&keys[2..].join("."), &self.checker.names)?;
        let was_written = self.model.kinds[index].written.values.contains_key(&parameter);
        // The text has a list where the path has an axis.
        let axis = parameter.key.to_string();
        let written: f64 = match parameter.group {
            Group::Drive => self.text.read(&[keys[0], keys[1], keys[2], &axis])?,
            _ => self.text.read(keys)?,
        };
        let value = parameter.range().check("", written).ok()?;
        match parameter.group {
            Group::Custom => self.checked(|checker, _| checker.declare_custom(keys[1], keys[3]))?,
            Group::Fates => return None,
            _ if !was_written => return None,
            Group::Adhesion => {
                let owner = parameter.key as usize;
                self.model.kinds[index].written.adhesion.get_or_insert_default().insert(keys[3].into(), written);
                let other = owner.checked_sub(1).and_then(|other| self.model.kinds[other].written.adhesion.as_mut());
                if let Some(mirror) = other.and_then(|adhesion| adhesion.get_mut(keys[1])) {
                    *mirror = written;
                }
                self.write_contact(index, owner, written);
                return Some(());
            }
            _ => {}
        }
        self.write(index, parameter, value);
        Some(())
    }

    /// An entry of `rules` that keeps its form and its parameter.
    fn rule(&mut self, index: usize, keys: &[&str]) -> Option<()> {
        let [_, _, "rules", place, ..] = *keys else { return None };
        let place: usize = place.parse().ok()?;
        let written: syntax::Rule = self.text.read(&keys[..4])?;
        let parameter = Parameter::find(target(&written), &self.checker.names)?;
        let position = self.model.kinds[index].rules.iter().position(|rule| rule.parameter == parameter)?;
        let path = keys[..4].join(".");
        let response = self.checked(|checker, _| checker.response(&path, place, &written, parameter))??;
        let rule = &mut self.model.kinds[index].rules[position];
        match (&mut rule.response, response) {
            (Response::Formula(old), Response::Formula(new)) if rule.written_at == place => *old = new,
            (Response::Hill(hills), Response::Hill(mut new)) => {
                *hills.iter_mut().find(|hill| hill.written_at == place)? = new.pop()?;
                rule.sort_hills();
            }
            _ => return None,
        }
        Some(())
    }

    /// The kind with one field as it is written now. It has yet to be settled.
    fn with_field(&mut self, index: usize, keys: &[&str]) -> Option<Kind> {
        let field = keys[2];
        let view = self.text.root.get(&keys[..2])?;
        // The usual colour depends on `frozen`.
        let fields = if matches!(field, "colour" | "frozen") { &["colour", "frozen"] } else { &keys[2..3] };
        let fields = fields.iter().copied().filter(|field| view.position(field).is_some());
        let written = self.text.read_fields("Kind", view, fields, KindReader(&self.checker.names.behaviours))?;
        let path = keys[..2].join(".");
        let part = self.checked(|checker, _| checker.unsettled_kind(&path, &written, index))?;
        let mut kind = self.model.kinds[index].clone();
        match field {
            "colour" | "frozen" => {
                kind.colour = part.colour;
                kind.frozen = part.frozen;
            }
            "connected" => kind.connected = part.connected,
            "organelles" => kind.organelles = part.organelles,
            "distributions" => kind.distributions = part.distributions,
            "rules" => kind.rules = part.rules,
            "triggers" => kind.triggers = part.triggers,
            "at_division" => kind.at_division = part.at_division,
            "on_becoming" => kind.on_becoming = part.on_becoming,
            "adhesion" => kind.written.adhesion = part.written.adhesion,
            _ => {
                let group = self.checker.names.behaviours.find(field)?;
                kind.written.values.retain(|parameter, _| parameter.group != group);
                kind.written.values.extend(part.written.values);
                if group == Group::Division {
                    kind.cut = part.cut;
                }
            }
        }
        Some(kind)
    }

    /// The kind as it is written now. It has yet to be settled.
    fn whole_kind(&mut self, index: usize, keys: &[&str]) -> Option<Kind> {
        let text = self.text.of(self.text.root.get(&keys[..2])?);
        let written = self.text.parse(&text, KindReader(&self.checker.names.behaviours))?;
        let path = keys[..2].join(".");
        let mut kind = self.checked(|checker, _| checker.unsettled_kind(&path, &written, index))?;
        let old = &self.model.kinds[index];
        kind.written.in_files = old.written.in_files.clone();
        kind.written.values.extend(old.values_written_of(Group::Adhesion));
        Some(kind)
    }

    /// Those of `kind` with each owner; none if the scene has no adhesion.
    fn contact_energies(&mut self, index: usize, kind: &Kind) -> Option<Vec<f64>> {
        let kinds = &self.model.kinds;
        let had_table = kinds[index].values_written_of(Group::Adhesion).next().is_some();
        let has_table =
            (0..kinds.len()).any(|other| if other == index { kind } else { &kinds[other] }.written.adhesion.is_some());
        if had_table != has_table {
            return None;
        }
        let owners = if has_table { kinds.len() + 1 } else { 0 };
        self.checked(|checker, model| {
            checker.adhesion_entries(index, kind);
            (0..owners).map(|owner| checker.contact_energy(index, kind, owner, &model.kinds)).collect()
        })
    }
}
