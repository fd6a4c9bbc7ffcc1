//! `Analysis`: the first plot says what frames show, and the loggers what tables hold.

use morula_scene::syntax::{self, Number, Outputs};

use super::symbols::{Owner, View};
use super::walls::Wall;
use super::{Converter, Outcome, unsupported};
use crate::draft::allowed;
use crate::expression::{Expr, Place};
use crate::notes::Note;
use crate::xml::Element;

/// Into how many intervals a run is cut for an output that the model does not ask for.
const USUAL_SAMPLES: f64 = 50.0;

impl<'a> Converter<'a> {
    pub(super) fn plots(&mut self, first_cells: usize) -> Outcome {
        let usual = self.usual_interval();
        let mut outputs = Outputs::default();
        let has_pictures = self.lattice.nodes() > 1.0;
        if has_pictures {
            outputs.frames = usual.into();
        }
        if !self.kinds().is_empty() {
            outputs.cells = usual.into();
        } else if self.lattice.dimensions == 3 {
            outputs.view = Some(syntax::View::Sections);
        }
        if self.lattice.dimensions == 3 && first_cells == 1 && self.cells_move() && !self.has("CellDivision") {
            // It would soon leave the sections.
            outputs.follow = Some(1.0.into());
        }
        let plotters = self.root.all_in("Analysis", "Gnuplotter");
        if let Some(&first) = plotters.first() {
            outputs.frames = self.output_interval(first)?.into();
            self.picture_from(plotters.iter().flat_map(|plotter| plotter.all("Plot")).collect(), &mut outputs)?;
            self.draft.note(Note::Chosen, first.place(), "frames show one of the plots, in Morula's own colours");
        }
        let loggers = self.root.all_in("Analysis", "Logger");
        // The first one's intervals are the ones that stay.
        for &logger in loggers.iter().rev() {
            self.logger(logger, &mut outputs)?;
            self.draft.note(
                Note::Chosen,
                logger.place(),
                "what is logged goes into `cells.csv`, `measures.csv` or `fields`",
            );
        }
        for writer in ["VtkPlotter", "TiffPlotter"].iter().flat_map(|tag| self.root.all_in("Analysis", tag)) {
            writer.leave_out(self.draft, "set `outputs.vtk`, `lattice` or `fields` to write whole lattices");
        }
        let graphs = ["ModelGraph", "DependencyGraph"].iter().flat_map(|tag| self.root.all_in("Analysis", tag));
        graphs.chain(plotters).chain(loggers).for_each(Element::dismiss);
        if let Some(save) = self.root.child("Time/SaveInterval") {
            let interval = self.first_value(save, "value", Owner::Global)?;
            outputs.checkpoint = (if interval > 0.0 { self.clock.steps_in(interval) } else { 0.0 }).into();
        }
        self.draft.scene.outputs = Some(outputs);
        Ok(())
    }

    fn steps(&self) -> f64 {
        self.draft.scene.steps.literal().unwrap_or(1.0).max(1.0)
    }

    fn usual_interval(&self) -> f64 {
        (self.steps() / USUAL_SAMPLES).ceil()
    }

    /// With a negative `time-step`, Morpheus writes only at the end.
    fn output_interval(&mut self, output: Element<'a>) -> Outcome<f64> {
        let duration = self.first_or(output, "time-step", 0.0, Owner::Global)?;
        Ok(match duration {
            0.0 => self.usual_interval(),
            ..0.0 => self.steps(),
            _ => self.clock.steps_in(duration),
        })
    }

    fn picture_from(&mut self, plots: Vec<Element<'a>>, outputs: &mut Outputs) -> Outcome {
        let mut colourings = Vec::new();
        let mut background = None;
        for layer in plots.into_iter().flat_map(Element::elements) {
            let key = if layer.peek("symbol-ref").is_some() { "symbol-ref" } else { "value" };
            match layer.tag() {
                "Field" if self.holds_activity(layer.named(key)?) => {}
                tag if tag == "Cells" || tag == "Field" && self.is_automaton() => {
                    colourings.extend(self.attempt(layer, |this| Ok((this.colouring(layer, key)?, range_of(layer))))?);
                }
                "Field" | "VectorField" if background.is_none() => {
                    background = self.attempt(layer, |this| this.background(layer, key))?;
                    outputs.background_range = range_of(layer).filter(|_| background.is_some());
                }
                _ => {}
            }
        }
        // A colour for each cell says least.
        colourings.sort_by_key(|(colouring, _)| colouring == "cell");
        if let Some((colouring, range)) = colourings.into_iter().next().filter(|(colouring, _)| colouring != "kind") {
            outputs.colour_range = range.filter(|_| colouring != "cell");
            outputs.colour_by = Some(colouring);
        }
        let has_fields = !self.draft.scene.fields.is_empty();
        outputs.background = background.or(has_fields.then(String::new));
        Ok(())
    }

    fn background(&mut self, layer: Element<'a>, key: &str) -> Outcome<String> {
        let view = View::new(Owner::Global, Place::Site);
        let value = match layer.tag() {
            "VectorField" => Expr::length(&self.vector(layer, key, &view)?).named("arrow_length"),
            _ => self.scalar(layer, key, &view)?,
        };
        Ok(self.field_of(&value))
    }

    fn colouring(&mut self, cells: Element<'a>, key: &str) -> Outcome<String> {
        let colours: Vec<_> = cells.all_in("ColorMap", "Color").iter().map(|colour| colour.peek("color")).collect();
        let is_plain = colours.len() > 1 && colours.iter().all(|colour| *colour == colours[0]);
        Ok(match cells.attribute(key) {
            _ if is_plain || self.kinds().is_empty() => "kind".into(),
            None | Some("cell.type") => "kind".into(),
            Some("cell.id") => "cell".into(),
            Some(written) => {
                let value = self.scalar(cells, key, &View::new(Owner::Global, Place::Cell))?;
                // What is no number is drawn plain.
                let plain = |value: Expr, wall: &Wall| Expr::is_kind(&wall.kind).choose(Expr::from(0.0) / 0.0, value);
                let name = if self.walls.is_empty() { written.into() } else { format!("{written} in cells") };
                self.heading(&self.walls.iter().fold(value, plain), &name)
            }
        })
    }

    /// A name for a caption or a column, which is also its formula.
    fn heading(&mut self, value: &Expr, written: &str) -> String {
        if !matches!(value, Expr::Apply(..)) {
            return self.text(value);
        }
        // What each kind makes of the symbol is written out, which leaves its name to the whole.
        let whole = value.replaced(&mut |part| {
            matches!(part, Expr::Named(name, _) if name == written).then(|| part.parts()[0].clone())
        });
        self.text(&whole.named(written))
    }

    fn logger(&mut self, logger: Element<'a>, outputs: &mut Outputs) -> Outcome {
        let interval = self.output_interval(logger)?;
        for input in logger.all_in("Input", "Symbol") {
            self.attempt(input, |this| this.log(input, interval, outputs))?;
        }
        Ok(())
    }

    fn log(&mut self, input: Element<'a>, interval: f64, outputs: &mut Outputs) -> Outcome {
        let symbol = input.named("symbol-ref")?;
        let mut read = |place| self.scalar(input, "symbol-ref", &View::new(Owner::Global, place));
        // A slip in what is only logged is no reason to refuse the model.
        let (Ok(at_site), Ok(mut value)) = (read(Place::Site), read(Place::Cell)) else {
            return unsupported(input, format!("`{symbol}` cannot be logged"));
        };
        if at_site.reads(Place::Site) {
            outputs.fields = interval.max(self.usual_interval()).into();
            return Ok(());
        }
        if value.reads(Place::Cell) {
            let column = self.heading(&value, symbol);
            if !outputs.columns.contains(&column) {
                outputs.columns.push(column);
            }
            outputs.cells = interval.into();
            // Its course in a single cell is worth a plot.
            if self.lattice.nodes() > 1.0 {
                return Ok(());
            }
            value = self.gathered("mean", value, &self.kinds());
        }
        outputs.measures = Some(interval.into());
        let value = self.quantity(&value);
        self.draft.scene.measures.insert(allowed(symbol), value);
        Ok(())
    }
}

/// The ends of a plot's scale, if it gives both.
fn range_of(layer: Element) -> Option<Vec<Number>> {
    let [low, high] = ["min", "max"].map(|end| layer.peek(end)?.parse::<f64>().ok().filter(|value| value.is_finite()));
    let (low, high) = low.zip(high)?;
    (low < high).then(|| Number::list(&[low, high]))
}
