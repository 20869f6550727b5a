//! What `prepare` alone gets: the user's registry, proxy and certificate settings, a download
//! cache, and the credentials that `PARITY_CREDENTIALS` names.
//!
//! Settings files often hold tokens too, so only known keys are copied, and addresses lose their
//! passwords.

use std::{collections::BTreeMap, env, fs, sync::LazyLock};

use anyhow::{Context, Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

use super::bubblewrap::Arguments;
use crate::runtime::{home, variable};

/// In either case.
const SETTING_VARIABLES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_REGISTRY NPM_CONFIG_PROXY \
    NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_STRICT_SSL YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY \
    COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS \
    PIP_TRUSTED_HOST PIP_DEFAULT_TIMEOUT UV_DEFAULT_INDEX UV_INDEX_URL UV_NATIVE_TLS GOPROXY GOSUMDB GOPRIVATE";

/// These name files or folders of certificates.
const CERTIFICATE_VARIABLES: &str = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS \
    NPM_CONFIG_CAFILE PIP_CERT REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO";

const NETWORK_FILES: [&str; 8] = [
    "/etc/resolv.conf",
    "/etc/hosts",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/static/ssl/certs",
];

const CACHE_VARIABLES: [(&str, &str); 3] =
    [("XDG_CACHE_HOME", "xdg"), ("npm_config_cache", "npm"), ("BUN_INSTALL_CACHE_DIR", "bun")];

/// Each settings file in the home, and where else the user may have it. All have `key = value` lines.
const SETTING_FILES: [(&str, &[&str]); 3] = [
    (".npmrc", &["/usr/etc/npmrc", "/usr/local/etc/npmrc"]),
    (".config/pip/pip.conf", &[".pip/pip.conf", "/etc/pip.conf"]),
    (".cargo/config.toml", &[]),
];

const SETTING_KEYS: &str = "registry proxy https-proxy noproxy strict-ssl index-url extra-index-url trusted-host \
    replace-with index";
const CERTIFICATE_KEYS: [&str; 3] = ["cafile", "cert", "cainfo"];

/// Dropping it takes the files that it put in the home away again.
pub struct Access {
    pub env: BTreeMap<String, String>,
    pub mounts: Arguments,
    home: Utf8PathBuf,
    isolated: bool,
    placed: Vec<Utf8PathBuf>,
    secrets: Vec<String>,
}

impl Access {
    pub fn grant(home: &Utf8Path, cache: &Utf8Path, isolated: bool) -> Result<Self> {
        let (env, mounts, placed, secrets) = Default::default();
        let mut access = Self { env, mounts, home: home.to_owned(), isolated, placed, secrets };
        fs::create_dir_all(cache).with_context(|| format!("can't create {cache}"))?;
        let inside = if isolated { Utf8Path::new("/parity/downloads") } else { cache };
        access.mounts.add(["--bind", cache.as_str(), inside.as_str()]);
        access.env.extend(CACHE_VARIABLES.map(|(name, folder)| (name.into(), inside.join(folder).into())));
        NETWORK_FILES.iter().for_each(|file| access.mounts.show(Utf8Path::new(file)));
        access.pass_variables();
        access.pass_settings()?;
        for name in variable("PARITY_CREDENTIALS").unwrap_or_default().split(',').map(str::trim) {
            access.pass_credential(name).with_context(|| format!("PARITY_CREDENTIALS names {name}"))?;
        }
        Ok(access)
    }

    fn pass_variables(&mut self) {
        for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            let listed = |list: &str| list.split_whitespace().any(|known| known.eq_ignore_ascii_case(&name));
            let Some(value) = variable(&name) else { continue };
            if listed(CERTIFICATE_VARIABLES) {
                let shown: Vec<_> = value.split(':').map(|path| self.show_certificates(path)).collect();
                self.env.insert(name, shown.join(":"));
            } else if listed(SETTING_VARIABLES) {
                self.env.insert(name, without_passwords(&value));
            }
        }
    }

    /// Shows the target of any link, and gives its path.
    fn show_certificates(&mut self, path: &str) -> String {
        let Ok(real) = Utf8Path::new(path).canonicalize_utf8() else { return path.into() };
        if real.starts_with("/usr") && real.is_file() {
            // A pinned /usr lacks the host's file, and can't be added to.
            let inside = format!("/parity/certificates{real}");
            self.mounts.add(["--ro-bind", real.as_str(), &inside]);
            return if self.isolated { inside } else { real.into() };
        }
        self.mounts.show(&real);
        real.into()
    }

    fn pass_settings(&mut self) -> Result<()> {
        let own = home().unwrap_or_else(|| "/".into());
        for (name, elsewhere) in SETTING_FILES {
            let found =
                [name].iter().chain(elsewhere).find_map(|file| fs::read_to_string(own.join(file)).ok());
            if let Some(text) = found {
                let lines = text.trim_start_matches('\u{feff}').lines();
                let kept: Vec<_> = lines.filter_map(|line| self.setting(line.trim())).collect();
                self.place(Utf8Path::new(name), (kept.join("\n") + "\n").as_bytes())?;
            }
        }
        Ok(())
    }

    /// What is passed on of one line of a settings file.
    fn setting(&mut self, line: &str) -> Option<String> {
        let Some((key, value)) = line.split_once('=') else {
            return (line.starts_with('[') && line.ends_with(']')).then(|| line.to_owned());
        };
        let (key, value) = (key.trim(), value.trim());
        let plain =
            key.strip_prefix('@').and_then(|scoped| scoped.split_once(':')).map_or(key, |(_, key)| key);
        let path = value.trim_matches('"');
        if CERTIFICATE_KEYS.contains(&plain) && Utf8Path::new(path).is_absolute() {
            return Some(format!("{key}={}", value.replace(path, &self.show_certificates(path))));
        }
        let known = SETTING_KEYS.split_whitespace().any(|known| known == plain.replace('_', "-"));
        known.then(|| format!("{key}={}", without_passwords(value)))
    }

    fn pass_credential(&mut self, name: &str) -> Result<()> {
        if name.contains('/') {
            let own = home().context("HOME is not set")?;
            let file = name.strip_prefix("~/").map_or_else(|| name.into(), |rest| own.join(rest));
            let Some(place) =
                file.strip_prefix(&own).ok().filter(|place| place.iter().all(|part| part != ".."))
            else {
                bail!("a file must be in your home, as ~/.npmrc is");
            };
            let content = fs::read(&file)?;
            let text = String::from_utf8_lossy(&content);
            let values =
                text.lines().filter_map(|line| line.rsplit(['=', ' ']).find(|word| !word.is_empty()));
            self.secrets.extend(values.map(|value| value.trim_matches('"').to_owned()));
            self.place(place, &content)?;
        } else if !name.is_empty() {
            let value = variable(name).context("that variable is not set")?;
            self.secrets.push(value.clone());
            self.env.insert(name.into(), value);
        }
        Ok(())
    }

    fn place(&mut self, name: &Utf8Path, content: &[u8]) -> Result<()> {
        let file = self.home.join(name);
        fs::create_dir_all(file.with_file_name(""))?;
        fs::write(&file, content)?;
        self.placed.push(file);
        Ok(())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        const SHORTEST_SECRET: usize = 6;
        self.secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET)
    }

    /// A failed command's output goes into the report, where no credential may be.
    pub fn redact(&self, error: anyhow::Error) -> anyhow::Error {
        anyhow!(
            self.secrets().fold(format!("{error:#}"), |text, secret| text.replace(secret, "[credential]"))
        )
    }
}

impl Drop for Access {
    fn drop(&mut self) {
        for file in &self.placed {
            // The command may have swapped a folder for a link to one of the host's.
            if file.with_file_name("").canonicalize_utf8().is_ok_and(|folder| folder.starts_with(&self.home))
            {
                let _ = fs::remove_file(file);
            }
        }
    }
}

fn without_passwords(text: &str) -> String {
    static USER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^"?|://)[^/\s"]+@"#).expect("the pattern is valid"));
    USER.replace_all(text, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::without_passwords;

    #[test]
    fn addresses_lose_their_passwords() {
        for (address, plain) in [
            ("https://me:p@ss@localhost/simple", "https://localhost/simple"),
            ("me:pass@localhost:3128", "localhost:3128"),
            ("http://a:b@localhost/ http://token@localhost/", "http://localhost/ http://localhost/"),
            ("https://localhost/@scope/name", "https://localhost/@scope/name"),
        ] {
            assert_eq!(without_passwords(address), plain);
        }
    }
}
