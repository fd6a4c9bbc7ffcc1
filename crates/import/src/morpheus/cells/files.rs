//! Cells in files: those that a model reads, and those that are written beside the scene.

use std::collections::BTreeMap;

use morula_base::space::{Point, Space, points};
use morula_scene::syntax::Placement;

use super::bounds;
use super::canvas::Canvas;
use super::first_values::Columns;
use crate::layout::number;
use crate::morpheus::symbols::Owner;
use crate::morpheus::{Converter, Outcome, refuse};
use crate::xml::Element;

/// So many cells of one site stand in the scene itself.
const FEW: usize = 12;

impl<'a> Converter<'a> {
    /// Each line has an id and a node.
    pub(super) fn table_of_cells(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let scaling =
            if element.peek("scaling").is_some() { self.first_vector(element, "scaling", owner)? } else { [1.0; 3] };
        let table = self.source.beside(element.named("filename")?).or_else(|cause| refuse(element, &cause))?;
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
        for row in reader.from_reader(table.text.as_bytes()).into_records().flatten() {
            let numbers: Option<Vec<f64>> = row.iter().map(|field| field.parse().ok()).collect();
            let at = match numbers.as_deref() {
                _ if row.iter().all(str::is_empty) => continue,
                Some(&[_, x, y]) => [x, y, 0.0],
                Some(&[_, x, y, z]) => [x, y, z],
                _ => {
                    let offset = row.position().map_or(0, |position| position.byte() as usize);
                    return Err(table
                        .refusal(offset, "expected numbers with commas between them: `id,x,y` or `id,x,y,z`")
                        .into());
                }
            };
            let node = [0, 1, 2].map(|axis| (at[axis].trunc() * scaling[axis]) as i32);
            canvas.seed(self.lattice.site_near(self.lattice.position_of_node(node)), &self.lattice);
        }
        Ok(())
    }

    /// Each grey is a cell. A smaller image lies in the middle, unless it has an `offset`.
    pub(super) fn label_image(&mut self, element: Element<'a>, owner: Owner, canvas: &mut Canvas<'a>) -> Outcome {
        let picture = self.picture(element, "filename")?;
        let offset = match element.peek("offset") {
            Some(_) => self.first_vector(element, "offset", owner)?,
            None => [0, 1, 2].map(|axis| f64::from((self.lattice.size[axis] - picture.size[axis]) / 2)),
        };
        let mut cells = BTreeMap::<i64, Vec<Point>>::new();
        for pixel in points([0; 3], picture.size) {
            let Some(label) = picture.at(pixel).filter(|&label| label > 0.0) else { continue };
            let node = [0, 1, 2].map(|axis| (f64::from(pixel[axis]) + offset[axis]) as i32);
            cells.entry(label as i64).or_default().push(self.lattice.site_near(self.lattice.position_of_node(node)));
        }
        for sites in cells.into_values() {
            canvas.add(sites, &self.lattice);
        }
        Ok(())
    }

    pub(super) fn place(&mut self, canvas: &Canvas, columns: &Columns) {
        let cells = &canvas.cells;
        if cells.is_empty()
            || columns.is_empty() && cells.len() <= FEW && cells.iter().all(|cell| cell.sites.len() == 1)
        {
            for cell in cells {
                let kind = self.kind_name(cell.kind).into();
                let [from, size] = [cell.sites[0], [1; 3]].map(|point| self.coordinates(point));
                self.draft.scene.cells.push(Placement::Box { kind, from, size });
            }
            return;
        }
        let (from, size) = bounds(cells.iter().flat_map(|cell| cell.sites.iter().copied()));
        let frame = Space::square(self.lattice.space.axes, size);
        let mut labels = vec![0; frame.sites()];
        for (label, cell) in (1..).zip(cells) {
            for site in &cell.sites {
                labels[frame.raster([0, 1, 2].map(|axis| site[axis] - from[axis]))] = label;
            }
        }
        let path = self.draft.attach("cells", "npy", npy(&labels, &frame));
        let is_uniform = columns.is_empty() && cells.iter().all(|cell| cell.kind == cells[0].kind);
        let kind = is_uniform.then(|| self.kind_name(cells[0].kind).to_string());
        let table =
            (!is_uniform).then(|| self.table_text(canvas, columns)).map(|text| self.draft.attach("cells", "csv", text));
        let from = Some(self.coordinates(from));
        self.draft.scene.cells.push(Placement::Image { path, kind, table, links: None, ignore: Vec::new(), from });
    }

    fn table_text(&self, canvas: &Canvas, columns: &Columns) -> Vec<u8> {
        let header =
            ["label".into(), "kind".into()].into_iter().chain(columns.keys().map(|name| format!("custom.{name}")));
        let rows = canvas.cells.iter().enumerate().map(|(index, cell)| {
            let values =
                columns.values().map(|column| column.get(&index).map_or(String::new(), |&value| number(value)));
            [(index + 1).to_string(), self.kind_name(cell.kind).into()].into_iter().chain(values).collect()
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [header.collect::<Vec<String>>()].into_iter().chain(rows) {
            writer.write_record(row).expect("the rows are equally long, and go into memory");
        }
        writer.into_inner().expect("the rows go into memory")
    }
}

/// With as few bytes to a label as the highest needs.
fn npy(labels: &[u32], frame: &Space) -> Vec<u8> {
    let width = match labels.iter().max() {
        Some(0..=0xff) => 1,
        Some(0..=0xffff) => 2,
        _ => 4,
    };
    let shape: Vec<String> = frame.shape().iter().map(usize::to_string).collect();
    let header = format!("{{'descr': '<u{width}', 'fortran_order': False, 'shape': ({}), }}", shape.join(", "));
    // The values begin at byte 128.
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes()].concat();
    bytes.extend(labels.iter().flat_map(|label| label.to_le_bytes().into_iter().take(width)));
    bytes
}
