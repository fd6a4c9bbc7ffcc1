//! The named quantities that a formula can read.

use morula_base::space::AXIS_NAMES;

use super::KindIndex;
use super::names::Names;
use super::parameter::{Group, Parameter};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Time,
    Cells(Option<KindIndex>),
    /// A species and a fixed compartment, as indices into [`Names`].
    InFixed(usize, usize),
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
}

const PLAIN: [(&str, Signal); 11] = [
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

impl Signal {
    pub fn needs_a_cell(self) -> bool {
        !matches!(self, Signal::Time | Signal::Cells(_) | Signal::InFixed(..))
    }

    pub fn find(name: &str, names: &Names) -> Option<Signal> {
        let Some((first, rest)) = name.split_once('.') else {
            return PLAIN.iter().find(|plain| plain.0 == name).map(|plain| plain.1);
        };
        let kind = || names.kinds.get_index_of(rest).map(|kind| Some(kind as KindIndex));
        let axis = || AXIS_NAMES.iter().position(|axis| *axis == rest);
        match (first, rest.split_once('.')) {
            ("cells", _) => kind().map(Signal::Cells),
            ("neighbours", _) => kind().map(Signal::Neighbours),
            ("centre", _) => axis().map(Signal::Centre),
            ("axis", _) => axis().map(Signal::Axis),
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

    pub(super) fn all_names(names: &Names) -> Vec<String> {
        let mut all: Vec<String> = PLAIN.iter().map(|plain| plain.0.into()).collect();
        all.extend(names.kinds.iter().flat_map(|kind| [format!("cells.{kind}"), format!("neighbours.{kind}")]));
        all.extend(AXIS_NAMES.iter().flat_map(|axis| [format!("centre.{axis}"), format!("axis.{axis}")]));
        all.extend(names.fields.iter().map(|field| format!("field.{field}")));
        for species in &names.species {
            all.push(format!("species.{species}"));
            all.extend(names.fixed.iter().chain(&names.organelles).map(|place| format!("species.{species}.{place}")));
        }
        all.extend(Parameter::all_paths(names));
        all
    }
}
