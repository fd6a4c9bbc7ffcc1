//! `Time`: how long a step is, and how many there are.

use morula_base::limits;
use morula_base::random::{Purpose, Stream, Streams};
use rand::RngExt;

use super::symbols::{Owner, Symbol, View};
use super::{Converter, Outcome, refuse, unsupported};
use crate::expression::{Expr, Place};
use crate::layout::{number, rounded};
use crate::notes::Note;
use crate::xml::Element;

/// Into how many steps a run is cut if nothing in the model says.
const USUAL_STEPS: f64 = 1000.0;

/// In Morpheus's time.
pub struct Clock {
    pub start: f64,
    pub step: f64,
    /// The shortest `time-step` of the fields' reactions, in steps; 0 if a solver adapts it.
    pub reaction_step: Option<f64>,
    /// For what is drawn at import.
    pub seed: u64,
    /// How many numbers have been drawn from it, outside the placing of cells.
    draws: u64,
}

impl Default for Clock {
    fn default() -> Clock {
        Clock { start: 0.0, step: 1.0, reaction_step: None, seed: 0, draws: 0 }
    }
}

impl Clock {
    pub fn time(&self) -> Expr {
        // A quotient is the very number that one writes: 3 / 10 is 0.3, and 3 * 0.1 is not.
        let steps_per_unit = rounded(1.0 / self.step);
        let is_whole = steps_per_unit.fract() == 0.0;
        (if is_whole { Expr::step() / steps_per_unit } else { Expr::step() * self.step }) + self.start
    }

    /// The nearest whole number of steps, and at least one.
    pub fn steps_in(&self, duration: f64) -> f64 {
        (duration / self.step).round().clamp(1.0, limits::STEPS.into())
    }
}

/// Whether a `System`'s solver chooses its own steps.
pub fn is_adaptive(system: Element) -> bool {
    let solver = system.peek("solver").unwrap_or("adaptive").to_lowercase();
    ["adapt", "dormand", "cash", "bogacki"].iter().any(|word| solver.contains(word))
        || system.peek("time-step").is_none()
}

impl<'a> Converter<'a> {
    pub(super) fn read_clock(&mut self) -> Outcome {
        let time = self.root.required("Time")?;
        let name = time.child("TimeSymbol").and_then(|symbol| symbol.attribute("symbol"));
        self.globals.insert(name.unwrap_or("time").into(), Symbol::Time);
        if let Some(seed) = time.child("RandomSeed") {
            let value = self.first_value(seed, "value", Owner::Global)?;
            self.draft.set_seed(value).or_else(|cause| refuse(seed, cause))?;
            self.clock.seed = value as u64;
        }
        if let Some(start) = time.child("StartTime") {
            self.clock.start = self.span(start)?;
        }
        let stop = time.required("StopTime")?;
        let duration = self.span(stop)? - self.clock.start;
        if duration < 0.0 {
            return refuse(stop, "the `StopTime` is before the `StartTime`");
        }
        let mcs = self.root.child("CPM/MonteCarloSampler/MCSDuration").or_else(|| self.root.child("CPM/MCSDuration"));
        self.clock.step = match mcs {
            Some(mcs) => match self.span(mcs)? {
                step if step > 0.0 => step,
                _ => return refuse(mcs, "the `MCSDuration` must be above 0"),
            },
            None => self.shortest_step(duration),
        };
        let steps = rounded(duration / self.clock.step).ceil();
        if steps > limits::STEPS.into() {
            return refuse(stop, &format!("this takes {} steps; the limit is {}", number(steps), limits::STEPS));
        }
        self.draft.scene.steps = steps.into();
        if self.clock.step != 1.0 {
            let chosen =
                format!("a step is {} of the model's time, and all rates are per step", number(self.clock.step));
            self.draft.note(Note::Chosen, String::new(), chosen);
        }
        Ok(())
    }

    /// A time that may have a symbol.
    fn span(&mut self, element: Element<'a>) -> Outcome<f64> {
        let value = self.first_value(element, "value", Owner::Global)?;
        if let Some(name) = element.attribute("symbol") {
            self.globals.insert(name.into(), Symbol::Known(value.into()));
        }
        Ok(value)
    }

    /// Without Monte Carlo steps, the shortest that anything in the model asks for.
    fn shortest_step(&mut self, duration: f64) -> f64 {
        let mut shortest = f64::INFINITY;
        let mut has_adaptive = false;
        for owner in self.owners() {
            for element in self.element_of(owner).into_iter().flat_map(Element::elements) {
                // What cannot be read is reported with the element itself.
                let interval = self.duration_of(element, owner).ok().flatten();
                shortest = shortest.min(interval.unwrap_or(f64::INFINITY));
                has_adaptive |= element.tag() == "System" && is_adaptive(element);
            }
        }
        if has_adaptive || shortest.is_infinite() {
            shortest = shortest.min(duration / USUAL_STEPS);
        }
        for output in self.root.child("Analysis").into_iter().flat_map(Element::elements) {
            shortest = shortest.min(self.duration_of(output, Owner::Global).ok().flatten().unwrap_or(f64::INFINITY));
        }
        if shortest > 0.0 { shortest } else { 1.0 }
    }

    /// An element's `time-step`, in the model's time, if it has one above 0.
    pub(super) fn duration_of(&mut self, element: Element<'a>, owner: Owner) -> Outcome<Option<f64>> {
        if element.peek("time-step").is_none() {
            return Ok(None);
        }
        let duration =
            self.first_value(element, "time-step", owner)? / self.first_or(element, "time-scaling", 1.0, owner)?;
        Ok((duration > 0.0).then_some(duration))
    }

    /// The same in steps; 1 if it has none.
    pub(super) fn interval(&mut self, element: Element<'a>, owner: Owner) -> Outcome<f64> {
        Ok(self.duration_of(element, owner)?.map_or(1.0, |duration| self.clock.steps_in(duration)))
    }

    pub(super) fn stop_condition(&mut self) -> Outcome {
        let Some(stop) = self.root.child("Time/StopCondition") else { return Ok(()) };
        let condition =
            self.attempt(stop, |this| this.scalar(stop, "Condition", &View::new(Owner::Global, Place::Scene)))?;
        self.draft.scene.stop = condition.map(|condition| self.text(&condition));
        Ok(())
    }

    /// What an expression comes to at the start.
    pub(super) fn first_value(&mut self, element: Element<'a>, key: &str, owner: Owner) -> Outcome<f64> {
        let value = self.scalar(element, key, &View::new(owner, Place::Scene).at_start())?;
        self.worked_out(&value, element, key)
    }

    pub(super) fn first_or(&mut self, element: Element<'a>, key: &str, usual: f64, owner: Owner) -> Outcome<f64> {
        if element.attribute(key).is_some() { self.first_value(element, key, owner) } else { Ok(usual) }
    }

    pub(super) fn first_vector(&mut self, element: Element<'a>, key: &str, owner: Owner) -> Outcome<[f64; 3]> {
        let [x, y, z] = self.vector(element, key, &View::new(owner, Place::Scene).at_start())?;
        Ok([self.worked_out(&x, element, key)?, self.worked_out(&y, element, key)?, self.worked_out(&z, element, key)?])
    }

    fn worked_out(&mut self, value: &Expr, element: Element, key: &str) -> Outcome<f64> {
        self.clock.draws += 1;
        let mut stream = self.stream(self.clock.draws);
        match value.evaluate(&|_| f64::NAN, &mut || stream.random()) {
            number if number.is_finite() => Ok(number),
            _ if value.fixed().is_some() => refuse(element, &format!("`{key}` is not a finite number")),
            _ => unsupported(element, format!("`{key}` is not known before the run")),
        }
    }

    pub(super) fn stream(&self, detail: u64) -> Stream {
        Streams { seed: self.clock.seed, step: 0 }.open(Purpose::Placement, 0, detail)
    }
}
