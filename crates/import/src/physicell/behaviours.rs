//! The numbers of a definition, which PhysiCell calls behaviours, and their names in rules, draws and columns.

use indexmap::IndexMap;

use super::Model;
use super::cycle::Phase;
use crate::draft::Draft;
use crate::notes::Note;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Apoptosis,
    Necrosis,
}

impl Cause {
    pub const ALL: [Cause; 2] = [Cause::Apoptosis, Cause::Necrosis];

    pub fn name(self) -> &'static str {
        ["apoptosis", "necrosis"][self as usize]
    }

    pub fn adjective(self) -> &'static str {
        ["apoptotic", "necrotic"][self as usize]
    }

    /// 8.6 hours, and 60 days.
    pub fn usual_clearance(self) -> Phase {
        Phase::timer([516.0, 86400.0][self as usize])
    }
}

/// An index is that of a substrate, a phase, a definition or a custom value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    Volume,
    Secretion(usize),
    SecretionTarget(usize),
    Uptake(usize),
    Export(usize),
    Exit(usize),
    /// The daughters' definitions, the lower first.
    Fate(usize, usize),
    /// That of the daughter which does not keep the mother's definition.
    Asymmetric(usize),
    Death(Cause),
    Transform(usize),
    Speed,
    Bias,
    PersistenceTime,
    Sensitivity(usize),
    Adhesion,
    Repulsion,
    Affinity(usize),
    EatDead(Cause),
    Eat(usize),
    Fuse(usize),
    Attack(usize),
    Immunogenicity(usize),
    AttackDamage,
    AttackDuration,
    DamageRate,
    RepairRate,
    Custom(usize),
}

use Behaviour::*;

impl Behaviour {
    pub fn fate(a: usize, b: usize) -> Behaviour {
        Fate(a.min(b), a.max(b))
    }

    /// What PhysiCell starts from.
    pub fn usual(self) -> f64 {
        match self {
            Volume => 2494.0,
            Death(Cause::Apoptosis) => 0.00319 / 60.0,
            Adhesion => 0.4,
            Repulsion => 10.0,
            AttackDuration => 30.0,
            Speed | PersistenceTime | Affinity(_) | Immunogenicity(_) | AttackDamage => 1.0,
            _ => 0.0,
        }
    }

    /// Whether a definition takes it from the first one, if it names no parent.
    pub fn is_passed_on_unasked(self) -> bool {
        let is_interaction = matches!(self, EatDead(_) | Eat(_) | Fuse(_) | Attack(_) | AttackDamage);
        let is_change_of_type = matches!(self, Transform(_) | Fate(..) | Asymmetric(_));
        !(self.is_exchange() || is_interaction || is_change_of_type || matches!(self, Sensitivity(_)))
    }

    pub fn is_exchange(self) -> bool {
        matches!(self, Secretion(_) | SecretionTarget(_) | Uptake(_) | Export(_))
    }

    /// Whether a dead cell still has it.
    pub fn outlasts_death(self) -> bool {
        self.is_exchange() || matches!(self, Custom(_))
    }

    pub fn can_be_negative(self) -> bool {
        matches!(self, Custom(_) | Sensitivity(_))
    }

    /// The value, or 0 with a note if it is negative and cannot be.
    pub fn admit(self, value: f64, place: impl FnOnce() -> String, draft: &mut Draft) -> f64 {
        if value >= 0.0 || self.can_be_negative() {
            return value;
        }
        draft.note(Note::Differs, place(), "a negative value counts as 0");
        0.0
    }

    /// Why it changes nothing to vary it, in a kind that has no place for it.
    pub fn why_idle(self) -> &'static str {
        match self {
            Fate(..) | Asymmetric(_) => "as in PhysiCell, it has no effect while asymmetric division is not enabled",
            Speed | Bias | PersistenceTime => "as in PhysiCell, it has no effect on cells that are not motile",
            Sensitivity(_) => "as in PhysiCell, it has no effect without motility, a bias and advanced chemotaxis",
            Adhesion | Repulsion | Affinity(_) => "adhesion follows the definitions' own values only",
            Immunogenicity(_) => "immunogenicity is always 1 here",
            _ => "it has no effect in this definition",
        }
    }
}

const PLAIN: &[(&str, Behaviour)] = &[
    ("cycle entry", Exit(0)),
    ("apoptosis", Death(Cause::Apoptosis)),
    ("necrosis", Death(Cause::Necrosis)),
    ("migration speed", Speed),
    ("migration bias", Bias),
    ("migration persistence time", PersistenceTime),
    ("cell-cell adhesion", Adhesion),
    ("cell-cell repulsion", Repulsion),
    ("attack damage rate", AttackDamage),
    ("attack duration", AttackDuration),
    ("damage rate", DamageRate),
    ("damage repair rate", RepairRate),
];

/// A name with `*` for a substrate or a definition, and what it means for the one with an index.
pub type Pattern<T> = (&'static str, fn(usize) -> T);

const OF_SUBSTRATE: &[Pattern<Behaviour>] = &[
    ("* secretion", Secretion),
    ("* secretion target", SecretionTarget),
    ("* secretion saturation density", SecretionTarget),
    ("* uptake", Uptake),
    ("* export", Export),
    ("chemotactic response to *", Sensitivity),
    ("chemotactic sensitivity to *", Sensitivity),
];

const OF_DEFINITION: &[Pattern<Behaviour>] = &[
    ("transform to *", Transform),
    ("transition to *", Transform),
    ("asymmetric division to *", Asymmetric),
    ("adhesive affinity to *", Affinity),
    ("phagocytose *", Eat),
    ("fuse to *", Fuse),
    ("attack *", Attack),
    ("immunogenicity to *", Immunogenicity),
];

/// Every spelling, with the usual one first.
pub struct Dictionary<T>(pub IndexMap<String, T>);

impl<T: Copy + PartialEq> Dictionary<T> {
    pub fn of(
        model: &Model,
        plain: &[(&str, T)],
        of_substrate: &[Pattern<T>],
        of_definition: &[Pattern<T>],
        custom: fn(usize) -> T,
    ) -> Self {
        let mut words = IndexMap::from_iter(plain.iter().map(|&(name, meaning)| (name.to_string(), meaning)));
        let mut add = |patterns: &[Pattern<T>], index: usize, name: &str| {
            words.extend(patterns.iter().map(|(pattern, meaning)| (pattern.replace('*', name), meaning(index))));
        };
        for (index, name) in model.substrates.iter().enumerate() {
            add(of_substrate, index, name);
        }
        for (index, (name, definition)) in model.names.iter().zip(&model.definitions).enumerate() {
            add(of_definition, index, name);
            add(of_definition, index, &format!("cell type {}", definition.id));
        }
        for (index, name) in model.custom.iter().enumerate() {
            add(&[("custom:*", custom), ("custom: *", custom)], index, name);
            add(&[("custom *", custom)], index, &index.to_string());
        }
        Dictionary(words)
    }

    /// PhysiCell knows no other letter case, but there is no doubt what is meant.
    pub fn meaning(&self, name: &str, place: &str, draft: &mut Draft) -> Option<T> {
        self.0.get(name).copied().or_else(|| {
            let (known, meaning) = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
            draft.note(
                Note::Differs,
                place.into(),
                format!("`{name}` is read as `{known}`, which PhysiCell does not do"),
            );
            Some(*meaning)
        })
    }

    pub fn name(&self, wanted: T) -> &str {
        self.0.iter().find(|(_, meaning)| **meaning == wanted).map_or("volume", |(name, _)| name)
    }
}

impl Dictionary<Behaviour> {
    /// What a name means for a definition. A name that means nothing here is noted.
    pub fn find(&self, name: &str, definition: usize, place: &str, draft: &mut Draft) -> Option<Behaviour> {
        match self.meaning(name, place, draft) {
            Some(Asymmetric(other)) => Some(Behaviour::fate(definition, other)),
            Some(behaviour) => Some(behaviour),
            None => {
                let why = format!("the behaviour `{name}` has no counterpart, or is not declared");
                draft.note(Note::LeftOut, place.into(), why);
                None
            }
        }
    }

    /// Draws and columns can also give the volume.
    pub fn find_initial(&self, name: &str, definition: usize, place: &str, draft: &mut Draft) -> Option<Behaviour> {
        if name.eq_ignore_ascii_case("volume") { Some(Volume) } else { self.find(name, definition, place, draft) }
    }
}

pub fn dictionary(model: &Model) -> Dictionary<Behaviour> {
    let Dictionary(mut words) = Dictionary::of(model, PLAIN, OF_SUBSTRATE, OF_DEFINITION, Custom);
    words.extend((0..6).map(|phase| (format!("exit from cycle phase {phase}"), Exit(phase))));
    for cause in Cause::ALL {
        let spellings = ["phagocytose * cell", "phagocytosis of * cell", "phagocytosis of * cells"];
        words.extend(spellings.map(|pattern| (pattern.replace('*', cause.adjective()), EatDead(cause))));
    }
    for (a, first) in model.names.iter().enumerate() {
        words.insert(format!("phagocytosis of {}", model.definitions[a].id), Eat(a));
        for (b, second) in model.names.iter().enumerate() {
            words.insert(format!("extended asymmetric division to {first} and {second}"), Behaviour::fate(a, b));
        }
    }
    Dictionary(words)
}
