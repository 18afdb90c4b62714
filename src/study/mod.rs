//! A study, and its analysis. Both front ends go through here, so they cannot disagree.

mod analysis;
pub mod binding;
mod bootstrap;
mod cautions;
mod comparison;
mod data;
mod disagreement;
mod extrapolation;
pub mod file;
mod imputation;
mod likelihood;
mod model;
mod open;

mod prepared;
mod presets;
mod routes;
mod samples;
mod search;
mod second_looks;
mod sensitivity;
pub mod settings;
pub mod simulation;
mod subgroup;
mod weights;

pub use analysis::{Analysis, analyse, analyse_without_rival, estimates};
pub use bootstrap::{Bootstrap, BootstrapInterval};
pub use comparison::{Answers, Compared, Comparison, EstimateRange, NestedTest, compare};
pub use data::{AbsentData, Data, Origin};
pub use imputation::{Imputed, impute};
pub use likelihood::LikelihoodReport;
pub use model::{Pinned, Study};
pub use open::{FileKind, Named, Opened, open, selection_note};
pub use prepared::Prepared;
pub use presets::{PresetGraph, preset};
pub use routes::{Carried, RouteChoice};
pub use samples::{SAMPLE_NAMES, sample};
pub use search::{Search, search};
pub use second_looks::Rival;
pub use sensitivity::{
    Benchmark, Bounds, Conclusion, Contrast, Curve, Gaps, Meaning, Parameter, Point, Sensitivity,
    Tipping, TippingPoint, Zero, sensitivity,
};
pub use settings::{Options, Overrides, SearchOptions, SensitivityOptions};
pub use weights::{pictures, row_weights};
