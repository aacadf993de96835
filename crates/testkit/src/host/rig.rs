//! A sandbox, a model server and a host, put together.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::rc::Rc;

use super::isolation::{Account, isolate};
use super::process::Process;
use super::{Agent, Driver, Launch, Rule};
use crate::Sandbox;
use crate::model::{Request, Server, marker};

/// Runs the calling test's `scenario` under a real host, as an ordinary user with no network.
///
/// The test starts again in a namespace, so it must do nothing but call this, once.
pub fn run(binary: &str, driver: impl Driver + 'static, scenario: impl FnOnce(&mut Rig)) {
    run_as(Account::Ordinary, binary, driver, scenario);
}

/// [`run`] as the given kind of user.
pub fn run_as(
    account: Account,
    binary: &str,
    driver: impl Driver + 'static,
    scenario: impl FnOnce(&mut Rig),
) {
    let driver = Rc::new(driver);
    isolate(
        account,
        || driver.install(),
        || scenario(&mut Rig::new(Sandbox::new(binary), driver.clone())),
    );
}

/// A [`Sandbox`], to which it dereferences, in which a host is ready to start.
pub struct Rig {
    sandbox: Sandbox,
    pub(super) server: Server,
    pub(super) driver: Rc<dyn Driver>,
    agents: Cell<usize>,
}

impl Rig {
    fn new(mut sandbox: Sandbox, driver: Rc<dyn Driver>) -> Self {
        // Hosts start login shells, and the system's profile resets PATH.
        let profile = format!("export PATH={}:$PATH\n", sandbox.bin().display());
        sandbox.write(sandbox.home().join(".profile"), profile);
        let server = Server::start();
        driver.configure(&mut sandbox, &server.url());
        Self { sandbox, server, driver, agents: Cell::new(0) }
    }

    /// Moves to another host, keeping the sandbox. [`run`]'s driver must have installed it.
    pub fn switch_to(&mut self, driver: impl Driver + 'static) -> &mut Self {
        driver.configure(&mut self.sandbox, &self.server.url());
        self.driver = Rc::new(driver);
        self
    }

    /// A rig for another host in the same sandbox, which must have been installed beforehand.
    pub fn beside(&self, driver: impl Driver + 'static) -> Self {
        let other = Self::new(self.sandbox.clone(), Rc::new(driver));
        // The hosts' logs are named by these numbers.
        other.agents.set(100);
        other
    }

    /// The host's driver.
    pub fn driver(&self) -> &dyn Driver {
        &*self.driver
    }

    /// The host's name for `--harness`.
    pub fn harness(&self) -> &'static str {
        self.driver.harness()
    }

    /// Runs `shepherd init` and the steps that it leaves to the user, then commits everything.
    #[track_caller]
    pub fn init(&self) -> &Self {
        self.shepherd(&["init", "--harness", self.harness()]).ok();
        self.driver.after_init(self);
        self.commit("Set up Shepherd");
        self
    }

    /// Adds one of the user's own rules, and says whether the host has such rules.
    pub fn add_rule(&self, rule: Rule, words: &str) -> bool {
        self.driver.add_rule(self, rule, words)
    }

    /// Starts a session in the repository, and gives its main agent.
    #[track_caller]
    pub fn start(&self) -> Agent<'_> {
        self.start_in("", &[])
    }

    /// Starts a session in `dir`, with further arguments for the host.
    #[track_caller]
    pub fn start_in(&self, dir: impl AsRef<Path>, args: &[&str]) -> Agent<'_> {
        self.launch(dir.as_ref(), args, false)
    }

    /// Continues the latest session in a new host process.
    #[track_caller]
    pub fn resume(&self) -> Agent<'_> {
        self.launch(Path::new(""), &[], true)
    }

    /// Every request that the model has had.
    pub fn requests(&self) -> Vec<Request> {
        self.server.requests()
    }

    pub(super) fn next_agent(&self) -> usize {
        self.agents.replace(self.agents.get() + 1)
    }

    #[track_caller]
    fn launch(&self, dir: &Path, args: &[&str], resume: bool) -> Agent<'_> {
        let id = self.next_agent();
        let dir = self.path(dir);
        let prompt = format!("Get to work. {}", marker(id));
        let launch = Launch { url: &self.server.url(), prompt: &prompt, resume, args };
        let command = self.driver.launch(self, &launch).cwd(&dir).env("PWD", &dir).into_command();
        let log = self.root().join(format!("host-{id}.log"));
        let process = Process::spawn(command, log, self.driver.detaches_children());
        Agent::main(self, process.into(), id, dir)
    }
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::env::var_os("SHEPHERD_KEEP").is_some() {
            let lines = self.requests().into_iter().map(|request| format!("{}\n", request.body()));
            self.write(self.root().join("requests.jsonl"), lines.collect::<String>());
        }
    }
}
