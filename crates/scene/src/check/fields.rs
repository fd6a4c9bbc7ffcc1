//! Fields: their coefficients, first values and edges.

use std::sync::Arc;

use morula_base::space::{AXIS_NAMES, Space};
use morula_base::vector;

use super::Checker;
use crate::files;
use crate::model::FieldSpec;
use crate::model::behaviour::Dimension;
use crate::model::parameter::Range;
use crate::syntax::{self, Number};

impl Checker<'_> {
    pub(super) fn field(&mut self, path: &str, field: &syntax::Field, space: &Space) -> FieldSpec {
        let mut setting = |name: &str, value: &Number, dimension| {
            self.quantity(&format!("{path}.{name}"), value, dimension, Range::NOT_NEGATIVE)
        };
        let diffusion = setting("diffusion", &field.diffusion, Dimension::DIFFUSIVITY);
        let decay = setting("decay", &field.decay, Dimension::RATE);
        let initial = setting("initial", &field.initial, Dimension::ANY);
        let gradient = self.gradient(&format!("{path}.gradient"), field.gradient.as_deref(), initial, space);
        let middle = initial + vector::dot(gradient, space.size.map(|length| f64::from(length - 1) / 2.0));
        if middle * space.sites() as f64 > FieldSpec::HIGHEST_TOTAL {
            let setting = if middle > 2.0 * initial { "gradient" } else { "initial" };
            self.flag(&format!("{path}.{setting}"), files::values::TOO_HIGH);
        }
        self.files.forget_uses(&format!("{path}."));
        let listed = field.initial_file.as_ref().and_then(|name| {
            self.file(path, "initial_file", name)?;
            if let Some(values) = self.files.first_values(name, space) {
                return Some(values);
            }
            let (file, text) = self.text_file(path, "initial_file", name)?;
            let values: Arc<[_]> = self.in_file(files::values::read(&file, &text, space))?.into();
            self.files.keep_first_values(name, space, Arc::clone(&values));
            Some(values)
        });
        FieldSpec {
            diffusion,
            decay,
            initial,
            gradient,
            listed: listed.unwrap_or_default(),
            edges: self.edges(path, field, space),
        }
    }

    fn gradient(&mut self, path: &str, written: Option<&[Number]>, initial: f64, space: &Space) -> [f64; 3] {
        let gradient = written.map_or([0.0; 3], |gradient| self.vector(path, gradient, Dimension::ANY));
        let rises = [0, 1, 2].map(|axis| gradient[axis] * f64::from(space.size[axis] - 1));
        let least = initial + rises.iter().map(|rise| rise.min(0.0)).sum::<f64>();
        if least < -1e-12 * initial || !rises.iter().all(|rise| rise.is_finite()) {
            self.flag(path, format!("this `gradient` takes the field to {least} at one edge; raise `initial`"));
        }
        gradient
    }

    fn edges(&mut self, path: &str, field: &syntax::Field, space: &Space) -> [[Option<f64>; 2]; 3] {
        let usual = field
            .edge
            .as_ref()
            .map(|edge| self.quantity(&format!("{path}.edge"), edge, Dimension::ANY, Range::NOT_NEGATIVE));
        let syntax::Edges { x_min, x_max, y_min, y_max, z_min, z_max } = &field.edges;
        let own = [[x_min, x_max], [y_min, y_max], [z_min, z_max]];
        [0, 1, 2].map(|axis| {
            let is_closed = axis < space.axes && !space.periodic[axis];
            [0, 1].map(|side| {
                let Some(value) = own[axis][side] else { return usual.filter(|_| is_closed) };
                let path = format!("{path}.edges.{}_{}", AXIS_NAMES[axis], ["min", "max"][side]);
                if !is_closed {
                    self.flag(&path, format!("the lattice has no closed edges along {}", AXIS_NAMES[axis]));
                }
                Some(self.quantity(&path, value, Dimension::ANY, Range::NOT_NEGATIVE))
            })
        })
    }
}
