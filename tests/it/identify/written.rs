//! Formulas, and the verdicts as text and JSON.

use lacuna::identify::{Query, identify};
use lacuna::report::verdicts;
use serde_json::json;

use super::judged;
use crate::it::graph::graph;

#[test]
fn the_full_law_is_written_out_term_by_term() {
    let formula = judged("z -> R_x; y -> R_x -> R_y").full_law.formula().unwrap();
    assert_eq!(
        formula.text,
        [
            "p(z, y, x, R_y, R_x) = p(z, y, x, R_y=1, R_x=1) * odds[R_y]^(1-R_y) * odds[R_x]^(1-R_x) \
             * OR[R_y, R_x]^((1-R_y)(1-R_x))",
            "odds[R_y] = p(R_y=0 | R_x=1) / p(R_y=1 | R_x=1)",
            "odds[R_x] = p(R_x=0 | z, y, R_y=1) / p(R_x=1 | z, y, R_y=1)",
            "OR[R_y, R_x] = p(R_y=0, R_x=0) / E[1(R_y=1, R_x=1) * odds[R_y] * odds[R_x]]",
        ]
    );
}

#[test]
fn a_plan_lists_each_propensity_in_the_order_found() {
    assert_eq!(
        judged("x -> y; x -> R_y <- R_x").target_law.formula().unwrap().text,
        [
            "p(x, y) = p(x, y, R_x=1, R_y=1) / (pi[R_y] * pi[R_x])",
            "pi[R_y] = p(R_y=1 | x, R_x=1)",
            "pi[R_x] = p(R_x=1)",
        ]
    );
}

#[test]
fn names_stay_text_in_latex_and_on_the_terminal() {
    let found = judged("\"\\input{x} 5% $a_b^2\x1b\" -> R_y");
    let latex = found.full_law.formula().unwrap().latex.join("\n");
    let escaped =
        r"\text{\textbackslash{}input\{x\} 5\% \$a\_b\textasciicircum{}2\textasciicircum{}[}";
    assert!(latex.contains(escaped) && !latex.contains(r"\input"), "{latex}");
    assert!(!verdicts::text(&found, true).contains('\x1b'));
}

#[test]
fn json_has_the_documented_fields() {
    let g = graph("X1 -> X3; X1 -> R_X3 <-> R_X1");
    let found = verdicts::json(&identify(&g, Some(&Query::new(&["X3"], &[])), None));
    let law = &found["full_law"];
    assert_eq!(law["verdict"], "not-identified");
    assert_eq!(law["colluding_paths"][0]["variable"], "X1");
    assert_eq!(law["colluding_paths"][0]["nodes"], json!(["X1", "R_X3", "R_X1"]));
    assert_eq!(law["repairs"], json!([["X1 -> R_X3"], ["R_X1 <-> R_X3"]]));
    assert_eq!(found["target_law"]["verdict"], "identified");
    assert_eq!(found["estimand"]["routes"], json!(["propensities"]));
    assert_eq!(found["missingness"]["class"], "MNAR");
    assert!(verdicts::json(&identify(&g, None, None)).get("estimand").is_none());
}

#[test]
fn the_text_gives_each_verdict_with_its_evidence() {
    let found = identify(&graph("y -> R_y"), Some(&Query::new(&["y"], &[])), None);
    insta::assert_snapshot!(verdicts::text(&found, true));
}
