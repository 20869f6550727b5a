//! Finds the profiles in which media and container conditions hold.

use crate::model::profile::Profile;

/// Whether all these media query lists hold. `None` if the profile doesn't tell.
pub fn holds(_media_lists: &[String], _profile: &Profile) -> Option<bool> {
    None
}

/// The profile nearest to `from` in which all these media query lists hold.
pub fn meet(_media_lists: &[String], _from: &Profile) -> Option<Profile> {
    None
}

/// For lists that hold in `from`, the profiles at their boundaries, where they only just hold.
pub fn edges(_media_lists: &[String], _from: &Profile) -> Vec<Profile> {
    Vec::new()
}

/// The widths of a container at which an `@container` query only just holds.
pub fn container_widths(_query: &str) -> Vec<f64> {
    Vec::new()
}
