//! Whether a graph's arrows are causal, and dagitty's marks of a causal question.

use super::{Edge, EdgeKind, Graph, NodeId, NodeSet, Reading};
use crate::notice::Refusal;

const MARKS: [&str; 3] = ["exposure", "outcome", "adjusted"];
/// Fewer variables than this are often all joined in a causal drawing too.
const SELDOM_ALL_JOINED: usize = 5;

/// The variables that are marked `exposure`, `outcome` and `adjusted`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CausalMarks {
    pub exposures: NodeSet,
    pub outcomes: NodeSet,
    pub adjusted: NodeSet,
}

impl Graph {
    /// Whether its arrows between variables say what causes what. A preset's only join the variables, in
    /// the order of the columns, and that stays so through edits and saving.
    pub(crate) fn is_causal(&self) -> bool {
        !self.arbitrary
    }

    pub(crate) fn set_causal(&mut self, is_causal: bool) {
        self.preset = self.preset.filter(|_| !is_causal);
        self.arbitrary = !is_causal;
    }

    /// Each variable points to every later one, and nothing suggests that anyone meant it.
    pub(super) fn looks_like_a_preset(&self) -> bool {
        let variables = self.variables();
        let follows_all = |(place, id)| {
            self.drawn.parents(id) & variables == variables.iter().take(place).collect()
        };
        let fewest =
            if self.icin || self.reading == Reading::Recorded { 2 } else { SELDOM_ALL_JOINED };
        variables.len() >= fewest
            && variables.iter().enumerate().all(follows_all)
            && self.causal_marks().exposures.is_empty()
    }

    pub(crate) fn causal_marks(&self) -> CausalMarks {
        let marked = |mark: &str| {
            let is_marked =
                |&id: &NodeId| self.node(id).attributes.iter().any(|it| it == (mark, None));
            self.variables().iter().filter(is_marked).collect()
        };
        let [exposures, outcomes, adjusted] = MARKS.map(marked);
        CausalMarks { exposures, outcomes, adjusted }
    }

    /// In place of the marks that it had.
    pub(crate) fn set_causal_marks(&mut self, marks: CausalMarks) {
        let sets = |marks: CausalMarks| [marks.exposures, marks.outcomes, marks.adjusted];
        for ((mark, old), new) in MARKS.into_iter().zip(sets(self.causal_marks())).zip(sets(marks))
        {
            (old - new).iter().for_each(|id| _ = self.nodes[id.index()].attributes.take(mark));
            new.iter().for_each(|id| self.nodes[id.index()].attributes.set_if_room(mark, None));
        }
    }

    /// Replaces the arrows between variables with the plainest causal drawing: each treatment and the outcome
    /// are caused by their `confounders` and by the earlier treatments. A confounder that is new at a
    /// later treatment is caused by all that came before. The edges at indicators and latents stay.
    pub(crate) fn redraw_as_causal(
        &mut self,
        treatments: &[(NodeId, NodeSet)],
        outcome: NodeId,
    ) -> Result<(), Refusal> {
        let mut redrawn = self.clone();
        let is_inner =
            |it: &Edge| it.kind == EdgeKind::Directed && (it.ends() - self.variables()).is_empty();
        self.edges().filter(is_inner).for_each(|edge| _ = redrawn.remove_edge(edge));
        let mut past = NodeSet::EMPTY;
        for &(treatment, confounders) in treatments {
            for new in (confounders - past).iter() {
                redrawn.add_parents(new, past)?;
            }
            past |= confounders;
            redrawn.add_parents(treatment, past)?;
            past.insert(treatment);
        }
        redrawn.add_parents(outcome, past)?;
        redrawn.set_causal(true);
        *self = redrawn;
        Ok(())
    }
}
