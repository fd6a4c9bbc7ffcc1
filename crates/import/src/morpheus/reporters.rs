//! What a reporter gives, as a formula.

use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Group;

use super::symbols::{Owner, Report, Target, View, Written};
use super::{Converter, Outcome, unsupported};
use crate::expression::{Expr, Place};

impl<'a> Converter<'a> {
    /// `view` is of the scope that has the output's symbol.
    pub(super) fn report(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let Report { reporter, output, home, .. } = report;
        let owner = if view.owner == Owner::Global { home } else { view.owner };
        let is_to_a_field =
            self.root.all_in("Global", "Field").iter().any(|field| {
                view.owner == Owner::Global && field.attribute("symbol") == output.attribute("symbol-ref")
            });
        if is_to_a_field {
            return unsupported(reporter, "a reporter cannot fill a field");
        }
        let cell = View { place: Place::Cell, ..view.of(owner) };
        let is_of_neighbours = reporter.tag().starts_with("Neighborhood");
        match (output.tag(), view.owner) {
            ("Velocity" | "Displacement", Owner::Type(kind)) => self.motility(report, kind),
            ("Polarity", Owner::Type(_)) => self.polarity(report, &cell),
            ("Output", Owner::Type(_)) if is_of_neighbours => self.over_neighbours(report, &cell),
            ("Output", Owner::Type(_)) => self.over_sites(report, &cell),
            ("Output", Owner::Global) if is_of_neighbours => {
                let of_cell = self.over_neighbours(report, &cell)?;
                self.over_cells(report, of_cell)
            }
            ("Output", Owner::Global) => self.over_all(report, &cell),
            _ => unsupported(reporter, format!("only single cells have a <{}>", output.tag())),
        }
    }

    fn input(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let axis = report.axis.filter(|_| report.output.tag() == "Output");
        self.written(Written { element: report.reporter.required("Input")?, key: "value", axis }, view)
    }

    fn over_sites(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let value = self.input(report, view)?;
        let mapping = mapping(report);
        if !value.reads_a_mean_of_a_field() {
            return Ok(if mapping == "variance" { 0.0.into() } else { value });
        }
        if !matches!(value.bare(), Expr::Signal(..)) {
            self.differs(report.reporter, "the input is computed from each field's mean in the cell, not site by site");
        }
        match mapping {
            "average" => Ok(value),
            "sum" => Ok(value * Expr::of_cell("volume")),
            "minimum" | "maximum" => {
                self.differs(report.reporter, &format!("a field's mean in the cell stands for its {mapping} there"));
                Ok(value)
            }
            _ => no_such_mapping(report),
        }
    }

    fn over_all(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let at_site = self.input(report, &view.at(Place::Site))?;
        if !at_site.reads(Place::Site) || report.home != Owner::Global {
            let of_cell = self.over_sites(report, view)?;
            return self.over_cells(report, of_cell);
        }
        let share = match mapping(report) {
            "sum" => 1.0,
            "average" => 1.0 / self.lattice.nodes(),
            _ => return no_such_mapping(report),
        };
        let field = self.field_of(&at_site);
        Ok(Expr::Signal(Place::Scene, format!("field_total.{field}")) * share)
    }

    /// Over the cells of the reporter's own type, or else over all.
    fn over_cells(&self, report: Report, value: Expr) -> Outcome<Expr> {
        let kinds = if let Owner::Type(kind) = report.home { vec![kind] } else { self.kinds() };
        let gathered = |how: &str, value: Expr| self.gathered(how, value, &kinds);
        Ok(match mapping(report) {
            "sum" => gathered("total", value),
            "average" => gathered("mean", value),
            "minimum" => gathered("lowest", value),
            "maximum" => gathered("highest", value),
            "variance" => gathered("mean", value.clone().with("^", 2.0)) - gathered("mean", value).with("^", 2.0),
            _ => return no_such_mapping(report),
        })
    }

    pub(super) fn gathered(&self, how: &str, value: Expr, kinds: &[usize]) -> Expr {
        if self.walls.is_empty() && kinds.len() == self.kinds().len() {
            return value.inside(how);
        }
        value.with(how, Expr::sum(kinds.iter().map(|&kind| Expr::is_kind(self.kind_name(kind)))))
    }

    /// In Morpheus the medium is one of a cell's neighbours.
    fn over_neighbours(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let input = report.reporter.required("Input")?;
        let is_by_length = input.attribute("scaling") == Some("length");
        let is_filled = self.is_automaton() || self.has("InitCellLattice") && !self.has("CellDeath");
        let has_medium = !input.flag("noflux-cell-medium", false)? && !is_filled;
        let in_cells = self.input(report, &view.of(Owner::Global))?;
        let in_medium = self.input(report, &view.of(Owner::Type(self.medium())));
        let in_medium = in_medium.ok().filter(|value| has_medium && value.fixed() != Some(0.0)).unwrap_or(0.0.into());
        if in_cells.reads_a_mean_of_a_field() {
            self.differs(
                report.reporter,
                "a field is read as its mean in each cell, not at the sites along the border",
            );
        }
        let free = Expr::of_cell("free_surface");
        let touches_medium = free.clone().with(">", 0.0);
        let sum = |in_cells: Expr, in_medium: Expr| {
            if is_by_length {
                in_cells.inside("contact_sum") + in_medium * free.clone() * Expr::of_cell("perimeter")
            } else {
                in_cells.inside("neighbour_sum") + in_medium * touches_medium.clone()
            }
        };
        let mean = |in_cells: Expr, in_medium: Expr| match (has_medium, is_by_length) {
            (false, true) => in_cells.inside("contact_mean"),
            (false, false) => in_cells.inside("neighbour_mean"),
            (true, true) => sum(in_cells, in_medium) / Expr::of_cell("perimeter").with("max", 1.0),
            (true, false) => {
                sum(in_cells, in_medium) / (Expr::of_cell("neighbours") + touches_medium.clone()).with("max", 1.0)
            }
        };
        let squared = |value: Expr| value.with("^", 2.0);
        Ok(match mapping(report) {
            "sum" => sum(in_cells, in_medium) / if is_by_length { self.lattice.norm } else { 1.0 },
            "average" => mean(in_cells, in_medium),
            "variance" => {
                mean(squared(in_cells.clone()), squared(in_medium.clone())) - squared(mean(in_cells, in_medium))
            }
            _ => return no_such_mapping(report),
        })
    }

    /// The mean of a field times the direction from the centre, as it is in a round cell on an even slope.
    fn polarity(&mut self, report: Report<'a>, view: &View<'a>) -> Outcome<Expr> {
        let input = self.input(report, &view.at(Place::Site))?;
        if !input.reads(Place::Site) {
            return unsupported(report.reporter, "only a field gives a cell a polarity");
        }
        let field = self.field_of(&input);
        self.differs(report.reporter, "the polarity follows the field's mean gradient, as it would in a round cell");
        let slope = Expr::of_cell(format!("gradient.{field}.{}", AXIS_NAMES[report.axis.unwrap_or(0)]));
        Ok(slope * self.radius() / (self.lattice.dimensions + 1) as f64)
    }

    fn motility(&mut self, Report { reporter, output, axis, .. }: Report<'a>, kind: usize) -> Outcome<Expr> {
        let axis = AXIS_NAMES[axis.unwrap_or(0)];
        let moved = Expr::of_cell(format!("velocity.{axis}"));
        let steps = self.interval(reporter, Owner::Type(kind))?;
        let is_velocity = output.tag() == "Velocity";
        if is_velocity && steps == 1.0 {
            return Ok(moved / self.clock.step);
        }
        let wanted = format!("{}.{axis}.so_far", output.named("symbol-ref")?);
        let name = self.namer.stored(Place::Cell, &wanted);
        self.kind(kind).set(Group::Custom, &name, 0.0);
        let kept = Target::Custom { kind, name };
        let value = kept.value();
        if is_velocity {
            self.differs(reporter, "the velocity is a running mean over about one `time-step`");
            self.rates.insert(kept, (moved / self.clock.step - value.clone()) * (2.0 / steps));
        } else {
            self.rates.insert(kept, moved);
        }
        Ok(value)
    }
}

fn mapping<'a>(report: Report<'a>) -> &'a str {
    report.output.attribute("mapping").unwrap_or("average")
}

fn no_such_mapping<T>(report: Report) -> Outcome<T> {
    unsupported(report.reporter, format!("the mapping `{}` has no counterpart for this input", mapping(report)))
}
