//! Gaussian elimination from the last pool to the first. That is from the leaves of the tree to its root, so a pool
//! only ever meets those of its own compartment and the ones just above, and the work is linear in their number.

use smallvec::SmallVec;

/// The two entries between a pool and an earlier one.
#[derive(Clone, Copy)]
struct Link {
    earlier: u32,
    in_row: f64,
    in_column: f64,
}

pub struct Sparse {
    first_link: Vec<usize>,
    links: Vec<Link>,
    diagonal: Vec<f64>,
    /// The diagonal before elimination.
    weights: Vec<f64>,
}

impl Sparse {
    /// A matrix with room for an entry between any two pools of a group.
    pub fn new<'a>(pools: usize, groups: impl Iterator<Item = &'a [u32]>) -> Sparse {
        let mut earlier = vec![SmallVec::<[u32; 4]>::new(); pools];
        let join = |earlier: &mut [SmallVec<[u32; 4]>], group: &[u32]| {
            let Some(&last) = group.iter().max() else { return };
            let list = &mut earlier[last as usize];
            group.iter().for_each(|&pool| list.extend((pool != last && !list.contains(&pool)).then_some(pool)));
        };
        groups.for_each(|group| join(&mut earlier, group));
        // Eliminating a pool links all its earlier ones with each other.
        for pool in (0..pools).rev() {
            let (before, own) = earlier.split_at_mut(pool);
            join(before, &own[0]);
        }
        let ends = earlier.iter().scan(0, |end, list| {
            *end += list.len();
            Some(*end)
        });
        let links = earlier.iter().flatten().map(|&earlier| Link { earlier, in_row: 0.0, in_column: 0.0 }).collect();
        Sparse {
            first_link: [0].into_iter().chain(ends).collect(),
            links,
            diagonal: vec![1.0; pools],
            weights: Vec::new(),
        }
    }

    fn links_of(&self, pool: usize) -> std::ops::Range<usize> {
        self.first_link[pool]..self.first_link[pool + 1]
    }

    pub fn set_identity(&mut self) {
        self.diagonal.fill(1.0);
        self.links.iter_mut().for_each(|link| (link.in_row, link.in_column) = (0.0, 0.0));
    }

    #[inline]
    pub fn add(&mut self, row: u32, column: u32, value: f64) {
        if row == column {
            return self.diagonal[row as usize] += value;
        }
        let links = self.links_of(row.max(column) as usize);
        let link =
            self.links[links].iter_mut().find(|link| link.earlier == row.min(column)).expect("the pools share a group");
        *if row > column { &mut link.in_row } else { &mut link.in_column } += value;
    }

    pub fn weight(&self, pool: usize) -> f64 {
        self.weights[pool].abs()
    }

    /// `None` if a pivot is not positive: the substep is too long for something that grows.
    pub fn factor(&mut self) -> Option<()> {
        self.weights.clone_from(&self.diagonal);
        for pool in (0..self.diagonal.len()).rev() {
            let pivot = Some(self.diagonal[pool]).filter(|&pivot| pivot > 0.0 && pivot.is_finite())?;
            for down in self.links_of(pool) {
                self.links[down].in_column /= pivot;
                for across in self.links_of(pool) {
                    let (down, across) = (self.links[down], self.links[across]);
                    self.add(down.earlier, across.earlier, -down.in_column * across.in_row);
                }
            }
        }
        Some(())
    }

    pub fn solve(&self, values: &mut [f64]) {
        for pool in (0..values.len()).rev() {
            self.links[self.links_of(pool)]
                .iter()
                .for_each(|link| values[link.earlier as usize] -= link.in_column * values[pool]);
        }
        for pool in 0..values.len() {
            let known: f64 =
                self.links[self.links_of(pool)].iter().map(|link| link.in_row * values[link.earlier as usize]).sum();
            values[pool] = (values[pool] - known) / self.diagonal[pool];
        }
    }
}
