//! The small values that many parts of the file share. Each refuses what it can't mean.

use std::{
    borrow::Cow,
    fmt,
    marker::PhantomData,
    ops::{Deref, Range},
    time::Duration,
};

use camino::{Utf8Component, Utf8Path};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IntoDeserializer, value},
};

use super::error::{Checked, Mistake};

/// A value, and where it is written.
#[derive(Clone, Debug)]
pub(super) struct At<T> {
    pub value: T,
    pub span: Range<usize>,
}

impl<T> At<T> {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.span.clone(), message)
    }

    /// Points a failure at this value.
    pub fn blame<U>(&self, result: Result<U, String>) -> Checked<U> {
        result.map_err(|message| self.mistake(message))
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self { span: spanned.span(), value: spanned.into_inner() })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

// Serde's own untagged enums would hide which key of the longer form is wrong.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub(super) enum TextOr<T> {
    Text(String),
    Other(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByShape<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for ByShape<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.into()))
            }

            fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self::Value, E> {
                T::deserialize(flag.into_deserializer()).map(TextOr::Other)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                T::deserialize(value::SeqAccessDeserializer::new(list)).map(TextOr::Other)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                T::deserialize(value::MapAccessDeserializer::new(table)).map(TextOr::Other)
            }
        }

        deserializer.deserialize_any(ByShape(PhantomData))
    }
}

impl TextOr<Vec<String>> {
    pub fn to_vec(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Other(texts) => texts.clone(),
        }
    }
}

/// Two numbers.
// Serde would read a fixed array from the start of a longer list.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Vec<T>", bound(deserialize = "T: Deserialize<'de>"))]
#[schemars(inline, with = "[T; 2]", bound = "T: JsonSchema")]
pub(super) struct Pair<T>(pub [T; 2]);

impl<T> TryFrom<Vec<T>> for Pair<T> {
    type Error = &'static str;

    fn try_from(numbers: Vec<T>) -> Result<Self, Self::Error> {
        numbers.try_into().map(Self).map_err(|_| "expected two numbers, such as [800, 600]")
    }
}

/// A string with more than white space in it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Text(pub String);

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("this can't be empty") } else { Ok(Self(text)) }
    }
}

/// A length of time, such as "500ms", "3s" or "10m".
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Period(pub Duration);

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match humantime::parse_duration(&text) {
            Ok(duration) if duration <= Duration::from_hours(24) => Ok(Self(duration)),
            Ok(_) => Err(format!("{text:?} is longer than the limit of 24 hours")),
            Err(_) => {
                Err(format!("{text:?} is not a length of time: write it like \"500ms\", \"3s\" or \"10m\""))
            }
        }
    }
}

/// A time limit, such as "30s" or "10m".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Period")]
#[schemars(inline)]
pub(super) struct Timeout(pub Duration);

impl TryFrom<Period> for Timeout {
    type Error = &'static str;

    fn try_from(Period(duration): Period) -> Result<Self, Self::Error> {
        if duration.is_zero() { Err("a time limit must be more than zero") } else { Ok(Self(duration)) }
    }
}

/// A path inside the project.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct ProjectPath(pub String);

impl TryFrom<String> for ProjectPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.is_empty() {
            return Err("a path can't be empty".into());
        }
        let mut parts = Vec::new();
        for component in Utf8Path::new(&text).components() {
            match component {
                Utf8Component::Normal(part) => parts.push(part),
                Utf8Component::CurDir => {}
                _ => return Err(format!("{text:?} leaves the project: write a relative path, with no `..`")),
            }
        }
        Ok(Self(if parts.is_empty() { ".".into() } else { parts.join("/") }))
    }
}

/// An HTTP status.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "u16")]
#[schemars(inline)]
pub(super) struct Status(pub u16);

impl TryFrom<u16> for Status {
    type Error = String;

    fn try_from(status: u16) -> Result<Self, String> {
        match status {
            200..600 => Ok(Self(status)),
            _ => Err(format!("{status} is not an HTTP status from 200 to 599")),
        }
    }
}

/// An HTTP method, such as "PUT".
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Method(pub String);

impl TryFrom<String> for Method {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(format!("{text:?} is not an HTTP method, such as GET or PUT"));
        }
        Ok(Self(text.to_ascii_uppercase()))
    }
}

/// The text of a time, which TOML lets people write with or without quotes.
pub(super) fn instant_text(value: &toml::Value) -> Option<String> {
    match value {
        toml::Value::String(text) => Some(text.clone()),
        toml::Value::Datetime(time) => Some(time.to_string()),
        toml::Value::Integer(seconds) => Some(seconds.to_string()),
        _ => None,
    }
}

/// TOML has no null, so a schema shouldn't offer it for each optional key.
pub(super) fn drop_null(schema: &mut Schema) {
    for (key, null) in [("type", "null".into()), ("anyOf", serde_json::json!({ "type": "null" }))] {
        if let Some(serde_json::Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| *choice != null);
            if let ("type", [only]) = (key, &choices.clone()[..]) {
                schema.insert(key.into(), only.clone());
            }
        }
    }
}
