//! What Shepherd promises on every host, written once.
//!
//! Each scenario's only set-up is a project and `shepherd init`.

pub mod checks;
pub mod faults;
pub mod record;
pub mod scopes;
pub mod shell;
pub mod tasks;
pub mod wiring;

use crate::host::Rig;

/// Defines one test for each scenario, run under `$driver`.
#[macro_export]
macro_rules! shared_scenarios {
    ($driver:expr) => {
        $crate::shared_scenarios!($driver;
            scopes::background_coders_keep_to_their_scopes,
            scopes::foreground_coders_keep_to_their_scopes,
            scopes::each_role_does_its_own_work_only,
            scopes::an_idle_main_agent_notices_nothing,
            scopes::a_killed_host_leaves_no_claim,
            scopes::a_resumed_child_takes_its_claim_again,
            scopes::a_standing_scope_holds_and_a_coder_gets_one_more_file,
            scopes::a_nested_child_gets_no_more_than_its_parent,
            scopes::odd_paths_are_judged_from_a_subfolder_of_a_symlinked_root,
            checks::a_coder_stops_only_once_its_checks_pass_or_its_parent_is_told,
            faults::a_typo_in_the_config_stops_writes_but_not_the_repair,
            faults::a_damaged_ledger_stops_writes_but_not_reading,
            record::a_lone_session_meets_nothing_and_is_recorded,
            shell::coders_build_and_test_side_by_side,
            shell::shell_tricks_land_in_scope_only,
            shell::an_audited_stray_change_is_reported_at_once,
            tasks::the_main_agent_takes_a_task_to_a_ticked_box,
            tasks::two_tasks_go_to_two_coders,
            wiring::each_call_is_judged_once_with_every_host_wired
        );
    };
    ($driver:expr; $($module:ident::$name:ident),+) => {$(
        #[test]
        fn $name() {
            let scenario = $crate::scenarios::$module::$name;
            $crate::host::run(env!("CARGO_BIN_EXE_shepherd"), $driver, scenario);
        }
    )+};
}

/// Defines the tests of the fence on machines that limit `$driver`'s host.
#[macro_export]
macro_rules! fence_scenarios {
    ($driver:expr) => {
        $crate::fence_scenarios!($driver;
            a_user_is_fenced_in_a_container: Ordinary coders_are_fenced_in_a_container,
            root_is_fenced_in_a_container: Root coders_are_fenced_in_a_container,
            the_fence_gives_way_to_a_listener: Ordinary under_another_listener_the_next_mode_takes_over
        );
    };
    ($driver:expr; $($name:ident: $account:ident $scenario:ident),+) => {$(
        #[test]
        #[cfg(target_os = "linux")]
        fn $name() {
            let (account, scenario) = ($crate::host::Account::$account, $crate::scenarios::shell::$scenario);
            $crate::host::run_as(account, env!("CARGO_BIN_EXE_shepherd"), $driver, scenario);
        }
    )+};
}

/// What every file of [`two_folders`] holds at first.
pub const ORIGINAL: &str = "original\n";

/// A project with `README.md`, `a/file.txt` and `b/file.txt`, with Shepherd set up.
pub fn two_folders(rig: &Rig) -> &Rig {
    for file in ["README.md", "a/file.txt", "b/file.txt"] {
        rig.write(file, ORIGINAL);
    }
    rig.init()
}

/// The paths that differ from the last commit, in order.
pub fn changed(rig: &Rig) -> Vec<String> {
    let listed = rig.git(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
    let mut paths: Vec<_> = listed.split_terminator('\0').map(str::to_owned).collect();
    paths.sort();
    paths
}
