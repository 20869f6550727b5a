//! The steps that a person does with hands. All of them send real input.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::Context;
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;

use super::{
    frames::Frame,
    halt::{Halt, Result},
    stage::Stage,
};
use crate::{
    browser::{
        input::{Input, Point},
        scripts::INSPECT,
    },
    model::{
        outcome::StopKind,
        step::{Button, DragEnd, Locator},
    },
};

const DRAG_MOVES: u32 = 8;

#[derive(Deserialize)]
#[serde(untagged)]
enum OptionRoute {
    Found { presses: usize, chosen: bool, popup: bool },
    Missing { obstacle: String },
}

/// The presses and lifts of a chord such as `Control+Shift+z`.
pub fn chord(keys: &str) -> Vec<Input> {
    let (modifiers, last) = match keys.strip_suffix('+') {
        Some(modifiers) => (modifiers, "+"),
        None => keys.rsplit_once('+').unwrap_or(("", keys)),
    };
    let names = modifiers.split('+').filter(|name| !name.is_empty()).chain([last]);
    let mut names: Vec<_> = names.map(key_value).collect();
    // `Control+Z` means the key, and not the capital.
    if names.len() > 1 && last.chars().count() == 1 {
        names.last_mut().expect("it has one").make_ascii_lowercase();
    }
    let presses = names.iter().cloned().map(Input::KeyDown);
    presses.chain(names.iter().rev().cloned().map(Input::KeyUp)).collect()
}

fn key_value(name: &str) -> String {
    match name {
        "Ctrl" | "ControlOrMeta" => "Control",
        "Cmd" | "Command" => "Meta",
        "Esc" => "Escape",
        "Space" => " ",
        "\n" | "Return" => "Enter",
        "\t" => "Tab",
        name => name,
    }
    .into()
}

pub fn keystrokes(text: &str) -> Vec<Input> {
    let keys = text.chars().filter(|letter| *letter != '\r').map(|letter| key_value(&letter.to_string()));
    keys.flat_map(|key| [Input::KeyDown(key.clone()), Input::KeyUp(key)]).collect()
}

fn path(from: Point, to: Point) -> impl Iterator<Item = Point> {
    (1..=DRAG_MOVES).map(move |index| {
        let part = f64::from(index) / f64::from(DRAG_MOVES);
        Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
    })
}

impl Stage {
    pub async fn hover(&mut self, target: &Locator, needs_enabled: bool) -> Result<Frame> {
        let (frame, point) = self.reach(target, needs_enabled).await?;
        self.send([Input::Move(point)]).await?;
        Ok(frame)
    }

    /// Hovers, and aims again, because the pointer's coming can move or cover the target.
    pub async fn point_at(&mut self, target: &Locator) -> Result<()> {
        self.hover(target, true).await?;
        self.settle(Duration::ZERO).await?;
        let (_, point) = self.reach(target, true).await?;
        let moved = self.pane().pointer != Some(point);
        self.send(moved.then_some(Input::Move(point))).await
    }

    pub async fn click(&mut self, target: &Locator, button: Button, clicks: u8) -> Result<()> {
        if self.job.profile.touch && button == Button::Left && clicks == 1 && self.window().has_touch() {
            return self.tap(target).await;
        }
        self.point_at(target).await?;
        self.send([Input::Click { button, count: clicks }]).await
    }

    pub async fn tap(&mut self, target: &Locator) -> Result<()> {
        let (_, point) = self.reach(target, true).await?;
        self.send([Input::Tap(point)]).await?;
        self.settle(Duration::ZERO).await?;
        // The browser keeps what was tapped `:active` for a moment of real time.
        let (top, start) = (self.top_frame().await?.id, Instant::now());
        while start.elapsed() < self.job.timing.timeout && self.inspect(&top, "isPressed", json!([])).await? {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Ok(())
    }

    pub async fn fill(&mut self, target: &Locator, text: &str) -> Result<()> {
        self.click(target, Button::Left, 1).await?;
        self.settle(Duration::ZERO).await?;
        self.send(chord("Control+a")).await?;
        self.send(if text.is_empty() { chord("Backspace") } else { keystrokes(text) }).await
    }

    pub async fn drag(&mut self, target: &Locator, end: &DragEnd) -> Result<()> {
        let (_, from) = self.reach(target, true).await?;
        let by_finger = self.job.profile.touch && self.window().has_touch();
        if !by_finger {
            self.send([Input::Move(from), Input::Down]).await?;
        }
        let to = match end {
            DragEnd::Onto(other) => self.reach(other, false).await?.1,
            DragEnd::By([x, y]) => Point { x: from.x + f64::from(*x), y: from.y + f64::from(*y) },
        };
        if by_finger {
            return self
                .send([Input::Swipe([from].into_iter().chain(path(from, to)).chain([to]).collect())])
                .await;
        }
        self.drag_along(from, to).await
    }

    /// Pages follow a drag in frame callbacks, so a frame's time passes at each move.
    async fn drag_along(&mut self, from: Point, to: Point) -> Result<()> {
        for point in path(from, to) {
            self.send([Input::Move(point)]).await?;
            self.settle(Duration::from_millis(16)).await?;
        }
        self.send([Input::Up]).await
    }

    pub async fn wheel(&mut self, target: Option<&Locator>, by: [i32; 2]) -> Result<()> {
        let point = match target {
            Some(target) => self.reach(target, false).await?.1,
            None => self.inspect(&self.top_frame().await?.id, "middle", json!([])).await?,
        };
        self.send([Input::Move(point), Input::Wheel(by)]).await
    }

    pub async fn select_text(&mut self, target: &Locator, text: &str) -> Result<()> {
        let [from, to] = self
            .wait_for(StopKind::Behaviour, async |stage| {
                let (frame, _) = stage.reach(target, false).await?;
                let ends: Option<[Point; 2]> = stage.inspect(&frame.id, "textEnds", json!([text])).await?;
                let Some([from, to]) = ends else {
                    return Ok(Err(format!("{target} doesn't hold {text:?}")));
                };
                let (from, to) =
                    (stage.point_on_screen(&frame, from).await?, stage.point_on_screen(&frame, to).await?);
                Ok(from.and_then(|from| Ok([from, to?])))
            })
            .await?;
        self.send([Input::Move(from), Input::Down]).await?;
        self.drag_along(from, to).await
    }

    pub async fn choose(&mut self, target: &Locator, option: &str) -> Result<()> {
        let (frame, presses, popup) = self
            .wait_for(StopKind::Behaviour, async |stage| {
                let (frame, _) = stage.reach(target, true).await?;
                Ok(match stage.inspect(&frame.id, "optionRoute", json!([option])).await? {
                    OptionRoute::Found { presses, popup, .. } => Ok((frame, presses, popup)),
                    OptionRoute::Missing { obstacle } => {
                        Err(format!("can't choose {option:?} in {target}: {obstacle}"))
                    }
                })
            })
            .await?;
        self.point_at(target).await?;
        self.send([Input::Click { button: Button::Left, count: 1 }]).await?;
        self.settle(Duration::ZERO).await?;
        let keys = ["Home"]
            .into_iter()
            .chain(std::iter::repeat_n("ArrowDown", presses))
            .chain(popup.then_some("Enter"));
        if !(popup && self.in_time(self.window().pick_from_list(presses)).await?) {
            self.send(keys.flat_map(chord)).await?;
        }
        // The page may answer the choice by leaving, or by taking the list away.
        match self.inspect(&frame.id, "optionRoute", json!([option])).await {
            Ok(OptionRoute::Found { chosen: false, .. }) => {
                Err(Halt::behaviour(format!("{target} didn't take {option:?}")))
            }
            _ => Ok(()),
        }
    }

    pub async fn upload(&mut self, target: &Locator, files: &[String]) -> Result<()> {
        // File inputs are often hidden behind a label.
        let frame = self.await_target(target, true).await?;
        let folder = self.app.temporary().join("uploads");
        fs::create_dir_all(&folder)?;
        let mut copies = Vec::new();
        for name in files {
            let digest = self.job.files.get(name).with_context(|| format!("the job lacks {name}"))?;
            let copy = folder.join(Utf8Path::new(name).file_name().unwrap_or("file"));
            fs::write(&copy, fs::read(self.app.file(*digest))?)?;
            fs::File::open(&copy)?
                .set_modified(self.job.now.try_into().context("the clock is out of range")?)?;
            copies.push(copy);
        }
        Ok(self.in_time(self.window().set_files(&frame.id, &format!("{INSPECT}.target()"), &copies)).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pressed(keys: &str) -> Vec<String> {
        chord(keys)
            .into_iter()
            .filter_map(|input| if let Input::KeyDown(key) = input { Some(key) } else { None })
            .collect()
    }

    #[test]
    fn a_chord_names_its_keys() {
        assert_eq!(pressed("Ctrl+Shift+Z"), ["Control", "Shift", "z"]);
        assert_eq!(pressed("Control++"), ["Control", "+"]);
        assert_eq!(pressed("+"), ["+"]);
        assert_eq!(pressed("Z"), ["Z"]);
        assert_eq!(pressed("Space"), [" "]);
    }
}
