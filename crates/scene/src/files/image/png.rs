//! PNG files.

use std::io::Cursor;

use morula_base::space::Point;
use png::{ColorType, Decoder, Info};

use super::damaged;
use super::meaning::{Colour, Meaning};
use super::pixels::{Content, Pixels, fitted};
use super::samples::{Format, Number};

pub fn read(bytes: &[u8], lattice: Point, content: Content) -> Result<(Pixels, Meaning), String> {
    let mut reader = Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?;
    let info = reader.info();
    // Writers merge equal frames, so the planes cannot be had back.
    if let Some(animation) = info.animation_control.filter(|animation| animation.num_frames > 1) {
        return Err(format!("this is an animation of {} frames: save planes as a TIFF stack", animation.num_frames));
    }
    let size = fitted([info.width.into(), info.height.into(), 1], lattice)?;
    let mut buffer = vec![0; reader.output_buffer_size().ok_or_else(|| damaged("it is too large"))?];
    let frame = reader.next_frame(&mut buffer).map_err(damaged)?;

    let info = reader.info();
    let format = Format::new(Number::Unsigned, info.bit_depth as usize, true)?;
    let channels = info.color_type.samples();
    let is_indexed = info.color_type == ColorType::Indexed;
    let transparent = if is_indexed { None } else { transparent_colour(info) };
    let palette = palette(info);
    let mut pixels = Pixels::new(size, content);
    for row in buffer.chunks(frame.line_size).take(frame.height as usize) {
        for x in 0..frame.width as usize {
            let mut values = [0; 4];
            for (channel, value) in values[..channels].iter_mut().enumerate() {
                *value = format.value(row, x * channels + channel) as u16;
            }
            let mut colour = Colour::of_channels(&values[..channels]);
            if Some(colour) == transparent {
                colour.alpha = 0;
            }
            let shown = || palette.get(usize::from(values[0])).ok_or_else(|| damaged("its palette is too short"));
            pixels.push(match content {
                _ if !is_indexed => colour.packed(),
                Content::Labels => values[0].into(),
                // Writers put greys into a palette to save room, in any order.
                Content::Values => shown()?.packed(),
            });
        }
    }
    let holds_indices = is_indexed && content == Content::Labels;
    Ok((
        pixels,
        if holds_indices { Meaning::Palette(palette) } else { Meaning::Colours { bits: info.bit_depth as u32 } },
    ))
}

fn palette(info: &Info) -> Vec<Colour> {
    let (colours, _) = info.palette.as_deref().unwrap_or_default().as_chunks::<3>();
    let alphas = info.trns.as_deref().unwrap_or_default();
    let colour = |(index, rgb): (usize, &[u8; 3])| Colour {
        rgb: rgb.map(u16::from),
        alpha: alphas.get(index).map_or(Colour::OPAQUE, |&alpha| alpha.into()),
    };
    colours.iter().enumerate().map(colour).collect()
}

/// An image without alpha may name one colour as transparent.
fn transparent_colour(info: &Info) -> Option<Colour> {
    let bytes = info.trns.as_deref()?;
    let format = Format::new(Number::Unsigned, (info.bit_depth as usize).max(8), true).ok()?;
    let channels = info.color_type.samples();
    let values = (0..channels).map(|channel| format.value(bytes, channel) as u16);
    (bytes.len() >= format.bytes_for(channels)).then(|| Colour::of_channels(&values.collect::<Vec<_>>()))
}
