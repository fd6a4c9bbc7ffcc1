//! With the feature `reflect`, an inspector can show and edit the components without knowing their types.

use morula::bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use morula::prelude::*;

fn start() -> Simulation {
    let mut scene = Scene::from_text(morula::example("drug").unwrap());
    scene.set("seed", 1).unwrap();
    Simulation::new(&scene).unwrap()
}

fn reflected(simulation: &Simulation, name: &str) -> ReflectComponent {
    let registry = simulation.resource::<AppTypeRegistry>().read();
    registry.get_with_short_type_path(name).and_then(|found| found.data()).cloned().unwrap_or_else(|| panic!("{name}"))
}

#[test]
fn every_public_component_is_registered() {
    let simulation = start();
    let names = "Cell Heading Position Owner Activity Compartment Inside Contains Fixed Organelle Amounts Flow Volume \
        Perimeter Act Persistence Drive Growth Division Death Adhesion Fates Transitions Custom Chemotaxis Secretion \
        Uptake Diffusion Decay Link";
    let cell = simulation.entity(simulation.cell(1).unwrap());
    let on_cell: Vec<_> =
        names.split_whitespace().filter(|name| reflected(&simulation, name).reflect(cell).is_some()).collect();
    assert_eq!(on_cell[..3], ["Cell", "Compartment", "Inside"]);
    assert!(["Amounts", "Volume", "Adhesion"].iter().all(|name| on_cell.contains(name)));
}

#[test]
fn an_edit_through_reflection_is_followed_or_refused() {
    use bevy_reflect::GetPath;

    let mut simulation = start();
    let cell = simulation.cell(1).unwrap();
    let mut volume = reflected(&simulation, "Volume").reflect_mut(simulation.entity_mut(cell)).unwrap();
    *volume.path_mut::<f64>("strength.effective").unwrap() = 7.0;
    assert_eq!(simulation.values("volume.strength").unwrap()[0], 7.0);

    let mut identity = reflected(&simulation, "Cell").reflect_mut(simulation.entity_mut(cell)).unwrap();
    *identity.path_mut::<u8>("identity.kind").unwrap() = 99;
    assert!(simulation.values("volume").is_err() && simulation.step().is_err());
}
