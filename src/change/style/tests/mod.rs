//! What the tests of style sheets share.

mod cascade;
mod conditions;
mod pieces;
mod touch;

use super::{Screens, Sheet, SheetChange};
use crate::{
    change::renames::Renames,
    model::{profile::Profile, usage::StyleUse},
};

/// From names as a selector has them: `p #main .note [hidden]`.
fn page(names: &str) -> StyleUse {
    let mut used = StyleUse::default();
    for name in names.split_whitespace() {
        match name.split_at(1) {
            (".", class) => used.classes.insert(class.into()),
            ("#", id) => used.ids.insert(id.into()),
            ("[", attribute) => used.attributes.insert(attribute.trim_end_matches(']').into()),
            _ => used.tags.insert(name.into()),
        };
    }
    used
}

fn change(old: &str, new: &str) -> SheetChange {
    let renames = Renames::new([("0ldHash1".into(), "n3wHash2".into())].into());
    SheetChange::between(&Sheet::read(old.as_bytes()), &Sheet::read(new.as_bytes()), &renames)
}

fn desktop() -> Screens {
    Screens::new(&Profile::default(), [])
}
