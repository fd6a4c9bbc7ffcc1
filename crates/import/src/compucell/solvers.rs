//! What each of CompuCell3D's diffusion solvers makes of a field's data. No two agree.

use indexmap::IndexMap;
use morula_base::space::points;

use super::Converter;
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Explicit, in as many substeps as it needs, each followed by a share of the secretion.
    Substepped,
    /// The same with reactions, after all of the secretion.
    Reacting,
    /// Explicit, in the steps that the model asks for.
    Flexible,
    /// The same in 2D only, and without walls.
    Fast,
    Alternating,
    /// Convolves with a bell curve that is cut off.
    Kernel,
    Steady,
}

pub const SOLVERS: &[(&str, Method)] = &[
    ("diffusionsolverfe", Method::Substepped),
    ("diffusionsolverfe_opencl", Method::Substepped),
    ("reactiondiffusionsolverfe", Method::Reacting),
    ("flexiblediffusionsolverfe", Method::Flexible),
    ("fastdiffusionsolver2dfe", Method::Fast),
    ("flexiblediffusionsolverade", Method::Alternating),
    ("kerneldiffusionsolver", Method::Kernel),
    ("steadystatediffusionsolver", Method::Steady),
    ("steadystatediffusionsolver2d", Method::Steady),
];

/// The elements that only some solvers read.
const OPTIONS: &[(&[&str], &[Method])] = {
    use Method::*;
    &[
        (&["DiffusionCoefficient", "DecayCoefficient"], &[Substepped, Reacting]),
        (&["AdditionalTerm"], &[Reacting]),
        (&["DeltaT", "DeltaX"], &[Flexible, Fast, Alternating, Steady]),
        (&["ExtraTimesPerMCS"], &[Flexible, Fast]),
        (&["DoNotDiffuseTo"], &[Flexible, Alternating]),
        (&["DoNotDecayIn"], &[Flexible, Fast, Alternating]),
        (&["InitialConcentrationExpression"], &[Substepped, Flexible, Fast, Kernel, Steady]),
        (&["BoundaryConditions"], &[Substepped, Reacting, Flexible, Fast, Steady]),
        (
            &["SecretionOnContact", "ConstantConcentration"],
            &[Substepped, Reacting, Flexible, Fast, Alternating, Kernel],
        ),
    ]
};

/// What one call of a solver does to a field.
pub struct Scheme {
    /// By owner, for each face of a site.
    pub diffusion: IndexMap<String, f64>,
    pub decay: IndexMap<String, f64>,
    /// The explicit steps into which those are cut; `None` where there are no such steps.
    pub substeps: Option<f64>,
    /// The distance between sites, by which a slope at an edge is multiplied.
    pub spacing: f64,
}

impl Converter<'_> {
    /// The children with a tag, unless this solver ignores them.
    pub(super) fn options<'e>(&mut self, parent: Element<'e>, tag: &str, method: Method) -> Vec<Element<'e>> {
        if OPTIONS.iter().any(|(tags, readers)| tags.contains(&tag) && !readers.contains(&method)) {
            self.ignore_all(parent, &[tag], "this solver does not read it");
            return Vec::new();
        }
        parent.all(tag)
    }

    fn option(&mut self, data: Element, tag: &str, method: Method) -> Result<Option<f64>, String> {
        self.options(data, tag, method).first().map(|element| element.number()).transpose()
    }

    pub(super) fn scheme(&mut self, field: Element, method: Method) -> Result<Scheme, String> {
        let data = field.required("DiffusionData")?;
        let repeats = 1.0 + self.option(data, "ExtraTimesPerMCS", method)?.unwrap_or(0.0);
        let span = repeats * self.option(data, "DeltaT", method)?.unwrap_or(1.0);
        let spacing = self.option(data, "DeltaX", method)?.unwrap_or(1.0);
        let mut diffusion = self.coefficients(data, method, "Diffusion", span / (spacing * spacing))?;
        let decay = self.coefficients(data, method, "Decay", span)?;
        let substeps = match method {
            Method::Substepped | Method::Reacting => Some(self.stable_substeps(&diffusion, &decay)),
            Method::Flexible | Method::Fast | Method::Alternating => Some(repeats),
            Method::Kernel | Method::Steady => None,
        };
        if method == Method::Kernel {
            let spread = self.spread_of_kernel(field, diffusion[0])?;
            diffusion.values_mut().for_each(|coefficient| *coefficient = spread);
        }
        Ok(Scheme { diffusion, decay, substeps, spacing })
    }

    fn coefficients(
        &mut self,
        data: Element,
        method: Method,
        word: &str,
        scale: f64,
    ) -> Result<IndexMap<String, f64>, String> {
        let [global, plain] = [format!("Global{word}Constant"), format!("{word}Constant")];
        if data.child(&global).is_some() {
            self.ignore_all(data, &[&plain], &format!("<{global}> wins"));
        }
        let usual = data.number_in(&[&global, &plain])?.unwrap_or(0.0);
        let mut own: IndexMap<_, _> = self.owners().into_iter().map(|owner| (owner, usual * scale)).collect();
        // The first for a type wins.
        for element in self.options(data, &format!("{word}Coefficient"), method).into_iter().rev() {
            own.insert(self.owner_in(element, "CellType")?, element.number()? * scale);
        }
        for element in self.options(data, if word == "Decay" { "DoNotDecayIn" } else { "DoNotDiffuseTo" }, method) {
            own.insert(self.owner(element, &element.text())?, 0.0);
        }
        Ok(own)
    }

    fn stable_substeps(&self, diffusion: &IndexMap<String, f64>, decay: &IndexMap<String, f64>) -> f64 {
        let most_diffusion = match self.dimensions {
            2 if self.hexagonal => 0.16,
            2 => 0.23,
            _ => 0.14,
        };
        let needed = diffusion.values().map(|rate| rate / most_diffusion).chain(decay.values().copied());
        needed.fold(0.0, f64::max).ceil()
    }

    /// The diffusion coefficient that spreads as far in a step as the field's kernel does.
    fn spread_of_kernel(&mut self, field: Element, diffusion: f64) -> Result<f64, String> {
        let shells = field.number_in(&["Kernel"])?.unwrap_or(1.0).clamp(1.0, 1000.0);
        let grain = field.number_in(&["CoarseGrainFactor"])?.unwrap_or(1.0).max(1.0);
        let reach = [0, 1, 2].map(|axis| if axis < self.dimensions { 2 * shells.sqrt().ceil() as i32 } else { 0 });
        let steps = points(reach.map(|reach| -reach), reach.map(|reach| 2 * reach + 1));
        let mut squares: Vec<i32> = steps.map(|step| step.iter().map(|along| along * along).sum()).collect();
        squares.sort_unstable();
        let mut total = 0.0;
        let mut moment = 0.0;
        for shell in squares.chunk_by(|a, b| a == b).take(1 + shells as usize) {
            let square = f64::from(shell[0]) * grain * grain;
            let weight = shell.len() as f64 * libm::exp(-square / (4.0 * diffusion.max(f64::MIN_POSITIVE)));
            total += weight;
            moment += weight * square;
        }
        self.differs(field, "`diffusion` spreads as far as the kernel does, and closed edges absorb, as they do there");
        Ok(moment / total / (2.0 * self.dimensions as f64))
    }
}
