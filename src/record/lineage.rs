//! `lineage.nwk`, built from `events.csv`. A branch is a cell from its birth to its division, its end or the last step.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use crate::cells::signals::Surroundings;

struct Branch {
    cell: u32,
    length: u32,
    halves: Option<[usize; 2]>,
}

#[derive(Default)]
struct Forest {
    branches: Vec<Branch>,
    /// By the founder's id.
    roots: BTreeMap<u32, usize>,
    current: BTreeMap<u32, usize>,
}

impl Forest {
    fn sprout(&mut self, cell: u32) -> usize {
        self.branches.push(Branch { cell, length: 0, halves: None });
        self.current.insert(cell, self.branches.len() - 1);
        self.branches.len() - 1
    }

    /// Sets the length of a cell's branch. A cell that has none yet is a founder.
    fn reach(&mut self, cell: u32, age: u32) -> usize {
        let branch = self.current.get(&cell).copied().unwrap_or_else(|| {
            let root = self.sprout(cell);
            *self.roots.entry(cell).or_insert(root)
        });
        self.branches[branch].length = age;
        branch
    }
}

/// One tree: the founders hang from a common root, and each leaf is a cell.
pub fn newick(events: &Path, around: Surroundings) -> Result<String, csv::Error> {
    let mut forest = Forest::default();
    for row in csv::Reader::from_path(events)?.deserialize() {
        let (_, _, cell, _, other, _, _, age): (u32, String, u32, String, Option<u32>, String, String, u32) = row?;
        let branch = forest.reach(cell, age);
        if let Some(other) = other {
            forest.branches[branch].halves = Some([forest.sprout(cell), forest.sprout(other)]);
        }
    }
    for (&id, &entity) in &around.roster.living {
        forest.reach(id, around.cell(entity).age(around.step));
    }
    // A stem cell's line is as deep as the run is long, so this keeps its own stack.
    enum Todo {
        Open(usize),
        Close(usize),
        Comma,
    }
    let mut todo: Vec<Todo> =
        forest.roots.values().rev().flat_map(|&root| [Todo::Comma, Todo::Open(root)]).skip(1).collect();
    let mut text = String::from("(");
    while let Some(next) = todo.pop() {
        match next {
            Todo::Comma => text.push(','),
            Todo::Close(branch) => _ = write!(text, "):{}", forest.branches[branch].length),
            Todo::Open(branch) => match forest.branches[branch] {
                Branch { cell, length, halves: None } => _ = write!(text, "{cell}:{length}"),
                Branch { halves: Some([kept, new]), .. } => {
                    text.push('(');
                    todo.extend([Todo::Close(branch), Todo::Open(new), Todo::Comma, Todo::Open(kept)]);
                }
            },
        }
    }
    Ok(text + ");\n")
}
