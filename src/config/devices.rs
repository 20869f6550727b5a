//! Device presets: the part of the screen that a page gets, and the browser's user agent.
//!
//! The sizes agree with the descriptors of Playwright 1.66, where "iPhone SE" is the third
//! generation. "iPad" is the whole screen of the 11-inch model.

use crate::model::profile::Profile;

enum System {
    Iphone,
    Ipad,
    Android,
}

const DEVICES: &[(&str, System, [u32; 2], f64)] = &[
    ("iPhone SE", System::Iphone, [375, 667], 2.0),
    ("iPhone 13", System::Iphone, [390, 664], 3.0),
    ("iPhone 14", System::Iphone, [390, 664], 3.0),
    ("iPhone 15", System::Iphone, [393, 659], 3.0),
    ("iPhone 15 Pro", System::Iphone, [393, 659], 3.0),
    ("iPhone 15 Pro Max", System::Iphone, [430, 739], 3.0),
    ("iPhone 16", System::Iphone, [393, 659], 3.0),
    ("iPhone 16 Pro", System::Iphone, [402, 681], 3.0),
    ("iPhone 16 Pro Max", System::Iphone, [440, 763], 3.0),
    ("iPhone 17", System::Iphone, [402, 681], 3.0),
    ("iPhone 17 Pro", System::Iphone, [402, 681], 3.0),
    ("iPhone 17 Pro Max", System::Iphone, [440, 763], 3.0),
    ("Pixel 7", System::Android, [412, 839], 2.625),
    ("Pixel 8", System::Android, [412, 839], 2.625),
    ("Pixel 8 Pro", System::Android, [448, 921], 3.0),
    ("Pixel 9", System::Android, [360, 732], 3.0),
    ("Pixel 9 Pro", System::Android, [427, 876], 3.0),
    ("Pixel 10", System::Android, [360, 732], 3.0),
    ("iPad", System::Ipad, [820, 1180], 2.0),
    ("iPad Mini", System::Ipad, [768, 1024], 2.0),
    ("iPad Pro 11", System::Ipad, [834, 1194], 2.0),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    DEVICES.iter().map(|(name, ..)| *name)
}

pub(super) fn profile(name: &str) -> Option<Profile> {
    let (name, system, viewport, scale) =
        DEVICES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
    let safari = |platform| {
        format!(
            "Mozilla/5.0 ({platform} OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
             Version/18.6 Mobile/15E148 Safari/604.1"
        )
    };
    let user_agent = match system {
        System::Iphone => safari("iPhone; CPU iPhone"),
        System::Ipad => safari("iPad; CPU"),
        System::Android => format!(
            "Mozilla/5.0 (Linux; Android 14; {name}) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/140.0.0.0 Mobile Safari/537.36"
        ),
    };
    Some(Profile {
        viewport: *viewport,
        scale: *scale,
        touch: true,
        mobile: true,
        user_agent: Some(user_agent),
        ..Profile::default()
    })
}
