//! Cohorts with known hazards, whose gaps depend on how follow-up ended.

use lacuna::fit::expit;
use lacuna::fit::random::{Purpose, Stream};
use lacuna::study::Study;

use super::open;
use crate::it::questions::coverage::{Cell, glance, validate};

#[derive(Clone, Copy)]
pub(super) struct Person {
    pub time: f64,
    pub event: f64,
    pub z: f64,
    pub x: f64,
    pub g: f64,
}

/// The log odds that x, g and the event are missing.
type Gaps = fn(Person) -> [f64; 3];
const NEVER: f64 = f64::NEG_INFINITY;

pub(super) const AT_RANDOM: Gaps = |it| {
    [
        -1.2 + 1.2 * it.event - 0.3 * it.time + 0.4 * it.z,
        -2.0 - 0.8 * it.event + 0.6 * it.time,
        NEVER,
    ]
};
/// Each is hidden by the other's true value.
pub(super) const CROSSED: Gaps = |it| {
    [-2.0 + 0.9 * it.g + 0.8 * it.event, -1.8 + 0.5 * it.x - 0.8 * it.event + 0.4 * it.time, NEVER]
};
pub(super) const OF_G: Gaps =
    |it| [NEVER, -1.0 + 1.2 * it.event - 0.5 * it.time + 0.4 * it.z, NEVER];
pub(super) const OF_X: Gaps =
    |it| [-1.0 + 1.2 * it.event - 0.5 * it.time + 0.4 * it.z, NEVER, NEVER];
pub(super) const OF_EVENT: Gaps =
    |it| [NEVER, NEVER, -0.5 - 0.7 * it.time + 0.6 * it.g + 0.4 * it.z];
const NONE: Gaps = |_| [NEVER; 3];

const VARIABLES: &str =
    "z -> { x g time event }; x -> { g time event }; g -> { time event }; time -> event";
const DRAWN: &str = "{ event time z } -> R_x; { event time } -> R_g";
pub(super) const DRAWN_CROSSED: &str = "{ g event } -> R_x; { x event time } -> R_g";

/// Weibull hazards, with log ratios of 0.5 for x, −0.6 for g and 0.3 for z.
pub(super) fn proportional(stream: &mut Stream) -> Person {
    let z = stream.normal();
    let (x, g) = (0.5 * z + 0.9 * stream.normal(), f64::from(stream.uniform() < expit(0.5 * z)));
    let rate = 0.6 * (0.5 * x - 0.6 * g + 0.3 * z).exp();
    censored((-stream.uniform().ln() / rate).powf(1.0 / 1.3), [z, x, g], stream)
}

/// A hazard of 0.7 where g is 0 and of 0.4 where it is 1. The other two only go with those.
pub(super) fn two_groups(stream: &mut Stream) -> Person {
    let g = f64::from(stream.uniform() < 0.5);
    let death = -stream.uniform().ln() / (0.7 - 0.3 * g);
    let z = 0.8 * g + stream.normal();
    censored(death, [z, 0.4 * z - 0.4 * death.min(2.0) + stream.normal(), g], stream)
}

fn censored(death: f64, [z, x, g]: [f64; 3], stream: &mut Stream) -> Person {
    let leaving = 3.5 * stream.uniform();
    Person { time: death.min(leaving), event: f64::from(death <= leaving), z, x, g }
}

pub(super) fn cohort(
    rows: usize,
    seed: u64,
    draw: fn(&mut Stream) -> Person,
    gaps: Gaps,
) -> String {
    let mut stream = Stream::new(seed, Purpose::Start, 0);
    let row = |_| {
        let it = draw(&mut stream);
        let mut odds = gaps(it).into_iter();
        let [x, g, event] = [it.x, it.g, it.event].map(|value| {
            let is_missing = stream.uniform() < expit(odds.next().unwrap());
            if is_missing { "NA".to_owned() } else { format!("{value:.4}") }
        });
        format!("{:.5},{event},{:.4},{x},{g}\n", it.time, it.z)
    };
    format!("time,event,z,x,g\n{}", String::from_iter((0..rows).map(row)))
}

pub(super) fn drawn(arrows: &str) -> String {
    format!("dag {{ {VARIABLES}; {arrows} }}")
}

pub(super) const COX: &str = "regress=Surv(time, event) ~ x + g + z";
pub(super) const BY_G: &str = "survival=time,event;by=g;at=1,2";

fn cox(rows: usize, seed: u64, gaps: Gaps, arrows: Option<&str>) -> Study {
    open(&cohort(rows, seed, proportional, gaps), arrows.map(drawn).as_deref(), COX)
}

fn curves(rows: usize, seed: u64, gaps: Gaps, arrows: Option<&str>) -> Study {
    open(&cohort(rows, seed, two_groups, gaps), arrows.map(drawn).as_deref(), BY_G)
}

const RATIOS: &[(&str, f64)] = &[("x", 0.5), ("g", -0.6), ("z", 0.3)];
/// exp(−0.7), exp(−0.8), and the differences at 1 and 2.
const SHARES: &[(&str, f64)] = &[
    ("0 at 1", 0.496_585),
    ("1 at 2", 0.449_329),
    ("1 - 0 at 1", 0.173_735),
    ("1 - 0 at 2", 0.202_732),
];

#[rustfmt::skip]
const CELLS: [Cell; 12] = [
    Cell { name: "Cox, MNAR", draw: |seed| cox(800, seed, CROSSED, Some(DRAWN_CROSSED)), truths: RATIOS },
    Cell { name: "survival, MNAR", draw: |seed| curves(800, seed, CROSSED, Some(DRAWN_CROSSED)), truths: SHARES },
    Cell { name: "Cox, two gaps, preset", draw: |seed| cox(500, seed, AT_RANDOM, None), truths: RATIOS },
    Cell { name: "survival, two gaps, preset", draw: |seed| curves(500, seed, AT_RANDOM, None), truths: SHARES },
    Cell { name: "Cox, two gaps, drawn", draw: |seed| cox(800, seed, AT_RANDOM, Some(DRAWN)), truths: RATIOS },
    Cell { name: "survival, two gaps, drawn", draw: |seed| curves(800, seed, AT_RANDOM, Some(DRAWN)), truths: SHARES },
    Cell { name: "Cox, one gap", draw: |seed| cox(500, seed, OF_X, None), truths: RATIOS },
    Cell { name: "survival, one gap", draw: |seed| curves(500, seed, OF_G, None), truths: SHARES },
    Cell { name: "Cox, event missing", draw: |seed| cox(500, seed, OF_EVENT, None), truths: RATIOS },
    Cell { name: "survival, event missing", draw: |seed| curves(500, seed, OF_EVENT, None), truths: SHARES },
    Cell { name: "Cox, 100 whole rows", draw: |seed| cox(100, seed, NONE, None), truths: RATIOS },
    Cell { name: "survival, 100 whole rows", draw: |seed| curves(100, seed, NONE, None), truths: SHARES },
];

#[test]
fn a_few_intervals_cover() {
    glance(&CELLS[..2]);
}

#[test]
#[ignore = "a long study: see docs/validation.md"]
fn survival_intervals_cover() {
    validate(&CELLS);
}
