//! Each species follows its equations at its own scale: against closed forms, the matrix exponential and SciPy.

use morula_base::threads::OneThread;
use morula_solve::reactions::{Batch, Integrator, Kinetic, RateLaw};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

/// One instance of a process.
#[derive(Clone)]
struct Process {
    law: RateLaw,
    pools: Vec<u32>,
    changes: Vec<f64>,
    orders: Vec<f64>,
    constant: f64,
}

/// Mass action. A pool that is listed twice counts twice.
fn reaction(reactants: &[u32], products: &[u32], constant: f64) -> Process {
    let mut pools = [reactants, products].concat();
    pools.sort_unstable();
    pools.dedup();
    let count = |side: &[u32], pool: u32| side.iter().filter(|&&other| other == pool).count() as f64;
    let changes = pools.iter().map(|&pool| count(products, pool) - count(reactants, pool)).collect();
    let orders = pools.iter().map(|&pool| count(reactants, pool)).collect();
    Process { law: RateLaw::MassAction, pools, changes, orders, constant }
}

fn passive(outside: u32, inside: u32, constant: f64) -> Process {
    let pools = vec![outside, inside];
    Process { law: RateLaw::Passive, pools, changes: vec![-1.0, 1.0], orders: vec![1.0, 0.0], constant }
}

fn pump(from: u32, to: u32, half_max: Option<f64>, constant: f64) -> Process {
    Process { law: RateLaw::Transport { half_max }, ..passive(from, to, constant) }
}

/// Each pool is a species of its own, in a volume of 1 unless `dilution` is set.
struct Network {
    processes: Vec<Process>,
    kinetic: Kinetic,
    integrator: Integrator,
    amounts: Vec<f64>,
}

impl Network {
    fn new(amounts: &[f64], processes: &[Process]) -> Network {
        let batch = |p: &Process| Batch::new(p.law, p.changes.clone(), p.orders.clone(), p.pools.clone());
        let mut kinetic = Kinetic::new(processes.iter().map(batch).collect(), (0..amounts.len() as u16).collect());
        kinetic.dilution.fill(1.0);
        Network { processes: processes.into(), kinetic, integrator: Integrator::default(), amounts: amounts.into() }
    }

    /// Returns what was made of each species.
    #[track_caller]
    fn step(&mut self) -> Vec<f64> {
        for (batch, process) in self.kinetic.batches.iter_mut().zip(&self.processes) {
            batch.constants = vec![process.constant];
        }
        let species = self.amounts.len();
        let made = self.integrator.step(&mut self.kinetic, &mut self.amounts, species, &OneThread).unwrap();
        assert!(self.amounts.iter().all(|&amount| amount >= 0.0));
        made
    }

    #[track_caller]
    fn after(&mut self, steps: usize) -> &[f64] {
        for _ in 0..steps {
            self.step();
        }
        &self.amounts
    }
}

/// The worst error, as a share of each wanted amount.
fn worst_error(got: &[f64], wanted: &[f64]) -> f64 {
    got.iter().zip(wanted).map(|(got, wanted)| (got - wanted).abs() / wanted.max(1e-240)).fold(0.0, f64::max)
}

#[track_caller]
fn assert_within(share: f64, got: &[f64], wanted: &[f64]) {
    assert!(worst_error(got, wanted) <= share, "{got:?}, wanted {wanted:?}");
}

#[test]
fn a_trace_decays_and_grows_exponentially_beside_salt() {
    for rate in [0.03_f64, 0.2, 0.7, 2.0, 9.0, 40.0, 100.0] {
        let processes = [reaction(&[0], &[], rate), reaction(&[1], &[1, 1], rate), reaction(&[2], &[], 1e-6)];
        let mut network = Network::new(&[1e-12, 1e-100, 140.0], &processes);
        // To 1e-130 of the first amount.
        for step in 1..=(300.0 / rate) as u32 {
            let time = f64::from(step);
            let wanted = [1e-12 * (-rate * time).exp(), 1e-100 * (rate * time).exp(), 140.0 * (-1e-6 * time).exp()];
            assert_within(1e-3, network.after(1), &wanted);
        }
    }
}

#[test]
fn a_chain_fills_from_nothing_as_poisson_says() {
    for rate in [1e-3_f64, 0.1, 1.0, 12.0] {
        let mut start = [0.0; 12];
        start[0] = 1.0;
        let links: Vec<_> = (0..11).map(|pool| reaction(&[pool], &[pool + 1], rate)).collect();
        let mut network = Network::new(&start, &links);
        for step in 1..=8 {
            let mean = rate * f64::from(step);
            let chance = |count: u32| (1..=count).fold((-mean).exp(), |chance, n| chance * mean / f64::from(n));
            assert_within(1e-3, &network.after(1)[..11], &Vec::from_iter((0..11).map(chance)));
        }
    }
}

#[test]
fn autocatalysis_from_a_trace_follows_the_logistic_curve() {
    for (trace, rate) in [(1e-12, 3.0), (1e-30, 0.4), (1e-100, 50.0)] {
        let mut network = Network::new(&[1.0, trace], &[reaction(&[0, 1], &[1, 1], rate)]);
        for step in 1..=200 {
            let wanted = 1.0 / (1.0 + (-rate * f64::from(step)).exp() / trace);
            assert_within(1e-3, &network.after(1)[1..], &[wanted]);
        }
    }
    assert_eq!(Network::new(&[1.0, 0.0], &[reaction(&[0, 1], &[1, 1], 1e9)]).after(1), [1.0, 0.0]);
}

#[test]
fn fast_processes_keep_their_ratios() {
    for fast in [1e3, 1e6, 1e10, 1e14, 1e18, 1e25, 1e100, 1e300] {
        let settled = |start: &[f64], processes: &[Process]| Network::new(start, processes).after(2).to_vec();
        let pair = [reaction(&[0], &[1], 99.0 * fast), reaction(&[1], &[0], fast)];
        assert_within(1e-6, &settled(&[1.0, 0.0], &pair), &[0.01, 0.99]);
        let cycle = [reaction(&[0], &[1], fast), reaction(&[1], &[2], 2.0 * fast), reaction(&[2], &[0], 4.0 * fast)];
        assert_within(1e-6, &settled(&[7.0, 0.0, 0.0], &cycle), &[4.0, 2.0, 1.0]);
        let rivals = [reaction(&[0], &[1], 3.0 * fast), reaction(&[0], &[2], fast)];
        assert_within(1e-6, &settled(&[4.0, 0.0, 0.0], &rivals)[1..], &[3.0, 1.0]);
        let flow_and_return = [passive(0, 1, fast), reaction(&[1], &[0], 2.0 * fast)];
        assert_within(1e-6, &settled(&[4.0, 0.0], &flow_and_return), &[3.0, 1.0]);
        let infusion_and_clearance = [reaction(&[], &[0], 5.0 * fast), reaction(&[0], &[], fast)];
        assert_within(1e-6, &settled(&[1.0], &infusion_and_clearance), &[5.0]);
        let binding = [reaction(&[0, 1], &[2], 2.0 * fast), reaction(&[2], &[0, 1], fast)];
        assert_within(1e-6, &settled(&[3.0, 3.0, 0.0], &binding), &[1.0, 1.0, 2.0]);
        let pump_and_leak = [pump(0, 1, None, fast), passive(0, 1, fast)];
        assert_within(1e-6, &settled(&[3.0, 0.0], &pump_and_leak), &[1.0, 2.0]);
        let rival_pumps = [pump(0, 1, None, 3.0 * fast.min(1e150)), pump(0, 2, None, fast.min(1e150))];
        assert_within(1e-6, &settled(&[4.0, 0.0, 0.0], &rival_pumps)[1..], &[3.0, 1.0]);
    }
}

#[test]
fn a_slow_leak_from_a_fast_pair_is_followed_and_accounted_for() {
    for fast in [1e8, 1e12, 1e16, 1e40] {
        let processes = [reaction(&[0], &[1], 3.0 * fast), reaction(&[1], &[0], fast), reaction(&[0], &[2], 2.0)];
        let mut network = Network::new(&[1.0, 0.0, 0.0], &processes);
        let made = network.step();
        let left = (-0.5_f64).exp();
        assert_within(1e-4, &network.amounts, &[left / 4.0, 3.0 * left / 4.0, 1.0 - left]);
        assert_within(1e-9, &[1.0 + made[0], made[1], made[2]], &network.amounts);
    }
}

#[test]
fn a_passive_flow_never_overshoots() {
    for gap in [1.0, 1e-3, 1e-5, 1e-7, 1e-9] {
        for permeability in (-10..100).map(|power| 1.3_f64.powi(power)) {
            let mut network = Network::new(&[1.0 + gap, 1.0 - gap], &[passive(0, 1, permeability)]);
            for _ in 0..3 {
                assert!(network.after(1)[1] <= 1.0 + 1e-12, "{permeability}, {gap}: {:?}", network.amounts);
            }
        }
    }
}

#[test]
fn pools_run_dry_as_their_closed_forms_say() {
    // With a half maximum of K, c + K ln c falls at the pump's rate.
    for half_max in [1.0, 0.1, 1e-6] {
        let mut network = Network::new(&[1.0, 0.0], &[pump(0, 1, Some(half_max), 0.3)]);
        for step in 1..=3 {
            let left = network.after(1)[0];
            assert_within(1e-4, &[1.0 - left - half_max * left.ln()], &[0.3 * f64::from(step)]);
        }
        assert_within(1e-9, &network.after(100)[1..], &[1.0]);
    }
    // At an order of a half, the square root falls in a straight line.
    let root = Process { orders: vec![0.5, 0.0], ..reaction(&[0], &[1], 0.6) };
    let mut network = Network::new(&[1.0, 0.0], &[root]);
    assert_within(1e-3, network.after(3), &[0.01, 0.99]);
    assert_within(1e-9, &network.after(2)[1..], &[1.0]);
}

type Matrix = Vec<Vec<f64>>;

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let entry = |row: &[f64], column: usize| row.iter().zip(b).map(|(a, b)| a * b[column]).sum();
    a.iter().map(|row| (0..b.len()).map(|column| entry(row, column)).collect()).collect()
}

/// By a series and squaring. The diagonal is shifted so that no term is negative, and small entries keep their digits.
fn exponential(rates: &Matrix) -> Matrix {
    let size = rates.len();
    let shift = (0..size).map(|pool| -rates[pool][pool]).fold(0.0, f64::max);
    let squarings = (shift + 1.0).log2().ceil() as i32 + 8;
    let span = 0.5_f64.powi(squarings);
    let matrix = |entry: &dyn Fn(usize, usize) -> f64| -> Matrix {
        (0..size).map(|row| (0..size).map(|column| entry(row, column)).collect()).collect()
    };
    let identity = |row: usize, column: usize| f64::from(u8::from(row == column));
    let shifted = matrix(&|row, column| span * (rates[row][column] + shift * identity(row, column)));
    let mut series = matrix(&identity);
    for term in (1..=20).rev() {
        let higher = product(&shifted, &series);
        series = matrix(&|row, column| identity(row, column) + higher[row][column] / f64::from(term));
    }
    let first = matrix(&|row, column| (-shift * span).exp() * series[row][column]);
    (0..squarings).fold(first, |power, _| product(&power, &power))
}

/// Returns the worst error, over ten steps of a random network of flows and first-order reactions.
fn compare_linear_network(seed: u64) -> f64 {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let size = random.random_range(2..10);
    let fastest = [0.0, 1.0, 2.0, 8.0][random.random_range(0..4)];
    let dilution: Vec<f64> = (0..size).map(|_| 10_f64.powf(random.random_range(-2.0..0.0))).collect();
    let mut rates = vec![vec![0.0; size]; size];
    let mut processes = Vec::new();
    for _ in 0..random.random_range(1..2 * size) {
        let from = random.random_range(0..size);
        let to = (from + random.random_range(1..size)) % size;
        let constant = 10_f64.powf(random.random_range(-3.0..fastest));
        let mut moves = |from: usize, to: Option<usize>| {
            rates[from][from] -= constant * dilution[from];
            if let Some(to) = to {
                rates[to][from] += constant * dilution[from];
            }
        };
        let kind = random.random_range(0..5);
        moves(from, Some(to).filter(|_| kind != 0));
        processes.push(match kind {
            0 => reaction(&[from as u32], &[], constant),
            1 | 2 => reaction(&[from as u32], &[to as u32], constant),
            _ => {
                moves(to, Some(from));
                passive(from as u32, to as u32, constant)
            }
        });
    }
    let amount = |_| [0.0, 1.0, 10_f64.powf(random.random_range(-15.0..3.0))][random.random_range(0..3)];
    let mut wanted: Vec<f64> = (0..size).map(amount).collect();
    let mut network = Network::new(&wanted, &processes);
    network.kinetic.dilution = dilution;
    let one_step = exponential(&rates);
    let mut is_followed = vec![true; size];
    let mut worst = 0.0_f64;
    for step in 1..=10 {
        let next: Vec<f64> = one_step.iter().map(|row| row.iter().zip(&wanted).map(|(a, b)| a * b).sum()).collect();
        let total: f64 = wanted.iter().sum();
        network.step();
        for pool in 0..size {
            // What falls by more than this in a step need only be about as small.
            let lowest = 1e-45 * if wanted[pool] > 0.0 { wanted[pool] } else { total };
            is_followed[pool] &= next[pool] >= lowest;
            let scale = if is_followed[pool] { next[pool] } else { next[pool].max(1e-45) };
            let error = (network.amounts[pool] - next[pool]).abs() / scale.max(1e-240);
            assert!(error < 1e-3, "seed {seed}, step {step}: {:?}, wanted {next:?}", network.amounts);
            worst = worst.max(error);
        }
        wanted = next;
    }
    worst
}

#[test]
fn random_linear_networks_follow_the_matrix_exponential() {
    for seed in 0..300 {
        compare_linear_network(seed);
    }
}

/// Pumps, flows and reactions of any order and speed that only turn one pool into another.
fn conserve_in_random_network(seed: u64) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let size = random.random_range(3..7);
    let fastest = [1.0, 4.0, 12.0][random.random_range(0..3)];
    let process = |_| {
        let constant = 10_f64.powf(random.random_range(-2.0..fastest));
        let from = random.random_range(0..size);
        let [to, other] = [(); 2].map(|()| (from + random.random_range(1..size)) % size);
        match random.random_range(0..6) {
            0 => passive(from, to, constant),
            1 => pump(from, to, None, constant),
            2 => pump(from, to, Some(10_f64.powf(random.random_range(-6.0..1.0))), constant),
            3 => reaction(&[from], &[to], constant),
            4 => reaction(&[from, from], &[to, other], constant),
            _ => reaction(&[from, other], &[to, to], constant.min(100.0)),
        }
    };
    let processes: Vec<_> = (0..size + 1).map(process).collect();
    let start: Vec<f64> = (0..size).map(|_| [0.0, 1e-9, 1.0, 3.0][random.random_range(0..4)]).collect();
    let mut network = Network::new(&start, &processes);
    assert_within(1e-13, &[network.after(4).iter().sum()], &[start.iter().sum()]);
}

#[test]
fn random_nonlinear_networks_conserve_their_total() {
    for seed in 0..100 {
        conserve_in_random_network(seed);
    }
}

#[test]
#[ignore = "takes minutes; run it with --release after a change to the solver"]
fn many_more_networks() {
    println!("{:e}", (1000..21_000).map(compare_linear_network).fold(0.0, f64::max));
    (1000..6000).for_each(conserve_in_random_network);
}

/// A network that `validation/reactions.py` has solved.
#[derive(Deserialize)]
struct Reference {
    name: String,
    start: Vec<f64>,
    reactions: Vec<Counts>,
    every: usize,
    amounts: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
struct Counts {
    reactants: Vec<usize>,
    products: Vec<usize>,
    rate: f64,
}

#[test]
fn oscillators_and_traces_follow_scipy_within_one_percent() {
    let references: Vec<Reference> = serde_json::from_str(include_str!("data/reference.json")).unwrap();
    let listed = |counts: &[usize]| Vec::from_iter((0..).zip(counts).flat_map(|(pool, &count)| vec![pool; count]));
    for Reference { name, start, reactions, every, amounts } in references {
        let processes = reactions.iter().map(|r| reaction(&listed(&r.reactants), &listed(&r.products), r.rate));
        let mut network = Network::new(&start, &Vec::from_iter(processes));
        let worst = amounts.iter().map(|wanted| worst_error(network.after(every), wanted)).fold(0.0, f64::max);
        println!("{name}: {worst:.1e}");
        assert!(worst < 0.01, "{name} is off by {worst}");
    }
}

#[test]
fn a_fast_loss_of_second_order_is_followed_all_the_way_down() {
    for constant in [1e4, 1e6, 1e8] {
        let mut dimer = Network::new(&[1.0], &[reaction(&[0, 0], &[], constant / 2.0)]);
        let mut pair = Network::new(&[1.0, 1.0], &[reaction(&[0, 1], &[], constant)]);
        for network in [&mut dimer, &mut pair] {
            network.step();
            let ratio = network.amounts[0] * (1.0 + constant);
            assert!((ratio - 1.0).abs() < 1e-3, "{constant}: {ratio}");
        }
    }
}
