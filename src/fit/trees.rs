//! One small regression tree, grown on histograms.

use rayon::prelude::*;

use super::thresholds::LEAST_PER_LEAF;
use super::{Input, Masses, Rows};

/// A number is cut at its quantiles, into fewer bins where rows are few, since searching them is then
/// most of the work. The rarest levels of a category share its last bin.
const MOST_BINS: usize = 64;
const LEAST_BINS: usize = 16;
const PEOPLE_PER_BIN: f64 = 20.0;
/// In people: it shrinks a small leaf, and keeps a leaf of certain rows finite.
const RIDGE: f64 = 1.0;
/// The nodes of the deepest tree, numbered from one so that the children of n are 2n and 2n + 1.
const NODES: usize = 16;

/// Some inputs in some rows.
pub(super) struct Binned {
    /// Row after row, each input's bin.
    bins: Vec<u8>,
    inputs: Vec<BinnedInput>,
}

#[derive(Clone, Copy)]
struct BinnedInput {
    /// Where its bins lie in a histogram of all the inputs.
    start: usize,
    end: usize,
    is_category: bool,
}

/// A row goes left when its bin of `input` is among the bits of `left`.
#[derive(Clone, Copy)]
struct Split {
    input: usize,
    left: u64,
}

impl Split {
    const NONE: Self = Self { input: 0, left: u64::MAX };

    #[inline(always)]
    fn child(self, node: usize, bins: &[u8]) -> usize {
        2 * node + usize::from(self.left >> bins[self.input] & 1 == 0)
    }
}

pub(super) struct Tree {
    depth: usize,
    splits: [Split; NODES / 2],
    /// Newton's step in each node.
    steps: [f64; NODES],
}

impl Tree {
    /// Adds `rate` times each row's step to `sums`.
    pub(super) fn add(&self, rate: f64, rows: &Binned, sums: &mut [f64]) {
        for (sum, bins) in sums.iter_mut().zip(rows.each()) {
            let mut node = 1;
            for _ in 0..self.depth {
                node = self.splits[node].child(node, bins);
            }
            *sum += rate * self.steps[node];
        }
    }
}

/// Sums over rows: of the loss's slope, of its curvature, and of people.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums(pub [f64; 3]);

impl Sums {
    #[inline(always)]
    fn plus(self, sign: f64, Self([slope, curvature, people]): Self) -> Self {
        Self([self.0[0] + sign * slope, self.0[1] + sign * curvature, self.0[2] + sign * people])
    }

    #[inline(always)]
    fn step(self) -> f64 {
        self.0[0] / (self.0[1] + RIDGE)
    }

    #[inline(always)]
    fn gain(self) -> f64 {
        self.0[0] * self.step()
    }
}

impl Binned {
    pub(super) fn new(inputs: &[&Input], rows: &Rows, masses: &Masses) -> Self {
        let columns: Vec<Vec<u8>> = inputs.par_iter().map(|it| binned(it, rows, masses)).collect();
        let bins = (0..rows.len()).flat_map(|at| columns.iter().map(move |it| it[at])).collect();
        let mut end = 0;
        let place = |(input, bins): (&&Input, &Vec<u8>)| {
            let start = end;
            end += 1 + usize::from(bins.iter().copied().max().unwrap_or(0));
            BinnedInput { start, end, is_category: input.categories().is_some() }
        };
        Self { bins, inputs: inputs.iter().zip(&columns).map(place).collect() }
    }

    /// The rows at these places.
    pub(super) fn gathered(&self, places: impl Iterator<Item = usize>) -> Self {
        let width = self.inputs.len();
        let bins = places.flat_map(|at| &self.bins[at * width..][..width]).copied().collect();
        Self { bins, inputs: self.inputs.clone() }
    }

    fn each(&self) -> impl Iterator<Item = &[u8]> {
        self.bins.chunks_exact(self.inputs.len())
    }

    /// Grown a level at a time, for one of `pulls` in each row.
    pub(super) fn tree(&self, depth: usize, pulls: &[Sums]) -> Tree {
        let size = self.inputs.last().map_or(0, |last| last.end);
        let mut tree = Tree { depth, splits: [Split::NONE; NODES / 2], steps: [0.0; NODES] };
        let mut nodes = vec![1; pulls.len()];
        for first in (0..depth).map(|level| 1 << level) {
            let mut histograms = vec![Sums::default(); first * size];
            for ((node, bins), &pull) in nodes.iter_mut().zip(self.each()).zip(pulls) {
                if first > 1 {
                    *node = tree.splits[*node].child(*node, bins);
                }
                let own = &mut histograms[(*node - first) * size..];
                for (input, &bin) in self.inputs.iter().zip(bins) {
                    let sums = &mut own[input.start + usize::from(bin)];
                    *sums = sums.plus(1.0, pull);
                }
            }
            for (node, own) in (first..).zip(histograms.chunks(size)) {
                let (split, sides) = self.best_split(own);
                tree.splits[node] = split;
                tree.steps[2 * node..][..2].copy_from_slice(&sides.map(Sums::step));
            }
        }
        tree
    }

    /// With the sums on each side. A number is split at a value, and a category into one level and the
    /// rest.
    fn best_split(&self, histogram: &[Sums]) -> (Split, [Sums; 2]) {
        let none = Sums::default();
        let all = histogram[..self.inputs[0].end].iter().fold(none, |all, &it| all.plus(1.0, it));
        let (mut best, mut most) = ((Split::NONE, [all, none]), all.gain());
        for (input, &BinnedInput { start, end, is_category }) in self.inputs.iter().enumerate() {
            let mut left = none;
            for (bin, &own) in histogram[start..end].iter().enumerate() {
                left = if is_category { own } else { left.plus(1.0, own) };
                let right = all.plus(-1.0, left);
                let gain = left.gain() + right.gain();
                if gain > most && left.0[2].min(right.0[2]) >= LEAST_PER_LEAF {
                    let bits = if is_category { 1 << bin } else { u64::MAX >> (63 - bin) };
                    (best, most) = ((Split { input, left: bits }, [left, right]), gain);
                }
            }
        }
        best
    }
}

/// The bin of each of `rows`, numbered with no gaps. Equal values share one.
fn binned(input: &Input, rows: &Rows, masses: &Masses) -> Vec<u8> {
    if let Some(levels) = input.categories() {
        let code = |row: usize| usize::from(levels.codes[row]);
        let mut people = vec![0.0_f64; levels.labels.len()];
        rows.indices().for_each(|row| people[code(row)] += masses.count(row));
        let mut order = Vec::from_iter(0..people.len());
        order.sort_by(|&a, &b| people[b].total_cmp(&people[a]));
        let mut bins = vec![MOST_BINS as u8 - 1; people.len()];
        order.into_iter().zip(0..MOST_BINS as u8).for_each(|(level, bin)| bins[level] = bin);
        return rows.indices().map(|row| bins[code(row)]).collect();
    }
    let mut rising = Vec::from_iter(rows.indices().map(|row| input.cell(row)).zip(0..));
    rising.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let all = masses.count_of(rows);
    let count = ((all / PEOPLE_PER_BIN) as usize).clamp(LEAST_BINS, MOST_BINS);
    let (mut bins, mut below, mut quantiles) = (vec![0; rows.len()], 0.0, Vec::new());
    for equal in rising.chunk_by(|a, b| a.0 == b.0) {
        let people: f64 = equal.iter().map(|&(_, at)| masses.count(rows[at] as usize)).sum();
        let quantile = (((below + people / 2.0) / all * count as f64) as usize).min(count - 1);
        if quantiles.last() != Some(&quantile) {
            quantiles.push(quantile);
        }
        equal.iter().for_each(|&(_, at)| bins[at] = quantiles.len() as u8 - 1);
        below += people;
    }
    bins
}
