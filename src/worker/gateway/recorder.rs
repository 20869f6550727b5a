//! Writes a job's footprint as the job runs.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use crate::model::{
    Digest,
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
    /// By a body's digest, its length in UTF-16 units.
    text_lengths: BTreeMap<Digest, u32>,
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

    pub fn text_lengths(&self) -> BTreeMap<Digest, u32> {
        self.record().text_lengths.clone()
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
    pub fn note_text_length(&self, body: Digest, length: usize) {
        self.recorder.record().text_lengths.extend(u32::try_from(length).map(|length| (body, length)));
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Exchange) -> T) -> T {
        change(&mut self.recorder.record().footprint.exchanges[self.index])
    }
}
