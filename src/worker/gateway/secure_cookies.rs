//! Carries `Secure` cookies past WebKit's jar, which drops them on `http://localhost`.

use anyhow::Result;

use super::http::{Request, Response};
use crate::{
    browser::secure_cookies::{admit, restore_names},
    model::{job::Job, profile::Engine},
};

/// Whoever gives the `answer` gets and sets the same cookies as with any other engine.
pub async fn around<Answer: Future<Output = Result<Option<Response>>>>(
    job: &Job,
    address: &str,
    mut request: Request,
    answer: impl FnOnce(Request) -> Answer,
) -> Result<Option<Response>> {
    // Cookies know no ports, so a mock on another port shares the app's.
    let is_local = address.starts_with('/') || address.starts_with("http://localhost:");
    if job.profile.engine != Engine::Webkit || !is_local {
        return answer(request).await;
    }
    restore_names(request.headers_mut());
    let mut response = answer(request).await?;
    response.iter_mut().for_each(|response| admit(response.headers_mut()));
    Ok(response)
}
