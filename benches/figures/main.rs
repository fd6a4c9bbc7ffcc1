//! The figures of `docs/performance.md`. Name some as arguments, or none for all.
//!
//! A machine's speed drifts, so the two sides of a ratio take turns, and the median ratio counts.

mod bias;
mod size;

use std::time::Instant;

use morula::{Fields, Options, Scene, Simulation, Stage, SweepCounts, Tissue};

fn workload(name: &str, settings: &[(&str, &str)]) -> Scene {
    let mut scene = Scene::load(format!("{}/benches/workloads/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap();
    settings.iter().for_each(|(path, value)| _ = scene.set(path, value).unwrap());
    scene
}

fn plain() -> Options {
    Options::default().pixel_entities(false).threads(1)
}

fn warm(scene: &Scene, options: Options) -> Simulation {
    let mut simulation = Simulation::with_options(scene, options).unwrap();
    simulation.advance(48).unwrap();
    simulation
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The first's time over the second's.
fn compare(title: &str, mut pair: [Simulation; 2], steps: u32) {
    let ratio = median(
        (0..15).map(|_| pair.each_mut().map(|side| seconds(|| side.advance(steps).unwrap()))).map(|[a, b]| a / b),
    );
    println!("{title}: {ratio:.2}");
}

fn seconds_an_attempt(simulation: &mut Simulation, steps: u32) -> f64 {
    let before = simulation.resource::<SweepCounts>().attempts;
    seconds(|| simulation.advance(steps).unwrap()) / (simulation.resource::<SweepCounts>().attempts - before) as f64
}

fn options() {
    let large = workload("single", &[("lattice.size", "[2000, 2000]"), ("cells.0.pitch", "2000")]);
    compare(
        "one cell, 2000 x 2000 over 200 x 200",
        [large, workload("single", &[])].map(|scene| warm(&scene, plain())),
        4000,
    );
    for (name, steps) in [("act-sparse", 16), ("act-dense", 16), ("single", 4000)] {
        compare(
            &format!("{name}, pixel entities over none"),
            [true, false].map(|on| warm(&workload(name, &[]), plain().pixel_entities(on))),
            steps,
        );
    }
    for (path, law) in [("volume.target", "min: 499, max: 501"), ("adhesion.crawler", "min: 19, max: 21")] {
        let drawn = workload(
            "act-dense",
            &[("kinds.crawler.distributions", &format!(r#"[(parameter: "{path}", law: Uniform({law}))]"#))],
        );
        compare(
            &format!("act-dense, {path} by cell over by kind"),
            [drawn, workload("act-dense", &[])].map(|scene| warm(&scene, plain())),
            16,
        );
    }
}

/// The settings that give the cells of `sorting` about three links each.
const LINKED: (&str, &str) = (
    "links",
    r#"[(between: ["dark", "dark"], strength: 1, length: 8, breaks_at: 16, most: 2, activation: -50),
        (between: ["light", "light"], strength: 1, length: 8, breaks_at: 16, most: 2, activation: -50),
        (between: ["dark", "light"], strength: 1, length: 8, breaks_at: 16, most: 1, activation: -50)]"#,
);

fn mechanics() {
    let in_both = |path: &str, value: &str| {
        let [dark, light] = ["dark", "light"].map(|kind| format!("kinds.{kind}.{path}"));
        workload("sorting", &[(&dark, value), (&light, value)])
    };
    let mut paired = in_both("distributions", r#"[(parameter: "custom.cadherin", law: Uniform(min: 0, max: 1))]"#);
    paired.set("pair_adhesion", r#""-min(own.cadherin, other.cadherin)""#).unwrap();
    for (title, scene) in [
        ("a length", in_both("length", "(target: 11, strength: 2)")),
        ("links", workload("sorting", &[LINKED])),
        ("pair_adhesion", paired),
        ("connected: Faces", in_both("connected", "Faces")),
    ] {
        let pair = [scene, workload("sorting", &[])].map(|scene| warm(&scene, plain()));
        let links = pair[0].values("mean(links)").unwrap()[0];
        compare(&format!("sorting with {title} ({links:.1} links a cell), over without"), pair, 16);
    }
    for name in ["sorting", "act-dense"] {
        let shapes = ["Hexagonal", "Square"].map(|shape| workload(name, &[("lattice.shape", shape)]));
        let mut pair = shapes.map(|scene| warm(&scene, plain()));
        let times = (0..15).map(|_| pair.each_mut().map(|side| seconds_an_attempt(side, 16)));
        println!("{name}, a hexagonal attempt over a square one: {:.2}", median(times.map(|[a, b]| a / b)));
    }
}

/// Two runs at once: on two threads each, over on one each.
fn crowding(name: &str) {
    let mut pairs = [2, 1].map(|threads| [0, 1].map(|_| warm(&workload(name, &[]), plain().threads(threads))));
    let both = |pair: &mut [Simulation; 2]| {
        seconds(|| {
            std::thread::scope(|scope| pair.iter_mut().for_each(|run| _ = scope.spawn(|| run.advance(16).unwrap())))
        })
    };
    let ratio = median((0..7).map(|_| pairs.each_mut().map(both)).map(|[a, b]| a / b));
    println!("{name}, two runs at once on two threads each, over on one each: {ratio:.2}");
}

fn threads() {
    for name in ["sorting", "sorting3d", "act-sparse", "act-dense", "long-cell"] {
        for threads in (1..).map(|n| 1 << n).take_while(|&n| n <= std::thread::available_parallelism().unwrap().get()) {
            compare(
                &format!("{name}, speed-up on {threads} threads"),
                [1, threads].map(|n| warm(&workload(name, &[]), plain().threads(n))),
                16,
            );
        }
        println!("{name} has {} slabs", warm(&workload(name, &[]), plain()).lattice().seams().len());
        crowding(name);
    }
}

fn growth() {
    for (cells, side) in [(10_000, 1100), (100_000, 3400)] {
        let mut scene = Scene::new(&[side, side], 20.0, 100_000);
        let rule = r#"Formula(parameter: "growth.rate", value: "growth.rate * (1 + free_surface)")"#;
        let kind = format!(
            r#"(adhesion: {{"*": 10}}, volume: (target: 30, strength: 2), growth: (rate: 1), division: (min_age: 20, rate: 0.2), death: (rate: 1e-4), rules: [{rule}])"#
        );
        scene
            .add_kind("cell", &kind)
            .unwrap()
            .set("seed", 1)
            .unwrap()
            .set("stop", format!("\"cells >= {cells}\""))
            .unwrap();
        scene.set("kinds.cell.division.min_volume", 40).unwrap().set("kinds.cell.growth.limit", 60).unwrap();
        scene.add_cells(r#"Blob(kinds: {"cell": 1}, side: 6, count: 1)"#).unwrap();
        let (mut simulation, mut cell_steps) = (Simulation::with_options(&scene, plain().threads(0)).unwrap(), 0);
        let count = |simulation: &mut Simulation| {
            cell_steps += if simulation.clock().step().is_multiple_of(8) { 8 * simulation.cell_ids().len() } else { 0 };
            true
        };
        let all = seconds(|| simulation.run_while(count).unwrap());
        let others: f64 = [Stage::Rules, Stage::Lifecycle, Stage::Division, Stage::Sample]
            .map(|stage| simulation.clock().seconds(stage))
            .iter()
            .sum();
        let (each, steps) = (all / cell_steps as f64 * 1e9, simulation.clock().step());
        println!(
            "1 to {cells} cells in {steps} steps: {each:.0} ns a cell and step, {:.0}% of it in rules, lifecycle and division",
            100.0 * others / all
        );
    }
}

fn chemistry() {
    let mut sweep = warm(&workload("act-dense", &[]), plain());
    for side in [100, 316] {
        let flow = |species: &str| format!(r#"Passive(across: "c", species: "{species}", permeability: 0.1)"#);
        let scene = Scene::from_text(&format!(
            r#"(lattice: (size: [{side}, {side}]), temperature: 0, steps: 0, kinds: {{"c": (frozen: true, contents: {{"a": 1}})}}, cells: [Grid(kinds: {{"c": 1}}, side: 1)],
            chemistry: (species: ["a", "b", "c", "d"], tree: (name: "bath", volume: 1e7, lattice: true, contents: {{"b": 1}}), flows: [{}, {}]))"#,
            flow("a"),
            flow("b")
        ));
        let mut simulation = warm(&scene, plain());
        let mut each = || {
            let before = simulation.clock().seconds(Stage::Chemistry);
            simulation.advance(16).unwrap();
            (simulation.clock().seconds(Stage::Chemistry) - before) / f64::from(16 * 2 * side * side)
        };
        println!(
            "{} compartments, a flow's step over a copy attempt: {:.2}",
            side * side,
            median((0..7).map(|_| each() / seconds_an_attempt(&mut sweep, 16)))
        );
    }
}

fn fields() {
    for (diffusion, edge) in [(0.2, ""), (1000.0, ""), (1000.0, "edge: 1")] {
        let mut scene = Scene::new(&[1024, 1024], 0.0, 0);
        scene.set("fields.c", format!("(diffusion: {diffusion}, decay: 0.001, gradient: [1, 2], {edge})")).unwrap();
        let (mut simulation, mut copy) = (Simulation::with_options(&scene, plain()).unwrap(), vec![1.0; 1 << 20]);
        let ratio = median((0..9).map(|_| {
            let step = seconds(|| simulation.step().unwrap());
            step / seconds(|| {
                std::hint::black_box(&mut copy).copy_from_slice(simulation.resource::<Fields>().get("c").unwrap())
            })
        }));
        println!("diffusion {diffusion} {edge}, a step over a copy of the array: {ratio:.1}");
    }
}

/// What two fields' reaction adds to their diffusion.
fn reactions() {
    let mut sweep = warm(&workload("sorting", &[]), plain());
    for scale in [0.16, 1.0, 4.0] {
        let spread = scale.to_string();
        let reacting = workload("reacting", &[("constants.spread", &spread)]);
        let mut inert = reacting.clone();
        inert.set("fields.u.reaction", "None").unwrap().set("fields.v.reaction", "None").unwrap();
        let mut pair = [reacting, inert].map(|scene| warm(&scene, plain()));
        let ratio = median((0..15).map(|_| {
            let [with, without] = pair.each_mut().map(|side| seconds(|| side.advance(8).unwrap()));
            (with - without) / seconds(|| sweep.advance(8).unwrap())
        }));
        println!("a reaction beside diffusion {scale}, over a step of sorting: {ratio:.2}");
    }
}

/// Collier's equations in the cells of `sorting`, on a lattice that holds 10,000 of them.
fn equations() {
    for speed in [0.01, 0.1, 1.0] {
        let mut scene = workload("delta-notch", &[]);
        scene.set("constants.pace", speed).unwrap();
        let mut simulation = warm(&scene, plain());
        let ratio = median((0..15).map(|_| {
            let spent =
                |simulation: &Simulation| [Stage::Equations, Stage::Sweep].map(|of| simulation.clock().seconds(of));
            let before = spent(&simulation);
            simulation.advance(8).unwrap();
            let after = spent(&simulation);
            (after[0] - before[0]) / (after[1] - before[1])
        }));
        println!("Delta-Notch in 10,000 cells at {speed} a step, over their sweep: {ratio:.2}");
    }
}

fn setting() {
    let mut simulation = warm(&workload("single", &[]), plain());
    let all = seconds(|| (0..10_000).for_each(|n| simulation.set("kinds.crawler.act.max", 20 + n % 7).unwrap()));
    println!("setting a number during a run: {:.0} µs", all * 100.0);
}

/// For `step_loop.py` to compare with.
fn step_loop() {
    let mut simulation = warm(&workload("single", &[]), plain());
    println!("{}", seconds(|| simulation.advance(20_000).unwrap()));
}

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let [name, workload, size] = &named[..]
        && name == "one-size"
    {
        return size::measure(workload, size);
    }
    let figures: [(&str, fn()); 13] = [
        ("setting", setting),
        ("mechanics", mechanics),
        ("options", options),
        ("threads", threads),
        ("growth", growth),
        ("chemistry", chemistry),
        ("fields", fields),
        ("reactions", reactions),
        ("equations", equations),
        ("size", size::all),
        ("bias", bias::whole_runs),
        ("seams", bias::seams),
        ("step-loop", step_loop),
    ];
    figures
        .into_iter()
        .filter(|figure| named.is_empty() || named.iter().any(|name| name == figure.0))
        .for_each(|figure| figure.1());
}
