//! Models of CompuCell3D.

use morula::prelude::*;

use super::import;
use crate::support::*;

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
