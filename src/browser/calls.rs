//! Pairs a protocol's numbered commands with their answers.

use std::{collections::HashMap, hash::Hash};

use serde_json::Value;
use tokio::sync::oneshot;

use super::{Fault, Result};

/// Who gets a command's answer.
pub enum Caller {
    Waiting(oneshot::Sender<Result<Value>>),
    /// Nobody can wait for the set-up of a page or worker, which may not answer until it runs. But
    /// no capture is right without it, so a refusal ends all calls.
    SetUp {
        method: &'static str,
        /// Finds an exception in an answer that is no error of the protocol.
        check: fn(Value) -> Result<Value>,
    },
}

impl Caller {
    pub fn waiting() -> (Self, impl Future<Output = Result<Value>> + use<>) {
        let (answer, answered) = oneshot::channel();
        (Self::Waiting(answer), async { answered.await.unwrap_or_else(|_| Err(Fault::browser_crashed())) })
    }

    fn give(self, result: Result<Value>) {
        if let Self::Waiting(answer) = self {
            // Some answers are not awaited.
            let _ = answer.send(result);
        }
    }
}

/// Each call has a `Tag`, which says whose end would leave it unanswered.
pub struct Calls<Tag, Id = u64> {
    last_number: u64,
    unanswered: HashMap<Id, (Tag, Caller)>,
    ended_by: Option<Fault>,
}

impl<Tag> Calls<Tag> {
    /// Gives the number that the command has to bear.
    pub fn begin(&mut self, tag: Tag, caller: Caller) -> u64 {
        self.last_number += 1;
        self.insert(self.last_number, tag, caller);
        self.last_number
    }
}

impl<Tag, Id: Eq + Hash> Calls<Tag, Id> {
    pub fn new() -> Self {
        Self { last_number: 0, unanswered: HashMap::new(), ended_by: None }
    }

    /// For a connection that numbers its commands itself.
    pub fn insert(&mut self, id: Id, tag: Tag, caller: Caller) {
        match &self.ended_by {
            Some(fault) => caller.give(Err(fault.clone())),
            None => drop(self.unanswered.insert(id, (tag, caller))),
        }
    }

    pub fn answer(&mut self, id: Id, result: Result<Value>) {
        match self.unanswered.remove(&id) {
            Some((_, Caller::SetUp { method, check })) => match result.and_then(check) {
                // What has ended needs no set-up.
                Ok(_) | Err(Fault::Gone | Fault::Closed) => {}
                Err(fault) => self.end(Fault::Broken(format!("the set-up failed at {method}: {fault}"))),
            },
            Some((_, caller)) => caller.give(result),
            None => {}
        }
    }

    /// Fails the calls whose page, frame or worker has ended.
    pub fn fail(&mut self, is_lost: impl Fn(&Tag) -> bool, fault: Fault) {
        for (_, (_, caller)) in self.unanswered.extract_if(|_, (tag, _)| is_lost(tag)) {
            caller.give(Err(fault.clone()));
        }
    }

    /// Fails every call, now and from now on. The first cause stays.
    pub fn end(&mut self, cause: Fault) {
        let cause = self.ended_by.get_or_insert(cause).clone();
        self.fail(|_| true, cause);
    }

    pub fn check_open(&self) -> Result<()> {
        self.ended_by.clone().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use serde_json::json;

    use super::*;

    fn call(calls: &mut Calls<char>, tag: char) -> (u64, impl Future<Output = Result<Value>> + use<>) {
        let (caller, answer) = Caller::waiting();
        (calls.begin(tag, caller), answer)
    }

    fn set_up(calls: &mut Calls<char>) -> u64 {
        let check = |value| if value == "thrown" { Err(Fault::Threw("TypeError".into())) } else { Ok(value) };
        calls.begin('a', Caller::SetUp { method: "Emulation.setDark", check })
    }

    #[test]
    fn answers_find_their_calls_in_any_order() {
        let mut calls = Calls::new();
        let ((first, one), (second, other)) = (call(&mut calls, 'a'), call(&mut calls, 'a'));
        calls.answer(second, Err(Fault::Gone));
        calls.answer(second + 1, Ok(json!("never asked for")));
        calls.answer(first, Ok(json!(1)));
        assert_eq!(one.now_or_never(), Some(Ok(json!(1))));
        assert_eq!(other.now_or_never(), Some(Err(Fault::Gone)));
    }

    #[test]
    fn a_page_that_ends_fails_only_its_own_calls() {
        let mut calls = Calls::new();
        let ((_, lost), (_, other)) = (call(&mut calls, 'a'), call(&mut calls, 'b'));
        set_up(&mut calls);
        calls.fail(|tag| *tag == 'a', Fault::page_crashed());
        assert_eq!(lost.now_or_never(), Some(Err(Fault::page_crashed())));
        assert_eq!(other.now_or_never(), None);
        assert_eq!(calls.check_open(), Ok(()));
    }

    #[test]
    fn a_failed_set_up_fails_every_call_with_its_reason() {
        for (answer, said) in [(Err(Fault::Broken("no".into())), "no"), (Ok(json!("thrown")), "TypeError")] {
            let mut calls = Calls::new();
            let (number, (_, earlier)) = (set_up(&mut calls), call(&mut calls, 'b'));
            calls.answer(number, answer);
            calls.end(Fault::browser_crashed());
            let reason = Fault::Broken(format!("the set-up failed at Emulation.setDark: {said}"));
            assert_eq!(earlier.now_or_never(), Some(Err(reason.clone())));
            assert_eq!(call(&mut calls, 'b').1.now_or_never(), Some(Err(reason.clone())));
            assert_eq!(calls.check_open(), Err(reason));
        }
    }

    #[test]
    fn a_page_may_close_during_its_set_up() {
        let mut calls = Calls::new();
        for answer in [Ok(json!({})), Err(Fault::Gone), Err(Fault::Closed)] {
            let number = set_up(&mut calls);
            calls.answer(number, answer);
        }
        assert_eq!(calls.check_open(), Ok(()));
    }
}
