//! Chromium, over the DevTools protocol.

mod clipboard;
mod connection;
mod context;
mod coverage;
mod error;
mod frames;
mod input;
mod media;
mod network;
mod scale;
mod targets;
mod values;
mod window;

use std::{fs, io, net::SocketAddr, sync::Arc};

use anyhow::Context as _;
use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use self::{clipboard::ClipboardPage, connection::Session, context::ChromiumContext};
use super::{Browser, Context, Launch, Result, start, witness::Witness};
use crate::{
    model::{
        outcome::BrowserInfo,
        profile::{Engine, Profile},
    },
    sandbox::Process,
};

/// These decide the pixels.
const RASTER_FLAGS: &[&str] = &[
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--disable-partial-raster",
    // Without this, blurs and gradients depend on the CPU's instruction set.
    "--disable-skia-runtime-opts",
    "--disable-checker-imaging",
    // Without this, a frame may be drawn, and shot, while some of its tiles are still blank.
    "--run-all-compositor-stages-before-draw",
    "--force-color-profile=srgb",
    "--font-render-hinting=none",
    "--disable-lcd-text",
];

const OTHER_FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--mute-audio",
    // There is no graphics card, and each renderer would ask what it can decode.
    "--disable-accelerated-video-decode",
    // Only a job's context has the gateway. What the browser asks for by itself gets nowhere, and counts for no page.
    "--proxy-server=nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--ignore-certificate-errors",
    "--disable-smooth-scrolling",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // A page lives for seconds, so only its hottest code repays the optimising compilers. Other jobs have the
    // other cores, and no later page would find a cache.
    "--js-flags=--max-old-space-size=1024 --invocation-count-for-maglev=10000 --invocation-count-for-turbofan=50000 \
     --no-enable-lazy-source-positions --single-threaded-gc --no-concurrent-sparkplug --no-memory-reducer",
    "--v8-cache-options=none",
    // On Linux the network's own process has no sandbox, so it would only cost time. And a shot need not wait
    // until its frame has been shown.
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
    // With all of a window's frames on one thread, one idle moment speaks for them all.
    "--disable-site-isolation-trials",
    // With `RenderDocument`, each navigation would clear the coverage and lose a page's last reports. The last three
    // would each open a database, or compile a list of addresses, for every context.
    "--disable-features=RenderDocument,IsolateSandboxedIframes,BackForwardCache,PaintHolding,Prerender2,\
     BackgroundResourceFetch,ThreadedBodyLoader,ThreadedPreloadScanner,DeferRendererTasksAfterInput,\
     SpareRendererForSitePerProcess,LocalNetworkAccessChecks,ViewTransitionOnNavigation,\
     AutofillServerCommunication,WebUIOmniboxPopup,WebUIOmniboxAimPopup,ScriptStreaming,InlineScriptStreaming,\
     DIPS,DeclarativePerformanceObserver,CacheSharingForPervasiveResources",
];

struct Chromium {
    root: Session,
    clipboard: ClipboardPage,
    folder: Utf8PathBuf,
    proxy: SocketAddr,
    info: BrowserInfo,
    touch: bool,
    draws_on_demand: bool,
    _process: Process,
}

pub async fn launch(launch: Launch<'_>) -> anyhow::Result<Box<dyn Browser>> {
    match start(&launch, true).await {
        // Where parity has no sandbox, the browser may not be able to have one either.
        Err(_) if !launch.sandboxed => start(&launch, false).await,
        started => started,
    }
}

async fn start(launch: &Launch<'_>, sandboxed: bool) -> anyhow::Result<Box<dyn Browser>> {
    let program = launch.tools.chromium.as_ref().context("Chromium was not found")?;
    let touch = launch.profile.touch;
    let (pointer, hover) = if touch { (2, 1) } else { (4, 2) };
    let settings = format!(
        "--blink-settings=imageAnimationPolicy=2,primaryPointerType={pointer},availablePointerTypes={pointer},\
         primaryHoverType={hover},availableHoverTypes={hover}"
    );
    let own = [settings.clone(), format!("--user-data-dir={}", launch.folder)];
    let flags = RASTER_FLAGS.iter().chain(OTHER_FLAGS).copied().chain(own.iter().map(String::as_str));
    let command = [program.as_str()].into_iter().chain(flags).chain((!sandboxed).then_some("--no-sandbox"));
    write_preferences(launch.folder)?;
    let process = Process::start(command, |command| command)?;
    let address = start::until(&process, program, || start::announced(&process, "DevTools listening on "));
    let address = url::Url::parse(&address.await?)?;

    let root = Session::connect(address.port().context("DevTools named no port")?, address.path()).await?;
    let version = root.call("Browser.getVersion", json!({})).await?;
    let clipboard = ClipboardPage::open(&root, launch.folder).await?;
    let draws_on_demand = frames::come_on_demand(clipboard.session()).await;
    root.call("Target.setAutoAttach", targets::auto_attach()).await?;
    let number = version["product"].as_str().and_then(|product| product.rsplit('/').next());
    let info = BrowserInfo {
        version: format!("Chromium {}", number.unwrap_or_default()),
        raster_settings: RASTER_FLAGS.iter().map(|flag| flag.to_string()).chain([settings]).collect(),
        sandboxed,
    };
    let (folder, proxy) = (launch.folder.into(), launch.proxy);
    Ok(Box::new(Chromium { root, clipboard, folder, proxy, info, touch, draws_on_demand, _process: process }))
}

/// The whole browser has helpers that the headless shell lacks. They would fetch from outside, or draw on the page.
fn write_preferences(folder: &Utf8Path) -> io::Result<()> {
    let preferences = json!({
        "browser": { "enable_spellchecking": false },
        "spellcheck": { "dictionaries": [], "dictionary": "" },
        "autofill": { "profile_enabled": false, "credit_card_enabled": false },
        "credentials_enable_service": false,
        "translate": { "enabled": false },
    });
    fs::create_dir_all(folder.join("Default"))?;
    fs::write(folder.join("Default/Preferences"), preferences.to_string())
}

#[async_trait]
impl Browser for Chromium {
    fn info(&self) -> BrowserInfo {
        self.info.clone()
    }

    fn suits(&self, profile: &Profile) -> bool {
        profile.engine == Engine::Chromium && profile.touch == self.touch && self.root.check_open().is_ok()
    }

    async fn open(
        &self,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Box<dyn Context>> {
        let context = ChromiumContext::open(self, profile, realm_script, witness);
        Ok(Box::new(context.await?))
    }
}
