//! Why the further rules identify a law or a question.

use crate::notice::FurtherGrounds;
use crate::report::wording::{Voice, Worded};
use crate::text::{self, brief_list};

/// Past this many pieces, the sentence counts them and the formula names them.
const MOST_PIECES_NAMED: usize = 3;

/// A clause that starts with "by" or "from".
impl Worded for FurtherGrounds {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::Pruning { partial, set_aside } => format!(
                "by modelling the chance of missing {} without {}",
                brief_list(partial),
                brief_list(set_aside)
            ),
            Self::IndicatorsAsCovariates { partial, gaps_in } => {
                let (verb, whose) =
                    if gaps_in.len() == 1 { ("is", "its") } else { ("are", "their") };
                format!(
                    "by modelling the chance of missing {} from whether {} {verb} missing, and not \
                     from {whose} values",
                    brief_list(partial),
                    brief_list(gaps_in)
                )
            }
            Self::Stratum { having, weighted_by } if weighted_by.is_empty() => format!(
                "by weighting among the rows that have {}, which are like the rest in this respect",
                brief_list(having)
            ),
            Self::Stratum { having, weighted_by } => format!(
                "by weighting among the rows that have {}, which stand for the rest given {}",
                brief_list(having),
                brief_list(weighted_by)
            ),
            Self::Peeling { pieces, rest } => {
                let named =
                    pieces.iter().take(MOST_PIECES_NAMED).map(|(of, given)| piece(of, given));
                let more = pieces.len().saturating_sub(MOST_PIECES_NAMED);
                let more = (more > 0).then(|| text::counted(more as f64, "further piece"));
                let rest = (!rest.is_empty()).then(|| brief_list(rest));
                let parts: Vec<String> = named.chain(more).chain(rest).collect();
                format!(
                    "by joining pieces that are each found in rows of their own ({})",
                    parts.join("; ")
                )
            }
        }
    }
}

/// Such as "y given a and b".
pub(crate) fn piece(of: &str, given: &[String]) -> String {
    if given.is_empty() { of.to_owned() } else { format!("{of} given {}", brief_list(given)) }
}
