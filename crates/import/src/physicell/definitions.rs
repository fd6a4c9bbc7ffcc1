//! PhysiCell's cell definitions, and what they take from each other.

use std::collections::{BTreeMap, BTreeSet};

use morula_base::limits;

use super::behaviours::{Behaviour, Dictionary};
use super::cycle::{CYCLES, Cycle};
use super::distributions::Draw;
use super::phenotype::{self, Motility, Regrowth};
use super::rules::Response;
use super::signals::Signal;
use super::{Model, is_on};
use crate::draft::{Draft, allowed};
use crate::notes::Note;
use crate::xml::Element;

#[derive(Clone)]
pub struct Definition {
    pub id: f64,
    pub place: String,
    /// Those that are not here are [usual](Behaviour::usual).
    pub values: BTreeMap<Behaviour, f64>,
    pub variations: BTreeMap<Behaviour, Variation>,
    pub cycle: &'static Cycle,
    /// For each phase, whether its duration is fixed.
    pub timers: Vec<bool>,
    pub is_asymmetric: bool,
    pub regrowth: Regrowth,
    pub motility: Motility,
    /// The custom values that are amounts.
    pub conserved: BTreeSet<usize>,
}

/// How a behaviour differs between cells, or over time.
#[derive(Clone, Default)]
pub struct Variation {
    pub responses: Vec<Response>,
    pub draw: Option<Draw>,
    /// Where a column of the table of cells gives it.
    pub column: Option<String>,
}

impl Variation {
    pub fn is_ruled(&self) -> bool {
        !self.responses.is_empty()
    }

    pub fn places(&self) -> impl Iterator<Item = &String> {
        let of_rules = self.responses.iter().map(|response| &response.place);
        of_rules.chain(self.draw.iter().map(|draw| &draw.place)).chain(&self.column)
    }
}

impl Definition {
    fn built_in() -> Definition {
        let mut definition = Definition {
            id: 0.0,
            place: String::new(),
            values: BTreeMap::new(),
            variations: BTreeMap::new(),
            cycle: &CYCLES[0],
            timers: Vec::new(),
            is_asymmetric: false,
            regrowth: Regrowth::default(),
            motility: Motility::default(),
            conserved: BTreeSet::new(),
        };
        definition.choose_cycle(&CYCLES[0]);
        definition
    }

    pub fn value(&self, behaviour: Behaviour) -> f64 {
        self.values.get(&behaviour).copied().unwrap_or(behaviour.usual())
    }

    pub fn varies(&self, behaviour: Behaviour) -> bool {
        self.variations.contains_key(&behaviour)
    }

    /// Whether it can be other than 0.
    pub fn does(&self, behaviour: Behaviour) -> bool {
        self.value(behaviour) != 0.0 || self.varies(behaviour)
    }

    /// The behaviours that it gives, and that can be other than 0.
    pub fn active(&self) -> BTreeSet<Behaviour> {
        self.values.keys().chain(self.variations.keys()).copied().filter(|&behaviour| self.does(behaviour)).collect()
    }

    pub fn responses(&self, behaviour: Behaviour) -> &[Response] {
        self.variations.get(&behaviour).map_or(&[], |variation| &variation.responses)
    }

    pub fn senses(&self, signal: Signal) -> bool {
        self.variations.values().flat_map(|variation| &variation.responses).any(|response| response.signal == signal)
    }

    /// A rule starts from the definition's value, so it wipes out what single cells were given.
    pub fn let_rules_win(&mut self, behaviours: &Dictionary<Behaviour>, draft: &mut Draft) {
        for (&behaviour, variation) in self.variations.iter_mut().filter(|(_, variation)| variation.is_ruled()) {
            let name = behaviours.name(behaviour);
            let why =
                format!("single cells' values of `{name}`: as in PhysiCell, its rule starts from the definition's");
            for place in variation.draw.take().map(|draw| draw.place).into_iter().chain(variation.column.take()) {
                draft.note(Note::LeftOut, place, &why);
            }
        }
    }

    /// The standard form of asymmetric division names one daughter, and the other is of this definition.
    fn pair_daughters(&mut self, own: usize) {
        for (behaviour, value) in std::mem::take(&mut self.values) {
            match behaviour {
                Behaviour::Asymmetric(other) => _ = self.values.entry(Behaviour::fate(own, other)).or_insert(value),
                _ => _ = self.values.insert(behaviour, value),
            }
        }
    }
}

/// Each starts as a copy of its parent, which is by default the one with the ID 0 or the name `default`, if that came before.
pub fn read(root: Element, model: &mut Model, draft: &mut Draft) -> Result<(), String> {
    let elements = root.required("cell_definitions")?.all("cell_definition");
    read_names(&elements, model)?;
    let copies_all = is_on(root.child("options/legacy_cell_defaults_copy"))?;
    let mut defaults = Definition::built_in();
    for element in elements {
        let is_default = element.attribute("ID") == Some("0") || element.attribute("name") == Some("default");
        let mut definition = match parent(element, model, draft) {
            Some(parent) => parent.clone(),
            None if is_default || copies_all => defaults.clone(),
            None => at_rest(defaults.clone()),
        };
        definition.id = element.number_of("ID")?.unwrap_or(0.0);
        definition.place = element.place();
        phenotype::read(element, &mut definition, model, draft)?;
        custom_data(element, &mut definition, model)?;
        if is_default {
            defaults = definition.clone();
        }
        model.definitions.push(definition);
    }
    model.definitions.iter_mut().enumerate().for_each(|(index, definition)| definition.pair_daughters(index));
    Ok(())
}

fn read_names(elements: &[Element], model: &mut Model) -> Result<(), String> {
    if let Some(excess) = elements.get(limits::KINDS) {
        return Err(excess.refusal(&format!("a scene has at most {} kinds", limits::KINDS)));
    }
    for element in elements {
        let name = element.named("name")?;
        if model.names.iter().any(|earlier| allowed(earlier) == allowed(name)) {
            return Err(element.refusal(&format!("the definition `{name}` is there twice")));
        }
        model.names.insert(name.into());
    }
    Ok(())
}

fn parent<'m>(element: Element, model: &'m Model, draft: &mut Draft) -> Option<&'m Definition> {
    let name = element.attribute("parent_type").filter(|name| !name.is_empty())?;
    let parent = model.names.get_index_of(name).and_then(|index| model.definitions.get(index));
    if parent.is_none() {
        let why = format!("the `parent_type` `{name}`: as in PhysiCell, only an earlier definition can be a parent");
        draft.note(Note::LeftOut, element.place(), why);
    }
    parent
}

/// Without motility, exchange, interactions and changes of type.
fn at_rest(mut definition: Definition) -> Definition {
    definition.values.retain(|behaviour, _| behaviour.is_passed_on_unasked());
    definition.motility.is_on = false;
    definition.motility.steering = None;
    definition
}

/// What is no single number stays unread, and so is listed.
fn custom_data(element: Element, definition: &mut Definition, model: &mut Model) -> Result<(), String> {
    for variable in element.child("custom_data").into_iter().flat_map(Element::elements) {
        let Ok(value) = variable.number() else { continue };
        let (index, _) = model.custom.insert_full(variable.read().tag().into());
        definition.values.insert(Behaviour::Custom(index), value);
        if variable.flag("conserved", false)? {
            definition.conserved.insert(index);
        } else {
            definition.conserved.remove(&index);
        }
    }
    Ok(())
}
