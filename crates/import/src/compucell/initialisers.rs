//! CompuCell3D's blob, uniform and PIF initialisers.

use indexmap::IndexMap;
use morula_base::space::{AXIS_NAMES, points};
use morula_base::{limits, vector};
use morula_scene::syntax::{Action, Appointment, Numbers, PerAxis, Placement};

use super::Converter;
use super::types::MEDIUM;
use crate::boxes;
use crate::layout::number;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::Element;

/// What both box initialisers say.
struct Boxes {
    kinds: Numbers,
    width: f64,
    pitch: f64,
}

/// Equal boxes along one axis.
#[derive(Clone, Copy)]
struct Row {
    from: f64,
    count: f64,
    side: f64,
}

impl Converter<'_> {
    pub(super) fn initialisers(&mut self, source: &Source) -> Result<(), String> {
        for steppable in self.modules(&["blobinitializer", "uniforminitializer", "pifinitializer"]) {
            let name = steppable.named("Type")?.to_lowercase();
            let regions = steppable.all("Region");
            if name == "pifinitializer" {
                let file = steppable.required("PIFName")?;
                let pif = source.beside(&file.text()).map_err(|cause| file.refusal(&cause))?;
                let rename = |name: &str| self.types.get(name).map_or(name.into(), |known| known.owner.clone());
                self.clustered = boxes::attach(&pif, self.axes, rename, self.size, self.draft)?;
                continue;
            }
            if regions.is_empty() && name == "uniforminitializer" {
                self.ignore(steppable, "without a <Region> it places no cells");
                continue;
            }
            for region in if regions.is_empty() { vec![steppable] } else { regions } {
                let Some(boxes) = self.boxes(region)? else { continue };
                if name == "blobinitializer" {
                    self.blob(region, &boxes)?
                } else {
                    self.uniform(region, &boxes)?
                }
                for halves in region.all("Engulfment") {
                    self.engulfment(halves, &boxes)?;
                }
            }
        }
        if self.draft.scene.cells.is_empty() {
            self.draft.note(
                Note::LeftOut,
                self.root.place(),
                "no imported initialiser places cells: add the placements that the model's Python makes",
            );
        }
        Ok(())
    }

    fn boxes(&mut self, region: Element) -> Result<Option<Boxes>, String> {
        let width = region.number_in(&["Width"])?.unwrap_or(1.0);
        let gap = region.number_in(&["Gap"])?.unwrap_or(0.0);
        if width < 1.0 || gap < 0.0 || (width + gap).fract() != 0.0 {
            return Err(region.refusal("<Width> must be a whole number from 1, and <Gap> one from 0"));
        }
        let listed = region.child("Types").map(|types| self.owners_listed(types, &types.text())).transpose()?;
        let mut listed = listed.unwrap_or_default();
        if listed.is_empty() {
            let is_mixed = region.child("CellSortInit").map_or(Ok(false), Element::is_true)?;
            let usual = self.types.values().filter(|known| known.id == 1.0 || (is_mixed && known.id == 2.0));
            listed.extend(usual.map(|known| known.owner.clone()));
        }
        let mut weights = IndexMap::<String, f64>::new();
        listed.into_iter().for_each(|owner| *weights.entry(owner).or_default() += 1.0);
        if weights.shift_remove(MEDIUM).is_some() {
            self.draft.note(Note::LeftOut, region.place(), "boxes of the medium: every box of this region is a cell");
        } else if weights.is_empty() {
            region.leave_out(self.draft, "without <Types> its cells are of the type with the id 1, and there is none");
        }
        let kinds: Numbers = weights.into_iter().map(|(name, weight)| (name, weight.into())).collect();
        Ok((!kinds.is_empty()).then_some(Boxes { kinds, width, pitch: width + gap }))
    }

    /// Adds `count` boxes from a corner. The lattice clips the last along each axis, so those are grids of their own.
    fn grid(&mut self, boxes: &Boxes, from: [f64; 3], count: [f64; 3]) {
        let rows_by_axis = [0, 1, 2].map(|axis| {
            let row = Row { from: from[axis], count: count[axis], side: boxes.width };
            let last = row.from + (row.count - 1.0) * boxes.pitch;
            match self.size[axis] - last {
                room if room >= boxes.width => vec![row],
                room => vec![Row { count: row.count - 1.0, ..row }, Row { from: last, count: 1.0, side: room }],
            }
        });
        for index in points([0; 3], rows_by_axis.each_ref().map(|rows| rows.len() as i32)) {
            let rows = [0, 1, 2].map(|axis| rows_by_axis[axis][index[axis] as usize]);
            if rows.iter().all(|row| row.count > 0.0) {
                let each = |pick: fn(&Row) -> f64| rows[..self.dimensions].iter().map(|row| pick(row).into()).collect();
                self.draft.scene.cells.push(Placement::Grid {
                    kinds: boxes.kinds.clone(),
                    side: PerAxis::Each(each(|row| row.side)),
                    pitch: Some(PerAxis::All(boxes.pitch.into())),
                    from: Some(each(|row| row.from)),
                    count: Some(PerAxis::Each(each(|row| row.count))),
                });
            }
        }
    }

    fn uniform(&mut self, region: Element, boxes: &Boxes) -> Result<(), String> {
        let corner =
            |tag: &str, usual: [f64; 3]| region.child(tag).map_or(Ok(usual), |corner| self.vector(corner, 0.0));
        let mut from = corner("BoxMin", [0.0; 3])?;
        let to = corner("BoxMax", self.size)?;
        let mut count = [0, 1, 2].map(|axis| ((to[axis].min(self.size[axis]) - from[axis]) / boxes.pitch).ceil());
        if self.dimensions == 2 {
            from[2] = 0.0;
            count[2] = 1.0;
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
        let cutoff = halves.number_of("EngulfmentCutoff")?.unwrap_or(0.0);
        let row_pitch = if self.hexagonal && axis == 1 { 0.75_f64.sqrt() } else { 1.0 };
        let middle = number(row_pitch * (cutoff - boxes.width / 2.0));
        for (attribute, side) in [("BottomType", "<"), ("TopType", ">=")] {
            let to = [(self.owner_in(halves, attribute)?, 1.0.into())].into();
            let when = Some(format!("centre.{} {side} {middle}", AXIS_NAMES[axis]));
            let actions = vec![Action::Relabel { kind: None, to, when }];
            self.draft.scene.timeline.push(Appointment {
                at: Some(0.0.into()),
                when: None,
                every: None,
                until: None,
                actions,
            });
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
        // On the hexagonal lattice it goes by the indices, and `Blob` by the positions.
        // A small one may hold no box, which `Blob` refuses.
        let is_plain = !self.hexagonal && radius > boxes.pitch;
        if is_plain && (0..self.dimensions).all(is_clear) && (self.dimensions == 3 || centre[2] == 0.0) {
            // `Blob` goes by the boxes' centres, and includes its radius.
            self.draft.scene.cells.push(Placement::Blob {
                kinds: boxes.kinds.clone(),
                side: PerAxis::All(boxes.width.into()),
                pitch: Some(PerAxis::All(boxes.pitch.into())),
                from: None,
                centre: Some(
                    centre[..self.dimensions].iter().map(|c| (c + (boxes.width - 1.0) / 2.0).into()).collect(),
                ),
                radius: Some((radius - 1e-6).into()),
                count: None,
            });
            return Ok(());
        }
        let count = self.size.map(|n| (n / boxes.pitch).ceil());
        if count.iter().product::<f64>() > limits::SITES as f64 / 16.0 {
            return Err(region.refusal("this blob has too many boxes"));
        }
        for row in points([0; 3], [1, count[1] as i32, count[2] as i32]) {
            let corners = points(row, [count[0] as i32, 1, 1]).map(|index| index.map(|n| f64::from(n) * boxes.pitch));
            let inside: Vec<_> = corners
                .filter(|&corner| {
                    vector::dot(vector::minus(corner, centre), vector::minus(corner, centre)) < radius * radius.max(0.0)
                })
                .collect();
            if let Some(&from) = inside.first() {
                self.grid(boxes, from, [inside.len() as f64, 1.0, 1.0]);
            }
        }
        Ok(())
    }
}
