//! Arrays over the lattice, as NumPy's `.npy` and as VTK image data.

use std::fmt::Write as _;
use std::io::{self, Write};

use morula_base::space::Point;
use morula_potts::lattice::label::kind_number;
use npyz::WriterBuilder;

use crate::cells::signals::Surroundings;
use crate::fields::Fields;

pub fn write_npy<T: npyz::AutoSerialize>(out: &mut dyn Write, shape: &[usize], values: Vec<T>) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&n| n as u64).collect();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

pub fn xml_escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(char::is_control, " ")
}

/// One step's arrays, each as its name, its VTK type and its bytes. A site is a point.
pub struct Image {
    size: Point,
    arrays: Vec<(String, &'static str, Vec<u8>)>,
}

impl Image {
    pub fn of(around: Surroundings) -> Image {
        let (lattice, model) = (around.lattice, around.model);
        let whole =
            |value: &dyn Fn(usize) -> u32| lattice.packed.map_sites(|site| value(site).to_le_bytes()).into_flattened();
        let mut arrays = vec![
            ("cell".to_string(), "UInt32", whole(&|site| lattice.packed.occupant_of(lattice.packed.labels()[site]).id)),
            ("kind".into(), "UInt32", whole(&|site| kind_number(lattice.packed.labels()[site]) as u32)),
            ("activity".into(), "UInt32", whole(&|site| lattice.packed.activity(site))),
        ];
        let mut add = |name: &str, prefix: &str, bytes: Vec<u8>| {
            let taken = arrays.iter().any(|array| array.0 == name);
            arrays.push((if taken { format!("{prefix} {name}") } else { name.into() }, "Float64", bytes));
        };
        for (name, values) in model.names.fields.iter().zip(&around.world.resource::<Fields>().arrays) {
            add(name, "field", values.iter().flat_map(|value| value.to_le_bytes()).collect());
        }
        for (name, column) in &model.outputs.columns {
            let mut by_slot = vec![0.0; lattice.packed.slots()];
            lattice.packed.occupied().for_each(|slot| {
                by_slot[slot] = around.senses(lattice.entities[slot]).column(column).unwrap_or(f64::NAN)
            });
            add(
                name,
                "column",
                lattice.packed.map_sites(|site| by_slot[lattice.packed.slot_at(site)].to_le_bytes()).into_flattened(),
            );
        }
        Image { size: lattice.size(), arrays }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        const BLOCK: usize = 1 << 20;
        let (mut listing, mut data) = (String::new(), Vec::new());
        for (name, form, bytes) in &self.arrays {
            let (name, offset) = (xml_escaped(name), data.len());
            let _ =
                writeln!(listing, r#"<DataArray type="{form}" Name="{name}" format="appended" offset="{offset}"/>"#);
            let pack = |block: &[u8]| {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(block).and_then(|()| encoder.finish())
            };
            let blocks = bytes.chunks(BLOCK).map(pack).collect::<io::Result<Vec<_>>>()?;
            let header = [blocks.len(), BLOCK, bytes.len() % BLOCK].into_iter().chain(blocks.iter().map(Vec::len));
            data.extend(
                header.flat_map(|number| (number as u64).to_le_bytes()).chain(blocks.iter().flatten().copied()),
            );
        }
        let extent = self.size.map(|n| format!("0 {}", n - 1)).join(" ");
        write!(
            out,
            r#"<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor">
<ImageData WholeExtent="{extent}" Origin="0 0 0" Spacing="1 1 1">
<Piece Extent="{extent}">
<PointData Scalars="kind">
{listing}</PointData>
</Piece>
</ImageData>
<AppendedData encoding="raw">
_"#
        )?;
        out.write_all(&data)?;
        out.write_all(b"\n</AppendedData>\n</VTKFile>\n")
    }
}

/// The `run.pvd` that lists the images of these steps.
pub fn collection(steps: impl Iterator<Item = u32>) -> String {
    let listed: String =
        steps.map(|step| format!("<DataSet timestep=\"{step}\" file=\"vtk/{step:06}.vti\"/>\n")).collect();
    format!(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n{listed}</Collection>\n</VTKFile>\n"
    )
}
