//! The likelihoods of counts and of times to an event, on stored columns with one person to a row.

use ndarray::Array2;

use super::{Dense, Likelihood, Rows, dot};

/// The negative binomial, whose variance is μ + `excess` μ². With no excess it is Poisson's.
pub(crate) struct Counts<'a> {
    pub outcomes: &'a [f64],
    /// For every row, or for none.
    pub offsets: &'a [f64],
    pub rows: &'a Rows,
    pub excess: f64,
}

impl Counts<'_> {
    /// Up to what does not depend on the mean.
    pub(crate) fn log_density(count: f64, log_mean: f64, excess: f64) -> f64 {
        let mean = log_mean.exp();
        count * log_mean
            - if excess > 0.0 { (count + excess.recip()) * (excess * mean).ln_1p() } else { mean }
    }

    /// Each row's count, and the logarithm of its mean.
    fn each(&self, linear: &[f64]) -> impl Iterator<Item = (f64, f64)> {
        let offset = |row: usize| self.offsets.get(row).copied().unwrap_or_default();
        self.rows
            .indices()
            .zip(linear)
            .map(move |(row, linear)| (self.outcomes[row], linear + offset(row)))
    }

    /// The excess under which Pearson's residuals have a mean square of one, or none if they are smaller.
    pub(crate) fn matching_excess(&self, linear: &[f64]) -> f64 {
        let both =
            Vec::from_iter(self.each(linear).map(|(count, log_mean)| (count, log_mean.exp())));
        let mut excess = 0.0;
        // The sum of squares falls and is convex in the excess, so Newton's steps from zero never overshoot.
        for _ in 0..50 {
            let (squares, slope) =
                both.iter().fold((0.0, 0.0), |(squares, slope), (count, mean)| {
                    let (own, inflation) = ((count - mean).powi(2) / mean, 1.0 + excess * mean);
                    (squares + own / inflation, slope + own * mean / inflation.powi(2))
                });
            let surplus: f64 = squares - both.len() as f64;
            if surplus < 1e-3 * squares || !surplus.is_finite() {
                break;
            }
            excess += surplus / slope;
        }
        excess
    }
}

impl Likelihood for Counts<'_> {
    fn rows(&self) -> &Rows {
        self.rows
    }

    fn log_likelihood(&self, linear: &[f64]) -> f64 {
        self.each(linear)
            .map(|(count, log_mean)| Self::log_density(count, log_mean, self.excess))
            .sum()
    }

    fn slope(&self, columns: &[&[f64]], linear: &[f64]) -> (Vec<f64>, Array2<f64>) {
        let (mut residuals, mut weights) = (vec![0.0; self.outcomes.len()], Vec::new());
        for (row, (count, log_mean)) in self.rows.indices().zip(self.each(linear)) {
            let mean = log_mean.exp();
            residuals[row] = (count - mean) / (1.0 + self.excess * mean);
            weights.push(mean / (1.0 + self.excess * mean));
        }
        let gradient = columns.iter().map(|column| dot(column, &residuals)).collect();
        (gradient, Dense::gram_of(columns, self.rows, Some(&weights)))
    }
}

/// Cox's partial likelihood with Breslow's ties, which is Poisson's with the baseline hazard at its best.
pub(crate) struct RiskSets {
    /// One or zero, for every row.
    pub events: Vec<f64>,
    rows: Rows,
    /// The places in `rows` of those who leave at each time, from the last time to the first, and their events.
    leaving: Vec<(Vec<usize>, f64)>,
}

impl RiskSets {
    pub(crate) fn new(times: &[f64], events: Vec<f64>, rows: Rows) -> Self {
        let time = |place: &usize| times[rows[*place] as usize];
        let mut places = Vec::from_iter(0..rows.len());
        places.sort_by(|a, b| time(b).total_cmp(&time(a)));
        let with_events =
            |tie: &[usize]| (tie.to_vec(), tie.iter().map(|&it| events[rows[it] as usize]).sum());
        let leaving = places.chunk_by(|a, b| time(a) == time(b)).map(with_events).collect();
        Self { events, rows, leaving }
    }

    /// For every row, the baseline hazard summed to its own time. A row that is not fitted on gets zero.
    /// `jump` may draw the number of events at a time.
    pub(crate) fn cumulative_hazards(
        &self,
        linear: &[f64],
        mut jump: impl FnMut(f64) -> f64,
    ) -> Vec<f64> {
        let (mut hazards, mut sum) = (vec![0.0; self.events.len()], 0.0);
        for ((places, events), at_risk) in self.leaving.iter().zip(self.at_risk(linear)).rev() {
            sum += if *events > 0.0 { jump(*events) / at_risk } else { 0.0 };
            places.iter().for_each(|&place| hazards[self.rows[place] as usize] = sum);
        }
        hazards
    }

    /// The total relative hazard of those at risk, at each time of `leaving`.
    fn at_risk(&self, linear: &[f64]) -> Vec<f64> {
        let joined = self.leaving.iter().scan(0.0, |sum, (places, _)| {
            *sum += places.iter().map(|&place| linear[place].exp()).sum::<f64>();
            Some(*sum)
        });
        joined.collect()
    }
}

impl Likelihood for RiskSets {
    fn rows(&self) -> &Rows {
        &self.rows
    }

    fn log_likelihood(&self, linear: &[f64]) -> f64 {
        let own: f64 = self.rows.indices().zip(linear).map(|(row, it)| self.events[row] * it).sum();
        let sets = self.leaving.iter().zip(self.at_risk(linear)).filter(|it| it.0.1 > 0.0);
        own - sets.map(|((_, events), at_risk)| events * at_risk.ln()).sum::<f64>()
    }

    fn slope(&self, columns: &[&[f64]], linear: &[f64]) -> (Vec<f64>, Array2<f64>) {
        let offsets =
            Vec::from_iter(self.cumulative_hazards(linear, |it| it).into_iter().map(f64::ln));
        let poisson =
            Counts { outcomes: &self.events, offsets: &offsets, rows: &self.rows, excess: 0.0 };
        let (gradient, information) = poisson.slope(columns, linear);
        let (risks, at_risk) =
            (Vec::from_iter(linear.iter().map(|it| it.exp())), self.at_risk(linear));
        let means_at_events = |column: &&[f64]| {
            let mut sum = 0.0;
            let mean = |((places, events), at_risk): (&(Vec<usize>, f64), &f64)| {
                sum += places
                    .iter()
                    .map(|&it| risks[it] * column[self.rows[it] as usize])
                    .sum::<f64>();
                (*events > 0.0).then(|| events.sqrt() * sum / at_risk)
            };
            Vec::from_iter(self.leaving.iter().zip(&at_risk).filter_map(mean))
        };
        let means = Vec::from_iter(columns.iter().map(means_at_events));
        let (slices, times) =
            (Vec::from_iter(means.iter().map(Vec::as_slice)), means.first().map_or(0, Vec::len));
        (gradient, information - Dense::gram_of(&slices, &Rows::all(times), None))
    }
}
