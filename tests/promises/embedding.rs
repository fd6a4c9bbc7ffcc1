//! The entities are the truth, and a host's app computes what `Simulation` does.

use morula::bevy_app::App;
use morula::bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, Schedules};
use morula::prelude::*;
use morula::{Activity, Death, Owner, Position};

use crate::support::*;

fn app(pace: Pace) -> App {
    let mut app = App::new();
    app.add_plugins(MorulaPlugin::new(&Scene::from_text(&busy("[40, 36]"))).unwrap().with_pace(pace));
    app
}

#[derive(Resource, Default)]
struct Heard(usize);

#[test]
fn the_plugin_and_a_hosts_systems_change_no_result() {
    let mut alone = start(&busy("[40, 36]"));
    let events: usize = (0..60).map(|_| alone.step().map(|()| alone.events().len()).unwrap()).sum();
    for steps in [1, 7] {
        let mut app = app(Pace::StepsPerFrame(steps));
        let listen = |mut events: MessageReader<CellEvent>, mut heard: ResMut<Heard>| heard.0 += events.read().count();
        app.init_resource::<Heard>().add_systems(Step, listen.after(Stage::Record));
        let strict = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
        app.world_mut().resource_mut::<Schedules>().get_mut(Step).unwrap().set_build_settings(strict);
        (0..70).for_each(|_| app.update());
        assert_eq!((app.world().state_hash(), app.world().resource::<Heard>().0), (alone.state_hash(), events));
    }
}

#[test]
fn a_paused_app_takes_only_single_steps() {
    let mut app = app(Pace::StepsPerFrame(5));
    app.world_mut().resource_mut::<Playback>().paused = true;
    app.world_mut().resource_mut::<Playback>().step_once();
    (0..3).for_each(|_| app.update());
    assert_eq!(app.world().clock().step(), 1);
}

#[test]
fn pixels_follow_the_lattice_and_mark_what_changed() {
    let mut simulation = Simulation::new(&Scene::from_text(&busy("[40, 36]"))).unwrap();
    for step in 0..40 {
        // A host's component moves pixels out of their table, and others within it.
        if step >= 20 {
            let pixel = simulation.resource::<morula::Pixels>().at([step, 9, 0], simulation.lattice()).unwrap();
            simulation.entity_mut(pixel).insert(morula::bevy_ecs::name::Name::new("marked"));
        }
        let before = simulation.lattice().ids();
        simulation.step().unwrap();
        let changed = simulation.query_filtered::<&Position, Changed<Owner>>().iter(&simulation).count();
        assert_eq!(changed, before.iter().zip(simulation.lattice().ids()).filter(|(a, b)| **a != *b).count());
        for (&Position(at), owner, activity) in simulation.query::<(&Position, &Owner, &Activity)>().iter(&simulation) {
            let lattice = simulation.lattice();
            assert_eq!(
                (owner.cell(), activity.after_step(simulation.clock().step())),
                (lattice.cell_at(at), lattice.activity_at(at))
            );
        }
    }
}

#[test]
fn components_can_be_changed_added_and_removed() {
    let mut simulation = start(morula::example("amoeboid").unwrap());
    let cell = simulation.cell(1).unwrap();
    simulation.advance(30).unwrap();
    simulation.get_mut::<Volume>(cell).unwrap().target.set(300.0);
    simulation.entity_mut(cell).remove::<Act>();
    simulation.advance(60).unwrap();
    assert!(
        simulation.values("volume").unwrap()[0] < 310.0
            && simulation.lattice().activities().iter().all(|&activity| activity == 0)
    );
    let mut death = Death::default();
    death.rate.set(100.0);
    simulation.entity_mut(cell).insert(death);
    simulation.step().unwrap();
    assert_eq!(simulation.events()[0].event, EventKind::Death);
}

#[test]
fn commands_and_despawning_edit_the_tissue() {
    let mut simulation = start(&busy("[40, 36]"));
    let entity = simulation.cell(2).unwrap();
    let edit = move |mut commands: Commands| {
        commands.remove_cell(1);
        commands.entity(entity).despawn();
        commands.spawn_cell("mature", vec![[-1, 0, 0], [0, 0, 0]]);
    };
    simulation.add_systems(edit.after(Stage::Timeline).before(Stage::Sample)).step().unwrap();
    assert_eq!(simulation.cell_ids(), [3, 4, 5, 6]);
    assert!(
        simulation.lattice().ids().iter().all(|&id| id != 1 && id != 2)
            && simulation.tree().num_compartments() == 2 + 4 + 3
    );
}

#[test]
fn a_hosts_term_is_weighed_like_a_built_in_one() {
    struct Rightwards;
    impl EnergyTerm for Rightwards {
        fn change(&self, copy: &CopyAttempt) -> f64 {
            copy.gainer().map_or(0.0, |_| -30.0 * copy.direction()[0])
        }
    }
    let [mut own, mut built_in] = [0, 1].map(|_| start(morula::example("amoeboid").unwrap()));
    own.add_term(Rightwards);
    built_in.set("kinds.cell.drive.x", 30).unwrap();
    own.advance(50).and(built_in.advance(50)).unwrap();
    assert_eq!(own.lattice().ids(), built_in.lattice().ids());
}
