//! The page of a sweep.

mod plots;
mod table;

use std::path::Path;

use maud::{Markup, html};

use self::plots::Spread;
use self::table::{Outcome, Setting, Sweep};
use super::movie::Movie;
use super::page::{self, Heading, count, note, section};
use super::repeat;
use super::thinning::{MOST_BYTES, evenly, fitting, shortened};
use crate::record::layout::SCENE;
use crate::record::plot;
use crate::record::report::Report;

const MOST_FAILURES: usize = 20;
const MOST_CARDS: usize = 400;
const MOST_RESULTS: usize = 48;

pub fn page(folder: &Path) -> Result<Markup, String> {
    let sweep = Sweep::read(folder)?;
    let first = sweep.runs().find_map(|run| Some((run, page::read_scene(&run.folder)?)));
    let scene = first.as_ref().map(|(_, scene)| scene.as_str());
    let all = sweep.runs().count();
    let finished = sweep.runs().filter(|run| run.is_finished()).count();
    let replicates = sweep.settings.iter().map(|setting| setting.runs.len()).max().unwrap_or(0);
    let facts = vec![
        ("Settings", sweep.settings.len().to_string()),
        ("Replicates", replicates.to_string()),
        ("Finished", format!("{finished} of {}", count(all, "run"))),
    ];
    let status = if finished == all { "finished" } else { "incomplete" };
    let heading = Heading { folder, subject: "sweep", scene, status, facts };

    let plots = html! {
        (gaps(&sweep))
        @if finished > 0 {
            p.note {
                "All values are those at the end of the finished runs. "
                "Dots are means, and bars reach from the lowest replicate to the highest."
            }
            (plots::all(&sweep))
        }
    };
    let rest = html! {
        (section("Repeat these runs", instructions(&sweep)))
        (section("Scene", html! {
            @if let Some((run, _)) = &first { p { "That of the run " code { (run.name) } "." } }
            (page::scene(scene))
        }))
    };
    let with = |cards: Markup| page::document(&heading, html! { (plots) (section("Settings", cards)) (rest) });
    let room = MOST_BYTES.saturating_sub(with(html! {}).0.len());
    Ok(with(cards(&sweep, room)))
}

fn instructions(sweep: &Sweep) -> Markup {
    let first = sweep.runs().find_map(|run| Some((run, Report::read(&run.folder)?)));
    let branch = first.as_ref().and_then(|(run, report)| Some((run, report, repeat::start_of(report)?)));
    html! {
        @if let Some((run, report, (start, step))) = branch {
            p {
                "The runs went on from step " (step) " of " code { (start) } ", each with its setting and its seed. "
                "A run’s own report has its command. This is that of " code { (run.name) } ", in its folder:"
            }
            pre.command { (repeat::commands(report, report.steps).join("\n")) }
        } @else {
            p { "Each run’s folder has its scene, with its setting and its seed. In the sweep’s folder:" }
            pre.command { "for scene in */" (SCENE) "; do morula run \"$scene\" --out \"again/${scene%/*}\"; done" }
        }
    }
}

/// The runs that failed or are missing.
fn gaps(sweep: &Sweep) -> Markup {
    let missing = sweep.runs().filter(|run| matches!(run.outcome, Outcome::Missing)).count();
    let runs = sweep.settings.iter().flat_map(|setting| setting.runs.iter().map(move |run| (setting, run)));
    let failures = runs.filter_map(|(setting, run)| match &run.outcome {
        Outcome::Failed(cause) => Some((setting, run, cause)),
        _ => None,
    });
    let failed = failures.clone().count();
    html! {
        @if missing > 0 {
            p.notice {
                "Missing: " (count(missing, "run")) ". "
                "The sweep is under way, or its command will do the rest when given again."
            }
        }
        @if failed > 0 {
            details.notice open[failed <= 3] {
                summary { (count(failed, "run")) " failed" }
                @for (setting, run, cause) in failures.take(MOST_FAILURES) {
                    p { code { (run.name) } " " (shortened(&sweep.label(setting, 0..sweep.paths.len()), 300)) }
                    (page::error(cause))
                }
                @if failed > MOST_FAILURES { (note(format!("These are the first {MOST_FAILURES}."))) }
            }
        }
    }
}

fn cards(sweep: &Sweep, room: usize) -> Markup {
    let all = sweep.settings.len();
    let cards: Vec<Markup> = evenly(all, MOST_CARDS).map(|index| card(sweep, &sweep.settings[index])).collect();
    let shown = fitting(&Vec::from_iter(cards.iter().map(|card| card.0.len())), room);
    html! {
        .cards { @for &index in &shown { (cards[index]) } }
        @if shown.len() < all {
            (note(format!("Thinned to {} of {all} settings, to keep this page small.", shown.len())))
        }
    }
}

/// A setting, its results, and the last frame of its first finished run.
fn card(sweep: &Sweep, setting: &Setting) -> Markup {
    let finished = || setting.runs.iter().filter(|run| run.is_finished());
    let frame = finished().find_map(|run| Some((run, Movie::of(&run.folder).last_frame()?)));
    html! {
        figure.card {
            @if let Some((run, frame)) = frame {
                img alt={"The last frame of " (run.name)} title=(run.name) src=(frame.url);
            }
            table {
                @for (path, value) in sweep.paths.iter().zip(&setting.values) {
                    tr.set { th { (path) } td { (shortened(value, 200)) } }
                }
                @for (quantity, name) in sweep.quantities.iter().enumerate().take(MOST_RESULTS) {
                    @if let Some(Spread { mean, lowest, highest }) = Spread::of(setting.results(quantity)) {
                        tr {
                            th { (name) }
                            td {
                                (rounded(mean))
                                @if lowest < highest { " " small { (rounded(lowest)) " to " (rounded(highest)) } }
                            }
                        }
                    }
                }
                @if finished().count() < setting.runs.len() {
                    tr.gap { th { "finished" } td { (finished().count()) " of " (count(setting.runs.len(), "run")) } }
                }
            }
        }
    }
}

fn rounded(value: f64) -> String {
    if (1e3..1e9).contains(&value.abs()) { value.round().to_string() } else { plot::tick(&value) }
}
