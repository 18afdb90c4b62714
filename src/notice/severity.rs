//! How much each kind of notice should worry the reader.

use itertools::Itertools;

use super::{DataNotice, FitNotice, ModelNotice, Notice, StudyNotice};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// There is evidence that the answer is wrong, or is of other data.
    Evidence,
    /// The answer rests on something that the graph does not say.
    Assumption,
    /// The interval may be too narrow, or too rough to use.
    Precision,
    /// Rows, values or terms are not as the user may think.
    Input,
    /// It only says what was done.
    Note,
}

impl Notice {
    #[rustfmt::skip]
    pub(crate) fn severity(&self) -> Severity {
        use {DataNotice as D, FitNotice as F, ModelNotice as M, StudyNotice as S};
        match self {
            Self::Study(
                S::Contradicted(_) | S::EdgeRejected { .. } | S::MethodsDisagree { .. } | S::Misfit { .. }
                | S::DataChanged { .. } | S::DataUnreadable(_) | S::RecoveredWithoutData(_),
            )
            | Self::Fit(F::PoorFit { .. })
            | Self::Model(M::SecondPeak { .. } | M::SkewedPredictor(_)) => Severity::Evidence,

            Self::Study(S::ModelOnly(_) | S::SelectionIgnored(_))
            | Self::Fit(F::UnsupportedRows(_) | F::AddedAssumption { .. } | F::NoProducts)
            | Self::Model(
                M::AddedAssumption { .. } | M::NormalThreshold(_) | M::SparseTables | M::Truncated { .. },
            ) => Severity::Assumption,

            Self::Study(S::SmallGroup { .. } | S::InOneCluster(_) | S::UnevenClusters { .. }
                | S::Unsteady { .. } | S::BootstrapFailures { .. })
            | Self::Fit(F::NoFiniteTerms(_) | F::LargeWeight(_) | F::FewRows { .. } | F::FollowUp(_)) => Severity::Precision,

            Self::Study(
                S::Returns { .. } | S::Event(_) | S::TooWide | S::Unfitted { .. } | S::ManyFit { .. }
                | S::Unguided { .. },
            )
            | Self::Fit(F::Aliased(_))
            | Self::Model(M::MechanismOnly { .. })
            | Self::Data(
                D::HeaderCopiesSkipped { .. } | D::UnitsSkipped { .. } | D::FooterSkipped { .. }
                | D::EmptyRows { .. } | D::ColumnGone { .. } | D::ReferenceGone { .. }
                | D::UnmatchedCodes { .. } | D::TextMadeMissing { .. } | D::NonAnswers { .. }
                | D::SpellingsMerged { .. } | D::TotalsSkipped { .. } | D::Derived { .. },
            ) => Severity::Input,

            Self::Study(S::Preset { .. } | S::LeftOut(_) | S::Subgroup { .. } | S::OutsideTheGraph(_))
            | Self::Data(
                D::TitleSkipped { .. } | D::EmptyTopSkipped { .. } | D::BlankLinesSkipped(_)
                | D::Renamed { .. } | D::SignDropped { .. } | D::Widened { .. },
            ) => Severity::Note,

            Self::Data(D::Format(fact)) => fact.severity(),
        }
    }

    /// Worst first, and otherwise as they came.
    pub(crate) fn ranked<'a>(notices: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        notices.into_iter().sorted_by_key(|notice| notice.severity()).collect()
    }
}
