//! Placements, and the files that they name.

use std::collections::BTreeMap;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, Space, plus, points};
use morula_base::vector;

use super::Checker;
use crate::files::{self, Named};
use crate::model::KindIndex;
use crate::model::parameter::Range;
use crate::model::placement::{Form, ListedCell, Listing, Placement, Region};
use crate::syntax::{self, Numbers, PerAxis};

/// Equal boxes at a regular pitch.
struct Tiling {
    side: Point,
    pitch: Point,
    from: Point,
    count: Point,
}

impl Tiling {
    fn total(&self) -> u64 {
        self.count.iter().map(|&n| n as u64).product()
    }

    fn corner(&self, index: Point) -> Point {
        [0, 1, 2].map(|axis| self.from[axis] + index[axis] * self.pitch[axis])
    }

    /// The boxes whose centres are within `radius` of `centre`, each with its squared distance. `None` if too many.
    fn near(&self, centre: [f64; 3], radius: f64, space: &Space) -> Option<Vec<(f64, Point)>> {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let size = f64::from(space.size[axis]);
            let placed = (0..self.count[axis]).map(|index| {
                let corner = self.from[axis] + index * self.pitch[axis];
                let apart = f64::from(corner) + f64::from(self.side[axis] - 1) / 2.0 - centre[axis];
                (if space.periodic[axis] { apart - size * (apart / size).round() } else { apart }, corner)
            });
            placed.filter(|(apart, _)| apart.abs() <= radius).collect::<Vec<_>>()
        });
        if xs.len() * ys.len() * zs.len() > 2 * limits::LIVING_CELLS {
            return None;
        }
        let boxes = points([0; 3], [xs.len(), ys.len(), zs.len()].map(|n| n as i32)).map(|[i, j, k]| {
            let along = [xs[i as usize], ys[j as usize], zs[k as usize]];
            (vector::dot(along.map(|a| a.0), along.map(|a| a.0)), along.map(|a| a.1))
        });
        Some(boxes.filter(|found| found.0 <= radius * radius).collect())
    }
}

fn too_many() -> String {
    format!("this makes more cells than the limit of {} alive at once", limits::LIVING_CELLS)
}

impl Checker<'_> {
    pub(super) fn placements(&mut self, path: &str, written: &[syntax::Placement], space: &Space) -> Vec<Placement> {
        self.files.forget_uses(path);
        let (mut placements, mut cells) = (Vec::new(), 0);
        for (index, entry) in written.iter().enumerate() {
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
        for (name, &weight) in written {
            let path = format!("{path}.{name}");
            let weight = self.number(&path, weight, Range::NOT_NEGATIVE);
            kinds.extend(self.ok(&path, self.names.kind(name)).map(|kind| (kind, weight)));
        }
        if written.values().all(|&weight| weight == 0.0) {
            self.flag(path, "at least one kind needs a weight above 0");
        }
        kinds.sort_by_key(|weighted| weighted.0);
        kinds
    }

    fn corner(&mut self, path: &str, from: Option<&Vec<f64>>) -> Point {
        let path = format!("{path}.from");
        let from = from.map_or([0.0; 3], |from| self.vector(&path, from));
        self.point(&path, from, -(limits::AXIS as i64), 0)
    }

    fn lengths(&mut self, path: &str, written: &PerAxis) -> Point {
        let values = self.per_axis(path, written);
        self.point(path, values, 1, 1)
    }

    fn region(
        &mut self,
        path: &str,
        from: Option<&Vec<f64>>,
        size: Option<&Vec<f64>>,
        space: &Space,
    ) -> Option<Region> {
        let from = self.corner(path, from);
        let rest = [0, 1, 2].map(|axis| (space.size[axis] - from[axis]).clamp(1, space.size[axis]));
        let size = size.map_or(rest, |size| self.lengths(&format!("{path}.size"), &PerAxis::Each(size.clone())));
        self.fits(path, from, size.map(i64::from), space).then_some(Region { from, size })
    }

    fn fits(&mut self, path: &str, from: Point, size: [i64; 3], space: &Space) -> bool {
        for (axis, name) in AXIS_NAMES.iter().enumerate() {
            let (first, length) = (i64::from(from[axis]), i64::from(space.size[axis]));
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
            return false;
        }
        true
    }

    fn tiling(
        &mut self,
        path: &str,
        side: &PerAxis,
        pitch: Option<&PerAxis>,
        from: Option<&Vec<f64>>,
        space: &Space,
    ) -> Option<Tiling> {
        let side = self.lengths(&format!("{path}.side"), side);
        let pitch = pitch.map_or(side, |pitch| self.lengths(&format!("{path}.pitch"), pitch));
        let from = self.corner(path, from);
        let count = [0, 1, 2].map(|axis| (space.size[axis] - from[axis].max(0) - side[axis]).max(0) / pitch[axis] + 1);
        (self.fits(path, from, side.map(i64::from), space) && space.sites() <= limits::SITES).then_some(Tiling {
            side,
            pitch,
            from,
            count,
        })
    }

    fn form(&mut self, path: &str, written: &syntax::Placement, space: &Space) -> Option<Form> {
        match written {
            syntax::Placement::Box { kind, from, size } => {
                let (kind, region) = (self.kind_at(path, kind), self.region(path, Some(from), Some(size), space));
                Some(Form::Boxes { kinds: vec![(kind?, 1.0)], side: region?.size, corners: vec![region?.from] })
            }
            syntax::Placement::Grid { kinds, side, pitch, from, count } => {
                let kinds = self.weighted_kinds(&format!("{path}.kinds"), kinds);
                let mut tiling = self.tiling(path, side, pitch.as_ref(), from.as_ref(), space)?;
                if let Some(count) = count {
                    tiling.count = self.lengths(&format!("{path}.count"), count);
                }
                let Tiling { side, pitch, from, count } = tiling;
                let whole =
                    [0, 1, 2].map(|axis| i64::from(count[axis] - 1) * i64::from(pitch[axis]) + i64::from(side[axis]));
                self.fits(path, from, whole, space).then_some(())?;
                self.ok(path, if tiling.total() <= limits::LIVING_CELLS as u64 { Ok(()) } else { Err(too_many()) })?;
                Some(Form::Boxes {
                    kinds,
                    side,
                    corners: points([0; 3], count).map(|index| tiling.corner(index)).collect(),
                })
            }
            syntax::Placement::Blob { kinds, side, pitch, from, centre, radius, count } => {
                let kinds = self.weighted_kinds(&format!("{path}.kinds"), kinds);
                let tiling = self.tiling(path, side, pitch.as_ref(), from.as_ref(), space)?;
                let middle = space.size.map(|n| f64::from(n - 1) / 2.0);
                let centre = centre.as_ref().map_or(middle, |centre| self.vector(&format!("{path}.centre"), centre));
                let radius = radius.map(|radius| self.number(&format!("{path}.radius"), radius, Range::NOT_NEGATIVE));
                let count = count
                    .map(|count| self.whole(&format!("{path}.count"), count, 1, limits::LIVING_CELLS as i64) as usize);
                let corners = self.ok(path, blob(&tiling, centre, radius, count, space))?;
                Some(Form::Boxes { kinds, side: tiling.side, corners })
            }
            syntax::Placement::Scatter { kind, count, from, size } => {
                let count = self.whole(&format!("{path}.count"), *count, 0, limits::LIVING_CELLS as i64) as usize;
                let (kind, region) = (self.kind_at(path, kind), self.region(path, from.as_ref(), size.as_ref(), space));
                let sites: usize = region?.size.iter().map(|&n| n as usize).product();
                self.ok(
                    path,
                    if count <= sites { Ok(()) } else { Err(format!("{count} cells do not fit in {sites} sites")) },
                )?;
                Some(Form::Scatter { kind: kind?, count, region: region? })
            }
            syntax::Placement::Csv { path: name, kind, scale, offset } => {
                let scale = scale.as_ref().map_or([1.0; 3], |scale| self.per_axis(&format!("{path}.scale"), scale));
                let offset =
                    offset.as_ref().map_or([0.0; 3], |offset| self.per_axis(&format!("{path}.offset"), offset));
                let (kind, (file, bytes)) = (self.optional_kind(path, kind.as_ref())?, self.file(path, "path", name)?);
                let cells = files::cells::positioned(
                    (&file, &files::decode(&bytes)),
                    kind,
                    [scale, offset],
                    space,
                    &mut self.names,
                );
                Some(Form::Listed(Listing { cells: self.in_file(cells)?, boxes: Vec::new() }))
            }
            syntax::Placement::Pif { path: name } => {
                let (file, bytes) = self.file(path, "path", name)?;
                self.in_file(files::pif::read(&file, &files::decode(&bytes), space, &self.names)).map(Form::Listed)
            }
            syntax::Placement::Image { path: name, kind, table, from } => {
                let kind = self.optional_kind(path, kind.as_ref())?;
                self.image(path, name, kind, table.as_ref(), from.as_ref(), space).map(Form::Listed)
            }
        }
    }

    pub(super) fn file(&mut self, path: &str, field: &str, name: &str) -> Option<Named> {
        let path = format!("{path}.{field}");
        let outcome = self.files.get(&path, name);
        self.ok(&path, outcome)
    }

    pub(super) fn in_file<T>(&mut self, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|report| self.problems.in_files.push(report)).ok()
    }

    fn image(
        &mut self,
        path: &str,
        name: &str,
        kind: Option<KindIndex>,
        table: Option<&String>,
        from: Option<&Vec<f64>>,
        space: &Space,
    ) -> Option<Listing> {
        let (file, bytes) = self.file(path, "path", name).filter(|_| space.sites() <= limits::SITES)?;
        let image =
            self.ok(path, files::image::read(&bytes, space.size).map_err(|cause| format!("{file}: {cause}")))?;
        if from.is_none() && image.size != space.size {
            let size = Space { size: image.size, ..*space }.describe();
            self.flag(
                path,
                format!(
                    "the image's size is {size} and the lattice's {}: say where it goes with `from`",
                    space.describe()
                ),
            );
        }
        let from = self.corner(path, from);
        self.fits(path, from, image.size.map(i64::from), space);
        let mut cell_of_label: BTreeMap<i64, u32> = image.runs.iter().map(|run| (run.0, 0)).collect();
        let mut rows = BTreeMap::new();
        if let Some(table) = table {
            let (file, bytes) = self.file(path, "table", table)?;
            let in_image = |label| cell_of_label.contains_key(&label);
            let outcome = files::cells::by_label((&file, &files::decode(&bytes)), kind, in_image, &mut self.names);
            rows = self.in_file(outcome)?;
        }
        let mut cells = Vec::new();
        for (&label, index) in &mut cell_of_label {
            let cell = rows.remove(&label).or(kind.map(|kind| ListedCell {
                kind,
                label: Some(label),
                ..ListedCell::default()
            }));
            *index = cells.len() as u32;
            cells.push(self.ok(
                path,
                cell.ok_or_else(|| format!("the label {label} has no kind: give `kind`, or a row in `table`")),
            )?);
        }
        let boxes = image
            .runs
            .iter()
            .map(|&(label, run)| (Some(cell_of_label[&label]), Region { from: plus(from, run.from), ..run }));
        Some(Listing { cells, boxes: boxes.collect() })
    }
}

fn blob(
    tiling: &Tiling,
    centre: [f64; 3],
    radius: Option<f64>,
    count: Option<usize>,
    space: &Space,
) -> Result<Vec<Point>, String> {
    let found = match (radius, count) {
        (Some(radius), None) => tiling.near(centre, radius, space).ok_or_else(too_many)?,
        (None, Some(count)) if count as u64 > tiling.total() => {
            return Err(format!("only {} such boxes fit on the lattice, not {count}", tiling.total()));
        }
        (None, Some(count)) => {
            let (mut radius, mut found) = (1.0, Vec::new());
            while found.len() < count {
                found = tiling.near(centre, radius, space).ok_or_else(too_many)?;
                radius *= 1.25;
            }
            found.sort_by(|a, b| a.0.total_cmp(&b.0));
            found.truncate(count);
            found.sort_by_key(|&(_, [x, y, z])| [z, y, x]);
            found
        }
        _ => return Err("a `Blob` takes either `radius` or `count`".into()),
    };
    if found.is_empty() {
        return Err("no box has its centre within this `radius`".into());
    }
    Ok(found.into_iter().map(|found| found.1).collect())
}
