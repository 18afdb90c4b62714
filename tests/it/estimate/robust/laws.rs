//! Laws on a few values, written out cell by cell, and designs to sample from.

use itertools::iproduct;
use lacuna::fit::expit;
use lacuna::study::Study;

use crate::it::estimate::designs::{draw, kept};
use crate::it::estimate::study;

/// The rows with nothing missing, and those that are seen. Each ends with its chance.
pub type Law = [Vec<Vec<f64>>; 2];

fn chance(is_so: f64, log_odds: f64) -> f64 {
    expit((2.0 * is_so - 1.0) * log_odds)
}

/// Of g, x, z, y and e. The mean of y, the log odds of the event e, and the log odds that both are seen,
/// are linear in `g + x * z`. The rows miss y and e together.
pub fn one_gap() -> Law {
    let [mut full, mut seen] = [Vec::new(), Vec::new()];
    for (g, x, z, noise, e) in
        iproduct!([0.0, 1.0], [-1.0, 0.0, 1.0, 2.0], [0.0, 1.0, 3.0], [-1.0, 1.0], [0.0, 1.0])
    {
        let y = 1.0 + 0.5 * g + x - 0.4 * z + 0.7 * x * z + noise;
        let share = chance(g, 0.3 * x) * chance(e, 0.5 * g - 0.3 * x + 0.4 * x * z) / 24.0;
        let stays = expit(0.8 - 0.4 * g + 0.3 * x + 0.2 * z - 0.35 * x * z);
        full.push(vec![g, x, z, y, e, share]);
        seen.push(vec![g, x, z, y, e, share * stays]);
        seen.push(vec![g, x, z, f64::NAN, f64::NAN, share * (1.0 - stays)]);
    }
    [full, seen]
}

/// Of x, z, v1 and v2. Each hazard, and each visit's mean, is linear in `x * z + v1`.
pub fn two_visits() -> Law {
    let [mut full, mut seen] = [Vec::new(), Vec::new()];
    for (x, z, first, second) in
        iproduct!([-1.0, 0.0, 2.0], [0.0, 1.0, 2.0], [-1.0, 1.0], [-0.5, 0.5])
    {
        let v1 = 0.5 * x + 0.4 * x * z + first;
        let v2 = 1.0 + 0.8 * v1 - 0.3 * z + 0.5 * x * z + second;
        let stays = [expit(1.5 + 0.2 * x - 0.4 * x * z), expit(1.2 - 0.5 * v1 + 0.2 * x * z)];
        full.push(vec![x, z, v1, v2, 1.0 / 36.0]);
        seen.push(vec![x, z, v1, v2, stays[0] * stays[1] / 36.0]);
        seen.push(vec![x, z, v1, f64::NAN, stays[0] * (1.0 - stays[1]) / 36.0]);
        seen.push(vec![x, z, f64::NAN, f64::NAN, (1.0 - stays[0]) / 36.0]);
    }
    [full, seen]
}

/// Of three variables with these `values`. `chances` gives that of each pattern, whose bits are what
/// it misses, from the row as the pattern shows it.
pub fn any_order(
    values: &[f64],
    mut share: impl FnMut(&[f64]) -> f64,
    mut chances: impl FnMut(usize, &[f64]) -> f64,
) -> Law {
    let [mut full, mut seen] = [Vec::new(), Vec::new()];
    for (&a, &b, &c) in iproduct!(values, values, values) {
        let (share, mut left) = (share(&[a, b, c]), 1.0);
        for pattern in 1..8 {
            let shown = [0, 1, 2].map(|bit| kept([a, b, c][bit], pattern >> bit & 1 == 0));
            let chance = chances(pattern, &shown);
            left -= chance;
            seen.extend((chance > 0.0).then(|| [&shown[..], &[share * chance]].concat()));
        }
        assert!(left > 0.0);
        full.push(vec![a, b, c, share]);
        seen.push(vec![a, b, c, share * left]);
    }
    [full, seen]
}

/// Gaps in x and y, each by the other where it is recorded. The mean of y is 1, and its slope on x is 0.8.
pub fn crossed_gaps(rows: usize, seed: u64, question: &str) -> Study {
    let data = draw("z,x,y", rows, seed, |d| {
        let (z, x) = (d.uniform(-1.5, 1.5), d.uniform(-1.5, 1.5));
        let y = 1.0 + 0.8 * x + 0.5 * z + d.uniform(-1.0, 1.0);
        let no_y = expit(-1.6 + 0.7 * x + 0.2 * z);
        let no_x = expit(-2.4 + 0.4 * y - 0.2 * z);
        let (neither, pick) = (expit(-2.6 + 0.3 * z), d.uniform(0.0, 1.0));
        let has_x = pick < no_y || pick > no_y + neither + no_x;
        vec![z, kept(x, has_x), kept(y, pick > no_y + neither)]
    });
    study(data, "mar: z,x,y", question)
}

/// Kang and Schafer's design (Statistical Science 22, 2007), with the transformed covariates, in which
/// both linear models are wrong. The mean of y is 210.
pub fn kang_schafer(rows: usize, seed: u64) -> Study {
    let data = draw("x1,x2,x3,x4,y", rows, seed, |d| {
        let z = [(); 4].map(|()| d.normal());
        let y = 210.0 + 27.4 * z[0] + 13.7 * (z[1] + z[2] + z[3]) + d.normal();
        vec![
            (z[0] / 2.0).exp(),
            z[1] / (1.0 + z[0].exp()) + 10.0,
            (z[0] * z[2] / 25.0 + 0.6).powi(3),
            (z[1] + z[3] + 20.0).powi(2),
            d.seen(y, -z[0] + 0.5 * z[1] - 0.25 * z[2] - 0.1 * z[3]),
        ]
    });
    study(data, "mar: x1,x2,x3,x4,y", "y")
}
