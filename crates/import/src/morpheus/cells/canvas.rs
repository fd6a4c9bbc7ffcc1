//! The cells that the initialisers have made so far.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use morula_base::random::Stream;
use morula_base::space::Point;
use morula_base::vector;
use rand::RngExt;

use crate::morpheus::lattice::Lattice;
use crate::xml::Element;

pub struct Cell<'a> {
    pub kind: usize,
    pub population: Option<Element<'a>>,
    /// Its `Cell`, if the population lists it.
    pub listed: Option<Element<'a>>,
    pub sites: Vec<Point>,
}

pub struct Canvas<'a> {
    pub cells: Vec<Cell<'a>>,
    /// That of the cells which are added now, as is the population.
    pub kind: usize,
    pub population: Option<Element<'a>>,
    pub has_drawn: bool,
    taken: HashSet<Point>,
    stream: Stream,
}

impl Cell<'_> {
    /// In the scene's coordinates.
    pub fn centre(&self, lattice: &Lattice) -> [f64; 3] {
        let space = &lattice.space;
        let first = space.position(self.sites[0]);
        let offsets = self.sites.iter().map(|&site| space.separation(first, space.position(site)));
        vector::plus(first, offsets.fold([0.0; 3], vector::plus).map(|sum| sum / self.sites.len() as f64))
    }
}

impl<'a> Canvas<'a> {
    pub fn new(stream: Stream) -> Canvas<'a> {
        Canvas { cells: Vec::new(), kind: 0, population: None, has_drawn: false, taken: HashSet::new(), stream }
    }

    /// Evenly between 0 and 1.
    pub fn draw(&mut self) -> f64 {
        self.has_drawn = true;
        self.stream.random()
    }

    pub fn is_free(&self, site: Point) -> bool {
        !self.taken.contains(&site)
    }

    /// A cell on those of the sites that are free and within the lattice, if any are.
    pub fn add(&mut self, sites: impl IntoIterator<Item = Point>, lattice: &Lattice) -> Option<&mut Cell<'a>> {
        let open = sites.into_iter().filter_map(|site| lattice.open(site));
        let sites: Vec<Point> = open.filter(|&site| self.taken.insert(site)).collect();
        if sites.is_empty() {
            return None;
        }
        self.cells.push(Cell { kind: self.kind, population: self.population, listed: None, sites });
        self.cells.last_mut()
    }

    /// Adds a cell of one site, and says whether there was room.
    pub fn seed(&mut self, site: Point, lattice: &Lattice) -> bool {
        self.add([site], lattice).is_some()
    }

    /// Gives each free site to the nearest cell of the present kind.
    pub fn spread(&mut self, lattice: &Lattice) {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        struct Claim {
            /// The bits of a distance sort as it does.
            distance: u64,
            cell: usize,
            site: Point,
            from: Point,
        }
        let space = &lattice.space;
        let steps = space.neighbourhood(space.moore_order());
        let claims_around = |cell: usize, site: Point, from: Point| {
            steps.iter().filter_map(move |&step| lattice.open(space.beside(site, step))).map(move |site| {
                let apart = space.separation(space.position(from), space.position(site));
                Reverse(Claim { distance: vector::dot(apart, apart).to_bits(), cell, site, from })
            })
        };
        let mut claims = BinaryHeap::new();
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| cell.kind == self.kind) {
            claims.extend(cell.sites.iter().flat_map(|&site| claims_around(index, site, site)));
        }
        while let Some(Reverse(Claim { cell, site, from, .. })) = claims.pop() {
            if self.taken.insert(site) {
                self.cells[cell].sites.push(site);
                claims.extend(claims_around(cell, site, from).filter(|claim| self.is_free(claim.0.site)));
            }
        }
    }
}
