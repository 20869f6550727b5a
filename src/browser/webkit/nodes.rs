//! What takes the inspector's own view of the DOM: the frame inside an element, closed shadow
//! roots, and frames whose scripts are off.

use serde_json::{Value, json};

use super::view::View;
use crate::browser::{
    Fault, FrameId, Result, World,
    json::{items, text},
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

/// Starts afresh, and gives the top document. WebKit describes a node only once.
async fn document(view: &View) -> Result<Value> {
    view.page(|page, _| page.nodes.clear())?;
    Ok(view.call(None, "DOM.getDocument", json!({})).await?["root"].take())
}

fn described(view: &View, document: Value) -> Result<Vec<Value>> {
    view.page(|page, _| page.nodes.drain(..).chain([document]).collect())
}

/// Every node of every frame. One request stops at shadow roots and frames.
async fn all_nodes(view: &View) -> Result<Vec<Value>> {
    let document = document(view).await?;
    let mut unread = vec![document["nodeId"].clone()];
    let (mut nodes, mut fresh) = (Vec::new(), vec![document]);
    while !unread.is_empty() {
        for node in unread.drain(..) {
            view.call(None, "DOM.requestChildNodes", json!({ "nodeId": node, "depth": -1 })).await?;
        }
        view.page(|page, _| fresh.append(&mut page.nodes))?;
        for node in flatten(&fresh) {
            let roots =
                items(&node["shadowRoots"]).iter().filter(|root| root["shadowRootType"] != "user-agent");
            unread.extend(roots.chain(node.get("contentDocument")).map(|root| root["nodeId"].clone()));
        }
        nodes.append(&mut fresh);
    }
    Ok(nodes)
}

async fn resolve(view: &View, node: &Value) -> Result<Value> {
    let mut resolved = view.call(None, "DOM.resolveNode", json!({ "nodeId": node["nodeId"] })).await?;
    Ok(resolved["object"]["objectId"].take())
}

pub async fn frame_of_element(view: &View, parent: &FrameId, owner: &str) -> Result<Option<FrameId>> {
    let element = view.remote(parent, World::Isolated, owner).await?;
    let document = document(view).await?;
    let id = view.call(None, "DOM.requestNode", json!({ "objectId": element["objectId"] })).await?;
    let nodes = described(view, document)?;
    let inside = flatten(&nodes).into_iter().find(|node| node["nodeId"] == id["nodeId"]).map(frame_of);
    Ok(frames(view).await?.into_iter().find(|frame| Some(&*frame.0) == inside))
}

pub async fn adopt_closed_roots(view: &View) -> Result<()> {
    // Where scripts are off the two worlds are one. Elsewhere the realm script hands it on.
    let adopt = format!("function () {{ {CONTROL}.adoptRoot(this); {}?.adoptRoot(this) }}", scripts::INSPECT);
    for root in flatten(&all_nodes(view).await?).into_iter().filter(|node| node["shadowRootType"] == "closed")
    {
        let params = json!({ "objectId": resolve(view, root).await?, "functionDeclaration": adopt });
        view.call(None, "Runtime.callFunctionOn", params).await?;
    }
    Ok(())
}

/// WebKit runs none of our scripts in a frame whose own are off, and names no realm for it.
/// The id of an object there holds the realm's number. With no page code, one world will do.
async fn enter_silent_frames(view: &View) -> Result<()> {
    if view.page(|page, _| page.silent.is_empty())? {
        return Ok(());
    }
    let nodes = all_nodes(view).await?;
    for frame in view.page(|page, _| std::mem::take(&mut page.silent))? {
        let Some(owner) = flatten(&nodes).into_iter().find(|node| frame_of(node) == frame) else {
            continue;
        };
        let object: Value =
            serde_json::from_str(text(&resolve(view, &owner["contentDocument"]).await?)).unwrap_or_default();
        let realm = object["injectedScriptId"].as_u64().ok_or(Fault::Gone)?;
        let realm_script = view.page(|page, channels| {
            page.realms.extend([World::Main, World::Isolated].map(|world| ((frame.clone(), world), realm)));
            channels.realm_script.clone()
        })?;
        let all = format!("{realm_script}{}{}", *scripts::INSPECTOR, limits::SCRIPT);
        view.remote(&FrameId(frame), World::Main, &all).await?;
    }
    Ok(())
}

/// The frames in which the page scripts run, the top one first.
pub async fn frames(view: &View) -> Result<Vec<FrameId>> {
    match enter_silent_frames(view).await {
        Ok(()) | Err(Fault::Gone) => {}
        Err(fault) => return Err(fault),
    }
    view.page(|page, _| {
        let started = |frame: &&String| page.realms.contains_key(&((*frame).clone(), World::Main));
        page.frames.iter().filter(started).cloned().map(FrameId).collect()
    })
}
