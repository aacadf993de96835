//! Tries the fence on a command that does nothing.

use std::io;
use std::path::Path;

use super::{Journal, Journals, Judge, Question, Reason, Standing, run};
use crate::process::{Launch, RunError};

/// Whether a command could be fenced here. It leaves nothing behind.
pub fn probe() -> Result<(), RunError> {
    let launch = Launch {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), ":".into()],
        dir: "/".into(),
        ..Launch::default()
    };
    let journal = Journals::at(std::env::temp_dir()).create(&())?;
    let ran = run(&launch.dir, &journal, &mut Nothing, &launch);
    journal.remove()?;
    ran.map(drop)
}

/// Allows no write.
struct Nothing;

impl Judge for Nothing {
    fn standing(&mut self, _: &Question) -> Standing {
        Standing::Closed
    }

    fn is_free_throughout(&mut self, _: &Path) -> bool {
        false
    }

    fn explain(&mut self, _: &Question) -> Reason {
        Reason::default()
    }

    fn admit_unreadable(&mut self, _: &Journal) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn close(&mut self, _: &Journal) {}

    fn conclude(&mut self, journal: Journal) {
        let _ = journal.remove();
    }
}
