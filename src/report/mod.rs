//! `report.html`: a run or a sweep as one page that needs no other file.
//!
//! It is made from the folder's files alone, so it also tells of runs that failed, are under way, or are of an earlier
//! release. `maud` escapes all that goes into it. Each part has a bound on its size, and pictures get what is left.

mod chart;
mod curves;
mod facts;
mod lineage;
mod movie;
mod page;
mod repeat;
mod rows;
mod run;
mod sweep;
mod thinning;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::host::scan;
use crate::record::disk::{self, Durability};
use crate::record::layout::{self, PAGE, REPORT};

/// Writes `report.html` into the folder of a run or a sweep, and returns its path.
///
/// The page is one file of under 10 MB that needs no network. A `report.html` from elsewhere is not replaced.
pub fn report(folder: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = folder.as_ref();
    let path = folder.join(PAGE);
    if !folder.is_dir() {
        return Err(Error::Input(format!("{} is not a folder: give that of a run or a sweep", folder.display())));
    }
    if path.symlink_metadata().is_ok() && !layout::has_page(folder) {
        return Err(Error::Input(format!("{} is in the way and no report wrote it: move it", path.display())));
    }
    let page = if folder.join(REPORT).exists() {
        run::page(folder)
    } else if folder.join(scan::TABLE).exists() {
        sweep::page(folder)
    } else {
        Err(format!("{} holds no run and no sweep: it has neither {REPORT} nor {}", folder.display(), scan::TABLE))
    };
    let page = page.map_err(Error::Input)?.into_string();
    disk::replace(&path, Durability::Cached, |out| out.write_all(page.as_bytes()))?;
    Ok(path)
}
