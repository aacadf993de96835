//! A scratch tree, its judge, and a one-line account of what a command did to it.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use shepherd_sandbox::fence::{self, Fenced, Journal, Journals, Judge, Question, Reason, Standing};
use shepherd_sandbox::{Kind, Launch, RunError};

/// Each holds its own name's first letter.
const FILES: [&str; 12] = [
    ".env",
    ".git/HEAD",
    "Cargo.lock",
    "claimed/c.txt",
    "ignored/data.db",
    "lib/a.txt",
    "lib/m.txt",
    "lib/sub/s.txt",
    "lib/z.txt",
    "src/a.rs",
    "src/m.rs",
    "target/old",
];

pub(crate) struct Tree {
    _dir: Option<tempfile::TempDir>,
    /// The folder round the tree, in which all is free.
    pub(crate) outside: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) journals: Journals,
}

impl Tree {
    pub(crate) fn new() -> Self {
        let dir = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        let outside = dir.path().canonicalize().unwrap();
        let root = outside.join("tree");
        for file in FILES.map(|file| root.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            let name = file.file_name().unwrap().to_str().unwrap();
            fs::write(&file, format!("{}\n", &name[..1])).unwrap();
        }
        Self { _dir: Some(dir), ..Self::at(outside) }
    }

    /// The tree that another process has made in this folder.
    pub(crate) fn at(outside: PathBuf) -> Self {
        let (root, journals) = (outside.join("tree"), Journals::at(outside.join("journals")));
        Self { _dir: None, outside, root, journals }
    }

    /// Writes a file beside the tree, so that a reader finds all of it or none.
    pub(crate) fn write_whole(&self, name: &str, text: &str) {
        shepherd_sandbox::write_atomically(&self.outside.join(name), text.as_bytes()).unwrap();
    }

    pub(crate) fn read_when_there(&self, name: &str) -> String {
        let path = self.outside.join(name);
        wait_until(|| path.exists());
        fs::read_to_string(path).unwrap()
    }

    pub(crate) fn launch(&self, script: &str) -> Launch {
        Launch {
            program: "bash".into(),
            args: vec!["-c".into(), script.into()],
            dir: self.root.clone(),
            env: vec![("LC_ALL".into(), "C".into())],
            limit: Some(Duration::from_secs(120)),
            capture: Some(4000),
        }
    }

    /// Runs a command, and leaves its journal unswept.
    pub(crate) fn start(
        &self,
        scope: &str,
        launch: &Launch,
    ) -> (Journal, Result<Fenced, RunError>) {
        let journal = self.journals.create(&scope).unwrap();
        let ran = fence::run(&self.root, &journal, &mut Lists { tree: self, scope }, launch);
        (journal, ran)
    }

    /// Runs a script and sweeps. Gives its status, how the tree differs, and what the sweep says;
    /// and then its output.
    pub(crate) fn run(&self, scope: &str, script: &str) -> (String, String) {
        let before = self.contents();
        let (journal, ran) = self.start(scope, &self.launch(script));
        let exit = ran.unwrap().exit;
        let swept = self.sweep(journal);
        let after = self.contents();
        let mut words = vec![exit.code().to_string()];
        words
            .extend(before.keys().filter(|it| !after.contains_key(*it)).map(|it| format!("-{it}")));
        let changed = after.iter().filter(|(path, now)| before.get(*path) != Some(now));
        words.extend(changed.map(|(path, (text, _))| format!("{path}={text}")));
        words.extend(swept);
        (words.join(" "), String::from_utf8_lossy(&exit.tail).into_owned())
    }

    #[track_caller]
    pub(crate) fn expect(&self, scope: &str, script: &str, expected: &str) -> String {
        let (account, output) = self.run(scope, script);
        assert_eq!(account, expected, "[{scope}] {script}\n{output}");
        output
    }

    pub(crate) fn sweep(&self, journal: Journal) -> Vec<String> {
        let scope: String = journal.case().unwrap().unwrap_or_default();
        let lists = Lists { tree: self, scope: &scope };
        let record = journal.read().unwrap();
        let mut is_stray = |trace: &fence::Trace, _| {
            matches!(lists.of(&trace.path), Standing::Unclaimed | Standing::Closed)
        };
        let mut swept = record.sweep(&journal, &mut is_stray).unwrap();
        if !swept.withheld.is_empty() || record.refused.iter().any(|refused| refused.counts) {
            swept.undo_deletions(&journal);
        }
        let name = |path: &Path| path.strip_prefix(&self.root).unwrap().display().to_string();
        let mut words = Vec::new();
        let refused = record.refused.iter().filter(|refused| refused.counts);
        words.extend(refused.map(|refused| format!("refused:{}", name(&refused.path))));
        words.sort();
        for change in &swept.withheld {
            let entry = change.after.as_ref().unwrap();
            let text = (entry.stamp.kind != Kind::Folder).then(|| text(&entry.source));
            words.push(format!("held:{}={}", name(&change.path), text.as_deref().unwrap_or("/")));
        }
        words.extend(swept.put_back.iter().map(|change| format!("back:{}", name(&change.path))));
        for changed in swept.changed.iter().filter(|it| it.basis == fence::Basis::Ignored) {
            let copy = changed.kept.as_deref().map(text);
            words.extend(copy.map(|copy| format!("kept:{}={copy}", name(&changed.path))));
        }
        words.extend(record.unreadable.iter().map(|program| format!("unread:{program}")));
        journal.remove().unwrap();
        words
    }

    /// The text and mode of every entry but the cache's.
    fn contents(&self) -> BTreeMap<String, (String, u32)> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().flatten() {
                let (path, metadata) = (entry.path(), entry.metadata().unwrap());
                let name = path.strip_prefix(&self.root).unwrap().display().to_string();
                if name != "target" {
                    let text = if metadata.is_dir() { "/".to_owned() } else { text(&path) };
                    found.insert(name, (text, metadata.mode()));
                    folders.extend(metadata.is_dir().then_some(path));
                }
            }
        }
        found
    }
}

fn text(path: &Path) -> String {
    match fs::read_link(path) {
        Ok(link) => format!("@{}", link.display()),
        Err(_) if !path.is_file() => "?".to_owned(),
        Err(_) => fs::read_to_string(path).unwrap().trim_end().replace('\n', ","),
    }
}

pub(crate) fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The scope is a list of paths. It ends when the file `over` appears beside the tree.
struct Lists<'a> {
    tree: &'a Tree,
    scope: &'a str,
}

impl Lists<'_> {
    fn of(&self, path: &Path) -> Standing {
        let Ok(path) = path.strip_prefix(&self.tree.root) else { return Standing::Free };
        match path.iter().next().unwrap_or_default().as_encoded_bytes() {
            b".git" => Standing::Sealed,
            _ if path.ends_with(".env") => Standing::Closed,
            b"target" => Standing::Free,
            b"ignored" => Standing::Ignored,
            _ if self.tree.outside.join("over").exists() => Standing::Closed,
            _ if self.scope.split(' ').any(|entry| path.starts_with(entry)) => Standing::InScope,
            b"claimed" => Standing::Claimed,
            _ => Standing::Unclaimed,
        }
    }
}

impl Judge for Lists<'_> {
    fn standing(&mut self, question: &Question) -> Standing {
        if question.path.ends_with("slow") {
            fence::while_receiving(|| std::thread::sleep(Duration::from_secs(1)));
        }
        self.of(question.path)
    }

    fn is_free_throughout(&mut self, folder: &Path) -> bool {
        self.of(folder) == Standing::Free && !self.tree.root.starts_with(folder)
    }

    fn explain(&mut self, question: &Question) -> Reason {
        let name = question.path.strip_prefix(&self.tree.root).unwrap();
        let line = (!name.ends_with("index.lock")).then(|| format!("no: {}", name.display()));
        Reason { line, ..Reason::default() }
    }

    fn admit_unreadable(&mut self, _: &Journal) -> io::Result<()> {
        fs::copy(self.tree.root.join("lib/a.txt"), self.tree.outside.join("snapshot")).map(drop)
    }

    fn close(&mut self, _: &Journal) {}

    fn conclude(&mut self, journal: Journal) {
        self.tree.write_whole("concluded", &self.tree.sweep(journal).join(" "));
    }
}
