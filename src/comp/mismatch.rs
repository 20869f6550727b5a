//! Which pixels of two images look different, by the metric of pixelmatch 7.
//!
//! Colours are compared in YIQ, weighted as by Kotsarenko and Ramos. A pixel that Vyšniauskas's slope
//! detector takes for anti-aliasing may be excused. The order of the arithmetic matters: it keeps the
//! counts equal to pixelmatch's at the threshold itself.

use image::RgbaImage;

/// The weighted distance between the two colours that are furthest apart.
const GREATEST_DISTANCE: f64 = 35215.0;

#[derive(Clone, Copy, Debug)]
pub struct Metric {
    /// From 0 to 1.
    pub threshold: f64,
    pub counts_antialiasing: bool,
}

impl Metric {
    /// pixelmatch's defaults.
    pub const STANDARD: Self = Self { threshold: 0.1, counts_antialiasing: false };
    /// Half a pixel of a corner's radius shows only in anti-aliasing.
    pub const TIGHT: Self = Self { threshold: 0.03, counts_antialiasing: true };

    /// Whether each pixel mismatches, row by row. The images have one size.
    pub fn mismatches(self, first: &RgbaImage, second: &RgbaImage) -> Vec<bool> {
        assert_eq!(first.dimensions(), second.dimensions());
        let (first, second) = (Grid::of(first), Grid::of(second));
        let limit = GREATEST_DISTANCE * self.threshold * self.threshold;
        let excused = |at| {
            !self.counts_antialiasing
                && (first.is_antialiased(at, &second) || second.is_antialiased(at, &first))
        };
        let pairs = first.pixels.iter().zip(second.pixels).enumerate();
        pairs.map(|(at, (a, b))| a != b && distance(difference(*a, *b, at)) > limit && !excused(at)).collect()
    }
}

/// `a` less `b` in each colour channel, with a chequered backdrop behind what is transparent.
fn difference(a: [u8; 4], b: [u8; 4], at: usize) -> [f64; 3] {
    const PERIODS: [f64; 3] = [1.0, 1.618033988749895, 2.618033988749895];
    let opaque = a[3] == u8::MAX && b[3] == u8::MAX;
    let (a, b) = (a.map(f64::from), b.map(f64::from));
    std::array::from_fn(|channel| {
        if opaque {
            return a[channel] - b[channel];
        }
        let square = ((at * 4) as f64 / PERIODS[channel]) as u64 % 2;
        let backdrop = if square == 0 { 48.0 } else { 207.0 };
        (a[channel] * a[3] - b[channel] * b[3] - backdrop * (a[3] - b[3])) / 255.0
    })
}

fn brightness([red, green, blue]: [f64; 3]) -> f64 {
    red * 0.29889531 + green * 0.58662247 + blue * 0.11448223
}

fn distance(colour @ [red, green, blue]: [f64; 3]) -> f64 {
    let y = brightness(colour);
    let i = red * 0.59597799 - green * 0.27417610 - blue * 0.32180189;
    let q = red * 0.21147017 - green * 0.52261711 + blue * 0.31114694;
    0.5053 * y * y + 0.299 * i * i + 0.1957 * q * q
}

struct Grid<'a> {
    pixels: &'a [[u8; 4]],
    width: usize,
    height: usize,
}

impl<'a> Grid<'a> {
    fn of(image: &'a RgbaImage) -> Self {
        let (pixels, _) = image.as_raw().as_chunks();
        Self { pixels, width: image.width() as usize, height: image.height() as usize }
    }

    /// Column by column, which decides between neighbours that are equally dark.
    fn neighbours(&self, at: usize) -> impl Iterator<Item = usize> {
        let around = |middle: usize, size: usize| middle.saturating_sub(1)..=(middle + 1).min(size - 1);
        around(at % self.width, self.width)
            .flat_map(move |x| around(at / self.width, self.height).map(move |y| y * self.width + x))
            .filter(move |&other| other != at)
    }

    /// Whether three neighbours are alike, of which the image's edge counts as one.
    fn has_three(&self, at: usize, alike: impl Fn(usize) -> bool) -> bool {
        let on_edge = self.neighbours(at).count() < 8;
        usize::from(on_edge) + self.neighbours(at).filter(|&other| alike(other)).count() >= 3
    }

    fn is_flat(&self, at: usize) -> bool {
        self.has_three(at, |other| self.pixels[other] == self.pixels[at])
    }

    /// It lies on a slope from dark to light, one end of which is flat in both images.
    fn is_antialiased(&self, at: usize, twin: &Self) -> bool {
        let slope = |other: usize| brightness(difference(self.pixels[at], self.pixels[other], at));
        if self.has_three(at, |other| slope(other) == 0.0) {
            return false;
        }
        let steepest = |sign: f64| {
            let rises = self.neighbours(at).map(|other| (other, sign * slope(other)));
            rises
                .filter(|(_, rise)| *rise > 0.0)
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
        };
        let (Some((lightest, _)), Some((darkest, _))) = (steepest(-1.0), steepest(1.0)) else {
            return false;
        };
        [lightest, darkest].into_iter().any(|end| self.is_flat(end) && twin.is_flat(end))
    }
}
