//! The shell reader gives a consistent reading of any text, and finds nothing in it once quoted.
#![no_main]

use shepherd_shell::{GitEffect, MAX_BYTES, read};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reading = read(text);
    if reading.read_only {
        assert!(reading.git <= GitEffect::Read && reading.problem.is_none());
        assert!(reading.commands.iter().all(|command| command.read_only && command.plain));
    }

    let quoted = format!("echo '{}'", text.replace('\'', r"'\''"));
    if quoted.len() <= MAX_BYTES && !text.contains('\0') {
        let mention = read(&quoted);
        assert_eq!((mention.git, mention.read_only), (GitEffect::None, true));
        assert_eq!(mention.commands[0].words[1].as_deref(), Some(text));
    }
});
