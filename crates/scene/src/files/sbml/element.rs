//! An element of an SBML file, which knows how to show a mistake at its line.

use crate::report;

/// Elements that only describe the model.
const REMARKS: [&str; 2] = ["notes", "annotation"];

pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The bytes before the text that was parsed.
    pub skipped: usize,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub file: &'a File<'a>,
    pub node: roxmltree::Node<'a, 'a>,
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// Its first byte in the file.
    pub fn position(self) -> usize {
        self.file.skipped + self.node.range().start
    }

    pub fn refusal(self, message: &str) -> String {
        let start = self.position();
        let length = self.file.text[start..].find('>').map_or(0, |end| end + 1);
        report::at(self.file.name, self.file.text, start..start + length, message)
    }

    /// Refuses it as a part of SBML that is not taken.
    pub fn unsupported(self) -> String {
        self.refusal(&format!("the SBML element <{}> is not supported here", self.tag()))
    }

    /// Without remarks, and without the elements of packages: those that bear on the maths are refused at the root.
    pub fn children(self) -> impl Iterator<Item = Element<'a>> {
        let is_of_package = |node: &roxmltree::Node| {
            let namespace = node.tag_name().namespace().unwrap_or("");
            namespace.contains("/sbml/level3/") && !namespace.ends_with("/core")
        };
        let elements = self.node.children().filter(move |node| node.is_element() && !is_of_package(node));
        elements.map(move |node| Element { node, ..self }).filter(|child| !REMARKS.contains(&child.tag()))
    }

    pub fn child(self, tag: &str) -> Option<Element<'a>> {
        self.children().find(|child| child.tag() == tag)
    }

    /// Refuses any child but these.
    pub fn allow_only(self, tags: &[&str]) -> Result<(), String> {
        let Some(other) = self.children().find(|child| !tags.contains(&child.tag())) else { return Ok(()) };
        if !other.tag().starts_with("listOf") {
            return Err(other.unsupported());
        }
        // An empty list says nothing, and a full one is best known by what it holds.
        match other.children().next() {
            Some(item) => Err(item.unsupported()),
            None => self.allow_only(&[tags, &[other.tag()]].concat()),
        }
    }

    /// The items of one of its lists, which must have one of these tags.
    pub fn list(self, list: &str, tags: &[&str]) -> Result<Vec<Element<'a>>, String> {
        let mut items = Vec::new();
        for list in self.children().filter(|child| child.tag() == list) {
            list.allow_only(tags)?;
            items.extend(list.children());
        }
        Ok(items)
    }

    /// The expression in its <math>. Without one, a rule or an assignment has no effect.
    pub fn math(self) -> Option<Element<'a>> {
        self.child("math")?.children().next()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value().trim())
    }

    pub fn required(self, name: &str) -> Result<&'a str, String> {
        self.attribute(name).ok_or_else(|| self.refusal(&format!("<{}> needs the attribute `{name}`", self.tag())))
    }

    pub fn flag(self, name: &str, usual: bool) -> Result<bool, String> {
        match self.attribute(name) {
            None => Ok(usual),
            Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(other) => Err(self.refusal(&format!("`{name}` must be `true` or `false`, not `{other}`"))),
        }
    }

    pub fn number(self, name: &str) -> Result<Option<f64>, String> {
        self.attribute(name).map(|text| self.parse(text)).transpose()
    }

    pub fn parse(self, text: &str) -> Result<f64, String> {
        text.parse().map_err(|_| self.refusal(&format!("`{text}` is not a number")))
    }

    /// The stretches of text between its children.
    pub fn texts(self) -> Vec<&'a str> {
        let texts = self.node.children().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
        texts.map(str::trim).filter(|text| !text.is_empty()).collect()
    }
}
