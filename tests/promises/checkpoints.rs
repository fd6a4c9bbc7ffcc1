//! Every version of a checkpoint opens. One with a right checksum and impossible contents is refused, or does no harm.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::LazyLock;

use morula::prelude::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

/// The version and the bytes of each, by name.
type Sections = BTreeMap<String, (u32, Vec<u8>)>;

const HEADER: &[u8] = b"MORULA\r\n\x01\0\0\0";

fn unpack(checkpoint: &[u8]) -> Sections {
    let mut listed = Vec::new();
    flate2::read::DeflateDecoder::new(&checkpoint[HEADER.len()..]).read_to_end(&mut listed).unwrap();
    postcard::from_bytes(&listed).unwrap()
}

fn pack(sections: &Sections) -> Vec<u8> {
    let mut encoder = flate2::write::DeflateEncoder::new(HEADER.to_vec(), flate2::Compression::fast());
    encoder.write_all(&postcard::to_stdvec(sections).unwrap()).unwrap();
    let mut bytes = encoder.finish().unwrap();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// What the state's sections hold. `u` is a whole number (signed ones look the same), `b` a byte, `f` a float and `s`
/// a string; brackets hold a list's item, and `?` comes before an option's.
const SHAPES: [(&str, &str); 5] = [
    ("clock", "(uuu)"),
    ("cells", "[((ubuuu?uuu)[(u[(uff)])]?(ffffff))]"),
    ("lattice", "([(uu)][(uu)][(uuuuuuuuuuuuu)]([(u[u]u)]uubb))"),
    ("fields", "([[f]][f])"),
    ("chemistry", "([(s?uf[f])][??f][([f][(s?uf[f])])][(ffff)])"),
];

/// A value in postcard's format. An option is a list of at most one.
#[derive(Clone)]
enum Node {
    Whole(u64),
    Byte(u8),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Tuple(Vec<Node>),
}

fn take<T: serde::de::DeserializeOwned>(bytes: &mut &[u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(bytes).unwrap();
    *bytes = rest;
    value
}

/// What follows the first shape.
fn after(shape: &str) -> &str {
    let mut depth = 0;
    let ends = |letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        depth == 0 && letter != '?'
    };
    &shape[shape.find(ends).unwrap() + 1..]
}

impl Node {
    fn read(shape: &str, bytes: &mut &[u8]) -> Node {
        let (letter, mut inner) = shape.split_at(1);
        match letter {
            "u" => Node::Whole(take(bytes)),
            "b" => Node::Byte(take(bytes)),
            "f" => Node::Float(take(bytes)),
            "s" => Node::Text(take(bytes)),
            "[" | "?" => Node::List((0..take::<u64>(bytes)).map(|_| Node::read(inner, bytes)).collect()),
            _ => {
                let mut parts = Vec::new();
                while !inner.starts_with(')') {
                    parts.push(Node::read(inner, bytes));
                    inner = after(inner);
                }
                Node::Tuple(parts)
            }
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let all = |nodes: &[Node]| nodes.iter().flat_map(Node::bytes).collect::<Vec<u8>>();
        match self {
            Node::Whole(whole) => postcard::to_stdvec(whole).unwrap(),
            Node::Byte(byte) => vec![*byte],
            Node::Float(float) => float.to_le_bytes().into(),
            Node::Text(text) => postcard::to_stdvec(text).unwrap(),
            Node::List(items) => [Node::Whole(items.len() as u64).bytes(), all(items)].concat(),
            Node::Tuple(parts) => all(parts),
        }
    }

    fn at(&mut self, path: &[usize]) -> &mut Node {
        match (self, path) {
            (Node::List(nodes) | Node::Tuple(nodes), [first, rest @ ..]) => nodes[*first].at(rest),
            (node, _) => node,
        }
    }

    /// Goes down by `path`, and changes what it finds as `how` says.
    fn spoil(&mut self, path: &[Index], how: Index) {
        match self {
            Node::Whole(whole) => {
                let near = [*whole + 1, *whole + 2, whole.saturating_sub(1), whole.saturating_sub(2), *whole * 2];
                let far = [0, 1, 3, 65_535, 1_999_999_999, 4_000_000_000, 0xffff_fffe, 0xffff_ffff, 1 << 48, !1];
                *whole = *how.get(&[&near[..], &far].concat());
            }
            Node::Byte(byte) => *byte = *how.get(&[0, 1, 2, 255]),
            Node::Float(float) => {
                *float = *how.get(&[f64::NAN, f64::INFINITY, -f64::INFINITY, -1.0, 0.0, 5e-324, 1.0, 1e30, f64::MAX]);
            }
            Node::Text(text) => *text = how.get(&["", "body", "organ", "core", "stem", "\0"]).to_string(),
            Node::Tuple(parts) => path[0].get_mut(parts).spoil(&path[1..], how),
            Node::List(items) if items.is_empty() => items.push(Node::Whole(how.index(4) as u64)),
            Node::List(items) => {
                let at = path[1].index(items.len());
                match path[0].index(16) {
                    0 => _ = items.remove(at),
                    1 => items.insert(at, items[at].clone()),
                    2 => items.swap(at, 0),
                    3 => items.truncate(at),
                    _ => items[at].spoil(&path[2..], how),
                }
            }
        }
    }
}

/// Of scenes that use nearly everything and write every output: in 2D, in 3D, and with lists of borders.
static SOUND: LazyLock<[Sections; 3]> = LazyLock::new(|| {
    ["[24, 20]", "[9, 8, 8]", "[16, 150]"].map(|size| {
        let mut simulation = start(&busy(size));
        simulation.advance(9).unwrap();
        unpack(&simulation.checkpoint().unwrap())
    })
});

fn assert_refused_or_harmless(sections: &Sections) {
    let options = Options::default().pixel_entities(false).threads(1);
    let mut simulation = match Simulation::from_checkpoint(&pack(sections), options) {
        Ok(simulation) => simulation,
        Err(error) => return assert!(matches!(error, morula::Error::Input(_)), "{error}"),
    };
    for id in simulation.cell_ids() {
        // The centre comes from sums that are saved, and the sites from the labels.
        let cell = simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap();
        let along_y = cell.sites(simulation.lattice()).into_iter().map(|site| f64::from(site[1]));
        assert_near(cell.centre(simulation.lattice())[1], mean(along_y), 1e-6);
    }
    let folder = tempfile::tempdir().unwrap();
    simulation.record(folder.path(), false).unwrap();
    let stepped = simulation.advance(3);
    simulation.finish_recording().unwrap();
    match stepped {
        Ok(()) => _ = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), options).unwrap(),
        Err(error) => assert!(matches!(error, morula::Error::Run { .. }), "{error}"),
    }
}

fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn impossible_values_are_refused_or_harmless(which: [Index; 2], path: [Index; 12], how: Index) {
        let mut sections = which[0].get(&*SOUND).clone();
        let (name, shape) = *which[1].get(&SHAPES);
        let (_, bytes) = sections.get_mut(name).unwrap();
        let mut node = Node::read(shape, &mut &bytes[..]);
        prop_assert!(node.bytes() == *bytes, "the shape of `{name}` is out of date");
        node.spoil(&path, how);
        *bytes = node.bytes();
        assert_refused_or_harmless(&sections);
    }

    #[test]
    fn changed_bytes_are_refused_or_harmless(which: [Index; 2], at: Index, removed in 0..3_usize, added: [u8; 2], count in 0..3_usize) {
        let mut sections = which[0].get(&*SOUND).clone();
        let section = which[1].index(sections.len());
        let (_, bytes) = sections.values_mut().nth(section).unwrap();
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + removed), added.into_iter().take(count));
        assert_refused_or_harmless(&sections);
    }
}

#[test]
fn sites_that_the_border_lists_lack_are_listed_again() {
    let mut simulation = start(morula::example("amoeboid").unwrap());
    simulation.advance(10).unwrap();
    let mut sections = unpack(&simulation.checkpoint().unwrap());
    let (_, bytes) = sections.get_mut("lattice").unwrap();
    let mut lattice = Node::read(SHAPES[2].1, &mut &bytes[..]);
    // The border, its slabs, the first slab, its sites.
    let Node::List(sites) = lattice.at(&[3, 0, 0, 1]) else { unreachable!() };
    assert!(std::mem::take(sites).len() > 100);
    *bytes = lattice.bytes();
    let mut opened = Simulation::from_checkpoint(&pack(&sections), Options::default()).unwrap();
    opened.step().unwrap();
    assert!(opened.lattice().ids() != simulation.lattice().ids());
}

#[test]
fn numbers_that_no_run_makes_are_damage() {
    let field = ("fields", &[0, 0, 7][..]);
    let fixed_volume = ("chemistry", &[0, 0, 2][..]);
    let fixed_amount = ("chemistry", &[0, 0, 3, 1][..]);
    let flow_rate = ("chemistry", &[1, 1, 0, 0][..]);
    for (name, path) in [field, fixed_volume, fixed_amount, flow_rate] {
        for number in [f64::NAN, f64::INFINITY, -1.0] {
            let mut sections = SOUND[0].clone();
            let (_, bytes) = sections.get_mut(name).unwrap();
            let (_, shape) = SHAPES.iter().find(|(own, _)| *own == name).unwrap();
            let mut node = Node::read(shape, &mut &bytes[..]);
            assert!(matches!(std::mem::replace(node.at(path), Node::Float(number)), Node::Float(_)));
            *bytes = node.bytes();
            let error = Simulation::from_checkpoint(&pack(&sections), Options::default()).unwrap_err();
            assert!(error.to_string().contains(&format!("damaged: its section `{name}`")), "{error}");
        }
    }
}

#[test]
fn a_section_that_is_missing_or_too_new_is_named() {
    let message = |change: &dyn Fn(&mut Sections)| {
        let mut sections = SOUND[0].clone();
        change(&mut sections);
        Simulation::from_checkpoint(&pack(&sections), Options::default()).unwrap_err().to_string()
    };
    assert!(message(&|sections| _ = sections.remove("fields")).contains("damaged: it has no section `fields`"));
    assert!(message(&|sections| sections.get_mut("cells").unwrap().0 = 99).contains("`cells` is from a newer"));
    assert!(message(&|sections| _ = sections.insert("wings".into(), (1, vec![]))).contains("`wings` is from a newer"));
}

#[test]
fn an_absent_section_means_that_its_feature_is_unused() {
    let simulation = start(morula::example("amoeboid").unwrap());
    let mut sections = unpack(&simulation.checkpoint().unwrap());
    sections.remove("fields").unwrap();
    let opened = Simulation::from_checkpoint(&pack(&sections), Options::default()).unwrap();
    assert_eq!(opened.state_hash(), simulation.state_hash());
}

#[test]
fn a_checkpoint_of_format_1_opens_whole() {
    let mut simulation = Simulation::resume(in_project("tests/data/checkpoint-1.bin"), Options::default()).unwrap();
    assert_eq!((simulation.clock().step(), simulation.state_hash().as_str()), (30, "d6352fdc4be9f9e3a522ca67a7f6218c"));
    simulation.advance(10).unwrap();
}

#[test]
fn a_checkpoint_of_release_0_2_opens_whole() {
    let bytes = std::fs::read(in_project("tests/data/checkpoint-0.2.bin")).unwrap();
    let mut simulation = Simulation::from_checkpoint(&bytes, Options::default()).unwrap();
    assert_eq!((simulation.clock().step(), simulation.state_hash().as_str()), (30, "bc455bccf47cfe719474237b2b7c7476"));
    // What is not hashed must be there as well.
    let [stored, again] = [bytes, simulation.checkpoint().unwrap()].map(|bytes| unpack(&bytes));
    for name in ["clusters", "variables", "conditions", "links", "history", "tracks"] {
        assert!(stored.contains_key(name) && again.contains_key(name), "{name}");
    }
    simulation.advance(10).unwrap();
}
