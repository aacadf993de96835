//! A model server whose every answer comes from the test.
//!
//! A conversation belongs to the last [`marker`] in its user-side text. Its requests wait until
//! the test takes and answers them, so an agent stays live, and still, for as long as a test likes.

mod reply;
mod request;

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

pub use reply::{Call, Reply};
pub use request::{Output, Request};

/// What the server answers when it is asked to summarise a conversation.
pub(crate) const SUMMARY: &str = "Carry on from this summary.";

/// The text that assigns a conversation to agent `id`.
pub fn marker(id: usize) -> String {
    format!("@@agent-{id}@@")
}

/// The wire formats served.
#[derive(Debug, Clone, Copy)]
enum Dialect {
    Messages,
    Responses,
    ChatCompletions,
}

impl Dialect {
    fn of(target: &str) -> Option<Self> {
        match target.split('?').next()? {
            "/v1/messages" => Some(Self::Messages),
            "/v1/responses" => Some(Self::Responses),
            "/v1/chat/completions" => Some(Self::ChatCompletions),
            _ => None,
        }
    }
}

/// A request that the host is waiting on.
pub(crate) struct Pending {
    pub(crate) request: Request,
    stream: TcpStream,
}

impl Pending {
    pub(crate) fn answer(self, reply: &Reply) {
        let events = reply.encode(self.request.dialect, self.request.model());
        respond(&self.stream, "200 OK", &events);
    }

    /// The headers keep a host's own retries short.
    pub(crate) fn refuse_as_too_many(self) {
        let status = "429 Too Many Requests\r\nretry-after: 0\r\nx-should-retry: false";
        let body = r#"{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}"#;
        respond(&self.stream, status, body);
    }
}

#[derive(Default)]
struct State {
    waiting: Vec<Pending>,
    seen: Vec<Request>,
    /// Agents whose part is over, and their last words, which answer any further request.
    retired: HashMap<usize, String>,
    summarised: HashSet<usize>,
    /// Agents whose every request is over the rate limit.
    limited: HashSet<usize>,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    arrived: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn serve(&self, stream: TcpStream) -> io::Result<()> {
        let (target, body) = read_request(&stream)?;
        let (Some(dialect), Ok(body)) = (Dialect::of(&target), serde_json::from_slice(&body))
        else {
            respond(&stream, "404 Not Found", "");
            return Ok(());
        };
        let request = Request::new(dialect, body);
        let pending = Pending { request: request.clone(), stream };
        let mut state = self.lock();
        match request.agent() {
            None => pending.answer(&Reply::text("Nothing to add.")),
            Some(id) if state.limited.contains(&id) => pending.refuse_as_too_many(),
            Some(id) if request.wants_summary() => {
                state.summarised.insert(id);
                pending
                    .answer(&Reply::text(format!("<summary>{SUMMARY} {}</summary>", marker(id))));
            }
            Some(id) => match state.retired.get(&id) {
                Some(words) => pending.answer(&Reply::text(words)),
                None => state.waiting.push(pending),
            },
        }
        state.seen.push(request);
        self.arrived.notify_all();
        Ok(())
    }
}

/// The server, listening on loopback until dropped.
pub(crate) struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback is up");
        let address = listener.local_addr().expect("the listener is bound");
        let shared = Arc::new(Shared::default());
        let accepting = Arc::clone(&shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !accepting.lock().closed) {
                let shared = Arc::clone(&accepting);
                std::thread::spawn(move || shared.serve(stream));
            }
        });
        Self { address, shared }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The oldest waiting request of any of `agents`, if one comes within `patience`.
    pub(crate) fn take(&self, agents: &[usize], patience: Duration) -> Option<Pending> {
        let find = |state: &State| {
            let wanted = |id| agents.contains(&id);
            state.waiting.iter().position(|pending| pending.request.agent().is_some_and(wanted))
        };
        let idle = |state: &mut State| find(state).is_none();
        let waited = self.shared.arrived.wait_timeout_while(self.shared.lock(), patience, idle);
        let (mut state, _) = waited.unwrap_or_else(std::sync::PoisonError::into_inner);
        find(&state).map(|index| state.waiting.remove(index))
    }

    /// The agents that have a request waiting, the oldest first.
    pub(crate) fn waiting(&self) -> Vec<usize> {
        self.shared.lock().waiting.iter().filter_map(|it| it.request.agent()).collect()
    }

    /// Refuses every further request of `agent` as over the rate limit.
    pub(crate) fn limit(&self, agent: usize) {
        self.shared.lock().limited.insert(agent);
    }

    /// Answers every further request of `agent` with `words`.
    pub(crate) fn retire(&self, agent: usize, words: &str) {
        self.shared.lock().retired.insert(agent, words.to_owned());
        while let Some(pending) = self.take(&[agent], Duration::ZERO) {
            pending.answer(&Reply::text(words));
        }
    }

    /// Whether the host has asked for a summary of `agent`'s conversation since the last call.
    pub(crate) fn take_summarised(&self, agent: usize) -> bool {
        self.shared.lock().summarised.remove(&agent)
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.shared.lock().seen.clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.lock().closed = true;
        // Wakes the accepting thread, so that it sees the flag.
        drop(TcpStream::connect(self.address));
    }
}

fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let length = request.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"));
    let length = length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((request.path.unwrap_or_default().to_owned(), body))
}

fn respond(mut stream: &TcpStream, status: &str, body: &str) {
    let response = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/event-stream\r\ncontent-length: {}\r\n\
         connection: close\r\n\r\n{body}",
        body.len()
    );
    // A test may have killed the host.
    drop(stream.write_all(response.as_bytes()));
}
