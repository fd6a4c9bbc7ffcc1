//! The methods with which a script puts cells on the lattice.

use std::collections::{BTreeMap, BTreeSet};

use morula_base::random::{Purpose, Streams};
use morula_base::space::points;

use super::script::{Outcome, Script, Value};

pub const OF_MODEL: &[&str] = &["random", "ran", "reset", "makeNewCellID", "setCellKind", "setpix", "pixt"];
pub const OF_MANIPULATOR: &[&str] = &[
    "seedCell",
    "seedCellAt",
    "seedCellsInCircle",
    "makeLine",
    "makePlane",
    "makeBox",
    "changeKind",
    "assignCellPixels",
];
/// How often Artistoo looks for a free site.
const ATTEMPTS: usize = 10_000;
/// A site takes as much memory as this many operations.
const EFFORT_OF_SITE: usize = 8;

pub type Site = [i32; 3];

#[derive(Default)]
pub struct Seeds {
    pub size: Vec<i32>,
    /// The kind of each cell. Their ids begin with 1.
    pub kinds: Vec<usize>,
    pub owners: BTreeMap<Site, usize>,
    /// The sites that no cell may take.
    pub border: BTreeSet<Site>,
    draws: u64,
}

impl Seeds {
    pub fn clear(&mut self) {
        self.kinds.clear();
        self.owners.clear();
    }

    pub fn middle(&self) -> impl Iterator<Item = i32> {
        self.size.iter().map(|length| length / 2)
    }

    /// `None` if it is not on the lattice.
    fn site(&self, position: &[f64]) -> Option<Site> {
        let is_inside = position.iter().zip(&self.size).all(|(at, &length)| (0.0..length.into()).contains(at));
        let site = [0, 1, 2].map(|axis| position.get(axis).map_or(0, |&at| at as i32));
        (is_inside && position.len() == self.size.len()).then_some(site)
    }

    fn random(&mut self) -> f64 {
        self.draws += 1;
        Streams { seed: 0, step: 0 }.chance(Purpose::Placement, 0, self.draws)
    }

    /// Both ends are included.
    fn whole_between(&mut self, low: f64, high: f64) -> f64 {
        (self.random() * (1.0 + high - low)).floor() + low
    }

    fn new_cell(&mut self, kind: usize) -> usize {
        self.kinds.push(kind);
        self.kinds.len()
    }

    fn seed(&mut self, kind: usize, site: Site) -> usize {
        let id = self.new_cell(kind);
        self.owners.insert(site, id);
        id
    }

    fn free(&self, position: &[f64]) -> Option<Site> {
        self.site(position).filter(|site| !self.owners.contains_key(site) && !self.border.contains(site))
    }

    /// The middle if that is free, or else a random site.
    fn seed_anywhere(&mut self, kind: usize) -> Option<usize> {
        let mut position = Vec::from_iter(self.middle().map(f64::from));
        for _ in 0..ATTEMPTS {
            if let Some(site) = self.free(&position) {
                return Some(self.seed(kind, site));
            }
            for (axis, at) in position.iter_mut().enumerate() {
                *at = self.whole_between(0.0, f64::from(self.size[axis]) - 1.0);
            }
        }
        None
    }

    fn seed_in_circle(&mut self, kind: usize, count: usize, centre: &[f64], radius: f64) -> Option<usize> {
        let wanted = self.kinds.len().saturating_add(count);
        for _ in 0..ATTEMPTS {
            if self.kinds.len() == wanted {
                return Some(wanted);
            }
            let near = |middle: &f64| self.whole_between((middle - radius).ceil(), (middle + radius).floor());
            let position = Vec::from_iter(centre.iter().take(4).map(near));
            let squared: f64 = position.iter().zip(centre).map(|(at, middle)| (at - middle) * (at - middle)).sum();
            if let Some(site) = self.free(&position).filter(|_| squared < radius * radius) {
                self.seed(kind, site);
            }
        }
        None
    }

    /// Makes the sites those of a cell, or with the id 0 the medium's.
    fn paint(&mut self, sites: &[Site], id: usize) -> Option<usize> {
        for &site in sites.iter().filter(|_| id <= self.kinds.len()) {
            _ = if id == 0 { self.owners.remove(&site) } else { self.owners.insert(site, id) };
        }
        (id <= self.kinds.len()).then_some(id)
    }
}

impl<'a> Script<'a> {
    fn site(&self, position: Value<'a>) -> Option<Site> {
        self.heap.items(position).filter(|axes| axes.len() <= 3)?;
        self.library.seeds.site(&self.heap.numbers(position)?)
    }

    pub fn sites(&self, positions: Value<'a>) -> Option<Vec<Site>> {
        self.heap.items(positions)?.iter().map(|&position| self.site(position)).collect()
    }

    /// Calls one of the methods above. `None` if its arguments are not known, or not of use.
    pub fn seed(&mut self, name: &str, arguments: &[Value<'a>], at: usize) -> Outcome<'a, Option<Value<'a>>> {
        let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::Undefined);
        let lengths = arguments.iter().filter_map(|&argument| self.heap.items(argument)).map(<[Value]>::len);
        self.spend(lengths.sum(), at)?;
        match name {
            "makePlane" => self.append(argument(0), self.plane(argument(1), argument(2)), at),
            "makeLine" => self.append(argument(2), self.plane(argument(0), argument(1)), at),
            "makeBox" => self.append(argument(2), self.cuboid(argument(0), argument(1)), at),
            _ => {
                let before = self.library.seeds.draws;
                let result = self.change_seeds(name, [0, 1, 2, 3].map(argument));
                self.spend(EFFORT_OF_SITE + (self.library.seeds.draws - before) as usize, at)?;
                Ok(result.map(Value::Number))
            }
        }
    }

    fn change_seeds(&mut self, name: &str, [first, second, third, fourth]: [Value<'a>; 4]) -> Option<f64> {
        let site = self.site(first);
        let sites = self.sites(first);
        let second_site = self.site(second);
        let seeds = &mut self.library.seeds;
        let id = match name {
            "random" => return Some(seeds.random()),
            "ran" => return Some(seeds.whole_between(first.number()?, second.number()?)),
            "reset" => {
                seeds.clear();
                0
            }
            "makeNewCellID" => seeds.new_cell(first.index()?),
            "setCellKind" => std::mem::replace(seeds.kinds.get_mut(first.index()?.checked_sub(1)?)?, second.index()?),
            "setpix" => seeds.paint(&[site?], second.index()?)?,
            "pixt" => seeds.owners.get(&site?).copied().unwrap_or(0),
            "seedCell" => seeds.seed_anywhere(first.index()?)?,
            "seedCellAt" => seeds.seed(first.index()?, second_site?),
            "seedCellsInCircle" => {
                seeds.seed_in_circle(first.index()?, second.index()?, &self.heap.numbers(third)?, fourth.number()?)?
            }
            "changeKind" | "assignCellPixels" => {
                let kind = second.index()?;
                let id = third.index().unwrap_or_else(|| seeds.new_cell(kind));
                seeds.paint(&sites?, id)?
            }
            _ => return None,
        };
        Some(id as f64)
    }

    /// The lattice's size, with 1 for an axis that it lacks.
    fn extents(&self) -> Site {
        [0, 1, 2].map(|axis| self.library.seeds.size.get(axis).map_or(1, |&length| length.max(1)))
    }

    fn plane(&self, axis: Value<'a>, coordinate: Value<'a>) -> Option<Cuboid> {
        let axis = axis.index().filter(|&axis| axis < 3)?;
        let mut plane = Cuboid { corner: [0; 3], size: self.extents() };
        plane.corner[axis] = coordinate.number().filter(|at| (0.0..plane.size[axis].into()).contains(at))? as i32;
        plane.size[axis] = 1;
        Some(plane)
    }

    /// One that crosses an edge is not followed.
    fn cuboid(&self, corner: Value<'a>, size: Value<'a>) -> Option<Cuboid> {
        let corner = self.site(corner)?;
        let size = self.heap.numbers(size)?;
        let size = [0, 1, 2].map(|axis| size.get(axis).map_or(1, |&length| (length as i32).max(0)));
        (0..3).all(|axis| size[axis] <= self.extents()[axis] - corner[axis]).then_some(Cuboid { corner, size })
    }

    /// Adds the sites to a list of positions, or to a new one.
    fn append(&mut self, list: Value<'a>, cuboid: Option<Cuboid>, at: usize) -> Outcome<'a, Option<Value<'a>>> {
        let list = if matches!(list, Value::Undefined) { self.heap.list([]) } else { list };
        let (Value::List(index), Some(Cuboid { corner, size })) = (list, cuboid) else { return Ok(None) };
        self.spend(size.iter().fold(EFFORT_OF_SITE, |effort, &length| effort.saturating_mul(length as usize)), at)?;
        for site in points(corner, size) {
            let position =
                self.heap.list_of_numbers(site.into_iter().take(self.library.seeds.size.len()).map(f64::from));
            self.heap.lists[index].push(position);
        }
        Ok(Some(list))
    }
}

struct Cuboid {
    corner: Site,
    size: Site,
}
