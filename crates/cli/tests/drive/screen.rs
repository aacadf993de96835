//! The live view, in a pseudo-terminal.

use shepherd_testkit::host::Screen;

use crate::{drive, planned, require_closed};

/// Two coders stay at work, one of them on a command that would clear the screen.
const SCRIPT: &str = r#"if [[ $task == ?.2 ]]; then
    tool Read '{"file_path":"\u001b[2J日本語/a/path/that/is/longer/than/any/narrow/terminal.txt"}'
    until [[ -e ~/go-on ]]; do sleep 0.05; done
fi"#;

#[test]
fn the_board_fits_a_wide_terminal_and_a_narrow_one() {
    for (columns, agent, lane) in [
        (120, "coder #3 1.2         claude   0:", "  part-1 ━━━━━───── 1/2 open\n"),
        (40, "coder #3 1.2 0:", "  part-1 1/2 open\n"),
    ] {
        let sandbox = planned(2, 2, "", SCRIPT);
        let mut screen = Screen::open(&sandbox, drive(&sandbox), 50, columns);
        let text = screen
            .until(|it| it.matches("1/2 open").count() == 2 && it.matches("日本語").count() == 2);
        eprintln!("{text}");
        assert_eq!(text.matches("parts executing · 7 agents").count(), 1, "{text}");
        assert!(text.contains(&format!("{lane}    {agent}")), "{text}");
        assert_eq!(text.lines().last().unwrap().ends_with('…'), columns == 40, "{text}");

        sandbox.write(sandbox.home().join("go-on"), "");
        let text = screen.until(|it| it.contains("Next: shepherd run summary"));
        assert!(!text.contains("parts executing") && !text.contains("parts closing"), "{text}");
        require_closed(&sandbox, 4);
    }
}
