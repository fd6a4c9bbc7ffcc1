//! Parameters: from a path such as `volume.target` to an id, and back.

use morula_base::space::AXIS_NAMES;

use super::KindIndex;
use super::behaviour::{Dimension, Keys, Member};
pub use super::group::Group;
use super::names::{Names, unknown};

/// The keys of one field's chemotaxis start at `field * PER_FIELD`; a weight's key adds the other owner.
pub mod chemotaxis {
    pub const PER_FIELD: u32 = 512;
    pub const STRENGTH: u32 = 0;
    pub const SATURATION: u32 = 1;
    pub const GAINING: u32 = 128;
    pub const LOSING: u32 = 256;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parameter {
    pub group: Group,
    pub key: u32,
}

pub const VOLUME_TARGET: Parameter = Group::Volume.key(0);
pub const PERIMETER_TARGET: Parameter = Group::Perimeter.key(0);
pub const TEMPERATURE: Parameter = Group::Temperature.key(0);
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
#[derive(Clone, Copy, Debug, PartialEq)]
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

impl std::fmt::Display for Range {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Range::ANY => f.write_str("any"),
            Range(low, f64::INFINITY) => write!(f, "{} or more", Digits(low)),
            Range(f64::NEG_INFINITY, high) => write!(f, "{} or less", Digits(high)),
            Range(low, high) if low <= -1e6 => write!(f, "{low:e} to {high:e}"),
            Range(low, high) => write!(f, "{} to {}", Digits(low), Digits(high)),
        }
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
    /// Its declaration.
    fn member(self) -> &'static Member {
        let behaviour = self.group.behaviour();
        let index = match behaviour.keys {
            Keys::Members | Keys::Axes => self.key as usize,
            Keys::Chemotaxis => match self.key % chemotaxis::PER_FIELD {
                chemotaxis::STRENGTH => 0,
                chemotaxis::SATURATION => 1,
                chemotaxis::GAINING..chemotaxis::LOSING => 2,
                _ => 3,
            },
            _ => 0,
        };
        &behaviour.members()[index]
    }

    /// The value if none is written. Infinity stands for "no limit" and "at once".
    pub fn default(self) -> f64 {
        self.member().default
    }

    pub fn help(self) -> &'static str {
        self.member().help()
    }

    pub fn range(self) -> Range {
        self.member().range
    }

    pub fn dimension(self) -> Dimension {
        self.member().dimension
    }

    /// Checks a value, and builds the path only if there is something to report.
    pub fn check(self, value: f64, names: &Names) -> Result<f64, String> {
        self.range().check("", value).or_else(|_| self.range().check(&self.path(names), value))
    }

    /// Reads a path. Any plain name may follow `custom.`.
    pub fn parse(path: &str, names: &Names) -> Result<Parameter, String> {
        Self::find(path, names).ok_or_else(|| unknown("parameter", path, Self::all_paths(names)))
    }

    /// The same, for a rule, an equation or an assignment.
    pub fn parse_changeable(path: &str, names: &Names) -> Result<Parameter, String> {
        match Self::parse(path, names)? {
            Parameter { group: Group::FirstContents, .. } => {
                Err(format!("`{path}` is only what a cell is placed with; reactions and flows change it afterwards"))
            }
            parameter => Ok(parameter),
        }
    }

    pub fn find(path: &str, names: &Names) -> Option<Parameter> {
        let Some((group, rest)) = path.split_once('.') else {
            return names
                .behaviours
                .find(path)
                .filter(|group| group.behaviour().keys == Keys::Single)
                .map(|group| group.key(0));
        };
        let group = names.behaviours.find(group)?;
        let kind = |name: &str| names.kinds.get_index_of(name.trim()).map(|index| index as KindIndex);
        let owner = |name: &str| if name == "medium" { Some(0) } else { kind(name).map(|kind| u32::from(kind) + 1) };
        let key = match group.behaviour().keys {
            Keys::Members => group.fixed_members().iter().position(|member| member.name() == rest)? as u32,
            Keys::Axes => (0..names.axes).find(|&axis| rest == AXIS_NAMES[axis] || rest == axis.to_string())? as u32,
            Keys::Single => return None,
            Keys::Owners => owner(rest)?,
            Keys::Kinds => kind(rest)?.into(),
            Keys::Pairs => {
                let (a, b) = rest.split_once('/')?;
                pair_key(kind(a)?, kind(b)?)
            }
            Keys::Fields => names.fields.get_index_of(rest)? as u32,
            Keys::Species => names.species.get_index_of(rest)? as u32,
            Keys::Custom if rest.is_empty() || rest.contains(['.', '/']) => return None,
            Keys::Custom => custom_key(rest),
            Keys::Chemotaxis => {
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
        };
        Some(group.key(key))
    }

    /// Whether `names` has everything that the key refers to.
    pub fn fits(self, names: &Names) -> bool {
        let key = self.key as usize;
        let kinds = names.kinds.len();
        match self.group.behaviour().keys {
            Keys::Members | Keys::Axes => key < self.group.fixed_members().len(),
            Keys::Single => key == 0,
            Keys::Owners => key <= kinds,
            Keys::Kinds => key < kinds,
            Keys::Pairs => key >> 8 <= key & 0xff && key & 0xff < kinds,
            Keys::Fields => key < names.fields.len(),
            Keys::Species => key < names.species.len(),
            Keys::Custom => true,
            Keys::Chemotaxis => {
                let member = self.key % chemotaxis::PER_FIELD;
                let weight = (chemotaxis::GAINING..chemotaxis::LOSING + 128).contains(&member) && key % 128 <= kinds;
                key / (chemotaxis::PER_FIELD as usize) < names.fields.len() && (member < 2 || weight)
            }
        }
    }

    pub fn path(self, names: &Names) -> String {
        let key = self.key as usize;
        let rest = match self.group.behaviour().keys {
            Keys::Members | Keys::Axes => self.member().name().into(),
            Keys::Single => return self.group.name().into(),
            Keys::Owners => names.owner_name(key).into(),
            Keys::Kinds => names.kinds[key].clone(),
            Keys::Pairs => pair_of(self.key).map(|kind| names.kind_name(kind)).join("/"),
            Keys::Fields => names.fields[key].clone(),
            Keys::Species => names.species[key].clone(),
            Keys::Custom => names.custom.iter().find(|name| custom_key(name) == self.key).cloned().unwrap_or_default(),
            Keys::Chemotaxis => {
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
        };
        format!("{}.{rest}", self.group.name())
    }

    pub fn all_paths(names: &Names) -> Vec<String> {
        let mut paths = Vec::new();
        for group in names.behaviours.all() {
            let keys = match group.behaviour().keys {
                Keys::Custom => {
                    paths.extend(names.custom.iter().map(|name| format!("{}.{name}", group.name())));
                    continue;
                }
                Keys::Members => group.fixed_members().len(),
                Keys::Single => 1,
                Keys::Axes => names.axes,
                Keys::Owners | Keys::Kinds => names.kinds.len() + 1,
                Keys::Pairs => names.kinds.len() << 8,
                Keys::Fields => names.fields.len(),
                Keys::Species => names.species.len(),
                Keys::Chemotaxis => names.fields.len() * chemotaxis::PER_FIELD as usize,
            };
            let parameters = (0..keys as u32).map(|key| group.key(key));
            paths.extend(parameters.filter(|parameter| parameter.fits(names)).map(|parameter| parameter.path(names)));
        }
        paths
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
        assert_eq!(paths.len(), 17 + 3 + 3 + 2 + 1 + 8 + 4 + 1 + 2);
        for path in paths {
            assert_eq!(Parameter::parse(&path, &names).unwrap().path(&names), path);
        }
        assert_eq!(Parameter::parse("fates.T cell/a", &names), Parameter::parse("fates.a/T cell", &names));
        assert!(Parameter::parse("act.mx", &names).unwrap_err().contains("`act.max`"));
    }
}
