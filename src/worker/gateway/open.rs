//! The requests that are under way, which of them the page's clock waits for, and the `hold` steps.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use tokio::sync::oneshot;

use crate::model::step::RequestPattern;

#[derive(Clone, Default)]
pub struct OpenRequests(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    begun: usize,
    open: BTreeMap<usize, Entry>,
    holds: Vec<Hold>,
    /// When a channel last carried something, or something happened that the server may announce on one.
    last_activity: Option<Instant>,
}

struct Entry {
    method: String,
    address: String,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Awaited,
    Held,
    /// A long poll or a stream that has no answer yet, and needs none.
    Parked,
    Streaming,
}

struct Hold {
    name: String,
    pattern: RequestPattern,
    /// The request that it caught, and what lets that go on.
    caught: Option<(usize, oneshot::Sender<()>)>,
}

/// A request counts as open while this lives.
pub struct OpenRequest {
    all: OpenRequests,
    number: usize,
}

impl OpenRequests {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().expect("no holder panics")
    }

    pub fn begin(&self, method: &str, address: &str) -> OpenRequest {
        let mut table = self.table();
        table.begun += 1;
        let number = table.begun;
        let entry = Entry { method: method.into(), address: address.into(), state: State::Awaited };
        table.open.insert(number, entry);
        OpenRequest { all: self.clone(), number }
    }

    /// How many there have been, open or not.
    pub fn begun(&self) -> usize {
        self.table().begun
    }

    /// The requests that the page's clock has to wait for, as `METHOD address`.
    pub fn awaited(&self) -> Vec<String> {
        self.names(&[State::Awaited])
    }

    /// The requests that may stay unanswered.
    pub fn excused(&self) -> Vec<String> {
        self.names(&[State::Held, State::Parked])
    }

    /// The requests by which the server can tell the page something unasked.
    pub fn channels(&self) -> Vec<String> {
        self.names(&[State::Parked, State::Streaming])
    }

    fn names(&self, states: &[State]) -> Vec<String> {
        let name = |entry: &Entry| format!("{} {}", entry.method, entry.address);
        self.table().open.values().filter(|entry| states.contains(&entry.state)).map(name).collect()
    }

    /// For how long the open channels have been silent. `None` if there are none.
    pub fn silence(&self) -> Option<Duration> {
        let since = self.table().last_activity?;
        (!self.channels().is_empty()).then(|| since.elapsed())
    }

    /// Says that the server may soon push something.
    pub fn note_activity(&self) {
        self.table().last_activity = Some(Instant::now());
    }

    pub fn hold(&self, name: &str, pattern: &RequestPattern) {
        self.table().holds.push(Hold { name: name.into(), pattern: pattern.clone(), caught: None });
    }

    /// False if the hold has caught nothing yet.
    pub fn release(&self, name: &str) -> bool {
        let mut table = self.table();
        let Some(index) = table.holds.iter().position(|hold| hold.name == name && hold.caught.is_some())
        else {
            return false;
        };
        if let Some((number, release)) = table.holds.remove(index).caught {
            table.open.entry(number).and_modify(|entry| entry.state = State::Awaited);
            let _ = release.send(());
        }
        true
    }
}

impl OpenRequest {
    fn set(&self, state: State) {
        self.all.table().open.entry(self.number).and_modify(|entry| entry.state = state);
    }

    /// Lets it stay unanswered.
    pub fn park(&self) {
        self.set(State::Parked);
        self.all.note_activity();
    }

    /// Says that it is a stream, and has just carried something.
    pub fn stream(&self) {
        self.set(State::Streaming);
        self.all.note_activity();
    }

    /// Waits for its release, if a hold catches it.
    pub async fn pass_holds(&self, method: &str, address: &str) {
        let (release, released) = oneshot::channel();
        {
            let mut table = self.all.table();
            let catches = |hold: &&mut Hold| hold.caught.is_none() && hold.pattern.matches(method, address);
            let Some(hold) = table.holds.iter_mut().find(catches) else { return };
            hold.caught = Some((self.number, release));
        }
        self.set(State::Held);
        let _ = released.await;
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        let ended = self.all.table().open.remove(&self.number);
        if ended.is_some_and(|entry| entry.method != "GET") {
            self.all.note_activity();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_hold_catches_one_request_and_excuses_it_until_its_release() {
        let all = OpenRequests::default();
        all.hold("save", &RequestPattern { url: "/notes/*".into(), method: Some("PUT".into()) });
        assert!(!all.release("save"));

        let [read, first, second] = ["GET", "PUT", "PUT"].map(|method| all.begin(method, "/notes/1"));
        assert!(read.pass_holds("GET", "/notes/1").now_or_never().is_some());
        let mut held = Box::pin(first.pass_holds("PUT", "/notes/1"));
        assert!((&mut held).now_or_never().is_none());
        assert!(second.pass_holds("PUT", "/notes/1").now_or_never().is_some());
        drop((read, second));
        assert_eq!((all.awaited(), all.excused()), (vec![], vec!["PUT /notes/1".into()]));

        assert!(all.release("save"));
        assert!(held.now_or_never().is_some());
        assert_eq!((all.awaited(), all.excused()), (vec!["PUT /notes/1".into()], vec![]));
    }
}
