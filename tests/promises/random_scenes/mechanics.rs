//! Shape, temperatures, adhesion between pairs, and clusters.

use super::draft::Draft;

pub fn shape(draft: &mut Draft) {
    let shape = draft.one_of(&[
        "length: (target: 9, strength: 2)",
        "width: (target: 3, strength: 2)",
        "length: (target: 8, strength: 1), width: (target: 2, strength: 4)",
    ]);
    draft.any_kind().fields.push(shape.into());
}

pub fn own_temperature(draft: &mut Draft) {
    let temperature = draft.one_of(&["temperature: 0 /* own */", "temperature: 14"]);
    draft.any_kind().fields.push(temperature.into());
}

pub fn pair_adhesion(draft: &mut Draft) {
    let formula = draft.one_of(&["-min(own.x, other.x) / 10", "own.is.stem * other.age / (1 + time)"]);
    draft.parts.settings.push(format!(r#"pair_adhesion: "{formula}""#));
}

pub fn parts(draft: &mut Draft) {
    let internal = draft.one_of(&["", r#", internal_adhesion: {"guest": 1}"#]);
    draft.parts.stem.fields.push(format!(r#"parts: [(kind: "guest", share: 0.3)]{internal}"#));
    draft.parts.columns.push("cluster".into());
}
