//! Which meaning a name takes, and what is said of one that has none.

use super::*;
use crate::model::parameter::{Group, VOLUME_TARGET, custom_key};
use crate::model::units::Units;

fn rich() -> Names {
    let formulas = [("big", "volume > 2"), ("luck", "uniform(0, 1)"), ("hen", "egg + 1"), ("egg", "2 * hen")];
    Names {
        axes: 2,
        custom: ["N", "speed", "notch", "age", "s"].map(String::from).into(),
        variables: ["hormone".to_string()].into(),
        formulas: formulas.map(|(name, text)| (name.to_string(), text.to_string())).into(),
        units: Some(Units { site: 2.0, step: 30.0 }),
        ..names()
    }
}

fn lone(text: &str, context: &Context) -> Option<Variable> {
    Formula::compile_at(text, context).unwrap().lone_variable().cloned()
}

#[test]
fn the_scenes_names_come_after_the_first_signals_and_before_the_newer_ones() {
    let names = rich();
    let context = Context::new(Scope::Cell, &names, "here");
    let custom = |name| Some(Variable::Signal(Signal::Base(Group::Custom.key(custom_key(name)))));
    assert_eq!(lone("age", &context), Some(Variable::Signal(Signal::Age)));
    assert_eq!(lone("notch", &context), None);
    assert_eq!(lone("speed", &context), custom("speed"));
    assert_eq!(lone("s", &context), custom("s"));
    assert_eq!(lone("pressure", &context), Some(Variable::Signal(Signal::Pressure)));
    assert_eq!(lone("hormone", &context), Some(Variable::Signal(Signal::Variable(0))));
}

#[test]
fn only_a_cells_own_changing_parameters_are_read_as_base_values() {
    let names = rich();
    let parameters = Parameters::EffectiveBut(&[VOLUME_TARGET]);
    let context = Context { parameters, ..Context::new(Scope::Cell, &names, "here") };
    assert_eq!(lone("volume.target", &context), Some(Variable::Signal(Signal::Base(VOLUME_TARGET))));
    let of_neighbours = Formula::compile_at("neighbour_sum(volume.target)", &context).unwrap();
    assert!(of_neighbours.reads_anywhere(&|variable| *variable == Variable::Signal(Signal::Effective(VOLUME_TARGET))));
}

#[test]
fn a_number_and_its_unit_bind_between_a_product_and_a_power() {
    for (text, wanted) in [
        ("400 um^2", 100.0),
        ("1 / 2 hour", 1.0 / 240.0),
        ("10^3 nm * 4", 2.0),
        ("8 um^2 / min", 1.0),
        ("-3µm", -1.5),
        ("min(60 s, 3 min)", 2.0),
        ("2 min^-1 + 1", 2.0),
    ] {
        assert_eq!(Formula::compile(text, &rich()).map(|formula| formula.evaluate(|_| 3.0)), Ok(wanted), "{text}");
    }
    assert!(value("3 hour").unwrap_err().contains("`units"));
}

#[test]
fn each_draw_has_a_key_of_its_own_and_a_named_one_the_same_everywhere() {
    let names = rich();
    let keys = |text: &str, place: &str| {
        let formula = Formula::compile_at(text, &Context::new(Scope::Cell, &names, place)).unwrap();
        Program::new([&formula], &[]).held_variables().cloned().collect::<Vec<_>>()
    };
    assert_eq!(keys("uniform(0, 1) - uniform(0, 1)", "a").len(), 2);
    assert_ne!(keys("normal(0, 1)", "a"), keys("normal(0, 1)", "b"));
    assert_eq!(keys("luck - luck", "a"), keys("luck", "b"));
}

#[test]
fn a_mistake_points_at_its_words() {
    let names = rich();
    let in_cell = Context::new(Scope::Cell, &names, "here");
    let in_scene = Context::new(Scope::Scene, &names, "here");
    for (context, text, blamed, hint) in [
        (in_cell, "1 + volme * 2", "volme", "`volume`"),
        (in_cell, "2 * hill(N, 1) + 1", "hill(N, 1)", "three values"),
        (in_cell, "1 + hen", "hen", "defined by itself"),
        (in_cell, "half * N", "half", "at_division"),
        (in_cell, "neighbour_sum(N, big)", "neighbour_sum(N, big)", "one value"),
        (Context { place: None, ..in_cell }, "N + luck", "luck", "`noise`"),
        (in_scene, "mean(N) + big", "big", "belongs to no cell"),
        (in_scene, "neighbour_mean(N)", "neighbour_mean", "belongs to no cell"),
        (Context::new(Scope::Constants, &names, "here"), "notch * hormone", "hormone", "only use constants"),
    ] {
        let mistake = Formula::compile_at(text, &context).unwrap_err();
        assert_eq!(&text[mistake.span], blamed);
        assert!(mistake.message.contains(hint), "{text}: {}", mistake.message);
    }
}

#[test]
fn named_formulas_that_double_at_each_level_meet_the_limit() {
    let formulas = (0..40).map(|level| (format!("f{level}"), format!("f{0} + f{0}", level + 1)));
    let names = Names { formulas: formulas.chain([("f40".into(), "1".into())]).collect(), ..Names::default() };
    assert!(Formula::compile("f0", &names).unwrap_err().contains("limit"));
    assert_eq!(Formula::compile("f35", &names).unwrap().evaluate(|_| 0.0), 32.0);
}

#[test]
fn the_functions_are_the_usual_ones() {
    for (text, wanted) in [
        ("if(volume > 1, 2, ln(-1))", 2.0),
        ("if(0, 1 / 0, 5)", 5.0),
        ("hill(2, 2, 7) + hill(-1, 1, 0.5) + hill(1e300, 1e-9, 4)", 1.5),
        ("mod(-1, 3) + 10 * mod(7, 3)", 12.0),
        ("clamp(9, 0, 4) + floor(-0.5) + round(2.5) + sign(-3) + sign(0)", 5.0),
        ("log10(1000) + atan2(1, 1) * 4 / pi + cos(0) + tanh(0)", 5.0),
    ] {
        assert_eq!(value(text), Ok(wanted), "{text}");
    }
}

#[test]
fn a_program_computes_again_what_follows_from_the_varying_variables() {
    let formulas = ["volume * exp(age)", "exp(age) + 1", "volume"].map(compile);
    let program = Program::new(&formulas, &[VOLUME]);
    let mut frame = program.frame(8);
    frame.hold(2, &|_, ages| ages.fill(0.0));
    for volumes in [[2.0, 3.0], [5.0, 7.0]] {
        frame.varying_mut(0).copy_from_slice(&volumes);
        frame.run();
        assert_eq!([frame.output(0), frame.output(1), frame.output(2)], [&volumes, &[2.0; 2], &volumes]);
    }
}
