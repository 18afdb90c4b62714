//! How a variable's gaps are filled, which follows from the values that it has.

use crate::fit::Input;
use crate::fit::thresholds::{ATOM_SHARE, MOST_SCALE_STEPS};

pub(super) enum DrawKind {
    /// A donor's residual is added to the predicted mean. All the observed values, in order.
    Number { values: Vec<f64>, atoms: Vec<f64> },
    /// Two levels, or a few ordered values, drawn as often as donors have them.
    Steps(Vec<f64>),
    /// Levels with no order, drawn by discriminant analysis.
    Classes(Vec<f64>),
    /// Not drawn, but computed from other inputs.
    Computed,
}

impl DrawKind {
    /// Those that may be drawn, in order.
    pub(super) fn values(&self) -> &[f64] {
        match self {
            Self::Number { values, .. } | Self::Steps(values) | Self::Classes(values) => values,
            Self::Computed => &[],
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
                Self::Number { values, atoms }
            }
        }
    }
}

/// One of the two `values` around `wanted`, with the chances that keep its mean.
pub(super) fn observed_value(values: &[f64], wanted: f64, uniform: f64) -> f64 {
    let above = values.partition_point(|&value| value < wanted).clamp(1, values.len() - 1);
    let (low, high) = (values[above - 1], values[above]);
    if uniform * (high - low) < wanted - low { high } else { low }
}
