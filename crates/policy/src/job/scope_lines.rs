//! Which of a prompt's `Scope:` lines count. The word is English too, and may be nothing more.

use super::JobError;
use super::words::is_plainly_a_path;

/// What is known of whom a prompt is for.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Whether the agent is a role that cannot start without a job. Its `Scope:` line is surely
    /// meant for Shepherd, so an unclear one is an error. Any other agent's is ignored.
    pub needs_job: bool,
    /// Whether a path is in the work tree.
    pub exists: &'a dyn Fn(&str) -> bool,
}

/// Text that looks like a scope, and was not taken for one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unread {
    /// The start of its line.
    pub line: String,
    /// Why not, as a clause.
    pub why: String,
}

impl Unread {
    /// `line` is cut to fit a message.
    pub fn new(line: &str, why: impl ToString) -> Self {
        Self { line: line.trim().chars().take(100).collect(), why: why.to_string() }
    }
}

/// The `Scope:` lines of one pass over a prompt.
#[derive(Default)]
pub(super) struct ScopeLines {
    pub(super) scope: Option<Vec<String>>,
    /// The first line that did not count.
    pub(super) unread: Option<Unread>,
    /// Two lines have disagreed, so that none counts.
    is_spoilt: bool,
}

impl ScopeLines {
    /// Takes in one line, whose `entries` are none if it is prose.
    pub(super) fn add(
        &mut self,
        reader: Reader<'_>,
        line: &str,
        is_fenced: bool,
        entries: Result<Option<Vec<String>>, JobError>,
    ) -> Result<(), JobError> {
        // In quoted code, such as `scope: profile`, a word is no path even if a folder has its name.
        let exists = |path: &str| !is_fenced && (reader.exists)(path);
        let is_trusted = reader.needs_job && !is_fenced;
        let counts = |entry: &String| is_trusted || is_plainly_a_path(entry, &exists);
        let error = match entries {
            Ok(Some(entries)) if entries.iter().all(counts) => match &self.scope {
                Some(earlier) if *earlier != entries => JobError::Repeated("Scope"),
                _ => {
                    self.scope = Some(entries).filter(|_| !self.is_spoilt);
                    return Ok(());
                }
            },
            Ok(_) => {
                self.skip(line, "it is not plainly a list of paths");
                return Ok(());
            }
            Err(error) => error,
        };
        if reader.needs_job {
            return Err(error);
        }
        if error == JobError::Repeated("Scope") {
            *self = Self { is_spoilt: true, ..Self::default() };
        }
        self.skip(line, error);
        Ok(())
    }

    pub(super) fn skip(&mut self, line: &str, why: impl ToString) {
        self.unread.get_or_insert_with(|| Unread::new(line, why));
    }
}
