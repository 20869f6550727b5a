//! Three browser engines behind one set of traits. Time, chance, motion and looking at the page are
//! the work of the page scripts, so that every engine shares them.

mod actions;
mod calls;
mod chromium;
mod clipboard;
mod cookies;
mod downloads;
mod fault;
mod firefox;
pub mod input;
pub mod json;
mod limits;
mod lock;
mod queue;
pub mod scripts;
mod start;
mod traits;
pub mod usage;
mod webkit;
pub mod witness;

pub use self::{
    fault::{Fault, Result},
    start::Launch,
    traits::{Browser, Context, FrameId, Navigation, Window, World},
    webkit::{embedder, secure_cookies},
};
use crate::model::profile::Engine;

pub async fn launch(launch: Launch<'_>) -> anyhow::Result<Box<dyn Browser>> {
    match launch.profile.engine {
        Engine::Chromium => chromium::launch(launch).await,
        Engine::Firefox => firefox::launch(launch).await,
        Engine::Webkit => webkit::launch(launch).await,
    }
}
