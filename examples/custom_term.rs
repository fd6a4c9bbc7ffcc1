//! An energy term of your own: a current that carries cells round the middle of the lattice.

use morula::prelude::*;

struct Whirl {
    strength: f64,
    middle: [f64; 2],
}

impl EnergyTerm for Whirl {
    fn prepare(&mut self, world: &World) {
        let [width, height, _] = world.lattice().size();
        self.middle = [width, height].map(|length| f64::from(length) / 2.0);
    }

    fn change(&self, copy: &CopyAttempt) -> f64 {
        let [x, y] = [0, 1].map(|axis| f64::from(copy.target()[axis]) - self.middle[axis]);
        let along = (x * copy.direction()[1] - y * copy.direction()[0]) / (x * x + y * y).sqrt().max(1.0);
        if copy.gainer().is_some() { -self.strength * along } else { 0.0 }
    }
}

fn main() -> Result<(), morula::Error> {
    let mut scene = Scene::new(&[120, 120], 20.0, 2000);
    scene.set("seed", 1)?;
    scene.add_kind("cell", r#"(adhesion: {"*": 20}, volume: (target: 100, strength: 20))"#)?;
    scene.add_cells(r#"Box(kind: "cell", from: [85, 55], size: [10, 10])"#)?;
    let mut simulation = Simulation::new(&scene)?;
    simulation.add_term(Whirl { strength: 60.0, middle: [0.0; 2] });
    while !simulation.clock().is_finished() {
        simulation.advance(200)?;
        let (x, y) = (simulation.values("centre.x")?[0] - 60.0, simulation.values("centre.y")?[0] - 60.0);
        println!("step {}: at {:.0} degrees", simulation.clock().step(), y.atan2(x).to_degrees());
    }
    Ok(())
}
