//! Our part of a host's settings: the hooks, and whatever its installer adds beside them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use shepherd_hosts::{Hook, host};
use shepherd_policy::Harness;

use crate::install::files;
use crate::install::hosts::installer;
use crate::install::record::Addition;
use crate::install::settings::{Handler, Settings};
use crate::install::site::Site;

/// The wiring of one host that has a settings file.
pub(crate) struct Wiring<'a> {
    pub(crate) site: &'a Site,
    pub(crate) harness: Harness,
    /// The settings file, relative to a work tree.
    pub(crate) name: &'static str,
}

impl Wiring<'_> {
    /// The file that the host reads when it is started in this work tree.
    pub(crate) fn path(&self) -> PathBuf {
        let Site { main, tree, .. } = self.site;
        if installer(self.harness).reads_main_settings() { main } else { tree }.join(self.name)
    }

    /// That file, and the main work tree's if it is another.
    pub(crate) fn paths(&self) -> BTreeSet<PathBuf> {
        [self.path(), self.site.main.join(self.name)].into()
    }

    /// Whether the file has any hook of ours or, if it does not parse, seems to.
    pub(crate) fn is_present(&self) -> bool {
        let Ok(Some(text)) = files::read(&self.path()) else { return false };
        match Settings::parse(&self.path(), Some(&text)) {
            Ok(settings) => !self.installed(&settings).is_empty(),
            Err(_) => text.contains("shepherd") && text.contains("--harness"),
        }
    }

    pub(crate) fn is_outdated(&self) -> Result<bool> {
        let current = files::read(&self.path())?;
        Ok(Some(self.add(current.as_deref())?) != current)
    }

    /// The handlers that run Shepherd, wherever its binary was at the time.
    pub(crate) fn installed(&self, settings: &Settings) -> Vec<Handler> {
        let ours = |handler: &Handler| match command_line(&handler.value).split_first() {
            Some((program, arguments)) => {
                self.is_shepherd(program) && arguments == host(self.harness).hook_arguments()
            }
            None => false,
        };
        settings.handlers().into_iter().filter(ours).collect()
    }

    /// Whether a program that is given Shepherd's arguments is Shepherd. If it no longer exists, it
    /// is taken for a renamed copy that has been removed.
    pub(crate) fn is_shepherd(&self, program: &str) -> bool {
        let path = Path::new(program);
        program == self.site.binary
            || path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("shepherd"))
            || (path.is_absolute() && !path.exists())
    }
}

impl Addition for Wiring<'_> {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let settings = Settings::parse(&self.path(), text)?;
        let wanted = (host(self.harness).hooks)(&self.site.binary);
        put_hooks(&settings, self.installed(&settings), wanted)?;
        installer(self.harness).add_settings(self, &settings);
        Ok(settings.text())
    }

    fn subtract(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        let settings = Settings::parse(&self.path(), Some(text))?;
        let before = Settings::parse(&self.path(), original)?;
        let untouched = settings.text();
        self.installed(&settings).into_iter().for_each(Handler::remove);
        installer(self.harness).subtract_settings(self, &settings, original.map(|_| &before));
        if settings.text() == untouched {
            return Ok(Some(text.to_owned()));
        }
        settings.drop_empty_tables(&before);
        Ok((original.is_some() || !settings.is_empty()).then(|| settings.text()))
    }
}

/// Makes the `installed` handlers into the hooks that are `missing`, and adds the rest of those.
pub(crate) fn put_hooks(
    settings: &Settings,
    installed: Vec<Handler>,
    mut missing: Vec<Hook>,
) -> Result<()> {
    // A hook is updated where it stands, because a host may tie the user's trust to its position.
    for handler in installed {
        match missing
            .iter()
            .position(|hook| handler.serves(hook))
            .map(|index| missing.remove(index))
        {
            Some(hook) if hook.handler == handler.value => {}
            Some(hook) => handler.replace(&hook.handler),
            None => handler.remove(),
        }
    }
    for hook in missing {
        settings.append_group(hook.event, &hook.group())?;
    }
    Ok(())
}

impl Handler {
    /// Whether this handler is called for the same events and tools as `hook`.
    pub(crate) fn serves(&self, hook: &Hook) -> bool {
        self.event == hook.event && self.matcher.as_deref() == hook.matcher
    }
}

/// The program and arguments of a handler, in either of its forms.
pub(crate) fn command_line(handler: &Value) -> Vec<String> {
    let command = ["command", "exec"].into_iter().find_map(|key| handler.get(key)?.as_str());
    let Some(command) = command else { return Vec::new() };
    match handler.get("args").and_then(Value::as_array) {
        Some(arguments) => {
            let arguments = arguments.iter().filter_map(Value::as_str);
            [command].into_iter().chain(arguments).map(str::to_owned).collect()
        }
        None => shlex::split(command).unwrap_or_default(),
    }
}
