//! From a place in a built file to its place in the source.

use std::sync::Arc;

use sourcemap::DecodedMap;

use super::{Contents, Files, Memo, markup::name_in, paths::file_name};
use crate::model::Digest;

#[derive(Default)]
pub struct SourceMaps(Memo<Digest, Option<Arc<DecodedMap>>>);

impl SourceMaps {
    /// `src/Cart.jsx:12`, if the build has a source map for the file.
    pub fn locate(
        &self,
        build: &Files,
        path: &str,
        [line, column]: [u32; 2],
        contents: &Contents,
    ) -> Option<String> {
        let file = *build.get(path)?;
        let map = self.0.get(file, || read_map(build, path, contents).map(Arc::new))?;
        let token = map.lookup_token(line, column)?;
        Some(format!("{}:{}", without_prefixes(token.get_source()?), token.get_src_line() + 1))
    }
}

fn read_map(build: &Files, path: &str, contents: &Contents) -> Option<DecodedMap> {
    let beside = |name: &str| build.get(&format!("{}{name}", path.strip_suffix(file_name(path))?));
    if let Some(map) = build.get(&format!("{path}.map")) {
        return sourcemap::decode_slice(&contents.bytes(*map)?).ok();
    }
    let text = contents.text(build[path])?;
    let (_, rest) = text.rsplit_once("# sourceMappingURL=")?;
    match rest.split([' ', '*', '\r', '\n']).next()? {
        url if url.starts_with("data:") => {
            sourcemap::decode_data_url(&url.replace(";charset=utf-8", "")).ok()
        }
        url => sourcemap::decode_slice(&contents.bytes(*beside(name_in(url))?)?).ok(),
    }
}

/// Bundlers write `../../src/a.js`, `webpack://shop/./src/a.js` or `turbopack:///[project]/src/a.js`.
fn without_prefixes(source: &str) -> String {
    let path =
        source.split_once("://").and_then(|(_, rest)| rest.split_once('/')).map_or(source, |(_, path)| path);
    let names = path.split('/').skip_while(|name| matches!(*name, "" | "." | ".." | "[project]"));
    Vec::from_iter(names).join("/")
}
