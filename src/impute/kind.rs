//! How a variable's gaps are filled, which follows from the values that it has.

use std::ops::Range;

use crate::fit::Input;
use crate::fit::thresholds::{ATOM_SHARE, MOST_SCALE_STEPS};

pub(super) enum DrawKind {
    /// A donor's residual is added to the predicted mean. All the observed values, in order.
    Number { values: Observed, atoms: Vec<f64> },
    /// Two levels, or a few ordered values, drawn as often as donors have them.
    Steps(Vec<f64>),
    /// Levels with no order, drawn by discriminant analysis.
    Classes(Vec<f64>),
    /// Not drawn, but computed from other inputs.
    Computed,
}

impl DrawKind {
    /// One of the two values that may be drawn around `wanted`, with the chances that keep its mean.
    pub(super) fn nearby(&self, wanted: f64, uniform: f64) -> f64 {
        match self {
            Self::Number { values, .. } => values.nearby(wanted, uniform),
            Self::Steps(values) | Self::Classes(values) => {
                between(values, 0..values.len(), wanted, uniform)
            }
            Self::Computed => wanted,
        }
    }

    pub(super) fn of(input: &Input) -> Self {
        match (input.categories(), input.numbers()) {
            (Some(levels), _) => {
                let codes = (0..levels.labels.len()).map(|code| code as f64).collect();
                if levels.labels.len() == 2 { Self::Steps(codes) } else { Self::Classes(codes) }
            }
            _ if input.levels().is_some_and(|levels| levels.labels.len() <= MOST_SCALE_STEPS) => {
                Self::Steps(input.values())
            }
            (None, numbers) => {
                let mut values: Vec<f64> = numbers
                    .iter()
                    .flat_map(|all| all.iter().copied())
                    .filter(|it| !it.is_nan())
                    .collect();
                values.sort_unstable_by(f64::total_cmp);
                let least = (ATOM_SHARE * values.len() as f64).max(MOST_SCALE_STEPS as f64);
                let is_end = |value: f64| [values.first(), values.last()].contains(&Some(&value));
                let ties = values
                    .chunk_by(|a, b| a == b)
                    .filter(|tie| tie.len() as f64 >= least && is_end(tie[0]));
                let atoms = ties.map(|tie| tie[0]).collect();
                values.dedup();
                Self::Number { values: Observed::new(values), atoms }
            }
        }
    }
}

/// A number's different values in order, with where to look for any other among them.
pub(super) struct Observed {
    pub values: Vec<f64>,
    /// The place of the first value in each of as many equal stretches, and then their end.
    starts: Vec<u32>,
}

impl Observed {
    fn new(values: Vec<f64>) -> Self {
        let mut own = Self { starts: vec![0; values.len() + 1], values };
        for place in 0..own.values.len() {
            let stretch = own.stretch(own.values[place]);
            own.starts[stretch + 1] += 1;
        }
        (1..own.starts.len()).for_each(|at| own.starts[at] += own.starts[at - 1]);
        own
    }

    fn stretch(&self, value: f64) -> usize {
        let (lowest, last) = (self.values[0], self.values.len() - 1);
        (((value - lowest) / (self.values[last] - lowest) * last as f64) as usize).min(last)
    }

    /// See [`DrawKind::nearby`].
    pub(super) fn nearby(&self, wanted: f64, uniform: f64) -> f64 {
        let starts = &self.starts[self.stretch(wanted)..];
        between(&self.values, starts[0] as usize..starts[1] as usize, wanted, uniform)
    }
}

/// The first of `values` that is not below `wanted` lies `within`, or at its end.
fn between(values: &[f64], within: Range<usize>, wanted: f64, uniform: f64) -> f64 {
    let above = within.start + values[within].partition_point(|&value| value < wanted);
    let above = above.clamp(1, values.len() - 1);
    let (low, high) = (values[above - 1], values[above]);
    if uniform * (high - low) < wanted - low { high } else { low }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::random::{Purpose, Stream};

    #[test]
    fn the_stretches_lead_to_the_same_neighbours_as_a_whole_search() {
        let mut stream = Stream::new(1, Purpose::Rule, 0);
        let mut values = Vec::from_iter(stream.normals(300).into_iter().map(|it| (2.0 * it).exp()));
        values.sort_by(f64::total_cmp);
        let observed = Observed::new(values.clone());
        let others = stream.normals(2000).into_iter().map(|it| (3.0 * it).exp() - 0.1);
        for (wanted, uniform) in others.chain(values.clone()).map(|it| (it, stream.uniform())) {
            assert_eq!(observed.nearby(wanted, uniform), between(&values, 0..300, wanted, uniform));
        }
    }
}
