//! The local rule that keeps a `connected` cell in one piece.

/// Whether the set bits, each a site of a 3 x 3 x 3 block at `9z + 3y + x`, form exactly one Moore-connected group.
pub fn is_one_group(sites: u32) -> bool {
    const LOW_X: u32 = 0o111_111_111;
    const LOW_Y: u32 = 0o007_007_007;
    let mut group = sites & sites.wrapping_neg();
    loop {
        let mut grown = group | (group & !(LOW_X << 2)) << 1 | (group & !LOW_X) >> 1;
        grown |= (grown & !(LOW_Y << 6)) << 3 | (grown & !LOW_Y) >> 3;
        grown = (grown | grown << 9 | grown >> 9) & sites;
        if grown == group {
            return group == sites && sites != 0;
        }
        group = grown;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagonals_join_and_rows_do_not_wrap() {
        assert!(is_one_group(0o000_012_000) && is_one_group(0o200_040_002));
        assert!(
            !is_one_group(0)
                && !is_one_group(0o000_014_000)
                && !is_one_group(0o020_000_020)
                && !is_one_group(0o000_001_100)
        );
    }
}
