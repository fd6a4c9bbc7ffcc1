//! Approximate Gaussian elimination (Kyng and Sachdeva 2016): a rough inverse that suits any contrast.
//!
//! Eliminating a site joins all its neighbours to each other. Here they are joined by a sampled tree instead, which
//! has the same conductances on average, so the factors stay sparse. Only positive numbers are ever added, so a weak
//! link beside a strong one keeps its digits. It takes tens of times as long as multigrid, and one thread.

use morula_base::threads::Threads;
use smallvec::SmallVec;

use super::conjugate::Preconditioner;
use super::shape::Shape;
use super::stencil::Stencil;

/// Up to this many neighbours are joined exactly, since that takes no more links than it frees.
const MOST_JOINED_EXACTLY: usize = 3;
/// The multiples of the golden ratio are evenly spread, and stand in for random numbers.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_894_9;

/// A link to a site that is eliminated later. Sites are known by their turn.
#[derive(Clone, Copy)]
struct Link {
    later: u32,
    weight: f64,
}

pub struct Elimination {
    /// The site of each turn.
    order: Vec<u32>,
    pivots: Vec<f64>,
    /// Each turn's links start here, and end where the next turn's start.
    first_link: Vec<usize>,
    /// Their weights are conductances over the pivot.
    links: Vec<Link>,
    by_turn: Vec<f64>,
}

/// The sites that are left, with the conductances between them.
struct Network {
    links: Vec<SmallVec<[Link; 2]>>,
    draw: f64,
}

impl Network {
    fn join(&mut self, one: u32, other: u32, weight: f64) {
        if weight > 0.0 && one != other {
            self.links[one.min(other) as usize].push(Link { later: one.max(other), weight });
        }
    }

    /// Removes a site's links, and returns one for each neighbour, the weakest first.
    fn take_links(&mut self, turn: usize) -> SmallVec<[Link; 2]> {
        let mut links = std::mem::take(&mut self.links[turn]);
        links.sort_by_key(|link| link.later);
        links.dedup_by(|repeat, kept| {
            let is_repeat = repeat.later == kept.later;
            if is_repeat {
                kept.weight += repeat.weight;
            }
            is_repeat
        });
        links.sort_by(|one, other| one.weight.total_cmp(&other.weight));
        links
    }

    /// Joins each neighbour of an eliminated site to the stronger ones, or to one of them that is drawn by weight.
    fn join_neighbours(&mut self, links: &[Link], pivot: f64) {
        let mut stronger_weight = 0.0;
        for (index, link) in links.iter().enumerate().rev() {
            let stronger = &links[index + 1..];
            if links.len() <= MOST_JOINED_EXACTLY {
                for other in stronger {
                    self.join(link.later, other.later, link.weight * (other.weight / pivot));
                }
            } else if let Some(other) = self.draw_from(stronger, stronger_weight) {
                self.join(link.later, other, link.weight * (stronger_weight / pivot));
            }
            stronger_weight += link.weight;
        }
    }

    fn draw_from(&mut self, links: &[Link], total_weight: f64) -> Option<u32> {
        self.draw = (self.draw + GOLDEN_RATIO).fract();
        let mut left = self.draw * total_weight;
        for link in links.iter().rev() {
            left -= link.weight;
            if left < 0.0 {
                return Some(link.later);
            }
        }
        links.last().map(|link| link.later)
    }
}

/// Every other site first, as on a chessboard, and then the same on ever coarser grids. That keeps the links short.
fn order_of_elimination(shape: Shape) -> Vec<u32> {
    let mut order: Vec<u32> = (0..shape.sites() as u32).collect();
    order.sort_by_cached_key(|&site| {
        let [_, y, z] = shape.place(site as usize / shape.width());
        let x = site as usize % shape.width();
        let grid = (x | y | z).trailing_zeros();
        (grid, (x ^ y ^ z).trailing_zeros() != grid)
    });
    order
}

impl Elimination {
    pub fn new(stencil: &Stencil) -> Elimination {
        let order = order_of_elimination(stencil.shape);
        let mut turn_of = vec![0; order.len()];
        for (turn, &site) in order.iter().enumerate() {
            turn_of[site as usize] = turn as u32;
        }
        let mut network = Network { links: vec![SmallVec::new(); order.len()], draw: 0.0 };
        stencil.shape.for_each_face(|face| {
            network.join(turn_of[face.site], turn_of[face.next], stencil.conductance(face));
        });
        let mut sinks: Vec<f64> = order.iter().map(|&site| stencil.sink(site as usize)).collect();
        let mut pivots = Vec::with_capacity(order.len());
        let mut first_link = vec![0];
        let mut links = Vec::new();
        for turn in 0..order.len() {
            let own_links = network.take_links(turn);
            let pivot = sinks[turn] + own_links.iter().map(|link| link.weight).sum::<f64>();
            network.join_neighbours(&own_links, pivot);
            for Link { later, weight } in own_links {
                sinks[later as usize] += weight * (sinks[turn] / pivot);
                links.push(Link { later, weight: weight / pivot });
            }
            pivots.push(pivot);
            first_link.push(links.len());
        }
        Elimination { order, pivots, first_link, links, by_turn: sinks }
    }
}

impl Preconditioner for Elimination {
    const MOST_ITERATIONS: usize = 1000;

    fn invert(&mut self, residual: &[f64], _: f64, unit: f64, out: &mut Vec<f64>, _: &dyn Threads) {
        let Elimination { order, pivots, first_link, links, by_turn } = self;
        let links_of = |turn: usize| &links[first_link[turn]..first_link[turn + 1]];
        for (value, &site) in by_turn.iter_mut().zip(&*order) {
            *value = residual[site as usize] / unit;
        }
        for turn in 0..order.len() {
            let passed_on = by_turn[turn];
            for link in links_of(turn) {
                by_turn[link.later as usize] += link.weight * passed_on;
            }
        }
        out.resize(order.len(), 0.0);
        for turn in (0..order.len()).rev() {
            let known: f64 = links_of(turn).iter().map(|link| link.weight * by_turn[link.later as usize]).sum();
            by_turn[turn] = by_turn[turn] / pivots[turn] + known;
            out[order[turn] as usize] = by_turn[turn];
        }
    }
}
