//! How far the parallel schedule's results are from the serial sweep's: over whole runs, and at the seams.

use morula::{Cell, Datum, Scene, Simulation, Tissue};
use rayon::prelude::*;

type Settings = &'static [(&'static str, &'static str)];

const CRAWLER: &str = r#"(adhesion: {"medium": 4, "*": 10}, volume: (target: 512, strength: 10), act: (max: 20, strength: 70), connected: Faces)"#;

/// A title, a workload with its settings, and the numbers of seeds and of windows at the seams.
type Case = (&'static str, &'static str, Settings, u32, u32);

const CASES: [Case; 11] = [
    ("`act-sparse`", "act-sparse", &[], 56, 160),
    ("`act-dense`", "act-dense", &[], 64, 160),
    ("`sorting`", "sorting", &[], 12, 48),
    ("`sorting` on 128 x 512", "sorting", &[("lattice.size", "[128, 512]")], 56, 160),
    ("the same with links", "sorting", &[("lattice.size", "[128, 512]"), super::LINKED], 56, 160),
    (
        "loose cells driven along y",
        "sorting",
        &[
            ("lattice.size", "[200, 600]"),
            ("cells.0.pitch", "10"),
            ("kinds.dark.drive", "[0, 20]"),
            ("kinds.light.drive", "[0, 20]"),
        ],
        48,
        160,
    ),
    ("`sorting3d`, in several phases", "sorting3d", &[], 24, 48),
    ("`act-dense` on 3000 x 150, in several phases", "act-dense", &[("lattice.size", "[3000, 150]")], 32, 80),
    ("`sorting3d` on 96 x 96 x 160", "sorting3d", &[("lattice.size", "[96, 96, 160]")], 6, 24),
    (
        "crawling cells on 48 x 48 x 288",
        "sorting3d",
        &[
            ("lattice.size", "[48, 48, 288]"),
            ("cells.0.pitch", "16"),
            ("kinds.dark", CRAWLER),
            ("kinds.light", CRAWLER),
        ],
        48,
        160,
    ),
    (
        "`long-cell` on 128 x 512: that cell itself, and all contacts",
        "long-cell",
        &[("lattice.size", "[128, 512]")],
        600,
        0,
    ),
];

/// The cells that count: the long one, in the workload that has one.
fn watched(simulation: &Simulation) -> Vec<u32> {
    simulation.select(Some("long"), None).unwrap_or_else(|_| simulation.cell_ids())
}

fn centres(simulation: &Simulation) -> Vec<[f64; 3]> {
    let centre = |id| simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap().centre(simulation.lattice());
    watched(simulation).into_iter().map(centre).collect()
}

fn total(simulation: &Simulation, formula: &str) -> f64 {
    let watched = watched(simulation);
    let values = simulation.cell_ids().into_iter().zip(simulation.values(formula).unwrap());
    values.filter(|(id, _)| watched.binary_search(id).is_ok()).map(|(_, value)| value).sum()
}

/// Travel along each axis in 20 steps, the volume's distance from its target, the perimeter, and unlike contacts.
fn whole_run(scene: &Scene) -> Vec<f64> {
    let (mut simulation, mut sums) = (Simulation::with_options(scene, super::plain()).unwrap(), vec![0.0; 6]);
    simulation.advance(60).unwrap();
    for _ in 0..12 {
        let before = centres(&simulation);
        for _ in 0..10 {
            simulation.advance(2).unwrap();
            sums[3] += total(&simulation, "abs(volume - volume.target)");
        }
        for (now, before) in centres(&simulation).into_iter().zip(before) {
            (0..3).for_each(|axis| sums[axis] += (now[axis] - before[axis]).abs());
        }
        sums[4] += total(&simulation, "perimeter");
        for row in simulation.table("contacts").unwrap().rows {
            if let [_, Datum::Text(a), Datum::Text(b), Datum::Whole(pairs)] = &row[..] {
                sums[5] += *pairs as f64 * f64::from(a != b && &**a != "medium");
            }
        }
    }
    sums
}

/// One layout's 15 further steps, taken in parallel and serially from the same state. For each way: the travel along x
/// and across the seams of the cells on one, the cells' sites beside one, and the contacts across one.
/// `None` if the run has no slabs any more.
fn at_seams(parallel: &mut Simulation) -> Option<[Vec<f64>; 2]> {
    // A small lattice has slabs only while none of its cells is too long.
    for _ in 0..20 {
        parallel.advance(16 - parallel.clock().step() % 16).unwrap();
        if parallel.lattice().seams().len() > 1 {
            break;
        }
    }
    let (seams, axis, size) =
        (parallel.lattice().seams(), parallel.lattice().dimensions() - 1, parallel.lattice().size());
    if seams.len() <= 1 {
        return None;
    }
    let (before, layers) = (centres(parallel), f64::from(size[axis]));
    let radius = (total(parallel, "volume") / before.len() as f64).powf(1.0 / (axis + 1) as f64) / 2.0;
    let is_on_seam = |centre: &[f64; 3]| {
        seams.iter().any(|&seam| (centre[axis] + 0.5 + radius - f64::from(seam)).rem_euclid(layers) < 2.0 * radius)
    };
    let mut serial = Simulation::from_checkpoint(&parallel.checkpoint().unwrap(), super::plain()).unwrap();
    serial.set("sweep", "Serial").unwrap();
    Some([parallel, &mut serial].map(|simulation| {
        simulation.advance(15).unwrap();
        let (mut sums, ids) = (vec![0.0; 4], simulation.lattice().ids());
        for (now, before) in centres(simulation).iter().zip(&before).filter(|cell| is_on_seam(cell.1)) {
            (sums[0], sums[1]) = (sums[0] + (now[0] - before[0]).abs(), sums[1] + (now[axis] - before[axis]).abs());
        }
        let layer = |index: i32| {
            ids.chunks(ids.len() / size[axis] as usize).nth(index.rem_euclid(size[axis]) as usize).unwrap()
        };
        for (&below, &above) in seams.iter().flat_map(|&seam| layer(seam - 1).iter().zip(layer(seam))) {
            (sums[2], sums[3]) =
                (sums[2] + f64::from(below > 0) + f64::from(above > 0), sums[3] + f64::from(below != above));
        }
        sums
    }))
}

/// A table's row: for each figure, the parallel runs' excess in percent, with its standard error over the pairs.
fn print_row(title: &str, pairs: &[[Vec<f64>; 2]]) {
    let (count, mut row) = (pairs.len() as f64, format!("| {title} | {} |", pairs.len()));
    for figure in 0..pairs[0][0].len() {
        let serial = pairs.iter().map(|pair| pair[1][figure]).sum::<f64>() / count;
        let excess: Vec<f64> = pairs.iter().map(|pair| 100.0 * (pair[0][figure] - pair[1][figure]) / serial).collect();
        let mean = excess.iter().sum::<f64>() / count;
        let error = (excess.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
        row += &if serial > 0.0 { format!(" {mean:+.1} ± {error:.1} |") } else { " |".into() };
    }
    println!("{row}");
}

fn scene(workload: &str, settings: Settings, sweep: &str, seed: u32) -> Scene {
    super::workload(workload, &[settings, &[("sweep", sweep), ("seed", &seed.to_string())]].concat())
}

/// An argument such as `case=links` keeps to the cases with that word in their title.
fn cases() -> impl Iterator<Item = Case> {
    let word = std::env::args().find_map(|argument| Some(argument.strip_prefix("case=")?.to_string()));
    CASES.into_iter().filter(move |case| case.0.contains(word.as_deref().unwrap_or_default()))
}

pub fn whole_runs() {
    for (title, workload, settings, seeds, _) in cases() {
        let pair = |seed| ["Auto", "Serial"].map(|sweep| whole_run(&scene(workload, settings, sweep, seed)));
        let pairs: Vec<_> = (0..seeds).into_par_iter().map(pair).collect();
        assert!(pairs.iter().all(|pair| pair[0] != pair[1]), "{title} is too small for slabs");
        print_row(title, &pairs);
    }
}

pub fn seams() {
    const SEEDS: u32 = 4;
    for (title, workload, settings, _, windows) in cases().filter(|case| case.4 > 0) {
        let run = |seed| {
            let mut simulation = super::warm(&scene(workload, settings, "Auto", seed), super::plain());
            std::iter::from_fn(move || at_seams(&mut simulation))
        };
        // Where a run loses its slabs, another seed goes on.
        let share = |first| {
            let seeds = (first..windows).step_by(SEEDS as usize);
            Vec::from_iter(seeds.flat_map(run).take((windows / SEEDS) as usize))
        };
        let pairs = Vec::from_par_iter((0..SEEDS).into_par_iter().flat_map(share));
        assert!(!pairs.is_empty(), "{title} is too small for slabs");
        print_row(title, &pairs);
    }
}
