//! Morula beside other Rust engines on the five workloads, on one thread. All start from the same lattice, and take
//! turns; the median ratio counts.

use std::time::Instant;

use cellulars::prelude::*;
use morula::{Options, Scene, Simulation, Tissue};
use rand::SeedableRng;

type Stepper = Box<dyn FnMut()>;

fn glazier(ours: &Simulation, temperature: f64, kinds: &[&str]) -> Stepper {
    let first_of = |kind: &str| ours.select(Some(kind), None).unwrap()[0];
    let value = |kind: &str, path: &str| ours.parameter(first_of(kind), path).unwrap().map_or(0.0, |value| value.base());
    let cell_type = |kind: &&str| glazier::CellType {
        target_volume: value(kind, "volume.target"),
        lambda_volume: value(kind, "volume.strength"),
        target_surface: value(kind, "perimeter.target"),
        lambda_surface: value(kind, "perimeter.strength"),
        max_activity: value(kind, "act.max"),
        lambda_activity: value(kind, "act.strength"),
        ..Default::default()
    };
    let owners = [&["medium"], kinds].concat();
    let contact = |a: usize, b: usize| if a + b == 0 { 0.0 } else { value(owners[a.max(b)], &format!("adhesion.{}", owners[a.min(b)])) };
    let [width, height, depth] = ours.lattice().size().map(|n| n as usize);
    let model = glazier::Model {
        width,
        height,
        depth,
        contact: (0..owners.len().pow(2)).map(|n| contact(n / owners.len(), n % owners.len())).collect(),
        types: [Default::default()].into_iter().chain(kinds.iter().map(cell_type)).collect(),
        temperature,
        neighbour_order: ours.lattice().dimensions() as u8,
        seed: 1,
        ..Default::default()
    };
    let mut theirs = glazier::Simulation::from_labels(model, ours.lattice().ids()).unwrap();
    let first = ours.select(Some(kinds[0]), None).unwrap();
    theirs.set_cell_types(&ours.cell_ids().iter().map(|id| if first.binary_search(id).is_ok() { 1 } else { 2 }).collect::<Vec<_>>());
    Box::new(move || theirs.step())
}

/// The `sorting` workload, with the one adhesion between cells that its stock energy has: our kinds' mean.
fn cellulars() -> Stepper {
    let boundary = FastPeriodicBoundary::new(Rect::new(Pos::new(0.0, 0.0), Pos::new(512.0, 512.0)));
    let mut tissue = Environment::new(cell_container![], Lattice::new(512, 512), MooreNeighborhood::new(1), Boundaries::new(boundary));
    for (x, y) in (0..64 * 64).map(|n| (n % 64 * 8, n / 64 * 8)) {
        tissue.spawn_cell(Cell::new_empty(64), (0..64).map(|n| Pos::new(x + n % 8, y + n / 8)));
    }
    let adhesion = StaticAdhesion { cell_energy: 9.5, medium_energy: 16.0, solid_energy: 16.0 };
    let (mut potts, mut random) = (EdgePotts { boltz_t: 10.0, size_lambda: 2.0, adhesion, bias: NoBias }, rand::rngs::SmallRng::seed_from_u64(1));
    Box::new(move || potts.step(&mut tissue, &mut random))
}

fn microseconds(step: &mut Stepper, steps: u32) -> f64 {
    let began = Instant::now();
    (0..steps).for_each(|_| step());
    began.elapsed().as_secs_f64() * 1e6 / f64::from(steps)
}

fn main() {
    let (sorted, crawling) = (&["dark", "light"][..], &["crawler"][..]);
    for (name, temperature, kinds, steps) in
        [("sorting", 10.0, sorted, 8), ("sorting3d", 30.0, sorted, 4), ("act-sparse", 20.0, crawling, 4), ("act-dense", 20.0, crawling, 8), ("single", 20.0, crawling, 320)]
    {
        let scene = Scene::load(format!("{}/../workloads/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut simulation = Simulation::with_options(&scene, Options::default().pixel_entities(false).threads(1)).unwrap();
        let mut peers = vec![("glazier-cpm", glazier(&simulation, temperature, kinds))];
        peers.extend((name == "sorting").then(|| ("cellulars", cellulars())));
        let mut ours: Stepper = Box::new(move || simulation.step().unwrap());
        microseconds(&mut ours, 5 * steps);
        for (peer, mut theirs) in peers {
            microseconds(&mut theirs, 5 * steps);
            let mut rounds: Vec<_> = (0..5).map(|_| (microseconds(&mut ours, steps), microseconds(&mut theirs, steps))).collect();
            rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
            let (ours, theirs) = rounds[2];
            println!("{name}: Morula {ours:.0} us a step, {peer} {theirs:.0}: {:.1} times as fast", theirs / ours);
        }
    }
}
