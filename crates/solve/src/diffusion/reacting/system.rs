//! The equations of the fields that react with each other, and sharing their sites between threads.

use std::ops::Range;

use morula_base::threads::Threads;

use super::{Fault, Reactions};
use crate::diffusion::partition::Partition;
use crate::diffusion::shape::{Shape, Sign, sum_of_sizes};
use crate::diffusion::stencil::{Mean, Stencil};
use crate::diffusion::transport::{Diffusivity, Transport};
use crate::diffusion::uniform::Blend;
use crate::diffusion::{Coefficients, Equation, Failure, Owners};

/// Enough that interpreting a formula costs little, and few enough that its columns stay in the cache.
const SITES_A_BLOCK: usize = 256;
const SITES_A_TASK: usize = 16_384;

pub struct System<'a> {
    pub shape: Shape,
    pub fields: Vec<Field<'a>>,
    pub reactions: &'a dyn Reactions,
    pub threads: &'a dyn Threads,
}

/// All of a field's equation but its reaction.
pub struct Field<'a> {
    /// Its periodic axes are its own.
    shape: Shape,
    terms: Terms<'a>,
    pub sign: Sign,
    pub outflow: f64,
    pub highest_loss: f64,
    pub diffusivity: Diffusivity,
    pub find_regions: Box<dyn Fn() -> Partition + Sync + 'a>,
}

enum Terms<'a> {
    Uniform(Coefficients),
    /// The stencil's `own` is the loss.
    Varied(&'a Transport),
}

/// Some whole rows.
pub struct Block {
    pub sites: Range<usize>,
    /// The same, counted from its task's first site.
    pub in_task: Range<usize>,
}

impl<'a> Field<'a> {
    pub fn new(
        equation: &'a Equation<impl Owners>,
        values: &[f64],
        transport: &'a mut Transport,
        spare: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Field<'a> {
        let terms = match equation.uniform() {
            Some(coefficients) => Terms::Uniform(coefficients),
            None => {
                transport.lay(equation, 1.0, values, spare, threads);
                equation.paint(&mut transport.stencil.own, |owner| owner.loss, threads);
                Terms::Varied(transport)
            }
        };
        Field {
            shape: equation.shape,
            terms,
            sign: equation.sign,
            outflow: equation.outflow(),
            highest_loss: equation.highest_loss(),
            diffusivity: equation.diffusivity(),
            find_regions: Box::new(|| equation.regions()),
        }
    }

    /// The rate of change by all these terms.
    pub fn rates(&self, values: &[f64], block: &Block, out: &mut [f64]) {
        let shape = self.shape;
        let rows = (block.sites.start / shape.width()..).zip(out.chunks_exact_mut(shape.width()));
        match self.terms {
            Terms::Uniform(Coefficients { diffusion, loss, .. }) => {
                let blend = Blend { kept: -(self.outflow + loss), shared: diffusion };
                rows.for_each(|(row, out)| blend.apply(shape, values, row, out));
            }
            Terms::Varied(Transport { stencil, supply }) => {
                rows.for_each(|(row, out)| stencil.apply(values, row, out));
                for (out, supply) in out.iter_mut().zip(&supply[block.sites.clone()]) {
                    *out = supply - *out;
                }
            }
        }
    }

    pub fn loss(&self, block: &Block, out: &mut [f64]) {
        match self.terms {
            Terms::Uniform(coefficients) => out.fill(coefficients.loss),
            Terms::Varied(transport) => out.copy_from_slice(&transport.stencil.own[block.sites.clone()]),
        }
    }

    pub fn supply(&self, block: &Block, out: &mut [f64]) {
        match self.terms {
            Terms::Uniform(_) => out.fill(0.0),
            Terms::Varied(transport) => out.copy_from_slice(&transport.supply[block.sites.clone()]),
        }
    }

    /// Gives a stencil this field's conductances. Its `own` is left for the caller to set.
    pub fn lay_conductances(&self, stencil: &mut Stencil, threads: &dyn Threads) {
        let shape = self.shape;
        match self.terms {
            Terms::Uniform(coefficients) => {
                let mut array = std::mem::take(&mut stencil.leak);
                shape.fill_rows(&mut array, threads, |_, out| out.fill(coefficients.diffusion));
                stencil.lay_faces(shape, &array, Mean::default(), threads);
                array.fill(0.0);
                stencil.leak = array;
            }
            Terms::Varied(transport) => {
                stencil.shape = shape;
                stencil.faces.clone_from(&transport.stencil.faces);
                stencil.leak.clone_from(&transport.stencil.leak);
            }
        }
    }
}

impl System<'_> {
    /// The most sites that a block has.
    pub fn capacity(&self) -> usize {
        (SITES_A_BLOCK / self.shape.width()).clamp(1, self.shape.rows()) * self.shape.width()
    }

    /// The results of `work` on each task, which gets its blocks and its part of each array.
    pub fn share<'b, R: Send>(
        &self,
        arrays: impl IntoIterator<Item = &'b mut Vec<f64>>,
        work: impl Fn(Vec<Block>, Vec<&'b mut [f64]>) -> R + Sync,
    ) -> Vec<R> {
        let sites = self.shape.sites();
        let capacity = self.capacity();
        let sites_a_task = SITES_A_TASK.next_multiple_of(capacity);
        let mut tasks: Vec<Vec<&mut [f64]>> = (0..sites.div_ceil(sites_a_task)).map(|_| Vec::new()).collect();
        for array in arrays {
            array.resize(sites, 0.0);
            for (parts, part) in tasks.iter_mut().zip(array.chunks_mut(sites_a_task)) {
                parts.push(part);
            }
        }
        self.threads.map(tasks.into_iter().enumerate(), |(task, parts)| {
            let first = task * sites_a_task;
            let end = sites.min(first + sites_a_task);
            let block = |start: usize| {
                let end = end.min(start + capacity);
                Block { sites: start..end, in_task: start - first..end - first }
            };
            work((first..end).step_by(capacity).map(block).collect(), parts)
        })
    }
}

/// Fails at the first of a block's values that is not finite.
pub fn check_finite(field: usize, block: &Block, values: &[f64]) -> Result<(), Fault> {
    if sum_of_sizes(values).is_finite() {
        return Ok(());
    }
    let at = values.iter().position(|value| !value.is_finite());
    Err(Fault { field, failure: at.map_or(Failure::RanAway, |at| Failure::NotFinite(block.sites.start + at)) })
}
