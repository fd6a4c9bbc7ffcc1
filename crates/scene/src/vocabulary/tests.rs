//! Holds the vocabulary to what the reader of scenes accepts.

use std::collections::BTreeSet;

use ron::error::Error;

use super::*;
use crate::syntax::{self, Kind, SceneReader};

/// The first mistake in the beginning of a scene.
fn mistake_in(text: &str) -> Error {
    syntax::options().from_str_seed(text, SceneReader(&Behaviours::default())).unwrap_err().code
}

/// The fields or variants that the reader takes for this form, after `before`.
fn accepted(name: &str, is_choice: bool, before: &str) -> BTreeSet<&'static str> {
    let behaviours = Behaviours::default();
    match mistake_in(&format!("{before}{}", if is_choice { "Unheard," } else { "(unheard: 0" })) {
        Error::NoSuchStructField { expected, .. } | Error::NoSuchEnumVariant { expected, .. } => {
            expected.iter().copied().collect()
        }
        // These have readers of our own.
        _ if name == "Scene" => syntax::TOP_FIELDS.iter().copied().collect(),
        _ if name == "Kind" => Kind::fields(&behaviours).collect(),
        other => {
            let group = behaviours.find(name).unwrap_or_else(|| panic!("`{before}`: {other}"));
            group
                .fixed_members()
                .iter()
                .map(|member| member.name())
                .chain((name == "division").then_some("cut"))
                .collect()
        }
    }
}

struct Walk<'a> {
    vocabulary: &'a Vocabulary,
    /// The forms around the present place, since some hold themselves.
    within: Vec<&'static str>,
    seen: BTreeSet<&'static str>,
}

impl Walk<'_> {
    /// A value with only the fields that are required.
    fn sample(&self, shape: &Shape) -> String {
        match shape {
            Shape::Nothing => String::new(),
            Shape::Flag => "true".into(),
            Shape::Number | Shape::Any => "1".into(),
            Shape::PerAxis => "[1, 2]".into(),
            Shape::Text | Shape::Name(_) | Shape::Formula(_) => "\"a\"".into(),
            Shape::List(item) => format!("[{}]", self.sample(item)),
            Shape::Map(_, value) => format!("{{\"a\": {}}}", self.sample(value)),
            Shape::Form(name) => match &self.vocabulary.forms[name] {
                Form { is_choice: true, entries } => self.variant(&entries[0]),
                Form { entries, .. } => self.fields(entries.iter().filter(|entry| entry.required)),
            },
        }
    }

    fn fields<'e>(&self, entries: impl Iterator<Item = &'e Entry>) -> String {
        let fields: Vec<_> = entries.map(|entry| format!("{}: {}", entry.name, self.sample(&entry.shape))).collect();
        format!("({})", fields.join(", "))
    }

    fn variant(&self, entry: &Entry) -> String {
        match entry.shape {
            Shape::Nothing | Shape::Form(_) => format!("{}{}", entry.name, self.sample(&entry.shape)),
            _ => format!("{}({})", entry.name, self.sample(&entry.shape)),
        }
    }

    /// `before` is the text of a scene up to a value of this shape.
    fn visit(&mut self, shape: &Shape, before: &str) {
        match shape {
            Shape::List(item) => self.visit(item, &format!("{before}[")),
            Shape::Map(_, value) => self.visit(value, &format!("{before}{{\"a\": ")),
            Shape::Form(name) if !self.within.contains(name) => {
                self.seen.insert(name);
                self.within.push(name);
                self.visit_form(name, before);
                self.within.pop();
            }
            _ => {}
        }
    }

    fn visit_form(&mut self, name: &str, before: &str) {
        let Form { is_choice, entries } = &self.vocabulary.forms[name];
        let described: BTreeSet<_> = entries.iter().map(|entry| entry.name).collect();
        assert_eq!(described, accepted(name, *is_choice, before), "the vocabulary's `{name}`, and the syntax");
        for entry in entries {
            let start = match entry.shape {
                _ if !is_choice => format!("{before}({}: ", entry.name),
                Shape::Form(_) => format!("{before}{}", entry.name),
                _ => format!("{before}{}(", entry.name),
            };
            let whole = if *is_choice {
                before.to_owned() + &self.variant(entry)
            } else {
                start.clone() + &self.sample(&entry.shape)
            };
            assert!(reads_to_its_end(&whole), "`{whole}`: {}", mistake_in(&whole));
            if entry.required {
                let others = self.fields(entries.iter().filter(|other| other.required && other.name != entry.name));
                let mistake = mistake_in(&format!("{before}{others}"));
                assert!(matches!(mistake, Error::MissingStructField { field, .. } if field == entry.name), "{start}");
            }
            self.visit(&entry.shape, &start);
        }
    }
}

/// Whether nothing is wrong with the beginning of a scene but what follows it.
fn reads_to_its_end(text: &str) -> bool {
    matches!(mistake_in(&format!("{text} ?")), Error::ExpectedComma)
}

#[test]
fn every_field_and_variant_is_described_with_its_shape_and_no_other() {
    let vocabulary = Vocabulary::new(&Behaviours::default());
    let mut walk = Walk { vocabulary: &vocabulary, within: Vec::new(), seen: BTreeSet::new() };
    walk.visit(&Shape::Form("Scene"), "");
    assert_eq!(walk.seen, vocabulary.forms.keys().copied().collect());
}

#[test]
fn signals_and_functions_have_help_and_their_scopes() {
    let vocabulary = Vocabulary::new(&Behaviours::default());
    assert!(vocabulary.functions.iter().all(|function| !function.help.is_empty()));
    let scopes = |name: &str| &vocabulary.signals.iter().find(|signal| signal.name == name).unwrap().scopes;
    assert_eq!(scopes("cells.KIND"), &[Scope::Scene, Scope::Cell, Scope::Pair, Scope::Site]);
    assert_eq!(scopes("volume.target"), &[Scope::Cell, Scope::Site]);
    assert_eq!(scopes("other.NAME"), &[Scope::Pair]);
    assert_eq!(scopes("FIELD"), &[Scope::Site]);
}

/// Python knows a field by its name alone, when it decides whether a string gets quotes.
#[test]
fn a_field_that_takes_variants_shares_its_name_with_no_other_but_an_output() {
    let vocabulary = Vocabulary::new(&Behaviours::default());
    let choices = vocabulary.choice_fields();
    let others = vocabulary.fields().filter(|field| !vocabulary.takes_variants(&field.shape));
    let shared: Vec<&str> = others.map(|field| field.name).filter(|name| choices.contains(name)).collect();
    assert_eq!(shared, ["cells"]);
}
