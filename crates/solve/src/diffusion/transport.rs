//! A field's equation laid out site by site: `dc/dt = supply - A c`.

use morula_base::threads::Threads;

use super::partition::Partition;
use super::shape::Sign;
use super::stencil::Stencil;
use super::{Coefficients, Edge, Equation, Owners};

#[derive(Default)]
pub struct Transport {
    pub stencil: Stencil,
    /// What secretion and the edges bring to each site.
    pub supply: Vec<f64>,
}

impl Transport {
    /// Sets all but the stencil's `own`. The coefficients are already those of the `steps`; the fluxes are not.
    pub fn lay(
        &mut self,
        equation: &Equation<impl Owners>,
        steps: f64,
        values: &[f64],
        spare: &mut Vec<f64>,
        threads: &dyn Threads,
    ) {
        let shape = equation.shape;
        equation.paint(&mut self.supply, |owner| owner.secretion, threads);
        equation.paint(spare, |owner| owner.diffusion, threads);
        let diffusion = &*spare;
        self.stencil.lay_faces(shape, diffusion, equation.mean, threads);
        self.stencil.leak.clear();
        self.stencil.leak.resize(shape.sites(), 0.0);
        for (axis, sides) in equation.edges.into_iter().enumerate() {
            for (side, edge) in sides.into_iter().enumerate() {
                let sites = shape.layer(axis, side * (shape.size[axis] - 1));
                match edge {
                    Edge::Closed => {}
                    Edge::Held(held) => {
                        for site in sites {
                            let conductance = diffusion[site] * shape.opening(site, axis, side);
                            self.stencil.leak[site] += conductance;
                            self.supply[site] += conductance * held;
                        }
                    }
                    Edge::Flux(flux) => {
                        for site in sites {
                            let limited = if equation.sign == Sign::Any { flux } else { flux.max(-values[site]) };
                            self.supply[site] += steps * limited;
                        }
                    }
                }
            }
        }
    }
}

/// The range of a field's diffusion coefficients.
#[derive(Clone, Copy)]
pub struct Diffusivity {
    /// The least that is not 0.
    pub slowest: f64,
    pub fastest: f64,
    pub has_walls: bool,
}

impl<O: Owners> Equation<'_, O> {
    /// Sets each site to a quantity of its owner.
    pub(super) fn paint(&self, out: &mut Vec<f64>, quantity: impl Fn(&Coefficients) -> f64, threads: &dyn Threads) {
        let by_owner: Vec<f64> = self.coefficients.iter().map(quantity).collect();
        self.shape.fill_rows(out, threads, |row, out| {
            for (out, owner) in out.iter_mut().zip(self.owners.row(row)) {
                *out = by_owner[owner];
            }
        });
    }

    pub(super) fn highest_loss(&self) -> f64 {
        self.coefficients.iter().map(|owner| owner.loss).fold(0.0, f64::max)
    }

    pub(super) fn diffusivity(&self) -> Diffusivity {
        let all = || self.coefficients.iter().map(|owner| owner.diffusion);
        Diffusivity {
            slowest: all().filter(|&diffusion| diffusion > 0.0).fold(f64::INFINITY, f64::min),
            fastest: all().fold(0.0, f64::max),
            has_walls: all().any(|diffusion| diffusion == 0.0),
        }
    }

    /// The highest rate at which a site's content leaves it for its neighbours. The hexagonal lattice has the square one's.
    pub(super) fn outflow(&self) -> f64 {
        2.0 * self.shape.axes as f64 * self.diffusivity().fastest
    }

    /// The connected sites with the same coefficients.
    pub(super) fn regions(&self) -> Partition {
        let mut owners: Vec<u32> = Vec::with_capacity(self.shape.sites());
        for row in 0..self.shape.rows() {
            owners.extend(self.owners.row(row).map(|owner| owner as u32));
        }
        Partition::new(self.shape, |face| {
            let [one, other] = [face.site, face.next].map(|site| owners[site] as usize);
            one == other || self.coefficients[one] == self.coefficients[other]
        })
    }
}
