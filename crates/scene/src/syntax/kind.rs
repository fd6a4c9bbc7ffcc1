//! A kind, whose behaviours are read and written as their declarations say.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::ser::{SerializeStruct, Serializer};
use serde::{Deserialize, Serialize};

use super::fields::FieldNames;
use super::{
    Becoming, Chemotaxis, Connected, Cut, Distribution, Formulas, Number, Numbers, Organelle, Part, Rule, Sbml,
    Trigger, is_default,
};
use crate::model::behaviour::{Keys, Member};
use crate::model::group::{Behaviours, Group};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kind {
    pub colour: Option<String>,
    pub frozen: bool,
    pub connected: Connected,
    /// The written numbers of each behaviour, by member or by key. `drive` and `chemotaxis` have forms of their own.
    pub behaviours: BTreeMap<Group, Numbers>,
    pub drive: Option<Vec<Number>>,
    pub chemotaxis: IndexMap<String, Chemotaxis>,
    /// It stands inside `division`.
    pub cut: Cut,
    pub parts: Vec<Part>,
    pub organelles: Vec<Organelle>,
    pub distributions: Vec<Distribution>,
    pub rules: Vec<Rule>,
    pub equations: Formulas,
    pub noise: Formulas,
    pub sbml: Option<Sbml>,
    pub triggers: Vec<Trigger>,
    pub at_division: Formulas,
    pub on_becoming: Becoming,
}

impl Kind {
    pub(crate) fn fields(behaviours: &Behaviours) -> impl Iterator<Item = &'static str> + Clone {
        let before = ["colour", "frozen", "connected"];
        let after = ["parts", "organelles", "distributions", "rules", "equations", "noise", "sbml"];
        let events = ["triggers", "at_division", "on_becoming"];
        before.into_iter().chain(behaviours.all().map(Group::name)).chain(after).chain(events)
    }

    /// Writes one number, such as `(Group::Volume, "target", 100.0)` or `(Group::Uptake, "oxygen", 0.1)`.
    pub fn set(&mut self, group: Group, key: &str, value: f64) {
        self.behaviours.entry(group).or_default().insert(key.into(), value.into());
    }

    pub(crate) fn adhesion(&self) -> Option<&Numbers> {
        self.behaviours.get(&Group::Adhesion)
    }

    pub(crate) fn custom_names(&self) -> impl Iterator<Item = &String> {
        self.behaviours.get(&Group::Custom).into_iter().flat_map(Numbers::keys)
    }

    fn read_behaviour<'de, A: MapAccess<'de>>(&mut self, group: Group, map: &mut A) -> Result<(), A::Error> {
        let numbers = match group.behaviour().keys {
            Keys::Axes => {
                self.drive = map.next_value()?;
                None
            }
            Keys::Chemotaxis => {
                self.chemotaxis = map.next_value()?;
                None
            }
            Keys::Single => map.next_value::<Option<Number>>()?.map(|number| Numbers::from([(String::new(), number)])),
            Keys::Members => map.next_value_seed(MembersReader { group, cut: &mut self.cut })?,
            // Even an empty `adhesion` says that every pair must be covered.
            Keys::Owners => map.next_value()?,
            _ => Some(map.next_value::<Numbers>()?).filter(|numbers| !numbers.is_empty()),
        };
        if let Some(numbers) = numbers {
            self.behaviours.insert(group, numbers);
        }
        Ok(())
    }
}

/// Reads the scene's `kinds`.
pub struct KindsReader<'a>(pub &'a Behaviours);

impl<'de> DeserializeSeed<'de> for KindsReader<'_> {
    type Value = IndexMap<String, Kind>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for KindsReader<'_> {
    type Value = IndexMap<String, Kind>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map of kinds")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut kinds = IndexMap::new();
        while let Some(name) = map.next_key()? {
            kinds.insert(name, map.next_value_seed(KindReader(self.0))?);
        }
        Ok(kinds)
    }
}

pub struct KindReader<'a>(pub &'a Behaviours);

impl<'de> DeserializeSeed<'de> for KindReader<'_> {
    type Value = Kind;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Kind, D::Error> {
        deserializer.deserialize_struct("Kind", &[], self)
    }
}

impl<'de> Visitor<'de> for KindReader<'_> {
    type Value = Kind;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a kind")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Kind, A::Error> {
        let mut kind = Kind::default();
        let mut fields = FieldNames::new(Kind::fields(self.0));
        while let Some(name) = fields.next(&mut map)? {
            match name {
                "colour" => kind.colour = map.next_value()?,
                "frozen" => kind.frozen = map.next_value()?,
                "connected" => kind.connected = map.next_value()?,
                "parts" => kind.parts = map.next_value()?,
                "organelles" => kind.organelles = map.next_value()?,
                "distributions" => kind.distributions = map.next_value()?,
                "rules" => kind.rules = map.next_value()?,
                "equations" => kind.equations = map.next_value()?,
                "noise" => kind.noise = map.next_value()?,
                "sbml" => kind.sbml = map.next_value()?,
                "triggers" => kind.triggers = map.next_value()?,
                "at_division" => kind.at_division = map.next_value()?,
                "on_becoming" => kind.on_becoming = map.next_value()?,
                _ => kind.read_behaviour(self.0.find(name).expect("the other fields are behaviours"), &mut map)?,
            }
        }
        Ok(kind)
    }
}

/// With the released behaviours only.
impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Kind, D::Error> {
        KindReader(&Behaviours::default()).deserialize(deserializer)
    }
}

/// Reads a behaviour with fixed members. It, and each of them, may be `None`.
struct MembersReader<'a> {
    group: Group,
    cut: &'a mut Cut,
}

impl<'de> DeserializeSeed<'de> for MembersReader<'_> {
    type Value = Option<Numbers>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for MembersReader<'_> {
    type Value = Option<Numbers>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the parameters of `{}`", self.group.name())
    }

    fn visit_none<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_struct(self.group.behaviour().struct_name, &[], self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let has_cut = self.group == Group::Division;
        let members = self.group.fixed_members().iter().map(Member::name);
        let mut fields = FieldNames::new(members.chain(has_cut.then_some("cut")));
        let mut numbers = Numbers::new();
        while let Some(name) = fields.next(&mut map)? {
            if has_cut && name == "cut" {
                *self.cut = map.next_value()?;
            } else if let Some(number) = map.next_value()? {
                numbers.insert(name.into(), number);
            }
        }
        Ok(Some(numbers))
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // RON reads from the length only whether there are any fields.
        let mut fields = serializer.serialize_struct("Kind", usize::from(!is_default(self)))?;
        write_unless_default(&mut fields, "colour", &self.colour)?;
        write_unless_default(&mut fields, "frozen", &self.frozen)?;
        write_unless_default(&mut fields, "connected", &self.connected)?;
        for (&group, numbers) in &self.behaviours {
            if group.behaviour().keys == Keys::Single {
                fields.serialize_field(group.name(), &numbers.values().next())?;
            } else if group.fixed_members().is_empty() {
                fields.serialize_field(group.name(), numbers)?;
            } else {
                fields.serialize_field(group.name(), &MembersWriter { group, numbers, cut: &self.cut })?;
            }
        }
        write_unless_default(&mut fields, Group::Drive.name(), &self.drive)?;
        write_unless_default(&mut fields, Group::Chemotaxis.name(), &self.chemotaxis)?;
        write_unless_default(&mut fields, "parts", &self.parts)?;
        write_unless_default(&mut fields, "organelles", &self.organelles)?;
        write_unless_default(&mut fields, "distributions", &self.distributions)?;
        write_unless_default(&mut fields, "rules", &self.rules)?;
        write_unless_default(&mut fields, "equations", &self.equations)?;
        write_unless_default(&mut fields, "noise", &self.noise)?;
        write_unless_default(&mut fields, "sbml", &self.sbml)?;
        write_unless_default(&mut fields, "triggers", &self.triggers)?;
        write_unless_default(&mut fields, "at_division", &self.at_division)?;
        write_unless_default(&mut fields, "on_becoming", &self.on_becoming)?;
        fields.end()
    }
}

struct MembersWriter<'a> {
    group: Group,
    numbers: &'a Numbers,
    cut: &'a Cut,
}

impl Serialize for MembersWriter<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_cut = self.group == Group::Division && !is_default(self.cut);
        let mut fields = serializer.serialize_struct(self.group.name(), self.numbers.len() + usize::from(has_cut))?;
        for member in self.group.fixed_members() {
            write_unless_default(&mut fields, member.name(), &self.numbers.get(member.name()))?;
        }
        if has_cut {
            fields.serialize_field("cut", self.cut)?;
        }
        fields.end()
    }
}

fn write_unless_default<S: SerializeStruct, T: Serialize + Default + PartialEq>(
    fields: &mut S,
    name: &'static str,
    value: &T,
) -> Result<(), S::Error> {
    if is_default(value) { Ok(()) } else { fields.serialize_field(name, value) }
}
