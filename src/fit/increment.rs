//! The round amount of a number that its odds ratio is shown for.

use super::Input;

/// One unit of a number that runs into thousands has an odds ratio of 1.000, whatever its effect.
/// The amount depends on the number's spread and on no fit, so an edit to the graph does not change
/// what a ratio means. The default is one unit, or one level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Increment {
    /// Each factor of the term, with how much of it.
    pub factors: Vec<(String, f64)>,
}

impl Increment {
    /// The largest power of ten within the standard deviation. Down to a deviation of 0.1 a unit still
    /// reads well, and below that it is the smallest power above the deviation.
    pub(crate) fn of_number(input: &Input) -> Self {
        let is_whole =
            input.levels().is_some() && input.values().iter().all(|it| it.fract() == 0.0);
        Self::of_spread(input.name(), input.mean_and_deviation().1, is_whole)
    }

    pub(crate) fn of_spread(name: &str, deviation: f64, is_whole: bool) -> Self {
        let power = deviation.log10();
        let power = match power {
            0.0.. => power.floor(),
            _ if is_whole => 0.0,
            _ => power.ceil(),
        };
        Self { factors: vec![(name.to_owned(), 10_f64.powi(power as i32))] }
    }

    /// For a factor that is a level, or a stated span.
    pub(crate) fn of_level(name: &str) -> Self {
        Self { factors: vec![(name.to_owned(), 1.0)] }
    }

    /// For an interaction, whose ratio then multiplies those of its factors.
    pub(crate) fn product(parts: impl IntoIterator<Item = Self>) -> Self {
        Self { factors: parts.into_iter().flat_map(|part| part.factors).collect() }
    }

    /// In units of the term.
    pub(crate) fn size(&self) -> f64 {
        self.factors.iter().map(|(_, amount)| amount).product()
    }

    /// The odds ratio for this much, from the log odds ratio for one unit.
    pub(crate) fn ratio(&self, log_ratio: f64) -> f64 {
        (log_ratio * self.size()).exp()
    }
}
