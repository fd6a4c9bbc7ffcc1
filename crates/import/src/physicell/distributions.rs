//! PhysiCell's distributions of initial parameters.

use morula_scene::model::names::unknown;
use morula_scene::syntax::{Bell, Distribution, Interval, Law};

use super::Model;
use super::behaviours::{Behaviour, Dictionary};
use super::kinds::{Home, Homes};
use crate::draft::Draft;
use crate::notes::Note;
use crate::xml::Element;

const LAWS: [&str; 5] = ["Uniform", "LogUniform", "Normal", "LogNormal", "Log10Normal"];

#[derive(Clone)]
pub struct Draw {
    law: Law,
    pub place: String,
}

/// Of two for one behaviour, the later counts.
pub fn read(
    root: Element,
    behaviours: &Dictionary<Behaviour>,
    model: &mut Model,
    draft: &mut Draft,
) -> Result<(), String> {
    for (index, definition) in root.all_in("cell_definitions", "cell_definition").into_iter().enumerate() {
        let Some(list) = definition.enabled_child("initial_parameter_distributions", true)? else { continue };
        for element in list.all("distribution") {
            if element.if_enabled(true)?.is_none() {
                continue;
            }
            element.attribute("check_base");
            let draw = Draw { law: law(element)?, place: element.place() };
            let name = element.required("behavior")?.text();
            if let Some(behaviour) = behaviours.find_initial(&name, index, &draw.place, draft) {
                model.definitions[index].variations.entry(behaviour).or_default().draw = Some(draw);
            }
        }
    }
    Ok(())
}

fn law(element: Element) -> Result<Law, String> {
    let written = element.attribute("type").map(String::from).or(element.child("type").map(Element::text));
    let written = written.unwrap_or_default().to_lowercase();
    let number = |tag: &str| element.required(tag)?.number();
    let interval = || Ok::<_, String>(Interval { min: number("min")?, max: number("max")? });
    let bell = || {
        let lower = element.number_in(&["lower_bound"])?;
        let upper = element.number_in(&["upper_bound"])?;
        Ok::<_, String>(Bell { mu: number("mu")?, sigma: number("sigma")?, lower, upper })
    };
    Ok(match written.replace([' ', '_'], "").as_str() {
        "uniform" => Law::Uniform(interval()?),
        "loguniform" => Law::LogUniform(interval()?),
        "normal" => Law::Normal(bell()?),
        "lognormal" => Law::LogNormal(bell()?),
        "log10normal" => Law::Log10Normal(bell()?),
        _ => return Err(element.refusal(&unknown("type", &written, LAWS))),
    })
}

pub fn write(model: &Model, homes: &[Homes], draft: &mut Draft) {
    for (index, (definition, homes)) in model.definitions.iter().zip(homes).enumerate() {
        for (&behaviour, variation) in &definition.variations {
            let (Some(draw), Some(home)) = (&variation.draw, homes.get(&behaviour)) else { continue };
            let law = converted(draw, behaviour, home, draft).map(|_, &value| value.into());
            let kind = &mut draft.scene.kinds[index];
            let parameter = home.path.clone();
            kind.distributions.push(Distribution { parameter, law, enabled: None, overwrite: true, redraw: false });
            kind.on_becoming.draws = Some(false);
        }
    }
}

fn converted(draw: &Draw, behaviour: Behaviour, home: &Home, draft: &mut Draft) -> Law {
    let mut note = |why: String| draft.note(Note::Differs, draw.place.clone(), why);
    let is_linear = matches!(draw.law, Law::Uniform(_) | Law::Normal(_));
    let is_exact = if is_linear { home.power == 1.0 } else { home.added == 0.0 };
    if !is_exact {
        note(format!("the law keeps its form in the units of `{}`, which is only approximate", home.path));
    }
    let mut law = draw.law;
    let lowest = match &mut law {
        Law::Uniform(interval) => Some(&mut interval.min),
        Law::Normal(bell) if !behaviour.can_be_negative() => Some(bell.lower.get_or_insert(f64::MIN)),
        _ => None,
    };
    if let Some(lowest) = lowest.filter(|lowest| **lowest < 0.0 && !behaviour.can_be_negative()) {
        note("the law is cut off at 0, since the parameter cannot be negative".into());
        *lowest = 0.0;
    }
    let interval = |Interval { min, max }| Interval { min: home.convert(min), max: home.convert(max) };
    let bell = |Bell { lower, upper, .. }: Bell, mu: f64, sigma: f64| {
        let [lower, upper] = [lower, upper].map(|bound| bound.map(|bound| home.convert(bound)));
        Bell { mu, sigma, lower, upper }
    };
    let logarithmic =
        |theirs: Bell, shift: f64| bell(theirs, theirs.mu * home.power + shift, theirs.sigma * home.power);
    match law {
        Law::Uniform(theirs) => Law::Uniform(interval(theirs)),
        Law::LogUniform(theirs) => Law::LogUniform(interval(theirs)),
        Law::Normal(theirs) => {
            let slope = home.factor * home.power * theirs.mu.abs().powf(home.power - 1.0);
            Law::Normal(bell(theirs, home.convert(theirs.mu), theirs.sigma * slope))
        }
        Law::LogNormal(theirs) => Law::LogNormal(logarithmic(theirs, home.factor.ln())),
        Law::Log10Normal(theirs) => Law::Log10Normal(logarithmic(theirs, home.factor.log10())),
    }
}
