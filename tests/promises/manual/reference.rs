//! The tables that end the scene reference are made from the declared parameters and the vocabulary.

use indexmap::IndexMap;
use morula::Scene;
use morula_scene::model::formula::Scope;
use morula_scene::vocabulary::{Entry, Form, Names, Shape, Vocabulary};

use super::page::anchor;
use crate::support::in_project;

const MARKER: &str = "<!-- scripts/scene-reference writes all that follows. -->\n";
const ABOUT_PARAMETERS: &str = "Each cell has its own value of each number in its kind. \
    Rules, distributions, formulas and columns name it by this path.";

struct Reference {
    vocabulary: Vocabulary,
    /// The forms that get a table, in the order in which a reader meets them, each with the entries that hold it.
    uses: IndexMap<&'static str, Vec<String>>,
}

impl Reference {
    fn new(vocabulary: Vocabulary) -> Reference {
        let mut uses = IndexMap::from([("Scene", Vec::new())]);
        collect_uses(&vocabulary, "Scene", &mut uses);
        Reference { vocabulary, uses }
    }

    fn section(&self, name: &str) -> String {
        let form = &self.vocabulary.forms[name];
        let mut section = format!("\n### {name}\n\n");
        if !self.uses[name].is_empty() {
            section += &format!("For {}.\n\n", self.uses[name].join(", "));
        }
        section += match form.is_choice {
            true => "| One of | In its brackets | Meaning |\n|---|---|---|\n",
            false => "| Field | Type | Default | Unit | Meaning |\n|---|---|---|---|---|\n",
        };
        for entry in &form.entries {
            section += &if form.is_choice { self.variant_row(entry) } else { self.field_row(name, entry) };
        }
        section
    }

    fn variant_row(&self, entry: &Entry) -> String {
        format!("| `{}` | {} | {} |\n", entry.name, self.type_of(&entry.shape), entry.help)
    }

    fn field_row(&self, form: &str, entry: &Entry) -> String {
        let default = match &entry.default {
            _ if entry.required => "**required**",
            // A kind that leaves out a behaviour lacks it. It does not have it at its parameter's default.
            Some(_) if form == "Kind" && entry.range.is_some() => "",
            Some(default) => default,
            None => "",
        };
        let unit = entry.dimension.as_deref().unwrap_or_default();
        let mut meaning = entry.help.to_string();
        for word in form_in(&entry.shape).map_or(&[][..], |name| words(&self.vocabulary.forms[name])) {
            meaning += &format!("<br>`{}`: {}", word.name, word.help);
        }
        format!("| `{}` | {} | {default} | {unit} | {meaning} |\n", entry.name, self.type_of(&entry.shape))
    }

    fn type_of(&self, shape: &Shape) -> String {
        match shape {
            Shape::Nothing => "no brackets".into(),
            Shape::Flag => "`true` or `false`".into(),
            Shape::Text => "text".into(),
            Shape::Number | Shape::Formula(Scope::Constants) => "number".into(),
            Shape::PerAxis => "number, or one for each axis".into(),
            Shape::Any => "any".into(),
            Shape::Formula(Scope::Scene) => "formula of the scene".into(),
            Shape::Formula(Scope::Cell) => "formula of a cell".into(),
            Shape::Formula(Scope::Pair) => "formula of two cells".into(),
            Shape::Formula(Scope::Site) => "formula of a site".into(),
            Shape::Name(names) => quoted(names),
            Shape::List(item) => format!("list of {}", self.type_of(item)),
            Shape::Map(keys, value) => format!("map from {} to {}", quoted(keys), self.type_of(value)),
            Shape::Form(name) if self.uses.contains_key(name) => link(name),
            Shape::Form(_) => "word".into(),
        }
    }
}

fn collect_uses(vocabulary: &Vocabulary, holder: &str, uses: &mut IndexMap<&'static str, Vec<String>>) {
    for entry in &vocabulary.forms[holder].entries {
        let Some(name) = form_in(&entry.shape).filter(|name| words(&vocabulary.forms[name]).is_empty()) else {
            continue;
        };
        let is_new = !uses.contains_key(name);
        uses.entry(name).or_default().push(format!("`{}` in {}", entry.name, link(holder)));
        if is_new {
            collect_uses(vocabulary, name, uses);
        }
    }
}

fn form_in(shape: &Shape) -> Option<&'static str> {
    match shape {
        Shape::Form(name) => Some(name),
        Shape::List(inner) | Shape::Map(_, inner) => form_in(inner),
        _ => None,
    }
}

/// The variants of a choice between bare words, which needs no table of its own. Any other form has none.
fn words(form: &Form) -> &[Entry] {
    if form.entries.iter().all(|entry| matches!(entry.shape, Shape::Nothing)) { &form.entries } else { &[] }
}

fn quoted(names: &Names) -> String {
    let names = match names {
        Names::New(name) => std::slice::from_ref(name),
        Names::Known(names) => names,
    };
    Vec::from_iter(names.iter().map(|name| format!("`\"{name}\"`"))).join(" or ")
}

fn link(form: &str) -> String {
    format!("[{form}](#{})", anchor(form))
}

fn tables() -> String {
    let scene = Scene::from_text("");
    let reference = Reference::new(scene.vocabulary());
    let sections: String = reference.uses.keys().map(|name| reference.section(name)).collect();
    format!("\n## Parameters\n\n{ABOUT_PARAMETERS}\n\n{}\n## Every field\n{sections}", scene.parameter_table())
}

#[test]
fn the_scene_reference_has_every_field_and_parameter() {
    let path = in_project("docs/scene.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (introduction, _) = page.split_once(MARKER).unwrap();
    let wanted = [introduction, MARKER, &tables()].concat();
    if std::env::var_os("REWRITE_SCENE_REFERENCE").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == wanted, "it is out of date: run scripts/scene-reference");
}
