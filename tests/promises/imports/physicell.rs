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
