//! Placements.

mod image;
mod tiling;

use morula_base::space::{AXIS_NAMES, Point, Space};
use morula_base::{limits, vector};

use self::image::Image;
use super::links::Frame;
use super::{Checker, Reading};
use crate::files::cells::CellTable;
use crate::files::{self, Named, pif};
use crate::model::KindIndex;
use crate::model::behaviour::Dimension;
use crate::model::formula::{Formula, Scope};
use crate::model::parameter::Range;
use crate::model::placement::{Count, Form, Listing, Placement, Region};
use crate::syntax::{self, Number, Numbers, PerAxis, Quantity};

fn too_many() -> String {
    format!("this makes more cells than the limit of {} alive at once", limits::LIVING_CELLS)
}

impl Checker<'_> {
    pub(super) fn placements(&mut self, path: &str, written: &[syntax::Placement], space: &Space) -> Vec<Placement> {
        self.files.forget_uses(path);
        let mut placements = Vec::new();
        let mut cells = 0;
        for (index, entry) in written.iter().enumerate() {
            if self.problems.are_enough() {
                break;
            }
            let path = format!("{path}.{index}");
            // Past the limit the lattice is refused anyway, and its boxes are not worth listing.
            let Some(form) = self.form(&path, entry, space).filter(|_| space.sites() <= limits::SITES) else {
                continue;
            };
            let placement = Placement { path, form };
            cells += placement.count();
            if cells > limits::LIVING_CELLS {
                self.flag(&placement.path, too_many());
                break;
            }
            placements.push(placement);
        }
        placements
    }

    fn kind_at(&mut self, path: &str, name: &str) -> Option<KindIndex> {
        self.ok(&format!("{path}.kind"), self.names.kind(name))
    }

    /// `Some(None)` if no kind is given, `None` if a wrong one is.
    pub(super) fn optional_kind(&mut self, path: &str, name: Option<&String>) -> Option<Option<KindIndex>> {
        name.map_or(Some(None), |name| self.kind_at(path, name).map(Some))
    }

    pub(super) fn weighted_kinds(&mut self, path: &str, written: &Numbers) -> Vec<(KindIndex, f64)> {
        let mut kinds = Vec::new();
        let mut has_weight = false;
        for (name, weight) in written {
            let path = format!("{path}.{name}");
            let weight = self.quantity(&path, weight, Dimension::NONE, Range::NOT_NEGATIVE);
            has_weight |= weight > 0.0;
            kinds.extend(self.ok(&path, self.names.kind(name)).map(|kind| (kind, weight)));
        }
        if !has_weight {
            self.flag(path, "at least one kind needs a weight above 0");
        }
        kinds.sort_by_key(|weighted| weighted.0);
        kinds
    }

    fn corner(&mut self, path: &str, from: Option<&Vec<Number>>) -> Point {
        let Some(from) = from else { return [0; 3] };
        self.point(&format!("{path}.from"), &PerAxis::Each(from.clone()), Dimension::LENGTH, -(limits::AXIS as i64), 0)
    }

    fn lengths(&mut self, path: &str, written: &PerAxis) -> Point {
        self.point(path, written, Dimension::LENGTH, 1, 1)
    }

    fn region(
        &mut self,
        path: &str,
        from: Option<&Vec<Number>>,
        size: Option<&Vec<Number>>,
        space: &Space,
    ) -> Option<Region> {
        let from = self.corner(path, from);
        let rest = [0, 1, 2].map(|axis| (space.size[axis] - from[axis]).clamp(1, space.size[axis]));
        let size = size.map_or(rest, |size| self.lengths(&format!("{path}.size"), &PerAxis::Each(size.clone())));
        self.check_fit(path, from, size.map(i64::from), space)?;
        Some(Region { from, size })
    }

    /// `None` if a box does not fit the lattice.
    fn check_fit(&mut self, path: &str, from: Point, size: [i64; 3], space: &Space) -> Option<()> {
        for (axis, name) in AXIS_NAMES.iter().enumerate() {
            let length = i64::from(space.size[axis]);
            let first = i64::from(from[axis]);
            let last = first + size[axis] - 1;
            let fault = match space.periodic[axis] {
                true if size[axis] > length => {
                    format!("this is {} sites long in {name}, and the lattice only {length}", size[axis])
                }
                false if first < 0 || last >= length => {
                    format!(
                        "this covers {name} = {first} to {last}, beyond a closed edge of the lattice (0 to {})",
                        length - 1
                    )
                }
                _ => continue,
            };
            self.flag(path, fault);
            return None;
        }
        Some(())
    }

    fn form(&mut self, path: &str, written: &syntax::Placement, space: &Space) -> Option<Form> {
        match written {
            syntax::Placement::Box { kind, from, size } => {
                let kind = self.kind_at(path, kind);
                let region = self.region(path, Some(from), Some(size), space)?;
                Some(Form::Boxes { kinds: vec![(kind?, 1.0)], side: region.size, corners: vec![region.from] })
            }
            syntax::Placement::Grid { kinds, side, pitch, from, count } => {
                let kinds = self.weighted_kinds(&format!("{path}.kinds"), kinds);
                let tiling = self.tiling(path, side, pitch.as_ref(), from.as_ref(), space)?;
                let corners = self.grid(path, tiling, count.as_ref(), space)?;
                Some(Form::Boxes { kinds, side: tiling.side, corners })
            }
            syntax::Placement::Blob { kinds, side, pitch, from, centre, radius, count } => {
                let kinds = self.weighted_kinds(&format!("{path}.kinds"), kinds);
                let tiling = self.tiling(path, side, pitch.as_ref(), from.as_ref(), space)?;
                let middle = space.middle_of([0; 3], space.size);
                let centre = centre
                    .as_ref()
                    .map_or(middle, |centre| self.vector(&format!("{path}.centre"), centre, Dimension::LENGTH));
                let radius = radius.as_ref().map(|radius| {
                    self.quantity(&format!("{path}.radius"), radius, Dimension::LENGTH, Range::NOT_NEGATIVE)
                });
                let count = count.as_ref().map(|count| self.cell_count(path, count, 1));
                let corners = self.ok(path, tiling.blob(centre, radius, count, space))?;
                Some(Form::Boxes { kinds, side: tiling.side, corners })
            }
            syntax::Placement::Scatter { kind, count, from, size, or_fewer } => {
                let count = self.scattered_count(path, count);
                let kind = self.kind_at(path, kind);
                let region = self.region(path, from.as_ref(), size.as_ref(), space)?;
                let sites: usize = region.size.iter().map(|&n| n as usize).product();
                let count = match count? {
                    Count::Fixed(count) if *or_fewer => Count::Fixed(count.min(sites)),
                    Count::Fixed(count) if count > sites => {
                        self.flag(path, format!("{count} cells do not fit in {sites} sites"));
                        return None;
                    }
                    count => count,
                };
                Some(Form::Scatter { kind: kind?, count, region, or_fewer: *or_fewer })
            }
            syntax::Placement::Csv { path: name, kind, scale, offset, links, ignore } => {
                let scale = scale
                    .as_ref()
                    .map_or([1.0; 3], |scale| self.per_axis(&format!("{path}.scale"), scale, Dimension::LENGTH));
                let offset = offset
                    .as_ref()
                    .map_or([0.0; 3], |offset| self.per_axis(&format!("{path}.offset"), offset, Dimension::LENGTH));
                let usual_kind = self.optional_kind(path, kind.as_ref())?;
                let (file, text) = self.text_file(path, "path", name)?;
                let table = CellTable { file: &file, text: &text, usual_kind, ignore };
                let cells = table.positioned(scale, offset, space, &mut self.names);
                let listing = Listing { cells: self.in_file(cells)?, ..Listing::default() };
                self.with_links(path, links.as_deref(), listing, Frame { scale, offset }).map(Form::Listed)
            }
            syntax::Placement::Pif { path: name, clusters } => {
                let (file, text) = self.text_file(path, "path", name)?;
                self.in_file(pif::read(&file, &text, *clusters, space, &self.names)).map(Form::Listed)
            }
            syntax::Placement::Image { path: name, kind, table, links, ignore, from } => {
                let kind = self.optional_kind(path, kind.as_ref())?;
                let image = Image { name, kind, table: table.as_deref(), ignore, from: from.as_ref() };
                let listing = self.image(path, &image, space)?;
                let corner = self.corner(path, from.as_ref());
                let offset = vector::minus(space.position(corner), space.position([0; 3]));
                self.with_links(path, links.as_deref(), listing, Frame { scale: [1.0; 3], offset }).map(Form::Listed)
            }
        }
    }

    fn scattered_count(&mut self, path: &str, written: &Quantity) -> Option<Count> {
        let text = match written {
            Quantity::Number(count) => return Some(Count::Fixed(self.cell_count(path, &Number::Literal(*count), 0))),
            Quantity::Formula(text) => text,
        };
        let reading = Reading::effective(Scope::Scene, &[]).of(Dimension::NONE);
        let formula = self.formula_at(&format!("{path}.count"), text, reading)?;
        let is_first = path.starts_with("cells.");
        if is_first && Formula::compile_in(Scope::Constants, text, &self.names).is_ok() {
            return Some(Count::Fixed(self.cell_count(path, &Number::Formula(text.clone()), 0)));
        }
        Some(Count::Formula(formula.text))
    }

    fn cell_count(&mut self, path: &str, count: &Number, least: i64) -> usize {
        self.whole(&format!("{path}.count"), count, Dimension::NONE, least, limits::LIVING_CELLS as i64) as usize
    }

    pub(super) fn file(&mut self, path: &str, field: &str, name: &str) -> Option<Named> {
        let path = format!("{path}.{field}");
        let outcome = self.files.get(&path, name);
        self.ok(&path, outcome)
    }

    /// What to call the file in messages, and its text.
    pub(super) fn text_file(&mut self, path: &str, field: &str, name: &str) -> Option<(String, String)> {
        let (file, bytes) = self.file(path, field, name)?;
        let text = self.ok(&format!("{path}.{field}"), files::decode(&file, &bytes))?;
        Some((file, text))
    }

    pub(super) fn in_file<T>(&mut self, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|report| self.problems.in_files.push(report)).ok()
    }
}
