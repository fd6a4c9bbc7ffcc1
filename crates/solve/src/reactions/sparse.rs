//! Gaussian elimination from the last pool to the first. That is from the leaves of the tree to its root, so a pool
//! only ever meets those of its own compartment and the ones just above, and the work is linear in their number.

use std::ops::Range;

use smallvec::SmallVec;

use crate::wide::Real;

/// Where a matrix has entries. A link stands for the two between a pool and an earlier one.
pub struct Pattern {
    /// Each pool's links start here, and end where the next pool's start.
    first_link: Vec<usize>,
    /// Each link's earlier pool, in rising order within a pool's links.
    earlier: Vec<u32>,
}

impl Pattern {
    /// With room for an entry between any two pools of a group, and for those that elimination adds.
    pub fn new<'a>(pools: usize, groups: impl Iterator<Item = &'a [u32]>) -> Pattern {
        let mut lists = vec![SmallVec::<[u32; 4]>::new(); pools];
        // It is enough to link a group's last pool to the others, since eliminating it links those with each other.
        let join = |lists: &mut [SmallVec<[u32; 4]>], group: &[u32]| {
            let Some(&last) = group.iter().max() else { return };
            let list = &mut lists[last as usize];
            for &pool in group.iter().filter(|&&pool| pool != last) {
                if let Err(place) = list.binary_search(&pool) {
                    list.insert(place, pool);
                }
            }
        };
        for group in groups {
            join(&mut lists, group);
        }
        for pool in (0..pools).rev() {
            let (before, own) = lists.split_at_mut(pool);
            join(before, &own[0]);
        }
        let mut pattern = Pattern { first_link: vec![0], earlier: Vec::new() };
        for list in lists {
            pattern.earlier.extend(list);
            pattern.first_link.push(pattern.earlier.len());
        }
        pattern
    }

    fn pools(&self) -> usize {
        self.first_link.len() - 1
    }

    #[inline]
    fn links_of(&self, pool: usize) -> Range<usize> {
        self.first_link[pool]..self.first_link[pool + 1]
    }

    /// The link to an earlier pool, looked for from a link of the later one that is not past it.
    #[inline]
    fn link_to(&self, earlier: u32, mut link: usize) -> usize {
        while self.earlier[link] != earlier {
            link += 1;
        }
        link
    }
}

#[derive(Default)]
pub struct Matrix<R> {
    /// Once factored, one over each pivot.
    diagonal: Vec<R>,
    /// By link, the entries in the later pool's row and in its column.
    in_row: Vec<R>,
    in_column: Vec<R>,
}

impl<R: Real> Matrix<R> {
    pub fn set_identity(&mut self, pattern: &Pattern) {
        self.diagonal.clear();
        self.diagonal.resize(pattern.pools(), 1.0.into());
        for entries in [&mut self.in_row, &mut self.in_column] {
            entries.clear();
            entries.resize(pattern.earlier.len(), R::default());
        }
    }

    #[inline]
    pub fn add(&mut self, pattern: &Pattern, row: u32, column: u32, value: R) {
        if row == column {
            self.diagonal[row as usize] += value;
            return;
        }
        let link = pattern.link_to(row.min(column), pattern.first_link[row.max(column) as usize]);
        let entries = if row > column { &mut self.in_row } else { &mut self.in_column };
        entries[link] += value;
    }

    /// `None` if a pivot is not positive: the substep is too long for something that grows.
    pub fn factor(&mut self, pattern: &Pattern) -> Option<()> {
        let Matrix { diagonal, in_row, in_column } = self;
        for pool in (0..pattern.pools()).rev() {
            let pivot = diagonal[pool];
            if !(pivot.rounded() > 0.0 && pivot.rounded().is_finite()) {
                return None;
            }
            let inverse = R::from(1.0) / pivot;
            diagonal[pool] = inverse;
            let links = pattern.links_of(pool);
            for link in links.clone() {
                let multiplier = in_column[link] * inverse;
                let entry = in_row[link];
                let other = pattern.earlier[link] as usize;
                in_column[link] = multiplier;
                diagonal[other] -= multiplier * entry;
                let mut between = pattern.first_link[other];
                for lower in links.start..link {
                    between = pattern.link_to(pattern.earlier[lower], between);
                    in_row[between] = in_row[between] - multiplier * in_row[lower];
                    in_column[between] = in_column[between] - in_column[lower] * entry;
                }
            }
        }
        Some(())
    }

    pub fn solve(&self, pattern: &Pattern, values: &mut [R]) {
        for pool in (0..values.len()).rev() {
            let value = values[pool];
            let links = pattern.links_of(pool);
            for (&earlier, &multiplier) in pattern.earlier[links.clone()].iter().zip(&self.in_column[links]) {
                values[earlier as usize] -= multiplier * value;
            }
        }
        for pool in 0..values.len() {
            let mut value = values[pool];
            let links = pattern.links_of(pool);
            for (&earlier, &entry) in pattern.earlier[links.clone()].iter().zip(&self.in_row[links]) {
                value -= entry * values[earlier as usize];
            }
            values[pool] = value * self.diagonal[pool];
        }
    }
}
