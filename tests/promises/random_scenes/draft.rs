//! A scene in the making, and the draws that make it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The kinds that move. Each scene also has a frozen `wall`.
pub const KINDS: [&str; 3] = ["stem", "mature", "guest"];

/// Each list holds RON, an entry or a field at a time.
#[derive(Default)]
pub struct Kind {
    pub fields: Vec<String>,
    pub distributions: Vec<String>,
    pub rules: Vec<String>,
}

/// Each list holds RON, an entry or a field at a time.
#[derive(Default)]
pub struct Parts {
    pub settings: Vec<String>,
    pub stem: Kind,
    pub mature: Kind,
    pub guest: Kind,
    pub wall: Kind,
    pub cells: Vec<String>,
    pub fields: Vec<String>,
    /// The fields of `chemistry`, but for its flows and reactions.
    pub chemistry: Vec<String>,
    pub flows: Vec<String>,
    pub reactions: Vec<String>,
    pub timeline: Vec<String>,
    pub outputs: Vec<String>,
    pub columns: Vec<String>,
}

/// The features and variants that could have been drawn, and those that were.
#[derive(Default)]
pub struct Choices {
    pub offered: BTreeSet<String>,
    pub taken: BTreeSet<String>,
}

pub struct Draft {
    random: Xoshiro256PlusPlus,
    pub seed: u64,
    pub steps: u32,
    pub size: Vec<u32>,
    pub periodic: Vec<bool>,
    pub is_hexagonal: bool,
    /// Whether the lattice is to be filled with enough cells for the sweep to use slabs.
    pub is_large: bool,
    pub parts: Parts,
    pub choices: Choices,
}

impl Draft {
    pub fn new(seed: u64) -> Draft {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let is_large = seed % 25 == 24;
        let mut size: Vec<u32> = match (is_large, seed.is_multiple_of(2)) {
            (true, true) => vec![60, 300],
            (true, false) => vec![12, 12, 160],
            (false, true) => vec![random.random_range(24..40), random.random_range(24..40)],
            (false, false) => (0..3).map(|_| random.random_range(10..14)).collect(),
        };
        let is_hexagonal = seed.is_multiple_of(4);
        if is_hexagonal {
            size[1] += size[1] % 2;
        }
        let periodic = size.iter().map(|_| random.random_bool(0.4)).collect();
        let steps = if is_large { 6 } else { random.random_range(12..24) };
        Draft {
            random,
            seed,
            steps,
            size,
            periodic,
            is_hexagonal,
            is_large,
            parts: Parts::default(),
            choices: Choices::default(),
        }
    }

    /// Draws whether the scene has a feature.
    pub fn offer(&mut self, feature: &str, chance: f64) -> bool {
        let is_taken = self.random.random_bool(chance);
        self.choices.offered.insert(feature.into());
        if is_taken {
            self.choices.taken.insert(feature.into());
        }
        is_taken
    }

    pub fn has(&self, feature: &str) -> bool {
        self.choices.taken.contains(feature)
    }

    /// Draws one of some variants. The tests assert that each is drawn in some scene.
    pub fn one_of(&mut self, variants: &[&'static str]) -> &'static str {
        let variant = variants[self.random.random_range(0..variants.len())];
        self.choices.offered.extend(variants.iter().map(ToString::to_string));
        self.choices.taken.insert(variant.into());
        variant
    }

    pub fn whole(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.random.random_range(range)
    }

    /// A number that is spread evenly over the orders of magnitude between two others.
    pub fn number(&mut self, low: f64, high: f64) -> String {
        format!("{:.2e}", self.random.random_range(low.ln()..high.ln()).exp())
    }

    /// A list with an entry for each axis, from the axis's length.
    pub fn by_axis<T: std::fmt::Debug>(&mut self, mut entry: impl FnMut(&mut Draft, u32) -> T) -> String {
        format!("{:?}", Vec::from_iter(self.size.clone().into_iter().map(|length| entry(self, length))))
    }

    /// One of the kinds that move.
    pub fn any_kind(&mut self) -> &mut Kind {
        let index = self.random.random_range(0..KINDS.len());
        self.moving_kinds().into_iter().nth(index).unwrap()
    }

    pub fn moving_kinds(&mut self) -> [&mut Kind; 3] {
        [&mut self.parts.stem, &mut self.parts.mature, &mut self.parts.guest]
    }

    /// Puts an action on the timeline, once or over and over.
    pub fn schedule(&mut self, action: &str) {
        let at = self.whole(0..=self.steps / 2);
        let repeats = self.one_of(&["", "every: 5,", "every: 2, until: 12,"]);
        self.parts.timeline.push(format!("(at: {at}, {repeats} actions: [{action}])"));
    }

    pub fn text(&self) -> String {
        let Draft { seed, steps, size, parts, .. } = self;
        let list = |entries: &[String]| String::from_iter(entries.iter().map(|entry| format!("{entry},\n")));
        let periodic = ["X,", "Y,", "Z,"].into_iter().zip(&self.periodic).filter(|&(_, &is_periodic)| is_periodic);
        let periodic = String::from_iter(periodic.map(|(axis, _)| axis));
        let shape = if self.is_hexagonal { "Hexagonal" } else { "Square" };
        let mut text = format!(
            "(lattice: (size: {size:?}, periodic: [{periodic}], shape: {shape}), steps: {steps}, seed: {seed},\n"
        );
        text += &format!("{}kinds: {{\n", list(&parts.settings));
        for (name, kind) in KINDS.iter().chain(&["wall"]).zip([&parts.stem, &parts.mature, &parts.guest, &parts.wall]) {
            let [fields, distributions, rules] = [&kind.fields, &kind.distributions, &kind.rules].map(|own| list(own));
            text += &format!("\"{name}\": ({fields}distributions: [{distributions}], rules: [{rules}]),\n");
        }
        text += &format!("}},\ncells: [{}],\nfields: {{{}}},\n", list(&parts.cells), list(&parts.fields));
        if !parts.chemistry.is_empty() {
            let [chemistry, flows, reactions] = [&parts.chemistry, &parts.flows, &parts.reactions].map(|own| list(own));
            text += &format!("chemistry: ({chemistry}flows: [{flows}], reactions: [{reactions}]),\n");
        }
        let [timeline, outputs] = [&parts.timeline, &parts.outputs].map(|own| list(own));
        text + &format!("timeline: [{timeline}],\noutputs: ({outputs}columns: {:?}))\n", parts.columns)
    }
}
