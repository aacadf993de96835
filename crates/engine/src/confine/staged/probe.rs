//! Whether this system can stage a command, and how to make it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use shepherd_project::Project;
use shepherd_sandbox::{Launch, RunError, Store, View, remove_tree};

use crate::confine::backend::Unavailable;
use crate::confine::journal::store;

pub(super) fn probe(project: &Project) -> Result<Result<(), Unavailable>> {
    // Looking must not create the state folder, and must work where that is read-only.
    let spare = std::env::temp_dir().join(format!("shepherd-probe-{}", std::process::id()));
    let own = project.state_dir().exists().then(|| store(project).create().ok()).flatten();
    let stage = own.map_or_else(|| Store::at(spare.clone()).create(), Ok)?;
    let view = View {
        root: project.root().into(),
        read_only: vec![project.state_dir()],
        ..View::default()
    };
    let launch = Launch {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), ":".into()],
        dir: project.root().into(),
        ..Launch::default()
    };
    let result = stage.run(&view, &launch);
    stage.remove()?;
    remove_tree(&spare)?;
    match result {
        Ok(_) => Ok(Ok(())),
        Err(RunError::Unavailable(cause)) => Ok(Err(unavailable(cause))),
        Err(error) => Err(error.into()),
    }
}

pub(super) fn unavailable(cause: String) -> Unavailable {
    let setting = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name)).ok();
    let binary = std::env::current_exe().unwrap_or_else(|_| "/usr/local/bin/shepherd".into());
    let fix = if cfg!(target_os = "linux") {
        linux_fix(&setting, &binary)
    } else {
        "Work in a Linux virtual machine or container.".to_owned()
    };
    Unavailable { cause, fix }
}

fn linux_fix(setting: &dyn Fn(&str) -> Option<String>, binary: &Path) -> String {
    let is = |name: &str, value: &str| setting(name).is_some_and(|it| it.trim() == value);
    let profile =
        format!("profile shepherd \"{}\" flags=(unconfined) {{ userns, }}", binary.display())
            .replace('\'', r"'\''");
    let apparmor = format!(
        "  echo 'abi <abi/4.0>, {profile}' | sudo tee /etc/apparmor.d/shepherd\n  \
         sudo apparmor_parser -r /etc/apparmor.d/shepherd"
    );
    if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
        return format!(
            "AppArmor restricts user namespaces (kernel.apparmor_restrict_unprivileged_userns). \
             Allow them to Shepherd alone:\n{apparmor}"
        );
    }
    let first = if is("user/max_user_namespaces", "0") {
        "User namespaces are switched off. Switch them on:\n  sudo sysctl -w \
         user.max_user_namespaces=15000"
    } else if is("kernel/unprivileged_userns_clone", "0") {
        "User namespaces are for root only. Allow them to everyone:\n  sudo sysctl -w \
         kernel.unprivileged_userns_clone=1"
    } else {
        "Staging needs Linux 5.13 or later, user namespaces, and the repository on a local file \
         system such as ext4, XFS or Btrfs. A container must keep it on a volume, and be started \
         with a seccomp profile that allows `unshare` and `mount`."
    };
    // A container cannot read its host's AppArmor setting, so give both fixes.
    format!(
        "{first}\nOn Ubuntu 24.04 and later, AppArmor must allow them too \
         (kernel.apparmor_restrict_unprivileged_userns):\n{apparmor}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ubuntus_restriction_gets_a_profile_for_this_binary() {
        let setting = |name: &str| name.contains("apparmor").then(|| "1".to_owned());
        let fix = linux_fix(&setting, Path::new("/home/o'neil/my bin/shepherd"));
        assert!(fix.starts_with("AppArmor restricts"), "{fix}");
        let words = shlex::split(fix.lines().nth(1).unwrap()).unwrap();
        assert_eq!(
            words[1],
            "abi <abi/4.0>, profile shepherd \"/home/o'neil/my bin/shepherd\" flags=(unconfined) \
             { userns, }"
        );
    }
}
