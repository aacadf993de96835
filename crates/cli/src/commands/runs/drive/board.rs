//! The lanes, agents and check of a driven run, laid out to fit a terminal.

use std::time::Duration;

use anstyle::Style;
use shepherd_engine::drive::{Board, DrivenAgent};
use shepherd_engine::runs::{LaneOverview, LaneState, Overview, TaskState};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::output::{BAD, FAINT, GOOD, NOTICE, STRONG, one_line};
use crate::report::spending;

const PLAIN: Style = Style::new();
/// In a narrower terminal, an agent's host and a lane's bar are left out.
const WIDE: usize = 64;
const BAR: usize = 10;
const MOST_NAME_COLUMNS: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

/// One line, in pieces. The most telling come first, since its end may be cut off.
type Row = Vec<(Style, String)>;

pub(super) fn stopwatch(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

/// At least two lines, of which the first is blank, and fewer than the terminal has rows.
pub(super) fn lines(
    (name, run, took): (&str, Option<&Overview>, Duration),
    board: &Board<'_>,
    size: Size,
) -> Vec<String> {
    let is_wide = size.columns >= WIDE;
    let all_lanes = run.map_or(&[][..], |run| &run.lanes);
    let agents_in = |lane: Option<&str>| {
        let there = board.working.iter().filter(move |agent| agent.lane.as_deref() == lane);
        there.map(move |agent| agent_row(agent, is_wide)).collect::<Vec<_>>()
    };
    let mut rows = vec![Row::new(), heading(name, run, took, board)];
    rows.extend(board.check.map(|check| vec![(NOTICE, "  check ".into()), (PLAIN, check.into())]));
    let paused = |pause| vec![(NOTICE, format!("  trying again in {}", stopwatch(pause)))];
    rows.extend(board.pause.map(paused));
    rows.extend(agents_in(None));

    // Where not all lanes fit, those with nobody at work give way.
    let room = size.rows.saturating_sub(1).max(2);
    let fits = rows.len() + all_lanes.len() + board.working.len() <= room;
    let width = all_lanes.iter().map(|lane| lane.name.width()).max().unwrap_or_default();
    let mut left_out = 0;
    for lane in all_lanes {
        match agents_in(Some(&lane.name)) {
            agents if agents.is_empty() && !fits => left_out += 1,
            agents => {
                rows.push(lane_row(lane, width.min(MOST_NAME_COLUMNS), is_wide));
                rows.extend(agents);
            }
        }
    }
    rows.extend((left_out > 0).then(|| vec![(FAINT, format!("  other lanes: {left_out}"))]));
    if rows.len() > room {
        rows.truncate(room.max(3) - 1);
        rows.push(vec![(FAINT, "  …".into())]);
    }
    rows.iter().map(|row| fitted(row, size.columns.saturating_sub(1))).collect()
}

fn heading(name: &str, run: Option<&Overview>, took: Duration, board: &Board<'_>) -> Row {
    let agents = board.ended.iter().chain(board.working.iter().copied());
    let (count, usage) = (agents.clone().count(), spending::sum(agents.map(|agent| agent.usage)));
    let state = run.map(|run| format!(" {}", run.state)).unwrap_or_default();
    let spent = format!(" · {}", spending::whole(count, took, usage));
    vec![(STRONG, name.into()), (PLAIN, state), (FAINT, spent)]
}

fn lane_row(lane: &LaneOverview, width: usize, is_wide: bool) -> Row {
    let is_done = |state| matches!(state, TaskState::Complete | TaskState::Landed);
    let (done, all) = (lane.tasks.iter().filter(|it| is_done(it.state)).count(), lane.tasks.len());
    let name = fitted(&vec![(PLAIN, lane.name.clone())], width);
    let mut row = vec![(PLAIN, format!("  {name}{} ", " ".repeat(width - name.width())))];
    if is_wide {
        let filled = done * BAR / all.max(1);
        row.extend([(GOOD, "━".repeat(filled)), (FAINT, "─".repeat(BAR - filled) + " ")]);
    }
    row.push((PLAIN, format!("{done}/{all} ")));
    row.push(match lane.state {
        LaneState::Planned if !lane.after.is_empty() => {
            (FAINT, format!("after {}", lane.after.join(", ")))
        }
        LaneState::Conflict => (BAD, lane.state.to_string()),
        LaneState::Landed => (GOOD, lane.state.to_string()),
        state => (FAINT, state.to_string()),
    });
    row
}

fn agent_row(agent: &DrivenAgent, is_wide: bool) -> Row {
    let DrivenAgent { role, id, subject, harness, doing, .. } = agent;
    let indent = if agent.lane.is_some() { "    " } else { "  " };
    let time = stopwatch(Duration::from_millis(agent.duration_ms));
    let host = if is_wide { format!("{:<8} ", harness.as_str()) } else { String::new() };
    let width = if is_wide { 20 } else { 0 };
    vec![
        (NOTICE, format!("{indent}{:<width$} ", format!("{role} #{id} {subject}"))),
        (PLAIN, format!("{host}{time} ")),
        (FAINT, doing.clone().unwrap_or_default()),
    ]
}

/// The row as styled text of at most `columns`, with nothing else in it that a terminal would obey.
fn fitted(row: &Row, columns: usize) -> String {
    let pieces: Vec<_> = row.iter().map(|(style, text)| (style, one_line(text))).collect();
    let is_cut = pieces.iter().map(|(_, text)| text.width()).sum::<usize>() > columns;
    let (mut room, mut line) = (columns.saturating_sub(is_cut.into()), String::new());
    for (style, text) in pieces {
        let mut fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left);
        let kept: String = text.chars().take_while(|c| fits(c).is_some()).collect();
        let is_last = kept.len() < text.len();
        line += &format!("{style}{kept}{}{style:#}", if is_last { "…" } else { "" });
        if is_last {
            break;
        }
    }
    line
}
