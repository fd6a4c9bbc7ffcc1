//! CompuCell3D's chemotaxis.

use super::Converter;
use crate::draft::{Note, map, number};
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn chemotaxis(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["chemotaxis"]) {
            let algorithm =
                plugin.child("Algorithm").map_or("merks".into(), |algorithm| algorithm.text().to_lowercase());
            if !["merks", "regular", "reciprocated"].contains(&algorithm.as_str()) {
                self.draft.note(
                    Note::Differs,
                    plugin.place(),
                    format!("the algorithm `{algorithm}` is unknown: only the gaining cell responds"),
                );
            }
            for field in plugin.all("ChemicalField") {
                field.attribute("Source");
                let Some(name) = self.known_field(field) else { continue };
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
                    let overruling = match algorithm.as_str() {
                        "merks" => Some(&responders[..]),
                        "reciprocated" => Some(&[][..]),
                        _ => None,
                    };
                    let response = self.response(element, overruling)?;
                    match self.kind(element, "Type")? {
                        Some(kind) => kind.put("chemotaxis", &name, response),
                        None => element.leave_out(self.draft, "the medium does not chemotax"),
                    }
                }
            }
        }
        Ok(())
    }

    /// The losing cell responds too, unless the gaining one is of an `overruling` kind; never if that is `None`.
    fn response(&self, element: Element, overruling: Option<&[String]>) -> Result<String, String> {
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
        if let Some(overruling) = overruling {
            let passive = owners().filter(faces).filter(|owner| overruling.iter().all(|name| name != owner));
            parts.push(format!("losing: {}", map(passive.map(|owner| (owner, "1".into())))));
        }
        Ok(format!("({})", parts.join(", ")))
    }
}
