//! A request's body as text that a step can check and a person can read in a diff.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::{Value, json, value::RawValue};

use crate::model::effect::Content;

/// A form becomes a JSON object, which leaves out a multipart body's random boundary. Other bodies stay
/// as they are.
pub async fn decoded(content_type: &str, body: Bytes) -> Bytes {
    let fields = if content_type.starts_with("application/x-www-form-urlencoded") {
        Some(url::form_urlencoded::parse(&body).map(|(name, value)| (name.into(), json!(value))).collect())
    } else {
        multipart_fields(content_type, body.clone()).await.ok()
    };
    fields.map_or(body, |fields| form_object(fields).to_string().into())
}

async fn multipart_fields(content_type: &str, body: Bytes) -> multer::Result<Vec<(String, Value)>> {
    let whole = futures::stream::iter([Ok::<_, multer::Error>(body)]);
    let mut parts = multer::Multipart::new(whole, multer::parse_boundary(content_type)?);
    let mut fields = Vec::new();
    while let Some(part) = parts.next_field().await? {
        let name = part.name().unwrap_or_default().to_owned();
        let file =
            part.file_name().map(|file| (file.to_owned(), part.content_type().map(ToString::to_string)));
        let content = match Content::of(&part.bytes().await?) {
            Content::Text(text) => json!(text),
            Content::Bytes { size, digest } => json!({ "size": size, "digest": digest }),
        };
        let value = match file {
            Some((file, media_type)) => json!({ "file": file, "type": media_type, "content": content }),
            None => content,
        };
        fields.push((name, value));
    }
    Ok(fields)
}

/// A name that repeats has a list of its values.
fn form_object(fields: Vec<(String, Value)>) -> Value {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in fields {
        by_name.entry(name).or_default().push(value);
    }
    let one_or_all =
        |mut values: Vec<Value>| if values.len() == 1 { values.remove(0) } else { values.into() };
    by_name.into_iter().map(|(name, values)| (name, one_or_all(values))).collect()
}

/// JSON gets a line for each value, and sorted keys, since their order means nothing.
pub fn readable(decoded: &[u8]) -> Content {
    // Parsing it as a `Value` first refuses one that is nested too deeply.
    let json = serde_json::from_slice::<Value>(decoded).and_then(|_| serde_json::from_slice(decoded));
    match json.and_then(|json| serde_json::to_vec_pretty(&Sorted::of(json))) {
        Ok(pretty) => Content::of(&pretty),
        Err(_) => Content::of(decoded),
    }
}

/// Unlike a `Value`, it keeps every digit of a number.
#[derive(serde::Serialize)]
#[serde(untagged)]
enum Sorted<'a> {
    Object(BTreeMap<String, Sorted<'a>>),
    List(Vec<Sorted<'a>>),
    Scalar(&'a RawValue),
}

impl<'a> Sorted<'a> {
    fn of(json: &'a RawValue) -> Self {
        if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json.get()) {
            Self::Object(fields.into_iter().map(|(name, value)| (name, Self::of(value))).collect())
        } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json.get()) {
            Self::List(items.into_iter().map(Self::of).collect())
        } else {
            Self::Scalar(json)
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    fn read(content_type: &str, body: &str) -> Content {
        readable(&block_on(decoded(content_type, Bytes::from(body.to_owned()))))
    }

    #[test]
    fn json_differs_by_its_values_and_not_by_its_layout() {
        let expected = Content::Text("{\n  \"a\": [\n    1\n  ],\n  \"b\": null\n}".into());
        assert_eq!(read("text/plain", r#"{"b":null, "a":[1]}"#), expected);
        assert_ne!(
            read("", "[123456789012345678901234567891]"),
            read("", "[123456789012345678901234567892]")
        );
        assert_ne!(read("", "[1,2]"), read("", "[2,1]"));
        let deep = "[".repeat(20_000) + &"]".repeat(20_000);
        assert_eq!(read("", &deep), Content::Text(deep));
    }

    #[test]
    fn a_form_reads_as_an_object_whatever_its_boundary() {
        let expected = read("", r#"{"tag": ["a b", "c"], "title": "é"}"#);
        assert_eq!(read("application/x-www-form-urlencoded", "title=%C3%A9&tag=a+b&tag=c"), expected);
        for boundary in ["one", "other"] {
            let part = |(name, value)| {
                format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
            };
            let body = [("tag", "a b"), ("title", "é"), ("tag", "c")].map(part).concat();
            let content_type = format!("multipart/form-data; boundary={boundary}");
            assert_eq!(read(&content_type, &format!("{body}--{boundary}--\r\n")), expected);
        }
    }
}
