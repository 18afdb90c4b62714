//! What the further rules of identification rest on. A name may be an indicator's only where that is said.

#[derive(Clone, Debug, PartialEq)]
pub enum FurtherGrounds {
    Pruning {
        partial: Vec<String>,
        set_aside: Vec<String>,
    },
    /// Whether each of `gaps_in` is missing is adjusted for, and its values are not.
    IndicatorsAsCovariates {
        partial: Vec<String>,
        gaps_in: Vec<String>,
    },
    /// `weighted_by` may hold indicators.
    Stratum {
        having: Vec<String>,
        weighted_by: Vec<String>,
    },
    /// Each node with what it is given, and then those that are left. Any may be an indicator.
    Peeling {
        pieces: Vec<(String, Vec<String>)>,
        rest: Vec<String>,
    },
}
