//! The programs that a check starts, and whose code they would load.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shepherd_project::{Project, program_in, resolve};

use crate::confine::lane_variables;

/// What `command` starts or sources. A path is given from the folder that the command starts in,
/// and with a slash; any other is a name to look up.
pub(crate) fn programs(command: &str) -> Vec<String> {
    let program = |call: shepherd_shell::Command| {
        let name = match &call.words[..] {
            [Some(verb), file, ..] if verb == "." || verb == "source" => file.as_ref(),
            words => words.first()?.as_ref(),
        }?;
        if !name.contains('/') {
            return Some(name.clone());
        }
        Some(Path::new(&call.dir?).join(name).to_string_lossy().into_owned())
    };
    shepherd_shell::read(command).commands.into_iter().filter_map(program).collect()
}

/// The `PATH` of a check in `tree`.
pub(crate) fn search_path(tree: &Project) -> OsString {
    let own = lane_variables(tree).into_iter().find(|(name, _)| name == "PATH");
    own.map(|(_, path)| path).or_else(|| env::var_os("PATH")).unwrap_or_default()
}

/// A Python environment that `commands` would use in `tree`, and that loads code from the work tree
/// at `main`, as it does after `pip install -e` there.
pub(crate) fn editable_install(
    tree: &Project,
    main: &Path,
    commands: &[String],
) -> Option<PathBuf> {
    let path = search_path(tree);
    let locate = |name: String| match name.contains('/') {
        true => Some(tree.root().join(name)),
        false => program_in(&path, &name),
    };
    let files = commands.iter().flat_map(|command| programs(command)).filter_map(locate);
    // A script may be a link into its environment, while `python` is a link out of it.
    let files = files.flat_map(|file| [resolve(&file), file]);
    let mut environments = files.filter_map(|file| Some(file.parent()?.parent()?.to_owned()));
    let is_in_main = |word: &str| {
        let path = Path::new(word);
        path.starts_with(main) && (tree.root() == main || !path.starts_with(tree.root()))
    };
    let is_pointer = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".pth") || name.ends_with(".egg-link") || name.contains("_editable_")
    };
    environments.find(|environment| {
        let packages = entries(environment.join("lib")).map(|it| it.join("site-packages"));
        let mut texts = packages.flat_map(entries).filter(is_pointer).flat_map(fs::read_to_string);
        texts.any(|text| text.split(['\n', '\'', '"']).any(is_in_main))
    })
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
