//! The calls that reach one WebKit view: the inspector's, the embedder's and WebDriver's.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};

use super::{
    channels::Channels, connection::Connection, driver::Driver, embedder::messages::Order, page::Page,
    values::result_of,
};
use crate::browser::{Fault, FrameId, Result, World};

pub struct View {
    pub connection: Connection,
    /// The inspector's name for it.
    pub number: u64,
    /// WebDriver's name for it.
    pub handle: String,
    pub driver: Arc<Mutex<Driver>>,
}

impl View {
    pub fn page<T>(&self, act: impl FnOnce(&mut Page, &mut Channels) -> T) -> Result<T> {
        let state = &mut *self.connection.lock();
        state.check_open()?;
        let page = state.pages.iter_mut().find(|page| page.id.number == self.number).ok_or(Fault::Closed)?;
        Ok(act(page, &mut state.channels))
    }

    pub async fn call(&self, frame: Option<&FrameId>, method: &str, params: Value) -> Result<Value> {
        self.page(|page, channels| channels.call(&page.id, frame.map(|frame| &*frame.0), method, params))?
            .await
    }

    /// The expression's value as the inspector describes it.
    pub async fn remote(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let realm =
            self.page(|page, _| page.realms.get(&(frame.0.clone(), world)).copied())?.ok_or(Fault::Gone)?;
        let params = json!({ "expression": expression, "contextId": realm });
        result_of(self.call(Some(frame), "Runtime.evaluate", params).await?)
    }

    pub async fn order(&self, order: Order) -> Result<()> {
        self.page(|page, channels| channels.order(&page.id, order))?.await.map(drop)
    }

    pub async fn driver(&self) -> Result<MutexGuard<'_, Driver>> {
        let mut driver = self.driver.lock().await;
        driver.switch_to(&self.handle).await?;
        Ok(driver)
    }

    pub async fn perform(&self, actions: Value) -> Result<()> {
        self.driver().await?.post("/actions", json!({ "actions": actions })).await.map(drop)
    }
}
