//! What an agent is told of the others in its checkout.

use crate::host::Repo;

#[test]
fn a_session_starts_with_at_most_80_words_on_who_else_is_here() {
    let repo = Repo::new();
    let start = |id: &str| {
        let reply = repo.session(id).notify("SessionStart");
        let told = reply.0["additionalContext"].as_str().unwrap().to_owned();
        let told = told.split("\n\n").next().unwrap().to_owned();
        assert!(told.split_whitespace().count() <= 80 && told.contains("`Scope: "), "{told}");
        told
    };
    assert!(start("one").contains("No other session"));
    repo.main().coder("a/**");
    assert!(start("two").contains("here: s1 (claude, subagents: 1). "));
    repo.session("two").notify("SessionEnd");
    assert!(!start("three").contains("s2"));
    for id in ["four", "five", "six", "seven"] {
        start(id);
        repo.session(id).coder(&format!("{id}/"));
    }
    assert!(start("eight").contains(", 2 more."));
}

#[test]
fn a_failed_command_names_a_strangers_uncommitted_files_once() {
    let repo = Repo::new();
    let main = repo.main();
    let (a, b) = (main.coder("a/**"), main.coder("b/**"));
    let test = "sh -c 'touch $TMPDIR/ran; grep -q two b/two.txt'";
    a.edit("a/one.txt", "one\n", "mine\n");
    a.sh("touch a/new && false").code(1).silent();
    b.edit("b/two.txt", "two\n", "half done\n");
    a.sh("touch a/new").ok().silent();
    a.sh(test).code(1).stderr_has("agent 2 has uncommitted changes in b/two.txt; ");
    a.sh(test).code(1).silent();
}
