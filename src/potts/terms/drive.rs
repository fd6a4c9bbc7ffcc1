//! Drive: `dH = -(d . drive)`, where the scene's `drive_on` says what the vector d is.

use morula_base::vector;
use morula_scene::model::mechanics::DriveOn;

use crate::cells::behaviours::Drive;
use crate::{CellTerm, CopyAttempt, Neighbourhood, Party, TermCell};

pub struct DriveTerm {
    push: [f64; 3],
    on: DriveOn,
}

impl CellTerm for DriveTerm {
    fn of_cell(cell: &TermCell) -> Self {
        let push = cell.get::<Drive>().map(|drive| [drive.x, drive.y, drive.z].map(|part| part.effective));
        DriveTerm { push: push.unwrap_or_default(), on: cell.model.drive_on }
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        match gainer.or(loser).map_or(DriveOn::Copies, |either| either.on) {
            DriveOn::Copies => gainer.map_or(0.0, |gainer| -vector::dot(copy.direction(), gainer.push)),
            DriveOn::Border => -work_on_borders(copy, gainer, loser),
            DriveOn::Centroid => -work_on_centroids(copy, gainer, loser),
        }
    }
}

fn work_on_borders(copy: &CopyAttempt, gainer: Option<&DriveTerm>, loser: Option<&DriveTerm>) -> f64 {
    let outwards = |drive: Option<&DriveTerm>, cell: Option<Party>| {
        let Some((drive, cell)) = drive.zip(cell) else { return 0.0 };
        let faces = copy.neighbours(Neighbourhood::Faces);
        let open = faces.filter(|neighbour| neighbour.owner.is_none_or(|owner| owner.id != cell.id));
        open.map(|neighbour| vector::dot(neighbour.displacement, drive.push)).sum()
    };
    outwards(gainer, copy.gainer()) - outwards(loser, copy.loser())
}

fn work_on_centroids(copy: &CopyAttempt, gainer: Option<&DriveTerm>, loser: Option<&DriveTerm>) -> f64 {
    let work = |drive: Option<&DriveTerm>, cell: Option<(Party, [f64; 3])>, gained: f64| {
        let Some((drive, (cell, centre))) = drive.zip(cell) else { return 0.0 };
        // A cell's last site lies at its centroid, which then stays.
        let volume = (f64::from(cell.volume) + gained).max(1.0);
        gained * vector::dot(copy.separation(centre, copy.target_place()), drive.push) / volume
    };
    work(gainer, copy.gainer().zip(copy.gainer_centre()), 1.0)
        + work(loser, copy.loser().zip(copy.loser_centre()), -1.0)
}
