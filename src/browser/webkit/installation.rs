//! What each context of a launched WebKit starts from.

use std::net::SocketAddr;

use camino::Utf8PathBuf;

use crate::model::{profile::Profile, protocol::WebkitTools};

pub struct Installation {
    pub tools: WebkitTools,
    pub profile: Profile,
    pub proxy: SocketAddr,
    pub folder: Utf8PathBuf,
    pub display: String,
    pub sandboxed: bool,
    /// The words before the driver's command.
    pub wrapper: Vec<String>,
}
