//! A job's windows by name, and which of them the steps act on.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use super::{deadline::Deadline, halt::Result};
use crate::browser::{Context, Fault, Window, witness::Witness};

/// Windows sort in the order in which the scenario first named them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WindowId(usize);

impl WindowId {
    pub const MAIN: Self = Self(0);
}

pub struct Windows {
    context: Arc<dyn Context>,
    witness: Arc<Witness>,
    deadline: Deadline,
    open: BTreeMap<WindowId, Named>,
    current: WindowId,
    opened: usize,
}

struct Named {
    name: String,
    window: Box<dyn Window>,
    /// Until it has been sent somewhere, it has no page scripts to ask.
    shows_page: bool,
}

impl Windows {
    /// Opens the window `main`.
    pub async fn open(context: Arc<dyn Context>, witness: Arc<Witness>, limit: Duration) -> Result<Self> {
        let deadline = Deadline::new(limit, witness.clone());
        let mut windows =
            Self { context, witness, deadline, open: BTreeMap::new(), current: WindowId::MAIN, opened: 0 };
        windows.switch_to("main").await?;
        Ok(windows)
    }

    pub fn context(&self) -> &dyn Context {
        &*self.context
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub fn ids(&self) -> Vec<WindowId> {
        self.open.keys().copied().collect()
    }

    pub fn current_id(&self) -> WindowId {
        self.current
    }

    pub fn current(&self) -> &dyn Window {
        self.get(self.current)
    }

    pub fn get(&self, id: WindowId) -> &dyn Window {
        &*self.open[&id].window
    }

    pub fn name(&self, id: WindowId) -> &str {
        &self.open[&id].name
    }

    pub fn shows_page(&self, id: WindowId) -> bool {
        self.open[&id].shows_page
    }

    pub fn note_navigation(&mut self) {
        self.open.entry(self.current).and_modify(|named| named.shows_page = true);
    }

    /// A new name takes the oldest window that a page opened, or else an empty one.
    pub async fn switch_to(&mut self, name: &str) -> Result<()> {
        if let Some((id, _)) = self.open.iter().find(|(_, named)| named.name == name) {
            self.current = *id;
        } else {
            let window = self.deadline.meet(self.context.window()).await?;
            self.current = WindowId(self.opened);
            self.opened += 1;
            let shows_page = self.witness.take_popup();
            self.open.insert(self.current, Named { name: name.into(), window, shows_page });
        }
        Ok(self.deadline.meet(self.current().activate()).await?)
    }

    /// Forgets a window that its page closed. The scenario goes on in `main`.
    pub fn forget(&mut self, id: WindowId) -> Result<()> {
        if id == WindowId::MAIN {
            return Err(Fault::Closed.into());
        }
        self.open.remove(&id);
        if self.current == id {
            self.current = WindowId::MAIN;
        }
        Ok(())
    }
}
