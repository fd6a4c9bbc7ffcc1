//! Components, resources and a host's energy term.

use std::sync::{Arc, Mutex};

use morula::bevy_ecs::relationship::RelationshipTarget;
use morula::prelude::*;
use morula::{
    Activity, Adhesion, Chemotaxis, Compartment, Contains, Custom, Death, Decay, Diffusion, Division, Drive, Fates,
    Fixed, Flow, Growth, Heading, Inside, Organelle, Owner, Party, Persistence, Pixels, Position, Secretion,
    Transitions, Uptake, Value,
};

use super::simulation;

fn of_first_cell<C: Component>(simulation: &Simulation) -> &C {
    simulation.get(simulation.cell(1).unwrap()).unwrap()
}

#[test]
fn a_cell_says_who_and_where_it_is() {
    let mut simulation = simulation();
    let cell: &Cell = of_first_cell(&simulation);
    let lattice = simulation.lattice();
    assert_eq!((cell.id(), cell.kind(), cell.parent()), (1, "a", None));
    assert_eq!([cell.volume(lattice), cell.perimeter(lattice)], [16, 44]);
    assert_eq!(cell.centre(lattice), [3.5, 3.5, 0.0]);
    assert!(cell.sites(lattice).len() == 16 && cell.sites(lattice).contains(&[5, 2, 0]));

    simulation.step().unwrap();
    let [x, y, z] = of_first_cell::<Heading>(&simulation).direction();
    assert!((x.hypot(y) - 1.0).abs() < 1e-12 && z == 0.0);
    let daughter = simulation.divide(1).and_then(|id| simulation.cell(id)).unwrap();
    let daughter = simulation.get::<Cell>(daughter).unwrap();
    assert_eq!((daughter.parent(), daughter.born(), daughter.generation()), (Some(1), 1, 1));
}

#[test]
fn parameters_are_fields_of_components() {
    let simulation = simulation();
    let bases = |values: &[Value]| values.iter().map(Value::base).collect::<Vec<_>>();
    let Volume { target, strength, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[target, strength]), [16.0, 90.0]);
    let Perimeter { target, strength, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[target, strength]), [44.0, 2.0]);
    let Act { max, strength, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[max, strength]), [3.0, 4.0]);
    let Persistence { strength, memory, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[strength, memory]), [5.0, 6.0]);
    let Drive { x, y, z, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[x, y, z]), [0.5, 0.25, 0.0]);
    let Growth { rate, limit, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[rate, limit]), [0.001, 17.0]);
    let Division { min_volume, min_age, rate, .. } = *of_first_cell(&simulation);
    assert_eq!(bases(&[min_volume, min_age, rate]), [100.0, 7.0, 0.5]);
    let Death { rate, .. } = *of_first_cell(&simulation);
    assert_eq!(rate.base(), 1e-12);
    assert_eq!(bases(&[Growth::default().limit, Division::default().rate]), [f64::INFINITY; 2]);
}

#[test]
fn a_value_has_a_base_and_an_effect() {
    let mut simulation = simulation();
    simulation.step().unwrap();
    let mut custom = of_first_cell::<Custom>(&simulation).clone();
    let mut mark = custom.value("mark").unwrap();
    assert_eq!([mark.base(), mark.effective()], [8.0, 9.0]);
    assert_eq!(serde_json::to_string(&mark).unwrap(), r#"{"base":8.0,"effective":9.0}"#);
    mark.set(2.0);
    custom.set("mark", 2.0);
    assert_eq!([Some(mark), custom.value("mark")], [Some(Value::new(2.0)); 2]);
}

#[test]
fn a_listed_behaviour_can_be_given_to_another_cell() {
    fn check<C: Component + Clone>(path: &str, wanted: f64) {
        let mut simulation = simulation();
        let behaviour = of_first_cell::<C>(&simulation).clone();
        let other = simulation.cell(2).unwrap();
        simulation.entity_mut(other).remove::<C>();
        assert_eq!(simulation.parameter(2, path).unwrap(), None, "{path}");
        simulation.entity_mut(other).insert(behaviour);
        assert_eq!(simulation.parameter(2, path).unwrap().map(|value| value.base()), Some(wanted), "{path}");
    }
    check::<Adhesion>("adhesion.medium", 4.0);
    check::<Fates>("fates.a/b", 1.0);
    check::<Transitions>("transitions.b", 1e-12);
    check::<Custom>("custom.mark", 8.0);
    check::<Chemotaxis>("chemotaxis.food.strength", 1.0);
    check::<Secretion>("secretion.food", 0.1);
    check::<Uptake>("uptake.food", 0.1);
    check::<Diffusion>("diffusion.food", 0.2);
    check::<Decay>("decay.food", 0.1);
}

#[test]
fn pixels_mirror_the_lattice() {
    let simulation = simulation();
    let lattice = simulation.lattice();
    let at = [5, 2, 0];
    assert_eq!((lattice.size(), lattice.dimensions()), ([24, 12, 1], 2));
    assert_eq!(lattice.cell_at(at), simulation.cell(1).ok());
    assert_eq!(lattice.ids()[2 * 24 + 4..][..3], [1, 1, 0]);
    assert_eq!(lattice.activities(), [lattice.activity_at(at); 24 * 12]);

    let pixel = simulation.entity(simulation.resource::<Pixels>().at(at, lattice).unwrap());
    assert_eq!(pixel.get::<Position>().unwrap().0, at);
    assert_eq!(pixel.get::<Owner>().unwrap().cell(), lattice.cell_at(at));
    assert_eq!(pixel.get::<Activity>().unwrap().after_step(0), 0);
}

#[test]
fn fields_are_slices() {
    let mut simulation = simulation();
    simulation.resource_mut::<Fields>().get_mut("food").unwrap()[1] = 7.0;
    assert_eq!(simulation.fields().names(), ["food"]);
    assert_eq!(simulation.fields().get("food").unwrap()[..2], [2.0, 7.0]);
    assert_eq!(simulation.fields().get("absent"), None);
}

#[test]
fn compartments_and_flows_are_entities() {
    let mut simulation = simulation();
    let cell = simulation.cell(1).unwrap();
    let dish = of_first_cell::<Inside>(&simulation).parent();
    let core = of_first_cell::<Contains>(&simulation).iter().next().unwrap();
    assert_eq!(simulation.get::<Compartment>(dish).unwrap().name(), "dish");
    assert_eq!(simulation.get::<Fixed>(dish).unwrap().volume(), 1000.0);
    assert_eq!(simulation.get::<Organelle>(core).unwrap().share(), 0.25);

    simulation.get_mut::<Amounts>(cell).unwrap()[0] = 11.0;
    let mut flow = simulation.query::<&mut Flow>().single_mut(&mut simulation).unwrap();
    assert!(flow.title().contains("core"), "{}", flow.title());
    assert_eq!(flow.rate, Some(0.5_f64));
    flow.rate = Some(0.0);
    simulation.step().unwrap();
    assert_eq!(**of_first_cell::<Amounts>(&simulation), [11.0]);
}

/// Forbids every copy, and keeps those in which the second cell would gain a site of the medium.
struct Wall {
    height: f64,
    offers: Arc<Mutex<Vec<Party>>>,
}

impl EnergyTerm for Wall {
    fn prepare(&mut self, world: &World) {
        self.height = 1e9 * world.cell_ids().len() as f64;
    }

    fn change(&self, copy: &CopyAttempt) -> f64 {
        let step = [0, 1, 2].map(|axis| f64::from(copy.target()[axis] - copy.source()[axis]));
        let length = step[0].hypot(step[1]);
        assert!((0..3).all(|axis| (copy.direction()[axis] * length - step[axis]).abs() < 1e-12));
        if copy.loser().is_none() {
            self.offers.lock().unwrap().extend(copy.gainer().filter(|gainer| gainer.id == 2_u32));
        }
        self.height
    }
}

#[test]
fn a_hosts_term_sees_the_attempts_and_decides_them() {
    /// `prepare` may be left out.
    struct Nothing;
    impl EnergyTerm for Nothing {
        fn change(&self, _: &CopyAttempt<'_>) -> f64 {
            0.0
        }
    }
    let mut simulation = simulation();
    let before = simulation.lattice().ids();
    let offers = Arc::default();
    simulation.set("temperature", 1000).unwrap();
    simulation.add_term(Nothing);
    simulation.add_term(Wall { height: 0.0, offers: Arc::clone(&offers) });
    simulation.advance(3).unwrap();
    assert_eq!(simulation.lattice().ids(), before);
    let Party { entity, kind, volume, .. } = offers.lock().unwrap()[0];
    assert_eq!((entity, kind, volume), (simulation.cell(2).unwrap(), 1_usize, 16_u32));
}
