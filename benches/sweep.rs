//! The time of one step on each workload, on one thread.

#![allow(missing_docs)] // `criterion_group` makes a public function.

use criterion::{Criterion, criterion_group, criterion_main};
use morula::{Options, Scene, Simulation};

fn workloads(criterion: &mut Criterion) {
    for name in ["sorting", "sorting3d", "act-sparse", "act-dense", "single"] {
        let scene = Scene::load(format!("{}/benches/workloads/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut simulation =
            Simulation::with_options(&scene, Options::default().pixel_entities(false).threads(1)).unwrap();
        simulation.advance(100).unwrap();
        criterion.bench_function(name, |bencher| bencher.iter(|| simulation.step().unwrap()));
    }
}

criterion_group!(benches, workloads);
criterion_main!(benches);
