//! The library's errors, as exceptions with the same message.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../src/engine/errors")]
extern "C" {
    type InputError;
    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> InputError;

    type RunError;
    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> RunError;
}

/// What an exported function throws. A bare message is a mistake in the input.
pub struct Failure(morula::Error);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<morula::Error> for Failure {
    fn from(error: morula::Error) -> Failure {
        Failure(error)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure(morula::Error::Input(message))
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> JsValue {
        match error {
            morula::Error::Input(_) => InputError::new(&error.to_string()).into(),
            _ => RunError::new(&error.to_string()).into(),
        }
    }
}

/// Otherwise a panic would say only "unreachable".
#[wasm_bindgen(start)]
fn explain_panics() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_val(RunError::new(&format!("a fault in Morula; reload the page: {panic}")).into())
    }));
}
