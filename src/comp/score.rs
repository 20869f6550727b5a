//! The two scores of a set of pixels, and what a budget makes of them.

use image::{Rgba, RgbaImage};

use super::{
    mismatch::Metric,
    picture::{self, Selection, WHITE},
};
use crate::model::comp::{Scored, Scores};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Standard,
    /// Leaves text out, and sees smaller differences in the rest.
    Tight,
}

impl Tier {
    /// The name of the result for an area in this tier.
    pub fn result_name(self, area: &str) -> String {
        match self {
            Self::Standard => area.to_owned(),
            Self::Tight => format!("{area} (tight)"),
        }
    }
}

/// A picture and a shot of the same size, compared in one tier.
pub struct Comparison<'a> {
    picture: &'a RgbaImage,
    shot: &'a RgbaImage,
    mismatches: Vec<bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(picture: &'a RgbaImage, shot: &'a RgbaImage, tier: Tier) -> Self {
        let metric = match tier {
            Tier::Standard => Metric::STANDARD,
            Tier::Tight => Metric::TIGHT,
        };
        Self { picture, shot, mismatches: metric.mismatches(picture, shot) }
    }

    pub fn score(&self, selection: &Selection, budget: Scores) -> Scored {
        let (picture, shot) = (picture::pixels(self.picture), picture::pixels(self.shot));
        let (mut mismatched_pixels, mut total) = (0, 0);
        for at in selection.indices().filter(|&at| picture[at] != shot[at]) {
            mismatched_pixels += u64::from(self.mismatches[at]);
            let pair = picture::over(picture[at], WHITE).into_iter().zip(picture::over(shot[at], WHITE));
            total += pair.map(|(a, b)| u64::from(a.abs_diff(b))).sum::<u64>();
        }
        let pixels = selection.count();
        let measured = Scores {
            mismatch: mismatched_pixels as f64 / pixels as f64,
            mean: total as f64 / (3 * pixels) as f64,
        };
        Scored { measured, budget, mismatched_pixels, pixels }
    }

    /// The picture faded, with mismatches in red and lesser differences in amber.
    pub fn highlighted(&self, selection: &Selection) -> RgbaImage {
        let mut image = self.picture.clone();
        for pixel in image.pixels_mut() {
            let faded = 215 + picture::over(pixel.0, WHITE)[1] / 7;
            *pixel = Rgba([faded, faded, faded, u8::MAX]);
        }
        let (picture, shot) = (picture::pixels(self.picture), picture::pixels(self.shot));
        let (marked, _) = image.as_chunks_mut::<4>();
        for at in selection.indices().filter(|&at| picture[at] != shot[at]) {
            marked[at] = if self.mismatches[at] { [255, 0, 0, 255] } else { [255, 200, 80, 255] };
        }
        image
    }
}

/// The scores of the page that is furthest from these pixels of a picture.
pub fn worst(image: &RgbaImage, selection: &Selection) -> Scores {
    let pixels = picture::pixels(image);
    let furthest = |value: u8| u64::from(value.max(u8::MAX - value));
    let total: u64 = selection
        .indices()
        .map(|at| picture::over(pixels[at], WHITE))
        .map(|[red, green, blue]| furthest(red) + furthest(green) + furthest(blue))
        .sum();
    Scores { mismatch: 1.0, mean: total as f64 / (3 * selection.count()) as f64 }
}

/// One of the two scores, beside its budget.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Its key in a spec.
    pub key: &'static str,
    pub measured: f64,
    pub budget: f64,
    floor: f64,
}

impl Reading {
    pub fn both(Scored { measured, budget, .. }: &Scored) -> [Self; 2] {
        let floor = Scores::FLOOR;
        [
            Self {
                key: "mismatch",
                measured: measured.mismatch,
                budget: budget.mismatch,
                floor: floor.mismatch,
            },
            Self { key: "mean", measured: measured.mean, budget: budget.mean, floor: floor.mean },
        ]
    }

    pub fn is_over(&self) -> bool {
        self.measured > self.budget
    }

    fn is_slack(&self) -> bool {
        self.budget > 2.0 * self.measured + self.floor
    }

    /// A budget with some room, which is not slack.
    pub fn fitting_budget(&self) -> f64 {
        ((1.5 * self.measured + self.floor) * 1e4).floor() / 1e4
    }

    fn fault(&self) -> Option<String> {
        let (key, budget, measured) = (self.key, self.budget, figure(self.measured));
        if self.is_over() {
            Some(format!("{key} {measured} is over its budget of {budget}"))
        } else if self.is_slack() {
            Some(format!(
                "the {key} budget of {budget} is slack for a score of {measured}: run `parity comp tighten`"
            ))
        } else {
            None
        }
    }
}

/// The reason for a pass, or for a failure.
pub fn judge(scored: &Scored) -> Result<String, String> {
    let readings = Reading::both(scored);
    let faults: Vec<_> = readings.iter().filter_map(Reading::fault).collect();
    let count = format!("{} of {} px", scored.mismatched_pixels, scored.pixels);
    if faults.is_empty() {
        Ok(format!(
            "mismatch {} ({count}), mean {}",
            figure(scored.measured.mismatch),
            figure(scored.measured.mean)
        ))
    } else if readings[0].is_over() {
        Err(format!("{count} differ: {}", faults.join("; ")))
    } else {
        Err(faults.join("; "))
    }
}

/// Rounds up, so that a score over its budget never prints as equal to it.
fn figure(score: f64) -> f64 {
    (score * 1e5).ceil() / 1e5
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn scored(measured: [f64; 2], budget: [f64; 2]) -> Scored {
        let scores = |[mismatch, mean]: [f64; 2]| Scores { mismatch, mean };
        Scored { measured: scores(measured), budget: scores(budget), mismatched_pixels: 1, pixels: 100 }
    }

    #[test]
    fn a_budget_lies_between_the_score_and_twice_the_score_plus_the_floor() {
        assert!(judge(&scored([0.0, 0.0], [0.002, 0.5])).is_ok());
        assert!(judge(&scored([0.01, 2.0], [0.01, 4.5])).is_ok());
        assert!(
            judge(&scored([0.0, 0.0], [0.0021, 0.5]))
                .unwrap_err()
                .contains("mismatch budget of 0.0021 is slack")
        );
        assert!(
            judge(&scored([0.01, 2.0], [0.01, 4.6])).unwrap_err().contains("mean budget of 4.6 is slack")
        );
        assert_eq!(
            judge(&scored([0.0, 0.500001], [0.0, 0.5])).unwrap_err(),
            "mean 0.50001 is over its budget of 0.5"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_fitting_budget_passes(size in 0..8i32, mismatch in 0.0..1.0, mean in 0.0..255.0) {
            let measured = [mismatch / 10f64.powi(size), mean / 10f64.powi(size)];
            let budget = Reading::both(&scored(measured, [0.0; 2])).map(|reading| reading.fitting_budget());
            prop_assert!(judge(&scored(measured, budget)).is_ok());
        }
    }
}
