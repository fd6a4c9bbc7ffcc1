//! CompuCell3D's chemotaxis.

use morula_scene::syntax::Chemotaxis;

use super::Converter;
use crate::notes::Note;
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
                        Some(kind) => _ = kind.chemotaxis.insert(name.clone(), response),
                        None => element.leave_out(self.draft, "the medium does not chemotax"),
                    }
                }
            }
        }
        Ok(())
    }

    /// The losing cell responds too, unless the gaining one is of an `overruling` kind; never if that is `None`.
    fn response(&self, element: Element, overruling: Option<&[String]>) -> Result<Chemotaxis, String> {
        let lambda = element.number_of("Lambda")?.unwrap_or(0.0);
        let [strength, saturation] = match element.number_of("SaturationCoef")?.filter(|&half| half > 0.0) {
            Some(half) => [lambda / half, 1.0 / half],
            None => [lambda, element.number_of("SaturationLinearCoef")?.unwrap_or(0.0)],
        };
        let mut response =
            Chemotaxis { strength: strength.into(), saturation: saturation.into(), ..Chemotaxis::default() };
        let towards = element
            .attribute("ChemotactTowards")
            .or(element.attribute("ChemotactAtInterfaceWith"))
            .filter(|types| !types.is_empty());
        let towards = towards
            .map(|types| types.split(',').map(|name| self.owner(element, name)).collect::<Result<Vec<_>, _>>())
            .transpose()?;
        let owners = ["medium".into()].into_iter().chain(self.draft.scene.kinds.keys().cloned());
        let faced: Vec<String> =
            owners.filter(|owner| towards.as_ref().is_none_or(|towards| towards.contains(owner))).collect();
        if towards.is_some() {
            response.gaining = faced.iter().map(|owner| (owner.clone(), 1.0.into())).collect();
            response.gaining.insert("*".into(), 0.0.into());
        }
        if let Some(overruling) = overruling {
            let passive = faced.into_iter().filter(|owner| !overruling.contains(owner));
            response.losing = passive.map(|owner| (owner, 1.0.into())).collect();
        }
        Ok(response)
    }
}
