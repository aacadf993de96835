//! Who may run which `shepherd` command.

use shepherd_policy::{Clearance, Rank, Role, clearance};

const CODER: Rank = Rank::Role(Role::Coder);

fn of(line: &str, rank: Rank) -> Clearance {
    clearance(&shepherd_shell::read(&format!("shepherd {line}")).commands[0].words[1..], rank)
}

fn bounded() -> impl Iterator<Item = Rank> {
    Role::ALL.iter().copied().map(Rank::Role).chain([Rank::OnTask])
}

#[test]
fn reports_and_help_are_open_to_all() {
    for line in ["status --json", "log -n 5", "doctor", "task list", "--help", "guard clear --help"]
    {
        assert!(bounded().all(|rank| of(line, rank) == Clearance::Open), "{line}");
    }
}

#[test]
fn no_bounded_agent_lifts_its_own_guard() {
    for line in ["guard clear", "uninstall", "init", "doctor --repair", "hook --harness claude"] {
        assert!(bounded().all(|rank| matches!(of(line, rank), Clearance::Withheld(_))), "{line}");
        assert_eq!(of(line, Rank::Free), Clearance::Granted, "{line}");
    }
    for line in ["task amend", "task abandon", "release 3", "held apply 1"] {
        for rank in [CODER, Rank::OnTask] {
            assert!(matches!(of(line, rank), Clearance::Withheld(_)), "{line}");
        }
    }
}

#[test]
fn only_the_user_accepts_a_stray_change() {
    let withheld = Clearance::Withheld("accept".into());
    assert!(bounded().chain([Rank::Free]).all(|rank| of("accept a.txt", rank) == withheld));
}

#[test]
fn a_flag_counts_wherever_it_stands_or_may_stand() {
    for line in ["doctor --json --repair", "--json doctor --repair", "doctor $FLAGS"] {
        assert_eq!(of(line, CODER), Clearance::Withheld("doctor --repair".into()), "{line}");
    }
    assert!(matches!(of("task abandon --task --help", CODER), Clearance::Withheld(_)));
}

#[test]
fn what_the_table_does_not_know_is_confined_like_any_program() {
    for line in ["exec -- make", "$VERB", "task $VERB", "statuses", ""] {
        assert_eq!(of(line, CODER), Clearance::Ordinary, "{line}");
    }
}

#[test]
fn a_flag_before_the_subcommand_does_not_hide_it() {
    for line in [
        "guard --content-dir x clear",
        "guard --content-dir=x clear",
        "guard --content-dir clear clear",
    ] {
        assert_eq!(of(line, CODER), Clearance::Withheld("guard clear".into()), "{line}");
    }
    assert_eq!(of("guard --content-dir status clear", CODER), of("guard clear", CODER));
    assert_eq!(of("guard --content-dir $DIR status", CODER), Clearance::Ordinary);
}
