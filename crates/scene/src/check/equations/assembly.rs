//! From an SBML model, and the equations that its kind writes, to one set of equations in steps.
//!
//! Between events only the values with a rate vary, so in the rates an assignment rule is written out, and the
//! concentration in a changing compartment is an amount over a size.

use std::collections::{BTreeMap, BTreeSet};

use morula_base::limits;

use crate::files::sbml::{self, Law, Sbml, TOO_LARGE};
use crate::model::equations::Equations;
use crate::model::equations::symbols::{Definition, Event, State, Symbols};
use crate::model::formula::tree::{Binary, Extent, Node};
use crate::model::formula::{Formula, Variable};
use crate::model::parameter::{Group, Parameter, custom_key};
use crate::model::signal::Signal;
use crate::model::trigger::{Assignment, Target};

pub struct Assembly<'a> {
    sbml: &'a Sbml,
    /// The model's time in a step.
    pace: f64,
    /// Each symbol's place.
    places: BTreeMap<Parameter, usize>,
    /// The symbols that a step can change.
    changed: BTreeSet<Parameter>,
    /// The species that are integrated as amounts, each with its compartment.
    amounts: BTreeMap<usize, usize>,
    /// What stands in the rates for each such species, and for each symbol with an assignment rule.
    written_out: BTreeMap<Parameter, (Node, Extent)>,
    /// The nodes that writing out has made.
    terms: usize,
}

impl<'a> Assembly<'a> {
    /// The two sets are the parameters for which the kind itself writes an equation, and noise.
    pub fn new(sbml: &'a Sbml, pace: f64, with_rate: BTreeSet<Parameter>, with_noise: BTreeSet<Parameter>) -> Self {
        let symbols = || sbml.symbols.iter().enumerate();
        let places: BTreeMap<_, _> = symbols().map(|(index, symbol)| (symbol.parameter(), index)).collect();
        let changes = |(symbol, index): &(&Parameter, &usize)| {
            sbml.changes(**index) || with_rate.contains(symbol) || with_noise.contains(symbol)
        };
        let mut changed: BTreeSet<Parameter> = places.iter().filter(changes).map(|(symbol, _)| *symbol).collect();
        let mut amounts = BTreeMap::new();
        for (index, species) in symbols() {
            let Some(compartment) = species.compartment else { continue };
            if changed.contains(&sbml.symbols[compartment].parameter()) {
                changed.insert(species.parameter());
                if matches!(species.law, Law::Fixed | Law::Reactions(_)) && !with_rate.contains(&species.parameter()) {
                    amounts.insert(index, compartment);
                }
            }
        }
        Assembly { sbml, pace, places, changed, amounts, written_out: BTreeMap::new(), terms: 0 }
    }

    pub fn changed(&self) -> impl Iterator<Item = Parameter> {
        self.changed.iter().copied()
    }

    /// Whether the kind can write a rate, or else noise, for this target.
    pub fn admits(&self, target: Target, is_rate: bool) -> Result<(), String> {
        let Some(&index) = target.parameter().and_then(|parameter| self.places.get(&parameter)) else { return Ok(()) };
        let id = &self.sbml.symbols[index].id;
        match self.sbml.symbols[index].law {
            Law::Value(_) => Err(format!("`{id}` has an assignment rule in the SBML model, which alone sets it")),
            Law::Rate(_) | Law::Reactions(_) if is_rate => Err(format!(
                "`{id}` has an equation in the SBML model already; to act on it, put a rule on one of the model's parameters"
            )),
            _ => Ok(()),
        }
    }

    /// `path` is that of the kind's `sbml`. A mistake is ready to show.
    pub fn equations(
        mut self,
        path: &str,
        mut rates: Vec<Assignment>,
        noise: Vec<Assignment>,
    ) -> Result<Equations, String> {
        let mut symbols = Symbols { changed: self.changed().collect(), ..Symbols::default() };
        self.first_values(&mut symbols)?;
        self.rules_and_amounts(&mut symbols)?;
        for rate in &mut rates {
            let too_large = || format!("error: {}: {TOO_LARGE}", rate.path);
            rate.value = Formula::of(self.write_out(rate.value.root().clone()).ok_or_else(too_large)?);
        }
        for (index, symbol) in self.sbml.symbols.iter().enumerate() {
            let rate = match (&symbol.law, symbol.compartment.filter(|_| !self.amounts.contains_key(&index))) {
                (Law::Reactions(change), Some(compartment)) => {
                    Binary::Divide.of(change.clone(), self.read(compartment))
                }
                (Law::Reactions(rate) | Law::Rate(rate), _) => rate.clone(),
                _ => continue,
            };
            let per_step = self.in_steps(Binary::Multiply.of(Node::Number(self.pace), rate));
            let value = Formula::of(self.write_out(per_step).ok_or_else(|| self.sbml.refusal(index, TOO_LARGE))?);
            rates.push(Assignment { target: Target::Parameter(symbol.parameter()), value, path: path.into() });
        }
        self.events(&mut symbols);
        Ok(Equations::new(rates, noise, Some(symbols)))
    }

    fn read(&self, index: usize) -> Node {
        sbml::symbol(&self.sbml.symbols[index].id)
    }

    /// One of the model's trees as a cell reads it: with the time in steps, and rules acting on what does not change.
    fn in_steps(&self, mut node: Node) -> Node {
        node.change_leaves(&mut |leaf| match leaf {
            Node::Read { variable: Variable::Signal(Signal::Time), .. } => {
                // Three tenths are 0.3 by a division, and a little more by a product.
                let steps = (1.0 / self.pace).round();
                *leaf = if 1.0 / steps == self.pace {
                    Binary::Divide.of(leaf.clone(), Node::Number(steps))
                } else {
                    Binary::Multiply.of(leaf.clone(), Node::Number(self.pace))
                };
            }
            Node::Read { variable: Variable::Signal(signal), .. } => match *signal {
                Signal::Base(symbol) if !self.changed.contains(&symbol) => *signal = Signal::Effective(symbol),
                _ => {}
            },
            _ => {}
        });
        node
    }

    fn definition(&self, index: usize, value: Node) -> Definition {
        Definition { symbol: self.sbml.symbols[index].parameter(), value: Formula::of(self.in_steps(value)) }
    }

    /// The definitions, each after those that it reads in others.
    fn in_order(&self, mut open: BTreeMap<usize, Node>) -> Result<Vec<(usize, Node)>, String> {
        let read_by = |node: &Node| -> BTreeSet<usize> {
            let place = |variable| match variable {
                Variable::Signal(Signal::Base(symbol)) => self.places.get(&symbol).copied(),
                _ => None,
            };
            Formula::of(node.clone()).variables().into_iter().filter_map(place).collect()
        };
        let needs: BTreeMap<usize, BTreeSet<usize>> =
            open.iter().map(|(&index, node)| (index, read_by(node))).collect();
        let mut ordered = Vec::new();
        while let Some(&first) = open.keys().next() {
            let mut chain = vec![first];
            while let Some(&index) = chain.last() {
                match needs[&index].iter().find(|needed| open.contains_key(needed)) {
                    Some(needed) if chain.contains(needed) => {
                        let id = &self.sbml.symbols[*needed].id;
                        return Err(self.sbml.refusal(*needed, &format!("the value of `{id}` is defined by itself")));
                    }
                    Some(&needed) => chain.push(needed),
                    None => {
                        ordered.extend(open.remove_entry(&index));
                        chain.pop();
                    }
                }
            }
        }
        Ok(ordered)
    }

    fn first_values(&self, symbols: &mut Symbols) -> Result<(), String> {
        let mut computed = BTreeMap::new();
        for (index, symbol) in self.sbml.symbols.iter().enumerate() {
            let mut value = 0.0;
            match &symbol.start {
                Some(Node::Number(number)) => value = *number,
                Some(start) => _ = computed.insert(index, start.clone()),
                None if symbol.is_read || !matches!(symbol.law, Law::Fixed) => {
                    let message =
                        format!("`{}` has no first value: write one here, or in the kind's `custom`", symbol.id);
                    symbols.lacking.push((symbol.parameter(), self.sbml.refusal(index, &message)));
                }
                None => {}
            }
            symbols.values.insert(symbol.parameter(), value);
        }
        symbols.starts =
            self.in_order(computed)?.into_iter().map(|(index, start)| self.definition(index, start)).collect();
        let mut state = State { values: symbols.values.clone(), step: 0 };
        state.follow(&symbols.starts);
        symbols.values.extend(state.values.into_iter().filter(|(_, value)| value.is_finite()));
        Ok(())
    }

    fn rules_and_amounts(&mut self, symbols: &mut Symbols) -> Result<(), String> {
        let mut defined = BTreeMap::new();
        for (index, symbol) in self.sbml.symbols.iter().enumerate() {
            match (&symbol.law, symbol.compartment.map(|compartment| self.sbml.symbols[compartment].parameter())) {
                (Law::Value(rule), _) => _ = defined.insert(index, rule.clone()),
                (_, Some(size)) if self.changed.contains(&size) => symbols.dilutions.push((symbol.parameter(), size)),
                _ => {}
            }
        }
        defined.extend(self.amounts.iter().map(|(&species, &compartment)| (species, self.read(compartment))));
        for (index, node) in self.in_order(defined)? {
            let symbol = self.sbml.symbols[index].parameter();
            let mut value =
                self.write_out(self.in_steps(node.clone())).ok_or_else(|| self.sbml.refusal(index, TOO_LARGE))?;
            if self.amounts.contains_key(&index) {
                value = Binary::Divide.of(self.read(index), value);
                symbols.to_amounts.push(self.definition(index, Binary::Multiply.of(self.read(index), node)));
                symbols.from_amounts.push(Definition { symbol, value: Formula::of(value.clone()) });
            } else {
                symbols.rules.push(self.definition(index, node));
            }
            let extent = value.extent();
            self.written_out.insert(symbol, (value, extent));
        }
        Ok(())
    }

    /// `None` if that takes it past the limits.
    fn write_out(&mut self, mut node: Node) -> Option<Node> {
        node.change_leaves(&mut |leaf| {
            if let Node::Read { variable: Variable::Signal(Signal::Base(symbol)), .. } = leaf
                && let Some((value, extent)) = self.written_out.get(symbol)
                && self.terms <= limits::SBML_TERMS
            {
                self.terms += extent.terms;
                *leaf = value.clone();
            }
        });
        (self.terms <= limits::SBML_TERMS && node.extent().depth <= 2 * limits::SBML_DEPTH).then_some(node)
    }

    fn events(&self, symbols: &mut Symbols) {
        let formula = |node: &Node| Formula::of(self.in_steps(node.clone()));
        for (index, event) in self.sbml.events.iter().enumerate() {
            // No name holds a slash. A cell that changes to a kind with the same event keeps its memory of it.
            let memory = Group::Custom.key(custom_key(&format!("event {index}/{}", event.trigger)));
            symbols.values.insert(memory, f64::from(event.has_held));
            symbols.changed.push(memory);
            symbols.events.push(Event {
                trigger: formula(&event.trigger),
                memory,
                priority: event.priority.as_ref().map(formula),
                is_persistent: event.is_persistent,
                uses_values_from_trigger: event.uses_values_from_trigger,
                assignments: event
                    .assignments
                    .iter()
                    .map(|(index, value)| self.definition(*index, value.clone()))
                    .collect(),
            });
        }
    }
}
