//! From an expression's text to a tree of the scene's signals.

use std::f64::consts::TAU;

use morula_base::limits;
use morula_base::random::{Purpose, Streams, key_of};
use morula_base::space::AXIS_NAMES;
use morula_scene::model::names::unknown;

use super::symbols::{Owner, Symbol, View, Written};
use super::{Converter, Outcome, refuse, unsupported};
use crate::expression::{Expr, Place, functions, parse};
use crate::xml::Element;

const DEEPEST: usize = 40;
/// A tree leaves out some terms, so it may start with more than a formula can have.
const MOST_TERMS: usize = 2 * limits::FORMULA_TOKENS;

/// The trees in an attribute or, if the key is capitalised, in a child.
pub fn parsed(element: Element, key: &str) -> Outcome<Vec<Expr>> {
    let (at, text) = if key.starts_with(char::is_uppercase) {
        let child = element.required(key)?;
        (child, child.text())
    } else {
        (element, element.named(key)?.into())
    };
    parse(&text).or_else(|cause| refuse(at, &format!("in `{key}`, {cause}")))
}

impl<'a> Converter<'a> {
    pub(super) fn scalar(&mut self, element: Element<'a>, key: &str, view: &View<'a>) -> Outcome<Expr> {
        match parsed(element, key)?.as_slice() {
            [tree] => self.whole(tree, element, &View { axis: None, ..view.clone() }),
            _ => refuse(element, &format!("`{key}` must be one value, not a list")),
        }
    }

    pub(super) fn scalar_or(&mut self, element: Element<'a>, key: &str, usual: f64, view: &View<'a>) -> Outcome<Expr> {
        if element.attribute(key).is_some() { self.scalar(element, key, view) } else { Ok(usual.into()) }
    }

    pub(super) fn vector(&mut self, element: Element<'a>, key: &str, view: &View<'a>) -> Outcome<[Expr; 3]> {
        let trees = parsed(element, key)?;
        if trees.len() > 3 {
            return refuse(element, &format!("`{key}` has {} components, and a vector three", trees.len()));
        }
        let mut component = |axis: usize| match (trees.as_slice(), trees.get(axis)) {
            ([tree], _) => self.whole(tree, element, &View { axis: Some(axis), ..view.clone() }),
            (_, Some(tree)) => self.whole(tree, element, &View { axis: None, ..view.clone() }),
            (_, None) => Ok(0.0.into()),
        };
        let written = [component(0)?, component(1)?, component(2)?];
        let notation = element.attribute("notation").unwrap_or("x,y,z");
        Ok(match written {
            [radius, angle, elevation] if notation.starts_with('r') => from_angles(radius, angle, elevation),
            [angle, elevation, radius] if notation.ends_with('r') || element.flag("spherical", false)? => {
                from_angles(radius, angle, elevation)
            }
            _ => written,
        })
    }

    pub(super) fn written(&mut self, Written { element, key, axis }: Written<'a>, view: &View<'a>) -> Outcome<Expr> {
        match axis {
            Some(axis) => Ok(self.vector(element, key, view)?[axis].clone()),
            None => self.scalar(element, key, view),
        }
    }

    fn whole(&mut self, tree: &Expr, element: Element<'a>, view: &View<'a>) -> Outcome<Expr> {
        if view.depth == 0 {
            self.terms = 0;
        }
        self.resolve(tree, element, view)
    }

    fn resolve(&mut self, tree: &Expr, element: Element<'a>, view: &View<'a>) -> Outcome<Expr> {
        self.count_terms(1, element)?;
        match tree {
            Expr::Symbol(name) => self.symbol(name, element, view),
            Expr::Apply(name, operands) => {
                let mut values = Vec::new();
                for operand in operands {
                    values.push(self.resolve(operand, element, view)?);
                }
                self.apply(name, values, element, view)
            }
            _ => Ok(tree.clone()),
        }
    }

    fn apply(&mut self, name: &str, operands: Vec<Expr>, element: Element<'a>, view: &View<'a>) -> Outcome<Expr> {
        if let Some(value) = self.find(name, Some(&operands), element, view)? {
            return Ok(value);
        }
        if name == "rand_gamma" {
            self.differs(element, "`rand_gamma` is drawn by an approximation, after Wilson and Hilferty");
        }
        let count = operands.len();
        let before: usize = operands.iter().map(size).sum();
        let Some(value) = functions::translate(name, operands) else {
            return unsupported(element, format!("formulas have no function `{name}` of {count} values"));
        };
        self.count_terms(size(&value).saturating_sub(before + 1), element)?;
        Ok(value)
    }

    fn count_terms(&mut self, more: usize, element: Element) -> Outcome {
        self.terms += more;
        if self.terms > MOST_TERMS {
            return unsupported(element, "with all that it uses written out, the expression is too long");
        }
        Ok(())
    }

    pub(super) fn symbol(&mut self, name: &str, element: Element<'a>, view: &View<'a>) -> Outcome<Expr> {
        if let Some(value) = view.arguments.get(name) {
            self.count_terms(size(value), element)?;
            return Ok(value.clone());
        }
        if let Some(axis) = view.axis
            && let Some(value) = self.find(&format!("{name}.{}", AXIS_NAMES[axis]), None, element, view)?
        {
            return Ok(value);
        }
        if let Some(value) = self.find(name, None, element, view)? {
            return Ok(value);
        }
        if let Some(value) = self.of_vector(name, element, view)?.or(functions::constant(name).map(Expr::Number)) {
            return Ok(value);
        }
        let (stem, _) = name.split_once('.').unwrap_or((name, ""));
        if !self.types_with(name).is_empty() {
            return unsupported(element, format!("`{name}` belongs to other cells than those that read it here"));
        }
        if ["cell", "celltype", "local"].contains(&stem) || name.ends_with(".rate") {
            return unsupported(element, format!("`{name}` has no counterpart"));
        }
        if let Some(Symbol::Unsupported(why)) = self.globals.get(stem) {
            return unsupported(element, format!("`{stem}` {why}"));
        }
        let known = view.locals.keys().chain(self.table(view.owner).keys()).chain(self.globals.keys());
        refuse(element, &unknown("symbol", name, known))
    }

    /// A vector's length or one of its angles.
    fn of_vector(&mut self, name: &str, element: Element<'a>, view: &View<'a>) -> Outcome<Option<Expr>> {
        let Some((vector, part @ ("abs" | "phi" | "theta"))) = name.rsplit_once('.') else { return Ok(None) };
        let mut component = |axis: &str| self.find(&format!("{vector}.{axis}"), None, element, view);
        let (Some(x), Some(y), Some(z)) = (component("x")?, component("y")?, component("z")?) else { return Ok(None) };
        Ok(Some(match part {
            "abs" => Expr::length(&[x, y, z]),
            "phi" => y.with("atan2", x).with("mod", TAU),
            _ => z.with("atan2", Expr::length(&[x, y, 0.0.into()])),
        }))
    }

    /// Looks from the innermost scope outwards. With `arguments`, only a `Function` will do.
    fn find(
        &mut self,
        name: &str,
        arguments: Option<&[Expr]>,
        at: Element<'a>,
        view: &View<'a>,
    ) -> Outcome<Option<Expr>> {
        let fits = |symbol: &&Symbol| arguments.is_none() || matches!(symbol, Symbol::Function(_));
        let meaning = |this: &mut Self, owner: Owner| match this.table(owner).get(name).filter(fits).cloned() {
            Some(symbol) => this.meaning(name, symbol, arguments, at, view.of(owner)).map(Some),
            None => Ok(None),
        };
        if let Some(symbol) = view.locals.get(name).filter(fits) {
            return self.meaning(name, symbol.clone(), arguments, at, view.clone()).map(Some);
        }
        if view.owner != Owner::Global || view.place == Place::Scene {
            return meaning(self, view.owner)?.map_or_else(|| meaning(self, Owner::Global), |value| Ok(Some(value)));
        }
        let mut by_kind = Vec::new();
        for kind in self.kinds() {
            by_kind.extend(meaning(self, Owner::Type(kind))?.map(|value| (kind, value)));
        }
        let medium = Owner::Type(self.medium());
        let usual = meaning(self, medium)?.map_or_else(|| meaning(self, Owner::Global), |value| Ok(Some(value)))?;
        if by_kind.is_empty() {
            return Ok(usual);
        }
        Ok(Some(self.by_owner(by_kind, usual.unwrap_or(0.0.into()), view.place)))
    }

    /// Seen from `Global`, a symbol is what the type of the cell at hand makes of it.
    fn by_owner(&self, by_kind: Vec<(usize, Expr)>, usual: Expr, place: Place) -> Expr {
        let first = &by_kind[0].1;
        let covers_all = place == Place::Cell && self.walls.is_empty() && by_kind.len() == self.kinds().len();
        // A cell's signal is 0 where there is none.
        let is_zero_elsewhere = matches!(first, Expr::Signal(Place::Cell, _)) && usual.fixed() == Some(0.0);
        if (covers_all || is_zero_elsewhere) && by_kind.iter().all(|(_, value)| value == first) {
            return first.clone();
        }
        let usual = if usual.fixed() == Some(0.0) { 0.0.into() } else { usual };
        by_kind.into_iter().rfold(usual, |rest, (kind, value)| Expr::is_kind(self.kind_name(kind)).choose(value, rest))
    }

    pub(super) fn meaning(
        &mut self,
        name: &str,
        symbol: Symbol<'a>,
        arguments: Option<&[Expr]>,
        at: Element<'a>,
        view: View<'a>,
    ) -> Outcome<Expr> {
        if view.depth > DEEPEST {
            return unsupported(at, format!("`{name}` is defined by itself, or through more than {DEEPEST} others"));
        }
        let view = View { depth: view.depth + 1, arguments: Default::default(), axis: None, ..view };
        let origin = self.lattice.origin();
        let centre = |axis: usize| Expr::of_cell(format!("centre.{}", AXIS_NAMES[axis])) - origin[axis];
        let value = match symbol {
            Symbol::Known(value) => value,
            Symbol::Time if view.at_start => self.clock.start.into(),
            Symbol::Time => self.clock.time(),
            Symbol::Position(axis) | Symbol::Centre(axis) if axis >= self.lattice.dimensions => 0.0.into(),
            Symbol::Position(axis) if view.place == Place::Site => {
                Expr::Signal(Place::Site, AXIS_NAMES[axis].into()) - origin[axis]
            }
            Symbol::Position(axis) | Symbol::Centre(axis) => centre(axis),
            Symbol::Surface => Expr::of_cell("perimeter") / self.lattice.norm,
            Symbol::Constant(written) => self.constant(name, written, &view)?,
            Symbol::Stored { place, name: ours, first } => match (place, view.place) {
                (Place::Scene, _) if view.at_start => self.constant(name, first, &view)?.parts()[0].clone(),
                (Place::Site, Place::Cell) if view.at_start => self.written(first, &view)?,
                (Place::Site, Place::Cell | Place::Scene) => Expr::of_cell(format!("field.{ours}")),
                _ => Expr::Signal(place, ours),
            },
            Symbol::Defined(written) => self.written(written, &view)?.named(name),
            Symbol::Function(function) => self.call(name, function, arguments.unwrap_or_default(), at, view.clone())?,
            Symbol::Reported(report) => self.report(report, &view)?.named(name),
            Symbol::Unsupported(why) => return unsupported(at, format!("`{name}` {why}")),
        };
        if view.place == Place::Scene && value.reads(Place::Cell) {
            return unsupported(at, format!("`{name}` differs from place to place, and one value is needed here"));
        }
        Ok(value)
    }

    /// A random one is drawn now, once and for all.
    pub(super) fn constant(&mut self, name: &str, written: Written<'a>, view: &View<'a>) -> Outcome<Expr> {
        let value = self.written(written, &view.at(Place::Scene).at_start())?;
        if value.fixed().is_some() {
            return Ok(value.named(name));
        }
        self.differs(written.element, "this value was worked out at import, so it is the same in every run");
        let streams = Streams { seed: self.clock.seed, step: 0 };
        let mut draws = (0..).map(|draw| streams.chance(Purpose::Distribution, draw, key_of(name)));
        Ok(Expr::Number(value.evaluate(&|_| 0.0, &mut || draws.next().unwrap_or(0.5))).named(name))
    }

    fn call(
        &mut self,
        name: &str,
        function: Element<'a>,
        given: &[Expr],
        at: Element,
        view: View<'a>,
    ) -> Outcome<Expr> {
        let parameters = function.all("Parameter");
        if parameters.len() != given.len() {
            return refuse(at, &format!("`{name}` takes {} values, not {}", parameters.len(), given.len()));
        }
        let names = parameters.iter().map(|parameter| parameter.named("symbol").map(String::from));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let arguments = names.into_iter().zip(given.iter().cloned()).collect();
        let value = self.scalar(function, "Expression", &View { arguments, ..view })?;
        // A named formula has one draw for all its uses, and a function a new one for each.
        Ok(if given.is_empty() && !value.any(&Expr::is_draw) { value.named(name) } else { value })
    }
}

fn size(tree: &Expr) -> usize {
    1 + tree.parts().iter().map(size).sum::<usize>()
}

fn from_angles(radius: Expr, angle: Expr, elevation: Expr) -> [Expr; 3] {
    // Each is used more than once, and must be the same draw each time.
    let steady = |value: Expr, name| if matches!(value, Expr::Apply(..)) { value.named(name) } else { value };
    let [radius, angle, elevation] = [steady(radius, "radius"), steady(angle, "angle"), steady(elevation, "elevation")];
    let flat = radius.clone() * elevation.clone().inside("cos");
    [flat.clone() * angle.clone().inside("cos"), flat * angle.inside("sin"), radius * elevation.inside("sin")]
}
