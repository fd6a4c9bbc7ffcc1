//! A kind's distributions and rules.

use morula_base::random::key_of;

use super::Checker;
use crate::model::Kind;
use crate::model::formula::Formula;
use crate::model::law::Distribution;
use crate::model::parameter::{Digits, Parameter, Range};
use crate::model::rule::{Hill, Response, Rule};
use crate::syntax::{self, Quantity};

pub(super) fn target(rule: &syntax::Rule) -> &String {
    let (syntax::Rule::Hill { parameter, .. } | syntax::Rule::Formula { parameter, .. }) = rule;
    parameter
}

impl Checker<'_> {
    fn parameter(&mut self, path: &str, name: &str) -> Option<Parameter> {
        self.ok(&format!("{path}.parameter"), Parameter::parse(name, &self.names))
    }

    pub(super) fn distributions(&mut self, path: &str, written: &[syntax::Distribution], kind: &mut Kind) {
        for (index, entry) in written.iter().enumerate() {
            let path = format!("{path}.distributions.{index}");
            let Some(parameter) = self.parameter(&path, &entry.parameter) else { continue };
            if entry.enabled == Some(false) {
                continue;
            }
            let name = parameter.path(&self.names);
            self.ok(&format!("{path}.law"), entry.law.check(&name, parameter.range()));
            if kind.distributions.iter().any(|earlier| earlier.parameter == parameter) {
                self.flag(&path, format!("`{name}` has two enabled distributions"));
            }
            kind.adopt(parameter);
            let syntax::Distribution { law, overwrite, redraw, .. } = *entry;
            kind.distributions.push(Distribution { parameter, stream: key_of(&name), law, overwrite, redraw });
        }
    }

    pub(super) fn rules(
        &mut self,
        path: &str,
        written: &[syntax::Rule],
        kind: &mut Kind,
        in_file: impl Fn(Parameter) -> bool,
    ) {
        for (index, entry) in written.iter().enumerate() {
            let (path, name) = (format!("{path}.rules.{index}"), target(entry));
            let Some(parameter) = self.parameter(&path, name) else { continue };
            kind.adopt(parameter);
            let drawn = kind.distributions.iter().any(|d| d.parameter == parameter) || in_file(parameter);
            let Some(response) = self.response(&path, entry, parameter) else { continue };
            let needs_base =
                parameter == crate::model::parameter::DIVISION_RATE || matches!(response, Response::Hill(_));
            if needs_base && kind.values[&parameter].is_infinite() && !drawn {
                self.flag(&path, format!("a rule on `{name}` needs a base value: write one in the kind, or draw one"));
            }
            match (kind.rules.iter_mut().find(|rule| rule.parameter == parameter), response) {
                (None, response) => kind.rules.push(Rule { parameter, written_at: index, response }),
                (Some(Rule { response: Response::Hill(hills), .. }), Response::Hill(more)) => hills.extend(more),
                _ => self.flag(&path, format!("a `Formula` must be the only rule on `{name}`")),
            }
        }
        for rule in &mut kind.rules {
            // Sums round by their order, and the written order must not matter.
            if let Response::Hill(hills) = &mut rule.response {
                hills.sort_by_cached_key(|hill| {
                    (hill.signal.text.clone(), hill.half_max.to_bits(), hill.power.to_bits())
                });
            }
        }
    }

    fn response(&mut self, path: &str, entry: &syntax::Rule, parameter: Parameter) -> Option<Response> {
        match entry {
            syntax::Rule::Formula { value: Quantity::Formula(text), .. } => {
                self.formula(&format!("{path}.value"), text).map(Response::Formula)
            }
            syntax::Rule::Formula { value: Quantity::Number(number), .. } => {
                let number = self.ok(&format!("{path}.value"), parameter.check(*number, &self.names))?;
                Formula::compile(&Digits(number).to_string(), &self.names).ok().map(Response::Formula)
            }
            &syntax::Rule::Hill { ref signal, effect, saturation, half_max, power, .. } => {
                let within = parameter
                    .check(saturation, &self.names)
                    .map_err(|cause| format!("this `saturation` is out of range: {cause}"));
                let saturation = self.ok(&format!("{path}.saturation"), within).unwrap_or(0.0);
                let half_max = self.number(&format!("{path}.half_max"), half_max, Range::POSITIVE);
                let power = self.number(&format!("{path}.power"), power, Range::POSITIVE);
                let signal = self.formula(&format!("{path}.signal"), signal)?;
                Some(Response::Hill(vec![Hill { signal, effect, saturation, half_max, power }]))
            }
        }
    }
}
