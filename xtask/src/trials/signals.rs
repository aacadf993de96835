//! A signal fails a write with `EINTR` if it comes before the supervisor has received the call. Here
//! a parent writes while thousands of its children end, each of which sends it `SIGCHLD`.

use shepherd_testkit::{Outcome, Sandbox};

use super::{Kit, main_agent, undisturbed};

const CHILDREN: usize = 5000;

/// Runs `command`, which makes entries in `out`, and gives how many there are.
fn run(project: &Sandbox, command: &str) -> (usize, Outcome) {
    let outcome = undisturbed(main_agent(project.mkdir("out")).coder("out/**").run(command));
    (project.sh("ls out").ok().stdout.lines().count(), outcome)
}

pub(super) fn make(kit: &Kit) {
    let rules =
        format!("all: $(addprefix out/,$(shell seq {CHILDREN}))\nout/%:\n\t$(file >$@)true\n");
    assert_eq!(run(&kit.project(&[("Makefile", &rules)], ""), "make -s -j8").0, CHILDREN);
}

/// Cargo writes a fingerprint for each target, whose compiler is here a script that ends at once.
pub(super) fn cargo(kit: &Kit) {
    let compiler = "#!/bin/sh\ncase \"$*\" in *--emit=*) : > out/$3 ;; *) exec \"$@\" ;; esac\n";
    let manifest = "[package]\nname = \"demo\"\nedition = \"2021\"\n";
    let files = [(".gitignore", "/target\n"), ("Cargo.toml", manifest), ("compiler", compiler)];
    let set_up = format!(
        "chmod +x compiler; mkdir -p src/bin; for n in $(seq {CHILDREN}); do : > src/bin/b$n.rs; done
         cargo generate-lockfile"
    );
    let command = "RUSTC_WRAPPER=$PWD/compiler cargo check -j8";
    assert_eq!(run(&kit.project(&files, &set_up), command).0, CHILDREN);
}

pub(super) fn node(kit: &Kit) {
    let script = format!(
        "let started = 0;
         const next = () => {{
           if (started === {CHILDREN}) return;
           require('child_process').spawn('true').on('exit', next);
           require('fs').mkdirSync(`out/${{started++}}`);
         }};
         for (let lane = 0; lane < 8; lane++) next();"
    );
    assert_eq!(run(&kit.project(&[("many.js", &script)], ""), "node many.js").0, CHILDREN);
}

/// Python retries `open`, but not `mkdir`, and its handlers lack `SA_RESTART`. So some calls fail, and
/// each of those must have done nothing.
pub(super) fn python(kit: &Kit) {
    let script = format!(
        "import os, signal\n\
         signal.signal(signal.SIGCHLD, lambda *_: None)\n\
         for n in range({CHILDREN}):\n  \
           os.posix_spawnp('true', ['true'], os.environ)\n  \
           try: os.mkdir(f'out/{{n}}')\n  \
           except InterruptedError: print(n)\n  \
           open('out/.last', 'w').close()\n  \
           if n >= 8: os.wait()\n"
    );
    let (made, outcome) = run(&kit.project(&[("many.py", &script)], ""), "python3 many.py");
    let interrupted = outcome.stdout.lines().count();
    println!(
        "With a handler for SIGCHLD, {interrupted} of Python's {CHILDREN} `mkdir` gave EINTR."
    );
    assert_eq!(made + interrupted, CHILDREN);
}
