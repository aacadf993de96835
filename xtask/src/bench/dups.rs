//! The symbol index of a large package, and what the duplicate gate adds to a write.

use std::fs;

use anyhow::Result;
use serde_json::json;

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;

/// An extension, what a file begins with, and a public function called `NAME`.
const LANGUAGES: [(&str, &str, &str); 5] = [
    (
        "rs",
        "",
        "/// Adds up the lengths.\npub fn NAME(items: &[String], limit: usize) -> usize {\n    \
         let mut total = 0;\n    for item in items.iter().take(limit) {\n        \
         total += item.trim().len();\n    }\n    total\n}\n\n",
    ),
    (
        "ts",
        "",
        "/** Adds up the lengths. */\nexport function NAME(items: string[], limit: number): number {\n  \
         let total = 0;\n  for (const item of items.slice(0, limit)) {\n    \
         total += item.trim().length;\n  }\n  return total;\n}\n\n",
    ),
    (
        "js",
        "",
        "/** Adds up the lengths. */\nexport function NAME(items, limit) {\n  let total = 0;\n  \
         for (const item of items.slice(0, limit)) {\n    total += item.trim().length;\n  }\n  \
         return total;\n}\n\n",
    ),
    (
        "py",
        "",
        "def NAME(items, limit):\n    \"\"\"Adds up the lengths.\"\"\"\n    total = 0\n    \
         for item in items[:limit]:\n        total += len(item.strip())\n    return total\n\n\n",
    ),
    (
        "go",
        "package part\n\n",
        "// Adds up the lengths.\nfunc NAME(items []string, limit int) int {\n\ttotal := 0\n\t\
         for _, item := range items[:limit] {\n\t\ttotal += len(strings.TrimSpace(item))\n\t}\n\t\
         return total\n}\n\n",
    ),
];
const FUNCTIONS_IN_A_FILE: usize = 10;

/// The path and text of a source file. Fifty share a folder, and no manifest divides them.
fn source(index: usize) -> (String, String) {
    let (extension, head, function) = LANGUAGES[index % LANGUAGES.len()];
    let functions =
        (0..FUNCTIONS_IN_A_FILE).map(|at| function.replace("NAME", &format!("Total{index}x{at}")));
    let path = format!("src/{}/{}/file{index}.{extension}", index / 1000, index / 50 % 20);
    (path, head.to_owned() + &functions.collect::<String>())
}

pub(super) fn index_and_gate(bench: &Bench) -> Result<Table> {
    let (files, sandbox) = (bench.scale(50_000), bench.sandbox());
    let mut bytes = 0;
    for (path, text) in (0..files).map(source) {
        bytes += text.len();
        sandbox.write(path, text);
    }
    let session = Session::start(sandbox);
    let sandbox = &session.sandbox;
    let title = format!(
        "Duplicates, in {files} files of {} MB in all (medians)",
        bytes.div_ceil(1_000_000)
    );
    let mut table = Table::new(title);

    let (last, _) = source(files - 1);
    let search = || sandbox.shepherd(&["dups", &format!("Total{}x0", files - 1)]).into_command();
    let first = Case::new(|| {
        fs::remove_dir_all(sandbox.path(".shepherd/state/symbols")).ok();
        Ok(search())
    });
    let times = medians(sandbox, bench.scale(3), &[first.printing(&last)])?;
    table.figure("`dups NAME`, building the index", times[0] / 1000.0, "s", Target::AtMost(30.0));
    let times = medians(sandbox, bench.scale(5), &[Case::new(|| Ok(search())).printing(&last)])?;
    table.figure("`dups NAME`, with nothing changed", times[0] / 1000.0, "s", Target::None);

    let ((path, text), (_, _, function)) = (source(0), LANGUAGES[0]);
    let coder = session.coder("Scope: src/0/0/**");
    let with = |name: &str| text.clone() + &function.replace("NAME", name);
    let writes = [
        ("changes a function's body", text.replacen("total = 0", "total = 1", 1), ""),
        ("adds a new function", with("Fresh"), ""),
        ("adds a duplicate, refused", with(&format!("Total{}x0", files - 5)), "DEDUP-HIT"),
    ];
    let cases = writes.each_ref().map(|(_, content, answer)| {
        let input = json!({"file_path": sandbox.path(&path), "content": content});
        session.hook_case(&coder.payload("Write", input)).printing(answer)
    });
    for ((what, ..), time) in writes.iter().zip(medians(sandbox, bench.scale(300), &cases)?) {
        table.figure(&format!("A coder's Write that {what}"), time, "ms", Target::AtMost(10.0));
    }
    Ok(table)
}
