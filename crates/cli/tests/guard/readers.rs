//! A role that writes nothing may still build.

use crate::host::Repo;

#[test]
fn a_role_that_writes_nothing_deletes_no_cache() {
    let repo = Repo::new();
    repo.write(".gitignore", ".cache/\ntarget/\n")
        .write("wipe.sh", "rm -r target/*")
        .commit("Ignore");
    repo.write(".cache/model.bin", "weights").write("target/debug/old", "built");
    let main = repo.main();
    let critic = main.spawn("shepherd:critic", "Look.");
    for command in ["rm .cache/model.bin", "rm -rf target", "sh wipe.sh"] {
        critic.sh(command).code(77);
    }
    assert!(repo.exists(".cache/model.bin") && repo.exists("target/debug/old"));
    critic.sh("touch target/debug/new; rm target/debug/old").ok();
    assert!(repo.exists("target/debug/new") && !repo.exists("target/debug/old"));
    repo.cmd("held list").ok().has("create target/debug/old");
}
