//! The RON types of a scene, as written. Counts are `f64`, so that `1e6` reads and a wrong one gets a plain message.

use indexmap::IndexMap;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::model::ActMean;
use crate::model::law::Law;
use crate::model::rule::Effect;

pub type Numbers = IndexMap<String, f64>;

/// The fields of [`Scene`].
pub const TOP_FIELDS: &[&str] = &[
    "lattice",
    "neighbour_order",
    "temperature",
    "steps",
    "stop",
    "seed",
    "sweep",
    "constants",
    "act_mean",
    "fate_mode",
    "fate_tolerance",
    "kinds",
    "cells",
    "fields",
    "chemistry",
    "timeline",
    "outputs",
];

/// The fields that hold a map and not a struct, for an override that has to create one.
pub const MAP_FIELDS: &[&str] = &[
    "kinds",
    "constants",
    "fields",
    "adhesion",
    "chemotaxis",
    "gaining",
    "losing",
    "secretion",
    "uptake",
    "diffusion",
    "decay",
    "fates",
    "transitions",
    "custom",
    "contents",
    "moves",
    "converts",
    "reactants",
    "products",
    "to",
];

macro_rules! strict {
    ($($item:item)*) => { $(#[derive(Deserialize)] #[serde(deny_unknown_fields)] $item)* };
}

macro_rules! optional {
    ($($item:item)*) => { $(#[derive(Deserialize, Default)] #[serde(deny_unknown_fields, default)] $item)* };
}

strict! {
    pub struct Scene {
        pub lattice: Lattice,
        #[serde(default)] pub neighbour_order: NeighbourOrder,
        pub temperature: f64,
        pub steps: f64,
        pub stop: Option<String>,
        pub seed: Option<u64>,
        #[serde(default)] pub sweep: Sweep,
        #[serde(default)] pub constants: Numbers,
        #[serde(default)] pub act_mean: ActMean,
        #[serde(default)] pub fate_mode: FateMode,
        pub fate_tolerance: Option<f64>,
        pub kinds: IndexMap<String, Kind>,
        #[serde(default)] pub cells: Vec<Placement>,
        #[serde(default)] pub fields: IndexMap<String, Field>,
        pub chemistry: Option<Chemistry>,
        #[serde(default)] pub timeline: Vec<Appointment>,
        pub outputs: Option<Outputs>,
    }

    pub struct Lattice {
        pub size: Vec<f64>,
        #[serde(default)] pub periodic: Vec<Axis>,
    }

    #[derive(Clone, Copy)]
    pub enum Axis { X, Y, Z }

    #[derive(Default, PartialEq)]
    pub enum Sweep { #[default] Auto, Serial }

    #[derive(Default)]
    pub enum FateMode { #[default] Probabilities, Weights }

    #[derive(Default)]
    pub enum Cut { #[default] AcrossLongAxis, AlongLongAxis, Random, Normal(Vec<f64>) }

    pub struct Organelle {
        pub name: String,
        pub share: f64,
        #[serde(default)] pub contents: Numbers,
        #[serde(default)] pub organelles: Vec<Organelle>,
    }

    pub struct Distribution {
        pub parameter: String,
        pub law: Law,
        pub enabled: Option<bool>,
        #[serde(default)] pub overwrite: bool,
        #[serde(default)] pub redraw: bool,
    }

    pub enum Rule {
        Hill { parameter: String, signal: String, effect: Effect, saturation: f64, half_max: f64, power: f64 },
        Formula { parameter: String, value: Quantity },
    }

    pub enum Placement {
        Box { kind: String, from: Vec<f64>, size: Vec<f64> },
        Grid { kinds: Numbers, side: PerAxis, pitch: Option<PerAxis>, from: Option<Vec<f64>>, count: Option<PerAxis> },
        Blob {
            kinds: Numbers,
            side: PerAxis,
            pitch: Option<PerAxis>,
            from: Option<Vec<f64>>,
            centre: Option<Vec<f64>>,
            radius: Option<f64>,
            count: Option<f64>,
        },
        Scatter { kind: String, count: f64, from: Option<Vec<f64>>, size: Option<Vec<f64>> },
        Csv { path: String, kind: Option<String>, scale: Option<PerAxis>, offset: Option<PerAxis> },
        Pif { path: String },
        Image { path: String, kind: Option<String>, table: Option<String>, from: Option<Vec<f64>> },
    }

    pub struct Compartment {
        pub name: String,
        pub volume: f64,
        #[serde(default)] pub lattice: bool,
        #[serde(default)] pub contents: Numbers,
        #[serde(default)] pub children: Vec<Compartment>,
    }

    pub enum Flow {
        Passive {
            across: String,
            species: String,
            permeability: Quantity,
            #[serde(default)] per_area: bool,
            at: Option<String>,
        },
        Transport {
            across: String,
            moves: Numbers,
            #[serde(default)] converts: Numbers,
            rate: Quantity,
            half_max: Option<f64>,
            #[serde(default)] per_area: bool,
            at: Option<String>,
        },
    }

    pub struct Reaction {
        pub name: Option<String>,
        pub inside: Option<Vec<String>>,
        #[serde(default)] pub reactants: Numbers,
        #[serde(default)] pub products: Numbers,
        pub rate: Quantity,
    }

    pub struct Appointment {
        pub at: f64,
        pub every: Option<f64>,
        pub until: Option<f64>,
        pub actions: Vec<Action>,
    }

    pub enum Action {
        Set { path: String, value: Box<RawValue> },
        Relabel { kind: Option<String>, to: Numbers, when: Option<String> },
        Remove { kind: Option<String>, when: Option<String> },
        Place { cells: Vec<Placement> },
        Dose { into: String, species: String, amount: f64 },
    }
}

optional! {
    pub struct NeighbourOrder { pub copy: Option<f64>, pub contact: Option<f64>, pub perimeter: Option<f64> }

    pub struct Kind {
        pub colour: Option<String>,
        pub frozen: bool,
        pub connected: bool,
        pub adhesion: Option<Numbers>,
        pub volume: Option<Constraint>,
        pub perimeter: Option<Constraint>,
        pub act: Option<Act>,
        pub persistence: Option<Persistence>,
        pub drive: Option<Vec<f64>>,
        pub chemotaxis: IndexMap<String, Chemotaxis>,
        pub secretion: Numbers,
        pub uptake: Numbers,
        pub diffusion: Numbers,
        pub decay: Numbers,
        pub growth: Option<Growth>,
        pub division: Option<Division>,
        pub fates: Numbers,
        pub death: Option<Death>,
        pub transitions: Numbers,
        pub custom: Numbers,
        pub contents: Numbers,
        pub organelles: Vec<Organelle>,
        pub distributions: Vec<Distribution>,
        pub rules: Vec<Rule>,
    }

    pub struct Constraint { pub target: Option<f64>, pub strength: Option<f64> }
    pub struct Act { pub max: Option<f64>, pub strength: Option<f64> }
    pub struct Persistence { pub strength: Option<f64>, pub memory: Option<f64> }
    pub struct Chemotaxis { pub strength: f64, pub saturation: f64, pub gaining: Numbers, pub losing: Numbers }
    pub struct Growth { pub rate: Option<f64>, pub limit: Option<f64> }
    pub struct Division { pub min_volume: Option<f64>, pub min_age: Option<f64>, pub rate: Option<f64>, pub cut: Cut }
    pub struct Death { pub rate: Option<f64> }

    pub struct Field {
        pub diffusion: f64,
        pub decay: f64,
        pub initial: f64,
        pub gradient: Option<Vec<f64>>,
        pub initial_file: Option<String>,
        pub edge: Option<f64>,
        pub edges: Edges,
    }

    #[derive(Clone, Copy)]
    pub struct Edges {
        pub x_min: Option<f64>,
        pub x_max: Option<f64>,
        pub y_min: Option<f64>,
        pub y_max: Option<f64>,
        pub z_min: Option<f64>,
        pub z_max: Option<f64>,
    }

    pub struct Chemistry {
        pub species: Vec<String>,
        pub tree: Option<Compartment>,
        pub flows: Vec<Flow>,
        pub reactions: Vec<Reaction>,
    }

    pub struct Outputs {
        pub cells: f64,
        pub populations: f64,
        pub contacts: f64,
        pub touching: f64,
        pub compartments: f64,
        pub lattice: f64,
        pub fields: f64,
        pub vtk: f64,
        pub frames: f64,
        pub checkpoint: f64,
        pub at: Vec<f64>,
        pub columns: Vec<String>,
        pub colour_by: Option<String>,
        pub background: Option<String>,
        pub lineage: bool,
    }
}

/// A number, or a formula in quotes.
pub enum Quantity {
    Number(f64),
    Formula(String),
}

/// One number for every axis, or a list.
pub enum PerAxis {
    All(f64),
    Each(Vec<f64>),
}

/// Reads a number or one other form. `serde(untagged)` would lose the message and the place of a mistake.
macro_rules! number_or {
    ($type:ident :: $number:ident, $expected:literal, $other:item) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Either;
                impl<'de> Visitor<'de> for Either {
                    type Value = $type;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expected)
                    }
                    fn visit_f64<E: de::Error>(self, number: f64) -> Result<$type, E> {
                        Ok($type::$number(number))
                    }
                    fn visit_i64<E: de::Error>(self, number: i64) -> Result<$type, E> {
                        Ok($type::$number(number as f64))
                    }
                    fn visit_u64<E: de::Error>(self, number: u64) -> Result<$type, E> {
                        Ok($type::$number(number as f64))
                    }
                    $other
                }
                deserializer.deserialize_any(Either)
            }
        }
    };
}

number_or!(
    Quantity::Number,
    "a number, or a formula in quotes",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        Ok(Quantity::Formula(text.into()))
    }
);

number_or!(
    PerAxis::All,
    "a number, or a list with one for each axis",
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<PerAxis, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(PerAxis::Each)
    }
);
