//! XML that remembers what was read, so that everything else can be listed as left out.

use std::cell::RefCell;
use std::collections::HashSet;

use morula_scene::files::xml::too_deep;
use roxmltree::{Document, Node, NodeId, ParsingOptions};

use crate::draft::Draft;
use crate::notes::Note;
use crate::source::Source;

/// Attributes that only label an element.
const LABELS: &[&str] = &["units", "description", "version", "revision", "id"];

pub struct Xml<'a> {
    pub source: &'a Source,
    document: Document<'a>,
    /// Blank lines and comments before the declaration, which a parser would refuse.
    skipped: usize,
    /// Elements, and their attributes by lower-case name.
    read: RefCell<HashSet<(NodeId, String)>>,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    xml: &'a Xml<'a>,
    node: Node<'a, 'a>,
}

/// The text with spaces for its comments. PhysiCell's parser lets them hold `--`, which XML does not.
pub fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, open)) = rest.split_once("<!--")
        && let Some((comment, after)) = open.split_once("-->")
    {
        kept += before;
        kept += "    ";
        kept.extend(comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        kept += "   ";
        rest = after;
    }
    kept + rest
}

impl<'a> Xml<'a> {
    /// `text` is the source's, [`without_comments`].
    pub fn parse(source: &'a Source, text: &'a str) -> Result<Xml<'a>, String> {
        source.check_model_size()?;
        if let Some(at) = too_deep(text) {
            return Err(source.refusal(at, "the elements are nested too deep"));
        }
        let text = text.trim_start();
        let skipped = source.text.len() - text.len();
        let document = Document::parse_with_options(
            text,
            ParsingOptions { allow_dtd: true, nodes_limit: 1 << 22, ..ParsingOptions::default() },
        )
        .map_err(|error| {
            let line: usize = text.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
            source.refusal(skipped + line, &format!("this is not well-formed XML: {error}"))
        })?;
        Ok(Xml { source, document, skipped, read: RefCell::default() })
    }

    pub fn root(&self) -> Element<'_> {
        Element { xml: self, node: self.document.root_element() }.mark("")
    }

    /// Notes the outermost elements that were not read, and the unread attributes of those that were.
    pub fn note_unread(&self, draft: &mut Draft) {
        let mut open = vec![self.root()];
        while let Some(element) = open.pop() {
            let was_read =
                |attribute: &str| self.read.borrow().contains(&(element.node.id(), attribute.to_lowercase()));
            if !was_read("") {
                draft.note(Note::LeftOut, element.place(), element.describe());
                continue;
            }
            for attribute in element
                .node
                .attributes()
                .filter(|a| !was_read(a.name()) && !LABELS.contains(&a.name().to_lowercase().as_str()))
            {
                draft.note(
                    Note::LeftOut,
                    element.place(),
                    format!("the attribute `{}` of <{}>", attribute.name(), element.tag()),
                );
            }
            open.extend(element.elements().rev());
        }
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl<'a> Element<'a> {
    fn mark(self, attribute: &str) -> Self {
        self.xml.read.borrow_mut().insert((self.node.id(), attribute.to_lowercase()));
        self
    }

    /// Counts the element and all in it as read: it has no bearing on the model, or a note says what became of it.
    pub fn dismiss(self) {
        for element in self.descendants().map(Element::read) {
            for attribute in element.node.attributes() {
                element.mark(attribute.name());
            }
        }
    }

    pub fn leave_out(self, draft: &mut Draft, why: &str) {
        draft.note(Note::LeftOut, self.place(), format!("{}: {why}", self.describe()));
        self.dismiss();
    }

    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    fn describe(self) -> String {
        let naming = self.node.attributes().filter(|a| {
            ["name", "type", "celltype", "code", "symbol", "symbol-ref"].contains(&a.name().to_lowercase().as_str())
        });
        let attributes: String = naming.map(|a| format!(" {}=\"{}\"", a.name(), a.value())).collect();
        format!("<{}{attributes}>{}", self.tag(), self.text().chars().take(60).collect::<String>())
    }

    pub fn place(self) -> String {
        self.xml.source.place(self.xml.skipped + self.node.range().start)
    }

    pub fn refusal(self, message: &str) -> String {
        self.xml.source.refusal(self.xml.skipped + self.node.range().start, message)
    }

    /// The child elements, without counting them as read.
    pub fn elements(self) -> impl DoubleEndedIterator<Item = Element<'a>> {
        self.node.children().filter(Node::is_element).map(move |node| Element { node, ..self })
    }

    /// Itself and all elements in it, without counting them as read.
    pub fn descendants(self) -> impl Iterator<Item = Element<'a>> {
        self.node.descendants().filter(Node::is_element).map(move |node| Element { node, ..self })
    }

    pub fn read(self) -> Self {
        self.mark("")
    }

    pub fn is_read(self) -> bool {
        self.xml.read.borrow().contains(&(self.node.id(), String::new()))
    }

    /// The children with a tag, in any letter case.
    pub fn all(self, tag: &str) -> Vec<Element<'a>> {
        self.elements().filter(|child| child.tag().eq_ignore_ascii_case(tag)).map(Element::read).collect()
    }

    /// The first element at a path of tags with `/` between them.
    pub fn child(self, path: &str) -> Option<Element<'a>> {
        path.split('/').try_fold(self, |parent, tag| {
            parent.elements().find(|child| child.tag().eq_ignore_ascii_case(tag)).map(Element::read)
        })
    }

    /// The children with a tag of the element at a path, if that is there.
    pub fn all_in(self, path: &str, tag: &str) -> Vec<Element<'a>> {
        self.child(path).map_or(Vec::new(), |parent| parent.all(tag))
    }

    /// The element at a path, if it is there and [enabled](Element::if_enabled).
    pub fn enabled_child(self, path: &str, usual: bool) -> Result<Option<Element<'a>>, String> {
        self.child(path).map_or(Ok(None), |child| child.if_enabled(usual))
    }

    pub fn required(self, path: &str) -> Result<Element<'a>, String> {
        self.child(path).ok_or_else(|| self.refusal(&format!("<{}> needs <{path}>", self.tag())))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.mark(name).peek(name)
    }

    /// An attribute, without counting it as read.
    pub fn peek(self, name: &str) -> Option<&'a str> {
        self.node
            .attributes()
            .find(|attribute| attribute.name().eq_ignore_ascii_case(name))
            .map(|attribute| attribute.value().trim())
    }

    pub fn named(self, attribute: &str) -> Result<&'a str, String> {
        self.attribute(attribute)
            .ok_or_else(|| self.refusal(&format!("<{}> needs the attribute `{attribute}`", self.tag())))
    }

    /// Its own text, which comments may interrupt.
    pub fn text(self) -> String {
        self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect::<String>().trim().into()
    }

    fn parsed(self, text: &str) -> Result<f64, String> {
        text.parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| self.refusal(&format!("`{text}` is not a finite number")))
    }

    pub fn number(self) -> Result<f64, String> {
        self.parsed(&self.text())
    }

    /// The number in the first of these children that is there.
    pub fn number_in(self, paths: &[&str]) -> Result<Option<f64>, String> {
        paths.iter().find_map(|path| self.child(path)).map(Element::number).transpose()
    }

    pub fn number_of(self, attribute: &str) -> Result<Option<f64>, String> {
        self.attribute(attribute).map(|text| self.parsed(text)).transpose()
    }

    pub fn required_number_of(self, attribute: &str) -> Result<f64, String> {
        self.parsed(self.named(attribute)?)
    }

    /// The attributes `x`, `y` and `z`.
    pub fn vector(self, usual: f64) -> Result<[f64; 3], String> {
        let part = |axis: &str| Ok::<f64, String>(self.number_of(axis)?.unwrap_or(usual));
        Ok([part("x")?, part("y")?, part("z")?])
    }

    /// Whether its text says so.
    pub fn is_true(self) -> Result<bool, String> {
        self.truth(&self.text())
    }

    fn truth(self, text: &str) -> Result<bool, String> {
        match text.to_lowercase().as_str() {
            "true" | "1" | "yes" => Ok(true),
            "false" | "0" | "no" => Ok(false),
            _ => Err(self.refusal(&format!("`{text}` is neither true nor false"))),
        }
    }

    pub fn flag(self, attribute: &str, usual: bool) -> Result<bool, String> {
        self.attribute(attribute).map_or(Ok(usual), |text| self.truth(text))
    }

    /// The element if its `enabled` says so. One that is switched off is no part of the model.
    pub fn if_enabled(self, usual: bool) -> Result<Option<Self>, String> {
        let enabled = self.flag("enabled", usual)?;
        if !enabled {
            self.dismiss();
        }
        Ok(enabled.then_some(self))
    }
}
