//! What each solver makes of a field's data.

use super::*;

const FE: &str = "DiffusionSolverFE";
const FLEXIBLE: &str = "FlexibleDiffusionSolverFE";
const REACTING: &str = "ReactionDiffusionSolverFE";
const STEADY: &str = "SteadyStateDiffusionSolver2D";
const A_SECRETES: &str = r#"<SecretionData><Secretion Type="A">1</Secretion></SecretionData>"#;

/// The field after the model's 10 steps, in which no cell moves.
struct Outcome {
    notes: String,
    values: Vec<f64>,
}

impl Outcome {
    fn with(plugins: &str, solver: &str, data: &str, rest: &str) -> Outcome {
        let field = format!(r#"<DiffusionField Name="F"><DiffusionData>{data}</DiffusionData>{rest}</DiffusionField>"#);
        let held = r#"<Plugin Name="Volume"><TargetVolume>16</TargetVolume><LambdaVolume>1e6</LambdaVolume></Plugin>"#;
        let (notes, mut simulation) =
            imported("", &format!(r#"<Steppable Type="{solver}">{field}</Steppable>{plugins}{held}"#));
        simulation.run().unwrap();
        Outcome { notes, values: simulation.fields().get("F").unwrap().to_vec() }
    }

    fn of(solver: &str, data: &str, rest: &str) -> Outcome {
        Outcome::with("", solver, data, rest)
    }

    fn at(&self, x: usize, y: usize) -> f64 {
        self.values[30 * y + x]
    }

    fn total(&self) -> f64 {
        self.values.iter().sum()
    }
}

fn tag(name: &str, value: impl std::fmt::Display) -> String {
    format!("<{name}>{value}</{name}>")
}

fn starting_at(expression: &str) -> String {
    tag("InitialConcentrationExpression", expression)
}

/// CompuCell3D's explicit step on the closed lattice, with a coefficient on A's sites and one for all others.
fn explicit_step(values: &[f64], [in_a, elsewhere]: [f64; 2], decay: f64) -> Vec<f64> {
    let diffusion = |site: usize| if is_a(site) { in_a } else { elsewhere };
    let next = |site: usize| {
        let [x, y] = [site % 30, site / 30];
        let beside = [(x > 0, -1), (x < 29, 1), (y > 0, -30), (y < 19, 30)].into_iter().filter(|side| side.0);
        let others = beside.map(|side| site.wrapping_add_signed(side.1));
        let inflow = others.map(|other| (diffusion(site) + diffusion(other)) / 2.0 * (values[other] - values[site]));
        (1.0 - decay) * values[site] + inflow.sum::<f64>()
    };
    (0..600).map(next).collect()
}

fn is_a(site: usize) -> bool {
    (8..12).contains(&(site % 30)) && (8..12).contains(&(site / 30))
}

fn secrete(values: &mut [f64]) {
    (0..600).filter(|&site| is_a(site)).for_each(|site| values[site] += 1.0);
}

/// The two take different substeps, which shows at the edge of a cell that has just secreted.
fn assert_close(outcome: &Outcome, wanted: &[f64]) {
    let highest = wanted.iter().copied().fold(0.0, f64::max);
    outcome.values.iter().zip(wanted).for_each(|(&got, &wanted)| assert_near(got, wanted, 0.03 * highest));
}

#[test]
fn each_solver_reads_its_own_share_of_the_data_and_secretes_in_its_turn() {
    let data = tag("DiffusionConstant", 0.05)
        + &tag("DecayConstant", 0.05)
        + &tag("ExtraTimesPerMCS", 3)
        + &tag("DeltaT", 2)
        + &tag("DeltaX", 2)
        + r#"<DiffusionCoefficient CellType="A">0.01</DiffusionCoefficient>"#;
    let mut by_type = vec![0.0; 600];
    let mut repeated = by_type.clone();
    for _ in 0..10 {
        by_type = explicit_step(&by_type, [0.01, 0.05], 0.05);
        secrete(&mut by_type);
        secrete(&mut repeated);
        (0..4).for_each(|_| repeated = explicit_step(&repeated, [0.025; 2], 0.1));
    }
    let outcome = Outcome::of(FE, &data, A_SECRETES);
    assert_close(&outcome, &by_type);
    assert_has(&outcome.notes, "m.xml:4: <ExtraTimesPerMCS> has no effect");
    let outcome = Outcome::of(FLEXIBLE, &data, A_SECRETES);
    assert_close(&outcome, &repeated);
    assert_has(&outcome.notes, "m.xml:4: <DiffusionCoefficient> has no effect");

    let walled = tag("DiffusionConstant", 0.1) + &tag("DoNotDiffuseTo", "B");
    assert_eq!(Outcome::of(FLEXIBLE, &walled, A_SECRETES).at(12, 9), 0.0);
    assert!(Outcome::of(FE, &walled, A_SECRETES).at(12, 9) > 1.0);
}

#[test]
fn first_values_come_from_the_expression_or_else_the_file() {
    let file = tag("ConcentrationFileName", "Simulation/pulse.txt");
    let caller =
        format!(r#"<Plugin Name="PDESolverCaller"><CallPDE PDESolverName="{FLEXIBLE}" ExtraTimesPerMC="4"/></Plugin>"#);
    let pulse = Outcome::with(&caller, FLEXIBLE, &(tag("DecayConstant", 0.1) + &file), "");
    assert_has(&pulse.notes, "pulse.txt:3: a value that is not on a site");
    assert_near(pulse.at(1, 2), 7.5 * 0.9_f64.powi(50), 1e-9);

    let both = starting_at("x>4 &amp;&amp; y&lt;9 ? -x^2*log(_e) : .5e1") + &file;
    let outcome = Outcome::of(FE, &both, "");
    assert_eq!([outcome.at(5, 3), outcome.at(1, 2)], [-25.0, 5.0]);
    assert_eq!(Outcome::of(REACTING, &both, "").total(), 7.5);
    assert_has(&Outcome::of(FE, &starting_at("1/x"), "").notes, "not a finite number everywhere");
}

#[test]
fn secretions_add_up_and_uptake_has_its_limit() {
    let plugin = r#"<Plugin Name="Secretion"><Field Name="F" ExtraTimesPerMC="1"><Secretion Type="A">0.1</Secretion></Field></Plugin>"#;
    assert_near(Outcome::with(plugin, FE, "", A_SECRETES).total(), 16.0 * 10.0 * 1.2, 1e-9);
    for (source, gained) in [
        (r#"<Secretion Type="A">1</Secretion><Secretion Type="A">5</Secretion>"#, 160.0),
        (r#"<Secretion Type="Medium">-1</Secretion>"#, -5680.0),
        (r#"<SecretionOnContact Type="A" SecreteOnContactWith="B">2</SecretionOnContact>"#, 80.0),
        (r#"<ConstantConcentration Type="B">3</ConstantConcentration>"#, 32.0),
        (r#"<Uptake Type="A" RelativeUptakeRate="0.5"/>"#, 0.0),
        (r#"<Uptake Type="A" RelativeUptakeRate="0.5" MaxUptake="0.01"/>"#, -1.6),
    ] {
        assert_near(Outcome::of(FE, &starting_at("1"), &tag("SecretionData", source)).total(), 600.0 + gained, 1e-6);
    }
}

#[test]
fn a_reaction_knows_the_type_and_the_place() {
    let data = tag("DecayConstant", 1e-9) + &tag("AdditionalTerm", "CellType - 0.1*x");
    let outcome = Outcome::of(REACTING, &data, "");
    for (x, wanted) in [(5, -5.0), (8, 2.0), (12, 8.0)] {
        assert_near(outcome.at(x, 9), wanted, 1e-6);
    }
    assert_eq!(Outcome::of(FE, &data, "").total(), 0.0);
}

#[test]
fn an_edge_without_a_condition_is_periodic() {
    let conditions =
        |sides: &str| format!(r#"<BoundaryConditions><Plane Axis="X">{sides}</Plane></BoundaryConditions>"#);
    let slopes =
        r#"<ConstantDerivative PlanePosition="Min" Value="-2"/><ConstantDerivative PlanePosition="Max" Value="1"/>"#;
    let outcome = Outcome::of(FE, &(tag("DiffusionConstant", 0.1) + &starting_at("y")), &conditions(slopes));
    assert_near(outcome.total(), 600.0 * 9.5 + 10.0 * 20.0 * 0.1 * 3.0, 1e-9);
    assert!(outcome.at(15, 0) > 5.0);
    assert_has(&outcome.notes, "periodic along each axis that has no condition");

    let mixed = r#"<ConstantValue PlanePosition="Min" Value="1"/><ConstantDerivative PlanePosition="Max" Value="2"/>"#;
    let line = Outcome::of(STEADY, &tag("DiffusionConstant", 3), &conditions(mixed));
    assert_near(line.at(20, 5), 43.0, 0.43);

    // Its 30 sites span a length of 30 from the first to the last, so each secretes for more than a unit of area.
    let steady = Outcome::of(STEADY, &(tag("DiffusionConstant", 1) + &tag("DecayConstant", 0.01)), A_SECRETES);
    assert_near(steady.total() / 600.0, 16.0 / (29.0 * 19.0) / 0.01, 0.01);
    assert_near(steady.at(29, 9), steady.at(20, 9), 0.01);
}

#[test]
fn a_steady_field_balances_secretion_and_uptake() {
    let sources = r#"<Secretion Type="A">1</Secretion><Uptake Type="B" RelativeUptakeRate="0.5" MaxUptake="9"/>"#;
    let outcome = Outcome::of(STEADY, &tag("DiffusionConstant", 2), &tag("SecretionData", sources));
    assert_near(mean((0..16).map(|site| outcome.at(12 + site % 4, 8 + site / 4))), 2.0, 0.02);
}

#[test]
fn a_kernel_spreads_as_far_as_its_shells_reach() {
    // With one shell, each of four neighbours weighs exp(-1 / 4 D) of the site itself.
    let weight = (-1.0 / 40.0_f64).exp();
    let data = tag("DiffusionConstant", 10) + &starting_at("(x==15)*(y==10)");
    let outcome = Outcome::of("KernelDiffusionSolver", &data, &tag("Kernel", 1));
    let variance: f64 = (0..600).map(|site| outcome.values[site] * ((site % 30) as f64 - 15.0).powi(2)).sum();
    assert_near(variance, 10.0 * 2.0 * weight / (1.0 + 4.0 * weight), 1e-3);
}
