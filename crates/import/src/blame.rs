//! Traces a mistake in a converted scene back to the model's own text.

use morula_scene::report::Finding;

use crate::source::Source;

/// More lines than this would be no help.
const MOST_SUSPECTS: usize = 4;

/// It points at the number in the model, if that can be told.
pub fn refusal(source: &Source, scene: &str, mistake: &Finding) -> String {
    let refusal = format!("{} does not convert to a valid scene", source.name);
    let blamed = mistake.span.clone().map_or("", |span| &scene[span]);
    let suspects = numbers(blamed).last().map_or(Vec::new(), |(_, value)| suspects(&source.text, value));
    match suspects[..] {
        [at] => source.refusal(at, &format!("{refusal}, in which {}", mistake.message)),
        [_, ..] if suspects.len() <= MOST_SUSPECTS => {
            let places = Vec::from_iter(suspects.iter().map(|&at| source.place(at)));
            format!("{refusal}; see {}:\n{}", places.join(", "), mistake.report)
        }
        _ => format!("{refusal}:\n{}", mistake.report),
    }
}

/// Where the text has this number. A change of units hides all but its sign, so then any negative one may be it.
fn suspects(text: &str, value: f64) -> Vec<usize> {
    let places =
        |is_it: &dyn Fn(f64) -> bool| Vec::from_iter(numbers(text).filter(|found| is_it(found.1)).map(|found| found.0));
    let same = places(&|number| number == value);
    if same.is_empty() && value < 0.0 { places(&|number| number < 0.0) } else { same }
}

/// Each with its offset.
fn numbers(text: &str) -> impl Iterator<Item = (usize, f64)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"+-._".contains(c));
    words.filter_map(|word| Some((word.as_ptr().addr() - text.as_ptr().addr(), word.parse().ok()?)))
}
