//! `Scope:` lines as people and models type them, and what the dispatcher is told of each.

use crate::host::Repo;

const OUTSIDE: &str = "path-in-declared-scope";

#[test]
fn a_line_that_is_english_is_ignored_and_the_dispatcher_is_told() {
    let repo = Repo::new();
    let main = repo.main();
    for (agent, prompt) in [
        ("tester", "Scope: small"),
        ("tester", "Scope: checkout flow"),
        ("tester", "Use this:\n```yaml\nscope: profile\n```"),
        ("tester", "Add tests. Scope: a/**"),
        ("tester", "Scope: a/**, not a/gen"),
        ("tester", "Scope: a/**\nScope: b/**"),
        ("tester", "Scope: ../elsewhere/**"),
        ("reviewer", "Scope: git diff main...HEAD. Report as usual."),
        ("Explore", "Scope: everything under a/ and more"),
    ] {
        main.dispatch(agent, prompt).passes().says("Shepherd ignored").says("may change any file");
        main.spawn(agent, prompt).may_write("b/x").notify("SubagentStop");
    }
    let review = "Scope: git diff main...HEAD. Report as usual.";
    main.dispatch("shepherd-auditor", review).passes().says("Shepherd ignored");
    main.dispatch("tester", "Add tests.\nScope: a").passes().says("may change: a");
    main.dispatch("tester", "Add tests. Out of scope: b/**").silent();
}

#[test]
fn a_coders_entry_is_read_as_meant_or_refused_with_advice_that_works() {
    let repo = Repo::new();
    repo.write("a/csv.rs", "\n").write("a/in/x.py", "\n").write("b/y.py", "\n").commit("Add code");
    repo.symlink(repo.repo(), repo.home().join("project"));
    let main = repo.main();
    let works = |scope: &str, file: &str| {
        main.coder(scope).may_write(file).notify("SubagentStop");
    };
    for scope in
        ["~/project/a", "a\\csv.rs", ".\\a\\*.rs", "a/csv.rs::parse", "a/...", "“a/csv.rs”"]
    {
        let coder = main.coder(scope);
        coder.may_write("a/csv.rs").may_not_write("b/x", OUTSIDE).notify("SubagentStop");
    }
    let dispatch = |scope: &str| main.dispatch("shepherd-coder", &format!("Scope: {scope}"));
    for (typed, advised, file) in [
        ("csv.rs", "a/csv.rs", "a/csv.rs"),
        ("csv.rs", "./csv.rs", "csv.rs"),
        ("in", "a/in", "a/in/x.py"),
        ("*.py", "**/*.py", "b/y.py"),
        ("all", "**", "b/x"),
        ("checkout flow", "checkout flow/", "checkout"),
    ] {
        dispatch(typed).refused("unclear-job").says(&format!("`{advised}`"));
        if !advised.contains(' ') {
            works(advised, file);
        }
    }
    main.coder("checkout flow/").write("checkout flow/a.rs").passes();
    for elsewhere in ["~/other/a", "$ROOT/a", "C:\\work\\a"] {
        dispatch(elsewhere).refused("unclear-job").says("not in the work tree");
    }
    dispatch("newpkg").passes().says("`newpkg` for a path that is not there yet");
    main.spawn("tester", "Scope: csv.rs").may_write("a/csv.rs").may_not_write("b/x", OUTSIDE);
}
