//! The fonts that browsers see, under our own `fonts.conf`: no setting of the host or user applies.

use std::fs;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::contents::{files_under, write_whole};
use crate::model::Digest;

/// `nix/runtime.nix` fills in the same file.
pub const RULES: &str = include_str!("fonts.conf");

const HOST_FOLDERS: [&str; 2] = ["/usr/share/fonts", "/usr/local/share/fonts"];
const HOST_CACHE: &str = "/var/cache/fontconfig";

#[derive(Deserialize)]
pub struct Fonts {
    pub config: Utf8PathBuf,
    pub folders: Vec<Utf8PathBuf>,
    /// Without these, each start of a browser would open every font.
    pub caches: Vec<Utf8PathBuf>,
}

impl Fonts {
    pub(super) fn of_host(notes: &Utf8Path) -> Result<Self> {
        let folders: Vec<Utf8PathBuf> = HOST_FOLDERS.map(Into::into).into();
        let caches = vec![notes.join("font-cache"), HOST_CACHE.into()];
        let elements = |tag: &str, paths: &[Utf8PathBuf]| -> String {
            let escaped = paths.iter().map(|path| path.as_str().replace('&', "&amp;").replace('<', "&lt;"));
            escaped.map(|path| format!("<{tag}>{path}</{tag}>")).collect()
        };
        let text =
            RULES.replace("<!-- folders -->", &(elements("dir", &folders) + &elements("cachedir", &caches)));

        // Fontconfig holds a folder's cache valid for as long as the folder's time stays the same.
        let walk = folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
        let subfolders = walk.flatten().filter(|entry| entry.file_type().is_dir());
        let times: Vec<_> = subfolders.filter_map(|entry| entry.metadata().ok()?.modified().ok()).collect();
        let config = notes.join(format!("fonts-{}.conf", Digest::of(format!("{text}{times:?}")).short()));
        if fs::read(&config).ok().as_deref() != Some(text.as_bytes()) || !caches[0].is_dir() {
            fs::create_dir_all(&caches[0])?;
            write_whole(&config, text.as_bytes())?;
            // This fills in what the host's cache lacks. If it fails, browsers only start more slowly.
            let fill = duct::cmd!("fc-cache").env("FONTCONFIG_FILE", &config).env_remove("SOURCE_DATE_EPOCH");
            let _ = fill.stdin_null().stdout_null().stderr_null().run();
        }
        Ok(Self { config, folders, caches })
    }

    /// The files of the formats that the rules admit.
    pub fn files(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let is_font = |file: &Utf8PathBuf| {
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            ["ttf", "otf", "ttc", "otc", "woff", "woff2"].contains(&extension.as_str())
        };
        self.folders.iter().flat_map(|folder| files_under(folder)).filter(is_font)
    }
}
