//! Split R-hat and the effective sample size (Gelman and others, Bayesian Data Analysis, chapter 11).

use crate::fit::{dot, mean, variance};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mixing {
    pub r_hat: f64,
    pub effective_size: f64,
}

impl Mixing {
    /// Of chains of one length, at least four. A quantity that never moves has mixed.
    pub(crate) fn of(chains: &[Vec<f64>]) -> Self {
        let length = chains[0].len() / 2;
        let halves: Vec<&[f64]> = chains
            .iter()
            .flat_map(|chain| [&chain[..length], &chain[chain.len() - length..]])
            .collect();
        let (count, draws) = (halves.len() as f64, (halves.len() * length) as f64);
        let means: Vec<f64> = halves.iter().map(|half| mean(half)).collect();
        let centred: Vec<Vec<f64>> = halves
            .iter()
            .zip(&means)
            .map(|(half, mean)| half.iter().map(|x| x - mean).collect())
            .collect();
        let autocovariance =
            |lag: usize| centred.iter().map(|half| dot(half, &half[lag..])).sum::<f64>() / draws;
        let within = autocovariance(0) * draws / (draws - count);
        let pooled = autocovariance(0) + variance(&means);
        if pooled <= 1e-24 * mean(&means).powi(2) {
            return Self { r_hat: 1.0, effective_size: draws };
        }
        // Geyer's rule: sums of neighbouring correlations, while they are positive and falling.
        let correlation = |lag: usize| 1.0 - (within - autocovariance(lag)) / pooled;
        let (mut time, mut ceiling) = (-1.0, f64::INFINITY);
        for lag in (0..length - 1).step_by(2) {
            ceiling = ceiling.min(correlation(lag) + correlation(lag + 1));
            if ceiling <= 0.0 {
                break;
            }
            time += 2.0 * ceiling;
        }
        Self { r_hat: (pooled / within).sqrt(), effective_size: draws / f64::max(time, 1.0) }
    }

    /// False also when either is not a number.
    pub(crate) fn meets(self, (r_hat, effective_size): (f64, f64)) -> bool {
        self.r_hat <= r_hat && self.effective_size >= effective_size
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::random::{Purpose, Stream};

    fn autoregression(index: usize, slope: f64, shift: f64) -> Vec<f64> {
        let mut stream = Stream::new(1, Purpose::Chain, index);
        let mut value = 0.0;
        let next = |_| {
            value = slope * value + stream.normal();
            value + shift
        };
        (0..20_000).map(next).collect()
    }

    #[test]
    fn an_autoregression_has_its_known_effective_size() {
        let mixing = Mixing::of(&[0, 1, 2, 3].map(|index| autoregression(index, 0.6, 0.0)));
        assert!((mixing.effective_size / 80_000.0 / 0.25 - 1.0).abs() < 0.1, "{mixing:?}");
        assert!(mixing.meets((1.01, 400.0)));
    }

    #[test]
    fn a_chain_that_stays_elsewhere_is_noticed() {
        let chains = [0, 1, 2, 3].map(|index| autoregression(index, 0.0, f64::from(index == 3)));
        assert!(Mixing::of(&chains).r_hat > 1.08);
        assert!(!Mixing::of(&[vec![0.0; 8], vec![1.0; 8]]).meets((1.05, 0.0)));
    }
}
