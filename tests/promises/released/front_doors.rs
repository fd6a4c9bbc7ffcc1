//! Scenes, simulations, the plugin and the errors that they return.

use std::path::PathBuf;

use morula::bevy_app::{App, Update};
use morula::prelude::*;
use morula::{Error, Pixels, Stepping, SweepCounts};

use super::{SCENE, last_hash, simulation};
use crate::support::Desk;

const STAGES: [Stage; 11] = [
    Stage::Rules,
    Stage::Sweep,
    Stage::ActivityDecay,
    Stage::Fields,
    Stage::Chemistry,
    Stage::Lifecycle,
    Stage::Division,
    Stage::Timeline,
    Stage::Sample,
    Stage::Publish,
    Stage::Record,
];

#[test]
fn the_bundled_scenes_keep_their_names() {
    let released = "amoeboid gliding collective microchannel epidermis sorting sorting-3d tumour niche \
        fates-probabilities fates-weights monolayer wound spheroid drug sodium-pump hypoxia vessels chamber macrophage";
    let names: Vec<&'static str> = morula::examples().collect();
    for name in released.split(' ') {
        assert!(names.contains(&name), "{name}");
        assert!(morula::example(name).unwrap().contains("lattice"));
    }
    assert_eq!(morula::example("absent"), None);
}

#[test]
fn a_scene_is_built_checked_and_packed() -> Result<(), Error> {
    let mut scene = Scene::new(&[30, 20], 10.0, 7);
    scene.add_kind("cell", "(volume: (target: 9, strength: 20))")?.add_cells(r#"Scatter(kind: "cell", count: 3)"#)?;
    scene.set("seed", 4)?.set("kinds.cell.act", "(max: 2, strength: 5)")?;
    assert!(scene.check()?.contains("3 cells"));
    assert_eq!(Scene::from_bytes(&scene.to_bytes()?)?.text(), scene.text());

    let mut simulation = Simulation::new(&scene)?;
    simulation.run()?;
    assert_eq!(simulation.clock().step(), 7);
    assert_eq!(simulation.values("act.max")?, [2.0; 3]);
    Ok(())
}

#[test]
fn every_way_to_start_and_step_ends_in_one_state() -> Result<(), Error> {
    let desk = Desk::with(&[("scene.ron", SCENE)]);
    let plain = Options::default().pixel_entities(false).threads(1);
    let mut halfway = Simulation::load(desk.path("scene.ron"))?;
    halfway.step()?;
    halfway.run_while(|simulation| simulation.clock().step() < 2)?;
    assert!(!halfway.clock().is_finished());
    halfway.save_checkpoint(desk.path("half.bin"))?;

    let mut loaded = Simulation::with_options(&Scene::load(desk.path("scene.ron"))?, plain)?;
    loaded.advance(2)?;
    assert!(!loaded.contains_resource::<Pixels>());
    let from_file = Simulation::resume(desk.path("half.bin"), plain)?;
    let from_bytes = Simulation::from_checkpoint(&halfway.checkpoint()?, plain)?;
    for mut simulation in [halfway, loaded, from_file, from_bytes] {
        simulation.advance(2)?;
        assert!(simulation.clock().is_finished() && simulation.clock().failure().is_none());
        assert_eq!(simulation.state_hash(), last_hash());
    }
    Ok(())
}

#[derive(Resource)]
struct Seen<T>(Vec<T>);

#[test]
fn a_hosts_systems_run_between_the_stages() {
    let mut simulation = simulation();
    simulation.insert_resource(Seen::<Stage>(Vec::new()));
    for pair in STAGES.windows(2).rev() {
        let stage = pair[0];
        let note = move |mut seen: ResMut<Seen<Stage>>| seen.0.push(stage);
        simulation.add_systems(note.after(stage).before(pair[1]));
    }
    simulation.step().unwrap();
    assert_eq!(simulation.resource::<Seen<Stage>>().0, STAGES[..10]);
    assert!(STAGES.iter().all(|&stage| simulation.clock().seconds(stage) >= 0.0));
    let counts = simulation.resource::<SweepCounts>();
    let [attempts, copies]: [u64; 2] = [counts.attempts, counts.copies];
    assert!(attempts > copies);
}

#[test]
fn the_plugin_steps_at_its_pace() -> Result<(), Error> {
    let plugin = MorulaPlugin::new(&Scene::from_text(SCENE))?;
    let mut app = App::new();
    app.add_plugins(plugin.with_options(Options::default().threads(1)).with_pace(Pace::StepsPerFrame(2)));
    let note = |clock: Res<Clock>, mut seen: ResMut<Seen<u32>>| seen.0.push(clock.step());
    app.insert_resource(Seen::<u32>(Vec::new())).add_systems(Update, note.after(Stepping));
    app.add_systems(Step, note.after(Stage::Record));
    app.update();
    assert_eq!(app.world().resource::<Seen<u32>>().0, [1, 2, 2]);

    let plugin = MorulaPlugin::from_checkpoint(&app.world().checkpoint()?)?;
    let mut resumed = App::new();
    resumed.add_plugins(plugin.with_pace(Pace::StepsPerSecond(1e6)));
    let mut playback = resumed.world_mut().resource_mut::<Playback>();
    assert_eq!(playback.pace, Pace::StepsPerSecond(1e6));
    playback.paused = true;
    playback.step_once();
    playback.step_once();
    resumed.update();
    assert_eq!(resumed.world().state_hash(), last_hash());
    Ok(())
}

#[test]
fn errors_say_what_kind_they_are() {
    let wrong = Simulation::new(&Scene::from_text("(")).unwrap_err();
    assert!(matches!(wrong, Error::Input(_)));
    assert_eq!(Error::Input(String::from("a host's own")).to_string(), "a host's own");

    let mut failing = simulation();
    failing.set("kinds.b.rules", r#"[Formula(parameter: "volume.target", value: "1 - time")]"#).unwrap();
    let Err(Error::Run { step, cause, .. }) = failing.run() else { panic!("a negative target is a failure") };
    let _: (u32, &String) = (step, &cause);
    assert!(step == 2 && cause.contains("volume.target"), "{step} {cause}");
    assert!(matches!(failing.clock().failure(), Some(Error::Run { .. })));

    let desk = Desk::with(&[("file", "")]);
    let unwritable = simulation().save_checkpoint(desk.path("file/saved.bin"));
    let Err(Error::Output { path, cause, .. }) = unwritable else { panic!("a file is no folder") };
    let _: (&PathBuf, &String) = (&path, &cause);
    assert!(path.starts_with(desk.path("file")) && !cause.is_empty());
}
