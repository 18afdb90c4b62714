//! From a proof to two worlds that a reader can tell apart.
//!
//! Both start as one law. Each step widens the gap between their answers along the directions that keep
//! their observed laws equal, and Newton's method then makes those equal again to rounding error. The
//! shared observed law is free to drift to where the gap can be wider.

use ndarray::Array2;

use super::model::Model;
use super::network::Kind;
use super::search::Proof;
use super::work::Work;
use crate::fit::random::{Purpose, Stream};
use crate::fit::{Cholesky, add_scaled, dot, largest_size};

/// A gap that is plain to see, as a share of the answer's range. The climb ends there.
const PLAIN_GAP: f64 = 0.2;
/// Another start is tried while the gap is under this.
const FAIR_GAP: f64 = 0.1;
/// A gap under this might be rounding error, magnified.
const LEAST_GAP: f64 = 1e-6;
/// This share of each row is spread evenly, so that no world leans on a chance near 0.
const EVEN_SHARE: f64 = 0.04;
/// How far the two observed laws may differ in any cell.
const TOLERANCE: f64 = 1e-14;
const STARTS: usize = 6;
const MOST_STEPS: usize = 60;
const MOST_CORRECTIONS: usize = 10;
/// In logits.
const FIRST_STRIDE: f64 = 0.5;
const STRIDES: std::ops::Range<f64> = 1e-3..1.0;

/// The chances of two worlds, the one with the lower answer first.
pub(super) fn find(proof: &Proof, work: &Work) -> Option<[Vec<f64>; 2]> {
    let climb = Climb { proof, model: &proof.model, work };
    let starts = (0..STARTS).filter_map(|number| {
        let pair = climb.pair(climb.start(number))?;
        let ascent = climb.ascent(&pair)?;
        Some((dot(&ascent, &ascent), pair))
    });
    let mut starts = Vec::from_iter(starts);
    starts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best = (LEAST_GAP, None);
    for (_, start) in starts {
        let end = climb.from(start);
        if end.gap > best.0 {
            best = (end.gap, Some(end.chances));
        }
        if best.0 >= FAIR_GAP {
            break;
        }
    }
    best.1
}

struct Climb<'a> {
    proof: &'a Proof,
    model: &'a Model,
    work: &'a Work<'a>,
}

/// Two laws, and how their differences change with the logits of both.
struct Pair {
    logits: Vec<f64>,
    chances: [Vec<f64>; 2],
    /// Between the observed laws: the largest difference, and that in each cell of the basis.
    mismatch: f64,
    differences: Vec<f64>,
    slopes: Vec<Vec<f64>>,
    gap: f64,
    gap_slopes: Vec<f64>,
}

impl Climb<'_> {
    /// Twice the same law, in which most values are recorded.
    fn start(&self, number: usize) -> Vec<f64> {
        let (mut stream, mut logits) = (Stream::new(0, Purpose::Start, number), Vec::new());
        for (node, row) in &self.model.rows {
            let node = &self.model.network.nodes[*node];
            let (centre, spread) = match node.kind {
                Kind::Indicator { .. } => (1.3, 0.7),
                _ if node.parents.is_empty() => (0.0, 0.3),
                _ => (0.0, 1.2),
            };
            logits.extend((1..row.len()).map(|_| centre + spread * stream.normal()));
        }
        logits.repeat(2)
    }

    fn from(&self, mut pair: Pair) -> Pair {
        let mut stride = FIRST_STRIDE;
        for _ in 0..MOST_STEPS {
            let Some(ascent) = self.ascent(&pair).filter(|_| pair.gap < PLAIN_GAP) else { break };
            pair = loop {
                let mut logits = pair.logits.clone();
                add_scaled(&mut logits, stride / dot(&ascent, &ascent).sqrt(), &ascent);
                match self.corrected(logits).filter(|next| next.gap > pair.gap) {
                    Some(next) => break next,
                    None if stride < STRIDES.start => return pair,
                    None => stride /= 2.0,
                }
            };
            stride = STRIDES.end.min(1.5 * stride);
        }
        pair
    }

    /// The steepest way to widen the gap that leaves the observed laws equal, to first order.
    fn ascent(&self, pair: &Pair) -> Option<Vec<f64>> {
        let moved = pair.slopes.iter().map(|row| dot(row, &pair.gap_slopes)).collect();
        let mut ascent = pair.gap_slopes.clone();
        self.undo(pair, moved, &mut ascent)?;
        Some(ascent).filter(|it| dot(it, it) > 0.0)
    }

    /// The nearest pair with one observed law.
    fn corrected(&self, mut logits: Vec<f64>) -> Option<Pair> {
        let mut before = f64::INFINITY;
        for _ in 0..MOST_CORRECTIONS {
            let pair = self.pair(logits.clone()).filter(|pair| pair.mismatch < 2.0 * before)?;
            if pair.mismatch <= TOLERANCE {
                return Some(pair);
            }
            self.undo(&pair, pair.differences.clone(), &mut logits)?;
            before = pair.mismatch;
        }
        None
    }

    /// Takes from `logits` the shortest step that would change the differences by `change`.
    fn undo(&self, pair: &Pair, mut change: Vec<f64>, logits: &mut [f64]) -> Option<()> {
        let (rows, size) = (&pair.slopes, pair.slopes.len());
        // These products are in floating point and run several at a time.
        self.work.multiply(size * size * logits.len() / 12)?;
        let product = |(a, b): (usize, usize)| if b <= a { dot(&rows[a], &rows[b]) } else { 0.0 };
        Cholesky::new(Array2::from_shape_fn((size, size), product)).solve_in_place(&mut change);
        rows.iter().zip(change).for_each(|(row, weight)| add_scaled(logits, -weight, row));
        Some(())
    }

    fn pair(&self, logits: Vec<f64>) -> Option<Pair> {
        let (model, freedom) = (self.model, &self.proof.freedom);
        self.work.multiply(4 * model.cost() + 2 * model.seen_count * model.chance_count())?;
        let (low, high) = logits.split_at(logits.len() / 2);
        let chances = [low, high].map(|it| self.chances(it));
        let apart = |slopes: [&[f64]; 2], scales: [f64; 2]| {
            let mut both = Vec::with_capacity(logits.len());
            self.in_logits(slopes[0], -scales[0], &chances[0], &mut both);
            self.in_logits(slopes[1], scales[1], &chances[1], &mut both);
            both
        };
        let [low, high] = chances.each_ref().map(|it| model.observed(it));
        let all = Vec::from_iter(high.cells.iter().zip(&low.cells).map(|(a, b)| a - b));
        let slopes =
            freedom.basis.iter().map(|&it| apart([&low.slopes[it], &high.slopes[it]], [1.0; 2]));
        let slopes = slopes.collect();
        let [low, high] = chances.each_ref().map(|it| model.measured(&freedom.measure, it));
        let range = match freedom.measure.of[..] {
            [only] => (model.shape.levels[only] - 1) as f64,
            _ => 1.0,
        };
        let gap = (high.total / high.mass - low.total / low.mass) / range;
        let gap_slopes =
            apart([&low.slopes, &high.slopes], [low.mass, high.mass].map(|it| it.powi(-2)));
        let differences = freedom.basis.iter().map(|&cell| all[cell]).collect();
        let mismatch = largest_size(&all);
        gap.is_finite().then_some(Pair {
            logits,
            chances,
            mismatch,
            differences,
            slopes,
            gap,
            gap_slopes,
        })
    }

    /// Each row has a logit for every level but the first.
    fn chances(&self, logits: &[f64]) -> Vec<f64> {
        let mut logits = logits.iter();
        self.model.chances(|_, row: &mut [f64]| {
            row[0] = 1.0;
            row[1..].iter_mut().zip(&mut logits).for_each(|(odds, logit)| *odds = logit.exp());
            let (total, floor) = (row.iter().sum::<f64>(), EVEN_SHARE / row.len() as f64);
            row.iter_mut().for_each(|it| *it = floor + (1.0 - EVEN_SHARE) * *it / total);
        })
    }

    /// Adds to `out` the slopes in the logits, times `scale`, given those in the chances.
    fn in_logits(&self, slopes: &[f64], scale: f64, chances: &[f64], out: &mut Vec<f64>) {
        for (_, row) in &self.model.rows {
            let above_floor = |entry: usize| chances[entry] - EVEN_SHARE / row.len() as f64;
            let total: f64 = row.clone().map(|it| above_floor(it) * slopes[it]).sum();
            let mean = total / (1.0 - EVEN_SHARE);
            out.extend(row.clone().skip(1).map(|it| scale * above_floor(it) * (slopes[it] - mean)));
        }
    }
}
