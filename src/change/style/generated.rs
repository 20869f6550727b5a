//! Tells the names that CSS modules and scoped styles generate from those that people write.

use std::borrow::Cow;

use super::text::is_name_character;

const MIN_HASH_CHARACTERS: usize = 5;

pub fn is_generated(name: &str) -> bool {
    name.chars().all(is_name_character) && without_hash(name).is_some()
}

/// A text with the hashes taken out of its names, which is the same before and after they change.
pub fn without_hashes(text: &str) -> Cow<'_, str> {
    if !text.split(|character| !is_name_character(character)).any(is_generated) {
        return text.into();
    }
    let words = text.split_inclusive(|character| !is_name_character(character));
    let stems = words.map(|word| {
        let name = word.trim_end_matches(|character| !is_name_character(character));
        without_hash(name).unwrap_or_else(|| name.into()) + &word[name.len()..]
    });
    stems.collect::<String>().into()
}

fn without_hash(name: &str) -> Option<String> {
    // Vite: `_button_1k9xq_12`, which ends with a line number.
    if let Some((rest, line)) = name.strip_prefix('_').and_then(|name| name.rsplit_once('_'))
        && let Some((stem, _hash)) = rest.rsplit_once('_')
        && line.parse::<u32>().is_ok()
    {
        return Some(stem.into());
    }
    // Svelte: `svelte-xkqzpa`, or `svelte-xkqzpa-spin`.
    if let Some(rest) = name.strip_prefix("svelte-") {
        return Some(rest.split_once('-').map_or("", |(_hash, stem)| stem).into());
    }
    let is_hash =
        |part: &&str| part.len() >= MIN_HASH_CHARACTERS && part.contains(|c: char| c.is_ascii_digit());
    let parts = || name.split(['-', '_']);
    parts().any(|part| is_hash(&part)).then(|| parts().filter(|part| !is_hash(part)).collect())
}
