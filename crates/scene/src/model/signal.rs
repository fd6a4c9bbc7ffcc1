//! The named quantities that a formula can read.

use morula_base::space::AXIS_NAMES;

use super::KindIndex;
use super::behaviour::Dimension;
use super::names::Names;
use super::parameter::{Group, Parameter, TEMPERATURE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Time,
    Cells(Option<KindIndex>),
    /// A species and a fixed compartment, as indices into [`Names`].
    InFixed(usize, usize),
    /// One of the scene's `variables`.
    Variable(usize),
    FieldTotal(usize),
    Age,
    Generation,
    Volume,
    Perimeter,
    FreeSurface,
    Neighbours(Option<KindIndex>),
    Centre(usize),
    Length,
    Width,
    Axis(usize),
    Pieces,
    Field(usize),
    InCell(usize),
    InOrganelle(usize, usize),
    Base(Parameter),
    Effective(Parameter),
    Is(KindIndex),
    Id,
    /// The id of its placed ancestor.
    Clone,
    /// The id of the cell that leads its cluster.
    Cluster,
    Velocity(usize),
    Speed,
    Pressure,
    /// How many it has, and the sum of their tensions.
    Links,
    Tension,
    /// A field and an axis.
    Gradient(usize, usize),
    /// The share of the perimeter that faces the medium (0) or a kind (its index + 1).
    Contact(u32),
}

/// Names that nothing else can have.
const RESERVED: [(&str, Signal); 11] = [
    ("time", Signal::Time),
    ("cells", Signal::Cells(None)),
    ("age", Signal::Age),
    ("generation", Signal::Generation),
    ("volume", Signal::Volume),
    ("perimeter", Signal::Perimeter),
    ("free_surface", Signal::FreeSurface),
    ("neighbours", Signal::Neighbours(None)),
    ("length", Signal::Length),
    ("width", Signal::Width),
    ("pieces", Signal::Pieces),
];

/// Names that give way to the scene's own.
const YIELDING: &[(&str, Signal)] = &[
    ("id", Signal::Id),
    ("clone", Signal::Clone),
    ("cluster", Signal::Cluster),
    ("speed", Signal::Speed),
    ("pressure", Signal::Pressure),
    ("links", Signal::Links),
    ("tension", Signal::Tension),
    ("temperature", Signal::Base(TEMPERATURE)),
];

fn axis_named(name: &str) -> Option<usize> {
    AXIS_NAMES.iter().position(|axis| *axis == name)
}

impl Signal {
    pub fn needs_a_cell(self) -> bool {
        !matches!(
            self,
            Signal::Time | Signal::Cells(_) | Signal::InFixed(..) | Signal::Variable(_) | Signal::FieldTotal(_)
        )
    }

    pub fn dimension(self) -> Dimension {
        use Signal::*;
        match self {
            Time | Age => Dimension::TIME,
            Volume => Dimension::VOLUME,
            Centre(_) | Length | Width => Dimension::LENGTH,
            Velocity(_) | Speed => Dimension::LENGTH.per(Dimension::TIME),
            Base(parameter) | Effective(parameter) => parameter.dimension(),
            Cells(_) | Generation | Perimeter | FreeSurface | Neighbours(_) | Axis(_) | Pieces => Dimension::NONE,
            Is(_) | Id | Clone | Cluster | Contact(_) | Links => Dimension::NONE,
            // Concentrations, energies and the modeller's own values.
            _ => Dimension::ANY,
        }
    }

    pub(crate) fn help(self) -> &'static str {
        use Signal::*;
        match self {
            Time => "The number of the step.",
            Cells(None) => "How many cells are alive.",
            Cells(Some(_)) => "How many cells of this kind are alive.",
            InFixed(..) => "The concentration in this fixed compartment.",
            Variable(_) => "The present value of one of the scene's `variables`.",
            FieldTotal(_) => "The field's sum over the lattice.",
            Age => "The steps since the cell was placed or last divided.",
            Generation => "How many divisions lie behind the cell.",
            Volume => "The number of the cell's sites.",
            Perimeter => "The number of pairs of an own site and another owner's.",
            FreeSurface => "The share of the perimeter that faces the medium.",
            Neighbours(None) => "How many cells share some of its perimeter.",
            Neighbours(Some(_)) => "How many cells of this kind share some of its perimeter.",
            Centre(_) => "The centroid along this axis, wrapped into the lattice.",
            Length => "The cell's length along its long axis.",
            Width => "The cell's width along its short axis.",
            Axis(_) => "This component of the direction of the long axis.",
            Pieces => "How many separate pieces the cell is in.",
            Field(_) => "The field's mean over the cell's sites.",
            InCell(_) => "The concentration in the cell, outside its organelles.",
            InOrganelle(..) => "The concentration in this organelle of the cell.",
            Base(parameter) | Effective(parameter) => parameter.help(),
            Is(_) => "1 for a cell of this kind, and else 0.",
            Id => "The cell's id.",
            Clone => "The id of the cell's placed ancestor.",
            Cluster => "The id of the cell that leads its cluster.",
            Velocity(_) => "The centroid's move along this axis in the last step.",
            Speed => "How far the centroid moved in the last step.",
            Pressure => "`2 * volume.strength * (volume.target - volume)`.",
            Links => "How many links the cell has.",
            Tension => "The sum of the tensions of the cell's links.",
            Gradient(..) => "The field's mean slope along this axis, over the cell's sites.",
            Contact(_) => "The share of the perimeter that faces this kind.",
        }
    }

    /// A parameter is found as its base value.
    pub fn find_reserved(name: &str, names: &Names) -> Option<Signal> {
        let Some((first, rest)) = name.split_once('.') else {
            return RESERVED.iter().find(|plain| plain.0 == name).map(|plain| plain.1);
        };
        let kind = || names.kinds.get_index_of(rest).map(|kind| Some(kind as KindIndex));
        match (first, rest.split_once('.')) {
            ("cells", _) => kind().map(Signal::Cells),
            ("neighbours", _) => kind().map(Signal::Neighbours),
            ("centre", _) => axis_named(rest).map(Signal::Centre),
            ("axis", _) => axis_named(rest).map(Signal::Axis),
            ("field", _) => names.fields.get_index_of(rest).map(Signal::Field),
            ("species", None) => names.species.get_index_of(rest).map(Signal::InCell),
            ("species", Some((species, place))) => {
                let species = names.species.get_index_of(species)?;
                let fixed = names.fixed.get_index_of(place).map(|fixed| Signal::InFixed(species, fixed));
                fixed.or_else(|| Some(Signal::InOrganelle(species, names.organelles.get_index_of(place)?)))
            }
            _ => Parameter::find(name, names)
                .filter(|parameter| parameter.group != Group::Custom || names.custom.contains(rest))
                .map(Signal::Base),
        }
    }

    pub fn find_yielding(name: &str, names: &Names) -> Option<Signal> {
        let Some((first, rest)) = name.split_once('.') else {
            return YIELDING.iter().find(|plain| plain.0 == name).map(|plain| plain.1);
        };
        match first {
            "is" => names.kinds.get_index_of(rest).map(|kind| Signal::Is(kind as KindIndex)),
            "contact" => names.find_owner(rest).map(Signal::Contact),
            "velocity" => axis_named(rest).map(Signal::Velocity),
            "field_total" => names.fields.get_index_of(rest).map(Signal::FieldTotal),
            "gradient" => {
                let (field, axis) = rest.split_once('.')?;
                Some(Signal::Gradient(names.fields.get_index_of(field)?, axis_named(axis)?))
            }
            _ => None,
        }
    }

    pub(super) fn all_names(names: &Names) -> Vec<String> {
        let mut all: Vec<String> = RESERVED.iter().chain(YIELDING).map(|plain| plain.0.into()).collect();
        for kind in &names.kinds {
            all.extend(["cells", "neighbours", "is", "contact"].map(|first| format!("{first}.{kind}")));
        }
        for axis in AXIS_NAMES {
            all.extend(["centre", "axis", "velocity"].map(|first| format!("{first}.{axis}")));
        }
        for field in &names.fields {
            all.extend(["field", "field_total"].map(|first| format!("{first}.{field}")));
            all.extend(AXIS_NAMES.map(|axis| format!("gradient.{field}.{axis}")));
        }
        for species in &names.species {
            all.push(format!("species.{species}"));
            all.extend(names.fixed.iter().chain(&names.organelles).map(|place| format!("species.{species}.{place}")));
        }
        all.extend(Parameter::all_paths(names));
        all
    }
}
