//! Expressions, systems, events and fields.

use super::*;
use crate::field_edges::field;

const POINT: &str = r#"<Lattice class="linear"><Size value="1, 0, 0"/></Lattice>"#;

fn of(symbol: &str, tag: &str, expression: &str) -> String {
    format!(r#"<{tag} symbol-ref="{symbol}"><Expression>{expression}</Expression></{tag}>"#)
}

fn properties(names: &[&str]) -> String {
    names.iter().map(|name| format!(r#"<Property symbol="{name}" value="0"/>"#)).collect()
}

#[test]
fn expressions_mean_what_they_do_in_muparser() {
    // With `k` and `n` they are computed during the run, from the formulas as they are written out.
    let cases = [
        ("-k^2 + 2^-1 + k^n^2", -4.0 + 0.5 + 512.0),
        ("n - (k - n) - -k * -n / (k * n)", 3.0),
        ("k &lt; n == 1 ? mod(-7, n) : 5", -1.0),
        ("rem(-7, n) + quotient(7, k) + ceil(n / k) + rint(1.2 * k)", 9.0),
        ("!(k > n) &amp;&amp; (k xor 0) || 0", 1.0),
        ("max(k, 1, n) + avg(k, n) + piecewise(1, k > n, 2, k > 0, 3)", 7.5),
        ("atan(k - 1) + acos(k - 2) + log(exponentiale^k) + twice(k + n)", 0.75 * std::f64::consts::PI + 12.0),
        ("v.abs + v.phi + α.1", 2.0 + 1.5 * std::f64::consts::PI + 0.25),
    ];
    let names = Vec::from_iter((0..cases.len()).map(|index| format!("r{index}")));
    let rules: String = names.iter().zip(cases).map(|(name, (text, _))| of(name, "Rule", text)).collect();
    let plugins = properties(&Vec::from_iter(names.iter().map(String::as_str)))
        + r#"<Property symbol="k" value="2"/><Property symbol="n" value="3"/><Constant symbol="α.1" value="1 / 4"/>
        <PropertyVector symbol="v" value="0, -2, 0"/>
        <Function symbol="twice"><Parameter symbol="k"/><Expression>2 * k</Expression></Function>"#
        + &format!(r#"<System solver="euler" time-step="1">{rules}</System>"#);
    let simulation = ended(&model(POINT, 1.0, &cells_of(&plugins, "<InitCellLattice/>")));
    for (name, (_, wanted)) in names.iter().zip(cases) {
        assert_near(simulation.values(name).unwrap()[0], wanted, 1e-9);
    }
}

#[test]
fn a_system_runs_in_its_own_time_and_a_delay_lags() {
    let plugins = properties(&["y", "seen"])
        + r#"<Property symbol="x" value="1"/><DelayProperty symbol="late" value="0" delay="0.3"/>"#
        + &of("late", "Equation", "t")
        + r#"<System solver="runge-kutta" time-step="0.04" time-scaling="4"><Constant symbol="rate" value="0.5"/>"#
        + &of("x", "DiffEqn", "-rate * x")
        + &of("y", "DiffEqn", "t")
        + r#"</System><Event><Condition>x &lt; 0.5</Condition>"#
        + &of("seen", "Rule", "seen + t")
        + "</Event>";
    let simulation = ended(&model(POINT, 1.0, &cells_of(&plugins, "<InitCellLattice/>")));
    let value = |name: &str| simulation.values(name).unwrap()[0];
    assert_eq!(simulation.clock().step(), 100);
    assert_near(value("x_"), (-2.0_f64).exp(), 1e-4);
    assert_near(value("y_"), 8.0, 1e-4);
    assert_near(value("seen"), 0.35, 1e-9);
    assert_near(value("late"), 0.7, 0.021);
}

#[test]
fn noise_spreads_with_the_root_of_the_time() {
    let system = format!(
        r#"<System solver="stochastic" time-step="0.25">{}</System>"#,
        of("w", "DiffEqn", "1 + 3 * rand_norm(0, 0.5)")
    );
    let simulation = ended(&model(SQUARE, 2.0, &cells_of(&(properties(&["w"]) + &system), "<InitCellLattice/>")));
    let variance = 1.5 * 1.5 * 2.0;
    assert_near(mean(simulation.values("w").unwrap()), 2.0, 4.0 * (variance / 400.0_f64).sqrt());
    assert_near(mean(simulation.values("(w - 2)^2").unwrap()), variance, 4.0 * variance * (2.0 / 400.0_f64).sqrt());
}

#[test]
fn global_events_set_variables_and_fields() {
    let global = format!(
        r#"<Global><Variable symbol="doses" value="0"/><Field symbol="drug" value="0"/>
        <Event trigger="when true" time-step="2"><Condition>t > 3</Condition>{}</Event>
        <Event trigger="when true" time-step="10"><Condition>space.x &lt; 5</Condition>{}</Event></Global>"#,
        of("doses", "Rule", "doses + 1"),
        of("drug", "Rule", "doses * space.y"),
    );
    let drug = field(&ended(&model(SQUARE, 10.0, &global)), "drug");
    assert_eq!([drug[2 * 20 + 4], drug[2 * 20 + 5]], [4.0 * 2.0, 0.0]);
}

#[test]
fn a_field_has_the_steady_profile_in_its_own_units_with_or_without_a_wall() {
    let lattice = r#"<Lattice class="square"><Size value="40, 3, 0"/><NodeLength value="2"/>
        <BoundaryConditions><Condition boundary="-x" type="constant"/></BoundaryConditions></Lattice>"#;
    let global = format!(
        r#"<Global><Field symbol="u" value="0"><Diffusion rate="10"/><BoundaryValue boundary="-x" value="3"/></Field>
        <System solver="euler" time-step="0.2">{}</System></Global>"#,
        of("u", "DiffEqn", "-0.1 * u")
    );
    let walled = cells_of("", "") + &cpm(r#"<Contact type1="a" type2="m" value="1"/>"#, MOORE);
    // It falls by e over 5 nodes, from 3 at one node before the first.
    for (rest, site, tolerance) in [("", 40 + 4, 0.02), (&walled, 2 * 42 + 5, 0.06)] {
        let u = field(&ended(&model(lattice, 60.0, &(global.clone() + rest))), "u");
        assert_near(u[site], 3.0 * (-1.0_f64).exp(), tolerance);
    }
}

#[test]
fn an_automaton_updates_all_its_sites_at_once() {
    let lattice = r#"<Lattice class="linear"><Size value="17, 0, 0"/></Lattice>"#;
    let global = format!(
        r#"<Global><Field symbol="s" value="space.x == 8"/><Field symbol="n" value="0"/>
        <NeighborhoodReporter><Input value="s"/><Output symbol-ref="n" mapping="sum"/></NeighborhoodReporter>
        <System solver="euler" time-step="1">{}</System></Global>"#,
        of("s", "Rule", "n == 1")
    );
    let row = ended(&model(lattice, 6.0, &global)).values("s").unwrap();
    // The odd entries of row 6 of Pascal's triangle.
    assert_eq!(Vec::from_iter((0..17).filter(|&x| row[x] == 1.0)), [2, 6, 10, 14]);
}
