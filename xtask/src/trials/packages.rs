//! pnpm, which hard-links packages from a store.

use super::{Kit, main_agent, undisturbed};

pub(super) fn the_user_carries_on_after_a_coders_pnpm(kit: &Kit) {
    let files = [
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"dependencies": {"ms": "2.1.3"}}"#),
    ];
    let project = kit.project(&files, "pnpm install --lockfile-only");
    let coder = main_agent(&project).coder("src/**");
    undisturbed(coder.run("pnpm install"));
    assert_eq!(project.git(&["status", "--short"]), "");
    coder.notify("SubagentStop");
    let owner = main_agent(&project).coder("package.json, pnpm-lock.yaml");
    undisturbed(owner.run("pnpm add is-number@7.0.0"));
    project.sh("pnpm add is-odd@3.0.1 && node -e 'require(`ms`); require(`is-number`)'").ok();
    assert_eq!(project.git(&["status", "--short"]), " M package.json\n M pnpm-lock.yaml");
}

pub(super) fn a_hard_link_leads_to_no_file_outside_the_scope(kit: &Kit) {
    let files = [
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"dependencies": {"lib": "file:./lib"}}"#),
        ("lib/package.json", r#"{"name": "lib", "version": "1.0.0"}"#),
        ("lib/x.js", "exports.x = 1;\n"),
    ];
    let project = kit.project(&files, "pnpm install && test lib/x.js -ef node_modules/lib/x.js");
    let coder = main_agent(&project).coder("src/**");
    coder.sh("echo changed >> node_modules/lib/x.js").code(1).has("lib/x.js");
    undisturbed(coder.run("rm -rf node_modules && pnpm install && node -e 'require(`lib/x`)'"));
    assert_eq!(project.git(&["status", "--short"]), "");
}
