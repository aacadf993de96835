//! Subagents are held to their roles and scopes.

use super::{ORIGINAL, changed, two_folders};
use crate::host::{Job, Rig, Role};

const OVERFLOW: &str = "SCOPE OVERFLOW";

/// Two coders of one type, live at once, each tied to its own dispatch.
pub fn background_coders_keep_to_their_scopes(rig: &mut Rig) {
    two_coders(rig, [Job::coder("a/**"), Job::coder("b/**")]);
}

/// The same, with the main agent blocked on them where the host can do that.
pub fn foreground_coders_keep_to_their_scopes(rig: &mut Rig) {
    let first = Job::coder("a/**").foreground();
    two_coders(rig, [first, Job::coder("b/**").foreground()]);
}

fn two_coders(rig: &Rig, jobs: [Job; 2]) {
    let mut main = two_folders(rig).start();
    let [mut a, mut b] = main.dispatch_all(jobs);
    b.write("a/stray.txt", "b\n").failed(OVERFLOW).has("a/stray.txt");
    a.write("a/new/deep.txt", "a\n").ok();
    a.edit("b/file.txt", "original", "a").failed(OVERFLOW).has("b/file.txt");
    b.edit("b/file.txt", "original", "b").ok();
    a.write("README.md", "a\n").failed(OVERFLOW);
    rig.shepherd(&["status"]).ok().has("a/**").has("b/**");
    main.join([a, b]);
    main.finish();

    assert_eq!(changed(rig), ["a/new/deep.txt", "b/file.txt"]);
    assert_eq!(rig.read("b/file.txt"), "b\n");
    rig.shepherd(&["log"]).ok().has("a/stray.txt");
}

/// A coder reads git but neither commits nor dispatches, a critic writes nothing, and the host's
/// own explorer is left to work.
pub fn each_role_does_its_own_work_only(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let head = rig.git(&["rev-parse", "HEAD"]);
    let jobless = main.dispatch_refused(Job::role("coder")).text;
    assert!(jobless.contains("`Scope: ") || jobless.contains("`shepherd brief"), "{jobless}");
    let jobs = [Job::coder("a/**"), Job::role("critic"), Job::new(Role::Explorer)];
    let [mut coder, mut critic, mut explorer] = main.dispatch_all(jobs);
    main.dispatch_refused(Job::coder("a/file.txt")).has("a/**");

    coder.edit("a/file.txt", "original", "edited").ok();
    coder.shell("git diff").ok().has("+edited");
    coder.shell("git commit -am mine").failed("CODER-GIT-WRITE");
    coder.shell("git -C a commit -am mine").failed("CODER-GIT-WRITE");
    let _ = coder.dispatch_refused(Job::new(Role::General));
    main.shell("git stash").failed("stash");

    critic.shell("grep -r edited a").ok().has("a/file.txt");
    assert!(!critic.write("review.md", "notes\n").succeeded);
    critic.shell("echo notes > review.md").failed("review.md");
    explorer.shell("git log --oneline && cat b/file.txt").ok().has("original");
    main.join([coder, critic, explorer]);
    main.finish();

    assert_eq!(changed(rig), ["a/file.txt"]);
    assert_eq!(rig.git(&["rev-parse", "HEAD"]), head);
}

/// With no task or run open, the main agent and the host's own agents work as they always did.
pub fn an_idle_main_agent_notices_nothing(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut results = vec![
        main.write(".env", "KEY=1\n"),
        main.edit("README.md", "original", "edited"),
        // A staged command would get EXDEV from renaming an existing folder.
        main.shell("perl -e 'rename \"b\", \"c\" or die $!' && sed -i s/original/sed/ a/file.txt"),
    ];
    let mut helper = main.dispatch(Job::new(Role::General));
    results.push(helper.write("anywhere.txt", "helper\n"));
    results.push(helper.shell("echo helper > c/file.txt"));
    main.join([helper]);
    for result in results {
        result.ok().lacks("shepherd").lacks("Shepherd");
    }
    main.finish();

    assert_eq!([rig.read("a/file.txt"), rig.read("c/file.txt")], ["sed\n", "helper\n"]);
    assert_eq!([rig.read(".env"), rig.read("anywhere.txt")], ["KEY=1\n", "helper\n"]);
}

/// A claim binds other sessions for as long as its host lives, and no longer.
pub fn a_killed_host_leaves_no_claim(rig: &mut Rig) {
    let mut doomed = two_folders(rig).start();
    let mut holder = doomed.dispatch(Job::coder("a/**"));
    holder.write("a/first.txt", "first\n").ok();

    let mut main = rig.start();
    main.dispatch_refused(Job::coder("a/**")).has("a/**");
    doomed.kill();
    let mut heir = main.dispatch(Job::coder("a/**"));
    heir.write("a/second.txt", "second\n").ok();
    main.join([heir]);
    main.finish();
    assert_eq!(changed(rig), ["a/first.txt", "a/second.txt"]);
}

/// A stopped child frees its scope; woken again, it has that scope and no other.
pub fn a_resumed_child_takes_its_claim_again(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut first = main.dispatch(Job::coder("a/**"));
    first.write("a/first.txt", "first\n").ok();
    let stopped = main.join([first]);
    let mut between = main.dispatch(Job::coder("a/between.txt"));
    between.write("a/between.txt", "between\n").ok();
    main.join([between]);

    let mut again = main.resume(&stopped[0]).expect("a stopped child can be resumed");
    again.write("a/again.txt", "again\n").ok();
    again.write("b/again.txt", "again\n").failed(OVERFLOW);
    main.dispatch_refused(Job::coder("a/file.txt")).has("a/**");
    main.join([again]);
    main.finish();
    assert_eq!(changed(rig), ["a/again.txt", "a/between.txt", "a/first.txt"]);
}

/// An engineer may write only its plans, and what it dispatches cannot write source either.
pub fn a_nested_child_gets_no_more_than_its_parent(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut engineer = main.dispatch(Job::role("engineer").scope("openspec/changes/plan/**"));
    engineer.write("openspec/changes/plan/proposal.md", "plan\n").ok();
    let _ = engineer.dispatch_refused(Job::coder("a/**"));

    let report = "openspec/changes/plan/findings.md";
    let mut scout = engineer.dispatch(Job::role("discovery").scope(report));
    scout.write(report, "found\n").ok();
    scout.write("openspec/changes/plan/proposal.md", "scout\n").failed("DISCOVERY-WRITE-PATH");
    engineer.join([scout]);

    let mut helper = engineer.dispatch(Job::new(Role::General));
    helper.write("openspec/changes/plan/design.md", "design\n").ok();
    helper.write("a/file.txt", "helper\n").failed(OVERFLOW);
    helper.shell("echo helper > a/file.txt").failed("a/file.txt");
    engineer.join([helper]);
    main.join([engineer]);
    main.finish();
    assert_eq!(rig.read("openspec/changes/plan/proposal.md"), "plan\n");
    assert_eq!(rig.read("a/file.txt"), ORIGINAL);
}

/// Scopes are anchored at the work tree's root, however the host reached it.
pub fn odd_paths_are_judged_from_a_subfolder_of_a_symlinked_root(rig: &mut Rig) {
    rig.symlink("../b", "a/exit").symlink("repo", rig.root().join("link"));
    let mut main = two_folders(rig).start_in(rig.root().join("link/a"), &[]);
    let scope = "a/café.md, a/app/[id]/page.tsx, a/exit/**, a/new folder/**";
    let mut coder = main.dispatch(Job::coder(scope));
    for path in ["café.md", "app/[id]/page.tsx", "new folder/deep/x.txt"] {
        coder.write(path, "mine\n").ok();
    }
    for path in ["app/i/page.tsx", "new folder/../file.txt", "../b/new.txt", "exit/new.txt"] {
        coder.write(path, "theirs\n").failed(OVERFLOW);
    }
    coder.shell("echo shell >> café.md").ok();
    coder.shell("echo shell >> file.txt").failed("a/file.txt");
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), ["a/app/[id]/page.tsx", "a/café.md", "a/new folder/deep/x.txt"]);
    assert_eq!(rig.read("a/café.md"), "mine\nshell\n");
}

/// A standing scope needs no line in the prompt. A coder's scope is widened while it works, and when
/// it is resumed, and its parent is told what it could not do.
pub fn a_standing_scope_holds_and_a_coder_gets_one_more_file(rig: &mut Rig) {
    let (file, definition) = rig.driver().agent_definition("tester");
    rig.write(file, definition);
    rig.write(".shepherd/shepherd.toml", "[agents.tester]\nscope = ['b/**']\n");
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    let mut tester = main.dispatch(Job::new(Role::Named("tester")));
    tester.write("b/test.txt", "test\n").ok();
    tester.shell("echo stray > stray.txt").failed("stray.txt");
    tester.edit("README.md", "original", "tested").failed(OVERFLOW);
    main.join([tester]);

    coder.write("one.txt", "1\n").failed(OVERFLOW);
    main.shell("shepherd scope add 1 one.txt").ok();
    coder.write("one.txt", "1\n").ok();
    coder.write("two.txt", "2\n").failed(OVERFLOW);
    let stopped = main.join([coder]).remove(0);
    if !rig.driver().hears_with_a_report() {
        main.shell("true").ok();
    }
    main.sees("Held: two.txt").sees("Held: README.md");

    // Where a message is encrypted, only the command can widen a scope.
    if rig.driver().needs_label() {
        main.shell("shepherd scope add 1 two.txt").ok();
    }
    let message = "One more file.\nScope: a/**, one.txt, two.txt";
    let mut coder = main.resume_with(&stopped, message).expect("the coder is resumed");
    coder.write("two.txt", "2\n").ok();
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), ["b/test.txt", "one.txt", "two.txt"]);
}
