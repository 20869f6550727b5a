//! What the engine and its embedder say to each other over a socket: one JSON value a line.
//! The engine sends `Settings` first, and the embedder `News::Started`.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{browser::input::Point, model::profile::Profile};

/// The name of the world that the page can't reach.
pub const ISOLATED_WORLD: &str = "parity";

/// A `data:` address is its whole content.
pub fn shortened(url: String) -> String {
    if url.starts_with("data:") { "data:".into() } else { url }
}

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub profile: Profile,
    pub main_script: String,
    pub isolated_script: String,
    pub sandboxed: bool,
    /// The folder for downloads, each of which is saved under its id.
    pub downloads: Utf8PathBuf,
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
    Forward,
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
    /// Answered like `ReadClipboard`.
    Copy(String),
    ReadClipboard,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Started {
        inspector: String,
        version: String,
    },
    Done {
        number: u64,
        result: Result<Value, String>,
    },
    /// The embedder stands still until it has a `Message::DialogAnswer`.
    Dialog {
        kind: String,
        message: String,
        default: String,
    },
    /// A frame is about to ask for another document.
    Leaving {
        url: String,
    },
    /// A frame has the response to its navigation, and does not save it.
    Answered,
    Opened {
        page: u64,
        url: String,
    },
    Closed {
        page: u64,
    },
    /// A navigation's response is to be saved.
    DownloadExpected {
        url: String,
    },
    DownloadStarted {
        id: usize,
        url: String,
    },
    DownloadNamed {
        id: usize,
        url: String,
        name: String,
    },
    DownloadEnded {
        id: usize,
        saved: bool,
    },
    Crashed,
}
