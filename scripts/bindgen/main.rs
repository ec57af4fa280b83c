//! Writes the JavaScript bindings: `bindgen WASM OUT_DIR`.
//!
//! Unlike the stock command it needs no TLS stack, and the lock file keeps it in step with `wasm-bindgen`.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, wasm, out] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen WASM OUT_DIR".into());
    };
    Bindgen::new().input_path(wasm).web(true)?.typescript(true).omit_default_module_path(true).generate(out)?;
    Ok(())
}
