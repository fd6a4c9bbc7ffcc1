//! Inheritance between PhysiCell's cell definitions.

use crate::xml::Element;

/// A definition and those that it takes omitted values from, nearest first.
pub struct Lineage<'a> {
    elements: Vec<Element<'a>>,
    /// How many of them are reached through `parent_type`. Only those pass on motility, secretion and transitions.
    declared: usize,
}

impl<'a> Lineage<'a> {
    pub fn of(own: Element<'a>, all: &[Element<'a>]) -> Result<Lineage<'a>, String> {
        let mut elements = vec![own];
        while let Some(parent) =
            elements[elements.len() - 1].attribute("parent_type").filter(|parent| !parent.is_empty())
        {
            let found = all
                .iter()
                .find(|other| other.attribute("name") == Some(parent))
                .filter(|_| elements.len() <= all.len());
            elements.push(*found.ok_or_else(|| {
                own.refusal(&format!("the `parent_type` `{parent}` is missing, or leads round in a circle"))
            })?);
        }
        Ok(Lineage { declared: elements.len(), elements: [elements, vec![all[0]]].concat() })
    }

    pub fn own(&self) -> Element<'a> {
        self.elements[0]
    }

    pub fn find(&self, path: &str) -> Option<Element<'a>> {
        self.elements.iter().find_map(|element| element.child(path))
    }

    pub fn find_declared(&self, path: &str) -> Option<Element<'a>> {
        self.elements[..self.declared].iter().find_map(|element| element.child(path))
    }

    /// The elements at a path, with the nearest definition's last so that they win.
    pub fn layers(&self, path: &str, declared_only: bool) -> Vec<Element<'a>> {
        self.elements[..if declared_only { self.declared } else { self.elements.len() }]
            .iter()
            .rev()
            .filter_map(|element| element.child(path))
            .collect()
    }
}
