//! PhysiCell's distributions of initial parameters.

use morula_scene::model::names::unknown;
use morula_scene::syntax::{Bell, Distribution, Interval, Law};

use super::Converter;
use super::behaviours::Target;
use crate::notes::Note;
use crate::xml::Element;

const LAWS: [&str; 5] = ["Uniform", "LogUniform", "Normal", "LogNormal", "Log10Normal"];

impl Converter<'_> {
    pub(super) fn distribution(&mut self, index: usize, element: Element) -> Result<(), String> {
        if element.if_enabled(true)?.is_none() {
            return Ok(());
        }
        element.attribute("check_base");
        let name = law_name(element)?;
        let Some(target) = self.behaviour(index, &element.required("behavior")?.text(), true, &element.place()) else {
            element.dismiss();
            return Ok(());
        };
        let law = match name {
            "Uniform" => Law::Uniform(interval(element, &target)?),
            "LogUniform" => Law::LogUniform(interval(element, &target)?),
            "Normal" => Law::Normal(self.normal(element, &target)?),
            "LogNormal" => Law::LogNormal(logarithmic(element, &target, f64::ln)?),
            _ => Law::Log10Normal(logarithmic(element, &target, f64::log10)?),
        };
        let is_exact = if name.starts_with("Log") { target.added == 0.0 } else { target.power == 1.0 };
        if !is_exact {
            let why = format!("the law keeps its form in the units of `{}`, which is only approximate", target.path);
            self.draft.note(Note::Differs, element.place(), why);
        }
        let law = law.map(|_, &value| value.into());
        let distribution = Distribution { parameter: target.path, law, enabled: None, overwrite: true, redraw: false };
        self.draft.scene.kinds[index].distributions.push(distribution);
        Ok(())
    }

    fn normal(&mut self, element: Element, target: &Target) -> Result<Bell, String> {
        let mut bell = bell(element, target)?;
        bell.sigma = bell.sigma * target.factor * target.power * bell.mu.abs().powf(target.power - 1.0);
        bell.mu = target.convert(bell.mu);
        if !target.path.starts_with("custom.") && bell.lower.is_none_or(|lower| lower < 0.0) {
            let why = "the law is cut off at 0, since the parameter cannot be negative";
            self.draft.note(Note::Differs, element.place(), why);
            bell.lower = Some(0.0);
        }
        Ok(bell)
    }
}

fn law_name(element: Element) -> Result<&'static str, String> {
    let written = element.attribute("type").map(String::from).or(element.child("type").map(Element::text));
    let written = written.unwrap_or_default().to_lowercase();
    let found = LAWS.into_iter().find(|law| law.to_lowercase() == written.replace([' ', '_'], ""));
    found.ok_or_else(|| element.refusal(&unknown("type", &written, LAWS)))
}

fn interval(element: Element, target: &Target) -> Result<Interval, String> {
    let min = element.required("min")?.number()?;
    let max = element.required("max")?.number()?;
    Ok(Interval { min: target.convert(min), max: target.convert(max) })
}

/// With its bounds in our units, and the rest as it is written.
fn bell(element: Element, target: &Target) -> Result<Bell, String> {
    Ok(Bell {
        mu: element.required("mu")?.number()?,
        sigma: element.required("sigma")?.number()?,
        lower: element.number_in(&["lower_bound"])?.map(|bound| target.convert(bound)),
        upper: element.number_in(&["upper_bound"])?.map(|bound| target.convert(bound)),
    })
}

fn logarithmic(element: Element, target: &Target, logarithm: fn(f64) -> f64) -> Result<Bell, String> {
    let bell = bell(element, target)?;
    Ok(Bell { mu: bell.mu * target.power + logarithm(target.factor), sigma: bell.sigma * target.power, ..bell })
}
