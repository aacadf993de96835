//! One interface to every real host.
//!
//! A test plays the model for each agent in turn, in straight-line code:
//!
//! ```text
//! let mut main = rig.init().start();
//! let [mut a, mut b] = main.dispatch_all([Job::coder("a/**"), Job::coder("b/**")]);
//! a.write("a/new.txt", "mine\n").ok();
//! b.shell("echo theirs > a/new.txt").failed("a/new.txt");
//! main.join([a, b]);
//! main.finish();
//! ```
//!
//! Between its steps an agent waits for the model, so both children above are live throughout.

mod agent;
mod driver;
mod driving;
mod isolation;
mod job;
#[cfg(target_os = "linux")]
pub mod limits;
mod process;
mod result;
mod rig;
mod screen;
mod terminal;

pub use agent::{Agent, Stopped};
pub use driver::{Dispatch, Driver, Launch, Progress, Rule};
pub use driving::{Driven, Driving};
pub use isolation::Account;
pub use job::{Job, Role};
pub use result::ToolResult;
pub use rig::{Rig, run, run_as};
pub use screen::Screen;
pub use terminal::Terminal;
