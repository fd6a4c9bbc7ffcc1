//! NumPy's `.npy` files.

use morula_base::space::{Point, points};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::damaged;
use super::meaning::Meaning;
use super::pixels::{Content, Pixels, fitted};
use super::samples::{Format, Number};

const NOT_PLAIN: &str = "the array must hold plain numbers";

pub fn read(bytes: &[u8], lattice: Point, content: Content) -> Result<(Pixels, Meaning), String> {
    check_header(bytes)?;
    let mut data = bytes;
    let header = NpyHeader::from_reader(&mut data).map_err(damaged)?;
    let format = format(&header.dtype())?;
    let size = fitted(size(header.shape())?, lattice)?;
    let [width, height, depth] = size.map(|length| length as usize);
    if data.len() < format.bytes_for(width * height * depth) {
        return Err(damaged("the file is cut short"));
    }
    let strides = match header.order() {
        Order::C => [1, width, width * height],
        Order::Fortran => [height * depth, depth, 1],
    };
    let mut pixels = Pixels::new(size, content);
    for at in points([0; 3], size) {
        let index = (0..3).map(|axis| at[axis] as usize * strides[axis]).sum();
        pixels.push_number(format.value(data, index))?;
    }
    Ok((pixels, Meaning::Numbers))
}

/// The header's parser trusts its stated length, recurses into brackets and multiplies the shape. A plain array's
/// header is too small to trouble it.
fn check_header(bytes: &[u8]) -> Result<(), String> {
    let text = match bytes.get(6..) {
        Some(&[1, _, a, b, ref rest @ ..]) => rest.get(..u16::from_le_bytes([a, b]).into()),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    };
    let text = String::from_utf8_lossy(text.ok_or_else(|| damaged("the file is cut short"))?);
    if text.contains("'|O") {
        return Err(
            "this holds pickled Python objects, as Cellpose's _seg.npy does, and only Python can open those: save \
                    the masks as PNG or TIFF, or with numpy.save(path, seg[\"masks\"])"
                .into(),
        );
    }
    if text.trim_end().len() > 200 || text.matches(['(', '[', '{']).count() > 2 {
        return Err(NOT_PLAIN.into());
    }
    if text.matches(char::is_numeric).count() > 19 {
        return Err(damaged("it is too large"));
    }
    Ok(())
}

fn format(dtype: &DType) -> Result<Format, String> {
    let DType::Plain(plain) = dtype else { return Err(NOT_PLAIN.into()) };
    let number = match plain.type_char() {
        TypeChar::Bool | TypeChar::Uint => Number::Unsigned,
        TypeChar::Int => Number::Signed,
        TypeChar::Float => Number::Float,
        _ => return Err(format!("an array of `{plain}` cannot hold labels")),
    };
    Format::new(number, 8 * plain.size_field() as usize, plain.endianness() == Endianness::Big)
}

/// Along x, y and z. Past three axes, those of length 1 do not count.
fn size(shape: &[u64]) -> Result<[u64; 3], String> {
    let mut lengths = shape.to_vec();
    if lengths.len() > 3 {
        lengths.retain(|&length| length != 1);
    }
    match lengths[..] {
        [y, x] => Ok([x, y, 1]),
        [z, y, x] => Ok([x, y, z]),
        _ => Err(format!("the array's shape is {shape:?}: labels are indexed [y, x] or [z, y, x]")),
    }
}
