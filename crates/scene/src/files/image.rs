//! Label images: PNG, TIFF stacks and `.npy`, read as runs of equal labels along x.

use std::io::Cursor;

use morula_base::space::Point;
use npyz::{DType, NpyFile, Order, TypeChar};
use tiff::decoder::{Decoder, DecodingResult, Limits};

use crate::model::placement::Region;

pub struct Labels {
    pub size: Point,
    pub runs: Vec<(i64, Region)>,
}

/// `largest` is the lattice's size: a larger image is refused before it is decoded.
pub fn read(bytes: &[u8], largest: Point) -> Result<Labels, String> {
    let mut labels = Labels { size: [0; 3], runs: Vec::new() };
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => labels.read_png(bytes, largest)?,
        [b'I', b'I', ..] | [b'M', b'M', ..] => labels.read_tiff(bytes, largest)?,
        [0x93, b'N', b'U', b'M', ..] => labels.read_npy(bytes, largest)?,
        _ => return Err("this is not a PNG, TIFF or .npy file".into()),
    }
    Ok(labels)
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the image cannot be decoded: {cause}")
}

/// A colour as one label; black and transparent are the background.
fn colour(channels: &[i64], bits: usize) -> i64 {
    match *channels {
        [_, 0] | [_, _, _, 0] => 0,
        [r, g, b, ..] if r != g || g != b => (r << bits | g) << bits | b,
        _ => channels[0],
    }
}

impl Labels {
    fn resize(&mut self, size: [u64; 3], largest: Point) -> Result<(), String> {
        if (0..3).any(|axis| size[axis] == 0 || size[axis] > largest[axis] as u64) {
            let ([x, y, z], [a, b, c]) = (size, largest);
            return Err(format!("the image's size, {x} x {y} x {z}, does not fit the lattice's, {a} x {b} x {c}"));
        }
        self.size = size.map(|n| n as i32);
        Ok(())
    }

    /// Adds whole rows, from the start of plane `z`.
    fn extend(&mut self, z: i32, values: impl Iterator<Item = f64>) -> Result<(), String> {
        for (at, value) in morula_base::space::points([0, 0, z], self.size).zip(values) {
            if !(value >= 0.0 && value.fract() == 0.0 && value < 9e15) {
                return Err(format!("the value {value} at {at:?} is no label: labels are whole numbers from 0"));
            }
            match self.runs.last_mut() {
                _ if value == 0.0 => {}
                Some((label, run))
                    if *label == value as i64 && [run.from[0] + run.size[0], run.from[1], run.from[2]] == at =>
                {
                    run.size[0] += 1;
                }
                _ => self.runs.push((value as i64, Region { from: at, size: [1; 3] })),
            }
        }
        Ok(())
    }

    fn read_png(&mut self, bytes: &[u8], largest: Point) -> Result<(), String> {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?;
        self.resize([reader.info().width.into(), reader.info().height.into(), 1], largest)?;
        let mut buffer = vec![0; reader.output_buffer_size().ok_or_else(|| damaged("it is too large"))?];
        let frame = reader.next_frame(&mut buffer).map_err(damaged)?;
        let (bits, channels) = (frame.bit_depth as usize, frame.color_type.samples());
        let sample = move |row: &[u8], index: usize| match bits {
            16 => i64::from(u16::from_be_bytes([row[2 * index], row[2 * index + 1]])),
            _ => i64::from(row[index * bits / 8] >> (8 - bits - index * bits % 8)) & ((1 << bits) - 1),
        };
        let pixel = move |row: &[u8], x: usize| {
            let samples = [0, 1, 2, 3].map(|channel| sample(row, x * channels + channel.min(channels - 1)));
            colour(&samples[..channels], bits) as f64
        };
        let rows = buffer.chunks(frame.line_size).take(frame.height as usize);
        self.extend(0, rows.flat_map(|row| (0..frame.width as usize).map(move |x| pixel(row, x))))
    }

    fn read_tiff(&mut self, bytes: &[u8], largest: Point) -> Result<(), String> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = largest[0] as usize * largest[1] as usize * 8 + 1024;
        let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(damaged)?.with_limits(limits);
        for z in 0.. {
            let (width, height) = decoder.dimensions().map_err(damaged)?;
            if z > 0 && [width as i32, height as i32] != self.size[..2] {
                return Err(format!("page {} of the stack has another size than the first", z + 1));
            }
            self.resize([width.into(), height.into(), z as u64 + 1], largest)?;
            macro_rules! as_numbers {
                ($($form:ident),*) => {
                    match decoder.read_image().map_err(damaged)? {
                        $(DecodingResult::$form(values) => values.into_iter().map(|value| value as f64).collect(),)*
                        DecodingResult::F64(values) => values,
                        _ => Vec::new(),
                    }
                };
            }
            let values: Vec<f64> = as_numbers!(U8, U16, U32, U64, I8, I16, I32, I64, F32);
            if values.len() != width as usize * height as usize {
                return Err("a TIFF of labels must have one channel of 8 bits or more".into());
            }
            self.extend(z, values.into_iter())?;
            if !decoder.more_images() {
                break;
            }
            decoder.next_image().map_err(damaged)?;
        }
        Ok(())
    }

    fn read_npy(&mut self, bytes: &[u8], largest: Point) -> Result<(), String> {
        let file = NpyFile::new(bytes).map_err(damaged)?;
        match *file.shape() {
            [y, x] => self.resize([x, y, 1], largest)?,
            [z, y, x] => self.resize([x, y, z], largest)?,
            _ => return Err(format!("an array of labels has 2 or 3 axes, not {}", file.shape().len())),
        }
        let (order, DType::Plain(form)) = (file.order(), file.dtype()) else {
            return Err("the array must hold plain numbers".into());
        };
        macro_rules! as_numbers {
            ($($letter:ident $size:literal $type:ty),*) => {
                match (form.type_char(), form.size_field()) {
                    $((TypeChar::$letter, $size) => file.into_vec::<$type>().map_err(damaged)?.into_iter().map(|n| n as f64).collect(),)*
                    (TypeChar::Float, 8) => file.into_vec().map_err(damaged)?,
                    (TypeChar::Bool, _) => file.into_vec::<bool>().map_err(damaged)?.into_iter().map(f64::from).collect(),
                    _ => return Err(format!("an array of `{form}` cannot hold labels")),
                }
            };
        }
        let values: Vec<f64> = as_numbers!(Uint 1 u8, Uint 2 u16, Uint 4 u32, Uint 8 u64, Int 1 i8, Int 2 i16, Int 4 i32, Int 8 i64, Float 4 f32);
        if order == Order::C {
            return self.extend(0, values.into_iter());
        }
        let [_, height, depth] = self.size.map(|n| n as usize);
        let transposed = |[x, y, z]: Point| values[(x as usize * height + y as usize) * depth + z as usize];
        self.extend(0, morula_base::space::points([0; 3], self.size).map(transposed))
    }
}
