//! Lays out the serialiser's RON for people to read and edit.
//!
//! RON's own layout breaks lines by depth alone, and writes every number with a decimal point and all its digits.

use morula_scene::model::parameter::Digits;
use morula_scene::outline::Node;
use morula_scene::syntax::{self, Scene};

const WIDTH: usize = 120;
const INDENT: &str = "    ";

/// A converted number, without the noise in its last digits.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}

/// The same, as it is written.
pub fn number(value: f64) -> String {
    Digits(rounded(value)).to_string()
}

pub fn scene_text(scene: &Scene, comment: &str) -> String {
    let ron = syntax::to_ron(scene, 0);
    let outline = Node::of(&ron).expect("the serialiser writes sound RON");
    let mut text = String::new();
    for line in comment.split(['\n', '\r']) {
        text += format!("// {line}").trim_end();
        text += "\n";
    }
    text + &laid_out(&outline, &ron, 0) + "\n"
}

/// An entry with its key. It is on one line if it fits there, or is a list without brackets within its own.
fn laid_out(node: &Node, ron: &str, depth: usize) -> String {
    let Some((bracket, _)) = node.bracket else {
        let value = &ron[node.value.clone()];
        // A seed has no decimal point, and keeps its digits.
        let decimal = value.parse().ok().filter(|_| value.contains('.'));
        return ron[node.start..node.value.start].to_string() + &decimal.map_or(value.into(), number);
    };
    let opening = &ron[node.start..=bracket];
    let closing = &ron[node.value.end - 1..node.value.end];
    let entries: Vec<String> = node.children.iter().map(|child| laid_out(child, ron, depth + 1)).collect();
    let line = [opening, &entries.join(", "), closing].concat();
    let indent = INDENT.repeat(depth);
    let fits = depth > 0 && indent.len() + line.chars().count() < WIDTH && !line.contains('\n');
    if fits || (closing == "]" && node.children.iter().all(|child| child.bracket.is_none())) {
        return line;
    }
    let lines: String = entries.iter().map(|entry| format!("{indent}{INDENT}{entry},\n")).collect();
    format!("{opening}\n{lines}{indent}{closing}")
}

#[cfg(test)]
mod tests {
    use morula_scene::model::parameter::Group;
    use morula_scene::syntax::{Kind, Lattice, Number, Seed};

    use super::*;

    #[test]
    fn numbers_are_tidied_long_entries_are_broken_and_names_stay_text() {
        let mut kind = Kind::default();
        kind.set(Group::Volume, "target", 0.1 + 0.2);
        kind.set(Group::Death, "rate", 1e-9);
        kind.set(Group::Custom, &"1.0), \"".repeat(7), 2.0);
        let scene = Scene {
            lattice: Lattice { size: Number::list(&[40.0, 30.0]), ..Lattice::default() },
            seed: Some(Seed::Literal(u64::MAX)),
            kinds: [("a".into(), kind), ("b".into(), Kind::default())].into(),
            ..Scene::default()
        };
        let wanted = r#"// A note.
(
    lattice: (size: [40, 30]),
    temperature: 0,
    steps: 0,
    seed: 18446744073709551615,
    kinds: {
        "a": (
            volume: (target: 0.3),
            death: (rate: 1e-9),
            custom: {"1.0), \"1.0), \"1.0), \"1.0), \"1.0), \"1.0), \"1.0), \"": 2},
        ),
        "b": (),
    },
)
"#;
        assert_eq!(scene_text(&scene, "A note."), wanted);
    }
}
