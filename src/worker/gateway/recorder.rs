//! Writes a job's footprint as the job runs.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::model::{
    effect::Effect,
    footprint::{Exchange, Footprint, Noted, RequestKind},
    gap::Gap,
    step::RequestPattern,
};

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Record>>);

#[derive(Default)]
struct Record {
    footprint: Footprint,
    /// The whole body of each exchange, for `sent` steps.
    bodies: Vec<String>,
    /// The index of the next capture.
    capture: usize,
}

/// One exchange of the footprint, to fill in as it goes on.
#[derive(Clone)]
pub struct Entry {
    recorder: Recorder,
    index: usize,
}

impl Recorder {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().expect("no holder panics")
    }

    pub fn begin(&self, exchange: Exchange, body: String) -> Entry {
        let mut record = self.record();
        let capture = record.capture;
        record.footprint.exchanges.push(Exchange { capture, ..exchange });
        record.bodies.push(body);
        Entry { recorder: self.clone(), index: record.bodies.len() - 1 }
    }

    /// Adds what led up to a capture. All that comes later belongs to the next one.
    pub fn end_capture(&self, effects: Vec<Effect>, gaps: impl IntoIterator<Item = Gap>) {
        let mut record = self.record();
        let capture = record.capture;
        record.footprint.effects.extend(effects.into_iter().map(|what| Noted { capture, what }));
        record.footprint.gaps.extend(gaps.into_iter().map(|what| Noted { capture, what }));
        record.capture += 1;
    }

    pub fn read<T>(&self, look: impl FnOnce(&Footprint) -> T) -> T {
        look(&self.record().footprint)
    }

    /// The body of each request that the page has sent there, in order.
    pub fn sent_to(&self, pattern: &RequestPattern) -> Vec<String> {
        let record = self.record();
        let fits = |exchange: &Exchange| {
            !matches!(exchange.kind, RequestKind::Browser | RequestKind::Check)
                && pattern.matches(&exchange.method, &exchange.address)
        };
        let all = record.footprint.exchanges.iter().zip(&record.bodies);
        all.filter(|(exchange, _)| fits(exchange)).map(|(_, body)| body.clone()).collect()
    }
}

impl Entry {
    pub fn update<T>(&self, change: impl FnOnce(&mut Exchange) -> T) -> T {
        change(&mut self.recorder.record().footprint.exchanges[self.index])
    }
}
