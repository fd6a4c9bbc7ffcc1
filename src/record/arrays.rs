//! Arrays over the lattice, as NumPy's `.npy` and as VTK image data.

use std::fmt::Write as _;
use std::io::{self, Write};

use morula_base::space::{Space, points};
use morula_potts::lattice::label::kind_number;
use npyz::WriterBuilder;

use super::layout::Numbered;
use super::tables;
use crate::cells::signals::Surroundings;

pub fn write_npy<T: npyz::AutoSerialize>(out: &mut dyn Write, shape: &[usize], values: Vec<T>) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&n| n as u64).collect();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

/// A user's text without the characters that XML cannot hold, even as references.
pub fn fit_for_xml(text: &str) -> String {
    text.replace(char::is_control, " ").replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}

fn xml_escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// One step's arrays. A site is a point.
pub struct Image {
    space: Space,
    /// Of each site's cell.
    slots: Vec<u32>,
    arrays: Vec<(String, Values)>,
}

/// What belongs to cells is spread over their sites only as it is written, so a column costs no array.
enum Values {
    WholeByCell(Vec<u32>),
    WholeBySite(Vec<u32>),
    NumberByCell(Vec<f64>),
    NumberBySite(Vec<f64>),
    /// The vector from each point of the image to its site of the hexagonal lattice.
    Shifts,
}

/// The bytes of an array that are compressed as one.
const BLOCK: usize = 1 << 20;

/// An array in VTK's compressed form: a header, then the blocks.
fn pack<T, const BYTES: usize>(sites: &[T], bytes_of: impl Fn(&T) -> [u8; BYTES]) -> io::Result<Vec<u8>> {
    let mut header = vec![sites.len().div_ceil(BLOCK / BYTES), BLOCK, sites.len() * BYTES % BLOCK];
    let mut blocks = Vec::new();
    for sites in sites.chunks(BLOCK / BYTES) {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(sites.iter().map(&bytes_of).collect::<Vec<_>>().as_flattened())?;
        let block = encoder.finish()?;
        header.push(block.len());
        blocks.push(block);
    }
    blocks.insert(0, header.into_iter().flat_map(|number| (number as u64).to_le_bytes()).collect());
    Ok(blocks.concat())
}

/// An image's columns are straight, so they stand halfway between the even rows of the hexagonal lattice and the odd.
const MEAN_SHIFT: f64 = 0.25;

fn shifts(space: &Space) -> Vec<f32> {
    let shift = |[_, y, _]: [i32; 3]| [(space.position([0, y, 0])[0] - MEAN_SHIFT) as f32, 0.0, 0.0];
    points([0; 3], space.size).flat_map(shift).collect()
}

impl Image {
    pub fn of(around: Surroundings) -> Image {
        let packed = &around.lattice.packed;
        let model = around.model;
        let ids = (0..packed.slots()).map(|slot| packed.id(slot)).collect();
        let kinds = (0..packed.slots()).map(|slot| kind_number(packed.occupant(slot).label) as u32).collect();
        let mut arrays = vec![
            ("cell".to_string(), Values::WholeByCell(ids)),
            ("kind".to_string(), Values::WholeByCell(kinds)),
            ("activity".to_string(), Values::WholeBySite(around.lattice.activities())),
        ];
        if model.space.hexagonal {
            arrays.push(("shift".to_string(), Values::Shifts));
        }
        let mut add = |name: &str, prefix: &str, values: Values| {
            let mut name = fit_for_xml(name);
            while arrays.iter().any(|(taken, _)| *taken == name) {
                name = format!("{prefix} {name}");
            }
            arrays.push((name, values));
        };
        for (name, values) in model.names.fields.iter().zip(around.fields.into_iter().flat_map(|fields| &fields.arrays))
        {
            add(name, "field", Values::NumberBySite(values.clone()));
        }
        for (name, column) in &model.outputs.columns {
            add(name, "column", Values::NumberByCell(tables::column_by_slot(around, column, 0.0)));
        }
        Image { space: model.space, slots: packed.map_sites(|site| packed.slot_at(site) as u32), arrays }
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let mut listing = String::new();
        let mut data = Vec::new();
        let mut offset = 0;
        for (name, values) in self.arrays {
            let components = if matches!(values, Values::Shifts) { r#" NumberOfComponents="3""# } else { "" };
            let (form, bytes) = match values {
                Values::Shifts => ("Float32", pack(&shifts(&self.space), |value| value.to_le_bytes())?),
                Values::WholeByCell(cells) => {
                    ("UInt32", pack(&self.slots, |&slot| cells[slot as usize].to_le_bytes())?)
                }
                Values::WholeBySite(sites) => ("UInt32", pack(&sites, |value| value.to_le_bytes())?),
                Values::NumberByCell(cells) => {
                    ("Float64", pack(&self.slots, |&slot| cells[slot as usize].to_le_bytes())?)
                }
                Values::NumberBySite(sites) => ("Float64", pack(&sites, |value| value.to_le_bytes())?),
            };
            let name = xml_escaped(&name);
            let _ = writeln!(
                listing,
                r#"<DataArray type="{form}" Name="{name}"{components} format="appended" offset="{offset}"/>"#
            );
            offset += bytes.len();
            data.push(bytes);
        }
        let [origin, spacing] =
            if self.space.hexagonal { [MEAN_SHIFT, self.space.fine_spacing()[1]] } else { [0.0, 1.0] };
        let extent = self.space.size.map(|n| format!("0 {}", n - 1)).join(" ");
        write!(
            out,
            r#"<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor">
<ImageData WholeExtent="{extent}" Origin="{origin} 0 0" Spacing="1 {spacing} 1">
<Piece Extent="{extent}">
<PointData Scalars="kind">
{listing}</PointData>
</Piece>
</ImageData>
<AppendedData encoding="raw">
_"#
        )?;
        for bytes in data {
            out.write_all(&bytes)?;
        }
        out.write_all(b"\n</AppendedData>\n</VTKFile>\n")
    }
}

/// The `run.pvd` that lists these images.
pub fn collection(images: &[Numbered]) -> String {
    let line = |Numbered { step, name }: &Numbered| format!("<DataSet timestep=\"{step}\" file=\"{name}\"/>\n");
    let listed: String = images.iter().map(line).collect();
    format!(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n{listed}</Collection>\n</VTKFile>\n"
    )
}
