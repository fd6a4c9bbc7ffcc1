//! CompuCell3D's blob, uniform and PIF initialisers.

use indexmap::IndexMap;
use morula_base::space::{AXIS_NAMES, points};
use morula_base::vector;

use super::Converter;
use crate::draft::{Note, list, map, number};
use crate::xml::Element;
use crate::{Source, boxes};

/// What both box initialisers say.
struct Boxes {
    kinds: String,
    width: f64,
    pitch: f64,
}

impl Converter<'_> {
    pub(super) fn initialisers(&mut self, source: &Source) -> Result<(), String> {
        for steppable in self.plugins(&["blobinitializer", "uniforminitializer", "pifinitializer"]) {
            let (name, regions) = (steppable.named("Type")?.to_lowercase(), steppable.all("Region"));
            if name == "pifinitializer" {
                let file = steppable.required("PIFName")?;
                let pif = source.beside(&file.text()).map_err(|cause| file.refusal(&cause))?;
                let types = self.types.clone();
                boxes::attach(
                    &pif,
                    self.axes,
                    |name| types.get(name).cloned().unwrap_or(name.into()),
                    self.size,
                    self.draft,
                )?;
                continue;
            }
            for region in if regions.is_empty() { vec![steppable] } else { regions } {
                let Some(boxes) = self.boxes(region)? else { continue };
                if name == "blobinitializer" {
                    self.blob(region, &boxes)?
                } else {
                    self.uniform(region, &boxes)?
                }
                region.all("Engulfment").into_iter().try_for_each(|halves| self.engulfment(halves, &boxes))?;
            }
        }
        if self.draft.cells.is_empty() {
            self.draft.note(
                Note::LeftOut,
                self.root.place(),
                "no imported initialiser places cells: add the placements that the model's Python makes",
            );
        }
        Ok(())
    }

    fn boxes(&mut self, region: Element) -> Result<Option<Boxes>, String> {
        let (width, gap) = (region.number_in(&["Width"])?.unwrap_or(1.0), region.number_in(&["Gap"])?.unwrap_or(0.0));
        if width < 1.0 || gap < 0.0 || (width + gap).fract() != 0.0 {
            return Err(region.refusal("<Width> must be a whole number from 1, and <Gap> one from 0"));
        }
        let mut weights = IndexMap::<String, u32>::new();
        match region.child("Types") {
            Some(types) => {
                for name in types.text().split(',').filter(|name| !name.trim().is_empty()) {
                    *weights.entry(self.owner(types, name)?).or_default() += 1;
                }
            }
            None => {
                let mixed =
                    region.child("CellSortInit").map(|flag| flag.truth(&flag.text())).transpose()? == Some(true);
                weights.extend(self.draft.kinds.keys().take(1 + usize::from(mixed)).map(|name| (name.clone(), 1)));
            }
        }
        if weights.shift_remove("medium").is_some() || weights.is_empty() {
            self.draft.note(
                Note::LeftOut,
                region.place(),
                "boxes of the medium: only the cell types of this region are placed",
            );
        }
        let kinds = map(weights.iter().map(|(name, weight)| (name.as_str(), weight.to_string())));
        Ok((!weights.is_empty()).then_some(Boxes { kinds, width, pitch: width + gap }))
    }

    /// Adds `count` boxes from a corner. The lattice clips the last along each axis, so those are grids of their own.
    fn grid(&mut self, boxes: &Boxes, from: [f64; 3], count: [f64; 3]) {
        let parts = [0, 1, 2].map(|axis| {
            let last = from[axis] + (count[axis] - 1.0) * boxes.pitch;
            match self.size[axis] - last {
                room if room >= boxes.width => vec![(from[axis], count[axis], boxes.width)],
                room => vec![(from[axis], count[axis] - 1.0, boxes.width), (last, 1.0, room)],
            }
        });
        for index in points([0; 3], parts.each_ref().map(|parts| parts.len() as i32)) {
            let part = [0, 1, 2].map(|axis| parts[axis][index[axis] as usize]);
            if part.iter().all(|part| part.1 > 0.0) {
                let each = |pick: fn(&(f64, f64, f64)) -> f64| list(part[..self.dimensions].iter().map(pick));
                let (from, count, side) = (each(|p| p.0), each(|p| p.1), each(|p| p.2));
                self.draft.cells.push(format!(
                    "Grid(kinds: {}, side: {side}, pitch: {}, from: {from}, count: {count})",
                    boxes.kinds, boxes.pitch
                ));
            }
        }
    }

    fn uniform(&mut self, region: Element, boxes: &Boxes) -> Result<(), String> {
        let corner =
            |tag: &str, usual: [f64; 3]| region.child(tag).map_or(Ok(usual), |corner| self.vector(corner, 0.0));
        let (mut from, to) = (corner("BoxMin", [0.0; 3])?, corner("BoxMax", self.size)?);
        let mut count = [0, 1, 2].map(|axis| ((to[axis].min(self.size[axis]) - from[axis]) / boxes.pitch).ceil());
        if self.dimensions == 2 {
            (from[2], count[2]) = (0.0, 1.0);
        }
        if count.iter().any(|&count| count < 1.0) {
            return Err(region.refusal("<BoxMin> must lie below <BoxMax> and inside the lattice"));
        }
        self.grid(boxes, from, count);
        Ok(())
    }

    /// Boxes that reach a cut-off take one type, and the others another.
    fn engulfment(&mut self, halves: Element, boxes: &Boxes) -> Result<(), String> {
        let letter = halves.named("EngulfmentCoordinate")?.to_lowercase();
        let axis = self.axis_named(&letter).ok_or_else(|| halves.refusal("the coordinate must be x, y or z"))?;
        let middle = number(halves.number_of("EngulfmentCutoff")?.unwrap_or(0.0) - (boxes.width - 1.0) / 2.0);
        for (attribute, side) in [("BottomType", "<"), ("TopType", ">=")] {
            let to = map([(self.owner(halves, halves.named(attribute)?)?.as_str(), "1".into())]);
            self.draft.timeline.push(format!(
                "(at: 0, actions: [Relabel(to: {to}, when: \"centre.{} {side} {middle}\")])",
                AXIS_NAMES[axis]
            ));
        }
        Ok(())
    }

    /// The boxes of a grid from the origin whose low corners lie strictly within the radius.
    fn blob(&mut self, region: Element, boxes: &Boxes) -> Result<(), String> {
        let centre = region
            .child("Center")
            .map_or(Ok(self.size.map(|n| (n / 2.0).floor())), |centre| self.vector(centre, 0.0))?;
        let radius = region.required("Radius")?.number()?;
        let is_clear =
            |axis: usize| centre[axis] - radius >= -1.0 && centre[axis] + radius + boxes.width <= self.size[axis] + 1.0;
        if (0..self.dimensions).all(is_clear) && (self.dimensions == 3 || centre[2] == 0.0) {
            // `Blob` goes by the boxes' centres, and includes its radius.
            let (Boxes { kinds, width, pitch }, radius) = (boxes, number(radius - 1e-6));
            let centre = list(centre[..self.dimensions].iter().map(|c| c + (width - 1.0) / 2.0));
            self.draft.cells.push(format!(
                "Blob(kinds: {kinds}, side: {width}, pitch: {pitch}, centre: {centre}, radius: {radius})"
            ));
            return Ok(());
        }
        let count = self.size.map(|n| (n / boxes.pitch).ceil());
        if count.iter().product::<f64>() > morula_base::limits::SITES as f64 / 16.0 {
            return Err(region.refusal("this blob has too many boxes"));
        }
        for row in points([0; 3], [1, count[1] as i32, count[2] as i32]) {
            let corners = points(row, [count[0] as i32, 1, 1]).map(|index| index.map(|n| f64::from(n) * boxes.pitch));
            let inside: Vec<_> = corners
                .filter(|&corner| {
                    vector::dot(vector::minus(corner, centre), vector::minus(corner, centre)) < radius * radius
                })
                .collect();
            inside.first().into_iter().for_each(|&from| self.grid(boxes, from, [inside.len() as f64, 1.0, 1.0]));
        }
        Ok(())
    }
}
