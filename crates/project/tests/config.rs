//! Config files, as people type and save them.
#![cfg(test)]

use std::fs;

use shepherd_policy::{RepoPath, Role};
use shepherd_project::{Config, Mode, Project};

const SETTINGS: &str = "# Ours.\n[guard]\nprotect = [\"*.pem\", \"/keys/\"]\n\
    \n[shell]\nmode = \"staged\"\nheld_days = 3\n";

/// The config with these committed and local files, or its error from the file's name on.
fn load(committed: impl AsRef<[u8]>, local: &str) -> Result<Config, String> {
    let dir = tempfile::tempdir().unwrap();
    for folder in [".git", ".shepherd"] {
        fs::create_dir(dir.path().join(folder)).unwrap();
    }
    let project = Project::at(dir.path()).unwrap();
    let [committed_file, local_file] = project.config_files();
    fs::write(committed_file, committed).unwrap();
    fs::write(local_file, local).unwrap();
    let folder = format!("{}/.shepherd/", dir.path().display());
    project.config().cloned().map_err(|error| error.to_string().replace(&folder, ""))
}

fn protects(config: &Config, path: &str) -> bool {
    config.guard.protect.contains(&RepoPath::new(path).unwrap())
}

#[test]
fn an_empty_file_gives_the_defaults() {
    for text in ["", "\u{feff}", "\u{feff}# Nothing yet.\r\n\r\n", "[guard]\n[shell]\n"] {
        let config = load(text, text).unwrap();
        assert_eq!((config.shell.mode, config.shell.held_days), (None, 7));
        assert!(protects(&config, "api/.env.local") && config.guard.open_flock);
    }
}

#[test]
fn every_way_of_saving_it_reads_the_same() {
    for text in [
        SETTINGS.to_owned(),
        format!("\u{feff}{SETTINGS}"),
        SETTINGS.replace('\n', "\r\n"),
        SETTINGS.replace('\n', "  # é\n\t").replace('"', "'"),
        SETTINGS.trim_end().replace(" = ", "="),
        "shell = { mode = 'staged', held_days = 3 }\nguard.protect = [\n'*.pem',\n'./keys',\n]"
            .into(),
    ] {
        let config = load(&text, "").unwrap();
        assert_eq!((config.shell.mode, config.shell.held_days), (Some(Mode::Staged), 3), "{text}");
        let protected =
            ["a/b.pem", "keys/k", "a/keys/k", ".env"].map(|path| protects(&config, path));
        assert_eq!(protected, [true, true, false, false], "{text}");
    }
}

#[test]
fn the_local_file_replaces_single_keys() {
    let committed =
        format!("{SETTINGS}[guard.deny_tools]\ncritic = ['mcp__*']\ncoder = ['Web*']\n");
    let config = load(committed, "shell.mode = 'audited'\nguard.deny_tools.coder = []\n").unwrap();
    assert_eq!((config.shell.mode, config.shell.held_days), (Some(Mode::Audited), 3));
    assert!(protects(&config, "a.pem") && config.guard.denies_tool(Role::Critic, "mcp__a__b"));
    assert!(!config.guard.denies_tool(Role::Coder, "WebFetch"));
}

#[test]
fn a_mistake_is_given_with_its_file_its_line_and_what_would_do() {
    for (text, line, help) in [
        ("[gaurd]\n", 1, "`guard`"),
        ("\u{feff}# é\r\n[shell]\r\nheld-days = 3\r\n", 3, "`held_days`"),
        ("mode = 'staged'\n", 1, "`shell`"),
        ("[shell]\nmode = 'Staged'\n", 2, "`staged`"),
        ("[shell]\nmode = staged\n", 2, "quoted"),
        ("[shell]\nmode = “staged”\n", 2, "quoted"),
        ("[shell]\nmode: staged\n", 2, "`=`"),
        ("[shell]\n[log]\n[shell]\n", 3, "duplicate"),
        ("[log]\nkeep_days = -1\n", 2, "-1"),
        ("[guard]\nprotect = '.env'\n", 2, "sequence"),
        ("[guard]\nprotect = ['../keys']\n", 2, "from the root"),
        ("[guard]\nprotect = ['']\n", 2, "is empty"),
        ("[guard.deny_tools]\nreviewer = []\n", 2, "`critic`"),
        ("[models]\ncoder = 'opus'\n", 2, "`standard`"),
        ("# Saved with bare returns.\r[shell]\rmode = 'staged'\r", 1, "carriage return"),
    ] {
        for (file, result) in
            [("shepherd.toml", load(text, "")), ("shepherd.local.toml", load(SETTINGS, text))]
        {
            let error = result.map(drop).expect_err(text);
            assert!(error.starts_with(&format!("{file}:{line}: ")), "{error}");
            assert!(error.contains(help) && error.contains("correct or remove `"), "{error}");
        }
    }
}

#[test]
fn another_encoding_is_named() {
    let utf16: Vec<u8> = "\u{feff}[shell]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(&utf16[..], 1), (b"[shell]\n# caf\xe9\n", 2)] {
        let expected =
            format!("shepherd.toml:{line}: this is not UTF-8; save the file in that encoding");
        assert_eq!(load(bytes, "").unwrap_err(), expected);
    }
}
