//! The pure crates behind the world in `wit/`. It converts types and decides nothing.
//!
//! On any target but WebAssembly it is empty, so that no other build pays for the bindings.
#![cfg(target_arch = "wasm32")]

mod content;
mod exchange;
mod guard;

struct Component;

#[allow(unsafe_code, unreachable_pub, clippy::all, reason = "generated code")]
mod bindings {
    use super::Component;

    wit_bindgen::generate!({ world: "shepherd" });
    export!(Component);
}

use bindings::exports::shepherd::guard as world;
