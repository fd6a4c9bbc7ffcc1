//! Models of CompuCell3D.

mod energies;
mod fields;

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

/// Two cells of 4 x 4 sites side by side: one of type A, from (8, 8), and one of type B.
const TWO_CELLS: &str = "1 A 8 11 8 11 0 0\n2 B 12 15 8 11 0 0\n";

/// A model of 30 x 20 sites and 10 steps with the types A and B, whose cells are in `cells.pif`. `rest` is on line 4.
fn model(potts: &str, rest: &str) -> String {
    format!(
        r#"<CompuCell3D><!-- -- -->
<Potts>{potts}<Dimensions x="30" y="20" z="1"/><Steps>10</Steps><Temperature>10</Temperature><RandomSeed>1</RandomSeed></Potts>
<Plugin Name="CellType"><CellType TypeName="Medium"/><CellType TypeName="A"/><CellType TypeId="2" TypeName="B"/></Plugin>
{rest}
<Steppable Type="PIFInitializer"><PIFName>cells.pif</PIFName></Steppable></CompuCell3D>"#
    )
}

fn imported(potts: &str, rest: &str) -> (String, Simulation) {
    import(&[("m.xml", &model(potts, rest)), ("cells.pif", TWO_CELLS), ("pulse.txt", "1 2 0 7.5\n\n30 0 0 1\n")], "")
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in:\n{text}");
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
    assert!(hexagonal.expect(2, "import m.xml").contains("only in the x-y plane"));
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

#[test]
fn the_potts_block_has_compucell3ds_precedence() {
    let by_type =
        r#"<CellMotility><MotilityParameters CellType="B" Motility="3"/></CellMotility><KBoltzman>2</KBoltzman>"#;
    for (potts, wanted) in [
        ("<FluctuationAmplitude>50</FluctuationAmplitude>", "temperature: 50,"),
        ("<FlipNeighborMaxDistance>1</FlipNeighborMaxDistance><NeighborOrder>2</NeighborOrder>", "(copy: 2,"),
        ("<LatticeType>Hexagonal</LatticeType><FlipNeighborMaxDistance>2</FlipNeighborMaxDistance>", "(copy: 3,"),
        ("<Flip2DimRatio>2.5</Flip2DimRatio>", "steps: 25,"),
        ("<Steps>7</Steps>", "m.xml:2: <Steps> has no effect"),
        (by_type, "temperature: 20,"),
        (by_type, r#""B": (temperature: 6)"#),
    ] {
        assert_has(imported(potts, "").1.scene().text(), wanted);
    }
}

#[test]
fn annealing_follows_the_steps_at_temperature_0() {
    let energies = r#"<Plugin Name="Volume"><TargetVolume>16</TargetVolume><LambdaVolume>0.1</LambdaVolume></Plugin>"#;
    let (_, mut simulation) = imported("<Anneal>30</Anneal>", energies);
    simulation.advance(10).unwrap();
    assert_ne!(simulation.values("volume").unwrap(), [16.0; 2]);
    simulation.advance(30).unwrap();
    assert_eq!(simulation.values("volume").unwrap(), [16.0; 2]);
}

#[test]
fn initialisers_place_what_they_do_in_compucell3d() {
    let region = r#"<Region><BoxMin x="0" y="0" z="0"/><BoxMax x="4" y="2" z="1"/><Width>2</Width><Types/></Region>"#;
    let uniform = |inside: &str| format!(r#"<Steppable Type="UniformInitializer">{inside}</Steppable>"#);
    let (notes, simulation) = imported("", &(uniform(region) + &uniform(&region.replace('4', "8"))));
    assert_eq!(simulation.select(Some("A"), None).unwrap(), [1, 2, 3]);
    assert_has(&notes, "m.xml:4: <Steppable> has no effect");
    assert_eq!(imported("", &uniform("<Width>2</Width>")).1.cell_ids().len(), 2);
}
