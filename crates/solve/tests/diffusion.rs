//! The field solvers against a direct solve and a plain loop, on random problems of any contrast.

use morula_base::threads::{OneThread, Threads};
use morula_solve::diffusion::{Coefficients, Edge, Equation, Failure, FieldSolver, Mean, Owners, Shape, Sign};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Problem {
    shape: Shape,
    owners: Vec<usize>,
    coefficients: Vec<Coefficients>,
    edges: [[Option<f64>; 2]; 3],
    mean: Mean,
}

impl Owners for Problem {
    fn row(&self, row: usize) -> impl Iterator<Item = usize> {
        self.owners[row * self.shape.size[0]..][..self.shape.size[0]].iter().copied()
    }
}

impl Problem {
    fn position(&self, site: usize) -> [usize; 3] {
        let [width, height, _] = self.shape.size;
        [site % width, site / width % height, site / width / height]
    }

    fn at(&self, site: usize) -> Coefficients {
        self.coefficients[self.owners[site]]
    }

    /// Where a site's faces lead, not wrapped.
    fn around(&self, site: usize) -> Vec<[i64; 3]> {
        let [x, y, z] = self.position(site).map(|along| along as i64);
        let mut around = vec![[x - 1, y, z], [x + 1, y, z], [x, y - 1, z], [x, y + 1, z]];
        if self.shape.hexagonal {
            around.extend([-1, 1].map(|down| [if y % 2 == 0 { x + 1 } else { x - 1 }, y + down, z]));
        } else if self.shape.axes == 3 {
            around.extend([[x, y, z - 1], [x, y, z + 1]]);
        }
        around
    }

    /// The site at a place, or else the closed edges that it lies beyond, each as its axis and side.
    fn site_at(&self, at: [i64; 3]) -> Result<usize, Vec<[usize; 2]>> {
        let size = self.shape.size.map(|length| length as i64);
        let is_beyond = |&axis: &usize| !self.shape.periodic[axis] && !(0..size[axis]).contains(&at[axis]);
        let edges: Vec<_> = (0..3).filter(is_beyond).map(|axis| [axis, usize::from(at[axis] > 0)]).collect();
        let site = (0..3).rev().fold(0, |site, axis| site * size[axis] + at[axis].rem_euclid(size[axis]));
        if edges.is_empty() { Ok(site as usize) } else { Err(edges) }
    }

    fn equation(&self) -> Equation<'_, Problem> {
        Equation {
            shape: self.shape,
            owners: self,
            coefficients: &self.coefficients,
            edges: self.edges.map(|sides| sides.map(|held| held.map_or(Edge::Closed, Edge::Held))),
            sign: Sign::NotNegative,
            mean: self.mean,
        }
    }

    fn conductance(&self, site: usize, next: usize) -> f64 {
        let [a, b] = [site, next].map(|site| self.at(site).diffusion);
        if self.mean == Mean::Arithmetic && a * b > 0.0 { (a + b) / 2.0 } else { 2.0 / (1.0 / a + 1.0 / b) }
    }

    fn step(&self, values: &mut Vec<f64>) -> Result<(), Failure> {
        FieldSolver::default().step(&self.equation(), 1.0, values, &OneThread)
    }

    /// The same step by Gaussian elimination. It never subtracts, so every value is right to nearly all its digits.
    fn step_directly(&self, values: &[f64]) -> Vec<f64> {
        let sites = values.len();
        let mut links = vec![vec![0.0; sites]; sites];
        let mut sinks = vec![0.0; sites];
        let mut supply = vec![0.0; sites];
        for site in 0..sites {
            let Coefficients { diffusion, loss, secretion } = self.at(site);
            let weight = if loss == 0.0 { 1.0 } else { loss / loss.exp_m1() };
            sinks[site] = weight + loss;
            supply[site] = weight * values[site] + secretion;
            let share = if self.shape.hexagonal { 2.0 / 3.0 } else { 1.0 };
            for at in self.around(site) {
                match self.site_at(at) {
                    Ok(next) if next > site => links[site][next] += share * self.conductance(site, next),
                    Ok(_) => {}
                    Err(edges) => {
                        if let [[axis, side]] = edges[..]
                            && let Some(held) = self.edges[axis][side]
                        {
                            sinks[site] += share * diffusion;
                            supply[site] += share * diffusion * held;
                        }
                    }
                }
            }
        }
        let mut pivots = vec![0.0; sites];
        for site in 0..sites {
            let later: Vec<usize> = (site + 1..sites).filter(|&other| links[site][other] > 0.0).collect();
            pivots[site] = sinks[site] + later.iter().map(|&other| links[site][other]).sum::<f64>();
            for (index, &one) in later.iter().enumerate() {
                let share = links[site][one] / pivots[site];
                sinks[one] += share * sinks[site];
                supply[one] += share * supply[site];
                for &other in &later[index + 1..] {
                    links[one][other] += share * links[site][other];
                }
            }
        }
        for site in (0..sites).rev() {
            let known: f64 = (site + 1..sites).map(|other| links[site][other] * supply[other]).sum();
            supply[site] = (supply[site] + known) / pivots[site];
        }
        supply
    }

    /// For each site, the mean over its region: the connected sites with its coefficients.
    fn region_means(&self, values: &[f64]) -> Vec<f64> {
        let mut regions: Vec<usize> = (0..values.len()).collect();
        for site in 0..values.len() {
            for next in self.around(site).into_iter().filter_map(|at| self.site_at(at).ok()) {
                let [kept, merged] = [regions[site], regions[next]];
                if kept != merged && self.at(site) == self.at(next) {
                    for region in regions.iter_mut().filter(|region| **region == merged) {
                        *region = kept;
                    }
                }
            }
        }
        let mut totals = vec![0.0; values.len()];
        let mut sizes = vec![0.0; values.len()];
        for (&region, value) in regions.iter().zip(values) {
            totals[region] += value;
            sizes[region] += 1.0;
        }
        regions.iter().map(|&region| totals[region] / sizes[region]).collect()
    }

    /// The worst error, as a share of the site's own value or, if that is more, of its region's mean.
    fn worst_error(&self, got: &[f64], wanted: &[f64]) -> f64 {
        assert!(got.iter().all(|&value| value >= 0.0));
        let means = self.region_means(wanted);
        let error = |site: usize| (got[site] - wanted[site]).abs() / wanted[site].max(means[site]).max(1e-200);
        (0..got.len()).map(error).fold(0.0, f64::max)
    }

    fn is_closed(&self) -> bool {
        self.edges == [[None; 2]; 3] && self.coefficients.iter().all(|own| own.loss == 0.0 && own.secretion == 0.0)
    }
}

fn power_of_ten(random: &mut ChaCha8Rng, low: f64, high: f64) -> f64 {
    10_f64.powf(random.random_range(low..high))
}

fn random_shape(random: &mut ChaCha8Rng, scale: usize, may_be_hexagonal: bool) -> Shape {
    let longest = match random.random_range(0..6) {
        0 => [60 * scale, 1, 1],
        1 => [1, 60 * scale, 1],
        2..5 => [16 * scale, 16 * scale, 1],
        _ => [7 * scale, 6 * scale, 6],
    };
    let size = longest.map(|longest| random.random_range(longest.div_ceil(3)..=longest));
    let periodic = size.map(|n| n >= 3 && random.random_bool(0.3));
    let hexagonal = may_be_hexagonal && size[2] == 1 && (!periodic[1] || size[1].is_multiple_of(2));
    Shape { axes: if size[2] > 1 { 3 } else { 2 }, size, periodic, hexagonal }
}

/// The medium is always fast enough for the implicit solver.
fn extreme_coefficients(random: &mut ChaCha8Rng) -> Vec<Coefficients> {
    let decades = [3.0, 6.0, 12.0, 20.0][random.random_range(0..4)];
    let has_sinks = random.random_bool(0.6);
    let medium = power_of_ten(random, 1.0, decades);
    let owner = |owner: usize| {
        let diffusion = match random.random_range(0..6) {
            _ if owner == 0 => medium,
            0 => 0.0,
            1 | 2 => medium,
            _ => power_of_ten(random, -decades, decades),
        };
        let mut sometimes = |chance: f64| {
            if has_sinks && random.random_bool(chance) { power_of_ten(random, -decades, 1.5 * decades) } else { 0.0 }
        };
        Coefficients { diffusion, loss: sometimes(0.4), secretion: sometimes(0.15) }
    };
    let mut coefficients: Vec<_> = (0..5).map(owner).collect();
    // This keeps the field from the solver for uniform coefficients.
    coefficients.push(Coefficients { diffusion: 0.999 * medium, loss: 0.0, secretion: 0.0 });
    coefficients
}

/// One diffusion coefficient, and losses that are slow beside it, as in most scenes.
fn ordinary_coefficients(random: &mut ChaCha8Rng) -> Vec<Coefficients> {
    let diffusion = power_of_ten(random, 1.0, 4.0);
    let owner = |owner: usize| {
        let loss = if random.random_bool(0.6) { diffusion * power_of_ten(random, -5.0, -1.0) } else { 0.0 };
        Coefficients { diffusion, loss, secretion: if owner == 4 { 1.0 } else { 0.0 } }
    };
    (0..5).map(owner).collect()
}

/// Lays a layer, a box, a hollow box or a sprinkle of one owner over the sites.
fn add_feature(problem: &mut Problem, random: &mut ChaCha8Rng) {
    let owner = random.random_range(1..5);
    let from = problem.shape.size.map(|n| random.random_range(0..n));
    let to = [0, 1, 2].map(|axis| random.random_range(from[axis]..problem.shape.size[axis]));
    let across = random.random_range(0..problem.shape.axes);
    let thickness = random.random_range(1..4);
    let feature = random.random_range(0..7);
    for site in 0..problem.owners.len() {
        let at = problem.position(site);
        let in_box = (0..3).all(|axis| (from[axis]..=to[axis]).contains(&at[axis]));
        let on_face = (0..3).any(|axis| problem.shape.size[axis] > 1 && [from[axis], to[axis]].contains(&at[axis]));
        let is_covered = match feature {
            0..3 => (from[across]..from[across] + thickness).contains(&at[across]),
            3 => in_box,
            4 | 5 => in_box && on_face,
            _ => random.random_bool(0.3),
        };
        if is_covered {
            problem.owners[site] = owner;
        }
    }
}

/// A problem, and its first values.
fn mean_for(seed: u64) -> Mean {
    if seed % 5 == 2 { Mean::Arithmetic } else { Mean::Harmonic }
}

fn random_problem(seed: u64, scale: usize) -> (Problem, Vec<f64>) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let shape = random_shape(random, scale, seed.is_multiple_of(3));
    let coefficients =
        if seed.is_multiple_of(4) { ordinary_coefficients(random) } else { extreme_coefficients(random) };
    let mut problem =
        Problem { shape, owners: vec![0; shape.sites()], coefficients, edges: [[None; 2]; 3], mean: mean_for(seed) };
    for _ in 0..random.random_range(1..7) {
        add_feature(&mut problem, random);
    }
    for axis in (0..shape.axes).filter(|&axis| !shape.periodic[axis]) {
        for side in 0..2 {
            if random.random_bool(0.2) {
                problem.edges[axis][side] =
                    Some([0.0, 1.0, power_of_ten(random, -30.0, 30.0)][random.random_range(0..3)]);
            }
        }
    }
    let levels: [f64; 5] =
        std::array::from_fn(|_| [0.0, 1.0, power_of_ten(random, -60.0, 30.0)][random.random_range(0..3)]);
    let filled = [1.0, 0.01][random.random_range(0..2)];
    let value = |&owner: &usize| if random.random_bool(filled) { levels[owner] * random.random::<f64>() } else { 0.0 };
    let values = problem.owners.iter().map(value).collect();
    (problem, values)
}

/// Each solver goes on from its own values, so that errors can add up. Returns the worst.
fn compare(seeds: std::ops::Range<u64>, scale: usize, steps: usize) -> f64 {
    let mut worst = 0.0_f64;
    for seed in seeds {
        let (problem, mut values) = random_problem(seed, scale);
        let total: f64 = values.iter().sum();
        let mut wanted = values.clone();
        for step in 1..=steps {
            assert_eq!(problem.step(&mut values), Ok(()), "seed {seed}, step {step}");
            wanted = problem.step_directly(&wanted);
            let error = problem.worst_error(&values, &wanted);
            assert!(error < 0.01, "seed {seed}, step {step}: off by {error}");
            worst = worst.max(error);
        }
        if problem.is_closed() {
            assert!((values.iter().sum::<f64>() - total).abs() <= 1e-12 * total, "seed {seed}");
        }
    }
    worst
}

#[test]
fn every_region_is_within_one_percent_of_a_direct_solve() {
    compare(0..400, 1, 3);
}

#[test]
fn errors_do_not_add_up_over_many_steps() {
    compare(400..420, 1, 100);
}

#[test]
#[ignore = "takes minutes; run it with --release after a change to the solver"]
fn many_more_and_larger_problems() {
    println!("small: {:e}", compare(1000..21_000, 1, 3));
    println!("long: {:e}", compare(30_000..30_200, 1, 300));
    println!("large: {:e}", compare(40_000..40_300, 3, 2));
}

#[test]
fn a_supply_that_overflows_is_a_failure() {
    for diffusion in [0.1, 1e6] {
        let problem = Problem {
            shape: Shape { axes: 2, size: [4, 4, 1], ..Shape::default() },
            owners: vec![0; 16],
            coefficients: vec![Coefficients { diffusion, loss: 0.0, secretion: 1e308 }],
            edges: [[Some(1e308); 2], [None; 2], [None; 2]],
            mean: Mean::Harmonic,
        };
        assert_eq!(problem.step(&mut vec![0.0; 16]), Err(Failure::RanAway));
    }
}

/// Runs each job's parts one after another, but has the work shared out as for several threads.
struct Pretended(usize);

impl Threads for Pretended {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, _: usize, job: &(dyn Fn(usize) + Sync)) {
        job(0);
    }
}

impl Problem {
    /// `dc/dt` at a site, from the definition.
    fn rate(&self, values: &[f64], site: usize) -> f64 {
        let Coefficients { diffusion, loss, secretion } = self.at(site);
        let inflow = |at: [i64; 3]| match self.site_at(at) {
            Ok(next) => self.conductance(site, next) * (values[next] - values[site]),
            Err(edges) => self.edges[edges[0][0]][edges[0][1]].map_or(0.0, |held| diffusion * (held - values[site])),
        };
        self.around(site).into_iter().map(inflow).sum::<f64>() + secretion - loss * values[site]
    }
}

fn slow_problem(seed: u64, shape: impl FnOnce(&mut ChaCha8Rng) -> Shape) -> (Problem, Vec<f64>) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let shape = shape(random);
    let medium = Coefficients { diffusion: 1.7, loss: 0.02, secretion: 0.1 };
    let owner = |owner: usize| match seed % 5 {
        1 => Coefficients { loss: 0.01 * owner as f64, secretion: owner as f64, ..medium },
        2 => Coefficients { secretion: owner as f64, ..medium },
        3 | 4 => Coefficients { diffusion: [1.7, 0.0, 0.3, 1.0, 1.7][owner], loss: 0.01 * owner as f64, ..medium },
        _ => medium,
    };
    let coefficients = (0..5).map(owner).collect();
    let mut problem =
        Problem { shape, owners: vec![0; shape.sites()], coefficients, edges: [[None; 2]; 3], mean: mean_for(seed) };
    (0..4).for_each(|_| add_feature(&mut problem, random));
    for axis in (0..shape.axes).filter(|&axis| !shape.periodic[axis]) {
        problem.edges[axis] = [0, 1].map(|_| random.random_bool(0.5).then(|| random.random()));
    }
    let values = (0..shape.sites()).map(|_| random.random()).collect();
    (problem, values)
}

#[test]
fn explicit_substeps_are_those_of_a_plain_loop() {
    for seed in 0..150 {
        let (problem, mut values) = slow_problem(seed, |random| random_shape(random, 2, false));
        let substeps = (2.0 * problem.shape.axes as f64 * 1.7 / 0.9).ceil();
        let mut wanted = values.clone();
        for _ in 0..substeps as usize {
            let span = |loss: f64| if loss == 0.0 { 1.0 / substeps } else { -(-loss / substeps).exp_m1() / loss };
            let next = |site: usize| wanted[site] + span(problem.at(site).loss) * problem.rate(&wanted, site);
            wanted = (0..wanted.len()).map(next).collect();
        }
        assert_eq!(problem.step(&mut values), Ok(()));
        assert!(problem.worst_error(&values, &wanted) < 1e-12, "seed {seed}");
    }
}

#[test]
fn no_bit_depends_on_threads_or_on_what_the_solver_did_before() {
    let mut used = FieldSolver::default();
    for seed in 0..12 {
        let (size, axes) = if seed % 2 == 0 { ([101, 700, 1], 2) } else { ([13, 24, 230], 3) };
        let periodic = [seed % 4 < 2, seed >= 6, seed >= 6 && axes == 3];
        let (problem, values) = slow_problem(seed, |_| Shape { axes, size, periodic, hexagonal: false });
        for steps in [1.0, 30.0] {
            let [mut alone, mut shared] = [values.clone(), values.clone()];
            assert_eq!(FieldSolver::default().step(&problem.equation(), steps, &mut alone, &OneThread), Ok(()));
            assert_eq!(used.step(&problem.equation(), steps, &mut shared, &Pretended(3)), Ok(()));
            assert!(alone == shared, "seed {seed}");
        }
    }
}
