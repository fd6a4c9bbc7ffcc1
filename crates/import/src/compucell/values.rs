//! A CompuCell3D field's first values: an expression, or a file of `x y z value`.

use std::collections::BTreeMap;

use morula_base::space::{AXIS_NAMES, Point, points};
use morula_scene::files::pif;
use morula_scene::syntax::Field;

use super::Converter;
use super::expression::{self, Expr, signal};
use super::solvers::Method;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::Element;

impl Converter<'_> {
    /// A field that has only its first values.
    pub(super) fn first_values(&mut self, data: Element, method: Method, source: &Source) -> Result<Field, String> {
        let is_filled = |element: &Element| !element.text().is_empty();
        let file = data.child("ConcentrationFileName").filter(is_filled);
        if let Some(written) = self.options(data, "InitialConcentrationExpression", method).into_iter().find(is_filled)
        {
            file.into_iter().for_each(|file| self.ignore(file, "<InitialConcentrationExpression> wins"));
            return Ok(self.values_of(&written.text()).unwrap_or_else(|cause| {
                written.leave_out(self.draft, &format!("{cause}, so the field starts at 0"));
                Field::default()
            }));
        }
        if let Some(name) = file {
            match source.beside(&name.text()) {
                Ok(file) => return self.values_in(&file).map(|values| self.attach_values(values)),
                Err(cause) => name.leave_out(self.draft, &format!("{cause}, so the field starts at 0")),
            }
        }
        Ok(Field::default())
    }

    /// In a site's formula: its index along the model's axis with this letter.
    pub(super) fn index_along(&self, letter: &str) -> Option<Expr> {
        Some(match self.axis_named(letter)? {
            axis if axis >= self.dimensions => 0.0.into(),
            0 if self.hexagonal => signal("x").inside("floor"),
            1 if self.hexagonal => (signal("y") / 0.75_f64.sqrt() + 0.5).inside("floor"),
            axis => signal(AXIS_NAMES[axis]),
        })
    }

    fn values_in(&mut self, file: &Source) -> Result<BTreeMap<Point, f64>, String> {
        let mut values = BTreeMap::new();
        let mut start = 0;
        for line in file.text.split_inclusive('\n') {
            let numbers: Vec<_> =
                pif::words(line).iter().map(|word| word.parse().ok().filter(|n: &f64| n.is_finite())).collect();
            match numbers[..] {
                [] => {}
                [Some(x), Some(y), Some(z), Some(value)] => {
                    let at = self.axes.map(|axis| [x, y, z][axis]);
                    if (0..3).all(|axis| at[axis].fract() == 0.0 && (0.0..self.size[axis]).contains(&at[axis])) {
                        values.insert(at.map(|c| c as i32), value);
                    } else {
                        self.draft.note(Note::LeftOut, file.place(start), "a value that is not on a site");
                    }
                }
                _ => return Err(file.refusal(start, "expected `x y z value`")),
            }
            start += line.len();
        }
        if values.is_empty() {
            self.draft.note(Note::LeftOut, file.place(0), "this file gives no values, so the field starts at 0");
        }
        Ok(values)
    }

    /// It is tried on up to a million sites, spread over the lattice, to see whether the field is signed.
    fn values_of(&self, written: &str) -> Result<Field, String> {
        let formula = expression::translate(written, &|letter| self.index_along(letter))?;
        let most = if self.dimensions == 2 { 1000.0 } else { 100.0 };
        let probes = self.size.map(|n| if formula.fixed().is_some() { 1.0 } else { n.clamp(1.0, most) });
        let space = self.space();
        let mut signed = false;
        for probe in points([0; 3], probes.map(|n| n as i32)) {
            let pitch = |axis: usize| (self.size[axis] - 1.0) / (probes[axis] - 1.0).max(1.0);
            let position = space.position([0, 1, 2].map(|axis| (f64::from(probe[axis]) * pitch(axis)).round() as i32));
            let along =
                |letter: &str| AXIS_NAMES.iter().position(|name| *name == letter).map_or(0.0, |axis| position[axis]);
            let value = formula.evaluate(&along, &mut || f64::NAN);
            if !value.is_finite() {
                return Err("it is not a finite number everywhere".into());
            }
            signed |= value < 0.0;
        }
        Ok(Field { initial: expression::quantity(&formula), signed, ..Field::default() })
    }

    fn attach_values(&mut self, values: BTreeMap<Point, f64>) -> Field {
        let signed = values.values().any(|&value| value < 0.0);
        let mut text = String::from("x,y,z,value\n");
        for ([x, y, z], value) in values {
            if value != 0.0 {
                text += &format!("{x},{y},{z},{value:?}\n");
            }
        }
        Field { initial_file: Some(self.draft.attach("field", "csv", text)), signed, ..Field::default() }
    }
}
