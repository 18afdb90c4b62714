//! The words for what a comparison or a search finds.

use crate::fit::thresholds::GOOD_FIT;
use crate::study::{Compared, Comparison, EstimateRange, Search};
use crate::text;

impl EstimateRange {
    pub(crate) fn sentence(&self) -> String {
        let within_bic = self.within_bic;
        let estimate = format!("the estimate{}", super::which(self.term_id, &self.term));
        let [lowest, highest, low, high] = [self.lowest, self.highest, self.low, self.high]
            .map(|value| text::to_precision(value, (self.high - self.low) / 4.0));
        if self.graphs == 1 {
            return format!(
                "No other graph here is within {within_bic} of the lowest BIC. Under it {estimate} is {lowest}, from {low} to {high}."
            );
        }
        let silent = match self.graphs - self.answered {
            0 => String::new(),
            count => format!("; {count} of them gave no estimate"),
        };
        format!(
            "Over the {} graphs within {within_bic} of the lowest BIC, {estimate} runs from {lowest} to {highest}, and their intervals from {low} to {high}{silent}.",
            self.graphs
        )
    }
}

impl Comparison {
    pub(crate) const TIE: &str =
        "Graphs that tie fit equally well; these data cannot choose between them.";
    pub(crate) const CAUTION: &str = "A good fit does not make a graph true. Every scored graph assumes that no value goes missing \
        because of what it is. Data cannot test that, and when it fails a wrong graph can fit best and give a biased \
        estimate. A sensitivity analysis shows how much that could matter.";
}

impl Compared {
    /// With its reading, if that is one in which its arrows say something else than in the paper's.
    pub(crate) fn name_with_reading(&self) -> String {
        let reading = if self.graph.is_recorded() { ", read as recorded" } else { "" };
        format!("{}{reading}", self.name)
    }

    /// Where its gap to the best graph comes from, if the gap is large enough to ask.
    pub(crate) fn gap_sentence(&self) -> Option<String> {
        let (gap, patterns) =
            self.delta_bic.zip(self.delta_bic_patterns).filter(|it| it.0 > GOOD_FIT)?;
        Some(format!(
            "Of the gap of {gap:.1} under {}, {} comes from how often each pattern occurs and {} from the values.",
            self.name,
            text::fixed(patterns, 1),
            text::fixed(gap - patterns, 1)
        ))
    }
}

impl Search {
    pub(crate) const CAUTION: &str =
        "The intervals do not allow for the graph having been chosen with these same data.";

    pub(crate) fn sentence(&self) -> String {
        let tried = text::counted(self.tried as f64, "identified mechanism");
        let kind = match self.is_dropout {
            true => "The data are monotone, so the candidates are kinds of dropout. ",
            false => "",
        };
        match self.starts {
            _ if self.is_stepwise => format!(
                "There are too many edges to try in combination, so each indicator's causes were chosen stepwise, under both readings. That gave {tried}; a better one may exist."
            ),
            None => format!("{kind}Tried every candidate without hidden causes: {tried}."),
            Some(starts) => format!(
                "{kind}Tried {tried} without hidden causes, greedily from {starts} starts; a better one may exist."
            ),
        }
    }
}
