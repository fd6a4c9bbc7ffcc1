//! A kind's distributions and rules.

use std::collections::{BTreeMap, BTreeSet};

use morula_base::random::key_of;

use super::Checker;
use super::reading::Reading;
use crate::model::behaviour::Dimension;
use crate::model::formula::{Formula, Measure, Scope, Variable};
use crate::model::law::{Distribution, Law};
use crate::model::names::Names;
use crate::model::parameter::{DIVISION_RATE, Digits, Group, Parameter, Range};
use crate::model::rule::{Hill, Response, Rule};
use crate::model::signal::Signal;
use crate::syntax::{self, Number, Quantity};

pub(super) fn target(rule: &syntax::Rule) -> &String {
    let (syntax::Rule::Hill { parameter, .. } | syntax::Rule::Formula { parameter, .. }) = rule;
    parameter
}

impl Checker<'_> {
    pub(super) fn distributions(&mut self, path: &str, written: &[syntax::Distribution]) -> Vec<Distribution> {
        let mut distributions = Vec::new();
        let mut drawn = BTreeSet::new();
        for (index, entry) in written.iter().enumerate() {
            let path = format!("{path}.distributions.{index}");
            let parameter =
                self.look_up(&format!("{path}.parameter"), |names| Parameter::parse(&entry.parameter, names));
            let Some(parameter) = parameter else { continue };
            if entry.enabled == Some(false) {
                continue;
            }
            // A custom value has one spelling, and finding it from its key would be a search.
            let name =
                if parameter.group == Group::Custom { entry.parameter.clone() } else { parameter.path(&self.names) };
            let law = self.law(&format!("{path}.law"), &entry.law, &name, parameter);
            if !drawn.insert(parameter) {
                self.flag(&path, format!("`{name}` has two enabled distributions"));
            }
            let syntax::Distribution { overwrite, redraw, .. } = *entry;
            distributions.push(Distribution { parameter, stream: key_of(&name), law, overwrite, redraw });
        }
        distributions
    }

    fn law(&mut self, path: &str, written: &Law<Number>, name: &str, parameter: Parameter) -> Law {
        let before = self.problems.in_scene.len();
        let law = written.map(|member, number| {
            let dimension = if written.is_logarithm(member) { Dimension::NONE } else { parameter.dimension() };
            self.evaluate(&format!("{path}.{member}"), number, dimension).unwrap_or(1.0)
        });
        if self.problems.in_scene.len() == before {
            self.ok(path, law.check(name, parameter.range()));
        }
        law
    }

    pub(super) fn rules(&mut self, path: &str, written: &[syntax::Rule]) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        let mut places = BTreeMap::new();
        for (index, entry) in written.iter().enumerate() {
            let path = format!("{path}.rules.{index}");
            let name = target(entry);
            let parameter =
                self.look_up(&format!("{path}.parameter"), |names| Parameter::parse_changeable(name, names));
            let Some(parameter) = parameter else { continue };
            let Some(response) = self.response(&path, index, entry, parameter) else { continue };
            let place = *places.entry(parameter).or_insert(rules.len());
            match (rules.get_mut(place), response) {
                (None, response) => rules.push(Rule { parameter, written_at: index, response }),
                (Some(Rule { response: Response::Hill(hills), .. }), Response::Hill(more)) => hills.extend(more),
                _ => self.flag(&path, format!("a `Formula` must be the only rule on `{name}`")),
            }
        }
        rules.iter_mut().for_each(Rule::sort_hills);
        rules
    }

    /// Refuses those entries of a rule that cannot start from an infinite value.
    pub(super) fn rule_without_base(&mut self, kind: usize, rule: &Rule) {
        let entries = match &rule.response {
            Response::Hill(hills) => hills.iter().map(|hill| hill.written_at).collect(),
            Response::Formula(_) if rule.parameter == DIVISION_RATE => vec![rule.written_at],
            Response::Formula(_) => return,
        };
        let name = rule.parameter.path(&self.names);
        for entry in entries {
            let message = format!("a rule on `{name}` needs a base value: write one in the kind, or draw one");
            self.flag(&format!("kinds.{}.rules.{entry}", self.names.kinds[kind]), message);
        }
    }

    fn warn_of_accumulating(&mut self, path: &str, name: &str) {
        let message = format!(
            "a rule starts from the base value of `{name}` in every step, so this adds up to nothing over time; \
             to accumulate, write `equations: {{\"{name}\": \"RATE\"}}` in the kind"
        );
        self.warn(path, message);
    }

    pub(super) fn response(
        &mut self,
        path: &str,
        written_at: usize,
        entry: &syntax::Rule,
        parameter: Parameter,
    ) -> Option<Response> {
        match entry {
            syntax::Rule::Formula { value: Quantity::Formula(text), .. } => {
                let reading = Reading::new(Scope::Cell).of(parameter.dimension());
                let path = format!("{path}.value");
                let formula = self.formula_at(&path, text, reading)?;
                if parameter.group == Group::Custom && formula.adds_to(&Variable::Signal(Signal::Base(parameter))) {
                    self.warn_of_accumulating(&path, target(entry));
                }
                Some(Response::Formula(formula))
            }
            syntax::Rule::Formula { value: Quantity::Number(number), .. } => {
                let number = self.look_up(&format!("{path}.value"), |names| parameter.check(*number, names))?;
                Formula::compile(&Digits(number).to_string(), &self.names).ok().map(Response::Formula)
            }
            &syntax::Rule::Hill { ref signal, effect, ref saturation, ref half_max, ref power, .. } => {
                let saturation = self.evaluate(&format!("{path}.saturation"), saturation, parameter.dimension())?;
                let within = |names: &Names| {
                    parameter
                        .check(saturation, names)
                        .map_err(|cause| format!("this `saturation` is out of range: {cause}"))
                };
                let saturation = self.look_up(&format!("{path}.saturation"), within).unwrap_or(0.0);
                let signal = self.formula(&format!("{path}.signal"), signal);
                let like = signal.as_ref().map_or(Measure::Any, |signal| signal.measure);
                let half_max = self.quantity_like(&format!("{path}.half_max"), half_max, like, Range::POSITIVE);
                let power = self.quantity(&format!("{path}.power"), power, Dimension::NONE, Range::POSITIVE);
                Some(Response::Hill(vec![Hill { written_at, signal: signal?, effect, saturation, half_max, power }]))
            }
        }
    }
}
