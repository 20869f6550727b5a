//! What one scenario changes about the profile that it runs in.

use serde::{Deserialize, Serialize};

use super::profile::{Profile, Scheme};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emulation {
    pub viewport: Option<[u32; 2]>,
    pub scale: Option<f64>,
    pub scheme: Option<Scheme>,
    pub reduced_motion: Option<bool>,
    pub more_contrast: Option<bool>,
    pub forced_colors: Option<bool>,
    pub print: Option<bool>,
    pub touch: Option<bool>,
}

impl Emulation {
    /// What makes `wanted` of `base`.
    pub fn between(base: &Profile, wanted: &Profile) -> Self {
        fn changed<T: PartialEq>(old: T, new: T) -> Option<T> {
            (old != new).then_some(new)
        }
        Self {
            viewport: changed(base.viewport, wanted.viewport),
            scale: changed(base.scale, wanted.scale),
            scheme: changed(base.scheme, wanted.scheme),
            reduced_motion: changed(base.reduced_motion, wanted.reduced_motion),
            more_contrast: changed(base.more_contrast, wanted.more_contrast),
            forced_colors: changed(base.forced_colors, wanted.forced_colors),
            print: changed(base.print, wanted.print),
            touch: changed(base.touch, wanted.touch),
        }
    }

    pub fn over(&self, base: &Profile) -> Profile {
        Profile {
            viewport: self.viewport.unwrap_or(base.viewport),
            scale: self.scale.unwrap_or(base.scale),
            scheme: self.scheme.unwrap_or(base.scheme),
            reduced_motion: self.reduced_motion.unwrap_or(base.reduced_motion),
            more_contrast: self.more_contrast.unwrap_or(base.more_contrast),
            forced_colors: self.forced_colors.unwrap_or(base.forced_colors),
            print: self.print.unwrap_or(base.print),
            touch: self.touch.unwrap_or(base.touch),
            ..base.clone()
        }
    }

    /// With `earlier`'s settings where this has none.
    pub fn or(&self, earlier: &Self) -> Self {
        Self {
            viewport: self.viewport.or(earlier.viewport),
            scale: self.scale.or(earlier.scale),
            scheme: self.scheme.or(earlier.scheme),
            reduced_motion: self.reduced_motion.or(earlier.reduced_motion),
            more_contrast: self.more_contrast.or(earlier.more_contrast),
            forced_colors: self.forced_colors.or(earlier.forced_colors),
            print: self.print.or(earlier.print),
            touch: self.touch.or(earlier.touch),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// As a person would say it: `at 400 px wide, in dark mode`.
    pub fn describe(&self, base: &Profile) -> String {
        let either =
            |flag: Option<bool>, on: &str, off: &str| flag.map(|flag| if flag { on } else { off }.to_owned());
        let size = self.viewport.map(|[width, height]| match base.viewport {
            [_, same] if same == height => format!("at {width} px wide"),
            [same, _] if same == width => format!("at {height} px high"),
            _ => format!("at {width}×{height} px"),
        });
        let parts = [
            size,
            self.scale.map(|scale| format!("at {scale}× density")),
            either(self.scheme.map(|scheme| scheme == Scheme::Dark), "in dark mode", "in light mode"),
            either(self.reduced_motion, "with reduced motion", "with motion allowed"),
            either(self.more_contrast, "with more contrast", "with usual contrast"),
            either(self.forced_colors, "with forced colours", "with its own colours"),
            either(self.print, "in print", "on a screen"),
            either(self.touch, "on a touch screen", "with a mouse"),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }
}
