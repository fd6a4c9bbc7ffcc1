//! The `Image` placement: a label image, and the table that goes with it.

use std::collections::BTreeMap;

use morula_base::limits;
use morula_base::space::{Point, Space, plus};

use crate::check::Checker;
use crate::files::cells::CellTable;
use crate::files::image::{self, Labels, Run};
use crate::model::KindIndex;
use crate::model::placement::{ListedCell, Listing, Region};
use crate::syntax::Number;

pub struct Image<'a> {
    pub name: &'a str,
    pub kind: Option<KindIndex>,
    pub table: Option<&'a str>,
    pub ignore: &'a [String],
    pub from: Option<&'a Vec<Number>>,
}

impl Checker<'_> {
    pub(super) fn image(&mut self, path: &str, written: &Image, space: &Space) -> Option<Listing> {
        let (file, bytes) = self.file(path, "path", written.name).filter(|_| space.sites() <= limits::SITES)?;
        if self.files.first_cells_are_placed && path.starts_with("cells.") {
            // The table's columns still give the kinds parameters.
            let rows = self.rows_by_label(path, written, |_| true)?;
            return Some(Listing { cells: rows.into_values().collect(), ..Listing::default() });
        }
        let labels = self.ok(path, image::read(&bytes, space.size).map_err(|cause| format!("{file}: {cause}")))?;
        let from = self.image_corner(path, written, &labels, space);
        let mut cell_of_label: BTreeMap<i64, u32> = labels.runs.iter().map(|run| (run.label, 0)).collect();
        let mut rows = self.rows_by_label(path, written, |label| cell_of_label.contains_key(&label))?;
        let mut cells = Vec::new();
        for (&label, index) in &mut cell_of_label {
            let usual = written.kind.map(|kind| ListedCell { kind, label: Some(label), ..ListedCell::default() });
            let Some(cell) = rows.remove(&label).or(usual) else {
                self.flag(path, format!("the label {label} has no kind: give `kind`, or a row in `table`"));
                return None;
            };
            *index = cells.len() as u32;
            cells.push(cell);
        }
        let placed =
            |Run { label, region }| (Some(cell_of_label[&label]), Region { from: plus(from, region.from), ..region });
        Some(Listing { cells, boxes: labels.runs.into_iter().map(placed).collect(), links: Vec::new() })
    }

    fn image_corner(&mut self, path: &str, written: &Image, labels: &Labels, space: &Space) -> Point {
        if written.from.is_none() && labels.size != space.size {
            let size = Space { size: labels.size, ..*space }.describe();
            let lattice = space.describe();
            self.flag(
                path,
                format!("the image's size is {size} and the lattice's {lattice}: say where it goes with `from`"),
            );
        }
        let from = self.corner(path, written.from);
        self.check_fit(path, from, labels.size.map(i64::from), space);
        from
    }

    fn rows_by_label(
        &mut self,
        path: &str,
        written: &Image,
        in_image: impl Fn(i64) -> bool,
    ) -> Option<BTreeMap<i64, ListedCell>> {
        let Some(name) = written.table else {
            if !written.ignore.is_empty() {
                self.flag(&format!("{path}.ignore"), "`ignore` names columns of a `table`, and there is none");
            }
            return Some(BTreeMap::new());
        };
        let (file, text) = self.text_file(path, "table", name)?;
        let table = CellTable { file: &file, text: &text, usual_kind: written.kind, ignore: written.ignore };
        let rows = table.by_label(in_image, &mut self.names);
        self.in_file(rows)
    }
}
