//! PhysiCell's cell definitions.

use indexmap::IndexMap;
use morula_scene::model::names::unknown;
use morula_scene::quoted;

use super::Converter;
use crate::draft::{Kind, Note, allowed, number};
use crate::xml::Element;

const CHOSEN: &str = "the lattice's mechanics: temperature 10, volume strength 4, and one adhesion for all kinds";

#[derive(Clone, Copy)]
pub struct Phase {
    /// Per minute.
    pub rate: f64,
    pub is_timer: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Exchange {
    pub secretion: f64,
    pub target: f64,
    pub uptake: f64,
    pub export: f64,
}

/// What rules, draws and CSV columns need to know of a definition, in PhysiCell's units.
#[derive(Default)]
pub struct Definition {
    pub id: Option<f64>,
    pub place: String,
    pub volume: f64,
    pub phases: Vec<Phase>,
    /// The phase whose exit is `division.rate`. The others add their mean lengths to `min_age`.
    pub rate_phase: Option<usize>,
    /// The phase, and the cause of death, that a rule, a draw or a column acts on.
    pub acted_on: Option<usize>,
    pub cause_acted_on: Option<usize>,
    /// Apoptosis and necrosis.
    pub death: [f64; 2],
    pub exchanges: IndexMap<String, Exchange>,
    pub custom: Vec<String>,
}

/// A definition and those that it takes omitted values from, nearest first.
struct Lineage<'a> {
    elements: Vec<Element<'a>>,
    /// How many of them are reached through `parent_type`. Only those pass on motility, secretion and transitions.
    declared: usize,
}

impl<'a> Lineage<'a> {
    fn of(own: Element<'a>, all: &[Element<'a>]) -> Result<Lineage<'a>, String> {
        let mut elements = vec![own];
        while let Some(parent) =
            elements[elements.len() - 1].attribute("parent_type").filter(|parent| !parent.is_empty())
        {
            let found = all
                .iter()
                .find(|other| other.attribute("name") == Some(parent))
                .filter(|_| elements.len() <= all.len());
            elements.push(*found.ok_or_else(|| {
                own.refusal(&format!("the `parent_type` `{parent}` is missing, or leads round in a circle"))
            })?);
        }
        Ok(Lineage { declared: elements.len(), elements: [elements, vec![all[0]]].concat() })
    }

    fn find(&self, path: &str) -> Option<Element<'a>> {
        self.elements.iter().find_map(|element| element.child(path))
    }

    fn find_declared(&self, path: &str) -> Option<Element<'a>> {
        self.elements[..self.declared].iter().find_map(|element| element.child(path))
    }

    /// The elements at a path, with the nearest definition's last so that they win.
    fn layers(&self, path: &str, declared_only: bool) -> Vec<Element<'a>> {
        self.elements[..if declared_only { self.declared } else { self.elements.len() }]
            .iter()
            .rev()
            .filter_map(|element| element.child(path))
            .collect()
    }
}

impl Converter<'_> {
    pub(super) fn definitions(&mut self, list: Element) -> Result<(), String> {
        let all = list.all("cell_definition");
        for element in &all {
            let name = element.named("name")?;
            let definition =
                Definition { id: element.number_of("ID")?, place: element.place(), ..Definition::default() };
            if self.definitions.insert(name.into(), definition).is_some()
                || self.draft.kinds.insert(allowed(name), Kind::default()).is_some()
            {
                return Err(element.refusal(&format!("the definition `{name}` is there twice")));
            }
        }
        self.draft.note(Note::Chosen, String::new(), CHOSEN);
        for (index, &element) in all.iter().enumerate() {
            let lineage = Lineage::of(element, &all)?;
            self.body(index, &lineage)?;
            self.cycle(index, &lineage)?;
            self.fates(index, &lineage)?;
            self.exchange(index, &lineage)?;
            self.motility(index, &lineage)?;
        }
        for (index, &element) in all.iter().enumerate() {
            let draws = element
                .child("initial_parameter_distributions")
                .map(|draws| draws.if_enabled(true))
                .transpose()?
                .flatten();
            draws
                .map_or(Vec::new(), |draws| draws.all("distribution"))
                .into_iter()
                .try_for_each(|draw| self.distribution(index, draw))?;
        }
        Ok(())
    }

    fn body(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let (definition, kind, step) = (&mut self.definitions[index], &mut self.draft.kinds[index], self.units.step);
        definition.volume = lineage.find("phenotype/volume/total").map_or(Ok(2494.0), Element::number)?;
        if definition.volume <= 0.0 {
            return Err(lineage.elements[0].refusal("the total volume must be above 0"));
        }
        kind.constraint("volume", self.units.sites(definition.volume), 4.0);
        kind.set(
            "adhesion",
            if self.units.dimensions == 2 { r#"{"medium": 6, "*": 8}"# } else { r#"{"medium": 2, "*": 3}"# },
        );
        for model in lineage.layers("phenotype/death", false).into_iter().flat_map(|death| death.all("model")) {
            let is_necrosis = model.attribute("code") == Some("101");
            definition.death[usize::from(is_necrosis)] =
                model.number_in(&["death_rate"])?.unwrap_or(definition.death[usize::from(is_necrosis)]);
            model.dismiss();
        }
        if definition.death != [0.0; 2] {
            kind.set("death", format!("(rate: {})", number((definition.death[0] + definition.death[1]) * step)));
        }
        for variable in lineage.layers("custom_data", false).into_iter().flat_map(Element::elements) {
            let Ok(value) = variable.number() else { continue };
            if variable.read().attribute("conserved").is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
                self.draft.note(
                    Note::Differs,
                    variable.place(),
                    "a `conserved` custom value is inherited whole, not halved",
                );
            }
            self.draft.kinds[index].put("custom", &allowed(variable.tag()), number(value));
            definition.custom.push(variable.tag().into());
        }
        let why = "apoptosis and necrosis add up to one death rate, and a dead cell is gone at once";
        lineage.elements[0]
            .child("phenotype/death")
            .into_iter()
            .for_each(|death| self.draft.note(Note::Differs, death.place(), why));
        if let Some(volume) = lineage.elements[0].child("phenotype/volume") {
            volume.dismiss();
            self.draft.note(
                Note::Differs,
                volume.place(),
                "only the total volume is used (in 2D, its sphere's cross-section), and daughters regrow at once",
            );
        }
        for rates in lineage.layers("phenotype/cell_transformations/transformation_rates", true) {
            for rate in rates.all("transformation_rate") {
                let (target, value) = (rate.named("name")?, rate.number()?);
                let kind = &mut self.draft.kinds[index];
                match self.definitions.contains_key(target) {
                    true if value != 0.0 || kind.has("transitions", &allowed(target)) => {
                        kind.put("transitions", &allowed(target), number(value * step))
                    }
                    false if value != 0.0 => rate.leave_out(self.draft, "no definition has this name"),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn cycle(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let mut phases = std::collections::BTreeMap::new();
        let mut code = None;
        for cycle in lineage.layers("phenotype/cycle", false) {
            cycle.attribute("name");
            if std::mem::replace(&mut code, cycle.attribute("code")) != code {
                phases.clear();
            }
            let rates = ["phase_transition_rates", "transition_rates"]
                .into_iter()
                .filter_map(|tag| cycle.child(tag))
                .flat_map(|rates| rates.all("rate"));
            for element in
                rates.chain(cycle.child("phase_durations").into_iter().flat_map(|durations| durations.all("duration")))
            {
                element.attribute("end_index");
                let start = element.number_of("start_index")?.or(element.number_of("index")?).unwrap_or(0.0);
                let rate = if element.tag() == "rate" { element.number()? } else { 1.0 / element.number()? };
                if rate < 0.0 {
                    return Err(element.refusal("a phase's rate or duration cannot be negative"));
                }
                phases.insert(
                    start as u8,
                    Phase { rate: rate.min(1e9), is_timer: element.flag("fixed_duration", false)? },
                );
            }
        }
        let definition = &mut self.definitions[index];
        definition.phases = phases.into_values().collect();
        definition.rate_phase = definition.phases.iter().position(|phase| !phase.is_timer || phase.rate == 0.0);
        if let Some(cycle) = lineage.find("phenotype/cycle").filter(|_| definition.phases.is_empty()) {
            self.draft.note(
                Note::LeftOut,
                cycle.place(),
                "this cycle's rates are PhysiCell's built-in ones, not in the file: the kind does not divide",
            );
        }
        Ok(())
    }

    /// Once rules and draws have said which phase they act on.
    pub(super) fn write_cycles(&mut self) {
        for (index, Definition { phases, rate_phase, place, .. }) in
            self.definitions.values().enumerate().filter(|d| !d.1.phases.is_empty())
        {
            let others = || phases.iter().enumerate().filter(|phase| Some(phase.0) != *rate_phase).map(|phase| phase.1);
            let minutes: f64 = others().map(|phase| 1.0 / phase.rate).sum();
            let mut parts = Vec::from_iter(
                (minutes > 0.0).then(|| format!("min_age: {}", number((minutes / self.units.step).min(4e9)))),
            );
            parts.extend(rate_phase.map(|phase| format!("rate: {}", number(phases[phase].rate * self.units.step))));
            self.draft.kinds[index].set("division", format!("({}, cut: Random)", parts.join(", ")));
            if others().any(|phase| !phase.is_timer)
                || rate_phase.is_some_and(|phase| phases[phase].is_timer && phases[phase].rate > 0.0)
            {
                self.draft.note(
                    Note::Differs,
                    place.clone(),
                    "the cycle keeps its mean length, as one timer and one random phase",
                );
            }
        }
    }

    fn fates(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let own = self.definitions.get_index(index).map_or(String::new(), |entry| entry.0.clone());
        for (form, tag, attributes) in [
            ("standard", "asymmetric_division_probability", None),
            ("extended", "extended_asymmetric_division_probability", Some(["name1", "name2"])),
        ] {
            let block = lineage
                .find_declared(&format!("phenotype/cycle/{form}_asymmetric_division"))
                .map(|block| block.if_enabled(false));
            for entry in block.transpose()?.flatten().map_or(Vec::new(), |block| block.all(tag)) {
                let pair = attributes.map_or_else(
                    || Ok::<_, String>([own.as_str(), entry.named("name")?]),
                    |[a, b]| Ok([entry.named(a)?, entry.named(b)?]),
                )?;
                let stranger = pair.into_iter().find(|name| !self.definitions.contains_key(*name));
                match (stranger, entry.number()?) {
                    (None, value) => {
                        let pair = self.pair(pair[0], pair[1]);
                        self.draft.kinds[index].put("fates", &pair, number(value));
                    }
                    (Some(name), value) if value != 0.0 => {
                        return Err(entry.refusal(&unknown("cell definition", name, self.definitions.keys())));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A pair of definitions as a key of `fates`, in one order.
    pub(super) fn pair(&self, a: &str, b: &str) -> String {
        let mut pair = [a, b];
        pair.sort_by_key(|name| self.definitions.get_index_of(*name));
        pair.map(allowed).join("/")
    }

    fn exchange(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let definition = &mut self.definitions[index];
        for element in
            lineage.layers("phenotype/secretion", true).into_iter().flat_map(|secretion| secretion.all("substrate"))
        {
            let name = element.named("name")?;
            if !self.substrates.iter().any(|substrate| substrate == name) {
                element.leave_out(self.draft, "no substrate has this name");
                continue;
            }
            let Exchange { secretion, target, uptake, export } =
                definition.exchanges.entry(name.into()).or_insert(Exchange { target: 1.0, ..Exchange::default() });
            for (tag, value) in [
                ("secretion_rate", secretion),
                ("secretion_target", target),
                ("uptake_rate", uptake),
                ("net_export_rate", export),
            ] {
                *value = element.number_in(&[tag])?.unwrap_or(*value);
            }
        }
        // secretion * (target - c) - uptake * c is a source and a loss.
        let scale = self.units.step * self.units.filling(definition.volume);
        for (name, exchange) in &definition.exchanges {
            if exchange.export < 0.0 {
                self.draft.note(Note::LeftOut, definition.place.clone(), format!("a negative net export of `{name}`"));
            }
            let source = exchange.secretion * exchange.target + exchange.export.max(0.0) / definition.volume;
            for (map, rate) in [("secretion", source), ("uptake", exchange.secretion + exchange.uptake)]
                .into_iter()
                .filter(|entry| entry.1 != 0.0)
            {
                self.draft.kinds[index].put(map, &allowed(name), number(rate * scale));
            }
        }
        Ok(())
    }

    fn motility(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let is_on = |path: &str| {
            lineage
                .find_declared(&format!("phenotype/motility/options/{path}"))
                .map_or(Ok(false), |flag| flag.truth(&flag.text()))
        };
        let value = |path: &str, usual: f64| {
            lineage.find(&format!("phenotype/motility/{path}")).map_or(Ok(usual), Element::number)
        };
        let Some(motility) = lineage.find_declared("phenotype/motility") else { return Ok(()) };
        if !is_on("enabled")? || value("speed", 1.0)? == 0.0 {
            motility.dismiss();
            return Ok(());
        }
        let kind = &mut self.draft.kinds[index];
        kind.set(
            "persistence",
            format!("(strength: 10, memory: {})", number(value("persistence_time", 1.0)? / self.units.step)),
        );
        let substrate = lineage
            .find("phenotype/motility/options/chemotaxis/substrate")
            .map(Element::text)
            .filter(|name| self.substrates.contains(name));
        if let (true, Some(substrate)) = (is_on("chemotaxis/enabled")?, substrate) {
            kind.put(
                "chemotaxis",
                &allowed(&substrate),
                format!("(strength: {})", 100.0 * value("options/chemotaxis/direction", 1.0)?.signum()),
            );
        }
        let why = "speed and bias do not carry over to a lattice: persistence has strength 10 and chemotaxis 100, to be calibrated";
        self.draft.note(Note::Differs, motility.place(), why);
        Ok(())
    }

    fn distribution(&mut self, index: usize, element: Element) -> Result<(), String> {
        if element.if_enabled(true)?.is_none() {
            return Ok(());
        }
        element.attribute("check_base");
        let form = element
            .attribute("type")
            .map(String::from)
            .or(element.child("type").map(Element::text))
            .unwrap_or_default()
            .to_lowercase();
        let laws = ["Uniform", "LogUniform", "Normal", "LogNormal", "Log10Normal"];
        let law = laws
            .into_iter()
            .find(|law| law.to_lowercase() == form.replace([' ', '_'], ""))
            .ok_or_else(|| element.refusal(&unknown("type", &form, laws)))?;
        let Some(target) = self.behaviour(index, &element.required("behavior")?.text(), true, &element.place()) else {
            element.dismiss();
            return Ok(());
        };
        let required = |tag: &str| element.required(tag)?.number();
        let mut parts = match law {
            "Uniform" | "LogUniform" => {
                vec![("min", target.convert(required("min")?)), ("max", target.convert(required("max")?))]
            }
            "Normal" => {
                let (mu, sigma) = (required("mu")?, required("sigma")?);
                vec![
                    ("mu", target.convert(mu)),
                    ("sigma", sigma * target.factor * target.power * mu.abs().powf(target.power - 1.0)),
                ]
            }
            _ => {
                let shift = if law == "LogNormal" { target.factor.ln() } else { target.factor.log10() };
                vec![("mu", required("mu")? * target.power + shift), ("sigma", required("sigma")? * target.power)]
            }
        };
        if law.ends_with("Normal") {
            let lower = element.number_in(&["lower_bound"])?.map(|bound| target.convert(bound));
            let needs_floor =
                law == "Normal" && !target.path.starts_with("custom.") && lower.is_none_or(|lower| lower < 0.0);
            if needs_floor {
                self.draft.note(
                    Note::Differs,
                    element.place(),
                    "the law is cut off at 0, since the parameter cannot be negative",
                );
            }
            parts.extend(if needs_floor { Some(0.0) } else { lower }.map(|lower| ("lower", lower)));
            parts.extend(element.number_in(&["upper_bound"])?.map(|bound| ("upper", target.convert(bound))));
        }
        if if law.starts_with("Log") { target.added != 0.0 } else { target.power != 1.0 } {
            self.draft.note(
                Note::Differs,
                element.place(),
                format!("the law keeps its form in the units of `{}`, which is only approximate", target.path),
            );
        }
        let numbers: Vec<_> = parts.into_iter().map(|(name, value)| format!("{name}: {}", number(value))).collect();
        let entry =
            format!("(parameter: {}, law: {law}({}), overwrite: true)", quoted(&target.path), numbers.join(", "));
        self.draft.kinds[index].push("distributions", entry);
        Ok(())
    }
}
