//! CompuCell3D's fields: from what a solver does in each call to the rates of an equation.

use indexmap::IndexMap;
use morula_base::limits;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{self, DiffusionMean};

use super::Converter;
use super::expression::{self, Expr, plus_times, signal};
use super::solvers::{Method, SOLVERS, Scheme};
use super::types::MEDIUM;
use crate::draft::allowed;
use crate::source::Source;
use crate::xml::Element;

/// A steady solver's rates are raised by this factor, so that the field settles within a step.
const SETTLING: f64 = 1e6;

/// What is known of a field while it is read.
pub struct Field {
    pub name: String,
    pub method: Method,
    pub scheme: Scheme,
    /// The solver's calls in one of our steps.
    pub pace: f64,
    pub written: syntax::Field,
    pub reaction: Expr,
    /// By owner: what a site gains in a step.
    pub secreted: IndexMap<String, f64>,
    /// By owner: the value that its sites are set to.
    pub held: IndexMap<String, f64>,
}

impl Field {
    pub fn add_reaction(&mut self, factor: f64, rate: Expr) {
        self.reaction = plus_times(self.reaction.clone(), factor, rate);
    }

    /// An explicit step keeps `1 - k` of a site's content, and the equation `exp(-k)`. Rates that are higher by this
    /// factor mend that, and leave the steady state as it is.
    pub fn haste(&self, decay: f64) -> f64 {
        let lost = self.scheme.substeps.map_or(0.0, |substeps| decay / substeps.max(1.0));
        if lost > 0.01 { -libm::log1p(-lost.min(0.999_999)) / lost } else { 1.0 }
    }

    /// What an owner's sites exchange with a neighbour in one of our steps, for each unit of difference.
    pub fn conductance(&self, owner: &str) -> f64 {
        let least_decay = self.scheme.decay.values().copied().fold(f64::INFINITY, f64::min);
        self.pace * self.haste(least_decay) * self.scheme.diffusion[owner]
    }
}

impl Converter<'_> {
    pub(super) fn diffusion(&mut self, source: &Source) -> Result<(), String> {
        let mut fields = IndexMap::new();
        for &(name, method) in SOLVERS {
            let Some(&solver) = self.modules(&[name]).first() else { continue };
            for (element, field) in self.fields_of(solver, method, source)? {
                self.draft.scene.fields.insert(field.name.clone(), syntax::Field::default());
                if let Some(field) = fields.insert(field.name.clone(), field) {
                    return Err(element.refusal(&format!("the field `{}` is declared twice", field.name)));
                }
            }
        }
        self.secretion_plugin(&mut fields)?;
        for mut field in fields.into_values() {
            self.set_sources(&mut field);
            self.set_coefficients(&mut field);
            field.written.reaction = expression::unless_zero(&field.reaction);
            self.draft.scene.fields[&field.name] = field.written;
        }
        Ok(())
    }

    fn fields_of<'e>(
        &mut self,
        solver: Element<'e>,
        method: Method,
        source: &Source,
    ) -> Result<Vec<(Element<'e>, Field)>, String> {
        let pace = self.pace(solver, method)?;
        self.ignore_all(solver, &["DeltaT", "DeltaX", "ExtraTimesPerMCS"], "this solver does not use it");
        ["Serialize", "GPUDeviceIndex"].iter().flat_map(|tag| solver.all(tag)).for_each(Element::dismiss);
        if let Some(compensator) = solver.child("FluctuationCompensator") {
            compensator.leave_out(self.draft, "a field stays where it is when cells move");
        }
        let mut fields = Vec::new();
        for element in solver.all("DiffusionField") {
            if fields.len() == limits::FIELDS {
                return Err(element.refusal(&format!("the limit is {} fields", limits::FIELDS)));
            }
            fields.push((element, self.field(element, method, pace, source)?));
        }
        // Fields that react share their substeps.
        let substeps = fields.iter().filter_map(|(_, field)| field.scheme.substeps).fold(0.0, f64::max);
        let names: Vec<String> = fields.iter().map(|(_, field)| field.name.clone()).collect();
        for (element, field) in &mut fields {
            if method == Method::Reacting {
                field.scheme.substeps = Some(substeps);
            }
            if field.scheme.decay.values().any(|&decay| field.haste(decay) != 1.0) {
                self.differs(
                    *element,
                    "its rates are raised, since a step there keeps 1 - decay, and here exp(-decay)",
                );
            }
            self.edges(*element, field)?;
            let terms = self.options(element.required("DiffusionData")?, "AdditionalTerm", method);
            if method == Method::Reacting && substeps == 0.0 {
                for idle in terms.into_iter().chain(element.all("SecretionData")) {
                    self.ignore(idle, "this solver takes no step unless a field diffuses or decays");
                }
                continue;
            }
            if let Some(&term) = terms.first().filter(|term| !term.text().is_empty() && term.number() != Ok(0.0)) {
                self.reaction(term, &names, field)?;
            }
            self.secretion_data(*element, field)?;
        }
        Ok(fields)
    }

    /// A solver's calls in one of our steps.
    fn pace(&mut self, solver: Element, method: Method) -> Result<f64, String> {
        let name = solver.named("Type")?;
        let mut calls = 1.0 / solver.number_of("Frequency")?.unwrap_or(1.0).max(1.0);
        let extra = self.modules(&["pdesolvercaller"]).into_iter().flat_map(Element::elements);
        for call in extra.filter(|call| call.attribute("PDESolverName") == Some(name)) {
            if self.attempts == 0.0 {
                self.ignore(call, "it acts between copy attempts, and there are none");
            } else {
                calls += call.read().number_of("ExtraTimesPerMC")?.unwrap_or(0.0);
            }
        }
        if method == Method::Steady {
            let how = format!("the steady state is reached within a step, by rates that are {SETTLING} times as high");
            self.differs(solver, how + "; a cell's sources count n / (n - 1) times for each axis of n sites, as there");
            return Ok(SETTLING);
        }
        self.differs(solver, "its equation is solved in other substeps, so sharp peaks differ a little");
        Ok(calls / self.steps_in_one())
    }

    fn field(&mut self, element: Element, method: Method, pace: f64, source: &Source) -> Result<Field, String> {
        let data = element.required("DiffusionData")?;
        let inner_name = data.child("FieldName").map(Element::text);
        let name = element.attribute("Name").filter(|name| !name.is_empty()).map(String::from).or(inner_name);
        if let Some(watcher) = data.child("UseBoxWatcher") {
            self.differs(watcher, "the field is solved everywhere, not only around the cells");
        }
        Ok(Field {
            name: allowed(&name.ok_or_else(|| element.refusal("this field has no name"))?),
            method,
            scheme: self.scheme(element, method)?,
            pace,
            written: self.first_values(data, method, source)?,
            reaction: 0.0.into(),
            secreted: IndexMap::new(),
            held: IndexMap::new(),
        })
    }

    /// `names` are those of the solver's fields.
    fn reaction(&mut self, term: Element, names: &[String], field: &mut Field) -> Result<(), String> {
        let variable = |name: &str| match name {
            "CellType" => {
                let kinds = self.types.values().filter(|known| known.id != 0.0);
                Some(Expr::sum(kinds.map(|known| Expr::from(known.id) * Expr::is_kind(&known.owner))))
            }
            _ if names.contains(&allowed(name)) => Some(signal(allowed(name))),
            _ => self.index_along(name),
        };
        let rate = expression::translate(&term.text(), &variable).map_err(|cause| term.refusal(&cause))?;
        field.add_reaction(field.pace, rate);
        field.written.signed = true;
        self.differs(
            term,
            "it is integrated accurately, and there by long Euler steps, which can change a wave's speed",
        );
        Ok(())
    }

    fn set_coefficients(&mut self, field: &mut Field) {
        // The coefficient is that of each face, and a hexagon has six where a square has four.
        let faces = if self.hexagonal { 1.5 } else { 1.0 };
        let diffusion = |owner: &str| faces * field.conductance(owner);
        let decay = |owner: &str| field.pace * field.haste(field.scheme.decay[owner]) * field.scheme.decay[owner];
        for (name, kind) in &mut self.draft.scene.kinds {
            if diffusion(name) != diffusion(MEDIUM) {
                kind.set(Group::Diffusion, &field.name, diffusion(name));
            }
            if decay(name) != decay(MEDIUM) {
                kind.set(Group::Decay, &field.name, decay(name));
            }
        }
        let mut open = field.scheme.diffusion.values().filter(|&&rate| rate > 0.0);
        let first = open.next();
        let mean =
            if open.all(|rate| Some(rate) == first) { DiffusionMean::Harmonic } else { DiffusionMean::Arithmetic };
        let [diffusion, decay] = [diffusion(MEDIUM).into(), decay(MEDIUM).into()];
        field.written = syntax::Field { diffusion, diffusion_mean: mean, decay, ..std::mem::take(&mut field.written) };
    }

    pub(super) fn known_field(&mut self, element: Element) -> Option<String> {
        let name = element.attribute("Name").map_or_else(|| element.text(), String::from);
        let name = Some(allowed(&name)).filter(|name| self.draft.scene.fields.contains_key(name));
        if name.is_none() {
            element.leave_out(self.draft, "its field is not an imported one");
        }
        name
    }
}
