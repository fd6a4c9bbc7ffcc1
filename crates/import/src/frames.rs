//! Other tools' models often ask for a picture at every step, which would take nearly all of a run's time here.

use morula_scene::syntax::Number;

use crate::draft::Draft;
use crate::notes::Note;

const MOST_FRAMES: f64 = 200.0;

/// Keeps every second, third or further frame if they are too many.
pub fn thin(draft: &mut Draft) {
    let Some(outputs) = &mut draft.scene.outputs else { return };
    let (&Number::Literal(steps), &Number::Literal(asked)) = (&draft.scene.steps, &outputs.frames) else { return };
    if asked > 0.0 && steps / asked > MOST_FRAMES {
        let every = asked * (steps / asked / MOST_FRAMES).ceil();
        outputs.frames = every.into();
        let why = format!("a frame is drawn every {every} steps, not {asked}, to save time: see `outputs.frames`");
        draft.note(Note::Chosen, String::new(), why);
    }
}
