//! Differential equations of cells and of the scene.

use super::draft::Draft;

pub fn equations(draft: &mut Draft) {
    let equations = draft.one_of(&[
        r#"equations: {"custom.y": "hill(neighbour_mean(y), 0.5, 2) + contact_sum(x) / 50 - y"}"#,
        r#"equations: {"custom.y": "1e5 * (sin(time + id) - y)", "custom.z": "y - z^3"}, noise: {"custom.z": 0.3}"#,
        r#"equations: {"volume.strength": "0.3 * (6 + free_surface - volume.strength)", "act.max": "cos(time)"}"#,
    ]);
    draft.any_kind().fields.push(equations.into());
}

pub fn variables(draft: &mut Draft) {
    draft.parts.settings.push(r#"variables: {"alarm": 1}, equations: {"alarm": "mean(speed) - alarm"}"#.into());
    draft.parts.settings.push(r#"noise: {"alarm": "0.1 * beta"}"#.into());
    draft.parts.columns.push("alarm".into());
    let action = draft.one_of(&[r#"Set(path: "variables.alarm", value: 3)"#, r#"Assign({"alarm": "alarm + cells"})"#]);
    draft.schedule(action);
}
