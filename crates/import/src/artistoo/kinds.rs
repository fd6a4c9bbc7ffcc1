//! Artistoo's cell kinds, from the constraints of its model. The first entry of each list is the medium's.

use std::collections::BTreeSet;

use morula_base::limits;
use morula_base::space::AXIS_NAMES;
use morula_scene::model::mechanics::Connected;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{ActMean, Kind, Number, Quantity, Rule};

use super::library::Constraint;
use super::reader::{Reader, Setting};
use super::script::Value;
use crate::draft::{Draft, constrain};
use crate::layout::number;
use crate::notes::Note;

/// Artistoo's pull goes with a copy's length, and ours only with its direction. This evens out the mean, in 2D and in 3D.
const PULL: [f64; 2] = [1.243, 1.466];
const PULL_NOTE: &str = "the pull is as strong on average, but here no stronger for a diagonal copy";

pub fn name(kind: usize) -> String {
    if kind == 0 { "medium".into() } else { format!("kind{kind}") }
}

pub struct Kinds<'a> {
    reader: &'a Reader<'a>,
    draft: &'a mut Draft,
    /// With the medium's first.
    kinds: Vec<Kind>,
    /// A list that has shown how many there are.
    measure: Option<Setting<'a>>,
}

impl<'a> Kinds<'a> {
    pub fn read(reader: &'a Reader<'a>, constraints: &[Constraint], draft: &'a mut Draft) -> Result<Kinds<'a>, String> {
        let mut kinds = Kinds { reader, draft, kinds: Vec::new(), measure: None };
        let mut classes = BTreeSet::new();
        for constraint in constraints {
            let place = reader.source.place(constraint.at);
            if !classes.insert(constraint.class) {
                kinds.draft.note(Note::LeftOut, place, format!("a second `{}`", constraint.class));
            } else if !kinds.constraint(constraint, &place)? {
                kinds.draft.note(Note::LeftOut, place, format!("the code's `{}`", constraint.class));
            }
        }
        Ok(kinds)
    }

    /// Gives the scene at least the kinds that are `seeded`.
    pub fn write(mut self, seeded: usize) -> Result<(), String> {
        match self.measure {
            Some(list) if seeded >= self.kinds.len() => {
                return Err(list.refusal(&format!("{} entries long: the medium's, then one for each kind", seeded + 1)));
            }
            Some(_) => {}
            None => self.kinds.resize(1 + seeded.min(limits::KINDS), Kind::default()),
        }
        self.draft.scene.kinds.extend((0..).map(name).zip(self.kinds).skip(1));
        Ok(())
    }

    /// A list with an entry for the medium and for each kind.
    fn by_kind(&mut self, conf: usize, key: &'static str) -> Result<Setting<'a>, String> {
        let list = self.reader.required(conf, key)?;
        let length = list.items()?.len();
        if self.measure.is_none() {
            if !(1..=limits::KINDS).contains(&length) {
                return Err(list.refusal(&format!("1 to {} entries long", limits::KINDS)));
            }
            self.measure = Some(list);
            self.kinds.resize(length, Kind::default());
        }
        if length != self.kinds.len() {
            return Err(
                list.refusal(&format!("{} entries long: the medium's, then one for each kind", self.kinds.len()))
            );
        }
        Ok(list)
    }

    /// Calls `write` with each kind and its two numbers.
    fn each(
        &mut self,
        conf: usize,
        keys: [&'static str; 2],
        write: impl Fn(&mut Kind, f64, f64),
    ) -> Result<(), String> {
        let first = self.by_kind(conf, keys[0])?.numbers()?;
        let second = self.by_kind(conf, keys[1])?.numbers()?;
        self.kinds.iter_mut().zip(first).zip(second).for_each(|((kind, a), b)| write(kind, a, b));
        Ok(())
    }

    fn flagged(&mut self, conf: usize, key: &'static str) -> Result<impl Iterator<Item = &mut Kind>, String> {
        let flags = self.by_kind(conf, key)?.numbers()?;
        Ok(self.kinds.iter_mut().zip(flags).filter(|(_, flag)| *flag != 0.0).map(|(kind, _)| kind))
    }

    /// Returns whether it has a counterpart.
    fn constraint(&mut self, &Constraint { class, conf, .. }: &Constraint, place: &str) -> Result<bool, String> {
        let mut difference = None;
        match class {
            "Adhesion" => self.adhesion(conf)?,
            "VolumeConstraint" => self.each(conf, ["V", "LAMBDA_V"], |kind, target, strength| {
                constrain(kind, Group::Volume, target, strength);
            })?,
            "PerimeterConstraint" => self.each(conf, ["P", "LAMBDA_P"], |kind, target, strength| {
                if strength != 0.0 {
                    constrain(kind, Group::Perimeter, target, strength);
                }
            })?,
            "ActivityConstraint" => self.activity(conf)?,
            "BarrierConstraint" => self.flagged(conf, "IS_BARRIER")?.for_each(|kind| kind.frozen = true),
            "LocalConnectivityConstraint" | "ConnectivityConstraint" => {
                self.flagged(conf, "CONNECTED")?.for_each(|kind| kind.connected = Connected::Corners);
                difference = (!class.starts_with("Local")).then_some("connectivity is a local rule");
            }
            "PreferredDirectionConstraint" => {
                self.pull(conf, ["LAMBDA_DIR", "DIR"], drive_along)?;
                difference = Some(PULL_NOTE);
            }
            "AttractionPointConstraint" => {
                self.pull(conf, ["LAMBDA_ATTRACTIONPOINT", "ATTRACTIONPOINT"], drive_towards)?;
                difference = Some(PULL_NOTE);
            }
            "PersistenceConstraint" => {
                self.persistence(conf)?;
                difference = Some("the heading follows an average of the cell's moves, with about the same memory");
            }
            "BorderConstraint" if !self.reader.script.library.seeds.border.is_empty() => {
                self.reader.get(Some(conf), "BARRIER_VOXELS");
                difference =
                    Some("the border is a frozen kind with the medium's adhesion, which takes no sites from cells");
            }
            _ => return Ok(false),
        }
        difference.into_iter().for_each(|why| self.draft.note(Note::Differs, place.into(), why));
        Ok(true)
    }

    fn adhesion(&mut self, conf: usize) -> Result<(), String> {
        let matrix = self.by_kind(conf, "J")?;
        let rows = matrix.items()?.into_iter().map(Setting::numbers).collect::<Result<Vec<_>, _>>()?;
        if rows.iter().any(|row| row.len() != rows.len()) {
            return Err(matrix.refusal("a square matrix"));
        }
        for (index, row) in matrix.items()?.into_iter().enumerate().skip(1) {
            if row.items()?.iter().any(|energy| energy.number().is_err()) {
                let why = "an energy of `NaN` is 0 here; in Artistoo it forbids every copy at such a contact";
                self.draft.note(Note::Differs, matrix.place(), why);
            }
            for (other, mirrored) in rows.iter().map(|row| row[index]).enumerate().take(index + 1) {
                if rows[index][other] != mirrored {
                    let why = format!("J is not symmetric for {index} and {other}: their mean is used");
                    self.draft.note(Note::Differs, matrix.place(), why);
                }
                self.kinds[index].set(Group::Adhesion, &name(other), (rows[index][other] + mirrored) / 2.0);
            }
        }
        Ok(())
    }

    fn activity(&mut self, conf: usize) -> Result<(), String> {
        if let Some(mean) = self.reader.get(Some(conf), "ACT_MEAN") {
            self.draft.scene.act_mean = match mean.value {
                Value::Text(text) if text.eq_ignore_ascii_case("geometric") => ActMean::Geometric,
                Value::Text(text) if text.eq_ignore_ascii_case("arithmetic") => ActMean::Arithmetic,
                _ => return Err(mean.refusal("\"geometric\" or \"arithmetic\"")),
            };
        }
        self.each(conf, ["MAX_ACT", "LAMBDA_ACT"], |kind, max, strength| {
            if max != 0.0 {
                kind.set(Group::Act, "max", max);
                kind.set(Group::Act, "strength", strength);
            }
        })
    }

    fn pull_factor(&self) -> f64 {
        PULL[usize::from(self.draft.size().len() == 3)]
    }

    /// `keys` name the strengths and the vectors.
    fn pull(&mut self, conf: usize, keys: [&'static str; 2], write: fn(&mut Kind, f64, &[f64])) -> Result<(), String> {
        let strengths = self.by_kind(conf, keys[0])?.numbers()?;
        let vectors = self.by_kind(conf, keys[1])?.items()?;
        let factor = self.pull_factor();
        for ((kind, strength), vector) in self.kinds.iter_mut().zip(strengths).zip(vectors) {
            let numbers = vector.numbers()?;
            if numbers.len() != self.draft.size().len() {
                return Err(vector.refusal("a list of vectors, with a number for each axis"));
            }
            if strength != 0.0 {
                write(kind, factor * strength, &numbers);
            }
        }
        Ok(())
    }

    /// Artistoo's heading turns by `1 - PERSIST` towards the move of the last `DELTA_T` steps.
    fn persistence(&mut self, conf: usize) -> Result<(), String> {
        let strengths = self.by_kind(conf, "LAMBDA_DIR")?.numbers()?;
        let kept = self.by_kind(conf, "PERSIST")?.numbers()?;
        let windows = self.reader.get(Some(conf), "DELTA_T").map_or(Ok(Vec::new()), Setting::numbers)?;
        let factor = self.pull_factor();
        for (index, kind) in self.kinds.iter_mut().enumerate().filter(|(index, _)| strengths[*index] != 0.0) {
            let window = windows.get(index).copied().filter(|&window| window != 0.0).unwrap_or(10.0);
            // A heading that never turns is never given its strength there.
            let strength = if kept[index] < 1.0 { strengths[index] } else { 1.0 };
            kind.set(Group::Persistence, "strength", factor * strength);
            kind.set(Group::Persistence, "memory", window / 2.0 + kept[index] / (1.0 - kept[index]).max(1e-9));
        }
        Ok(())
    }
}

fn drive_along(kind: &mut Kind, strength: f64, direction: &[f64]) {
    kind.drive = Some(direction.iter().map(|part| Number::from(strength * part)).collect());
}

/// It adds to any drive that the kind has.
fn drive_towards(kind: &mut Kind, strength: f64, point: &[f64]) {
    let offset = |(axis, at): (&&str, &f64)| format!("({} - centre.{axis})", number(*at));
    let offsets = Vec::from_iter(AXIS_NAMES.iter().zip(point).map(offset));
    let distance = format!("sqrt({}^2 + 1e-9)", offsets.join("^2 + "));
    for (axis, offset) in AXIS_NAMES.iter().zip(&offsets) {
        let value = Quantity::Formula(format!("drive.{axis} + {} * {offset} / {distance}", number(strength)));
        kind.rules.push(Rule::Formula { parameter: format!("drive.{axis}"), value });
    }
}

pub fn colours(list: Setting, draft: &mut Draft) {
    for (kind, colour) in draft.scene.kinds.values_mut().zip(list.items().unwrap_or_default()) {
        let Value::Text(colour) = colour.value else { continue };
        let digits = colour.trim_start_matches('#');
        // Black cells would not show on the dark background.
        if digits.len() == 6 && digits != "000000" && digits.chars().all(|c| c.is_ascii_hexdigit()) {
            kind.colour = Some(format!("#{digits}"));
        }
    }
}
