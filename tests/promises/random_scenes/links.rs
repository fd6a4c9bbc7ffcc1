//! Links that form, break, and follow a setting.

use morula::prelude::*;
use morula::{Link, LinkEnd};

use super::draft::Draft;

pub fn links(draft: &mut Draft) {
    let strength = draft.number(0.1, 20.0);
    let breaks = draft.one_of(&["", "breaks_at: 6,"]);
    let entries = [
        format!(r#"(between: ["stem", "stem"], strength: {strength}, length: 4, {breaks} most: 3, activation: -20)"#),
        r#"(between: ["mature", "stem"], strength: "beta", length: 5, breaks_at: 8, activation: -5, at_start: true)"#
            .into(),
        r#"(between: ["guest", "wall"], strength: 0.1, length: 6, most: 2, activation: -30, at_start: true)"#.into(),
        r#"(between: ["stem", "guest"], internal: true, strength: 2, length: 1, activation: -10)"#.into(),
    ];
    draft.parts.settings.push(format!("links: [{}]", entries.join(", ")));
    draft.parts.outputs.push("links: 4".into());
    draft.parts.columns.extend(["links", "tension"].map(String::from));
    let setting = draft.one_of(&[
        r#"Set(path: "links.0.length", value: 3)"#,
        r#"Set(path: "links.1.between", value: ["guest", "mature"])"#,
    ]);
    draft.schedule(setting);
}

/// Every link is one entity between living cells, and the signal counts it at both.
pub fn assert_links_are_sound(simulation: &Simulation) {
    let links = simulation.links();
    let entities = simulation.try_query::<&Link>().map_or(0, |mut query| query.iter(simulation).count());
    assert_eq!(entities, links.len());
    for (id, count) in simulation.cell_ids().into_iter().zip(simulation.values("links").unwrap()) {
        assert_eq!(links.iter().filter(|link| link.cell == id || link.to == LinkEnd::Cell(id)).count() as f64, count);
    }
}
