//! Wiring that holds no path of this machine, and is committed, so that every checkout is guarded.

use std::path::PathBuf;

use anyhow::Result;
use shepherd_hosts::{SHARED_VARIABLE, host};

use crate::install::files;
use crate::install::record::Addition;
use crate::install::settings::{Handler, Settings};
use crate::install::site::Site;
use crate::install::wiring::{Wiring, put_hooks};

/// One host's shared wiring.
pub(crate) struct Shared<'a> {
    /// The file that holds it, relative to the main work tree.
    pub(crate) name: &'static str,
    pub(crate) path: PathBuf,
    pub(crate) addition: Box<dyn Addition + 'a>,
}

impl<'a> Shared<'a> {
    /// `addition` must set [`SHARED_VARIABLE`] for the hook, which is also how it is recognised.
    pub(crate) fn new(site: &Site, name: &'static str, addition: impl Addition + 'a) -> Self {
        Self { name, path: site.main.join(name), addition: Box::new(addition) }
    }

    /// The host's own hooks, in the `hooks` table of the file that `table` names.
    pub(crate) fn hooks(table: Wiring<'a>) -> Self {
        Self::new(table.site, table.name, SharedHooks(table))
    }

    pub(crate) fn is_present(&self) -> bool {
        matches!(files::read(&self.path), Ok(Some(text)) if text.contains(SHARED_VARIABLE))
    }

    /// Whether `init --shared` would change the file.
    pub(crate) fn is_outdated(&self) -> Result<bool> {
        let current = files::read(&self.path)?;
        Ok(Some(self.addition.add(current.as_deref())?) != current)
    }
}

/// The handlers in a `hooks` table that run Shepherd, in the shared form or the personal one.
pub(crate) fn all_handlers(table: &Wiring, settings: &Settings) -> Vec<Handler> {
    let arguments = host(table.harness).hook_arguments().join(" ");
    let is_ours = |handler: &Handler| {
        let command = handler.value["command"].as_str().unwrap_or_default();
        command.contains(SHARED_VARIABLE) && command.contains(&arguments)
    };
    settings.handlers().into_iter().filter(is_ours).chain(table.installed(settings)).collect()
}

/// Shared hooks take the place of any personal ones in the same file, so that no hook runs twice.
struct SharedHooks<'a>(Wiring<'a>);

impl Addition for SharedHooks<'_> {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let settings = Settings::parse(&self.0.path(), text)?;
        put_hooks(
            &settings,
            all_handlers(&self.0, &settings),
            host(self.0.harness).shared_hooks(),
        )?;
        Ok(settings.text())
    }

    fn subtract(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        let settings = Settings::parse(&self.0.path(), Some(text))?;
        let ours = all_handlers(&self.0, &settings);
        if ours.is_empty() {
            return Ok(Some(text.to_owned()));
        }
        ours.into_iter().for_each(Handler::remove);
        settings.drop_empty_tables(&Settings::parse(&self.0.path(), original)?);
        Ok((original.is_some() || !settings.is_empty()).then(|| settings.text()))
    }
}
