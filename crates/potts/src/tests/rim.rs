//! The quick search for a cell's neighbours and free surface finds what the count of its pairs does.

use morula_base::space::Space;

use super::culture::{Culture, space};
use crate::lattice::label::MEDIUM;

#[test]
fn neighbouring_cells_are_those_with_which_a_cell_shares_pairs() {
    let cases = [
        (space(&[40, 31], "xy"), 5, 5),
        (space(&[33, 30], ""), 2, 3),
        (space(&[130, 66], "y"), 60, 61),
        (space(&[9, 9], "xy"), 8, 9),
        (space(&[14, 13, 12], "xz"), 3, 3),
    ];
    for (space, side, pitch) in cases {
        for perimeter_order in [1, 2, 3, 5] {
            let mut culture = Culture::sheet(Space { perimeter_order, ..space }, side, pitch);
            // One frozen layer, which touches many.
            let parameters = culture.crawler(side);
            let layer = morula_base::space::points([0; 3], [space.size[0], 1, space.size[2]]);
            culture.add(0, true, &parameters, layer);
            culture.settle();
            for _ in 0..4 {
                let lattice = &culture.lattice;
                for slot in lattice.occupied() {
                    let pairs = lattice.touching(slot, &lattice.grid().perimeter.offsets).into_iter();
                    let mut wanted: Vec<_> = pairs.map(|(label, _)| label).filter(|&label| label != MEDIUM).collect();
                    let mut found = lattice.neighbouring_cells(slot).to_vec();
                    wanted.sort_unstable();
                    found.sort_unstable();
                    assert_eq!(found, wanted, "{space:?}");
                    let mut pairs = lattice.touching(slot, &lattice.grid().perimeter.offsets).into_iter();
                    let free = pairs.find(|&(label, _)| label == MEDIUM).map_or(0, |(_, pairs)| pairs);
                    assert_eq!(lattice.free_surface(slot), free as f64 / lattice.perimeter(slot), "{space:?}");
                }
                culture.advance(3);
            }
        }
    }
}
