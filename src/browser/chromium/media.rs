//! What a profile makes of the page's media queries and its screen's orientation.

use serde_json::{Value, json};

use crate::model::profile::{Profile, Scheme, is_portrait};

/// The parameters of `Emulation.setEmulatedMedia`.
pub fn emulated(profile: &Profile) -> Value {
    let features = [
        ("prefers-color-scheme", if profile.scheme == Scheme::Dark { "dark" } else { "light" }),
        ("prefers-reduced-motion", if profile.reduced_motion { "reduce" } else { "no-preference" }),
        // An empty value leaves a feature as it is.
        ("prefers-contrast", if profile.more_contrast { "more" } else { "" }),
        ("forced-colors", if profile.forced_colors { "active" } else { "" }),
    ];
    let features = features.map(|(name, value)| json!({ "name": name, "value": value }));
    json!({ "media": if profile.print { "print" } else { "" }, "features": features })
}

/// The angle counts from how the screen is built: a phone's upright, and a desktop's lying.
pub fn orientation(profile: &Profile, screen: [u32; 2]) -> Value {
    let upright = is_portrait(screen);
    json!({ "type": if upright { "portraitPrimary" } else { "landscapePrimary" },
            "angle": if upright == profile.mobile { 0 } else { 90 } })
}
