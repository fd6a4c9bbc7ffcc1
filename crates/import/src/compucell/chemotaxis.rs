//! CompuCell3D's chemotaxis.

use indexmap::IndexMap;
use morula_scene::syntax::{Chemotaxis, Numbers, Rule};

use super::Converter;
use super::expression::{quantity, signal};
use super::types::MEDIUM;
use crate::xml::Element;

/// Whether the cell that loses a site responds too.
#[derive(Clone, Copy)]
enum Algorithm {
    /// Never.
    Regular,
    /// Unless the gaining cell does.
    Merks,
    /// Always.
    Reciprocated,
}

/// One type's response to one field.
struct Response {
    strength: f64,
    saturation: f64,
    /// The strength is divided by the sum of this and the concentration at the cell.
    log_scale: Option<f64>,
    /// The owners at whose borders it acts.
    faced: Vec<String>,
}

impl Converter<'_> {
    pub(super) fn chemotaxis(&mut self) -> Result<(), String> {
        let Some(&plugin) = self.modules(&["chemotaxis"]).first() else { return Ok(()) };
        let algorithm = self.algorithm(plugin);
        for element in plugin.all("ChemicalField") {
            element.attribute("Source");
            let Some(field) = self.known_field(element) else { continue };
            let by_type = element.all("ChemotaxisByType");
            if by_type.is_empty() {
                self.leave_to_python(element, "chemotaxis");
            }
            let mut responses = IndexMap::new();
            for element in by_type {
                let name = self.owner_in(element, "Type")?;
                if name == MEDIUM {
                    self.ignore(element, "the medium does not respond");
                } else if self.draft.scene.kinds[&name].chemotaxis.contains_key(&field) {
                    element.leave_out(self.draft, "a kind has only one response to a field");
                } else {
                    responses.insert(name.clone(), self.response(element, &name)?);
                }
            }
            let responses = responses.into_iter().filter_map(|(name, response)| Some((name, response?)));
            self.respond(&field, &responses.filter(|(_, response)| response.strength != 0.0).collect(), algorithm);
        }
        Ok(())
    }

    fn algorithm(&mut self, plugin: Element) -> Algorithm {
        let Some(written) = plugin.child("Algorithm") else { return Algorithm::Merks };
        match written.text().to_lowercase().as_str() {
            "regular" => return Algorithm::Regular,
            "reciprocated" => return Algorithm::Reciprocated,
            "merks" => {}
            _ => self.ignore(written, "an unknown algorithm means `merks`"),
        }
        Algorithm::Merks
    }

    /// `None` if its formula has no counterpart.
    fn response(&mut self, element: Element, kind: &str) -> Result<Option<Response>, String> {
        let lambda = element.number_of("Lambda")?.unwrap_or(0.0);
        let half = element.number_of("SaturationCoef")?;
        let linear = element.number_of("SaturationLinearCoef")?;
        let log_scale = element.number_of("LogScaledCoef")?;
        let is_power = element.number_of("PowerCoef")?.is_some_and(|power| power != 1.0);
        let (formula, coefficient) = match element.attribute("FormulaName") {
            Some(name) => (name, half.or(linear)),
            None if log_scale.is_some() => ("COMLogScaledChemotaxisFormula", log_scale),
            None if is_power => ("PowerChemotaxisFormula", None),
            None if linear.is_some() => ("SaturationLinearChemotaxisFormula", linear),
            None if half.is_some() => ("SaturationChemotaxisFormula", half),
            None => ("SimpleChemotaxisFormula", None),
        };
        let plain = Response { strength: lambda, saturation: 0.0, log_scale: None, faced: self.faced(element, kind)? };
        Ok(match (formula, coefficient) {
            ("SimpleChemotaxisFormula", _) => Some(plain),
            ("SaturationLinearChemotaxisFormula", Some(saturation @ 0.0..)) => Some(Response { saturation, ..plain }),
            ("SaturationChemotaxisFormula", Some(half)) if half > 0.0 => {
                Some(Response { strength: lambda / half, saturation: 1.0 / half, ..plain })
            }
            ("COMLogScaledChemotaxisFormula", Some(scale)) if scale > 0.0 => {
                self.differs(
                    element,
                    "the strength follows the field's mean over the cell, not its value at the centroid",
                );
                Some(Response { log_scale: Some(scale), ..plain })
            }
            _ => {
                element.leave_out(self.draft, "its formula has no counterpart");
                None
            }
        })
    }

    fn faced(&mut self, element: Element, kind: &str) -> Result<Vec<String>, String> {
        let towards = element.attribute("ChemotactTowards").or(element.attribute("ChemotactAtInterfaceWith"));
        let towards = self.owners_listed(element, towards.unwrap_or_default())?;
        let mut faced = self.owners();
        faced.retain(|owner| towards.is_empty() || towards.contains(owner));
        if element.attribute("DisallowChemotaxisBetweenCompartments").is_some() && !self.clustered.is_empty() {
            faced.retain(|owner| !self.clustered.contains(&[kind.into(), owner.clone()]));
            self.differs(element, "it is off against the kinds of its own cluster's parts, in other clusters too");
        }
        Ok(faced)
    }

    fn respond(&mut self, field: &str, responses: &IndexMap<String, Response>, algorithm: Algorithm) {
        let owners = self.owners().len();
        for (name, response) in responses {
            let is_overruled_by = |gainer: &String| match algorithm {
                Algorithm::Regular => true,
                Algorithm::Merks => responses.get(gainer).is_some_and(|theirs| theirs.faced.contains(name)),
                Algorithm::Reciprocated => false,
            };
            let in_full = |owner: &String| (owner.clone(), 1.0.into());
            let losing = response.faced.iter().filter(|gainer| !is_overruled_by(gainer)).map(in_full).collect();
            let mut gaining = Numbers::new();
            if response.faced.len() < owners {
                gaining = response.faced.iter().map(in_full).chain([("*".into(), 0.0.into())]).collect();
            }
            let kind = &mut self.draft.scene.kinds[name];
            let [strength, saturation] = [response.strength.into(), response.saturation.into()];
            kind.chemotaxis.insert(field.into(), Chemotaxis { strength, saturation, gaining, losing });
            if let Some(scale) = response.log_scale {
                let parameter = format!("chemotaxis.{field}.strength");
                let value = quantity(&(signal(&parameter) / (signal(format!("field.{field}")) + scale)));
                kind.rules.push(Rule::Formula { parameter, value });
            }
        }
    }
}
