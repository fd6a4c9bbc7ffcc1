//! Models of Morpheus, against its laws worked out by hand.

mod cells;
mod energies;
mod equations;

use morula::prelude::*;

use super::import;
use crate::support::*;

const SQUARE: &str = r#"<Lattice class="square"><Size symbol="size" value="20, 20, 0"/></Lattice>"#;

/// `rest` begins on line 4.
fn model(lattice: &str, stop: f64, rest: &str) -> String {
    format!(
        "<MorpheusModel version=\"4\"><Description><Title>Test</Title></Description>\n\
         <Space>{lattice}<SpaceSymbol symbol=\"space\"/></Space>\n\
         <Time><StartTime value=\"0\"/><StopTime value=\"{stop}\"/><TimeSymbol symbol=\"t\"/><RandomSeed value=\"1\"/></Time>\n\
         {rest}</MorpheusModel>"
    )
}

/// One cell type, `a`, with these plugins and initialisers.
fn cells_of(plugins: &str, initialisers: &str) -> String {
    format!(
        r#"<CellTypes><CellType name="a" class="biological">{plugins}</CellType><CellType name="m" class="medium"/></CellTypes>
        <CellPopulations><Population type="a" size="0">{initialisers}</Population></CellPopulations>"#
    )
}

fn cpm(contacts: &str, surface: &str) -> String {
    format!(
        r#"<CPM><Interaction>{contacts}</Interaction><ShapeSurface {surface}</ShapeSurface>
        <MonteCarloSampler stepper="edgelist"><MCSDuration value="1"/><MetropolisKinetics temperature="2"/>
        <Neighborhood><Order>2</Order></Neighborhood></MonteCarloSampler></CPM>"#
    )
}

const MOORE: &str = r#"scaling="norm"><Neighborhood><Order>2</Order></Neighborhood>"#;

fn shapes(repetitions: &str, displacements: &str, shape: &str) -> String {
    format!(
        r#"<InitCellObjects mode="distance"><Arrangement repetitions="{repetitions}" displacements="{displacements}">
        {shape}</Arrangement></InitCellObjects>"#
    )
}

/// At its start. All of it must carry over.
fn started(text: &str) -> Simulation {
    let (notes, simulation) = import(&[("m.xml", text)], "");
    assert!(!notes.contains("Not imported"), "{notes}");
    simulation
}

fn ended(text: &str) -> Simulation {
    let mut simulation = started(text);
    simulation.run().unwrap();
    simulation
}

#[test]
fn what_is_left_out_is_listed_with_its_line_and_takes_no_more_with_it() {
    let plugins = r#"<Property symbol="p" value="3"/><Property symbol="q" value="0"/>
        <Flagellum symbol="beat"/>
        <Equation symbol-ref="p"><Expression>2 * beat</Expression></Equation>
        <Equation symbol-ref="q"><Expression>p + 1</Expression></Equation>
        <CellDeath mood="calm"><Condition>q != 4</Condition></CellDeath>"#;
    let (notes, mut simulation) =
        import(&[("m.xml", &model(SQUARE, 2.0, &cells_of(plugins, "<InitCellLattice/>")))], "");
    for note in ["m.xml:5: <Flagellum", "m.xml:6: <Equation", "`beat` is declared by", "m.xml:8: the attribute `mood`"]
    {
        assert!(notes.contains(note), "{notes}");
    }
    simulation.run().unwrap();
    assert_eq!(simulation.cell_ids().len(), 400);
}

#[test]
fn a_fault_is_refused_with_its_line() {
    let system = |rate: &str| {
        format!(
            "<Global><Variable symbol=\"level\" value=\"1\"/><System>\n\
             <DiffEqn symbol-ref=\"level\"><Expression>{rate}</Expression></DiffEqn></System></Global>"
        )
    };
    for (lattice, rest, place, cause) in [
        (SQUARE, system("1 + * 2"), 5, "expected a number or a symbol at `* 2`"),
        (SQUARE, system("-levle"), 5, "`level`"),
        (SQUARE, system(&"(".repeat(5000)), 5, "past the limit"),
        (SQUARE, cells_of("", r#"<InitCircle mode="random" number-of-cells="1e12"/>"#), 5, "from 0 to 400"),
        (&SQUARE.replace("20, 20", "1e9, 1e9"), String::new(), 2, "past the limit"),
    ] {
        let said = Desk::with(&[("m.xml", &model(lattice, 1.0, &rest))]).expect(2, "import m.xml");
        assert!(said.contains(&format!("m.xml:{place}:")) && said.contains(cause), "{said}");
    }
}

#[test]
fn definitions_that_never_end_are_left_out() {
    let function =
        |name: &str, body: &str| format!(r#"<Function symbol="{name}"><Expression>{body}</Expression></Function>"#);
    let doubling: String = (0..30).map(|n| function(&format!("f{n}"), &format!("f{0} * f{0}", n + 1))).collect();
    for (functions, cause) in
        [(function("f0", "1 + f0"), "defined by itself"), (doubling + &function("f30", "t"), "too long")]
    {
        let global = format!(
            r#"<Global><Variable symbol="v" value="0"/>{functions}
            <System><DiffEqn symbol-ref="v"><Expression>f0</Expression></DiffEqn></System></Global>"#
        );
        let (notes, _) = import(&[("m.xml", &model(SQUARE, 1.0, &global))], "");
        assert!(notes.contains(cause), "{notes}");
    }
}
