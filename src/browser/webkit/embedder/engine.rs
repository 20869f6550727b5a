//! The embedder's end of its socket to the engine.

use std::{
    io::Write,
    os::unix::net::UnixStream,
    sync::{Mutex, OnceLock, mpsc},
};

use super::messages::{News, Settings};

pub struct Engine {
    pub socket: UnixStream,
    pub settings: Settings,
    pub dialog_answers: Mutex<mpsc::Receiver<(bool, String)>>,
}

pub static ENGINE: OnceLock<Engine> = OnceLock::new();

pub fn engine() -> &'static Engine {
    ENGINE.get().expect("it is set before GTK starts")
}

pub fn tell(news: &News) {
    let line = serde_json::to_string(news).expect("it is plain data") + "\n";
    // If the engine has gone, the thread that listens to it ends the process.
    let _ = (&engine().socket).write_all(line.as_bytes());
}
