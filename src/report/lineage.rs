//! The lineage as a tree over time, from `events.csv`.
//!
//! A branch comes after its parent in one list, so passes over that list do all the work, however deep the tree is.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexSet;
use maud::{Markup, html};

use super::chart::{self, Axis, SIDE, Strokes};
use super::facts::Facts;
use super::page::{count, note};
use super::rows::Rows;
use super::thinning::evenly;
use crate::record::layout::EVENTS;

const MOST_BRANCHES: usize = 2_000_000;
const MOST_LINES: usize = 120;

/// A cell, for as long as it neither divides nor changes its kind.
struct Branch {
    parent: Option<usize>,
    children: Vec<usize>,
    kind: usize,
    start: u32,
    end: Option<u32>,
}

#[derive(Default)]
pub struct Lineage {
    branches: Vec<Branch>,
    kinds: IndexSet<String>,
    pub divisions: usize,
    pub last_step: u32,
    /// Events after the last step were not read.
    is_cut: bool,
}

/// Where a branch that is drawn lies.
#[derive(Clone, Copy)]
struct Place {
    y: f64,
    /// Where its stroke begins, which may take in the ancestors that it continues in a straight line.
    start: u32,
}

impl Lineage {
    pub fn read(folder: &Path) -> Result<Lineage, String> {
        let mut lineage = Lineage::default();
        if !folder.join(EVENTS).exists() {
            return Ok(lineage);
        }
        let mut rows = Rows::open(folder, EVENTS)?;
        let [step, event, cell, kind, other, other_kind, former_kind, age] =
            ["step", "event", "cell", "kind", "other", "other_kind", "former_kind", "age"]
                .map(|name| rows.column(name));
        let [step, event, cell, kind, other, other_kind, former_kind, age] =
            [step?, event?, cell?, kind?, other?, other_kind?, former_kind?, age?];
        let mut current = HashMap::new();
        while !lineage.is_cut && rows.advance()? {
            let now = rows.whole(step)?;
            if now < lineage.last_step {
                return Err(rows.mistake(step, "comes after a later step: sort the rows by step"));
            }
            lineage.last_step = now;
            let heirs: &[[usize; 2]] = match rows.text(event).as_str() {
                "placed" => continue,
                "division" => &[[cell, kind], [other, other_kind]],
                "transition" => &[[cell, kind]],
                _ => &[],
            };
            let branch = match current.remove(&rows.whole(cell)?) {
                Some(branch) => branch,
                None => {
                    let own_kind = rows.text(if heirs.is_empty() { kind } else { former_kind });
                    lineage.sprout(None, own_kind, now.saturating_sub(rows.whole(age)?))
                }
            };
            lineage.branches[branch].end = Some(now);
            for &[id, kind] in heirs {
                current.insert(rows.whole(id)?, lineage.sprout(Some(branch), rows.text(kind), now));
            }
            lineage.divisions += usize::from(heirs.len() == 2);
            lineage.is_cut = lineage.branches.len() >= MOST_BRANCHES;
        }
        Ok(lineage)
    }

    fn sprout(&mut self, parent: Option<usize>, kind: String, start: u32) -> usize {
        let index = self.branches.len();
        let kind = self.kinds.insert_full(kind).0;
        self.branches.push(Branch { parent, children: Vec::new(), kind, start, end: None });
        if let Some(parent) = parent {
            self.branches[parent].children.push(index);
        }
        index
    }

    /// The last branch of each line, from top to bottom. A founder that never divided has none.
    fn tips(&self) -> Vec<usize> {
        let mut tips = Vec::new();
        for root in (0..self.branches.len()).filter(|&index| self.branches[index].parent.is_none()) {
            let before = tips.len();
            let mut open = vec![root];
            while let Some(index) = open.pop() {
                match self.branches[index].children.as_slice() {
                    [] => tips.push(index),
                    children => open.extend(children.iter().rev()),
                }
            }
            if tips.len() == before + 1 {
                tips.pop();
            }
        }
        tips
    }

    /// Gives each tip a row, and puts each of their ancestors midway between its children.
    fn places(&self, tips: &[usize]) -> Vec<Option<Place>> {
        let mut places = vec![None::<Place>; self.branches.len()];
        for (row, &tip) in tips.iter().enumerate() {
            let y = (row as f64 + 0.5) / tips.len() as f64 * SIDE;
            places[tip] = Some(Place { y, start: self.branches[tip].start });
        }
        for (index, branch) in self.branches.iter().enumerate().rev() {
            let below: Vec<f64> = branch.children.iter().filter_map(|&child| Some(places[child]?.y)).collect();
            if !below.is_empty() {
                places[index] = Some(Place { y: below.iter().sum::<f64>() / below.len() as f64, start: branch.start });
            }
        }
        places
    }

    fn strokes(&self, tips: &[usize], time: &Axis, facts: &Facts) -> Markup {
        let last = if self.is_cut { self.last_step.into() } else { time.range.end };
        let mut places = self.places(tips);
        let mut by_kind: Vec<Strokes> = self.kinds.iter().map(|_| Strokes::default()).collect();
        let mut ends = Strokes::default();
        for (index, branch) in self.branches.iter().enumerate() {
            let Some(Place { y, start }) = places[index] else { continue };
            let children: Vec<(usize, f64)> =
                branch.children.iter().filter_map(|&child| Some((child, places[child]?.y))).collect();
            let left = time.place(start.into());
            let right = time.place(branch.end.map_or(last, f64::from));
            let at = |x: f64, y: f64| [x, (y * 10.0).round() / 10.0];
            match children[..] {
                // A stroke too short to see is left to the next one too.
                [(only, _)] if self.branches[only].kind == branch.kind || right - left < 3.0 => {
                    places[only] = Some(Place { y, start });
                    continue;
                }
                [(_, upper), (_, lower)] => by_kind[branch.kind].line([at(right, upper), at(right, lower)]),
                [] if branch.end.is_some() => ends.line([at(right, y)]),
                _ => {}
            }
            by_kind[branch.kind].line([at(left, y), at(right, y)]);
        }
        html! {
            @for (strokes, kind) in by_kind.iter().zip(&self.kinds) { (strokes.drawn("branch", facts.colour_of(kind))) }
            (ends.drawn("end", chart::Colour::GREY))
        }
    }

    pub fn drawn(&self, time: &Axis, facts: &Facts) -> Markup {
        let all = self.tips();
        let tips: Vec<usize> = evenly(all.len(), MOST_LINES).map(|index| all[index]).collect();
        html! {
            figure.tree style={"--lines:" (tips.len())} {
                figcaption {
                    (count(self.divisions, "division"))
                    small { "a fork is a division, and a dot is a cell’s end" }
                }
                (chart::plot("lineage", time, None, self.strokes(&tips, time, facts)))
                ul.keys { @for kind in &self.kinds { (chart::key(kind, facts.colour_of(kind))) } }
            }
            @if tips.len() < all.len() {
                (note(format!("Thinned to {} of {} cells, with their ancestors.", tips.len(), all.len())))
            }
            @if self.is_cut { (note(format!("The tree is too large to follow past step {}.", self.last_step))) }
        }
    }
}
