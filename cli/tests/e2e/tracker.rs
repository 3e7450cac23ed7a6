//! A local GitHub or GitLab, as far as their documents describe creating and listing issues.

use std::{
    collections::{HashMap, VecDeque},
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

pub(crate) const TOKEN: &str = "secret";
/// Whatever `per_page` asks for, so that there are pages to turn.
const PAGE_SIZE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mishap {
    /// A 429 with `retry-after`.
    Limited,
    /// A 403 that does not say for how long.
    Forbidden,
    /// A 502, and the issue is not stored.
    Broken,
    /// The issue is stored, and the connection closed.
    ReplyDropped,
    /// The issue is stored, and the connection left open.
    ReplyHeld,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) issues: Vec<Value>,
    /// For the next requests to create, and to list.
    pub(crate) creating: VecDeque<Mishap>,
    pub(crate) listing: VecDeque<Mishap>,
    pub(crate) held: Vec<TcpStream>,
    /// Requests that came while it had asked to be left alone.
    pub(crate) too_early: usize,
    /// The number of the request after which it refuses connections.
    pub(crate) last_request: Option<usize>,
    quiet_until: Option<Instant>,
}

#[derive(Clone)]
pub(crate) struct LocalTracker {
    is_github: bool,
    pub(crate) url: String,
    state: Arc<Mutex<State>>,
}

struct Request {
    line: String,
    headers: HashMap<String, String>,
    body: Value,
}

/// The status, further headers and the body.
type Reply = (u16, String, Value);

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let line = lines.next()?;
    let headers: HashMap<_, _> = lines
        .filter_map(|line| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        })
        .collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

impl LocalTracker {
    /// It has some issues of other people's.
    pub(crate) fn start(is_github: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tracker = Self {
            is_github,
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        (0..3).for_each(|_| drop(tracker.store(&mut tracker.state(), &json!({"title": "other"}))));
        let serving = tracker.clone();
        thread::spawn(move || {
            for count in 1.. {
                let (stream, _) = listener.accept().unwrap();
                if serving.state().last_request == Some(count) {
                    drop(listener);
                    return serving.serve(stream);
                }
                serving.serve(stream);
            }
        });
        tracker
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn store(&self, state: &mut State, given: &Value) -> Value {
        let [text, address] =
            if self.is_github { ["body", "html_url"] } else { ["description", "web_url"] };
        let url = format!("{}/issues/{}", self.url, state.issues.len() + 1);
        state.issues.push_mut(json!({"title": given["title"], text: given[text], address: url, "state": "closed"})).clone()
    }

    fn serve(&self, mut stream: TcpStream) {
        let Some(request) = read(&stream) else { return };
        let state = &mut *self.state();
        match self.answer(&request, state) {
            Ok((status, headers, body)) => {
                let body = body.to_string();
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} .\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
                    body.len()
                );
            }
            Err(Mishap::ReplyHeld) => state.held.push(stream),
            Err(_) => {}
        }
    }

    fn answer(
        &self,
        Request { line, headers, body }: &Request,
        state: &mut State,
    ) -> Result<Reply, Mishap> {
        let refusal =
            |status, headers: &str| Ok((status, headers.to_owned(), json!({"message": "refused"})));
        let target = line.split(' ').nth(1).unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        if path
            != if self.is_github {
                "/repos/ours/bugs/issues"
            } else {
                "/projects/ours%2Fbugs/issues"
            }
        {
            return refusal(404, "");
        }
        if headers.get("authorization") != Some(&format!("Bearer {TOKEN}"))
            || !headers.contains_key("user-agent")
        {
            return refusal(401, "");
        }
        state.too_early +=
            usize::from(state.quiet_until.is_some_and(|until| Instant::now() < until));
        let creates = line.starts_with("POST");
        match if creates { state.creating.pop_front() } else { state.listing.pop_front() } {
            Some(Mishap::Limited) => {
                state.quiet_until = Some(Instant::now() + Duration::from_secs(3));
                refusal(429, "retry-after: 3\r\n")
            }
            Some(Mishap::Forbidden) => refusal(403, ""),
            Some(Mishap::Broken) => refusal(502, ""),
            Some(silence) => {
                self.store(state, body);
                Err(silence)
            }
            None if creates && body["title"] == "spam" => {
                refusal(if self.is_github { 422 } else { 400 }, "")
            }
            None if creates => {
                state.quiet_until = Some(Instant::now() + Duration::from_secs(1));
                Ok((201, String::new(), self.store(state, body)))
            }
            None => Ok(self.list(path, query, state)),
        }
    }

    fn list(&self, path: &str, query: &str, state: &State) -> Reply {
        let parameters: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        let page = parameters.get("page").map_or(1, |page| page.parse().unwrap());
        // Every issue here is closed, and GitHub lists only open ones unless it is told otherwise.
        let listed = if self.is_github && parameters.get("state").is_none_or(|state| state != "all")
        {
            &[]
        } else {
            &state.issues[..]
        };
        let next = match listed.len() > page * PAGE_SIZE {
            false => "x-next-page: \r\n".to_owned(),
            true if self.is_github => format!(
                "link: <{0}{path}?page=1>; rel=\"first\", <{0}{path}?state=all&page={1}>; rel=\"next\"\r\n",
                self.url,
                page + 1
            ),
            true => format!("x-next-page: {}\r\n", page + 1),
        };
        (200, next, json!(listed.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default()))
    }
}
