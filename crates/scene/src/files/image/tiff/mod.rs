//! TIFF files: single pages and stacks.

mod page;

use morula_base::space::Point;
use tiff::tags::{PhotometricInterpretation, Tag};

use self::page::{File, Layout, Page};
use super::axes::{self, Stack};
use super::damaged;
use super::meaning::{Colour, Meaning};
use super::pixels::{Content, Pixels, fitted};
use super::samples::Format;

/// Pages are counted up to this many more than the lattice has planes, to tell the user the stack's size.
const SPARE_PAGES: usize = 10_000;

pub fn read(bytes: &[u8], lattice: Point, content: Content) -> Result<(Pixels, Meaning), String> {
    let mut file = File::open(bytes, lattice)?;
    let description = file.text(Tag::ImageDescription)?;
    let is_from_tifffile = file.text(Tag::Software)?.starts_with("tifffile");
    let mut pages = file.pages(lattice[2] as usize + SPARE_PAGES)?;
    if !pages.iter().all(|page| page.is_auxiliary) {
        pages.retain(|page| !page.is_auxiliary);
    }
    let first = &pages[0];
    if let Some(odd) = pages.iter().find(|page| [page.width, page.height] != [first.width, first.height]) {
        return Err(format!("page {} of the stack has another size than the first", odd.index + 1));
    }
    file.turn_to(first)?;
    let layout = file.layout()?;
    let format = file.format()?;
    // Pillow keeps a stack's description when it saves one page compressed, and each file of an OME set describes all.
    let is_one_plane = pages.len() == 1
        && !layout.samples.are_separate
        && (file.plain_data()?.is_none() || axes::is_ome(&description));
    let mut stack = if is_one_plane { Stack::default() } else { axes::stack(&description, layout.samples)? };
    if is_from_tifffile && stack.planes.is_none() {
        stack.samples_are_planes = layout.samples.are_separate && pages.len() == 1;
    }
    let holds_an_array = is_from_tifffile || stack.planes.is_some();
    let meaning = if stack.samples_are_planes { Meaning::Numbers } else { meaning(&layout, format, holds_an_array)? };

    let stored_planes = pages.len() as u64 * if stack.samples_are_planes { layout.samples.count } else { 1 };
    let planes = stack.planes.unwrap_or(0).max(stored_planes);
    let size = fitted([first.width.into(), first.height.into(), planes], lattice).map_err(|refusal| {
        let advice = ". If its planes are really red, green and blue, save it as a PNG";
        if stack.samples_are_planes { refusal + advice } else { refusal }
    })?;
    let mut reader = Reader { pixels: Pixels::new(size, content), size, layout, stack, meaning };
    if stored_planes == planes {
        for page in &pages {
            reader.read_page(&mut file, page)?;
        }
    } else {
        let missing = || damaged(format!("it should have {planes} planes, but holds {stored_planes}"));
        let is_contiguous = reader.stack.may_be_contiguous && pages.len() == 1 && !reader.layout.samples.are_separate;
        let start = file.plain_data()?.filter(|_| is_contiguous).ok_or_else(missing)?;
        let row_bytes = format.bytes_for(size[0] as usize * reader.layout.samples.count as usize);
        let length = row_bytes * size[1] as usize * size[2] as usize;
        let data = bytes.get(start as usize..).and_then(|data| data.get(..length)).ok_or_else(missing)?;
        reader.read_rows(data.chunks_exact(row_bytes), format)?;
    }
    Ok((reader.pixels, reader.meaning))
}

/// A program that saves an array stores its numbers as they are, however they are to be shown.
fn meaning(layout: &Layout, format: Format, holds_an_array: bool) -> Result<Meaning, String> {
    use PhotometricInterpretation::{BlackIsZero, RGB, RGBPalette, TransparencyMask, WhiteIsZero};

    let colour_samples = layout.samples.count - u64::from(layout.has_alpha);
    match (layout.interpretation, layout.samples.count, format.largest()) {
        (Some(RGBPalette), 1, _) => Ok(Meaning::Palette(layout.palette.clone())),
        (Some(WhiteIsZero), 1, Some(black)) if !holds_an_array => Ok(Meaning::WhiteIsZero { black }),
        (Some(BlackIsZero | WhiteIsZero | TransparencyMask), 1, _) => Ok(Meaning::Numbers),
        (Some(BlackIsZero), 2, Some(white @ (0xff | 0xffff))) if colour_samples == 1 => {
            Ok(Meaning::Colours { bits: white.count_ones() })
        }
        (Some(RGB), _, Some(white @ (0xff | 0xffff))) if colour_samples == 3 => {
            Ok(Meaning::Colours { bits: white.count_ones() })
        }
        (_, 1, _) => Err("its colours are not greys, a palette or RGB: save the labels as a greyscale image".into()),
        (_, channels, _) => Err(axes::several_channels(channels)),
    }
}

struct Reader {
    pixels: Pixels,
    size: Point,
    layout: Layout,
    stack: Stack,
    meaning: Meaning,
}

impl Reader {
    fn read_page(&mut self, file: &mut File, page: &Page) -> Result<(), String> {
        file.turn_to(page)?;
        if file.layout()? != self.layout {
            return Err(format!(
                "page {} has another palette or other channels than the first: save the labels as a greyscale stack",
                page.index + 1
            ));
        }
        let values = file.values(page, self.size, self.layout.samples)?;
        let plane = self.size[0] as usize * self.size[1] as usize;
        let pixels = if self.stack.samples_are_planes { values.len() } else { plane };
        (0..pixels).try_for_each(|index| self.push(|sample| values[sample * plane + index]))
    }

    /// ImageJ gives a large stack one page, and so does tifffile when asked.
    fn read_rows<'a>(&mut self, rows: impl Iterator<Item = &'a [u8]>, format: Format) -> Result<(), String> {
        let samples = self.layout.samples.count as usize;
        for row in rows {
            for x in 0..self.size[0] as usize {
                self.push(|sample| format.value(row, x * samples + sample))?;
            }
        }
        Ok(())
    }

    /// Adds the pixel with these samples.
    fn push(&mut self, sample: impl Fn(usize) -> f64) -> Result<(), String> {
        match self.meaning {
            Meaning::Colours { .. } => {
                let count = self.layout.samples.count as usize;
                let channels: [u16; 4] = std::array::from_fn(|index| sample(index.min(count - 1)) as u16);
                self.pixels.push(Colour::of_channels(&channels[..count]).packed());
                Ok(())
            }
            _ => self.pixels.push_number(sample(0) + self.stack.shift),
        }
    }
}
