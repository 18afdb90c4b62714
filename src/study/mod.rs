//! A study, and its analysis. Both front ends go through here, so they cannot disagree.

mod after_dropout;
mod analysis;
mod asked;
mod assumed;
pub(crate) mod binding;
mod bootstrap;
mod cautions;
mod comparison;
mod confounders;
mod data;
mod disagreement;
mod extrapolation;
pub(crate) mod file;
mod imputation;
mod likelihood;
mod model;
mod open;

mod overlap;
mod prepared;
mod presets;
mod repeated_measures;
mod roles;
mod routes;
mod samples;
mod search;
mod second_looks;
mod sensitivity;
pub(crate) mod settings;
pub(crate) mod simulation;
mod subgroup;
mod trial;
mod visits;
mod weights;

pub use analysis::{Analysis, analyse};
pub(crate) use analysis::{analyse_without_rival, estimates};
pub use assumed::Witnessed;
pub use bootstrap::{Bootstrap, BootstrapInterval};
pub use comparison::{Answers, Compared, Comparison, EstimateRange, NestedTest, compare};
pub(crate) use data::{AbsentData, Data, Origin};
pub use imputation::{Imputed, impute};
pub(crate) use likelihood::LikelihoodReport;
pub use model::{Pinned, Study};
pub(crate) use open::{FileKind, Named, selection_note};
pub use open::{Opened, open};
pub(crate) use prepared::Prepared;
pub(crate) use presets::{PresetGraph, preset};
pub(crate) use roles::Role;
pub use roles::Roles;
pub(crate) use routes::{Carried, RouteChoice};
pub(crate) use samples::SAMPLE_NAMES;
pub use samples::sample;
pub use search::{Search, search};
pub use second_looks::Rival;
pub use sensitivity::{
    Benchmark, Bounds, Conclusion, Contrast, Curve, EstimatedTilt, Fates, Gaps, Grid, GridCell,
    Meaning, Parameter, Point, Sensitivity, Side, Tipping, TippingPoint, Zero, sensitivity,
};
pub use settings::{Options, Overrides, SearchOptions, SensitivityOptions};
pub use trial::{Arm, ReferenceBased, Trial};
pub(crate) use weights::{pictures, row_weights};

pub use crate::choice::AfterDropout;
pub use crate::notice::{Notice, Reason};
