//! The current window's tree of frames, calls to the inspector in them, and where each one lies.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    halt::{Halt, Result},
    stage::Stage,
};
use crate::browser::{FrameId, World, input::Point, scripts::INSPECT};

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub id: FrameId,
    /// From the top frame inwards: each frame around this one, and the index of the element
    /// there that leads on.
    pub owners: Vec<(FrameId, usize)>,
    pub visible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// Maps a frame's coordinates to outer ones.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Placement {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Placement {
    pub fn point(self, Point { x, y }: Point) -> Point {
        Point { x: self.x + x * self.scale, y: self.y + y * self.scale }
    }

    pub fn bounds(self, inner: Bounds) -> Bounds {
        let start = self.point(Point { x: inner.left, y: inner.top });
        let end = self.point(Point { x: inner.right, y: inner.bottom });
        Bounds { left: start.x, top: start.y, right: end.x, bottom: end.y }
    }

    pub fn inverse(self) -> Self {
        Self { x: -self.x / self.scale, y: -self.y / self.scale, scale: 1.0 / self.scale }
    }

    fn around(self, inner: Self) -> Self {
        let Point { x, y } = self.point(Point { x: inner.x, y: inner.y });
        Self { x, y, scale: self.scale * inner.scale }
    }
}

impl Frame {
    pub fn top(&self) -> &FrameId {
        self.owners.first().map_or(&self.id, |(top, _)| top)
    }
}

impl Stage {
    /// Calls a function of `page/inspector/api.js` with a JSON array of arguments.
    pub async fn inspect<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        let call = format!("{INSPECT}.{function}(...{arguments})");
        let value = self.in_time(self.window().evaluate(frame, World::Isolated, &call)).await?;
        T::deserialize(value)
            .map_err(|error| Halt::not_run(format!("the page's answer to {function} is unsound: {error}")))
    }

    pub async fn top_frame(&self) -> Result<Frame> {
        if !self.panes[self.current].visited {
            return Err(Halt::behaviour("this window shows no page yet: begin with a goto step"));
        }
        let id = self.in_time(self.window().frames()).await?.swap_remove(0);
        Ok(Frame { id, owners: Vec::new(), visible: true })
    }

    pub async fn frame_inside(&self, parent: &Frame, owner: usize) -> Result<Option<Frame>> {
        let element = format!("{INSPECT}.frameOwner({owner})");
        let id = self.in_time(self.window().frame_in(&parent.id, &element)).await?;
        let owners = parent.owners.iter().cloned().chain([(parent.id.clone(), owner)]).collect();
        Ok(id.map(|id| Frame { id, owners, visible: parent.visible }))
    }

    /// The top frame, and then the others level by level.
    pub async fn all_frames(&self) -> Result<Vec<Frame>> {
        let mut frames = vec![self.top_frame().await?];
        if self.in_time(self.window().frames()).await?.len() == 1 {
            return Ok(frames);
        }
        let mut next = 0;
        while let Some(parent) = frames.get(next).cloned() {
            let visible: Vec<bool> = self.inspect(&parent.id, "visibleFrames", json!([])).await?;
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
        let mut placement: Placement = self.inspect(frame.top(), "placeOfScreen", json!([])).await?;
        for (parent, owner) in &frame.owners {
            placement = placement.around(self.inspect(parent, "placeOfFrame", json!([owner])).await?);
        }
        Ok(placement)
    }
}
