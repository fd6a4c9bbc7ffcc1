//! `Step` is an ordinary schedule of ordinary systems, which a host can run, hold back and restart.

use morula::bevy_app::{App, PostUpdate};
use morula::bevy_ecs::schedule::Schedules;
use morula::prelude::*;
use morula::{Activity, Position};

use crate::support::*;

fn after(steps: u32) -> String {
    let mut simulation = start(&busy("[40, 36]"));
    simulation.advance(steps).unwrap();
    simulation.state_hash()
}

#[derive(Resource, Default)]
struct Seen(Vec<u32>);

#[test]
fn running_the_schedule_is_a_whole_step() {
    let mut simulation = start(&busy("[40, 36]"));
    let note = |clock: Res<Clock>, mut seen: ResMut<Seen>| seen.0.push(clock.step());
    simulation.init_resource::<Seen>();
    simulation.add_systems((note.before(Stage::Rules), note, note.after(Stage::Record)));
    for _ in 0..20 {
        simulation.run_schedule(Step);
    }
    assert_eq!(simulation.state_hash(), after(20));
    assert!(simulation.resource::<Seen>().0.iter().copied().eq((1..=20).flat_map(|step| [step; 3])));
}

#[test]
fn a_run_if_on_a_stage_holds() {
    let mut simulation = start(morula::example("amoeboid").unwrap());
    let every_third = |clock: Res<Clock>| clock.step().is_multiple_of(3);
    simulation.resource_mut::<Schedules>().configure_sets(Step, Stage::Sweep.run_if(every_third));
    for step in 1..=9 {
        let before = simulation.lattice().ids();
        simulation.step().unwrap();
        assert_eq!(simulation.lattice().ids() != before, step % 3 == 0);
    }
}

#[test]
fn pixels_keep_their_activity_while_its_decay_is_held_back() {
    let mut simulation = Simulation::new(&Scene::from_text(&busy("[40, 36]"))).unwrap();
    simulation
        .resource_mut::<Schedules>()
        .configure_sets(Step, Stage::ActivityDecay.run_if(|clock: Res<Clock>| clock.step().is_multiple_of(2)));
    for step in 1..=9 {
        simulation.step().unwrap();
        for (&Position(at), activity) in simulation.query::<(&Position, &Activity)>().iter(&simulation) {
            assert_eq!(activity.after_step(step), simulation.lattice().activity_at(at));
        }
    }
    assert!(simulation.lattice().activities().iter().any(|&activity| activity > 0));
}

#[test]
fn a_failure_halts_the_later_stages_and_the_clock() {
    let mut simulation = start(morula::example("amoeboid").unwrap());
    simulation.set("kinds.cell.rules", r#"[Formula(parameter: "act.max", value: "2 - time")]"#).unwrap();
    simulation.advance(2).unwrap();
    let before = simulation.lattice().ids();
    for _ in 0..3 {
        simulation.run_schedule(Step);
    }
    assert_eq!((simulation.clock().step(), simulation.lattice().ids()), (3, before));
    assert!(simulation.step().unwrap_err().to_string().contains("step 3: cell 1: the rule kinds.cell.rules.0"));
}

#[test]
fn the_plugin_steps_in_the_schedule_that_the_host_chooses() {
    let mut app = App::new();
    app.add_plugins(MorulaPlugin::new(&Scene::from_text(&busy("[40, 36]"))).unwrap().in_schedule(PostUpdate));
    app.update();
    app.world_mut().run_schedule(PostUpdate);
    app.world_mut().run_schedule(Step);
    assert_eq!(app.world().state_hash(), after(3));
}

#[test]
fn a_restart_leaves_nothing_of_the_old_run_but_the_hosts_own() {
    let mut app = App::new();
    app.add_plugins(MorulaPlugin::new(&Scene::from_text(morula::example("drug").unwrap())).unwrap());
    app.update();
    let world = app.world_mut();
    let own = world.spawn_empty().id();
    world.spawn(morula::Flow::reaction(r#"(reactants: {"drug": 1}, rate: 1)"#));
    world.restart(&Scene::from_text(&busy("[40, 36]"))).unwrap();
    assert_eq!(world.query::<&Position>().iter(world).count(), 40 * 36);
    assert!(world.get_entity(own).is_ok());

    (0..15).for_each(|_| app.update());
    let checkpoint = app.world().checkpoint().unwrap();
    (0..15).for_each(|_| app.update());
    assert_eq!(app.world().state_hash(), after(30));
    app.world_mut().restore(&checkpoint).unwrap();
    (0..5).for_each(|_| app.update());
    assert_eq!(app.world().state_hash(), after(20));
}

#[test]
fn a_restart_within_a_step_is_refused() {
    let mut simulation = start(&busy("[40, 36]"));
    simulation.add_systems(|world: &mut World| {
        let error = world.restart(&Scene::new(&[9, 9], 1.0, 1)).unwrap_err();
        assert!(error.to_string().contains("during a step"));
    });
    simulation.step().unwrap();
    assert_eq!(simulation.state_hash(), after(1));
}
