//! `explain` against a plain reading of the laws, which recounts every centroid from the sites.

use std::collections::{BTreeMap, BTreeSet};

use morula::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::*;

type Site = [i32; 3];

const FACES: [Site; 6] = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];

struct Entry {
    kinds: [&'static str; 2],
    strength: f64,
    length: f64,
    breaks_at: f64,
    most: usize,
    activation: f64,
}

const ENTRIES: [Entry; 2] = [
    Entry { kinds: ["a", "b"], strength: 2.0, length: 2.5, breaks_at: 3.617, most: 2, activation: -9.0 },
    Entry { kinds: ["a", "a"], strength: 3.0, length: 4.0, breaks_at: 4.213, most: 1, activation: -5.0 },
];

/// On a lattice that is periodic along every axis.
struct Reference {
    size: Site,
    owners: BTreeMap<Site, u32>,
    kinds: BTreeMap<u32, String>,
    /// Each with the lower id first.
    links: BTreeSet<[u32; 2]>,
}

impl Reference {
    fn of(simulation: &Simulation) -> Reference {
        let mut reference = Reference {
            size: simulation.lattice().size(),
            owners: BTreeMap::new(),
            kinds: BTreeMap::new(),
            links: BTreeSet::new(),
        };
        for id in simulation.cell_ids() {
            let cell = simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap();
            reference.owners.extend(cell.sites(simulation.lattice()).into_iter().map(|site| (site, id)));
            reference.kinds.insert(id, cell.kind().into());
        }
        reference
    }

    fn beside(&self, site: Site, step: Site) -> Site {
        [0, 1, 2].map(|axis| (site[axis] + step[axis]).rem_euclid(self.size[axis]))
    }

    fn owner(&self, site: Site) -> u32 {
        self.owners.get(&site).copied().unwrap_or(0)
    }

    fn nearest(&self, apart: f64, axis: usize) -> f64 {
        let size = f64::from(self.size[axis]);
        (apart + size / 2.0).rem_euclid(size) - size / 2.0
    }

    fn centre(&self, cell: u32) -> Option<[f64; 3]> {
        let sites = Vec::from_iter(self.owners.iter().filter(|site| *site.1 == cell).map(|site| site.0.map(f64::from)));
        let first = sites.first()?;
        Some(
            [0, 1, 2].map(|axis| first[axis] + mean(sites.iter().map(|at| self.nearest(at[axis] - first[axis], axis)))),
        )
    }

    fn entry(&self, [a, b]: [u32; 2]) -> Option<&'static Entry> {
        let mut kinds = [self.kinds.get(&a)?.as_str(), self.kinds.get(&b)?.as_str()];
        kinds.sort_unstable();
        ENTRIES.iter().find(|entry| entry.kinds == kinds)
    }

    fn candidate(&self, gainer: u32, target: Site) -> Option<[u32; 2]> {
        let faces = &FACES[..if self.size[2] == 1 { 4 } else { 6 }];
        let others = faces.iter().map(|&step| self.owner(self.beside(target, step))).filter(|&other| other != gainer);
        others.map(|other| [gainer.min(other), gainer.max(other)]).find(|pair| {
            let Some(entry) = self.entry(*pair) else { return false };
            let of_entry = self.links.iter().filter(|link| self.entry(**link).unwrap().kinds == entry.kinds);
            let has_room = |cell| of_entry.clone().filter(|link| link.contains(cell)).count() < entry.most;
            !self.links.contains(pair) && pair.iter().all(has_room)
        })
    }

    /// `last_seen` stands in for the centroid of a cell without sites.
    fn length(&self, link: [u32; 2], last_seen: Site) -> f64 {
        let [a, b] = link.map(|cell| self.centre(cell).unwrap_or(last_seen.map(f64::from)));
        (0..3).map(|axis| self.nearest(a[axis] - b[axis], axis).powi(2)).sum::<f64>().sqrt()
    }

    fn energy(&self, links: &[[u32; 2]], last_seen: Site) -> f64 {
        let energy = |&link: &[u32; 2]| {
            let entry = self.entry(link).unwrap();
            entry.strength * (self.length(link, last_seen) - entry.length).powi(2)
        };
        links.iter().map(energy).sum()
    }

    /// Returns the attempt's `links` term, and notes what it went through.
    fn attempt(&mut self, source: Site, target: Site, accepted: bool, seen: &mut BTreeSet<&str>) -> f64 {
        let [gainer, loser] = [source, target].map(|site| self.owner(site));
        let candidate = self.candidate(gainer, target);
        let mut moved =
            Vec::from_iter(self.links.iter().copied().filter(|l| l.contains(&gainer) || l.contains(&loser)));
        let before = self.energy(&moved, target);
        self.owners.insert(target, gainer);
        let springs = self.energy(&moved, target) - before;
        let is_lost = loser != 0 && self.centre(loser).is_none();
        if candidate.is_none() {
            seen.extend(moved.contains(&[gainer.min(loser), gainer.max(loser)]).then_some("both ends moved"));
            seen.extend((is_lost && moved.iter().any(|link| link.contains(&loser))).then_some("last site"));
        }
        if accepted {
            seen.extend(candidate.map(|_| "formed"));
            self.links.extend(candidate);
            moved.extend(candidate);
            for link in moved {
                if (is_lost && link.contains(&loser)) || self.length(link, target) > self.entry(link).unwrap().breaks_at
                {
                    self.links.remove(&link);
                    seen.insert("broken");
                }
            }
        } else {
            self.owners.insert(target, loser);
        }
        candidate.map_or(springs, |pair| self.entry(pair).unwrap().activation)
    }
}

fn scene(size: &str, placement: &str) -> String {
    let entries = ENTRIES.map(|Entry { kinds, strength, length, breaks_at, most, activation }| {
        format!("(between: {kinds:?}, strength: {strength}, length: {length}, breaks_at: {breaks_at}, most: {most}, activation: {activation})")
    });
    format!(
        r#"(lattice: ({size}), temperature: 1, steps: 1, seed: 1, kinds: {{"a": (), "b": ()}},
        links: [{}], cells: [Grid(kinds: {{"a": 1, "b": 1}}, {placement})])"#,
        entries.join(", ")
    )
}

#[test]
fn the_energy_of_links_equals_a_recount() {
    for text in [
        scene("size: [21, 21], periodic: [X, Y]", "side: [3, 1], pitch: [3, 2], from: [-10, -7], count: [6, 7]"),
        scene(
            "size: [19, 19, 19], periodic: [X, Y, Z]",
            "side: [3, 1, 1], pitch: [3, 2, 1], from: [-4, -3, -1], count: 3",
        ),
    ] {
        let mut reference = Reference::of(&start(&text));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut copies = String::from("step,source_x,source_y,source_z,target_x,target_y,target_z,accepted\n");
        let mut wanted = Vec::new();
        let mut seen = BTreeSet::new();
        while wanted.len() < 600 {
            let target = *reference.owners.keys().nth(random.random_range(0..reference.owners.len())).unwrap();
            let source = reference.beside(target, FACES[random.random_range(0..6)]);
            let sites = if random.random_bool(0.6) { [target, source] } else { [source, target] };
            if reference.owner(source) != reference.owner(target) {
                let accepted = random.random_bool(0.5);
                wanted.push(reference.attempt(sites[0], sites[1], accepted, &mut seen));
                let coordinates = Vec::from_iter(sites.as_flattened().iter().map(i32::to_string));
                copies += &format!("0,{},{accepted}\n", coordinates.join(","));
            }
        }
        assert_eq!(Vec::from_iter(seen), ["both ends moved", "broken", "formed", "last site"]);
        let explained = rows(&Desk::with(&[("s.ron", &text), ("c.csv", &copies)]).expect(0, "explain s.ron c.csv"));
        assert_eq!(explained.len(), wanted.len());
        for (row, wanted) in explained.iter().zip(wanted) {
            assert_near(row["links"].parse().unwrap(), wanted, 1e-9);
            assert_eq!(row["total"], row["links"]);
        }
    }
}
