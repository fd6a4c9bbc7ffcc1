//! Each plugin's energy for one copy, against CompuCell3D's law worked out by hand.

use super::*;

/// The source's x and y, and then the target's.
type Attempt = [u32; 4];

const A_GROWS_LEFT: Attempt = [8, 9, 7, 9];
const A_SHRINKS: Attempt = [7, 9, 8, 9];
const A_TAKES_FROM_B: Attempt = [11, 9, 12, 9];
const B_TAKES_FROM_A: Attempt = [12, 9, 11, 9];

fn energies_among(cells: &str, potts: &str, plugins: &str, attempts: &[Attempt]) -> Vec<f64> {
    let lines = attempts.iter().map(|[x, y, to_x, to_y]| format!("0,{x},{y},0,{to_x},{to_y},0,0\n"));
    let copies =
        format!("step,source_x,source_y,source_z,target_x,target_y,target_z,accepted\n{}", lines.collect::<String>());
    let desk = Desk::with(&[("m.xml", &model(potts, plugins)), ("cells.pif", cells), ("copies.csv", &copies)]);
    assert!(!desk.expect(0, "import m.xml --out s.ron").contains("Not imported"), "{}", desk.read("s.ron"));
    rows(&desk.expect(0, "explain s.ron copies.csv")).iter().map(|row| row["total"].parse().unwrap()).collect()
}

#[track_caller]
fn assert_energies<const N: usize>(plugins: &str, attempts: [Attempt; N], wanted: [f64; N]) {
    let got = energies_among(TWO_CELLS, "", plugins, &attempts);
    (0..N).for_each(|index| assert_near(got[index], wanted[index], 1e-4));
}

#[test]
fn values_by_type_win_and_a_hexagons_side_is_short() {
    let volume = r#"<Plugin Name="Volume"><TargetVolume>99</TargetVolume><LambdaVolume>9</LambdaVolume>
        <VolumeEnergyParameters CellType="B" TargetVolume="-10" LambdaVolume="2"/></Plugin>"#;
    assert_energies(volume, [A_GROWS_LEFT, B_TAKES_FROM_A], [0.0, 2.0 * (49.0 - 36.0)]);

    // One site grows to two, and its 6 sides to 10.
    let surface = r#"<Plugin Name="Surface"><TargetSurface>1</TargetSurface><LambdaSurface>1</LambdaSurface></Plugin>"#;
    let got = energies_among("1 A 8 8 9 9 0 0", "<LatticeType>Hexagonal</LatticeType>", surface, &[A_GROWS_LEFT]);
    assert_near(got[0], 5.204_032_f64.powi(2) - 2.722_419_f64.powi(2), 1e-4);
}

#[test]
fn length_is_that_of_the_ellipse() {
    // A row of n sites has the second moment (n^2 - 1) / 12.
    let plugin = r#"<Plugin Name="LengthConstraint"><LengthEnergyParameters CellType="A" TargetLength="9" LambdaLength="3"/></Plugin>"#;
    let energy = |sites: f64| 3.0 * (4.0 * ((sites * sites - 1.0) / 12.0).sqrt() - 9.0).powi(2);
    assert_near(energies_among("1 A 8 11 9 9 0 0", "", plugin, &[A_GROWS_LEFT])[0], energy(5.0) - energy(4.0), 1e-9);
}

#[test]
fn an_external_potential_acts_on_both_cells() {
    let plugin = |algorithm: &str| {
        format!(
            r#"<Plugin Name="ExternalPotential"><Algorithm>{algorithm}</Algorithm><Lambda x="10" y="3" z="0"/></Plugin>"#
        )
    };
    let attempts = [A_GROWS_LEFT, A_SHRINKS, A_TAKES_FROM_B];
    assert_energies(&plugin("PixelBased"), attempts, [-10.0, 10.0, 20.0]);
    let moves = [-26.5 / 17.0, 16.5 / 15.0, 23.5 / 17.0 + 16.5 / 15.0];
    assert_energies(&plugin("CenterOfMassBased"), attempts, moves);
}

#[test]
fn merks_chemotaxis_falls_back_to_the_losing_cell() {
    let plugins = |algorithm: &str, of_b: &str| {
        format!(
            r#"<Plugin Name="Chemotaxis"><Algorithm>{algorithm}</Algorithm><ChemicalField Name="f">
            <ChemotaxisByType Type="A" Lambda="100"/><ChemotaxisByType Type="B" {of_b}/></ChemicalField></Plugin>
            <Steppable Type="DiffusionSolverFE"><DiffusionField Name="f"><DiffusionData>
            <InitialConcentrationExpression>x</InitialConcentrationExpression></DiffusionData></DiffusionField></Steppable>"#
        )
    };
    for (algorithm, of_b, wanted) in [
        ("Merks", r#"Lambda="7""#, 7.0),
        ("Merks", r#"Lambda="0""#, 100.0),
        ("unheard of", r#"Lambda="7" ChemotactTowards="Medium""#, 100.0),
        ("Regular", r#"Lambda="0""#, 0.0),
        ("Reciprocated", r#"Lambda="7""#, 107.0),
        ("Merks", r#"Lambda="7" SaturationCoef="5" SaturationLinearCoef="1""#, 7.0 * (12.0 / 13.0 - 11.0 / 12.0)),
        ("Merks", r#"Lambda="7" LogScaledCoef="0.5""#, 0.5),
    ] {
        assert_energies(&plugins(algorithm, of_b), [B_TAKES_FROM_A], [wanted]);
    }
}

#[test]
fn molecules_bind_in_both_orders_and_add_to_the_contact_energy() {
    let plugins = r#"<Plugin Name="Contact"><Energy Type1="A" Type2="B">99</Energy><Energy Type1="B" Type2="A">1</Energy></Plugin>
        <Plugin Name="AdhesionFlex"><AdhesionMolecule Molecule="N-cad"/><AdhesionMolecule Molecule="int"/>
        <AdhesionMoleculeDensity CellType="A" Molecule="N-cad" Density="2"/><AdhesionMoleculeDensity CellType="B" Molecule="int" Density="3"/>
        <AdhesionMoleculeDensity CellType="Medium" Molecule="int" Density="5"/>
        <BindingFormula Name="b"><Formula>Molecule1*Molecule2</Formula><Variables><AdhesionInteractionMatrix>
        <BindingParameter Molecule1="int" Molecule2="N-cad">0.5</BindingParameter></AdhesionInteractionMatrix></Variables></BindingFormula></Plugin>"#;
    assert_energies(plugins, [A_GROWS_LEFT, A_TAKES_FROM_B], [2.0 * -5.0, 2.0 * (1.0 - 3.0)]);
}

#[test]
fn parts_of_a_cluster_feel_only_their_internal_energy() {
    let contact = r#"<Plugin Name="Contact"><Energy Type1="A" Type2="B">7</Energy></Plugin>"#;
    let internal = |order: u32| {
        format!(
            r#"{contact}<Plugin Name="ContactInternal"><Energy Type1="A" Type2="B">3</Energy><NeighborOrder>{order}</NeighborOrder></Plugin>"#
        )
    };
    let compartment =
        r#"<Plugin Name="ContactCompartment"><InternalEnergy Type1="A" Type2="B">4</InternalEnergy></Plugin>"#;
    for (cluster, plugins, wanted) in [
        (5, contact, 0.0),
        (5, &internal(1), 6.0),
        (5, &internal(2), 18.0),
        (5, compartment, 8.0),
        (0, &internal(1), 14.0),
    ] {
        let cells: String = TWO_CELLS.lines().map(|line| format!("{cluster} {line}\n")).collect();
        assert_eq!(energies_among(&format!("Include Clusters\n{cells}"), "", plugins, &[A_TAKES_FROM_B]), [wanted]);
    }
}

#[test]
fn focal_points_form_and_elastic_links_are_there_from_the_start() {
    let focal = r#"<Plugin Name="FocalPointPlasticity"><Parameters Type1="B" Type2="A"><Lambda>2</Lambda><TargetDistance>7</TargetDistance>
        <ActivationEnergy>-50</ActivationEnergy><MaxDistance>20.9</MaxDistance><MaxNumberOfJunctions>1</MaxNumberOfJunctions></Parameters>
        <LinkConstituentLaw><Variable Name="k" Value="1.5"/><Expression>k*Lambda*(Length-TargetLength)^2</Expression></LinkConstituentLaw></Plugin>"#;
    assert_energies(focal, [A_GROWS_LEFT, A_TAKES_FROM_B], [0.0, -50.0]);
    assert_has(imported("", focal).1.scene().text(), "strength: 3, length: 7, breaks_at: 20, most: 1");
    assert_has(&imported("", &focal.replace("^2", "^4")).0, "every link is a plain spring");

    let elastic = r#"<Plugin Name="ElasticityTracker"><IncludeType>A</IncludeType><IncludeType>B</IncludeType></Plugin>
        <Plugin Name="Elasticity"><LambdaElasticity>2</LambdaElasticity><TargetLengthElasticity>7</TargetLengthElasticity></Plugin>"#;
    let apart = (4.0 + 2.5 / 17.0_f64).hypot(0.5 / 17.0);
    assert_energies(elastic, [A_GROWS_LEFT], [2.0 * ((apart - 7.0).powi(2) - 9.0)]);
}

#[test]
fn connectivity_goes_by_faces() {
    let kinds = |plugin: &str| imported("", plugin).1.scene().text().to_string();
    let by_type =
        r#"<Plugin Name="ConnectivityGlobal"><Penalty Type="A">9</Penalty><Penalty Type="B">0</Penalty></Plugin>"#;
    assert_has(&kinds(by_type), r#"{"A": (connected: Faces), "B": ()}"#);
    assert_has(&kinds(r#"<Plugin Name="Connectivity"/>"#), r#""B": (connected: Faces)"#);
}
