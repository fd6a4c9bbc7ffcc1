//! Divides the sites into connected parts.

use super::shape::{Face, Shape};

pub struct Partition {
    part_of: Vec<u32>,
    /// Each part's number of sites.
    pub sizes: Vec<usize>,
}

impl Partition {
    /// Two neighbours are in one part if the face between them `joins` them.
    pub fn new(shape: Shape, joins: impl Fn(Face) -> bool) -> Partition {
        // Each site links to an earlier one of its part, or to itself if it is the first.
        let mut links: Vec<u32> = (0..shape.sites() as u32).collect();
        shape.for_each_face(|face| {
            if links[face.site] != links[face.next] && joins(face) {
                let one = first_of_part(&mut links, face.site);
                let other = first_of_part(&mut links, face.next);
                links[one.max(other)] = one.min(other) as u32;
            }
        });
        let mut sizes = Vec::new();
        for site in 0..links.len() {
            let earlier = links[site] as usize;
            if earlier == site {
                links[site] = sizes.len() as u32;
                sizes.push(0);
            } else {
                links[site] = links[earlier];
            }
            sizes[links[site] as usize] += 1;
        }
        Partition { part_of: links, sizes }
    }

    pub fn part_of(&self, site: usize) -> usize {
        self.part_of[site] as usize
    }

    /// The sum of a quantity over each part's sites.
    pub fn sums(&self, quantity: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        let mut first = 0;
        for run in self.part_of.chunk_by(|one, other| one == other) {
            sums[run[0] as usize] += (first..first + run.len()).map(&quantity).sum::<f64>();
            first += run.len();
        }
        sums
    }
}

fn first_of_part(links: &mut [u32], mut site: usize) -> usize {
    while links[site] as usize != site {
        links[site] = links[links[site] as usize];
        site = links[site] as usize;
    }
    site
}
