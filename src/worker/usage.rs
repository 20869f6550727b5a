//! Finds out, at the end of a job, what it used of its scripts and style sheets.

use std::collections::{BTreeMap, BTreeSet};

use super::page::Page;
use crate::{
    browser::{
        World,
        scripts::CONTROL,
        usage::{Coverage, CoveredScript, Reported},
        witness::Witness,
    },
    model::{
        Digest,
        effect::Effect,
        footprint::{Answer, Exchange, Footprint, RequestKind},
        usage::{FunctionRange, ScriptUse},
    },
};

/// The elements that hold a document of their own.
const FRAME_TAGS: [&str; 5] = ["iframe", "frame", "object", "embed", "fencedframe"];

/// Has every document report the last of what it used, and takes the engine's coverage. What can't
/// be asked stays unknown.
pub async fn ask(page: &Page) -> Option<Coverage> {
    let (windows, end) = (page.windows(), format!("{CONTROL}.endUsage()"));
    for id in windows.ids().into_iter().filter(|id| windows.shows_page(*id)) {
        let window = windows.get(id);
        for frame in page.in_time(window.frames()).await.unwrap_or_default() {
            page.in_time(window.evaluate(&frame, World::Main, &end)).await.ok();
        }
    }
    page.in_time(windows.context().coverage()).await.ok().flatten()
}

/// `lengths` has that of each body, in UTF-16 units.
pub fn record(
    footprint: &mut Footprint,
    witness: &Witness,
    coverage: Option<Coverage>,
    lengths: &BTreeMap<Digest, u32>,
) {
    // No engine is sure to hear the first or the last words of a window that a page opened.
    let opens_windows = footprint.effects.iter().any(|effect| matches!(effect.what, Effect::Window { .. }));
    let reported = if opens_windows { Reported::default() } else { witness.usage().reported() };
    let ran = coverage.map(|coverage| functions_run(footprint, &coverage, lengths)).unwrap_or_default();
    footprint.script = ScriptUse { ran, texts_read: reported.texts_read };
    let is_watched = !footprint.answers().any(may_declare_shadow_roots);
    footprint.style = reported.style.filter(|_| is_watched);
    if let Some(style) = &mut footprint.style {
        style.has_other_viewports |= FRAME_TAGS.iter().any(|tag| style.tags.contains(*tag));
    }
}

/// Script can change such a root before anyone is able to watch it. The gateway looks for them only
/// in answers with the status 200.
fn may_declare_shadow_roots((exchange, answer): (&Exchange, &Answer)) -> bool {
    let is_document = matches!(exchange.kind, RequestKind::Document | RequestKind::Frame);
    let is_unread = answer.media_type.contains("html") && !matches!(answer.status, 200 | 300..400);
    answer.declares_shadow_roots || (is_document && is_unread)
}

fn functions_run(
    footprint: &Footprint,
    coverage: &Coverage,
    lengths: &BTreeMap<Digest, u32>,
) -> BTreeMap<Digest, BTreeSet<FunctionRange>> {
    let mut bodies = BTreeMap::<Digest, Vec<&Exchange>>::new();
    for (exchange, answer) in footprint.answers().filter(|(_, answer)| answer.status == 200) {
        if let Some(digest) = answer.digest {
            bodies.entry(digest).or_default().push(exchange);
        }
    }
    let mut by_address = BTreeMap::<&str, Vec<&CoveredScript>>::new();
    coverage.scripts.iter().for_each(|script| by_address.entry(&script.address).or_default().push(script));
    // A redirect, a `sourceURL` or `eval` leaves a script with no file's address. It may be any file of its length.
    let files: BTreeSet<_> = bodies.values().flatten().map(|exchange| exchange.address.as_str()).collect();
    let strays = coverage.scripts.iter().filter(|script| !files.contains(script.address.as_str()));
    let stray_lengths: BTreeSet<_> = strays.map(|script| script.length).collect();

    let ran_in = |digest: &Digest, exchanges: &[&Exchange]| {
        let length = lengths.get(digest).filter(|length| !stray_lengths.contains(length))?;
        let mut ran = BTreeSet::new();
        for Exchange { address, kind, .. } in exchanges {
            let is_only_run = matches!(kind, RequestKind::Script | RequestKind::Unknown)
                && !coverage.used_elsewhere.contains(address);
            for script in by_address.get(address.as_str()).filter(|_| is_only_run)? {
                // With another length it is another body, or was decoded otherwise than as UTF-8.
                ran.extend((script.length == *length).then_some(&script.ran)?);
            }
        }
        Some(ran)
    };
    bodies.iter().filter_map(|(digest, exchanges)| Some((*digest, ran_in(digest, exchanges)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "0123456789";

    fn served(address: &str, kind: RequestKind) -> Exchange {
        let answer = Answer { status: 200, digest: Some(Digest::of(BODY)), ..Answer::default() };
        Exchange { address: address.into(), kind, answer: Some(answer), ..Exchange::default() }
    }

    /// Each script is its address, its length and the start of the one function that ran.
    fn starts(exchanges: &[Exchange], scripts: &[(&str, u32, u32)], elsewhere: &[&str]) -> Option<Vec<u32>> {
        let covered = |&(address, length, start): &(&str, u32, u32)| CoveredScript {
            address: address.into(),
            length,
            ran: vec![[start, length]],
        };
        let coverage = Coverage {
            scripts: scripts.iter().map(covered).collect(),
            used_elsewhere: elsewhere.iter().map(|address| address.to_string()).collect(),
        };
        let footprint = Footprint { exchanges: exchanges.to_vec(), ..Footprint::default() };
        let mut ran = functions_run(&footprint, &coverage, &[(Digest::of(BODY), 10)].into());
        Some(ran.remove(&Digest::of(BODY))?.into_iter().map(|[start, _]| start).collect())
    }

    #[test]
    fn a_body_has_what_ran_in_each_of_its_copies() {
        let both = ["/a", "/b"].map(|address| served(address, RequestKind::Script));
        let scripts = [("/a", 10, 1), ("/a", 10, 2), ("/b", 10, 3), ("", 9, 4)];
        assert_eq!(starts(&both, &scripts, &["/c"]), Some(vec![1, 2, 3]));
    }

    #[test]
    fn a_body_that_may_have_run_uncounted_is_left_out() {
        let (file, run) = (served("/a", RequestKind::Script), ("/a", 10, 1));
        let alone = std::slice::from_ref(&file);
        assert_eq!(starts(alone, &[run], &[]), Some(vec![1]));
        assert_eq!(starts(alone, &[], &[]), None);
        assert_eq!(starts(alone, &[run], &["/a"]), None);
        assert_eq!(starts(alone, &[run, ("/a", 11, 2)], &[]), None);
        assert_eq!(starts(alone, &[run, ("/redirected", 10, 2)], &[]), None);
        assert_eq!(starts(&[file.clone(), served("/b", RequestKind::Script)], &[run], &[]), None);
        assert_eq!(starts(&[file, served("/a", RequestKind::Fetch)], &[run], &[]), None);
    }
}
