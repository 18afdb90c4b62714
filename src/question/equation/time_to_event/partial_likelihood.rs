//! Cox's partial likelihood with weights, and Efron's treatment of ties as R's `coxph` weights it.

use std::ops::Range;

use ndarray::Array2;

use super::risk_sets::{Entry, risk_sets};
use crate::fit::{Ascent, Cholesky, Concave, NewtonStep, add_outer, add_scaled, dot};
use crate::question::equation::score::Score;

/// A coefficient has arrived when a step moves no row's log hazard by this much through it, and has not
/// while one moves it by this much.
const STILL: f64 = 1e-7;
const MOVING: f64 = 1e-2;
/// Steps that promise less than this for each event are on a plateau. Near a true top, so many of them in a
/// row would have arrived.
const FLAT: f64 = 1e-9;
const FLAT_STEPS: usize = 3;
/// Of the squares that a curvature is the small difference of.
const ROUNDING: f64 = 1e-13;
/// More tied events than this leave their risk set in so many equal steps.
const MOST_TIE_STEPS: f64 = 4096.0;

/// The entries of one time at which somebody has the event, and those since the last such time.
#[derive(Debug)]
pub(super) struct EventTime {
    pub rank: u32,
    /// The entries that join the risk set here, going back in time.
    pub joining: Range<usize>,
    pub weight: f64,
    people: f64,
}

/// Sums over the steps in which tied events leave a risk set, times the weight of each step. With f the
/// share that has left and D the risk that remains, `first` has 1/D and f/D, and `second` has 1, f and f²
/// over D².
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ties {
    pub first: [f64; 2],
    pub second: [f64; 3],
    logarithms: f64,
}

impl EventTime {
    fn ties(&self, at_risk: f64, leaving: f64) -> Ties {
        let steps = self.people.round().clamp(1.0, MOST_TIE_STEPS);
        let (each, mut sums) = (self.weight / steps, Ties::default());
        for step in 0..steps as usize {
            let gone = (step as f64 + 0.5) / steps - 0.5 / self.people.round().max(1.0);
            let left = at_risk - gone * leaving;
            let (once, twice) = (each / left, each / (left * left));
            add_scaled(&mut sums.first, once, &[1.0, gone]);
            add_scaled(&mut sums.second, twice, &[1.0, gone, gone * gone]);
            sums.logarithms += each * left.ln();
        }
        sums
    }
}

#[derive(Debug)]
pub(super) struct PartialLikelihood {
    pub entries: Vec<Entry>,
    /// Their predictors, entry after entry. The first is the intercept, which centring has made idle.
    cells: Vec<f64>,
    pub width: usize,
    /// Latest first.
    pub times: Vec<EventTime>,
    /// The share of the events whose risk sets were not sound, and which count as censored.
    pub set_aside: f64,
    ranges: Vec<f64>,
}

/// The likelihood at some coefficients.
#[derive(Debug)]
pub(super) struct Evaluation {
    height: f64,
    gradient: Vec<f64>,
    information: Array2<f64>,
    /// For each entry, its weight times its relative hazard.
    pub risks: Vec<f64>,
    pub ties: Vec<Ties>,
}

pub(super) struct Maximum {
    pub coefficients: Vec<f64>,
    pub curvature: Cholesky,
    pub evaluation: Evaluation,
    /// The predictors whose coefficients run off without end, or that the risk sets cannot tell apart.
    /// The other coefficients are at their limits.
    pub endless: Vec<usize>,
}

impl PartialLikelihood {
    pub(super) fn new(mut entries: Vec<Entry>, scores: &[&Score]) -> Self {
        let sets = Vec::from_iter(risk_sets(&entries));
        let (mut times, mut joined, mut reached) = (Vec::new(), 0, 0);
        let (mut all, mut lost) = (0.0, 0.0);
        for (tied, set) in entries.chunk_by_mut(|a, b| a.rank == b.rank).zip(sets) {
            reached += tied.len();
            all += set.events.abs();
            if !set.is_sound {
                lost += set.events.abs();
                tied.iter_mut().for_each(|entry| entry.is_event = false);
            } else if set.has_events {
                let people = tied.iter().filter(|it| it.is_event).map(|it| it.people).sum();
                let joining = std::mem::replace(&mut joined, reached)..reached;
                times.push(EventTime { rank: set.rank, joining, weight: set.events, people });
            }
        }
        // Those censored before the first event are in no risk set.
        entries.truncate(joined);
        let width = scores.first().map_or(1, |score| score.predictors.len());
        let (mut cells, mut ranges) = (vec![0.0; entries.len() * width], vec![0.0; width]);
        let rows = Vec::from_iter(entries.iter().map(|entry| entry.row));
        let mut values = vec![0.0; rows.len()];
        for (source, score) in (0..).zip(scores) {
            for (place, column) in score.predictors.iter().enumerate().skip(1) {
                column.fill(&rows, &mut values);
                let own = cells.chunks_exact_mut(width).zip(&values).zip(&entries);
                for ((cells, &value), _) in own.filter(|(_, entry)| entry.source == source) {
                    cells[place] = value;
                    ranges[place] = value.abs().max(ranges[place]);
                }
            }
        }
        Self { entries, cells, width, times, set_aside: lost / all, ranges }
    }

    /// A predictor that is no number in some row.
    pub(super) fn undefined(&self) -> Option<usize> {
        self.cells.iter().position(|cell| !cell.is_finite()).map(|place| place % self.width)
    }

    pub(super) fn predictors(&self, entry: usize) -> &[f64] {
        &self.cells[entry * self.width..][..self.width]
    }

    /// Two passes, so that each entry and each time adds one outer product.
    fn evaluate(&self, coefficients: &[f64]) -> Evaluation {
        let Self { entries, times, width, .. } = self;
        let (mut height, mut gradient) = (0.0, vec![0.0; *width]);
        let [mut between, mut information] = [(); 2].map(|()| Array2::zeros([*width; 2]));
        let [mut of_all, mut of_events, mut mixed] = [(); 3].map(|()| vec![0.0; *width]);
        let (mut risks, mut ties) = (Vec::with_capacity(entries.len()), Vec::new());
        let mut at_risk = 0.0;
        for time in times {
            let mut leaving = 0.0;
            of_events.fill(0.0);
            for place in time.joining.clone() {
                let (entry, x) = (&entries[place], self.predictors(place));
                let linear = dot(x, coefficients);
                let risk = entry.weight * linear.exp();
                risks.push(risk);
                at_risk += risk;
                add_scaled(&mut of_all, risk, x);
                if entry.is_event {
                    (leaving, height) = (leaving + risk, height + entry.weight * linear);
                    add_scaled(&mut of_events, risk, x);
                }
            }
            let sums @ Ties { second: [plain, cross, square], .. } = time.ties(at_risk, leaving);
            ties.push(sums);
            height -= sums.logarithms;
            mixed.copy_from_slice(&of_all);
            if cross != 0.0 {
                add_scaled(&mut mixed, -cross / plain, &of_events);
                add_outer(&mut between, square - cross * cross / plain, &of_events);
            }
            add_outer(&mut between, plain, &mixed);
        }
        let mut hazard = 0.0;
        for (time, Ties { first: [whole, spared], .. }) in times.iter().zip(&ties).rev() {
            hazard += whole;
            for place in time.joining.clone() {
                let (entry, x) = (&entries[place], self.predictors(place));
                let event = f64::from(entry.is_event);
                let expected = risks[place] * (hazard - event * spared);
                add_scaled(&mut gradient, event * entry.weight - expected, x);
                add_outer(&mut information, expected, x);
            }
        }
        let squares = information.diag().to_vec();
        information -= &between;
        for (own, squares) in information.diag_mut().iter_mut().zip(squares) {
            *own *= f64::from(*own > ROUNDING * squares);
        }
        information[[0, 0]] = 1.0;
        Evaluation { height, gradient, information, risks, ties }
    }

    /// Nothing if the steps lead nowhere. Those of `known` are not waited for.
    pub(super) fn maximum(&self, start: &[f64], known: &[usize]) -> Option<Maximum> {
        let mut climb = Climb { likelihood: self, known, flat_steps: 0 };
        let top = Ascent::new(&mut climb, start.to_vec(), self.evaluate(start));
        (top.was_stopped && top.point.height.is_finite()).then_some(())?;
        let mut moves = self.moves(&top.step.change);
        for dropped in top.step.curvature.dropped() {
            let cell = |other: usize| [other.max(dropped), other.min(dropped)];
            let column = Vec::from_iter((0..self.width).map(|it| top.point.information[cell(it)]));
            let partners = self.moves(&top.step.curvature.solve(&column));
            add_scaled(&mut moves, self.ranges[dropped].max(f64::EPSILON).recip(), &partners);
            moves[dropped] = f64::INFINITY;
        }
        let endless = (0..self.width).filter(|&place| moves[place] > MOVING).collect();
        let coefficients = top.moved(f64::from(moves.iter().all(|by| *by < STILL)));
        Some(Maximum {
            coefficients,
            curvature: top.step.curvature,
            evaluation: top.point,
            endless,
        })
    }

    /// How far each part of `change` can move a log hazard.
    fn moves(&self, change: &[f64]) -> Vec<f64> {
        change.iter().zip(&self.ranges).map(|(by, range)| by.abs() * range).collect()
    }
}

struct Climb<'a> {
    likelihood: &'a PartialLikelihood,
    known: &'a [usize],
    flat_steps: usize,
}

impl Concave for Climb<'_> {
    type Point = Evaluation;
    const MOST_STEPS: usize = 100;

    fn at(&self, coefficients: &[f64]) -> Evaluation {
        self.likelihood.evaluate(coefficients)
    }

    fn step(&self, _: &[f64], here: &Evaluation) -> NewtonStep {
        NewtonStep::new(&here.gradient, Cholesky::new(here.information.clone()))
    }

    fn is_uphill(&self, here: &Evaluation, there: &Evaluation, _: &NewtonStep) -> bool {
        there.height.is_finite() && there.height >= here.height - 1e-11 * here.height.abs()
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        let events: f64 = self.likelihood.times.iter().map(|time| time.weight).sum();
        self.flat_steps = if step.decrement < FLAT * events { self.flat_steps + 1 } else { 0 };
        let mut moves = self.likelihood.moves(&step.change).into_iter().enumerate();
        self.flat_steps > FLAT_STEPS || moves.all(|(at, by)| by < STILL || self.known.contains(&at))
    }
}
