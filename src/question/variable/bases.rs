//! The functions of a number that a call stands for, settled by the values that were recorded. They are R's own
//! bases, so that each coefficient is R's too.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Coding;
use crate::fit::{Distribution, add_scaled, dot};
use crate::question::frame::Curve;

/// More levels than a regression has coefficients.
const MOST_LEVELS: usize = 400;

/// Each function with what its label adds to the call's.
pub(super) fn of(coding: &Coding, recorded: &Distribution) -> Result<Vec<Curve>> {
    let distinct = recorded.values().len();
    ensure!(distinct > 1, "it has only one value");
    let numbered = |functions: Vec<Function>| {
        Vec::from_iter(functions.into_iter().zip(1..).map(|(it, place)| (format!("{place}"), it)))
    };
    Ok(match coding {
        Coding::Number | Coding::Offset => vec![(String::new(), function(|x| x))],
        Coding::Scaled => {
            let (people, mean) = (recorded.total(), recorded.sum(|x| x) / recorded.total());
            let deviation =
                (recorded.sum(|x| (x - mean).powi(2)) / (people - f64::from(people >= 2.0))).sqrt();
            vec![(String::new(), function(move |x| (x - mean) / deviation))]
        }
        Coding::Factor => {
            ensure!(
                distinct <= MOST_LEVELS,
                "it has {distinct} different values, too many to be levels"
            );
            let level =
                |&value: &f64| (format!("={value}"), function(move |x| f64::from(x == value)));
            recorded.values().iter().map(level).collect()
        }
        &Coding::Cut { ref breaks, is_closed_right, closes_the_end } => {
            let mut levels = intervals(breaks, is_closed_right, closes_the_end);
            levels.retain(|(_, holds)| recorded.values().iter().any(|&x| holds(x) > 0.0));
            ensure!(levels.len() > 1, "all of its values are in one interval");
            levels
        }
        &Coding::Polynomial { degree, is_raw } => {
            ensure!(distinct > degree, "it has only {distinct} different values");
            let power = |power: usize| function(move |x| x.powi(power as i32));
            numbered(if is_raw {
                (1..=degree).map(power).collect()
            } else {
                orthogonal(degree, recorded)
            })
        }
        Coding::Spline { .. } => {
            let all = knots(coding, recorded).unwrap_or_default();
            ensure!(
                all.is_sorted_by(|a, b| a < b),
                "its knots would be at {}, which do not rise; give fewer degrees of freedom, or other knots",
                crate::text::list(all.iter().map(|&it| crate::text::number(it)))
            );
            numbered(natural_spline(&all))
        }
    })
}

/// A spline's, between and with its two boundaries.
pub(super) fn knots(coding: &Coding, recorded: &Distribution) -> Option<Vec<f64>> {
    let Coding::Spline { freedom, knots, boundary } = coding else { return None };
    let [low, high] = boundary.unwrap_or([*recorded.values().first()?, *recorded.values().last()?]);
    let inside = recorded.within(low, high);
    let quantiles = (1..*freedom).map(|it| inside.quantile(it as f64 / *freedom as f64));
    Some([vec![low], knots.clone().unwrap_or_else(|| quantiles.collect()), vec![high]].concat())
}

type Function = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

fn function(own: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Function {
    Arc::new(own)
}

/// R makes a value beyond the breaks missing. Here it is in an interval of its own, so that nobody is lost.
fn intervals(breaks: &[f64], is_closed_right: bool, closes_the_end: bool) -> Vec<Curve> {
    let closed_end =
        closes_the_end.then(|| if is_closed_right { breaks[0] } else { breaks[breaks.len() - 1] });
    // Whether a value at a break is in the interval below it.
    let goes_below = move |at: f64| is_closed_right != (Some(at) == closed_end);
    let ends = [f64::NEG_INFINITY].into_iter().chain(breaks.iter().copied()).chain([f64::INFINITY]);
    let interval = |(low, high): (f64, f64)| {
        let (has_low, has_high) =
            (!goes_below(low) && low.is_finite(), goes_below(high) && high.is_finite());
        let label = format!(
            "={}{low},{high}{}",
            if has_low { '[' } else { '(' },
            if has_high { ']' } else { ')' }
        );
        let holds = move |x: f64| {
            f64::from((x > low || has_low && x == low) && (x < high || has_high && x == high))
        };
        (label.replace("inf", "Inf"), function(holds))
    };
    ends.tuple_windows().map(interval).collect()
}

/// By the three-term recurrence, with squares that add up to one over the recorded values.
fn orthogonal(degree: usize, recorded: &Distribution) -> Vec<Function> {
    let at = |steps: &[(f64, f64)], x: f64| {
        steps
            .iter()
            .fold((0.0, 1.0), |(before, last), (centre, share)| {
                (last, (x - centre) * last - share * before)
            })
            .1
    };
    let (mut steps, mut squares, mut functions) = (Vec::new(), [1.0, recorded.total()], Vec::new());
    for _ in 0..degree {
        steps.push((
            recorded.sum(|x| x * at(&steps, x).powi(2)) / squares[1],
            squares[1] / squares[0],
        ));
        squares = [squares[1], recorded.sum(|x| at(&steps, x).powi(2))];
        let (steps, length) = (steps.clone(), squares[1].sqrt());
        functions.push(function(move |x| at(&steps, x) / length));
    }
    functions
}

/// Cubic B-splines but the first, turned by two reflections so that all but two have no curvature at the ends.
/// `knots` start and end with the boundary, past which each is straight.
fn natural_spline(knots: &[f64]) -> Vec<Function> {
    let (low, high) = (knots[0], knots[knots.len() - 1]);
    let padded = [&[low; 3], knots, &[high; 3]].concat();
    let basis = |x: f64, derivative: usize| {
        Vec::from_iter((1..padded.len() - 4).map(|it| b_spline(&padded, it, 4, derivative, x)))
    };
    let mut reflections: Vec<Vec<f64>> = Vec::new();
    let reflected = |mut vector: Vec<f64>, reflections: &[Vec<f64>]| {
        for (place, normal) in reflections.iter().enumerate() {
            let share = -dot(normal, &vector) / normal[place];
            add_scaled(&mut vector, share, normal);
        }
        vector
    };
    for (place, end) in [low, high].into_iter().enumerate() {
        let mut normal = reflected(basis(end, 2), &reflections);
        normal[..place].fill(0.0);
        let length = dot(&normal, &normal).sqrt() * if normal[place] < 0.0 { -1.0 } else { 1.0 };
        normal.iter_mut().for_each(|it| *it /= length);
        normal[place] += 1.0;
        reflections.push(normal);
    }
    // Each piece as a polynomial about its first knot, the straight ones at both ends included.
    let starts = Arc::new([&[low], knots].concat());
    let taylor = |piece: usize| {
        let order = if piece == 0 || piece == knots.len() { 2 } else { 4 };
        Vec::from_iter(
            (0..order).map(|derivative| reflected(basis(starts[piece], derivative), &reflections)),
        )
    };
    let pieces = Vec::from_iter((0..starts.len()).map(taylor));
    let column = |column: usize| {
        let own = |piece: &Vec<Vec<f64>>| {
            [0, 1, 2, 3].map(|it| piece.get(it).map_or(0.0, |all| all[column]))
        };
        let (pieces, starts) = (Vec::from_iter(pieces.iter().map(own)), starts.clone());
        function(move |x| {
            let piece = starts[1..].partition_point(|&knot| knot <= x);
            let ([value, slope, second, third], by) = (pieces[piece], x - starts[piece]);
            value + by * (slope + by * (second / 2.0 + by * third / 6.0))
        })
    };
    (2..padded.len() - 5).map(column).collect()
}

/// By de Boor's recursion, from the right but at the last knot.
fn b_spline(knots: &[f64], first: usize, order: usize, derivative: usize, x: f64) -> f64 {
    let (start, end) = (knots[first], knots[first + order]);
    if order == 1 {
        return f64::from(
            start <= x && (x < end || start < end && x == end && knots.last() == Some(&end)),
        );
    }
    let part = |first: usize, factor: f64| match knots[first + order - 1] - knots[first] {
        0.0 => 0.0,
        span => factor / span * b_spline(knots, first, order - 1, derivative.saturating_sub(1), x),
    };
    match derivative {
        0 => part(first, x - start) + part(first + 1, end - x),
        _ => part(first, order as f64 - 1.0) - part(first + 1, order as f64 - 1.0),
    }
}
