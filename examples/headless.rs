//! Embeds a scene in a Bevy app without a window, and shows that the frame rate changes nothing.

use std::time::Duration;

use morula::bevy_app::{App, Update};
use morula::prelude::*;
use morula::{Error, Stepping};

#[derive(Resource, Default)]
struct Births(usize);

fn count_births(mut events: MessageReader<CellEvent>, mut births: ResMut<Births>) {
    births.0 += events.read().filter(|event| event.event == EventKind::Division).count();
}

fn main() -> Result<(), Error> {
    let mut scene = Scene::from_text(morula::example("drug").expect("it is bundled"));
    scene.set("steps", 400)?;

    let mut alone = Simulation::new(&scene)?;
    alone.run()?;
    println!("on its own: {}", alone.state_hash());

    for frames_a_second in [30, 144] {
        let mut app = App::new();
        app.add_plugins(MorulaPlugin::new(&scene)?.with_pace(Pace::StepsPerSecond(500.0)))
            .init_resource::<Births>()
            .add_systems(Update, count_births.after(Stepping));
        while !app.world().clock().is_finished() {
            app.update();
            std::thread::sleep(Duration::from_secs(1) / frames_a_second);
        }
        let world = app.world();
        println!(
            "at {frames_a_second} frames a second: {}, after {} births",
            world.state_hash(),
            world.resource::<Births>().0
        );
    }
    Ok(())
}
