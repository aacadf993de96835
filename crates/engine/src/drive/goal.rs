//! What is to be driven: a change that has its plan, or a wish.

use anyhow::{Result, ensure};
use itertools::Itertools;
use shepherd_policy::Refusable;
use shepherd_project::Project;
use shepherd_project::ledger::{Lead, RunState};

use crate::jobs::plans;
use crate::runs::Run;

const MAX_WISH_BYTES: usize = 64 << 10;
/// How many of a wish's words name its run, and how long each may be.
const NAME_WORDS: usize = 5;
const WORD_BYTES: usize = 18;

/// The run that a command line means. The same line always means the same run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Goal {
    /// The name of the run and of its change.
    pub name: String,
    /// What the user wants, if the run began with that and not with a plan.
    pub(super) wish: Option<String>,
}

impl Goal {
    /// With neither a change nor a wish, it is the run that is open. It changes nothing.
    pub fn find(project: &Project, change: Option<&str>, wish: Option<&str>) -> Result<Self> {
        let wish = wish.map(str::trim);
        ensure!(wish != Some(""), "the wish is empty; say what you want, as in \"Add CSV export\"");
        ensure!(
            wish.is_none_or(|wish| wish.len() <= MAX_WISH_BYTES),
            "the wish is over 64 KiB; put the detail in a file, and name that in the wish"
        );
        let name = match (change, wish, Run::here(project)?) {
            (Some(change), ..) => change.to_owned(),
            (None, Some(wish), _) => name_for(project, wish)?,
            (None, None, Some(run)) => run.name().to_owned(),
            _ => anyhow::bail!("no run is open; name a change, or give a wish with --wish"),
        };
        Run::require_name(project, &name)?;
        let (stored, has_plan) = (stored_wish(project, &name)?, plans::find(project, &name)?);
        ensure!(
            wish.is_none() || has_plan.is_none() || stored.as_deref() == wish,
            "`{name}` already has a plan; leave out --wish to drive that, or use another name"
        );
        let wish = wish.map(str::to_owned).or(stored);
        if wish.is_none() && project.ledger()?.run(&name)?.is_none() {
            plans::locate(project, &name)?;
        }
        Ok(Self { name, wish })
    }

    /// Whether its run is closed, and the plan has gained no task since.
    pub fn is_reached(&self, project: &Project) -> Result<bool> {
        let Some((head, body)) = project.ledger()?.run(&self.name)? else { return Ok(false) };
        Ok(head.state == RunState::Closed
            && Run::new(project, head, body)?.plan()?.items.iter().all(|item| item.ticked))
    }

    /// Opens the run, or takes it over, as the user's own and with no conductors.
    pub(super) fn open(&self, project: &Project) -> Refusable<()> {
        if let Some(wish) = &self.wish {
            project.ledger()?.set_kv(&key(&self.name), wish)?;
        }
        let mut run = Run::open(project, &self.name, Some(Lead::Root))?;
        run.remove_landed();
        Ok(run.update(|head, _| head.session = None)?)
    }
}

fn key(run: &str) -> String {
    format!("wish/{run}")
}

fn stored_wish(project: &Project, run: &str) -> Result<Option<String>> {
    Ok(project.ledger()?.kv(&key(run))?)
}

/// The first name from the wish's words that is this wish's already, or is free.
fn name_for(project: &Project, wish: &str) -> Result<String> {
    let (stem, mut number) = (stem_of(wish), 1);
    loop {
        let name = if number == 1 { stem.clone() } else { format!("{stem}-{number}") };
        let is_taken = match stored_wish(project, &name)? {
            Some(stored) => stored != wish,
            None => {
                project.ledger()?.run(&name)?.is_some() || plans::find(project, &name)?.is_some()
            }
        };
        if !is_taken {
            return Ok(name);
        }
        number += 1;
    }
}

fn stem_of(wish: &str) -> String {
    let lower = wish.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words = words.take(NAME_WORDS).map(|it| &it[..it.floor_char_boundary(WORD_BYTES)]);
    Some(words.join("-")).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "wish".to_owned())
}

#[cfg(test)]
mod tests {
    use super::stem_of;

    #[test]
    fn a_wish_is_named_by_its_first_words() {
        for (wish, name) in [
            ("Add CSV export", "add-csv-export"),
            ("  --Fix `../a.rs`, then; test it all", "fix-a-rs-then-test"),
            ("?!", "wish"),
            ("ブックマークをエクスポートする", "ブックマーク"),
        ] {
            assert_eq!(stem_of(wish), name);
        }
    }
}
