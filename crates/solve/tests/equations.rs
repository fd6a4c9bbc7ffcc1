//! A step of differential equations is right to 1e-5, stiff or not: against closed forms and SciPy.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use morula_solve::equations::{Cause, Failure, Systems, integrate};

const ANY: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

/// Rates from the row's number, the time and the values. Their slopes are taken by differences.
struct Closure<F> {
    rates: F,
    rows: Vec<usize>,
    evaluations: usize,
}

impl<F: Fn(usize, f64, &[f64]) -> Vec<f64>> Systems for Closure<F> {
    fn choose(&mut self, rows: &[usize]) {
        self.rows = rows.to_vec();
    }

    fn rates(&mut self, times: &[f64], values: &[f64], rates: &mut [f64]) {
        self.evaluations += 1;
        for (place, &row) in self.rows.iter().enumerate() {
            let own: Vec<f64> = values[place..].iter().step_by(times.len()).copied().collect();
            for (unknown, rate) in (self.rates)(row, times[place], &own).into_iter().enumerate() {
                rates[unknown * times.len() + place] = rate;
            }
        }
    }

    fn slopes(&mut self, times: &[f64], values: &[f64], slopes: &mut [f64]) {
        for (place, &row) in self.rows.iter().enumerate() {
            let own: Vec<f64> = values[place..].iter().step_by(times.len()).chain([&times[place]]).copied().collect();
            for by in 0..own.len() {
                let nudge = 1e-5 * own[by].abs() + 1e-7;
                let [below, above] = [-nudge, nudge].map(|nudge| {
                    let mut moved = own.clone();
                    moved[by] += nudge;
                    (self.rates)(row, moved.pop().unwrap(), &moved)
                });
                for of in 0..below.len() {
                    slopes[(of * own.len() + by) * times.len() + place] = (above[of] - below[of]) / (2.0 * nudge);
                }
            }
        }
    }
}

/// One row's values after a step, and how often its rates were evaluated.
fn step_within(
    range: RangeInclusive<f64>,
    start: &[f64],
    rates: impl Fn(f64, &[f64]) -> Vec<f64>,
) -> Result<(Vec<f64>, usize), Failure> {
    let mut systems = Closure { rates: |_, time, values: &[f64]| rates(time, values), rows: vec![], evaluations: 0 };
    let mut values = start.to_vec();
    let failures = integrate(&mut systems, &vec![range; start.len()], &mut values);
    failures.first().map_or(Ok((values, systems.evaluations)), |failure| Err(*failure))
}

/// Each value is within 1e-5 of the larger of its sizes at the start and the end.
#[track_caller]
fn assert_step(start: &[f64], rates: impl Fn(f64, &[f64]) -> Vec<f64>, wanted: &[f64], most_evaluations: usize) {
    let (found, evaluations) = step_within(ANY, start, rates).unwrap();
    for ((found, wanted), start) in found.iter().zip(wanted).zip(start) {
        assert!((found - wanted).abs() <= 1e-5 * wanted.abs().max(start.abs()), "{found} for {wanted}");
    }
    assert!(evaluations <= most_evaluations, "{evaluations} evaluations");
}

#[test]
fn each_step_agrees_with_scipy() {
    type Rates = fn(&[f64]) -> Vec<f64>;
    let problems: [(&str, Rates); 4] = [
        ("Robertson", |y| {
            let fast = 3e7 * y[1] * y[1];
            vec![1e4 * y[1] * y[2] - 0.04 * y[0], 0.04 * y[0] - 1e4 * y[1] * y[2] - fast, fast]
        }),
        ("van der Pol", |y| vec![0.2 * y[1], 0.2e4 * ((1.0 - y[0] * y[0]) * y[1] - y[0])]),
        ("Oregonator", |y| {
            let first = 772.7 * (y[1] + y[0] * (1.0 - 8.375e-6 * y[0] - y[1]));
            vec![first, 10.0 / 77.27 * (y[2] - (1.0 + y[0]) * y[1]), 1.61 * (y[0] - y[2])]
        }),
        ("Brusselator", |y| vec![1.0 + y[0] * y[0] * y[1] - 4.0 * y[0], 3.0 * y[0] - y[0] * y[0] * y[1]]),
    ];
    let courses: BTreeMap<String, Vec<Vec<f64>>> = serde_json::from_str(include_str!("data/equations.json")).unwrap();
    for (name, rates) in problems {
        for pair in courses[name].windows(2) {
            assert_step(&pair[0], |_, y| rates(y), &pair[1], 15_000);
        }
    }
}

#[test]
fn the_work_is_bounded_at_any_stiffness() {
    for rate in [1e-3, 0.1, 1.0, 3.0, 10.0, 100.0, 1e3, 1e4, 1e6, 1e9, 1e13, 1e20_f64] {
        assert_step(&[2.0], |_, y| vec![rate * (1.0 - y[0])], &[1.0 + (-rate).exp()], 600);
        assert_step(&[0.0], |_, y| vec![rate * (1.0 - y[0])], &[-(-rate).exp_m1()], 600);
        assert_step(&[1.0], |_, y| vec![-rate * y[0]], &[(-rate).exp()], 1200);
        // The problem of Prothero and Robinson, in which the fast value follows the time.
        let follows = |time: f64, y: &[f64]| vec![rate * ((3.0 * time).cos() - y[0]) - 3.0 * (3.0 * time).sin()];
        assert_step(&[1.0], follows, &[3.0_f64.cos()], 600);
    }
}

#[test]
fn a_gentle_step_takes_one_attempt_and_a_constant_rate_is_exact() {
    assert_step(&[1.0], |_, y| vec![-0.2 * y[0]], &[(-0.2_f64).exp()], 7);
    assert_eq!(step_within(ANY, &[9.0, 0.0], |_, _| vec![1.0, 0.1]).unwrap(), (vec![10.0, 0.1], 7));
}

#[test]
fn each_value_is_held_to_its_own_size() {
    assert_step(&[1e6, 1e-9], |_, y| vec![1.0, 4.0 * y[1]], &[1e6 + 1.0, 1e-9 * 4.0_f64.exp()], 300);
    // A chain that starts from nothing: the nth value is 1 / n!.
    let wanted: Vec<f64> = (1..=9).map(|n| 1.0 / f64::from((1..=n).product::<u32>())).collect();
    assert_step(&[0.0; 9], |_, y| [&[1.0], &y[..8]].concat(), &wanted, 8000);
    let start = [&[1.0][..], &[0.0; 9]].concat();
    assert_step(&start, |_, y| [&[0.0], &y[..9]].concat(), &[&[1.0], &wanted[..]].concat(), 2500);
}

#[test]
fn many_turns_in_one_step_keep_their_phase() {
    for speed in [1.0, 10.0, 100.0_f64] {
        let (found, _) = step_within(ANY, &[1.0, 0.0], |_, y| vec![-speed * y[1], speed * y[0]]).unwrap();
        assert!((found[0] - speed.cos()).hypot(found[1] - speed.sin()) < 1e-5, "{speed}");
    }
}

#[test]
fn jumps_in_a_rate_are_crossed() {
    for start in [0.0, 1e-30, 1.0] {
        assert_step(&[start], |time, _| vec![f64::from(time > 0.3)], &[start + 0.7], 1500);
    }
    assert_step(&[0.0], |_, y| vec![if y[0] < 0.5 { 2.0 } else { 0.1 }], &[0.575], 1000);
    assert_step(&[0.09], |_, y| vec![-y[0].sqrt()], &[0.0], 3000);
}

#[test]
fn a_rate_that_switches_back_and_forth_holds_its_threshold() {
    for threshold in [0.0, 1.0] {
        for start in [threshold, threshold + 0.3] {
            let (found, evaluations) = step_within(ANY, &[start], |_, y| vec![(threshold - y[0]).signum()]).unwrap();
            assert!((found[0] - threshold).abs() < 1e-4 && evaluations < 400_000, "{found:?} in {evaluations}");
        }
    }
}

#[test]
fn a_value_of_rounding_noise_does_not_stall_the_others() {
    let rates = |_, y: &[f64]| vec![-y[0], (y[0] * 0.1 + y[0] * 0.2) - y[0] * 0.3];
    let (found, evaluations) = step_within(ANY, &[1.0, 1e-20], rates).unwrap();
    assert!((found[0] - (-1.0_f64).exp()).abs() < 1e-5 && evaluations < 10_000, "{found:?} in {evaluations}");
}

#[test]
fn a_value_stops_at_its_range_and_leaves_it_when_its_rate_turns() {
    // It reaches 0 before half time, and rises from there. The second value sums it up, and never sees it below 0.
    let (found, _) = step_within(0.0..=9.0, &[0.0, 0.0], |time, y| vec![8.0 * (time - 0.5), y[0]]).unwrap();
    assert!((found[0] - 1.0).abs() < 1e-5 && (found[1] - 1.0 / 6.0).abs() < 1e-5, "{found:?}");
    for rate in [30.0, 1e8] {
        let (found, _) = step_within(0.0..=9.0, &[1.0, 1.0], |_, y| vec![rate * (20.0 - y[0]), -rate]).unwrap();
        assert_eq!(found, [9.0, 0.0]);
    }
}

#[test]
fn a_failure_names_its_unknown_and_its_cause() {
    let failure = |rate: fn(f64, f64) -> f64| {
        let Failure { unknown, cause, .. } =
            step_within(ANY, &[1.0, 2.0], |t, y| vec![1.0, rate(t, y[1])]).unwrap_err();
        (unknown, cause)
    };
    assert_eq!(failure(|_, y| (1.0 - y).ln()), (1, Cause::NotFinite));
    assert_eq!(failure(|time, _| (0.5 - time).sqrt()), (1, Cause::NotFinite));
    assert_eq!(failure(|_, y| y * y).0, 1);
    // The implicit method, which the first value calls for, must not leap over the pole of the second.
    let pole = step_within(ANY, &[1.0, 2.0], |time, y| vec![1e6 * (time - y[0]), y[1] * y[1]]);
    assert_eq!(pole.unwrap_err().unknown, 1);
    assert_eq!(failure(|_, y| 1e3 * y), (1, Cause::NotFinite));
}

#[test]
fn a_row_has_the_same_bits_in_any_company() {
    let rates = |row: usize, time: f64, y: &[f64]| {
        vec![10_f64.powi(row as i32 - 2) * (y[1] - y[0]), if row == 5 { f64::NAN } else { time - y[0] * y[1] }]
    };
    let mut values = [[1.0; 10], [0.5; 10]].concat();
    let failures = integrate(&mut Closure { rates, rows: vec![], evaluations: 0 }, &[ANY; 2], &mut values);
    assert_eq!(failures, [Failure { row: 5, unknown: 1, cause: Cause::NotFinite }]);
    for row in (0..10).filter(|&row| row != 5) {
        let (alone, _) = step_within(ANY, &[1.0, 0.5], |time, y| rates(row, time, y)).unwrap();
        assert_eq!(alone, [values[row], values[10 + row]]);
    }
}
