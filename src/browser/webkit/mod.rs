//! WebKitGTK, in our own embedder under an Xvfb. WebDriver gives it input and takes its
//! screenshots, and WebKit's inspector runs our scripts and follows its events.

mod channels;
mod connection;
mod context;
mod driver;
pub mod embedder;
mod input;
mod installation;
mod nesting;
mod nodes;
mod page;
pub mod secure_cookies;
mod values;
mod view;
mod window;
mod wire;

use std::{sync::Arc, time::Duration};

use anyhow::{Context as _, bail, ensure};
use async_trait::async_trait;

use self::{context::WebkitContext, installation::Installation};
use super::{Browser, Context, Fault, Launch, Result, limits, start, witness::Witness};
use crate::{
    model::{outcome::BrowserInfo, profile::Profile, protocol::WebkitTools},
    sandbox::Process,
};

/// Shows that a page's process starts as the profile asks, and gives WebKit's version.
async fn try_out(installation: &Installation) -> anyhow::Result<String> {
    let context = WebkitContext::open(installation, &super::scripts::REALM, Arc::default()).await?;
    match context.window().await {
        Ok(window) => {
            // WebKit has no forced colours, which each capture says as a gap.
            let possible = Profile { forced_colors: false, ..installation.profile.clone() };
            limits::check_profile(&*window, &possible).await?
        }
        Err(fault) => bail!("WebKit opened no page: {fault}\n{}", context.printed().await),
    }
    Ok(context.version)
}

struct Webkit {
    installation: Installation,
    version: String,
    display_server: Process,
}

impl Drop for Webkit {
    /// Given the time, the X server removes its socket.
    fn drop(&mut self) {
        self.display_server.terminate(Duration::from_secs(1));
    }
}

pub async fn launch(launch: Launch<'_>) -> anyhow::Result<Box<dyn Browser>> {
    let tools = launch.tools.webkit.clone().context("WebKit was not found")?;
    let (profile, scale) = (launch.profile.clone(), launch.profile.scale);
    ensure!(
        scale.fract() == 0.0,
        "WebKit draws only at whole pixel ratios, and the profile's scale is {scale}"
    );
    let (server, display) = start_display(&tools, &profile).await?;
    let mut installation = Installation {
        tools,
        profile,
        proxy: launch.proxy,
        folder: launch.folder.into(),
        display,
        sandboxed: true,
        wrapper: if launch.sandboxed { nesting::wrapper(launch.folder)? } else { Vec::new() },
    };
    let version = match try_out(&installation).await {
        // Where parity has no sandbox, the browser may not be able to have one either.
        Err(_) if !launch.sandboxed => {
            installation.sandboxed = false;
            try_out(&installation).await?
        }
        tried => tried?,
    };
    Ok(Box::new(Webkit { installation, version, display_server: server }))
}

/// Gives the X server, and its `DISPLAY`.
async fn start_display(tools: &WebkitTools, profile: &Profile) -> anyhow::Result<(Process, String)> {
    let [width, height] = profile.viewport.map(|length| f64::from(length) * profile.scale);
    let screen = format!("{width}x{height}x24");
    let flags = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-dpi", "96", "-screen", "0", &screen];
    let server = Process::start([tools.xvfb.as_str()].into_iter().chain(flags), |command| command)?;
    // The display's number has a line of its own, among warnings.
    let named = || {
        server.output().split_inclusive('\n').find_map(|line| line.strip_suffix('\n')?.parse::<u32>().ok())
    };
    let number = start::until(&server, &tools.xvfb, named).await?;
    Ok((server, format!(":{number}")))
}

#[async_trait]
impl Browser for Webkit {
    fn info(&self) -> BrowserInfo {
        BrowserInfo {
            version: format!("WebKitGTK {}", self.version),
            raster_settings: driver::RASTER_VARIABLES.map(|(name, value)| format!("{name}={value}")).into(),
            sandboxed: self.installation.sandboxed,
        }
    }

    fn suits(&self, profile: &Profile) -> bool {
        self.installation.profile == *profile
    }

    async fn open(&self, _: &Profile, realm_script: &str, witness: Arc<Witness>) -> Result<Box<dyn Context>> {
        match WebkitContext::open(&self.installation, realm_script, witness).await {
            Ok(context) => Ok(Box::new(context)),
            Err(error) => Err(Fault::Broken(format!("{error:#}"))),
        }
    }
}
