//! An SBML model runs in each cell of its kind, and what cannot be taken is refused by name and line.

use morula::prelude::*;

use crate::equations::{first, still};
use crate::support::{Desk, assert_near, rows};

/// MathML from prefix notation, such as `(times k (power S 2))`. `call` applies a function of the model.
fn math(text: &str) -> String {
    let spaced = text.replace('(', "( ").replace(')', " )");
    let mut tokens = spaced.split_whitespace();
    let mut open = Vec::new();
    let mut xml = String::new();
    while let Some(token) = tokens.next() {
        xml += &match token {
            "(" => {
                let operator = tokens.next().unwrap();
                let wraps =
                    ["piecewise", "piece", "otherwise", "lambda", "bvar", "degree", "logbase"].contains(&operator);
                open.push(if wraps { operator } else { "apply" });
                match operator {
                    _ if wraps => format!("<{operator}>"),
                    "call" => "<apply>".into(),
                    _ => format!("<apply><{operator}/>"),
                }
            }
            ")" => format!("</{}>", open.pop().unwrap()),
            "time" | "delay" => {
                format!(r#"<csymbol definitionURL="http://www.sbml.org/sbml/symbols/{token}">t</csymbol>"#)
            }
            _ if token.parse::<f64>().is_ok() => format!("<cn> {token} </cn>"),
            _ => format!("<ci> {token} </ci>"),
        };
    }
    format!(r#"<math xmlns="http://www.w3.org/1998/Math/MathML">{xml}</math>"#)
}

/// A file whose model begins on line 3. What stands in `{...}` goes through [`math`].
fn sbml(model: &str) -> String {
    let parts = model.split(['{', '}']).enumerate();
    let model: String = parts.map(|(index, part)| if index % 2 == 1 { math(part) } else { part.into() }).collect();
    let root = r#"<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1">"#;
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{root}<model>\n{model}\n</model></sbml>\n")
}

/// `S` turns into two `P` at the rate `k * S`, in a compartment of size 2.
const DECAY: &str = r#"
    <listOfFunctionDefinitions><functionDefinition id="product">{(lambda (bvar k) (bvar b) (times k b))}</functionDefinition></listOfFunctionDefinitions>
    <listOfCompartments><compartment id="medium" size="2"/></listOfCompartments>
    <listOfSpecies>
        <species id="S" compartment="medium" initialAmount="6"/>
        <species id="P" compartment="medium" initialConcentration="0.5" hasOnlySubstanceUnits="true"/>
        <species id="B" compartment="medium" initialConcentration="4" boundaryCondition="true"/>
    </listOfSpecies>
    <listOfParameters><parameter id="k" value="0.5"/><parameter id="one" value="7"/><parameter id="half_life"/><parameter id="all"/></listOfParameters>
    <listOfInitialAssignments><initialAssignment symbol="half_life">{(divide (ln 2) k)}</initialAssignment></listOfInitialAssignments>
    <listOfRules><assignmentRule variable="all">{(plus (times 2 S medium) P)}</assignmentRule></listOfRules>
    <listOfReactions><reaction id="r">
        <listOfReactants><speciesReference species="S"/><speciesReference species="B"/></listOfReactants>
        <listOfProducts><speciesReference species="P" stoichiometry="2"/></listOfProducts>
        <kineticLaw>{(times medium one (call product S k))}<listOfLocalParameters><localParameter id="one" value="1"/></listOfLocalParameters></kineticLaw>
    </reaction></listOfReactions>"#;

/// A scene of four cells with this model, for steps of 0.1.
fn scene(desk: &Desk, file: &str, steps: u32, kind: &str) -> Scene {
    desk.write("model.xml", file);
    desk.write("scene.ron", still(4, steps, &format!(r#"sbml: (path: "model.xml", time_per_step: 0.1), {kind}"#), ""));
    Scene::load(desk.path("scene.ron")).unwrap()
}

fn run(model: &str, steps: u32, kind: &str) -> Simulation {
    let mut simulation = Simulation::new(&scene(&Desk::with(&[]), &sbml(model), steps, kind)).unwrap();
    simulation.run().unwrap();
    simulation
}

#[track_caller]
fn assert_values(simulation: &Simulation, wanted: &[(&str, f64)]) {
    for &(name, value) in wanted {
        assert_near(first(simulation, &format!("custom.{name}")), value, 1e-5 * value.abs());
    }
}

#[test]
fn each_symbol_has_the_value_that_it_has_in_the_models_maths() {
    assert_values(&run(DECAY, 0, ""), &[("S", 3.0), ("P", 1.0), ("all", 13.0), ("half_life", 4.0_f64.ln())]);
    let left = (-1.0_f64).exp();
    let wanted = [("S", 3.0 * left), ("P", 13.0 - 12.0 * left), ("B", 4.0), ("all", 13.0), ("one", 7.0)];
    assert_values(&run(DECAY, 20, ""), &wanted);

    let level_2 = sbml(&DECAY.replace("LocalParameters", "Parameters").replace("localParameter", "parameter"))
        .replace("level3/version1/core", "level2/version4")
        .replace(r#"level="3""#, r#"level="2""#);
    let as_windows_saves_it = format!("\u{feff}{}", level_2.replace('\n', "\r\n"));
    let mut simulation = Simulation::new(&scene(&Desk::with(&[]), &as_windows_saves_it, 20, "")).unwrap();
    simulation.run().unwrap();
    assert_values(&simulation, &wanted);
}

#[test]
fn written_and_drawn_values_replace_the_first_ones_and_rules_and_equations_reach_the_model() {
    assert_values(&run(DECAY, 0, r#"custom: {"medium": 3, "half_life": 9}"#), &[("S", 2.0), ("half_life", 9.0)]);
    let drawn =
        run(DECAY, 10, r#"custom: {"S": 1}, distributions: [(parameter: "custom.k", law: Uniform(min: 1, max: 2))]"#);
    for formula in ["half_life * k / ln(2)", "S / exp(-k)"] {
        drawn.values(formula).unwrap().into_iter().for_each(|ratio| assert_near(ratio, 1.0, 1e-5));
    }
    assert_values(
        &run(DECAY, 10, r#"rules: [Formula(parameter: "custom.k", value: "4 * k")]"#),
        &[("S", 3.0 * (-2.0_f64).exp())],
    );
    // With k = 0.5 + t, and `all` at 13 throughout.
    let coupled = run(DECAY, 10, r#"equations: {"custom.k": "0.1", "custom.sum": "all"}"#);
    assert_values(&coupled, &[("S", 3.0 * (-1.0_f64).exp()), ("sum", 130.0)]);

    let mut running = run(DECAY, 10, "");
    running.set("kinds.c.custom.k", 1.5).unwrap();
    running.set("kinds.c.sbml.time_per_step", 0.2).unwrap();
    running.advance(5).unwrap();
    assert_values(&running, &[("S", 3.0 * (-2.0_f64).exp()), ("half_life", 4.0_f64.ln())]);
}

#[test]
fn a_compartment_that_changes_keeps_its_amounts() {
    let model = |rule: &str| DECAY.replace("<listOfRules>", &format!("<listOfRules>{rule}"));
    let amount = 6.0 * (-1.0_f64).exp();
    for rule in [
        r#"<rateRule variable="medium">{time}</rateRule>"#,
        r#"<assignmentRule variable="medium">{(piecewise (piece 2 (lt time 0.55)) (otherwise 4))}</assignmentRule>"#,
    ] {
        assert_values(&run(&model(rule), 20, ""), &[("medium", 4.0), ("S", amount / 4.0), ("B", 2.0), ("all", 13.0)]);
    }
}

#[test]
fn mathml_has_its_meaning() {
    for (formula, wanted) in [
        ("(root (degree 3) 27)", 3.0),
        ("(log (logbase 2) 32)", 5.0),
        ("(plus (log 1000) (root 16) (minus 1) (plus) (times))", 7.0),
        ("(plus (factorial 4) (ceiling 0.2) (floor -0.2) (quotient -7 2) (rem -7 2))", 20.0),
        ("(plus (lt 1 2 3) (lt 1 3 2) (xor 1 1 1) (and 1 0) (implies 0 0) (max 1 5 2))", 8.0),
        ("(plus (arcsec (sec 0.5)) (arccoth (coth 0.5)) (arcsinh (sinh 2)) (arccot (cot 1)))", 4.0),
    ] {
        let model = format!(
            r#"<listOfParameters><parameter id="p"/></listOfParameters>
            <listOfRules><assignmentRule variable="p">{{{formula}}}</assignmentRule></listOfRules>"#
        );
        assert_values(&run(&model, 1, ""), &[("p", wanted)]);
    }
}

/// A model of the parameters `a`, which rises by 1 in a unit of time, and `b` and `c`.
fn with_events(events: &[(&str, &str, &str)]) -> String {
    let event = |(trigger, more, assignment): &(&str, &str, &str)| {
        let (variable, value) = assignment.split_once(" = ").unwrap();
        let assignment = format!(r#"<eventAssignment variable="{variable}">{{{value}}}</eventAssignment>"#);
        format!(
            "<event><trigger {trigger}</trigger>{more}<listOfEventAssignments>{assignment}</listOfEventAssignments></event>"
        )
    };
    format!(
        r#"<listOfParameters><parameter id="a" value="0"/><parameter id="b" value="0"/><parameter id="c" value="1"/></listOfParameters>
        <listOfRules><rateRule variable="a">{{1}}</rateRule></listOfRules><listOfEvents>{}</listOfEvents>"#,
        events.iter().map(event).collect::<String>()
    )
}

#[test]
fn events_happen_at_the_end_of_the_step_in_which_their_trigger_turns_true() {
    let sawtooth = with_events(&[(">{(gt a 0.25)}", "", "a = 0"), (">{(gt a 0.25)}", "", "b = (plus b a)")]);
    assert_values(&run(&sawtooth, 10, ""), &[("a", 0.1), ("b", 0.9)]);

    let once = with_events(&[(">{(gt time 0.3)}", "", "b = (plus b time)"), (">{(gt b 0)}", "", "c = (times c 2)")]);
    let mut simulation = run(&once, 5, "");
    simulation = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    simulation.advance(5).unwrap();
    assert_values(&simulation, &[("b", 0.4), ("c", 2.0)]);

    let at_start = with_events(&[(r#"initialValue="false">{(geq a 0)}"#, "", "b = 5"), (">{(geq a 0)}", "", "c = 5")]);
    assert_values(&run(&at_start, 0, ""), &[("b", 5.0), ("c", 1.0)]);

    let rivals = with_events(&[
        (r#"persistent="false">{(gt (times a c) 0.05)}"#, "<priority>{1}</priority>", "b = 5"),
        (">{(gt a 0.05)}", "<priority>{2}</priority>", "c = 0"),
    ]);
    assert_values(&run(&rivals, 3, ""), &[("b", 0.0), ("c", 0.0)]);

    let endless = with_events(&[(">{(gt (times a c) 0)}", "", "c = -1"), (">{(lt c 0)}", "", "c = 1")]);
    let mut simulation = Simulation::new(&scene(&Desk::with(&[]), &sbml(&endless), 3, "")).unwrap();
    assert!(simulation.run().unwrap_err().to_string().contains("set each other off without end"));
}

#[test]
fn what_cannot_be_taken_is_refused_with_its_element_and_line() {
    let desk = Desk::with(&[]);
    let changed = |from: &str, to: &str| sbml(&DECAY.replace(from, to));
    let with_rule = |rule: &str| changed("<listOfRules>", &format!("<listOfRules>{rule}"));
    let package = r#"<sbml xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1" comp:required="true""#;
    let doubling = (0..30).map(|n| {
        let next = if n == 29 { "plus".into() } else { format!("call f{}", n + 1) };
        format!(
            r#"<functionDefinition id="f{n}">{{(lambda (bvar x) (plus ({next} x) ({next} x)))}}</functionDefinition>"#
        )
    });
    let huge =
        DECAY.replace("</listOfFunctionDefinitions>", &(doubling.collect::<String>() + "</listOfFunctionDefinitions>"));
    for (file, line, wanted) in [
        (with_rule("<algebraicRule>{k}</algebraicRule>"), 13, "<algebraicRule> is not supported"),
        (with_rule(r#"<rateRule variable="k">{(call delay k 1)}</rateRule>"#), 13, "`delay` is not supported"),
        (with_rule(r#"<rateRule variable="k">{(diff k)}</rateRule>"#), 13, "<diff> is not supported"),
        (with_rule(r#"<rateRule variable="k">{(divide 1)}</rateRule>"#), 13, "<divide> cannot take 1 values"),
        (with_rule(r#"<rateRule variable="k">{half_lif}</rateRule>"#), 13, "did you mean `half_life`?"),
        (with_rule(r#"<rateRule variable="S">{1}</rateRule>"#), 15, "needs `boundaryCondition`"),
        (with_rule(r#"<assignmentRule variable="k">{half_life}</assignmentRule>"#), 11, "defined by itself"),
        (
            changed("<listOfRules>", "<listOfConstraints><constraint/></listOfConstraints><listOfRules>"),
            13,
            "<constraint>",
        ),
        (changed(r#"id="r""#, r#"id="r" fast="true""#), 14, "`fast`"),
        (changed(r#"id="k" value="0.5""#, r#"id="k""#), 11, "`k` has no first value"),
        (changed(r#"id="one" value="7""#, r#"id="k""#), 11, "used twice"),
        (changed(r#"size="2""#, r#"size="2,5""#), 5, "`2,5` is not a number"),
        (changed("(times k b)", "(call product k b)"), 4, "defined by itself"),
        (sbml(&huge.replace("(ln 2)", "(call f0 k)")), 4, "past the limit"),
        (changed("</listOfSpecies>", ""), 19, "not well-formed"),
        (sbml(&with_events(&[(">{(gt a 1)}", "<delay>{2}</delay>", "b = 1")])), 4, "<delay> is not supported"),
        (sbml(DECAY).replace(r#"level="3""#, r#"level="1""#), 2, "level 1"),
        (
            changed("<listOfRules>", "<comp:listOfSubmodels/><listOfRules>").replace("<sbml", package),
            13,
            "package `comp`",
        ),
    ] {
        let mistake = scene(&desk, &file, 1, "").check().unwrap_err().to_string();
        assert!(mistake.contains(wanted) && mistake.contains(&format!("model.xml:{line}:")), "{mistake}");
    }
    for (kind, wanted) in [
        (r#"equations: {"custom.S": "1"}"#, "has an equation in the SBML model already"),
        (r#"noise: {"custom.all": 1}"#, "has an assignment rule"),
        (r#"custom: {"k": 0}"#, "`custom.half_life` starts at inf"),
    ] {
        let mistake = scene(&desk, &sbml(DECAY), 1, kind).check().unwrap_err().to_string();
        assert!(mistake.contains(wanted), "{mistake}");
    }
}

#[test]
fn an_imported_model_runs_and_travels_with_its_run() {
    let desk = Desk::with(&[("files/decay.xml", &sbml(DECAY))]);
    desk.expect(0, "import files/decay.xml --step-time 0.2");
    desk.expect(0, "run decay.ron --out run --set steps=5 --set outputs.checkpoint=5");
    for file in ["files/decay.xml", "decay-model.xml"] {
        std::fs::remove_file(desk.path(file)).unwrap();
    }
    desk.expect(0, "resume run/checkpoint.bin --set steps=10");
    desk.expect(0, "run run/scene.ron --out again");
    assert_eq!(desk.read("run/cells.csv"), desk.read("again/cells.csv"));
    assert_near(rows(&desk.read("run/cells.csv"))[10]["custom.S"].parse().unwrap(), 3.0 * (-1.0_f64).exp(), 1e-5);
}

#[test]
fn assignment_rules_follow_what_a_trigger_or_a_host_sets() {
    let mut simulation =
        run(DECAY, 2, r#"triggers: [(when: "time == 2", actions: [Assign({"custom.S": 0, "custom.P": 5})])]"#);
    assert_values(&simulation, &[("all", 5.0)]);
    simulation.set_parameter("custom.S", [(1, 1.0)]).unwrap();
    assert_values(&simulation, &[("all", 9.0)]);
}
