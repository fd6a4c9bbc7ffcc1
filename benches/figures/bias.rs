//! How far the parallel schedule's results are from the serial sweep's.

use morula::{Cell, Datum, Scene, Simulation, Tissue};
use rayon::prelude::*;

const FIGURES: [&str; 5] = ["travel x", "travel y", "volume spread", "perimeter", "contacts"];
const WINDOW: u32 = 40;

/// Travel is the mean distance along an axis in a window; contacts are those between cells of the first and last kind.
fn figures(scene: &Scene) -> [f64; 5] {
    let mut simulation = Simulation::with_options(scene, super::plain()).unwrap();
    let (mut sums, mut before) = ([0.0; 5], Vec::<[f64; 3]>::new());
    simulation.advance(60).unwrap();
    for _ in 0..6 {
        simulation.advance(WINDOW).unwrap();
        let cells: Vec<&Cell> =
            simulation.cell_ids().into_iter().map(|id| simulation.get(simulation.cell(id).unwrap()).unwrap()).collect();
        let now: Vec<_> = cells.iter().map(|cell| cell.centre(simulation.lattice())).collect();
        (0..2).for_each(|axis| {
            sums[axis] += now.iter().zip(&before).map(|(a, b)| (a[axis] - b[axis]).abs()).sum::<f64>()
        });
        sums[2] += simulation.values("abs(volume - volume.target)").unwrap().iter().sum::<f64>();
        sums[3] += simulation.values("perimeter").unwrap().iter().sum::<f64>();
        let contacts = simulation.table("contacts").unwrap().rows;
        sums[4] += if let Datum::Whole(pairs) = contacts[contacts.len() / 2 + contacts.len() % 2][3] {
            pairs as f64
        } else {
            0.0
        };
        before = now;
    }
    sums
}

/// The mean and the square of its relative standard error.
fn summary(values: Vec<f64>) -> (f64, f64) {
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    (mean, values.iter().map(|value| (value / mean - 1.0).powi(2)).sum::<f64>() / (count - 1.0) / count)
}

pub fn all() {
    let driven = [
        ("lattice.size", "[200, 600]"),
        ("cells.0.pitch", "10"),
        ("kinds.dark.drive", "[0, 20]"),
        ("kinds.light.drive", "[0, 20]"),
    ];
    let cases: [(&str, &[(&str, &str)], u32); 5] = [
        ("act-sparse", &[], 24),
        ("act-dense", &[("lattice.size", "[750, 750]")], 10),
        ("sorting", &[], 4),
        ("sorting", &[("lattice.size", "[128, 512]")], 12),
        ("sorting", &driven, 8),
    ];
    for (name, settings, seeds) in cases {
        let run = |sweep: &str, seed: u32| {
            figures(super::workload(name, settings).set("sweep", sweep).unwrap().set("seed", seed).unwrap())
        };
        let [parallel, serial] =
            ["Auto", "Serial"].map(|sweep| (0..seeds).into_par_iter().map(|seed| run(sweep, seed)).collect::<Vec<_>>());
        assert!(parallel != serial, "{name} is too small for slabs");
        let differences = FIGURES.iter().enumerate().map(|(index, figure)| {
            let [ours, plain] = [&parallel, &serial].map(|runs| summary(runs.iter().map(|run| run[index]).collect()));
            format!("{figure} {:+.1} ± {:.1}%", 100.0 * (ours.0 / plain.0 - 1.0), 100.0 * (ours.1 + plain.1).sqrt())
        });
        println!("{name} {settings:?}, {seeds} seeds: {}", differences.collect::<Vec<_>>().join(", "));
    }
}
