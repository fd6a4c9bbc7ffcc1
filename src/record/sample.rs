//! Copies what is due out of the world, and hands it to the writer.

use bevy_ecs::prelude::*;
use morula_scene::model::Product;

use super::arrays;
use super::canvas::Canvas;
use super::folder::Folder;
use super::layout::{self, EVENTS, FRAMES, IMAGES, LATTICES, LINES, Numbered};
use super::links::Lines;
use super::recorder::Recorder;
use super::scenery::{self, Scenery};
use super::tables::{self, Datum, EVENT_WIDTH, SAMPLED, Sampled};
use crate::cells::events::CellEvent;
use crate::cells::signals::Surroundings;
use crate::error::Result;
use crate::fields::Fields;

const VALUES_A_JOB: usize = 1 << 15;
/// Fewer are written sooner than another thread is woken.
const VALUES_FOR_A_THREAD: usize = 2_000;

impl Recorder {
    pub(super) fn events(&mut self, events: &[CellEvent]) -> Result<()> {
        for events in events.chunks(VALUES_A_JOB / EVENT_WIDTH) {
            let width = self.event_width;
            let values = events.iter().flat_map(|event| tables::event_row(event).into_iter().take(width));
            self.rows(EVENTS.into(), values.collect(), width)?;
        }
        Ok(())
    }

    /// Writes the products that are on and `wanted`, apart from the checkpoint.
    pub(super) fn sample(&mut self, world: &World, wanted: impl Fn(Product) -> bool) -> Result<()> {
        let around = Surroundings::of(world);
        let model = around.model;
        let step = around.step;
        let wanted = |product| model.outputs.is_on(product) && wanted(product);
        for table in SAMPLED.iter().filter(|table| wanted(table.product)) {
            self.table(table, around)?;
        }
        if wanted(Product::Lattice) {
            let shape = model.space.shape();
            let ids = around.lattice.ids();
            self.file(LATTICES.into(), step, "npy", move |out| arrays::write_npy(out, &shape, ids))?;
        }
        if wanted(Product::Fields) {
            for (name, values) in model.names.fields.iter().zip(&world.resource::<Fields>().arrays) {
                let shape = model.space.shape();
                let values = values.clone();
                self.file(layout::field_series(name), step, "npy", move |out| arrays::write_npy(out, &shape, values))?;
            }
        }
        if wanted(Product::Vtk) {
            let image = arrays::Image::of(around);
            self.file(IMAGES.into(), step, "vti", move |out| image.write(out))?;
            if self.lists(LINES) {
                let lines = Lines::of(around);
                self.file(LINES.into(), step, "vtp", move |out| lines.write(out))?;
            }
        }
        if wanted(Product::Frames) {
            let scenery = scenery::usual(around, &model.outputs.colour_by);
            self.write(true, move |folder| write_frame(folder, &scenery))?;
        }
        Ok(())
    }

    fn table(&mut self, table: &Sampled, around: Surroundings) -> Result<()> {
        let mut values = Vec::new();
        let mut width = 1;
        let mut outcome = Ok(());
        (table.rows)(around, &mut |row| {
            if outcome.is_err() {
                return;
            }
            width = row.len();
            values.extend_from_slice(row);
            if values.len() >= VALUES_A_JOB {
                outcome = self.rows(table.file(), std::mem::take(&mut values), width);
            }
        });
        outcome?;
        self.rows(table.file(), values, width)
    }

    fn rows(&mut self, name: String, values: Vec<Datum>, width: usize) -> Result<()> {
        let is_large = values.len() > VALUES_FOR_A_THREAD;
        self.write(is_large, move |folder| folder.append(&name, &tables::to_csv(&values, width)))
    }

    fn file(
        &mut self,
        series: String,
        step: u32,
        extension: &str,
        write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()> + Send + 'static,
    ) -> Result<()> {
        let file = Numbered::new(&series, step, extension);
        self.write(true, move |folder| folder.extend(&series, file, write))
    }
}

fn write_frame(folder: &mut Folder, scenery: &Scenery) -> Result<()> {
    let canvas = Canvas::of(scenery);
    folder.extend(FRAMES, Numbered::new(FRAMES, scenery.step, "png"), |out| out.write_all(&canvas.to_png()))?;
    folder.extend_movie(&canvas)
}
