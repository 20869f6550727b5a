//! Boxes, and the mapping between the coordinates of frames.

use serde::{Deserialize, Serialize};

use crate::browser::input::Point;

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

    pub fn around(self, inner: Self) -> Self {
        let Point { x, y } = self.point(Point { x: inner.x, y: inner.y });
        Self { x, y, scale: self.scale * inner.scale }
    }
}
