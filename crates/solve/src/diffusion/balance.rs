//! Makes an iterative solution conserve mass exactly, in each part of the lattice that walls enclose.

use super::shape::{dot, sum};
use super::stencil::Stencil;

/// Diffusion cancels in the sum of `A c = b` over a region. Scales each region's values until that sum holds, so
/// nothing is gained, lost or leaked through a wall by the solver's tolerance.
pub fn restore_balance(stencil: &Stencil, wanted: &[f64], values: &mut [f64], has_walls: bool) {
    let (region_of, count) = if has_walls { regions(stencil) } else { (Vec::new(), 1) };
    let region = |site: usize| region_of.get(site).map_or(0, |&region| region as usize);
    if count == 1 {
        let held = dot(&stencil.own, values) + dot(&stencil.leak, values);
        if held > 0.0 {
            let factor = sum(wanted) / held;
            return values.iter_mut().for_each(|value| *value *= factor);
        }
    }
    let mut sums = vec![[0.0; 3]; count];
    for (site, value) in values.iter().enumerate() {
        let (weight, [due, held, weights]) = (stencil.own[site] + stencil.leak[site], &mut sums[region(site)]);
        (*due, *held, *weights) = (*due + wanted[site], *held + weight * value, *weights + weight);
    }
    let changes: Vec<_> = sums
        .iter()
        .map(|&[due, held, weights]| if held > 0.0 { [due / held, 0.0] } else { [0.0, due / weights] })
        .collect();
    for (site, value) in values.iter_mut().enumerate() {
        let [factor, added] = changes[region(site)];
        *value = *value * factor + added;
    }
}

/// Each site's region, and their number.
fn regions(stencil: &Stencil) -> (Vec<u32>, usize) {
    let (shape, width) = (stencil.shape, stencil.shape.width());
    let mut links: Vec<u32> = (0..shape.sites() as u32).collect();
    let root = |links: &mut [u32], mut site: usize| {
        while links[site] as usize != site {
            links[site] = links[links[site] as usize];
            site = links[site] as usize;
        }
        site
    };
    for row in 0..shape.size[1] * shape.size[2] {
        for axis in 0..shape.axes {
            let (next_row, along) = if axis == 0 { (row, 1) } else { (shape.beside(row, axis)[1], 0) };
            for (x, _) in shape.row(&stencil.faces[axis], row).iter().enumerate().filter(|face| *face.1 > 0.0) {
                let next = next_row * width + if x + along == width { 0 } else { x + along };
                let (a, b) = (root(&mut links, row * width + x), root(&mut links, next));
                links[a.max(b)] = a.min(b) as u32;
            }
        }
    }
    // Links lead downwards, so each site's link has its number by the time that the site is reached.
    let mut count = 0;
    for site in 0..links.len() {
        let is_root = links[site] as usize == site;
        links[site] = if is_root { count } else { links[links[site] as usize] };
        count += u32::from(is_root);
    }
    (links, count as usize)
}
