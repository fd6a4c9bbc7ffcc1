//! On any small lattice the counters equal a recount, the border lists are complete, and no shortcut changes a bit.

use morula_base::space::{Space, plus};
use proptest::prelude::*;

use super::culture::{Culture, held_at, hexagonal, space};
use crate::kernel::Tuning;
use crate::{CellParameters, Physics};

/// The `checked` profile is not optimised.
const IS_SLOW: bool = cfg!(debug_assertions);

#[derive(Clone, Debug)]
struct Case {
    space: Space,
    geometric_mean: bool,
    adhesion_by_cell: bool,
    kinds: usize,
    has_terms: bool,
    pitch: i32,
    seed: u64,
}

prop_compose! {
    fn cases()(
        size in prop_oneof![prop::collection::vec(7..28, 2), prop::collection::vec(7..12, 3)],
        periodic in any::<[bool; 3]>(),
        orders in prop::option::of([1..=6_usize, 1..=6_usize, 1..=6_usize]),
        (geometric_mean, adhesion_by_cell, has_terms, is_hexagonal) in any::<(bool, bool, bool, bool)>(),
        kinds in prop::sample::select(vec![4, 10]),
        pitch in prop::sample::select(vec![4, 7]),
        seed: u64,
    ) -> Case {
        let mut space = match size[..] {
            [width, height] if is_hexagonal => hexagonal([width, height + height % 2 * i32::from(periodic[1])], ""),
            _ => space(&size, ""),
        };
        space.periodic[..size.len()].copy_from_slice(&periodic[..size.len()]);
        if let Some(orders) = orders {
            [space.copy_order, space.contact_order, space.perimeter_order] = orders.map(|order| (order - 1) % space.highest_order() + 1);
        }
        Case { space, geometric_mean, adhesion_by_cell, kinds, has_terms, pitch, seed }
    }
}

impl Case {
    /// Of the last four kinds one crawls, one is small enough to get lost, one stays connected and one is frozen.
    fn culture(&self) -> Culture {
        let row = |kind: usize| (0..=self.kinds).map(|owner| ((kind + 1) * owner % 5) as f64 + 1.5).collect();
        let adhesion: Vec<Vec<f64>> = (0..self.kinds).map(row).collect();
        let physics = Physics { temperature: 60.0, geometric_mean: self.geometric_mean, adhesion };
        let mut culture = Culture::new(self.space, &physics);
        culture.streams.seed = self.seed;
        culture.has_terms = self.has_terms;
        let small = held_at(4.0, 1.0);
        let kinds = [
            CellParameters { act_max: 9, act_strength: 90.0, ..held_at(30.0, 2.0) },
            CellParameters {
                perimeter_target: 20.0,
                perimeter_strength: 0.01,
                act_max: 30,
                act_strength: 10.0,
                ..small
            },
            CellParameters { connected: crate::Connected::Corners, ..held_at(20.0, 1.0) },
            CellParameters::default(),
        ];
        for (number, corner) in culture.corners(3, self.pitch).into_iter().enumerate() {
            let kind = self.kinds - 4 + number % 4;
            let mut adhesion = physics.adhesion[kind].clone();
            if self.adhesion_by_cell {
                adhesion[self.kinds - 2] += (number % 7) as f64;
            }
            let parameters = CellParameters { adhesion: &adhesion, ..kinds[number % 4] };
            culture.add(kind as u8, number % 4 == 3, &parameters, culture.block(corner, 3));
        }
        culture.settle();
        culture
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if IS_SLOW { 20 } else { 64 },
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_code_path_gives_the_same_bits(case in cases()) {
        let levels = morula_base::simd::available().into_iter().map(Some).chain([None]);
        let tunings = levels.flat_map(|vectors| [true, false].map(|shortcuts| Tuning { vectors, shortcuts }));
        let states = Vec::from_iter(tunings.map(|tuning| {
            let mut culture = case.culture();
            culture.tuning = tuning;
            culture.advance(if IS_SLOW { 5 } else { 20 });
            culture.lattice.assert_consistent();
            culture.state()
        }));
        prop_assert!(states.iter().all(|state| *state == states[0]));
    }

    #[test]
    fn edits_of_any_shape_keep_sites_and_counters(
        case in cases(),
        edits in prop::collection::vec((0..4, any::<prop::sample::Index>(), [0..7, 0..7, 0..7]), if IS_SLOW { 4 } else { 12 }),
    ) {
        let mut culture = case.culture();
        for (edit, choice, [x, y, z]) in edits {
            culture.advance(3);
            let slots = culture.lattice.occupied_by_id();
            if slots.is_empty() {
                break;
            }
            let slot = *choice.get(&slots);
            let z = if case.space.axes == 3 { z } else { 0 };
            match edit {
                0 => culture.divide(slot, &culture.crawler(3)),
                1 => {
                    for at in [[x, y, z], [y, x, z], [0, 6, 0]] {
                        culture.lattice.paint(at, if x % 2 == 0 { slot } else { 0 }, false);
                    }
                }
                2 => culture.lattice.relabel(slot, 0, x % 2 == 0),
                _ => culture.lattice.evict(slot),
            }
            culture.settle();
            culture.lattice.assert_consistent();
        }
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it takes too many attempts without optimising")]
fn each_unlike_pair_is_tried_once_in_z_steps() {
    // Slabs, one list or box, and tiles; each crowded and, but for the last, not.
    let cases: [(&[i32], i32, usize, u32); 7] = [
        (&[60, 400], 4, 2, 30),
        (&[240, 400], 12, 2, 30),
        (&[12, 12], 4, 4, 600),
        (&[40, 40], 12, 4, 600),
        (&[12, 12, 12], 4, 3, 600),
        (&[24, 24, 24], 12, 3, 600),
        (&[256, 68, 64], 4, 3, 3),
    ];
    for (size, pitch, order, steps) in cases {
        let space = Space { copy_order: order, perimeter_order: order, ..space(size, "") };
        // Nothing moves.
        let mut culture =
            Culture::new(space, &Physics { temperature: 0.0, geometric_mean: true, adhesion: vec![vec![]] });
        let margin = space.size.map(|length| if length > 1 { pitch / 3 - 1 } else { 0 });
        for corner in culture.corners(4 + margin[0], pitch) {
            let parameters = held_at(4_f64.powi(space.axes as i32), 9.0);
            culture.add(0, false, &parameters, culture.block(plus(corner, margin), 4));
        }
        culture.settle();
        culture.advance(steps);
        // A pair with the medium is in one perimeter, and is tried both ways.
        let lattice = &culture.lattice;
        let pairs: f64 =
            lattice.occupied().map(|slot| lattice.perimeter(slot) * (1.0 + lattice.free_surface(slot))).sum();
        let expected = pairs / lattice.grid().copy.steps.len() as f64 * f64::from(steps);
        assert!((culture.counts.attempts as f64 - expected).abs() < 4.0 * expected.sqrt(), "{size:?}");
    }
}
