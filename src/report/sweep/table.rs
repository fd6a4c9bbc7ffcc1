//! A sweep's settings and results: `runs.csv`, brought up to date from the runs' own folders.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::host::scan::{ERROR, TABLE};
use crate::record::report::{Report, Status};
use crate::report::rows::{Rows, as_number};

/// How a value that a setting leaves alone is shown.
const UNSET: &str = "as in the scene";

pub struct Sweep {
    /// The varied ones.
    pub paths: Vec<String>,
    /// The number of cells, and the measures.
    pub quantities: Vec<String>,
    pub settings: Vec<Setting>,
}

pub struct Setting {
    /// One for each path.
    pub values: Vec<String>,
    pub runs: Vec<Run>,
}

pub struct Run {
    pub name: String,
    pub folder: PathBuf,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// With a value for each quantity.
    Finished(Vec<Option<f64>>),
    Failed(String),
    Missing,
}

/// A row of the table, with what its folder says.
struct Entry {
    name: String,
    status: String,
    fields: Vec<String>,
    finished: Option<Report>,
}

struct Measure {
    name: String,
    column: usize,
}

impl Sweep {
    pub fn read(folder: &Path) -> Result<Sweep, String> {
        let mut rows = Rows::open(folder, TABLE)?;
        let name = rows.column("folder")?;
        let status = rows.column("status")?;
        let cells = rows.column("cells")?;
        let mut groups = IndexMap::<String, Vec<Entry>>::new();
        while rows.advance()? {
            let own = rows.text(name);
            let Some((key, _)) = own.split_once('-').filter(|_| !own.contains(['/', '\\'])) else {
                return Err(rows.mistake(name, "is not the folder of a run"));
            };
            let group = groups.entry(key.into()).or_default();
            let fields = (0..rows.header.len()).map(|column| rows.text(column)).collect();
            let finished = Report::read(&folder.join(&own)).filter(|report| report.status == Status::Finished);
            group.push(Entry { name: own, status: rows.text(status), fields, finished });
        }
        if groups.is_empty() {
            return Err(format!("{} lists no runs", folder.join(TABLE).display()));
        }

        let groups: Vec<Vec<Entry>> = groups.into_values().collect();
        let measures = measures(&rows.header, cells + 1, &groups);
        let is_path = |&column: &usize| {
            measures.iter().all(|measure| measure.column != column)
                && groups.iter().any(|group| !group[0].fields[column].is_empty())
        };
        let paths: Vec<usize> = (cells + 1..rows.header.len()).filter(is_path).collect();
        let setting = |group: &Vec<Entry>| Setting {
            values: paths.iter().map(|&column| shown(&group[0].fields[column])).collect(),
            runs: group.iter().map(|entry| entry.run(folder, cells, &measures)).collect(),
        };
        let path = |&column: &usize| rows.header[column].strip_prefix("set.").unwrap_or(&rows.header[column]).into();
        let names = measures.iter().map(|measure| rows.header[measure.column].clone());
        Ok(Sweep {
            paths: paths.iter().map(path).collect(),
            quantities: ["cells".into()].into_iter().chain(names).collect(),
            settings: groups.iter().map(setting).collect(),
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.settings.iter().flat_map(|setting| &setting.runs)
    }

    /// As in `temperature = 10, act.max = 20`, for these paths.
    pub fn label(&self, setting: &Setting, paths: impl Iterator<Item = usize>) -> String {
        let each = paths.map(|path| format!("{} = {}", self.paths[path], setting.values[path]));
        Vec::from_iter(each).join(", ")
    }
}

/// The table does not say where the paths end and the measures begin. The runs' folders name the measures; if those are
/// gone, a measure still shows by differing between replicates, and all columns after it are measures too.
fn measures(header: &[String], first: usize, groups: &[Vec<Entry>]) -> Vec<Measure> {
    let reports = groups.iter().flatten().filter_map(|entry| entry.finished.as_ref());
    let names: IndexSet<&String> = reports.flat_map(|report| report.measures.keys()).collect();
    let bare = |column: usize| header[column].strip_prefix("measures.").unwrap_or(&header[column]);
    let named = names.iter().filter_map(|name| (first..header.len()).rfind(|&column| bare(column) == *name));
    let differs = |&column: &usize| {
        groups.iter().any(|group| group.iter().any(|entry| entry.fields[column] != group[0].fields[column]))
    };
    let start = named.chain((first..header.len()).find(differs)).min().unwrap_or(header.len());
    let columns = (start..header.len()).filter(|&column| !header[column].is_empty());
    columns.map(|column| Measure { name: bare(column).into(), column }).collect()
}

fn shown(value: &str) -> String {
    match value {
        "" => UNSET.into(),
        _ if as_number(value).is_some() => value.replace(',', "."),
        _ => value.into(),
    }
}

impl Entry {
    fn run(&self, sweep: &Path, cells: usize, measures: &[Measure]) -> Run {
        let folder = sweep.join(&self.name);
        let outcome = if let Some(report) = &self.finished {
            let measured = measures.iter().map(|measure| report.measures.get(&measure.name).copied().flatten());
            Outcome::Finished([Some(report.cells as f64)].into_iter().chain(measured).collect())
        } else if let Ok(cause) = std::fs::read_to_string(folder.join(ERROR)) {
            Outcome::Failed(cause)
        } else {
            let columns = [cells].into_iter().chain(measures.iter().map(|measure| measure.column));
            match self.status.as_str() {
                "ok" => Outcome::Finished(columns.map(|column| as_number(&self.fields[column])).collect()),
                "failed" => Outcome::Failed(format!("Its {ERROR} is no longer there.")),
                _ => Outcome::Missing,
            }
        };
        Run { name: self.name.clone(), folder, outcome }
    }
}

impl Run {
    pub fn is_finished(&self) -> bool {
        matches!(self.outcome, Outcome::Finished(_))
    }
}

impl Setting {
    /// A quantity's value in each finished run that has one.
    pub fn results(&self, quantity: usize) -> impl Iterator<Item = f64> + Clone {
        self.runs.iter().filter_map(move |run| match &run.outcome {
            Outcome::Finished(values) => values[quantity].map(|value| value.clamp(-1e300, 1e300)),
            _ => None,
        })
    }
}
