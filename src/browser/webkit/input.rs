//! Sends input through WebDriver, and makes up for what WebKitGTK's WebDriver leaves out.

use std::{collections::BTreeSet, time::Duration};

use tokio::time::Instant;

use super::{embedder::messages::Order, view::View};
use crate::{
    browser::{
        Fault, Result, Window, actions,
        input::{Input, Point},
        limits,
    },
    model::{profile::Profile, step::Button},
};

/// WebKit takes two presses in one place for a double click, unless this much real time is between them.
const DOUBLE_CLICK: Duration = Duration::from_millis(550);

#[derive(Default)]
pub struct InputState {
    pointer: actions::Pointer,
    keys_down: BTreeSet<String>,
    last_press: Option<(Point, Instant)>,
}

impl InputState {
    pub async fn send(
        &mut self,
        window: &impl Window,
        view: &View,
        profile: &Profile,
        input: Input,
    ) -> Result<()> {
        let drags = self.pointer.drags(&input);
        let actions = self.pointer.actions(&input)?;
        let at = self.pointer.at.unwrap_or(Point { x: 0.0, y: 0.0 });
        match input {
            Input::Tap(_) | Input::Swipe(_) => Err(Fault::Unsupported("WebKit has no touch input".into())),
            Input::Leave => view.order(Order::Leave).await,
            Input::Click { button: Button::Left, .. } | Input::Down => {
                if let Some((_, then)) = self.last_press.filter(|(place, _)| is_near(*place, at)) {
                    tokio::time::sleep_until(then + DOUBLE_CLICK).await;
                }
                view.perform(actions).await?;
                self.last_press = Some((at, Instant::now()));
                Ok(())
            }
            Input::Click { button, count } => {
                for _ in 0..count {
                    view.order(Order::Click { button: if button == Button::Middle { 2 } else { 3 }, at })
                        .await?;
                }
                Ok(())
            }
            Input::KeyDown(key) => {
                view.perform(actions).await?;
                self.keys_down.insert(key);
                match self.editing_command() {
                    Some(command) if limits::noted(window, "keydown").await? => {
                        view.order(Order::Edit(command.into())).await
                    }
                    _ => Ok(()),
                }
            }
            Input::KeyUp(key) => {
                self.keys_down.remove(&key);
                view.perform(actions).await
            }
            Input::Move(_) | Input::Up | Input::Wheel(_) => {
                view.perform(actions).await?;
                if drags { limits::refuse_native_drag(window, profile).await } else { Ok(()) }
            }
        }
    }

    /// WebKitGTK leaves these keys to the browser around the view.
    fn editing_command(&self) -> Option<&'static str> {
        match self.keys_down.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["Control", "z"] => Some("Undo"),
            ["Control", "Shift", "z"] | ["Control", "y"] => Some("Redo"),
            _ => None,
        }
    }
}

fn is_near(one: Point, other: Point) -> bool {
    (one.x - other.x).hypot(one.y - other.y) < 10.0
}
