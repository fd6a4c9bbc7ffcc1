//! The local rules that keep a cell in one piece. They look at a cell's sites among the target's Moore neighbours: the
//! set bits of a 3 x 3 x 3 block, each at `9z + 3y + x`.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u8)]
pub enum Connected {
    #[default]
    No = 0,
    /// Artistoo's rule: it loses a site only if its sites around that one hang together, if only by corners.
    Corners,
    /// Durand and Guesnet's: it gains or loses a site only if just one of its pieces around that one shares a face with it.
    Faces,
}

const LOW_X: u32 = 0o111_111_111;
const LOW_Y: u32 = 0o007_007_007;
const FACES_OF_CENTRE: u32 = 0o020_252_020;

/// A rule's answer for each way to fill the middle plane.
macro_rules! in_a_plane {
    ($rule:ident) => {{
        let mut table = [false; 512];
        let mut plane = 0;
        while plane < 512 {
            table[plane] = $rule((plane as u32) << 9);
            plane += 1;
        }
        table
    }};
}

static IS_ONE_GROUP_IN_A_PLANE: [bool; 512] = in_a_plane!(is_one_group);
static JOINS_ITS_FACES_IN_A_PLANE: [bool; 512] = in_a_plane!(joins_its_faces);

const fn beside_in_x(sites: u32) -> u32 {
    (sites & !(LOW_X << 2)) << 1 | (sites & !LOW_X) >> 1
}

const fn beside_in_y(sites: u32) -> u32 {
    (sites & !(LOW_Y << 6)) << 3 | (sites & !LOW_Y) >> 3
}

const fn beside_in_z(sites: u32) -> u32 {
    sites << 9 | sites >> 9
}

/// Whether the sites form exactly one Moore-connected group.
const fn is_one_group(sites: u32) -> bool {
    let mut group = sites & sites.wrapping_neg();
    loop {
        let mut grown = group | beside_in_x(group);
        grown |= beside_in_y(grown);
        grown = (grown | beside_in_z(grown)) & sites;
        if grown == group {
            return group == sites && sites != 0;
        }
        group = grown;
    }
}

/// Whether, of the groups that the sites form by shared faces, exactly one holds a face neighbour of the centre.
#[inline]
fn is_one_group_at_faces<const AXES: usize>(sites: u32) -> bool {
    if AXES == 2 { JOINS_ITS_FACES_IN_A_PLANE[(sites >> 9) as usize % 512] } else { joins_its_faces(sites) }
}

const fn joins_its_faces(sites: u32) -> bool {
    let faces = sites & FACES_OF_CENTRE;
    let mut group = faces & faces.wrapping_neg();
    while faces & !group != 0 {
        let grown = (group | beside_in_x(group) | beside_in_y(group) | beside_in_z(group)) & sites;
        if grown == group {
            return false;
        }
        group = grown;
    }
    faces != 0
}

/// Whether a copy leaves both cells in one piece, by their rules and their sites around the target.
#[inline]
pub fn allows<const AXES: usize>(
    hexagonal: bool,
    [gainer, loser]: [Connected; 2],
    [of_gainer, of_loser]: [u32; 2],
) -> bool {
    if hexagonal {
        let may_gain = (gainer != Connected::Faces) | is_one_arc(of_gainer);
        return may_gain & ((loser == Connected::No) | is_one_arc(of_loser));
    }
    let may_gain = (gainer != Connected::Faces) | is_one_group_at_faces::<AXES>(of_gainer);
    match loser {
        Connected::Corners if AXES == 2 => may_gain & IS_ONE_GROUP_IN_A_PLANE[(of_loser >> 9) as usize % 512],
        Connected::Corners => may_gain && is_one_group(of_loser),
        _ => may_gain & ((loser == Connected::No) | is_one_group_at_faces::<AXES>(of_loser)),
    }
}

/// Whether the set bits form exactly one group on the hexagonal lattice, whose six steps are in the same block.
fn is_one_arc(sites: u32) -> bool {
    const RING: [u32; 6] = [9, 10, 14, 17, 16, 12];
    let ring = RING.iter().fold(0, |ring, bit| 2 * ring + (sites >> bit & 1));
    let starts = ring & !(ring << 1 | ring >> 5);
    starts.count_ones() == 1 || ring == 0b11_1111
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

    #[test]
    fn only_groups_that_share_a_face_with_the_centre_count() {
        // One face; two faces and the corner between; the same with a lone corner; a whole ring.
        for plane in [0o002, 0o013, 0o413, 0o757] {
            assert!(is_one_group_at_faces::<2>(plane << 9), "{plane:o}");
        }
        // Nothing; a corner alone; two faces that meet only at a corner; opposite sides.
        for plane in [0o000, 0o001, 0o012, 0o707] {
            assert!(!is_one_group_at_faces::<2>(plane << 9), "{plane:o}");
        }
        assert!(is_one_group_at_faces::<3>(0o022_002_000) && !is_one_group_at_faces::<3>(0o020_002_000));
    }
}
