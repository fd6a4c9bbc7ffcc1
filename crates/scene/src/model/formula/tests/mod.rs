mod names;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::signal::Signal;

const VOLUME: Variable = Variable::Signal(Signal::Volume);

fn names() -> Names {
    Names {
        kinds: ["T cell".to_string()].into(),
        fields: ["oxygen".to_string()].into(),
        constants: [("notch".to_string(), 0.5)].into(),
        ..Names::default()
    }
}

fn compile(text: &str) -> Formula {
    Formula::compile(text, &names()).unwrap()
}

fn value(text: &str) -> Result<f64, String> {
    Ok(Formula::compile(text, &names())?.evaluate(|_| 3.0))
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (text, wanted) in [
        ("1 + 2 * 3", 7.0),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2^-1 * 4", 2.0),
        ("8 / 4 / 2", 1.0),
        ("1 - 2 - 3", -4.0),
        ("1e-1*10", 1.0),
        ("not 1 > 2 and 2 >= 2", 1.0),
        ("1 or 0 and 0", 1.0),
        ("1 < 2 and 3 < 2", 0.0),
        ("0 and ln(-1) > 0", 0.0),
        ("min(4, age, 5) + max(1, 2) + abs(-1) + sqrt(4) + ln(exp(0))", 8.0),
        ("notch * `cells.T cell` + neighbours.`T cell`", 4.5),
        ("neighbours.T cell", 3.0),
    ] {
        assert_eq!(value(text), Ok(wanted), "{text}");
    }
    assert!(value("0 / 0 > 1").unwrap().is_nan());
}

#[test]
fn mistakes_name_their_cause() {
    let (deep, long) = ("(".repeat(9999), "1+".repeat(9999) + "1");
    for (text, word) in [
        ("agee > 1", "`age`"),
        ("1 < age < 3", "chain"),
        ("age = 1", "=="),
        ("sqr(2)", "`sqrt`"),
        ("(1", "`)`"),
        ("", "ends"),
        ("2x", "2x"),
        (&deep, "limit"),
        (&long, "limit"),
    ] {
        assert!(value(text).unwrap_err().contains(word), "{text}");
    }
}

#[test]
fn the_longest_formula_is_no_danger_to_the_stack() {
    let formula = compile(&("volume+".repeat(999) + "1"));
    assert_eq!(formula.evaluate_rows(2, &|_, column| column.fill(2.0)), [1999.0; 2]);
    assert_eq!(formula.derivative(&VOLUME).to_string(), "999");
    assert_eq!(compile(&formula.to_string()).root, formula.root);
}

#[test]
fn each_scope_has_its_own_names() {
    let find = |scope, name: &str| Formula::compile_in(scope, name, &names()).ok()?.lone_variable().cloned();
    assert_eq!(find(Scope::Scene, "time"), Some(Variable::Signal(Signal::Time)));
    assert_eq!(find(Scope::Pair, "own.volume"), Some(VOLUME));
    assert_eq!(find(Scope::Pair, "other.volume"), Some(Variable::OfOther(Signal::Volume)));
    assert_eq!(find(Scope::Site, "volume"), Some(VOLUME));
    assert_eq!(find(Scope::Site, "y"), Some(Variable::Position(1)));
    assert_eq!(find(Scope::Site, "oxygen"), Some(Variable::Field(0)));
    for (scope, text, hint) in [
        (Scope::Scene, "volume > 1", "belongs to no cell"),
        (Scope::Cell, "1 + oxygen", "`field.oxygen`"),
        (Scope::Pair, "volume", "`other.volume`"),
        (Scope::Pair, "own.volum", "`own.volume`"),
        (Scope::Site, "oxygem * x", "`oxygen`"),
    ] {
        assert!(Formula::compile_in(scope, text, &names()).unwrap_err().contains(hint), "{text}");
    }
}

#[test]
fn a_constant_can_be_set_afterwards() {
    let mut formula = compile("notch * -notch + volume");
    formula.set_constant("notch", 2.0);
    assert_eq!(formula.evaluate(|_| 3.0), -1.0);
    assert!(formula.uses_constant("notch") && !formula.uses_constant("volume") && formula.reads(&VOLUME));
}

#[test]
fn derivatives_read_as_one_would_write_them() {
    for (text, wanted) in [
        ("notch * volume ^ 3 - age", "notch * (3 * volume ^ 2)"),
        ("exp(-volume)", "-exp(-volume)"),
        ("ln(age) + (volume > 2)", "0"),
    ] {
        assert_eq!(compile(text).derivative(&VOLUME).to_string(), wanted);
    }
}

fn formulas(operators: &'static [&str]) -> impl Strategy<Value = String> {
    let leaves = prop::sample::select(&["volume", "age", "time", "notch", "`cells.T cell`", "0", "2", "1e-7"][..]);
    leaves.prop_map(String::from).prop_recursive(4, 24, 2, move |inner| {
        let unary =
            prop::sample::select(&["-", "not ", "abs", "sqrt", "exp", "ln", "log10", "sin", "cos", "tan", "tanh"][..]);
        prop_oneof![
            1 => (unary, inner.clone()).prop_map(|(function, a)| format!("({function}({a}))")),
            3 => (prop::sample::select(operators), inner.clone(), inner).prop_map(|(operator, a, b)| match operator {
                "min" | "max" | "atan2" => format!("{operator}({a}, {b})"),
                "hill" => format!("hill({a}, {b}, volume)"),
                "clamp" => format!("clamp({a}, {b}, 1.5 * volume)"),
                "if" => format!("if(age > time, {a}, {b})"),
                _ => format!("({a} {operator} {b})"),
            }),
        ]
    })
}

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "^", "min", "max", "atan2", "hill", "clamp", "if"];
const ALL: &[&str] =
    &["+", "-", "*", "/", "^", "min", "max", "hill", "if", "and", "or", "<", "<=", ">", ">=", "==", "!="];

/// Every variable but the volume has a value of its own, the same in all rows.
fn with_volume(volume: f64) -> impl Fn(&Variable) -> f64 {
    move |variable| match variable {
        Variable::Signal(Signal::Volume) => volume,
        Variable::Signal(Signal::Age) => 1.37,
        _ => 0.83,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_formula_reads_back_as_the_same_tree(text in formulas(ALL)) {
        let formula = compile(&text);
        prop_assert_eq!(compile(&formula.to_string()).root, formula.root);
    }

    #[test]
    fn a_column_has_the_values_of_its_rows(text in formulas(ALL)) {
        let formula = compile(&text);
        let volumes = [-1.0, 0.0, 2.0, 7.5, f64::NAN];
        let read = |variable: &Variable, column: &mut [f64]| {
            column.iter_mut().zip(volumes).for_each(|(value, volume)| *value = with_volume(volume)(variable));
        };
        for (got, volume) in formula.evaluate_rows(volumes.len(), &read).into_iter().zip(volumes) {
            let wanted = formula.evaluate(with_volume(volume));
            prop_assert!(got.to_bits() == wanted.to_bits() || (got.is_nan() && wanted.is_nan()));
        }
    }
}

#[test]
fn derivatives_agree_with_difference_quotients() {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let mut compared = 0;
    for _ in 0..3000 {
        let formula = compile(&formulas(ARITHMETIC).new_tree(&mut runner).unwrap().current());
        let at = |volume: f64| formula.evaluate(with_volume(volume));
        let slope = compile(&formula.derivative(&VOLUME).text).evaluate(with_volume(1.1));
        let quotient = (at(1.1 + 1e-6) - at(1.1 - 1e-6)) / 2e-6;
        if at(1.1).abs() < 1e3 && slope.abs() < 1e3 && quotient.abs() > 1e-3 {
            assert!((slope - quotient).abs() < 1e-5 * (1.0 + quotient.abs()), "{formula}: {slope}, {quotient}");
            compared += 1;
        }
    }
    assert!(compared > 300, "{compared}");
}
