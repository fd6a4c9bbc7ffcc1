//! Models of PhysiCell.

use morula::prelude::*;

use super::import;
use crate::support::*;

pub const PHYSICELL: [(&str, &str); 3] = [
    (
        "config/settings.xml",
        r#"<PhysiCell_settings><domain><x_min>-100</x_min><x_max>100</x_max><y_min>-100</y_min><y_max>100</y_max><use_2D>True</use_2D></domain>
<overall><max_time>600</max_time></overall><options><random_seed>0</random_seed><asymmetric_division_mode>weights</asymmetric_division_mode></options>
<microenvironment_setup><variable name="air"><physical_parameter_set><diffusion_coefficient>50</diffusion_coefficient></physical_parameter_set></variable></microenvironment_setup>
<cell_definitions><cell_definition name="root" ID="0"><phenotype><cycle code="5"><phase_durations><duration index="0" fixed_duration="true">100</duration></phase_durations>
<standard_asymmetric_division enabled="true"><asymmetric_division_probability name="leaf and twig">3</asymmetric_division_probability></standard_asymmetric_division></cycle>
<death><model code="100"><death_rate>0</death_rate></model></death><mechanics><attachment_rate>1</attachment_rate></mechanics></phenotype></cell_definition>
<cell_definition name="leaf and twig" ID="1"><phenotype><cycle code="5"><phase_transition_rates><rate start_index="0">0</rate></phase_transition_rates></cycle></phenotype>
<initial_parameter_distributions><distribution><type>uniform</type><behavior>apoptosis</behavior><min>1e-9</min><max>1e-9</max></distribution></initial_parameter_distributions></cell_definition></cell_definitions>
<initial_conditions><cell_positions type="csv" enabled="true"><folder>./config</folder><filename>cells.csv</filename></cell_positions></initial_conditions>
<cell_rules><rulesets><ruleset enabled="true"><folder>./config</folder><filename>rules.csv</filename></ruleset></rulesets></cell_rules></PhysiCell_settings>"#,
    ),
    (
        "config/rules.csv",
        "// rules\nroot,time,increases,extended asymmetric division to leaf and twig and root,9,100,4,0\nroot,intracellular air,decreases,cycle entry,0,1,4,0\n",
    ),
    ("config/cells.csv", "-50,0,0,0.000e+00\n900,0,0,1\n"),
];

#[test]
fn a_model_comes_with_its_units_files_and_notes() {
    let (notes, mut simulation) = import(&PHYSICELL, "--site-size 2 --step-time 2");
    for note in ["settings.xml:6: <attachment_rate>", "rules.csv:3: a rule on `cycle entry`", "cells.csv:2: a cell out"]
    {
        assert!(notes.contains(note), "{notes}");
    }
    assert!(simulation.scene().text().contains(r#"diffusion: "50 um^2 / min""#));
    assert_eq!(simulation.values("division.min_age").unwrap(), [50.0]);
    assert_near(centres(&simulation)[0][0], 24.5, 0.3);
    simulation.run().unwrap();
    // Only placed cells draw.
    assert_eq!(
        simulation.values("1000 * death.rate + is.`leaf and twig`").unwrap(),
        [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
    );
}

const RESTING: &str = r#"<cycle code="5"><phase_transition_rates><rate>0</rate></phase_transition_rates></cycle>"#;
const IMMORTAL: &str = r#"<death><model code="100"><death_rate>0</death_rate></model></death>"#;

/// A model of 300 by 300 microns with the substrate `s`, and a cell of `a` at each of 36 places.
#[derive(Default)]
struct Model<'a> {
    minutes: u32,
    /// What is in the `phenotype` of `a` and of `b`. Of two elements the first counts, so it wins over resting and living on.
    phenotypes: [&'a str; 2],
    /// What stands beside it.
    beside: [&'a str; 2],
    substrate: &'a str,
    rules: Option<&'a str>,
    /// Whether a cell of `b` touches each.
    is_paired: bool,
}

impl Model<'_> {
    fn settings(&self) -> String {
        let definition = |id: usize| {
            let (name, phenotype, beside) = (["a", "b"][id], self.phenotypes[id], self.beside[id]);
            format!(
                r#"<cell_definition name="{name}" ID="{id}"><phenotype>{phenotype}{RESTING}{IMMORTAL}</phenotype>{beside}</cell_definition>"#
            )
        };
        format!(
            r#"<PhysiCell_settings><domain><x_min>0</x_min><x_max>300</x_max><y_min>0</y_min><y_max>300</y_max><use_2D>true</use_2D></domain>
<overall><max_time>{}</max_time><dt_phenotype>1</dt_phenotype></overall><options><random_seed>1</random_seed></options>
<microenvironment_setup><variable name="s">{}</variable></microenvironment_setup>
<cell_definitions>{}{}</cell_definitions>
<initial_conditions><cell_positions enabled="true"><filename>cells.csv</filename></cell_positions></initial_conditions>
<cell_rules><rulesets><ruleset enabled="{}"><filename>rules.csv</filename></ruleset></rulesets></cell_rules></PhysiCell_settings>"#,
            self.minutes,
            self.substrate,
            definition(0),
            definition(1),
            self.rules.is_some()
        )
    }

    fn import_with(&self, cells: &str) -> (String, Simulation) {
        import(&[("m.xml", &self.settings()), ("rules.csv", self.rules.unwrap_or("")), ("cells.csv", cells)], "")
    }

    /// The notes, and the scene at its end.
    fn run(&self) -> (String, Simulation) {
        let place = |index: u32| {
            let [x, y] = [index % 6, index / 6].map(|along| 20 + 50 * along);
            format!("{x},{y},0,0\n") + &if self.is_paired { format!("{},{y},0,1\n", x + 14) } else { String::new() }
        };
        let (notes, mut simulation) = self.import_with(&(0..36).map(place).collect::<String>());
        simulation.run().unwrap();
        (notes, simulation)
    }
}

fn total(simulation: &Simulation, formula: &str) -> f64 {
    simulation.values(formula).unwrap().iter().sum()
}

/// Within four standard errors, for 36 tries.
#[track_caller]
fn assert_share(count: f64, chance: f64) {
    assert_near(count, 36.0 * chance, 4.0 * (36.0 * chance * (1.0 - chance)).sqrt());
}

fn timers(code: u32, minutes: &[u32]) -> String {
    let phase = |(index, minutes)| format!(r#"<duration index="{index}" fixed_duration="true">{minutes}</duration>"#);
    let phases: String = minutes.iter().enumerate().map(phase).collect();
    format!(r#"<cycle code="{code}"><phase_durations>{phases}</phase_durations></cycle>"#)
}

#[test]
fn each_phase_takes_its_time_and_one_that_is_left_out_is_built_in() {
    // Advanced Ki67 divides after its second phase, and its third takes 150 minutes.
    let cycle = timers(0, &[10, 20]);
    for (minutes, cells) in [(29, 36.0), (30, 72.0), (209, 72.0), (210, 144.0)] {
        let (_, simulation) = Model { minutes, phenotypes: [&cycle, ""], ..Model::default() }.run();
        assert_eq!(total(&simulation, "1"), cells, "after {minutes} minutes");
    }
    let (notes, simulation) = Model { minutes: 1, phenotypes: [&timers(5, &[0]), ""], ..Model::default() }.run();
    assert!(notes.contains("m.xml:4: this cycle has a length of 0") && total(&simulation, "1") == 72.0, "{notes}");
}

#[test]
fn a_change_of_type_starts_afresh_but_for_what_is_conserved_and_division_halves_that() {
    let model = Model {
        minutes: 40,
        phenotypes: ["", &timers(5, &[25])],
        beside: [
            r#"<custom_data><m>1</m><virus conserved="true">8</virus></custom_data>"#,
            r#"<custom_data><m>7</m><virus conserved="true">0</virus></custom_data>"#,
        ],
        rules: Some("a,time,increases,transform to b,1e6,20,1000,0"),
        ..Model::default()
    };
    let (_, mut simulation) = model.run();
    assert_eq!(simulation.values("is.b * (100 * m + virus)").unwrap(), [708.0; 36]);
    simulation.advance(5).unwrap();
    assert_eq!(simulation.values("100 * m + virus").unwrap(), [704.0; 72]);
}

#[test]
fn a_rule_starts_from_the_definitions_value_and_reads_what_another_has_set() {
    let beside = "<custom_data><m>1</m><n>0</n></custom_data><initial_parameter_distributions><distribution type=\"Uniform\">\
                  <behavior>custom:m</behavior><min>5</min><max>6</max></distribution></initial_parameter_distributions>";
    let rules = "a,time,increases,custom:n,2,30,4,0\na,custom:n,increases,custom:m,0.5,1,2,0\na,time,decreases,custom:m,0.2,100,2,0";
    let model = Model { minutes: 60, beside: [beside, ""], rules: Some(rules), ..Model::default() };
    let (notes, simulation) = model.run();
    assert!(notes.contains("m.xml:4: single cells' values of `custom:m`"), "{notes}");
    // PhysiCell's own result. Beside a rule that decreases, one that increases cannot lower the value.
    assert_near(simulation.values("custom.m").unwrap()[0], 0.7882, 1e-4);
}

#[test]
fn what_physicell_passes_over_has_no_effect_and_is_listed() {
    let face = r#"<Dirichlet_options><boundary_value ID="xmin" enabled="true">9</boundary_value></Dirichlet_options>"#;
    let no_target = r#"<secretion><substrate name="s"><secretion_rate>1</secretion_rate></substrate></secretion>"#;
    let phenotype = timers(5, &[3]) + no_target;
    let rules = Some("a,time,increases,asymmetric division to b,1,0.1,8,0");
    let model = Model { minutes: 4, phenotypes: [&phenotype, ""], substrate: face, rules, ..Model::default() };
    let (notes, simulation) = model.run();
    assert!(notes.contains("m.xml:3: the faces") && notes.contains("rules.csv:1: what acts on"), "{notes}");
    assert!(total(&simulation, "is.a + field_total.s") == 72.0 && !simulation.scene().text().contains("edges:"));
    assert!(Model { rules: Some("// none\n"), ..Model::default() }.run().0.contains("rules.csv:1: this file of rules"));
}

#[test]
fn an_attack_does_its_damage_for_the_share_of_the_time_that_it_lasts() {
    for (rate, duration, wanted, error) in [(0.5, 0.1, 3.0, 0.1), (5.0, 1.0, 54.5, 0.3), (0.05, 20.0, 25.0, 2.6)] {
        let attack = format!(
            "<cell_interactions><attack_rates><attack_rate name=\"a\">{rate}</attack_rate></attack_rates>\
             <attack_damage_rate>1</attack_damage_rate><attack_duration>{duration}</attack_duration></cell_interactions>"
        );
        let (_, simulation) =
            Model { minutes: 60, phenotypes: ["", &attack], is_paired: true, ..Model::default() }.run();
        assert_near(total(&simulation, "damage") / 36.0, wanted, 4.0 * error);
    }
}

#[test]
fn damage_is_repaired_and_a_rule_on_it_kills() {
    let wear =
        "<cell_integrity><damage_rate>1</damage_rate><damage_repair_rate>0.05</damage_repair_rate></cell_integrity>";
    // The damage is 20 (1 - exp(-t / 20)), which passes 15 at 27.7 minutes.
    let rules = Some("a,Damage,increases,Apoptosis,1000,15,1000,0");
    let (_, mut simulation) = Model { minutes: 27, phenotypes: [wear, ""], rules, ..Model::default() }.run();
    assert_near(total(&simulation, "damage") / 36.0, 20.0 * (1.0 - (-27.0_f64 / 20.0).exp()), 1e-3);
    simulation.advance(2).unwrap();
    assert!(simulation.cell_ids().is_empty());
}

#[test]
fn an_eater_takes_in_the_living_at_its_rate_with_what_they_conserve() {
    let eats = r#"<cell_interactions><live_phagocytosis_rates><phagocytosis_rate name="a">0.02</phagocytosis_rate>
                  </live_phagocytosis_rates></cell_interactions>"#;
    let beside = [r#"<custom_data><m conserved="true">2</m></custom_data>"#, ""];
    let (_, simulation) =
        Model { minutes: 50, phenotypes: ["", eats], beside, is_paired: true, ..Model::default() }.run();
    assert_share(total(&simulation, "is.a"), (-1.0_f64).exp());
    assert_eq!(total(&simulation, "m"), 144.0);
    assert_eq!(total(&simulation, "`relative volume` > 1.5"), 36.0 - total(&simulation, "is.a"));
}

#[test]
fn the_dead_stay_if_they_matter_and_their_rules_go_on() {
    let dies = r#"<death><model code="100"><death_rate>100</death_rate></model></death>
                  <secretion><substrate name="s"><secretion_target>1</secretion_target></substrate></secretion>"#;
    let eats = "<cell_interactions><apoptotic_phagocytosis_rate>0.1</apoptotic_phagocytosis_rate></cell_interactions>";
    let phenotypes = [dies, &format!("{IMMORTAL}{eats}")];
    let rules = Some("a,apoptotic,increases,s secretion,1,0.5,10,1");
    let (_, simulation) = Model { minutes: 11, phenotypes, rules, is_paired: true, ..Model::default() }.run();
    assert_eq!([total(&simulation, "is.a"), total(&simulation, "is.b")], [0.0, 36.0]);
    assert_share(total(&simulation, "`is.apoptotic a`"), (-1.0_f64).exp());
    assert!(simulation.values("field_total.s").unwrap()[0] > 100.0);
}

#[test]
fn a_cell_moves_at_its_speed_along_the_gradient_as_far_as_its_bias_goes() {
    let substrate = r#"<physical_parameter_set><diffusion_coefficient>1e6</diffusion_coefficient></physical_parameter_set>
        <Dirichlet_boundary_condition enabled="true">0</Dirichlet_boundary_condition><Dirichlet_options>
        <boundary_value ID="xmax" enabled="true">1</boundary_value><boundary_value ID="ymin ymax" enabled="false">0</boundary_value>
        </Dirichlet_options>"#;
    // At a bias of 1/2 the heading is cos(angle / 2), whose mean is 2 / pi.
    for (bias, sensitivity, share) in [(1.0, 3.0, 1.0), (0.5, -1.0, -std::f64::consts::FRAC_2_PI)] {
        let motility = format!(
            "<motility><speed>0.25</speed><persistence_time>1</persistence_time><migration_bias>{bias}</migration_bias><options>\
             <enabled>true</enabled><advanced_chemotaxis><enabled>true</enabled><chemotactic_sensitivities>\
             <chemotactic_sensitivity substrate=\"s\">{sensitivity}</chemotactic_sensitivity>\
             </chemotactic_sensitivities></advanced_chemotaxis></options></motility>"
        );
        let (_, simulation) = Model { minutes: 50, phenotypes: [&motility, ""], substrate, ..Model::default() }.run();
        let moved = 2.5 * (total(&simulation, "centre.x") / 36.0 + 0.5) - 145.0;
        // The standard error is about 0.7 microns.
        assert_near(moved, share * 0.25 * 50.0, 2.8);
    }
}

#[test]
fn pressure_rises_with_neighbours_and_the_columns_of_cells_come_in_any_order() {
    let beside = ["<custom_data><m>0</m></custom_data>", ""];
    let model = Model { beside, rules: Some("a,pressure,increases,custom:m,1,0.05,4,0"), ..Model::default() };
    let (notes, mut simulation) =
        model.import_with("type;Volume;y;x\na;;100;100\na;skip;100;112\na;1000;251,25;21,25\n");
    assert!(notes.contains("cells.csv:1: the columns go by their names"), "{notes}");
    assert_near(centres(&simulation)[2][0], 8.0, 0.3);
    // The cross-section of a sphere of 1000 cubic microns.
    assert_near(simulation.values("volume.target").unwrap()[2], 120.9 / 6.25, 0.01);
    simulation.advance(1).unwrap();
    let pressure = simulation.values("`simple pressure`").unwrap();
    assert!(pressure[0] + pressure[1] > 0.05 && pressure[2] == 0.0, "{pressure:?}");
}

#[test]
fn a_domain_that_is_too_large_names_a_site_size() {
    let settings = Model::default().settings().replace("_max>300", "_max>300000");
    assert!(Desk::with(&[("m.xml", &settings)]).expect(2, "import m.xml").contains("`--site-size 68`"));
}

#[test]
fn first_values_fill_their_voxels() {
    let file = r#"</variable><options><initial_condition type="csv" enabled="true"><filename>s.csv</filename></initial_condition></options>"#;
    let model = Model { substrate: "<initial_condition>5</initial_condition>", ..Model::default() };
    let settings = model.settings().replace("</variable>", file);
    let values = "x,y,z,s\n10,10,0,2\n290,30,0,7\n";
    let (_, simulation) = import(&[("m.xml", &settings), ("s.csv", values), ("cells.csv", "290,30,0,0")], "");
    assert_eq!([total(&simulation, "field_total.s"), total(&simulation, "field.s")], [64.0 * 9.0, 7.0]);
}
