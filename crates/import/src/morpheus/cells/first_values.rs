//! What each cell's properties start with.

use std::collections::HashMap;

use indexmap::IndexMap;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Bell, Distribution, Interval, Law};

use super::canvas::Canvas;
use super::coordinate;
use crate::expression::{Expr, Place};
use crate::morpheus::symbols::{Owner, Symbol, View, Written, components};
use crate::morpheus::{Converter, Outcome, Trouble};
use crate::xml::Element;

/// For each custom value that is given cell by cell, its value in those cells that have one, by their places on the canvas.
pub type Columns = IndexMap<String, HashMap<usize, f64>>;

/// A value, and the cells that start with it.
struct Start<'a> {
    name: String,
    value: Expr,
    element: Element<'a>,
    /// All of the kind, if none.
    population: Option<Element<'a>>,
}

impl<'a> Converter<'a> {
    /// Writes into the kinds what all their cells have in common.
    pub(super) fn first_values(&mut self, canvas: &mut Canvas<'a>) -> Outcome<Columns> {
        let mut columns = Columns::new();
        for kind in self.kinds() {
            let mut starts = self.starts(kind)?;
            // Those that read other values come after them.
            starts.sort_by_key(|start| start.value.reads(Place::Cell) && start.population.is_none());
            let mut common = HashMap::new();
            for start in &starts {
                let is_read = starts.iter().any(|other| other.value.any(&|part| *part == Expr::of_cell(&start.name)));
                if start.population.is_none() {
                    common.insert(start.name.as_str(), start.value.fixed().unwrap_or(0.0));
                    if self.write_into_kind(kind, start, is_read) {
                        continue;
                    }
                }
                self.work_out(kind, start, &common, canvas, &mut columns);
            }
            self.restore(kind, canvas, &mut columns)?;
        }
        Ok(columns)
    }

    fn starts(&mut self, kind: usize) -> Outcome<Vec<Start<'a>>> {
        let mut written = Vec::new();
        for symbol in self.types[kind].symbols.values() {
            if let Symbol::Stored { place: Place::Cell, name, first } = symbol {
                written.push((name.clone(), *first, None));
            }
        }
        let is_own = |population: &Element| population.peek("type") == Some(self.types[kind].name);
        let populations: Vec<_> = self.all_populations().into_iter().filter(is_own).collect();
        // Then what its population says holds for the whole kind.
        let is_only_source = populations.len() == 1 && !self.has("ChangeCellType") && !self.has("AddCell");
        for population in populations {
            for element in [population.all("InitProperty"), population.all("InitVectorProperty")].concat() {
                let symbols = components(element.named("symbol-ref")?, element.tag() == "InitVectorProperty");
                for (symbol, axis) in symbols.into_iter().take(self.lattice.space.axes) {
                    let Some(target) =
                        self.attempt(element, |this| this.target(element, &symbol, Owner::Type(kind)))?
                    else {
                        continue;
                    };
                    written.retain(|(name, _, _)| !is_only_source || name != target.name());
                    let first = Written { element, key: "Expression", axis };
                    written.push((target.name().into(), first, Some(population).filter(|_| !is_only_source)));
                }
            }
        }
        let mut starts = Vec::new();
        for (name, first, population) in written {
            let value = match self.written(first, &View::of_cell(kind).at_start()) {
                Err(Trouble::Unsupported { why, .. }) => {
                    self.differs(first.element, &format!("`{name}` starts at 0: {why}"));
                    first.element.dismiss();
                    0.0.into()
                }
                other => other?,
            };
            starts.push(Start { name, value, element: first.element, population });
        }
        Ok(starts)
    }

    /// Says whether the kind can give each cell its value. A draw that another first value reads has to be made now.
    fn write_into_kind(&mut self, kind: usize, Start { name, value, .. }: &Start, is_read: bool) -> bool {
        if value.fixed().is_some() {
            self.set(kind, Group::Custom, name, value);
            return true;
        }
        self.kind(kind).set(Group::Custom, name, 0.0);
        // A cell that changes its kind would draw anew, where Morpheus's keeps its value.
        let can_draw = !is_read && !self.has("ChangeCellType") && value.is_draw();
        let (Expr::Apply(function, _), [a, b]) = (value, value.parts()) else { return false };
        let Some((first, second)) = a.fixed().zip(b.fixed()).filter(|_| can_draw) else { return false };
        let law = match function.as_str() {
            "uniform" if first < second => Law::Uniform(Interval { min: self.number(a), max: self.number(b) }),
            "normal" if second > 0.0 => {
                Law::Normal(Bell { mu: self.number(a), sigma: self.number(b), lower: None, upper: None })
            }
            _ => return false,
        };
        let parameter = format!("custom.{name}");
        self.kind(kind).distributions.push(Distribution {
            parameter,
            law,
            enabled: None,
            overwrite: false,
            redraw: false,
        });
        true
    }

    fn work_out(
        &mut self,
        kind: usize,
        start: &Start,
        common: &HashMap<&str, f64>,
        canvas: &mut Canvas,
        columns: &mut Columns,
    ) {
        let mut values = Vec::new();
        for index in 0..canvas.cells.len() {
            let cell = &canvas.cells[index];
            if cell.kind != kind || start.population.is_some_and(|population| cell.population != Some(population)) {
                continue;
            }
            let centre = cell.centre(&self.lattice);
            let volume = cell.sites.len() as f64;
            let stored =
                |name: &str| columns.get(name).and_then(|column| column.get(&index)).or(common.get(name)).copied();
            let read = |name: &str| match name {
                "id" => (index + 1) as f64,
                "volume" => volume,
                _ => coordinate(name, centre).or_else(|| stored(name)).unwrap_or(f64::NAN),
            };
            values.push((index, start.value.evaluate(&read, &mut || canvas.draw())));
        }
        if values.iter().any(|(_, value)| !value.is_finite()) {
            let how =
                format!("`{}` starts at 0 where its value is not known before the run, or is no number", start.name);
            self.differs(start.element, &how);
        }
        if start.population.is_none() && (self.has("AddCell") || self.has("ChangeCellType")) {
            self.differs(
                start.element,
                &format!("only the first cells get this value; in later ones `{}` starts at 0", start.name),
            );
        }
        let values = values.into_iter().map(|(index, value)| (index, if value.is_finite() { value } else { 0.0 }));
        columns.entry(start.name.clone()).or_default().extend(values);
    }

    /// The values that a saved state lists for its cells.
    fn restore(&mut self, kind: usize, canvas: &Canvas<'a>, columns: &mut Columns) -> Outcome {
        let owner = Owner::Type(kind);
        for (index, cell) in canvas.cells.iter().enumerate().filter(|(_, cell)| cell.kind == kind) {
            let Some(listed) = cell.listed else { continue };
            for data in [listed.all("PropertyData"), listed.all("PropertyVectorData")].concat() {
                let is_vector = data.tag() == "PropertyVectorData";
                let values = if is_vector {
                    self.first_vector(data, "value", owner)?
                } else {
                    [self.first_value(data, "value", owner)?; 3]
                };
                for ((symbol, _), value) in components(data.named("symbol-ref")?, is_vector).into_iter().zip(values) {
                    // The others are worked out from these.
                    if let Some(target) = self.stored(&symbol, owner).filter(|target| target.place() == Place::Cell) {
                        columns.entry(target.name().into()).or_default().insert(index, value);
                    }
                }
            }
        }
        Ok(())
    }
}
