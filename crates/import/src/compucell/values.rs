//! A CompuCell3D field's first values: an expression, or a file of `x y z value`.

use std::collections::BTreeMap;

use morula_base::space::{AXIS_NAMES, Point, points};
use morula_base::vector;
use morula_scene::files::pif;
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::names::Names;
use morula_scene::model::signal::Signal;
use morula_scene::syntax::{Field, Number};

use super::Converter;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::Element;

/// An expression is written out site by site only up to this many.
const MOST_SITES: f64 = 1e6;

impl Converter<'_> {
    /// A field that has only its first values.
    pub(super) fn first_values(&mut self, data: Element, source: &Source) -> Result<Field, String> {
        // With both, the file is the one that counts.
        if let Some(name) = data.child("ConcentrationFileName").filter(|name| !name.text().is_empty()) {
            match source.beside(&name.text()) {
                Ok(file) => return self.values_in(&file).map(|values| self.attach_values(values)),
                Err(cause) => name.leave_out(self.draft, &format!("{cause}, so the field starts at 0")),
            }
        } else if let Some(expression) = data.child("InitialConcentrationExpression") {
            if let Some(field) = self.values_of(&expression.text()) {
                return Ok(field);
            }
            let why = "it is negative somewhere, cannot be read, or is not linear on a large lattice, so the field starts at 0";
            expression.leave_out(self.draft, why);
        }
        Ok(Field::default())
    }

    fn values_in(&mut self, file: &Source) -> Result<Vec<(Point, f64)>, String> {
        let mut values = BTreeMap::new();
        let mut start = 0;
        for line in file.text.split_inclusive('\n') {
            let numbers: Vec<_> =
                pif::words(line).iter().map(|word| word.parse().ok().filter(|n: &f64| n.is_finite())).collect();
            match numbers[..] {
                [] => {}
                [Some(x), Some(y), Some(z), Some(value)] => {
                    let at = self.axes.map(|axis| [x, y, z][axis]);
                    if value >= 0.0
                        && (0..3).all(|axis| at[axis].fract() == 0.0 && (0.0..self.size[axis]).contains(&at[axis]))
                    {
                        values.insert(at.map(|c| c as i32), value);
                    } else {
                        self.draft.note(Note::LeftOut, file.place(start), "a value below 0, or not on a site");
                    }
                }
                _ => return Err(file.refusal(start, "expected `x y z value`")),
            }
            start += line.len();
        }
        if values.is_empty() {
            self.draft.note(Note::LeftOut, file.place(0), "this file gives no values, so the field starts at 0");
        }
        Ok(values.into_iter().collect())
    }

    fn values_of(&mut self, expression: &str) -> Option<Field> {
        // The coordinates stand in as signals, so that the expression is compiled once.
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let rename = |part: &str| {
            let word = part.trim_end_matches(|c| !is_letter(c));
            let axis = self.axis_named(word);
            axis.map_or(part.into(), |axis| format!("`centre.{}`{}", AXIS_NAMES[axis], &part[word.len()..]))
        };
        let renamed: String = expression.split_inclusive(|c| !is_letter(c)).map(rename).collect();
        let formula = Formula::compile(&renamed, &Names::default()).ok()?;
        let at = |position: [f64; 3]| {
            formula.evaluate(|variable| {
                if let Variable::Signal(Signal::Centre(axis)) = *variable { position[axis] } else { f64::NAN }
            })
        };
        let initial = at([0.0; 3]);
        let gradient = [0, 1, 2]
            .map(|axis| at([0, 1, 2].map(|other| f64::from(other == axis && self.size[axis] > 1.0))) - initial);
        let is_linear = |position: [f64; 3]| {
            let wanted = initial + vector::dot(gradient, position);
            wanted >= 0.0 && (at(position) - wanted).abs() <= 1e-9 * (1.0 + wanted)
        };
        let probes = self.size.map(|n| n.clamp(1.0, 100.0) as i32);
        let probe = |step: Point| {
            [0, 1, 2].map(|axis| {
                (f64::from(step[axis]) * (self.size[axis] - 1.0) / f64::from((probes[axis] - 1).max(1))).round()
            })
        };
        if points([0; 3], probes).map(probe).all(is_linear) {
            let gradient = Some(Number::list(&gradient[..self.dimensions]));
            return Some(Field { initial: initial.into(), gradient, ..Field::default() });
        }
        if self.size.iter().any(|&n| n < 1.0) || self.size.iter().product::<f64>() > MOST_SITES {
            return None;
        }
        let sites = points([0; 3], self.size.map(|n| n as i32));
        let values: Vec<_> = sites.map(|site| (site, at(site.map(f64::from)))).collect();
        let are_concentrations = values.iter().all(|(_, value)| (0.0..f64::INFINITY).contains(value));
        are_concentrations.then(|| self.attach_values(values))
    }

    fn attach_values(&mut self, values: Vec<(Point, f64)>) -> Field {
        let mut text = String::from("x,y,z,value\n");
        for ([x, y, z], value) in values {
            if value != 0.0 {
                text += &format!("{x},{y},{z},{value:?}\n");
            }
        }
        Field { initial_file: Some(self.draft.attach("field", "csv", text)), ..Field::default() }
    }
}
