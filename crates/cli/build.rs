//! Has the linker put the hook's code in one place, which spares each call many page faults.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=hot.ld");
    let setting = |name| env::var(name).unwrap_or_default();
    // GNU ld and lld read the script. A linker of the user's own choosing, such as mold, may not.
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let has_own_linker = !setting("RUSTC_LINKER").is_empty()
        || ["fuse-ld", "ld-path", "linker"].iter().any(|flag| flags.contains(flag));
    if setting("PROFILE") == "release"
        && setting("CARGO_CFG_TARGET_OS") == "linux"
        && !has_own_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/hot.ld", setting("CARGO_MANIFEST_DIR"));
    }
}
