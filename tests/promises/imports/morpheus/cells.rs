//! Initialisers, reporters, division and death.

use super::*;

#[test]
fn objects_share_their_overlap_and_know_their_centres() {
    let first = r#"<InitProperty symbol-ref="p"><Expression>cell.center.x + 100 * cell.id</Expression></InitProperty>"#;
    let spheres = shapes("2, 1, 1", "size.x / 4, 0, 0", r#"<Sphere center="5, 10, 0" radius="3"/>"#);
    let simulation = started(&model(SQUARE, 0.0, &cells_of(r#"<Property symbol="p" value="0"/>"#, &(spheres + first))));
    assert_eq!(simulation.values("volume").unwrap(), [25.0, 25.0]);
    assert_eq!(simulation.values("p").unwrap(), [105.0, 210.0]);
}

#[test]
fn every_initialiser_makes_its_number_of_cells_on_every_lattice() {
    let area = r#"number-of-cells="12"><Dimensions origin="7, 2, 0" size="12, 12, 12"/></InitRectangle>"#;
    let disc = r#"number-of-cells="12"><Dimensions center="12, 8, 7" radius="6"/></InitCircle>"#;
    let initialisers = [
        format!(r#"<InitRectangle mode="regular" {area}"#),
        format!(r#"<InitRectangle mode="random" {area}"#),
        format!(r#"<InitCircle mode="regular" {disc}"#),
        format!(r#"<InitCircle mode="random" {disc}<InitVoronoi/>"#),
        r#"<InitDistribute mode="random" number-of-cells="12" probability="space.x"/>"#.into(),
    ];
    for (class, nodes) in [("square", 400.0), ("hexagonal", 400.0), ("cubic", 5600.0)] {
        let lattice = format!(r#"<Lattice class="{class}"><Size value="20, 20, 14"/></Lattice>"#);
        for initialiser in &initialisers {
            let simulation = started(&model(&lattice, 0.0, &cells_of("", initialiser)));
            let volumes = simulation.values("volume * is.a").unwrap();
            assert_eq!(volumes.iter().filter(|&&volume| volume > 0.0).count(), 12, "{class}: {initialiser}");
            assert_eq!(volumes.iter().sum::<f64>(), if initialiser.contains("Voronoi") { nodes } else { 12.0 });
        }
    }
}

#[test]
fn a_domain_keeps_cells_within_it() {
    let lattice = SQUARE.replace("</Lattice>", r#"<Domain><Circle diameter="10"/></Domain></Lattice>"#);
    let simulation = started(&model(&lattice, 0.0, &cells_of("", "<InitCellLattice/>")));
    // Gauss's count of the points within a radius of 5.
    assert_eq!(simulation.values("cells.a").unwrap()[0], 81.0);
}

#[test]
fn reporters_count_the_medium_as_a_neighbour() {
    let reporter = |scaling: &str, mapping: &str, name: &str| {
        format!(
            r#"<Property symbol="{name}" value="0"/><NeighborhoodReporter><Input value="p" scaling="{scaling}"/>
            <Output symbol-ref="{name}" mapping="{mapping}"/></NeighborhoodReporter>"#
        )
    };
    let plugins = r#"<Property symbol="p" value="6"/><Property symbol="held" value="0"/>
        <Mapper><Input value="u"/><Output symbol-ref="held" mapping="sum"/></Mapper>
        <Mapper><Input value="cell.volume"/><Output symbol-ref="all" mapping="sum"/></Mapper>"#
        .to_string()
        + &reporter("cell", "average", "around")
        + &reporter("length", "sum", "along");
    let logged = ["around", "along", "held", "all"].map(|name| format!(r#"<Symbol symbol-ref="{name}"/>"#)).concat();
    let rest = cpm("", MOORE)
        + r#"<Global><Constant symbol="p" value="2"/><Variable symbol="all" value="0"/><Field symbol="u" value="space.x"/></Global>"#
        + &format!("<Analysis><Logger><Input>{logged}</Input></Logger></Analysis>");
    let cells = shapes("2, 1, 1", "4, 0, 0", r#"<Box origin="4, 8, 0" size="4, 4, 0"/>"#);
    let desk = Desk::with(&[("m.xml", &model(SQUARE, 0.0, &(cells_of(&plugins, &cells) + &rest)))]);
    desk.expect(0, "import m.xml");
    desk.expect(0, "run m.ron --out run");
    let first = &rows(&desk.read("run/cells.csv"))[0];
    // Of its 44 pairs of neighbours, 10 are with the other cell.
    for (name, wanted) in [("around", 4.0), ("along", (6.0 * 10.0 + 2.0 * 34.0) / 3.0), ("held", 16.0 * 5.5)] {
        assert_near(first[name].parse().unwrap(), wanted, 1e-9);
    }
    assert_eq!(rows(&desk.read("run/measures.csv"))[0]["all"], "32");
}

#[test]
fn daughters_are_told_apart_change_their_type_and_die() {
    let rule =
        |name: &str, value: &str| format!(r#"<Rule symbol-ref="{name}"><Expression>{value}</Expression></Rule>"#);
    let types = format!(
        r#"<CellTypes><CellType name="stem" class="biological"><VolumeConstraint target="30" strength="4"/>
        <Property symbol="stays" value="1"/><Property symbol="born" value="0"/>
        <CellDivision division-plane="minor" daughterID="which"><Condition>t >= born + 10</Condition>
        <Triggers>{}{}</Triggers></CellDivision>
        <ChangeCellType newCellType="other"><Condition>!stays</Condition><Triggers>{}</Triggers></ChangeCellType></CellType>
        <CellType name="other" class="biological"><VolumeConstraint target="goal" strength="4"/>
        <Property symbol="born" value="0"/><Property symbol="goal" value="0"/>
        <CellDeath><Condition>t > born + 22</Condition><Shrinkage target-volume="goal"/></CellDeath></CellType></CellTypes>
        <CellPopulations><Population type="stem" size="1"><Cell><Nodes>10,10,0;11,10,0</Nodes></Cell></Population></CellPopulations>"#,
        rule("stays", "which == 1"),
        rule("born", "t"),
        rule("goal", "20"),
    );
    let simulation = ended(&model(SQUARE, 42.0, &(types + &cpm("", MOORE))));
    assert_eq!(simulation.values("born * is.other").unwrap(), [0.0, 20.0, 30.0, 40.0]);
}

#[test]
fn cells_are_added_where_and_as_the_model_says() {
    let plugins = r#"<VolumeConstraint target="4" strength="10"/><Property symbol="mark" value="0"/>
        <AddCell><Count>t &lt;= 5</Count><Distribution>space.y > 14</Distribution>
        <Triggers><Rule symbol-ref="mark"><Expression>mark + 1</Expression></Rule></Triggers></AddCell>"#;
    let first = "<Cell><Nodes>2,2,0</Nodes></Cell>";
    let optimal = MOORE.replace('2', "optimal");
    let simulation = ended(&model(SQUARE, 7.0, &(cells_of(plugins, first) + &cpm("", &optimal))));
    assert_eq!(simulation.values("mark * (centre.y > 11)").unwrap(), [0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
}
