//! The builtins that change the shell's own state.

use super::Walk;
use crate::arg::{Arg, moved};
use crate::limits::Result;
use crate::options::Options;
use crate::programs::is_harmless_shell_option;
use crate::variables::{Class, harmless_in_environment, harmless_in_shell};

impl Walk<'_> {
    /// `None` if `name` is no such builtin, and otherwise whether it leaves later commands' meaning
    /// unchanged.
    pub(super) fn builtin(&mut self, name: &str, args: &[Arg]) -> Result<Option<bool>> {
        Ok(Some(match name {
            "export" => self.declare(args, true),
            "local" | "declare" | "typeset" | "readonly" => self.declare(args, false),
            "read" => self.read(args),
            "mapfile" | "readarray" | "unset" => {
                let options = Options::parse(args, "");
                options.only(&[if name == "unset" { "-v" } else { "-t" }])
                    && self.fill(&options.operands)
            }
            "set" => args.iter().take_while(|arg| !arg.is("--")).all(is_harmless_shell_option),
            "shopt" => args.iter().all(|arg| {
                arg.is_one_of(
                    "-s -u -q -p nullglob dotglob globstar nocaseglob nocasematch failglob",
                )
            }),
            "alias" => {
                let defined = args.iter().filter_map(|arg| arg.prefix().split_once('='));
                self.aliases.extend(defined.map(|(name, _)| name.to_owned()));
                args.iter().all(|arg| arg.exact().is_some_and(|text| !text.contains('=')))
            }
            "trap" => {
                if let (_, [action, _, ..]) = Options::leading(args, "")
                    && !action.is("-")
                {
                    self.apart(|walk| {
                        walk.dir = None;
                        walk.script(&[], action, true)
                    })?;
                }
                args.is_empty()
            }
            "hash" | "enable" | "let" | "getopts" => false,
            _ => return Ok(None),
        }))
    }

    pub(super) fn change_folder(&mut self, name: &str, args: &[Arg]) {
        if !matches!(name, "cd" | "pushd" | "popd") {
            return;
        }
        let (options, operands) = Options::leading(args, "");
        let dir = match operands {
            [to] if name != "popd"
                && options.only(&["-L -P"])
                && !to.text.starts_with(['-', '+']) =>
            {
                moved(&self.dir, to, !options.has("-P"))
            }
            _ => None,
        };
        self.move_to(dir);
    }

    fn declare(&mut self, args: &[Arg], exports: bool) -> bool {
        let (options, operands) = Options::leading(args, "");
        options.only(&["-p -r"])
            && operands.iter().all(|arg| {
                let Some((name, value)) = arg.assignment() else {
                    return !exports && arg.exact().is_some_and(harmless_in_shell);
                };
                self.variables.assign(name, Class::of(&value));
                // `declare` reads a value in parentheses as an array's elements, and expands them.
                let inert = value.exact().is_some_and(|text| !text.starts_with('('));
                inert
                    && (harmless_in_environment(name, &value)
                        || !exports && harmless_in_shell(name))
            })
    }

    fn read(&mut self, args: &[Arg]) -> bool {
        const VALUED: &str = "-a -d -n -N -p -t -u";
        let (options, names) = Options::leading(args, VALUED);
        let names: Vec<&Arg> = options.values("-a").chain(names).collect();
        options.only(&[VALUED, "-r -s"]) && self.fill(&names)
    }

    /// Gives unknown text to the variables in `names`.
    fn fill(&mut self, names: &[&Arg]) -> bool {
        names.iter().all(|name| {
            self.variables.assign(&name.text, Class::Text);
            name.exact().is_some_and(|name| name == "_" || harmless_in_shell(name))
        })
    }
}
