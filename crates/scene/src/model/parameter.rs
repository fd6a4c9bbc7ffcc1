//! Parameter paths. One table maps a path such as `volume.target` to its id, its default and its range.

use morula_base::limits;
use morula_base::space::AXIS_NAMES;
use serde::{Deserialize, Serialize};

use super::KindIndex;
use super::names::{Names, unknown};

macro_rules! groups {
    ($($group:ident $name:literal [$($member:literal),*],)*) => {
        /// A behaviour's parameters, which one component holds. Checkpoints store the position: add at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Group { $($group,)* }

        impl Group {
            pub const ALL: &[Group] = &[$(Group::$group),*];

            pub fn name(self) -> &'static str {
                match self { $(Group::$group => $name,)* }
            }

            /// The fixed members; none for a group whose keys the scene names.
            pub fn members(self) -> &'static [&'static str] {
                match self { $(Group::$group => &[$($member),*],)* }
            }
        }
    };
}

groups! {
    Volume "volume" ["target", "strength"],
    Perimeter "perimeter" ["target", "strength"],
    Act "act" ["max", "strength"],
    Persistence "persistence" ["strength", "memory"],
    Drive "drive" ["x", "y", "z"],
    Growth "growth" ["rate", "limit"],
    Division "division" ["min_volume", "min_age", "rate"],
    Death "death" ["rate"],
    Adhesion "adhesion" [],
    Fates "fates" [],
    Transitions "transitions" [],
    Custom "custom" [],
    Chemotaxis "chemotaxis" [],
    Secretion "secretion" [],
    Uptake "uptake" [],
    Diffusion "diffusion" [],
    Decay "decay" [],
}

impl Group {
    pub const fn key(self, key: u32) -> Parameter {
        Parameter { group: self, key }
    }

    /// Whether the keys are fields' indices.
    pub fn is_by_field(self) -> bool {
        matches!(self, Group::Secretion | Group::Uptake | Group::Diffusion | Group::Decay)
    }
}

/// The keys of one field's chemotaxis start at `field * PER_FIELD`; a weight's key adds the other owner.
pub mod chemotaxis {
    pub const PER_FIELD: u32 = 512;
    pub const STRENGTH: u32 = 0;
    pub const SATURATION: u32 = 1;
    pub const GAINING: u32 = 128;
    pub const LOSING: u32 = 256;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Parameter {
    pub group: Group,
    pub key: u32,
}

pub const VOLUME_TARGET: Parameter = Group::Volume.key(0);
pub const PERIMETER_TARGET: Parameter = Group::Perimeter.key(0);
pub const DIVISION_RATE: Parameter = Group::Division.key(2);

/// The key of an unordered pair of kinds. Keys sort in the order of the kinds.
pub fn pair_key(a: KindIndex, b: KindIndex) -> u32 {
    u32::from(a.min(b)) << 8 | u32::from(a.max(b))
}

pub fn pair_of(key: u32) -> [KindIndex; 2] {
    [(key >> 8) as KindIndex, key as KindIndex]
}

/// Keyed by the name itself, so that adding one custom value during a run moves no other.
pub fn custom_key(name: &str) -> u32 {
    morula_base::random::key_of(name) as u32
}

/// Finite numbers between two bounds, both included.
#[derive(Clone, Copy, Debug)]
pub struct Range(pub f64, pub f64);

impl Range {
    pub const ANY: Range = Range(f64::NEG_INFINITY, f64::INFINITY);
    pub const NOT_NEGATIVE: Range = Range(0.0, f64::INFINITY);
    pub const POSITIVE: Range = Range(f64::MIN_POSITIVE, f64::INFINITY);

    pub fn check(self, name: &str, value: f64) -> Result<f64, String> {
        let wanted = match self {
            _ if !value.is_finite() => "a finite number".into(),
            Range(low, _) if value < low && low == f64::MIN_POSITIVE => "above 0".into(),
            Range(low, _) if value < low => format!("at least {low}"),
            Range(_, high) if value > high => format!("at most {high}"),
            _ => return Ok(value + 0.0),
        };
        Err(format!("`{name}` must be {wanted}, not {}", Digits(value)))
    }
}

/// A number with all its digits, and an exponent where that is shorter.
pub struct Digits(pub f64);

impl std::fmt::Display for Digits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plain = self.0 == 0.0 || (1e-5..1e16).contains(&self.0.abs());
        if plain { write!(f, "{}", self.0 + 0.0) } else { write!(f, "{:e}", self.0) }
    }
}

impl Parameter {
    /// The value if none is written. Infinity stands for "no limit" and "at once".
    pub fn default(self) -> f64 {
        use chemotaxis::{GAINING, LOSING, PER_FIELD};
        match (self.group, self.key) {
            (Group::Growth, 1) | (Group::Division, 2) => f64::INFINITY,
            (Group::Persistence, 1) => 1.0,
            (Group::Chemotaxis, key) if (GAINING..LOSING).contains(&(key % PER_FIELD)) => 1.0,
            _ => 0.0,
        }
    }

    pub fn range(self) -> Range {
        match (self.group, self.key) {
            (Group::Adhesion, _) => Range(-limits::ADHESION, limits::ADHESION),
            (Group::Drive | Group::Custom, _) => Range::ANY,
            (Group::Chemotaxis, key) if key % chemotaxis::PER_FIELD == chemotaxis::STRENGTH => Range::ANY,
            (Group::Act, 0) => Range(0.0, limits::ACTIVITY),
            _ => Range::NOT_NEGATIVE,
        }
    }

    /// Checks a value, and builds the path only if there is something to report.
    pub fn check(self, value: f64, names: &Names) -> Result<f64, String> {
        self.range().check("", value).or_else(|_| self.range().check(&self.path(names), value))
    }

    /// Reads a path. Any plain name may follow `custom.`.
    pub fn parse(path: &str, names: &Names) -> Result<Parameter, String> {
        Self::find(path, names).ok_or_else(|| unknown("parameter", path, Self::all_paths(names)))
    }

    pub fn find(path: &str, names: &Names) -> Option<Parameter> {
        let (group, rest) = path.split_once('.')?;
        let group = *Group::ALL.iter().find(|known| known.name() == group)?;
        let kind = |name: &str| names.kinds.get_index_of(name.trim()).map(|index| index as KindIndex);
        let owner = |name: &str| if name == "medium" { Some(0) } else { kind(name).map(|kind| u32::from(kind) + 1) };
        let key = match group {
            Group::Adhesion => owner(rest)?,
            Group::Fates => rest.split_once('/').and_then(|(a, b)| Some(pair_key(kind(a)?, kind(b)?)))?,
            Group::Transitions => kind(rest)?.into(),
            Group::Custom => (!rest.is_empty() && !rest.contains(['.', '/'])).then(|| custom_key(rest))?,
            Group::Drive => (0..names.axes).find(|&a| rest == AXIS_NAMES[a] || rest == a.to_string())? as u32,
            Group::Chemotaxis => {
                let (field, member) = rest.split_once('.')?;
                let member = match member.split_once('.') {
                    None if member == "strength" => chemotaxis::STRENGTH,
                    None if member == "saturation" => chemotaxis::SATURATION,
                    Some(("gaining", other)) => chemotaxis::GAINING + owner(other)?,
                    Some(("losing", other)) => chemotaxis::LOSING + owner(other)?,
                    _ => return None,
                };
                names.fields.get_index_of(field)? as u32 * chemotaxis::PER_FIELD + member
            }
            _ if group.is_by_field() => names.fields.get_index_of(rest)? as u32,
            _ => group.members().iter().position(|member| *member == rest)? as u32,
        };
        Some(group.key(key))
    }

    /// Whether `names` has everything that the key refers to.
    pub fn fits(self, names: &Names) -> bool {
        let (key, kinds) = (self.key as usize, names.kinds.len());
        match self.group {
            Group::Adhesion => key <= kinds,
            Group::Fates => key >> 8 <= key & 0xff && key & 0xff < kinds,
            Group::Transitions => key < kinds,
            Group::Custom => true,
            Group::Chemotaxis => {
                let member = self.key % chemotaxis::PER_FIELD;
                let weight = (chemotaxis::GAINING..chemotaxis::LOSING + 128).contains(&member) && key % 128 <= kinds;
                key / (chemotaxis::PER_FIELD as usize) < names.fields.len() && (member < 2 || weight)
            }
            group if group.is_by_field() => key < names.fields.len(),
            group => key < group.members().len(),
        }
    }

    pub fn path(self, names: &Names) -> String {
        let key = self.key as usize;
        let rest = match self.group {
            Group::Adhesion => names.owner_name(key).into(),
            Group::Fates => pair_of(self.key).map(|kind| names.kind_name(kind)).join("/"),
            Group::Transitions => names.kinds[key].clone(),
            Group::Custom => names.custom.iter().find(|name| custom_key(name) == self.key).cloned().unwrap_or_default(),
            Group::Chemotaxis => {
                let field = &names.fields[key / chemotaxis::PER_FIELD as usize];
                match self.key % chemotaxis::PER_FIELD {
                    chemotaxis::STRENGTH => format!("{field}.strength"),
                    chemotaxis::SATURATION => format!("{field}.saturation"),
                    chemotaxis::GAINING..chemotaxis::LOSING => {
                        format!("{field}.gaining.{}", names.owner_name(key % 128))
                    }
                    _ => format!("{field}.losing.{}", names.owner_name(key % 128)),
                }
            }
            group if group.is_by_field() => names.fields[key].clone(),
            group => group.members()[key].into(),
        };
        format!("{}.{rest}", self.group.name())
    }

    pub fn all_paths(names: &Names) -> Vec<String> {
        let keys = |group: Group| match group {
            Group::Custom => names.custom.iter().map(|name| custom_key(name)).collect(),
            Group::Drive => (0..names.axes as u32).collect(),
            Group::Fates => (0..names.kinds.len() as u32 * 256).collect(),
            Group::Chemotaxis => (0..names.fields.len() as u32 * chemotaxis::PER_FIELD).collect(),
            _ => (0..128).collect::<Vec<u32>>(),
        };
        let all = Group::ALL.iter().flat_map(|&group| keys(group).into_iter().map(move |key| group.key(key)));
        all.filter(|parameter| parameter.fits(names)).map(|parameter| parameter.path(names)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_reads_back_as_itself() {
        let set = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let names = Names {
            axes: 3,
            kinds: set(&["a", "T cell"]),
            fields: set(&["o2"]),
            custom: set(&["x"]),
            ..Names::default()
        };
        let paths = Parameter::all_paths(&names);
        assert_eq!(paths.len(), 17 + 3 + 3 + 2 + 1 + 8 + 4);
        for path in paths {
            assert_eq!(Parameter::parse(&path, &names).unwrap().path(&names), path);
        }
        assert_eq!(Parameter::parse("fates.T cell/a", &names), Parameter::parse("fates.a/T cell", &names));
        assert!(Parameter::parse("act.mx", &names).unwrap_err().contains("`act.max`"));
    }
}
