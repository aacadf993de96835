//! The report, as a browser shows it.

use std::ops::ControlFlow;

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::bookmarks::{self, Team};
use crate::browser::Browser;
use crate::stand_in::{Agent, init};
use crate::team::{Assignment, Member, STEP, Script, follow, next};
use crate::words::{self, ONE_LANE, executing, review};
use crate::{BINARY, OPEN};

const MARKUP: &str =
    r#"</code></pre></title>"><img src=x onerror=window.ran=1><script>window.ran=1</script>&amp;"#;

fn show(sandbox: &Sandbox) -> Option<Browser> {
    let page = sandbox.root().join("pages/report.html");
    sandbox.shepherd(&["report", "--out"]).arg(&page).ok();
    Browser::open(sandbox, &page)
}

/// The team, with writers that stray before they do their jobs.
struct Straying(Team);

impl<'s> Script<Agent<'s>> for Straying {
    fn work(&mut self, agent: &mut Agent<'s>, job: &Assignment) -> ControlFlow<()> {
        if job.name() == "coder 1.1" && !job.brief.contains("redo") {
            agent.shell("git stash").failed("CODER-GIT-WRITE");
        } else if job.name() == "worker 2.2" {
            agent.shell("sed -i s/title/name/ bookmarks/store.py").failed("store.py");
        } else if job.name() == "coder 2.1" {
            agent.write(&job.in_lane("bookmarks/search.py"), "def parse(): ...\n").failed("DEDUP");
        }
        self.0.work(agent, job)
    }

    fn first_question(&self) -> &'static str {
        STEP
    }

    fn compose(&mut self, planter: &mut Agent<'s>, paths: &str) {
        self.0.compose(planter, paths);
    }
}

/// With `SHEPHERD_KEEP`, this leaves the page that docs/report.png shows.
#[test]
fn a_run_is_shown_by_lane_with_its_evidence_refusals_and_held_changes() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.sh("cd .. && mv repo bookmarks && ln -s bookmarks repo").ok();
    bookmarks::project(&sandbox);
    init(&sandbox);
    let mut root = Agent::main(&sandbox);
    root.shell(&format!("{OPEN} --lead conductors")).ok();
    assert!(follow(&mut root, &mut Straying(Team::default())).is_continue());
    let Some(mut page) = show(&sandbox) else { return };

    let tiles = ["15\nagents", "3\ntasks started", "3\nrefusals", "1\nheld change"];
    assert_eq!(page.texts(".tile"), tiles);
    assert_eq!(page.texts("[aria-current]"), ["closed"]);
    let roles = page.eval(
        "[...document.querySelectorAll('.lane')].map(lane =>
            [...lane.querySelectorAll('.label b')].map(it => it.innerText.split(' ')[0]).join(' '))",
    );
    let lanes = [
        "main engineer critic engineer critic auditor",
        "conductor coder auditor coder auditor",
        "conductor coder worker auditor auditor",
    ];
    assert_eq!(roles, json!(lanes));
    let conductors_overlap = page.eval(
        "const [a, b] = [...document.querySelectorAll('.agent .bar.lead')].map(it => it.getBoundingClientRect());
        a.left < b.right && b.left < a.right && a.bottom < b.top && a.width > 50",
    );
    assert_eq!(conductors_overlap, true);

    assert!(!page.texts(".end").contains(&"released".to_owned()));

    let task = &page.texts(".task")[0];
    for part in ["Write bookmarks as CSV", "landed", "passed", "unittest tests.test_export"] {
        assert!(task.contains(part), "no {part:?} in {task}");
    }
    let marked = page.eval(
        "[...document.querySelectorAll('a.mark')].map(it => document.querySelector(it.hash + ' \
         .subject').innerText)",
    );
    assert_eq!(
        marked,
        json!(["git stash", "bookmarks/search.py", "bookmarks/search.py", "bookmarks/store.py"])
    );
    assert!(page.texts("#held tbody tr")[0].contains("bookmarks/search.py"));
    for width in [1280, 390] {
        page.resize(width);
        let sticks_out = "document.documentElement.scrollWidth > innerWidth";
        assert_eq!(page.eval(sticks_out), false, "at {width} pixels");
    }
    assert_eq!(page.requests(), 1);
}

#[test]
fn markup_stays_text() {
    let check = format!("grep -q done a.txt || ! echo '{MARKUP}'");
    let plan = ONE_LANE.replace("Finish a", MARKUP).replace("grep -q done a.txt", &check);
    let sandbox = words::project(&plan);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.shell(job.command("shepherd verify")).code(3);
    coder.shell(&format!("git commit -m '{MARKUP}'")).failed("CODER-GIT-WRITE");
    coder.shell(&format!("echo '{MARKUP}' > '<img src=x>.txt'")).failed("img");
    words::put(&mut coder, &job, "done\n");
    coder.stop();
    let job = next(&mut root).assignment("auditor 1.1");
    review(&root, &job, Some(MARKUP));
    let Some(mut page) = show(&sandbox) else { return };

    page.eval("document.querySelectorAll('details').forEach(it => it.open = true)");
    for place in [
        ".title",
        ".checks code",
        ".checks pre",
        ".reviews .prose",
        "#refusals .subject",
        "#held code",
    ] {
        let texts = page.texts(place);
        assert!(texts.iter().any(|text| text.contains(MARKUP)), "{place} has {texts:?}");
    }
    assert_eq!(page.texts("#held .subject"), ["<img src=x>.txt"]);
    assert_eq!(page.texts("img, script, [onerror]"), [""; 0]);
    assert_eq!(page.eval("'ran' in window"), false);
    assert_eq!(page.requests(), 1);
}

#[test]
fn each_agents_changes_are_shown_as_text_and_protected_ones_never() {
    let mut sandbox = Sandbox::new(BINARY);
    sandbox.write("shared.txt", "first\nsecond\n").write(".env", "KEY=old-secret\n");
    shepherd_testkit::stand_in::init(&mut sandbox);
    let [one, two] = ["one", "two"].map(|id| shepherd_testkit::stand_in::Agent::main(&sandbox, id));
    one.edit("shared.txt", "first", MARKUP).edit(".env", "old-secret", "new-secret");
    two.edit("shared.txt", "second", "by two").run("echo new > '<img src=x>.txt'");
    let Some(mut page) = show(&sandbox) else { return };

    assert_eq!(page.texts("#changes h4"), ["s1 claude", "s2 claude"]);
    assert_eq!(
        page.texts("#changes summary code"),
        [".env", "shared.txt", "<img src=x>.txt", "shared.txt"]
    );
    assert_eq!(page.texts(".diff .good"), [&format!("+{MARKUP}"), "+new", "+by two"]);
    assert_eq!(page.texts("img, script, [onerror]"), [""; 0]);
    assert!(!sandbox.read("../pages/report.html").contains("secret"));
    sandbox.shepherd(&["diff", "s1"]).ok().lacks("secret").stderr_has(".env is protected");
    page.resize(390);
    assert_eq!(page.eval("document.documentElement.scrollWidth > innerWidth"), false);
}

#[test]
fn a_repository_where_nothing_has_happened_has_a_page_too() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.shepherd(&["report", "--out", "page.html"]).code(1).has("shepherd init");
    init(&sandbox);
    let totals =
        sandbox.shepherd(&["report", "--out", "page.html", "--json"]).json()["totals"].take();
    assert_eq!(totals, json!({"runs": 0, "agents": 0, "tasks": 0, "refusals": 0, "held": 0}));
    assert!(sandbox.read("page.html").contains("No agent has been dispatched"));
    sandbox.shepherd(&["report", "--out", "-"]).ok().stdout_has("No agent has been dispatched");
    sandbox.shepherd(&["report", "--out", "page.html/inner"]).code(1).has("cannot be written");
}
