//! Our mismatch counts against those of npm's pixelmatch 7.2, on the same generated pairs.

use std::{fs, process::Command};

use image::{Rgba, RgbaImage};
use parity::comp::mismatch::Metric;

use crate::support::{Project, succeed};

const PAIRS: u64 = 300;

const COUNT: &str = r#"
import fs from "node:fs";
import pixelmatch from "pixelmatch";
const cases = JSON.parse(fs.readFileSync("cases.json"));
const count = ({ first, second, width, height, options }) =>
  pixelmatch(Uint8Array.from(first), Uint8Array.from(second), null, width, height, options);
console.log(JSON.stringify(cases.map(count)));
"#;

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32 % limit
    }

    fn colour(&mut self, transparent: bool) -> [u8; 4] {
        let [red, green, blue, alpha] = [(); 4].map(|()| self.below(256) as u8);
        [red, green, blue, if transparent { alpha } else { u8::MAX }]
    }
}

/// Anti-aliased discs on a flat ground. In the second image some are moved or recoloured, and
/// some pixels are speckled.
fn pair(seed: u64) -> [RgbaImage; 2] {
    let mut dice = Dice(seed);
    let transparent = seed.is_multiple_of(3);
    let (width, height) = (1 + dice.below(40), 1 + dice.below(30));
    let ground = RgbaImage::from_pixel(width, height, Rgba(dice.colour(transparent)));
    let mut images = [ground.clone(), ground];
    for _ in 0..4 {
        let mut disc = [dice.below(width), dice.below(height), 2 + dice.below(9)].map(f64::from);
        let mut colour = dice.colour(transparent);
        for image in &mut images {
            for (x, y, pixel) in image.enumerate_pixels_mut() {
                let cover =
                    (disc[2] - (f64::from(x) - disc[0]).hypot(f64::from(y) - disc[1])).clamp(0.0, 1.0);
                for (old, new) in pixel.0.iter_mut().zip(colour) {
                    *old = (f64::from(*old) * (1.0 - cover) + f64::from(new) * cover) as u8;
                }
            }
            disc[dice.below(3) as usize] += f64::from(dice.below(12)) / 10.0;
            let channel = dice.below(if transparent { 4 } else { 3 }) as usize;
            colour[channel] = colour[channel].wrapping_add(dice.below(60) as u8);
        }
    }
    for _ in 0..dice.below(10) {
        images[1].put_pixel(dice.below(width), dice.below(height), Rgba(dice.colour(transparent)));
    }
    images
}

#[test]
fn mismatch_counts_equal_those_of_pixelmatch() {
    let metrics = [Metric::STANDARD, Metric::TIGHT, Metric { threshold: 0.0, counts_antialiasing: false }];
    let (mut cases, mut ours) = (Vec::new(), Vec::new());
    for [first, second] in (0..PAIRS).map(pair) {
        for metric in metrics {
            ours.push(metric.mismatches(&first, &second).into_iter().filter(|&differs| differs).count());
            cases.push(serde_json::json!({
                "first": first.as_raw(), "second": second.as_raw(),
                "width": first.width(), "height": first.height(),
                "options": { "threshold": metric.threshold, "includeAA": metric.counts_antialiasing },
            }));
        }
    }

    let project = Project::new();
    project.write("package.json", "{}").write("count.mjs", COUNT);
    fs::write(project.path("cases.json"), serde_json::to_vec(&cases).unwrap()).unwrap();
    let install = ["install", "--no-audit", "--no-fund", "--prefer-offline", "pixelmatch@7.2.0"];
    succeed(Command::new("npm").args(install).current_dir(project.path("")));
    let theirs = succeed(Command::new("node").arg("count.mjs").current_dir(project.path("")));

    assert_eq!(ours, serde_json::from_str::<Vec<usize>>(&theirs).unwrap());
    assert!(ours.iter().filter(|&&count| count > 0).count() > ours.len() * 3 / 4, "most pairs must differ");
}
