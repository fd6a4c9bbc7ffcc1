//! CompuCell3D's diffusion solvers, secretion and chemotaxis.

use super::Converter;
use crate::import::draft::{Note, allowed, list, map, number};
use crate::import::xml::Element;
use crate::model::formula::Formula;
use crate::model::names::Names;

const SOLVERS: &[&str] = &[
    "diffusionsolverfe",
    "diffusionsolverfe_opencl",
    "flexiblediffusionsolverfe",
    "fastdiffusionsolver2dfe",
    "kerneldiffusionsolver",
];

impl Converter<'_> {
    pub(super) fn diffusion(&mut self) -> Result<(), String> {
        for field in self.plugins(SOLVERS).into_iter().flat_map(|solver| solver.all("DiffusionField")) {
            let data = field.required("DiffusionData")?;
            let name = data.child("FieldName").map(Element::text).or(field.attribute("Name").map(String::from));
            field.attribute("Name");
            let name = allowed(&name.ok_or_else(|| field.refusal("this field has no name"))?);
            let mut settings = self.coefficients(&name, data)?;
            settings
                .extend(data.child("InitialConcentrationExpression").and_then(|expression| self.initial(expression)));
            settings.extend(
                field.child("BoundaryConditions").map(|conditions| self.edge(conditions)).transpose()?.flatten(),
            );
            if self.draft.fields.insert(name.clone(), format!("({})", settings.join(", "))).is_some() {
                return Err(field.refusal(&format!("the field `{name}` is declared twice")));
            }
            field.all("SecretionData").into_iter().try_for_each(|data| self.secretion(&name, data))?;
        }
        for field in self.plugins(&["secretion"]).into_iter().flat_map(|plugin| plugin.all("Field")) {
            if let Some(name) = self.known_field(field)? {
                self.secretion(&name, field)?;
            }
        }
        Ok(())
    }

    fn known_field(&mut self, element: Element) -> Result<Option<String>, String> {
        let name = Some(allowed(element.named("Name")?)).filter(|name| self.draft.fields.contains_key(name));
        if name.is_none() {
            element.leave_out(self.draft, "its field is not one of an imported solver");
        }
        Ok(name)
    }

    fn coefficients(&mut self, field: &str, data: Element) -> Result<Vec<String>, String> {
        let (span, spacing) =
            (data.number_in(&["DeltaT"])?.unwrap_or(1.0), data.number_in(&["DeltaX"])?.unwrap_or(1.0));
        let mut settings = Vec::new();
        for (ours, word, barred, scale) in [
            ("diffusion", "Diffusion", "DoNotDiffuseTo", span / (spacing * spacing)),
            ("decay", "Decay", "DoNotDecayIn", span),
        ] {
            let usual = data.number_in(&[&format!("Global{word}Constant"), &format!("{word}Constant")])?.unwrap_or(0.0);
            let mut own = indexmap::IndexMap::new();
            for element in data.all(&format!("{word}Coefficient")) {
                own.insert(self.owner(element, element.named("CellType")?)?, element.number()?);
            }
            for element in data.all(barred) {
                own.insert(self.owner(element, &element.text())?, 0.0);
            }
            let of = |owner: &str| own.get(owner).unwrap_or(&usual) * scale;
            self.draft
                .kinds
                .iter_mut()
                .filter(|kind| of(kind.0) != of("medium"))
                .for_each(|(name, kind)| kind.put(ours, field, number(of(name))));
            settings.push(format!("{ours}: {}", number(of("medium"))));
        }
        Ok(settings)
    }

    /// An expression that is linear in the position, and nowhere negative.
    fn initial(&mut self, expression: Element) -> Option<String> {
        let at = |position: [f64; 3]| {
            let constants = self
                .axes
                .iter()
                .zip(position)
                .map(|(&axis, value)| (["x", "y", "z"][axis].to_string(), value))
                .collect();
            Some(
                Formula::compile(&expression.text(), &Names { constants, ..Names::default() })
                    .ok()?
                    .evaluate(|_| f64::NAN),
            )
        };
        let linear = (|| {
            let (initial, far) = (at([0.0; 3])?, self.size.map(|n| n - 1.0));
            let gradient =
                [at([1.0, 0.0, 0.0])?, at([0.0, 1.0, 0.0])?, at([0.0, 0.0, 1.0])?].map(|value| value - initial);
            let fits = |position: [f64; 3]| {
                let wanted = initial + crate::vector::dot(gradient, position);
                wanted >= 0.0 && at(position).is_some_and(|value| (value - wanted).abs() <= 1e-9 * (1.0 + wanted))
            };
            let probes = crate::model::space::points([0; 3], [4; 3])
                .map(|step| [0, 1, 2].map(|axis| far[axis] * f64::from(step[axis]) / 3.0));
            probes.into_iter().all(fits).then(|| {
                format!("initial: {}, gradient: {}", number(initial), list(gradient[..self.dimensions].iter().copied()))
            })
        })();
        if linear.is_none() {
            expression.leave_out(
                self.draft,
                "a field can only start as a linear, non-negative function of position; it starts at 0",
            );
        }
        linear
    }

    /// One held value on every closed edge, or none.
    fn edge(&mut self, conditions: Element) -> Result<Option<String>, String> {
        let (mut held, mut agrees) = (Vec::new(), true);
        for plane in conditions.all("Plane") {
            let letter = plane.named("Axis")?.to_lowercase();
            let Some(axis) = (0..self.dimensions).find(|&axis| ["x", "y", "z"][self.axes[axis]] == letter) else {
                continue;
            };
            agrees &= plane.child("Periodic").is_some() == self.periodic[axis];
            for element in plane.all("ConstantValue") {
                held.push(element.number_of("Value")?.unwrap_or(0.0));
            }
            for element in plane.all("ConstantDerivative") {
                agrees &= element.number_of("Value")?.unwrap_or(0.0) == 0.0;
            }
        }
        conditions.dismiss();
        let closed_edges = 2 * self.periodic[..self.dimensions].iter().filter(|&&periodic| !periodic).count();
        let is_held = !held.is_empty()
            && held.len() == closed_edges
            && held.iter().all(|&value| value == held[0] && value >= 0.0);
        if !agrees || !(is_held || held.is_empty()) {
            conditions.leave_out(self.draft, "a field is periodic where the lattice is, and its other edges are all closed or all held at one value; these are closed");
        }
        Ok((agrees && is_held).then(|| format!("edge: {}", number(held[0]))))
    }

    fn secretion(&mut self, field: &str, data: Element) -> Result<(), String> {
        for element in data.all("Secretion") {
            let rate = element.number()?;
            match self.kind(element, "Type")? {
                Some(kind) if rate >= 0.0 => kind.put("secretion", field, number(rate)),
                _ => element.leave_out(self.draft, "only cells secrete, and never a negative amount"),
            }
        }
        for element in data.all("Uptake") {
            let rate = element.number_of("RelativeUptakeRate")?.unwrap_or(0.0);
            match self.kind(element, "Type")? {
                Some(kind) => kind.put("uptake", field, number(rate)),
                None => element.leave_out(self.draft, "only cells take up"),
            }
        }
        Ok(())
    }

    pub(super) fn chemotaxis(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["chemotaxis"]) {
            let algorithm =
                plugin.child("Algorithm").map_or("merks".into(), |algorithm| algorithm.text().to_lowercase());
            if !["merks", "regular"].contains(&algorithm.as_str()) {
                self.draft.note(
                    Note::Differs,
                    plugin.place(),
                    format!("the algorithm `{algorithm}` is unknown: only the gaining cell responds"),
                );
            }
            for field in plugin.all("ChemicalField") {
                field.attribute("Source");
                let Some(name) = self.known_field(field)? else { continue };
                let responses = field.all("ChemotaxisByType");
                if responses.is_empty() {
                    field.leave_out(
                        self.draft,
                        "Python sets its values for each cell: write `chemotaxis` in each kind yourself",
                    );
                }
                let responders = responses
                    .iter()
                    .map(|element| self.owner(*element, element.named("Type")?))
                    .collect::<Result<Vec<_>, _>>()?;
                for element in responses {
                    let response = self.response(element, (algorithm == "merks").then_some(&responders))?;
                    match self.kind(element, "Type")? {
                        Some(kind) => kind.put("chemotaxis", &name, response),
                        None => element.leave_out(self.draft, "the medium does not chemotax"),
                    }
                }
            }
        }
        Ok(())
    }

    /// In Merks's algorithm the losing cell responds if the gaining one is none of the `responders`.
    fn response(&self, element: Element, responders: Option<&Vec<String>>) -> Result<String, String> {
        let lambda = element.number_of("Lambda")?.unwrap_or(0.0);
        let (strength, saturation) = match element.number_of("SaturationCoef")?.filter(|&half| half > 0.0) {
            Some(half) => (lambda / half, 1.0 / half),
            None => (lambda, element.number_of("SaturationLinearCoef")?.unwrap_or(0.0)),
        };
        let towards = element
            .attribute("ChemotactTowards")
            .or(element.attribute("ChemotactAtInterfaceWith"))
            .filter(|types| !types.is_empty());
        let towards = towards
            .map(|types| types.split(',').map(|name| self.owner(element, name)).collect::<Result<Vec<_>, _>>())
            .transpose()?;
        let owners = || ["medium"].into_iter().chain(self.draft.kinds.keys().map(String::as_str));
        let faces = |owner: &&str| towards.as_ref().is_none_or(|towards| towards.iter().any(|name| name == owner));
        let mut parts = vec![format!("strength: {}", number(strength))];
        parts.extend((saturation != 0.0).then(|| format!("saturation: {}", number(saturation))));
        parts.extend(towards.as_ref().map(|_| {
            format!(
                "gaining: {}",
                map(owners().filter(faces).map(|owner| (owner, "1".into())).chain([("*", "0".into())]))
            )
        }));
        if let Some(responders) = responders {
            let passive = owners().filter(faces).filter(|owner| responders.iter().all(|name| name != owner));
            parts.push(format!("losing: {}", map(passive.map(|owner| (owner, "1".into())))));
        }
        Ok(format!("({})", parts.join(", ")))
    }
}
