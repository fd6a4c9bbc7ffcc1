//! The RON types of a scene, as written. They are read from a scene's text, and [`to_ron`] writes them without their
//! defaults. Counts are fractions too, so that `1e6` reads and a wrong one gets a plain message.

mod fields;
mod kind;
mod links;
mod numbers;
mod triggers;

use indexmap::IndexMap;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};

use self::fields::FieldNames;
pub(crate) use self::fields::is_about_unknown_field;
pub use self::kind::Kind;
pub(crate) use self::kind::KindReader;
use self::kind::KindsReader;
pub use self::links::Link;
pub use self::numbers::{Number, PerAxis, Quantity, Seed};
pub use self::triggers::{Becoming, CellAction, Formulas, Trigger};
pub use crate::model::ActMean;
pub use crate::model::field::{DiffusionMean, Sources};
use crate::model::group::Behaviours;
pub use crate::model::law::{Bell, Interval, Law};
pub use crate::model::mechanics::{Connected, DriveOn};
pub use crate::model::pictures::View;
pub use crate::model::rule::Effect;

pub type Numbers = IndexMap<String, Number>;

/// The dialect of RON that scenes are in.
pub fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        // RON counts an option, a variant and a field as a level each.
        .with_recursion_limit(4 * morula_base::limits::NESTING)
}

/// A scene or a part of one as RON, with a line for each entry of the outermost `depth` brackets.
pub fn to_ron(value: &(impl Serialize + ?Sized), depth: usize) -> String {
    let layout = PrettyConfig::new().depth_limit(depth).new_line("\n");
    let options = options().without_recursion_limit();
    options.to_string_pretty(value, layout).expect("every field and variant has a plain name")
}

/// Text as a RON string.
pub fn quoted(text: &str) -> String {
    to_ron(text, 0)
}

macro_rules! map_fields {
    (fixed $fixed:tt listed { $(#[$help:meta] $component:ident $behaviour:literal $keys:ident $members:tt)* }) => {
        /// The fields that hold a map and not a struct, for an override that has to create one.
        pub const MAP_FIELDS: &[&str] = &[
            "kinds", "constants", "fields", "gaining", "losing", "moves", "converts", "reactants",
            "products", "to",
            "formulas", "measures", "at_division", "variables", "equations", "noise",
            $($behaviour),*
        ];
    };
}

crate::released_behaviours!(map_fields);

/// Like [`MAP_FIELDS`], with the behaviours that were added.
pub(crate) fn holds_map(field: &str, behaviours: &Behaviours) -> bool {
    MAP_FIELDS.contains(&field) || behaviours.find(field).is_some_and(|group| group.fixed_members().is_empty())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares [`Scene`]. Serde cannot derive its reader, which hands the scene's behaviours down to the kinds.
macro_rules! scene {
    ($($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        pub struct Scene { $($(#[$attribute])* pub $field: $type,)* }

        /// The fields of [`Scene`].
        pub const TOP_FIELDS: &[&str] = &[$(stringify!($field)),*];

        impl Scene {
            fn read_field<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error> {
                $(if name == stringify!($field) {
                    self.$field = map.next_value()?;
                })*
                Ok(())
            }
        }
    };
}

scene! {
    #[serde(skip_serializing_if = "is_default")] units: Option<Units>,
    lattice: Lattice,
    #[serde(skip_serializing_if = "is_default")] neighbour_order: NeighbourOrder,
    temperature: Number,
    steps: Number,
    #[serde(skip_serializing_if = "is_default")] stop: Option<String>,
    #[serde(skip_serializing_if = "is_default")] seed: Option<Seed>,
    #[serde(skip_serializing_if = "is_default")] sweep: Sweep,
    #[serde(skip_serializing_if = "is_default")] constants: Numbers,
    #[serde(skip_serializing_if = "is_default")] formulas: Formulas,
    #[serde(skip_serializing_if = "is_default")] variables: Numbers,
    #[serde(skip_serializing_if = "is_default")] equations: Formulas,
    #[serde(skip_serializing_if = "is_default")] noise: Formulas,
    #[serde(skip_serializing_if = "is_default")] act_mean: ActMean,
    #[serde(skip_serializing_if = "is_default")] drive_on: DriveOn,
    #[serde(skip_serializing_if = "is_default")] fate_mode: FateMode,
    #[serde(skip_serializing_if = "is_default")] fate_tolerance: Option<Number>,
    #[serde(skip_serializing_if = "is_default")] pair_adhesion: Option<Quantity>,
    kinds: IndexMap<String, Kind>,
    #[serde(skip_serializing_if = "is_default")] links: Vec<Link>,
    #[serde(skip_serializing_if = "is_default")] cells: Vec<Placement>,
    #[serde(skip_serializing_if = "is_default")] fields: IndexMap<String, Field>,
    #[serde(skip_serializing_if = "is_default")] chemistry: Option<Chemistry>,
    #[serde(skip_serializing_if = "is_default")] timeline: Vec<Appointment>,
    #[serde(skip_serializing_if = "is_default")] measures: Formulas,
    #[serde(skip_serializing_if = "is_default")] outputs: Option<Outputs>,
}

/// Reads a scene whose kinds may have these behaviours.
#[derive(Clone, Copy)]
pub struct SceneReader<'a>(pub &'a Behaviours);

impl<'de> DeserializeSeed<'de> for SceneReader<'_> {
    type Value = Scene;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Scene, D::Error> {
        deserializer.deserialize_struct("Scene", TOP_FIELDS, self)
    }
}

impl<'de> Visitor<'de> for SceneReader<'_> {
    type Value = Scene;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a scene")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Scene, A::Error> {
        let mut scene = Scene::default();
        let mut fields = FieldNames::new(TOP_FIELDS.iter().copied());
        while let Some(name) = fields.next(&mut map)? {
            match name {
                "kinds" => scene.kinds = map.next_value_seed(KindsReader(self.0))?,
                _ => scene.read_field(name, &mut map)?,
            }
        }
        match ["lattice", "temperature", "steps", "kinds"].into_iter().find(|name| !fields.has_seen(name)) {
            Some(name) => Err(de::Error::missing_field(name)),
            None => Ok(scene),
        }
    }
}

macro_rules! strict {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] #[serde(deny_unknown_fields)] $item)*
    };
}

/// Structs that need none of their fields.
macro_rules! optional {
    ($($(#[$attribute:meta])* pub struct $name:ident { $(pub $field:ident: $type:ty),* $(,)? })*) => { $(
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, default)]
        pub struct $name { $(#[serde(skip_serializing_if = "is_default")] pub $field: $type,)* }
    )* };
}

strict! {
    pub struct Units { pub site: Number, pub step: Number }

    #[derive(Default)]
    pub struct Lattice {
        pub size: Vec<Number>,
        #[serde(default, skip_serializing_if = "is_default")] pub periodic: Vec<Axis>,
        #[serde(default, skip_serializing_if = "is_default")] pub shape: LatticeShape,
    }

    #[derive(Copy, Default)]
    pub enum LatticeShape { #[default] Square, Hexagonal }

    #[derive(Copy)]
    pub enum Axis { X, Y, Z }

    #[derive(Default)]
    pub enum Sweep { #[default] Auto, Serial }

    #[derive(Default)]
    pub enum FateMode { #[default] Probabilities, Weights }

    #[derive(Default)]
    pub enum Cut { #[default] AcrossLongAxis, AlongLongAxis, Random, Normal(Vec<Number>) }

    pub struct Part {
        pub kind: String,
        pub share: Number,
    }

    pub struct Organelle {
        pub name: String,
        pub share: Number,
        #[serde(default, skip_serializing_if = "is_default")] pub contents: Numbers,
        #[serde(default, skip_serializing_if = "is_default")] pub organelles: Vec<Organelle>,
    }

    pub struct Sbml {
        pub path: String,
        #[serde(default, skip_serializing_if = "is_default")] pub time_per_step: Option<Number>,
    }

    pub struct Distribution {
        pub parameter: String,
        pub law: Law<Number>,
        #[serde(default, skip_serializing_if = "is_default")] pub enabled: Option<bool>,
        #[serde(default, skip_serializing_if = "is_default")] pub overwrite: bool,
        #[serde(default, skip_serializing_if = "is_default")] pub redraw: bool,
    }

    pub enum Rule {
        Hill { parameter: String, signal: String, effect: Effect, saturation: Number, half_max: Number, power: Number },
        Formula { parameter: String, value: Quantity },
    }

    pub enum Placement {
        Box { kind: String, from: Vec<Number>, size: Vec<Number> },
        Grid {
            kinds: Numbers,
            side: PerAxis,
            #[serde(default, skip_serializing_if = "is_default")] pitch: Option<PerAxis>,
            #[serde(default, skip_serializing_if = "is_default")] from: Option<Vec<Number>>,
            #[serde(default, skip_serializing_if = "is_default")] count: Option<PerAxis>,
        },
        Blob {
            kinds: Numbers,
            side: PerAxis,
            #[serde(default, skip_serializing_if = "is_default")] pitch: Option<PerAxis>,
            #[serde(default, skip_serializing_if = "is_default")] from: Option<Vec<Number>>,
            #[serde(default, skip_serializing_if = "is_default")] centre: Option<Vec<Number>>,
            #[serde(default, skip_serializing_if = "is_default")] radius: Option<Number>,
            #[serde(default, skip_serializing_if = "is_default")] count: Option<Number>,
        },
        Scatter {
            kind: String,
            count: Quantity,
            #[serde(default, skip_serializing_if = "is_default")] from: Option<Vec<Number>>,
            #[serde(default, skip_serializing_if = "is_default")] size: Option<Vec<Number>>,
            #[serde(default, skip_serializing_if = "is_default")] or_fewer: bool,
        },
        Csv {
            path: String,
            #[serde(default, skip_serializing_if = "is_default")] kind: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] scale: Option<PerAxis>,
            #[serde(default, skip_serializing_if = "is_default")] offset: Option<PerAxis>,
            #[serde(default, skip_serializing_if = "is_default")] links: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] ignore: Vec<String>,
        },
        Pif {
            path: String,
            #[serde(default, skip_serializing_if = "is_default")] clusters: bool,
        },
        Image {
            path: String,
            #[serde(default, skip_serializing_if = "is_default")] kind: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] table: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] links: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] ignore: Vec<String>,
            #[serde(default, skip_serializing_if = "is_default")] from: Option<Vec<Number>>,
        },
    }

    pub struct Compartment {
        pub name: String,
        pub volume: Number,
        #[serde(default, skip_serializing_if = "is_default")] pub lattice: bool,
        #[serde(default, skip_serializing_if = "is_default")] pub contents: Numbers,
        #[serde(default, skip_serializing_if = "is_default")] pub children: Vec<Compartment>,
    }

    pub enum Flow {
        Passive {
            across: String,
            species: String,
            permeability: Quantity,
            #[serde(default, skip_serializing_if = "is_default")] per_area: bool,
            #[serde(default, skip_serializing_if = "is_default")] at: Option<String>,
        },
        Transport {
            across: String,
            moves: Numbers,
            #[serde(default, skip_serializing_if = "is_default")] converts: Numbers,
            rate: Quantity,
            #[serde(default, skip_serializing_if = "is_default")] half_max: Option<Number>,
            #[serde(default, skip_serializing_if = "is_default")] per_area: bool,
            #[serde(default, skip_serializing_if = "is_default")] at: Option<String>,
        },
    }

    pub struct Reaction {
        #[serde(default, skip_serializing_if = "is_default")] pub name: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")] pub inside: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "is_default")] pub reactants: Numbers,
        #[serde(default, skip_serializing_if = "is_default")] pub products: Numbers,
        pub rate: Quantity,
    }

    pub struct Appointment {
        #[serde(default, skip_serializing_if = "is_default")] pub at: Option<Number>,
        #[serde(default, skip_serializing_if = "is_default")] pub when: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")] pub every: Option<Number>,
        #[serde(default, skip_serializing_if = "is_default")] pub until: Option<Number>,
        pub actions: Vec<Action>,
    }

    pub enum Action {
        Set { path: String, value: Box<RawValue> },
        Relabel {
            #[serde(default, skip_serializing_if = "is_default")] kind: Option<String>,
            to: Numbers,
            #[serde(default, skip_serializing_if = "is_default")] when: Option<String>,
        },
        Remove {
            #[serde(default, skip_serializing_if = "is_default")] kind: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")] when: Option<String>,
        },
        Place { cells: Vec<Placement> },
        Dose { into: String, species: String, amount: Number },
        Assign(Formulas),
    }
}

optional! {
    pub struct NeighbourOrder { pub copy: Option<Number>, pub contact: Option<Number>, pub perimeter: Option<Number> }

    pub struct Chemotaxis { pub strength: Number, pub saturation: Number, pub gaining: Numbers, pub losing: Numbers }

    pub struct Field {
        pub diffusion: Number,
        pub diffusion_mean: DiffusionMean,
        pub decay: Number,
        pub sources: Sources,
        pub reaction: Option<Quantity>,
        pub signed: bool,
        pub every: Option<Number>,
        pub substeps: Option<Number>,
        pub initial: Quantity,
        pub gradient: Option<Vec<Number>>,
        pub initial_file: Option<String>,
        pub periodic: Option<Vec<Axis>>,
        pub edge: Option<Quantity>,
        pub edges: Edges,
        pub flux: Edges,
    }

    pub struct Edges {
        pub x_min: Option<Quantity>,
        pub x_max: Option<Quantity>,
        pub y_min: Option<Quantity>,
        pub y_max: Option<Quantity>,
        pub z_min: Option<Quantity>,
        pub z_max: Option<Quantity>,
    }

    pub struct Chemistry {
        pub species: Vec<String>,
        pub tree: Option<Compartment>,
        pub flows: Vec<Flow>,
        pub reactions: Vec<Reaction>,
    }

    pub struct Outputs {
        pub cells: Number,
        pub populations: Number,
        pub contacts: Number,
        pub touching: Number,
        pub links: Number,
        pub compartments: Number,
        pub lattice: Number,
        pub fields: Number,
        pub vtk: Number,
        pub frames: Number,
        pub checkpoint: Number,
        pub at: Vec<Number>,
        pub columns: Vec<String>,
        pub colour_by: Option<String>,
        pub background: Option<String>,
        pub lineage: bool,
        pub measures: Option<Number>,
        pub colour_range: Option<Vec<Number>>,
        pub background_range: Option<Vec<Number>>,
        pub tracks: Number,
        pub follow: Option<Number>,
        pub focus: Option<Vec<Number>>,
        pub window: Option<PerAxis>,
        pub view: Option<View>,
        pub frame_size: Option<Number>,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_reads_back_from_what_is_written_without_defaults() {
        let read = |text: &str| options().from_str_seed(text, SceneReader(&Behaviours::default())).unwrap();
        let scene = read(
            r#"(lattice: (size: [9, 9]), temperature: 1, steps: 2, kinds: {"a \"b\"": (
                    frozen: false, volume: Constraint(target: 4, strength: None), death: (), act: None, drive: [0, 1],
                    division: Some(min_age: 2, cut: Normal([1, 0])), adhesion: {"*": 1}, fates: {},
                    chemotaxis: {"f": (strength: 1)}, rules: [Formula(parameter: "act.max", value: "age")],
                    distributions: [(parameter: "death.rate", law: Normal(mu: 1, sigma: 2, lower: 0))])},
                cells: [Grid(kinds: {"a": 1}, side: 3, pitch: [4, 5])])"#,
        );
        let text = to_ron(&scene, 2);
        assert_eq!(read(&text), scene);
        assert!(
            ["None", "Some", "frozen", "fates", "periodic", "#!"].iter().all(|word| !text.contains(word)),
            "{text}"
        );
    }
}
