//! Drive: `dH = -(d . drive)` for the gaining cell, with d the copy's direction.

use morula_base::vector;

use crate::cells::behaviours::Drive;
use crate::{CellTerm, CopyAttempt, TermCell};

pub struct DriveTerm {
    push: [f64; 3],
}

impl CellTerm for DriveTerm {
    fn of_cell(cell: &TermCell) -> Self {
        let push = cell.get::<Drive>().map(|drive| [drive.x, drive.y, drive.z].map(|part| part.effective));
        DriveTerm { push: push.unwrap_or_default() }
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, _: Option<&Self>) -> f64 {
        gainer.map_or(0.0, |gainer| -vector::dot(copy.direction(), gainer.push))
    }
}
