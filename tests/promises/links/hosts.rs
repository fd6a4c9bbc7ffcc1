//! What a host does to a link's entity has its obvious meaning, or is an error.

use morula::prelude::*;
use morula::{Link, LinkEnd};

use super::{entities, pairs, ring};

#[test]
fn a_host_spawns_edits_and_despawns_links() {
    let mut simulation = ring();
    let across = simulation.spawn(Link::between(3, 1).with_length(19.0)).id();
    assert_eq!(simulation.values("tension").unwrap(), [28.0, 24.0, 28.0, 24.0]);
    simulation.entity_mut(across).insert(Link::between(2, 4).with_length(21.0));
    assert_eq!(simulation.values("tension").unwrap(), [24.0, 20.0, 24.0, 20.0]);

    let replacement = simulation.spawn(Link::between(4, 2)).id();
    assert!(simulation.get_entity(across).is_err());
    simulation.entity_mut(replacement).remove::<Link>();
    simulation.unlink(2, LinkEnd::Cell(1)).unwrap();
    let gone = simulation.cell(4).unwrap();
    simulation.despawn(gone);
    simulation.spawn(Link::between(1, 4));
    assert_eq!(pairs(&simulation), [[2, 3]]);
    assert_eq!(entities(&mut simulation), 1);

    let scene = simulation.scene().clone();
    simulation.restart(&scene).unwrap();
    assert_eq!(entities(&mut simulation), 0);
}

#[test]
fn an_anchor_that_a_system_moves_drags_its_cell_along() {
    let mut simulation = super::start(&super::row("").replacen(r#""a": ("#, r#""a": (connected: Faces, "#, 1));
    (2..=4).try_for_each(|cell| simulation.remove_cell(cell)).unwrap();
    let handle = simulation.spawn_empty().id();
    let drag = move |clock: Res<Clock>, mut commands: Commands| {
        commands.entity(handle).insert(Link::anchor(1, [f64::from(clock.step()) / 10.0, 6.0, 0.0]).with_strength(30.0));
    };
    simulation.add_systems(drag.before(Stage::Sweep)).advance(600).unwrap();
    let [x, y, _] = super::centres(&simulation)[0];
    // It has gone round the lattice one and a half times.
    assert!((x - 60.0).abs() < 3.0 && (y - 6.0).abs() < 2.0, "{x}, {y}");
}

#[test]
fn a_link_without_meaning_is_an_error() {
    for (link, cause) in [
        (Link::between(1, 1), "itself"),
        (Link::between(1, 9), "no living cell has the id 9"),
        (Link::between(1, 3).with_strength(f64::NAN), "`strength` must be a finite number"),
        (Link::between(1, 2).breaking_at(-1.0), "`breaks_at` must be at least 0"),
        (Link::anchor(1, [0.0; 3]), "needs a `strength`"),
        (Link::anchor(1, [0.0, 0.0, 1.0]).with_strength(1.0), "`z` must be 0"),
    ] {
        let mut simulation = ring();
        let before = simulation.state_hash();
        assert!(simulation.link(link).unwrap_err().to_string().contains(cause), "{cause}");
        assert_eq!(simulation.state_hash(), before);
        simulation.spawn(link);
        assert!(simulation.step().unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(ring().unlink(1, LinkEnd::Cell(3)).unwrap_err().to_string().contains("no link"));
}
