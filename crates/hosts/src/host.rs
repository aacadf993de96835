//! What the rest of Shepherd knows of a host. Each host's module fills in one [`Host`].

use std::path::Path;

use shepherd_policy::{Harness, ModelHint, Role};

use crate::content::{Compiled, ContentError, Library, Tree};
use crate::exchange::Vocabulary;
use crate::headless::Headless;
use crate::{
    Audience, Call, Child, Event, Hook, Link, Notices, PayloadError, Reply, ShellPrefix, Variables,
};

/// Stands for the model of whoever dispatches.
pub const INHERIT: &str = "inherit";

/// One host. No field has a default, so a new host cannot leave one out.
pub struct Host {
    /// Its name in flags and config.
    pub harness: Harness,
    /// Its name, as its users know it.
    pub title: &'static str,
    /// Its payloads and replies.
    pub adapter: &'static dyn Adapter,
    /// How it runs with nobody at its keyboard.
    pub headless: &'static dyn Headless,
    /// Its tools, if an extension or plugin sends their calls to `shepherd dispatch`.
    pub(crate) vocabulary: Option<&'static dyn Vocabulary>,
    /// The entries of its `hooks` table that make it call the given program.
    pub hooks: fn(&str) -> Vec<Hook>,
    /// The tools that only read. A call of one is judged only if the config denies the tool.
    pub readers: &'static [&'static str],
    /// Whether a tool that is no reader cannot write to a work tree either.
    pub(crate) is_harmless: fn(&str) -> bool,
    /// The variable in which it tells a hook where the session began.
    pub project_variable: Option<&'static str>,
    /// Where it keeps its files.
    pub files: Files,
    /// How it runs shell commands.
    pub shell: Shell,
    /// How it starts children.
    pub children: Children,
    pub(crate) models: ModelRules,
    /// Lays out all that `shepherd compile` writes.
    pub(crate) package: fn(&Self, &Library) -> Compiled,
    /// Lays out the agents and skills that `shepherd init` puts in a project's own folders.
    pub(crate) project: fn(&Self, &Library) -> Compiled,
}

/// Where a host keeps its files.
pub struct Files {
    /// Its folder in a work tree.
    pub folder: &'static str,
    /// The files in that folder that say which hooks run. No scope reaches them.
    pub sealed_in_folder: &'static [&'static str],
    /// The files and folders in a work tree that show the host to be in use.
    pub signs: &'static [&'static str],
    /// The folders of a work tree in which it would find the skills that `init` writes for any host.
    pub skills: &'static [&'static str],
    /// Its folder of user-level settings, relative to the user's home.
    pub home: &'static str,
    /// The variable that names another such folder.
    pub home_variable: &'static str,
    /// What says, in that folder, which hooks run. No scope reaches it.
    pub sealed_in_home: &'static [&'static str],
    /// The top-level keys in its sealed files that bear on which hooks run. It rewrites other keys
    /// by itself, as when the user answers a prompt. With none, every change counts.
    pub hook_keys: &'static [&'static str],
    /// The folders in its home that hold the main agent's plans and memory. `*` stands for one name.
    pub(crate) memory: &'static [&'static str],
}

/// How a host runs shell commands.
pub struct Shell {
    /// The variables that may name its shell, the strongest first. With none, it is bash.
    pub variables: &'static [&'static str],
    /// How it hands every command to Shepherd, if it can. Otherwise the hook rewrites a command.
    pub prefix: Option<&'static dyn ShellPrefix>,
    /// Set if the `shepherd` commands that write to git must not be rewritten, and so get no
    /// command ticket. It is the variable in which such a command finds its agent's id instead.
    pub bare_agent_variable: Option<&'static str>,
    /// Set if its sandbox gives commands a temp folder of their own, inside the usual one. That
    /// folder's name is this, followed by the user's id.
    pub temp_prefix: Option<&'static str>,
    /// Whether the user's rules must allow the line that routes a command too. That line then calls
    /// `shepherd` by name where it can, since a path outside the work tree needs consent of its own.
    pub vets_routing: bool,
}

/// How a host starts children.
pub struct Children {
    /// The field of its dispatch tool that names the agent to start.
    pub(crate) role_field: &'static str,
    /// What stands before a role's name in that field.
    pub(crate) role_prefix: &'static str,
    /// The paragraph that tells an agent in a project how to dispatch.
    pub(crate) how_to_dispatch: &'static str,
    /// Whether its default limits on agents leave a conductor room for its writers.
    pub has_room_for_conductors: bool,
    /// Whether an agent that is about to stop can be [sent back](Reply::SendBack) to work.
    pub holds_stop: bool,
}

/// The models that a host can be asked for.
pub(crate) struct ModelRules {
    /// Its model for a hint that the config does not map, if it has one.
    pub(crate) default: fn(ModelHint) -> Option<&'static str>,
    /// Whether it takes this name for a model.
    pub(crate) accepts: fn(&str) -> bool,
    /// What it takes, in words.
    pub(crate) form: &'static str,
}

impl Host {
    /// Whether a call of this tool could write to a work tree.
    pub fn may_write(&self, tool: &str) -> bool {
        !self.readers.contains(&tool) && !(self.is_harmless)(tool)
    }

    /// Its whole tree: a plugin, a project's files or a package's content.
    pub fn compile(&self, library: &Library) -> Result<Tree, ContentError> {
        Ok(Tree::new(self.harness, (self.package)(self, library)?))
    }

    /// The agents and skills that go into a project's own folders.
    pub fn project_files(&self, library: &Library) -> Result<Tree, ContentError> {
        Ok(Tree::new(self.harness, library.in_a_project((self.project)(self, library)?)))
    }
}

impl Files {
    /// Whether `path`, relative to the host's home, is a plan or a memory of the main agent's.
    pub fn is_memory(&self, path: &Path) -> bool {
        self.memory.iter().any(|folder| {
            let mut names = path.iter();
            folder.split('/').all(|part| names.next().is_some_and(|it| part == "*" || it == part))
                && names.next().is_some()
        })
    }
}

impl Children {
    /// The name under which the host knows `role`.
    pub fn address(&self, role: Role) -> String {
        format!("{}{role}", self.role_prefix)
    }

    /// How to ask for `role`, in words that follow "dispatch it with".
    pub fn asking_for(&self, role: Role) -> String {
        format!("`{}` set to `{}`", self.role_field, self.address(role))
    }
}

/// Reads one host's payloads, and writes its replies.
pub trait Adapter: Sync {
    /// Reads one payload. Gives nothing for an event that needs no decision.
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError>;

    /// What to print in answer. `event` is none when the payload could not be read.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String>;

    /// Who would read notices that were added to `output`, the reply to `payload`.
    fn audience(&self, _payload: &[u8], _output: Option<&str>) -> Audience {
        Audience::default()
    }

    /// Whether its agents cannot be told anything in the reply before a tool, but only after it.
    fn hears_only_after_tools(&self) -> bool {
        false
    }

    /// That reply, with notices for its [audience](Self::audience).
    fn with_notices(
        &self,
        payload: &[u8],
        output: Option<&str>,
        notices: &Notices,
    ) -> Option<String> {
        crate::notices::added(payload, output, notices)
    }

    /// The names of the agents that come with the host.
    fn built_in_agents(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The folders in which the host keeps the memory of the agent called `name`, within its folder
    /// in a work tree or in the user's home.
    fn memory_folders(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Reads the start of [`Child::record`](crate::Child::record). Gives nothing if it is not yet
    /// whole.
    fn link(&self, _record: &[u8]) -> Option<Link> {
        None
    }

    /// Whether a child's [`Launch::name`](crate::Launch::name) is its address, which no sibling can
    /// share.
    fn names_children(&self) -> bool {
        false
    }

    /// What a dispatch call says that its child may be addressed by, besides its id.
    fn address(&self, _dispatch: &Call) -> Option<String> {
        None
    }

    /// The model that a dispatch call asks for, if that should stand in place of the role's.
    fn chosen_model(&self, _dispatch: &Call) -> Option<String> {
        None
    }

    /// If a host that was started with these arguments is the child of an agent in another process:
    /// the id of that agent's conversation, and this child.
    fn detached_child(&self, _arguments: &[String]) -> Option<(String, Child)> {
        None
    }

    /// The name of the shell that the host picked for a rerouted command, if that can differ from one
    /// call to the next. `is_this_program` says whether a path leads to Shepherd.
    fn calling_shell(&self, _: Variables, _is_this_program: fn(&str) -> bool) -> Option<&str> {
        None
    }

    /// The root of the repository whose personal hooks this process's host has loaded, if it runs
    /// those beside the shared ones.
    fn personal_setup(&self, _: Variables) -> Option<String> {
        None
    }

    /// The file under that root which must hold the personal hooks, if no variable shows that it does.
    fn personal_hooks(&self) -> Option<&'static str> {
        None
    }

    /// The field in which a shared hook tells a starting session that Shepherd is not installed.
    fn notice_field(&self) -> &'static str {
        "systemMessage"
    }

    /// Whether the [`Event::session`] of a child's child holds its parent's id, for want of the main
    /// agent's.
    fn names_only_parents(&self) -> bool {
        false
    }

    /// Whether it sends [`Kind::Compacting`](crate::Kind::Compacting), and nothing once it has
    /// compacted.
    fn compacts_silently(&self) -> bool {
        false
    }

    /// Whether a child's record goes on to tell of its turns.
    fn records_turns(&self) -> bool {
        false
    }

    /// Whether the end of such a record shows that the child's last turn is over. `tail` may start
    /// and end within a line.
    fn is_turn_over(&self, _tail: &[u8]) -> bool {
        false
    }
}
