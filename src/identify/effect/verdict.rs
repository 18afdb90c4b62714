//! One verdict on an effect, from that on confounding and that on the missing values.
//!
//! With a valid set, the effect is identified when a route recovers the joint law of the outcome,
//! the treatments and the confounders. Failing that it is not identified only if the outcome's own
//! law is not, and is otherwise undetermined.
//!
//! With no valid set it is not identified only if no argument would identify it from complete data.
//! It is undetermined where another would, such as the front door, where a named set fails, and
//! where a preset has none named.

use crate::identify::{Adjustment, Answer, ColludingPath, CompleteCases, Verdict};
use crate::notice::Explanation;

/// `joint` is about the law of the outcome, the treatments and the confounders, and `of_outcome` about that of
/// the outcome alone.
pub(crate) fn combined(
    adjustment: &Adjustment,
    joint: Answer,
    of_outcome: impl FnOnce() -> Option<Answer>,
) -> Answer {
    let subject = adjustment.subject();
    let mut answer = match &adjustment.fault {
        Some(fault) => {
            let gaps = joint.obstacle.as_ref().map(ColludingPath::grounds);
            let why = Explanation::Confounded { subject, fault: fault.clone(), gaps };
            let complete_cases = CompleteCases { valid: false, why: why.clone() };
            Answer { obstacle: joint.obstacle, ..Answer::new(why, Vec::new(), complete_cases) }
        }
        None => {
            let mut answer = proved_only(joint, of_outcome);
            answer.why.subject_mut().into_iter().for_each(|own| own.clone_from(&subject));
            answer
        }
    };
    answer.adjustment = Some(adjustment.clone());
    answer
}

/// An effect can outlive the joint law, as when only the treatment censors itself. It does not outlive an
/// outcome that censors itself, since the treatment may do nothing, and each arm then has the outcome's mean.
fn proved_only(joint: Answer, of_outcome: impl FnOnce() -> Option<Answer>) -> Answer {
    let Explanation::Inestimable { subject, grounds } = joint.why.clone() else { return joint };
    match of_outcome().filter(|it| it.verdict == Verdict::NotIdentified) {
        Some(Answer { why, obstacle, .. }) => Answer { why, obstacle, ..joint },
        None => {
            let why = Explanation::NoRule { subject, grounds: Some(grounds) };
            Answer { verdict: Verdict::Undetermined, why, ..joint }
        }
    }
}
