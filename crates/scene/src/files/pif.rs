//! CompuCell3D's PIF files: lines of `[cluster] id type x1 x2 y1 y2 z1 z2`, with both ends included.

use std::collections::HashMap;

use morula_base::space::{AXIS_NAMES, Space};

use super::cells::kind_named;
use crate::model::names::Names;
use crate::model::placement::{ListedCell, Listing, Region};
use crate::report;

pub fn words(line: &str) -> Vec<&str> {
    let content = line.split('#').next().unwrap_or("");
    content.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty()).collect()
}

pub fn announces_clusters(words: &[&str]) -> bool {
    words.len() == 2 && words[1].eq_ignore_ascii_case("clusters")
}

pub fn read(file: &str, text: &str, keeps_clusters: bool, space: &Space, names: &Names) -> Result<Listing, String> {
    let mut reader = Reader {
        space,
        names,
        clusters: false,
        keeps_clusters,
        listing: Listing::default(),
        cell_of_id: HashMap::new(),
    };
    let mut start = 0;
    let mut mistakes = Vec::new();
    for line in text.split_inclusive('\n') {
        if let Err(cause) = reader.line(&words(line)) {
            mistakes.push(report::at(file, text, start..start + line.trim_end().len(), &cause));
            if mistakes.len() > report::MOST_SHOWN {
                break;
            }
        }
        start += line.len();
    }
    if mistakes.is_empty() && reader.listing.boxes.is_empty() {
        mistakes.push(report::at(file, text, 0..text.len(), "expected lines of `id type x1 x2 y1 y2 z1 z2`"));
    }
    if mistakes.is_empty() { Ok(reader.listing) } else { Err(report::join(mistakes)) }
}

struct Reader<'a> {
    space: &'a Space,
    names: &'a Names,
    clusters: bool,
    keeps_clusters: bool,
    listing: Listing,
    cell_of_id: HashMap<i64, u32>,
}

fn whole(word: &str) -> Result<i64, String> {
    let as_decimal = || word.parse::<f64>().ok().filter(|n| n.fract() == 0.0 && n.abs() < 9e15).map(|n| n as i64);
    word.parse().ok().or_else(as_decimal).ok_or_else(|| format!("`{word}` is not a whole number"))
}

impl Reader<'_> {
    fn line(&mut self, words: &[&str]) -> Result<(), String> {
        if announces_clusters(words) {
            self.clusters = true;
            return Ok(());
        }
        let is_title = self.listing.boxes.is_empty() && words.iter().filter(|word| whole(word).is_ok()).count() < 4;
        if words.first().is_none_or(|first| first.starts_with("//") || (is_title && whole(first).is_err())) {
            return Ok(());
        }
        if self.keeps_clusters && !self.clusters {
            return Err("`clusters: true` needs a file that starts with the line `Include Clusters`".into());
        }
        let lead = usize::from(self.clusters);
        if words.len() < lead + 8 {
            let form = if self.clusters { "cluster id type" } else { "id type" };
            return Err(format!("expected `{form} x1 x2 y1 y2 z1 z2`, but this line has {} values", words.len()));
        }
        let (head, bounds) = words[lead..].split_at(words.len() - lead - 6);
        let id = whole(head[0])?;
        let name = head[1..].join(" ");
        let mut region = Region { from: [0; 3], size: [0; 3] };
        for (axis, ends) in bounds.chunks(2).enumerate() {
            let low = whole(ends[0])?;
            let high = whole(ends[1])?;
            let last = i64::from(self.space.size[axis]) - 1;
            if low > high || low < 0 || high > last {
                return Err(format!(
                    "{} runs from {low} to {high}, but must rise within 0 to {last}",
                    AXIS_NAMES[axis]
                ));
            }
            region.from[axis] = low as i32;
            region.size[axis] = (high - low + 1) as i32;
        }
        let mut cell = None;
        if !name.eq_ignore_ascii_case("medium") || self.names.kinds.contains(&name) {
            let shifted = head.len() > 2 && whole(head[1]).is_ok();
            let hint = if shifted { " (a file with clusters starts with `Include Clusters`)" } else { "" };
            let kind = kind_named(name.trim_matches('"'), self.names).map_err(|cause| cause + hint)?;
            let cluster = self.keeps_clusters.then(|| whole(words[0])).transpose()?;
            let place = *self.cell_of_id.entry(id).or_insert_with(|| {
                self.listing.cells.push(ListedCell { kind, label: Some(id), cluster, ..ListedCell::default() });
                self.listing.cells.len() as u32 - 1
            });
            if self.listing.cells[place as usize].cluster != cluster {
                return Err(format!("an earlier line has the cell {id} in another cluster"));
            }
            cell = Some(place);
        }
        self.listing.boxes.push((cell, region));
        Ok(())
    }
}
