//! The platforms of a release, and what each packaging system calls them.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

pub(super) struct Platform {
    /// The system and the processor in Rust's words, which the tarball's name has.
    pub(super) rust: (&'static str, &'static str),
    /// The same in npm's.
    pub(super) npm: (&'static str, &'static str),
    /// The wheel's tags. A Linux binary is static, so it suits any C library.
    pub(super) wheel: &'static [&'static str],
}

pub(super) const PLATFORMS: [Platform; 4] = [
    Platform {
        rust: ("linux", "x86_64"),
        npm: ("linux", "x64"),
        wheel: &["manylinux_2_17_x86_64", "musllinux_1_1_x86_64"],
    },
    Platform {
        rust: ("linux", "aarch64"),
        npm: ("linux", "arm64"),
        wheel: &["manylinux_2_17_aarch64", "musllinux_1_1_aarch64"],
    },
    Platform { rust: ("macos", "x86_64"), npm: ("darwin", "x64"), wheel: &["macosx_10_12_x86_64"] },
    Platform {
        rust: ("macos", "aarch64"),
        npm: ("darwin", "arm64"),
        wheel: &["macosx_11_0_arm64"],
    },
];

impl Platform {
    pub(super) fn here() -> Result<&'static Self> {
        let found = PLATFORMS.iter().find(|platform| platform.rust == (OS, ARCH));
        found.with_context(|| format!("no release is made for {OS} on {ARCH}"))
    }
}
