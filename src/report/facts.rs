//! What a page takes from `run.json`.

use std::path::Path;

use morula_scene::model::units::{Units, duration};
use serde::Deserialize;

use super::chart::Colour;
use crate::record::layout::REPORT;
use crate::record::report::Report;

#[derive(Deserialize)]
pub struct Facts {
    #[serde(flatten)]
    pub run: Report,
    pub version: String,
    pub error: Option<String>,
    pub lattice: Lattice,
    pub kinds: Vec<Kind>,
    units: Option<Scale>,
}

#[derive(Deserialize)]
pub struct Lattice {
    size: Vec<u32>,
    periodic: Vec<String>,
    shape: Option<String>,
}

#[derive(Deserialize)]
pub struct Kind {
    pub name: String,
    colour: String,
    pub cells: u64,
}

#[derive(Deserialize)]
struct Scale {
    site_um: f64,
    step_s: f64,
}

impl Facts {
    pub fn read(folder: &Path) -> Result<Facts, String> {
        let path = folder.join(REPORT);
        let bytes = std::fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        serde_json::from_slice(&bytes).map_err(|error| format!("{} is not that of a run: {error}", path.display()))
    }

    pub fn units(&self) -> Option<Units> {
        let scale = self.units.as_ref().filter(|scale| scale.step_s > 0.0 && scale.step_s < 1e100)?;
        Some(Units { site: scale.site_um, step: scale.step_s })
    }

    /// As in `step 90 · 1 hour 30 min`.
    pub fn moment(&self, step: u32) -> String {
        match self.units() {
            Some(units) => format!("step {step} · {}", duration(f64::from(step) * units.step)),
            None => format!("step {step}"),
        }
    }

    pub fn colour_of(&self, kind: &str) -> Colour {
        self.kinds
            .iter()
            .find(|own| own.name == kind)
            .and_then(|own| Colour::parse(&own.colour))
            .unwrap_or(Colour::GREY)
    }
}

impl std::fmt::Display for Lattice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&Vec::from_iter(self.size.iter().map(u32::to_string)).join(" × "))?;
        if let Some(shape) = &self.shape {
            write!(f, ", {}", shape.to_lowercase())?;
        }
        if !self.periodic.is_empty() {
            write!(f, ", periodic in {}", self.periodic.join(", ").to_lowercase())?;
        }
        Ok(())
    }
}
