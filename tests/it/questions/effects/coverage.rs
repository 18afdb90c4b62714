//! Do the intervals of effects hold the truth?

use lacuna::study::Study;

use crate::it::estimate::designs::draw;
use crate::it::questions::asking;
use crate::it::questions::coverage::{Cell, glance, validate};

const ROWS: usize = 1000;

#[derive(Clone, Copy)]
pub enum Gaps {
    /// In two confounders and the outcome, by variables that every row has.
    AtRandom,
    /// In a confounder and the outcome, each by the other's true value.
    Crossed,
    Treatment,
    /// In the outcome alone, by a mediator among others.
    Outcome,
}

/// The number's means are 5 and 6.2, and the event's risks 0.32722 and a half, by quadrature.
pub fn one_time(rows: usize, seed: u64, is_event: bool, gaps: Gaps) -> Study {
    let data = draw("z,c,d,a,m,y", rows, seed, |draw| {
        let z = draw.normal();
        let (c, d) = (0.5 * z + 0.8 * draw.normal(), draw.binary(0.0));
        let a = draw.binary(-0.3 + 0.4 * z + 0.5 * c + 0.4 * d);
        let (index, noise) = (0.3 * z + 0.5 * c + 0.4 * d, draw.uniform(-1.0, 1.0));
        let (y, excess) = match is_event {
            true => [draw.binary(-1.0 + 0.8 * a + index)].map(|y| (y, 2.0 * y - 1.0))[0],
            false => [4.8 + index + a * (1.2 + 0.3 * c) + noise + draw.uniform(-1.5, 1.5)]
                .map(|y| (y, 0.7 * (y - 5.5)))[0],
        };
        let m = a + noise;
        let [c, d, a, y] = match gaps {
            Gaps::AtRandom => [
                draw.seen(c, 1.5 + 0.5 * z - 0.5 * a),
                draw.seen(d, 1.8 - 0.4 * z + 0.3 * m),
                a,
                draw.seen(y, 1.2 + 0.4 * z + 0.5 * m - 0.3 * a),
            ],
            Gaps::Crossed => [
                draw.seen(c, 1.3 + 0.6 * excess - 0.4 * a),
                d,
                a,
                draw.seen(y, 1.2 + 0.6 * c + 0.4 * a),
            ],
            Gaps::Treatment => [c, d, draw.seen(a, 1.0 + 0.6 * excess - 0.4 * z), y],
            Gaps::Outcome => [c, d, a, draw.seen(y, 0.6 + 0.5 * c + 0.7 * m - 0.5 * a)],
        };
        vec![z, c, d, a, m, y]
    });
    let crossed = "z -> {c a y}; {c d} -> {a y}; a -> {y R_c R_y}; y -> R_c; c -> R_y";
    let graph = matches!(gaps, Gaps::Crossed).then_some(crossed);
    asking(data, graph, &[("effect", "y ~ a"), ("adjust", "z + c + d")])
}

/// The means are 5 under never and 6.8 under always, to which the first visit adds 0.8 and the second 1.
pub fn two_visits(rows: usize, seed: u64, is_at_random: bool) -> Study {
    let data = draw("z,c,a1,l,a2,y", rows, seed, |draw| {
        let (z, c) = (draw.normal(), draw.normal());
        let a1 = draw.binary(0.4 * z + 0.4 * c);
        let l = 0.6 * a1 + 0.4 * c + 0.8 * draw.normal();
        let a2 = draw.binary(-0.5 + 0.5 * l + 0.5 * a1 + 0.2 * z);
        let y = 5.0 + 0.5 * a1 + a2 + 0.5 * l + 0.3 * z + 0.3 * c + draw.uniform(-1.5, 1.5);
        match is_at_random {
            true => vec![
                z,
                draw.seen(c, 1.8 + 0.5 * z),
                a1,
                draw.seen(l, 1.6 - 0.4 * z + 0.5 * a1),
                a2,
                draw.seen(y, 1.2 + 0.5 * z + 0.5 * a2),
            ],
            false => {
                vec![z, c, a1, draw.seen(l, 1.5 + 0.4 * (y - 6.0)), a2, draw.seen(y, 1.2 + 0.6 * l)]
            }
        }
    });
    let gaps = if is_at_random {
        "z -> {R_c R_l R_y}; a1 -> R_l; a2 -> R_y"
    } else {
        "y -> R_l; l -> R_y"
    };
    let graph = format!(
        "z -> {{a1 a2 y}}; c -> {{a1 l y}}; a1 -> {{l a2 y}}; l -> {{a2 y}}; a2 -> y; {gaps}"
    );
    asking(data, Some(&graph), &[("effect", "y ~ a1 + a2")])
}

const MEANS: &[(&str, f64)] = &[("difference", 1.2), ("ratio", 0.215_111_38)];
const RISKS: &[(&str, f64)] = &[("difference", 0.172_780_06), ("ratio", 0.423_975_55)];
const REGIMES: &[(&str, f64)] =
    &[("difference", 1.8), ("ratio", 0.307_484_70), ("a1", 0.8), ("a2", 1.0)];

#[rustfmt::skip]
const CELLS: [Cell; 9] = [
    Cell { name: "effect on a number, MAR", draw: |seed| one_time(ROWS, seed, false, Gaps::AtRandom), truths: MEANS },
    Cell { name: "effect on an event, MAR", draw: |seed| one_time(ROWS, seed, true, Gaps::AtRandom), truths: RISKS },
    Cell { name: "two visits, MAR", draw: |seed| two_visits(ROWS, seed, true), truths: REGIMES },
    Cell { name: "effect on a number, MNAR", draw: |seed| one_time(ROWS, seed, false, Gaps::Crossed), truths: MEANS },
    Cell { name: "effect on an event, MNAR", draw: |seed| one_time(ROWS, seed, true, Gaps::Crossed), truths: RISKS },
    Cell { name: "two visits, MNAR", draw: |seed| two_visits(ROWS, seed, false), truths: REGIMES },
    Cell { name: "treatment missing", draw: |seed| one_time(ROWS, seed, false, Gaps::Treatment), truths: MEANS },
    Cell { name: "outcome missing", draw: |seed| one_time(ROWS, seed, false, Gaps::Outcome), truths: MEANS },
    Cell { name: "event missing, 200 rows", draw: |seed| one_time(200, seed, true, Gaps::Outcome), truths: RISKS },
];

#[test]
fn intervals_mostly_hold_the_truth() {
    glance(&CELLS[3..]);
}

#[test]
#[ignore = "a simulation study"]
fn effects_cover_the_truth() {
    validate(&CELLS);
}
