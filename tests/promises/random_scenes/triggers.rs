//! Triggers, measures, and what else is said in formulas.

use super::draft::Draft;

pub fn triggers(draft: &mut Draft) {
    let condition = draft.one_of(&[
        r#"when: "mod(time + id, 5) < 2""#,
        r#"rate: "0.1 * contact.medium + 0.05""#,
        r#"when: "neighbour_mean(speed) > 0.1", rate: 0.2"#,
    ]);
    let actions = draft.one_of(&[
        r#"actions: [Assign({"custom.x": "uniform(0, 1) + mean(x)", "volume.strength": "5 + x"})]"#,
        r#"actions: [Become("guest"), Assign({"custom.x": "clone"})]"#,
        r#"with: "mature", actions: [Other([Die(cause: "eaten")]), Assign({"custom.x": "x + 1"})]"#,
        r#"with: "stem", with_id: "id + 1", actions: [Other([Assign({"custom.x": "x + 1"})])]"#,
        r#"with: "stem", actions: [Other([Become("mature")]), Die()]"#,
    ]);
    let divide = r#"(when: "age > 4 and generation < 2", actions: [Divide])"#;
    draft.any_kind().fields.push(format!("triggers: [({condition}, {actions}), {divide}]"));
}

pub fn at_division(draft: &mut Draft) {
    draft.parts.stem.fields.push(r#"at_division: {"custom.x": "half + x * uniform(0, 1)"}"#.into());
    draft.parts.stem.fields.push(r#"on_becoming: (keeps: ["custom.x"], draws: false)"#.into());
}

pub fn measures(draft: &mut Draft) {
    draft.parts.settings.push(r#"formulas: {"crowded": "neighbours > 3"}"#.into());
    draft.parts.settings.push(r#"measures: {"crowded": "total(crowded)", "x": "highest(x, is.stem)"}"#.into());
}

pub fn entry_at_a_rate(draft: &mut Draft) {
    let place = r#"Place(cells: [Scatter(kind: "guest", count: "poisson(beta)", or_fewer: true)])"#;
    let when = draft.one_of(&[r#"when: "mod(time, 6) > 2""#, r#"when: "cells.guest < 3", every: 2"#]);
    draft.parts.timeline.push(format!("({when}, actions: [{place}])"));
}
