use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use morula_base::space::{Space, points};
use morula_base::vector::{dot, minus, plus, unit};

use super::mesh::cross;
use super::*;

const CUBE: Space = Space::square(3, [24; 3]);
const TORUS: Space = Space { periodic: [true; 3], ..CUBE };
const SHEET: Space = Space::square(2, [24, 24, 1]);
const HONEYCOMB: Space = Space { hexagonal: true, ..SHEET };

/// `owner` gives the id of each site's cell, which is also its slot.
fn painted(space: Space, owner: impl Fn([f64; 3]) -> usize) -> PackedLattice {
    let mut lattice = PackedLattice::new(space, 1);
    for at in points([0; 3], space.size) {
        let slot = owner(space.position(at));
        while lattice.slots() <= slot {
            lattice.admit(lattice.slots() as u32, 0, false);
        }
        lattice.paint(at, slot, false);
    }
    lattice.settle();
    lattice
}

fn length(vector: [f64; 3]) -> f64 {
    dot(vector, vector).sqrt()
}

fn ball(space: Space, centre: [f64; 3], radius: f64) -> PackedLattice {
    painted(space, |at| usize::from(length(space.separation(centre, at)) <= radius))
}

/// Twelve ragged cells that fill the space, but for some holes.
fn foam(space: Space) -> PackedLattice {
    let seed =
        |n: usize| [7.3, 11.9, if space.axes == 3 { 17.1 } else { 0.0 }].map(|step| (n * n) as f64 * step % 24.0);
    painted(space, |at| {
        let noise = |n: usize| (dot(at, [12.9, 78.2, 37.7]) + n as f64 * 4.1).sin();
        let distance = |n: usize| length(space.separation(seed(n + 1), at)) + noise(n);
        (0..=12).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()
    })
}

fn triangles(surface: &Surface) -> impl Iterator<Item = [[f64; 3]; 3]> + '_ {
    surface.triangles.iter().map(|triangle| triangle.map(|vertex| surface.positions[vertex as usize].map(f64::from)))
}

fn area_vector([a, b, c]: [[f64; 3]; 3]) -> [f64; 3] {
    cross(minus(b, a), minus(c, a)).map(|part| part / 2.0)
}

fn area(surface: &Surface) -> f64 {
    triangles(surface).map(|triangle| length(area_vector(triangle))).sum()
}

/// By the divergence theorem.
fn volume(surface: &Surface) -> f64 {
    triangles(surface).map(|triangle| dot(triangle[0], area_vector(triangle)) / 3.0).sum()
}

/// Whether each edge is run along as often one way as the other.
fn is_closed<'a>(surfaces: impl IntoIterator<Item = &'a Surface>) -> bool {
    let mut balance = BTreeMap::new();
    for triangle in surfaces.into_iter().flat_map(triangles) {
        let [a, b, c] = triangle.map(|corner| corner.map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    !balance.is_empty() && balance.values().all(|&balance| balance == 0)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not within {share} of {expected}");
}

#[test]
fn a_ball_has_the_volume_area_and_normals_of_a_sphere() {
    let centre = [11.3, 11.6, 11.9];
    for (radius, tolerance) in [(3.1, 0.08), (6.0, 0.04), (10.0, 0.04)] {
        let surface = of_cell(&ball(CUBE, centre, radius), 1, None);
        assert!(is_closed([&surface]));
        assert_eq!(surface.positions.len() - surface.triangles.len() / 2, 2, "Euler's number of a sphere");
        assert_near(volume(&surface), 4.0 / 3.0 * PI * radius.powi(3), tolerance);
        // The bare sites have half as much again.
        assert_near(area(&surface), 4.0 * PI * radius.powi(2), tolerance);
        for (position, normal) in surface.positions.iter().zip(&surface.normals) {
            let radial = minus(position.map(f64::from), centre);
            assert!((length(radial) - radius).abs() < 0.5);
            assert!(dot(unit(radial).unwrap(), normal.map(f64::from)) > 0.85);
            assert_near(length(normal.map(f64::from)), 1.0, 1e-6);
        }
    }
}

#[test]
fn a_single_site_keeps_a_body() {
    let surface = of_cell(&ball(CUBE, [5.0; 3], 0.1), 1, None);
    assert!(is_closed([&surface]) && volume(&surface) > 0.02);
    for space in [SHEET, HONEYCOMB] {
        assert!(area(&of_cell(&ball(space, space.position([5, 5, 0]), 0.1), 1, None)) > 0.08);
    }
}

#[test]
fn a_cell_across_periodic_edges_is_the_same_cell_moved() {
    let inside = of_cell(&ball(TORUS, [12.25, 11.25, 13.25], 5.0), 1, None);
    let lattice = ball(TORUS, [0.25, 23.25, 1.25], 5.0);
    let across = of_cell(&lattice, 1, None);
    assert_eq!(across.positions.len(), inside.positions.len());
    for (moved, position) in across.positions.iter().zip(&inside.positions) {
        assert!(length(minus(moved.map(f64::from), plus(position.map(f64::from), [-12.0, 12.0, -12.0]))) < 1e-5);
    }

    let pieces = of_tissue(&lattice, None, Faces::All);
    assert!(is_closed(&pieces));
    assert!(pieces[0].positions.as_flattened().iter().all(|at| (-0.5..=23.5).contains(at)));
    assert_near(volume(&pieces[0]), volume(&inside), 0.01);
}

#[test]
fn a_cell_that_goes_round_the_lattice_is_closed() {
    let rod = painted(TORUS, |[_, y, z]| usize::from((y - 8.2).hypot(z - 0.4) < 6.0));
    let surface = of_cell(&rod, 1, None);
    assert!(is_closed([&surface]));
    assert_near(volume(&surface), rod.volume(1), 0.02);
}

#[test]
fn cells_that_are_extracted_alone_fit_each_other_exactly() {
    let cut = Some(Cut::between([9, 13, -5], [99, 99, 17]));
    for (space, cut) in [(CUBE, None), (CUBE, cut), (SHEET, cut), (HONEYCOMB, None)] {
        let lattice = foam(space);
        let mut alone: Vec<Surface> = lattice.occupied().map(|slot| of_cell(&lattice, slot, cut)).collect();
        alone.retain(|surface| !surface.triangles.is_empty());
        assert!(alone.len() > 3 && alone == of_tissue(&lattice, cut, Faces::All));
        assert!(space.axes == 2 || alone.iter().all(|surface| is_closed([surface])));
    }
}

#[test]
fn cells_fill_the_space_without_gap_or_overlap() {
    let halves =
        |at: [f64; 3]| 1 + usize::from(dot(at, [1.0, 0.7, 0.4]) > 20.0) + 2 * usize::from(at[1] > at[0].sin() + 9.0);
    for space in [CUBE, TORUS] {
        let surfaces = of_tissue(&painted(space, halves), None, Faces::All);
        assert_near(surfaces.iter().map(volume).sum(), space.sites() as f64, 1e-9);
    }
    let surfaces = of_tissue(&painted(SHEET, halves), None, Faces::All);
    assert_near(surfaces.iter().map(area).sum(), SHEET.sites() as f64, 1e-9);
}

#[test]
fn exposed_faces_alone_enclose_the_tissue() {
    let cut = Some(Cut::between([12, 12, 0], [24; 3]));
    for space in [CUBE, TORUS] {
        let lattice = foam(space);
        let [all, exposed] = [Faces::All, Faces::Exposed].map(|faces| of_tissue(&lattice, cut, faces));
        assert!(is_closed(&exposed));
        assert_near(exposed.iter().map(volume).sum(), all.iter().map(volume).sum(), 1e-9);
        assert!(exposed.iter().map(area).sum::<f64>() < 0.8 * all.iter().map(area).sum::<f64>());
    }
}

#[test]
fn a_cut_shows_a_buried_cell_by_a_flat_face() {
    let lattice = painted(CUBE, |at| 1 + usize::from(length(minus(at, [11.5, 11.5, 11.2])) < 8.0));
    let cells = |cut| BTreeSet::from_iter(of_tissue(&lattice, cut, Faces::Exposed).iter().map(|surface| surface.cell));
    let half = Some(Cut::between([12, 0, 0], [24; 3]));
    assert_eq!([cells(None), cells(half)], [BTreeSet::from([1]), BTreeSet::from([1, 2])]);
    assert!(cells(Some(Cut::between([i32::MIN; 3], [i32::MAX; 3]))).is_empty());

    let face = &of_tissue(&lattice, half, Faces::Exposed)[1];
    assert!(face.positions.iter().all(|position| position[0] == 11.5));
    assert_near(area(face), PI * 64.0, 0.04);
    let wedge = Some(Cut::between([12, 12, 0], [24; 3]));
    assert_near(volume(&of_cell(&lattice, 2, wedge)), 0.75 * volume(&of_cell(&lattice, 2, None)), 0.01);
}

#[test]
fn a_flat_cell_is_a_disc_on_either_lattice_and_across_edges() {
    for space in [SHEET, HONEYCOMB] {
        let periodic = Space { periodic: [true, true, false], ..space };
        for (space, centre) in [(space, [11.3, 10.1, 0.0]), (periodic, [1.3, 2.1, 0.0]), (periodic, [22.3, 19.1, 0.0])]
        {
            let lattice = ball(space, centre, 8.0);
            let surface = of_cell(&lattice, 1, None);
            assert_near(area(&surface), lattice.volume(1) * space.site_volume(), 0.01);
            assert!(triangles(&surface).all(|triangle| area_vector(triangle)[2] > 0.0));
            assert!(surface.normals.iter().all(|&normal| normal == [0.0, 0.0, 1.0]));
            assert!(surface.positions.iter().all(|at| at[2] == 0.0 && length(minus(at.map(f64::from), centre)) < 8.5));
            assert_near(area(&of_tissue(&lattice, None, Faces::Exposed)[0]), area(&surface), 0.01);
        }
    }
}
