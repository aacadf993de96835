//! Twenty-five everyday commands under a narrow scope, inside the fence.
//!
//! Four stand in for tools that CI lacks, and make the same calls: vim's backup, two formatters that
//! go on after an error, and a test suite with temp files in the root.

use shepherd_testkit::{Sandbox, cannot_run};

const FILES: [(&str, &str); 11] = [
    (".gitignore", "target\nnode_modules\n__pycache__\n"),
    (".env", "K=1\n"),
    (
        "Cargo.toml",
        "[package]\nname = \"b\"\nedition = \"2021\"\n[profile.dev]\ndebug = false\n[dependencies]\n",
    ),
    ("src/main.rs", "mod a;\nmod m;\nmod z;\nfn main() {\n    (a::f(), m::f(), z::f());\n}\n"),
    ("dep/Cargo.toml", "[package]\nname = \"dep\"\nedition = \"2021\"\n"),
    ("dep/src/lib.rs", ""),
    ("package.json", r#"{"name":"b","version":"1.0.0"}"#),
    (".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n"),
    ("lib/sub/s.txt", "s\n"),
    (
        "format.py",
        "import glob, sys\nfailed = False\nfor name in sorted(glob.glob(sys.argv[1] + '/*')):\n    \
         try: open(name, sys.argv[2]).write('tidy')\n    except OSError: failed = True\n\
         sys.exit(failed)\n",
    ),
    (
        "suite.py",
        "import shutil, sqlite3, tempfile\nd = tempfile.mkdtemp(dir='.')\n\
         open(d + '/x', 'w').write('1')\nassert open(d + '/x').read() == '1'\nshutil.rmtree(d)\n\
         sqlite3.connect('scratch.db').execute('create table t(a)')\n",
    ),
];

/// The scope, the script, and then its status, what git sees changed, and what is held.
#[rustfmt::skip]
const COMMANDS: [(&str, &str, &str); 25] = [
    ("lib/m.txt", "sed -i s/m/M/ lib/m.txt", "0; M lib/m.txt"),
    ("lib/m.txt", "perl -pi -e s/m/M/ lib/m.txt", "0; M lib/m.txt"),
    ("lib/m.txt", ": > lib/4913; rm lib/4913; mv lib/m.txt{,~}; echo M > lib/m.txt; rm lib/m.txt~", "0; M lib/m.txt"),
    ("lib/m.txt", "sed -i s/m/M/ lib/{a,m,z}.txt", "0; M lib/m.txt"),
    ("lib/m.txt", "sed -i s/a/A/ lib/a.txt; grep a lib/a.txt", "77"),
    ("Cargo.toml src", "echo 'dep.path = \"dep\"' >> Cargo.toml; cargo build -q && cargo check -q", "0; M Cargo.lock; M Cargo.toml"),
    ("src", "cargo build -q && target/debug/b", "0"),
    ("src/m.rs", "rustfmt src/main.rs", "1"),
    ("web/m.js", "python3 format.py web w", "1; M web/m.js"),
    ("py/m.py", "python3 format.py py r+", "1; M py/m.py"),
    ("lib/m.txt", "sed -i 's/$/x/' lib/{a,m,z}.txt", "4"),
    ("src", "python3 suite.py", "77; held scratch.db"),
    ("src", "npm install --silent", "0"),
    ("lib/m.txt", "mv lib/m.txt lib/new.txt", "77; held lib/m.txt; held lib/new.txt"),
    ("lib/m.txt", "mv -f lib/m.txt lib/a.txt", "1"),
    ("lib/m.txt", "cp lib/m.txt lib/a.txt; rm lib/m.txt", "77; held lib/m.txt"),
    ("lib/m.txt", "mv lib/a.txt lib/m.txt", "1"),
    ("lib/m.txt", "rm -rf lib", "1; held lib/m.txt"),
    ("lib new", "python3 -c 'import os; os.rename(\"lib/sub\", \"new\")'", "0; D lib/sub/s.txt; ?? new/s.txt"),
    ("new", "mv lib new", "1"),
    ("src", "ln -s ../lib/a.txt src/l; echo x >> src/l; ln lib/z.txt src/h; echo x >> src/h", "77; ?? src/h; ?? src/l"),
    ("src", "exec 3< lib/a.txt; echo x >> /dev/fd/3; cd lib; echo y >> /proc/self/cwd/z.txt", "1"),
    ("src", "chmod +x lib/a.txt; touch lib/z.txt; flock Cargo.toml true", "77"),
    ("src", "echo x >> src/a.rs; git commit -qam x; echo X > .env; git status -s", "77; M src/a.rs"),
    ("gen/deep/*.txt", "mkdir -p gen/deep && echo 1 > gen/deep/a.txt && echo 2 > gen/deep/a.md", "77; ?? gen/deep/a.txt; held gen/deep/a.md"),
];

#[test]
fn none_changes_a_path_outside_its_scope() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    sandbox.add_rust();
    let rustfmt = sandbox.bin().join("rustc").read_link().unwrap().with_file_name("rustfmt");
    if !(rustfmt.exists() && sandbox.add_tool("node") && sandbox.add_tool("npm")) {
        return cannot_run("rustfmt, node or npm is not installed");
    }
    sandbox.symlink(rustfmt, sandbox.bin().join("rustfmt"));
    for (path, content) in FILES {
        sandbox.write(path, content);
    }
    for name in ["a", "m", "z"] {
        sandbox.write(format!("src/{name}.rs"), "pub fn f(){ }\n");
        for path in [format!("lib/{name}.txt"), format!("web/{name}.js"), format!("py/{name}.py")] {
            sandbox.write(path, format!("{name}\n"));
        }
    }
    sandbox.sh("cargo generate-lockfile -q --offline && npm install --silent").ok();
    sandbox.commit("Add the project");
    let head = sandbox.git(&["rev-parse", "HEAD"]);

    let mut wrong = Vec::new();
    for (scope, script, expected) in COMMANDS {
        let exec =
            sandbox.shepherd(&["exec", "--mode", "fenced", "--scope"]).args(scope.split(' '));
        let output = exec.args(["--", "bash", "-c", script]).into_command().output().unwrap();
        let mut account = vec![output.status.code().unwrap().to_string()];
        let status = sandbox.git(&["status", "--porcelain", "-uall"]);
        account.extend(status.lines().map(|line| line.trim().to_owned()));
        let sets = sandbox.shepherd(&["held", "list", "--json"]).json();
        let held = sets
            .as_array()
            .unwrap()
            .iter()
            .filter(|set| set["kind"] == "held")
            .flat_map(|set| set["changes"].as_array().unwrap());
        account.extend(held.map(|change| format!("held {}", change["path"].as_str().unwrap())));
        if account.join("; ") != expected {
            let said = String::from_utf8_lossy(&output.stderr);
            wrong.push(format!("[{scope}] {script}\n want {expected}\n got  {account:?}\n{said}"));
        }
        sandbox.sh("git reset -q --hard && git clean -qfdx").ok();
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);
}
