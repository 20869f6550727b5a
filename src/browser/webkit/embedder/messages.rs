//! What the engine and its embedder say to each other over a socket: one JSON value a line.
//! The engine sends `Settings` first, and the embedder `News::Started`.

use serde::{Deserialize, Serialize};

use crate::{browser::input::Point, model::profile::Profile};

/// The name of the world that the page can't reach.
pub const ISOLATED_WORLD: &str = "parity";

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub profile: Profile,
    pub main_script: String,
    pub isolated_script: String,
    pub sandboxed: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// Answered by `News::Done`. `page` is WebKit's own number for a view.
    Order {
        number: u64,
        page: u64,
        order: Order,
    },
    DialogAnswer {
        accept: bool,
        text: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Load(String),
    Reload,
    Back,
    Focus,
    Resize([u32; 2]),
    /// The pointer leaves the view.
    Leave,
    /// A click with GDK's button 2 or 3. WebDriver would press that button and lift the first.
    Click {
        button: u32,
        at: Point,
    },
    /// One of WebKit's editing commands, such as `Undo`.
    Edit(String),
    Copy(String),
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Started {
        inspector: String,
        version: String,
    },
    Done {
        number: u64,
        error: Option<String>,
    },
    /// The embedder stands still until it has a `Message::DialogAnswer`.
    Dialog {
        kind: String,
        message: String,
        default: String,
    },
    /// A frame is about to ask for another document.
    Leaving,
    Opened {
        page: u64,
        url: String,
    },
    Closed {
        page: u64,
    },
    Download {
        name: String,
    },
    Crashed,
}
