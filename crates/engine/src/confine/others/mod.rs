//! What others did while an audited command ran, and which changes that accounts for.
//!
//! An edit and a confined command log their paths. An unconfined command logs only its text, and
//! accounts for no more than that shows.

mod git;
mod text;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use shepherd_policy::{Actor, RepoPath, Scope};
use shepherd_project::ledger::{Action, Decision, Outcome, Timestamp};
use shepherd_project::{Route, Ticket};

use self::git::GitWrites;
use self::text::Text;
use crate::confine::has_prefix;
use crate::confine::presence::Presence;
use crate::confine::snapshot::{Difference, Move};
use crate::confine::terms::Bounds;

/// The hook logs an edit or a command before the host carries it out.
const LEAD_TIME: Duration = Duration::from_secs(2);
/// A command that the user turns down never spends its ticket.
const LONGEST_COMMAND: Duration = Duration::from_secs(10 * 60);

/// Who made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    This,
    Other,
    /// This command or an unconfined one: nothing tells which.
    Either,
}

/// The start of an audit.
pub(crate) struct Watch<'a> {
    bounds: &'a Bounds<'a>,
    presence: Presence,
    since: Timestamp,
    started: Timestamp,
    under_way: Vec<Ticket>,
}

impl<'a> Watch<'a> {
    pub(crate) fn start(bounds: &'a Bounds<'a>) -> Result<Self> {
        let presence = Presence::announce(bounds)?;
        let (since, started) = (Timestamp::ago(LEAD_TIME), Timestamp::now());
        let under_way = bounds.project.open_tickets(LONGEST_COMMAND);
        Ok(Self { bounds, presence, since, started, under_way })
    }

    pub(crate) fn others(&self) -> Result<Others<'a>> {
        let (bounds, own) = (self.bounds, &self.bounds.terms.actor);
        // A command logs its changes before it withdraws, so in this order none is missed.
        let running = self.presence.others(bounds.root());
        let mut logged = bounds.project.ledger()?.decisions_since(self.since)?;
        // Commands from a terminal all have the same actor, so there another command is another
        // actor.
        logged.retain(|entry| entry.actor != *own || own.session.is_none());
        // Beside a child with a scope, each command behind a shell prefix has a ticket until it ends.
        let is_ticketed = |actor: &Actor| {
            own.agent.is_some() && actor.session.as_ref().is_some_and(|it| has_prefix(it.harness))
        };
        let unconfined = logged.iter().filter(|entry| {
            entry.action == Action::Shell
                && matches!(entry.outcome, Outcome::Allowed | Outcome::Asked)
                && (entry.at >= self.started || !is_ticketed(&entry.actor))
        });
        let under_way = self
            .under_way
            .iter()
            .filter(|ticket| ticket.route == Route::Pass && ticket.actor != *own);
        let mut commands: Vec<_> = unconfined.map(|entry| (&entry.tree, &entry.subject)).collect();
        for command in under_way.map(|ticket| (&ticket.tree, &ticket.command)) {
            if !commands.contains(&command) {
                commands.push(command);
            }
        }
        let texts: Vec<_> = commands.iter().map(|(tree, text)| Text::read(tree, text)).collect();
        let git = GitWrites::among(bounds.project, &texts);
        logged.retain(|entry| match (entry.action, entry.outcome) {
            (Action::Edit, Outcome::Allowed) => true,
            (Action::Change, Outcome::Landed) => entry.at >= self.started,
            _ => false,
        });
        let own = Text::read(bounds.root(), &bounds.terms.text);
        Ok(Others { root: bounds.root(), running, writes: logged, texts, git, own })
    }
}

/// What others were doing while the command ran.
pub(crate) struct Others<'a> {
    root: &'a Path,
    /// The scopes of the audited commands that are still running in this tree.
    running: Vec<Scope>,
    writes: Vec<Decision>,
    /// The unconfined commands.
    texts: Vec<Text>,
    git: GitWrites<'a>,
    own: Text,
}

impl Others<'_> {
    pub(crate) fn author_of(&self, difference: &Difference) -> Author {
        let path = self.root.join(&difference.path);
        let is_claimed = RepoPath::new(&difference.path)
            .is_ok_and(|path| self.running.iter().any(|scope| scope.contains(&path)));
        if is_claimed
            || self.writes.iter().any(|entry| entry.tree.join(&entry.subject) == path)
            || self.git.wrote(&path, difference)
        {
            return Author::Other;
        }
        let is_named = self.texts.iter().any(|text| text.names(&path));
        match (is_named, self.own.names(&path)) {
            (true, false) => Author::Other,
            (true, true) => Author::Either,
            (false, false) if self.texts.iter().any(|text| text.may_write(&path)) => Author::Either,
            (false, _) => Author::This,
        }
    }

    /// `heads` are what this tree had checked out, before and after.
    pub(crate) fn moved(&self, moved: &Move, heads: [Option<&str>; 2]) -> bool {
        self.git.moved(moved, heads)
    }
}
