//! The files are written by `tests/images/make.py`.

use std::path::PathBuf;

use morula_base::space::{Point, points};

use super::read;

const PLANE: Point = [18, 4, 1];
const STACK: Point = [18, 4, 3];

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/images")
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(folder().join(name)).unwrap()
}

/// 0 in the background, and 1 or 2 in a cell. The second plane is mirrored in y, and the third in x.
fn region_at([x, y, z]: Point) -> usize {
    let x = if z == 2 { 17 - x } else { x };
    let y = if z == 1 { 3 - y } else { y };
    match (x, y) {
        (1..4, 1..3) => 1,
        (14.., 2..) => 2,
        _ => 0,
    }
}

#[track_caller]
fn assert_labels(name: &str, size: Point, wanted: [Option<i64>; 3]) {
    let labels = read(&file(name), STACK).unwrap_or_else(|cause| panic!("{name}: {cause}"));
    assert_eq!(labels.size, size, "{name}");
    for at in points([0; 3], size) {
        let run = labels.runs.iter().find(|run| points(run.region.from, run.region.size).any(|site| site == at));
        assert_eq!(run.map(|run| run.label), wanted[region_at(at)], "{name} at {at:?}");
    }
}

#[test]
fn numbers_are_labels_however_they_are_stored() {
    let numbers = [None, Some(3), Some(200)];
    for name in
        ["white-is-zero", "inverted", "big-endian", "float", "lzw-tiles", "grey-alpha", "thumbnail", "one-channel"]
    {
        assert_labels(&format!("{name}.tif"), PLANE, numbers);
    }
    for name in ["three-planes.tif", "one-page.tif", "ome.tif", "fortran.npy"] {
        assert_labels(name, STACK, numbers);
    }
    for name in ["mask.tif", "fax.tif"] {
        assert_labels(name, PLANE, [None, Some(1), Some(1)]);
    }
}

#[test]
fn a_palettes_labels_are_its_indices() {
    assert_labels("adaptive.png", PLANE, [None, Some(0), Some(1)]);
    assert_labels("adaptive.tif", PLANE, [None, Some(0), Some(1)]);
    assert_labels("transparent-index.png", PLANE, [None, Some(0), Some(1)]);
    assert_labels("white-palette.png", PLANE, [None, Some(1), Some(2)]);
    assert_labels("inverting-lut.png", PLANE, [Some(255), None, Some(255)]);
}

#[test]
fn different_colours_are_different_labels() {
    assert_labels("rgb.tif", PLANE, [None, Some(0x00ff00), Some(0xff0000)]);
    assert_labels("transparent-colour.png", PLANE, [None, Some(7), Some(0xff0000)]);
    assert_labels("grey-and-blue.png", PLANE, [None, Some(0x070707), Some(7)]);
}

#[test]
fn what_is_ambiguous_is_named() {
    for (name, lattice, cause) in [
        ("two-backgrounds.png", PLANE, "background is ambiguous"),
        ("two-alphas.png", PLANE, "transparency"),
        ("animated.png", PLANE, "2 frames"),
        ("channels.tif", STACK, "3 channels"),
        ("ome-time.tif", STACK, "3 frames in time"),
        ("four-axes.tif", [18, 4, 4], "[2, 2, 4, 18]"),
        ("three-planes.tif", PLANE, "18 x 4 x 3"),
        ("one-page.tif", PLANE, "18 x 4 x 3"),
        ("jpeg.tif", PLANE, "JPEG"),
        ("zstd.tif", PLANE, "ZSTD"),
        ("negative.npy", PLANE, "-1"),
        ("cellpose_seg.npy", PLANE, "Cellpose"),
    ] {
        let refusal = read(&file(name), lattice).err().unwrap_or_default();
        assert!(refusal.contains(cause), "{name}: {refusal}");
    }
}

fn images() -> impl Iterator<Item = Vec<u8>> {
    let paths = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending != "py")).map(|path| std::fs::read(path).unwrap())
}

#[test]
fn a_file_that_is_cut_short_is_refused_or_whole() {
    let contents = |bytes: &[u8]| {
        let runs = read(bytes, STACK).ok()?.runs;
        Some(runs.iter().map(|run| (run.label, run.region)).collect::<Vec<_>>())
    };
    for bytes in images() {
        let whole = contents(&bytes);
        for length in 0..bytes.len() {
            let part = contents(&bytes[..length]);
            assert!(part.is_none() || part == whole, "{length} of {} bytes", bytes.len());
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_stays_on_the_lattice() {
    for mut bytes in images() {
        for at in 0..bytes.len().min(400) {
            let original = bytes[at];
            for damage in [0, original ^ 1, original ^ 0x80, 0xff] {
                bytes[at] = damage;
                for run in read(&bytes, STACK).map_or(Vec::new(), |labels| labels.runs) {
                    assert!((0..3).all(|axis| run.region.from[axis] + run.region.size[axis] <= STACK[axis]));
                }
            }
            bytes[at] = original;
        }
    }
}
