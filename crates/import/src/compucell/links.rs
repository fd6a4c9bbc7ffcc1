//! CompuCell3D's focal point plasticity and elasticity.

use indexmap::IndexMap;
use morula_scene::syntax::Link;

use super::Converter;
use super::expression;
use super::types::MEDIUM;
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn focal_points(&mut self) -> Result<(), String> {
        let Some(&plugin) = self.modules(&["focalpointplasticity"]).first() else { return Ok(()) };
        // With it, each link keeps the values that it was made with, which are these.
        plugin.child("Local");
        if let Some(order) = plugin.child("NeighborOrder")
            && order.number()? > 1.0
        {
            self.differs(order, "a link forms only between cells that share a face, so it may form later");
        }
        let stiffness = self.stiffness(plugin)?;
        let mut entries = IndexMap::new();
        for (tag, internal) in [("Parameters", false), ("InternalParameters", true)] {
            for element in plugin.all(tag) {
                let pair = self.pair_in(element)?;
                if pair[0] == MEDIUM {
                    self.ignore(element, "the medium has no links");
                } else {
                    entries.insert((pair.clone(), internal), self.entry(element, pair, internal, stiffness)?);
                }
            }
        }
        if entries.is_empty() {
            plugin.leave_out(self.draft, "Python makes its links: list them in a table, or write `links` yourself");
        }
        self.draft.scene.links.extend(entries.into_values());
        Ok(())
    }

    fn entry(&mut self, element: Element, pair: [String; 2], internal: bool, stiffness: f64) -> Result<Link, String> {
        let value = |tag: &str| element.number_in(&[tag]).map(Option::unwrap_or_default);
        let most = element.child("MaxNumberOfJunctions");
        match most {
            // CompuCell3D does not read it.
            Some(most) => _ = most.attribute("NeighborOrder"),
            None => self.differs(element, "without <MaxNumberOfJunctions> no link forms, in CompuCell3D or here"),
        }
        let breaks_at = element.number_in(&["MaxDistance"])?;
        if breaks_at.is_some_and(|distance| distance.fract() != 0.0) {
            self.differs(element, "<MaxDistance> is rounded down, as in CompuCell3D");
        }
        Ok(Link {
            between: pair.into(),
            internal,
            strength: (stiffness * value("Lambda")?).into(),
            length: value("TargetDistance")?.into(),
            breaks_at: breaks_at.map(|distance| distance.trunc().into()),
            most: Some(value("MaxNumberOfJunctions")?.trunc().into()),
            activation: value("ActivationEnergy")?.into(),
            at_start: false,
        })
    }

    /// What a law of the model's own multiplies the usual spring by. Any other law is left out.
    fn stiffness(&mut self, plugin: Element) -> Result<f64, String> {
        let Some(law) = plugin.child("LinkConstituentLaw") else { return Ok(1.0) };
        let mut variables = IndexMap::new();
        for variable in law.all("Variable") {
            variables.insert(variable.named("Name")?, variable.required_number_of("Value")?);
        }
        let text = law.required("Expression")?.text();
        let ratios = [[1.0, 2.0, 1.0], [3.0, 4.5, 7.0], [70.0, 40.0, 9.0]].map(|[lambda, length, target]| {
            variables.extend([("Lambda", lambda), ("Length", length), ("TargetLength", target)]);
            let formula = expression::translate(&text, &|name| variables.get(name).map(|&value| value.into()));
            let energy = formula.ok().and_then(|formula| formula.fixed()).unwrap_or(f64::NAN);
            energy / (lambda * (length - target) * (length - target))
        });
        if ratios.iter().all(|ratio| (ratio - ratios[0]).abs() <= 1e-9 * ratios[0]) {
            return Ok(ratios[0]);
        }
        law.leave_out(self.draft, "every link is a plain spring");
        Ok(1.0)
    }

    /// Springs between the cells that touch at the start.
    pub(super) fn elasticity(&mut self) -> Result<(), String> {
        let Some(&plugin) = self.modules(&["elasticity", "elasticityenergy"]).first() else { return Ok(()) };
        let tracker = self.modules(&["elasticitytracker"]).first().copied();
        let by_python = plugin.child("Local").or(tracker.and_then(|tracker| tracker.child("ManualInitialization")));
        let obstacle = match by_python {
            Some(_) => Some("Python makes its links or sets their values: list them in a table"),
            None if !self.draft.scene.links.is_empty() => Some("two cells have one link at most, a focal point's"),
            None => None,
        };
        if let Some(why) = obstacle {
            plugin.leave_out(self.draft, why);
            tracker.into_iter().for_each(Element::dismiss);
            return Ok(());
        }
        let included = tracker.into_iter().flat_map(|tracker| tracker.all("IncludeType"));
        let included: Vec<_> = included.map(|name| self.owner(name, &name.text())).collect::<Result<_, _>>()?;
        let kinds: Vec<String> =
            self.draft.scene.kinds.keys().filter(|&kind| included.contains(kind)).cloned().collect();
        if kinds.is_empty() {
            self.ignore(plugin, "no ElasticityTracker includes a type");
        }
        if let Some(limit) = plugin.child("MaxElasticityLength") {
            self.differs(limit, "a longer link breaks for good; there it only stops pulling");
        }
        let spring = Link {
            between: Vec::new(),
            internal: false,
            strength: plugin.number_in(&["LambdaElasticity"])?.unwrap_or(0.0).into(),
            length: plugin.number_in(&["TargetLengthElasticity"])?.unwrap_or(0.0).into(),
            breaks_at: plugin.number_in(&["MaxElasticityLength"])?.map(Into::into),
            most: Some(0.0.into()),
            activation: 0.0.into(),
            at_start: true,
        };
        for (place, kind) in kinds.iter().enumerate() {
            for other in &kinds[..=place] {
                let pair = [other.clone(), kind.clone()];
                let link = Link { between: pair.to_vec(), ..spring.clone() };
                let within = self.clustered.contains(&pair).then(|| Link { internal: true, ..link.clone() });
                self.draft.scene.links.extend([link].into_iter().chain(within));
            }
        }
        Ok(())
    }
}
