//! The part of a kind that follows from the table of parameters.

use indexmap::IndexMap;

use super::Names::{Known, New};
use super::{Entry, Form, Shape, list, map};
use crate::model::behaviour::{Behaviour, Keys, Member};
use crate::model::group::{Behaviours, Group};

const OWNERS: &[&str] = &["KIND", "medium", "*"];

/// A behaviour with members becomes a form of its own name. Fields that are no parameters may be there already.
pub fn add_behaviours(forms: &mut IndexMap<&'static str, Form>, behaviours: &Behaviours) {
    let declared = || behaviours.all().map(Group::behaviour);
    forms["Kind"].entries.splice(0..0, declared().map(field));
    for behaviour in declared().filter(|behaviour| matches!(behaviour.keys, Keys::Members | Keys::Chemotaxis)) {
        let form = forms.entry(behaviour.name()).or_insert(Form { is_choice: false, entries: Vec::new() });
        form.entries.splice(0..0, behaviour.members().iter().map(member));
    }
}

fn field(behaviour: &Behaviour) -> Entry {
    let whole = |shape| Entry::new(behaviour.name(), behaviour.help(), shape);
    let numbers = |shape| parameter(behaviour.name(), &behaviour.members()[0], shape);
    let by = |keys| Entry { help: behaviour.help(), ..numbers(map(keys, Shape::Number)) };
    match behaviour.keys {
        Keys::Members => whole(Shape::Form(behaviour.name())),
        Keys::Chemotaxis => whole(map(Known(&["FIELD"]), Shape::Form(behaviour.name()))),
        Keys::Axes => whole(list(Shape::Number)),
        Keys::Single => numbers(Shape::Number),
        Keys::Owners => by(Known(OWNERS)),
        Keys::Kinds => by(Known(&["KIND"])),
        Keys::Pairs => by(Known(&["KIND/KIND"])),
        Keys::Fields => by(Known(&["FIELD"])),
        Keys::Species => by(Known(&["SPECIES"])),
        Keys::Custom => by(New("NAME")),
    }
}

/// Those of chemotaxis are declared as `FIELD.strength` or `FIELD.gaining.KIND`.
fn member(member: &Member) -> Entry {
    let name = member.name().trim_start_matches("FIELD.");
    match name.strip_suffix(".KIND") {
        Some(name) => parameter(name, member, map(Known(OWNERS), Shape::Number)),
        None => parameter(name, member, Shape::Number),
    }
}

fn parameter(name: &'static str, member: &Member, shape: Shape) -> Entry {
    let entry = Entry::new(name, member.help(), shape).default(member.spelt_default()).of(member.dimension);
    Entry { range: Some(member.range.to_string()), ..entry }
}
