//! The caller's end of the service. Whatever goes wrong with the service is an error, and never a
//! reason to capture locally.

use std::{env, io::Read, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    audit::Audit,
    protocol::{
        AuditRequest, CAPABILITY_VARIABLE, Capability, CaptureRequest, Captured, HandleRequest,
        LARGEST_RESPONSE, PORT_VARIABLE, Refused, Released, Verified,
    },
};
use crate::{
    comp::evidence::Evidence,
    model::{comp::Comp, report::Verdict},
    pipeline::comp::Gate,
};

/// Long enough for a large comp that waits behind others.
const PATIENCE: Duration = Duration::from_mins(15);

pub struct Client {
    port: u16,
    capability: Capability,
    http: reqwest::blocking::Client,
}

impl Client {
    /// `None` if the environment names no service. Half a name is an error.
    pub fn from_environment() -> Result<Option<Self>> {
        if env::var_os(PORT_VARIABLE).is_none() && env::var_os(CAPABILITY_VARIABLE).is_none() {
            return Ok(None);
        }
        let port = env::var(PORT_VARIABLE).ok().and_then(|port| port.parse().ok());
        let port =
            port.with_context(|| format!("{PORT_VARIABLE} must be the port in the service's ready file"))?;
        Self::new(port, Capability::from_environment()?).map(Some)
    }

    pub(super) fn new(port: u16, capability: Capability) -> Result<Self> {
        // reqwest wants one even for plain HTTP. It fails only if there is one already.
        #[expect(deprecated, reason = "no TLS is spoken here, and ring is the provider that we build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
        let http = builder.redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).build()?;
        Ok(Self { port, capability, http })
    }

    /// `gate` is the caller's own view of the project, which the service's capture must be of.
    pub fn check(&self, gate: &Gate, comp: &Comp) -> Result<Evidence> {
        let captured: Captured = self.post("capture", &CaptureRequest { comp: comp.name.clone() })?;
        let handle = HandleRequest { handle: captured.handle };
        let verified: Verified = self.post("verify", &handle)?;
        self.post::<Released>("release", &handle)?;

        let files = captured.files.into_iter().map(|(name, text)| Ok((name, BASE64_STANDARD.decode(text)?)));
        let evidence = files.collect::<Result<_>>().and_then(Evidence::from_files);
        let evidence = evidence.context("the capture service's evidence is damaged")?;
        ensure!(evidence.receipt.comp == comp.name, "the capture service answered about another comp");
        if evidence.receipt.verdict == Verdict::Pass {
            ensure!(
                verified.current,
                "{} changed during the check: run it again",
                verified.changed.join(", ")
            );
            let others = gate.changed(&evidence.receipt.inputs);
            ensure!(others.is_empty(), "the service has another project: its {} differs", others.join(", "));
        }
        Ok(evidence)
    }

    pub fn audit(&self) -> Result<Audit> {
        self.post("audit", &AuditRequest {})
    }

    fn post<T: DeserializeOwned>(&self, route: &str, request: &impl Serialize) -> Result<T> {
        let exchange = || {
            let post = self.http.post(format!("http://127.0.0.1:{}/{route}", self.port));
            let response =
                post.bearer_auth(self.capability.secret()).body(serde_json::to_vec(request)?).send()?;
            let (status, mut body) = (response.status(), Vec::new());
            response.take(LARGEST_RESPONSE as u64).read_to_end(&mut body)?;
            if !status.is_success() {
                let refused = serde_json::from_slice::<Refused>(&body).with_context(|| status)?;
                bail!("{status}: {}", refused.error);
            }
            Ok(serde_json::from_slice(&body)?)
        };
        exchange().with_context(|| format!("the capture service on port {} failed to {route}", self.port))
    }
}
