//! The compact form of the compartment tree. It needs no lattice.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Named compartments, numbered from 0, each but the root inside one parent.
///
/// It serialises as two lists, `parents` and `names`, and loading checks that they form a tree. A method that is given
/// a number that is not in the tree answers as for a compartment with no parent, children or name.
///
/// ```
/// let mut tree = morula::CompartmentTree::new();
/// let organism = tree.add_root("organism")?;
/// let heart = tree.add_child(organism, "heart")?;
/// assert_eq!(tree.ancestors(heart), [organism]);
/// assert_eq!(tree.to_string(), "organism (0)\n└── heart (1)");
/// # Ok::<(), morula::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Lists")]
pub struct CompartmentTree {
    parents: Vec<Option<usize>>,
    names: Vec<String>,
    #[serde(skip)]
    children: Vec<Vec<usize>>,
    #[serde(skip)]
    root: Option<usize>,
}

#[derive(Deserialize)]
struct Lists {
    parents: Vec<Option<usize>>,
    names: Vec<String>,
}

impl TryFrom<Lists> for CompartmentTree {
    type Error = Error;

    fn try_from(lists: Lists) -> Result<Self> {
        Self::from_lists(lists.parents, lists.names)
    }
}

impl CompartmentTree {
    /// A tree without compartments.
    pub fn new() -> Self {
        Self::default()
    }

    /// A tree from each compartment's parent and name.
    pub fn from_lists(parents: Vec<Option<usize>>, names: Vec<String>) -> Result<Self> {
        let refuse = |cause: String| Err(Error::Input(cause));
        if parents.len() != names.len() {
            return refuse(format!("the lists differ in length: {} parents and {} names", parents.len(), names.len()));
        }
        let (mut children, mut root) = (vec![Vec::new(); parents.len()], None);
        for (id, &parent) in parents.iter().enumerate() {
            match (parent, root) {
                (None, None) => root = Some(id),
                (None, Some(first)) => return refuse(format!("there are two roots, {first} and {id}")),
                (Some(parent), _) if parent < parents.len() => children[parent].push(id),
                (Some(parent), _) => return refuse(format!("the parent of compartment {id}, {parent}, is missing")),
            }
        }
        let tree = CompartmentTree { parents, names, children, root };
        if root.map_or(0, |root| 1 + tree.descendants(root).len()) < tree.num_compartments() {
            return refuse("the parents form a cycle, which no root holds".into());
        }
        Ok(tree)
    }

    /// Adds the root, and returns its number. It is an error if there is one.
    pub fn add_root(&mut self, name: impl Into<String>) -> Result<usize> {
        if let Some(root) = self.root {
            return Err(Error::Input(format!("the tree already has a root, `{}`", self.names[root])));
        }
        self.root = Some(self.push(None, name.into()));
        Ok(0)
    }

    /// Adds a compartment inside another, and returns its number.
    pub fn add_child(&mut self, parent: usize, name: impl Into<String>) -> Result<usize> {
        let id = self.num_compartments();
        self.children
            .get_mut(parent)
            .ok_or_else(|| Error::Input(format!("the parent, {parent}, is missing")))?
            .push(id);
        Ok(self.push(Some(parent), name.into()))
    }

    fn push(&mut self, parent: Option<usize>, name: String) -> usize {
        self.parents.push(parent);
        self.names.push(name);
        self.children.push(Vec::new());
        self.parents.len() - 1
    }

    /// The compartment that holds this one; `None` for the root.
    pub fn parent(&self, id: usize) -> Option<usize> {
        *self.parents.get(id)?
    }

    /// The compartments directly inside this one.
    pub fn children(&self, id: usize) -> &[usize] {
        self.children.get(id).map_or(&[], Vec::as_slice)
    }

    /// `None` only for an empty tree.
    pub fn root(&self) -> Option<usize> {
        self.root
    }

    /// Whether this is the outermost compartment.
    pub fn is_root(&self, id: usize) -> bool {
        self.root == Some(id)
    }

    /// A compartment's name.
    pub fn name(&self, id: usize) -> Option<&str> {
        self.names.get(id).map(String::as_str)
    }

    /// How many compartments there are.
    pub fn num_compartments(&self) -> usize {
        self.parents.len()
    }

    /// 0 for the root.
    pub fn depth(&self, id: usize) -> usize {
        self.ancestors(id).len()
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, id: usize) -> Vec<usize> {
        std::iter::successors(self.parent(id), |&id| self.parent(id)).collect()
    }

    /// Everything inside a compartment, breadth first.
    pub fn descendants(&self, id: usize) -> Vec<usize> {
        let (mut found, mut next) = (self.children(id).to_vec(), 0);
        while let Some(&id) = found.get(next) {
            found.extend(self.children(id));
            next += 1;
        }
        found
    }
}

impl fmt::Display for CompartmentTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(root) = self.root else { return f.write_str("(empty)") };
        write!(f, "{} ({root})", self.names[root])?;
        let mut open = vec![self.children(root).iter()];
        while let Some(siblings) = open.last_mut() {
            let Some(&id) = siblings.next() else {
                open.pop();
                continue;
            };
            let branch = if siblings.len() > 0 { "├── " } else { "└── " };
            let stems: String =
                open[..open.len() - 1].iter().map(|left| if left.len() > 0 { "│   " } else { "    " }).collect();
            write!(f, "\n{stems}{branch}{} ({id})", self.names[id])?;
            open.push(self.children(id).iter());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(parents: &str, names: usize) -> std::result::Result<CompartmentTree, String> {
        let names: Vec<_> = (0..names).map(|n| format!("c{n}")).collect();
        serde_json::from_str(&format!(r#"{{"parents": {parents}, "names": {names:?}}}"#))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_tree_answers_and_survives_a_round_trip() {
        let mut tree = load("[null, 0, 0, 1, 1]", 5).unwrap();
        assert_eq!(tree.add_child(3, "n").unwrap(), 5);
        assert_eq!((tree.depth(5), tree.ancestors(5), tree.descendants(1)), (3, vec![3, 1, 0], vec![3, 4, 5]));
        assert_eq!(
            tree.to_string(),
            "c0 (0)\n├── c1 (1)\n│   ├── c3 (3)\n│   │   └── n (5)\n│   └── c4 (4)\n└── c2 (2)"
        );
        assert_eq!(serde_json::from_str::<CompartmentTree>(&serde_json::to_string(&tree).unwrap()).unwrap(), tree);
        assert!(tree.add_root("second").is_err() && tree.add_child(9, "orphan").is_err() && tree.name(9).is_none());
    }

    #[test]
    fn loading_refuses_what_is_no_tree() {
        for (parents, names, cause) in [
            ("[null, null]", 2, "two roots"),
            ("[null, 2, 1]", 3, "cycle"),
            ("[0]", 1, "cycle"),
            ("[null, 7]", 2, "missing"),
            ("[null]", 2, "length"),
        ] {
            assert!(load(parents, names).unwrap_err().contains(cause), "{parents}");
        }
    }
}
