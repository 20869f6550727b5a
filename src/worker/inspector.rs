//! Looks at the current window through the scripts in `page/inspector`: its frames, and where each lies.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    geometry::Placement,
    halt::{Halt, Result},
    windows::Windows,
};
use crate::browser::{
    Fault, FrameId, World,
    json::{parse_leniently, text},
    scripts::INSPECT,
};

#[derive(Clone, Copy)]
pub struct Inspector<'a>(&'a Windows);

/// A function's name, and its arguments.
pub type Call = (&'static str, Value);

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub id: FrameId,
    /// From the top frame inwards: each frame around this one, and the index of the element
    /// there that leads on.
    pub owners: Vec<(FrameId, usize)>,
    pub visible: bool,
}

impl Frame {
    pub fn top(&self) -> &FrameId {
        self.owners.first().map_or(&self.id, |(top, _)| top)
    }
}

impl<'a> Inspector<'a> {
    pub fn new(windows: &'a Windows) -> Self {
        Self(windows)
    }

    /// Calls a function of `page/inspector/api.js` with a JSON array of arguments.
    pub async fn call<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        self.evaluate(frame, function, &source_of_call(function, &arguments)).await
    }

    /// Makes the calls in order, in one trip to the page, which takes longer than most calls do. Gives a tuple.
    pub async fn call_each<T: DeserializeOwned>(&self, frame: &FrameId, calls: &[Call]) -> Result<T> {
        let functions = Vec::from_iter(calls.iter().map(|(function, _)| *function));
        let sources =
            Vec::from_iter(calls.iter().map(|(function, arguments)| source_of_call(function, arguments)));
        self.evaluate(frame, &functions.join(", "), &format!("[{}]", sources.join(", "))).await
    }

    async fn evaluate<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        function: &str,
        source: &str,
    ) -> Result<T> {
        // One text costs an engine less to hand over than the many values in it.
        let call = format!("JSON.stringify({source} ?? null)");
        // A fault of our own scripts says nothing about the app.
        let own_fault =
            |error: String| Halt::not_run(format!("parity can't inspect the page ({function}): {error}"));
        match self.0.deadline().meet(self.0.current().evaluate(frame, World::Isolated, &call)).await {
            Err(Fault::Threw(error)) => Err(own_fault(error)),
            answer => parse_leniently(text(&answer?)).map_err(|error| own_fault(error.to_string())),
        }
    }

    pub async fn call_on_top<T: DeserializeOwned>(&self, function: &str) -> Result<T> {
        self.call(&self.top_frame().await?.id, function, json!([])).await
    }

    pub async fn top_frame(&self) -> Result<Frame> {
        if !self.0.shows_page(self.0.current_id()) {
            return Err(Halt::behaviour("this window shows no page yet: begin with a goto step"));
        }
        let id = self.0.deadline().meet(self.0.current().frames()).await?.swap_remove(0);
        Ok(Frame { id, owners: Vec::new(), visible: true })
    }

    pub async fn frame_inside(&self, parent: &Frame, owner: usize) -> Result<Option<Frame>> {
        let element = format!("{INSPECT}.frameOwner({owner})");
        let id = self.0.deadline().meet(self.0.current().frame_in(&parent.id, &element)).await?;
        let owners = parent.owners.iter().cloned().chain([(parent.id.clone(), owner)]).collect();
        Ok(id.map(|id| Frame { id, owners, visible: parent.visible }))
    }

    /// The top frame, and then the others level by level.
    pub async fn all_frames(&self) -> Result<Vec<Frame>> {
        let mut frames = vec![self.top_frame().await?];
        if self.0.deadline().meet(self.0.current().frames()).await?.len() == 1 {
            return Ok(frames);
        }
        let mut next = 0;
        while let Some(parent) = frames.get(next).cloned() {
            let visible: Vec<bool> = self.call(&parent.id, "visibleFrames", json!([])).await?;
            for (owner, visible) in visible.into_iter().enumerate() {
                let inner = self.frame_inside(&parent, owner).await?;
                frames.extend(inner.map(|frame| Frame { visible: visible && frame.visible, ..frame }));
            }
            next += 1;
        }
        Ok(frames)
    }

    /// Maps a frame's coordinates to a screenshot's pixels.
    pub async fn placement_on_screen(&self, frame: &Frame) -> Result<Placement> {
        let mut placement: Placement = self.call(frame.top(), "placeOfScreen", json!([])).await?;
        for (parent, owner) in &frame.owners {
            placement = placement.around(self.call(parent, "placeOfFrame", json!([owner])).await?);
        }
        Ok(placement)
    }
}

fn source_of_call(function: &str, arguments: &Value) -> String {
    format!("{INSPECT}.{function}(...{arguments})")
}
