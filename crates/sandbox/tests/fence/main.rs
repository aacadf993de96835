//! Real commands inside the fence, with a judge that goes by a few lists of paths.
#![cfg(test)]
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod commands;
mod mishaps;
mod paths;
mod places;
mod processes;
mod tree;
