//! Fields: their coefficients, reactions, first values and edges.

use std::sync::Arc;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Space};
use morula_base::vector;

use super::Checker;
use super::reading::Reading;
use crate::files::{image, values};
use crate::model::behaviour::Dimension;
use crate::model::field::{EdgeSpec, FieldSpec, order_of_first_values};
use crate::model::formula::{Formula, Scope};
use crate::model::parameter::Range;
use crate::syntax::{self, Number, Quantity};

const MOST_SUBSTEPS: i64 = 100_000;

fn range_of(field: &syntax::Field) -> Range {
    if field.signed { Range::ANY } else { Range::NOT_NEGATIVE }
}

fn by_side(edges: &syntax::Edges) -> [[&Option<Quantity>; 2]; 3] {
    let syntax::Edges { x_min, x_max, y_min, y_max, z_min, z_max } = edges;
    [[x_min, x_max], [y_min, y_max], [z_min, z_max]]
}

impl Checker<'_> {
    pub(super) fn fields(&mut self, scene: &syntax::Scene, space: &Space) -> Vec<FieldSpec> {
        let written = scene.fields.iter();
        let fields: Vec<_> = written.map(|(name, field)| self.field(name, field, space)).collect();
        if let Err(field) = order_of_first_values(&fields) {
            let name = self.names.fields[field].clone();
            self.flag(&format!("fields.{name}.initial"), format!("the first values of `{name}` depend on themselves"));
        }
        fields
    }

    pub(super) fn field(&mut self, name: &str, field: &syntax::Field, space: &Space) -> FieldSpec {
        let path = &format!("fields.{name}");
        let mut setting = |name: &str, value: &Number, dimension| {
            self.quantity(&format!("{path}.{name}"), value, dimension, Range::NOT_NEGATIVE)
        };
        let diffusion = setting("diffusion", &field.diffusion, Dimension::DIFFUSIVITY);
        let decay = setting("decay", &field.decay, Dimension::RATE);
        if field.signed && self.names.species.contains(name) {
            let message =
                format!("`{name}` is also a species, whose amounts cannot be negative, so it cannot be `signed`");
            self.flag(&format!("{path}.signed"), message);
        }
        let reaction = field.reaction.as_ref().and_then(|written| {
            let reading = Reading::rate_of_change(Scope::Site, &[]).of(Dimension::RATE);
            self.number_or_formula(&format!("{path}.reaction"), written, reading, Range::ANY)
        });
        let (initial, initial_formula) = self.initial(&format!("{path}.initial"), field);
        let is_bounded = !field.signed && initial_formula.is_none();
        let gradient = self.gradient(&format!("{path}.gradient"), field, is_bounded.then_some(initial), space);
        let half_rises = space.middle_of([0; 3], space.size);
        let slopes = if field.signed { gradient.map(f64::abs) } else { gradient };
        let middle = initial.abs() + vector::dot(slopes, half_rises);
        if middle * space.sites() as f64 > FieldSpec::HIGHEST_TOTAL {
            let setting = if middle > 2.0 * initial.abs() { "gradient" } else { "initial" };
            self.flag(&format!("{path}.{setting}"), values::TOO_HIGH);
        }
        self.files.forget_uses(&format!("{path}."));
        let periodic = self.periodic_axes(&format!("{path}.periodic"), field, space);
        FieldSpec {
            diffusion,
            diffusion_mean: field.diffusion_mean,
            decay,
            sources: field.sources,
            reaction,
            is_signed: field.signed,
            every: field.every.as_ref().map_or(1, |every| self.step(&format!("{path}.every"), every, 1)),
            substeps: field
                .substeps
                .as_ref()
                .map(|count| self.whole(&format!("{path}.substeps"), count, Dimension::NONE, 1, MOST_SUBSTEPS) as u32),
            initial,
            gradient,
            initial_formula,
            listed: self.initial_file(path, field, space).unwrap_or_default(),
            periodic,
            edges: self.edges(path, field, &Space { periodic, ..*space }),
        }
    }

    fn periodic_axes(&mut self, path: &str, field: &syntax::Field, space: &Space) -> [bool; 3] {
        let Some(written) = &field.periodic else { return space.periodic };
        let mut periodic = [false; 3];
        for axis in written.iter().map(|&axis| axis as usize) {
            let name = AXIS_NAMES[axis];
            if axis >= space.axes {
                self.flag(path, "a lattice in two dimensions has no axis Z");
            } else if space.size[axis] < 3 {
                self.flag(path, format!("a field that is periodic in {name} needs a size of at least 3 along it"));
            } else if space.hexagonal && axis == 1 && space.size[axis] % 2 == 1 {
                self.flag(path, "a field that is periodic in y needs an even number of rows on the hexagonal lattice");
            } else {
                periodic[axis] = true;
            }
        }
        periodic
    }

    /// The range holds for a value that is known before the run.
    fn number_or_formula(&mut self, path: &str, written: &Quantity, reading: Reading, range: Range) -> Option<Formula> {
        let formula = match written {
            Quantity::Number(value) => return Some(Formula::number(self.number(path, *value, range))),
            Quantity::Formula(text) => self.formula_at(path, text, reading)?,
        };
        if formula.fixed_value().is_some() {
            let value = self.computed(path, &formula)?;
            self.tell(path, &formula, reading.dimension, value);
            return Some(Formula::number(self.number(path, value, range)));
        }
        Some(formula)
    }

    /// The value of all sites, or else a formula for each. Rules have not acted when it is evaluated.
    fn initial(&mut self, path: &str, field: &syntax::Field) -> (f64, Option<Formula>) {
        let formula = self.number_or_formula(path, &field.initial, Reading::new(Scope::Site), range_of(field));
        match formula.as_ref().map_or(Some(1.0), Formula::fixed_value) {
            Some(value) => (value, None),
            None => (0.0, formula),
        }
    }

    fn initial_file(&mut self, path: &str, field: &syntax::Field, space: &Space) -> Option<Arc<[(usize, f64)]>> {
        let name = field.initial_file.as_ref()?;
        let (file, bytes) = self.file(path, "initial_file", name).filter(|_| space.sites() <= limits::SITES)?;
        let fits = |listed: &Arc<[(usize, f64)]>| field.signed || listed.iter().all(|&(_, value)| value >= 0.0);
        if let Some(listed) = self.files.first_values(name, space).filter(fits) {
            return Some(listed);
        }
        let listed: Arc<[_]> = if image::is_meant_as_one(&bytes, name) {
            let outcome = values::of_image(&bytes, space, field.signed).map_err(|cause| format!("{file}: {cause}"));
            self.ok(&format!("{path}.initial_file"), outcome)?.into()
        } else {
            let (file, text) = self.text_file(path, "initial_file", name)?;
            self.in_file(values::read(&file, &text, space, field.signed))?.into()
        };
        self.files.keep_first_values(name, space, Arc::clone(&listed));
        Some(listed)
    }

    /// `from` is the value at the origin, if the gradient must not take that below 0.
    fn gradient(&mut self, path: &str, field: &syntax::Field, from: Option<f64>, space: &Space) -> [f64; 3] {
        let gradient = field.gradient.as_ref().map_or([0.0; 3], |gradient| self.vector(path, gradient, Dimension::ANY));
        let [width, height, depth] = space.size.map(|length| length - 1);
        // Row 0 reaches furthest along x.
        let furthest = [space.position([width, 0, 0])[0], space.position([0, height, 0])[1], depth.into()];
        let rises = [0, 1, 2].map(|axis| gradient[axis] * furthest[axis]);
        let least = from.unwrap_or(0.0) + rises.iter().map(|rise| rise.min(0.0)).sum::<f64>();
        if from.is_some_and(|from| least < -1e-12 * from) || !rises.iter().all(|rise| rise.is_finite()) {
            self.flag(path, format!("this `gradient` takes the field to {least} at one edge; raise `initial`"));
        }
        gradient
    }

    fn edges(&mut self, path: &str, field: &syntax::Field, space: &Space) -> [[EdgeSpec; 2]; 3] {
        let of_scene = Reading::effective(Scope::Scene, &[]);
        let held = |checker: &mut Self, path: &str, written: &Quantity| {
            checker.number_or_formula(path, written, of_scene, range_of(field)).map(EdgeSpec::Held)
        };
        let usual = field.edge.as_ref().and_then(|edge| held(self, &format!("{path}.edge"), edge));
        [0, 1, 2].map(|axis| {
            let is_closed = axis < space.axes && !space.periodic[axis];
            [0, 1].map(|side| {
                let name = format!("{}_{}", AXIS_NAMES[axis], ["min", "max"][side]);
                let value = by_side(&field.edges)[axis][side];
                let flux = by_side(&field.flux)[axis][side];
                let path = format!("{path}.{}.{name}", if flux.is_some() { "flux" } else { "edges" });
                if !is_closed && (value.is_some() || flux.is_some()) {
                    let owner = if field.periodic.is_some() { "this field" } else { "the lattice" };
                    self.flag(&path, format!("{owner} has no closed edges along {}", AXIS_NAMES[axis]));
                }
                let edge = match (value, flux) {
                    (None, None) => usual.clone().filter(|_| is_closed),
                    (Some(value), None) => held(self, &path, value),
                    (None, Some(flux)) => self
                        .number_or_formula(&path, flux, of_scene.of(Dimension::RATE), Range::ANY)
                        .map(EdgeSpec::Flux),
                    (Some(_), Some(_)) => {
                        self.flag(&path, format!("`{name}` is held by `edges`, so it cannot also have a `flux`"));
                        None
                    }
                };
                edge.unwrap_or(EdgeSpec::Closed)
            })
        })
    }
}
