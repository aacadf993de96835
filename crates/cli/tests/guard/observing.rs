//! `[guard] mode = "observe"` refuses nothing, and logs what it would have.

use serde_json::json;

use crate::host::{CONFIG, Repo};

#[test]
fn every_way_to_write_goes_ahead_and_is_logged() {
    let repo = Repo::new();
    let config = "[guard]\nmode = 'observe'\n[guard.deny_tools]\ncoder = ['mcp__*']\n";
    repo.write(CONFIG, config).commit("Observe");
    let main = repo.main();
    let coder = main.coder("a/**");
    coder.may_write("b/edited .env");
    coder.sh("echo stray > b/two.txt").ok().silent();
    assert_eq!(repo.read("b/two.txt"), "stray\n");
    coder.sh("git commit -qam mine").ok();
    assert_eq!(repo.git(&["log", "-1", "--format=%s"]).trim(), "mine");
    coder.call("mcp__db__drop", json!({})).passes();
    // The second claim is still recorded, so that the log tells what this coder may not do.
    main.coder("a/one.txt").may_write("a/one.txt");
    repo.session("two").may_write("a/theirs");
    main.bash("shepherd accept").passes();

    let log = repo.log("--refused");
    let logged: Vec<_> =
        log.iter().map(|it| (it["subject"].as_str().unwrap(), it["rule"].as_str())).collect();
    for expected in [
        ("b/edited", Some("path-in-declared-scope")),
        (".env", Some("protected-path")),
        ("b/two.txt", Some("path-in-declared-scope")),
        ("git commit -qam mine", Some("implementer-never-writes-git")),
        ("mcp__db__drop", Some("tool-denied")),
        ("shepherd-coder", Some("claim-overlap")),
        ("a/theirs", Some("claim-overlap")),
        ("shepherd accept", None),
    ] {
        assert!(logged.contains(&expected), "{expected:?} is not in {logged:?}");
    }
    assert!(
        log.iter().all(|it| it["outcome"] == "observed" || it["outcome"] == "found"),
        "{log:?}"
    );
    assert_eq!(repo.cmd("status --json").json()["held"], 0);
    repo.cmd("status").ok().has("Observing");
    repo.cmd("doctor").run().has("nothing is refused").lacks("let a critic's write through");

    repo.write(CONFIG, "");
    coder.may_not_write("b/edited", "path-in-declared-scope");
}
