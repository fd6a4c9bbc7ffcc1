//! The rows of each table at the present step.

use std::fmt::Write as _;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{MEDIUM, kind_number};
use morula_scene::files::table::as_text;
use morula_scene::model::parameter::Digits;
use morula_scene::model::{Column, Model, Product};

use crate::cells::columns;
use crate::cells::events::CellEvent;
use crate::cells::gather::Memo;
use crate::cells::signals::{Senses, Surroundings};
use crate::compartments;
use crate::links::{self, LinkEnd};

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// There is none, as for a placed cell's parent.
    Empty,
    /// A count or an id.
    Whole(i64),
    /// A measurement.
    Number(f64),
    /// A name.
    Text(Arc<str>),
}

/// The rows that one of the CSV files gets at a step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The header.
    pub columns: Vec<String>,
    /// A value for each column.
    pub rows: Vec<Vec<Datum>>,
}

impl std::fmt::Display for Datum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Datum::Empty => Ok(()),
            Datum::Whole(whole) => whole.fmt(f),
            Datum::Number(number) => Digits(*number).fmt(f),
            Datum::Text(text) => f.write_str(text),
        }
    }
}

fn whole(value: impl Into<i64>) -> Datum {
    Datum::Whole(value.into())
}

fn maybe<T>(value: Option<T>, datum: impl Fn(T) -> Datum) -> Datum {
    value.map_or(Datum::Empty, datum)
}

pub const EVENT_COLUMNS: &str = "step,event,cell,kind,other,other_kind,former_kind,age,x,y,z,cause";

pub const EVENT_WIDTH: usize = 12;

pub fn event_row(event: &CellEvent) -> [Datum; EVENT_WIDTH] {
    let [x, y, z] = event.position.map(Datum::Number);
    [
        whole(event.step),
        Datum::Text(event.event.name().into()),
        whole(event.cell),
        Datum::Text(event.kind.clone()),
        maybe(event.other, whole),
        maybe(event.other_kind.clone(), Datum::Text),
        maybe(event.former_kind.clone(), Datum::Text),
        whole(event.age),
        x,
        y,
        z,
        maybe(event.cause.clone(), Datum::Text),
    ]
}

impl Table {
    /// The rows that these events get in `events.csv`.
    #[doc(hidden)]
    pub fn of_events(events: &[CellEvent]) -> Table {
        let columns = EVENT_COLUMNS.split(',').map(String::from).collect();
        Table { columns, rows: events.iter().map(|event| event_row(event).into()).collect() }
    }
}

/// Lines of CSV, with `width` values in each.
pub fn to_csv(values: &[Datum], width: usize) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut text = String::new();
    for row in values.chunks(width) {
        for datum in row {
            text.clear();
            match datum {
                Datum::Text(name) => text.push_str(&as_text(name)),
                _ => _ = write!(text, "{datum}"),
            }
            writer.write_field(&text).expect("a vector takes any length");
        }
        writer.write_record(None::<&[u8]>).expect("the rows are equally long");
    }
    writer.into_inner().expect("a vector takes any length")
}

/// A column's value in each slot of the lattice: NaN where the cell has none, and `empty` where there is no cell.
pub fn column_by_slot(around: Surroundings, column: &Column, empty: f64) -> Vec<f64> {
    let lattice = around.lattice;
    let mut values = vec![empty; lattice.packed.slots()];
    for (slot, value) in lattice.packed.occupied().zip(columns::output_all(around, column, &lattice.cells())) {
        values[slot] = value;
    }
    values
}

type Emit<'a> = &'a mut dyn FnMut(&[Datum]);

/// A table that is sampled at intervals.
pub struct Sampled {
    pub product: Product,
    pub name: &'static str,
    fixed_columns: &'static str,
    pub rows: fn(Surroundings, Emit),
}

pub const SAMPLED: [Sampled; 7] = [
    Sampled {
        product: Product::Cells,
        name: "cells",
        fixed_columns: "step,cell,kind,parent,x,y,z,volume,perimeter",
        rows: cells,
    },
    Sampled {
        product: Product::Populations,
        name: "populations",
        fixed_columns: "step,kind,cells,sites",
        rows: populations,
    },
    Sampled { product: Product::Contacts, name: "contacts", fixed_columns: "step,kind_a,kind_b,pairs", rows: contacts },
    Sampled { product: Product::Touching, name: "touching", fixed_columns: "step,cell_a,cell_b,pairs", rows: touching },
    Sampled { product: Product::Links, name: "links", fixed_columns: "step,cell_a,cell_b,length,tension", rows: links },
    Sampled {
        product: Product::Compartments,
        name: "compartments",
        fixed_columns: "step,compartment,parent,name,cell,volume",
        rows: amounts,
    },
    Sampled { product: Product::Measures, name: "measures", fixed_columns: "step", rows: measures },
];

impl Sampled {
    pub fn file(&self) -> String {
        format!("{}.csv", self.name)
    }

    pub fn columns(&self, model: &Model) -> Vec<String> {
        let mut columns: Vec<String> = self.fixed_columns.split(',').map(String::from).collect();
        let species = model.names.species.iter();
        match self.product {
            Product::Cells => columns.extend(model.outputs.columns.iter().map(|column| column.0.clone())),
            Product::Measures => columns.extend(model.measures.iter().map(|measure| measure.0.clone())),
            Product::Compartments => {
                columns.extend(species.clone().cloned().chain(species.map(|name| format!("{name}.concentration"))))
            }
            _ => {}
        }
        columns
    }

    pub fn table(&self, world: &World) -> Table {
        let around = Surroundings::of(world);
        let mut table = Table { columns: self.columns(around.model), rows: Vec::new() };
        (self.rows)(around, &mut |row| table.rows.push(row.to_vec()));
        table
    }
}

fn cells(around: Surroundings, emit: Emit) {
    let lattice = around.lattice;
    let mut row = Vec::new();
    columns::for_each(around, &Vec::from_iter(around.roster.living.values().copied()), |cells| {
        let chosen = around.model.outputs.columns.iter();
        let chosen: Vec<_> = chosen.map(|(_, column)| columns::output(column, cells)).collect();
        for (index, &Senses { cell, .. }) in cells.iter().enumerate() {
            row.clear();
            row.extend([
                whole(around.step),
                whole(cell.id()),
                Datum::Text(cell.shared_kind_name()),
                maybe(cell.parent(), whole),
            ]);
            row.extend(cell.centre(lattice).map(Datum::Number));
            row.extend([whole(cell.volume(lattice)), whole(cell.perimeter(lattice))]);
            row.extend(chosen.iter().map(|values| maybe(values[index], Datum::Number)));
            emit(&row);
        }
    });
}

fn populations(Surroundings { model, lattice, roster, step, .. }: Surroundings, emit: Emit) {
    let mut sites = vec![0; model.kinds.len()];
    for slot in lattice.packed.occupied() {
        sites[kind_number(lattice.packed.occupant(slot).label) - 1] += lattice.packed.volume(slot) as i64;
    }
    for ((name, &cells), sites) in model.names.kinds.iter().zip(&roster.by_kind).zip(sites) {
        emit(&[whole(step), Datum::Text(name.as_str().into()), whole(cells), whole(sites)]);
    }
}

fn contacts(Surroundings { model, lattice, step, .. }: Surroundings, emit: Emit) {
    let names: Vec<Datum> = model.names.owners().map(|name| Datum::Text(name.into())).collect();
    let pairs = lattice.packed.contacts(names.len());
    for (a, b) in (0..names.len()).flat_map(|a| (a.max(1)..names.len()).map(move |b| (a, b))) {
        emit(&[whole(step), names[a].clone(), names[b].clone(), whole(pairs[a * names.len() + b] as i64)]);
    }
}

fn touching(Surroundings { lattice, step, .. }: Surroundings, emit: Emit) {
    for slot in lattice.packed.occupied_by_id() {
        let own = lattice.packed.id(slot);
        let mut others = Vec::new();
        for (label, pairs) in lattice.packed.touching(slot, &lattice.packed.grid().contact.offsets) {
            if label != MEDIUM && lattice.packed.occupant_of(label).id > own {
                others.push((lattice.packed.occupant_of(label).id, pairs));
            }
        }
        others.sort_unstable();
        for (other, pairs) in others {
            emit(&[whole(step), whole(own), whole(other), whole(pairs as i64)]);
        }
    }
}

fn links(around: Surroundings, emit: Emit) {
    for link in links::list::measured(around) {
        let other = match link.to {
            LinkEnd::Cell(other) => whole(other),
            LinkEnd::Anchor(_) => Datum::Empty,
        };
        emit(&[
            whole(around.step),
            whole(link.cell),
            other,
            Datum::Number(link.length()),
            Datum::Number(link.tension()),
        ]);
    }
}

fn amounts(around: Surroundings, emit: Emit) {
    let Surroundings { entities, lattice, step, .. } = around;
    let mut row = Vec::new();
    for (number, node) in (0_i64..).zip(compartments::nodes(around)) {
        let volume = node.volume(lattice);
        let amounts = compartments::amounts_of(entities, node.entity);
        let cell = maybe(Some(lattice.packed.id(node.slot)).filter(|&id| id != 0), whole);
        row.clear();
        row.extend([
            whole(step),
            whole(number),
            maybe(node.parent, |parent| whole(parent as i64)),
            Datum::Text(node.name(around).into()),
            cell,
        ]);
        row.push(Datum::Number(volume));
        row.extend(amounts.iter().map(|&amount| Datum::Number(amount)));
        row.extend(amounts.iter().map(|amount| Datum::Number(amount / volume)));
        emit(&row);
    }
}

/// The value of each of the scene's measures; `None` for one that is not finite, such as a share of no cells.
pub fn measured(around: Surroundings) -> Vec<Option<f64>> {
    let memo = Memo::default();
    let around = around.remembering(&memo);
    let values = around.model.measures.iter().map(|(_, formula)| around.evaluate(formula));
    values.map(|value| value.is_finite().then_some(value)).collect()
}

fn measures(around: Surroundings, emit: Emit) {
    let values = measured(around).into_iter().map(|value| maybe(value, Datum::Number));
    emit(&Vec::from_iter([whole(around.step)].into_iter().chain(values)));
}
