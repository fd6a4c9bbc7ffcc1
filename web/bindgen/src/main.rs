//! Writes the JavaScript and the types for a WebAssembly module into a folder.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [module, folder] = &arguments[..] else { return Err("usage: morula-bindgen MODULE FOLDER".into()) };
    let mut generator = wasm_bindgen_cli_support::Bindgen::new();
    generator.input_path(module).web(true)?.typescript(true).omit_default_module_path(true);
    Ok(generator.generate(folder)?)
}
