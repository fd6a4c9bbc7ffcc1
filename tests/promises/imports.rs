//! Other tools' models keep their meaning, and whatever does not carry over is listed with its line.

use morula::prelude::*;

use crate::support::*;

pub const ARTISTOO: (&str, &str) = (
    "model.js",
    "// Two kinds {\nlet config = {\n  field_size: [60, 50],\n  conf: { torus: [true, false], T: 12, J: [[NaN, 8, 6], [8, 3, 9], [6, 9, 4]],\n    \
     V: [0, 30, 20], LAMBDA_V: [0, 5, 5], MAX_ACT: [0, 10, 0], LAMBDA_ACT: [0, 80, 0], ACT_MEAN: 'arithmetic',\n    LAMBDA_CH: [0, 1, 0] },\n  \
     simsettings: { NRCELLS: [70, 30], RUNTIME: 40, CELLCOLOR: ['AA0000', '00AA00'] },\n}\nnew CPM.Simulation(config).run()\n",
);

pub const COMPUCELL: [(&str, &str); 2] = [
    (
        "Simulation/model.xml",
        r#"<CompuCell3D><Potts><Dimensions x="100" y="1" z="100"/><Steps>30</Steps><Temperature>10</Temperature><NeighborOrder>2</NeighborOrder></Potts>
<Plugin Name="Volume"><TargetVolume>25</TargetVolume><LambdaVolume>2</LambdaVolume></Plugin>
<Plugin Name="Contact"><Energy Type1="Medium" Type2="Pale">9</Energy><Depth>2</Depth></Plugin>
<Plugin Name="CellType"><CellType TypeId="0" TypeName="Medium"/><CellType TypeId="1" TypeName="Pale"/><CellType TypeId="2" TypeName="Rock" Freeze=""/></Plugin>
<Plugin Name="FocalPointPlasticity"/>
<Plugin Name="Chemotaxis"><ChemicalField Name="F"><ChemotaxisByType Type="Pale" Lambda="30"/></ChemicalField></Plugin>
<Steppable Type="DiffusionSolverFE"><DiffusionField Name="F"><DiffusionData><GlobalDiffusionConstant>0.3</GlobalDiffusionConstant></DiffusionData>
<SecretionData><Secretion Type="Rock">2</Secretion></SecretionData></DiffusionField></Steppable>
<Steppable Type="BlobInitializer"><Region><Center x="50" y="0" z="50"/><Radius>40</Radius><Width>5</Width><Types>Pale</Types></Region></Steppable>
<Steppable Type="UniformInitializer"><Region><BoxMin x="90" y="0" z="0"/><BoxMax x="100" y="1" z="3"/><Width>4</Width><Types>Pale</Types></Region></Steppable>
<Steppable Type="PIFInitializer"><PIFName>Simulation/rock.piff</PIFName></Steppable></CompuCell3D>"#,
    ),
    ("Simulation/rock.piff", "0 Rock 0 2 0 0 96 99\n"),
];

pub const PHYSICELL: [(&str, &str); 3] = [
    (
        "config/settings.xml",
        r#"<PhysiCell_settings><domain><x_min>-100</x_min><x_max>100</x_max><y_min>-100</y_min><y_max>100</y_max><use_2D>True</use_2D></domain>
<overall><max_time>600</max_time></overall><options><random_seed>0</random_seed><asymmetric_division_mode>weights</asymmetric_division_mode></options>
<microenvironment_setup><variable name="air"><physical_parameter_set><diffusion_coefficient>50</diffusion_coefficient></physical_parameter_set></variable></microenvironment_setup>
<cell_definitions><cell_definition name="root" ID="0"><phenotype><cycle code="5"><phase_durations><duration index="0" fixed_duration="true">100</duration></phase_durations>
<standard_asymmetric_division enabled="true"><asymmetric_division_probability name="leaf and twig">3</asymmetric_division_probability></standard_asymmetric_division></cycle>
<mechanics/></phenotype></cell_definition>
<cell_definition name="leaf and twig" ID="1"><phenotype><cycle code="5"><phase_transition_rates><rate start_index="0">0</rate></phase_transition_rates></cycle></phenotype>
<initial_parameter_distributions><distribution><type>uniform</type><behavior>apoptosis</behavior><min>1e-9</min><max>1e-9</max></distribution></initial_parameter_distributions></cell_definition></cell_definitions>
<initial_conditions><cell_positions type="csv" enabled="true"><folder>./config</folder><filename>cells.csv</filename></cell_positions></initial_conditions>
<cell_rules><rulesets><ruleset enabled="true"><folder>./config</folder><filename>rules.csv</filename></ruleset></rulesets></cell_rules></PhysiCell_settings>"#,
    ),
    (
        "config/rules.csv",
        "// rules\nroot,time,increases,extended asymmetric division to leaf and twig and root,9,100,4,0\nroot,pressure,decreases,cycle entry,0,1,4,0\n",
    ),
    ("config/cells.csv", "-50,0,0,0.000e+00\n900,0,0,1\n"),
];

/// The notes, and the scene at its start.
fn import(files: &[(&str, &str)], arguments: &str) -> (String, Simulation) {
    let desk = Desk::with(files);
    let notes = desk.expect(0, &format!("import {} --out new/s.ron {arguments}", files[0].0));
    assert!(notes.lines().filter(|line| !line.starts_with("wrote")).all(|line| desk.read("new/s.ron").contains(line)));
    (notes, Simulation::load(desk.path("new/s.ron")).unwrap())
}

#[test]
fn compucell3d() {
    let (notes, mut simulation) = import(&COMPUCELL, "");
    assert!(notes.contains("model.xml:5: <Plugin Name=\"FocalPointPlasticity\">"), "{notes}");
    assert_eq!(simulation.values("volume").unwrap()[192..], [25.0, 16.0, 16.0, 8.0, 12.0]);
    assert!(simulation.scene().text().contains("(copy: 2, contact: 3, perimeter: 1)"));
    simulation.run().unwrap();
    assert_near(simulation.fields().get("F").unwrap().iter().sum(), 12.0 * 2.0 * 30.0, 1e-6);
    let hexagonal =
        Desk::with(&[("m.xml", &COMPUCELL[0].1.replace("<Steps>", "<LatticeType>Hexagonal</LatticeType><Steps>"))]);
    assert!(hexagonal.expect(2, "import m.xml").contains("hexagonal"));
}

#[test]
fn a_project_lists_its_python() {
    let project = (
        "p.cc3d",
        "<Simulation>\n<XMLScript>Simulation/model.xml</XMLScript>\n<PythonScript>run.py</PythonScript></Simulation>",
    );
    assert!(import(&[project, COMPUCELL[0], COMPUCELL[1]], "").0.contains("p.cc3d:3: <PythonScript>run.py"));
}

#[test]
fn physicell() {
    let (notes, mut simulation) = import(&PHYSICELL, "--site-size 2 --step-time 2");
    assert!(
        ["settings.xml:6: <mechanics>", "rules.csv:3: a rule on `cycle entry`", "cells.csv:2: a cell outside"]
            .iter()
            .all(|note| notes.contains(note)),
        "{notes}"
    );
    assert!(
        simulation.scene().text().contains("(diffusion: 25)") && simulation.scene().text().contains("half_max: 50,")
    );
    assert_near(centres(&simulation)[0][0], 24.5, 0.3);
    simulation.run().unwrap();
    assert_eq!(simulation.values("death.rate").unwrap(), [0.0, 2e-9, 2e-9, 2e-9, 2e-9, 2e-9, 2e-9]);
}

#[test]
fn artistoo() {
    let (notes, mut simulation) = import(&[ARTISTOO], "");
    assert!(notes.contains("model.js:6: `LAMBDA_CH`") && notes.contains("model.js:9: the code"), "{notes}");
    assert_eq!(
        simulation.select(None, Some("act.max == 10 and adhesion.kind2 == 9 and volume.target == 30")).unwrap().len(),
        70
    );
    simulation.run().unwrap();
    assert_eq!((simulation.cell_ids().len(), simulation.clock().step()), (100, 40));
}

#[test]
fn an_artistoo_configuration_may_hold_arithmetic_and_code_and_lie_in_a_page() {
    let page = r#"<html><p>Don't {worry}</p><script src="a.js"></script><script>
let side = 20, STICKY = 2 * 3; // it's "plain"
class Big extends CPM.Cell {}
let config = { field_size: [2 * side, Math.sqrt(900)], conf: { T: 1, T: 10 / 4, CELLS: ["a,b", Big],
  J: [[0, STICKY], [STICKY, -(1 + 1)]], V: [0, 9], LAMBDA_V: [0, 5], pick: (a, b) => { return [a, b] } },
  simsettings: { NRCELLS: [2, 0], RUNTIME: "Inf" } }
function initializeGrid() { sim.C.add(new CPM.BorderConstraint({})) }
</script></html>"#;
    let (notes, simulation) = import(&[("m.html", page)], "");
    for note in [
        "3: the class `Big`",
        "4: `CELLS`",
        "5: `pick`",
        "7: the function `initializeGrid`",
        "7: the code's `BorderConstraint`",
    ] {
        assert!(notes.contains(&format!("m.html:{note}")), "{notes}");
    }
    assert!(simulation.lattice().size() == [40, 30, 1] && simulation.scene().text().contains("temperature: 2.5"));
    assert_eq!(simulation.values("10 * adhesion.medium + adhesion.kind1").unwrap(), [58.0; 2]);
    let unknown = Desk::with(&[("m.html", &page.replace("[0, 9]", "[0, size()]"))]);
    assert!(unknown.expect(2, "import m.html").contains("m.html:5:"));
}

fn compucell_field(potts: &str, solver: &str, data: &str, rest: &str) -> (String, Simulation) {
    let model = format!(
        r#"<CompuCell3D><!-- -- -->
<Potts><Dimensions x="9" y="4" z="1"/><Steps>3</Steps><Temperature>1</Temperature><Flip2DimRatio>0</Flip2DimRatio>{potts}</Potts>
<Plugin Name="CellType"><CellType TypeId="0" TypeName="Medium"/><CellType TypeId="1" TypeName="A"/></Plugin>
<Plugin Name="PDESolverCaller"><CallPDE PDESolverName="FlexibleDiffusionSolverFE" ExtraTimesPerMC="4"/></Plugin>
<Steppable Type="UniformInitializer"><Region><BoxMin x="8" y="0" z="0"/><BoxMax x="9" y="4" z="1"/><Types>A</Types></Region></Steppable>
<Steppable Type="{solver}"><DiffusionField><DiffusionData><FieldName>F</FieldName>{data}</DiffusionData>{rest}</DiffusionField></Steppable>
</CompuCell3D>"#
    );
    let (notes, mut simulation) = import(&[("m.xml", &model), ("pulse.txt", "1 2 0 7.5\n\n9 0 0 1\n")], "");
    simulation.run().unwrap();
    (notes, simulation)
}

#[test]
fn compucell3d_fields_keep_their_start_their_edges_and_their_pace() {
    let values = |run: &(String, Simulation)| run.1.fields().get("F").unwrap().to_vec();
    let data = "<DecayConstant>0.01</DecayConstant><ConcentrationFileName>Simulation/pulse.txt</ConcentrationFileName>";
    let pulse = compucell_field("", "FlexibleDiffusionSolverFE", data, "");
    assert!(pulse.0.contains("pulse.txt:3: a value below 0, or not on a site"), "{}", pulse.0);
    assert_near(values(&pulse)[19], 7.5 * (-0.15_f64).exp(), 1e-9);

    let curved = "<InitialConcentrationExpression>x*y + exp(0)</InitialConcentrationExpression>";
    assert_eq!(values(&compucell_field("", "DiffusionSolverFE", curved, ""))[3 * 9 + 5], 16.0);

    let held = r#"<SecretionData><ConstantConcentration Type="A">10</ConstantConcentration></SecretionData>
        <BoundaryConditions><Plane Axis="X"><ConstantValue PlanePosition="Min" Value="1"/></Plane></BoundaryConditions>"#;
    let steady = compucell_field(
        "<Boundary_y>Periodic</Boundary_y>",
        "SteadyStateDiffusionSolver2D",
        "<DiffusionConstant>1</DiffusionConstant>",
        held,
    );
    (0..9).for_each(|x| assert_near(values(&steady)[x], 2.0 + x as f64, 1e-2));
}

#[test]
fn compucell3d_engulfment_splits_the_blob_and_planar_copies_are_refused() {
    let model = r#"<CompuCell3D><Potts><Dimensions x="40" y="40" z="1"/><Steps>1</Steps><Temperature>1</Temperature></Potts>
<Plugin Name="CellType"><CellType TypeId="1" TypeName="A"/><CellType TypeId="2" TypeName="B"/></Plugin>
<Steppable Type="BlobInitializer"><Width>5</Width><Radius>6</Radius>
<Engulfment BottomType="B" TopType="A" EngulfmentCoordinate="y" EngulfmentCutoff="20"/></Steppable></CompuCell3D>"#;
    let (_, simulation) = import(&[("m.xml", model)], "");
    assert_eq!(
        [simulation.select(Some("B"), None).unwrap(), simulation.select(Some("A"), None).unwrap()],
        [vec![1], vec![2, 3, 4, 5]]
    );
    let planar = Desk::with(&[("m.xml", &model.replace("<Steps>", "<DimensionType>2.5D</DimensionType><Steps>"))]);
    assert!(planar.expect(2, "import m.xml").contains("keep to their plane"));
}
