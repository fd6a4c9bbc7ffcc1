//! The settings that a scan tries.

use std::path::Path;

use morula_base::limits;
use morula_scene::model::parameter::Digits;
use morula_scene::{Wording, files};

use crate::error::{Error, Result};

/// Values by path, as RON.
pub type Setting = Vec<(String, String)>;

/// Every combination of the values, with the last path changing fastest, within each of `rows`.
pub fn grid(mut rows: Vec<Setting>, varied: &[(String, Vec<String>)]) -> Result<Vec<Setting>> {
    check_count(varied.iter().map(|(_, values)| values.len() as f64).product::<f64>() * rows.len() as f64)?;
    for (path, values) in varied {
        let mut longer = Vec::new();
        for row in &rows {
            for value in values {
                let mut row = row.clone();
                row.push((path.clone(), value.trim().into()));
                longer.push(row);
            }
        }
        rows = longer;
    }
    Ok(rows)
}

/// A setting for each row of a CSV file whose header holds paths. An empty field leaves the scene's value.
pub fn read_table(path: &Path) -> Result<Vec<Setting>> {
    let text = files::read_text(path, limits::SCENE_BYTES).map_err(Error::Input)?;
    files::settings::read(&path.display().to_string(), &text).map_err(Error::Input)
}

pub(super) fn check_count(runs: f64) -> Result<()> {
    if (1.0..=limits::SWEEP_RUNS as f64).contains(&runs) {
        return Ok(());
    }
    Err(Error::Input(format!("this sweep has {runs} runs; it must have from 1 to {}", limits::SWEEP_RUNS)))
}

/// By path, so that the scene's text is the same in whatever order they were given.
pub(super) fn in_order(setting: &Setting) -> Setting {
    let mut sorted = setting.clone();
    sorted.sort_by_cached_key(|entry| as_change(entry).path().to_string());
    sorted
}

fn as_change((path, value): &(String, String)) -> morula_scene::Setting {
    morula_scene::Setting::new(path, value, Wording::Plain)
}

pub(super) fn as_changes(setting: &Setting) -> Vec<morula_scene::Setting> {
    setting.iter().map(as_change).collect()
}

/// The same for every way of writing and ordering one setting.
pub(super) fn canonical(setting: &Setting) -> String {
    let plain = |value: &str| match value.trim().parse() {
        Ok(number) => Digits(number).to_string(),
        Err(_) => value.split_whitespace().collect(),
    };
    let mut entries: Vec<String> = setting.iter().map(|(path, value)| format!("{path}={}", plain(value))).collect();
    entries.sort();
    entries.join(";")
}
