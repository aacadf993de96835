//! Tools that write in `.git`, or have git do so.

use super::{Kit, main_agent, undisturbed};

pub(super) fn lfs_files_can_be_read(kit: &Kit) {
    let plan = "- [ ] 1.1 Draw\n  - Touch: art/**\n  - Run: git diff --check && git status\n";
    let files = [
        ("art/a.png", "a picture"),
        ("Makefile", "all:\n\ttouch art/a.png\n"),
        ("openspec/changes/c/tasks.md", plan),
    ];
    let project = kit.project(&files, "git lfs install && git lfs track '*.png'");
    project.sh("git lfs ls-files").ok().has("art/a.png");
    let main = main_agent(&project);
    main.sh("shepherd gate task-start --task 1.1").ok();
    assert_eq!(undisturbed(main.run("make -s && git status --short art")).stdout, "");
    undisturbed(main.run("echo more >> art/a.png && git diff")).has("+oid sha256:");
    main.sh("shepherd verify").ok();
    undisturbed(main.run("make -s && git commit -qam Draw"));
    project.sh("git lfs fsck && git cat-file --filters HEAD:art/a.png").ok().has("a picturemore");
}

pub(super) fn pre_commit_runs_its_checks(kit: &Kit) {
    let config = "repos:\n- repo: local\n  hooks:\n  - id: no-todo\n    name: no-todo\n    \
        language: pygrep\n    entry: TODO\n    files: txt$\n";
    let plan = "- [ ] 1.1 Write\n  - Touch: src/**\n  - Run: pre-commit run --all-files\n";
    let files = [
        (".pre-commit-config.yaml", config),
        ("openspec/changes/c/tasks.md", plan),
        ("src/a.txt", "one\n"),
        ("src/b.txt", "one\n"),
        ("other.txt", "one\n"),
    ];
    let project = kit.project(&files, "pre-commit install");
    let main = main_agent(&project);
    main.sh("shepherd gate task-start --task 1.1").ok();
    main.put("src/a.txt", "TODO\n").sh("git add src/a.txt").ok();
    main.sh("pre-commit run").code(1).has("src/a.txt:1:TODO");

    // pre-commit would now set aside the unstaged changes, of which one is somebody else's.
    main.put("src/a.txt", "two\n").put("src/b.txt", "unstaged\n");
    project.write("other.txt", "unstaged\n");
    main.sh("pre-commit run").code(3).has("`pre-commit run --files");
    undisturbed(main.run("pre-commit run --files src/a.txt")).has("Passed");
    main.sh("shepherd verify").ok();
    main.sh("touch src/a.txt && git add src/a.txt && git commit -m Two").code(1).has("by itself");
    main.sh("git commit -m Two").ok().has("Passed");
    assert_eq!(project.git(&["show", "HEAD:src/a.txt"]), "two");
    assert_eq!([project.read("src/b.txt"), project.read("other.txt")], ["unstaged\n"; 2]);
}

pub(super) fn husky_is_told_why_it_installed_nothing(kit: &Kit) {
    let package = r#"{"scripts": {"prepare": "husky"}, "devDependencies": {"husky": "9.1.7"}}"#;
    let files = [
        (".gitignore", "node_modules\n"),
        ("package.json", package),
        (".husky/pre-commit", "true\n"),
    ];
    let project = kit.project(&files, "npm install --package-lock-only --ignore-scripts");
    let coder = main_agent(&project).coder("src/**");
    coder.sh("npm install").ok().stderr_has(".git/config").stderr_has("what the user should run");
    project.sh("git config core.hooksPath").code(1);

    project.sh("npm run prepare && git config core.hooksPath").ok();
    coder.sh("npm install").ok();
    assert_eq!(project.git(&["status", "--short"]), "");
}
