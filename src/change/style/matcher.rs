//! Lays the heads of one sheet over what a page had.

use super::{
    media::Query,
    selector::Names,
    sheet::{Contents, Head, HeadKind},
};

/// What a head and those around it found in the page.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Each `@scope` may have a root.
    has_scope: bool,
    /// The innermost selector may match.
    selects: bool,
    /// The media query lists held together.
    pub media_held: bool,
}

impl Standing {
    pub fn has_names(self) -> bool {
        self.has_scope && self.selects
    }

    pub fn applies(self) -> bool {
        self.has_names() && self.media_held
    }
}

pub struct Matcher<'a> {
    sheet: &'a Contents,
    names: &'a Names,
    held: &'a dyn Fn(&[&Query]) -> bool,
    known: Vec<Option<Standing>>,
}

impl<'a> Matcher<'a> {
    pub fn new(sheet: &'a Contents, names: &'a Names, held: &'a dyn Fn(&[&Query]) -> bool) -> Self {
        Self { sheet, names, held, known: vec![None; sheet.heads.len()] }
    }

    pub fn rule(&mut self, index: usize) -> Standing {
        self.head(self.sheet.rules[index].head)
    }

    fn head(&mut self, index: Option<usize>) -> Standing {
        let Some(index) = index else { return Standing { has_scope: true, selects: true, media_held: true } };
        if let Some(standing) = self.known[index] {
            return standing;
        }
        let head = &self.sheet.heads[index];
        let outer = self.head(head.parent);
        let standing = match &head.kind {
            HeadKind::Selector(need) => Standing { selects: need.is_met(self.names, outer.selects), ..outer },
            // Inside it `&` is the root, which need not be in what an outer rule selects.
            HeadKind::Scope(root) => Standing {
                has_scope: outer.has_scope && root.is_met(self.names, true),
                selects: true,
                ..outer
            },
            HeadKind::Media(_) => {
                let lists = self.sheet.enclosing(Some(index)).into_iter().filter_map(Head::media);
                let queries: Vec<_> = lists.map(|(_, query)| query).collect();
                Standing { media_held: (self.held)(&queries), ..outer }
            }
            HeadKind::Other => outer,
        };
        *self.known[index].insert(standing)
    }
}
