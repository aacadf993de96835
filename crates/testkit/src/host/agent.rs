//! One agent under a real host, with the test as its model.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::process::Process;
use super::{Dispatch, Job, Progress, Rig, ToolResult};
use crate::model::{Call, Pending, Reply, Request, SUMMARY, marker};

/// How long any one step may take, on a loaded machine.
pub(super) const PATIENCE: Duration = Duration::from_secs(180);
pub(super) const TICK: Duration = Duration::from_millis(50);

/// A live agent. Each method answers its pending request and waits for the next.
pub struct Agent<'r> {
    rig: &'r Rig,
    process: Rc<Process>,
    id: usize,
    dir: PathBuf,
    /// Absent while a tool call is under way.
    pending: Option<Pending>,
    /// The calls in the latest answer.
    calls: Vec<Call>,
    /// Absent for the main agent.
    origin: Option<Origin>,
}

/// How a child came to be.
#[derive(Clone)]
enum Origin {
    /// This call returns when the child ends.
    Foreground(Call),
    /// Its dispatch returned at once, with this.
    Background(ToolResult),
}

/// A child that has ended, and can be resumed.
#[derive(Debug)]
pub struct Stopped {
    /// The result of the call that started it.
    pub dispatched: ToolResult,
}

impl<'r> Agent<'r> {
    #[track_caller]
    pub(super) fn main(rig: &'r Rig, process: Rc<Process>, id: usize, dir: PathBuf) -> Self {
        let mut agent = Self { rig, process, id, dir, pending: None, calls: vec![], origin: None };
        agent.settle();
        agent
    }

    /// The request that the agent is waiting on: all that its model can see.
    #[track_caller]
    pub fn request(&self) -> &Request {
        &self.pending.as_ref().expect("the agent is in the middle of a tool call").request
    }

    /// Requires `text` somewhere in [`Agent::request`].
    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        assert!(self.request().has(text), "agent {} was never told {text:?}", self.id);
        self
    }

    /// Writes a whole file with the host's own tool. `path` is relative to the session's folder.
    #[track_caller]
    pub fn write(&mut self, path: &str, content: &str) -> ToolResult {
        self.call_each(self.rig.driver.write(&self.dir, path, content))
    }

    /// Replaces a line with the host's own tool.
    #[track_caller]
    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> ToolResult {
        self.call_each(self.rig.driver.edit(&self.dir, path, old, new))
    }

    /// Runs a shell command.
    #[track_caller]
    pub fn shell(&mut self, command: &str) -> ToolResult {
        self.call(self.rig.driver.shell(command))
    }

    /// Starts a shell command, so that other agents can act before [`Agent::result`].
    #[track_caller]
    pub fn begin_shell(&mut self, command: &str) {
        self.begin(self.rig.driver.shell(command));
    }

    /// Starts any call of this host's.
    #[track_caller]
    pub fn begin(&mut self, call: Call) {
        self.answer(Reply::calls([call]));
    }

    /// Makes any call of this host's.
    #[track_caller]
    pub fn call(&mut self, call: Call) -> ToolResult {
        self.answer(Reply::calls([call]));
        self.result()
    }

    /// Waits for the call under way.
    #[track_caller]
    pub fn result(&mut self) -> ToolResult {
        let call = self.calls.first().expect("the agent has made a call").clone();
        self.result_of(&call)
    }

    /// Claims that the context is full, and waits until the host has compacted it.
    #[track_caller]
    pub fn compact(&mut self) {
        let mut reply = Reply::calls([self.rig.driver.shell("true")]);
        reply.input_tokens = self.rig.driver.full_context();
        self.answer(reply);
        // The call and its result may be summarised away.
        self.calls.clear();
        self.settle();
        let deadline = Instant::now() + PATIENCE;
        while self.rig.driver.compacts_in_background() && !self.request().has(SUMMARY) {
            assert!(Instant::now() < deadline, "the host never used its summary");
            self.answer(Reply::calls([self.rig.driver.shell("true")]));
            self.calls.clear();
            self.settle();
        }
        assert!(self.rig.server.take_summarised(self.id), "the host did not compact");
    }

    /// Says that the work is done, and waits to be sent back. Under a host that cannot do that, it
    /// does nothing and gives false.
    #[track_caller]
    pub fn is_sent_back(&mut self) -> bool {
        let holds = self.rig.driver.holds_stop();
        if holds {
            self.answer(Reply::text("All done."));
            self.settle();
        }
        holds
    }

    /// Starts a child, and requires that it does start.
    #[track_caller]
    pub fn dispatch(&mut self, job: Job) -> Self {
        let [child] = self.dispatch_all([job]);
        child
    }

    /// Starts children in one turn, and returns once all of them are live.
    #[track_caller]
    pub fn dispatch_all<const N: usize>(&mut self, jobs: [Job; N]) -> [Self; N] {
        match self.try_dispatch_all(jobs.into()).map(<[Self; N]>::try_from) {
            Ok(Ok(children)) => children,
            Ok(Err(_)) => unreachable!("there is one child for each job"),
            Err(refusal) => panic!("the dispatch was refused:\n{}", refusal.text),
        }
    }

    /// Requires that the dispatch is refused, and gives the refusal.
    #[track_caller]
    pub fn dispatch_refused(&mut self, job: Job) -> ToolResult {
        self.try_dispatch_all(vec![job]).err().expect("the dispatch should have been refused")
    }

    /// Starts children in one turn, or gives the first refusal.
    #[track_caller]
    pub fn try_dispatch_all(&mut self, mut jobs: Vec<Job>) -> Result<Vec<Self>, ToolResult> {
        let driver = &self.rig.driver;
        if driver.detaches_children() && jobs.len() > 1 {
            jobs.iter_mut().for_each(|job| job.foreground = false);
        }
        if driver.nests_only_in_foreground() && self.origin.is_some() {
            jobs.iter_mut().for_each(|job| job.foreground = true);
        }
        let blocks = driver.has_foreground() && jobs.iter().any(|job| job.foreground);
        let mut started = Vec::new();
        for job in jobs {
            let job = self.labelled(job)?;
            let id = self.rig.next_agent();
            let prompt = format!("{}\n{}", job.prompt(), marker(id));
            let name = job.label.clone().unwrap_or_else(|| format!("agent_{id}"));
            started
                .push((id, driver.dispatch(&Dispatch { job: &job, prompt: &prompt, name: &name })));
        }
        self.answer(Reply::calls(started.iter().map(|(_, call)| call.clone()).collect::<Vec<_>>()));
        let mut children = Vec::new();
        for (id, call) in started {
            children.push(if blocks {
                self.foreground_child(id, call)?
            } else {
                let result = self.result_of(&call);
                self.background_child(id, result.clone(), result)?
            });
        }
        Ok(children)
    }

    /// Ends children, and waits until the host has told this agent so. Children dispatched in
    /// the foreground together must be joined together.
    #[track_caller]
    pub fn join(&mut self, children: impl IntoIterator<Item = Self>) -> Vec<Stopped> {
        let ended: Vec<_> =
            children.into_iter().map(|mut child| (child.retire(), child.origin)).collect();
        let mut stopped = Vec::new();
        for (words, origin) in ended {
            let dispatched = match origin.expect("only a child can be joined") {
                Origin::Foreground(call) => self.result_of(&call),
                Origin::Background(result) => result,
            };
            let deadline = Instant::now() + PATIENCE;
            while !self.request().has(&words) {
                assert!(Instant::now() < deadline, "agent {} never heard {words:?}", self.id);
                let waiting_for = std::slice::from_ref(&dispatched);
                self.answer(self.rig.driver.wait(self.origin.is_none(), waiting_for));
                self.settle();
            }
            stopped.push(Stopped { dispatched });
        }
        stopped
    }

    /// Wakes a stopped child in the background, or gives the refusal.
    #[track_caller]
    pub fn resume(&mut self, child: &Stopped) -> Result<Self, ToolResult> {
        self.resume_with(child, "One more thing.")
    }

    /// [`Agent::resume`], with this message.
    #[track_caller]
    pub fn resume_with(&mut self, child: &Stopped, message: &str) -> Result<Self, ToolResult> {
        let id = self.rig.next_agent();
        let prompt = format!("{message}\n{}", marker(id));
        let result = self.call_each(self.rig.driver.resume(&child.dispatched, &prompt));
        self.background_child(id, result, child.dispatched.clone())
    }

    /// Ends the session, requires a clean exit, and gives all that the host printed.
    #[track_caller]
    pub fn finish(mut self) -> String {
        assert!(self.origin.is_none(), "a child ends through its parent's `join`");
        self.retire();
        let deadline = Instant::now() + PATIENCE;
        while self.process.status().is_none() && Instant::now() < deadline {
            std::thread::sleep(TICK);
        }
        let status = self.process.status();
        assert!(status.is_some_and(|status| status.success()), "the host's status is {status:?}");
        self.process.output()
    }

    pub(super) fn refuse_as_too_many(mut self) {
        self.pending
            .take()
            .expect("the agent is in the middle of a tool call")
            .refuse_as_too_many();
    }

    /// Kills the host, leaving it no chance to report anything.
    pub fn kill(self) {
        self.process.kill();
    }

    #[track_caller]
    fn labelled(&mut self, job: Job) -> Result<Job, ToolResult> {
        let Some(command) = job.brief_command().filter(|_| self.rig.driver.needs_label()) else {
            return Ok(job);
        };
        let result = self.shell(&command);
        if result.succeeded { Ok(job.briefed(&result.json())) } else { Err(result) }
    }

    #[track_caller]
    fn foreground_child(&mut self, id: usize, call: Call) -> Result<Self, ToolResult> {
        let first = self.next_request(&[id, self.id]);
        if first.request.agent() == Some(id) {
            return Ok(self.child(id, first, Origin::Foreground(call)));
        }
        self.pending = Some(first);
        Err(self.result_of(&call))
    }

    #[track_caller]
    fn background_child(
        &self,
        id: usize,
        result: ToolResult,
        dispatched: ToolResult,
    ) -> Result<Self, ToolResult> {
        if !result.succeeded {
            return Err(result);
        }
        Ok(self.child(id, self.next_request(&[id]), Origin::Background(dispatched)))
    }

    fn child(&self, id: usize, first: Pending, origin: Origin) -> Self {
        let (rig, process, dir) = (self.rig, Rc::clone(&self.process), self.dir.clone());
        Self { rig, process, id, dir, pending: Some(first), calls: vec![], origin: Some(origin) }
    }

    /// Gives the agent's last words, by which its parent learns that it has ended.
    #[track_caller]
    pub(super) fn retire(&mut self) -> String {
        let words = format!("Agent {} has finished.", self.id);
        self.answer(Reply::text(&words));
        self.rig.server.retire(self.id, &words);
        words
    }

    /// Makes calls one after another, and gives the last one's result.
    #[track_caller]
    fn call_each(&mut self, calls: Vec<Call>) -> ToolResult {
        let mut last = None;
        for call in calls {
            last = Some(self.call(call));
        }
        last.expect("a driver gives at least one call")
    }

    #[track_caller]
    fn answer(&mut self, reply: Reply) {
        for call in &reply.calls {
            eprintln!("[{}] {} {:.600}", self.id, call.name, call.input.to_string());
        }
        self.pending.take().expect("the agent is in the middle of a tool call").answer(&reply);
        self.calls = reply.calls;
    }

    #[track_caller]
    fn result_of(&mut self, call: &Call) -> ToolResult {
        self.settle();
        let output = self.request().output(&call.id).expect("the call's result is in the request");
        eprintln!("[{}]   -> {:.1500}", self.id, output.text.trim().replace('\n', "\n         "));
        crate::fired::note_reply(&output.text);
        match self.rig.driver.interpret(call, output) {
            Progress::Done(result) => result,
            Progress::Running(so_far, poll) => {
                let rest = self.call(poll);
                ToolResult { text: so_far + &rest.text, ..rest }
            }
        }
    }

    /// Waits for the request that follows the latest answer.
    #[track_caller]
    fn settle(&mut self) {
        while self.pending.is_none() {
            let next = self.next_request(&[self.id]);
            if self.calls.iter().all(|call| next.request.output(&call.id).is_some()) {
                self.pending = Some(next);
            } else {
                // A host may ask on the side how an agent is getting on.
                next.answer(&Reply::text("Working."));
            }
        }
    }

    #[track_caller]
    fn next_request(&self, agents: &[usize]) -> Pending {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(pending) = self.rig.server.take(agents, TICK) {
                return pending;
            }
            let status = self.process.status();
            assert!(status.is_none(), "the host ended ({status:?}) before agents {agents:?} spoke");
            assert!(Instant::now() < deadline, "no request from agents {agents:?} in {PATIENCE:?}");
        }
    }
}
