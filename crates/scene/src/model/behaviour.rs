//! How a behaviour and its parameters are declared.
//!
//! A kind's syntax, its checks, the paths of `--set`, columns, components, checkpoints and the manual's table all follow
//! from these declarations. Those of the first release stand in [`released_behaviours`](crate::released_behaviours).

use super::parameter::{Digits, Range};

/// A field of a kind that holds parameters, such as `volume: (target: 100, strength: 20)`.
#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    name: &'static str,
    help: &'static str,
    members: &'static [Member],
    pub(crate) keys: Keys,
    /// The name that RON allows before its bracket.
    pub(crate) struct_name: &'static str,
}

/// What follows the behaviour's name in a parameter's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    /// A member's name.
    Members,
    /// Nothing: the behaviour is one number.
    Single,
    /// An axis of the lattice. There is a member for each, and the scene has them as a list.
    Axes,
    /// The medium or a kind.
    Owners,
    Kinds,
    /// Two kinds in any order, as in `stem/progenitor`.
    Pairs,
    Fields,
    Species,
    /// Any name.
    Custom,
    /// A field and then a member, as [`super::parameter::chemotaxis`] numbers them.
    Chemotaxis,
}

impl Behaviour {
    /// A behaviour with fixed members, written as `name: (member: 1, other: 2)`.
    pub const fn new(name: &'static str, help: &'static str, members: &'static [Member]) -> Behaviour {
        Behaviour::with_keys(name, help, members, Keys::Members)
    }

    /// A behaviour with a number for each kind, written as `name: {"stem": 1}`.
    pub const fn by_kind(name: &'static str, help: &'static str, each: &'static Member) -> Behaviour {
        Behaviour::with_keys(name, help, std::slice::from_ref(each), Keys::Kinds)
    }

    /// A behaviour with a number for each field, written as `name: {"oxygen": 1}`.
    pub const fn by_field(name: &'static str, help: &'static str, each: &'static Member) -> Behaviour {
        Behaviour::with_keys(name, help, std::slice::from_ref(each), Keys::Fields)
    }

    pub(crate) const fn with_keys(
        name: &'static str,
        help: &'static str,
        members: &'static [Member],
        keys: Keys,
    ) -> Behaviour {
        Behaviour { name, help, members, keys, struct_name: "" }
    }

    /// Its field in a kind, with which its parameters' paths begin.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub const fn help(&self) -> &'static str {
        self.help.trim_ascii()
    }

    /// Its parameters. Where the scene names the keys, one member stands for them all.
    pub const fn members(&self) -> &'static [Member] {
        self.members
    }

    pub(crate) const fn named_in_ron(self, struct_name: &'static str) -> Behaviour {
        Behaviour { struct_name, ..self }
    }
}

/// One parameter of a [`Behaviour`].
#[derive(Clone, Copy, Debug)]
pub struct Member {
    name: &'static str,
    help: &'static str,
    pub(crate) default: f64,
    pub(crate) range: Range,
    pub(crate) dimension: Dimension,
}

impl Member {
    /// A parameter that takes any finite number, has no dimension, and is 0 unless it is written.
    pub const fn new(name: &'static str, help: &'static str) -> Member {
        Member { name, help, default: 0.0, range: Range::ANY, dimension: Dimension::NONE }
    }

    /// Its value where none is written. Infinity, which no scene can write, may stand for "no limit".
    #[must_use]
    pub const fn default(self, default: f64) -> Member {
        Member { default, ..self }
    }

    /// Refuses smaller values.
    #[must_use]
    pub const fn at_least(self, least: f64) -> Member {
        Member { range: Range(least, self.range.1), ..self }
    }

    /// Refuses larger values.
    #[must_use]
    pub const fn at_most(self, most: f64) -> Member {
        Member { range: Range(self.range.0, most), ..self }
    }

    /// What it measures.
    #[must_use]
    pub const fn dimension(self, dimension: Dimension) -> Member {
        Member { dimension, ..self }
    }

    /// The last part of its path.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What it means, in one line.
    pub const fn help(&self) -> &'static str {
        self.help.trim_ascii()
    }

    pub(crate) fn spelt_default(&self) -> String {
        if self.default == f64::INFINITY { "infinite".into() } else { Digits(self.default).to_string() }
    }
}

/// What a parameter measures, in length and time. Lengths are counted in sites, and times in steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension(Option<Powers>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Powers {
    length: i32,
    /// Each is one power of length for each of the lattice's axes.
    volume: i32,
    time: i32,
}

impl Dimension {
    /// A plain number, such as a strength.
    pub const NONE: Dimension = Dimension::of(0, 0, 0);
    /// Whatever the modeller takes it for, such as a concentration.
    pub const ANY: Dimension = Dimension(None);
    /// A distance.
    pub const LENGTH: Dimension = Dimension::of(1, 0, 0);
    /// An area on a lattice in two dimensions, and a volume in three.
    pub const VOLUME: Dimension = Dimension::of(0, 1, 0);
    /// A duration.
    pub const TIME: Dimension = Dimension::of(0, 0, 1);
    /// A number per time.
    pub const RATE: Dimension = Dimension::of(0, 0, -1);

    pub(crate) const DIFFUSIVITY: Dimension = Dimension::of(2, 0, -1);

    const fn of(length: i32, volume: i32, time: i32) -> Dimension {
        Dimension(Some(Powers { length, volume, time }))
    }

    /// The dimension of a product.
    #[must_use]
    pub const fn times(self, other: Dimension) -> Dimension {
        self.with_power(other, 1)
    }

    /// The dimension of a quotient.
    #[must_use]
    pub const fn per(self, other: Dimension) -> Dimension {
        self.with_power(other, -1)
    }

    /// Its powers of length and of time on a lattice with this many axes, unless it is [`Dimension::ANY`].
    pub(crate) fn powers(self, axes: usize) -> Option<[i32; 2]> {
        self.0.map(|Powers { length, volume, time }| [length + volume * axes as i32, time])
    }

    /// Whether it counts sites, as a volume does, and does not measure along them.
    pub(crate) fn counts_sites(self) -> bool {
        self.0.is_some_and(|powers| powers.volume == 1)
    }

    /// Its power of volume.
    pub(crate) fn volumes(self) -> f64 {
        self.0.map_or(0.0, |powers| powers.volume.into())
    }

    const fn with_power(self, other: Dimension, power: i32) -> Dimension {
        let (Some(a), Some(b)) = (self.0, other.0) else { return Dimension::ANY };
        Dimension::of(a.length + power * b.length, a.volume + power * b.volume, a.time + power * b.time)
    }
}

impl std::fmt::Display for Dimension {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(Powers { length, volume, time }) = self.0 else { return f.write_str("any") };
        if *self == Dimension::NONE {
            return f.write_str("none");
        }
        let factors = |sign: i32| {
            let mut factors = Vec::new();
            for (name, power) in [("length", length), ("volume", volume), ("time", time)] {
                match power * sign {
                    1 => factors.push(name.to_string()),
                    power @ 2.. => factors.push(format!("{name}^{power}")),
                    _ => {}
                }
            }
            factors
        };
        let above = factors(1);
        f.write_str(&if above.is_empty() { "1".into() } else { above.join(" * ") })?;
        factors(-1).iter().try_for_each(|below| write!(f, " / {below}"))
    }
}
