//! The `outputs` section.

mod pictures;

use std::collections::HashSet;

use morula_base::space::Space;

use super::Checker;
use crate::model::names::Names;
use crate::model::{Colouring, Column, Outputs, Product};
use crate::syntax;

/// A frame takes as long as many steps of a small scene, and cells hardly move in fewer.
const LEAST_USUAL_FRAME_INTERVAL: u32 = 10;

/// That of the populations, or else of the cells. Without either, only the first and the last step are left.
fn usual_interval_of_measures(outputs: &Outputs) -> u32 {
    let interval = |product| outputs.intervals.iter().find(|on| on.0 == product).map(|on| on.1);
    interval(Product::Populations).or(interval(Product::Cells)).unwrap_or(u32::MAX)
}

impl Checker<'_> {
    /// Reads one of a few words, or else a formula, whose mistake is then shown at its column.
    fn column<T>(&mut self, path: &str, text: &str, parse: fn(&str, &Names) -> Result<T, String>) -> Option<T> {
        let column = if self.problems.are_enough() { None } else { parse(text, &self.names).ok() };
        if column.is_none() {
            self.formula(path, text);
        }
        column
    }

    pub(super) fn outputs(
        &mut self,
        written: Option<&syntax::Outputs>,
        space: &Space,
        steps: u32,
        has_measures: bool,
    ) -> Outputs {
        let first_field = (!self.names.fields.is_empty()).then_some(0);
        let Some(written) = written else {
            let every = steps.div_ceil(100).max(1);
            let mut intervals = vec![(Product::Cells, every), (Product::Frames, every.max(LEAST_USUAL_FRAME_INTERVAL))];
            intervals.extend(has_measures.then_some((Product::Measures, every)));
            return Outputs { intervals, background: first_field, ..Outputs::default() };
        };
        let mut outputs = Outputs { lineage: written.lineage, ..Outputs::default() };
        for (product, name, interval) in [
            (Product::Cells, "cells", &written.cells),
            (Product::Populations, "populations", &written.populations),
            (Product::Contacts, "contacts", &written.contacts),
            (Product::Touching, "touching", &written.touching),
            (Product::Links, "links", &written.links),
            (Product::Compartments, "compartments", &written.compartments),
            (Product::Lattice, "lattice", &written.lattice),
            (Product::Fields, "fields", &written.fields),
            (Product::Vtk, "vtk", &written.vtk),
            (Product::Frames, "frames", &written.frames),
            (Product::Checkpoint, "checkpoint", &written.checkpoint),
        ] {
            let every = self.step(&format!("outputs.{name}"), interval, 0);
            if every > 0 {
                outputs.intervals.push((product, every));
            }
        }
        let every = match &written.measures {
            Some(interval) => self.step("outputs.measures", interval, 0),
            None => usual_interval_of_measures(&outputs),
        };
        outputs.intervals.extend((has_measures && every > 0).then_some((Product::Measures, every)));
        outputs.at =
            written.at.iter().enumerate().map(|(index, at)| self.step(&format!("outputs.at.{index}"), at, 0)).collect();
        outputs.at.sort_unstable();
        let mut present = HashSet::from(["step", "cell", "kind", "parent", "x", "y", "z", "volume", "perimeter"]);
        for (index, name) in written.columns.iter().enumerate() {
            if !present.contains(name.as_str())
                && let Some(column) = self.column(&format!("outputs.columns.{index}"), name, Column::parse)
            {
                present.insert(name);
                outputs.columns.push((name.clone(), column));
            }
        }
        let colouring =
            written.colour_by.as_ref().and_then(|name| self.column("outputs.colour_by", name, Colouring::parse));
        outputs.colour_by = colouring.unwrap_or_default();
        outputs.background = match written.background.as_deref() {
            None => first_field,
            Some("") => None,
            Some(name) => self.ok("outputs.background", self.names.field(name)),
        };
        outputs.pictures = self.pictures(written, &outputs, space);
        outputs
    }
}
