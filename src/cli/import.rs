//! `import`.

use std::path::PathBuf;

use clap::Args;
use morula_import::Scale;

use super::say;
use crate::error::{Error, Result};
use crate::record::disk::{self, Durability};

#[derive(Args)]
pub struct Arguments {
    /// CompuCell3D XML, a .cc3d project or a PIF file; MorpheusML; PhysiCell settings; an Artistoo model; or an SBML file
    model: PathBuf,
    /// The scene to write [default: the model's name with .ron, in the working directory]
    #[arg(long, value_name = "SCENE")]
    out: Option<PathBuf>,
    /// For PhysiCell: the width of a site [default: 2.5, or 5 in 3D]
    #[arg(long, value_name = "MICRONS", value_parser = positive)]
    site_size: Option<f64>,
    /// For PhysiCell: the length of a step [default: 1]. For SBML: the same in the model's time [default: 0.1]
    #[arg(long, value_name = "MINUTES", value_parser = positive)]
    step_time: Option<f64>,
    /// Replace files that are in the way
    #[arg(long)]
    force: bool,
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number: &f64| (1e-9..1e9).contains(number))
        .ok_or_else(|| "expected a number above 0".into())
}

pub fn import(Arguments { model, out, site_size, step_time, force }: &Arguments) -> Result<()> {
    let out = out.clone().unwrap_or_else(|| PathBuf::from(model.file_name().unwrap_or_default()).with_extension("ron"));
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let imported = morula_import::import(model, &stem, Scale { site_size: *site_size, step_time: *step_time })
        .map_err(Error::Input)?;
    let beside = imported.files.into_iter().map(|(name, bytes)| (out.with_file_name(name), bytes));
    let files: Vec<_> = beside.chain([(out.clone(), imported.scene.into_bytes())]).collect();
    if let Some((path, _)) =
        files.iter().find(|(path, bytes)| !force && std::fs::read(path).is_ok_and(|found| found != *bytes))
    {
        return Err(Error::Input(format!(
            "{} is there already: choose another --out, or replace it with --force",
            path.display()
        )));
    }
    files.iter().try_for_each(|(path, bytes)| disk::replace(path, Durability::Cached, |file| file.write_all(bytes)))?;
    say(format!("{}\nwrote {}", imported.notes, out.display()))
}
