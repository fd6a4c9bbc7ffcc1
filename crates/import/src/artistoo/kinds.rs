//! Artistoo's cell kinds.

use morula_scene::model::mechanics::Connected;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::Kind;
use serde_json::Value;

use super::reader::{Object, Reader};
use crate::draft::{Draft, constrain};
use crate::notes::Note;

pub fn name(kind: usize) -> String {
    if kind == 0 { "medium".into() } else { format!("kind{kind}") }
}

/// Returns the volume targets, the medium's first.
pub fn kinds(reader: &Reader, conf: &mut Object, seeded: usize, draft: &mut Draft) -> Result<Vec<f64>, String> {
    let rows = conf
        .shift_remove("J")
        .map_or(Some(Vec::new()), |rows| rows.as_array().cloned())
        .ok_or_else(|| reader.refusal("J", "a list of lists"))?;
    let adhesion = rows.iter().map(|row| reader.numbers_in("J", row)).collect::<Result<Vec<_>, _>>()?;
    if adhesion.iter().any(|row| row.len() != adhesion.len()) {
        return Err(reader.refusal("J", "a square matrix"));
    }
    let keys = ["V", "LAMBDA_V", "P", "LAMBDA_P", "MAX_ACT", "LAMBDA_ACT", "IS_BARRIER", "CONNECTED"];
    let lists = keys.iter().map(|key| reader.numbers(conf, key)).collect::<Result<Vec<_>, _>>()?;
    let owners = lists.iter().map(Vec::len).chain([adhesion.len(), seeded + 1]).max().unwrap_or(1);
    let lengths = keys.into_iter().zip(lists.iter().map(Vec::len)).chain([("J", adhesion.len())]);
    if let Some((key, _)) = lengths.into_iter().find(|&(_, length)| length != 0 && length != owners) {
        return Err(reader.refusal(key, &format!("{owners} entries long: the medium's, then one for each kind")));
    }
    for index in 1..owners {
        let [volume, volume_strength, perimeter, perimeter_strength, max, strength, barrier, connected] =
            std::array::from_fn(|key| lists[key].get(index).copied().unwrap_or(0.0));
        let connected = if connected == 0.0 { Connected::No } else { Connected::Corners };
        let mut kind = Kind { frozen: barrier != 0.0, connected, ..Kind::default() };
        for (other, row) in adhesion.iter().enumerate().take(index + 1) {
            let ours = adhesion[index][other];
            let theirs = row[index];
            if ours != theirs {
                draft.note(
                    Note::Differs,
                    reader.place("J"),
                    format!("J is not symmetric for {index} and {other}: their mean is used"),
                );
            }
            kind.set(Group::Adhesion, &name(other), (ours + theirs) / 2.0);
        }
        constrain(&mut kind, Group::Volume, volume, volume_strength);
        if perimeter_strength != 0.0 {
            constrain(&mut kind, Group::Perimeter, perimeter, perimeter_strength);
        }
        if max != 0.0 {
            kind.set(Group::Act, "max", max);
            kind.set(Group::Act, "strength", strength);
        }
        if kind.connected != Connected::No {
            draft.note(
                Note::Differs,
                reader.place("CONNECTED"),
                "connectivity is a local rule, whichever constraint the code adds",
            );
        }
        draft.scene.kinds.insert(name(index), kind);
    }
    Ok(lists.into_iter().next().unwrap_or_default())
}

pub fn colours(settings: &mut Object, draft: &mut Draft) {
    let Some(Value::Array(colours)) = settings.shift_remove("CELLCOLOR") else { return };
    for (kind, colour) in draft.scene.kinds.values_mut().zip(colours.iter().filter_map(Value::as_str)) {
        let digits = colour.trim_start_matches('#');
        // Black cells would not show on the dark background.
        if digits.len() == 6 && digits != "000000" && digits.chars().all(|c| c.is_ascii_hexdigit()) {
            kind.colour = Some(format!("#{digits}"));
        }
    }
}
