//! The bundled scenes.

macro_rules! bundled {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../scenes/", $name, ".ron")))),*] };
}

const SCENES: &[(&str, &str)] = bundled![
    "amoeboid",
    "gliding",
    "collective",
    "microchannel",
    "epidermis",
    "sorting",
    "sorting-3d",
    "tumour",
    "niche",
    "fates-probabilities",
    "fates-weights",
    "monolayer",
    "wound",
    "sheet",
    "spheroid",
    "drug",
    "sodium-pump",
    "hypoxia",
    "vessels",
    "turing",
    "invasion",
    "chamber",
    "lateral-inhibition",
    "cell-cycle",
    "macrophage",
    "therapy",
    "elongated",
    "gaps",
    "cadherins",
];

/// The names of the bundled scenes.
pub fn examples() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|scene| scene.0)
}

/// The text of a bundled scene.
pub fn example(name: &str) -> Option<&'static str> {
    SCENES.iter().find(|scene| scene.0 == name).map(|scene| scene.1)
}
