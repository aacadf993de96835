//! Hosts read one another's folders of skills, so a host that is not wired may still be offered
//! Shepherd's. Its agents would then take jobs that nothing holds them to.

use std::collections::BTreeSet;

use shepherd_hosts::{UNGUARDED_HOSTS, host};
use shepherd_policy::Harness;
use shepherd_project::on_path;

use super::Check;
use crate::install::site::Site;

/// Warns of each installed host that would read the skills unguarded, if there is one.
pub(super) fn check(site: &Site, wired: &BTreeSet<Harness>) -> Option<Check> {
    let reads_ours = |folders: &[&str]| {
        folders.iter().any(|folder| site.tree.join(folder).join("shepherd/SKILL.md").is_file())
    };
    let unwired = (&site.hosts_in_use() - wired).into_iter().map(host);
    let unwired = unwired
        .filter(|host| reads_ours(host.files.skills))
        .map(|host| (host.title, format!("Run `shepherd init --harness {}`.", host.harness)));
    let others = UNGUARDED_HOSTS.iter().filter(|host| {
        host.programs.iter().any(|program| on_path(program).is_some()) && reads_ours(host.skills)
    });
    let others = others.map(|host| {
        (host.title, format!("Shepherd cannot guard {}; do not use its skills there.", host.title))
    });
    let (titles, fixes): (Vec<_>, Vec<_>) = unwired.chain(others).unzip();
    let found = format!("{} would read Shepherd's skills with no guard", titles.join(", "));
    (!titles.is_empty()).then(|| Check::warn(found, fixes.join(" ")))
}
