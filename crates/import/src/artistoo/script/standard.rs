//! What JavaScript itself provides.

use std::f64::consts::{E, PI, SQRT_2};

use super::{Outcome, Script, Value};

type OfOneNumber = (&'static str, fn(f64) -> f64);

const OF_ONE_NUMBER: &[OfOneNumber] = &[
    ("abs", f64::abs),
    ("ceil", f64::ceil),
    ("floor", f64::floor),
    ("trunc", f64::trunc),
    ("round", |x| (x + 0.5).floor()),
    ("sqrt", f64::sqrt),
    ("cbrt", libm::cbrt),
    ("exp", libm::exp),
    ("log", libm::log),
    ("log10", libm::log10),
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
];

impl<'a> Script<'a> {
    pub(super) fn define_standard_names(&mut self, global: usize) {
        let math = self.with_methods("Math", &["min", "max", "pow", "random"], 0);
        for (name, _) in OF_ONE_NUMBER {
            self.heap.set(math, name, Value::BuiltIn(name), 0);
        }
        for (name, number) in [("PI", PI), ("E", E), ("SQRT2", SQRT_2)] {
            self.heap.set(math, name, Value::Number(number), 0);
        }
        let console = self.heap.object(Some("console"), 0);
        self.heap.set(console, "log", Value::BuiltIn("print"), 0);
        let names = [
            ("Math", Value::Object(math)),
            ("Object", Value::Object(self.with_methods("Object", &["assign"], 0))),
            ("console", Value::Object(console)),
            ("module", Value::Object(self.with_methods("module", &[], 0))),
            ("require", Value::BuiltIn("require")),
            ("Array", Value::BuiltIn("Array")),
            ("true", true.into()),
            ("false", false.into()),
            ("NaN", Value::Number(f64::NAN)),
            ("Infinity", Value::Number(f64::INFINITY)),
            ("undefined", Value::Undefined),
            ("null", Value::Undefined),
        ];
        names.into_iter().for_each(|(name, value)| self.declare(global, name, value));
    }

    /// An object of a class whose methods are built in.
    pub fn with_methods(&mut self, class: &'a str, methods: &[&'static str], at: usize) -> usize {
        self.effort += 4 * (1 + methods.len());
        let object = self.heap.object(Some(class), at);
        methods.iter().for_each(|name| self.heap.set(object, name, Value::BuiltIn(name), at));
        object
    }

    pub fn call_built_in(&mut self, name: &str, this: Value<'a>, arguments: &[Value<'a>], at: usize) -> Outcome<'a> {
        let numbers: Option<Vec<f64>> = arguments.iter().map(|argument| argument.number()).collect();
        let number = |result: Option<f64>| result.map_or(Value::Unknown, Value::Number);
        if let Some((_, function)) = OF_ONE_NUMBER.iter().find(|(known, _)| *known == name) {
            return Ok(number(numbers.and_then(|numbers| numbers.first().copied()).map(function)));
        }
        Ok(match (name, this, arguments) {
            ("require" | "print", ..) => Value::Unknown,
            ("min", ..) => number(numbers.and_then(|numbers| numbers.into_iter().reduce(f64::min))),
            ("max", ..) => number(numbers.and_then(|numbers| numbers.into_iter().reduce(f64::max))),
            ("pow", _, &[base, power]) => base.binary("**", power),
            ("assign", _, &[Value::Object(object), ref sources @ ..]) => {
                sources.iter().try_for_each(|&source| self.copy_entries(source, object, at))?;
                Value::Object(object)
            }
            ("Array", _, &[Value::Number(length)]) => {
                self.spend(length as usize, at)?;
                self.heap.list(vec![Value::Undefined; length as usize])
            }
            ("push", Value::List(list), _) => {
                self.heap.lists[list].extend(arguments);
                Value::Number(self.heap.lists[list].len() as f64)
            }
            ("pop", Value::List(list), _) => self.heap.lists[list].pop().unwrap_or(Value::Undefined),
            ("fill", Value::List(list), &[value]) => {
                self.spend(self.heap.lists[list].len(), at)?;
                self.heap.lists[list].fill(value);
                this
            }
            ("slice", Value::List(list), []) => {
                self.spend(self.heap.lists[list].len(), at)?;
                self.heap.list(self.heap.lists[list].clone())
            }
            _ => self.call_library(name, arguments, at)?,
        })
    }
}
