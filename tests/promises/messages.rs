//! A mistake in a formula is shown at its column, and what is valid but hardly meant gets a warning.

use morula::prelude::*;

use crate::support::*;

fn with(fields: &str) -> String {
    format!(
        "(lattice: (size: [20, 20]), temperature: 1, steps: 2, kinds: {{\"a\": (custom: {{\"n\": 0}})}},\n{fields})"
    )
}

/// The text above the first `^^^` of a message.
fn underlined(message: &str) -> String {
    let lines: Vec<&str> = message.lines().collect();
    let pair = lines.windows(2).find(|pair| pair[1].ends_with('^')).unwrap_or_else(|| panic!("{message}"));
    pair[0].chars().zip(pair[1].chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0).collect()
}

#[test]
fn a_mistake_in_a_formula_is_shown_at_its_column() {
    for (fields, blamed, place) in [
        (r#"stop: "time > 3 and celss > 1""#, "celss", "2:21"),
        (r#"stop: Some("time > 3 and age > 1")"#, "age", "2:26"),
        (r#"stop: "\u{74}ime\t>\n\x33 + bad""#, "bad", "2:29"),
        (r##"stop: r#"time > 3 + bad"#"##, "bad", "2:21"),
        ("stop: \"time > 3\r\n  and bad\"", "bad", "3:7"),
        (r#"stop: "(time > 3""#, "\"", "2:17"),
        (r#"constants: {"é": 1, "k": "é * (2 + j)"}"#, "j", "2:36"),
        (r#"fields: {"f": ()}, formulas: {"g": "f * x + bad"}"#, "bad", "2:45"),
        (r#"outputs: (columns: ["age", "2 * volum"])"#, "volum", "2:33"),
        (r#"units: (site: "1 um", step: "1 s"), stop: "1 + (time - 2 um)""#, "time - 2 um", "2:49"),
        (r#"timeline: [(at: 1, actions: [Set(path: "stop", value: "1 < tiem")])]"#, "tiem", "2:60"),
        (r#"timeline: [(at: 1, actions: [Set(path: "kinds.a.death", value: (rate: "2 * k"))])]"#, "k", "2:76"),
    ] {
        let message = Scene::from_text(&with(fields)).check().unwrap_err().to_string();
        assert!(underlined(&message) == blamed && message.contains(&format!("scene:{place}\n")), "{message}");
    }
}

#[test]
fn so_is_one_in_a_setting_with_what_its_scope_offers() {
    let desk = Desk::with(&[("s.ron", &with(r#"constants: {"first": 1, "second": 2}"#))]);
    let message = desk.expect(2, r#"check s.ron --set kinds.a.death.rate="first*rate""#);
    assert!(underlined(&message) == "rate" && message.contains("--set:1:27"), "{message}");
    assert!(message.contains("expected one of `first`, `second`"), "{message}");
    assert!(desk.expect(2, "check s.ron --set steps=2*first").contains("double quotes"));
    let message = start(&with("")).set("stop", r#""time > tmie""#).unwrap_err().to_string();
    assert_eq!(underlined(&message), "tmie");
}

#[test]
fn a_rule_that_seems_to_accumulate_gets_a_warning_that_points_to_equations() {
    let scene = |value: &str| {
        let mut scene = Scene::from_text(&with(""));
        scene.set("kinds.a.rules", format!(r#"[Formula(parameter: "custom.n", value: "{value}")]"#)).unwrap();
        scene
    };
    for value in ["custom.n + 1", "0.1 * age + n", "n - 0.1 * n + 2", "min(n + 1, 5)", "if(age > 3, n + 1, 0)"] {
        assert_eq!(scene(value).warnings().unwrap().len(), 1, "{value}");
    }
    for value in ["n", "2 * n", "1 - n", "age + 1", "n / (n + 1)", "max(n, age + 1)"] {
        assert!(scene(value).warnings().unwrap().is_empty(), "{value}");
    }
    let desk = Desk::with(&[("s.ron", scene("n + 1").text())]);
    for command in ["check s.ron", "run s.ron", "sweep s.ron"] {
        let said = desk.expect(0, command);
        assert!(["warning: ", "`equations", "s.ron:1:"].iter().all(|words| said.contains(words)), "{said}");
    }
    assert_eq!(desk.expect(0, "run s.ron --quiet"), "");
}

#[test]
fn an_interval_that_rounds_to_never_gets_a_warning() {
    let text = with(r#"units: (site: "1 um", step: "1 hour"), outputs: (cells: "10 min")"#);
    assert!(start(&text).warnings()[0].contains("`10 min` comes to 0.166667, which is rounded to 0"));
}

#[test]
fn setting_a_constant_that_nothing_uses_gets_a_warning() {
    let desk = Desk::with(&[("s.ron", &with(r#"constants: {"dose": 1}"#))]);
    assert!(desk.expect(0, "sweep s.ron --vary constants.dos=1,2").contains("a new constant, `dos`"));
    assert!(
        !desk
            .expect(0, r#"check s.ron --set constants.dose=2 --set constants.t=2 --set steps="t""#)
            .contains("warning")
    );
}

#[test]
fn forgotten_quotes_are_pointed_out() {
    for number in ["3 hour", "3hour", "2 * k", "k"] {
        let message = Scene::from_text(&with(&format!("outputs: (cells: {number})"))).check().unwrap_err().to_string();
        assert!(message.contains("quotes"), "{message}");
    }
}

#[test]
fn slips_in_equations_and_fields_get_a_warning() {
    let warnings = |settings: &[(&str, &str)]| {
        let mut scene = Scene::from_text(&with(r#"fields: {"o": (reaction: "-(o > 0.1)")}"#));
        scene.set("kinds.a.custom.Notch", 1).unwrap();
        settings.iter().for_each(|(path, value)| _ = scene.set(path, value).unwrap());
        scene.warnings().unwrap()
    };
    assert!(
        warnings(&[("kinds.a.equations", r#"{"custom.Notch": "1", "custom.notch": "1", "custom.Wnt": "1"}"#)])
            .is_empty()
    );
    for (settings, words) in [
        (&[("kinds.a.equations", r#"{"custom.notch": "1"}"#)][..], "did you mean `Notch`"),
        (&[("kinds.a.noise", r#"{"custom.Noth": 1}"#)], "did you mean `Notch`"),
        (&[("fields.o.edge", "1"), ("lattice.periodic", "[X, Y]")], "no edge is held"),
        (&[("variables.o", "1")], "hides the field"),
        (&[("fields.o.diffusion", "1e4")], "hill(o"),
    ] {
        assert!(matches!(&warnings(settings)[..], [warning] if warning.contains(words)), "{settings:?}");
    }
}

#[test]
fn sizes_that_can_have_no_effect_get_a_warning() {
    let warnings = |kind: &str| Scene::from_text(&with("")).set("kinds.a", kind).unwrap().warnings().unwrap().concat();
    let dividing =
        |growth: &str| warnings(&format!("(volume: (target: 20, strength: 5), division: (min_volume: 40), {growth})"));
    assert!(warnings("(volume: (target: 20))").contains("without a `strength`"));
    assert!(dividing("").contains("no `growth`"));
    assert!(dividing("growth: (rate: 1, limit: 25)").contains("`growth.limit`"));
    assert_eq!(dividing("growth: (rate: 1, limit: 45)"), "");
}

#[test]
fn the_habits_of_other_languages_are_pointed_out() {
    for (text, hint) in [("seed = 1", "`:`"), ("# note", "`//`"), ("seed: 1 # note", "`//`"), ("seed: 1,000", "`1000`")]
    {
        let message = Scene::from_text(&with(text)).check().unwrap_err().to_string();
        assert!(message.contains(hint), "{message}");
    }
}
