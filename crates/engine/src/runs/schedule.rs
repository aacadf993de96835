//! Whether a plan can be run, and in which order. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::Problem;
use shepherd_policy::{Rule, Scope, Sharing};

use crate::runs::item::Item;
use crate::runs::plan::Plan;

/// Every pair of open tasks is compared, which is quick up to here.
const MAX_OPEN_TASKS: usize = 500;
const MAX_OVERLAPS_SHOWN: usize = 20;
const MAX_NAME_CHARS: usize = 32;

/// One `##` group of a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Lane {
    /// The heading, as a name fit for a branch.
    pub name: String,
    /// Its tasks' ids, in file order.
    pub tasks: Vec<String>,
    /// The lanes that must land before it opens.
    pub after: Vec<String>,
}

/// Gives `plan` its lanes and waves, and says why it cannot be run. `file` is its path, for messages.
pub(crate) fn schedule(
    file: &str,
    plan: &mut Plan,
    sharing: &Sharing,
    is_file: &dyn Fn(&str) -> bool,
) {
    let Plan { items, done, lanes, waves, problems, keeps_file_order, .. } = plan;
    let lane_of = group(items, lanes);
    let mut fault = |code, item: &Item, message: String| {
        problems.push(Problem::new(code, format!("{file}:{}: {message}", item.line)));
    };
    let (open, lane_of): (Vec<&Item>, Vec<usize>) =
        items.iter().zip(lane_of).filter(|(item, _)| !done.contains(&item.id)).unzip();
    if let Some(item) = open.get(MAX_OPEN_TASKS) {
        let message = format!("a run takes {MAX_OPEN_TASKS} open tasks at most; split the change");
        return fault(Rule::TooManyTasks, item, message);
    }

    let mut before = vec![BTreeSet::new(); open.len()];
    for (at, item) in open.iter().enumerate().filter(|(_, item)| item.compiles()) {
        let id = &item.id;
        if item.scope.is_empty() {
            fault(Rule::MissingTouch, item, format!("add `- Touch: PATHS` under task {id}"));
        }
        if item.commands.is_empty() && item.checked_with.is_none() {
            fault(Rule::MissingRun, item, format!("add `- Run: COMMAND` under task {id}"));
        }
        for earlier in &item.after {
            if let Some(other) = open.iter().position(|other| other.id == *earlier) {
                before[at].insert(other);
            } else if !items.iter().any(|other| other.id == *earlier) {
                let message =
                    format!("task {id} comes after `{earlier}`, which is no task's id; correct it");
                fault(Rule::UnknownAfter, item, message);
            }
        }
    }
    let claims: Vec<_> = open.iter().map(|item| sharing.claimed(&item.scope)).collect();
    let shared = |a: usize, b: usize| claims[a].overlap_given(&claims[b], is_file);
    let near = near_pairs(&claims);
    if *keeps_file_order && let Ok(reach) = closure(&before) {
        for &(b, a) in &near {
            if !reach[a].earlier[b] && !reach[b].earlier[a] && shared(a, b).is_some() {
                before[b].insert(a);
            }
        }
    }
    let mut lanes_before = vec![BTreeSet::new(); lanes.len()];
    for (earlier, lane) in before.iter().zip(&lane_of) {
        lanes_before[*lane].extend(earlier.iter().map(|at| lane_of[*at]).filter(|it| it != lane));
    }
    for (at, earlier) in lanes_before.iter().enumerate() {
        lanes[at].after = earlier.iter().map(|other| lanes[*other].name.clone()).collect();
    }

    if let Err(ring) = closure(&before) {
        let ids = spell(&ring, |at| &open[at].id);
        let message = format!("the tasks wait for each other ({ids}); remove one `After:`");
        return fault(Rule::Cycle, open[ring[0]], message);
    }
    if let Err(ring) = closure(&lanes_before) {
        let names = spell(&ring, |at| &lanes[at].name);
        let message = format!(
            "the lanes wait for each other ({names}), and a lane lands whole; move a task to \
             another `##` group"
        );
        let first = lane_of.iter().position(|lane| *lane == ring[0]).unwrap_or_default();
        return fault(Rule::LaneCycle, open[first], message);
    }

    // A lane opens only once the lanes before it have landed, with all their tasks.
    for (at, earlier) in before.iter_mut().enumerate() {
        for lane in &lanes_before[lane_of[at]] {
            earlier.extend(lane_of.iter().positions(|other| other == lane));
        }
    }
    let reach = closure(&before).unwrap_or_default();
    let pairs = near.iter().map(|&(second, first)| (first, second));
    let overlaps = pairs
        .filter(|&(a, b)| !reach[a].earlier[b] && !reach[b].earlier[a])
        .filter_map(|(a, b)| Some((open[a], open[b], shared(a, b)?)));
    for (first, second, (one, other)) in overlaps.take(MAX_OVERLAPS_SHOWN) {
        let (a, b) = (&first.id, &second.id);
        let message = format!(
            "tasks {a} (`{one}`) and {b} (`{other}`) could run at once and share a path; add \
             `- After: {a}` under {b}, or narrow a `Touch`"
        );
        fault(Rule::Overlap, second, message);
    }
    waves.resize(reach.iter().map(|node| node.depth + 1).max().unwrap_or(0), Vec::new());
    for (item, node) in open.iter().zip(reach) {
        waves[node.depth].push(item.id.clone());
    }
}

/// The only pairs of `claims` that could overlap, each as the later index and the earlier.
fn near_pairs(claims: &[Scope]) -> BTreeSet<(usize, usize)> {
    let stems =
        claims.iter().enumerate().flat_map(|(at, it)| it.stems().map(move |stem| (stem, at)));
    // In this order, all that start with a stem come right after it.
    let (stems, mut pairs) = (stems.sorted().dedup().collect_vec(), BTreeSet::new());
    for (place, (stem, a)) in stems.iter().enumerate() {
        let beneath = stems[place + 1..].iter().take_while(|(other, _)| other.starts_with(stem));
        pairs.extend(beneath.filter(|(_, b)| a != b).map(|(_, b)| (*a.max(b), *a.min(b))));
    }
    pairs
}

/// Fills `lanes`, and gives the index of each item's.
fn group(items: &[Item], lanes: &mut Vec<Lane>) -> Vec<usize> {
    let mut lane_of = Vec::new();
    let (mut by_heading, mut taken) = (BTreeMap::new(), BTreeMap::<String, usize>::new());
    for item in items {
        let at = *by_heading.entry(&item.group).or_insert_with(|| {
            let name = slug(item.group.as_deref().unwrap_or_default());
            let count = *taken.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            // No slug has an underscore, so this is no other lane's name.
            let name = if count == 1 { name } else { format!("{name}_{count}") };
            lanes.push(Lane { name, tasks: Vec::new(), after: Vec::new() });
            lanes.len() - 1
        });
        lanes[at].tasks.push(item.id.clone());
        lane_of.push(at);
    }
    lane_of
}

/// `2. CSV export` gives `csv-export`. A heading with no ASCII word gives its number.
fn slug(heading: &str) -> String {
    let heading = heading.to_ascii_lowercase();
    let words: Vec<_> =
        heading.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let first = words.iter().position(|word| word.contains(|c: char| c.is_ascii_alphabetic()));
    let mut name = words[first.unwrap_or(0)..].join("-");
    if name.len() > MAX_NAME_CHARS {
        name.truncate(name[..=MAX_NAME_CHARS].rfind('-').unwrap_or(MAX_NAME_CHARS));
    }
    if name.is_empty() { "tasks".to_owned() } else { name }
}

/// What comes before a node of a graph, directly or not.
#[derive(Clone)]
struct Reach {
    /// The length of the longest chain that ends at it.
    depth: usize,
    earlier: Vec<bool>,
}

/// Each node's reach, or else a ring of nodes that wait for each other.
fn closure(before: &[BTreeSet<usize>]) -> Result<Vec<Reach>, Vec<usize>> {
    let mut found: Vec<Option<Reach>> = vec![None; before.len()];
    let (mut path, mut nodes) = (Vec::new(), 0..before.len());
    while let Some(at) = path.pop().or_else(|| nodes.find(|at| found[*at].is_none())) {
        if let Some(start) = path.iter().position(|seen| *seen == at) {
            return Err(path.split_off(start));
        } else if let Some(&unknown) = before[at].iter().find(|it| found[**it].is_none()) {
            path.extend([at, unknown]);
            continue;
        }
        let mut own = Reach { depth: 0, earlier: vec![false; before.len()] };
        for (&other, theirs) in before[at].iter().filter_map(|it| Some(it).zip(found[*it].as_ref()))
        {
            (own.depth, own.earlier[other]) = (own.depth.max(theirs.depth + 1), true);
            own.earlier.iter_mut().zip(&theirs.earlier).for_each(|(own, theirs)| *own |= theirs);
        }
        found[at] = Some(own);
    }
    Ok(found.into_iter().flatten().collect())
}

fn spell<'a>(ring: &[usize], name: impl Fn(usize) -> &'a String) -> String {
    ring.iter().chain(ring.first()).map(|at| name(*at)).join(" after ")
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use proptest::prelude::*;
    use shepherd_policy::Role;

    use super::*;
    use crate::runs::item::{OnDemand, Written};

    /// Each row is a group, an id, a `Touch` and an `After`.
    fn plan(rows: &[(&str, &str, &str, &str)], done: &[&str]) -> Plan {
        let item = |(at, (group, id, touch, after)): (usize, &(&str, &str, &str, &str))| Written {
            id: (*id).to_owned(),
            title: String::new(),
            line: at + 1,
            group: Some((*group).to_owned()),
            scope: Scope::new(touch.split_whitespace()).unwrap(),
            after: after.split_whitespace().map(str::to_owned).collect(),
            role: Role::Coder,
            commands: vec!["true".to_owned()],
            checked_with: None,
            red_first: false,
            terms: String::new(),
            fingerprint: Some(OnDemand::new(Box::new(String::new))),
        };
        let items = rows.iter().enumerate().map(item);
        let items = items.map(|it| Item { ticked: false, written: Rc::new(it) }).collect();
        let done = done.iter().map(|id| (*id).to_owned()).collect();
        let mut plan = Plan { items, done, ..Plan::default() };
        schedule("tasks.md", &mut plan, &Sharing::default(), &|path| path.contains('.'));
        plan
    }

    fn codes(schedule: &Plan) -> Vec<Rule> {
        schedule.problems.iter().map(|problem| problem.code).collect()
    }

    #[test]
    fn a_lane_waits_for_all_of_the_lane_before_it() {
        let rows =
            [("A", "1", "a", ""), ("A", "2", "b", "1"), ("B", "3", "c", "1"), ("B", "4", "b", "")];
        let schedule = plan(&rows, &[]);
        assert_eq!(schedule.problems, []);
        assert_eq!(schedule.waves, [vec!["1"], vec!["2"], vec!["3", "4"]]);
        assert_eq!(schedule.lanes[1].after, ["a"]);
        assert_eq!(plan(&rows, &["1", "2"]).lanes[1].after, [""; 0]);
    }

    #[test]
    fn tasks_in_different_waves_can_still_run_at_once() {
        let rows = [("A", "1", "a", ""), ("A", "2", "src/x.rs", "1"), ("B", "3", "src/**", "")];
        assert_eq!(codes(&plan(&rows, &[])), [Rule::Overlap]);
        assert_eq!(plan(&rows, &["3"]).problems, []);
    }

    #[test]
    fn rings_are_spelled_out() {
        let ring = plan(&[("A", "0", "z", "1"), ("A", "1", "a", "2"), ("A", "2", "b", "1")], &[]);
        assert!(ring.problems[0].message.starts_with("tasks.md:2: "));
        assert!(ring.problems[0].message.contains("(1 after 2 after 1)"));
        assert_eq!(codes(&plan(&[("A", "1", "a", "1")], &[])), [Rule::Cycle]);
        let lanes = [("A", "1", "a", ""), ("B", "2", "b", "1"), ("A", "3", "c", "2")];
        assert_eq!(codes(&plan(&lanes, &[])), [Rule::LaneCycle]);
    }

    #[test]
    fn headings_become_distinct_branch_names() {
        let long = "5. Make the whole exporter faster than it ever was";
        let headings = ["1. CSV export", "2) **CSV** export!", "3. 导出", "../..", long];
        let rows: Vec<_> = headings.iter().map(|heading| (*heading, *heading, "a", "")).collect();
        let names: Vec<_> = plan(&rows, &[]).lanes.into_iter().map(|lane| lane.name).collect();
        assert_eq!(
            names,
            ["csv-export", "csv-export_2", "3", "tasks", "make-the-whole-exporter-faster"]
        );
    }

    #[test]
    fn every_pair_that_overlaps_is_near_and_others_are_spared() {
        let globs = "a a/** a/b a/b.rs a/bc a* a/*.rs **/b.rs {a,c}/b c/ c/[id] c/[a-c] ./c/b .";
        let claims = globs.split(' ').map(|glob| Scope::new([glob]).unwrap()).collect_vec();
        let near = near_pairs(&claims);
        for (a, b) in (0..claims.len()).tuple_combinations() {
            let overlaps = claims[a].overlap_given(&claims[b], &|_| false).is_some();
            assert!(!overlaps || near.contains(&(b, a)), "{} and {}", claims[a], claims[b]);
        }
        assert!(!near.contains(&(4, 2)) && !near.contains(&(9, 0)));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_plan_that_verifies_has_safe_waves(
            shape in prop::collection::vec((0..3_usize, 0..8_usize, prop::option::of(0..6_usize)), 1..7)
        ) {
            let digits = ["0", "1", "2", "3", "4", "5", "6", "7"];
            let rows: Vec<_> = shape.iter().zip(digits)
                .map(|(&(lane, path, after), id)| (digits[lane], id, digits[path], after.map_or("", |at| digits[at])))
                .collect();
            let schedule = plan(&rows, &[]);
            let wave = |id: &str| schedule.waves.iter().position(|wave| wave.iter().any(|own| own == id));
            for (_, id, path, after) in rows.iter().filter(|_| schedule.problems.is_empty()) {
                prop_assert!(wave(id) > wave(after));
                prop_assert!(rows.iter().all(|other| other.1 == *id || other.2 != *path || wave(other.1) != wave(id)));
            }
        }
    }
}
