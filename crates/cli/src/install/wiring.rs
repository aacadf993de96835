//! Our part of a host's settings: the hooks and, for Claude, the shell prefix.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use shepherd_hosts::content::{Hook, hook_arguments, hooks};
use shepherd_hosts::{PROJECT_VARIABLE as PROJECT, program_in, setting_for};
use shepherd_policy::Harness;

use crate::install::files;
use crate::install::record::Addition;
use crate::install::settings::{Handler, Settings};
use crate::install::site::Site;

const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const NEXT: &str = "SHEPHERD_SHELL_NEXT";
/// Repeats [`NEXT`] when that came from another settings file, so that it follows that file.
const INHERITED: &str = "SHEPHERD_SHELL_INHERITED";

/// The wiring of one host that has a settings file.
pub(crate) struct Wiring<'a> {
    site: &'a Site,
    harness: Harness,
    /// The settings file, relative to the main work tree.
    pub(crate) name: &'static str,
}

impl<'a> Wiring<'a> {
    pub(crate) fn of(site: &'a Site, harness: Harness) -> Option<Self> {
        let name = match harness {
            Harness::Claude => ".claude/settings.local.json",
            Harness::Codex => ".codex/hooks.json",
            Harness::Pi => return None,
        };
        Some(Self { site, harness, name })
    }

    /// Both hosts read this file from the main work tree, even in a linked one.
    pub(crate) fn path(&self) -> PathBuf {
        self.site.main.join(self.name)
    }

    /// Whether the file has any hook of ours or, if it does not parse, seems to.
    pub(crate) fn is_present(&self) -> bool {
        let Ok(Some(text)) = files::read(&self.path()) else { return false };
        match Settings::parse(&self.path(), Some(&text)) {
            Ok(settings) => !self.installed(&settings).is_empty(),
            Err(_) => text.contains("shepherd") && text.contains("--harness"),
        }
    }

    /// The handlers that run Shepherd, wherever its binary was at the time.
    pub(crate) fn installed(&self, settings: &Settings) -> Vec<Handler> {
        let ours = |handler: &Handler| match command_line(&handler.value).split_first() {
            Some((program, arguments)) => {
                self.is_shepherd(program) && arguments == hook_arguments(self.harness)
            }
            None => false,
        };
        settings.handlers().into_iter().filter(ours).collect()
    }

    /// Of a program that is called as ours is. One that has gone was ours, under any name.
    fn is_shepherd(&self, program: &str) -> bool {
        let path = Path::new(program);
        program == self.site.binary
            || path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("shepherd"))
            || (path.is_absolute() && !path.exists())
    }

    fn is_our_prefix(&self, prefix: &str) -> bool {
        program_in(prefix).is_some_and(|program| self.is_shepherd(&program))
    }

    /// The prefix that Claude's other settings files name.
    fn shared_prefix(&self) -> Option<String> {
        let files = self.site.claude_shared_settings().into_iter();
        files
            .filter_map(|path| Settings::read(&path).ok()?.env(PREFIX))
            .find(|prefix| !self.is_our_prefix(prefix))
    }

    /// The prefix that Claude would use if our settings file named none.
    fn inherited_prefix(&self) -> Option<String> {
        let exported = || std::env::var(PREFIX).ok().filter(|prefix| !self.is_our_prefix(prefix));
        self.shared_prefix().or_else(exported)
    }

    /// The user's prefix in our settings file.
    fn own_prefix(&self, settings: &Settings) -> Option<String> {
        let kept =
            || settings.env(NEXT).filter(|next| settings.env(INHERITED).as_ref() != Some(next));
        settings.env(PREFIX).filter(|prefix| !self.is_our_prefix(prefix)).or_else(kept)
    }

    /// The prefix that ours should run.
    pub(crate) fn next_prefix(&self, settings: &Settings) -> Option<String> {
        let next = self.own_prefix(settings).or_else(|| self.inherited_prefix());
        next.filter(|next| !next.is_empty())
    }

    fn add_prefix(&self, settings: &Settings) {
        let next = self.next_prefix(settings);
        let is_shared = self.own_prefix(settings).is_none() && self.shared_prefix().is_some();
        settings.set_env(PREFIX, &setting_for(&self.site.binary));
        settings.set_env(PROJECT, &self.site.main.to_string_lossy());
        for (name, value) in
            [(NEXT, next.as_ref()), (INHERITED, next.as_ref().filter(|_| is_shared))]
        {
            match value {
                Some(value) => settings.set_env(name, value),
                None => settings.remove_env(name),
            }
        }
    }

    /// `original` is `None` when we no longer know what the file held.
    fn subtract_prefix(&self, settings: &Settings, original: Option<&Settings>) {
        let Some(prefix) = settings.env(PREFIX) else { return remove_ours(settings) };
        if self.is_our_prefix(&prefix) {
            let own = match original {
                Some(original) => original.env(PREFIX),
                None => self
                    .own_prefix(settings)
                    .filter(|own| Some(own) != self.inherited_prefix().as_ref()),
            };
            match own {
                Some(own) => settings.set_env(PREFIX, &own),
                None => settings.remove_env(PREFIX),
            }
        }
        remove_ours(settings);
    }
}

fn remove_ours(settings: &Settings) {
    [PROJECT, NEXT, INHERITED].into_iter().for_each(|name| settings.remove_env(name));
}

impl Addition for Wiring<'_> {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let settings = Settings::parse(&self.path(), text)?;
        let mut missing = hooks(self.harness, &self.site.binary);
        // A hook is updated where it stands, because Codex ties each trust to a position.
        for handler in self.installed(&settings) {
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
        if self.harness == Harness::Claude {
            self.add_prefix(&settings);
        }
        Ok(settings.text())
    }

    fn subtract(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        let settings = Settings::parse(&self.path(), Some(text))?;
        let before = Settings::parse(&self.path(), original)?;
        let untouched = settings.text();
        self.installed(&settings).into_iter().for_each(Handler::remove);
        if self.harness == Harness::Claude {
            self.subtract_prefix(&settings, original.map(|_| &before));
        }
        if settings.text() == untouched {
            return Ok(Some(text.to_owned()));
        }
        settings.drop_empty_tables(&before);
        Ok((original.is_some() || !settings.is_empty()).then(|| settings.text()))
    }
}

impl Handler {
    /// Whether this handler is called for the same events and tools as `hook`.
    pub(crate) fn serves(&self, hook: &Hook) -> bool {
        self.event == hook.event && self.matcher.as_deref() == hook.matcher
    }
}

/// The program and arguments of a handler, in either of its forms.
pub(crate) fn command_line(handler: &Value) -> Vec<String> {
    let Some(command) = handler.get("command").and_then(Value::as_str) else { return Vec::new() };
    match handler.get("args").and_then(Value::as_array) {
        Some(arguments) => {
            let arguments = arguments.iter().filter_map(Value::as_str);
            [command].into_iter().chain(arguments).map(str::to_owned).collect()
        }
        None => shlex::split(command).unwrap_or_default(),
    }
}
