//! One page of a TIFF file: its tags and its stored samples.

use std::io::Cursor;

use morula_base::space::Point;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag, Type, ValueBuffer};
use tiff::{TiffError, TiffUnsupportedError};

use crate::files::image::axes::Samples;
use crate::files::image::meaning::Colour;
use crate::files::image::samples::{Format, Number};
use crate::files::image::{LOSSY, damaged};

/// A tile is decoded whole, so it may not be much larger than both its image and this.
const USUAL_TILE: u32 = 2048;
const IMAGE_DEPTH: Tag = Tag::Unknown(32997);
const JPEG: [u64; 2] = [6, 7];

/// An open file, at one of its pages.
pub struct File(Decoder<Cursor<Vec<u8>>>);

pub struct Page {
    /// Its place among all of the file's pages.
    pub index: usize,
    pub width: u32,
    pub height: u32,
    /// A thumbnail, a level of a pyramid or a transparency mask.
    pub is_auxiliary: bool,
}

/// What a page's values mean. It is the same on all pages of a stack.
#[derive(PartialEq)]
pub struct Layout {
    pub interpretation: Option<PhotometricInterpretation>,
    pub samples: Samples,
    pub has_alpha: bool,
    pub palette: Vec<Colour>,
}

fn failed(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            format!("its compression, {method:?}, cannot be read here: save it with Deflate (zlib), LZW or none")
        }
        TiffError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
            damaged("the file is cut short")
        }
        _ => damaged(error),
    }
}

impl File {
    pub fn open(bytes: &[u8], lattice: Point) -> Result<File, String> {
        let mut limits = Limits::default();
        let plane_bytes = lattice[0] as usize * lattice[1] as usize * size_of::<f64>();
        limits.decoding_buffer_size = limits.decoding_buffer_size.max(plane_bytes);
        limits.intermediate_buffer_size = bytes.len();
        Ok(File(Decoder::new(Cursor::new(bytes.to_vec())).map_err(failed)?.with_limits(limits)))
    }

    fn number(&mut self, tag: Tag, usual: u64) -> Result<u64, String> {
        Ok(self.numbers(tag)?.first().copied().unwrap_or(usual))
    }

    fn numbers(&mut self, tag: Tag) -> Result<Vec<u64>, String> {
        Ok(self.0.find_tag_unsigned_vec(tag).map_err(failed)?.unwrap_or_default())
    }

    /// Empty if the tag is absent.
    pub fn text(&mut self, tag: Tag) -> Result<String, String> {
        let mut buffer = ValueBuffer::empty(Type::ASCII);
        self.0.image_ifd().find_tag_buf(tag, &mut buffer).map_err(failed)?;
        Ok(String::from_utf8_lossy(buffer.as_bytes()).trim_end_matches('\0').into())
    }

    /// Lists the pages from the first, but no more than `most`.
    pub fn pages(&mut self, most: usize) -> Result<Vec<Page>, String> {
        let mut pages = Vec::new();
        for index in 0.. {
            let (width, height) = self.0.dimensions().map_err(failed)?;
            let is_auxiliary = self.number(Tag::NewSubfileType, 0)? & 0b101 != 0;
            pages.push(Page { index, width, height, is_auxiliary });
            if !self.0.more_images() {
                break;
            }
            if pages.len() == most {
                return Err(format!("it has more than {most} pages, far more than the lattice has planes"));
            }
            self.0.next_image().map_err(failed)?;
        }
        Ok(pages)
    }

    pub fn turn_to(&mut self, page: &Page) -> Result<(), String> {
        self.0.seek_to_image(page.index).map_err(failed)
    }

    pub fn layout(&mut self) -> Result<Layout, String> {
        if JPEG.contains(&self.number(Tag::Compression, 1)?) {
            return Err(LOSSY.into());
        }
        if self.number(IMAGE_DEPTH, 1)? > 1 || self.number(Tag::FillOrder, 1)? != 1 {
            return Err("it is a volumetric or bit-reversed TIFF: save it as an ordinary one, a plane to a page".into());
        }
        let interpretation =
            PhotometricInterpretation::from_u16(self.number(Tag::PhotometricInterpretation, 1)? as u16);
        let count = self.number(Tag::SamplesPerPixel, 1)?.max(1);
        let are_separate = count > 1 && self.number(Tag::PlanarConfiguration, 1)? == 2;
        let mut palette = Vec::new();
        if interpretation == Some(PhotometricInterpretation::RGBPalette) {
            // All reds, then all greens, then all blues.
            let map = self.numbers(Tag::ColorMap)?;
            let length = map.len() / 3;
            let rgb = |index: usize| [0, 1, 2].map(|channel| map[channel * length + index] as u16);
            palette.extend((0..length).map(|index| Colour::of_channels(&rgb(index))));
        }
        let has_alpha = match self.numbers(Tag::ExtraSamples)?[..] {
            [] => count == 4,
            [meaning] => meaning != 0,
            _ => false,
        };
        Ok(Layout { interpretation, samples: Samples { count, are_separate }, has_alpha, palette })
    }

    pub fn format(&mut self) -> Result<Format, String> {
        let number = match self.number(Tag::SampleFormat, 1)? {
            1 => Number::Unsigned,
            2 => Number::Signed,
            3 => Number::Float,
            _ => return Err("its values are neither whole nor floating-point numbers".into()),
        };
        let bits = self.number(Tag::BitsPerSample, 1)?;
        Format::new(number, bits as usize, self.0.byte_order() == ByteOrder::BigEndian)
    }

    /// Where the page's data start, unless they are compressed or in tiles.
    pub fn plain_data(&mut self) -> Result<Option<u64>, String> {
        let is_plain = self.number(Tag::Compression, 1)? == 1;
        Ok(self.numbers(Tag::StripOffsets)?.first().copied().filter(|_| is_plain))
    }

    /// The page's stored values, indexed `[sample, y, x]`. It must have the width and height of `size`.
    pub fn values(&mut self, page: &Page, size: Point, samples: Samples) -> Result<Vec<f64>, String> {
        let format = self.format()?.native();
        self.mark_as_grey();
        self.turn_to(page)?;
        let (chunk_width, chunk_height) = self.0.chunk_dimensions();
        let is_tiled = self.0.tile_count().is_ok();
        if is_tiled && (chunk_width > USUAL_TILE.max(2 * page.width) || chunk_height > USUAL_TILE.max(2 * page.height))
        {
            return Err(damaged("its tiles are far larger than the image"));
        }

        let [width, height, _] = size.map(|length| length as usize);
        let count = samples.count as usize;
        let interleaved = if samples.are_separate { 1 } else { count };
        let mut values = vec![0.0; count * height * width];
        let row_bytes = format.bytes_for(chunk_width as usize * interleaved);
        let mut buffer = DecodingResult::U8(Vec::new());
        let mut chunk = 0;
        // Chunk by chunk, and with their padding. Where the decoder drops that itself, it misplaces the tiles of separate
        // samples, and loses its way in LZW.
        for first_sample in (0..count).step_by(interleaved) {
            for top in (0..height).step_by(chunk_height as usize) {
                for left in (0..width).step_by(chunk_width as usize) {
                    self.0.read_chunk_to_buffer(&mut buffer, chunk, row_bytes).map_err(failed)?;
                    chunk += 1;
                    let in_row = (width - left).min(chunk_width as usize) * interleaved;
                    for (y, row) in (top..height).zip(buffer.as_buffer(0).as_bytes().chunks_exact(row_bytes)) {
                        for index in 0..in_row {
                            let sample = first_sample + index % interleaved;
                            let x = left + index / interleaved;
                            values[(sample * height + y) * width + x] = format.value(row, index);
                        }
                    }
                }
            }
        }
        Ok(values)
    }

    /// The decoder refuses palettes, inverts WhiteIsZero and drops extra samples, but hands over a BlackIsZero page as
    /// it is stored. So the page's tag is changed to that, in our copy of the file.
    fn mark_as_grey(&mut self) -> Option<()> {
        let directory = usize::try_from(self.0.ifd_pointer()?.0).ok()?;
        let big_endian = self.0.byte_order() == ByteOrder::BigEndian;
        let short = |value: u16| if big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
        let bytes = self.0.inner().get_mut();
        // An entry has a tag, a type, a count and a value. The last two are twice as long in a BigTIFF.
        let is_big_tiff = bytes[2..4] == short(43);
        let first_entry = directory + if is_big_tiff { 8 } else { 2 };
        let value_at = if is_big_tiff { 12 } else { 8 };
        let mut entries = bytes.get_mut(first_entry..)?.chunks_exact_mut(2 * value_at - 4);
        let entry = entries.find(|entry| entry[..2] == short(Tag::PhotometricInterpretation.to_u16()))?;
        entry[2..4].copy_from_slice(&short(Type::SHORT.to_u16()));
        entry[value_at..][..2].copy_from_slice(&short(PhotometricInterpretation::BlackIsZero.to_u16()));
        Some(())
    }
}
