//! What takes the inspector's own view of the DOM: the frame inside an element, closed shadow
//! roots, and frames whose scripts are off.

use serde_json::{Value, json};

use super::window::WebkitWindow;
use crate::browser::{
    Fault, FrameId, Result, Window, World,
    calls::{items, text},
    limits,
    scripts::{self, CONTROL},
};

/// The nodes and all below them.
fn flatten(nodes: &[Value]) -> Vec<&Value> {
    let mut all: Vec<_> = nodes.iter().collect();
    let mut next = 0;
    while let Some(node) = all.get(next).copied() {
        all.extend(items(&node["children"]).iter().chain(items(&node["shadowRoots"])));
        all.extend(node.get("contentDocument"));
        next += 1;
    }
    all
}

/// The document inside a frame's element.
fn frame_of(owner: &Value) -> &str {
    text(&owner["contentDocument"]["frameId"])
}

impl WebkitWindow {
    /// Starts afresh, and gives the top document. WebKit describes a node only once.
    async fn document(&self) -> Result<Value> {
        self.page(|page, _| page.nodes.clear())?;
        Ok(self.call(None, "DOM.getDocument", json!({})).await?["root"].take())
    }

    fn described(&self, document: Value) -> Result<Vec<Value>> {
        self.page(|page, _| page.nodes.drain(..).chain([document]).collect())
    }

    /// Every node of every frame. One request stops at shadow roots and frames.
    async fn all_nodes(&self) -> Result<Vec<Value>> {
        let document = self.document().await?;
        let mut unread = vec![document["nodeId"].clone()];
        let (mut nodes, mut fresh) = (Vec::new(), vec![document]);
        while !unread.is_empty() {
            for node in unread.drain(..) {
                self.call(None, "DOM.requestChildNodes", json!({ "nodeId": node, "depth": -1 })).await?;
            }
            self.page(|page, _| fresh.append(&mut page.nodes))?;
            for node in flatten(&fresh) {
                let roots =
                    items(&node["shadowRoots"]).iter().filter(|root| root["shadowRootType"] != "user-agent");
                unread.extend(roots.chain(node.get("contentDocument")).map(|root| root["nodeId"].clone()));
            }
            nodes.append(&mut fresh);
        }
        Ok(nodes)
    }

    async fn resolve(&self, node: &Value) -> Result<Value> {
        let mut resolved = self.call(None, "DOM.resolveNode", json!({ "nodeId": node["nodeId"] })).await?;
        Ok(resolved["object"]["objectId"].take())
    }

    pub(super) async fn frame_of_element(&self, parent: &FrameId, owner: &str) -> Result<Option<FrameId>> {
        let element = self.remote(parent, World::Isolated, owner).await?;
        let document = self.document().await?;
        let id = self.call(None, "DOM.requestNode", json!({ "objectId": element["objectId"] })).await?;
        let nodes = self.described(document)?;
        let inside = flatten(&nodes).into_iter().find(|node| node["nodeId"] == id["nodeId"]).map(frame_of);
        Ok(self.frames().await?.into_iter().find(|frame| Some(&*frame.0) == inside))
    }

    pub(super) async fn adopt_closed_roots(&self) -> Result<()> {
        // Where scripts are off the two worlds are one. Elsewhere the realm script hands it on.
        let adopt =
            format!("function () {{ {CONTROL}.adoptRoot(this); {}?.adoptRoot(this) }}", scripts::INSPECT);
        for root in
            flatten(&self.all_nodes().await?).into_iter().filter(|node| node["shadowRootType"] == "closed")
        {
            let params = json!({ "objectId": self.resolve(root).await?, "functionDeclaration": adopt });
            self.call(None, "Runtime.callFunctionOn", params).await?;
        }
        Ok(())
    }

    /// WebKit runs none of our scripts in a frame whose own are off, and names no realm for it.
    /// The id of an object there holds the realm's number. With no page code, one world will do.
    pub(super) async fn enter_silent_frames(&self) -> Result<()> {
        if self.page(|page, _| page.silent.is_empty())? {
            return Ok(());
        }
        let nodes = self.all_nodes().await?;
        for frame in self.page(|page, _| std::mem::take(&mut page.silent))? {
            let Some(owner) = flatten(&nodes).into_iter().find(|node| frame_of(node) == frame) else {
                continue;
            };
            let object: Value = serde_json::from_str(text(&self.resolve(&owner["contentDocument"]).await?))
                .unwrap_or_default();
            let realm = object["injectedScriptId"].as_u64().ok_or(Fault::Gone)?;
            let realm_script = self.page(|page, lines| {
                page.realms
                    .extend([World::Main, World::Isolated].map(|world| ((frame.clone(), world), realm)));
                lines.realm_script.clone()
            })?;
            let all = format!("{realm_script}{}{}", scripts::INSPECTOR, limits::SCRIPT);
            self.remote(&FrameId(frame), World::Main, &all).await?;
        }
        Ok(())
    }
}
