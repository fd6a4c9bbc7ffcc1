//! The page of a run.

use std::path::Path;

use maud::{Markup, html};
use morula_scene::model::units::{brief, duration, length};

use super::chart::{self, Axis};
use super::curves::Curves;
use super::facts::Facts;
use super::lineage::Lineage;
use super::movie::Movie;
use super::page::{self, Heading, note, section};
use super::repeat;
use super::thinning::MOST_BYTES;
use crate::record::report::Status;
use crate::record::time_axis::TimeAxis;

pub fn page(folder: &Path) -> Result<Markup, String> {
    let facts = Facts::read(folder)?;
    let scene = page::read_scene(folder);
    let movie = Movie::of(folder);
    let populations = Curves::of_populations(folder, &facts);
    let measures = Curves::of_measures(folder);
    let lineage = Lineage::read(folder);

    // The `run.json` of a run that is under way is of its start.
    let curves = populations.iter().chain(&measures).filter_map(Curves::last_step);
    let events = lineage.iter().map(|lineage| lineage.last_step);
    let last_step = curves.chain(events).chain(movie.last_step()).fold(facts.run.steps, u32::max);
    let time = Axis::of_time(&TimeAxis::new(0..last_step.max(1), facts.units()));

    let results = html! {
        (part("Populations", populations.map(|curves| populations_of(&curves, &time, &facts))))
        (part("Measures", measures.map(|curves| measures_of(&curves, &time, &facts))))
        (part("Lineage", lineage.map(|tree| (tree.divisions > 0).then(|| tree.drawn(&time, &facts)))))
        (section("Repeat this run", repeat::instructions(folder, &facts, last_step)))
        (section("Scene", page::scene(scene.as_deref())))
    };
    let heading = Heading {
        folder,
        subject: "run",
        scene: scene.as_deref(),
        status: status(&facts),
        facts: summary(&facts, last_step),
    };
    let with =
        |player: Markup| page::document(&heading, html! { (outcome(&facts)) (section("Movie", player)) (results) });
    if movie.sizes.is_empty() {
        return Ok(with(note("This folder has no pictures. `frames` in the scene’s `outputs` asks for them.")));
    }
    let room = MOST_BYTES.saturating_sub(with(html! {}).0.len());
    Ok(with(movie.player(room, &time, &facts)))
}

/// A table that cannot be read spoils only its own section.
fn part(title: &str, body: Result<Option<Markup>, String>) -> Markup {
    body.unwrap_or_else(|cause| Some(page::error(&cause))).map(|body| section(title, body)).unwrap_or_default()
}

/// Without a table, the numbers in `run.json`.
fn populations_of(curves: &Curves, time: &Axis, facts: &Facts) -> Option<Markup> {
    Some(html! {
        @if curves.last_step().is_some() {
            (curves.together(time, facts))
        } @else {
            ul.keys {
                @for kind in &facts.kinds {
                    (chart::key(&format!("{}: {}", kind.name, kind.cells), facts.colour_of(&kind.name)))
                }
            }
            (note(format!("At step {}. `populations` in the scene’s `outputs` gives a plot.", facts.run.steps)))
        }
    })
}

/// Without a table, the numbers in `run.json`.
fn measures_of(curves: &Curves, time: &Axis, facts: &Facts) -> Option<Markup> {
    if curves.last_step().is_some() {
        return Some(curves.apart(time));
    }
    let last =
        facts.run.measures.iter().map(|(name, value)| (name, value.map_or("none".into(), |it| brief(it).to_string())));
    (!facts.run.measures.is_empty())
        .then(|| html! { dl { @for (name, value) in last { div { dt { (name) } dd { (value) } } } } })
}

fn status(facts: &Facts) -> &'static str {
    match facts.run.status {
        Status::Running => "unfinished",
        Status::Finished => "finished",
        Status::Interrupted => "interrupted",
        Status::Failed => "failed",
    }
}

fn outcome(facts: &Facts) -> Markup {
    match facts.run.status {
        Status::Finished => html! {},
        Status::Running => {
            html! { p.notice { "The run is still under way, or was killed. This is what it has written." } }
        }
        Status::Interrupted => {
            html! { p.notice { "The run was interrupted. " code { "morula resume" } " goes on with it." } }
        }
        Status::Failed => {
            page::error(facts.error.as_deref().unwrap_or("The run failed, and could not write down why."))
        }
    }
}

fn summary(facts: &Facts, last_step: u32) -> Vec<(&'static str, String)> {
    let units = facts.units();
    let is_up_to_date = facts.run.state_hash.is_some();
    let all = [
        ("Steps", Some(last_step.to_string())),
        ("Time", units.map(|units| duration(f64::from(last_step) * units.step))),
        ("Cells", is_up_to_date.then(|| facts.run.cells.to_string())),
        ("Lattice", Some(facts.lattice.to_string())),
        ("Site", units.map(|units| length(units.site))),
        ("Seed", Some(facts.run.seed.to_string())),
        ("Version", Some(facts.version.clone())),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
