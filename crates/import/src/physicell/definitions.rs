//! PhysiCell's cell definitions.

use indexmap::IndexMap;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Chemotaxis, Kind};

use super::Converter;
use super::cycle::Phase;
use super::lineage::Lineage;
use crate::draft::{allowed, constrain};
use crate::notes::Note;
use crate::xml::Element;

const CHOSEN: &str = "the lattice's mechanics: temperature 10, volume strength 4, and one adhesion for all kinds";

#[derive(Clone, Copy)]
pub struct Exchange {
    pub secretion: f64,
    pub target: f64,
    pub uptake: f64,
    pub export: f64,
}

impl Default for Exchange {
    fn default() -> Exchange {
        Exchange { secretion: 0.0, target: 1.0, uptake: 0.0, export: 0.0 }
    }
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

impl Converter<'_> {
    pub(super) fn definitions(&mut self, list: Element) -> Result<(), String> {
        let all = list.all("cell_definition");
        for element in &all {
            let name = element.named("name")?;
            let definition =
                Definition { id: element.number_of("ID")?, place: element.place(), ..Definition::default() };
            if self.definitions.insert(name.into(), definition).is_some()
                || self.draft.scene.kinds.insert(allowed(name), Kind::default()).is_some()
            {
                return Err(element.refusal(&format!("the definition `{name}` is there twice")));
            }
        }
        self.draft.note(Note::Chosen, String::new(), CHOSEN);
        for (index, &element) in all.iter().enumerate() {
            let lineage = Lineage::of(element, &all)?;
            self.body(index, &lineage)?;
            self.death(index, &lineage)?;
            self.custom_data(index, &lineage);
            self.note_simplified(element);
            self.transformations(index, &lineage)?;
            self.cycle(index, &lineage)?;
            self.fates(index, &lineage)?;
            self.exchange(index, &lineage)?;
            self.motility(index, &lineage)?;
        }
        for (index, &element) in all.iter().enumerate() {
            if let Some(draws) = element.enabled_child("initial_parameter_distributions", true)? {
                for draw in draws.all("distribution") {
                    self.distribution(index, draw)?;
                }
            }
        }
        Ok(())
    }

    fn body(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let volume = lineage.find("phenotype/volume/total").map_or(Ok(2494.0), Element::number)?;
        if volume <= 0.0 {
            return Err(lineage.own().refusal("the total volume must be above 0"));
        }
        self.definitions[index].volume = volume;
        let kind = &mut self.draft.scene.kinds[index];
        constrain(kind, Group::Volume, self.units.sites(volume), 4.0);
        let is_flat = self.units.dimensions == 2;
        kind.set(Group::Adhesion, "medium", if is_flat { 6.0 } else { 2.0 });
        kind.set(Group::Adhesion, "*", if is_flat { 8.0 } else { 3.0 });
        Ok(())
    }

    fn death(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let rates = &mut self.definitions[index].death;
        for model in lineage.layers("phenotype/death", false).into_iter().flat_map(|death| death.all("model")) {
            let is_necrosis = model.attribute("code") == Some("101");
            if let Some(rate) = model.number_in(&["death_rate"])? {
                rates[usize::from(is_necrosis)] = rate;
            }
            model.dismiss();
        }
        if *rates != [0.0; 2] {
            self.draft.scene.kinds[index].set(Group::Death, "rate", (rates[0] + rates[1]) * self.units.step);
        }
        Ok(())
    }

    fn custom_data(&mut self, index: usize, lineage: &Lineage) {
        for variable in lineage.layers("custom_data", false).into_iter().flat_map(Element::elements) {
            let Ok(value) = variable.number() else { continue };
            if variable.read().attribute("conserved").is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
                let why = "a `conserved` custom value is inherited whole, not halved";
                self.draft.note(Note::Differs, variable.place(), why);
            }
            self.draft.scene.kinds[index].set(Group::Custom, &allowed(variable.tag()), value);
            self.definitions[index].custom.push(variable.tag().into());
        }
    }

    fn note_simplified(&mut self, definition: Element) {
        if let Some(death) = definition.child("phenotype/death") {
            let why = "apoptosis and necrosis add up to one death rate, and a dead cell is gone at once";
            self.draft.note(Note::Differs, death.place(), why);
        }
        if let Some(volume) = definition.child("phenotype/volume") {
            volume.dismiss();
            let why = "only the total volume is used (in 2D, its sphere's cross-section), and daughters regrow at once";
            self.draft.note(Note::Differs, volume.place(), why);
        }
    }

    fn transformations(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let layers = lineage.layers("phenotype/cell_transformations/transformation_rates", true);
        for rate in layers.into_iter().flat_map(|rates| rates.all("transformation_rate")) {
            let target = rate.named("name")?;
            let value = rate.number()?;
            let ours = allowed(target);
            let kind = &mut self.draft.scene.kinds[index];
            let is_inherited = kind.behaviours.get(&Group::Transitions).is_some_and(|rates| rates.contains_key(&ours));
            match self.definitions.contains_key(target) {
                true if value != 0.0 || is_inherited => kind.set(Group::Transitions, &ours, value * self.units.step),
                false if value != 0.0 => rate.leave_out(self.draft, "no definition has this name"),
                _ => {}
            }
        }
        Ok(())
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
            let Exchange { secretion, target, uptake, export } = definition.exchanges.entry(name.into()).or_default();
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
            for (group, rate) in [(Group::Secretion, source), (Group::Uptake, exchange.secretion + exchange.uptake)] {
                if rate != 0.0 {
                    self.draft.scene.kinds[index].set(group, &allowed(name), rate * scale);
                }
            }
        }
        Ok(())
    }

    fn motility(&mut self, index: usize, lineage: &Lineage) -> Result<(), String> {
        let is_on = |path: &str| {
            lineage.find_declared(&format!("phenotype/motility/options/{path}")).map_or(Ok(false), Element::is_true)
        };
        let value = |path: &str, usual: f64| {
            lineage.find(&format!("phenotype/motility/{path}")).map_or(Ok(usual), Element::number)
        };
        let Some(motility) = lineage.find_declared("phenotype/motility") else { return Ok(()) };
        if !is_on("enabled")? || value("speed", 1.0)? == 0.0 {
            motility.dismiss();
            return Ok(());
        }
        let kind = &mut self.draft.scene.kinds[index];
        kind.set(Group::Persistence, "strength", 10.0);
        kind.set(Group::Persistence, "memory", value("persistence_time", 1.0)? / self.units.step);
        let substrate = lineage
            .find("phenotype/motility/options/chemotaxis/substrate")
            .map(Element::text)
            .filter(|name| self.substrates.contains(name));
        if is_on("chemotaxis/enabled")?
            && let Some(substrate) = substrate
        {
            let strength = 100.0 * value("options/chemotaxis/direction", 1.0)?.signum();
            kind.chemotaxis
                .insert(allowed(&substrate), Chemotaxis { strength: strength.into(), ..Chemotaxis::default() });
        }
        let why = "speed and bias do not carry over to a lattice: persistence has strength 10 and chemotaxis 100, to be calibrated";
        self.draft.note(Note::Differs, motility.place(), why);
        Ok(())
    }
}
